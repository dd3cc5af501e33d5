//! What a compiled schema was made from, so that an edit shows in the next call.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// Every file and folder that was consulted, with those that were looked for and absent.
#[derive(Default)]
pub struct Sources {
    stamps: Vec<(PathBuf, Option<Stamp>)>,
    /// One of them was so new that a further edit could leave its stamp as it is.
    provisional: bool,
}

#[derive(PartialEq)]
struct Stamp {
    file: (u64, u64),
    size: u64,
    modified: (i64, i64),
    changed: (i64, i64),
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let file = path.metadata().ok()?;
        Some(Self {
            file: (file.dev(), file.ino()),
            size: file.size(),
            modified: (file.mtime(), file.mtime_nsec()),
            changed: (file.ctime(), file.ctime_nsec()),
        })
    }

    /// File times advance in ticks: of a few milliseconds, or of up to two seconds where they have
    /// no fraction.
    fn is_of_this_tick(&self) -> bool {
        let (seconds, nanoseconds) = self.changed;
        let tick = Duration::from_millis(if nanoseconds == 0 { 2000 } else { 50 });
        let changed = Duration::new(seconds.max(0) as u64, nanoseconds as u32);
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        now.abs_diff(changed) <= tick
    }
}

impl Sources {
    /// Call this before reading `path`.
    pub fn note(&mut self, path: PathBuf) {
        let stamp = Stamp::of(&path);
        self.provisional |= stamp.as_ref().is_some_and(Stamp::is_of_this_tick);
        self.stamps.push((path, stamp));
    }

    pub fn are_unchanged(&self) -> bool {
        let mut stamps = self.stamps.iter();
        !self.provisional && stamps.all(|(path, stamp)| Stamp::of(path) == *stamp)
    }

    pub fn bytes(&self) -> u64 {
        let stamps = self.stamps.iter().filter_map(|(_, stamp)| stamp.as_ref());
        stamps.map(|stamp| stamp.size).sum()
    }
}
