//! The text that replaces a match, in which an escape may stand for a group.

use super::{Shape, group_text};
use crate::code::{self, Code, Line, Piece, lambda, text};
use crate::emit::{Outcome, Translator};
use crate::library::text::{pieces, plain, shown};

/// A part of a replacement.
pub(crate) enum Fill {
    Text(String),
    Group(usize),
    /// A name or a literal.
    Computed(Piece),
}

/// A replacement as `regex_replace` takes it, unless part of it is computed.
pub(crate) fn library_replacement(fills: &[Fill]) -> Option<Code> {
    let mut written = String::new();
    for (position, fill) in fills.iter().enumerate() {
        let precedes_digit = match fills.get(position + 1) {
            Some(Fill::Text(next)) => next.starts_with(|c: char| c.is_ascii_digit()),
            _ => false,
        };
        match fill {
            Fill::Text(text) => written += &text.replace('\\', r"\\"),
            Fill::Group(number @ 1..=9) if !precedes_digit => written += &format!("\\{number}"),
            Fill::Group(number) => written += &format!("\\g<{number}>"),
            Fill::Computed(_) => return None,
        }
    }
    Some(text(&written))
}

/// Reads the start of a replacement, just after its escape character: the part and what follows.
pub(crate) type Escape = for<'t> fn(&'t str, &Shape) -> Option<(Fill, &'t str)>;

impl Translator<'_> {
    /// A function from a match to its replacement.
    pub fn filler(&mut self, fills: &[Fill]) -> Code {
        let found = self.local("found");
        let piece = |fill: &Fill| match fill {
            Fill::Text(text) => plain(text),
            Fill::Group(number) => shown(group_text(found.clone(), *number)),
            Fill::Computed(piece) => piece.clone(),
        };
        let body = code::template(fills.iter().map(piece).collect());
        lambda(vec![found], body)
    }

    /// The parts of a replacement, in which `mark` begins an escape. What is computed is bound in
    /// `lines`, and taken as plain text.
    pub fn fills(
        &mut self,
        replacement: &Code,
        shape: &Shape,
        (mark, escape): (char, Escape),
        lines: &mut Vec<Line>,
    ) -> Outcome<Vec<Fill>> {
        let refusal = |this: &Self| {
            this.refuse(
                format!("What `{mark}` stands for in this replacement has no translation"),
                r"`regex_replace` reads `\1` as a group, and `regex_replace_with` takes a function.",
            )
        };
        let mut fills = Vec::new();
        for piece in pieces(replacement) {
            let known = match piece {
                Piece::Plain(known) => known,
                Piece::Value(..) if self.may_compute_escape(replacement, shape, mark, escape) => {
                    return refusal(self);
                }
                Piece::Value(value, format) => {
                    let value = self.named(value, "new", lines);
                    fills.push(Fill::Computed(Piece::Value(value, format)));
                    continue;
                }
            };
            let mut rest = known.as_str();
            while let Some((before, after)) = rest.split_once(mark) {
                let Some((fill, after)) = escape(after, shape) else {
                    return refusal(self);
                };
                fills.extend([Fill::Text(before.to_owned()), fill]);
                rest = after;
            }
            fills.push(Fill::Text(rest.to_owned()));
        }
        fills.retain(|fill| !matches!(fill, Fill::Text(text) if text.is_empty()));
        Ok(fills)
    }

    /// Whether another text of the program would mean more than itself in a replacement.
    fn may_compute_escape(&self, own: &Code, shape: &Shape, mark: char, escape: Escape) -> bool {
        let own = pieces(own);
        let is_escape = |after: &str| match escape(after, shape) {
            Some((Fill::Text(text), rest)) => text != mark.to_string() || rest.len() < after.len(),
            Some(_) => true,
            // Python would raise.
            None => !self.is_python(),
        };
        let mut others = self
            .literals
            .texts
            .iter()
            .filter(|it| !own.contains(&plain(it)));
        others.any(|text| {
            text.match_indices(mark)
                .any(|(at, _)| is_escape(&text[at + 1..]))
        })
    }
}

/// A replacement as text, unless it has a group.
pub(crate) fn plain_replacement(fills: &[Fill]) -> Option<Code> {
    let piece = |fill: &Fill| match fill {
        Fill::Text(text) => Some(plain(text)),
        Fill::Computed(piece) => Some(piece.clone()),
        Fill::Group(_) => None,
    };
    let pieces: Vec<Piece> = fills.iter().map(piece).collect::<Option<_>>()?;
    Some(code::template(pieces))
}
