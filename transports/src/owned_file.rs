//! Sockets and ready files, which go when their process does.

use std::path::{Path, PathBuf};
use std::{fs, io};

use sno_platform::fs::FileId;

/// A file that this process made. It is removed on drop, unless another has taken its place.
pub struct OwnedFile {
    path: PathBuf,
    identity: FileId,
}

impl OwnedFile {
    pub(crate) fn adopt(path: &Path) -> io::Result<Self> {
        Ok(Self {
            path: path.to_owned(),
            identity: identity(path)?,
        })
    }

    pub fn is_in_place(&self) -> bool {
        identity(&self.path).is_ok_and(|found| found == self.identity)
    }
}

impl Drop for OwnedFile {
    fn drop(&mut self) {
        if self.is_in_place() {
            let _ = fs::remove_file(&self.path);
        }
    }
}

fn identity(path: &Path) -> io::Result<FileId> {
    path.symlink_metadata().map(|file| FileId::of(&file))
}
