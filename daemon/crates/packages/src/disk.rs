//! Bounded reads and atomic writes.

use std::fs::{self, File, Permissions};
use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use sno_syntax::{FileId, Origin, SourceFile};

use crate::{Error, Result};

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
        "too_large",
        format!("{what} is larger than {} KiB", max_bytes >> 10),
        "Check that this is the right path, and keep large data out of packages.",
    )
}

/// Replaces a file in one step, keeping its permissions and any symlink that leads to it.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let permissions =
        fs::metadata(&target).map_or(Permissions::from_mode(0o644), |found| found.permissions());
    let replace = || -> std::io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
        file.write_all(bytes)?;
        file.as_file().set_permissions(permissions)?;
        file.as_file().sync_all()?;
        file.persist(&target)?;
        Ok(())
    };
    replace().map_err(|cause| Error::io("write", path, cause))
}

pub(crate) fn create_dir(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(|cause| Error::io("create", path, cause))
}

/// Text as editors save it: UTF-8 or UTF-16, with or without a byte order mark.
pub(crate) fn decode(bytes: &[u8]) -> SourceFile {
    SourceFile::decode(FileId(0), Origin::User, bytes)
}
