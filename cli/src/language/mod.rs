//! Commands that check, run and test programs.

mod check;
mod execute;
mod repl;
mod test;
mod trust;
mod watch;

use std::process::ExitCode;

use sno_syntax::{Origin, Report};
use sno_toolchain::{Program, Tier};

use crate::output;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run a program, and print the value of its `main`
    Run(execute::RunArgs),
    /// Run a program as machine code from the start
    Jit(execute::RunArgs),
    /// Evaluate an expression, which may follow definitions
    Eval(execute::EvalArgs),
    /// Check programs without running them
    Check(check::Args),
    /// Run the tests of a file or folder
    Test(test::Args),
    /// Evaluate expressions and definitions as they are typed
    Repl(repl::Args),
    /// Repeat a command whenever a file or one of its imports changes
    Watch(watch::Args),
    #[command(hide = true)]
    Worker,
}

/// `Err` is the exit status of a failure that has been printed.
pub(crate) type Status = Result<(), ExitCode>;

pub fn run(command: Command) -> ExitCode {
    let status = match command {
        Command::Run(args) => execute::run(args, Tier::Automatic),
        Command::Jit(args) => execute::run(args, Tier::MachineCode),
        Command::Eval(args) => execute::eval(args),
        Command::Check(args) => check::run(&args),
        Command::Test(args) => test::run(args),
        Command::Repl(args) => repl::run(args),
        Command::Watch(args) => watch::run(&args),
        Command::Worker => return snod::life::work(),
    };
    status.err().unwrap_or(ExitCode::SUCCESS)
}

/// Prints each report with the line of its own file. `name` is what to call the entry file.
pub(crate) fn print_reports(program: &Program, name: &str, reports: &[Report]) {
    for report in reports {
        let name = match &report.source_origin {
            Origin::User => name,
            Origin::Import(path) => path,
            Origin::Prelude => "<library>",
        };
        output::print_report(report, name, program.file_of(report).map(|(_, file)| file));
    }
}
