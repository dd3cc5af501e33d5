//! The projects whose names are kept resolved between calls.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use lru::LruCache;
use sno_ide::{Project, Snapshot};

use crate::tool::Call;

const PROJECTS_KEPT: NonZeroUsize = NonZeroUsize::new(16).unwrap();

type Slot = Arc<Mutex<Option<Project>>>;

pub struct Projects {
    /// By root, and by whether the client is local, since only such a one may import from beside it.
    slots: Mutex<LruCache<(PathBuf, bool), Slot>>,
}

impl Default for Projects {
    fn default() -> Projects {
        Projects {
            slots: Mutex::new(LruCache::new(PROJECTS_KEPT)),
        }
    }
}

impl Projects {
    /// The files of a root as they are now. The caller works on it and holds up nobody.
    pub(super) fn copy(&self, call: &Call, root: &Path) -> Snapshot {
        let key = (root.to_owned(), call.client.local);
        let slot = sno_budget::lock(&self.slots)
            .get_or_insert(key, Slot::default)
            .clone();
        let mut slot = sno_budget::lock(&slot);
        // It is taken out, so that a panic or a stopped call leaves nothing half done behind.
        let mut project = slot
            .take()
            .unwrap_or_else(|| Project::confined(call.toolchain(), call.fence_at(root)).watched());
        let snapshot = project.copy();
        *slot = Some(project);
        snapshot
    }
}
