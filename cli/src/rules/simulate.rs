//! `sno simulate`

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use sno_rules::{Board, Plot, Rule, Scalar, Simulation, Tier, Totals};
use sno_syntax::Code;

use super::{CheckedFile, board, files};
use crate::input::display_name;
use crate::language::Status;
use crate::output::{self, ErrorFormat};

#[derive(clap::Args)]
pub struct Args {
    /// A source file with rules
    file: PathBuf,
    /// Readings as CSV, or `-` for standard input. Columns match parameters by name
    #[arg(short, long, value_name = "CSV")]
    input: PathBuf,
    /// The rule to run, if there are several
    #[arg(long, value_name = "NAME")]
    rule: Option<String>,
    /// Also draw the inputs and decisions over time
    #[arg(long, value_name = "SVG")]
    plot: Option<PathBuf>,
    /// What a parameter called `prev` gets in the first row [default: 0 or false]
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
    prev: Option<String>,
    /// Keep to this board's tier and pins, and warn if the rule outgrows its memory
    #[arg(long, value_name = "BOARD", value_parser = board(), ignore_case = true)]
    target: Option<Board>,
}

pub fn run(args: Args) -> Status {
    let source = CheckedFile::check(&args.file)?;
    let device = source.compiled(match args.target {
        Some(board) => sno_rules::compile_for(&source.toolchain, &source.program, board),
        None => sno_rules::compile(&source.toolchain, &source.program, Tier::Floats),
    })?;
    let rule = device.rule(args.rule.as_deref()).map_err(|error| {
        let hint = format!("Choose one with `--rule`: {}.", device.rule_names());
        output::wrong_call(error.code, error.message, hint)
    })?;
    let is_read = |path: &&PathBuf| {
        files::is_same_file(path, &args.input) || files::is_source(&source.program, path)
    };
    if let Some(path) = args.plot.as_ref().filter(is_read) {
        let message = format!("{} is an input of the simulation", path.display());
        return Err(output::wrong_call(
            Code::BadArgument,
            message,
            "Give the plot another name.",
        ));
    }

    let failed = |error: Box<_>| source.fail(&[*error]);
    let simulation = Simulation::new(&device, rule, open(&args.input)?);
    let mut simulation = simulation.map_err(failed)?;
    if let Some(text) = &args.prev {
        simulation.prev = first_prev(rule, text)?;
    }
    let mut plot = args.plot.map(|path| (path, Plot::new(rule)));
    let mut table = simulation
        .table(io::stdout().lock())
        .map_err(cannot_print)?;
    while let Some(decision) = simulation.step().map_err(failed)? {
        table.add(&decision).map_err(cannot_print)?;
        if let Some((_, plot)) = &mut plot {
            plot.add(&decision);
        }
    }
    drop(table.finish().map_err(cannot_print)?);
    if let Some((path, plot)) = plot {
        files::replace(&path, plot.to_string().as_bytes(), files::PLAIN)
            .map_err(|error| files::cannot_write(&path, &error))?;
    }

    if output::error_format() == ErrorFormat::Human {
        eprintln!("{}: {}", rule.name, simulation.totals);
    }
    let heap_bytes = simulation.totals.heap_bytes;
    let outgrown = args
        .target
        .and_then(|board| sno_rules::firmware::outgrown(rule, board, heap_bytes));
    source.print(
        outgrown
            .map(|warning| source.program.sources.report(&warning))
            .as_slice(),
    );
    refuse_unreadable(&simulation.totals, &args.input)
}

fn open(path: &Path) -> Result<Box<dyn Read>, ExitCode> {
    if path == "-" {
        return Ok(Box::new(io::stdin()));
    }
    let file = File::open(path).map_err(|error| {
        let is_missing = error.kind() == io::ErrorKind::NotFound;
        output::wrong_call(
            if is_missing {
                Code::NotFound
            } else {
                Code::IoError
            },
            format!("Cannot read {}: {error}", path.display()),
            "With `--input`, give the path of a CSV file that you may read.",
        )
    })?;
    Ok(Box::new(file))
}

fn first_prev(rule: &Rule, text: &str) -> Result<Scalar, ExitCode> {
    let has_prev = rule.params.iter().any(|param| param.is_prev());
    rule.result.parse(text).filter(|_| has_prev).ok_or_else(|| {
        output::wrong_call(
            Code::BadArgument,
            format!(
                "{} has no parameter called prev that can be {text}",
                rule.name
            ),
            format!(
                "`--prev` takes a value of the rule's result, such as {}.",
                rule.result.zero()
            ),
        )
    })
}

/// A reader that leaves early, as `head` does, is no error.
fn cannot_print(error: io::Error) -> ExitCode {
    if error.kind() == io::ErrorKind::BrokenPipe {
        return ExitCode::SUCCESS;
    }
    let message = format!("Cannot write to standard output: {error}");
    output::fail(Code::IoError, message, "Check that the disk is not full.")
}

fn refuse_unreadable(totals: &Totals, input: &Path) -> Status {
    let Some((line, problem)) = &totals.first_unreadable else {
        return Ok(());
    };
    Err(output::fail(
        Code::BadReadings,
        format!("{}, line {line}: {problem}", display_name(input)),
        "Mend or remove each row whose `error` starts with bad_reading. The others have run.",
    ))
}
