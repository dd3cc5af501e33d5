//! Recorded replies of the Python server, with its real schemas and assets. They are not ours to
//! distribute, so these tests run only where `SNO_LAB_DATA` names a copy.

use std::path::PathBuf;

use serde_json::Value;
use sno_tests::{Client, Fixture, Server};

use crate::command::run;

fn data() -> PathBuf {
    let folder = std::env::var_os("SNO_LAB_DATA").expect("SNO_LAB_DATA is set");
    std::fs::canonicalize(folder).expect("SNO_LAB_DATA is a folder")
}

fn drop_messages(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_messages),
        Value::Object(members) => {
            if let Some(Value::String(message)) = members.get_mut("msg") {
                assert_ne!(std::mem::take(message), "");
            }
            members.values_mut().for_each(drop_messages);
        }
        _ => {}
    }
}

#[test]
#[ignore = "needs SNO_LAB_DATA"]
fn every_recorded_reply_replays() {
    let data = data();
    let fixture = Fixture::new();
    let program = |name| {
        let mut command = fixture.command(name);
        let folders = [
            ("SYN_SCHEMAS_DIR", "jsonschema"),
            ("SYN_EXAMPLES_DIR", "examples"),
        ];
        command.current_dir(&data).envs(folders);
        command
    };
    let server = Server::start(program("snod").args(["serve", "--tcp", "127.0.0.1:0"]));
    let clients = [
        Client::tcp(&server.address("tcp")),
        Client::unix(fixture.socket()),
        Client::spawn(&mut program("synoema-mcp")),
    ];
    let recorded = std::fs::read_to_string(data.join("replies.jsonl")).unwrap();
    assert_ne!(recorded.trim(), "");
    for mut client in clients {
        for (number, line) in (1..).zip(recorded.lines()) {
            let mut record: Value = serde_json::from_str(line).unwrap();
            client.send(&record["request"]);
            let (mut reply, mut expected) = (client.receive(), record["response"].take());
            if record["compare"] == "paths" {
                drop_messages(&mut reply);
                drop_messages(&mut expected);
            }
            assert_eq!(reply, expected, "line {number}");
        }
    }
}

#[test]
#[ignore = "needs SNO_LAB_DATA"]
fn the_real_examples_validate_from_any_folder() {
    let data = data();
    let entries = std::fs::read_dir(data.join("examples")).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    let files: Vec<PathBuf> = paths.filter(|path| path.is_file()).collect();
    assert_eq!(files.len(), 15);
    let fixture = Fixture::new();
    for folder in [
        fixture.root(),
        &fixture.user_home(),
        &data.join("examples"),
        "/".as_ref(),
    ] {
        let mut command = fixture.command("sno");
        command
            .current_dir(folder)
            .env("SYN_SCHEMAS_DIR", data.join("jsonschema"));
        let (status, lines) = run(command.arg("validate").args(&files));
        assert_eq!((status, lines.len()), (0, 15), "{lines:?}");
    }
}
