//! A package's files, held in memory so that all is checked before anything is written.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::{Component, Path, PathBuf};

use sno_files::{Entry, Walk};
use sno_syntax::Code;

use crate::selection::{Omission, Purpose, Selection};
use crate::{ENTRY_FILE, Error, MANIFEST_FILE, Manifest, Result, Store, disk};

pub(crate) const MAX_BYTES: u64 = 16 << 20;
const MAX_FILES: usize = 1000;

/// Files by their path, which is relative, has `/` between its parts and stays inside the package.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Contents {
    files: BTreeMap<String, Vec<u8>>,
    bytes: u64,
    /// What an author's folder holds besides, apart from hidden files and archives.
    pub omitted: BTreeMap<PathBuf, Omission>,
}

impl Contents {
    /// Reads an installed package's folder.
    pub fn read(folder: &Path) -> Result<Self> {
        require_manifest(folder)?;
        let mut contents = Self::default();
        contents.read_below(folder, None)?;
        Ok(contents)
    }

    /// Reads an author's folder, less private keys and what git ignores.
    pub fn select(folder: &Path, store: &Store, purpose: Purpose) -> Result<Self> {
        require_manifest(folder)?;
        let selection = Selection::new(folder, store, purpose)?;
        let mut contents = Self::default();
        contents.read_below(folder, Some(selection))?;
        Ok(contents)
    }

    /// Archives and registries that were packed into the folder are left out.
    fn read_below(&mut self, folder: &Path, selection: Option<Selection>) -> Result<()> {
        // One for each folder on the way to an entry.
        let mut selections = Vec::from_iter(selection);
        let mut walk = Walk::all(folder);
        while let Some(Entry { path: inner, kind }) = walk.next() {
            selections.truncate(inner.iter().count());
            let selection = selections.last();
            let path = folder.join(&inner);
            let name = inner.file_name().unwrap_or_default().to_string_lossy();
            if is_left_out(&name) || crate::registry::is_at(&path) {
                walk.skip_folder();
            } else if selection.is_some_and(|it| it.ignores(&inner, kind)) {
                walk.skip_folder();
                self.omitted.insert(inner, Omission::Ignored);
            } else if kind.is_dir() {
                let inside = selection.map(|it| it.entering(&inner)).transpose()?;
                selections.extend(inside);
            } else if kind.is_file() {
                let bytes = disk::read(&path, MAX_BYTES)?;
                if selection.is_some_and(|it| it.is_secret(&inner, &bytes)) {
                    self.omitted.insert(inner, Omission::Secret);
                } else {
                    self.insert(&inner, bytes)?;
                }
            } else {
                return Err(not_a_file(&inner));
            }
        }
        match walk.into_failure() {
            Some((folder, cause)) => Err(Error::io("read", &folder, cause)),
            None => Ok(()),
        }
    }

    /// Whether `installed` has just these files. It may also have those that were omitted here.
    pub fn are_in(&self, installed: &Contents) -> bool {
        let is_wanted = |(path, _): &(&str, _)| !self.omitted.contains_key(Path::new(path));
        installed.files().filter(is_wanted).eq(self.files())
    }

    /// Adds to the hint of a package that does not check: it may need what was omitted.
    pub fn explain(&self, mut error: Error) -> Error {
        const NAMED: usize = 10;
        if !matches!(error.code, Code::BadPackage | Code::NotAPackage) {
            return error;
        }
        let may_be_needed = |path: &Path| {
            sno_files::is_source(path) || path.extension().is_none() || path == MANIFEST_FILE
        };
        let suspects = self.omitted.iter().filter(|(path, _)| may_be_needed(path));
        for (path, reason) in suspects.take(NAMED) {
            let path = path.display();
            error.hint += &format!(" {path} was left out, as {reason}.");
            if *reason == Omission::Ignored {
                error.hint += &format!(" To keep it, add the line `!{path}` to .gitignore.");
            }
        }
        error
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
                Code::TooLarge,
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
        if let Some(folder) = manifest.dependencies.folders().next() {
            return Err(folder.refusal_to_copy(&manifest.package));
        }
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
            sno_files::sync_folder(path.parent().unwrap_or(folder));
        }
        Ok(())
    }
}

fn require_manifest(folder: &Path) -> Result<()> {
    match folder.join(MANIFEST_FILE).exists() {
        true => Ok(()),
        false => Err(missing(MANIFEST_FILE, &folder.display().to_string())),
    }
}

fn is_left_out(name: &str) -> bool {
    name.starts_with('.') || name.ends_with(".tar.gz") || name.ends_with(".tar.gz.sha256")
}

pub(crate) fn missing(file: &str, place: &str) -> Error {
    Error::new(
        Code::NotAPackage,
        format!("{place} has no {file}"),
        "A package is a folder with lib.sno and sno.toml. `sno init --lib` makes one.",
    )
}

pub(crate) fn not_a_file(path: &Path) -> Error {
    unsafe_path(path, "is a link or a special file")
}

fn unsafe_path(path: &Path, problem: &str) -> Error {
    Error::new(
        Code::BadPackagePath,
        format!("The package's entry {path:?} {problem}"),
        "A package holds only regular files, each once, at relative paths inside its own folder.",
    )
}
