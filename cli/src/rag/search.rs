//! `sno rag search`.

use std::io;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use sno_config::Settings;
use sno_rag::{DEFAULT_HITS, Error, Found, MAX_HITS, Mode, Query, Result, Retriever, Scope};
use sno_syntax::Code;

use super::progress::Progress;

#[derive(clap::Args)]
pub struct Arguments {
    /// Words, a name or an error message. `-` reads one query a line from standard input
    #[arg(required = true)]
    query: Vec<String>,
    /// What to search, with commas between: corpus, docs, skills, traces, sno, code [default: all]
    #[arg(long, alias = "scopes", value_delimiter = ',')]
    scope: Vec<Scope>,
    /// How many hits to give
    #[arg(short, long = "top-k", default_value_t = DEFAULT_HITS, value_parser = RangedU64ValueParser::<usize>::new().range(1..=MAX_HITS as u64))]
    k: usize,
    /// The project [default: the working directory]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// The ranking. Without a model it is always lexical
    #[arg(long, default_value = "hybrid", value_parser = mode_parser())]
    mode: Mode,
    /// Build a large project's HNSW graph first and search by it, as the daemon does
    #[arg(long)]
    graph: bool,
    /// Print one JSON object for each query
    #[arg(long)]
    json: bool,
}

fn mode_parser() -> impl TypedValueParser<Value = Mode> {
    const MODES: [Mode; 3] = [Mode::Hybrid, Mode::Lexical, Mode::Vector];
    let named = |name: String| MODES.into_iter().find(|mode| <&str>::from(*mode) == name);
    PossibleValuesParser::new(MODES.map(<&str>::from))
        .map(move |name| named(name).unwrap_or(Mode::Hybrid))
}

pub fn run(arguments: &Arguments, settings: &Settings) -> Result<()> {
    let root = super::project_root(arguments.root.as_deref())?;
    let is_all_code = arguments.scope.iter().all(|scope| scope.is_project_code());
    if root.is_none() && is_all_code && !arguments.scope.is_empty() {
        return Err(super::no_project());
    }
    let scopes = if arguments.scope.is_empty() {
        Scope::ALL
    } else {
        &arguments.scope
    };
    let (retriever, progress) = (Retriever::new(settings), Progress::on_terminal_only());
    if let Some(root) = root.as_ref().filter(|_| arguments.graph) {
        retriever.index(root, &progress)?;
        retriever.build_graphs(root);
    }
    let answer = |text: &str| {
        let query = Query {
            hits: arguments.k,
            projects: root.as_slice(),
            mode: arguments.mode,
            ..Query::new(text, scopes)
        };
        let found = retriever.search(&query, &progress)?;
        progress.clear();
        match arguments.json {
            true => println!("{}", serde_json::json!(found)),
            false => print(&found),
        }
        Ok(())
    };
    if arguments.query != ["-"] {
        return answer(&arguments.query.join(" "));
    }
    for line in io::stdin().lines() {
        let unreadable = |cause| {
            Error::new(
                Code::IoError,
                format!("Cannot read the queries: {cause}"),
                "Give one a line, in UTF-8.",
            )
        };
        let line = line.map_err(unreadable)?;
        if !line.trim().is_empty() {
            answer(&line)?;
        }
    }
    Ok(())
}

fn print(found: &Found) {
    // A file's text must not be able to drive the terminal.
    let harmless = |text: &str| text.replace(|c: char| c.is_control() && c != '\t', "\u{FFFD}");
    let (answers, warnings) = found.notes.split_at(found.answering_notes);
    answers.iter().for_each(|answer| println!("{answer}\n"));
    for hit in &found.hits {
        println!(
            "{}:{}  {}  {:.2}",
            harmless(&hit.source),
            hit.line,
            hit.scope,
            hit.score
        );
        hit.text
            .lines()
            .for_each(|line| println!("    {}", harmless(line)));
        println!();
    }
    println!(
        "hits: {}, mode: {}",
        found.hits.len(),
        <&str>::from(found.mode)
    );
    super::warn(warnings);
}
