//! Going through the files below a folder.

use std::ffi::{OsStr, OsString};
use std::fs::{self, FileType};
use std::io;
use std::path::{Path, PathBuf};

use crate::{IgnoreRules, RULES_FILE};

/// Cargo and other build tools leave this in their output folders.
pub(crate) const CACHE_MARK: &str = "CACHEDIR.TAG";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// From the folder that is walked.
    pub path: PathBuf,
    /// A symbolic link is neither a file nor a folder.
    pub kind: FileType,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Filter {
    All,
    Visible,
    Project,
}

/// Goes depth first and in order of name, and follows no symbolic link.
///
/// A folder is given before it is read, so that it can be skipped, or stamped first.
pub struct Walk {
    root: PathBuf,
    filter: Filter,
    /// The next is last. Each has the rules of the folder that holds it.
    pending: Vec<(Entry, IgnoreRules)>,
    unread: Option<(PathBuf, IgnoreRules)>,
    failure: Option<(PathBuf, io::Error)>,
}

impl Walk {
    /// Leaves out nothing.
    pub fn all(folder: &Path) -> Walk {
        Walk::new(folder, Filter::All, IgnoreRules::default())
    }

    /// Leaves out hidden names, symbolic links, special files, and what a `.gitignore` in the
    /// folder or below it ignores, with or without a repository. `folder` is absolute.
    pub fn visible(folder: &Path) -> Walk {
        Walk::new(folder, Filter::Visible, IgnoreRules::default())
    }

    /// As [`Walk::visible`], and also leaves out `node_modules`, build folders, and what git
    /// ignores by rules from outside `root`.
    pub fn project(root: &Path) -> Walk {
        Walk::new(root, Filter::Project, IgnoreRules::around(root, None))
    }

    fn new(root: &Path, filter: Filter, rules: IgnoreRules) -> Walk {
        Walk {
            root: root.to_owned(),
            filter,
            pending: Vec::new(),
            unread: Some((PathBuf::new(), rules)),
            failure: None,
        }
    }

    /// Only the regular files.
    pub fn files(self) -> impl Iterator<Item = PathBuf> {
        let files = self.filter(|entry| entry.kind.is_file());
        files.map(|entry| entry.path)
    }

    /// Does not enter the folder that was just given.
    pub fn skip_folder(&mut self) {
        self.unread = None;
    }

    /// The first folder that could not be listed in full, and why. The walk went on without it.
    pub fn into_failure(self) -> Option<(PathBuf, io::Error)> {
        self.failure
    }

    fn read_folder(&mut self, folder: &Path, mut rules: IgnoreRules) {
        let is_root = folder == "";
        let absolute = if is_root {
            self.root.clone()
        } else {
            self.root.join(folder)
        };
        let mut children = Vec::new();
        if let Err(error) = list(&absolute, &mut children) {
            self.failure.get_or_insert((absolute.clone(), error));
        }
        let holds = |wanted: &str| children.iter().any(|(name, _)| name == wanted);
        if self.filter == Filter::Project && !is_root && holds(CACHE_MARK) {
            return;
        }
        if self.filter != Filter::All && holds(RULES_FILE) {
            rules = rules.entering(&absolute);
        }
        children.sort_unstable_by(|(a, _), (b, _)| b.cmp(a));
        for (name, kind) in children {
            if self.admits(&name, kind) && !rules.ignores(&absolute.join(&name), kind.is_dir()) {
                let path = folder.join(name);
                self.pending.push((Entry { path, kind }, rules.clone()));
            }
        }
    }

    fn admits(&self, name: &OsStr, kind: FileType) -> bool {
        let is_plain = kind.is_dir() || kind.is_file();
        match self.filter {
            Filter::All => true,
            Filter::Visible => is_plain && !is_hidden(name),
            Filter::Project => is_plain && !is_never_in_project(name),
        }
    }
}

impl Iterator for Walk {
    type Item = Entry;

    fn next(&mut self) -> Option<Entry> {
        sno_budget::checkpoint();
        if let Some((folder, rules)) = self.unread.take() {
            self.read_folder(&folder, rules);
        }
        let (entry, rules) = self.pending.pop()?;
        if entry.kind.is_dir() {
            self.unread = Some((entry.path.clone(), rules));
        }
        Some(entry)
    }
}

fn list(folder: &Path, children: &mut Vec<(OsString, FileType)>) -> io::Result<()> {
    for child in fs::read_dir(folder)? {
        sno_budget::checkpoint();
        let child = child?;
        match child.file_type() {
            Ok(kind) => children.push((child.file_name(), kind)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

pub(crate) fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

pub(crate) fn is_never_in_project(name: &OsStr) -> bool {
    is_hidden(name) || name == "node_modules"
}
