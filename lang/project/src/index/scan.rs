//! Keeps the text of one project's files as it is on disk.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use sno_files::{
    EVENTS_ARE_PROMPT, Policy, Reason, Selection, TextKind, View, WatchLimits, precedence,
};

use super::Project;
use crate::source::{IndexedFile, Language};

const MAX_TEXT_BYTES: usize = 64 << 20;
const MAX_FILE_BYTES: u64 = 16 << 20;
const MAX_FILES: usize = 50_000;
const SELECTION: Selection = Selection {
    takes_file: |_| true,
    enters_folder: |_| true,
    max_entries: 500_000,
};

pub(super) struct Scanner {
    view: View,
    project: Project,
    text_bytes: usize,
    max_text_bytes: usize,
    /// The files of the view that are not indexed.
    unread: BTreeMap<String, Reason>,
    /// The view's revision when what is left out was last counted. `None` once `unread` changes.
    counted: Option<u64>,
}

impl Scanner {
    pub fn new(root: &Path, policy: &Policy) -> Scanner {
        let mut view = View::new(root, policy.clone(), SELECTION).keeping_at_most(MAX_FILES);
        // Nothing follows this index in the background, so late events would be of no use.
        if EVENTS_ARE_PROMPT {
            view.start_watching(WatchLimits::USUAL);
        }
        let name = root.file_name().unwrap_or(root.as_os_str());
        Scanner {
            view,
            project: Project {
                name: name.to_string_lossy().into_owned(),
                ..Project::default()
            },
            text_bytes: 0,
            max_text_bytes: MAX_TEXT_BYTES,
            unread: BTreeMap::new(),
            counted: None,
        }
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    pub fn text_bytes(&self) -> usize {
        self.text_bytes
    }

    pub fn refresh(&mut self) {
        let changed = self.view.refresh();
        if !changed.is_empty() {
            self.take_in(changed);
        }
        let revision = Some(self.view.omissions_revision());
        if std::mem::replace(&mut self.counted, revision) != revision {
            self.count_omissions();
        }
        self.project.is_watched = self.view.is_watched();
    }

    fn take_in(&mut self, changed: Vec<String>) {
        let (mut stale, gone): (BTreeSet<_>, BTreeSet<_>) =
            changed.into_iter().partition(|name| self.view.has(name));
        for name in gone {
            self.note_unread(&name, None);
            self.store(name, None);
        }
        let mut lacks_room = false;
        for (name, reason) in &self.unread {
            match reason {
                Reason::BeyondBound => lacks_room = true,
                // Another file's change may mend these, as when a hard link is removed.
                Reason::Secret | Reason::Unreadable => drop(stale.insert(name.clone())),
                _ => {}
            }
        }
        let arriving: u64 = stale.iter().map(|name| self.view.size(name)).sum();
        if lacks_room || self.text_bytes as u64 + arriving > self.max_text_bytes as u64 {
            return self.share_out_room(&stale);
        }
        for name in stale {
            self.update(name, MAX_FILE_BYTES);
        }
    }

    /// Goes through all files, source before data, so that data gives way to source that comes later.
    fn share_out_room(&mut self, stale: &BTreeSet<String>) {
        let mut names: Vec<String> = self.view.names().map(str::to_owned).collect();
        names.sort_by_cached_key(|name| precedence(Path::new(name), self.view.size(name)));
        let mut room = self.max_text_bytes as u64;
        for name in names {
            let fits = self.view.size(&name) <= room;
            let must_read = match self.unread.get(&name) {
                Some(Reason::BeyondBound) => fits,
                Some(_) => false,
                None => !fits,
            };
            if must_read || stale.contains(&name) {
                self.update(name.clone(), room.min(MAX_FILE_BYTES));
            }
            let held = self.project.files.get(&name);
            room = room.saturating_sub(held.map_or(0, |it| it.text().len() as u64));
        }
    }

    fn update(&mut self, name: String, max_bytes: u64) {
        sno_budget::checkpoint();
        let source = self.read(&name, max_bytes);
        self.note_unread(&name, source.as_ref().err().copied());
        match (source, self.project.files.get(&name)) {
            (Ok(source), Some(known)) if source.reads_as(known) => {}
            (Err(_), None) => {}
            (source, _) => self.store(name, source.ok()),
        }
    }

    fn read(&self, name: &str, max_bytes: u64) -> Result<IndexedFile, Reason> {
        let bytes = match self.view.read_text(name, max_bytes) {
            Err(Reason::TooLarge) if self.view.size(name) <= MAX_FILE_BYTES => {
                return Err(Reason::BeyondBound);
            }
            outcome => outcome?,
        };
        let path = Path::new(name);
        let language = Language::of_indexed(path, bytes.len());
        IndexedFile::decode(path, language, &bytes).ok_or(Reason::Binary)
    }

    fn note_unread(&mut self, name: &str, reason: Option<Reason>) {
        let former = match reason {
            Some(reason) => self.unread.insert(name.to_owned(), reason),
            None => self.unread.remove(name),
        };
        if former != reason {
            self.counted = None;
        }
    }

    fn count_omissions(&mut self) {
        let unread = self.unread.iter().map(|(name, why)| (name.as_str(), *why));
        let legacy = self.project.files.iter().filter(|(_, file)| file.is_legacy);
        let legacy = legacy.map(|(name, _)| (name.as_str(), Reason::NotUnicode));
        self.project.left_out = self.view.left_out(unread.clone().chain(legacy));
        let mut without_room = unread.filter(|(_, reason)| *reason == Reason::BeyondBound);
        let is_written = |name| !TextKind::of(Path::new(name), self.view.size(name)).is_bulk();
        self.project.is_partial =
            self.view.is_cut() || without_room.any(|(name, _)| is_written(name));
    }

    fn store(&mut self, name: String, source: Option<IndexedFile>) {
        self.text_bytes += source.as_ref().map_or(0, |it| it.text().len());
        let is_legacy = source.as_ref().is_some_and(|it| it.is_legacy);
        let old = match source {
            Some(source) => self.project.files.insert(name, Arc::new(source)),
            None => self.project.files.remove(&name),
        };
        if is_legacy != old.as_ref().is_some_and(|it| it.is_legacy) {
            self.counted = None;
        }
        self.text_bytes -= old.map_or(0, |it| it.text().len());
        self.project.units.take();
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn the_text_and_its_count_follow_the_files() {
        let folder = tempfile::tempdir().unwrap();
        let mut scanner = Scanner::new(folder.path(), &Policy::new(Path::new("/nowhere"), &[]));
        let mut expect = |texts: &str| {
            scanner.refresh();
            let files = scanner.project.files.values();
            assert_eq!(files.map(|it| it.text()).collect::<String>(), texts);
            assert_eq!(scanner.text_bytes, texts.len());
        };
        fs::write(folder.path().join("a.sno"), b"caf\xE9 ").unwrap();
        fs::write(folder.path().join("b.c"), b"caf\xE9 noir").unwrap();
        expect("caf\u{FFFD} café noir");
        fs::write(folder.path().join(".gitignore"), "*.sno").unwrap();
        expect("café noir");
        fs::remove_file(folder.path().join("b.c")).unwrap();
        expect("");
    }

    #[test]
    fn data_gives_way_to_source_and_comes_back() {
        let folder = tempfile::tempdir().unwrap();
        let mut scanner = Scanner::new(folder.path(), &Policy::new(Path::new("/nowhere"), &[]));
        scanner.max_text_bytes = 25;
        let mut expect = |names: &[&str], is_partial: bool| {
            scanner.refresh();
            assert_eq!(Vec::from_iter(scanner.project.files.keys()), names);
            assert_eq!(scanner.project.is_partial, is_partial);
        };
        let write = |name: &str| fs::write(folder.path().join(name), "0123456789").unwrap();
        ["a.lock", "b.csv", "z.c"].into_iter().for_each(write);
        expect(&["b.csv", "z.c"], false);
        write("y.vue");
        expect(&["y.vue", "z.c"], false);
        write("a.md");
        expect(&["y.vue", "z.c"], true);
        fs::remove_file(folder.path().join("z.c")).unwrap();
        expect(&["a.md", "y.vue"], false);
    }
}
