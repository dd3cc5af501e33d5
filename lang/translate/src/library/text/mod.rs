//! Text: what the two languages share of showing values, formats, strings and patterns.

mod exact;
mod format;
mod literals;
pub(super) mod pattern;
mod percent;
mod template;

use crate::code::{self, Code, Node, Op, Piece, call, int};
use crate::emit::Value;
use crate::types::Type;

pub(crate) use exact::joined;
pub(crate) use format::padded;
pub(crate) use literals::{Literals, Rare};
pub(crate) use template::texts_around_values;

/// Stands for a computed part of a pattern or a format, while the rest is read.
const HOLE: char = '\u{e000}';

pub(super) fn string(code: Code) -> Value {
    Value::new(code, Type::Text)
}

pub(super) fn plain(text: &str) -> Piece {
    Piece::Plain(text.to_owned())
}

pub(super) fn shown(code: Code) -> Piece {
    Piece::Value(code, String::new())
}

pub(super) fn in_format(value: Code, format: &str) -> Code {
    code::template(vec![Piece::Value(value, format.to_owned())])
}

/// A text between two constant ones.
pub(super) fn between(before: &str, middle: Code, after: &str) -> Code {
    if before.is_empty() && after.is_empty() {
        return middle;
    }
    code::template(vec![plain(before), shown(middle), plain(after)])
}

/// The character of a literal that has just one.
pub(super) fn only_char(code: &Code) -> Option<char> {
    let mut chars = code.as_text()?.chars();
    chars.next().filter(|_| chars.next().is_none())
}

/// Each `old` replaced. An empty one is found around every character, which the library's is not.
pub(super) fn replaced(whole: Code, old: Code, new: Code) -> Code {
    if old.as_text().is_some_and(|it| !it.is_empty()) || new.as_text() == Some("") {
        return call("str_replace", [whole, old, new]);
    }
    call("replace_first", [whole, old, new, int(-1)])
}

/// The literal and the computed parts of a text.
pub(super) fn pieces(text: &Code) -> Vec<Piece> {
    match text.node() {
        Node::Text(pieces) => pieces.clone(),
        Node::Binary(Op::Concat, left, right) => [pieces(left), pieces(right)].concat(),
        _ => vec![shown(text.clone())],
    }
}
