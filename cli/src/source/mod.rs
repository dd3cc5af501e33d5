//! Commands that work on source text: formatting, repair and documentation.

mod doc;
mod explain;
mod files;
mod fix;
mod fix_with_model;
mod fmt;

use std::process::ExitCode;

pub(crate) use files::{for_terminal, print_diff};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Format source files, keeping their comments
    Fmt(fmt::Args),
    /// Apply the fixes that a file's errors carry, and show the diff
    Fix(fix::Args),
    /// Explain an error code, or list the codes
    Explain {
        /// Such as `type_mismatch`
        code: Option<String>,
    },
    /// Print the documentation of source files, as Markdown
    Doc(doc::Args),
}

pub fn run(command: Command) -> ExitCode {
    let status = match command {
        Command::Fmt(args) => fmt::run(&args),
        Command::Fix(args) => fix::run(&args),
        Command::Explain { code } => explain::run(code.as_deref()),
        Command::Doc(args) => doc::run(&args),
    };
    status.err().unwrap_or(ExitCode::SUCCESS)
}
