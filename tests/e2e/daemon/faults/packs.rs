//! Installed packs and search indexes, on disks that fail.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use sno_tests::{Fixture, eventually};

use super::disks::{ReadOnlyHome, with_room_for};
use super::interrupt::{Course, snapshot};
use crate::{assert_holds, finish};

const INSTALL: &str = "rag install --pack new";
const RECORD: &str = "models/embed/current/installed.json";

fn sno(mut sno: Command, arguments: &str) -> (i32, String) {
    finish(sno.args(arguments.split(' ')))
}

/// The pack `old`, of one chunk, is installed. The pack `new` has two.
fn with_a_pack() -> Fixture {
    let fixture = Fixture::new();
    let succeed = |arguments| assert_eq!(sno(fixture.command("sno"), arguments).0, 0);
    fixture.write("know/a.md", "# Quokka care");
    succeed("build-index know --out old");
    fixture.write("know/b.md", "# Wombat care");
    succeed("build-index know --out new");
    succeed("rag install --pack old");
    fixture
}

#[track_caller]
fn usable_chunks(command: Command) -> Value {
    let (status, said) = sno(command, "rag status --json");
    assert_eq!(status, 0, "{said}");
    serde_json::from_str::<Value>(&said).unwrap()["pack"]["chunks"].take()
}

#[test]
fn a_pack_is_the_old_or_the_new_wherever_the_change_over_stops() {
    let fixture = with_a_pack();
    Course::record(&fixture, INSTALL, "rename|symlink").interrupt(|succeeded, case| {
        let chunks = usable_chunks(fixture.command("sno"));
        assert!(
            chunks == 2 || (chunks == 1 && !succeeded),
            "{chunks} after {case}"
        );
    });
    assert_eq!(sno(fixture.command("sno"), INSTALL).0, 0);
    assert_eq!(usable_chunks(fixture.command("sno")), 2);
}

#[test]
fn on_a_full_or_read_only_disk_the_old_pack_stays_and_search_works() {
    let fixture = with_a_pack();
    fixture.write("a.sno", "numbat = 1");
    let check = |command: &dyn Fn() -> Command| {
        assert_holds(&sno(command(), INSTALL).1, "io_error");
        assert_eq!(usable_chunks(command()), 1);
        assert_holds(
            &sno(command(), "rag search --scope sno numbat").1,
            "numbat : Int",
        );
    };
    check(&|| with_room_for(0, &fixture, "sno"));
    let home = ReadOnlyHome::of(&fixture);
    check(&|| home.command("sno"));
}

#[test]
fn an_installation_of_a_newer_format_is_not_replaced() {
    let fixture = with_a_pack();
    fixture.write(fixture.home().join(RECORD), r#"{"format_version": 2}"#);
    let before = snapshot(&fixture);
    for command in [INSTALL, "rag update"] {
        assert_holds(&sno(fixture.command("sno"), command).1, "newer_format");
    }
    assert!(snapshot(&fixture) == before);
}

#[test]
fn an_index_that_a_newer_daemon_takes_over_is_left_to_it() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    let mut add_and_search = |name: &str| {
        fixture.write(format!("{name}.sno"), format!("{name} = 1"));
        let found = client.call("search_unified", json!({"query": name, "scopes": ["sno"]}));
        let found = found.ok().text;
        assert_holds(&found, &format!("{name} : Int"));
        found
    };
    add_and_search("quokka");
    let folder = eventually("the index is stored", || {
        fs::read_dir(fixture.home().join("rag-index"))
            .ok()?
            .next()?
            .ok()
    });
    let file = folder.path().join("index.sqlite");
    rusqlite::Connection::open(&file)
        .unwrap()
        .execute_batch("DROP TABLE files; PRAGMA user_version = 99")
        .unwrap();
    let newer = fs::read(&file).unwrap();
    assert_holds(&add_and_search("numbat"), "format 99");
    assert!(fs::read(file).unwrap() == newer);
}
