//! Finding the closed files that have more than one name.

use std::collections::HashSet;
use std::fs::Metadata;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use sno_platform::fs::{self as platform, FileId};

use crate::Walk;
use crate::stamp::FINE_TICK;

const MAX_ENTRIES: usize = 500_000;
/// Renaming a folder leaves no trace on the files in it, so no search is trusted for long.
const LIFETIME: Duration = Duration::from_secs(2);

/// What one search of a root found. It spares a scan of many linked files a search for each.
#[derive(Debug)]
pub(crate) struct ClosedLinks {
    files: HashSet<FileId>,
    pub is_complete: bool,
    started: SystemTime,
    ended: Instant,
}

impl ClosedLinks {
    /// `is_closed` is asked about the path of each regular file below the `folders`.
    pub fn search(folders: &[&Path], is_closed: impl Fn(&Path) -> bool) -> ClosedLinks {
        let started = SystemTime::now();
        let mut files = HashSet::new();
        let mut entries = folders.iter().flat_map(|folder| {
            Walk::all(folder).map(|entry| (folder.join(entry.path), entry.kind))
        });
        for (path, kind) in entries.by_ref().take(MAX_ENTRIES) {
            if kind.is_file()
                && is_closed(&path)
                && let Ok(file) = path.symlink_metadata()
                && platform::has_other_names(&file)
            {
                files.insert(FileId::of(&file));
            }
        }
        ClosedLinks {
            files,
            is_complete: entries.next().is_none(),
            started,
            ended: Instant::now(),
        }
    }

    /// Whether the search still holds for this file. A new name moves a file's change time.
    pub fn is_current_for(&self, file: &Metadata) -> bool {
        let started = self.started.duration_since(UNIX_EPOCH).unwrap_or_default();
        platform::change_time(file) + FINE_TICK < started && self.ended.elapsed() < LIFETIME
    }

    pub fn contains(&self, file: &Metadata) -> bool {
        self.files.contains(&FileId::of(file))
    }
}
