//! Opening what others may have put there: a FIFO, a terminal or a symbolic link.

use std::fs::File;
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use cap_std::fs::{Dir, OpenOptionsExt as _};
use rustix::fs::{Mode, OFlags};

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
