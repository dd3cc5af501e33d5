//! Which of its edits and errors `feedback_loop` shows, and how much of each. The final code is in
//! the reply, so an edit need only be recognised. `eval` shows its errors in the same way.

use std::collections::HashSet;

use sno_repair::Edit;
use sno_syntax::{Origin, Report};

use crate::tool::{BRIEF_NOTES_BYTES, ToolError, cut_notes};

const QUOTE_BYTES: usize = 48;
/// How much is quoted before the first difference in a line.
const LEAD_BYTES: usize = 16;
const MESSAGE_BYTES: usize = 120;
/// Three plain errors, or two with long hints.
const WHOLE_ERRORS_BYTES: usize = 1000;

/// All the edits, or if there are over `most`, the first of each kind.
pub(super) fn listed_edits(edits: &[Edit], most: usize) -> Vec<Edit> {
    if edits.len() <= most {
        return edits.iter().map(brief).collect();
    }
    let mut messages = HashSet::new();
    let first_of_kind = edits.iter().filter(|edit| messages.insert(&edit.message));
    first_of_kind.take(most).map(brief).collect()
}

fn brief(edit: &Edit) -> Edit {
    let start = quote_start(&edit.before, &edit.after);
    let quote = |text: &str| {
        let ellipsis = if start > 0 { "…" } else { "" };
        ellipsis.to_owned() + &beginning(&text[start..], QUOTE_BYTES)
    };
    Edit {
        message: beginning(&edit.message, MESSAGE_BYTES),
        before: quote(&edit.before),
        after: quote(&edit.after),
        ..*edit
    }
}

/// Where two quotes must start to show the first difference.
fn quote_start(before: &str, after: &str) -> usize {
    if before.len().max(after.len()) <= QUOTE_BYTES {
        return 0;
    }
    let pairs = before.chars().zip(after.chars());
    let shared = pairs.take_while(|(old, new)| old == new);
    let difference: usize = shared.map(|(old, _)| old.len_utf8()).sum();
    let line_start = before[..difference].rfind('\n').map_or(0, |at| at + 1);
    if difference - line_start <= 2 * LEAD_BYTES {
        return line_start;
    }
    before.floor_char_boundary(difference - LEAD_BYTES)
}

/// A short text whole, or else the start of its first line.
fn beginning(text: &str, max_bytes: usize) -> String {
    if text.len() <= max_bytes {
        return text.to_owned();
    }
    let line = text.trim_start().lines().next().unwrap_or_default();
    let start = &line[..line.floor_char_boundary(max_bytes)];
    format!("{}…", start.trim_end())
}

/// The first few different errors are whole, as is any with fixes. The others are named in
/// `more_brief`, with a line for each message.
pub(super) fn errors_left(reports: Vec<Report>) -> ToolError {
    let mut whole: Vec<Report> = Vec::new();
    let mut places_by_message: Vec<(String, Vec<String>)> = Vec::new();
    let mut used = 0;
    for mut report in reports {
        cut_notes(&mut report, BRIEF_NOTES_BYTES);
        let is_repeat = whole
            .iter()
            .any(|shown| shown.message == report.message && shown.llm_hint == report.llm_hint);
        if !is_repeat {
            used += serde_json::to_string(&report).map_or(0, |json| json.len());
        }
        let fits = !is_repeat && used <= WHOLE_ERRORS_BYTES;
        if fits || whole.is_empty() || !report.fixes.is_empty() {
            whole.push(report);
            continue;
        }
        let mut groups = places_by_message.iter_mut();
        match groups.find(|(message, _)| *message == report.message) {
            Some((_, places)) => places.push(place(&report)),
            None => places_by_message.push((report.message.clone(), vec![place(&report)])),
        }
    }
    let error = ToolError::from_reports(whole);
    if places_by_message.is_empty() {
        return error;
    }
    let lines = places_by_message.iter().map(|(message, places)| {
        let message = beginning(message, MESSAGE_BYTES);
        format!("{}: {message}", places.join(", "))
    });
    error.with("more_brief", lines.collect::<Vec<_>>())
}

fn place(report: &Report) -> String {
    let (line, col) = report.span.map_or((1, 1), |at| (at.line, at.col));
    match &report.source_origin {
        Origin::Import(path) => format!("{path}:{line}:{col}"),
        _ => format!("{line}:{col}"),
    }
}

#[cfg(test)]
mod tests {
    use sno_syntax::Code;

    use super::*;

    #[test]
    fn a_long_edit_is_quoted_where_it_first_differs() {
        let edit = |before: String, after: String| {
            let brief = brief(&Edit {
                round: 1,
                line: 1,
                code: Code::UnexpectedToken,
                message: String::new(),
                before,
                after,
            });
            [brief.before, brief.after]
        };
        let long = "é".repeat(40);
        assert_eq!(
            edit(format!("{long}, 1]"), format!("{long} 1]")),
            ["…éééééééé, 1]", "…éééééééé 1]"]
        );
        assert_eq!(
            edit(format!("def f(x):\r\n{long}"), format!("f x =\r\n{long}")),
            ["def f(x):…", "f x =…"]
        );
        assert_eq!(
            edit(format!("{long}\nreturn x"), format!("{long}\nx")),
            ["…return x", "…x"]
        );
    }
}
