//! A project as one client sees it: the files on disk, under that client's unsaved text.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;
use sno_files::{Reason, Root, Selection, Stamp, View, WatchLimits, is_source};
use sno_packages::MANIFEST_FILE;
use sno_syntax::{Code, Error};
use sno_toolchain::{Reach, Toolchain};

use crate::snapshot::Snapshot;

const SOURCES_AND_MANIFESTS: Selection = Selection {
    takes_file: |path| is_source(path) || path.ends_with(MANIFEST_FILE),
    enters_folder: |_| true,
    max_entries: 200_000,
};
const ONE_FOLDER: Selection = Selection {
    enters_folder: |_| false,
    max_entries: 20_000,
    ..SOURCES_AND_MANIFESTS
};
/// How long an import is taken to lead through the same package or link.
const MAX_INDIRECT_TRUST: Duration = Duration::from_secs(1);

pub struct Project {
    view: View,
    snapshot: Snapshot,
    /// The files whose unsaved text has changed, come or gone since the last refresh.
    edited: FxHashSet<PathBuf>,
    /// False while a refresh runs, and so after one that was stopped.
    is_sound: bool,
    indirect_checked: Instant,
}

impl Project {
    /// For an agent, who may read only what the guarded `root` lets through.
    pub fn confined(toolchain: &Toolchain, root: Root) -> Project {
        Project::new(toolchain, &root, Reach::Inside(root.clone()))
    }

    /// For the user's own editor or terminal, where an import may name any file.
    pub fn unconfined(toolchain: &Toolchain, root: Root) -> Project {
        Project::new(toolchain, &root, Reach::Around(root.clone()))
    }

    /// As [`Project::unconfined`], without the folders in `root`. It is for a file that is in no
    /// project, and may lie in a home folder.
    pub fn of_one_folder(toolchain: &Toolchain, root: Root) -> Project {
        Project {
            view: View::new(root.path(), toolchain.file_policy(), ONE_FOLDER),
            ..Project::unconfined(toolchain, root)
        }
    }

    fn new(toolchain: &Toolchain, root: &Root, reach: Reach) -> Project {
        Project {
            view: View::new(root.path(), toolchain.file_policy(), SOURCES_AND_MANIFESTS),
            snapshot: Snapshot::new(toolchain, root.path(), reach),
            edited: FxHashSet::default(),
            is_sound: true,
            indirect_checked: Instant::now(),
        }
    }

    /// For a project that lasts: a refresh then looks only at the files that the system names.
    pub fn watched(mut self) -> Project {
        self.view.start_watching(WatchLimits::USUAL);
        self
    }

    pub fn root(&self) -> &Path {
        self.view.root()
    }

    /// Gives the file at a real path this text, or with `None` the disk's again. No other project
    /// sees it.
    pub fn set_text(&mut self, path: &Path, text: Option<&str>) {
        self.snapshot.set_text(path, text);
        self.edited.insert(path.to_owned());
    }

    /// Whether it is time for a caller that follows the disk in the background to refresh.
    pub fn is_due(&self) -> bool {
        self.view.is_due()
    }

    /// Takes in every edit that was finished before this call.
    pub fn refresh(&mut self) -> &mut Snapshot {
        let was_sound = std::mem::replace(&mut self.is_sound, false);
        let names = self.view.refresh();
        let root = self.view.root();
        let mut changed = std::mem::take(&mut self.edited);
        changed.extend(names.iter().map(|name| root.join(name)));
        changed.extend(self.changed_outside_view());

        let snapshot = &mut self.snapshot;
        if !was_sound || !names.is_empty() || snapshot.is_cut != self.view.is_cut() {
            let sources = self.view.names().filter(|name| is_source(Path::new(name)));
            snapshot.list(
                sources.map(|name| root.join(name)).collect(),
                self.view.is_cut(),
            );
        }
        // A file that has come may have taken the place of a link.
        let checks_indirect =
            !names.is_empty() || self.indirect_checked.elapsed() > MAX_INDIRECT_TRUST;
        if checks_indirect {
            self.indirect_checked = Instant::now();
        }
        let holds = was_sound
            && !changed.iter().any(|path| path.ends_with(MANIFEST_FILE))
            && snapshot.take_in(&changed)
            && snapshot.imports_hold(checks_indirect);
        if !holds {
            snapshot.reset();
        }
        self.is_sound = true;
        snapshot
    }

    /// All of its files as they are now, for a caller to keep. What that one opens stays with it.
    pub fn copy(&mut self) -> Snapshot {
        self.refresh().open_all();
        let mut copy = self.snapshot.supposing([]);
        let left_out = self.view.left_out(std::iter::empty()).0;
        if let Some(folders) = left_out.iter().find(|it| it.reason == Reason::Unreadable) {
            let name = folders.example.as_deref().unwrap_or("one of the project");
            let message = format!("Cannot list a folder: {name}");
            let hint = "Make it readable, or add it to .gitignore.";
            let error = Error::new(Code::IoError, message, hint);
            copy.unreadable.get_or_insert_default().push(error);
        }
        copy
    }

    /// Packages, and files that are ignored, hidden or outside the root.
    fn changed_outside_view(&self) -> impl Iterator<Item = PathBuf> {
        let graph = &self.snapshot.graph;
        graph.files().filter_map(|id| {
            let node = graph.node(id);
            if self.view.has(&node.document.name) || node.document.package.is_some() {
                return None;
            }
            let path = node.document.path()?;
            (!node.stamp.holds(Stamp::of_path(path))).then(|| path.to_owned())
        })
    }
}
