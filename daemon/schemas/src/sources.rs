//! What a compiled schema was made from, so that an edit shows in the next call.

use std::path::PathBuf;

use sno_files::Stamp;

/// Every file and folder that was consulted, with those that were looked for and absent.
#[derive(Default)]
pub struct Sources {
    stamps: Vec<(PathBuf, Stamp)>,
    bytes: u64,
}

impl Sources {
    /// Call this before reading `path`.
    pub fn note(&mut self, path: PathBuf) {
        let stamp = Stamp::of_target(&path);
        self.bytes += path.metadata().map_or(0, |file| file.len());
        self.stamps.push((path, stamp));
    }

    pub fn are_unchanged(&self) -> bool {
        let mut stamps = self.stamps.iter();
        stamps.all(|(path, stamp)| stamp.holds(Stamp::of_target(path)))
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }
}
