//! Running `sno` to its end.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::Fixture;

#[derive(Debug, PartialEq, Eq)]
pub struct Ended {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ended {
    pub fn of(command: &mut Command, stdin: &str) -> Ended {
        let command = command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        // A program may end without reading its input.
        child.stdin.take().unwrap().write_all(stdin.as_bytes()).ok();
        let output = child.wait_with_output().unwrap();
        Ended {
            status: output.status.code().expect("a signal ended it"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// The output of a command that must have succeeded quietly.
    #[track_caller]
    pub fn ok(self) -> String {
        assert!(self.status == 0 && self.stderr.is_empty(), "{self:#?}");
        self.stdout
    }

    /// What `--errors json` wrote, for a command that must have ended with this status.
    #[track_caller]
    pub fn errors(&self, status: i32) -> Vec<Value> {
        assert_eq!(self.status, status, "{self:#?}");
        let parse = |line| serde_json::from_str(line).unwrap_or_else(|_| panic!("{self:#?}"));
        self.stderr.lines().map(parse).collect()
    }
}

pub fn sno(fixture: &Fixture, arguments: &[&str]) -> Ended {
    Ended::of(fixture.command("sno").args(arguments), "")
}

pub fn sno_json(fixture: &Fixture, arguments: &[&str]) -> Ended {
    sno(fixture, &[&["--errors", "json"], arguments].concat())
}

#[track_caller]
pub fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    "\u{FEFF}"
        .encode_utf16()
        .chain(text.encode_utf16())
        .flat_map(bytes)
        .collect()
}

/// A text as different editors would store it.
pub const WAYS_TO_SAVE: [fn(&str) -> Vec<u8>; 8] = [
    |text| text.into(),
    |text| format!("\u{FEFF}{text}").into(),
    |text| text.replace('\n', "\r\n").into(),
    |text| text.replace("\n  ", "\n ").replace("\n ", "\n\t").into(),
    |text| text.replace('\n', "  \t\n").into(),
    |text| text.trim_end().into(),
    |text| utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes),
    |text| utf16(text, u16::to_be_bytes),
];
