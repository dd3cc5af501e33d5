//! No path leads out of a root.

use std::fs;
use std::os::unix::fs::symlink;

use sno_files::Root;
use tempfile::TempDir;

/// A root named `project`, beside `project-secrets`, whose name starts the same way.
fn project() -> (TempDir, Root) {
    let folder = tempfile::tempdir().unwrap();
    let at = |path: &str| folder.path().join(path);
    fs::create_dir_all(at("project/src")).unwrap();
    fs::create_dir(at("project-secrets")).unwrap();
    fs::write(at("project/src/a.sno"), "main = 1").unwrap();
    fs::write(at("project-secrets/key"), "secret").unwrap();
    symlink("src/a.sno", at("project/inward")).unwrap();
    symlink("../project-secrets", at("project/outward")).unwrap();
    symlink("../project-secrets/missing", at("project/dangling")).unwrap();
    symlink("loop", at("project/loop")).unwrap();
    let root = Root::new(at("project")).unwrap();
    (folder, root)
}

fn refusal(root: &Root, path: &str) -> &'static str {
    root.read(path, 1 << 20).unwrap_err().code().as_str()
}

#[test]
fn every_spelling_of_a_file_inside_is_read() {
    let (_folder, root) = project();
    let real = root.path().join("src/a.sno");
    let spellings = [
        "./src//a.sno",
        "src/../src/a.sno",
        "inward",
        "../project/inward",
    ];
    for path in spellings.into_iter().chain(real.to_str()) {
        let expected = (real.clone(), b"main = 1".to_vec());
        assert_eq!(root.read(path, 8).unwrap(), expected, "{path}");
    }
}

#[test]
fn a_path_outside_is_refused_alike_whether_or_not_it_exists() {
    let (folder, root) = project();
    let absolute = folder.path().join("project-secrets/key");
    for path in [
        "../project-secrets/key",
        "../project-secrets/missing",
        "missing/../../project-secrets/key",
        "outward/key",
        "outward/../project-secrets/key",
        "dangling",
        absolute.to_str().unwrap(),
    ] {
        assert_eq!(refusal(&root, path), "path_outside_root", "{path}");
    }
}

#[test]
fn only_regular_files_of_a_modest_size_are_read() {
    let (_folder, root) = project();
    let mkfifo = std::process::Command::new("mkfifo")
        .arg(root.path().join("fifo"))
        .status();
    assert!(mkfifo.unwrap().success());
    let huge = fs::File::create(root.path().join("huge")).unwrap();
    huge.set_len(1 << 30).unwrap();

    assert_eq!(refusal(&root, "fifo"), "not_a_file");
    assert_eq!(refusal(&root, "src"), "not_a_file");
    assert_eq!(refusal(&root, ""), "not_a_file");
    assert_eq!(refusal(&root, "huge"), "file_too_large");
    assert_eq!(refusal(&root, "src/b.sno"), "not_found");
    assert_eq!(refusal(&root, "loop"), "io_error");
    assert_eq!(refusal(&root, "a\0b"), "io_error");
    assert_eq!(refusal(&Root::new("/dev").unwrap(), "zero"), "not_a_file");
}

#[test]
fn a_root_that_has_become_a_link_leads_nowhere() {
    let (folder, root) = project();
    fs::rename(root.path(), folder.path().join("moved")).unwrap();
    symlink("project-secrets", root.path()).unwrap();
    assert_eq!(refusal(&root, "key"), "not_found");
}
