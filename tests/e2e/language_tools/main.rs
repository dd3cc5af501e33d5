//! The `language` and `files` tools, through the shim and the daemon.

mod bad_input;
mod caches;
mod code;
mod feedback;
mod files;
mod is_error;
mod paths;
mod runaways;
mod sandbox;
mod secrets;
mod sizes;
mod stacks;
mod streams;
mod workers;

use serde_json::{Value, json};
use sno_tests::{Client, ToolResult};

/// Definitions for programs that outrun the interpreter. `busy ()` gives 3000000.
const HEAVY: &str = "\
forever n = forever (n + 1)
count n total = ? n == 0 -> total : count (n - 1) (total + n % 2)
busy _ = count 6000000 0
";

/// Runs with a deadline that a busy machine will not meet by accident.
fn run(client: &mut Client, code: &str) -> ToolResult {
    client.call("run", json!({"code": code, "timeout_sec": 100}))
}

#[track_caller]
fn failure(client: &mut Client, code: &str, expected: &str) -> Value {
    let error = run(client, code).error();
    assert_eq!(error["code"], expected, "{error}");
    assert_ne!(text(&error["llm_hint"]), "");
    error
}

#[track_caller]
fn text(value: &Value) -> &str {
    value
        .as_str()
        .unwrap_or_else(|| panic!("{value} is no text"))
}

#[track_caller]
fn assert_holds(value: &Value, part: &str) {
    assert!(text(value).contains(part), "{value} lacks {part:?}");
}

#[track_caller]
fn assert_answers(client: &mut Client) {
    let sum = client.call("eval", json!({"code": "2 + 3"}));
    assert_eq!(sum.ok().text, "5 : Int");
}
