//! The protocol's own conformance suite, and its TypeScript and Python clients.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use sno_tests::{Fixture, program};

use crate::STATELESS;

const HANDSHAKE: &str = "2025-11-25";

const SCENARIOS: [(&str, &[&str]); 12] = [
    ("tools-list", &[HANDSHAKE, STATELESS]),
    ("resources-list", &[HANDSHAKE, STATELESS]),
    ("prompts-list", &[HANDSHAKE, STATELESS]),
    ("server-sse-multiple-streams", &[HANDSHAKE, STATELESS]),
    ("dns-rebinding-protection", &[HANDSHAKE, STATELESS]),
    ("server-initialize", &[HANDSHAKE]),
    ("server-session-lifecycle", &[HANDSHAKE]),
    ("ping", &[HANDSHAKE]),
    ("server-stateless", &[STATELESS]),
    ("caching", &[STATELESS]),
    ("http-header-validation", &[STATELESS]),
    ("sep-2164-resource-not-found", &[STATELESS]),
];

/// This many checks of `server-stateless` call tools that only the suite's own server has.
const UNTESTABLE_CHECKS: usize = 4;

/// An installed tool, with the fixture's environment.
fn tool(fixture: &Fixture, name: &str) -> Command {
    let mut command = fixture.other_command(name);
    command.envs(std::env::var_os("NODE_PATH").map(|path| ("NODE_PATH", path)));
    command
}

/// Its standard output and standard error.
fn outcome(command: &mut Command) -> (String, String) {
    let output = command.output().unwrap_or_else(|error| {
        panic!(
            "cannot run {:?} ({error}); tests/run.sh installs it",
            command.get_program()
        )
    });
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    (text(&output.stdout), text(&output.stderr))
}

#[test]
fn the_conformance_scenarios_pass() {
    let fixture = Fixture::new();
    let server = fixture.serve(&["--http", "0"]);
    let url = format!("http://{}/mcp", server.address("http"));
    let mut untestable = 0;
    for (scenario, revisions) in SCENARIOS {
        for revision in revisions {
            let results = fixture.folder().join(format!("{scenario}-{revision}"));
            let mut command = tool(&fixture, "conformance");
            command
                .args([
                    "server",
                    "--url",
                    &url,
                    "--scenario",
                    scenario,
                    "--spec-version",
                    revision,
                ])
                .args(["--timeout", "120000", "--output-dir"])
                .arg(&results);
            let printed = outcome(&mut command);
            let run = fs::read_dir(&results)
                .unwrap_or_else(|_| panic!("{printed:?}"))
                .next();
            let checks = fs::read(run.unwrap().unwrap().path().join("checks.json")).unwrap();
            let checks: Vec<Value> = serde_json::from_slice(&checks).unwrap();
            assert!(
                checks.iter().any(|check| check["status"] == "SUCCESS"),
                "{printed:?}"
            );
            for check in &checks {
                let is_excused = check["details"]["untestable"] == true;
                untestable += usize::from(is_excused);
                let is_faulted = check["status"] == "FAILURE" || check["status"] == "WARNING";
                assert!(
                    is_excused || !is_faulted,
                    "{scenario} under {revision}: {check:#}"
                );
            }
        }
    }
    assert_eq!(untestable, UNTESTABLE_CHECKS);
}

/// Runs a client's script against the shim and against HTTP. Each script makes the same calls.
fn assert_client_works(interpreter: &str, script: &str, mode: &str, revision: &str) {
    let script = format!("{}/../tests/e2e/wire/{script}", env!("CARGO_MANIFEST_DIR"));
    let fixture = Fixture::new();
    fixture.write("main.sno", "main = 6 * 7");
    let expected = json!({
        "revision": revision,
        "lists_eval": true,
        "eval": "5 : Int",
        "run": {"stdout": "hi\n", "value": "1", "type": "Int"},
        "file": "42\n",
        "error": "unbound_variable",
        "oversized": true,
        "reference": "# Synoema quick reference",
        "prompt": "user",
    });
    let assert_reaches = |target: &str| {
        let (found, complaints) =
            outcome(tool(&fixture, interpreter).args([&script, mode, target]));
        let found: Value = serde_json::from_str(&found).unwrap_or_else(|_| panic!("{complaints}"));
        assert_eq!(found, expected, "through {target}");
    };
    assert_reaches(program("synoema-mcp").to_str().unwrap());
    assert_eq!(fixture.status()["auto_started"], true);
    let server = fixture.serve(&["--http", "0", "--root", "."]);
    assert_reaches(&format!("http://{}/mcp", server.address("http")));
}

#[test]
fn the_typescript_sdk_1_works() {
    assert_client_works("node", "client.cjs", "sdk", HANDSHAKE);
}

#[test]
fn the_typescript_client_2_works_without_a_handshake() {
    assert_client_works("node", "client.cjs", "auto", STATELESS);
}

#[test]
fn the_python_client_works_with_a_handshake() {
    assert_client_works("python3", "client.py", "legacy", HANDSHAKE);
}

#[test]
fn the_python_client_works_without_a_handshake() {
    assert_client_works("python3", "client.py", "auto", STATELESS);
}
