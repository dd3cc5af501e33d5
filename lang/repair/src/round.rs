//! One round: choosing the fixes that can be applied together, and applying them.

use std::ops::Range;

use sno_syntax::{FileId, Origin, Report, SourceFile, Stage};

use crate::Edit;

struct Change {
    range: Range<usize>,
    replacement: String,
}

impl Change {
    /// Changes that only touch are independent, unless one inserts: then their order matters.
    fn collides(&self, other: &Change) -> bool {
        sno_budget::checkpoint();
        let (a, b) = (&self.range, &other.range);
        if a.is_empty() || b.is_empty() {
            a.start <= b.end && b.start <= a.end
        } else {
            a.start < b.end && b.start < a.end
        }
    }
}

/// The text with every fix applied that collides with none before it, and what was mended.
pub(crate) fn apply(text: &str, reports: &[Report], round: usize) -> (String, Vec<Edit>) {
    let source = SourceFile::new(FileId(0), Origin::User, text);
    let is_mendable = |report: &&Report| {
        report.is_error() && report.source_origin == Origin::User && !report.fixes.is_empty()
    };
    let (syntax, later): (Vec<_>, Vec<_>) = reports
        .iter()
        .filter(is_mendable)
        .partition(|report| report.code.stage() == Stage::Text);
    // Later stages saw a guess at those lines, so their fixes there wait for the next round.
    let is_guessed = |line: u32| {
        syntax
            .iter()
            .flat_map(|report| &report.fixes)
            .any(|fix| (fix.span.line..=fix.span.end_line).contains(&line))
    };
    let later = later
        .into_iter()
        .filter(|report| !report.fixes.iter().any(|fix| is_guessed(fix.span.line)));

    let (mut chosen, mut edits) = (Vec::<Change>::new(), Vec::new());
    for report in syntax.iter().copied().chain(later) {
        let Some(changes) = changes(&source, report) else {
            continue;
        };
        if changes
            .iter()
            .any(|change| chosen.iter().any(|other| change.collides(other)))
        {
            continue;
        }
        let touched = changes[0].range.start..changes[changes.len() - 1].range.end;
        edits.push(Edit {
            round,
            line: report.span.unwrap_or(report.fixes[0].span).line,
            code: report.code,
            message: report.message.clone(),
            before: source.text()[touched.clone()].to_owned(),
            after: splice(source.text(), touched, &changes),
        });
        chosen.extend(changes);
    }
    chosen.sort_by_key(|change| (change.range.start, change.range.end));
    edits.sort_by_key(|edit| edit.line);
    let byte_order_mark = &text[..text.len() - source.text().len()];
    (
        byte_order_mark.to_owned() + &splice(source.text(), 0..source.text().len(), &chosen),
        edits,
    )
}

/// The report's fixes in order, with the file's own line ends. `None` if they overlap.
fn changes(source: &SourceFile, report: &Report) -> Option<Vec<Change>> {
    let uses_crlf = source
        .text()
        .split_once('\n')
        .is_some_and(|(first, _)| first.ends_with('\r'));
    let offset = |line, col| source.offset(line, col) as usize;
    let mut changes: Vec<Change> = (report.fixes.iter())
        .map(|fix| Change {
            range: offset(fix.span.line, fix.span.col)..offset(fix.span.end_line, fix.span.end_col),
            replacement: if uses_crlf {
                fix.replacement.replace("\r\n", "\n").replace('\n', "\r\n")
            } else {
                fix.replacement.clone()
            },
        })
        .collect();
    changes.sort_by_key(|change| (change.range.start, change.range.end));
    let is_sound = changes
        .iter()
        .all(|change| change.range.start <= change.range.end)
        && changes.is_sorted_by(|a, b| a.range.end <= b.range.start);
    is_sound.then_some(changes)
}

fn splice(text: &str, within: Range<usize>, changes: &[Change]) -> String {
    let (mut result, mut copied) = (String::new(), within.start);
    for change in changes {
        result.push_str(&text[copied..change.range.start]);
        result.push_str(&change.replacement);
        copied = change.range.end;
    }
    result + &text[copied..within.end]
}
