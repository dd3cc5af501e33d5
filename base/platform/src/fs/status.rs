//! Which file a name leads to, and whether it has changed.

use std::fs::Metadata;
use std::hash::BuildHasher;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use rustc_hash::FxBuildHasher;
use rustix::fs::{AtFlags, CWD, FileType, Mode, OFlags, statat};

/// Whether a watcher's event is queued before the write that causes it returns. Only inotify's is.
pub const EVENTS_ARE_PROMPT: bool = cfg!(target_os = "linux");

/// A file, whatever it is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId {
    device: u64,
    inode: u64,
}

impl FileId {
    pub fn of(found: &Metadata) -> FileId {
        FileId {
            device: found.dev(),
            inode: found.ino(),
        }
    }

    /// Of the file that symbolic links lead to.
    pub fn at(path: &Path) -> Option<FileId> {
        Some(FileId::of(&path.metadata().ok()?))
    }
}

/// Differs once a file has been changed or replaced. It leaves out the device, whose number may change
/// when a machine or a container restarts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Revision {
    inode: u64,
    length: u64,
    changed: Duration,
}

impl Revision {
    pub fn of(found: &Metadata) -> Revision {
        Revision {
            inode: found.ino(),
            length: found.len(),
            changed: change_time(found),
        }
    }
}

pub fn has_other_names(file: &Metadata) -> bool {
    file.nlink() > 1
}

/// When its contents, names or attributes last changed, since 1970.
pub fn change_time(file: &Metadata) -> Duration {
    Duration::new(file.ctime().max(0) as u64, file.ctime_nsec() as u32)
}

/// What one look at a file tells.
pub struct Status {
    /// Indexes store it, so the way that it is made must stay.
    pub digest: u64,
    pub change_time: Duration,
    pub device: u64,
    pub size: u64,
    pub is_file: bool,
    pub has_other_names: bool,
}

/// Of a symbolic link itself.
pub fn status(path: &Path) -> Option<Status> {
    status_in(CWD, path, AtFlags::SYMLINK_NOFOLLOW)
}

pub fn status_of_target(path: &Path) -> Option<Status> {
    status_in(CWD, path, AtFlags::empty())
}

fn status_in(folder: impl AsFd, path: &Path, flags: AtFlags) -> Option<Status> {
    let file = statat(folder, path, flags).ok()?;
    let change_time = Duration::new(file.st_ctime.max(0) as u64, file.st_ctime_nsec as u32);
    // The change time gives away an edit after which the modification time was put back.
    let modified = (file.st_mtime, file.st_mtime_nsec);
    Some(Status {
        digest: FxBuildHasher.hash_one((file.st_ino, file.st_size, modified, change_time)),
        change_time,
        device: file.st_dev as _,
        size: file.st_size as u64,
        is_file: FileType::from_raw_mode(file.st_mode) == FileType::RegularFile,
        has_other_names: file.st_nlink > 1,
    })
}

/// Looks at many files. It keeps the last one's folder open, which spares most of each look-up.
#[derive(Default)]
pub struct StatusReader {
    folder: std::ffi::OsString,
    opened: Option<OwnedFd>,
}

impl StatusReader {
    pub fn status(&mut self, path: &Path) -> Option<Status> {
        let folder = path.parent()?.as_os_str();
        if folder != self.folder {
            folder.clone_into(&mut self.folder);
            let flags = OFlags::DIRECTORY | OFlags::CLOEXEC;
            self.opened = rustix::fs::open(folder, flags, Mode::empty()).ok();
        }
        let Some(opened) = &self.opened else {
            return status(path);
        };
        status_in(
            opened,
            path.file_name()?.as_ref(),
            AtFlags::SYMLINK_NOFOLLOW,
        )
    }
}

/// On NFS, FUSE or a folder shared with a virtual machine, an edit made elsewhere raises no event,
/// and a folder's times may not move with its names.
#[cfg(not(target_os = "macos"))]
pub fn is_on_local_disk(path: &Path) -> bool {
    /// The `statfs` types of ext2 to ext4, XFS, Btrfs, tmpfs, overlayfs, ZFS and F2FS.
    const LOCAL: [u32; 7] = [
        0xEF53,
        0x5846_5342,
        0x9123_683E,
        0x0102_1994,
        0x794C_7630,
        0x2FC1_2FC1,
        0xF2F5_2010,
    ];
    rustix::fs::statfs(path).is_ok_and(|found| LOCAL.contains(&(found.f_type as u32)))
}

#[cfg(target_os = "macos")]
pub fn is_on_local_disk(path: &Path) -> bool {
    rustix::fs::statfs(path).is_ok_and(|found| found.f_flags & libc::MNT_LOCAL as u32 != 0)
}
