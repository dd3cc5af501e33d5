//! The five tools and the resources, with nothing installed.

use serde_json::{Value, json};
use sno_tests::{Client, Fixture};

use crate::support::*;

#[test]
fn each_tool_searches_its_scope_lexically() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    for (scope, query, expected) in [
        (
            "corpus",
            "longest common prefix of strings",
            "common_prefix",
        ),
        ("docs", "strStartsWith", "str_starts_with"),
        ("skills", "doctests and properties", "prop"),
        ("traces", "Undefined variable: lenght", "unbound_variable"),
    ] {
        let result = client
            .call(&format!("search_{scope}"), json!({"query": query}))
            .ok();
        let found = &result.structured;
        assert_eq!(serde_json::from_str::<Value>(&result.text).unwrap(), *found);
        assert_eq!(found["mode"], "lexical");
        assert!((1..=5).contains(&hits(found).len()));
        assert!(
            hits(found)
                .iter()
                .all(|hit| hit["scope"] == scope && hit["line"].as_u64() >= Some(1))
        );
        let scores: Vec<f64> = hits(found)
            .iter()
            .map(|hit| hit["score"].as_f64().unwrap())
            .collect();
        assert!(
            scores.is_sorted_by(|a, b| a >= b)
                && scores.iter().all(|score| *score > 0.0 && *score <= 1.0)
        );
        let text = found["hits"][0]["text"].as_str().unwrap();
        assert!(text.contains(expected), "{query}: {text}");
        assert!(client.read_resource(sources(found)[0]).contains(text));
    }
}

#[test]
fn the_number_of_hits_is_asked_for_and_bounded() {
    let fixture = Fixture::new();
    for number in 0..60 {
        fixture.write(
            format!("{number}.md"),
            format!("# Quokka {number}\n{}", "long text ".repeat(140)),
        );
    }
    let mut client = fixture.mcp();
    for (mut arguments, count) in [
        (json!({}), 5),
        (json!({"k": "3"}), 3),
        (json!({"top_k": 7}), 7),
        (json!({"k": 999}), 50),
    ] {
        arguments["query"] = "quokka".into();
        let result = client.call("search_docs", arguments).ok();
        assert_eq!(hits(&result.structured).len(), count);
        assert!(result.text.len() < 70_000);
        assert_eq!(result.text.contains("[cut: "), count == 50);
    }
}

#[test]
fn a_wrong_call_names_its_fault_and_odd_text_is_only_text() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    for (arguments, named) in [
        (json!({}), "query"),
        (json!({"query": " \n"}), "query"),
        (json!({"query": "x", "k": 0}), "`k`"),
        (json!({"query": "x", "scopes": ["rust"]}), "traces"),
    ] {
        let error = client.call("search_unified", arguments).error();
        assert_eq!(error["code"], "bad_argument");
        assert!(
            error["message"].as_str().unwrap().contains(named),
            "{error}"
        );
    }
    for query in [
        "\"",
        "') OR 1=1 --",
        "NEAR(a b) *",
        "\0",
        &"é".repeat(100_000),
    ] {
        client.call("search_unified", json!({"query": query})).ok();
    }
    assert_eq!(search(&mut client, "docs", "zzyzx")["hits"], json!([]));
}

#[test]
fn without_a_root_the_built_in_knowledge_is_searched() {
    let fixture = Fixture::new();
    let mut client = Client::spawn(fixture.command("synoema-mcp").current_dir("/")).initialized();
    let found = client
        .call("search_unified", json!({"query": "list"}))
        .ok()
        .structured;
    assert_eq!(hits(&found).len(), 5);
    let refused = client.call(
        "search_unified",
        json!({"query": "list", "scopes": ["sno"]}),
    );
    assert_eq!(refused.error()["code"], "no_project_root");
    assert!(!fixture.home().join("rag-index").exists());
}

#[test]
fn every_skill_is_a_resource() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    let listed = client.result("resources/list", json!({}));
    for (name, text) in sno_rag::knowledge::pages("skills") {
        let uri = format!("synoema://skills/{name}");
        let resources = listed["resources"].as_array().unwrap();
        let entry = resources
            .iter()
            .find(|resource| resource["uri"] == *uri)
            .unwrap();
        assert_ne!(entry["description"], "");
        assert_eq!(client.read_resource(&uri), text);
    }
    let missing = client.request("resources/read", json!({"uri": "synoema://skills/none"}));
    assert_eq!(missing["error"]["code"], -32002);
}
