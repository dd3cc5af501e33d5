//! `sno rule eval`

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};

use clap::ValueEnum;
use clap::builder::RangedU64ValueParser;
use indicatif::ProgressBar;
use sno_author::{Backend, DEFAULT_BOARD, DEFAULT_EXAMPLES, Library, Pair, Pipeline, Stage};
use sno_dataset::{Entry, Split};
use sno_eval::Score;
use sno_rules::Board;
use sno_toolchain::Toolchain;

use super::dataset::Recipe;
use super::rule::ModelArgs;
use super::{board, files};
use crate::language::Status;
use crate::{models, output};

#[derive(clap::Args)]
pub struct Args {
    /// Which prompts to score. Each set is reported apart
    #[arg(long, value_delimiter = ',', default_value = "test,free")]
    split: Vec<Prompts>,
    /// Which parts of the pipeline to use [default: all four]
    #[arg(long, value_delimiter = ',')]
    setup: Vec<Setup>,
    /// Score only the first N prompts of each set
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    limit: Option<usize>,
    /// How many prompts to ask at a time
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = RangedU64ValueParser::<usize>::new().range(1..=64))]
    jobs: usize,
    /// Add a JSON line for each prompt to this file, with the rule and what was wrong with it
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// The board
    #[arg(long, value_name = "BOARD", value_parser = board(), ignore_case = true, default_value = DEFAULT_BOARD)]
    target: Board,
    #[command(flatten)]
    recipe: Recipe,
    #[command(flatten)]
    model: ModelArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Prompts {
    /// What a model is tuned on and retrieval draws from, so its scores flatter
    Train,
    Validation,
    Test,
    /// Fifty freely worded, model-labelled prompts that no template made
    Free,
}

#[derive(Clone, Copy, ValueEnum)]
enum Setup {
    /// The grammar and retrieval
    Full,
    NoGrammar,
    NoRetrieval,
    Neither,
}

pub fn run(args: Args) -> Status {
    let mut settings = output::settings()?;
    let backend = args.model.apply(&mut settings.client.llm)?;
    let open = |path| {
        File::options()
            .create(true)
            .append(true)
            .open(path)
            .map_err(|error| files::cannot_write(path, &error))
    };
    let log = args.log.as_deref().map(open).transpose()?.map(Mutex::new);
    let log_error = OnceLock::new();

    let entries = args.recipe.generate();
    let library = Library::new(pairs(&entries, Split::Train));
    let toolchain = Toolchain::new(&settings);
    let whole = Pipeline::new(&toolchain, &backend, &library, &settings.client.llm);
    let setups: &[Setup] = match (&backend, &*args.setup) {
        (Backend::Mock, _) => {
            println!("The mock is not a model, and uses neither the grammar nor retrieval.");
            &[Setup::Neither]
        }
        (_, []) => Setup::value_variants(),
        (_, asked) => asked,
    };
    if matches!(&backend, Backend::Models { writer, .. } if !writer.sends_grammar()) {
        println!("This back end takes no grammar, so only retrieval differs between the setups.");
    }

    print_row(
        [
            "prompts", "setup", "n", "parses", "checks", "verifies", "compiles", "behaves",
        ]
        .map(String::from),
    );
    for &prompts in &args.split {
        let mut cases = match prompts {
            Prompts::Train => pairs(&entries, Split::Train),
            Prompts::Validation => pairs(&entries, Split::Validation),
            Prompts::Test => pairs(&entries, Split::Test),
            Prompts::Free => sno_eval::free_prompts(),
        };
        cases.truncate(args.limit.unwrap_or(usize::MAX));
        for &setup in setups {
            let retrieves = matches!(setup, Setup::Full | Setup::NoGrammar);
            let pipeline = Pipeline {
                examples: if retrieves { DEFAULT_EXAMPLES } else { 0 },
                grammar: matches!(setup, Setup::Full | Setup::NoRetrieval),
                ..whole
            };
            let progress = ProgressBar::new(cases.len() as u64);
            let done = |case: &Pair, score: &Score| {
                progress.inc(1);
                let Some(Ok(mut log)) = log.as_ref().map(Mutex::lock) else {
                    return;
                };
                if let Err(error) = log.write_all(log_line(prompts, setup, case, score).as_bytes())
                {
                    log_error.get_or_init(|| error);
                }
            };
            let scores = sno_eval::score_all(&pipeline, args.target, &cases, args.jobs, &done);
            progress.finish_and_clear();
            print_shares(
                prompts,
                setup,
                &scores.map_err(|error| models::fail(&error))?,
            );
        }
    }
    match args.log.zip(log_error.into_inner()) {
        Some((path, error)) => Err(files::cannot_write(&path, &error)),
        None => Ok(()),
    }
}

fn pairs(entries: &[Entry], split: Split) -> Vec<Pair> {
    let pair = |entry: &Entry| Pair {
        prompt: entry.prompt.clone(),
        code: entry.code.clone(),
        vertical: entry.vertical.to_owned(),
    };
    entries
        .iter()
        .filter(|entry| entry.split == split)
        .map(pair)
        .collect()
}

fn name(choice: impl ValueEnum) -> String {
    choice
        .to_possible_value()
        .map(|value| value.get_name().to_owned())
        .unwrap_or_default()
}

fn log_line(prompts: Prompts, setup: Setup, case: &Pair, score: &Score) -> String {
    let line = serde_json::json!({
        "split": name(prompts),
        "setup": name(setup),
        "prompt": case.prompt,
        "reference": case.code,
        "code": score.code,
        "attempts": score.attempts,
        "reached": format!("{:?}", score.reached).to_lowercase(),
        "fault": score.fault,
    });
    format!("{line}\n")
}

fn print_shares(prompts: Prompts, setup: Setup, scores: &[Score]) {
    let share = |count: usize| format!("{:.1}%", 100.0 * count as f64 / scores.len().max(1) as f64);
    let reaching = |stage| share(scores.iter().filter(|score| score.reached >= stage).count());
    print_row([
        name(prompts),
        name(setup),
        scores.len().to_string(),
        reaching(Stage::Parsed),
        reaching(Stage::Checked),
        reaching(Stage::Verified),
        reaching(Stage::Compiled),
        share(scores.iter().filter(|score| score.fault.is_none()).count()),
    ]);
}

fn print_row([prompts, setup, figures @ ..]: [String; 8]) {
    let figures = figures.map(|figure| format!("{figure:>10}"));
    println!("{prompts:<12}{setup:<12}{}", figures.concat());
}
