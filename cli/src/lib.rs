//! The one program that answers to `sno` and to `snod`.
//!
//! Each command reads its arguments, calls the functions that the daemon's tools call, and prints
//! the answer. No rule of the language lives here, and no command needs a running daemon to check
//! or run a program.

// First, so that its macros hide the standard ones in every other module.
#[macro_use]
mod print;

mod daemon;
mod input;
mod language;
mod lsp;
mod models;
mod ours;
mod output;
mod packages;
mod rag;
mod reports;
mod rules;
mod search;
mod service;
mod source;
mod symbols;
mod validate;

use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use sno_syntax::Code;
use sno_types::Excerpt;

/// Checks, runs and tests Synoema programs.
#[derive(Parser)]
#[command(name = "sno", version, after_help = EXIT_STATUS_HELP)]
struct Cli {
    /// How errors are written to standard error
    #[arg(long, global = true, value_name = "FORMAT", default_value = "human")]
    errors: output::ErrorFormat,
    #[command(subcommand)]
    command: Command,
}

const EXIT_STATUS_HELP: &str =
    "Exit status: 0 on success, 1 for an error in a program, 2 for a wrong call.";

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Language(language::Command),
    #[command(flatten)]
    Source(source::Command),
    #[command(flatten)]
    Symbols(symbols::Command),
    #[command(flatten)]
    Packages(packages::Command),
    #[command(flatten)]
    Validate(validate::Command),
    #[command(flatten)]
    Service(service::Command),
    #[command(flatten)]
    Reports(reports::Command),
    #[command(flatten)]
    Rag(rag::Command),
    /// Find the lines of a project that hold a name, a phrase or some words
    Search(search::Arguments),
    /// Serve an editor as a language server, on standard input and output
    Lsp(lsp::Arguments),
    #[command(flatten)]
    Rules(rules::Command),
}

/// The description of every command and flag, from which shell completions are made.
pub(crate) fn command() -> clap::Command {
    Cli::command()
}

/// Runs `sno` or `snod`, by the name under which the process was started.
pub fn main() -> ExitCode {
    let started_as = std::env::args_os().next().unwrap_or_default();
    if Path::new(&started_as).ends_with(service::DAEMON) {
        sno_types::offer_excerpt(Excerpt::WithoutImports);
        return daemon::main();
    }
    sno_types::offer_excerpt(Excerpt::Any);
    let thread = std::thread::Builder::new()
        .name("sno".to_owned())
        .stack_size(sno_syntax::STACK_BYTES);
    match thread.spawn(|| dispatch(Cli::parse())) {
        Ok(running) => running.join().unwrap_or(ExitCode::FAILURE),
        Err(error) => output::fail(
            Code::MemoryLimit,
            format!("Cannot reserve the compiler's stack: {error}"),
            "Raise the limit on address space, for example with `ulimit -v unlimited`.",
        ),
    }
}

fn dispatch(cli: Cli) -> ExitCode {
    output::set_error_format(cli.errors);
    match cli.command {
        Command::Language(command) => language::run(command),
        Command::Source(command) => source::run(command),
        Command::Symbols(command) => symbols::run(command),
        Command::Packages(command) => packages::run(command),
        Command::Validate(command) => validate::run(command),
        Command::Service(command) => service::run(command),
        Command::Reports(command) => reports::run(command),
        Command::Rag(command) => rag::run(command),
        Command::Search(arguments) => search::run(&arguments),
        Command::Lsp(arguments) => lsp::run(&arguments),
        Command::Rules(command) => rules::run(command),
    }
}
