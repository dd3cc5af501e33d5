//! Which files belong to a project.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use sno_files::{IgnoreRules, RULES_FILE};

/// Cargo and other build tools leave this in their output folders.
pub(crate) const CACHE_MARK: &str = "CACHEDIR.TAG";

/// A regular file or a folder of the project.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// From the root, whose own path is empty.
    pub path: PathBuf,
    pub is_folder: bool,
}

/// Goes through a project depth first, in order of name, starting with the root itself.
///
/// It leaves out what git ignores (with or without a repository), hidden names, `node_modules`,
/// build folders, symbolic links, special files and whatever cannot be listed. A folder is given
/// before it is read, so a watch that is set on it then misses nothing.
pub struct Walk {
    root: PathBuf,
    pending: Vec<(Entry, IgnoreRules)>,
    unread: Option<(PathBuf, IgnoreRules)>,
}

impl Walk {
    /// `root` is an absolute path.
    pub fn new(root: &Path) -> Walk {
        let top = Entry {
            path: PathBuf::new(),
            is_folder: true,
        };
        Walk {
            root: root.to_owned(),
            pending: vec![(top, IgnoreRules::around(root, None))],
            unread: None,
        }
    }

    /// Only the regular files, as paths from the root.
    pub fn files(self) -> impl Iterator<Item = PathBuf> {
        self.filter(|entry| !entry.is_folder)
            .map(|entry| entry.path)
    }

    /// Does not enter the folder that was just given.
    pub fn skip_folder(&mut self) {
        self.unread = None;
    }

    fn read_folder(&mut self, folder: &Path, mut rules: IgnoreRules) {
        let absolute = self.root.join(folder);
        let listed = fs::read_dir(&absolute).into_iter().flatten().flatten();
        let mut children: Vec<_> = listed
            .filter_map(|child| Some((child.file_name(), child.file_type().ok()?)))
            .collect();
        let holds = |wanted: &str| children.iter().any(|(name, _)| name == wanted);
        if holds(CACHE_MARK) && folder != Path::new("") {
            return;
        }
        if holds(RULES_FILE) {
            rules = rules.entering(&absolute);
        }
        children.sort_unstable_by(|(a, _), (b, _)| b.cmp(a));
        for (name, kind) in children {
            let is_folder = kind.is_dir();
            if (is_folder || kind.is_file())
                && !is_always_left_out(&name)
                && !rules.ignores(&absolute.join(&name), is_folder)
            {
                let path = folder.join(name);
                self.pending
                    .push((Entry { path, is_folder }, rules.clone()));
            }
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
        if entry.is_folder {
            self.unread = Some((entry.path.clone(), rules));
        }
        Some(entry)
    }
}

pub(crate) fn is_always_left_out(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || name == "node_modules"
}
