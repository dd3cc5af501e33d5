//! Python's numbers, strings and docstrings.

use std::ops::Range;

use tree_sitter::Node;

use super::quoted::{self, Field, Piece, Quoted};
use super::{Reader, parse, plain};
use crate::ast::{Expr, ExprKind, Part, Span, Stmt};
use crate::read::tree::{first_part, parts, span, span_of};
use crate::read::{Read, comments, forms, unsupported};

/// Why a string has no value.
enum Flaw {
    Invalid(Span),
    Unsupported(unsupported::Construct, Span),
}

impl From<Span> for Flaw {
    fn from(span: Span) -> Flaw {
        Flaw::Invalid(span)
    }
}

impl Reader<'_> {
    pub(super) fn number(&self, node: Node) -> Read<ExprKind> {
        let written = self.cx.source(node).to_ascii_lowercase();
        let number = written.replace('_', "");
        let (radix, digits) = forms::radix(&number);
        let is_digit = |c: char| c.is_digit(radix);
        let mut groups = written.split('_').skip(1);
        if number.ends_with('l') || !groups.all(|group| group.starts_with(is_digit)) {
            return Err(span(node));
        }
        if number.ends_with('j') {
            return Ok(unsupported::COMPLEX.expr(span(node)));
        }
        if node.kind() == "float" {
            return number.parse().map(ExprKind::Float).map_err(|_| span(node));
        }
        if radix != 10 {
            return Ok(match u128::from_str_radix(digits, radix) {
                Ok(value) => ExprKind::Int(value.to_string()),
                Err(_) => unsupported::HUGE_NUMBER.expr(span(node)),
            });
        }
        match digits.trim_start_matches('0') {
            "" => Ok(ExprKind::Int("0".into())),
            significant if significant == digits => Ok(ExprKind::Int(number)),
            _ => Err(span(node)),
        }
    }

    /// The strings that a node consists of, each with its start.
    fn strings(&self, node: Node) -> Read<Vec<(usize, Quoted)>> {
        let nodes = match node.kind() {
            "concatenated_string" => parts(node),
            _ => vec![node],
        };
        let scan = |node: Node| {
            let string = quoted::scan(self.cx.text.as_bytes(), node.start_byte())?;
            Ok((node.start_byte(), string.ok_or(span(node))?))
        };
        nodes.into_iter().map(scan).collect()
    }

    /// The comment that an expression is, if it is only text and stands as a statement.
    pub(super) fn docstring(&self, node: Node) -> Read<Option<Vec<Stmt>>> {
        if !matches!(node.kind(), "string" | "concatenated_string") {
            return Ok(None);
        }
        let mut lines = Vec::new();
        for (start, string) in self.strings(node)? {
            if string.prefix.is_format || string.prefix.is_bytes {
                return Ok(None);
            }
            comments::push_docstring(self.cx.text, start..string.end, string.content, &mut lines);
        }
        Ok(Some(lines))
    }

    pub(super) fn string(&mut self, node: Node) -> Read<ExprKind> {
        let mut template = Vec::new();
        for (start, string) in self.strings(node)? {
            if string.prefix.is_bytes {
                return Ok(unsupported::BYTES.expr(span_of(start..string.content.start)));
            }
            match self.push_pieces(string.pieces, string.prefix.is_raw, &mut template) {
                Ok(()) => {}
                Err(Flaw::Invalid(place)) => return Err(place),
                Err(Flaw::Unsupported(construct, place)) => return Ok(construct.expr(place)),
            }
        }
        Ok(forms::template(template))
    }

    fn push_pieces(
        &mut self,
        pieces: Vec<Piece>,
        is_raw: bool,
        template: &mut Vec<Part>,
    ) -> Result<(), Flaw> {
        for piece in pieces {
            match piece {
                Piece::Text(range) => {
                    forms::push_text(template, &decode(self.cx.text, range, is_raw)?)
                }
                Piece::Field(field) => self.push_field(field, is_raw, template)?,
            }
        }
        Ok(())
    }

    fn push_field(
        &mut self,
        field: Field,
        is_raw: bool,
        template: &mut Vec<Part>,
    ) -> Result<(), Flaw> {
        let mut conversion = field.conversion;
        if let Some(label) = field.label {
            forms::push_text(template, &decode(self.cx.text, label, true)?);
            if field.format.is_none() {
                conversion.get_or_insert('r');
            }
        }
        let value = self.field_value(field.code)?;
        let mut format = Vec::new();
        self.push_pieces(field.format.unwrap_or_default(), is_raw, &mut format)?;
        template.push(Part::Value {
            value,
            conversion,
            format,
        });
        Ok(())
    }

    fn field_value(&mut self, code: Range<usize>) -> Read<Expr> {
        let plain = plain::field(self.cx.text, code.clone(), &mut self.cx.comments)?;
        let tree = parse(&plain, code.start - 1)?;
        let statement = first_part(tree.root_node())?;
        self.expr(first_part(statement)?)
    }
}

fn decode(text: &str, range: Range<usize>, is_raw: bool) -> Result<String, Flaw> {
    let mut value = String::with_capacity(range.len());
    let mut rest = &text[range.clone()];
    while let Some(found) = rest.find(['\\', '\r']) {
        sno_budget::checkpoint();
        value.push_str(&rest[..found]);
        rest = &rest[found..];
        let length = match rest.as_bytes() {
            [b'\r', b'\n', ..] => 1,
            [b'\r', ..] => {
                value.push('\n');
                1
            }
            _ if is_raw => {
                value.push('\\');
                1
            }
            _ => push_escape(rest, range.end - rest.len(), &mut value)?,
        };
        rest = &rest[length..];
    }
    value.push_str(rest);
    Ok(value)
}

/// Decodes the escape that `rest` starts with, which stands at `at`, and gives its length.
fn push_escape(rest: &str, at: usize, value: &mut String) -> Result<usize, Flaw> {
    let place = |length: usize| span_of(at..at + length);
    let hexadecimal = |length: usize| -> Read<(u32, usize)> {
        let digits = rest.get(2..length).ok_or(place(2))?;
        match u32::from_str_radix(digits, 16) {
            Ok(code) if !digits.starts_with('+') => Ok((code, length)),
            _ => Err(place(2)),
        }
    };
    let (code, length) = match rest.as_bytes()[1..] {
        [b'\r', b'\n', ..] => return Ok(3),
        [b'\n' | b'\r', ..] => return Ok(2),
        [b'N', b'{', ..] => return Err(Flaw::Unsupported(unsupported::NAMED_CHARACTER, place(2))),
        [b'N', ..] => return Err(Flaw::Invalid(place(2))),
        [byte @ (b'\\' | b'\'' | b'"'), ..] => (byte.into(), 2),
        [b'a', ..] => (0x07, 2),
        [b'b', ..] => (0x08, 2),
        [b't', ..] => (0x09, 2),
        [b'n', ..] => (0x0a, 2),
        [b'v', ..] => (0x0b, 2),
        [b'f', ..] => (0x0c, 2),
        [b'r', ..] => (0x0d, 2),
        [b'x', ..] => hexadecimal(4)?,
        [b'u', ..] => hexadecimal(6)?,
        [b'U', ..] => hexadecimal(10)?,
        [b'0'..=b'7', ..] => {
            let digits = rest[1..].chars().take(3).map_while(|c| c.to_digit(8));
            digits.fold((0, 1), |(code, length), digit| {
                (code * 8 + digit, length + 1)
            })
        }
        _ => ('\\'.into(), 1),
    };
    match char::from_u32(code) {
        Some(character) => value.push(character),
        None if code > char::MAX.into() => return Err(Flaw::Invalid(place(length))),
        None => return Err(Flaw::Unsupported(unsupported::SURROGATE, place(length))),
    }
    Ok(length)
}
