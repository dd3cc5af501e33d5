//! `sno check`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use sno_toolchain::{Mode, Reach, Toolchain};

use super::{Status, print_reports};
use crate::input::{self, display_name, read_subject};
use crate::output;

/// Checks every file, whatever became of the ones before it.
pub fn run(files: &[PathBuf]) -> Status {
    let toolchain = Toolchain::in_process(&output::settings()?);
    let are_several = files.len() > 1 || files.iter().any(|path| path.is_dir());
    input::for_each(files, |file| check_file(&toolchain, file, are_several))
}

fn check_file(toolchain: &Toolchain, file: &Path, among_others: bool) -> Status {
    let program = toolchain.check(&read_subject(file)?, Mode::Program, &Reach::Anywhere);
    let name = display_name(file);
    print_reports(&program, &name, &program.reports());
    if !program.is_valid() {
        return Err(ExitCode::FAILURE);
    }
    if among_others {
        print!("{name}: ");
    }
    println!("{}", program.verdict());
    Ok(())
}
