//! Sudden deaths, full and read-only disks, and stored files that cannot be used.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};
use sno_tests::{Client, Fixture, ToolResult, program};

use crate::{NOBODY, assert_answers, assert_holds, finish, kill_daemon};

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

/// This needs a worker, and stores machine code if it can.
#[track_caller]
fn assert_runs_machine_code(client: &mut Client) {
    let arguments = json!({"code": "main = sleep 1; 6 * 7", "timeout_sec": 300});
    assert_eq!(client.call("run", arguments).ok().text, "42");
}

/// Stops a daemon that the fixture cannot find by itself.
struct StopOnDrop(Command);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        let _ = self.0.arg("stop").output();
    }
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

    // With no room for a single byte in any file, every write fails as it does on a full disk.
    let mut shell = fixture.other_command("sh");
    shell
        .args(["-c", "trap '' XFSZ; ulimit -f 0; exec \"$0\" 2>/dev/null"])
        .arg(program("synoema-mcp"));
    let _stop = StopOnDrop(fixture.command("snod"));
    let mut client = Client::spawn(&mut shell).initialized();
    assert_runs_machine_code(&mut client);
    assert_eq!(report(&mut client, "later").error()["code"], "io_error");
    assert_holds(&finish(fixture.command("snod").arg("stop")).1, "Stopped");
    assert_eq!(stored_reports(&mut fixture.command("sno")).len(), 1);
}

#[test]
fn with_a_read_only_home_it_starts_serves_and_stops() {
    let fixture = with_reports();
    report(&mut fixture.mcp(), "earlier").ok();
    finish(fixture.command("snod").arg("stop"));
    fs::remove_dir_all(fixture.home().join("run")).unwrap();

    // No mode binds root, so root hands the fixture and the programs to another user.
    let is_root = rustix::process::geteuid().is_root();
    let set_mode = |path: &std::path::Path, mode| {
        fs::set_permissions(path, Permissions::from_mode(mode)).unwrap()
    };
    let owner = is_root.then_some(NOBODY);
    for (path, mode) in [
        (fixture.folder(), 0o700),
        (fixture.home(), 0o500),
        (&fixture.home().join("reports.db"), 0o400),
    ] {
        chown(path, owner, None).unwrap();
        set_mode(path, mode);
    }
    let command = |name: &str| {
        let copy = fixture.root().join(name);
        if !copy.exists() && fs::hard_link(program(name), &copy).is_err() {
            fs::copy(program(name), &copy).unwrap();
        }
        let mut command = fixture.other_command(copy);
        owner.map(|user| command.uid(user));
        command
    };
    let _stop = StopOnDrop(command("snod"));
    let mut client = Client::spawn(&mut command("synoema-mcp")).initialized();
    assert_runs_machine_code(&mut client);
    assert_eq!(report(&mut client, "later").error()["code"], "io_error");
    assert_eq!(stored_reports(&mut command("sno")).len(), 1);
    let listener = client.result("snod/status", json!({}))["listeners"][0].take();
    assert_holds(&finish(command("snod").arg("stop")).1, "Stopped");

    let socket = listener.as_str().unwrap().trim_start_matches("socket ");
    fs::remove_dir_all(socket.strip_suffix("/snod.sock").unwrap()).unwrap();
    set_mode(fixture.home(), 0o700);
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
    assert!(
        files
            .iter()
            .all(|(path, bytes)| fs::read(path).unwrap() == *bytes)
    );
}
