//! Writes a rename to disk: all of its files, or none.

use std::io;
use std::path::Path;
use std::sync::Mutex;

use sno_files::{read_regular, replace_if_unchanged, require_writable};
use sno_syntax::{Code, Error};
use sno_toolchain::MAX_FILE_BYTES;

use super::Rename;

#[derive(Debug, thiserror::Error)]
pub enum ApplyError {
    #[error("{0} has changed since it was read")]
    Changed(String),
    #[error("Cannot write {file}: {error}")]
    Unwritable { file: String, error: io::Error },
    #[error("Cannot write {file}: {error}. These could not be put back, and have the new name: {}", .renamed.join(", "))]
    Torn {
        file: String,
        error: io::Error,
        renamed: Vec<String>,
    },
}

impl From<ApplyError> for Error {
    fn from(error: ApplyError) -> Error {
        let hint = match error {
            ApplyError::Changed(_) => "No file was changed. Rename again.",
            ApplyError::Unwritable { .. } => {
                "No file was changed. Check that the file may be written, and that the disk is not full."
            }
            ApplyError::Torn { .. } => {
                "Free some disk space, and put the old name back in those files."
            }
        };
        Error::new(Code::IoError, error.to_string(), hint)
    }
}

struct Change<'a> {
    name: &'a str,
    path: &'a Path,
    old: Vec<u8>,
    new: Vec<u8>,
}

impl Rename {
    /// Each file keeps its encoding, line ends and permissions. No budget stops it halfway.
    pub fn apply(&self) -> Result<(), ApplyError> {
        let changes = self.files.iter().filter_map(|file| {
            Some(Change {
                name: &file.document.name,
                path: file.document.path()?,
                old: file.document.bytes(),
                new: file.document.source.encoding().encode(&file.text),
            })
        });
        let changes: Vec<Change> = changes.collect();
        // No other rename of this process comes between the comparison and the last write.
        static WRITING: Mutex<()> = Mutex::new(());
        let _writing = sno_budget::lock(&WRITING);
        for change in &changes {
            let stored = read_regular(change.path, MAX_FILE_BYTES);
            if !stored.is_ok_and(|stored| stored == change.old) {
                return Err(ApplyError::Changed(change.name.to_owned()));
            }
            require_writable(change.path).map_err(|error| ApplyError::Unwritable {
                file: change.name.to_owned(),
                error,
            })?;
        }
        sno_budget::check_now();
        sno_budget::exempt(|| write_all(&changes))
    }
}

fn write_all(changes: &[Change]) -> Result<(), ApplyError> {
    for (position, change) in changes.iter().enumerate() {
        let Err(error) = write(change.path, &change.old, &change.new) else {
            continue;
        };
        let mut renamed = Vec::new();
        for done in &changes[..position] {
            if write(done.path, &done.new, &done.old).is_err() {
                renamed.push(done.name.to_owned());
            }
        }
        let file = change.name.to_owned();
        if renamed.is_empty() {
            return Err(ApplyError::Unwritable { file, error });
        }
        return Err(ApplyError::Torn {
            file,
            error,
            renamed,
        });
    }
    Ok(())
}

/// A second hard link to a file has its new text already.
fn write(path: &Path, old: &[u8], new: &[u8]) -> io::Result<()> {
    if read_regular(path, MAX_FILE_BYTES).is_ok_and(|stored| stored == new) {
        return Ok(());
    }
    replace_if_unchanged(path, old, new)
}
