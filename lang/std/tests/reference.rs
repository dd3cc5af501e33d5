//! Generates `docs/library.md` from the library's doc comments. `UPDATE_DOCS=1` rewrites the page.

use std::fmt::Write;
use std::fs;

use sno_std::SOURCES;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/library.md");

const OPENING: &str = "# The library

These names are always in scope, and a program's own definition of one wins. Every example is run by
the tests. This page is generated from the doc comments in `lang/std/sno`:
`UPDATE_DOCS=1 cargo test -p sno-std` rewrites it.
";

/// Types whose constructors programs cannot name.
const OPAQUE: [&str; 4] = ["Map", "Chan", "Task", "Fd"];

/// A heading, the files under it, and what holds for all of them.
const TOPICS: [(&str, &[&str], &str); 10] = [
    (
        "Basics",
        &["basics"],
        "A signature need not mention `Show`, `Eq` or `Ord`.",
    ),
    (
        "Numbers",
        &["numbers", "exponentials", "trigonometry"],
        "`exp`, `log`, `sin`, `cos` and Float `**` are within one unit in the last place, and give \
         the same bits on every machine.",
    ),
    (
        "Lists",
        &["lists", "sorting"],
        "Lists are linked. No function here uses stack along a list, so any length that fits in \
         memory works.",
    ),
    (
        "Strings",
        &["strings", "letter_case", "parse_number"],
        "Lengths and positions count characters. Reaching a position takes constant time in ASCII \
         text, and time in proportion to the position otherwise. `upper` and `lower` know the \
         common letters of the Latin, Greek, Cyrillic and Armenian scripts, and leave others alone.",
    ),
    (
        "Results",
        &["results"],
        "Failures that a program can handle, absent values, and pairs.",
    ),
    (
        "Maps",
        &["maps"],
        "Maps are ordered by key. Finding, adding or removing a key takes logarithmic time.",
    ),
    (
        "JSON",
        &["json", "json_parser"],
        "Parsing is strict: no comments and no trailing commas.",
    ),
    (
        "Console",
        &["console"],
        "Under the daemon, a program sees only what its call gave it.",
    ),
    (
        "Files",
        &["files"],
        "Files, the network and processes. A failure is an `io_error`, and a refusal by the sandbox \
         is `permission_denied`. These calls block every task.",
    ),
    (
        "Tasks",
        &["tasks"],
        "Tasks take turns in a fixed order, and one runs until it has to wait. `spawn` puts a task \
         at the back of the queue. `sleep` lets the others run. A task that is still waiting when \
         `main` and every scope have ended is dropped.",
    ),
];

/// A documented declaration.
struct Entry<'a> {
    heading: String,
    doc: Vec<&'a str>,
    examples: Vec<&'a str>,
}

fn entries(text: &str) -> Vec<Entry<'_>> {
    let mut entries = Vec::new();
    let (mut doc, mut examples) = (Vec::new(), Vec::new());
    let mut constraint = "";
    for line in text.lines() {
        if let Some(example) = line.trim_start().strip_prefix("--- example: ") {
            examples.push(example);
        } else if let Some(sentence) = line.trim_start().strip_prefix("--- ") {
            doc.push(sentence);
        } else if !doc.is_empty() {
            constraint = line.strip_prefix("trait ").unwrap_or(constraint);
            entries.push(Entry {
                heading: heading(line, constraint),
                doc: std::mem::take(&mut doc),
                examples: std::mem::take(&mut examples),
            });
        }
    }
    entries
}

fn heading(line: &str, constraint: &str) -> String {
    let is_opaque = OPAQUE.contains(&line.split(' ').next().unwrap_or_default());
    match line.split_once(" = ") {
        Some((name, _)) if is_opaque => name.to_owned(),
        _ if line.starts_with(' ') => format!("{} ? {constraint}", line.trim_start()),
        _ => line.to_owned(),
    }
}

fn code_cell(code: &str) -> String {
    format!("`{}`", code.replace('|', "\\|"))
}

fn page() -> String {
    let mut page = OPENING.to_owned();
    for (title, files, introduction) in TOPICS {
        writeln!(page, "\n## {title}\n\n{introduction}\n").unwrap();
        page += "| Declaration | Meaning | Example |\n|---|---|---|\n";
        let sources = SOURCES.iter().filter(|source| files.contains(&source.name));
        for entry in sources.flat_map(|source| entries(source.text)) {
            let examples: Vec<_> = entry.examples.iter().map(|code| code_cell(code)).collect();
            let cells = [
                code_cell(&entry.heading),
                entry.doc.join(" "),
                examples.join("<br>"),
            ];
            writeln!(page, "| {} |", cells.join(" | ")).unwrap();
        }
    }
    page
}

#[test]
fn every_public_declaration_has_a_topic() {
    for source in SOURCES
        .iter()
        .filter(|source| !entries(source.text).is_empty())
    {
        let is_listed = TOPICS
            .iter()
            .any(|(_, files, _)| files.contains(&source.name));
        assert!(is_listed, "add {} to TOPICS", source.name);
    }
}

#[test]
fn the_page_is_current() {
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(PAGE, page()).unwrap();
    }
    let is_current = fs::read_to_string(PAGE).is_ok_and(|text| text == page());
    assert!(
        is_current,
        "docs/library.md is stale: run `UPDATE_DOCS=1 cargo test -p sno-std`"
    );
}
