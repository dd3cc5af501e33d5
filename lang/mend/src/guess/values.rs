//! Values and operators that other languages would have converted, or would have accepted.

use sno_habits::{Code, fill};
use sno_syntax::Fix;
use sno_syntax::ast::{Arm, BinaryOp, Expr, ExprKind, Literal, PatternKind};

use super::{Guess, Guesses, Proof, Types, quotes};
use crate::tree::Tree;
use sno_types::Shape;

const NOT_A_TEST: &str = "Only a Bool is true or false.";

pub(super) fn guesses(tree: &Tree, blamed: usize, types: Types) -> Guesses {
    let expr = tree.nodes[blamed].expr;
    let as_written = |template: &str, reason: &str| wrapped(tree, blamed, template, reason);
    let operator = tree
        .parent(blamed)
        .and_then(|(_, parent)| match &parent.kind {
            ExprKind::Binary { op, .. } => Some(*op),
            _ => None,
        });
    let mut guesses = Vec::new();
    let (expected, found) = types.texts();
    let is_scalar = matches!(
        types.mismatch().1,
        Shape::Int | Shape::Float | Shape::Bool | Shape::Char
    );
    if operator == Some(BinaryOp::Concat) && is_scalar {
        let reason = format!("`++` joins Strings, and this is {found}.");
        guesses.push(Guess::writing(tree, shown_operands(tree, blamed), &reason));
        guesses.push(as_written("show $1", &reason));
    }
    match types.mismatch() {
        (Shape::String, Shape::List(item)) if **item == Shape::Char => {
            guesses.push(as_written("from_chars $1", "A List Char is not a String."))
        }
        (Shape::String, Shape::Char) if !matches!(expr.kind, ExprKind::Literal(_)) => {
            guesses.push(as_written("show $1", "A Char is not a String.").proved_by(Proof::None))
        }
        (Shape::List(_), Shape::Compound(name, _)) if name == "Set" => {
            guesses.push(as_written("set_to_list $1", "A Set is not a list."))
        }
        (Shape::List(_), Shape::Compound(name, _)) if name == "Array" => {
            guesses.push(as_written("array_to_list $1", "An Array is not a list."))
        }
        (Shape::Bool, _) => guesses.extend(
            tests(tree, blamed)
                .into_iter()
                .map(|fix| Guess::writing(tree, vec![fix], NOT_A_TEST)),
        ),
        _ => {}
    }
    guesses.extend(other_quotes(tree, blamed).map(|fix| quotes::guess(tree, vec![fix])));
    for node in tree.around(blamed).take(3) {
        guesses.extend(other_operator(tree, node));
        match &tree.nodes[node].expr.kind {
            ExprKind::Field { record, label }
                if tree.arity_of(&label.name) == Some(1)
                    && !tree.labels.contains(label.name.as_str()) =>
            {
                let call = Code::apply(&Code::atom(label.name.as_str()), &[tree.code(record)]);
                guesses.push(Guess::writing(
                    tree,
                    vec![tree.replace(node, &call)],
                    "Only a record has fields.",
                ));
            }
            ExprKind::Case { arms, .. } => guesses.push(Guess::writing(
                tree,
                result_arms(arms),
                &format!("The value is {expected}, not a Maybe."),
            )),
            _ => {}
        }
    }
    guesses.into_iter().map(|guess| vec![guess]).collect()
}

/// The guess that a node was meant as `template` with the node in it.
fn wrapped(tree: &Tree, node: usize, template: &str, reason: &str) -> Guess {
    let code = fill(template, &[tree.code(tree.nodes[node].expr)]);
    Guess::writing(tree, vec![tree.replace(node, &code)], reason)
}

/// Shows every operand of a chain of `++` that is not plainly a String, if there are several.
fn shown_operands(tree: &Tree, blamed: usize) -> Vec<Fix> {
    let is_joined = |node: &usize| {
        tree.parent(*node).is_some_and(|(_, parent)| {
            matches!(
                parent.kind,
                ExprKind::Binary {
                    op: BinaryOp::Concat,
                    ..
                }
            )
        })
    };
    let later = std::iter::successors(tree.nodes[blamed].parent, |&node| {
        (node + 1..tree.nodes.len())
            .filter(|&inner| tree.nodes[inner].parent == Some(node))
            .nth(1)
            .filter(is_joined)
    });
    let operands = later
        .take(20)
        .filter_map(|node| match &tree.nodes[node].expr.kind {
            ExprKind::Binary {
                op: BinaryOp::Concat,
                left,
                ..
            } => tree.at(left.span),
            _ => Some(node),
        });
    let is_text = |expr: &Expr| {
        tree.slice(expr.span).starts_with('"') || tree.slice(expr.span).starts_with("show ")
    };
    let operands: Vec<usize> = operands
        .filter(|&node| !is_text(tree.nodes[node].expr))
        .collect();
    let has_text = tree
        .around(blamed)
        .filter(|node| *node == blamed || is_joined(node))
        .filter_map(|node| tree.parent(node))
        .any(|(_, parent)| tree.slice(parent.span).contains('"'));
    let shown =
        |&node: &usize| tree.replace(node, &fill("show $1", &[tree.code(tree.nodes[node].expr)]));
    if !has_text || operands.len() < 2 {
        return Vec::new();
    }
    operands.iter().map(shown).collect()
}

/// The tests that Python and JavaScript would make of a value that is not a Bool.
fn tests(tree: &Tree, node: usize) -> Vec<Fix> {
    let expr = tree.nodes[node].expr;
    let (place, op) = match tree.parent(node) {
        _ if matches!(expr.kind, ExprKind::Literal(_)) => return Vec::new(),
        Some((call, _))
            if tree
                .call(call)
                .is_some_and(|call| call.name == "not" && call.args[0].span == expr.span) =>
        {
            (call, "==")
        }
        Some((
            _,
            Expr {
                kind: ExprKind::If { test, .. },
                ..
            },
        )) if test.span == expr.span => (node, "!="),
        _ => return Vec::new(),
    };
    let test = |empty: &str| {
        tree.replace(
            place,
            &Code::new(
                format!(
                    "{} {op} {empty}",
                    tree.code(expr).at(BinaryOp::Concat.precedence())
                ),
                BinaryOp::Eq.precedence(),
            ),
        )
    };
    ["[]", "0", "\"\""].map(test).into()
}

fn other_quotes(tree: &Tree, node: usize) -> Option<Fix> {
    let expr = tree.nodes[node].expr;
    match &expr.kind {
        ExprKind::Literal(Literal::Char(_)) => quotes::requoted(tree.text, expr.span),
        ExprKind::Literal(Literal::String(text)) if text.chars().count() == 1 => {
            quotes::requoted(tree.text, expr.span)
        }
        _ => None,
    }
}

fn other_operator(tree: &Tree, node: usize) -> Vec<Guess> {
    let ExprKind::Binary {
        op, left, right, ..
    } = &tree.nodes[node].expr.kind
    else {
        return Vec::new();
    };
    let is_text = |expr: &Expr| tree.slice(expr.span).starts_with('"');
    let (templates, reason): (&[&str], _) = match op {
        BinaryOp::Concat if !is_text(left) && !is_text(right) => {
            (&["#1 ++ [$2]", "[$1] ++ #2"], "`++` joins two lists.")
        }
        // After a conditional, the `:` may be a branch's.
        BinaryOp::Cons
            if !tree
                .parent(node)
                .is_some_and(|(_, parent)| matches!(parent.kind, ExprKind::If { .. }))
                || tree.is_parenthesised(tree.nodes[node].expr) =>
        {
            (
                &["#1 ++ [$2]", "#1 ++ #2"],
                "`:` puts one element before a list.",
            )
        }
        BinaryOp::Mul => (&["str_repeat $2 $1"], "`*` multiplies only numbers."),
        BinaryOp::Eq if tree.slice(right.span) == "[]" => {
            (&["#1 == \"\""], "A String is not a list.")
        }
        _ => return Vec::new(),
    };
    let guess = |template: &&str| {
        Guess::writing(
            tree,
            vec![tree.replace(node, &fill(template, &[tree.code(left), tree.code(right)]))],
            reason,
        )
    };
    templates.iter().map(guess).collect()
}

/// `Just` and `Nothing` as the arms for a Result.
fn result_arms(arms: &[Arm]) -> Vec<Fix> {
    let fix = |arm: &Arm| match &arm.pattern.kind {
        PatternKind::Constructor {
            module: None, name, ..
        } if name.name == "Just" => Some(Fix::new(name.span, "Ok")),
        PatternKind::Constructor {
            module: None, name, ..
        } if name.name == "Nothing" => Some(Fix::new(name.span, "Err _")),
        _ => None,
    };
    arms.iter().filter_map(fix).collect()
}

/// Guesses that change a whole definition. `is_called` says that the error is in one of its callers.
pub(super) fn in_definition(
    tree: &Tree,
    nodes: &[usize],
    types: Types,
    is_called: bool,
) -> Vec<Guess> {
    let mut guesses = Vec::new();
    let is_variable = |node: &&usize| matches!(tree.nodes[**node].expr.kind, ExprKind::Var(_));
    if types.hold(&Shape::Bool) {
        let variables = nodes.iter().filter(is_variable);
        let fixes = variables.flat_map(|&node| tests(tree, node));
        guesses.extend(fixes.map(|fix| Guess::writing(tree, vec![fix], NOT_A_TEST)));
    }
    let marks: &[char] = if types.hold(&Shape::Char) {
        &['\'', '"']
    } else {
        &[]
    };
    for &quote in marks {
        let fixes = nodes
            .iter()
            .filter_map(|&node| other_quotes(tree, node))
            .filter(|fix| !fix.replacement.starts_with(quote));
        guesses.push(quotes::guess(tree, fixes.collect()));
    }
    let sums = nodes
        .iter()
        .filter_map(|&node| match &tree.nodes[node].expr.kind {
            ExprKind::Binary {
                op: BinaryOp::Add,
                op_span,
                left,
                right,
            } if [left, right]
                .iter()
                .all(|side| !matches!(side.kind, ExprKind::Literal(_))) =>
            {
                Some(Fix::new(*op_span, "++"))
            }
            _ => None,
        });
    if is_called {
        guesses.push(Guess::writing(
            tree,
            sums.collect(),
            "`+` adds only numbers.",
        ));
    }
    let is_shown = matches!(
        types.mismatch(),
        (Shape::String, Shape::Int | Shape::Float | Shape::Bool)
    );
    for &node in nodes {
        let Some((
            _,
            Expr {
                kind:
                    ExprKind::Binary {
                        op: BinaryOp::Concat,
                        ..
                    },
                ..
            },
        )) = tree.parent(node)
        else {
            continue;
        };
        let as_written = |template: &str, reason: &str| wrapped(tree, node, template, reason);
        if is_variable(&&node) && is_shown {
            guesses.push(as_written(
                "show $1",
                "`++` joins Strings, and this is given another type.",
            ));
        } else if is_variable(&&node)
            && (matches!(types.mismatch().0, Shape::List(_)) || types.is_infinite())
        {
            guesses.push(as_written("[$1]", "`++` joins two lists."));
        }
    }
    guesses
}
