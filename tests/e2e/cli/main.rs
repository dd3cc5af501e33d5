//! The commands of `sno` that check, run and test programs.

mod repl;
mod running;
mod saved_files;
mod testing;
mod watch;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};

use serde_json::Value;
use sno_tests::{Fixture, PATIENCE};

/// Definitions for programs that outrun the interpreter. `busy ()` gives 3000000.
const HEAVY: &str = "\
forever n = forever (n + 1)
count n total = ? n == 0 -> total : count (n - 1) (total + n % 2)
busy _ = count 6000000 0
";

#[derive(Debug, PartialEq, Eq)]
struct Ended {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Ended {
    fn of(command: &mut Command, stdin: &str) -> Ended {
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
    fn ok(self) -> String {
        assert!(self.status == 0 && self.stderr.is_empty(), "{self:#?}");
        self.stdout
    }

    /// What `--errors json` wrote, for a command that must have ended with this status.
    #[track_caller]
    fn errors(&self, status: i32) -> Vec<Value> {
        assert_eq!(self.status, status, "{self:#?}");
        let parse = |line| serde_json::from_str(line).unwrap_or_else(|_| panic!("{self:#?}"));
        self.stderr.lines().map(parse).collect()
    }
}

fn sno(fixture: &Fixture, arguments: &[&str]) -> Ended {
    Ended::of(fixture.command("sno").args(arguments), "")
}

fn sno_json(fixture: &Fixture, arguments: &[&str]) -> Ended {
    sno(fixture, &[&["--errors", "json"], arguments].concat())
}

#[track_caller]
fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

/// A command that is still running, and its output line by line.
struct Live {
    child: Child,
    lines: Receiver<String>,
}

impl Live {
    fn start(command: &mut Command) -> Live {
        let command = command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.stderr(Stdio::null()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            output
                .lines()
                .try_for_each(|line| sender.send(line.unwrap()))
        });
        Live { child, lines }
    }

    #[track_caller]
    fn next_line(&self) -> String {
        self.lines.recv_timeout(PATIENCE).unwrap()
    }

    fn send(&mut self, line: &str) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{line}").unwrap();
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        if self.child.try_wait().unwrap().is_none() {
            let pid = rustix::process::Pid::from_child(&self.child);
            rustix::process::kill_process(pid, rustix::process::Signal::TERM).ok();
            self.child.wait().ok();
        }
    }
}
