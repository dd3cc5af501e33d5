//! `sno check`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use sno_toolchain::{Mode, Reach, Toolchain};

use super::{Status, display_name, print_reports, read_subject};
use crate::output::{self, WRONG_CALL};

/// Checks every file, whatever became of the ones before it.
pub fn run(files: &[PathBuf]) -> Status {
    let toolchain = Toolchain::in_process(&output::settings()?);
    let check = |file: &PathBuf| check_file(&toolchain, file, files.len() > 1).err();
    let failures: Vec<ExitCode> = files.iter().filter_map(check).collect();
    if failures.contains(&WRONG_CALL.into()) {
        return Err(WRONG_CALL.into());
    }
    failures.first().map_or(Ok(()), |status| Err(*status))
}

fn check_file(toolchain: &Toolchain, file: &Path, among_others: bool) -> Status {
    let program = toolchain.check(&read_subject(file)?, Mode::Program, &Reach::Anywhere);
    let name = display_name(file);
    print_reports(&program, &name, &program.reports());
    if program.program.is_none() {
        return Err(ExitCode::FAILURE);
    }
    if among_others {
        print!("{name}: ");
    }
    println!("{}", program.verdict());
    Ok(())
}
