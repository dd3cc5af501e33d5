//! Files and folders: who may use them, which one a name leads to, and links.

mod attributes;
mod open;
mod status;

use std::ffi::OsString;
use std::fs::{self, DirBuilder, File, Metadata, OpenOptions, Permissions};
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{
    DirBuilderExt, FileExt, FileTypeExt, MetadataExt, OpenOptionsExt, PermissionsExt,
};
use std::path::{Path, PathBuf};

use rustix::fs::{Access, AtFlags, CWD, RenameFlags};

pub use attributes::copy_attributes;
pub use open::{create_new, never_wait, open_root, open_unfollowed, too_many_links};
pub use status::{
    EVENTS_ARE_PROMPT, FileId, Revision, Status, StatusReader, change_time, has_other_names,
    is_on_local_disk, status, status_of_target,
};

/// Makes a folder, and any that are missing on the way, for this user only.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Options under which a new file is for this user only.
pub fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.mode(0o600);
    options
}

/// Whether it is this user's, and nobody else has any right to it.
pub fn is_private(found: &Metadata) -> bool {
    is_own(found) && !is_open_to_others(found)
}

pub fn is_own(found: &Metadata) -> bool {
    found.uid() == crate::user::id()
}

/// Whether anyone but its owner has some right to it.
pub fn is_open_to_others(found: &Metadata) -> bool {
    found.mode() & 0o077 != 0
}

pub fn is_writable_by_all(found: &Metadata) -> bool {
    found.mode() & 0o002 != 0
}

pub fn is_program(found: &Metadata) -> bool {
    found.is_file() && found.mode() & 0o111 != 0
}

pub fn is_socket(found: &Metadata) -> bool {
    found.file_type().is_socket()
}

pub fn mode(found: &Metadata) -> u32 {
    found.mode()
}

/// Sets permission bits as `chmod` takes them.
pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}

pub fn set_file_mode(file: &File, mode: u32) -> io::Result<()> {
    file.set_permissions(Permissions::from_mode(mode))
}

/// Asks whether this user could write there, without trying. The error says why not.
pub fn check_write_access(path: &Path) -> io::Result<()> {
    Ok(rustix::fs::access(path, Access::WRITE_OK)?)
}

/// The same, counting any rights that this process has beyond its user's.
pub fn check_effective_write_access(path: &Path) -> io::Result<()> {
    Ok(rustix::fs::accessat(
        CWD,
        path,
        Access::WRITE_OK,
        AtFlags::EACCESS,
    )?)
}

pub fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// Swaps two files or folders in one step, so that neither name is ever missing.
pub fn exchange(one: &Path, other: &Path) -> io::Result<()> {
    rustix::fs::renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE)?;
    Ok(())
}

/// Writes over the start of a file, wherever its cursor is.
pub fn write_at_start(file: &File, bytes: &[u8]) -> io::Result<()> {
    file.write_all_at(bytes, 0)
}

/// The reverse of [`std::ffi::OsStr::as_encoded_bytes`].
pub fn path_from_bytes(bytes: Vec<u8>) -> PathBuf {
    OsString::from_vec(bytes).into()
}
