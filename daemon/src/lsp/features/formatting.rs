//! The formatter's result as small edits, which leave the cursor, marks and folds where they are.

use std::ops::Range;
use std::time::Duration;

use similar::{DiffTag, TextDiff};
use sno_syntax::{FileId, Span};

use super::edits::{TextEdit, with_line_ends_of};
use super::{AboutDocument, Context};
use crate::lsp::protocol::message::{Answer, Message, answer, no_result};

/// After this, the rest of a text is replaced in larger pieces.
const DIFF_LIMIT: Duration = Duration::from_millis(500);

pub fn format(context: &mut Context, message: &Message) -> Answer {
    let about: AboutDocument = message.params()?;
    let file = context.open(&about.text_document.uri)?;
    let old = file.document.text();
    if file.located.is_read_only || file.document.source.decoding_error().is_some() {
        return no_result();
    }
    let Ok(new) = sno_fmt::format(FileId::default(), old) else {
        return no_result();
    };
    let new = with_line_ends_of(old, &new);
    let lines = file.lines();
    let edit = |(was, is): (Range<usize>, Range<usize>)| TextEdit {
        range: lines.range(Span::new(
            FileId::default(),
            was.start as u32,
            was.end as u32,
        )),
        new_text: new[is].to_owned(),
    };
    answer(&Vec::from_iter(
        differences(old, &new).into_iter().map(edit),
    ))
}

/// The bytes of `old` that differ, each with those of `new` that take their place.
fn differences(old: &str, new: &str) -> Vec<(Range<usize>, Range<usize>)> {
    let diff = TextDiff::configure()
        .timeout(DIFF_LIMIT)
        .diff_lines(old, new);
    let (old_starts, new_starts) = (starts(diff.old_slices()), starts(diff.new_slices()));
    let mut all = Vec::new();
    let mut add = |was: Range<usize>, is: Range<usize>| {
        let was = old_starts[was.start]..old_starts[was.end];
        let is = new_starts[is.start]..new_starts[is.end];
        let (start, end) = common_ends(&old[was.clone()], &new[is.clone()]);
        let (was, is) = (
            was.start + start..was.end - end,
            is.start + start..is.end - end,
        );
        if !was.is_empty() || !is.is_empty() {
            all.push((was, is));
        }
    };
    // Only the lengths are used, since the diff gives no sure place in the other text for a deletion.
    let (mut old_line, mut new_line) = (0, 0);
    for operation in diff.ops() {
        let (tag, was, is) = operation.as_tag_tuple();
        if tag != DiffTag::Equal && was.len() == is.len() {
            for line in 0..was.len() {
                let (was, is) = (old_line + line, new_line + line);
                add(was..was + 1, is..is + 1);
            }
        } else if tag != DiffTag::Equal {
            add(
                old_line..old_line + was.len(),
                new_line..new_line + is.len(),
            );
        }
        old_line += was.len();
        new_line += is.len();
    }
    all
}

/// Where each line starts, and where the last one ends.
fn starts(lines: &[&str]) -> Vec<usize> {
    let mut starts = vec![0];
    for line in lines {
        starts.push(starts[starts.len() - 1] + line.len());
    }
    starts
}

/// How many bytes two texts share at their starts, and at their ends. A line end is never split.
fn common_ends(old: &str, new: &str) -> (usize, usize) {
    let shared = |(one, other): (char, char)| (one == other).then_some(one.len_utf8());
    let mut start: usize = old.chars().zip(new.chars()).map_while(shared).sum();
    if old[..start].ends_with('\r') {
        start -= 1;
    }
    let (old, new) = (&old[start..], &new[start..]);
    let backwards = old.chars().rev().zip(new.chars().rev());
    let mut end: usize = backwards.map_while(shared).sum();
    let (before, after) = old.split_at(old.len() - end);
    if before.ends_with('\r') && after.starts_with('\n') {
        end -= 1;
    }
    (start, end)
}
