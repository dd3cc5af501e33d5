//! Telling that a file has changed without reading it.

use std::hash::BuildHasher;
use std::os::fd::AsFd;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rustc_hash::FxBuildHasher;
use rustix::fs::{AtFlags, CWD, statat};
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
        Stamp::within(CWD, path)
    }

    /// Of a file in an open folder, which spares the system most of the look-up.
    pub fn within(folder: impl AsFd, name: &Path) -> Stamp {
        let Ok(file) = statat(folder, name, AtFlags::SYMLINK_NOFOLLOW) else {
            return Stamp::Absent;
        };
        let changed = Duration::new(file.st_ctime.max(0) as u64, file.st_ctime_nsec as u32);
        let now = SystemTime::now().duration_since(UNIX_EPOCH);
        let tick = match file.st_ctime_nsec {
            0 => COARSE_TICK,
            _ => FINE_TICK,
        };
        if now.unwrap_or_default().abs_diff(changed) < tick {
            return Stamp::Unsettled;
        }
        // The change time gives away an edit after which the modification time was put back.
        let modified = (file.st_mtime, file.st_mtime_nsec);
        Stamp::Settled(FxBuildHasher.hash_one((file.st_ino, file.st_size, modified, changed)))
    }

    /// Whether what was read under this stamp is still what is there.
    pub fn holds(self, now: Stamp) -> bool {
        self == now && self != Stamp::Unsettled
    }
}
