//! Every reply keeps to its budget of cl100k_base tokens, and says when it was cut.

use serde_json::{Value, json};
use sno_tests::{Client, Fixture, ToolResult};

use crate::{client_at, list, patient_fixture, repository};

#[track_caller]
fn within_budget(client: &mut Client, tool: &str, arguments: Value) -> ToolResult {
    let budget = match tool {
        "project_overview" | "file_summary" => 300,
        "search_code" => 400,
        _ => 500,
    };
    let result = client.call(tool, arguments.clone());
    let (text, what) = (&result.text, format!("{tool} {arguments}"));
    assert!(!result.is_error, "{what}: {text}");
    let tokens = tiktoken_rs::cl100k_base_singleton().count_ordinary(text);
    assert!(tokens <= budget, "{what} takes {tokens} tokens:\n{text}");
    let says_cut = text.lines().last().unwrap().starts_with("[cut: ");
    assert_eq!(result.structured["cut"], says_cut, "{what}:\n{text}");
    result
}

fn every_view_of(client: &mut Client, file: &str) {
    let summary = within_budget(client, "file_summary", json!({"file": file}));
    let line = summary.structured["lines"].as_u64().unwrap() / 2 + 1;
    within_budget(
        client,
        "get_context_for_edit",
        json!({"file": file, "line": line}),
    );
    within_budget(
        client,
        "recipe",
        json!({"task": "fix_from_error", "file": file, "line": line}),
    );
    if file.ends_with(".sno") {
        within_budget(client, "doc_query", json!({"file": file}));
    }
}

#[test]
fn on_this_repository_as_a_whole() {
    let fixture = patient_fixture();
    let mut client = client_at(&fixture, &repository());
    let overview = within_budget(&mut client, "project_overview", json!({})).structured;
    assert!(overview["lines"].as_u64().unwrap() > 30_000);
    assert!(list(&overview["crates"]).len() >= 20, "{overview}");
    for unit in list(&overview["crates"]) {
        within_budget(
            &mut client,
            "crate_info",
            json!({"crate_name": unit["name"]}),
        );
    }
    for query in [
        "e",
        "fn",
        "(",
        "Diagnostic",
        "pub fn new",
        "how the daemon starts a worker",
        "≠",
    ] {
        for scope in ["code", "docs", "all"] {
            let result = within_budget(
                &mut client,
                "search_code",
                json!({"query": query, "scope": scope}),
            );
            assert_eq!(result.structured["cut"], false, "{}", result.text);
        }
    }
    for task in ["add_operator", "add_builtin", "add_type", "fix_from_error"] {
        let recipe = within_budget(&mut client, "recipe", json!({"task": task}));
        assert_eq!(recipe.structured["cut"], false, "{}", recipe.text);
    }
}

#[test]
fn on_every_source_file_of_this_repository() {
    let fixture = Fixture::new();
    let mut client = client_at(&fixture, &repository());
    let paths = sno_files::Walk::project(&repository())
        .files()
        .map(|it| it.display().to_string());
    let sources: Vec<String> = paths
        .filter(|it| it.ends_with(".rs") || it.ends_with(".sno"))
        .collect();
    assert!(sources.len() > 300);
    for file in &sources {
        every_view_of(&mut client, file);
    }
}

#[test]
fn on_text_that_costs_many_tokens() {
    let fixture = Fixture::new();
    let (name, art) = ("龘".repeat(70), "🜁𒀀 ".repeat(300));
    let folder = [name.as_str(); 4].join("/");
    let rust = (0..2000).map(|n| format!("pub fn {name}{n}(x: [u8; 1]) {{}} // {art}\n"));
    let synoema = (0..200)
        .map(|n| format!("--- {art}\n--- example: \"{art}\" == f{n}\nf{n} = {name} \"{art}\"\n"));
    let (rust, synoema): (String, String) = (rust.take(300).collect(), synoema.take(80).collect());
    for number in 0..200 {
        fixture.write(
            format!("c{number}/Cargo.toml"),
            format!("[package]\nname = \"{number}{name}\""),
        );
    }
    fixture.write("c0/src/lib.rs", format!("//! {art}\n{rust}"));
    let mut client = fixture.mcp();
    for (file, text) in [("a.rs", &rust), ("a.sno", &synoema)] {
        for path in [file.to_owned(), format!("{folder}/{file}")] {
            fixture.write(&path, text);
            every_view_of(&mut client, &path);
        }
    }
    for (tool, arguments) in [
        ("project_overview", json!({})),
        ("crate_info", json!({"crate_name": "c0"})),
        ("search_code", json!({"query": "🜁"})),
    ] {
        assert_eq!(
            within_budget(&mut client, tool, arguments).structured["cut"],
            true
        );
    }
}
