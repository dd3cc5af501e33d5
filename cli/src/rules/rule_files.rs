//! The files that `sno rule` leaves in its folder.

use std::fs;
use std::path::Path;

use sno_author::{Task, Written};
use sno_syntax::Code;

use super::files;
use crate::language::Status;
use crate::{ours, output};

const HEADER_START: &[u8] = b"/* Rules compiled by `sno";

pub fn store(folder: &Path, force: bool, task: &Task, rule: &Written, report: &str) -> Status {
    let stem = rule
        .name
        .strip_prefix("rule_")
        .filter(|stem| !stem.is_empty());
    let path = |ending: &str| folder.join(format!("{:.100}.{ending}", stem.unwrap_or("rule")));
    let source = format!("-- {}\n{}", task.quoted(), rule.code);
    let mut outputs = vec![
        ("sno", source.as_bytes()),
        ("report.md", report.as_bytes()),
        ("wasm", &rule.wasm),
    ];
    if let Some(object) = &rule.object {
        outputs.push(("o", &object.bytes));
        outputs.extend(object.header.iter().map(|header| ("h", header.as_bytes())));
    }
    if let Some((ending, _)) = outputs.iter().find(|(ending, _)| path(ending).is_dir()) {
        return Err(files::in_the_way(&path(ending), "is a folder"));
    }
    let old_report = fs::read_to_string(path("report.md")).unwrap_or_default();
    let is_ours = |ending: &str, new: &[u8]| {
        ours::may_replace(&path(ending), |old| match ending {
            "sno" => is_reported(&String::from_utf8_lossy(old), &old_report),
            "wasm" => ours::is_module(old),
            "o" => ours::is_object(old),
            "h" => ours::has_heading_of(new, old),
            _ => old_report.starts_with("# rule_") && old_report.contains("\n- Compiled for "),
        })
    };
    let is_in_the_way = |(ending, new): &&(&str, &[u8])| !is_ours(ending, new);
    if let Some((ending, _)) = outputs.iter().find(is_in_the_way).filter(|_| !force) {
        return Err(output::wrong_call(
            Code::BadArgument,
            format!(
                "{} exists, and is not as `sno rule` left it",
                path(ending).display()
            ),
            "Name another folder with `-o`, or replace it with `--force`.",
        ));
    }
    fs::create_dir_all(folder).map_err(|error| files::cannot_write(folder, &error))?;
    for (ending, bytes) in &outputs {
        files::write(&path(ending), bytes, files::PLAIN)?;
    }
    // The object of the rule that was replaced would pass for this one's.
    let had_object = |line: &str| line.starts_with("- Compiled for ") && line.contains("(tier 2)");
    if rule.object.is_none() && old_report.lines().any(had_object) {
        for ending in ["o", "h"] {
            let stale = path(ending);
            if is_ours(ending, HEADER_START) && fs::remove_file(&stale).is_ok() {
                println!(
                    "{}: removed, as it was of the earlier rule",
                    stale.display()
                );
            }
        }
    }
    Ok(())
}

/// Whether a source file holds just the prompt and the code that its report shows.
fn is_reported(source: &str, report: &str) -> bool {
    let shown = report.split("\n- ").next().unwrap_or_default().lines();
    let shown = shown.filter_map(|line| line.strip_prefix("    "));
    let written = source.trim_start_matches("-- ").lines().map(str::trim_end);
    shown.eq(written.filter(|line| !line.is_empty()))
}
