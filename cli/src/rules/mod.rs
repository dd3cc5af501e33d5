//! Commands that take rules to devices.

mod build;
mod verify;

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Compile a program to an executable, or rules to an object file for C
    Build(build::Args),
    /// Prove that rules keep their contracts, or find inputs that break them
    Verify(verify::Args),
}

pub fn run(command: Command) -> ExitCode {
    let status = match command {
        Command::Build(args) => build::run(args),
        Command::Verify(args) => verify::run(args),
    };
    status.err().unwrap_or(ExitCode::SUCCESS)
}
