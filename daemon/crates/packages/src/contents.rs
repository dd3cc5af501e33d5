//! A package's files, held in memory so that all is checked before anything is written.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Component, Path};

use crate::{ENTRY_FILE, Error, MANIFEST_FILE, Manifest, Result, disk};

pub(crate) const MAX_BYTES: u64 = 16 << 20;
const MAX_FILES: usize = 1000;

/// Files by their path, which is relative, has `/` between its parts and stays inside the package.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Contents {
    files: BTreeMap<String, Vec<u8>>,
    bytes: u64,
}

impl Contents {
    /// Reads a package's folder. Archives and registries that were packed into it are left out.
    pub fn read(folder: &Path) -> Result<Self> {
        if !folder.join(MANIFEST_FILE).exists() {
            return Err(missing(MANIFEST_FILE, &folder.display().to_string()));
        }
        let mut contents = Self::default();
        contents.read_below(folder, Path::new(""))?;
        Ok(contents)
    }

    fn read_below(&mut self, folder: &Path, relative: &Path) -> Result<()> {
        let failed = |cause| Error::io("read", folder, cause);
        for entry in fs::read_dir(folder).map_err(failed)? {
            let entry = entry.map_err(failed)?;
            let (path, inner) = (entry.path(), relative.join(entry.file_name()));
            let kind = entry.file_type().map_err(failed)?;
            if is_left_out(&entry.file_name().to_string_lossy()) || crate::registry::is_at(&path) {
                continue;
            } else if kind.is_dir() {
                self.read_below(&path, &inner)?;
            } else if kind.is_file() {
                self.insert(&inner, disk::read(&path, MAX_BYTES)?)?;
            } else {
                return Err(not_a_file(&inner));
            }
        }
        Ok(())
    }

    pub fn insert(&mut self, path: &Path, bytes: Vec<u8>) -> Result<()> {
        let mut parts = Vec::new();
        for component in path.components().filter(|part| *part != Component::CurDir) {
            let Component::Normal(part) = component else {
                return Err(unsafe_path(path, "leads out of the package"));
            };
            let part = part
                .to_str()
                .filter(|part| !part.contains(char::is_control));
            parts.push(part.ok_or_else(|| unsafe_path(path, "is not a plain name"))?);
        }
        if parts.is_empty() || parts.iter().any(|part| is_left_out(part)) {
            return Ok(());
        }
        self.bytes += bytes.len() as u64;
        if self.files.insert(parts.join("/"), bytes).is_some() {
            return Err(unsafe_path(path, "occurs twice"));
        }
        if self.bytes > MAX_BYTES || self.files.len() > MAX_FILES {
            return Err(Error::new(
                "too_large",
                format!(
                    "The package holds more than {MAX_FILES} files or {} MiB",
                    MAX_BYTES >> 20
                ),
                "Keep large data out of the package's folder.",
            ));
        }
        Ok(())
    }

    /// Takes away the one folder that an archive keeps everything in, if it has one.
    pub fn without_top_folder(mut self) -> Self {
        let first = self
            .files
            .keys()
            .next()
            .and_then(|path| path.split_once('/'));
        let top = first.map(|(folder, _)| format!("{folder}/"));
        if let Some(top) = top.filter(|top| self.files.keys().all(|path| path.starts_with(top))) {
            let shorten = |(path, bytes): (String, _)| (path[top.len()..].to_owned(), bytes);
            self.files = self.files.into_iter().map(shorten).collect();
        }
        self
    }

    pub fn get(&self, path: &str) -> Option<&[u8]> {
        self.files.get(path).map(Vec::as_slice)
    }

    pub fn files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.files
            .iter()
            .map(|(path, bytes)| (path.as_str(), bytes.as_slice()))
    }

    pub fn manifest(&self) -> Result<Manifest> {
        let file = |name| self.get(name).ok_or_else(|| missing(name, "The package"));
        let manifest = Manifest::parse(file(MANIFEST_FILE)?, MANIFEST_FILE)?;
        file(ENTRY_FILE)?;
        Ok(manifest)
    }

    /// Writes the files into an empty folder, and waits until they are on the disk.
    pub fn write(&self, folder: &Path) -> Result<()> {
        for (relative, bytes) in self.files() {
            let path = folder.join(relative);
            disk::create_dir(path.parent().unwrap_or(folder))?;
            File::create_new(&path)
                .and_then(|mut file| file.write_all(bytes).and_then(|()| file.sync_all()))
                .map_err(|cause| Error::io("write", &path, cause))?;
            disk::sync_folder(path.parent().unwrap_or(folder));
        }
        Ok(())
    }
}

fn is_left_out(name: &str) -> bool {
    name.starts_with('.') || name.ends_with(".tar.gz") || name.ends_with(".tar.gz.sha256")
}

fn missing(file: &str, place: &str) -> Error {
    Error::new(
        "not_a_package",
        format!("{place} has no {file}"),
        "A package is a folder with lib.sno and sno.toml. `sno init --lib` makes one.",
    )
}

pub(crate) fn not_a_file(path: &Path) -> Error {
    unsafe_path(path, "is a link or a special file")
}

fn unsafe_path(path: &Path, problem: &str) -> Error {
    Error::new(
        "bad_package_path",
        format!("The package's entry {path:?} {problem}"),
        "A package holds only regular files, each once, at relative paths inside its own folder.",
    )
}
