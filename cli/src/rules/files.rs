//! Writes what was compiled, and never over a source or, unasked, over somebody else's file.

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

pub use sno_files::replace;
use sno_platform::fs::FileId;
use sno_syntax::Code;
use sno_toolchain::Program;

use crate::language::Status;
use crate::{ours, output};

/// Permissions, before the umask.
pub const PLAIN: u32 = 0o666;
pub const EXECUTABLE: u32 = 0o777;

/// The path that was asked for, or else the source's name with this ending, if what is there
/// already `is_ours`.
pub fn output_path(
    program: &Program,
    file: &Path,
    asked: Option<PathBuf>,
    ending: &str,
    is_ours: fn(&[u8]) -> bool,
) -> Result<PathBuf, ExitCode> {
    let stem = file.file_stem().filter(|stem| *stem != "-");
    let mut default = stem.unwrap_or("main".as_ref()).to_owned();
    default.push(ending);
    let was_asked = asked.is_some();
    let path = asked.unwrap_or(default.into());
    if is_source(program, &path) {
        return Err(in_the_way(&path, "is a source file of the program"));
    }
    if !was_asked && !ours::may_replace(&path, is_ours) {
        let name = path.display();
        return Err(output::wrong_call(
            Code::BadArgument,
            format!("{name} exists, and `sno` did not write it"),
            format!("Name another output with `-o`, or replace this one with `-o {name}`."),
        ));
    }
    Ok(path)
}

pub fn is_source(program: &Program, path: &Path) -> bool {
    let mut sources = program.sources.files();
    sources.any(|(source, _)| is_same_file(Path::new(source), path))
}

/// Whether two paths lead to one file, through links of either kind.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    FileId::at(a).is_some_and(|file| FileId::at(b) == Some(file))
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
    output::wrong_call(Code::BadArgument, message, "Name another output with `-o`.")
}

pub fn write(path: &Path, bytes: &[u8], mode: u32) -> Status {
    replace(path, bytes, mode).map_err(|error| cannot_write(path, &error))?;
    println!("{}: {} bytes", path.display(), bytes.len());
    Ok(())
}
