//! Strings that are used as lists, as Haskell's and Python's can be.

use sno_habits::{ATOM, Code, fill};
use sno_syntax::ast::{BinaryOp, Expr, ExprKind};
use sno_syntax::{Fix, Span};

use super::library::library_call;
use super::{Guess, Proof};
use crate::tree::{Call, Tree};

const NOT_A_LIST: &str = "A String is not a list.";

/// List functions, their number of arguments, and whether a String should come of a String.
const ON_LISTS: &[(&str, usize, bool)] = &[
    ("reverse", 1, true),
    ("tail", 1, true),
    ("slice_from", 2, true),
    ("slice_to", 2, true),
    ("slice_between", 3, true),
    ("take", 2, true),
    ("drop", 2, true),
    ("filter", 2, true),
    ("take_while", 2, true),
    ("drop_while", 2, true),
    ("sort", 1, true),
    ("sort_with", 2, true),
    ("unique", 1, true),
    ("intersperse", 2, true),
    ("enumerate", 1, false),
    ("count", 2, false),
    ("count_by", 2, false),
    ("find_index", 2, false),
    ("filter_map", 2, false),
    ("max_by", 2, false),
    ("min_by", 2, false),
    ("scanl", 3, false),
    ("maximum", 1, false),
    ("minimum", 1, false),
    ("head", 1, false),
    ("last", 1, false),
    ("index", 2, false),
    ("item_at", 2, false),
    ("elem", 2, false),
    ("any", 2, false),
    ("all", 2, false),
    ("map", 2, false),
    ("for_each", 2, false),
    ("foldl", 3, false),
    ("foldr", 3, false),
    ("fold", 3, false),
];

/// How a String is made a list, and how a list is made a String again.
#[derive(Clone, Copy)]
struct Conversion {
    split: &'static str,
    join: &'static str,
    joins_map: bool,
}

/// Treats a String as a list wherever one subject among `nodes` is used as one. Its elements are
/// Chars, as in Haskell, or else Strings, as in Python.
pub(super) fn on_strings(tree: &Tree, nodes: &[usize]) -> Vec<Guess> {
    let is_subject =
        |&node: &usize| tree.nodes[node].is_drawn_from || used_as_list(tree, node).is_some();
    let subjects: Vec<usize> = nodes.iter().copied().filter(is_subject).collect();
    let text = |node: usize| tree.code(tree.nodes[node].expr).text;
    let mut distinct: Vec<String> = subjects
        .iter()
        .map(|&node| text(node))
        .filter(|text| !text.starts_with('['))
        .collect();
    distinct.sort_by_key(|text| (text.len(), text.clone()));
    distinct.dedup();
    let has_map = subjects
        .iter()
        .any(|&node| used_as_list(tree, node).is_some_and(|(call, _)| call.name == "map"));
    let chars = Conversion {
        split: "chars $1",
        join: "from_chars $1",
        joins_map: false,
    };
    let strings = Conversion {
        split: "str_split $1 \"\"",
        join: "str_join \"\" $1",
        joins_map: false,
    };
    let conversions: Vec<Conversion> = has_map
        .then_some(Conversion {
            joins_map: true,
            ..chars
        })
        .into_iter()
        .chain([chars, strings])
        .collect();
    let guess = |subject: &String, conversion: &Conversion| {
        let fixes = subjects
            .iter()
            .filter(|&&node| text(node) == *subject)
            .map(|&node| as_list(tree, node, *conversion));
        Guess::writing(tree, fixes.collect(), NOT_A_LIST)
    };
    distinct
        .iter()
        .take(4)
        .flat_map(|subject| {
            conversions
                .iter()
                .map(move |conversion| (subject, conversion))
        })
        .map(|(subject, conversion)| guess(subject, conversion))
        .collect()
}

/// The call that takes `node` as its list, and whether it gives a list of the same kind.
fn used_as_list<'a>(tree: &Tree<'a>, node: usize) -> Option<(Call<'a>, bool)> {
    let parent = tree.nodes[node]
        .parent
        .filter(|&parent| tree.is_small(parent))?;
    let call = library_call(tree, parent)?;
    let row = ON_LISTS
        .iter()
        .find(|row| row.0 == call.name && row.1 == call.args.len())?;
    (call.args.last()?.span == tree.nodes[node].expr.span).then_some((call, row.2))
}

/// Splits the String at `node`, and joins what comes of it after the last call that keeps it a list.
fn as_list(tree: &Tree, mut node: usize, conversion: Conversion) -> Fix {
    let text = tree.code(tree.nodes[node].expr);
    let mut code = fill(conversion.split, std::slice::from_ref(&text));
    let mut is_text = false;
    while let Some((call, keeps_kind)) = used_as_list(tree, node) {
        if conversion.split.starts_with("str_split") {
            let whole = match is_text {
                true => fill(conversion.join, std::slice::from_ref(&code)),
                false => text.clone(),
            };
            if let Some(fix) = as_search(tree, &call, whole) {
                return fix;
            }
        }
        let mut args: Vec<Code> = call.args.iter().map(|arg| tree.code(arg)).collect();
        args.pop();
        let is_copy = call.name == "map" && args[0].text == "id";
        if !is_copy {
            args.push(code);
            code = Code::apply(&Code::new(call.name, ATOM), &args);
        }
        node = call.node;
        is_text = keeps_kind || conversion.joins_map && call.name == "map";
        if !is_text {
            break;
        }
    }
    tree.replace(
        node,
        &if is_text {
            fill(conversion.join, &[code])
        } else {
            code
        },
    )
}

/// Looks for or counts a String in `text`. It may be longer than one character, which a search
/// among the characters would never find.
fn as_search(tree: &Tree, call: &Call, text: Code) -> Option<Fix> {
    let first = call.args.first()?;
    if call.name == "elem" {
        let search = fill("str_contains $1 $2", &[text, tree.code(first)]);
        return Some(tree.replace(call.node, &search));
    }
    let counting = library_call(tree, tree.nodes[call.node].parent?)
        .filter(|outer| outer.name == "length" && call.name == "filter")?;
    let count = fill(
        "length (str_split $1 $2) - 1",
        &[text, tree.code(compared_with(tree, first)?)],
    );
    Some(tree.replace(counting.node, &count))
}

/// The `part` of `\x -> x == part`.
fn compared_with<'a>(tree: &Tree, test: &'a Expr) -> Option<&'a Expr> {
    let ExprKind::Lambda { params, body } = &test.kind else {
        return None;
    };
    let (
        [param],
        ExprKind::Binary {
            op: BinaryOp::Eq,
            left,
            right,
            ..
        },
    ) = (&params[..], &body.kind)
    else {
        return None;
    };
    let name = tree.slice(param.span);
    let mut words = tree
        .slice(right.span)
        .split(|c: char| !c.is_alphanumeric() && c != '_');
    let is_constant = matches!(right.kind, ExprKind::Literal(_)) || !words.any(|word| word == name);
    (tree.slice(left.span) == name && is_constant).then_some(right)
}

/// A String that is given to one of the program's list functions. If a list of Chars comes back, a
/// String was meant.
pub(super) fn as_argument(tree: &Tree, node: usize) -> Vec<Guess> {
    let text = tree.nodes[node].expr;
    let split = fill("chars $1", &[tree.code(text)]);
    let call = tree.nodes[node].parent.and_then(|parent| tree.call(parent));
    let joined = match call {
        Some(call) if tree.is_library(call.name) => return Vec::new(),
        Some(call) => {
            let args: Vec<Code> = call
                .args
                .iter()
                .map(|arg| {
                    if arg.span == text.span {
                        split.clone()
                    } else {
                        tree.code(arg)
                    }
                })
                .collect();
            Some(tree.replace(
                call.node,
                &fill(
                    "from_chars $1",
                    &[Code::apply(&Code::atom(call.name), &args)],
                ),
            ))
        }
        None if tree
            .signatures
            .get(tree.nodes[node].owner)
            .is_some_and(|ty| tree.slice(*ty).contains("Char")) =>
        {
            None
        }
        None => return Vec::new(),
    };
    joined
        .into_iter()
        .chain([tree.replace(node, &split)])
        .map(|fix| Guess::writing(tree, vec![fix], NOT_A_LIST))
        .collect()
}

/// Haskell's `String` in a signature is a list of Chars. The callers are mended in the next round.
pub(super) fn as_char_lists(tree: &Tree, owner: &str) -> Option<Guess> {
    let ty = *tree.signatures.get(owner)?;
    let start = |(at, _): (usize, &str)| ty.start + at as u32;
    let places = tree.slice(ty).match_indices("String").map(start);
    let fixes = places.map(|start| Fix::new(Span::new(ty.file, start, start + 6), "[Char]"));
    Some(Guess::writing(tree, fixes.collect(), NOT_A_LIST).proved_by(Proof::Local))
}
