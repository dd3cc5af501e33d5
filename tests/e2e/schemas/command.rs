//! `sno validate` and `snod --validate`.

use std::fs::File;
use std::process::Command;

use serde_json::Value;
use sno_tests::Fixture;

use crate::{example, program, scene, text, valid};

/// The exit status, and the lines.
pub fn run(command: &mut Command) -> (i32, Vec<Value>) {
    let output = command.output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    let lines = String::from_utf8(output.stdout).unwrap();
    let lines = lines
        .lines()
        .map(|line| serde_json::from_str(line).unwrap());
    (output.status.code().unwrap(), lines.collect())
}

#[test]
fn the_exit_status_is_that_of_the_worst_file() {
    let fixture = Fixture::new();
    let utf16 = format!("\u{feff}{:#}", scene()).replace('\n', "\r\n");
    let utf16: Vec<u8> = utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();
    fixture.write("good.json", utf16);
    fixture.write("bad.json", r#"{"$schema": "lamp"}"#);
    fixture.write("broken.json", "{\n  \"a\": 1,\n}");
    for (name, word) in [("sno", "validate"), ("snod", "--validate")] {
        let validate = |files: &[&str]| run(program(&fixture, name).arg(word).args(files));
        assert_eq!(validate(&["good.json"]), (0, vec![valid()]));
        for (file, status, reason) in [
            ("bad.json", 1, "validation_failed"),
            ("broken.json", 2, "parse_error"),
            ("missing.json", 2, "io_error"),
            (".", 2, "io_error"),
        ] {
            let (found, lines) = validate(&[file, "good.json"]);
            assert_eq!((found, text(&lines[0]["reason"])), (status, reason));
            assert_eq!(
                (text(&lines[0]["file"]), &lines[1]["ok"]),
                (file, &true.into())
            );
        }
        let (_, lines) = validate(&["broken.json"]);
        assert_eq!(
            (&lines[0]["line"], &lines[0]["column"]),
            (&2.into(), &9.into())
        );
    }
    assert_eq!(fixture.daemon_pid(), None);
}

#[test]
fn it_reads_standard_input_and_needs_no_home() {
    let fixture = Fixture::new();
    let mut command = program(&fixture, "sno");
    command
        .args(["validate", "-"])
        .env_remove("HOME")
        .env_remove("SNO_HOME");
    let asset = File::open(example("examples/lamp.json")).unwrap();
    assert_eq!(run(command.stdin(asset)), (0, vec![valid()]));
}

#[test]
fn the_session_in_the_docs_is_what_happens() {
    let page = std::fs::read_to_string(example("../schemas.md")).unwrap();
    let fixture = Fixture::new();
    let mut checked = 0;
    for pair in page.lines().collect::<Vec<_>>().windows(2) {
        if let Some(arguments) = pair[0].strip_prefix("$ sno ") {
            let mut command = fixture.command("sno");
            let (_, lines) = run(command.current_dir(example(".")).args(arguments.split(' ')));
            assert_eq!(lines[0].to_string(), pair[1]);
            checked += 1;
        }
    }
    assert_eq!(checked, 2);
}

#[test]
fn the_doctor_names_a_schema_that_cannot_be_used() {
    let fixture = Fixture::new();
    fixture.write("mine/good.schema.json", "{}");
    fixture.write("mine/bad.schema.json", r#"{"$ref": "gone.json"}"#);
    let mut doctor = fixture.command("sno");
    let output = doctor
        .arg("doctor")
        .env("SYN_SCHEMAS_DIR", "mine")
        .output()
        .unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    let line = report.lines().find(|line| line.starts_with("warn schemas"));
    let line = line.unwrap_or_else(|| panic!("{report}"));
    assert!(
        line.contains("1 of 2") && line.contains("bad.schema.json refers to 'gone.json'"),
        "{line}"
    );
}
