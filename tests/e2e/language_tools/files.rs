//! `sno_check`, `sno_run` and `sno_test`

use serde_json::{Value, json};
use sno_tests::{Client, Fixture};

use crate::{HEAVY, assert_holds, text};

const ENVELOPE_SCHEMA: &str = include_str!("../../../docs/sno.diagnostic.v1.schema.json");

/// Checks a file, and its envelope against the published schema.
#[track_caller]
fn check(client: &mut Client, path: &str) -> Value {
    let result = client.call("sno_check", json!({"source_path": path}));
    let result = result.ok().structured;
    let schema: Value = serde_json::from_str(ENVELOPE_SCHEMA).unwrap();
    jsonschema::validate(&schema, &result["diagnostic_envelope"]).unwrap();
    result
}

fn range(line: u32, start: u32, end: u32) -> Value {
    json!({"start": {"line": line, "character": start}, "end": {"line": line, "character": end}})
}

#[test]
fn agents_count_characters_from_one_and_editors_utf16_units_from_zero() {
    let fixture = Fixture::new();
    fixture.write("my café.sno", "\nmain = \"😀\" ++ nme\n");
    let result = check(&mut fixture.mcp(), "my café.sno");
    assert_eq!(result["valid"], false);
    let found = &result["diagnostics"][0];
    assert_eq!((&found["line"], &found["column"]), (&json!(2), &json!(15)));
    let envelope = &result["diagnostic_envelope"];
    assert!(text(&envelope["uri"]).ends_with("/my%20caf%C3%A9.sno"));
    assert_eq!(envelope["diagnostics"][0]["range"], range(1, 15, 18));
    assert_eq!(envelope["diagnostics"][0]["severity"], 1);
}

#[test]
fn a_warning_leaves_a_file_valid_and_an_edit_is_seen() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    fixture.write("a.sno", "first (x:_) = x");
    let result = check(&mut client, "a.sno");
    assert_eq!(result["valid"], true);
    assert_eq!(
        result["diagnostic_envelope"]["diagnostics"][0]["severity"],
        2
    );
    fixture.write("a.sno", "first (x:_) = y");
    assert_eq!(check(&mut client, "a.sno")["valid"], false);
}

#[test]
fn an_error_in_an_import_is_shown_on_the_import() {
    let fixture = Fixture::new();
    fixture.write("src/main.sno", "main = 1\nimport \"lib.sno\"");
    fixture.write("src/lib.sno", "\n\nx = nme");
    let result = check(&mut fixture.mcp(), "src/main.sno");
    assert_eq!(
        result["diagnostics"][0]["source_origin"],
        "import:src/lib.sno"
    );
    let entry = &result["diagnostic_envelope"]["diagnostics"][0];
    assert_eq!(entry["range"], range(1, 0, 16));
    assert_eq!(entry["related"][0]["location"]["range"], range(2, 4, 7));
    assert_holds(&entry["related"][0]["location"]["uri"], "/src/lib.sno");
}

#[test]
fn a_run_ends_in_one_of_four_statuses() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    for (main, timeout_sec, status, exit_code, stdout) in [
        (
            "print (env \"MODE\" : readline : args); 2",
            100,
            "ok",
            0,
            "[fast in arg]\n2\n",
        ),
        ("nowhere", 100, "compile_error", 1, ""),
        ("print 1; head []", 100, "runtime_error", 1, "1\n"),
        ("print 1; forever 0", 1, "timeout", 124, "1\n"),
    ] {
        fixture.write("a.sno", format!("main = {main}\n{HEAVY}"));
        let given = json!({
            "source_path": "a.sno", "args": ["arg"], "stdin": "in", "env": {"MODE": "fast"},
            "timeout_sec": timeout_sec,
        });
        let ran = client.call("sno_run", given).ok().structured;
        let got = json!([ran["status"], ran["exit_code"], ran["stdout"]]);
        assert_eq!(got, json!([status, exit_code, stdout]));
        assert_eq!(ran["stderr"] == "", status == "ok");
        let error = &ran["diagnostics"][0];
        let line = match status {
            "ok" => None,
            "timeout" => Some(2),
            _ => Some(1),
        };
        assert_eq!(error["line"].as_u64(), line);
        let has_run = ["runtime_error", "timeout"].contains(&status);
        assert_eq!(error["stack"].is_array(), has_run);
    }
}

#[test]
fn sensitive_variables_are_refused_by_name() {
    let fixture = Fixture::new();
    fixture.write("a.sno", "main = 1");
    let mut client = fixture.mcp();
    let mut run = |name: &str| {
        client.call(
            "sno_run",
            json!({"source_path": "a.sno", "env": {name: "hunter2"}}),
        )
    };
    let refused = "MY_TOKEN api_key Apikey db_Password_file CREDENTIALS ssh_x http_proxy AWS_REGION \
                   GITHUB_SHA LD_PRELOAD DYLD_X PATH ENV BASH_ENV A=B";
    for name in refused.split(' ') {
        let result = run(name);
        assert_holds(&result.error()["message"], name);
        assert!(!result.text.contains("hunter2"));
    }
    for name in [
        "MONKEY",
        "KEYBOARD",
        "AUTHOR",
        "TOKENIZER",
        "MY_PATH",
        "ENV_NAME",
        "OLD_X",
    ] {
        assert_eq!(run(name).ok().structured["status"], "ok");
    }
}

#[test]
fn a_failure_shows_where_long_sides_differ() {
    let fixture = Fixture::new();
    fixture.write(
        "a.sno",
        "test \"long\" = [1..3000] == [1..2499] ++ [7] ++ [2501..3000]",
    );
    let report = fixture.mcp().call("sno_test", json!({})).ok().structured;
    let failure = &report["failures"][0];
    assert_holds(
        &failure["reason"],
        "at index 2499: expected `7`, got `2500`",
    );
    assert_holds(&failure["expected"], "2499 7 2501");
    assert_holds(&failure["got"], "2499 2500 2501");
}

#[test]
fn tests_are_counted_and_failures_show_both_sides() {
    let fixture = Fixture::new();
    fixture.write(
        "t/a.sno",
        "test \"good\" = true\ntest \"bad\" = print \"hi\"; 1 + 1 == 3",
    );
    fixture.write("t/b.sno", "--@ ignore\nnot even a program");
    fixture.write("c.sno", "test \"sandboxed\" = file_write \"x\" \"\" == ()");
    let mut client = fixture.mcp();
    let counts =
        |report: &Value| json!(["total", "passed", "failed", "skipped"].map(|key| &report[key]));

    let all = client.call("sno_test", json!({})).ok().structured;
    assert_eq!(counts(&all), json!([4, 1, 2, 1]));
    assert_holds(&all["failures"][0]["stderr"], "permission_denied");
    let bad = ["name", "got", "expected", "stdout"].map(|key| &all["failures"][1][key]);
    assert_eq!(json!(bad), json!(["bad", "2", "3", "hi\n"]));

    let some = client.call(
        "sno_test",
        json!({"test_pattern": "t", "test_filter": "g*d"}),
    );
    assert_eq!(counts(&some.ok().structured), json!([1, 1, 0, 0]));

    let none = client.call("sno_test", json!({"test_filter": "absent"}));
    assert!(none.is_error && none.text.contains("No tests found"));
}

#[test]
fn a_long_list_of_failures_is_cut() {
    let fixture = Fixture::new();
    let test = |n| format!("test \"{n}\" = [1..400] == []\n");
    fixture.write("a.sno", (0..60).map(test).collect::<String>());
    let result = fixture.mcp().call("sno_test", json!({})).ok();
    assert_eq!(result.structured["failed"], 60);
    assert_holds(&result.structured["message"], "more tests failed");
    assert!(result.text.len() < 12 << 10);
}
