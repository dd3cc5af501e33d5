//! Stored machine code and compiled files: rebuilt when in doubt, and never another build's.

use std::fs;
use std::process::Command;
use std::time::Duration;

use rusqlite::Connection;
use serde_json::{Value, json};
use sno_tests::{Client, Fixture};

use super::disks::copy_program;
use crate::{finish, kill_daemon};

const DATABASE: &str = "cache/machine-code.sqlite";

/// This needs a worker, and stores machine code if it can.
#[track_caller]
pub fn assert_runs_machine_code(client: &mut Client) {
    let arguments = json!({"code": "main = sleep 1; 6 * 7", "timeout_sec": 300});
    assert_eq!(client.call("run", arguments).ok().text, "42");
}

fn program(number: u64) -> Value {
    json!({"code": format!("main = sleep 1; {number}"), "timeout_sec": 300})
}

#[track_caller]
fn run(client: &mut Client, number: u64) {
    assert_eq!(
        client.call("run", program(number)).ok().text,
        number.to_string()
    );
}

fn rule(number: u64) -> Value {
    json!({"code": format!("rule_hot : Int -> Bool\nrule_hot t = t > {number}"), "target": "wasm"})
}

fn compile(client: &mut Client, number: u64) -> Value {
    client.call("sno_compile", rule(number)).ok().structured
}

fn database(fixture: &Fixture) -> Connection {
    Connection::open(fixture.home().join(DATABASE)).unwrap()
}

/// Moves what the write-ahead log holds into the file itself.
pub fn settle(fixture: &Fixture) {
    database(fixture)
        .execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")
        .unwrap();
}

/// Each compilation stores a row with a new number, so this tells how many there have been.
fn compilations(fixture: &Fixture) -> i64 {
    database(fixture)
        .query_row("SELECT max(rowid) FROM code", [], |row| row.get(0))
        .unwrap()
}

#[test]
fn only_the_build_that_stored_code_loads_it() {
    let fixture = Fixture::new();
    let snod = fixture.folder().join("snod");
    // Under this name, the program is the daemon.
    copy_program("sno", &snod);
    let start_and_work = || {
        let mut client = Client::spawn(fixture.other_command(&snod).arg("--stdio")).initialized();
        run(&mut client, 1);
        let was_cached = compile(&mut client, 1)["cached"] == true;
        client.close_input();
        client.wait();
        (compilations(&fixture), was_cached)
    };
    assert_eq!(start_and_work(), (1, false));
    assert_eq!(start_and_work(), (1, true));
    // Another build, of the same version and at the same path.
    let change = "cp \"$0\" \"$0.new\" && echo >>\"$0.new\" && mv \"$0.new\" \"$0\"";
    assert_eq!(
        finish(Command::new("sh").args(["-c", change]).arg(&snod)).0,
        0
    );
    assert_eq!(start_and_work(), (2, false));
}

#[test]
fn kill_9_at_any_moment_leaves_caches_that_give_right_answers() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    for round in 0..6 {
        run(&mut client, round);
        client.start_call("run", program(round + 1));
        client.start_call("sno_compile", rule(round));
        std::thread::sleep(Duration::from_millis(3 * round * round));
        kill_daemon(&fixture);
        let _either_answered_or_failed = [client.receive(), client.receive()];
        let compiled = compile(&mut client, round);
        let bytes = fs::read(compiled["output_path"].as_str().unwrap()).unwrap();
        assert!(bytes.starts_with(b"\0asm") && compiled["size_bytes"] == bytes.len());
    }
    run(&mut client, 6);
    let verdict =
        database(&fixture).query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0));
    assert_eq!(verdict.unwrap(), "ok");
}

#[test]
fn a_store_that_is_cut_short_or_has_lost_its_table_is_rebuilt() {
    let fixture = Fixture::new();
    let file = fixture.home().join(DATABASE);
    let damages: [&dyn Fn(); 2] = [
        &|| fs::write(&file, &fs::read(&file).unwrap()[..5000]).unwrap(),
        &|| database(&fixture).execute_batch("DROP TABLE code").unwrap(),
    ];
    let mut client = fixture.mcp();
    run(&mut client, 1);
    for damage in damages {
        finish(fixture.command("snod").arg("stop"));
        settle(&fixture);
        damage();
        run(&mut client, 1);
        assert_eq!(compilations(&fixture), 1);
    }
}

#[test]
fn a_store_that_a_newer_daemon_takes_over_is_left_to_it() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    run(&mut client, 1);
    database(&fixture)
        .execute_batch("PRAGMA user_version = 99")
        .unwrap();
    run(&mut client, 2);
    assert_eq!(compilations(&fixture), 1);
}

#[test]
#[cfg(target_os = "linux")]
fn code_is_stored_again_once_there_is_room() {
    use rustix::process::{Pid, Resource, getrlimit, prlimit};
    let fixture = Fixture::new();
    let mut snod = super::disks::with_room_for(0, &fixture, "snod");
    let mut client =
        Client::spawn(snod.arg("--stdio").stderr(std::process::Stdio::null())).initialized();
    run(&mut client, 1);
    prlimit(
        Pid::from_raw(client.pid()),
        Resource::Fsize,
        getrlimit(Resource::Fsize),
    )
    .unwrap();
    run(&mut client, 2);
    assert_eq!(compilations(&fixture), 1);
}
