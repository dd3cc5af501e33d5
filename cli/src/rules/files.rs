//! Writes what was compiled, and never over a source.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use sno_syntax::Code;
use sno_toolchain::Program;

use crate::draft::Draft;
use crate::language::Status;
use crate::output;

/// Permissions, before the umask.
pub const PLAIN: u32 = 0o666;
pub const EXECUTABLE: u32 = 0o777;

/// The path that was asked for, or else the source's name with this ending.
pub fn output_path(
    program: &Program,
    file: &Path,
    asked: Option<PathBuf>,
    ending: &str,
) -> Result<PathBuf, ExitCode> {
    let stem = file.file_stem().filter(|stem| *stem != "-");
    let mut default = stem.unwrap_or("main".as_ref()).to_owned();
    default.push(ending);
    let path = asked.unwrap_or(default.into());
    match is_source(program, &path) {
        true => Err(in_the_way(&path, "is a source file of the program")),
        false => Ok(path),
    }
}

pub fn is_source(program: &Program, path: &Path) -> bool {
    let real = path.canonicalize().unwrap_or_default();
    let mut sources = program.sources.files();
    sources.any(|(source, _)| !source.is_empty() && Path::new(source) == real)
}

pub fn cannot_write(path: &Path, error: &io::Error) -> ExitCode {
    output::fail(
        Code::IoError,
        format!("Cannot write {}: {error}", path.display()),
        "Name a file in a folder that exists and that you may write to.",
    )
}

pub fn in_the_way(path: &Path, reason: &str) -> ExitCode {
    let message = format!("{} {reason}", path.display());
    output::wrong_call("bad_argument", message, "Name another output with `-o`.")
}

pub fn write(path: &Path, bytes: &[u8], mode: u32) -> Status {
    replace(path, bytes, mode).map_err(|error| cannot_write(path, &error))?;
    println!("{}: {} bytes", path.display(), bytes.len());
    Ok(())
}

/// A new file takes the old one's place, so a copy that is running is not disturbed.
pub fn replace(path: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
    if path.metadata().is_ok_and(|existing| !existing.is_file()) {
        return fs::write(path, bytes);
    }
    Draft::new(path, bytes, mode)?.commit()
}
