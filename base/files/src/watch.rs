//! Learning from the system where something has changed.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use notify::{
    Config, ErrorKind, Event, EventKindMask, PathOp, RecommendedWatcher, RecursiveMode, Watcher,
};
use sno_platform::fs::{EVENTS_ARE_PROMPT, FileId};

/// An inbox holds so many paths. Beyond them it only says that events were lost.
const MAX_PATHS: usize = 4096;

/// The system's watcher of each root that has a [`Watch`].
static SHARED: Mutex<Vec<(PathBuf, Weak<Shared>)>> = Mutex::new(Vec::new());

/// One reader's events, from the folders that it names.
///
/// All readers of a root share one watcher of the system's, and its thread: a user has few
/// watchers and watches, and editors need them too.
pub struct Watch {
    root: PathBuf,
    shared: Arc<Shared>,
    inbox: Arc<Mutex<Inbox>>,
}

struct Shared {
    /// Its calls wait for the thread that fills the inboxes, so no inbox may be locked meanwhile.
    watcher: Mutex<RecommendedWatcher>,
    inboxes: Inboxes,
    /// The folder that the root's path led to when a reader last looked.
    root: Mutex<Option<FileId>>,
}

type Inboxes = Arc<Mutex<Vec<Arc<Mutex<Inbox>>>>>;

#[derive(Default)]
struct Inbox {
    folders: HashSet<PathBuf>,
    /// Whether a folder may have lost its watch, as one does that is moved away and back.
    needs_renewal: bool,
    events: Events,
}

#[derive(Default)]
pub struct Events {
    /// What was written, made, moved or removed in the folders.
    pub paths: HashSet<PathBuf>,
    /// Whether more may have changed: events were lost, or a folder itself was touched.
    pub is_incomplete: bool,
}

impl Events {
    pub fn is_empty(&self) -> bool {
        self.paths.is_empty() && !self.is_incomplete
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// The folders have been watched all along.
    Unbroken,
    /// They are watched from now on. What happened before gave no event.
    Renewed,
    /// The system has no watches to spare, and none is held.
    Failed,
}

impl Watch {
    /// It covers no folder yet. `None` when the system has no watcher to spare.
    pub fn new(root: &Path) -> Option<Watch> {
        let shared = Shared::of(root)?;
        let inbox = Arc::<Mutex<Inbox>>::default();
        lock(&shared.inboxes).push(Arc::clone(&inbox));
        Some(Watch {
            root: root.to_owned(),
            shared,
            inbox,
        })
    }

    /// Watches exactly these folders, each by itself, so that an ignored one costs nothing.
    pub fn cover(&mut self, folders: HashSet<PathBuf>) -> Coverage {
        let inbox = lock(&self.inbox);
        if inbox.folders == folders && !inbox.needs_renewal {
            return Coverage::Unbroken;
        }
        drop(inbox);
        let mut watcher = lock(&self.shared.watcher);
        let additions = folders.iter().map(PathOp::watch_non_recursive).collect();
        self.set_folders(&mut watcher, folders);
        if apply(&mut watcher, additions) {
            return Coverage::Renewed;
        }
        self.set_folders(&mut watcher, HashSet::new());
        Coverage::Failed
    }

    /// Waits for the event of every write that has ended. False when it cannot be sure of them.
    /// The root must be among the folders.
    pub fn catch_up(&self) -> bool {
        // notify hands over all queued events before it sets a watch, even one that it has already.
        // It does not promise to, so its version is pinned and a test holds it.
        let mode = RecursiveMode::NonRecursive;
        EVENTS_ARE_PROMPT && lock(&self.shared.watcher).watch(&self.root, mode).is_ok()
    }

    pub fn has_events(&self) -> bool {
        !lock(&self.inbox).events.is_empty()
    }

    pub fn take_events(&self) -> Events {
        std::mem::take(&mut lock(&self.inbox).events)
    }

    /// Says which folder the root's path leads to now. A watch follows its folder when one above
    /// is moved, and the readers share the watches. So a reader that never saw the change, since
    /// it was undone meanwhile, must set them again too.
    pub(crate) fn note_root(&self, now: Option<FileId>) {
        if std::mem::replace(&mut *lock(&self.shared.root), now) == now {
            return;
        }
        for inbox in lock(&self.shared.inboxes).iter() {
            lock(inbox).lose_track();
        }
    }

    /// Ends the watches of former folders that no reader wants any more.
    fn set_folders(&self, watcher: &mut RecommendedWatcher, folders: HashSet<PathBuf>) {
        let mut inbox = lock(&self.inbox);
        let mut unwanted = std::mem::replace(&mut inbox.folders, folders);
        inbox.needs_renewal = false;
        drop(inbox);
        for inbox in lock(&self.shared.inboxes).iter() {
            let inbox = lock(inbox);
            unwanted.retain(|folder| !inbox.folders.contains(folder));
        }
        apply(watcher, unwanted.into_iter().map(PathOp::unwatch).collect());
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.set_folders(&mut lock(&self.shared.watcher), HashSet::new());
        lock(&self.shared.inboxes).retain(|inbox| !Arc::ptr_eq(inbox, &self.inbox));
    }
}

impl Shared {
    fn of(root: &Path) -> Option<Arc<Shared>> {
        let mut all = lock(&SHARED);
        all.retain(|(_, shared)| shared.strong_count() > 0);
        let known = all.iter().find(|(known, _)| known == root);
        if let Some(shared) = known.and_then(|(_, shared)| shared.upgrade()) {
            return Some(shared);
        }
        let inboxes = Inboxes::default();
        let receivers = Arc::clone(&inboxes);
        let deliver = move |event: notify::Result<Event>| {
            for inbox in lock(&receivers).iter() {
                lock(inbox).receive(&event);
            }
        };
        // Closing a file is the only sign of a write through a memory map.
        let kinds = EventKindMask::CORE | EventKindMask::ACCESS_CLOSE;
        let config = Config::default().with_event_kinds(kinds);
        let watcher = Mutex::new(RecommendedWatcher::new(deliver, config).ok()?);
        let shared = Arc::new(Shared {
            watcher,
            inboxes,
            root: Mutex::new(FileId::at(root)),
        });
        all.push((root.to_owned(), Arc::downgrade(&shared)));
        Some(shared)
    }
}

impl Inbox {
    fn receive(&mut self, event: &notify::Result<Event>) {
        let paths = match event {
            Ok(event) if !event.need_rescan() => &event.paths,
            _ => return self.lose_track(),
        };
        for path in paths {
            let is_ours = |folder: &Path| self.folders.contains(folder);
            if is_ours(path) {
                self.lose_track();
            } else if path.parent().is_some_and(is_ours) {
                self.note(path);
            }
        }
    }

    fn note(&mut self, path: &Path) {
        if self.events.paths.len() < MAX_PATHS {
            self.events.paths.insert(path.to_owned());
        } else {
            self.events.is_incomplete = true;
        }
    }

    fn lose_track(&mut self) {
        self.events.is_incomplete = true;
        self.needs_renewal = true;
    }
}

/// Passes over a folder that is gone or unreadable: its parent's watch tells when that changes.
fn apply(watcher: &mut RecommendedWatcher, mut operations: Vec<PathOp>) -> bool {
    while !operations.is_empty()
        && let Err(failure) = watcher.update_paths(operations)
    {
        let is_harmless = match &failure.source.kind {
            ErrorKind::PathNotFound => true,
            ErrorKind::Io(error) if error.kind() == io::ErrorKind::PermissionDenied => true,
            _ => matches!(failure.origin, Some(PathOp::Unwatch(_))),
        };
        if !is_harmless {
            return false;
        }
        operations = failure.remaining;
    }
    true
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
