//! What `souc` is given, and how it is stopped.

use std::fs;
use std::process::Command;

use serde_json::json;
use sno_tests::{Client, Fixture, eventually};

use crate::{assert_holds, client_with_souc, shim_with_souc};

/// Leaves a process behind that holds the output open, and notes its id.
const START_CHILD: &str = "sleep 600 & echo $! >child.tmp; mv child.tmp child";

fn child_of(fixture: &Fixture) -> String {
    let id = eventually("the child starts", || {
        fs::read_to_string(fixture.root().join("child")).ok()
    });
    id.trim().to_owned()
}

fn wait_until_ended(id: &str) {
    eventually("the child ends", || {
        let state = Command::new("ps")
            .args(["-o", "stat=", "-p", id])
            .output()
            .expect("ps is installed");
        matches!(state.stdout.trim_ascii(), [] | [b'Z', ..]).then_some(())
    });
}

#[test]
fn arguments_and_input_arrive_as_they_are_in_the_root() {
    let fixture = Fixture::new();
    fixture.write(
        "src/-a $(b).sio",
        r#"// run: pwd -P; printf '[%s]' "$@"; wc -c | tr -d ' '"#,
    );
    let args = ["a b", "$(touch x)", "--", "", "*"];
    let arguments =
        json!({"source_path": "src/-a $(b).sio", "args": args, "stdin": "x".repeat(300_000)});
    let ran = client_with_souc(&fixture)
        .call("sounio_run", arguments)
        .structured;
    let expected = format!(
        "{}\n[a b][$(touch x)][--][][*]300000\n",
        fixture.root().display()
    );
    assert_eq!(ran["stdout"], expected, "{ran}");
}

#[test]
fn no_sensitive_variable_reaches_it() {
    let fixture = Fixture::new();
    fixture.write("a.sio", "// run: env");
    let mut shim = shim_with_souc(&fixture);
    shim.env("MY_TOKEN", "hush")
        .env("AWS_REGION", "hush")
        .env("OPENAI_API_KEY", "hush");
    let mut client = Client::spawn(&mut shim).initialized();
    let ran = client
        .call(
            "sounio_run",
            json!({"source_path": "a.sio", "env": {"MODE": "fast"}}),
        )
        .ok();
    assert_holds(&ran.text, &["MODE=fast", "PATH=", "HOME="]);
    assert!(!ran.text.contains("hush"), "{}", ran.text);
    let refused = client.call(
        "sounio_run",
        json!({"source_path": "a.sio", "env": {"LD_PRELOAD": "x"}}),
    );
    assert_holds(
        &refused.error().to_string(),
        &["bad_argument", "LD_PRELOAD"],
    );
}

#[test]
fn output_is_capped_and_unread_input_does_not_block() {
    let fixture = Fixture::new();
    fixture.write(
        "a.sio",
        "// run: yes | head -c 20000000; yes | head -c 20000000 >&2",
    );
    let arguments =
        json!({"source_path": "a.sio", "stdin": "x".repeat(300_000), "timeout_sec": 100});
    let ran = client_with_souc(&fixture)
        .call("sounio_run", arguments)
        .structured;
    assert_eq!(ran["status"], "ok");
    for stream in ["stdout", "stderr"] {
        let text = ran[stream].as_str().unwrap();
        assert!(text.len() <= 32 << 10);
        assert_holds(text, &["[output cut: 18951424 more bytes]"]);
    }
}

#[test]
fn the_deadline_kills_the_whole_group_and_keeps_the_output() {
    let fixture = Fixture::new();
    fixture.write(
        "a.sio",
        format!("// run: trap '' TERM; echo early; {START_CHILD}; wait"),
    );
    let mut client = client_with_souc(&fixture);
    // On a busy machine a short deadline can pass before the child starts.
    let ran = [1, 5, 30].into_iter().find_map(|seconds| {
        let ran = client.call(
            "sounio_run",
            json!({"source_path": "a.sio", "timeout_sec": seconds}),
        );
        fixture
            .root()
            .join("child")
            .exists()
            .then_some(ran.structured)
    });
    let ran = ran.expect("the child starts");
    assert_eq!(
        (&ran["status"], &ran["stdout"]),
        (&json!("timeout"), &json!("early\n"))
    );
    wait_until_ended(&child_of(&fixture));
}

#[test]
fn a_check_that_hangs_is_a_timeout_and_fails_its_test() {
    let fixture = Fixture::new();
    fixture.configure("[limits]\ntimeout_sec = 1\n");
    fixture.write("a.sio", "//@ compile-fail\n// check: yes");
    let mut client = client_with_souc(&fixture);
    assert_eq!(
        client
            .call("sounio_check", json!({"source_path": "a.sio"}))
            .error()["code"],
        "timeout"
    );
    assert_eq!(
        client.call("sounio_test", json!({})).structured["failed"],
        1
    );
}

#[test]
fn nothing_outlives_a_run_that_ends_by_itself() {
    let fixture = Fixture::new();
    fixture.write("a.sio", format!("// run: {START_CHILD}"));
    let ran = client_with_souc(&fixture).call(
        "sounio_run",
        json!({"source_path": "a.sio", "timeout_sec": 300}),
    );
    assert_eq!(ran.structured["status"], "ok");
    wait_until_ended(&child_of(&fixture));
}

#[test]
fn cancelling_the_call_or_stopping_the_daemon_kills_the_group() {
    for is_cancelled in [true, false] {
        let fixture = Fixture::new();
        fixture.write("a.sio", format!("// run: {START_CHILD}; wait"));
        let mut client = client_with_souc(&fixture);
        let id = client.start_call(
            "sounio_run",
            json!({"source_path": "a.sio", "timeout_sec": 300}),
        );
        let child = child_of(&fixture);
        if is_cancelled {
            client.notify("notifications/cancelled", json!({"requestId": id}));
        } else {
            fixture.command("snod").arg("stop").output().unwrap();
        }
        wait_until_ended(&child);
    }
}
