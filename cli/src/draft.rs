//! Replacing a file in one step.

use std::fs::{Metadata, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::Path;

use tempfile::NamedTempFile;

/// The new contents of a file, written beside it. It is removed unless it is committed.
pub struct Draft<'a> {
    file: NamedTempFile,
    path: &'a Path,
}

impl<'a> Draft<'a> {
    /// The umask applies to `mode`.
    pub fn new(path: &'a Path, bytes: &[u8], mode: u32) -> io::Result<Self> {
        let mut file = tempfile::Builder::new()
            .permissions(Permissions::from_mode(mode))
            .tempfile_in(path.parent().unwrap_or(path))
            // The draft's own name would only confuse.
            .map_err(|error| error.kind())?;
        file.as_file_mut().write_all(bytes)?;
        Ok(Self { file, path })
    }

    /// For a file that could not be made again: it gets the mode and owner of `old`, and is on the
    /// disk when this returns.
    pub fn like(path: &'a Path, bytes: &[u8], old: &Metadata) -> io::Result<Self> {
        let draft = Self::new(path, bytes, 0o600)?;
        let file = draft.file.as_file();
        // Only root may give a file away. Anyone else keeps it, as with an editor.
        fchown(file, Some(old.uid()), Some(old.gid())).ok();
        file.set_permissions(old.permissions())?;
        file.sync_all()?;
        Ok(draft)
    }

    pub fn commit(self) -> io::Result<()> {
        self.file.persist(self.path)?;
        Ok(())
    }
}
