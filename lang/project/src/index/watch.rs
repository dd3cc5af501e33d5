//! Learns what has changed, without looking at every file.
//!
//! Linux queues an inotify event before the write that causes it returns, so emptying the queue at
//! the start of a call finds every finished edit. A watcher with a thread of its own, as the
//! `notify` crate has, would lose that race.

#[cfg(target_os = "linux")]
pub(super) use linux::Watcher;
#[cfg(not(target_os = "linux"))]
pub(super) use other::Watcher;

#[cfg(target_os = "linux")]
mod linux {
    use std::collections::BTreeSet;
    use std::ffi::OsStr;
    use std::mem::MaybeUninit;
    use std::os::fd::OwnedFd;
    use std::os::unix::ffi::OsStrExt;
    use std::path::{Path, PathBuf};

    use rustc_hash::FxHashMap;
    use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
    use rustix::io::Errno;
    use sno_files::RULES_FILE;

    use crate::source::Language;
    use crate::walk::{CACHE_MARK, is_always_left_out};

    /// The `statfs` types of ext2 to ext4, XFS, Btrfs, tmpfs, overlayfs, ZFS and F2FS. On NFS, FUSE
    /// or a folder shared with a virtual machine, an edit made elsewhere raises no event.
    const LOCAL_FILE_SYSTEMS: [u32; 7] = [
        0xEF53,
        0x5846_5342,
        0x9123_683E,
        0x0102_1994,
        0x794C_7630,
        0x2FC1_2FC1,
        0xF2F5_2010,
    ];
    /// Editors need the user's watches too.
    const MAX_WATCHES: usize = 8192;

    pub struct Watcher {
        queue: OwnedFd,
        folders: FxHashMap<i32, PathBuf>,
        /// Those that the walk in progress has met.
        met: FxHashMap<i32, PathBuf>,
    }

    impl Watcher {
        pub fn new() -> Option<Watcher> {
            Some(Watcher {
                queue: inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?,
                folders: FxHashMap::default(),
                met: FxHashMap::default(),
            })
        }

        /// Watches one more folder, or gives up if its events could not be trusted.
        pub fn watching(mut self, root: &Path, folder: PathBuf) -> Option<Watcher> {
            let events = WatchFlags::MODIFY
                | WatchFlags::CLOSE_WRITE
                | WatchFlags::ATTRIB
                | WatchFlags::CREATE
                | WatchFlags::DELETE
                | WatchFlags::MOVE
                | WatchFlags::ONLYDIR
                | WatchFlags::DONT_FOLLOW;
            let absolute = root.join(&folder);
            let watch = match inotify::add_watch(&self.queue, &absolute, events) {
                Ok(watch) => watch,
                // Its parent's watch tells when that changes.
                Err(Errno::ACCESS | Errno::NOENT) if !self.met.is_empty() => return Some(self),
                Err(_) => return None,
            };
            let is_local = |kind| LOCAL_FILE_SYSTEMS.contains(&kind);
            let is_trusted = self.folders.contains_key(&watch)
                || rustix::fs::statfs(&absolute).is_ok_and(|it| is_local(it.f_type as u32));
            self.met.insert(watch, folder);
            (is_trusted && self.met.len() <= MAX_WATCHES).then_some(self)
        }

        /// Stops watching the folders that the walk did not meet.
        pub fn end_walk(&mut self) {
            for watch in self.folders.keys().filter(|it| !self.met.contains_key(it)) {
                // A deleted folder has lost its watch already.
                inotify::remove_watch(&self.queue, *watch).ok();
            }
            self.folders = std::mem::take(&mut self.met);
        }

        /// The files written, made or removed since the last call. `None` if more has changed.
        pub fn edited_files(&mut self) -> Option<BTreeSet<String>> {
            let mut buffer = [MaybeUninit::uninit(); 16 << 10];
            let mut reader = inotify::Reader::new(&self.queue, &mut buffer);
            let (mut files, mut is_all) = (BTreeSet::new(), true);
            loop {
                let event = match reader.next() {
                    Ok(event) => event,
                    Err(error) => return (is_all && error == Errno::AGAIN).then_some(files),
                };
                let Some(folder) = self.folders.get(&event.wd()) else {
                    is_all &= !event.events().contains(ReadFlags::QUEUE_OVERFLOW);
                    continue;
                };
                let name = event.file_name().map(|it| OsStr::from_bytes(it.to_bytes()));
                match name {
                    Some(name) if name == RULES_FILE || name == CACHE_MARK => is_all = false,
                    Some(name) if is_always_left_out(name) => {}
                    Some(name) if !event.events().contains(ReadFlags::ISDIR) => {
                        let path = folder.join(name);
                        let indexed = Language::of(&path).and(path.to_str());
                        files.extend(indexed.map(str::to_owned));
                    }
                    _ => is_all = false,
                }
            }
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod other {
    use std::collections::BTreeSet;
    use std::path::{Path, PathBuf};

    /// There is none: other systems deliver their events late.
    pub enum Watcher {}

    impl Watcher {
        pub fn new() -> Option<Watcher> {
            None
        }

        pub fn watching(self, _root: &Path, _folder: PathBuf) -> Option<Watcher> {
            match self {}
        }

        pub fn end_walk(&mut self) {}

        pub fn edited_files(&mut self) -> Option<BTreeSet<String>> {
            match *self {}
        }
    }
}
