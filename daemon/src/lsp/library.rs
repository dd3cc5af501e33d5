//! The library's source as files, so that an editor can open a definition in it.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use sno_std::{LibraryFile, SOURCES};
use sno_syntax::{Code, Error};
use sno_types::Digest;

const FOLDER: &str = "library";
/// With the present one. An editor that has outlived an upgrade may still show an earlier one.
const VERSIONS_KEPT: usize = 3;
const READ_ONLY: u32 = 0o444;

pub struct LibraryFiles {
    /// It has a folder for each version of the library's text.
    versions: PathBuf,
}

impl LibraryFiles {
    /// `home` is a real path.
    pub fn under(home: &Path) -> LibraryFiles {
        let versions = home.join(FOLDER);
        LibraryFiles { versions }
    }

    /// Whether the file is the library's, of any version.
    pub fn holds(&self, path: &Path) -> bool {
        path.starts_with(&self.versions)
    }

    /// The file of this version that is at a real path.
    pub fn file_at(&self, path: &Path) -> Option<&'static LibraryFile> {
        if !self.holds(path) {
            return None;
        }
        SOURCES.iter().find(|file| self.path_of(file.name) == path)
    }

    fn path_of(&self, name: &str) -> PathBuf {
        static VERSION: LazyLock<String> = LazyLock::new(|| {
            let parts = SOURCES.iter().flat_map(|file| [file.name, file.text]);
            let parts: Vec<&[u8]> = parts.map(str::as_bytes).collect();
            format!("{:016x}", Digest::of(&parts).short())
        });
        self.versions.join(&*VERSION).join(format!("{name}.sno"))
    }

    /// Where a file is. It is written first, if it is missing or has been changed.
    pub fn written(&self, name: &str) -> Result<PathBuf, Error> {
        let path = self.path_of(name);
        let file = SOURCES.iter().find(|file| file.name == name);
        let text = file.map_or("", |file| file.text).as_bytes();
        let found = sno_files::read_regular(&path, text.len() as u64);
        if found.is_ok_and(|found| found == text) {
            return Ok(path);
        }
        match self.write(&path, text) {
            Ok(()) => Ok(path),
            Err(error) => Err(Error::new(
                Code::PermissionDenied,
                format!("Cannot write {}: {error}", path.display()),
                "The library's source is shown from there. Set SNO_HOME to a folder that you can write.",
            )),
        }
    }

    fn write(&self, path: &Path, text: &[u8]) -> io::Result<()> {
        sno_platform::fs::create_private_dir(path.parent().unwrap_or(path))?;
        sno_files::replace_entry(path, text, READ_ONLY)?;
        let is_version = |name: &str| name.len() == 16 && u64::from_str_radix(name, 16).is_ok();
        let mut others: Vec<PathBuf> = (self.versions.read_dir()?.flatten())
            .filter(|entry| entry.file_name().to_str().is_some_and(is_version))
            .map(|entry| entry.path())
            .filter(|folder| !path.starts_with(folder))
            .collect();
        others.sort_by_cached_key(|folder| folder.metadata().and_then(|it| it.modified()).ok());
        for old in others.iter().rev().skip(VERSIONS_KEPT - 1) {
            let _ = fs::remove_dir_all(old);
        }
        Ok(())
    }
}
