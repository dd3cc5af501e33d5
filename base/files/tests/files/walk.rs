//! What each kind of walk gives.

use std::fs;
use std::os::unix::fs::symlink;

use sno_files::Walk;

#[test]
fn each_walk_leaves_out_its_own_share_and_none_waits_for_a_fifo() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("root");
    for (path, text) in [
        ("../.git/info/exclude", "outer"),
        (".gitignore", "inner"),
        ("build/CACHEDIR.TAG", ""),
        ("inner", ""),
        ("node_modules/a", ""),
        ("outer", ""),
        ("piped/a", ""),
    ] {
        fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        fs::write(root.join(path), text).unwrap();
    }
    symlink("piped", root.join("link")).unwrap();
    let mkfifo = std::process::Command::new("mkfifo")
        .arg(root.join("piped/.gitignore"))
        .status();
    assert!(mkfifo.unwrap().success());

    let paths = |walk: Walk| {
        let paths = walk.map(|entry| entry.path.display().to_string());
        paths.collect::<Vec<_>>().join(" ")
    };
    assert_eq!(
        paths(Walk::all(&root)),
        ".gitignore build build/CACHEDIR.TAG inner link node_modules node_modules/a outer piped \
         piped/.gitignore piped/a"
    );
    assert_eq!(
        paths(Walk::visible(&root)),
        "build build/CACHEDIR.TAG node_modules node_modules/a outer piped piped/a"
    );
    assert_eq!(paths(Walk::project(&root)), "build piped piped/a");
}

#[test]
fn a_folder_that_cannot_be_listed_is_told() {
    let folder = tempfile::tempdir().unwrap();
    let gone = folder.path().join("a");
    fs::create_dir(&gone).unwrap();
    fs::write(folder.path().join("b"), "").unwrap();
    let mut walk = Walk::all(folder.path());
    walk.next();
    fs::remove_dir(&gone).unwrap();
    assert_eq!(walk.by_ref().count(), 1);
    assert_eq!(walk.into_failure().unwrap().0, gone);
}
