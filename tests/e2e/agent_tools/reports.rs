//! The `report` tools and `sno reports`.

use serde_json::{Value, json};
use sno_tests::Fixture;

use crate::{MISSPELT, assert_holds};

const TOOLS: [&str; 4] = [
    "report_doc_gap",
    "report_contradiction",
    "report_ambiguity",
    "report_failure",
];

fn with_reports() -> Fixture {
    let fixture = Fixture::new();
    fixture.configure("[telemetry]\nllm_failures = \"local-only\"");
    fixture
}

fn sno_reports(fixture: &Fixture, flags: &[&str]) -> String {
    let output = fixture
        .command("sno")
        .arg("reports")
        .args(flags)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn while_they_are_off_they_store_nothing_and_say_how_to_turn_them_on() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    let listed = client.tool_names();
    for tool in TOOLS {
        assert!(!listed.contains(&tool.into()));
        let result = client.call(tool, json!({"summary": "x"})).ok();
        assert_eq!(result.structured["stored"], false);
        assert_holds(&result.text, "llm_failures");
    }
    assert_holds(&sno_reports(&fixture, &[]), "llm_failures");
    assert!(!fixture.home().join("reports.db").exists());
}

#[test]
fn they_survive_a_restart_with_the_last_error_and_repeats_are_counted() {
    let fixture = with_reports();
    let mut client = fixture.mcp();
    client.call("typecheck", json!({"code": MISSPELT})).error();
    let listed = client.tool_names();
    for tool in TOOLS {
        assert!(listed.contains(&tool.into()));
        let arguments =
            json!({"summary": "No 'length'; DROP TABLE", "code": MISSPELT, "sources": ["llm_ref"]});
        assert_eq!(client.call(tool, arguments).ok().structured["count"], 1);
    }
    fixture.command("snod").arg("stop").output().unwrap();
    let again = client.call(
        "report_ambiguity",
        json!({"summary": " no  'length'; drop table"}),
    );
    assert_eq!(again.ok().structured["count"], 2);

    let stored: Vec<Value> = serde_json::from_str(&sno_reports(&fixture, &["--json"])).unwrap();
    assert_eq!(stored.len(), 4);
    let first = &stored[0];
    assert_eq!(
        [&first["kind"], &first["code"], &first["sources"][0]],
        ["ambiguity", MISSPELT, "llm_ref"]
    );
    assert_eq!(first["last_error"]["code"], "unbound_variable");
    assert_holds(&sno_reports(&fixture, &["--clear"]), "4");
    assert_eq!(sno_reports(&fixture, &[]), "No reports.\n");
}

#[test]
fn an_agents_text_stays_text_in_a_terminal_and_a_spreadsheet() {
    let fixture = with_reports();
    let arguments = json!({"summary": "=1+1 \u{1b}[2J", "details": "a \"b\",\nc"});
    fixture.mcp().call("report_failure", arguments).ok();
    assert_holds(&sno_reports(&fixture, &[]), "=1+1  [2J");
    assert_holds(
        &sno_reports(&fixture, &["--csv"]),
        ",\"'=1+1 \u{1b}[2J\",\"a \"\"b\"\",\nc\",",
    );
}

#[test]
fn a_blank_or_huge_report_is_refused() {
    let fixture = with_reports();
    let mut client = fixture.mcp();
    for arguments in [
        json!({"summary": " "}),
        json!({"summary": "x", "details": "x".repeat(20_000)}),
    ] {
        assert_eq!(
            client.call("report_failure", arguments).error()["code"],
            "bad_argument"
        );
    }
    assert_eq!(sno_reports(&fixture, &["--json"]), "[]\n");
}
