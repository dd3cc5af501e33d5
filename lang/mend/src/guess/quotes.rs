//! A Char where a String is needed, and the reverse. The types may meet far from the literal.

use rustc_hash::FxHashMap;
use sno_syntax::ast::{ExprKind, Literal};
use sno_syntax::{Code, Diagnostic, Fix, Span};
use sno_types::{Checked, Shape};

use super::Guess;
use crate::tree::Tree;

const REASON: &str = "Single quotes make a Char, and double quotes a String.";

/// The edit that gives a literal of one character, perhaps in parentheses, the other quotes.
pub(super) fn requoted(text: &str, span: Span) -> Option<Fix> {
    let written = text.get(span.range())?;
    let start = written.find(['"', '\''])?;
    let end = written.rfind(['"', '\''])?;
    let inside = written.get(start + 1..end)?;
    let other = match (is_char(written), inside) {
        (true, "\"") => r#""\"""#.to_owned(),
        (true, r"\'") => r#""'""#.to_owned(),
        (true, _) => format!("\"{inside}\""),
        (false, r#"\""#) => r#"'"'"#.to_owned(),
        (false, "'") => r"'\''".to_owned(),
        // A raw string.
        (false, _) if inside.starts_with('"') => return None,
        (false, _) => format!("'{inside}'"),
    };
    let place = Span::new(
        span.file,
        span.start + start as u32,
        span.start + end as u32 + 1,
    );
    Some(Fix::new(place, other))
}

fn is_char(literal: &str) -> bool {
    literal.trim_start_matches(['(', ' ']).starts_with('\'')
}

/// The edits that give each literal the type that a check found for it, when told to find one.
pub(crate) fn fixes(lenient: &Checked) -> Vec<Fix> {
    let text = lenient.sources.entry().text();
    let mut literals: Vec<(Span, Shape)> = lenient.lenient_types().collect();
    literals.sort_by_key(|(span, _)| *span);
    literals.dedup_by_key(|(span, _)| *span);
    // Literals that meet only each other go with the most, and in a tie with the first.
    let mut lead_of_chars = FxHashMap::default();
    for (span, shape) in &literals {
        if let Shape::Variable(group) = shape {
            let vote = if is_char(&text[span.range()]) { 1 } else { -1 };
            *lead_of_chars.entry(*group).or_insert(vote) += 2 * vote;
        }
    }
    let fix = |(span, shape): &(Span, Shape)| {
        sno_budget::checkpoint();
        let needs_char = match shape {
            Shape::Char => true,
            Shape::String | Shape::Sequence => false,
            Shape::Variable(group) => lead_of_chars[group] > 0,
            _ => return None,
        };
        if needs_char == is_char(&text[span.range()]) {
            return None;
        }
        requoted(text, *span)
    };
    literals.iter().filter_map(fix).collect()
}

pub(super) fn guess(tree: &Tree, fixes: Vec<Fix>) -> Guess {
    Guess {
        is_about_quotes: true,
        ..Guess::writing(tree, fixes, REASON)
    }
}

/// First the literal that is blamed, so that each of several slips keeps an error of its own.
pub(crate) fn guesses(tree: &Tree, blamed: Span, fixes: Vec<Fix>) -> super::Guesses {
    let mut guesses = Vec::new();
    if let Some(only) = fixes.iter().find(|fix| fix.span == blamed)
        && fixes.len() > 1
    {
        guesses.push(vec![guess(tree, vec![only.clone()])]);
    }
    guesses.push(vec![guess(tree, fixes)]);
    guesses
}

/// Moves an error to the first literal that its fixes requote, unless it is at one already.
pub(crate) fn blame_literal(error: &mut Diagnostic) {
    let Some(first) = error.fixes.iter().min_by_key(|fix| fix.span) else {
        return;
    };
    if error.fixes.iter().any(|fix| Some(fix.span) == error.span) {
        return;
    }
    let (needed, found) = match is_char(&first.replacement) {
        true => ("Char", "String"),
        false => ("String", "Char"),
    };
    error.code = Code::TypeMismatch;
    error.message = format!("Type mismatch: expected {needed}, found {found}");
    error.span = Some(first.span);
}

/// Stand-ins for the compared Strings that no Char can replace: each alone, and then all. They only
/// find the literal at fault, and are never offered.
pub(crate) fn stand_ins(tree: &Tree, blamed: Span) -> super::Guesses {
    const MAX_LITERALS: usize = 6;
    let is_suspect = |node: &usize| {
        let is_compared = match tree.parent(*node).map(|(_, parent)| &parent.kind) {
            Some(ExprKind::Binary { op_span, .. }) => {
                matches!(tree.slice(*op_span), "==" | "!=" | "<" | "<=" | ">" | ">=")
            }
            _ => false,
        };
        let kind = &tree.nodes[*node].expr.kind;
        is_compared
            && matches!(kind, ExprKind::Literal(Literal::String(text)) if text.chars().count() != 1)
    };
    let suspects = (0..tree.nodes.len()).filter(is_suspect);
    let mut spans: Vec<Span> = suspects.map(|node| tree.nodes[node].expr.span).collect();
    spans.sort_by_key(|span| span.start.abs_diff(blamed.start));
    spans.truncate(MAX_LITERALS);
    let hint = "This String is compared with a Char, which is one character in single quotes. \
                To test for any of several, write `elem c (chars \"ab\")`.";
    let guess = |spans: &[Span]| {
        Guess::new(
            spans.iter().map(|span| Fix::new(*span, "'x'")).collect(),
            hint,
        )
    };
    vec![spans.chunks(1).map(guess).collect(), vec![guess(&spans)]]
}
