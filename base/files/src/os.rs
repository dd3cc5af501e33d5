//! The calls that differ from one system to another.

use std::fs::{File, Metadata, Permissions};
use std::hash::BuildHasher;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::Path;
use std::time::Duration;

use cap_std::fs::{Dir, OpenOptionsExt as _};
use rustc_hash::FxBuildHasher;
use rustix::fs::{Access, AtFlags, CWD, FileType, Mode, OFlags, accessat, statat};

/// A file, whatever it is called: its device and its inode.
pub type Identity = (u64, u64);

pub fn identity(file: &Metadata) -> Identity {
    (file.dev(), file.ino())
}

pub fn identity_at(path: &Path) -> Option<Identity> {
    Some(identity(&path.metadata().ok()?))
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

/// Opening with these waits for no FIFO, and takes no terminal.
const WITHOUT_WAITING: OFlags = OFlags::NONBLOCK.union(OFlags::NOCTTY);

pub fn never_wait(options: &mut cap_std::fs::OpenOptions) {
    options.custom_flags(WITHOUT_WAITING.bits() as i32);
}

/// Opens for reading. It never waits, and refuses a symbolic link.
pub fn open_unfollowed(path: &Path) -> io::Result<File> {
    let flags = (WITHOUT_WAITING | OFlags::NOFOLLOW).bits() as i32;
    File::options().read(true).custom_flags(flags).open(path)
}

/// Opens a folder to start paths from. Unlike cap-std's own way, it refuses a symbolic link.
pub fn open_root(path: &Path) -> io::Result<Dir> {
    let flags = OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    // Passing through a folder then needs no right to list it.
    #[cfg(target_os = "linux")]
    let flags = flags | OFlags::PATH;
    let opened = rustix::fs::open(path, flags, Mode::empty())?;
    Ok(Dir::from_std_file(opened.into()))
}

pub fn too_many_links() -> io::Error {
    rustix::io::Errno::LOOP.into()
}

/// The file gets `mode`, less the umask.
pub fn create_new(path: &Path, mode: u32) -> io::Result<File> {
    let mut options = File::options();
    options.write(true).create_new(true).mode(mode).open(path)
}

pub fn check_write_access(path: &Path) -> io::Result<()> {
    Ok(accessat(CWD, path, Access::WRITE_OK, AtFlags::EACCESS)?)
}

pub fn mode(file: &Metadata) -> u32 {
    file.mode()
}

pub fn set_mode(file: &File, mode: u32) -> io::Result<()> {
    file.set_permissions(Permissions::from_mode(mode))
}

/// The mode comes last: with an ACL its group bits are the mask, which alone would admit the group.
pub fn copy_attributes(from: &File, to: &File, mode: u32) -> io::Result<()> {
    let (old, new) = (from.metadata()?, to.metadata()?);
    if (old.uid(), old.gid()) != (new.uid(), new.gid()) {
        fchown(to, Some(old.uid()), Some(old.gid()))?;
    }
    copy_extended_attributes(from, to)?;
    set_mode(to, mode)
}

/// On Linux the ACL is one of them.
#[cfg(not(target_os = "macos"))]
fn copy_extended_attributes(from: &File, to: &File) -> io::Result<()> {
    use rustix::fs::{XattrFlags, fgetxattr, flistxattr, fremovexattr, fsetxattr};
    use rustix::io::Errno;

    /// The kernel's limit on a value, and on the list of names.
    const MAX_BYTES: usize = 64 << 10;
    /// These vouch for the old contents, and any write ends them.
    const OF_CONTENTS: [&[u8]; 3] = [b"security.capability", b"security.ima", b"security.evm"];

    let attributes = |file: &File| -> io::Result<Vec<(Vec<u8>, Vec<u8>)>> {
        let (mut names, mut value) = (vec![0; MAX_BYTES], vec![0; MAX_BYTES]);
        let length = match flistxattr(file, &mut names[..]) {
            Err(Errno::NOTSUP) => 0,
            listed => listed?,
        };
        let mut found = Vec::new();
        for name in names[..length].split(|&byte| byte == 0) {
            if !name.is_empty() && !OF_CONTENTS.contains(&name) {
                let length = fgetxattr(file, name, &mut value[..])?;
                found.push((name.to_vec(), value[..length].to_vec()));
            }
        }
        Ok(found)
    };
    // A new file may have got an ACL from its folder, and a label from the system.
    let (wanted, inherited) = (attributes(from)?, attributes(to)?);
    for (name, _) in &inherited {
        if !wanted.iter().any(|(kept, _)| kept == name) {
            fremovexattr(to, &name[..])?;
        }
    }
    for (name, value) in wanted.iter().filter(|one| !inherited.contains(one)) {
        fsetxattr(to, &name[..], value, XattrFlags::empty())?;
    }
    Ok(())
}

#[cfg(target_os = "macos")]
#[allow(unsafe_code)]
fn copy_extended_attributes(from: &File, to: &File) -> io::Result<()> {
    use std::os::fd::AsRawFd;

    let (from, to) = (from.as_raw_fd(), to.as_raw_fd());
    let what = libc::COPYFILE_ACL | libc::COPYFILE_XATTR;
    // SAFETY: both descriptors are open, and a null state asks for the defaults.
    match unsafe { libc::fcopyfile(from, to, std::ptr::null_mut(), what) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}
