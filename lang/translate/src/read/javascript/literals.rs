//! JavaScript's numbers, strings and templates.

use std::ops::Range;

use tree_sitter::Node;

use super::Reader;
use crate::ast::{ExprKind, Part};
use crate::read::tree::{first_part, keyword, parts, span, span_of};
use crate::read::{Read, forms, unsupported};

/// Whole numbers below this are exact.
const EXACT_LIMIT: f64 = (1_u64 << 53) as f64;

impl Reader<'_> {
    pub(super) fn number(&self, node: Node) -> Read<ExprKind> {
        let number = self.cx.source(node).to_ascii_lowercase().replace('_', "");
        if number.ends_with('n') {
            return Ok(unsupported::BIG_INT.expr(span(node)));
        }
        let (mut radix, digits) = forms::radix(&number);
        // Outside strict mode, `010` is eight.
        if number.starts_with('0') && number.chars().all(|c| c.is_digit(8)) {
            radix = 8;
        }
        let value = match (radix, u128::from_str_radix(digits, radix)) {
            (10, _) => number.parse().map_err(|_| span(node))?,
            (_, Ok(whole)) => whole as f64,
            (_, Err(_)) => return Ok(unsupported::HUGE_NUMBER.expr(span(node))),
        };
        if value < EXACT_LIMIT && value.fract() == 0.0 {
            return Ok(ExprKind::Int((value as u64).to_string()));
        }
        Ok(ExprKind::Float(value))
    }

    /// A string or a template.
    pub(super) fn string(&mut self, node: Node) -> Read<ExprKind> {
        let mut substitutions = parts(node);
        substitutions.retain(|part| part.kind() == "template_substitution");
        let mut template = Vec::new();
        let mut start = node.start_byte() + 1;
        for substitution in substitutions.into_iter().map(Some).chain([None]) {
            let end = substitution.map_or(node.end_byte() - 1, |next| next.start_byte());
            let Ok(text) = String::from_utf16(&decode(self.cx.text, start..end)?) else {
                return Ok(unsupported::SURROGATE.expr(keyword(node)));
            };
            forms::push_text(&mut template, &text);
            if let Some(substitution) = substitution {
                template.push(Part::Value {
                    value: self.expr(first_part(substitution)?)?,
                    conversion: None,
                    format: Vec::new(),
                });
                start = substitution.end_byte();
            }
        }
        Ok(forms::template(template))
    }
}

/// Two escapes may make one character, so the text is gathered in UTF-16.
fn decode(text: &str, range: Range<usize>) -> Read<Vec<u16>> {
    let written = text.get(range.clone()).ok_or(span_of(range.clone()))?;
    let written = written.replace("\r\n", "\n").replace('\r', "\n");
    let mut units = Vec::with_capacity(written.len());
    let mut rest = written.as_str();
    while let Some((before, escape)) = rest.split_once('\\') {
        sno_budget::checkpoint();
        units.extend(before.encode_utf16());
        let length = push_escape(escape, &mut units).ok_or(span_of(range.clone()))?;
        rest = &escape[length..];
    }
    units.extend(rest.encode_utf16());
    Ok(units)
}

/// Decodes what follows a backslash, and gives its length.
fn push_escape(escape: &str, units: &mut Vec<u16>) -> Option<usize> {
    let hexadecimal = |digits: Range<usize>| u32::from_str_radix(escape.get(digits)?, 16).ok();
    let first = escape.chars().next()?;
    let (code, length) = match first {
        '\n' | '\u{2028}' | '\u{2029}' => return Some(first.len_utf8()),
        'b' => (0x08, 1),
        't' => (0x09, 1),
        'n' => (0x0a, 1),
        'v' => (0x0b, 1),
        'f' => (0x0c, 1),
        'r' => (0x0d, 1),
        'x' => (hexadecimal(1..3)?, 3),
        'u' if escape.starts_with("u{") => {
            let end = escape.find('}')?;
            (hexadecimal(2..end)?, end + 1)
        }
        'u' => (hexadecimal(1..5)?, 5),
        '0'..='7' => {
            let most = if first <= '3' { 3 } else { 2 };
            let digits = escape.chars().take(most).map_while(|c| c.to_digit(8));
            digits.fold((0, 0), |(code, length), digit| {
                (code * 8 + digit, length + 1)
            })
        }
        _ => (first.into(), first.len_utf8()),
    };
    match u16::try_from(code) {
        Ok(unit) => units.push(unit),
        Err(_) => units.extend_from_slice(char::from_u32(code)?.encode_utf16(&mut [0; 2])),
    }
    Some(length)
}
