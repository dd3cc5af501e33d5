//! Copying and reading the files of an installation.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::Value;
use sno_syntax::Code;
use sno_web::{Hashing, is_same_checksum};

use crate::error::{io_error, newer_format};
use crate::{Error, Observer, Result};

/// No file of a model or a pack may be larger.
pub const MAX_FILE_BYTES: u64 = 2 << 30;
const MAX_DESCRIPTION_BYTES: u64 = 1 << 20;

pub fn check_sum(name: &str, found: &str, promised: &str) -> Result<()> {
    if is_same_checksum(found, promised) {
        return Ok(());
    }
    Err(Error::new(
        Code::ChecksumMismatch,
        format!("The SHA-256 of {name} is {found}, but should be {promised:.64}"),
        "It was damaged or changed on the way. Fetch it again.",
    ))
}

/// Bytes on their way in.
pub struct Incoming<'a> {
    pub reader: Box<dyn Read + 'a>,
    /// What errors call it.
    pub origin: String,
    pub size: Option<u64>,
}

impl Incoming<'_> {
    pub fn file(path: &Path) -> Result<Self> {
        // Opening anything else, such as a FIFO, might wait for ever.
        let Some(found) = path.metadata().ok().filter(|found| found.is_file()) else {
            let message = format!("There is no file {}", path.display());
            return Err(Error::new(Code::NotFound, message, "Check the path."));
        };
        Ok(Incoming {
            reader: Box::new(File::open(path).map_err(io_error("read", path))?),
            origin: path.display().to_string(),
            size: Some(found.len()),
        })
    }

    /// Returns the SHA-256 of what was written.
    pub fn save(self, path: &Path, observer: &dyn Observer) -> Result<String> {
        let unwritable = io_error("write", path);
        fs::create_dir_all(path.parent().unwrap_or(path)).map_err(&unwritable)?;
        let mut file = File::create(path).map_err(&unwritable)?;
        let stage = format!(
            "Fetching {}",
            path.file_name().unwrap_or_default().display()
        );
        let failed = |why: String| {
            let message = format!("Cannot read {}: {why}", self.origin);
            Error::new(Code::DownloadFailed, message, "Check it, and try again.")
        };
        let (mut reader, mut buffer, mut done) = (Hashing::new(self.reader), vec![0; 256 << 10], 0);
        loop {
            let count = reader
                .read(&mut buffer)
                .map_err(|cause| failed(cause.to_string()))?;
            if count == 0 {
                break;
            }
            done += count as u64;
            if done > MAX_FILE_BYTES {
                return Err(failed(format!(
                    "it is larger than {} GiB",
                    MAX_FILE_BYTES >> 30
                )));
            }
            file.write_all(&buffer[..count]).map_err(&unwritable)?;
            observer.progress(&stage, done, self.size.unwrap_or(0));
        }
        file.sync_all().map_err(&unwritable)?;
        Ok(reader.sha256())
    }
}

/// Reads JSON that has a `format_version`, and refuses a newer one before looking at the rest.
pub fn read_versioned<T: DeserializeOwned>(
    path: &Path,
    known: u64,
    damaged: impl Fn(String) -> Error,
) -> Result<T> {
    let bytes = sno_files::read_regular(path, MAX_DESCRIPTION_BYTES);
    let bytes = bytes.map_err(|cause| damaged(cause.to_string()))?;
    let bytes = sno_text::Encoding::Utf8.skip_bom(&bytes);
    let value: Value = serde_json::from_slice(bytes).map_err(|cause| damaged(cause.to_string()))?;
    if let Some(format) = value["format_version"]
        .as_u64()
        .filter(|format| *format > known)
    {
        let name = Path::new(path.file_name().unwrap_or_default());
        return Err(newer_format(name, format, known));
    }
    serde_json::from_slice(bytes).map_err(|cause| damaged(cause.to_string()))
}
