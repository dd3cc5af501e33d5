//! The edits that make a program say what a lenient check inferred: Floats, and `++` for `+`.

use sno_syntax::Fix;
use sno_types::{Checked, Shape};

pub(crate) fn fixes(lenient: &Checked) -> Vec<Fix> {
    let fix = |(span, shape)| {
        let replacement = match (lenient.sources.slice(span), shape) {
            ("+", Shape::String | Shape::List(_)) => "++".to_owned(),
            (text, Shape::Float) if text.starts_with("to_float") => String::new(),
            (text, Shape::Float) if text.starts_with("length") => format!("to_float ({text})"),
            (text, Shape::Float) if text.starts_with("(length") => format!("(to_float {text})"),
            (text, Shape::Float) => as_float(text)?,
            _ => return None,
        };
        Some(Fix::new(span, replacement))
    };
    lenient.lenient_types().filter_map(fix).collect()
}

/// A decimal Int literal, perhaps signed and in parentheses, as a Float.
pub(crate) fn as_float(literal: &str) -> Option<String> {
    let (number, closers) = literal.split_at(literal.trim_end_matches([')', ' ']).len());
    let is_decimal =
        number.ends_with(|c: char| c.is_ascii_digit()) && !number.contains(char::is_alphabetic);
    if !is_decimal {
        return None;
    }
    Some(format!("{number}.0{closers}"))
}
