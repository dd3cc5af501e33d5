//! Holds comments until a block takes them, and makes a statement of each line.

use std::collections::BTreeMap;
use std::ops::Range;

use super::tree::span_of;
use crate::ast::{Stmt, StmtKind};

pub struct Comments<'a> {
    text: &'a str,
    /// The end of each comment that no block has taken yet, by its start.
    waiting: BTreeMap<usize, usize>,
}

impl<'a> Comments<'a> {
    pub fn new(text: &'a str) -> Comments<'a> {
        let waiting = BTreeMap::new();
        Comments { text, waiting }
    }

    pub fn add(&mut self, comment: Range<usize>) {
        self.waiting.insert(comment.start, comment.end);
    }

    /// The first waiting comment that starts in a range.
    pub fn first_in(&self, range: Range<usize>) -> Option<Range<usize>> {
        let (&start, &end) = self.waiting.range(range.start..).next()?;
        range.contains(&start).then_some(start..end)
    }

    /// Moves the comments that start in a range to the end of a block.
    pub fn take(&mut self, range: Range<usize>, block: &mut Vec<Stmt>) {
        while let Some(comment) = self.first_in(range.clone()) {
            sno_budget::checkpoint();
            self.waiting.remove(&comment.start);
            self.push_lines(comment, block);
        }
    }

    /// Takes the comments that are left up to the end of a statement, and those that trail it.
    pub fn take_through(&mut self, statement: Range<usize>, block: &mut Vec<Stmt>) {
        let mut end = statement.end;
        loop {
            let rest = self.text.get(end..).unwrap_or_default();
            let next = self.text.len() - rest.trim_start_matches([' ', '\t', ';']).len();
            match self.waiting.get(&next) {
                Some(&comment_end) => end = comment_end,
                None => break,
            }
        }
        self.take(statement.start..end, block);
    }

    fn push_lines(&self, comment: Range<usize>, block: &mut Vec<Stmt>) {
        let source = &self.text[comment.clone()];
        if let Some(inner) = source.strip_prefix("/*") {
            let inner = inner.strip_suffix("*/").unwrap_or(inner);
            let start = comment.start + 2;
            let mut lines = lines_of(self.text, start..start + inner.trim_end_matches('*').len());
            strip_stars(&mut lines);
            push_paragraph(lines, comment, block);
            return;
        }
        let line = match source.strip_prefix('#') {
            Some(line) => line,
            None => source.trim_start_matches('/'),
        };
        // One space belongs to the mark. More may line this comment up with its neighbours.
        let line = line.strip_prefix(' ').unwrap_or(line).trim_end();
        block.push(StmtKind::Comment(line.into()).at(span_of(comment)));
    }
}

/// Adds the lines of a docstring, whose quotes stand around `content`.
pub fn push_docstring(
    text: &str,
    whole: Range<usize>,
    content: Range<usize>,
    block: &mut Vec<Stmt>,
) {
    push_paragraph(lines_of(text, content), whole, block);
}

struct Line<'a> {
    place: Range<usize>,
    words: &'a str,
}

fn lines_of(text: &str, content: Range<usize>) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    let mut start = content.start;
    for line in text[content].split('\n') {
        for piece in line.strip_suffix('\r').unwrap_or(line).split('\r') {
            sno_budget::checkpoint();
            let place = start..start + piece.len();
            start = place.end + 1;
            let words = piece.trim_end();
            lines.push(Line { place, words });
        }
        if line.ends_with('\r') {
            start += 1;
        }
    }
    lines
}

/// Removes the margin of a `/** ... */` whose lines all start with a star.
fn strip_stars(lines: &mut [Line]) {
    let Some((first, rest)) = lines.split_first_mut() else {
        return;
    };
    first.words = first.words.trim_start_matches('*');
    let has_star = |line: &Line| line.words.is_empty() || line.words.trim_start().starts_with('*');
    if rest.iter().all(has_star) {
        for line in rest {
            line.words = line.words.trim_start().strip_prefix('*').unwrap_or("");
        }
    }
}

fn push_paragraph(mut lines: Vec<Line>, whole: Range<usize>, block: &mut Vec<Stmt>) {
    let is_written = |line: &Line| !line.words.is_empty();
    let indent_of =
        |line: &Line| line.words.len() - line.words.trim_start_matches([' ', '\t']).len();
    // The first line follows the opening mark, so its indent says nothing about the others'.
    if let Some((first, rest)) = lines.split_first_mut() {
        first.words = first.words.trim_start();
        let written = rest.iter().filter(|line| is_written(line));
        let common = written.map(indent_of).min().unwrap_or(0);
        for line in rest {
            line.words = line.words.get(common..).unwrap_or("");
        }
    }
    let first = lines.iter().position(is_written).unwrap_or(0);
    let last = lines.iter().rposition(is_written).unwrap_or(0);
    lines[first].place.start = whole.start;
    lines[last].place.end = whole.end;
    for line in lines.drain(first..=last) {
        block.push(StmtKind::Comment(line.words.into()).at(span_of(line.place)));
    }
}
