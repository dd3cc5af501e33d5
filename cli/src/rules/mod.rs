//! Commands that take rules to devices.

mod build;

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Compile a program to an executable, or rules to an object file for C
    Build(build::Args),
}

pub fn run(command: Command) -> ExitCode {
    let status = match command {
        Command::Build(args) => build::run(args),
    };
    status.err().unwrap_or(ExitCode::SUCCESS)
}
