//! Tells the `:` that starts a format from a cons, and from the `:` of a conditional.

use super::{Lexer, is_name_char};
use crate::ast::Format;
use crate::token::Kind;

/// How far the `}` may be from the `:`.
const LONGEST_FORMAT: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Awaited {
    LambdaArrow,
    TestArrow,
    Colon,
}

impl Lexer<'_> {
    /// Follows the conditionals that stand directly in the innermost `${`.
    pub(super) fn note_in_interpolation(&mut self, kind: Kind) {
        let Some(part) = self.interpolations.last_mut() else {
            return;
        };
        if part.outer_brackets != self.open_brackets {
            return;
        }
        match (kind, part.awaited.last()) {
            (Kind::Question, _) => part.awaited.push(Awaited::TestArrow),
            (Kind::Backslash, _) => part.awaited.push(Awaited::LambdaArrow),
            (Kind::Arrow, Some(Awaited::TestArrow)) => {
                part.awaited.pop();
                part.awaited.push(Awaited::Colon);
            }
            (Kind::Arrow, Some(Awaited::LambdaArrow)) | (Kind::COLON, Some(Awaited::Colon)) => {
                part.awaited.pop();
            }
            _ => {}
        }
    }

    /// At a `:`, reads a format if one starts here.
    pub(super) fn format(&mut self) -> bool {
        let Some(part) = self.interpolations.last() else {
            return false;
        };
        if part.outer_brackets != self.open_brackets || !part.awaited.is_empty() {
            return false;
        }
        let after = &self.rest()[1..];
        let near = &after[..after.floor_char_boundary(LONGEST_FORMAT)];
        let Some((text, rest)) = near.split_once('}') else {
            return false;
        };
        let stands_apart = text.starts_with(' ') && self.text[..self.at].ends_with(' ');
        if stands_apart || !(is_meant_as_format(text) || is_computed_width(text, rest)) {
            return false;
        }
        let start = self.at;
        self.at += 1 + text.len();
        self.push(Kind::Format, start);
        true
    }
}

/// Python's `{width}`, where it cannot be a record whose field is read.
fn is_computed_width(text: &str, rest: &str) -> bool {
    let is_name = |name: &str| name.chars().all(is_name_char);
    let is_precision = |after: &str| after.starts_with(|c: char| c.is_ascii_digit() || c == '{');
    text.strip_prefix('{').is_some_and(is_name)
        && (rest.starts_with('}') || rest.strip_prefix('.').is_some_and(is_precision))
}

/// Whether `text` is a format, or a mistake in one, and cannot be what follows a cons.
fn is_meant_as_format(text: &str) -> bool {
    let Some(format) = Format::parse(text) else {
        let is_numeral = |c: char| c.is_alphanumeric() || ".,_%".contains(c);
        return if text.starts_with(|c: char| c.is_ascii_digit()) {
            text.chars().all(is_numeral)
        } else {
            text.starts_with(['.', '<', '>', '^', '=', '+', '#', ',', '%', '*'])
                && !text.contains(['"', '\n', '\r'])
        };
    };
    let word = text.trim_start();
    let is_name = word.starts_with(|c: char| c.is_lowercase() || c == '_')
        && word.chars().all(is_name_char)
        && word != "_";
    // `${x:a<b}` compares two lists.
    let is_operand = |right: &str| {
        let name = right.trim_start();
        !name.is_empty() && name.chars().all(|c| is_name_char(c) && !c.is_ascii_digit())
    };
    let is_comparison = format.fill.is_some_and(char::is_alphabetic)
        && text
            .split_once(['<', '>'])
            .is_some_and(|(_, right)| is_operand(right));
    !is_name && !is_comparison
}
