//! The Sounio tools and resources, against the stand-in `souc.sh`.

use std::os::unix::fs::symlink;

use serde_json::{Value, json};
use sno_tests::{Client, Fixture};

use crate::{assert_holds, client_with_souc, list, stand_in};

const MISTYPED: &str = r#"// check: envelope "$(diagnostic 2 W010 unused 0 0 1),$(diagnostic 1 E070 'expected i64' 1 13 17)"; exit 1
let a = "😀" true
"#;

fn on(tool: &str, source: &str) -> Value {
    let fixture = Fixture::new();
    fixture.write("a.sio", source);
    let result = client_with_souc(&fixture).call(tool, json!({"source_path": "a.sio"}));
    result.structured
}

#[test]
fn the_group_is_listed_only_where_souc_is_found() {
    let fixture = Fixture::new();
    let bin = fixture.folder().join("bin");
    std::fs::create_dir(&bin).unwrap();
    let mut client = Client::spawn(fixture.command("synoema-mcp").env("PATH", &bin)).initialized();
    assert!(!client.tool_names().join(" ").contains("sounio"));
    let missing = client
        .call("sounio_check", json!({"source_path": "a.sio"}))
        .error();
    assert_eq!(missing["code"], "souc_not_found");
    symlink(stand_in(), bin.join("souc")).unwrap();
    assert_holds(
        &client.tool_names().join(" "),
        &[
            "sounio_check",
            "sounio_compile",
            "sounio_run",
            "sounio_test",
        ],
    );
    let templates = client
        .result("resources/templates/list", json!({}))
        .to_string();
    assert_holds(
        &templates,
        &["sounio://stdlib/{module}", "sounio://errors/{code}"],
    );
}

#[test]
fn a_network_client_cannot_start_souc() {
    let fixture = Fixture::new();
    fixture.write(
        "a.sio",
        "//@ run-pass\n// check: touch started\n// run: touch started\n",
    );
    let mut serve = fixture.command("snod");
    serve.args(["serve", "--root", ".", "--tcp", "127.0.0.1:0"]);
    let server = sno_tests::Server::start(serve.env("SOUC_BIN", stand_in()));
    let mut client = Client::tcp(&server.address("tcp")).initialized();
    assert!(!client.tool_names().join(" ").contains("sounio"));
    for tool in ["sounio_check", "sounio_compile", "sounio_run"] {
        let refusal = client.call(tool, json!({"source_path": "a.sio"})).error();
        assert_eq!(refusal["code"], "permission_denied");
    }
    assert_eq!(
        client.call("sounio_test", json!({})).error()["code"],
        "permission_denied"
    );
    assert!(!fixture.root().join("started").exists());
}

#[test]
fn the_envelope_is_passed_on_beside_the_agent_s_view() {
    let checked = on("sounio_check", MISTYPED);
    assert_eq!(checked["valid"], false);
    assert_eq!(checked["diagnostics"][0]["severity"], "warning");
    assert_eq!(
        checked["diagnostics"][1],
        json!({"severity": "error", "code": "E070", "message": "expected i64", "line": 2, "column": 13,
            "span": {"start": [2, 13], "end": [2, 17]}, "source": "sounio:type"})
    );
    let envelope = &checked["diagnostic_envelope"];
    assert_eq!(envelope["schema"], "sounio.diagnostic.v1");
    assert_eq!(
        envelope["diagnostics"][1],
        json!({"severity": 1, "code": "E070", "message": "expected i64", "source": "sounio:type",
            "range": {"start": {"line": 1, "character": 13}, "end": {"line": 1, "character": 17}}})
    );
    let warned = on(
        "sounio_check",
        r#"// check: echo 'souc 1.0'; envelope "$(diagnostic 2 W010 unused 0 0 1)""#,
    );
    assert_eq!(
        (&warned["valid"], list(&warned["diagnostics"]).len()),
        (&json!(true), 1)
    );
}

#[test]
fn output_that_is_not_json_becomes_e001() {
    for (script, message, line) in [
        (
            "echo 'a.sio:3:7: error: no such name' >&2; exit 1",
            "no such name",
            3,
        ),
        ("echo 'panic in the parser'", "panic in the parser", 1),
        (r#"printf '{"diagnostics": [\377'"#, "diagnostics", 1),
        ("envelope ''; exit 3", "exited with code 3", 1),
        ("kill -KILL $$", "exited with code 137", 1),
    ] {
        let checked = on("sounio_check", &format!("// check: {script}"));
        let first = &checked["diagnostics"][0];
        assert_eq!(checked["valid"], false, "{script}");
        assert_eq!(
            (&first["code"], &first["line"]),
            (&json!("E001"), &json!(line))
        );
        assert_holds(first["message"].as_str().unwrap(), &[message]);
        assert_eq!(
            checked["diagnostic_envelope"]["diagnostics"][0]["code"],
            "E001"
        );
    }
}

#[test]
fn odd_and_endless_diagnostics_give_a_bounded_reply() {
    let odd = on(
        "sounio_check",
        r#"// check: envelope '7,null,{"code":70,"range":{"start":{"line":-1,"character":1e99}}}'"#,
    );
    assert_eq!(odd["diagnostics"][2]["code"], "70");
    let many = r#"// check: envelope "$(yes "$(diagnostic 2 W010 unused 0 0 1)," | head -3000)$(diagnostic 1 E070 last 0 0 1)""#;
    let many = on("sounio_check", many);
    assert_eq!(many["diagnostics"][0]["code"], "E070");
    assert!(many.to_string().len() < 40_000);
    assert_holds(
        &list(&many["diagnostics"]).last().unwrap().to_string(),
        &["The list is cut"],
    );
}

#[test]
fn a_run_tells_its_three_endings_apart() {
    let ending = |source: &str| {
        let ran = on("sounio_run", source);
        json!([
            ran["status"],
            ran["exit_code"],
            ran["stdout"],
            ran["stderr"]
        ])
    };
    assert_eq!(
        ending("// run: echo out; echo err >&2"),
        json!(["ok", 0, "out\n", "err\n"])
    );
    assert_eq!(
        ending("// run: echo half; exit 7"),
        json!(["runtime_error", 7, "half\n", ""])
    );
    let errors = "1:1: warning[W010]: unused\n2:13: error[E070]: expected i64\n";
    assert_eq!(
        ending(&format!("{MISTYPED}// run: echo ran")),
        json!(["compile_error", 1, "", errors])
    );
}

#[test]
fn marked_files_are_tests() {
    let fixture = Fixture::new();
    for (name, source) in [
        (
            "passes",
            "//@ run-pass\n//@ expect-stdout: 42\n// run: echo 42".to_owned(),
        ),
        (
            "rejected",
            format!("//@ compile-fail\n//@ error-pattern: E070\n{MISTYPED}"),
        ),
        ("checks", "//@ check-only\n// run: exit 1".to_owned()),
        ("skipped", "//@ ignore".to_owned()),
        ("unmarked", "// run: exit 1".to_owned()),
        ("bad_accepted", "//@ compile-fail".to_owned()),
        (
            "bad_crash",
            "//@ compile-fail\n// check: kill -KILL $$".to_owned(),
        ),
        (
            "bad_output",
            "//@ expect-stdout: 42\n// run: echo 41".to_owned(),
        ),
    ] {
        fixture.write(format!("tests/{name}.sio"), source);
    }
    let mut client = client_with_souc(&fixture);
    let report = client.call("sounio_test", json!({})).structured;
    let counts = ["total", "passed", "failed", "skipped"].map(|count| report[count].clone());
    assert_eq!(counts, [7, 3, 3, 1], "{report}");
    let failures = list(&report["failures"]);
    assert!(
        failures
            .iter()
            .all(|it| it["name"].to_string().contains("bad_"))
    );
    assert_eq!(
        (&failures[2]["expected"], &failures[2]["got"]),
        (&json!("42"), &json!("41"))
    );
    let one = client.call(
        "sounio_test",
        json!({"test_pattern": "tests", "test_filter": "pass*"}),
    );
    assert_eq!(one.structured["total"], 1);
}

#[test]
fn library_modules_are_read_from_the_root() {
    let fixture = Fixture::new();
    let files = [
        "a/README.md",
        "a/lib.sio",
        "b/lib.sio",
        "b/mod.sio",
        "c/mod.sio",
        "c/c.sio",
        "d/d.sio",
        "e.sio",
        "d/f.sio",
    ];
    for file in files {
        fixture.write(format!("stdlib/{file}"), file);
    }
    fixture.write("README.md", "not a module");
    let outside = fixture.write(fixture.folder().join("outside/README.md"), "outside");
    symlink(
        outside.parent().unwrap(),
        fixture.root().join("stdlib/door"),
    )
    .unwrap();
    crate::make_fifo(&fixture.root().join("stdlib/fifo.sio"));
    let mut client = client_with_souc(&fixture);
    let read = ["a", "b", "c", "d", "e", "d::f"]
        .map(|it| client.read_resource(&format!("sounio://stdlib/{it}")));
    assert_eq!(
        read,
        [
            "a/README.md",
            "b/lib.sio",
            "c/mod.sio",
            "d/d.sio",
            "e.sio",
            "d/f.sio"
        ]
    );
    for name in ["absent", "..", "../../outside", "door", "fifo", ""] {
        let reply = client.request(
            "resources/read",
            json!({"uri": format!("sounio://stdlib/{name}")}),
        );
        assert!(reply["error"].is_object(), "{name}: {reply}");
    }
}

#[test]
fn an_error_code_shows_the_tests_that_expect_it() {
    let fixture = Fixture::new();
    fixture.write(
        "tests/wanted.sio",
        "//@ compile-fail\n//@ error-pattern: error[E070]\nlet x: i64 = true\n",
    );
    fixture.write(
        "tests/longer.sio",
        "//@ compile-fail\n//@ error-pattern: E0701\n",
    );
    fixture.write("tests/passing.sio", "//@ expect-stdout: E070\n");
    let mut client = client_with_souc(&fixture);
    let page = client.read_resource("sounio://errors/e070");
    assert_holds(
        &page,
        &["# E070", "## tests/wanted.sio", "let x: i64 = true"],
    );
    assert_eq!(page.matches("## ").count(), 1, "{page}");
    assert_holds(
        &client.read_resource("sounio://errors/E999"),
        &["has no entry"],
    );
}
