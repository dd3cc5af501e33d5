//! A live view of a project: which files it has, and which of them have changed.
//!
//! An event only says where to look. Stamps and walks say what is there, so events that are merged
//! or out of order cannot leave the view wrong, and without a watch it is only slower.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use sno_platform::fs::{FileId, Status, StatusReader};

use crate::layout::{Layout, Selection, Surroundings};
use crate::watch::{Coverage, Events, Watch};
use crate::{LeftOut, Policy, Reason, Root, Stamp, read_regular, text};

const MAX_FILE_BYTES: u64 = 1 << 20;
/// Between two refreshes of a view that should be watched and cannot be.
const POLL: Duration = Duration::from_secs(2);

/// A file is known by its name: its path from the root.
pub struct View {
    root: Root,
    /// `SNO_HOME`, which is left out should it lie in the project.
    home: PathBuf,
    selection: Selection,
    max_files: usize,
    files: BTreeMap<String, FileState>,
    /// The files with other names. An edit through one of those raises no event here.
    linked: BTreeSet<String>,
    layout: Layout,
    omissions_revision: u64,
    surroundings: Surroundings,
    /// Whether the list of files cannot be trusted, whatever the stamps and events say.
    must_walk: bool,
    /// When every file's stamp was last compared.
    compared: Instant,
    limits: Option<WatchLimits>,
    /// There is one only while it covers every folder.
    watch: Option<Watch>,
}

#[derive(Clone, Copy)]
pub struct WatchLimits {
    /// A project with more is not watched.
    pub max_folders: usize,
    /// No event tells of a new hard link elsewhere, or of a write to a memory map that stays open.
    /// So events alone are trusted only for this long after every file's stamp was compared.
    pub max_trust: Duration,
}

impl WatchLimits {
    pub const USUAL: WatchLimits = WatchLimits {
        // Editors need the user's watches too.
        max_folders: 8192,
        max_trust: Duration::from_secs(2),
    };
}

struct FileState {
    path: PathBuf,
    stamp: Stamp,
    size: u64,
}

/// How much a refresh must look at.
enum Suspects {
    Named(BTreeSet<String>),
    AllFiles,
    Layout,
}

impl View {
    /// It is empty until it is refreshed. `root` has no symbolic link in it.
    pub fn new(root: &Path, policy: Policy, selection: Selection) -> View {
        let home = policy.home();
        View {
            home: home.canonicalize().unwrap_or_else(|_| home.to_owned()),
            root: Root::from_resolved(root).guarded(policy),
            selection,
            max_files: usize::MAX,
            files: BTreeMap::new(),
            linked: BTreeSet::new(),
            layout: Layout::default(),
            omissions_revision: 0,
            surroundings: Surroundings::default(),
            must_walk: true,
            compared: Instant::now(),
            limits: None,
            watch: None,
        }
    }

    /// Of more files than this it keeps those with the best [`crate::precedence`].
    pub fn keeping_at_most(self, max_files: usize) -> View {
        View { max_files, ..self }
    }

    /// From the next refresh on, uses the system's events where it can.
    pub fn start_watching(&mut self, limits: WatchLimits) {
        if self.limits.replace(limits).is_none() {
            self.must_walk = true;
        }
    }

    pub fn wants_watch(&self) -> bool {
        self.limits.is_some()
    }

    pub fn is_watched(&self) -> bool {
        self.watch.is_some()
    }

    /// For a caller that follows a project in the background: whether to refresh now.
    pub fn is_due(&self) -> bool {
        let Some(limits) = self.limits else {
            return false;
        };
        match &self.watch {
            Some(_) if self.must_walk => true,
            // No event tells that a folder above the root was moved.
            Some(_) if FileId::at(self.root()) != self.surroundings.root => true,
            Some(watch) => watch.has_events() || self.compared.elapsed() > limits.max_trust,
            None => self.compared.elapsed() > POLL,
        }
    }

    /// Takes in every edit that was finished before this call, and names the files that came, went
    /// or may have changed. If a budget stops it, the view stays sound but those names are lost.
    pub fn refresh(&mut self) -> Vec<String> {
        // It stays set if the work is stopped.
        let must_walk = std::mem::replace(&mut self.must_walk, true);
        let suspects = self.suspects(must_walk);
        let mut changed = Vec::new();
        let mut is_sure = true;
        match suspects {
            Suspects::Named(names) => self.compare_named(names, &mut changed),
            Suspects::AllFiles => self.compare_all(&mut changed),
            Suspects::Layout => {
                self.walk(&mut changed);
                // What happened between listing a folder and watching it gave no event.
                is_sure = self.cover() != Coverage::Renewed || self.layout.holds();
                self.compare_all(&mut changed);
            }
        }
        self.must_walk = !is_sure;
        changed
    }

    pub fn root(&self) -> &Path {
        self.root.path()
    }

    pub fn guarded(&self) -> &Root {
        &self.root
    }

    /// In order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    pub fn has(&self, name: &str) -> bool {
        self.files.contains_key(name)
    }

    /// As of the last refresh, so it is never newer than what [`View::read`] gives.
    pub fn stamp(&self, name: &str) -> Stamp {
        let file = self.files.get(name);
        file.map_or(Stamp::Absent, |file| file.stamp)
    }

    /// How much [`View::read`] would have given at the last refresh.
    pub fn readable_bytes(&self, name: &str) -> u64 {
        match self.files.get(name) {
            Some(file) if file.size <= MAX_FILE_BYTES => file.size,
            _ => 0,
        }
    }

    /// `None` for a file that is huge, unreadable, closed or not of this view.
    pub fn read(&self, name: &str) -> Option<Vec<u8>> {
        let path = &self.files.get(name)?.path;
        let bytes = read_regular(path, MAX_FILE_BYTES).ok()?;
        self.root.screen(path, &bytes).ok()?;
        Some(bytes)
    }

    /// As of the last refresh.
    pub fn size(&self, name: &str) -> u64 {
        self.files.get(name).map_or(0, |file| file.size)
    }

    /// The bytes of a file that a search may show, or why it may not.
    pub fn read_text(&self, name: &str, max_bytes: u64) -> Result<Vec<u8>, Reason> {
        let file = self.files.get(name).ok_or(Reason::Unreadable)?;
        text::read(&self.root, &file.path, file.size, max_bytes)
    }

    /// What the view passed over, together with the files of it that its reader did.
    pub fn left_out<'a>(&'a self, unread: impl Iterator<Item = (&'a str, Reason)>) -> LeftOut {
        let omitted = self.layout.omitted.iter();
        let omitted = omitted.map(|(path, reason)| (path.as_path(), *reason));
        let unread = unread.map(|(name, reason)| (Path::new(name), reason));
        LeftOut::count(&self.root, omitted.chain(unread), self.layout.surplus)
    }

    /// Grows whenever the view's own part of [`View::left_out`] may have changed.
    pub fn omissions_revision(&self) -> u64 {
        self.omissions_revision
    }

    pub fn folder_count(&self) -> usize {
        self.layout.folders.len()
    }

    /// Whether the selection's bound kept files out.
    pub fn is_cut(&self) -> bool {
        self.layout.is_cut
    }

    fn suspects(&mut self, must_walk: bool) -> Suspects {
        let now = Surroundings::of(self.root(), &self.layout);
        let before = std::mem::replace(&mut self.surroundings, now);
        let mut is_caught_up = false;
        let mut events = Events::default();
        if let Some(watch) = &self.watch {
            watch.note_root(self.surroundings.root);
            is_caught_up = watch.catch_up();
            events = watch.take_events();
        }
        if must_walk || events.is_incomplete || !before.holds(&self.surroundings) {
            return Suspects::Layout;
        }
        if is_caught_up {
            return self.suspects_among(events.paths);
        }
        if self.layout.holds() {
            Suspects::AllFiles
        } else {
            Suspects::Layout
        }
    }

    fn suspects_among(&mut self, touched: HashSet<PathBuf>) -> Suspects {
        let mut names = BTreeSet::new();
        for path in touched {
            let relative = self.root.relative(&path);
            let name = relative.to_string_lossy();
            let known = self.files.get(&*name);
            let is_known = known.is_some_and(|file| file.path == path);
            let is_new_file = !is_known && (self.selection.takes_file)(relative);
            let former = self.layout.omitted.get(relative).copied();
            if !self.layout.absorb(&path, relative, is_new_file) {
                return Suspects::Layout;
            }
            if self.layout.omitted.get(relative).copied() != former {
                self.omissions_revision += 1;
            }
            if is_known {
                names.insert(name.into_owned());
            }
        }
        let trust = self.limits.map_or(Duration::ZERO, |it| it.max_trust);
        if self.compared.elapsed() > trust {
            return Suspects::AllFiles;
        }
        if !names.is_empty() {
            // Otherwise whoever goes by stamps would read these again after every edit.
            for (name, file) in &self.files {
                if file.stamp == Stamp::Unsettled {
                    names.insert(name.clone());
                }
            }
        }
        names.extend(self.linked.iter().cloned());
        Suspects::Named(names)
    }

    fn walk(&mut self, gone: &mut Vec<String>) {
        let (layout, paths) = Layout::walk(self.root(), &self.home, self.selection, self.max_files);
        let mut former = std::mem::take(&mut self.files);
        for path in paths {
            let name = path.to_string_lossy().into_owned();
            let known = former.remove(&name);
            let file = FileState {
                path: self.root().join(path),
                stamp: known.map_or(Stamp::Absent, |file| file.stamp),
                size: 0,
            };
            self.files.insert(name, file);
        }
        gone.extend(former.into_keys());
        self.layout = layout;
        self.omissions_revision += 1;
    }

    /// Watches the folders of the layout, or none of them.
    fn cover(&mut self) -> Coverage {
        let former = self.watch.take();
        let max_folders = self.limits.map_or(0, |limits| limits.max_folders);
        let can_watch = self.layout.is_local
            && self.surroundings.root.is_some()
            && (1..=max_folders).contains(&self.folder_count());
        if !can_watch {
            return Coverage::Failed;
        }
        let Some(mut watch) = former.or_else(|| Watch::new(self.root())) else {
            return Coverage::Failed;
        };
        watch.note_root(self.surroundings.root);
        let coverage = watch.cover(self.layout.folders.clone());
        if coverage != Coverage::Failed {
            self.watch = Some(watch);
        }
        coverage
    }

    fn compare_all(&mut self, changed: &mut Vec<String>) {
        self.compared = Instant::now();
        self.linked.clear();
        let mut reader = StatusReader::default();
        self.files.retain(|name, file| {
            sno_budget::checkpoint();
            file.compare(name, reader.status(&file.path), &mut self.linked, changed)
        });
    }

    fn compare_named(&mut self, names: BTreeSet<String>, changed: &mut Vec<String>) {
        self.linked.clear();
        let mut reader = StatusReader::default();
        for name in names {
            sno_budget::checkpoint();
            if let Some(file) = self.files.get_mut(&name)
                && !file.compare(&name, reader.status(&file.path), &mut self.linked, changed)
            {
                self.files.remove(&name);
            }
        }
    }
}

impl FileState {
    /// Brings the stamp up to date, and says whether it is still a regular file.
    fn compare(
        &mut self,
        name: &str,
        status: Option<Status>,
        linked: &mut BTreeSet<String>,
        changed: &mut Vec<String>,
    ) -> bool {
        let Some(status) = status.filter(|status| status.is_file) else {
            changed.push(name.to_owned());
            return false;
        };
        let now = Stamp::of(Some(&status));
        if !self.stamp.holds(now) {
            changed.push(name.to_owned());
        }
        if status.has_other_names {
            linked.insert(name.to_owned());
        }
        self.stamp = now;
        self.size = status.size;
        true
    }
}
