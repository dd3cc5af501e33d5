//! Library functions that are called as another language's would be.

use std::sync::LazyLock;

use sno_habits::{Clash, Code, fill, foreign_type, functions_prefix};
use sno_syntax::ast::{Expr, ExprKind, Literal};
use sno_syntax::{FileId, Fix, Span};

use super::{Guess, Guesses, Types};
use crate::tree::{Call, Tree};
use sno_types::Shape;

/// A call with another type or number of arguments: what to write for it, and why.
struct OtherType {
    function: &'static str,
    arguments: usize,
    template: &'static str,
    reason: &'static str,
}

static OTHER_TYPES: LazyLock<Vec<OtherType>> = LazyLock::new(|| {
    let (mut rows, mut reason) = (Vec::new(), "");
    for line in include_str!("other_types.txt").lines() {
        let Some((call, template)) = line
            .strip_prefix("  ")
            .and_then(|row| row.split_once(" = "))
        else {
            reason = line;
            continue;
        };
        let (function, arguments) = call.split_once('/').expect("a name and a number");
        rows.push(OtherType {
            function,
            arguments: arguments.parse().expect("a number of arguments"),
            template,
            reason,
        });
    }
    rows
});

/// The functions whose wrong argument may be blamed far from the call.
const BLAMED_ELSEWHERE: &[&str] = &[
    "index", "item_at", "elem", "to_float", "to_int", "entries", "range", "count", "is_digit",
    "is_alpha", "is_space", "is_upper", "is_lower",
];

pub(super) fn library_call<'a>(tree: &Tree<'a>, node: usize) -> Option<Call<'a>> {
    tree.call(node).filter(|call| tree.is_library(call.name))
}

fn rewritten(tree: &Tree, call: &Call, template: &str) -> Option<Fix> {
    let args: Vec<Code> = call.args.iter().map(|arg| tree.code(arg)).collect();
    let is_safe = template
        .split([' ', '(', ')'])
        .all(|word| tree.clash(word) != Clash::Function);
    if !is_safe {
        return None;
    }
    Some(tree.replace(call.node, &fill(template, &args)))
}

/// Whether the types of a mismatch differ only as a conversion's argument and result do. Without
/// that, a program that checks once the conversion is dropped may just have left the type open.
fn is_converted_already(function: &str, types: Types) -> bool {
    let (from, to) = match function {
        "from_chars" => (Shape::list_of(Shape::Char), Shape::String),
        _ => (Shape::Float, Shape::Int),
    };
    let (expected, found) = types.mismatch();
    expected != found && expected.replacing(&from, &to) == found.replacing(&from, &to)
}

/// `index n t` as the pattern that reads a long tuple, for each size that the program writes.
fn tuple_parts(tree: &Tree, call: &Call) -> Vec<(Fix, &'static str)> {
    let ("index", [position, _]) = (call.name, &call.args[..]) else {
        return Vec::new();
    };
    let ExprKind::Literal(Literal::Int(position)) = position.kind else {
        return Vec::new();
    };
    let is_written = |size: &i64| {
        let mut kinds = tree.nodes.iter().map(|node| &node.expr.kind);
        kinds.any(|kind| matches!(kind, ExprKind::Tuple(parts) if parts.len() as i64 == *size))
    };
    let sizes = (3..=sno_syntax::MAX_TUPLE as i64).filter(|size| (0..*size).contains(&position));
    let reading = |size: i64| {
        let parts = (0..size).map(|place| if place == position { "part" } else { "_" });
        let template = format!("(\\({}) -> part) $2", parts.collect::<Vec<_>>().join(", "));
        Some((
            rewritten(tree, call, &template)?,
            "A tuple is read with a pattern.",
        ))
    };
    sizes.filter(is_written).filter_map(reading).collect()
}

/// What `call` may have been meant as, with the reason for each.
fn other_types(tree: &Tree, call: &Call, types: Types) -> Vec<(Fix, &'static str)> {
    let rows = OTHER_TYPES
        .iter()
        .filter(|row| row.function == call.name && row.arguments == call.args.len())
        .filter(|row| row.template != "$1" || is_converted_already(call.name, types));
    let mut rows: Vec<(&str, &str)> = rows.map(|row| (row.template, row.reason)).collect();
    match (call.name, &call.args[..]) {
        (
            "index",
            [
                Expr {
                    kind: ExprKind::Literal(Literal::Int(part @ 0..=1)),
                    ..
                },
                _,
            ],
        ) => rows.insert(
            0,
            (
                ["fst $2", "snd $2"][*part as usize],
                "A pair is read with `fst` and `snd`.",
            ),
        ),
        (
            "to_int",
            [
                Expr {
                    kind: ExprKind::Apply { function, args },
                    ..
                },
            ],
        ) if tree.slice(function.span) == "floor"
            && args.len() == 1
            && !tree.slice(args[0].span).contains('/') =>
        {
            return vec![(
                tree.replace(call.node, &tree.code(&args[0])),
                "It is an Int already.",
            )];
        }
        ("map", [function, _]) if tree.slice(function.span) == "reverse" => {
            rows.push(("map str_reverse $2", "A String is not a list."));
        }
        _ => {}
    }
    rows.into_iter()
        .filter_map(|(template, reason)| Some((rewritten(tree, call, template)?, reason)))
        .chain(tuple_parts(tree, call))
        .collect()
}

pub(super) fn guesses(tree: &Tree, node: usize, types: Types) -> Guesses {
    let Some(call) = library_call(tree, node) else {
        return Vec::new();
    };
    let orders: &[&str] = match (call.args.len(), tree.arity_of(call.name)) {
        (2, Some(2)) => &["$2 $1"],
        (3, Some(3)) => &["$1 $3 $2", "$2 $1 $3", "$2 $3 $1", "$3 $1 $2", "$3 $2 $1"],
        _ => &[],
    };
    let reason = format!("`{}` takes its arguments in another order.", call.name);
    let reordered = orders
        .iter()
        .filter_map(|order| rewritten(tree, &call, &format!("{} {order}", call.name)));

    let reordered = reordered
        .map(|fix| Guess::writing(tree, vec![fix], &reason))
        .collect();
    let others = other_types(tree, &call, types)
        .into_iter()
        .map(|(fix, reason)| vec![Guess::writing(tree, vec![fix], reason)]);
    [reordered, swapped_step(tree, &call).into_iter().collect()]
        .into_iter()
        .chain(others)
        .collect()
}

/// A fold whose lambda names the element and the total in the other order.
fn swapped_step(tree: &Tree, call: &Call) -> Option<Guess> {
    let ExprKind::Lambda { params, .. } = &call.args.first()?.kind else {
        return None;
    };
    let ([first, second], "foldl" | "fold" | "foldr") = (&params[..], call.name) else {
        return None;
    };
    let swapped = format!("{} {}", tree.slice(second.span), tree.slice(first.span));
    let reason = "`foldl` passes the total first, and `foldr` the element.";
    Some(Guess::writing(
        tree,
        vec![Fix::new(first.span.to(second.span), swapped)],
        reason,
    ))
}

/// `Array` for a list, or `Dict` for a map, in a program that calls none of that type's functions.
pub(crate) fn namesake_type(tree: &Tree, types: Types, file: FileId) -> Option<Guess> {
    let written = ["Array", "Dict"]
        .into_iter()
        .find(|name| types.hold_named(name))?;
    if tree.text.contains(functions_prefix(written)?) || tree.types.contains(written) {
        return None;
    }
    let ours = foreign_type(written)?;
    let tokens = sno_syntax::lex(tree.text).tokens;
    let fixes = tokens
        .iter()
        .map(|token| Span::new(file, token.start, token.end))
        .filter(|span| tree.slice(*span) == written)
        .map(|span| Fix::new(span, ours));
    let reason = format!("`{written}` is a type of its own, and this program uses a `{ours}`.");
    Some(Guess::writing(tree, fixes.collect(), &reason))
}

/// The same change at every call of one function among `nodes`.
pub(super) fn everywhere(tree: &Tree, nodes: &[usize], types: Types) -> Vec<Guess> {
    let calls: Vec<Call> = nodes
        .iter()
        .filter_map(|&node| library_call(tree, node))
        .collect();
    let mut guesses = Vec::new();
    for &name in BLAMED_ELSEWHERE {
        let mut choices: Vec<_> = calls
            .iter()
            .filter(|call| call.name == name)
            .map(|call| other_types(tree, call, types).into_iter())
            .collect();
        while let Some(choice) = choices
            .iter_mut()
            .map(Iterator::next)
            .collect::<Option<Vec<_>>>()
            .filter(|choice| !choice.is_empty())
        {
            let reason = choice[0].1;
            guesses.push(Guess::writing(
                tree,
                choice.into_iter().map(|(fix, _)| fix).collect(),
                reason,
            ));
        }
    }
    guesses
}
