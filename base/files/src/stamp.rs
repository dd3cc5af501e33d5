//! Telling that a file has changed without reading it.

use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use sno_platform::fs::{self as platform, Status};

/// File times move in ticks, and a second write in the same tick would leave no trace.
pub(crate) const FINE_TICK: Duration = Duration::from_millis(50);
const COARSE_TICK: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stamp {
    Absent,
    /// Written so lately that the next write might not change its times.
    Unsettled,
    Settled(u64),
}

impl Stamp {
    /// A symbolic link has a stamp of its own.
    pub fn of_path(path: &Path) -> Stamp {
        Stamp::of(platform::status(path).as_ref())
    }

    /// Of the file that symbolic links lead to.
    pub fn of_target(path: &Path) -> Stamp {
        Stamp::of(platform::status_of_target(path).as_ref())
    }

    pub(crate) fn of(file: Option<&Status>) -> Stamp {
        let Some(file) = file else {
            return Stamp::Absent;
        };
        let tick = match file.change_time.subsec_nanos() {
            0 => COARSE_TICK,
            _ => FINE_TICK,
        };
        let now = UNIX_EPOCH.elapsed().unwrap_or_default();
        if now.abs_diff(file.change_time) < tick {
            return Stamp::Unsettled;
        }
        Stamp::Settled(file.digest)
    }

    /// Whether what was read under this stamp is still what is there.
    pub fn holds(self, now: Stamp) -> bool {
        self == now && self != Stamp::Unsettled
    }
}
