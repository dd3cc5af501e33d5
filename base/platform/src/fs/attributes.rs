//! Giving one file the owner, mode, ACL and other attributes of another.

use std::fs::File;
use std::io;
use std::os::unix::fs::{MetadataExt, fchown};

use super::set_file_mode;

/// The mode comes last: with an ACL its group bits are the mask, which alone would admit the group.
pub fn copy_attributes(from: &File, to: &File, mode: u32) -> io::Result<()> {
    let (old, new) = (from.metadata()?, to.metadata()?);
    if (old.uid(), old.gid()) != (new.uid(), new.gid()) {
        fchown(to, Some(old.uid()), Some(old.gid()))?;
    }
    copy_extended_attributes(from, to)?;
    set_file_mode(to, mode)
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
