//! The daemon and the shim as processes: their life, who gets in, and what they survive.

mod access;
mod environments;
mod faults;
mod life;
mod pages;
mod pressure;
mod roots;
mod shim;
mod takeover;
mod traffic;
mod users;

use std::process::Command;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use sno_tests::{Client, Fixture, ToolResult, eventually};

/// A user who owns nothing. Only root can act as it.
const NOBODY: u32 = 65534;

/// Runs a command to its end, and gives its exit code and all that it printed.
fn finish(command: &mut Command) -> (i32, String) {
    let output = command.output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap(), printed)
}

/// Kills the fixture's daemon, and waits until its last thread has closed its sockets.
fn kill_daemon(fixture: &Fixture) {
    let pid = fixture.daemon_pid().unwrap();
    kill_process(Pid::from_raw(pid).unwrap(), Signal::KILL).unwrap();
    let is_dead = |status: String| status.contains("State:\tZ") && status.contains("Threads:\t1\n");
    eventually("the daemon is dead", || {
        let status = std::fs::read_to_string(format!("/proc/{pid}/status"));
        status.map_or(true, is_dead).then_some(())
    });
    wait_until_gone(fixture);
}

fn wait_until_gone(fixture: &Fixture) {
    eventually("the daemon has gone", || {
        fixture.daemon_pid().is_none().then_some(())
    });
}

#[track_caller]
fn assert_answers(client: &mut Client) {
    assert_eq!(
        client.call("eval", json!({"code": "2 + 3"})).ok().text,
        "5 : Int"
    );
}

/// The next message must be the result of a call that was held by a latch.
#[track_caller]
fn assert_passed(client: &mut Client) {
    assert_eq!(
        ToolResult::new(&client.receive()["result"]).ok().text,
        "passed"
    );
}

#[track_caller]
fn assert_holds(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in: {text}");
}

#[track_caller]
fn root_of(client: &mut Client) -> Value {
    client.call("session_info", json!({})).ok().structured["root"].take()
}
