//! Git's work trees, and a root whose path comes to lead to another folder.

use std::fs;
use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

use serde_json::json;
use sno_tests::Fixture;

use crate::all_text::left_out;
use crate::{about, assert_holds, client_at, files_in_both, found, list};

fn git(fixture: &Fixture, folder: &Path, arguments: &str) {
    let settings = "-c user.name=a -c user.email=a@example.com -c protocol.file.allow=always";
    let mut git = fixture.other_command("git");
    git.args(settings.split(' ')).args(arguments.split(' '));
    sno_tests::commands::run(git.current_dir(folder)).succeeded();
}

fn commit(fixture: &Fixture, folder: &Path, file: &str) {
    fixture.write(folder.join(file), "quokka");
    for arguments in ["init -q", "add .", "commit -qm first"] {
        git(fixture, folder, arguments);
    }
}

#[test]
fn a_worktree_is_no_copy_and_other_repositories_are_searched() {
    let fixture = Fixture::new();
    let root = fixture.root();
    commit(&fixture, root, "a.c");
    commit(&fixture, &root.join("nested"), "b.c");
    commit(&fixture, &fixture.folder().join("library"), "c.c");
    // Its git folder is then in one named `worktrees`, as a work tree's is.
    git(&fixture, root, "submodule add -q ../library worktrees/sub");
    let mut client = fixture.mcp();
    let own = ["a.c", "nested/b.c", "worktrees/sub/c.c"];
    assert_eq!(files_in_both(&mut client, "quokka"), own);

    git(&fixture, root, "worktree add -q trees/feature");
    assert_eq!(files_in_both(&mut client, "quokka"), own);
    let said = json!({"reason": "worktree", "count": 1, "example": "trees/feature/"});
    assert!(list(&left_out(&mut client)).contains(&said));
    fs::remove_file(root.join("trees/feature/.git")).unwrap();
    assert_eq!(files_in_both(&mut client, "quokka").len(), 4);
}

#[test]
fn a_worktree_as_the_root_follows_its_repository_s_exclude_file() {
    let fixture = Fixture::new();
    commit(&fixture, fixture.root(), "a.c");
    git(&fixture, fixture.root(), "worktree add -q ../linked");
    let linked = fixture.folder().join("linked");
    fixture.write(linked.join("local.c"), "quokka");
    let mut client = client_at(&fixture, &linked);
    let absolute = fs::read_to_string(linked.join(".git")).unwrap();
    let main = fixture.root().file_name().unwrap().display();
    let relative = format!("gitdir: ../{main}/.git/worktrees/linked\r\n");
    for pointer in [absolute, relative] {
        fixture.write(linked.join(".git"), pointer);
        fixture.write(".git/info/exclude", "/local.c\n");
        assert_eq!(files_in_both(&mut client, "quokka"), ["a.c"]);
        fixture.write(".git/info/exclude", "");
        assert_eq!(files_in_both(&mut client, "quokka"), ["a.c", "local.c"]);
    }
}

#[test]
fn a_root_that_is_replaced_is_read_afresh_at_the_next_call() {
    for moved in ["top", "top/parent", "top/parent/app"] {
        let fixture = Fixture::new();
        fixture.configure("[rag]\nwatch = true");
        let at = |path: &str| fixture.folder().join(path);
        let write =
            |name: &str| fixture.write(at("top/parent/app/src/a.sno"), format!("{name} = 1"));
        write("apple");
        let mut client = client_at(&fixture, &at("top/parent/app"));
        let expect = |client: &mut _, name: &str| {
            // Once the times have settled, only events tell of a change.
            for pause in [0, 60, 0] {
                sleep(Duration::from_millis(pause));
                assert_eq!(files_in_both(client, name), ["src/a.sno"], "{moved}");
            }
            assert_holds(&about(client, "file_summary", "src/a.sno").text, &[name]);
        };
        expect(&mut client, "apple");
        fs::rename(at(moved), at("first")).unwrap();
        write("pear");
        expect(&mut client, "pear");
        write("plum");
        expect(&mut client, "plum");

        // Only one index sees this folder come and go, and the two share their watches.
        fs::rename(at(moved), at("second")).unwrap();
        write("fig");
        assert_eq!(found(&mut client, "fig"), ["src/a.sno:1"]);
        fs::rename(at(moved), at("third")).unwrap();
        fs::rename(at("second"), at(moved)).unwrap();
        write("lime");
        expect(&mut client, "lime");
    }
}

#[test]
fn a_repository_inside_the_root_follows_its_own_exclude_file() {
    let fixture = Fixture::new();
    let root = fixture.root();
    commit(&fixture, root, "a.c");
    commit(&fixture, &fixture.folder().join("library"), "b.c");
    git(&fixture, root, "submodule add -q ../library sub");
    fixture.write("sub/scratch.c", "quokka");
    let mut client = fixture.mcp();
    // Once the times have settled, nothing but the file's own stamp tells of the edit.
    for _ in 0..3 {
        sleep(Duration::from_millis(60));
        assert_eq!(files_in_both(&mut client, "quokka").len(), 3);
    }
    fixture.write(".git/modules/sub/info/exclude", "/scratch.c\na.c\n");
    assert_eq!(files_in_both(&mut client, "quokka"), ["a.c", "sub/b.c"]);
}
