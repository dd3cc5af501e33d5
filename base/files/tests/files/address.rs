//! The spellings by which clients name a path.

use std::fs;

use sno_files::address::{AddressError, file_uri, local_folder, local_path};
use sno_platform::fs::path_from_bytes;

#[track_caller]
fn check(expected: &str, addresses: &[&str]) {
    for address in addresses {
        let path = local_path(address).unwrap();
        assert_eq!(path.to_str(), Some(expected), "{address}");
    }
}

#[test]
fn every_spelling_of_a_local_path_is_taken() {
    check(
        "/home/a b",
        &[
            "/home/a b",
            "//home/a b//",
            "file:/home/a%20b",
            "file:///home/a b/",
            "FILE:///home/a%20b",
            "file:////home/a%20b",
            "file://LocalHost/home/a%20b",
            "file://wsl.localhost/Ubuntu-22.04/home/a%20b",
            "file:////wsl.localhost/Ubuntu/home/a%20b",
            "file://wsl$/Ubuntu/home/a%20b",
            "file://WSL%24/Ubuntu/home/a%20b/",
            r"file://\\wsl$\Ubuntu\home\a b",
            "//wsl.localhost/Ubuntu/home/a b",
            r"\\wsl$\Ubuntu\home\a b",
            r"\\wsl.localhost\Ubuntu\home\a b\",
            r"\\?\UNC\wsl.localhost\Ubuntu\home\a b",
            "vscode-remote://wsl+Ubuntu/home/a%20b",
            "vscode-remote://wsl%2Bubuntu/home/a%20b",
        ],
    );
    check("/a%20b", &["/a%20b", "file:///a%2520b"]);
    check("/100%/c#", &["/100%/c#", "file:///100%/c#"]);
    check(r"/a\b:c", &[r"/a\b:c", "file:///a%5Cb%3Ac"]);
    check("/", &["/", "file:///", r"\\wsl$\Ubuntu"]);
}

#[test]
fn a_drive_is_where_wsl_mounts_it() {
    check(
        "/mnt/c/x/y",
        &[
            r"C:\x\y",
            "c:/x/y/",
            "/c:/x/y",
            r"\\?\C:\x\y",
            "file:///c%3A/x/y",
            "file:///C|/x/y",
            r"file://C:\x\y",
            "file:c:/x/y",
        ],
    );
}

#[test]
fn any_other_address_says_why_it_is_not_local() {
    let host = |name: &str| AddressError::OtherHost(name.into());
    let scheme = |name: &str| AddressError::OtherScheme(name.into());
    for (address, why) in [
        ("", AddressError::Relative),
        ("src/a.sno", AddressError::Relative),
        ("file:a.sno", AddressError::Relative),
        ("file://", AddressError::Relative),
        ("file://build/x", host("build")),
        ("file://localhost.example/x", host("localhost.example")),
        (r"\\nas\share", host("nas")),
        ("vscode-remote://ssh-remote%2Bb/x", host("ssh-remote+b")),
        ("untitled:Untitled-1", scheme("untitled")),
    ] {
        assert_eq!(local_path(address), Err(why), "{address}");
    }
}

#[test]
fn a_path_comes_back_from_its_uri() {
    let path = path_from_bytes(b"/a b/%41#?\\\xff.sno".to_vec());
    assert_eq!(file_uri(&path), "file:///a%20b/%2541%23%3F%5C%FF.sno");
    assert_eq!(local_path(&file_uri(&path)), Ok(path));
}

#[test]
fn a_folder_is_read_the_other_way_if_only_that_exists() {
    let folder = tempfile::tempdir().unwrap();
    let top = folder.path().display();
    for name in ["a b", "c%20d", "e f", "e%20f"] {
        fs::create_dir(folder.path().join(name)).unwrap();
    }
    for (address, name) in [
        (format!("{top}/a%20b"), "a b"),
        (format!("file://{top}/c%20d"), "c%20d"),
        (format!("{top}/e%20f"), "e%20f"),
        (format!("file://{top}/e%20f"), "e f"),
    ] {
        assert_eq!(local_folder(&address), Ok(folder.path().join(name)));
    }
}
