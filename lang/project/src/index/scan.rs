//! Keeps one project's files as they are on disk.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use rustc_hash::{FxHashMap, FxHashSet};
use sno_files::{Policy, Root, outer_rule_files, read_regular};

use super::Project;
use super::watch::Watcher;
use crate::source::{Language, Source};
use crate::walk::Walk;

const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_TEXT_BYTES: usize = 64 << 20;
/// Of files and folders that are not ignored.
const MAX_ENTRIES: usize = 50_000;
/// A file's times may be this coarse, so a second edit this soon may leave them as they were.
const CLOCK_TICK_SEC: i64 = 2;
/// No event tells of a new hard link elsewhere, or of an edit through one or through a memory map.
/// So events alone are trusted only for this long after every file's stamp was compared.
const EVENTS_SUFFICE: Duration = Duration::from_secs(2);

/// What tells, without reading a file, that it has not changed.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Stamp {
    inode: u64,
    size: u64,
    changed: (i64, i64),
    modified: (i64, i64),
}

impl Stamp {
    fn of(file: &Metadata) -> Stamp {
        Stamp {
            inode: file.ino(),
            size: file.len(),
            changed: (file.ctime(), file.ctime_nsec()),
            modified: (file.mtime(), file.mtime_nsec()),
        }
    }

    fn is_settled(&self) -> bool {
        let now = SystemTime::now().duration_since(UNIX_EPOCH);
        now.is_ok_and(|now| now.as_secs() as i64 - self.changed.0 > CLOCK_TICK_SEC)
    }
}

/// What the index depends on and no watch covers: which folder the root is, and the outer rules.
#[derive(Default, PartialEq, Eq)]
struct Surroundings {
    root: Option<(u64, u64)>,
    rules: Vec<Option<Stamp>>,
}

pub(super) struct Scanner {
    root: PathBuf,
    guarded: Root,
    /// `SNO_HOME`, which is not even walked.
    private: PathBuf,
    project: Project,
    /// Of the files that need not be read while their stamp stays the same.
    stamps: FxHashMap<String, Stamp>,
    /// The files with other names, whose stamps are compared at every call.
    linked: FxHashSet<String>,
    compared: Instant,
    text_bytes: usize,
    surroundings: Surroundings,
    /// Without one, every call walks the project.
    watcher: Option<Watcher>,
}

impl Scanner {
    pub fn new(root: &Path, policy: &Policy) -> Scanner {
        let private = policy.home();
        let name = root.file_name().unwrap_or(root.as_os_str());
        Scanner {
            root: root.to_owned(),
            guarded: Root::from_resolved(root).guarded(policy.clone()),
            private: private.canonicalize().unwrap_or(private.to_owned()),
            project: Project {
                name: name.to_string_lossy().into_owned(),
                ..Project::default()
            },
            stamps: FxHashMap::default(),
            linked: FxHashSet::default(),
            compared: Instant::now(),
            text_bytes: 0,
            surroundings: Surroundings::default(),
            watcher: Watcher::new(),
        }
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    pub fn text_bytes(&self) -> usize {
        self.text_bytes
    }

    pub fn refresh(&mut self) {
        let rule_files = outer_rule_files(&self.root);
        let rules = rule_files.iter().map(|(_, file)| file.metadata().ok());
        let surroundings = Surroundings {
            root: self.root.metadata().ok().map(|it| (it.dev(), it.ino())),
            rules: rules.map(|file| file.as_ref().map(Stamp::of)).collect(),
        };
        let edited = self.watcher.as_mut().and_then(Watcher::edited_files);
        // Only a walk can tell whether a new file is ignored.
        let is_known = |path: &String| self.project.files.contains_key(path);
        match edited {
            Some(paths) if surroundings == self.surroundings && paths.iter().all(is_known) => {
                let mut unsure: Vec<String> = self.linked.drain().chain(paths).collect();
                if self.compared.elapsed() > EVENTS_SUFFICE {
                    self.compared = Instant::now();
                    unsure.extend(self.project.files.keys().cloned());
                }
                unsure.into_iter().for_each(|path| self.update(path));
            }
            _ => self.walk(),
        }
        self.surroundings = surroundings;
    }

    fn walk(&mut self) {
        self.linked.clear();
        self.compared = Instant::now();
        let mut paths = Vec::new();
        let mut walk = Walk::new(&self.root);
        for _ in 0..MAX_ENTRIES {
            let Some(entry) = walk.next() else { break };
            if !entry.is_folder {
                let path = entry.path.to_str();
                paths.extend(
                    path.filter(|_| Language::of(&entry.path).is_some())
                        .map(str::to_owned),
                );
            } else if self.root.join(&entry.path) == self.private {
                walk.skip_folder();
            } else {
                let watcher = self.watcher.take();
                self.watcher = watcher.and_then(|it| it.watching(&self.root, entry.path));
            }
        }
        self.project.is_partial = walk.next().is_some();
        self.project.is_watched = self.watcher.is_some();
        if let Some(watcher) = &mut self.watcher {
            watcher.end_walk();
        }
        paths.sort_unstable();
        let known = self.project.files.keys();
        let gone = known.filter(|path| paths.binary_search(path).is_err());
        for path in gone.cloned().collect::<Vec<_>>() {
            self.store(path, None);
        }
        self.stamps
            .retain(|path, _| paths.binary_search(path).is_ok());
        paths.into_iter().for_each(|path| self.update(path));
    }

    fn update(&mut self, path: String) {
        sno_budget::checkpoint();
        let absolute = self.root.join(&path);
        // The stamp is taken before the text, so that an edit in between is seen by the next call.
        let found = absolute.symlink_metadata().ok();
        let stamp = found.as_ref().map(Stamp::of);
        if found.is_some_and(|file| file.nlink() > 1) {
            self.linked.insert(path.clone());
        }
        if stamp.is_some() && stamp.as_ref() == self.stamps.get(&path) {
            return;
        }
        self.stamps.remove(&path);
        let known = self.project.files.get(&path).cloned();
        let size = stamp
            .map(|it| it.size)
            .filter(|&size| size <= MAX_FILE_BYTES);
        let others = self.text_bytes - known.as_ref().map_or(0, |it| it.text().len());
        if others + size.unwrap_or(0) as usize > MAX_TEXT_BYTES {
            self.project.is_partial = true;
            return self.store(path, None);
        }
        let settled = stamp.filter(Stamp::is_settled);
        let Ok(bytes) = read_regular(&absolute, MAX_FILE_BYTES) else {
            return self.store(path, None);
        };
        if self.guarded.screen(&absolute, &bytes).is_err() {
            return self.store(path, None);
        }
        self.stamps
            .extend(settled.map(|stamp| (path.clone(), stamp)));
        let source = Language::of(&absolute).and_then(|language| Source::decode(language, &bytes));
        if source.as_ref().map(Source::text) != known.as_deref().map(Source::text) {
            self.store(path, source);
        }
    }

    fn store(&mut self, path: String, source: Option<Source>) {
        self.text_bytes += source.as_ref().map_or(0, |it| it.text().len());
        let old = match source {
            Some(source) => self.project.files.insert(path, Arc::new(source)),
            None => self.project.files.remove(&path),
        };
        self.text_bytes -= old.map_or(0, |it| it.text().len());
        self.project.units.take();
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// The end-to-end tests cover the watcher. This is the way of macOS and of network folders.
    #[test]
    fn without_a_watcher_every_edit_is_still_seen() {
        let folder = tempfile::tempdir().unwrap();
        let mut scanner = Scanner::new(folder.path(), &Policy::new(Path::new("/nowhere"), &[]));
        scanner.watcher = None;
        let mut texts = || {
            scanner.refresh();
            let files = scanner.project.files.values();
            files.map(|it| it.text()).collect::<String>()
        };
        for round in 0..10 {
            fs::write(folder.path().join("a.sno"), round.to_string()).unwrap();
            assert_eq!(texts(), round.to_string());
        }
        fs::write(folder.path().join("b.rs"), "b").unwrap();
        assert_eq!(texts(), "9b");
        fs::write(folder.path().join(".gitignore"), "*.sno").unwrap();
        assert_eq!(texts(), "b");
        fs::remove_file(folder.path().join("b.rs")).unwrap();
        assert_eq!(texts(), "");
        assert_eq!(scanner.text_bytes, 0);
    }
}
