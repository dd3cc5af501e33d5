//! Which files a project has, and how to tell that the list still holds.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use sno_platform::fs::{self as platform, FileId};

use crate::{RULES_FILE, Stamp, Walk, outer_rule_files};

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
}

impl Layout {
    /// Also gives the files, as paths from the root. `home` is not entered.
    pub fn walk(root: &Path, home: &Path, selection: Selection) -> (Layout, Vec<PathBuf>) {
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
                if folder != home && (selection.enters_folder)(&entry.path) {
                    layout.enter(folder, &mut devices);
                } else {
                    walk.skip_folder();
                }
            } else if (selection.takes_file)(&entry.path) {
                files.push(entry.path);
            }
        }
        layout.is_cut = walk.next().is_some();
        (layout, files)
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
    outer_rules: Vec<Stamp>,
}

impl Surroundings {
    pub fn of(root: &Path) -> Surroundings {
        let files = outer_rule_files(root).into_iter();
        Surroundings {
            root: FileId::at(root),
            outer_rules: files.map(|(_, file)| Stamp::of_target(&file)).collect(),
        }
    }

    pub fn holds(&self, now: &Surroundings) -> bool {
        self.root == now.root
            && self.outer_rules == now.outer_rules
            && !self.outer_rules.contains(&Stamp::Unsettled)
    }
}
