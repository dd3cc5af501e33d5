//! Telling that a file has changed without reading it.

use std::fs::Metadata;
use std::hash::BuildHasher;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

/// File times move in ticks, and a second write in the same tick would leave no trace.
const FINE_TICK: Duration = Duration::from_millis(50);
const COARSE_TICK: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stamp {
    Absent,
    /// Written so lately that the next write might not change its times.
    Unsettled,
    Settled(u64),
}

impl Stamp {
    pub fn of_path(path: &Path) -> Stamp {
        let found = path.symlink_metadata();
        found.map_or(Stamp::Absent, |found| Stamp::of(&found))
    }

    pub fn of(file: &Metadata) -> Stamp {
        let changed = Duration::new(file.ctime().max(0) as u64, file.ctime_nsec() as u32);
        let now = SystemTime::now().duration_since(UNIX_EPOCH);
        let tick = match file.ctime_nsec() {
            0 => COARSE_TICK,
            _ => FINE_TICK,
        };
        if now.unwrap_or_default().abs_diff(changed) < tick {
            return Stamp::Unsettled;
        }
        // The change time gives away an edit after which the modification time was put back.
        let facts = (
            file.ino(),
            file.len(),
            file.mtime(),
            file.mtime_nsec(),
            changed,
        );
        Stamp::Settled(FxBuildHasher.hash_one(facts))
    }

    /// Whether what was read under this stamp is still what is there.
    pub fn holds(self, now: Stamp) -> bool {
        self == now && self != Stamp::Unsettled
    }
}
