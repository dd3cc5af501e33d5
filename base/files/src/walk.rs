//! Going through the files below a folder.

use std::ffi::{OsStr, OsString};
use std::fs::{self, FileType};
use std::io;
use std::path::{Path, PathBuf};

use crate::ignored::{exclude_file, is_linked_worktree};
use crate::{IgnoreRules, RULES_FILE, Reason};

/// Cargo and other build tools leave this in their output folders.
pub(crate) const CACHE_MARK: &str = "CACHEDIR.TAG";
pub(crate) const GIT_ENTRY: &str = ".git";
/// Further ones are not counted.
pub(crate) const MAX_OMITTED: usize = 100_000;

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
    /// What the filter left out, from the root. A folder stands for all that is in it.
    pub(crate) omitted: Vec<(PathBuf, Reason)>,
    pub(crate) ignored_files: Vec<PathBuf>,
    /// The `exclude` files of the submodules and nested repositories that were entered.
    pub(crate) inner_rule_files: Vec<PathBuf>,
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

    /// As [`Walk::visible`], and also leaves out installed packages, build folders, linked work
    /// trees, and what git ignores by its other files of rules.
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
            omitted: Vec::new(),
            ignored_files: Vec::new(),
            inner_rule_files: Vec::new(),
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
            self.omit(folder.to_owned(), Reason::Unreadable);
        }
        let holds = |wanted: &str| children.iter().any(|(name, _)| name == wanted);
        if self.filter == Filter::Project && !is_root {
            if holds(CACHE_MARK) {
                return self.omit(folder.to_owned(), Reason::Dependencies);
            }
            if holds(GIT_ENTRY) {
                if is_linked_worktree(&absolute) {
                    return self.omit(folder.to_owned(), Reason::Worktree);
                }
                let file = exclude_file(&absolute);
                rules = rules.with_file(&absolute, &file);
                self.inner_rule_files.push(file);
            }
        }
        if self.filter != Filter::All && holds(RULES_FILE) {
            rules = rules.entering(&absolute);
        }
        children.sort_unstable_by(|(a, _), (b, _)| b.cmp(a));
        for (name, kind) in children {
            let path = folder.join(&name);
            if let Some(reason) = self.refusal(&name, kind) {
                self.omit(path, reason);
            } else if rules.ignores(&absolute.join(&name), kind.is_dir()) {
                if kind.is_file() && self.ignored_files.len() < MAX_OMITTED {
                    self.ignored_files.push(path.clone());
                }
                self.omit(path, Reason::Ignored);
            } else if self.filter == Filter::All || kind.is_dir() || kind.is_file() {
                self.pending.push((Entry { path, kind }, rules.clone()));
            }
        }
    }

    fn refusal(&self, name: &OsStr, kind: FileType) -> Option<Reason> {
        match self.filter {
            Filter::All => None,
            Filter::Visible if is_hidden(name) => Some(Reason::Hidden),
            Filter::Visible => None,
            Filter::Project => never_in_project(name, kind),
        }
    }

    pub(crate) fn omit(&mut self, path: PathBuf, reason: Reason) {
        // Nobody expects a search to look into git's own files.
        if self.omitted.len() < MAX_OMITTED && !path.ends_with(GIT_ENTRY) {
            self.omitted.push((path, reason));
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

/// Why no ignore rule could bring an entry into a project.
pub(crate) fn never_in_project(name: &OsStr, kind: FileType) -> Option<Reason> {
    if is_hidden(name) {
        Some(Reason::Hidden)
    } else if name == "node_modules" || name == "site-packages" {
        Some(Reason::Dependencies)
    } else if kind.is_symlink() {
        Some(Reason::Link)
    } else {
        None
    }
}
