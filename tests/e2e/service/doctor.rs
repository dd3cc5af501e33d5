//! `sno doctor`.

use serde_json::Value;
use sno_tests::{Fixture, program};

use crate::support::*;

struct Report(Value);

impl Report {
    fn of(ran: Ended) -> Self {
        let report: Value = serde_json::from_str(&ran.stdout).expect(&ran.stderr);
        assert_eq!(ran.status, i32::from(report["ok"] != true), "{report}");
        for line in report["checks"].as_array().unwrap() {
            assert_eq!(line["remedy"].is_string(), line["status"] != "ok", "{line}");
        }
        Self(report)
    }

    #[track_caller]
    fn says(&self, component: &str, status: &str, words: &str) -> &Self {
        let mut lines = self.0["checks"].as_array().unwrap().iter();
        let line = lines.find(|line| line["component"] == component).unwrap();
        assert!(
            line["status"] == status && line.to_string().contains(words),
            "{line}"
        );
        self
    }
}

fn examine(fixture: &Fixture) -> Report {
    Report::of(fixture.sno(&["doctor", "--json"]))
}

#[test]
fn a_sound_installation_evaluates_through_the_shim() {
    let fixture = Fixture::new();
    fixture.sno(&["setup", "zed"]).succeeded();
    fixture.sno(&["setup", "claude-code"]).succeeded();
    let report = examine(&fixture);
    assert_eq!(report.0["ok"], true, "{}", report.0);
    report
        .says("shim", "ok", "2 + 3 gave 5 : Int")
        .says("machine-code", "ok", "500000500000")
        .says(
            "daemon",
            "ok",
            &format!("process {}", fixture.daemon_pid().unwrap()),
        )
        .says("clients", "ok", "claude-code, zed")
        .says("service", "off", "sno service install");
    let status = run(fixture.command("snod").args(["status", "--json"])).printed();
    let status: Value = serde_json::from_str(&status).unwrap();
    assert_eq!(status["tools"][0]["calls"], 2, "{status}");

    let lines = fixture.sno(&["doctor"]).printed();
    assert_eq!(
        lines.lines().count(),
        report.0["checks"].as_array().unwrap().len()
    );
}

#[test]
fn a_harness_keeps_its_ready_file() {
    let fixture = Fixture::new();
    let ready = fixture.write("harness.ready", "1 then");
    let mut sno = fixture.start(program("sno"));
    sno.env("MCP_ENDPOINT", "stdio")
        .env("MCP_READY_FILE", &ready);
    Report::of(run(sno.args(["doctor", "--json"]))).says("shim", "ok", "5 : Int");
    assert_eq!(read(ready), "1 then");
}

#[test]
fn bad_settings_are_named() {
    let fixture = Fixture::new();
    fixture.configure("[limits]\nmemory_mib = \"lots\"\n");
    examine(&fixture)
        .says("settings", "fail", "limits.memory_mib")
        .says("shim", "fail", "setup_failed")
        .says("machine-code", "warn", "not tried")
        .says("daemon", "fail", "not running");
    fixture.configure("[limits]\nmemory_mb = 64\n");
    examine(&fixture).says("settings", "warn", "limits.memory_mib");
}

#[test]
fn a_wrong_answer_and_a_broken_program_fail() {
    let fixture = Fixture::new();
    let reply = r#"{"id":2,"result":{"content":[{"text":"6 : Int"}]}}"#;
    fixture.script("sno/bin/synoema-mcp", &format!("echo '{reply}'"));
    examine(&fixture)
        .says("shim", "fail", "2 + 3 gave 6 : Int")
        .says("programs", "fail", "sno does not run");
}

#[test]
fn a_home_that_cannot_be_used_fails() {
    let fixture = Fixture::new();
    fixture.write(fixture.home(), "a file");
    examine(&fixture).says("home", "fail", "SNO_HOME");
}

#[test]
fn stale_entries_and_optional_parts_are_reported() {
    let fixture = Fixture::new();
    fixture.write(
        ".cursor/mcp.json",
        r#"{"mcpServers": {"synoema": {"command": "/gone/synoema-mcp"}}}"#,
    );
    fixture.write(fixture.user_home().join(".codex/config.toml"), "[");
    fixture.write("libs/synesthetic-schemas/jsonschema/tone.schema.json", "{}");
    fixture.script("scripts/souc", "");
    examine(&fixture)
        .says("clients", "warn", "sno setup cursor --project")
        .says("clients", "warn", "config.toml")
        .says("dev-index", "ok", "1 file,")
        .says("schemas", "ok", "1 in")
        .says("sounio", "ok", "scripts/souc");
}
