//! Finding and reading the source files that a command names.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use sno_syntax::{Code, FileId, MAX_SOURCE_BYTES, Origin, SourceFile};
use sno_toolchain::testing::find_files;
use sno_toolchain::{Root, Subject};

use crate::language::Status;
use crate::output::{WRONG_CALL, fail, wrong_call};

/// Reads a source file, or standard input for `-`. On failure the error has been printed.
pub fn read_source(path: &Path) -> Result<SourceFile, ExitCode> {
    read_bytes(path).map(|bytes| SourceFile::decode(FileId(0), Origin::User, &bytes))
}

/// As [`read_source`], without decoding.
fn read_bytes(path: &Path) -> Result<Vec<u8>, ExitCode> {
    let limit = sno_toolchain::MAX_FILE_BYTES as usize;
    let mut bytes = Vec::new();
    let mut read = |from: &mut dyn Read| from.take(limit as u64 + 1).read_to_end(&mut bytes);
    let outcome = if path == Path::new("-") {
        read(&mut io::stdin())
    } else {
        File::open(path).and_then(|mut file| read(&mut file))
    };
    let name = path.display();
    match outcome {
        Ok(length) if length > limit => Err(fail(
            Code::TooComplex,
            format!("{name} is larger than {} MiB", MAX_SOURCE_BYTES >> 20),
            "Split the program into files that import one another.",
        )),
        Ok(_) => Ok(bytes),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Err(wrong_call(
            Code::NotFound,
            format!("There is no file {name}"),
            "Give the path of a .sno file.",
        )),
        Err(error) => Err(wrong_call(
            Code::IoError,
            format!("Cannot read {name}: {error}"),
            "Give the path of a .sno file that you may read.",
        )),
    }
}

pub fn read_subject(path: &Path) -> Result<Subject, ExitCode> {
    let bytes = read_bytes(path)?;
    let real = path.canonicalize().ok();
    Ok(Subject {
        path: real.filter(|real| path != "-" && real.is_file()),
        bytes,
    })
}

pub fn display_name(path: &Path) -> String {
    match path == "-" {
        true => "<stdin>".to_owned(),
        false => path.display().to_string(),
    }
}

/// Visits each file, and the `.sno` files in each folder, whatever became of those before it.
pub fn for_each(paths: &[PathBuf], mut visit: impl FnMut(&Path) -> Status) -> Status {
    let mut failures = Vec::new();
    for path in paths {
        let files = if path.is_dir() {
            in_folder(path)
        } else {
            Ok(vec![path.clone()])
        };
        match files {
            Ok(files) => failures.extend(files.iter().filter_map(|file| visit(file).err())),
            Err(status) => failures.push(status),
        }
    }
    if failures.contains(&WRONG_CALL.into()) {
        return Err(WRONG_CALL.into());
    }
    failures.first().map_or(Ok(()), |status| Err(*status))
}

fn in_folder(folder: &Path) -> Result<Vec<PathBuf>, ExitCode> {
    let name = folder.display();
    let root = Root::new(folder).map_err(|error| {
        wrong_call(
            Code::IoError,
            format!("Cannot read {name}: {error}"),
            "Give a folder that you may read.",
        )
    })?;
    let files = find_files(&root, Path::new("."), "sno", root.path()).map_err(|report| {
        wrong_call(
            report.code,
            report.message,
            "Give one of the folders inside it.",
        )
    })?;
    if files.is_empty() {
        let error = snod::tools::files::no_sources(&name.to_string());
        return Err(wrong_call(error.code, error.message, error.hint));
    }
    let folder = folder.strip_prefix(".").unwrap_or(folder);
    Ok(files.iter().map(|file| folder.join(&file.name)).collect())
}
