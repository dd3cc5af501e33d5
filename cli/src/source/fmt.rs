//! `sno fmt`

use std::path::PathBuf;
use std::process::ExitCode;

use sno_syntax::Report;

use super::files::Opened;
use crate::language::Status;
use crate::{input, output};

#[derive(clap::Args)]
pub struct Args {
    /// Change nothing: show the diff, and fail if there is one
    #[arg(long)]
    check: bool,
    /// Files or folders, or `-` to format standard input to standard output
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
}

pub fn run(args: &Args) -> Status {
    input::for_each(&args.paths, |path| {
        format_file(&Opened::read(path)?, args.check)
    })
}

fn format_file(file: &Opened, only_check: bool) -> Status {
    file.require_text()?;
    let source = &file.source;
    let formatted = sno_fmt::format(source.id, source.text()).map_err(|errors| {
        for error in &errors {
            output::print_report(&Report::new(error, source), &file.name, Some(source));
        }
        ExitCode::FAILURE
    })?;
    let is_changed = formatted != source.text();
    if only_check && is_changed {
        file.print_diff(&formatted);
        return Err(ExitCode::FAILURE);
    }
    if !only_check {
        file.store(&formatted)?;
        if is_changed && !file.is_stream() {
            println!("Formatted {}", file.name);
        }
    }
    Ok(())
}
