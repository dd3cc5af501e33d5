//! Keeps the text of one project's files as it is on disk.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use sno_files::{EVENTS_ARE_PROMPT, Policy, Selection, View, WatchLimits};

use super::Project;
use crate::source::{IndexedFile, Language};

const MAX_TEXT_BYTES: usize = 64 << 20;
const SELECTION: Selection = Selection {
    takes_file: |path| path.to_str().is_some() && Language::of(path).is_some(),
    enters_folder: |_| true,
    max_entries: 50_000,
};
const WATCH_LIMITS: WatchLimits = WatchLimits {
    // Editors need the user's watches too.
    max_folders: 8192,
    max_trust: Duration::from_secs(2),
};

pub(super) struct Scanner {
    view: View,
    project: Project,
    text_bytes: usize,
    /// The files that were closed, unreadable or without room. Another file's change may mend that.
    unread: BTreeSet<String>,
    lacks_room: bool,
}

impl Scanner {
    pub fn new(root: &Path, policy: &Policy) -> Scanner {
        let mut view = View::new(root, policy.clone(), SELECTION);
        // Nothing follows this index in the background, so late events would be of no use.
        if EVENTS_ARE_PROMPT {
            view.start_watching(WATCH_LIMITS);
        }
        let name = root.file_name().unwrap_or(root.as_os_str());
        Scanner {
            view,
            project: Project {
                name: name.to_string_lossy().into_owned(),
                ..Project::default()
            },
            text_bytes: 0,
            unread: BTreeSet::new(),
            lacks_room: false,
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
            let mut names = std::mem::take(&mut self.unread);
            names.extend(changed);
            self.lacks_room = false;
            // Those that went make room for the others.
            let (present, gone): (Vec<_>, Vec<_>) =
                names.into_iter().partition(|name| self.view.has(name));
            gone.into_iter().for_each(|name| self.store(name, None));
            present.into_iter().for_each(|name| self.update(name));
        }
        self.project.is_partial = self.view.is_cut() || self.lacks_room;
        self.project.is_watched = self.view.is_watched();
    }

    fn update(&mut self, name: String) {
        sno_budget::checkpoint();
        let known = self.project.files.get(&name).cloned();
        let others = self.text_bytes - known.as_ref().map_or(0, |it| it.text().len());
        if others + self.view.readable_bytes(&name) as usize > MAX_TEXT_BYTES {
            self.lacks_room = true;
            return self.leave_out(name);
        }
        let Some(bytes) = self.view.read(&name) else {
            return self.leave_out(name);
        };
        let language = Language::of(Path::new(&name));
        let source = language.and_then(|language| IndexedFile::decode(language, &bytes));
        if source.as_ref().map(IndexedFile::text) != known.as_deref().map(IndexedFile::text) {
            self.store(name, source);
        }
    }

    fn leave_out(&mut self, name: String) {
        self.unread.insert(name.clone());
        self.store(name, None);
    }

    fn store(&mut self, name: String, source: Option<IndexedFile>) {
        self.text_bytes += source.as_ref().map_or(0, |it| it.text().len());
        let old = match source {
            Some(source) => self.project.files.insert(name, Arc::new(source)),
            None => self.project.files.remove(&name),
        };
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
}
