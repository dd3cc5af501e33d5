//! Killing `sno`, or filling its disk, at one exact system call after another. `strace` does it.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::{Command, Output};

use sno_tests::{Fixture, program};
use walkdir::WalkDir;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Kill,
    FullDisk,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    Folder,
    File(Vec<u8>),
    Link(PathBuf),
}

/// All that a fixture holds, by path from its folder.
pub type Snapshot = BTreeMap<PathBuf, Node>;

pub fn snapshot(fixture: &Fixture) -> Snapshot {
    let read = |entry: walkdir::DirEntry| {
        let path = entry.path();
        let node = match path.read_link() {
            Ok(target) => Node::Link(target),
            Err(_) if path.is_dir() => Node::Folder,
            Err(_) => Node::File(fs::read(path).unwrap()),
        };
        (
            path.strip_prefix(fixture.folder()).unwrap().to_owned(),
            node,
        )
    };
    WalkDir::new(fixture.folder())
        .min_depth(1)
        .into_iter()
        .map(|entry| read(entry.unwrap()))
        .collect()
}

fn restore(fixture: &Fixture, snapshot: &Snapshot) {
    fs::remove_dir_all(fixture.folder()).unwrap();
    for (path, node) in snapshot {
        let path = fixture.folder().join(path);
        match node {
            Node::Folder => fs::create_dir_all(path),
            Node::File(bytes) => fs::write(path, bytes),
            Node::Link(target) => symlink(target, path),
        }
        .unwrap();
    }
}

/// One command, and the state that it starts from and ends in.
pub struct Course<'a> {
    fixture: &'a Fixture,
    arguments: &'a str,
    pub before: Snapshot,
    pub after: Snapshot,
    /// Each call that changed a file, as its name and its number among the calls of that name.
    steps: Vec<(String, usize)>,
}

impl<'a> Course<'a> {
    /// Runs the command once, undisturbed. `calls` is a regular expression for those to stop at.
    pub fn record(fixture: &'a Fixture, arguments: &'a str, calls: &str) -> Self {
        let before = snapshot(fixture);
        let (output, trace) = traced(fixture, arguments, &[format!("trace=/^({calls})")]);
        assert!(output.status.success(), "{output:?}");
        let mut counts = HashMap::new();
        let steps = trace.lines().filter_map(|line| {
            let (thread, call) = line.split_once(' ')?;
            let (name, rest) = call.trim_start().split_once('(')?;
            let number = *counts
                .entry((thread, name))
                .and_modify(|n| *n += 1)
                .or_insert(1);
            let is_talk = rest.starts_with("1,") || rest.starts_with("2,");
            (!is_talk && !rest.contains(" = -1 ")).then(|| (name.to_owned(), number))
        });
        let steps: Vec<_> = steps.collect();
        assert!(!steps.is_empty(), "{trace}");
        Self {
            fixture,
            arguments,
            before,
            after: snapshot(fixture),
            steps,
        }
    }

    /// Starts afresh for each fault at each step, and has `check` look at what is left. It is told
    /// whether the command claimed success, and what to say of the case if it fails.
    pub fn interrupt(&self, check: impl Fn(bool, &str)) {
        for (name, number) in &self.steps {
            for (fault, effect) in [
                (Fault::Kill, "signal=KILL"),
                (Fault::FullDisk, "error=ENOSPC"),
            ] {
                if fault == Fault::FullDisk && name.starts_with("unlink") {
                    continue;
                }
                restore(self.fixture, &self.before);
                let rules = [
                    format!("trace={name}"),
                    format!("inject={name}:{effect}:when={number}"),
                ];
                let (output, trace) = traced(self.fixture, self.arguments, &rules);
                let said = String::from_utf8_lossy(&output.stderr);
                let case = format!("`{}`, {fault:?} at {name} {number}: {said}", self.arguments);
                assert!(
                    trace.contains("SIGKILL") || trace.contains("INJECTED"),
                    "{case}{trace}"
                );
                if fault == Fault::FullDisk && !output.status.success() {
                    let names_the_cause =
                        said.contains("No space left") || said.contains("disk is full");
                    assert!(output.status.code() == Some(1) && names_the_cause, "{case}");
                }
                check(output.status.success(), &case);
            }
        }
    }
}

pub fn strace(fixture: &Fixture, log: &std::path::Path, rules: &[String]) -> Command {
    let mut strace = fixture.other_command("strace");
    strace.args(["-f", "-q", "-o"]).arg(log);
    strace.args(rules.iter().flat_map(|rule| ["-e", rule]));
    strace
}

fn traced(fixture: &Fixture, arguments: &str, rules: &[String]) -> (Output, String) {
    let log = tempfile::NamedTempFile::new().unwrap();
    let output = strace(fixture, log.path(), rules)
        .arg(program("sno"))
        .args(arguments.split(' '))
        .output();
    (
        output.expect("strace is installed: source tests/tools.sh"),
        fs::read_to_string(log).unwrap(),
    )
}
