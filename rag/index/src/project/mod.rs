//! One project's index, and when it must be brought up to date.

pub mod read;
pub mod tree;
mod watch;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use sno_budget::Budget;
use sno_config::Home;
use sno_embed::Embedder;
use sno_files::Policy;
use sno_toolchain::FrontEnd;

use crate::collection::Collection;
use crate::error::stopped;
use crate::{Observer, Result, indexes, store};
use read::Reader;
use tree::{Change, Tree};
use watch::Watch;

/// Between two scans of a project that should be watched and cannot be.
const POLL: Duration = Duration::from_secs(2);
/// Between two scans of a watched one. Network file systems send no events.
const SAFETY_POLL: Duration = Duration::from_secs(30);

pub struct Project {
    tree: Tree,
    front_end: Arc<FrontEnd>,
    /// Where its index is stored.
    folder: PathBuf,
    pub index: Option<Collection>,
    watch: Option<Watch>,
    /// The most folders to watch, once watching is asked for.
    watch_limit: Option<usize>,
    is_polled: bool,
    /// When the index last matched the tree. `None` while a refresh is unfinished.
    refreshed: Option<Instant>,
}

impl Project {
    pub fn new(root: &Path, home: &Home, policy: Policy, front_end: Arc<FrontEnd>) -> Project {
        Project {
            tree: Tree::new(root, policy),
            front_end,
            folder: home.join(indexes::project_folder(root)),
            index: None,
            watch: None,
            watch_limit: None,
            is_polled: false,
            refreshed: None,
        }
    }

    pub fn start_watching(&mut self, most_folders: usize) {
        if self.watch_limit.replace(most_folders).is_none() {
            indexes::make_folder(&self.folder);
            self.watch = Watch::new(&self.folder);
            self.tree.forget_layout();
            self.refreshed = None;
        }
    }

    /// Gives the index, with every change that was made before this call.
    pub fn current(
        &mut self,
        embedder: Option<&Arc<Embedder>>,
        observer: &dyn Observer,
    ) -> Result<&mut Collection> {
        let is_caught_up = self.watch.as_mut().is_some_and(Watch::catch_up);
        let is_due = self.is_due();
        self.refresh(is_due || !is_caught_up, embedder, observer)
    }

    /// Whether a watched project calls for a refresh. The caller must then make one.
    pub fn is_due(&mut self) -> bool {
        let watch = self.watch.as_ref();
        let pause = match watch.is_some_and(Watch::is_complete) {
            true => SAFETY_POLL,
            false => POLL,
        };
        let has_changed = watch.is_some_and(Watch::take_changed);
        let is_old = self.refreshed.is_none_or(|when| when.elapsed() > pause);
        self.watch_limit.is_some() && (has_changed || is_old)
    }

    pub fn refresh(
        &mut self,
        must_scan: bool,
        embedder: Option<&Arc<Embedder>>,
        observer: &dyn Observer,
    ) -> Result<&mut Collection> {
        let refreshed = self.refreshed.take();
        // The index is out of `self` while it changes, so that a panic drops it.
        let kept = self
            .index
            .take()
            .filter(|index| index.uses(embedder.map(Arc::as_ref)));
        let matches_last_scan = kept.is_some() && refreshed.is_some();
        let mut index = match kept {
            Some(index) => index,
            None => {
                indexes::make_folder(&self.folder);
                let subject = self.tree.root.to_string_lossy();
                let file = self.folder.join(store::INDEX_FILE);
                let open = || Collection::open(&file, &subject, embedder.cloned());
                // Loading cannot go on where it stopped, so a limit would keep it from ever ending.
                let unlimited = Budget::current().without_limits();
                sno_budget::exempt(|| unlimited.enforce(open))?
            }
        };
        if matches_last_scan && !must_scan {
            self.refreshed = refreshed;
            return Ok(self.index.insert(index));
        }
        let change = match sno_budget::catch(|| self.tree.scan()) {
            Ok(change) => change,
            Err(exceeded) => {
                self.tree.forget_layout();
                self.index = Some(index);
                return Err(stopped(exceeded));
            }
        };
        if change == Change::Layout {
            self.cover_folders();
        }
        let outcome = match matches_last_scan && change == Change::None {
            true => Ok(()),
            false => index.follow(&Reader::new(&self.tree, &self.front_end), observer),
        };
        self.refreshed = outcome.is_ok().then(Instant::now);
        let index = self.index.insert(index);
        outcome.map(|()| index)
    }

    fn cover_folders(&mut self) {
        let Some(most) = self.watch_limit else {
            return;
        };
        if let Some(watch) = &mut self.watch {
            watch.cover(&self.tree.folders, most);
        }
        let is_polled = !self.watch.as_ref().is_some_and(Watch::is_complete);
        if is_polled && !self.is_polled {
            let (root, folders) = (self.tree.root.display(), self.tree.folders.len());
            tracing::info!("rag:polling root={root} folders={folders}");
        }
        self.is_polled = is_polled;
    }

    pub fn notes(&self) -> Vec<String> {
        let mut notes = self
            .index
            .as_ref()
            .map(Collection::notes)
            .unwrap_or_default();
        if self.tree.is_cut {
            notes.push("The project has too many files, so some were left out. List what need not be searched in .gitignore.".into());
        }
        notes
    }
}
