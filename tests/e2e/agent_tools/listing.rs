//! What `tools/list` costs and promises.

use serde_json::{Value, json};
use sno_tests::Fixture;

use crate::assert_within;

fn tools(settings: &str) -> Vec<Value> {
    let fixture = Fixture::new();
    fixture.configure(settings);
    serde_json::from_value(fixture.mcp().result("tools/list", json!({}))["tools"].take()).unwrap()
}

#[test]
fn the_default_list_fits_its_budget() {
    let declared =
        |tool: &Value| json!([tool["name"], tool["description"], tool["inputSchema"]]).to_string();
    assert_within(5000, &tools("").iter().map(declared).collect::<String>());
}

#[test]
fn a_tool_that_runs_programs_admits_to_what_the_sandbox_allows() {
    for (allow, read_only, open_world) in [
        ("[]", true, false),
        ("[\"write\"]", false, false),
        ("[\"network\"]", false, true),
        ("[\"process\"]", false, true),
        ("[\"gpio\"]", false, true),
    ] {
        let tools = tools(&format!("[sandbox]\nallow = {allow}"));
        let hints = |name: &str| {
            let hints = &tools.iter().find(|tool| tool["name"] == name).unwrap()["annotations"];
            (
                hints["readOnlyHint"] == true,
                hints["openWorldHint"] == true,
            )
        };
        for name in ["eval", "run", "feedback_loop", "sno_run", "sno_test"] {
            assert_eq!(hints(name), (read_only, open_world), "{name} with {allow}");
        }
        assert_eq!(hints("typecheck"), (true, false));
    }
}
