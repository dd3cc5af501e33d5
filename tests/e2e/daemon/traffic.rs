//! The traffic log.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::{Value, json};
use sno_tests::{Client, Fixture};

use crate::assert_holds;

fn text_in(folder: &Path) -> String {
    fs::read_to_string(folder.join("traffic.jsonl")).unwrap_or_default()
}

fn methods_in(folder: &Path) -> Vec<Value> {
    let entry = |line: &str| serde_json::from_str::<Value>(line).unwrap();
    text_in(folder)
        .lines()
        .map(|line| entry(line)["method"].take())
        .collect()
}

/// A plain message, a good call and a failed one.
fn talk(client: &mut Client) {
    client.result("ping", json!({}));
    client.call("get_state", json!({})).ok();
    client.call("eval", json!({})).error();
}

#[test]
fn each_level_adds_to_the_one_before() {
    for (settings, expected) in [
        ("level = \"all\"", &[][..]),
        ("enabled = true\nlevel = \"errors\"", &["tools/call"]),
        ("enabled = true", &["tools/call", "tools/call"]),
        (
            "enabled = true\nlevel = \"all\"",
            &["ping", "tools/call", "tools/call"],
        ),
    ] {
        let fixture = Fixture::new();
        fixture.configure(&format!("[logging]\ndir = \"~/traffic\"\n{settings}"));
        talk(&mut Client::spawn(&mut fixture.command("synoema-mcp")));
        assert_eq!(
            methods_in(&fixture.user_home().join("traffic")),
            expected,
            "{settings}"
        );
    }
}

#[test]
fn a_shims_variable_logs_all_of_its_traffic_and_no_other() {
    let fixture = Fixture::new();
    talk(&mut Client::spawn(
        fixture
            .command("synoema-mcp")
            .env("SYNOEMA_MCP_TRAFFIC", "1"),
    ));
    talk(&mut fixture.mcp());
    let folder = fixture.home().join("mcp-traffic");
    assert_eq!(methods_in(&folder), ["ping", "tools/call", "tools/call"]);
    assert_eq!(
        folder
            .join("traffic.jsonl")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o600
    );
}

#[test]
fn tokens_keys_and_a_programs_variables_are_left_out() {
    let fixture = Fixture::new();
    fixture
        .configure("[logging]\nenabled = true\nlevel = \"all\"\n[server]\ntoken = \"private-one\"");
    fixture.write("main.sno", "main = env \"GREETING\"");
    let mut client = Client::spawn(
        fixture
            .command("synoema-mcp")
            .env("OPENAI_API_KEY", "private-two"),
    );
    client.result("ping", json!({"_meta": {"snod/token": "private-three"}}));
    client
        .call(
            "eval",
            json!({"code": "\"private-one private-two public\""}),
        )
        .ok();
    let arguments = json!({"source_path": "main.sno", "env": {"GREETING": "private-four"}});
    assert_holds(
        &client
            .call("sno_run", arguments.to_string().into())
            .ok()
            .text,
        "private-four",
    );
    let logged = text_in(&fixture.home().join("mcp-traffic"));
    assert_holds(&logged, "[redacted] [redacted] public");
    assert!(!logged.contains("private"), "{logged}");
}

#[test]
fn it_is_rotated_and_old_files_are_dropped() {
    let fixture = Fixture::new();
    fixture
        .configure("[logging]\nenabled = true\nlevel = \"all\"\nmax_file_kib = 1\nkeep_files = 2");
    let mut client = fixture.mcp();
    for number in 0..50 {
        client.result("ping", json!({"number": number}));
    }
    let folder = fixture.home().join("mcp-traffic");
    let sizes: Vec<u64> = fs::read_dir(&folder)
        .unwrap()
        .map(|file| file.unwrap().metadata().unwrap().len())
        .collect();
    assert!(
        sizes.len() == 3 && sizes.iter().all(|size| *size <= 1024),
        "{sizes:?}"
    );
    assert_holds(&text_in(&folder), "{\"number\":49}");
}
