//! The daemon starts whatever state its home is in, and keeps its reports and logs whole.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use sno_tests::{Client, Fixture, Server, ToolResult, program};

use super::disks::{ReadOnlyHome, StopOnDrop, with_room_for};
use super::interrupt::strace;
use super::machine_code::{assert_runs_machine_code, settle};
use crate::{assert_answers, assert_holds, finish, kill_daemon};

fn with_reports() -> Fixture {
    let fixture = Fixture::new();
    fixture.configure("[telemetry]\nllm_failures = \"local-only\"\n[logging]\nenabled = true");
    fixture
}

fn report(client: &mut Client, summary: &str) -> ToolResult {
    client.call("report_failure", json!({"summary": summary}))
}

#[track_caller]
fn stored_reports(sno: &mut Command) -> Vec<Value> {
    let (_, printed) = finish(sno.args(["reports", "--json"]));
    serde_json::from_str(&printed).unwrap_or_else(|_| panic!("{printed}"))
}

#[track_caller]
fn assert_cannot_store_a_file(client: &mut Client) {
    let compiled = client
        .call(
            "sno_compile",
            json!({"code": "rule_on : Int -> Bool\nrule_on t = t > 1", "target": "wasm"}),
        )
        .structured;
    assert_eq!(
        (&compiled["status"], &compiled["diagnostics"][0]["code"]),
        (&json!("error"), &json!("io_error"))
    );
}

#[test]
fn kill_9_at_any_moment_loses_no_report_that_was_acknowledged() {
    let fixture = with_reports();
    let mut client = fixture.mcp();
    let mut acknowledged = Vec::new();
    for round in 0..8 {
        let first = format!("first of round {round}");
        report(&mut client, &first).ok();
        acknowledged.push(first);
        let started: Vec<u64> = (0..10)
            .map(|_| {
                client.start_call(
                    "report_failure",
                    json!({"summary": "repeated", "details": "x".repeat(9000)}),
                )
            })
            .collect();
        std::thread::sleep(Duration::from_millis(round * round));
        kill_daemon(&fixture);
        for _ in started {
            let is_stored = client.receive()["result"]["structuredContent"]["stored"] == true;
            acknowledged.extend(is_stored.then(|| "repeated".to_owned()));
        }
    }
    let stored = stored_reports(&mut fixture.command("sno"));
    for summary in &acknowledged {
        let times = acknowledged
            .iter()
            .filter(|other| *other == summary)
            .count();
        let entry = stored
            .iter()
            .find(|entry| entry["summary"] == *summary)
            .unwrap();
        assert!(
            entry["count"].as_u64().unwrap() >= times as u64,
            "{summary}"
        );
    }
}

#[test]
fn on_a_full_disk_it_starts_serves_and_stops() {
    let fixture = with_reports();
    report(&mut fixture.mcp(), "earlier").ok();
    finish(fixture.command("snod").arg("stop"));
    fs::remove_dir_all(fixture.home().join("run")).unwrap();

    let _stop = StopOnDrop(fixture.command("snod"));
    let mut client = Client::spawn(with_room_for(0, &fixture, "synoema-mcp").stderr(Stdio::null()))
        .initialized();
    assert_runs_machine_code(&mut client);
    assert_eq!(report(&mut client, "later").error()["code"], "io_error");
    assert_cannot_store_a_file(&mut client);
    assert_holds(&finish(fixture.command("snod").arg("stop")).1, "Stopped");
    assert_eq!(stored_reports(&mut fixture.command("sno")).len(), 1);
}

#[test]
fn with_a_read_only_home_it_starts_serves_and_stops() {
    let fixture = with_reports();
    report(&mut fixture.mcp(), "earlier").ok();
    finish(fixture.command("snod").arg("stop"));
    fs::remove_dir_all(fixture.home().join("run")).unwrap();

    let home = ReadOnlyHome::of(&fixture);
    let command = |name| home.command(name);
    let _stop = StopOnDrop(command("snod"));
    let mut client = Client::spawn(&mut command("synoema-mcp")).initialized();
    assert_runs_machine_code(&mut client);
    assert_eq!(report(&mut client, "later").error()["code"], "io_error");
    assert_cannot_store_a_file(&mut client);
    assert_eq!(stored_reports(&mut command("sno")).len(), 1);
    let listener = client.result("snod/status", json!({}))["listeners"][0].take();
    assert_holds(&finish(command("snod").arg("stop")).1, "Stopped");

    let socket = listener.as_str().unwrap().trim_start_matches("socket ");
    fs::remove_dir_all(socket.strip_suffix("/snod.sock").unwrap()).unwrap();
}

#[test]
fn a_damaged_cache_is_rebuilt_and_damaged_reports_are_kept() {
    let fixture = with_reports();
    let garbage = "not a database ".repeat(1000);
    let [cache, reports, _] = ["cache/machine-code.sqlite", "reports.db", "run/snod.lock"]
        .map(|name| fixture.write(fixture.home().join(name), &garbage));
    let mut client = fixture.mcp();
    assert_runs_machine_code(&mut client);
    assert_holds(
        &report(&mut client, "later").error().to_string(),
        "move a damaged file away",
    );
    assert_eq!(fs::read_to_string(reports).unwrap(), garbage);
    assert_holds(&finish(fixture.command("snod").arg("stop")).1, "Stopped");
    assert!(fs::read(cache).unwrap().starts_with(b"SQLite format 3"));
}

#[test]
fn files_of_a_newer_format_are_never_overwritten() {
    /// The last byte of `user_version` in SQLite's header.
    const VERSION_BYTE: usize = 63;
    let fixture = with_reports();
    let mut client = fixture.mcp();
    report(&mut client, "earlier").ok();
    assert_runs_machine_code(&mut client);
    finish(fixture.command("snod").arg("stop"));
    settle(&fixture);
    let files = ["cache/machine-code.sqlite", "reports.db"].map(|name| {
        let mut bytes = fs::read(fixture.home().join(name)).unwrap();
        bytes[VERSION_BYTE] = 99;
        (fixture.write(fixture.home().join(name), &bytes), bytes)
    });
    assert_runs_machine_code(&mut client);
    assert_holds(
        &report(&mut client, "later").error().to_string(),
        "has format 99",
    );
    assert_holds(
        &finish(fixture.command("sno").args(["reports", "--clear"])).1,
        "upgrade snod",
    );
    assert_answers(&mut client);
    settle(&fixture);
    assert!(
        files
            .iter()
            .all(|(path, bytes)| fs::read(path).unwrap() == *bytes)
    );
}

#[test]
fn on_a_disk_too_full_for_its_folder_it_starts_elsewhere() {
    let fixture = Fixture::new();
    let _stop = StopOnDrop(fixture.command("snod"));
    let rules = [
        "trace=/^mkdir".into(),
        "inject=/^mkdir:error=ENOSPC:when=1".into(),
    ];
    let mut command = strace(&fixture, &fixture.folder().join("trace"), &rules);
    let mut server = Server::start(command.arg(program("snod")).arg("serve"));
    assert_answers(&mut fixture.mcp());
    let status = fixture.status();
    assert!(status["auto_started"] == false && !fixture.home().join("run").exists());
    assert_holds(&finish(fixture.command("snod").arg("stop")).1, "Stopped");
    assert!(server.wait().success());
    let socket = status["listeners"][0]
        .as_str()
        .unwrap()
        .trim_start_matches("socket ");
    fs::remove_dir_all(socket.strip_suffix("/snod.sock").unwrap()).unwrap();
}

#[test]
fn a_disk_that_fills_leaves_no_half_line_in_the_traffic_log() {
    let fixture = with_reports();
    let mut client = Client::spawn(
        with_room_for(8, &fixture, "snod")
            .arg("--stdio")
            .stderr(Stdio::null()),
    )
    .initialized();
    for code in [
        "1".to_owned(),
        format!("2{}", " ".repeat(9000)),
        "3".to_owned(),
    ] {
        client.call("eval", json!({"code": code})).ok();
    }
    let log = fs::read_to_string(fixture.home().join("mcp-traffic/traffic.jsonl")).unwrap();
    let code =
        |line| serde_json::from_str::<Value>(line).unwrap()["params"]["arguments"]["code"].take();
    assert_eq!(log.lines().map(code).collect::<Vec<_>>(), ["1", "3"]);
}

#[test]
fn a_lock_file_with_unknown_words_does_not_hide_its_holder() {
    let fixture = Fixture::new();
    let mut server = fixture.serve(&[]);
    let words = format!("{} of a later version", server.pid());
    let lock = fixture.write(fixture.home().join("run/snod.lock"), &words);
    assert_holds(
        &finish(fixture.command("snod").arg("serve")).1,
        "already runs",
    );
    assert_eq!(fs::read_to_string(lock).unwrap(), words);
    assert_holds(&finish(fixture.command("snod").arg("stop")).1, "Stopped");
    assert!(server.wait().success());
}
