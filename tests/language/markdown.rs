//! Reads the cases in a Markdown file. A slip in the file panics, so that no case is lost quietly.

use std::path::Path;

use crate::case::{Case, ExpectedReport};

struct Block<'a> {
    heading: &'a str,
    /// What follows the opening fence.
    info: &'a str,
    body: String,
}

/// Each program, named after the heading above it and numbered if that has several.
pub fn cases(path: &Path, text: &str) -> Vec<(String, Case)> {
    let mut cases: Vec<(String, Case)> = Vec::new();
    let mut files = Vec::new();
    let mut headings = Vec::new();
    for Block {
        heading,
        info,
        body,
    } in blocks(text)
    {
        if let Some((_, name)) = info.split_once(" file=") {
            files.push((name.to_owned(), body));
        } else if info == "sno" {
            headings.push(heading);
            let name = match headings.iter().filter(|seen| **seen == heading).count() {
                1 => slug(heading),
                number => format!("{}_{number}", slug(heading)),
            };
            let case = Case {
                source: body,
                files: std::mem::take(&mut files),
                ..Case::default()
            };
            cases.push((name, case));
        } else {
            let under_its_program = headings.last() == Some(&heading);
            let case = cases.last_mut().filter(|_| under_its_program);
            let understood = case.and_then(|(_, case)| add_block(case, info, body));
            assert!(
                understood.is_some(),
                "{}: a bad `{info}` block under \"{heading}\"",
                path.display()
            );
        }
    }
    assert!(!cases.is_empty(), "{} holds no program", path.display());
    cases
}

fn add_block(case: &mut Case, info: &str, body: String) -> Option<()> {
    let lines = body.lines();
    match info {
        "output" => case.output = body,
        "stdin" => case.stdin = body,
        "stderr" => case.stderr = body,
        "exit" => case.exit_status = Some(body.trim().parse().ok()?),
        "error" => case.errors = lines.map(ExpectedReport::parse).collect(),
        "warning" => case.warnings = lines.map(ExpectedReport::parse).collect(),
        "args" => case.args = lines.map(str::to_owned).collect(),
        "env" => case.env = lines.map(variable).collect::<Option<_>>()?,
        "tests" => case.verdicts = Some(lines.map(verdict).collect::<Option<_>>()?),
        _ => return None,
    }
    Some(())
}

fn variable(line: &str) -> Option<(String, String)> {
    let (name, value) = line.split_once('=')?;
    Some((name.to_owned(), value.to_owned()))
}

fn verdict(line: &str) -> Option<bool> {
    ["pass", "fail"].contains(&line).then_some(line == "pass")
}

fn blocks(text: &str) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    let mut heading = "";
    let mut lines = text.lines();
    while let Some(line) = lines.next() {
        if line.starts_with('#') {
            heading = line.trim_start_matches(['#', ' ']);
        } else if let Some(info) = line.strip_prefix("```") {
            let inside = lines.by_ref().take_while(|line| *line != "```");
            let body = inside.flat_map(|line| [line, "\n"]).collect();
            blocks.push(Block {
                heading,
                info,
                body,
            });
        }
    }
    blocks
}

fn slug(heading: &str) -> String {
    let words = heading.split(|c: char| !c.is_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    words.join("_").to_lowercase()
}
