//! `sno search`: what the tool `search_code` gives.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use sno_project::Projects;
use sno_project::views::{DEFAULT_MATCHES, Scope, Search, search_code};

use crate::{output, rag};

#[derive(clap::Args)]
pub struct Arguments {
    /// Plain text, in any case
    #[arg(required = true)]
    query: Vec<String>,
    /// How many lines to give, up to 500
    #[arg(short, long, default_value_t = DEFAULT_MATCHES, value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    k: usize,
    /// How many lines to pass over first
    #[arg(long, default_value_t = 0)]
    offset: usize,
    /// `docs` is Markdown and other prose, and `code` is the rest
    #[arg(long, default_value = "all", value_parser = scope_parser())]
    scope: Scope,
    /// The project [default: the working directory]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

fn scope_parser() -> impl TypedValueParser<Value = Scope> {
    PossibleValuesParser::new(["code", "docs", "all"]).map(|name| match name.as_str() {
        "code" => Scope::Code,
        "docs" => Scope::Docs,
        _ => Scope::All,
    })
}

pub fn run(arguments: &Arguments) -> ExitCode {
    let settings = match output::settings() {
        Ok(settings) => settings,
        Err(status) => return status,
    };
    let root = rag::project_root(arguments.root.as_deref());
    let root = match root.and_then(|root| root.ok_or_else(rag::no_project)) {
        Ok(root) => root,
        Err(error) => return output::wrong_call(error.code, error.message, error.hint),
    };
    let search = Search {
        query: &arguments.query.join(" "),
        scope: arguments.scope,
        k: arguments.k,
        offset: arguments.offset,
    };
    let projects = Projects::new(settings.file_policy());
    match projects.with(&root, |project| search_code(project, &search)) {
        Ok(found) if arguments.json => println!("{}", serde_json::json!(found)),
        Ok(found) => print!("{}", found.text),
        Err(error) => return output::wrong_call(error.code, error.message, error.hint),
    }
    ExitCode::SUCCESS
}
