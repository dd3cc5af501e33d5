//! The translation of a Python or JavaScript program, finished before any of it is offered.
//!
//! A later round would see only Synoema, and might make it check by changing what it means. So the
//! guesses that keep the meaning are made here, and a translation that still fails gets no fix.

use std::ops::Range;
use std::rc::Rc;

use sno_habits::{Reading, Rewrite};
use sno_syntax::{Code, Diagnostic, FileId, Fix, Fixability};

use crate::probe;
use crate::recheck::{Edits, Recheck};
use crate::trial::suggest;
use sno_types::Mode;

/// How often guesses are made and applied.
const MAX_ROUNDS: usize = 10;

/// Why a translation is withheld.
pub(crate) struct Obstacle {
    /// The position of the rewrite that it is in, or else of the next.
    pub rewrite: usize,
    pub is_inside: bool,
    pub error: Diagnostic,
}

impl Obstacle {
    /// Makes this the subject of a rewrite's error, whose habits become notes.
    pub fn explain(self, habits: &mut Diagnostic) {
        let first = format!("{}. {}", habits.message, habits.hint);
        habits.notes.insert(0, first);
        habits.code = self.error.code;
        habits.message = self.error.message;
        habits.hint = format!(
            "{} There is no exact translation, so write this declaration in Synoema.",
            self.error.hint
        );
        habits.fixability = Fixability::Medium;
    }
}

/// The text of one rewrite, and of all that lies between it and the one before.
struct Piece {
    original: Range<usize>,
    text: String,
    /// How long the part before the rewrite was.
    lead: usize,
}

pub(crate) struct Draft<'a> {
    file: FileId,
    original: &'a str,
    reading: &'a Reading,
    /// One for each rewrite. The last runs to the end of the file.
    pieces: Vec<Piece>,
}

impl<'a> Draft<'a> {
    /// Each rewrite of `reading` must have a translation.
    pub fn new(file: FileId, original: &'a str, reading: &'a Reading) -> Draft<'a> {
        let (mut pieces, mut start) = (Vec::new(), 0);
        for (index, rewrite) in reading.rewrites.iter().enumerate() {
            let Range {
                start: from,
                end: to,
            } = rewrite.range;
            let end = if index + 1 == reading.rewrites.len() {
                original.len()
            } else {
                to
            };
            let translation = rewrite.translation.as_deref().unwrap_or_default();
            pieces.push(Piece {
                original: start..end,
                text: [&original[start..from], translation, &original[to..end]].concat(),
                lead: from - start,
            });
            start = end;
        }
        Draft {
            file,
            original,
            reading,
            pieces,
        }
    }

    pub fn body(&self) -> String {
        self.pieces
            .iter()
            .map(|piece| piece.text.as_str())
            .collect()
    }

    /// The text with the helpers that it calls, and the offset at which the pieces start in it.
    fn text(&self, is_snippet: bool) -> (String, usize) {
        let body = self.body();
        let helpers = sno_habits::helpers_for(&body).join("\n\n");
        match is_snippet {
            _ if helpers.is_empty() => (body, 0),
            true => (format!("{helpers}\n{body}"), helpers.len() + 1),
            false => {
                let gap = if body.ends_with('\n') { "\n" } else { "\n\n" };
                (format!("{body}{gap}{helpers}\n"), 0)
            }
        }
    }

    /// The rewrites with fixes that make a program that checks, and that means what the original does.
    pub fn finish(mut self, recheck: &mut Recheck) -> Result<Vec<Rewrite>, Vec<Obstacle>> {
        let is_snippet = recheck.options.mode == Mode::Snippet;
        let mut first = None;
        let mut left = Vec::new();
        for _ in 0..MAX_ROUNDS {
            let (text, start) = self.text(is_snippet);
            let errors = recheck.apart(|recheck| {
                let checked = Rc::new(recheck.check(&text)?);
                let first = first.get_or_insert_with(|| checked.clone());
                if checked.errors().next().is_none() {
                    return probe::differences([first, &checked], self.reading, recheck);
                }
                let mut errors = suggest(&checked, self.reading.dialect, recheck);
                errors.retain(Diagnostic::is_error);
                Some(errors)
            });
            let errors = errors.ok_or_else(Vec::new)?;
            if errors.is_empty() {
                return Ok(self.offered(&text, start));
            }
            let fixes = self.applicable(&errors, start);
            left = errors
                .into_iter()
                .map(|error| self.obstacle(error, start))
                .collect();
            if fixes.is_empty() {
                break;
            }
            self.apply(fixes, start);
        }
        Err(left)
    }

    /// The piece that holds an offset of the body, and where that piece starts.
    fn piece_at(&self, offset: usize) -> (usize, usize) {
        let mut start = 0;
        for (index, piece) in self.pieces.iter().enumerate() {
            if offset <= start + piece.text.len() || index + 1 == self.pieces.len() {
                return (index, start);
            }
            start += piece.text.len();
        }
        (0, 0)
    }

    /// `start` is the offset of the body in the text that the error points into.
    pub fn obstacle(&self, error: Diagnostic, start: usize) -> Obstacle {
        let span = error.span.filter(|span| span.file == self.file);
        let offset = span.map_or(0, |span| (span.end as usize).saturating_sub(start));
        let (rewrite, from) = self.piece_at(offset);
        let is_inside = span.is_some() && offset >= from + self.pieces[rewrite].lead;
        Obstacle {
            rewrite,
            is_inside,
            error,
        }
    }

    /// The piece that a fix lies in, and its place there. A definition is added outside the helpers,
    /// and so goes to that end of the body.
    fn place(&self, fix: &Fix, start: usize, length: usize) -> Option<(usize, Range<usize>)> {
        let Range {
            start: from,
            end: to,
        } = fix.span.range();
        let [from, to] = match fix.span.is_empty() {
            true => [from.saturating_sub(start).min(length); 2],
            false => [from.checked_sub(start)?, to - start],
        };
        let (index, offset) = self.piece_at(to);
        if from < offset || to > length {
            return None;
        }
        Some((index, from - offset..to - offset))
    }

    fn length(&self) -> usize {
        self.pieces.iter().map(|piece| piece.text.len()).sum()
    }

    /// The fixes of those errors whose fixes lie in the body and apart from those before them.
    fn applicable(&self, errors: &[Diagnostic], start: usize) -> Vec<Fix> {
        let (mut chosen, length) = (Vec::new(), self.length());
        for error in errors {
            let is_placed =
                |fix: &Fix| fix.span.file == self.file && self.place(fix, start, length).is_some();
            let all = [&chosen[..], &error.fixes].concat();
            if error.fixes.iter().all(is_placed) && Edits::default().with(&all).is_some() {
                chosen = all;
            }
        }
        chosen
    }

    fn apply(&mut self, mut fixes: Vec<Fix>, start: usize) {
        fixes.sort_by_key(|fix| fix.span);
        let length = self.length();
        let places: Vec<_> = fixes
            .iter()
            .map(|fix| self.place(fix, start, length))
            .collect();
        for (fix, place) in fixes.iter().zip(places).rev() {
            if let Some((index, range)) = place {
                self.pieces[index]
                    .text
                    .replace_range(range, &fix.replacement);
            }
        }
    }

    /// The rewrites, with the fixes that make `text`.
    fn offered(mut self, text: &str, start: usize) -> Vec<Rewrite> {
        let (end, last) = (start + self.length(), self.pieces.len() - 1);
        self.pieces[0].text.insert_str(0, &text[..start]);
        self.pieces[last].text += &text[end..];
        let mut rewrites = self.reading.rewrites.clone();
        for (rewrite, piece) in rewrites.iter_mut().zip(self.pieces) {
            (rewrite.range, rewrite.translation) = (piece.original, Some(piece.text));
            rewrite.offer(self.file, self.original);
        }
        // The loop puts off a fix that touches another, or that a later stage has on another's line.
        for index in (1..rewrites.len()).rev() {
            let (earlier, later) = rewrites.split_at_mut(index);
            let (earlier, later) = (&mut earlier[index - 1].error, &mut later[0].error);
            let ends = earlier.fixes.last().zip(later.fixes.first());
            if ends.is_some_and(|(last, first)| last.span.end == first.span.start) {
                earlier.fixes.append(&mut later.fixes);
            } else if ends.is_some_and(|(last, first)| {
                !self.original[last.span.end as usize..first.span.start as usize].contains('\n')
            }) {
                later.code = Code::UnexpectedToken;
            }
        }
        rewrites.retain(|rewrite| !rewrite.error.fixes.is_empty());
        rewrites
    }
}
