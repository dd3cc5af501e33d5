//! The error for a declaration with habits, and the edits that mend it.

use std::ops::Range;

use similar::{Algorithm, DiffOp, DiffTag};
use sno_syntax::{Code, Diagnostic, FileId, Fix, Fixability, Span, Stage};

use crate::file::Item;
use crate::reader::{Found, Stuck};
use crate::{Failed, Rewrite};

/// The longest translation that a hint quotes.
const QUOTED_CHARS: usize = 120;
/// Declarations of more lines than this are replaced in one edit.
const MAX_COMPARED_LINES: usize = 500;
/// Every line of a translation repeats the indent of the first.
const MAX_INDENT: usize = 100;
const MAX_NOTES: usize = 5;
const MAX_REPEATED_BYTES: usize = 24;

/// `first_error` is what the check said about this declaration.
pub(crate) fn rewrite(
    failed: &Failed,
    reading: &Item,
    first_error: Option<&Diagnostic>,
) -> Option<Rewrite> {
    sno_budget::check_now();
    let old = &failed.text[reading.range.clone()];
    let translation = reading
        .translation
        .as_ref()
        .ok()
        .filter(|new| parses(new, failed.is_snippet));
    let is_refused = matches!(reading.translation, Err(Stuck(Some(_))));
    let mut habits = reading.found.clone();
    habits.retain(|found| found.habit.is_certain || translation.is_some() || is_refused);
    habits[usize::from(is_refused)..].sort_by_key(|found| (!found.habit.is_certain, found.start));
    let (first, others) = habits.split_first()?;
    let span = Span::new(
        failed.file,
        first.start.min(reading.range.end as u32),
        first.end.min(reading.range.end as u32),
    );
    let code = match first_error {
        Some(error) if !first.habit.is_certain && error.code.stage() == Stage::Types => error.code,
        _ => Code::UnexpectedToken,
    };
    let message = match failed
        .text
        .get(span.range())
        .filter(|word| (1..=20).contains(&word.len()))
    {
        Some(word) if first.habit.quotes_word && !word.contains('`') => {
            format!("{}: found `{word}`", first.habit.message)
        }
        _ => first.habit.message.to_owned(),
    };
    let mut error = Diagnostic::error(code, span, message, first.habit.advice);
    error.notes = notes(failed.text, first, others);
    let mut rewrite = Rewrite {
        range: reading.range.clone(),
        translation: None,
        stand_in: stand_in(reading),
        error,
        dialect: reading.dialect,
    };
    let Some(new) = translation else {
        if reading.translation.is_err() && !is_refused {
            rewrite.error.notes.push(stopped(failed.text, reading));
        }
        rewrite.error.fixability = Fixability::Medium;
        return Some(rewrite);
    };
    let before = &failed.text[..reading.range.start];
    let indent = &before[before.trim_end_matches([' ', '\t']).len()..];
    if indent.len() > MAX_INDENT {
        return Some(rewrite);
    }
    let line_end = line_end(failed.text);
    let new = new.replace('\n', &format!("{line_end}{indent}"));
    if new.is_empty() && failed.text[rewrite.range.end..].starts_with(line_end) {
        let rest = failed.text[rewrite.range.end..].trim_start_matches(['\r', '\n']);
        rewrite.range.end = failed.text.len() - rest.len();
    }
    if new == old {
        return None;
    }
    rewrite.translation = Some(new);
    Some(rewrite)
}

fn line_end(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

impl Rewrite {
    /// Gives the error the fixes that put the translation into `text`, the whole file's.
    pub fn offer(&mut self, file: FileId, text: &str) {
        let Some(new) = &self.translation else { return };
        let old = &text[self.range.clone()];
        let new = new.replace("\r\n", "\n").replace('\n', line_end(text));
        if let Some(lines) = changed_lines(old, &new) {
            self.error.hint += &format!(" Write `{lines}`.");
        }
        self.error = self
            .error
            .clone()
            .with_fixes(edits(file, self.range.start, old, &new));
    }
}

fn parses(text: &str, is_snippet: bool) -> bool {
    let parse = if is_snippet {
        sno_syntax::parse_snippet
    } else {
        sno_syntax::parse
    };
    parse(FileId::default(), text).diagnostics.is_empty()
}

fn line_of(text: &str, offset: u32) -> usize {
    text.as_bytes()
        .iter()
        .take(offset as usize)
        .filter(|&&byte| byte == b'\n')
        .count()
        + 1
}

fn notes(text: &str, first: &Found, others: &[Found]) -> Vec<String> {
    let mut said = vec![first.habit.message];
    let mut is_new = |found: &&Found| {
        !said.contains(&found.habit.message) && {
            said.push(found.habit.message);
            true
        }
    };
    let note = |found: &Found| {
        format!(
            "Line {}: {}. {}",
            line_of(text, found.start),
            found.habit.message,
            found.habit.advice
        )
    };
    others
        .iter()
        .filter(&mut is_new)
        .take(MAX_NOTES)
        .map(note)
        .collect()
}

fn stopped(text: &str, reading: &Item) -> String {
    let at = (reading.stopped_at as usize).min(reading.range.end);
    let rest: String = text[at..reading.range.end]
        .chars()
        .take_while(|c| !c.is_control())
        .take(20)
        .collect();
    let place = if rest.is_empty() {
        "its end".to_owned()
    } else {
        format!("`{rest}`")
    };
    format!(
        "Line {}: something else is wrong near {place}, so there is no fix.",
        line_of(text, at as u32)
    )
}

fn stand_in(reading: &Item) -> String {
    match &reading.defines {
        Some((name, true)) => format!("{name} _ = error \"\""),
        Some((name, false)) => format!("{name} = error \"\""),
        None => String::new(),
    }
}

/// The one line that changes, or all of a short translation that has a single line.
fn changed_lines<'a>(old: &str, new: &'a str) -> Option<&'a str> {
    let mut changed = new
        .lines()
        .map(str::trim)
        .filter(|line| !old.lines().any(|kept| kept.trim() == *line));
    (new.len() < 100 * QUOTED_CHARS)
        .then(|| changed.next())?
        .filter(|line| line.chars().count() <= QUOTED_CHARS && changed.next().is_none())
}

/// One edit for each run of lines that differ, without what its ends have in common.
pub fn edits(file: FileId, offset: usize, old: &str, new: &str) -> Vec<Fix> {
    let [old_lines, new_lines] =
        [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let bytes = |lines: &[&str], range: Range<usize>| {
        let before = |end: usize| lines[..end].iter().map(|line| line.len()).sum::<usize>();
        before(range.start)..before(range.end)
    };
    let runs: Vec<_> = if old_lines.len().max(new_lines.len()) > MAX_COMPARED_LINES {
        vec![(0..old.len(), 0..new.len())]
    } else {
        let ops = similar::capture_diff_slices(Algorithm::Myers, &old_lines, &new_lines);
        let changes = ops
            .iter()
            .map(DiffOp::as_tag_tuple)
            .filter(|op| op.0 != DiffTag::Equal);
        changes
            .map(|(_, from, to)| (bytes(&old_lines, from), bytes(&new_lines, to)))
            .collect()
    };
    let edit = |(from, to): (Range<usize>, Range<usize>)| {
        let (old, new) = (&old[from.clone()], &new[to]);
        let head = shared(old.split_inclusive(' '), new.split_inclusive(' '));
        let tail = shared(
            old[head..].split_inclusive([' ', '\n']).rev(),
            new[head..].split_inclusive([' ', '\n']).rev(),
        );
        // A short end is left in, so that the replacement reads as whole code.
        let tail = if tail > MAX_REPEATED_BYTES { tail } else { 0 };
        let span = Span::new(
            file,
            (offset + from.start + head) as u32,
            (offset + from.end - tail) as u32,
        );
        let replacement = &new[head..new.len() - tail];
        // Keeps a line end out of the span, where half of a CRLF could not be addressed.
        let line_end = ["\r\n", "\n"]
            .into_iter()
            .find(|end| replacement.ends_with(end) && old[head..old.len() - tail].ends_with(end))
            .map_or(0, str::len);
        Fix::new(
            Span {
                end: span.end - line_end as u32,
                ..span
            },
            &replacement[..replacement.len() - line_end],
        )
    };
    runs.into_iter().map(edit).collect()
}

/// The length of the pieces that both sides start with.
fn shared<'a>(old: impl Iterator<Item = &'a str>, new: impl Iterator<Item = &'a str>) -> usize {
    old.zip(new)
        .take_while(|(old, new)| old == new)
        .map(|(piece, _)| piece.len())
        .sum()
}
