//! Drops the errors that another error causes.
//!
//! A line that cannot be read defines nothing. And where two types meet, inference keeps the first:
//! if that is the wrong one, every right use looks wrong too.

use sno_syntax::ast::{Decl, ExprKind, Function};
use sno_syntax::{Code, Diagnostic, Fix, Span, Stage};
use sno_types::{Checked, Conflict, Shape};

use crate::recheck::{Edits, Recheck};
use crate::tree::Tree;

/// Nothing defines it, so what is defined as this has a type that fits every use.
const UNKNOWN: &str = "_of_unknown_type";

/// Drops the errors about names that an unreadable line would have defined.
pub(crate) fn drop_lost_names(errors: &mut Vec<Diagnostic>, checked: &Checked) {
    let entry = checked.sources.entry();
    let text = entry.text();
    let own_span = |error: &Diagnostic| error.span.filter(|span| span.file == entry.id);
    let unreadable = errors
        .iter()
        .filter(|it| it.is_error() && it.code.stage() == Stage::Text && it.fixes.is_empty());
    let mut lost = Vec::new();
    for span in unreadable.filter_map(own_span) {
        let start = text[..span.start as usize]
            .rfind('\n')
            .map_or(0, |end| end + 1);
        lost.extend(defined_by(text[start..].lines().next().unwrap_or_default()));
    }
    errors.retain(|error| {
        let name = own_span(error).map(|span| &text[span.range()]);
        error.code != Code::UnboundVariable || !name.is_some_and(|name| lost.contains(&name))
    });
}

fn defined_by(line: &str) -> Vec<&str> {
    const MAX_NAMES: usize = 32;
    let line = line.trim_start().trim_start_matches("async fn ");
    let head_end = [" = ", " <- "].iter().filter_map(|it| line.find(it)).min();
    let (head, count) = match head_end {
        _ if line.starts_with("use ") => (line, MAX_NAMES),
        Some(end) if line.starts_with(['(', '{', '[']) => (&line[..end], MAX_NAMES),
        _ if line.starts_with(char::is_lowercase) => (line, 1),
        _ => return Vec::new(),
    };
    let words = head.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.filter(|word| !word.is_empty()).take(count).collect()
}

/// An error is dropped if it has no fix, is about the same two types as one in another definition,
/// and goes away once nothing is known about that definition.
pub(crate) fn drop_in_callers(
    errors: &mut Vec<Diagnostic>,
    checked: &Checked,
    recheck: &mut Recheck,
) {
    let entry = checked.sources.entry();
    for decl in &checked.syntax().decls {
        let Decl::Function(function) = decl else {
            continue;
        };
        sno_budget::checkpoint();
        let suspects = suspects(function, errors, checked);
        if suspects.is_empty() {
            continue;
        }
        let Some(edits) = Edits::default().with(&forgetting(function)) else {
            continue;
        };
        let Some(again) = recheck.check(&edits.apply(entry.text())) else {
            return;
        };
        let places = again.errors().filter_map(|error| error.span);
        let places = places.filter(|span| span.file == entry.id);
        let left: Vec<Span> = places.map(|span| edits.origin(span)).collect();
        let is_gone = |span: Span| suspects.contains(&span) && !left.contains(&span);
        errors.retain(|error| !error.span.is_some_and(is_gone));
    }
}

/// Where the first element of a list is the odd one, each of the others has the same error.
pub(crate) fn drop_repeats_in_lists(errors: &mut Vec<Diagnostic>, tree: &Tree, checked: &Checked) {
    let mut seen = Vec::new();
    errors.retain(|error| {
        let Some((span, conflict)) = error.span.zip(checked.conflict(error)) else {
            return true;
        };
        let node = tree
            .at(span)
            .filter(|&node| tree.nodes[node].expr.span == span);
        let Some((list, parent)) = node.and_then(|node| tree.parent(node)) else {
            return true;
        };
        if !matches!(parent.kind, ExprKind::List(_)) || !error.fixes.is_empty() {
            return true;
        }
        let is_new = !seen.contains(&(list, conflict));
        seen.push((list, conflict));
        is_new
    });
}

/// The places outside a definition where the types meet that also meet inside it.
fn suspects(function: &Function, errors: &[Diagnostic], checked: &Checked) -> Vec<Span> {
    if function.signature.is_some() {
        return Vec::new();
    }
    let is_inside = |span: Span| {
        let holds = |outer: Span| outer.start <= span.start && span.end <= outer.end;
        function
            .equations
            .iter()
            .any(|equation| holds(equation.span))
    };
    let unmended = errors.iter().filter(|error| error.fixes.is_empty());
    let conflicts = unmended.filter_map(|error| Some((error.span?, checked.conflict(error)?)));
    let (inside, outside): (Vec<_>, Vec<_>) = conflicts.partition(|(span, _)| is_inside(*span));
    let is_repeated = |(_, later): &&(Span, &Conflict)| {
        inside
            .iter()
            .any(|(_, first)| are_about_the_same(first, later))
    };
    outside
        .iter()
        .filter(is_repeated)
        .map(|(span, _)| *span)
        .collect()
}

fn forgetting(function: &Function) -> Vec<Fix> {
    let mut fixes: Vec<Fix> = (function.equations.iter())
        .map(|equation| Fix::new(equation.span, ""))
        .collect();
    if let Some(first) = fixes.first_mut() {
        first.replacement = format!("{} = {UNKNOWN}", function.name.name);
    }
    fixes
}

fn are_about_the_same(first: &Conflict, later: &Conflict) -> bool {
    let (a, b) = clashing(&first.expected.shape, &first.found.shape);
    let (c, d) = clashing(&later.expected.shape, &later.found.shape);
    are_alike(a, c) && are_alike(b, d) || are_alike(a, d) && are_alike(b, c)
}

/// The innermost parts that differ, or else the whole types.
fn clashing<'s>(one: &'s Shape, other: &'s Shape) -> (&'s Shape, &'s Shape) {
    let is_clash = |(a, b): &(&Shape, &Shape)| !are_alike(a, b) && !is_open(a) && !is_open(b);
    let inner = match (one, other) {
        (Shape::List(a), Shape::List(b)) => Some(clashing(a, b)),
        (Shape::Compound(name, these), Shape::Compound(same, those)) if name == same => {
            let parts = these.iter().zip(those);
            parts.map(|(a, b)| clashing(a, b)).find(is_clash)
        }
        _ => None,
    };
    inner.unwrap_or((one, other))
}

fn is_open(shape: &Shape) -> bool {
    matches!(shape, Shape::Variable(_) | Shape::Other)
}

/// Whether two types may be the same, by their outermost parts.
fn are_alike(one: &Shape, other: &Shape) -> bool {
    use Shape::*;
    match (one, other) {
        (Number, Int | Float) | (Int | Float, Number) => true,
        (Sequence, String | List(_)) | (String | List(_), Sequence) => true,
        (List(_), List(_)) => true,
        (Compound(name, _), Compound(same, _)) => name == same,
        _ => one == other,
    }
}
