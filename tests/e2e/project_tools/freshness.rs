//! The index is current after every edit, with no waiting, and leaves out what git ignores.

use std::fs;
use std::process::Command;

use serde_json::json;
use sno_tests::Fixture;

use crate::{about, assert_holds, client_at, found};

const NOWHERE: [&str; 0] = [];

#[test]
fn an_edit_that_keeps_the_size_and_the_time_is_seen_at_once() {
    let fixture = Fixture::new();
    let path = fixture.write("src/a.rs", "");
    let time = path.metadata().unwrap().modified().unwrap();
    let mut client = fixture.mcp();
    for round in 100..200 {
        fixture.write("src/a.rs", format!("fn name_{round}() {{}}"));
        fs::File::open(&path).unwrap().set_modified(time).unwrap();
        let name = format!("name_{round}");
        assert_eq!(found(&mut client, &name), ["src/a.rs:1"]);
        assert_holds(
            &about(&mut client, "file_summary", "src/a.rs").text,
            &[&name],
        );
    }
}

#[test]
fn files_and_folders_may_come_move_and_go() {
    let fixture = Fixture::new();
    let inside = |path: &str| fixture.root().join(path);
    let mut client = fixture.mcp();
    let mut expect = |places: &[&str]| assert_eq!(found(&mut client, "marker"), places);
    expect(&[]);
    fixture.write("a/b/c.sno", "marker = 1");
    expect(&["a/b/c.sno:1"]);
    fs::rename(inside("a"), inside("x")).unwrap();
    expect(&["x/b/c.sno:1"]);
    fixture.write("x/b/c.sno", "\nmarker = 1");
    expect(&["x/b/c.sno:2"]);
    // As editors save.
    fs::rename(
        fixture.write("x/b/.c.tmp", "\n\nmarker = 1"),
        inside("x/b/c.sno"),
    )
    .unwrap();
    expect(&["x/b/c.sno:3"]);
    fs::remove_file(inside("x/b/c.sno")).unwrap();
    expect(&[]);
    fs::remove_dir_all(inside("x")).unwrap();
    fixture.write("x/b/c.sno", "marker = 1");
    expect(&["x/b/c.sno:1"]);
    fs::rename(fixture.root(), fixture.folder().join("old")).unwrap();
    expect(&[]);
    fixture.write("new.sno", "marker = 1");
    expect(&["new.sno:1"]);
}

#[test]
fn an_edit_after_a_flood_of_others_is_seen() {
    let fixture = Fixture::new();
    fixture.write("a.rs", "");
    let mut client = fixture.mcp();
    assert_eq!(found(&mut client, "marker"), NOWHERE);
    // More events than Linux queues by default.
    for round in 0..20_000 {
        fs::File::create(fixture.root().join(format!("{}.log", round % 2))).unwrap();
    }
    fixture.write("a.rs", "fn marker() {}");
    assert_eq!(found(&mut client, "marker"), ["a.rs:1"]);
}

#[test]
fn counts_and_manifests_follow_edits() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    for (name, tests) in [("first", 1), ("second", 3)] {
        fixture.write("Cargo.toml", format!("[package]\nname = \"{name}\""));
        fixture.write("src/lib.rs", "#[test]\nfn t() {}\n".repeat(tests));
        let overview = client.call("project_overview", json!({})).ok().structured;
        assert_eq!(
            overview["crates"],
            json!([{"name": name, "lines": 2 * tests, "tests": tests}])
        );
    }
}

#[test]
fn ignore_rules_hold_from_the_moment_they_are_written() {
    let fixture = Fixture::new();
    for path in [
        "out/a.rs",
        "src/b.gen.rs",
        "src/c.gen.rs",
        ".hidden/d.rs",
        "node_modules/e.js",
        "build/f.rs",
    ] {
        fixture.write(path, "// marker");
    }
    fixture.write("build/CACHEDIR.TAG", "");
    let mut client = fixture.mcp();
    assert_eq!(found(&mut client, "marker").len(), 3);
    fixture.write(".gitignore", "\u{FEFF}/out/\r\n*.gen.rs\r\n");
    assert_eq!(found(&mut client, "marker"), NOWHERE);
    fixture.write("src/new.gen.rs", "// marker");
    fixture.write("src/.gitignore", "!c.gen.rs");
    assert_eq!(found(&mut client, "marker"), ["src/c.gen.rs:1"]);
    // An ignored file can still be asked for by name.
    about(&mut client, "file_summary", "out/a.rs");
    fs::remove_file(fixture.root().join(".gitignore")).unwrap();
    assert_eq!(found(&mut client, "marker").len(), 4);
}

#[test]
fn the_files_are_those_that_git_lists() {
    let fixture = Fixture::new();
    let root = fixture.root().join("part");
    let git = |arguments: &[&str]| {
        let mut git = Command::new("git");
        git.args(arguments)
            .current_dir(&root)
            .env("HOME", fixture.user_home());
        let output = git.output().expect("git is installed");
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    for folder in ["", "a/", "a/gen/", "gen/", "doc/x/y/", "keep/", "my dir/"] {
        for name in ["main.rs", "tmp1.rs", "local.rs", "#odd.rs", "top.rs"] {
            fixture.write(format!("part/{folder}{name}"), "");
        }
    }
    git(&["init", "-q", ".."]);
    fixture.write(".git/info/exclude", "local.rs\n");
    fixture.write(".gitignore", "tmp[0-9].rs\n/part/gen\n");
    fixture.write(
        "part/.gitignore",
        "# note\n/top.rs\ndoc/**/main.rs\n\\#odd.rs\nkeep/*\n!keep/tmp1.rs\nmy dir/\n",
    );
    fixture.write("part/a/.gitignore", "!local.rs\ngen/\n!gen/main.rs\n");
    let listed = git(&["ls-files", "--others", "--exclude-standard", "*.rs"]);
    let mut walked: Vec<String> = sno_files::Walk::project(&root)
        .files()
        .map(|it| it.display().to_string())
        .collect();
    walked.sort();
    assert_eq!(walked, listed.lines().collect::<Vec<_>>());

    let mut client = client_at(&fixture, &root);
    let mut files = || client.call("project_overview", json!({})).structured["files"].clone();
    assert_eq!(files(), walked.len());
    fixture.write(".git/info/exclude", "local.rs\nmain.rs\n");
    assert_eq!(files(), walked.len() - 2);
}

#[test]
fn an_edit_through_a_hard_link_elsewhere_is_seen() {
    let fixture = Fixture::new();
    let [early, late] = ["early", "late"].map(|name| fixture.folder().join(name));
    fs::hard_link(fixture.write("a.sno", "old = 1"), &early).unwrap();
    let second = fixture.write("b.sno", "old = 2");
    let mut client = fixture.mcp();
    assert_eq!(found(&mut client, "old").len(), 2);
    fs::write(early, "apple = 1").unwrap();
    assert_eq!(found(&mut client, "apple"), ["a.sno:1"]);
    fs::hard_link(second, &late).unwrap();
    fs::write(late, "pear = 1").unwrap();
    sno_tests::eventually("the edit is seen", || found(&mut client, "pear").pop());
}
