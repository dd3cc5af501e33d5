//! The built-in resources and the prompt.

use serde_json::json;
use sno_tests::Fixture;

use crate::{assert_holds, assert_within};

#[test]
fn every_listed_or_indexed_resource_can_be_read_by_a_host() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    let listed = client.result("resources/list", json!({}))["resources"].take();
    let indexes =
        ["examples", "stdlib"].map(|name| client.read_resource(&format!("synoema://{name}")));
    let indexed = indexes
        .iter()
        .flat_map(|index| index.lines())
        .map(|line| line.split('`').nth(1).unwrap());
    for uri in listed
        .as_array()
        .unwrap()
        .iter()
        .map(|resource| resource["uri"].as_str().unwrap())
        .chain(indexed)
    {
        let text = client.read_resource(uri);
        assert!(!text.is_empty(), "{uri}");
        assert_within(20_000, &text);
    }
    for name in ["lists", "List"] {
        assert_holds(
            &client.read_resource(&format!("synoema://stdlib/{name}")),
            "take_while",
        );
    }
    for uri in [
        "synoema://stdlib/nothing",
        "synoema://examples/../language",
        "file:///etc/hostname",
    ] {
        assert_eq!(
            client.request("resources/read", json!({"uri": uri}))["error"]["code"],
            -32002
        );
    }
}

#[test]
fn each_family_has_a_template() {
    let templates = Fixture::new()
        .mcp()
        .result("resources/templates/list", json!({}))
        .to_string();
    for family in [
        "examples/{name}",
        "stdlib/{module}",
        "errors/{code}",
        "skills/{name}",
    ] {
        assert_holds(&templates, &format!("synoema://{family}"));
    }
}

#[test]
fn every_error_code_has_an_entry_and_an_unknown_one_says_that_it_has_none() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    for code in sno_syntax::Code::ALL {
        let entry = client.read_resource(&format!("synoema://errors/{}", code.as_str()));
        assert!(
            entry.contains(code.as_str()) && !entry.contains("has no entry"),
            "{entry}"
        );
        // The rest of the budget of `get_context` is for the error itself.
        assert_within(600, &entry);
    }
    assert_holds(
        &client.read_resource("synoema://errors/E999"),
        "has no entry",
    );
}

#[test]
fn the_served_quick_reference_fits_its_budget_and_its_examples_print_what_it_says() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    let text = client.read_resource("synoema://spec/llm_ref");
    assert_within(1200, &text);
    let blocks: Vec<&str> = text.split("```").skip(1).step_by(2).collect();
    assert!(!blocks.is_empty());
    for pair in blocks.chunks(2) {
        let code = pair[0].strip_prefix("sno\n").unwrap();
        let ran = client
            .call("run", json!({"code": code, "timeout_sec": 300}))
            .ok();
        assert_eq!(format!("output\n{}\n", ran.text), pair[1]);
    }

    let prompt = client.result("prompts/get", json!({"name": "synoema_codegen"}));
    assert_holds(
        prompt["messages"][0]["content"]["text"].as_str().unwrap(),
        &text,
    );
    assert_eq!(
        client.request("prompts/get", json!({"name": "other"}))["error"]["code"],
        -32602
    );
}
