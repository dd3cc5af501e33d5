//! `sno fix`

use std::path::PathBuf;
use std::process::ExitCode;

use sno_repair::{DEFAULT_ROUNDS, Repair};
use sno_toolchain::{Program, Reach, RepairLoop, Toolchain};

use super::files::Opened;
use super::fix_with_model;
use crate::language::{Status, print_reports};
use crate::output::{self, ErrorFormat};

#[derive(clap::Args)]
pub struct Args {
    /// A source file, or `-` to mend standard input to standard output
    file: PathBuf,
    /// Write the mended text here, and leave FILE as it is. A file in another language needs this
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Show the diff, and leave the file as it is
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    model: fix_with_model::Args,
}

pub fn run(args: &Args) -> Status {
    let settings = output::settings()?;
    let mut file = Opened::read(&args.file)?;
    file.output = args.output.clone();
    file.require_text()?;
    if !args.dry_run {
        file.require_ours()?;
    }
    if args.model.with_rag {
        return fix_with_model::run(&args.model, &file, settings, args.dry_run);
    }
    let repair_loop = RepairLoop {
        toolchain: &Toolchain::in_process(&settings),
        path: file.subject.path.clone(),
        reach: Reach::Anywhere,
        watch: &(),
    };
    let (repair, program) = repair_loop.repair(file.source.text(), DEFAULT_ROUNDS);
    file.deliver(&repair.text, args.dry_run)?;
    conclude(&file, &repair, &program, args.dry_run)
}

/// Prints the errors that are left, which point into the mended text, and then the totals.
fn conclude(file: &Opened, repair: &Repair, program: &Program, dry_run: bool) -> Status {
    let left = program.error_reports();
    print_reports(program, &file.name, &left);
    if output::error_format() == ErrorFormat::Human {
        let errors = |count| match count {
            1 => "1 error".to_owned(),
            _ => format!("{count} errors"),
        };
        let done = match (repair.edits.len(), dry_run) {
            (0, _) => "nothing to apply".to_owned(),
            (count, true) => format!("would fix {}", errors(count)),
            (count, false) => format!("fixed {}", errors(count)),
        };
        match left.len() {
            0 => eprintln!("{}: {done}, and it checks", file.name),
            count => eprintln!("{}: {done}, with {} left to mend", file.name, errors(count)),
        }
    }
    if left.is_empty() {
        Ok(())
    } else {
        Err(ExitCode::FAILURE)
    }
}
