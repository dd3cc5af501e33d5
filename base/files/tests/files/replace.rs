//! Only a file's contents change.
#![cfg(target_os = "linux")]

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::path::Path;

use rustix::fs::{XattrFlags, getxattr, setxattr};
use sno_files::{replace, replace_if_unchanged, write_backup};

const ACL: &str = "system.posix_acl_access";
const NOBODY: u32 = 65534;

/// `user::rw-,user:nobody:rw-,group::r--,mask::rw-,other::---`, as `linux/posix_acl_xattr.h` has it.
fn acl() -> Vec<u8> {
    let entries = [
        (1, 6, !0),
        (2, 6, NOBODY),
        (4, 4, !0),
        (0x10, 6, !0),
        (0x20, 0, !0),
    ];
    let entry = |(tag, rights, id): (u8, u8, u32)| [[tag, 0, rights, 0], id.to_le_bytes()].concat();
    [vec![2, 0, 0, 0], entries.map(entry).concat()].concat()
}

fn set(path: &Path, name: &str, value: &[u8]) {
    setxattr(path, name, value, XattrFlags::empty()).unwrap();
}

/// All that must stay.
fn attributes(path: &Path) -> (u32, u32, u32, [Option<Vec<u8>>; 2]) {
    let get = |name| {
        let mut value = [0; 256];
        let length = getxattr(path, name, &mut value[..]).ok()?;
        Some(value[..length].to_vec())
    };
    let file = path.metadata().unwrap();
    (
        file.uid(),
        file.gid(),
        file.mode(),
        [ACL, "user.note"].map(get),
    )
}

#[test]
fn the_acl_other_attributes_and_links_stay() {
    for has_twin in [false, true] {
        let folder = tempfile::tempdir().unwrap();
        let [file, twin, link, backup] =
            ["a", "twin", "link", "backup"].map(|name| folder.path().join(name));
        fs::write(&file, "the old text").unwrap();
        set(&file, ACL, &acl());
        set(&file, "user.note", b"mine");
        symlink("a", &link).unwrap();
        if has_twin {
            fs::hard_link(&file, &twin).unwrap();
        }
        let before = attributes(&file);
        for text in ["a text that is longer", "short"] {
            replace(&link, text.as_bytes(), 0o666).unwrap();
            assert_eq!(
                fs::read_to_string(if has_twin { &twin } else { &file }).unwrap(),
                text
            );
            assert_eq!(attributes(&file), before);
        }
        assert!(link.is_symlink());
        assert_eq!(
            folder.path().read_dir().unwrap().count(),
            2 + usize::from(has_twin)
        );
        write_backup(&link, &backup, b"copy").unwrap();
        assert_eq!(attributes(&backup), before);
    }
}

#[test]
fn a_file_without_an_acl_does_not_get_its_folders() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a");
    fs::write(&file, "old").unwrap();
    set(folder.path(), "system.posix_acl_default", &acl());
    let before = attributes(&file);
    replace(&file, b"new", 0o666).unwrap();
    assert_eq!(attributes(&file), before);
}

#[test]
fn a_program_becomes_executable_and_a_changed_file_is_left() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a");
    fs::write(&file, "theirs").unwrap();
    fs::set_permissions(&file, Permissions::from_mode(0o640)).unwrap();
    replace_if_unchanged(&file, b"old", b"new").unwrap_err();
    assert_eq!(fs::read(&file).unwrap(), b"theirs");
    replace(&file, b"code", 0o777).unwrap();
    assert_eq!(file.metadata().unwrap().mode() & 0o777, 0o750);
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
#[ignore = "needs root, to act as another user"]
fn another_user_who_may_write_does_not_become_the_owner() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a");
    fs::write(&file, "old").unwrap();
    chown(&file, Some(1234), Some(1234)).unwrap();
    set(&file, ACL, &acl());
    let before = attributes(&file);
    replace(&file, b"root's", 0o666).unwrap();
    assert_eq!(attributes(&file), before);
    for (folder_mode, text) in [(0o777, "one"), (0o755, "two")] {
        fs::set_permissions(folder.path(), Permissions::from_mode(folder_mode)).unwrap();
        std::thread::scope(|scope| {
            scope.spawn(|| {
                rustix::thread::set_thread_uid(rustix::process::Uid::from_raw(NOBODY)).unwrap();
                replace(&file, text.as_bytes(), 0o666).unwrap();
            });
        });
        assert_eq!(fs::read_to_string(&file).unwrap(), text);
        assert_eq!(attributes(&file), before);
    }
}

#[test]
fn our_own_files_take_the_place_of_a_link_or_of_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let [target, link] = ["target", "link"].map(|name| folder.path().join(name));
    sno_files::create_whole(&target, b"first", 0o600).unwrap();
    let second = sno_files::create_whole(&target, b"second", 0o600);
    assert_eq!(
        second.unwrap_err().kind(),
        std::io::ErrorKind::AlreadyExists
    );
    symlink(&target, &link).unwrap();
    sno_files::replace_entry(&link, b"new", 0o700).unwrap();
    assert_eq!(fs::read(&target).unwrap(), b"first");
    assert_eq!(fs::read(&link).unwrap(), b"new");
    assert_eq!(link.metadata().unwrap().mode() & 0o777, 0o700);
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}
