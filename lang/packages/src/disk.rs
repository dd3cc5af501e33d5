//! Bounded reads and atomic writes.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use sno_files::DRAFT_PREFIX;
use sno_syntax::{Code, FileId, Origin, SourceFile};

use crate::{Error, Result};

/// The right to change a folder, held until it is dropped.
pub(crate) struct Turn {
    _lock: Option<File>,
}

impl Turn {
    /// Waits for other writers, and removes the drafts of any that was killed. Where a folder cannot
    /// be locked, as on some network drives, the work goes on without either.
    pub fn take(folder: &Path) -> Turn {
        let lock = File::open(folder).ok().filter(|file| file.lock().is_ok());
        let entries = lock.iter().flat_map(|_| folder.read_dir()).flatten();
        for entry in entries.flatten() {
            if entry
                .file_name()
                .to_string_lossy()
                .starts_with(DRAFT_PREFIX)
            {
                let path = entry.path();
                fs::remove_file(&path)
                    .or_else(|_| fs::remove_dir_all(&path))
                    .ok();
            }
        }
        Turn { _lock: lock }
    }
}

/// Reads a regular file. Anything else, such as a FIFO, could block or never end.
pub(crate) fn read(path: &Path, max_bytes: u64) -> Result<Vec<u8>> {
    let failed = |cause: std::io::Error| Error::io("read", path, cause);
    if !fs::metadata(path).map_err(failed)?.is_file() {
        return Err(Error::io("read", path, "it is not a regular file"));
    }
    let mut bytes = Vec::new();
    let file = File::open(path).map_err(failed)?;
    file.take(max_bytes + 1)
        .read_to_end(&mut bytes)
        .map_err(failed)?;
    if bytes.len() as u64 > max_bytes {
        return Err(too_large(&path.display().to_string(), max_bytes));
    }
    Ok(bytes)
}

pub(crate) fn too_large(what: &str, max_bytes: u64) -> Error {
    Error::new(
        Code::TooLarge,
        format!("{what} is larger than {} KiB", max_bytes >> 10),
        "Check that this is the right path, and keep large data out of packages.",
    )
}

/// The caller has the folder's [`Turn`].
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    sno_files::replace(path, bytes, 0o644).map_err(|cause| Error::io("write", path, cause))
}

pub(crate) fn create_dir(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(|cause| Error::io("create", path, cause))
}

/// Text as editors save it: UTF-8 or UTF-16, with or without a byte order mark.
pub(crate) fn decode(bytes: &[u8]) -> SourceFile {
    SourceFile::decode(FileId(0), Origin::User, bytes)
}
