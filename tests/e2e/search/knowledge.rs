//! The built-in knowledge is true: every program runs as it says, and every trace fails as it says.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::PathBuf;

use serde::Deserialize;
use sno_rag::knowledge::{self, Entry};
use sno_syntax::{Code, Stage};
use sno_tests::{Fixture, PATIENCE};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../rag/knowledge");
const CHECK: &str = "check main.sno";
const RUN: &str = "run main.sno";
const RUN_IN_SANDBOX: &str = "run --untrusted main.sno";
const SKILL_BYTES: usize = 3000;

#[derive(Debug, Deserialize)]
struct Report {
    code: Code,
    message: String,
}

#[derive(Debug)]
struct Outcome {
    succeeded: bool,
    output: String,
    reports: Vec<Report>,
}

/// An entry's files in a project of their own, with one of its programs as `main.sno`.
struct Trial<'a> {
    entry: &'a Entry,
    source: &'a str,
    fixture: Fixture,
    timeout_sec: u64,
}

impl<'a> Trial<'a> {
    fn new(entry: &'a Entry, source: &'a str) -> Self {
        let fixture = Fixture::new();
        write_project(&fixture, ".", entry, source);
        Trial {
            entry,
            source,
            fixture,
            timeout_sec: PATIENCE.as_secs(),
        }
    }

    fn sno(&self, arguments: &str) -> Outcome {
        let block = |kind| self.entry.block(kind).unwrap_or_default();
        let input = self.fixture.write("stdin", block("stdin"));
        let output = (self.fixture.command("sno"))
            .args(["--errors", "json"])
            .args(arguments.split_whitespace())
            .env("SNOD_TIMEOUT_SEC", self.timeout_sec.to_string())
            .envs(block("env").lines().map(|set| set.split_once('=').unwrap()))
            .stdin(File::open(input).unwrap())
            .output()
            .unwrap();
        let report = |line| {
            serde_json::from_str(line).unwrap_or_else(|_| panic!("{}: {line}", self.entry.name))
        };
        Outcome {
            succeeded: output.status.success(),
            output: String::from_utf8(output.stdout).unwrap(),
            reports: str::from_utf8(&output.stderr)
                .unwrap()
                .lines()
                .map(report)
                .collect(),
        }
    }

    /// What the command prints, provided that it reports nothing and the program passes its tests.
    fn clean_output(&self, command: &str) -> Result<String, String> {
        let clean = |arguments| match self.sno(arguments) {
            outcome if outcome.succeeded && outcome.reports.is_empty() => Ok(outcome.output),
            outcome => Err(format!("`sno {arguments}` gave {outcome:?}")),
        };

        let is_test = |line: &str| {
            ["test ", "--- example:", "--- >"]
                .iter()
                .any(|start| line.starts_with(start))
        };
        if self.source.lines().any(is_test) {
            clean("test main.sno")?;
        }
        clean(command)
    }
}

/// Gives the path of `main.sno`.
fn write_project(fixture: &Fixture, folder: &str, entry: &Entry, source: &str) -> PathBuf {
    for block in entry.blocks.iter().filter(|block| block.kind == "file") {
        fixture.write(format!("{folder}/{}", block.argument), &block.text);
    }
    fixture.write(format!("{folder}/main.sno"), source)
}

fn entries(family: &str) -> Vec<Entry> {
    let pages = knowledge::pages(family);
    pages
        .flat_map(|(_, text)| knowledge::entries(text))
        .collect()
}

/// Each program of a skill, as an entry with the skill's name.
fn skill_examples() -> Vec<Entry> {
    let examples = |(name, page): (&'static str, &str)| {
        let headed = page.replace("```sno\n", &format!("## {name}\n```sno\n"));
        knowledge::entries(&headed)
            .into_iter()
            .filter(move |entry| entry.name == name)
    };
    knowledge::pages("skills").flat_map(examples).collect()
}

fn block<'a>(entry: &'a Entry, kind: &str) -> Result<&'a str, String> {
    entry.block(kind).ok_or(format!("no `{kind}` block"))
}

fn code(trace: &Entry) -> Result<Code, String> {
    let name = block(trace, "error")?.split(':').next().unwrap_or_default();
    name.parse().map_err(|_| format!("{name} is no code"))
}

/// Tries every entry, so that one run names all the bad ones.
fn assert_each(entries: &[Entry], mut verify: impl FnMut(&Entry) -> Result<(), String>) {
    let fault = |entry: &Entry| Some(format!("{}: {}", entry.name, verify(entry).err()?));
    let faults: Vec<String> = entries.iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn prints_its_output(entry: &Entry) -> Result<(), String> {
    let command = entry.block("command").unwrap_or(RUN);
    let output = Trial::new(entry, block(entry, "sno")?).clean_output(command)?;
    match output == block(entry, "output")? {
        true => Ok(()),
        false => Err(format!("it printed\n{output}")),
    }
}

/// Gives the first error of the broken program, as an `error` block holds it.
fn fails_until_mended(trace: &Entry) -> Result<String, String> {
    let code = code(trace)?;
    let command = trace.block("command").unwrap_or(RUN_IN_SANDBOX);
    Trial::new(trace, block(trace, "mended")?).clean_output(command)?;

    let mut broken = Trial::new(trace, block(trace, "broken")?);
    if code == Code::Timeout {
        broken.timeout_sec = 1;
    }
    let is_warning = code.stage() == Stage::Warning;
    let outcome = broken.sno(if is_warning { CHECK } else { command });
    match outcome.reports.first() {
        Some(first) if first.code == code && outcome.succeeded == is_warning => {
            Ok(format!("{code}: {}\n", first.message))
        }
        _ => Err(format!("expected {code}, but got {outcome:?}")),
    }
}

#[test]
fn every_program_prints_its_output() {
    assert_each(&entries("corpus"), prints_its_output);
}

#[test]
fn every_trace_fails_with_its_code_until_it_is_mended() {
    let mut errors = Vec::new();
    assert_each(&entries("traces"), |trace| {
        errors.push(fails_until_mended(trace)?);
        Ok(())
    });
    refresh_messages(errors.iter().map(String::as_str));
}

/// A reworded message fails no test. But search matches messages, so they should be current.
fn refresh_messages<'a>(mut errors: impl Iterator<Item = &'a str>) {
    for (name, page) in knowledge::pages("traces") {
        let mut lines: Vec<&str> = page.split_inclusive('\n').collect();
        for at in 1..lines.len() {
            if lines[at - 1] == "```error\n" {
                lines[at] = errors.next().unwrap();
            }
        }
        let current = lines.concat();
        if current != page {
            match std::env::var_os("UPDATE_DOCS") {
                Some(_) => fs::write(format!("{FOLDER}/traces/{name}.md"), current).unwrap(),
                None => println!("traces/{name}.md has old messages: run with UPDATE_DOCS=1"),
            }
        }
    }
}

#[test]
fn every_skill_is_short_and_its_examples_print_their_output() {
    let examples = skill_examples();
    for (name, page) in knowledge::pages("skills") {
        assert_eq!(knowledge::front_matter(page, "name"), Some(name));
        assert!(
            knowledge::front_matter(page, "description").is_some(),
            "{name}"
        );
        assert!(page.len() < SKILL_BYTES, "{name} is too long");
        assert!(
            examples.iter().any(|one| one.name == name),
            "{name} has no example"
        );
    }
    assert_each(&examples, prints_its_output);
}

#[test]
fn no_program_to_copy_has_a_warning() {
    let fixture = Fixture::new();
    let mut check = fixture.command("sno");
    check.arg("check");
    for (entries, kind) in [
        (entries("corpus"), "sno"),
        (entries("traces"), "mended"),
        (skill_examples(), "sno"),
    ] {
        for entry in &entries {
            let folder = format!("{kind}/{}-{}", entry.name, entry.line);
            check.arg(write_project(
                &fixture,
                &folder,
                entry,
                block(entry, kind).unwrap(),
            ));
        }
    }
    let output = check.output().unwrap();
    let reports = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && reports.is_empty(), "{reports}");
}

#[test]
fn there_is_enough_of_each_kind_and_nothing_twice() {
    assert!(knowledge::pages("skills").count() >= 11);
    for (family, program, least) in [("corpus", "sno", 200), ("traces", "broken", 120)] {
        let entries = entries(family);
        assert!(entries.len() >= least, "{} of {family}", entries.len());
        let mut seen = BTreeSet::new();
        assert_each(&entries, |entry| {
            let parts = [&entry.name, &entry.prose, block(entry, program)?];
            let mut parts = parts.into_iter();
            match parts.find(|part| part.is_empty() || !seen.insert(part.to_string())) {
                Some(part) => Err(format!("{part:?} is empty, or another entry has it")),
                None => Ok(()),
            }
        });
    }
}

#[test]
fn every_code_of_a_program_has_a_trace() {
    let traced: Vec<Code> = entries("traces").iter().flat_map(code).collect();
    let missing: Vec<_> = Code::ALL
        .iter()
        .filter(|code| code.is_of_program() && !traced.contains(code))
        .collect();
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
fn every_label_of_a_query_names_something() {
    #[derive(Deserialize)]
    struct Query {
        scope: String,
        relevant: Vec<String>,
        split: String,
    }

    let mut known = BTreeSet::new();
    for family in ["corpus", "traces"] {
        known.extend(
            entries(family)
                .iter()
                .map(|entry| format!("{family}/{}", entry.name)),
        );
    }
    known.extend(knowledge::pages("skills").map(|(name, _)| format!("skills/{name}")));
    for (page, text) in knowledge::pages("docs") {
        let one_level = format!("\n{text}")
            .replace("\n# ", "\n## ")
            .replace("\n### ", "\n## ");
        let sections = knowledge::entries(&one_level).into_iter();
        known.extend(sections.map(|section| format!("docs/{page}#{}", section.name)));
    }

    let lines = fs::read_to_string(format!("{FOLDER}/queries.jsonl")).unwrap();
    let queries: Vec<Query> = lines
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let held_out = queries.iter().filter(|query| query.split == "held_out");
    assert!(queries.len() >= 100 && held_out.count() * 2 >= queries.len());
    for Query {
        scope, relevant, ..
    } in &queries
    {
        assert!((1..=5).contains(&relevant.len()), "{relevant:?}");
        for label in relevant {
            assert!(label.starts_with(scope) && known.contains(label), "{label}");
        }
    }
}
