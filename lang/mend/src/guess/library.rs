//! Library functions that are called as another language's would be.

use sno_habits::{Clash, Code, fill};
use sno_syntax::Fix;
use sno_syntax::ast::{Expr, ExprKind, Literal};

use super::{Guess, Guesses, Types};
use crate::tree::{Call, Tree};
use sno_types::Shape;

/// A function, its number of arguments, what to write for another type of argument, and why.
const OTHER_TYPES: &[(&str, usize, &str, &str)] = &[
    ("to_float", 1, "$1", "It is a Float already."),
    ("to_int", 1, "$1", "It is an Int already."),
    (
        "to_int",
        1,
        "unwrap (parse_int $1)",
        "`to_int` takes a Float.",
    ),
    (
        "to_float",
        1,
        "unwrap (parse_float $1)",
        "`to_float` takes an Int.",
    ),
    (
        "index",
        2,
        "unwrap (map_lookup $1 $2)",
        "`index` takes a list.",
    ),
    (
        "item_at",
        2,
        "unwrap (map_lookup $1 $2)",
        "`item_at` takes a list.",
    ),
    ("elem", 2, "has_key $1 $2", "`elem` takes a list."),
    ("elem", 2, "str_contains $2 $1", "`elem` takes a list."),
    ("from_chars", 1, "$1", "It is a String already."),
    (
        "entries",
        1,
        "map (\\@ -> (fst @, snd @)) (entries $1)",
        "`entries` gives `MkPair key value`, not tuples.",
    ),
    (
        "length",
        1,
        "map_size $1",
        "`length` takes a list or a String.",
    ),
    (
        "concat",
        1,
        "str_join \"\" $1",
        "`concat` joins only lists.",
    ),
    (
        "concatMap",
        2,
        "str_join \"\" (map $1 $2)",
        "`concatMap` joins only lists.",
    ),
    (
        "str_join",
        2,
        "str_join $1 (map show $2)",
        "`str_join` takes Strings.",
    ),
    (
        "from_pairs",
        1,
        "from_pairs (map (\\@ -> MkPair (fst @) (snd @)) $1)",
        "`from_pairs` takes `MkPair key value`, not tuples.",
    ),
];

pub(super) fn library_call<'a>(tree: &Tree<'a>, node: usize) -> Option<Call<'a>> {
    tree.call(node).filter(|call| tree.is_library(call.name))
}

fn rewritten(tree: &Tree, call: &Call, template: &str) -> Option<Fix> {
    let args: Vec<Code> = call.args.iter().map(|arg| tree.code(arg)).collect();
    let is_safe = template
        .split([' ', '('])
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

/// Whether some pair's second part is a pair, as an earlier fix writes a triple.
fn nests_pairs(tree: &Tree) -> bool {
    tree.nodes.iter().any(|node| {
        matches!(&node.expr.kind, ExprKind::Tuple(parts) if matches!(parts[1].kind, ExprKind::Tuple(..)))
    })
}

/// What `call` may have been meant as, with the reason for each.
fn other_types(tree: &Tree, call: &Call, types: Types) -> Vec<(Fix, &'static str)> {
    let rows = OTHER_TYPES
        .iter()
        .filter(|row| row.0 == call.name && row.1 == call.args.len())
        .filter(|row| !(tree.has_meaning() && row.0.starts_with("concat")))
        .filter(|row| row.2 != "$1" || is_converted_already(call.name, types));
    let mut rows: Vec<(&str, &str)> = rows.map(|row| (row.2, row.3)).collect();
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
        ) if *part == 0 || !nests_pairs(tree) => rows.insert(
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
        _ => {}
    }
    rows.into_iter()
        .filter_map(|(template, reason)| Some((rewritten(tree, call, template)?, reason)))
        .collect()
}

pub(super) fn guesses(tree: &Tree, node: usize, types: Types) -> Guesses {
    let Some(call) = library_call(tree, node) else {
        return Vec::new();
    };
    let orders: &[&str] = match (call.args.len(), tree.arity_of(call.name)) {
        _ if tree.has_meaning() => &[],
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
    let (ExprKind::Lambda { params, .. }, false) = (&call.args.first()?.kind, tree.has_meaning())
    else {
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

/// The same change at every call of one function among `nodes`.
pub(super) fn everywhere(tree: &Tree, nodes: &[usize], types: Types) -> Vec<Guess> {
    let calls: Vec<Call> = nodes
        .iter()
        .filter_map(|&node| library_call(tree, node))
        .collect();
    let mut guesses = Vec::new();
    for name in ["index", "item_at", "elem", "to_float", "to_int", "entries"] {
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
