//! Finds where a translation that checks differs from its source only for some types.
//!
//! A probe is the translation with a constraint put on the doubtful values. The checker then
//! follows it through every generic function.

use rustc_hash::FxHashMap;
use sno_habits::{Dialect, Reading};
use sno_syntax::ast::{BinaryOp, ExprKind, Literal};
use sno_syntax::{Code, Diagnostic, FileId, Fix, Span};

use crate::draft::{Draft, Obstacle};
use crate::recheck::{Edits, Recheck};
use crate::tree::Tree;
use sno_types::{Checked, Mode};

const SCALARS: &[&str] = &["Int", "Float", "Bool", "Char", "String"];

/// What may be at some places, and what to say if something else is.
struct Probe<'a> {
    /// Expressions, or the names of functions whose first argument is meant.
    places: Vec<Span>,
    /// Empty for all types that hold no function.
    types: &'a [&'a str],
    message: &'static str,
    hint: &'static str,
}

/// An error for the first difference between a translation and its source, if there is one. `first`
/// is the translation before any guess. `None` if the budget ran out.
pub(crate) fn differences(
    [first, latest]: [&Checked; 2],
    reading: &Reading,
    recheck: &mut Recheck,
) -> Option<Vec<Diagnostic>> {
    let is_snippet = recheck.options.mode == Mode::Snippet;
    let file = latest.sources.entry().id;
    let [first, tree] = [first, latest].map(|it| Tree::new(it, is_snippet, reading.dialect));
    let is_javascript = reading.dialect == Dialect::JavaScript;
    let places = |is_wanted: &dyn Fn(usize) -> bool| -> Vec<Span> {
        let nodes = (0..tree.nodes.len())
            .filter(|&node| !sno_habits::is_helper(tree.nodes[node].owner) && is_wanted(node));
        nodes.map(|node| tree.nodes[node].expr.span).collect()
    };
    let probes = [
        Probe {
            places: places(&|node| {
                is_function(&tree, node, "print")
                    || tree.nodes[node].parent.is_none()
                        && tree.nodes[node].owner == "main"
                        && is_one_line(&tree, node)
                    || is_interpolated(&tree, node)
            }),
            types: &[],
            message: "A function would be shown, where the program's language gives a value",
            hint: "A call with too few arguments gives a function. Pass every argument.",
        },
        Probe {
            places: places(&|node| {
                (is_function(&tree, node, "show") || is_interpolated(&tree, node))
                    && !is_printed(&tree, node)
            }),
            types: match is_javascript {
                true => &["Int", "Bool", "Char", "String"],
                false if loose_floats(&tree) > loose_floats(&first) => &["Int", "Char", "String"],
                false => &["Int", "Float", "Char", "String"],
            },
            message: "This value would become another text than in the program's language",
            hint: "`show` gives `true`, `2.0` and `[1 2]`. Build the text from its parts, with `str_join` and `to_int`.",
        },
        Probe {
            places: places(&|node| {
                is_javascript
                    && (is_function(&tree, node, "elem") || is_left_of(&tree, node, is_comparison))
            }),
            types: SCALARS,
            message: "JavaScript does not compare lists and records by their contents, and takes an empty one for true",
            hint: "Here `==` compares contents, and a test for an empty list is `xs == []`.",
        },
        Probe {
            places: places(&|node| {
                let is_extended = reading
                    .extended
                    .iter()
                    .any(|name| name == tree.slice(tree.nodes[node].expr.span));
                is_extended && is_left_of(&tree, node, |op| op == BinaryOp::Concat)
            }),
            types: &["String"],
            message: "Values cannot be changed, and `+=` changes a list that something else holds",
            hint: "Bind the name again with `xs = xs ++ more`, and give the new list back as the result.",
        },
    ];
    // A definition with fewer sums than at first has had a `+` turned into `++`.
    let mut lost_sums = FxHashMap::<&str, isize>::default();
    for (tree, count) in [(&first, 1), (&tree, -1)] {
        for node in
            (0..tree.nodes.len()).filter(|&node| is_left_of(tree, node, |op| op == BinaryOp::Add))
        {
            *lost_sums.entry(tree.nodes[node].owner).or_default() += count;
        }
    }
    let joins = Probe {
        places: places(&|node| {
            is_javascript
                && lost_sums.get(tree.nodes[node].owner) > Some(&0)
                && is_left_of(&tree, node, |op| op == BinaryOp::Concat)
                && !appends(&tree, node)
        }),
        types: &["String"],
        message: "JavaScript's `+` makes text of lists",
        hint: "Join lists with `++`, and make text of one with `str_join`.",
    };
    for probe in probes
        .iter()
        .chain([&joins])
        .filter(|probe| !probe.places.is_empty())
    {
        let (probed, edits) = probe.apply(file, &tree);
        let checked = recheck.apart(|recheck| recheck.check(&probed))?;
        if let Some(found) = checked.errors().next() {
            let span = found
                .span
                .filter(|span| span.file == file)
                .map(|span| edits.origin(span));
            return Some(vec![Diagnostic::error(
                Code::TypeMismatch,
                span,
                probe.message,
                probe.hint,
            )]);
        }
    }
    Some(Vec::new())
}

impl Probe<'_> {
    fn apply(&self, file: FileId, tree: &Tree) -> (String, Edits) {
        let mut prelude = String::from("probed_ x = ? x == x -> x : x\n");
        if !self.types.is_empty() {
            prelude = String::from("trait Probed_ a\n  probed_ : a -> a\n");
        }
        for ty in self.types {
            prelude += &format!("impl Probed_ {ty}\n  probed_ x = x\n");
        }
        let mut insertions = vec![(0, prelude)];
        for span in &self.places {
            let is_function = ["print", "show", "elem"].contains(&tree.slice(*span));
            let opening = if is_function {
                "(probed_ >> ("
            } else {
                "(probed_ ("
            };
            insertions.extend([
                (span.start, opening.to_owned()),
                (span.end, "))".to_owned()),
            ]);
        }
        // Places nest, and an outer one comes first.
        insertions.sort_by_key(|(offset, _)| *offset);
        let fix = |run: &[(u32, String)]| {
            let text: String = run.iter().map(|(_, text)| text.as_str()).collect();
            Fix::new(Span::new(file, run[0].0, run[0].0), text)
        };
        let fixes: Vec<Fix> = insertions.chunk_by(|a, b| a.0 == b.0).map(fix).collect();
        let edits = Edits::default().with(&fixes).unwrap_or_default();
        (edits.apply(tree.text), edits)
    }
}

fn is_function(tree: &Tree, node: usize, name: &str) -> bool {
    tree.slice(tree.nodes[node].expr.span) == name && tree.is_library(name)
}

fn is_one_line(tree: &Tree, node: usize) -> bool {
    !tree.slice(tree.nodes[node].expr.span).contains('\n')
}

fn is_interpolated(tree: &Tree, node: usize) -> bool {
    tree.parent(node)
        .is_some_and(|(_, parent)| matches!(parent.kind, ExprKind::Interpolation(_)))
}

fn is_comparison(op: BinaryOp) -> bool {
    (BinaryOp::Eq.precedence()..=BinaryOp::Less.precedence()).contains(&op.precedence())
}

fn is_left_of(tree: &Tree, node: usize, is_wanted: fn(BinaryOp) -> bool) -> bool {
    tree.parent(node).is_some_and(|(_, parent)| {
        matches!(&parent.kind, ExprKind::Binary { op, left, .. } if is_wanted(*op) && left.span == tree.nodes[node].expr.span)
    })
}

/// Whether a list in brackets is joined to this left operand, as a `push` does.
fn appends(tree: &Tree, node: usize) -> bool {
    tree.parent(node).is_some_and(|(_, parent)| {
        parent
            .parts()
            .iter()
            .any(|side| tree.slice(side.span).starts_with('['))
    })
}

/// Whether the text that a node makes goes straight to the output, where values show as ours do.
fn is_printed(tree: &Tree, mut node: usize) -> bool {
    while let Some((outer, parent)) = tree.parent(node) {
        let is_passed_on = match (&parent.kind, tree.call(outer)) {
            (_, Some(call)) if call.name == "print" => return true,
            (_, Some(call)) => ["show", "str_join", "map"].contains(&call.name),
            (ExprKind::Binary { op, .. }, _) => *op == BinaryOp::Concat,
            (kind, _) => matches!(kind, ExprKind::Interpolation(_)),
        };
        if !is_passed_on {
            return false;
        }
        node = outer;
    }
    tree.nodes[node].owner == "main"
}

/// How many Floats are made other than as operands. A guess that adds one makes a Float of what is
/// an integer in the source.
fn loose_floats(tree: &Tree) -> usize {
    let is_loose = |&node: &usize| {
        let is_float = matches!(
            tree.nodes[node].expr.kind,
            ExprKind::Literal(Literal::Float(_))
        ) || tree.call(node).is_some_and(|call| call.name == "to_float");
        is_float
            && !tree
                .parent(node)
                .is_some_and(|(_, parent)| matches!(parent.kind, ExprKind::Binary { .. }))
    };
    (0..tree.nodes.len()).filter(is_loose).count()
}

/// The obstacle to a translation that orders Maybes, or Haskell's Eithers. Ours put the value first.
pub(crate) fn misordered(
    file: FileId,
    text: &str,
    reading: &Reading,
    recheck: &mut Recheck,
) -> Option<Obstacle> {
    let draft = Draft::new(file, text, reading);
    let body = draft.body();
    let types = [
        ("Maybe a", "Just a | Nothing", body.contains("Nothing")),
        ("Result a e", "Ok a | Err e", text.contains("Left")),
    ];
    let is_ours =
        |ty: &str| !body.contains(&format!("{ty} =")) && !body.contains(&format!("Ord ({ty}"));
    // A type that may hold a function has no order, and needs an impl to be compared at all.
    let unordered = |(number, (ty, variants, _)): (usize, &(&str, &str, bool))| {
        format!("{ty} = {variants} | Probed_{number} (() -> ())\nimpl Eq ({ty})\n  eq _ _ = true\n")
    };
    let used = types
        .iter()
        .filter(|(ty, _, is_used)| *is_used && is_ours(ty));
    let prelude: String = used.enumerate().map(unordered).collect();
    if prelude.is_empty() {
        return None;
    }
    let mut check = |text: &str| recheck.apart(|recheck| recheck.check(text));
    let plain = check(&body)?;
    let probed = check(&format!("{prelude}{body}"))?;
    let is_new = |found: &&Diagnostic| {
        let start = |error: &Diagnostic| error.span.map(|span| span.start as usize);
        found.code == Code::TypeError
            && !plain
                .errors()
                .any(|old| start(old).map(|at| at + prelude.len()) == start(found))
    };
    let span = probed.errors().find(is_new)?.span;
    let message = "Here `Just` orders before `Nothing` and `Ok` before `Err`, and elsewhere after";
    let hint = "Order by a key, as in `sort_by (from_maybe 0)`, or write an `impl Ord (Maybe a)`.";
    let error = Diagnostic::error(Code::TypeError, span, message, hint);
    Some(Obstacle {
        is_inside: true,
        ..draft.obstacle(error, prelude.len())
    })
}
