//! One project's index, and when it must be brought up to date.

pub mod read;
pub mod tree;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use sno_budget::Budget;
use sno_config::Home;
use sno_embed::Embedder;
use sno_files::{LeftOut, Policy, WatchLimits};
use sno_toolchain::FrontEnd;

use crate::collection::Collection;
use crate::error::stopped;
use crate::{Observer, Result, Scope, indexes, store};
use read::Reader;
use tree::Tree;

/// Between two comparisons of every file in a watched project.
const SAFETY_POLL: Duration = Duration::from_secs(30);

pub struct Project {
    tree: Tree,
    front_end: Arc<FrontEnd>,
    /// Where its index is stored.
    folder: PathBuf,
    pub index: Option<Collection>,
    is_polled: bool,
    wants_code: bool,
    /// Whether the index matches the tree. It does not while a refresh is unfinished.
    is_in_step: bool,
    /// With the view's revision when it was counted, and whether that was for a query in ASCII.
    /// Any change of the index drops it.
    left_out: Option<((u64, bool), LeftOut)>,
}

impl Project {
    pub fn new(root: &Path, home: &Home, policy: Policy, front_end: Arc<FrontEnd>) -> Project {
        Project {
            tree: Tree::new(root, policy),
            front_end,
            folder: home.join(indexes::project_folder(root)),
            index: None,
            is_polled: false,
            wants_code: false,
            is_in_step: false,
            left_out: None,
        }
    }

    /// Until this is called, a search of the docs need not wait for all the source to be parsed.
    pub fn take_in_code(&mut self) {
        if !self.wants_code {
            self.wants_code = true;
            self.is_in_step = false;
        }
    }

    pub fn wants_code(&self) -> bool {
        self.wants_code
    }

    /// How much waits for [`Project::take_in_code`], as of the last [`Project::current`].
    pub fn deferred_bytes(&self) -> u64 {
        self.tree.deferred_bytes()
    }

    pub fn start_watching(&mut self, max_folders: usize) {
        self.take_in_code();
        if !self.tree.view.wants_watch() {
            self.tree.view.start_watching(WatchLimits {
                max_folders,
                max_trust: SAFETY_POLL,
            });
            self.is_in_step = false;
        }
    }

    /// Whether a watched project calls for [`Project::current`].
    pub fn is_due(&self) -> bool {
        let view = &self.tree.view;
        view.wants_watch() && (view.is_due() || !self.is_in_step)
    }

    /// Gives the index, with every change that was made before this call.
    pub fn current(
        &mut self,
        embedder: Option<&Arc<Embedder>>,
        observer: &dyn Observer,
    ) -> Result<&mut Collection> {
        let was_in_step = std::mem::take(&mut self.is_in_step);
        // The index is out of `self` while it changes, so that a panic drops it.
        let kept = self
            .index
            .take()
            .filter(|index| index.uses(embedder.map(Arc::as_ref)));
        let matches_last_scan = kept.is_some() && was_in_step;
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
        let changed = match sno_budget::catch(|| self.tree.view.refresh()) {
            Ok(changed) => changed,
            Err(exceeded) => {
                self.index = Some(index);
                return Err(stopped(exceeded));
            }
        };
        self.log_polling();
        let mut outcome = Ok(());
        if !matches_last_scan || !changed.is_empty() {
            self.left_out = None;
            self.tree.defers_code = !self.wants_code && index.shard(Scope::Code).len() == 0;
            self.tree.share_out_room();
            outcome = index.follow(&Reader::new(&self.tree, &self.front_end), observer);
        }
        self.is_in_step = outcome.is_ok();
        let index = self.index.insert(index);
        outcome.map(|()| index)
    }

    fn log_polling(&mut self) {
        let view = &self.tree.view;
        let is_polled = view.wants_watch() && !view.is_watched();
        if is_polled && !self.is_polled {
            let (root, folders) = (view.root().display(), view.folder_count());
            tracing::info!("rag:polling root={root} folders={folders}");
        }
        self.is_polled = is_polled;
    }

    /// What the index lacks of the project. Empty while indexing is unfinished, which has a note.
    pub fn left_out(&mut self, query: &str) -> LeftOut {
        let Some(index) = self.index.as_ref().filter(|_| self.is_in_step) else {
            return LeftOut::default();
        };
        let occasion = (self.tree.view.omissions_revision(), query.is_ascii());
        self.left_out.take_if(|(counted, _)| *counted != occasion);
        let chunk_count = |name: &str| index.chunk_count(name);
        let count = || (occasion, self.tree.left_out(query.is_ascii(), chunk_count));
        self.left_out.get_or_insert_with(count).1.for_query(query)
    }

    pub fn notes(&self) -> Vec<String> {
        let mut notes = self
            .index
            .as_ref()
            .map(Collection::notes)
            .unwrap_or_default();
        if self.tree.view.is_cut() {
            notes.push("The project has too many files, so some were left out. List what need not be searched in .gitignore.".into());
        }
        notes
    }
}
