//! Which daemon holds the lock.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixListener;

use serde_json::{Value, json};
use sno_tests::{Client, Fixture, Latch};

use crate::{assert_answers, assert_holds, assert_passed, finish, wait_until_gone};

/// Greets the daemon as a shim of that version would, and says whether it stops at once.
fn makes_way(fixture: &Fixture, version: &str) -> bool {
    let hello = json!({"version": version, "may_replace": true});
    Client::unix(fixture.socket()).result("snod/hello", hello)["making_way"] == true
}

#[test]
fn twenty_shims_at_once_give_one_daemon() {
    let fixture = Fixture::new();
    let mut shims: Vec<Client> = (0..20)
        .map(|_| Client::spawn(&mut fixture.command("synoema-mcp")))
        .collect();
    for shim in &mut shims {
        shim.start("snod/status", json!({}));
    }
    for shim in &mut shims {
        assert_eq!(
            shim.receive()["result"]["pid"],
            json!(fixture.daemon_pid().unwrap())
        );
    }
    let log = std::fs::read_to_string(fixture.home().join("run/snod.log")).unwrap();
    assert_eq!(log.matches("mcp:ready").count(), 1, "{log}");
}

#[test]
fn a_daemon_started_by_hand_takes_over_and_the_shim_follows() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    let server = fixture.serve(&[]);
    assert_eq!(client.result("snod/status", json!({}))["pid"], server.pid());
    assert_answers(&mut client);
}

#[test]
fn a_second_daemon_serves_only_its_own_listeners() {
    let fixture = Fixture::new();
    let first = fixture.serve(&[]);
    let (code, printed) = finish(&mut fixture.command("snod"));
    assert_eq!(code, 1);
    assert_holds(
        &printed,
        &format!("already runs as process {}", first.pid()),
    );

    let mut second = fixture.serve(&["--tcp", "0"]);
    assert_answers(&mut Client::tcp(&second.address("tcp")));
    assert!(second.stop().success());
    assert_eq!(fixture.status()["pid"], first.pid());
    assert!(fixture.home().join("run/snod.ready").exists());
}

#[test]
fn a_stdio_daemon_never_takes_the_lock() {
    let fixture = Fixture::new();
    let mut client =
        Client::spawn(fixture.command("snod").args(["serve", "--stdio"])).initialized();
    assert_eq!(fixture.daemon_pid(), None);
    assert!(!fixture.socket().exists());
    client.close_input();
    assert!(client.wait().success());
}

#[test]
fn an_older_auto_started_daemon_leaves_once_its_calls_end() {
    let fixture = Fixture::new();
    let latch = Latch::shut(&fixture);
    let mut client = fixture.mcp();
    assert!(!makes_way(&fixture, "0.0.1"));
    client.start("tools/call", latch.call());
    fixture.wait_for_calls(1);
    assert!(!makes_way(&fixture, "999.0.0"));
    latch.open();
    assert_passed(&mut client);
    wait_until_gone(&fixture);

    assert_answers(&mut client);
    assert!(makes_way(&fixture, "999.0.0"));
    wait_until_gone(&fixture);
}

#[test]
fn a_supervised_daemon_is_never_replaced() {
    let fixture = Fixture::new();
    let server = fixture.serve(&[]);
    assert!(!makes_way(&fixture, "999.0.0"));
    assert_eq!(fixture.status()["pid"], server.pid());
}

#[test]
fn a_shim_starts_its_own_version_when_the_daemon_makes_way() {
    let fixture = Fixture::new();
    std::fs::create_dir_all(fixture.home().join("run")).unwrap();
    let older = UnixListener::bind(fixture.socket()).unwrap();
    let older = std::thread::spawn(move || {
        let (mut stream, _) = older.accept().unwrap();
        drop(older);
        let hello = BufReader::new(&stream).lines().next().unwrap().unwrap();
        let welcome =
            json!({"jsonrpc": "2.0", "id": 0, "result": {"version": "0.0.1", "making_way": true}});
        writeln!(stream, "{welcome}").unwrap();
        serde_json::from_str::<Value>(&hello).unwrap()
    });
    assert_answers(&mut fixture.mcp());
    let hello = older.join().unwrap();
    assert_eq!(hello["params"]["version"], fixture.status()["version"]);
    assert_eq!(hello["params"]["may_replace"], true);
}
