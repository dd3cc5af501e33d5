//! The `session` tools.

use serde_json::{Value, json};
use sno_tests::{Client, Fixture};

use crate::{MISSPELT, assert_holds, assert_within};

fn ask(client: &mut Client, tool: &str) -> Value {
    client.call(tool, json!({})).ok().structured
}

#[test]
fn each_call_moves_the_phase_and_the_context_follows() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    assert_eq!(
        ask(&mut client, "get_state"),
        json!({"state": "Create", "history": []})
    );
    let mut moves = Vec::new();
    for (tool, code, state, context) in [
        ("typecheck", MISSPELT, "Check", "lenght"),
        ("typecheck", "main = 1", "Check", "no error"),
        ("run", "main = 1", "Run", "succeeded"),
        ("run", "main = 1 / 0", "Debug", "division_by_zero"),
        ("eval", "1", "Create", "quick reference"),
        ("eval", "1 + true", "Check", "type_mismatch"),
        ("project_overview", "", "Create", "quick reference"),
    ] {
        client.call(tool, json!({"code": code}));
        moves.push(json!({"state": state, "trigger": tool}));
        let history = &moves[moves.len().saturating_sub(5)..];
        assert_eq!(
            ask(&mut client, "get_state"),
            json!({"state": state, "history": history})
        );
        let given = client.call("get_context", json!({})).ok();
        assert_holds(&given.text, context);
        assert_holds(given.structured["context"].as_str().unwrap(), context);
        assert_within(1800, &given.text);
    }
}

#[test]
fn the_context_of_an_error_is_its_explanation_within_the_budget() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    let costly = "\u{1F9EA}\u{A66E}".repeat(5000);
    client
        .call("run", json!({"code": format!("main = error \"{costly}\"")}))
        .error();
    let context = client.call("get_context", json!({})).ok().text;
    assert_holds(&context, "[cut: ");
    assert_holds(
        &context,
        &client.read_resource("synoema://errors/runtime_error"),
    );
    assert_within(1800, &context);
}

#[test]
fn a_session_counts_all_calls_and_remembers_the_last_fifty() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    for _ in 0..60 {
        client.call("typecheck", json!({"code": "main = 1"})).ok();
    }
    client.call("typecheck", json!({"code": MISSPELT})).error();

    let last = client
        .call("session_history", json!({"limit": "2"}))
        .ok()
        .structured["calls"]
        .take();
    assert_eq!(last.as_array().unwrap().len(), 2);
    assert_eq!(
        [
            &last[0]["outcome"],
            &last[1]["outcome"],
            &last[1]["error_code"]
        ],
        ["ok", "error", "unbound_variable"]
    );
    assert!(last[1]["duration_ms"].is_number());
    assert_eq!(
        ask(&mut client, "session_history")["calls"]
            .as_array()
            .unwrap()
            .len(),
        50
    );

    let info = ask(&mut client, "session_info");
    assert_eq!(
        [&info["calls"], &info["cache_hits"], &info["cache_misses"]],
        [63, 59, 2]
    );
    assert_eq!(info["root"], json!(fixture.root()));
    assert_eq!(info["session_id"].as_str().unwrap().len(), 26);
}

#[test]
fn five_hundred_checked_programs_stay_cached_for_the_next_session() {
    let fixture = Fixture::new();
    for expected_hits in [0, 500] {
        let mut client = fixture.mcp();
        for number in 0..500 {
            client
                .call("typecheck", json!({"code": format!("main = {number}")}))
                .ok();
        }
        assert_eq!(
            ask(&mut client, "session_info")["cache_hits"],
            expected_hits
        );
    }
}
