//! Reads that are bounded, and never wait.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use sno_platform::fs as platform;

use crate::PathProblem;

/// Reads a whole file, refusing a large one before reading any of it.
pub fn read_bounded(file: File, max_bytes: u64) -> Result<Vec<u8>, PathProblem> {
    let size = file.metadata()?.len();
    if size <= max_bytes {
        let mut bytes = Vec::with_capacity(size as usize + 1);
        file.take(max_bytes.saturating_add(1))
            .read_to_end(&mut bytes)?;
        if bytes.len() as u64 <= max_bytes {
            return Ok(bytes);
        }
    }
    Err(PathProblem::TooLarge { max_bytes })
}

/// Reads a regular file of at most `max_bytes`. It never waits, and refuses a symbolic link.
pub fn read_regular(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    let accept = |found: fs::Metadata| match found.is_file() {
        true if found.len() <= max_bytes => Ok(found.len() as usize),
        true => Err(io::Error::from(io::ErrorKind::FileTooLarge)),
        false => Err(io::Error::other("not a regular file")),
    };
    // Merely opening a device can have effects.
    accept(path.symlink_metadata()?)?;
    let file = platform::open_unfollowed(path)?;
    let mut bytes = Vec::with_capacity(accept(file.metadata()?)? + 1);
    file.take(max_bytes).read_to_end(&mut bytes)?;
    Ok(bytes)
}
