//! Which files a project has, and how to tell that the list still holds.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use sno_platform::fs::{self as platform, FileId};

use crate::walk::{CACHE_MARK, GIT_ENTRY, MAX_OMITTED, never_in_project};
use crate::{RULES_FILE, Reason, Stamp, Walk, outer_rule_files, precedence};

/// The part of [`Walk::project`] that a view holds. Each path is from the root.
#[derive(Clone, Copy)]
pub struct Selection {
    pub takes_file: fn(&Path) -> bool,
    pub enters_folder: fn(&Path) -> bool,
    /// The walk stops after so many files and folders, taken or not.
    pub max_entries: usize,
}

/// What one walk met. While none of it changes, neither does the list of files.
#[derive(Default)]
pub(crate) struct Layout {
    pub folders: HashSet<PathBuf>,
    /// Of the folders and their ignore files.
    stamps: Vec<(PathBuf, Stamp)>,
    /// Whether every folder is on a local disk.
    pub is_local: bool,
    pub is_cut: bool,
    /// What was left out, from the root. A folder stands for all that is in it.
    pub omitted: BTreeMap<PathBuf, Reason>,
    /// Those of `omitted` that git ignores as files. Its rules for a folder may differ.
    ignored_files: HashSet<PathBuf>,
    /// The `exclude` files of the repositories inside. No watch covers them.
    inner_rule_files: Vec<PathBuf>,
    /// How many files the walk met and had no room for.
    pub surplus: usize,
}

impl Layout {
    /// Also gives the files, as paths from the root. `home` is not entered.
    pub fn walk(
        root: &Path,
        home: &Path,
        selection: Selection,
        max_files: usize,
    ) -> (Layout, Vec<PathBuf>) {
        let mut layout = Layout {
            is_local: true,
            ..Layout::default()
        };
        let mut files = Vec::new();
        if root == home {
            return (layout, files);
        }
        let mut devices = HashSet::new();
        layout.enter(root.to_owned(), &mut devices);
        let mut walk = Walk::project(root);
        // The root counts as one.
        for _ in 1..selection.max_entries {
            let Some(entry) = walk.next() else {
                break;
            };
            if entry.kind.is_dir() {
                let folder = root.join(&entry.path);
                if folder == home {
                    walk.skip_folder();
                    walk.omit(entry.path, Reason::Secret);
                } else if (selection.enters_folder)(&entry.path) {
                    layout.enter(folder, &mut devices);
                } else {
                    walk.skip_folder();
                    walk.omit(entry.path, Reason::Dependencies);
                }
            } else if (selection.takes_file)(&entry.path) {
                files.push(entry.path);
            }
        }
        let unvisited = walk.next();
        layout.ignored_files = walk.ignored_files.into_iter().collect();
        layout.inner_rule_files = walk.inner_rule_files;
        layout.omitted = walk.omitted.into_iter().collect();
        if let Some(entry) = unvisited {
            layout.is_cut = true;
            layout.omitted.insert(entry.path, Reason::BeyondBound);
        }
        if files.len() > max_files {
            files.sort_by_cached_key(|path| precedence(path, 0));
            let mut surplus = files.drain(max_files..);
            layout.is_cut = true;
            // One stays as an example.
            let example = surplus.next().map(|path| (path, Reason::BeyondBound));
            layout.omitted.extend(example);
            layout.surplus = surplus.count();
        }
        (layout, files)
    }

    /// Takes in an event at `path`, which is `name` from the root. False if it calls for a walk:
    /// only that can tell whether a new file is ignored.
    pub fn absorb(&mut self, path: &Path, name: &Path, is_new_file: bool) -> bool {
        let last = path.file_name().unwrap_or_default();
        if [RULES_FILE, CACHE_MARK, GIT_ENTRY]
            .iter()
            .any(|it| last == *it)
        {
            return false;
        }
        // A build folder or a work tree is watched only for the mark that makes it one.
        let holder = name.parent().and_then(|folder| self.omitted.get(folder));
        if matches!(holder, Some(Reason::Dependencies | Reason::Worktree)) {
            return true;
        }
        self.omitted.remove(name);
        let Ok(found) = path.symlink_metadata() else {
            return true;
        };
        let mut reason = never_in_project(last, found.file_type());
        // Writing to an ignored log must not cost a walk.
        if found.is_file() && self.ignored_files.contains(name) {
            reason = Some(Reason::Ignored);
        }
        let Some(reason) = reason else {
            return !found.is_dir() && !is_new_file;
        };
        if self.omitted.len() < MAX_OMITTED {
            self.omitted.insert(name.to_owned(), reason);
        }
        true
    }

    /// The stamps are taken before the folder is read, so a change in between shows next time.
    fn enter(&mut self, folder: PathBuf, devices: &mut HashSet<u64>) {
        let status = platform::status_of_target(&folder);
        self.stamps
            .push((folder.clone(), Stamp::of(status.as_ref())));
        if status.is_some_and(|status| devices.insert(status.device)) {
            self.is_local &= platform::is_on_local_disk(&folder);
        }
        let rules = folder.join(RULES_FILE);
        let stamp = Stamp::of_target(&rules);
        if stamp != Stamp::Absent {
            self.stamps.push((rules, stamp));
        }
        self.folders.insert(folder);
    }

    pub fn holds(&self) -> bool {
        let is_unchanged = |(path, stamp): &(PathBuf, Stamp)| {
            sno_budget::checkpoint();
            stamp.holds(Stamp::of_target(path))
        };
        self.is_local && self.stamps.iter().all(is_unchanged)
    }
}

/// What the list of files depends on, and no watch covers.
#[derive(Default)]
pub(crate) struct Surroundings {
    /// Which folder the root is. One above it may have been moved.
    pub root: Option<FileId>,
    rule_files: Vec<Stamp>,
}

impl Surroundings {
    pub fn of(root: &Path, layout: &Layout) -> Surroundings {
        let outer = outer_rule_files(root);
        let files = outer.iter().map(|(_, file)| file);
        let files = files.chain(&layout.inner_rule_files);
        Surroundings {
            root: FileId::at(root),
            rule_files: files.map(|file| Stamp::of_target(file)).collect(),
        }
    }

    pub fn holds(&self, now: &Surroundings) -> bool {
        self.root == now.root
            && self.rule_files == now.rule_files
            && !self.rule_files.contains(&Stamp::Unsettled)
    }
}
