//! `sno rule`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::builder::RangedU64ValueParser;
use sno_author::{
    Authored, Backend, DEFAULT_BOARD, DEFAULT_EXAMPLES, Library, Pair, Pipeline, Task,
};
use sno_config::{Llm, LlmBackend, LlmTask, ModelChoice};
use sno_rules::Board;
use sno_syntax::{Code, FileId, Origin, SourceFile};
use sno_toolchain::Toolchain;

use super::{board, files, rule_files};
use crate::input::read_source;
use crate::language::Status;
use crate::models::{self, ModelFlags};
use crate::output::{self, ErrorFormat};

#[derive(clap::Args)]
pub struct Args {
    /// What the rule is to do, in plain words
    #[arg(long, value_name = "TEXT", required = true)]
    prompt: Option<String>,
    /// The field whose examples are preferred: home, industrial, wearable, automotive, agriculture or healthcare
    #[arg(long, value_name = "NAME")]
    vertical: Option<String>,
    /// The board
    #[arg(long, value_name = "BOARD", value_parser = board(), ignore_case = true, default_value = DEFAULT_BOARD)]
    target: Board,
    /// The folder for the rule, its module and its report
    #[arg(short, long, value_name = "DIR", default_value = ".")]
    output: PathBuf,
    /// Replace a source file of the same name, even if it was edited
    #[arg(long)]
    force: bool,
    /// JSON lines with `prompt` and `code`, to retrieve from in place of the built-in examples
    #[arg(long, value_name = "FILE")]
    examples: Option<PathBuf>,
    /// Show the model no similar rules
    #[arg(long, conflicts_with = "examples")]
    no_retrieval: bool,
    /// Send a local server no grammar
    #[arg(long)]
    no_grammar: bool,
    #[command(flatten)]
    model: ModelArgs,
}

#[derive(clap::Args)]
pub struct ModelArgs {
    #[command(flatten)]
    writer: ModelFlags,
    /// Use no model, but a small parser of comparisons, which needs no key and no network
    #[arg(long, conflicts_with_all = ["backend", "url", "model", "repair_model"])]
    mock: bool,
    /// The model that is asked from the second attempt on
    #[arg(long, value_name = "NAME")]
    repair_model: Option<String>,
    /// The model was tuned on rules, so send it no guide to the language
    #[arg(long)]
    tuned: bool,
    /// How many times to ask [default: 3]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=100))]
    attempts: Option<usize>,
}

impl ModelArgs {
    /// Lays the flags over the settings, and gives the back end that results.
    pub fn apply(&self, llm: &mut Llm) -> Result<Backend, ExitCode> {
        let mut writer = self.writer.choice();
        writer.backend = writer.backend.or(self.mock.then_some(LlmBackend::Mock));
        llm.prefer(LlmTask::Rule, writer);
        let repairer = ModelChoice {
            model: self.repair_model.clone(),
            ..ModelChoice::default()
        };
        llm.prefer(LlmTask::Repair, repairer);
        llm.rule_tuned |= self.tuned;
        llm.rule_attempts = self.attempts.unwrap_or(llm.rule_attempts);
        Backend::new(llm).map_err(|error| models::fail(&error))
    }
}

pub fn run(args: Args) -> Status {
    let mut settings = output::settings()?;
    let backend = args.model.apply(&mut settings.client.llm)?;
    let library = match &args.examples {
        Some(file) => Library::new(read_pairs(file)?),
        None => Library::built_in(),
    };
    if args.output.exists() && !args.output.is_dir() {
        return Err(files::in_the_way(&args.output, "is not a folder"));
    }
    let toolchain = Toolchain::new(&settings);
    let pipeline = Pipeline {
        examples: if args.no_retrieval {
            0
        } else {
            DEFAULT_EXAMPLES
        },
        grammar: !args.no_grammar,
        ..Pipeline::new(&toolchain, &backend, &library, &settings.client.llm)
    };
    let task = Task {
        prompt: args.prompt.as_deref().unwrap_or_default(),
        vertical: args.vertical.as_deref(),
        board: args.target,
    };
    let outcome = pipeline.run(&task).map_err(|error| models::fail(&error))?;
    let Some((rule, report)) = outcome.rule.as_ref().zip(outcome.report(&task)) else {
        return Err(print_failure(&outcome));
    };
    println!("{report}");
    rule_files::store(&args.output, args.force, &task, rule, &report)
}

fn read_pairs(file: &Path) -> Result<Vec<Pair>, ExitCode> {
    let source = read_source(file)?;
    let refuse = |problem: String| {
        let hint = r#"Give UTF-8 text with one object a line: {"prompt": "...", "code": "..."}."#;
        output::wrong_call(
            Code::BadArgument,
            format!("{}{problem}", file.display()),
            hint,
        )
    };
    if let Some(error) = source.decoding_error() {
        return Err(refuse(format!(": {}", error.message)));
    }
    let lines = (1..)
        .zip(source.text().lines())
        .filter(|(_, line)| !line.trim().is_empty());
    let pair = |(number, line): (usize, &str)| {
        serde_json::from_str(line).map_err(|error| {
            let cause = error.to_string().replace(" at line 1 ", " at ");
            refuse(format!(":{number} is not an example: {cause}"))
        })
    };
    let pairs: Vec<Pair> = lines.map(pair).collect::<Result<_, _>>()?;
    match pairs.is_empty() {
        true => Err(refuse(" has no examples".to_owned())),
        false => Ok(pairs),
    }
}

fn print_failure(outcome: &Authored) -> ExitCode {
    let last = outcome.last();
    let source = SourceFile::new(FileId(0), Origin::User, last.code.clone());
    for error in &last.errors {
        output::print_report(error, "<rule>", Some(&source));
    }
    if output::error_format() == ErrorFormat::Human {
        eprint!(
            "No rule was written. The attempts:\n{}The last code:\n{}",
            outcome.history(),
            last.code
        );
    }
    ExitCode::FAILURE
}
