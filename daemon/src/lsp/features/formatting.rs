//! The formatter's result as small edits, which leave the cursor, marks and folds where they are.

use std::ops::Range;

use sno_syntax::{FileId, Span};

use super::edits::{TextEdit, with_line_ends_of};
use super::{AboutDocument, Context};
use crate::lsp::protocol::message::{Answer, Message, answer, no_result};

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
///
/// The formatter changes only white space, so the two texts are read side by side.
fn differences(old: &str, new: &str) -> Vec<(Range<usize>, Range<usize>)> {
    let (mut all, mut old_at, mut new_at) = (Vec::new(), 0, 0);
    while old_at < old.len() || new_at < new.len() {
        let (mut old_rest, mut new_rest) = (old[old_at..].trim_start(), new[new_at..].trim_start());
        if old_rest.chars().next() != new_rest.chars().next() {
            // Should it change anything else, one edit takes all that is left.
            (old_rest, new_rest) = ("", "");
        }
        let (old_end, new_end) = (old.len() - old_rest.len(), new.len() - new_rest.len());
        let (was, is) = (&old[old_at..old_end], &new[new_at..new_end]);
        if was != is {
            let (start, end) = common_ends(was, is);
            all.push((old_at + start..old_end - end, new_at + start..new_end - end));
        }
        let shared = old_rest.chars().next().map_or(0, char::len_utf8);
        (old_at, new_at) = (old_end + shared, new_end + shared);
    }
    all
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
    let splits_line_end = |text: &str| {
        let (before, after) = text.split_at(text.len() - end);
        before.ends_with('\r') && after.starts_with('\n')
    };
    if splits_line_end(old) || splits_line_end(new) {
        end -= 1;
    }
    (start, end)
}
