//! Commands that take rules to devices.

mod build;
mod dataset;
mod eval;
mod files;
mod firmware;
mod rule;
mod rule_files;
mod simulate;
mod verify;
mod wasm;

use std::path::Path;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use sno_author::grammar;
use sno_rules::{BOARDS, Board};
use sno_syntax::Report;
use sno_toolchain::{Mode, Program, Reach, Toolchain};

use crate::input::{display_name, read_subject};
use crate::language::print_reports;
use crate::output;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Compile a program to an executable, or rules to an object file for C
    Build(build::Args),
    /// Prove that rules keep their contracts, or find inputs that break them
    Verify(verify::Args),
    /// Compile rules to a WebAssembly module for a device, or a program to a WASI command
    Wasm(wasm::Args),
    /// Run a rule's device code over recorded readings
    Simulate(simulate::Args),
    /// Write a C project that runs rules on a board
    Firmware(firmware::Args),
    /// Write a verified rule from a sentence, with a language model
    Rule(RuleArgs),
    /// Generate pairs of a prompt and its rule from templates, to tune a model on
    Dataset(dataset::Args),
    /// Print a GBNF grammar, which keeps a local model to the language
    Grammar {
        /// One rule, or the whole language
        #[arg(value_parser = grammar::ALL.map(|(name, ..)| name))]
        name: String,
    },
}

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
pub struct RuleArgs {
    #[command(subcommand)]
    command: Option<RuleCommand>,
    #[command(flatten)]
    write: Box<rule::Args>,
}

#[derive(clap::Subcommand)]
enum RuleCommand {
    /// Measure how many of a back end's rules compile, and behave like the reference
    Eval(Box<eval::Args>),
}

pub fn run(command: Command) -> ExitCode {
    let status = match command {
        Command::Build(args) => build::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Wasm(args) => wasm::run(args),
        Command::Simulate(args) => simulate::run(args),
        Command::Firmware(args) => firmware::run(args),
        Command::Rule(RuleArgs {
            command: Some(RuleCommand::Eval(args)),
            ..
        }) => eval::run(*args),
        Command::Rule(RuleArgs { write, .. }) => rule::run(*write),
        Command::Dataset(args) => dataset::run(args),
        Command::Grammar { name } => {
            print!("{}", grammar::named(&name).unwrap_or_default());
            Ok(())
        }
    };
    status.err().unwrap_or(ExitCode::SUCCESS)
}

/// Reads a board's name, and lists them all in the help.
fn board() -> impl TypedValueParser<Value = Board> {
    let names = PossibleValuesParser::new(BOARDS.iter().map(|board| board.name));
    names.try_map(|name| Board::named(&name).map_err(|error| error.message))
}

/// A checked file, with or without errors.
struct CheckedFile {
    toolchain: Toolchain,
    program: Program,
    /// What errors call it.
    name: String,
}

impl CheckedFile {
    fn check(file: &Path) -> Result<CheckedFile, ExitCode> {
        let subject = read_subject(file)?;
        let toolchain = Toolchain::in_process(&output::settings()?);
        Ok(CheckedFile {
            program: toolchain.check(&subject, Mode::Program, &Reach::Anywhere),
            name: display_name(file),
            toolchain,
        })
    }

    fn print(&self, reports: &[Report]) {
        print_reports(&self.program, &self.name, reports);
    }

    fn fail(&self, errors: &[Report]) -> ExitCode {
        self.print(errors);
        ExitCode::FAILURE
    }

    /// Prints the errors of a compilation, or else the program's warnings.
    fn compiled<T>(&self, outcome: Result<T, Vec<Report>>) -> Result<T, ExitCode> {
        let compiled = outcome.map_err(|errors| self.fail(&errors))?;
        self.print(&self.program.warning_reports());
        Ok(compiled)
    }
}
