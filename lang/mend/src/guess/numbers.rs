//! Ints among Floats.

use sno_habits::{Code, fill};
use sno_syntax::ast::{BinaryOp, Expr, ExprKind};
use sno_syntax::{Fix, Span};

use super::{Guess, Guesses, Types};
use crate::lenient::as_float;
use crate::tree::Tree;
use sno_types::Shape;

const NEVER_MIX: &str = "Ints and Floats never mix.";

/// The edits that a lenient check found: those in the blamed definition, then those in the ones
/// that it calls too, and then all of them.
pub(crate) fn lenient(tree: &Tree, span: Span, fixes: &[Fix]) -> Guesses {
    const MAX_FIXES: usize = 200;
    let fixes = &fixes[..fixes.len().min(MAX_FIXES)];
    let owner = |span| tree.at(span).map(|node| tree.nodes[node].owner);
    let owners = tree
        .at(span)
        .map(|blamed| tree.owners(blamed))
        .unwrap_or_default();
    let within = |owners: &[&str]| {
        fixes
            .iter()
            .filter(|fix| owner(fix.span).is_some_and(|owner| owners.contains(&owner)))
            .cloned()
            .collect()
    };
    let mut choices: Vec<Vec<Fix>> = vec![
        within(&owners[..owners.len().min(1)]),
        within(&owners),
        fixes.to_vec(),
    ];
    choices.dedup();
    let guess = |mut fixes: Vec<Fix>| {
        fixes.sort_by_key(|fix| fix.span);
        let joins = fixes.first().is_some_and(|fix| fix.replacement == "++");
        vec![Guess::writing(
            tree,
            fixes,
            if joins {
                "`+` adds only numbers."
            } else {
                NEVER_MIX
            },
        )]
    };
    choices.into_iter().map(guess).collect()
}

pub(super) fn conversions(tree: &Tree, blamed: usize, types: Types) -> Vec<Guess> {
    let guess = |fixes| Guess::writing(tree, fixes, NEVER_MIX);
    let expr = tree.nodes[blamed].expr;
    match types.mismatch() {
        (Shape::Float, Shape::Int) => vec![guess(floated(tree, expr))],
        (Shape::Int, Shape::Float) => {
            let is_whole = tree
                .call(blamed)
                .is_some_and(|call| ["floor", "ceil", "round"].contains(&call.name));
            let mut whole = None;
            if is_whole {
                let fix = tree.replace(blamed, &fill("to_int $1", &[tree.code(expr)]));
                whole = Some(Guess::writing(tree, vec![fix], "Rounding gives a Float."));
            }
            let other_side = match tree.parent(blamed).map(|(_, parent)| &parent.kind) {
                Some(ExprKind::Binary {
                    op, left, right, ..
                }) if right.span == expr.span
                    && *op != BinaryOp::Rem
                    && tree.at(left.span).is_some_and(|left| tree.is_small(left)) =>
                {
                    Some(guess(floated(tree, left)))
                }
                _ => None,
            };
            whole.into_iter().chain(other_side).collect()
        }
        _ => Vec::new(),
    }
}

/// Converts one variable that a definition divides or multiplies by, for Floats from a caller.
pub(super) fn in_definition(tree: &Tree, nodes: &[usize]) -> Vec<Guess> {
    let factors = nodes
        .iter()
        .flat_map(|&node| match &tree.nodes[node].expr.kind {
            ExprKind::Binary {
                op: BinaryOp::Div,
                right,
                ..
            } => vec![right],
            ExprKind::Binary {
                op: BinaryOp::Mul,
                left,
                right,
                ..
            } => vec![left, right],
            _ => Vec::new(),
        });
    let variables = factors.filter(|factor| matches!(factor.kind, ExprKind::Var(_)));
    variables
        .map(|factor| Guess::writing(tree, floated(tree, factor), NEVER_MIX))
        .collect()
}

/// Converts an Int. A quotient is converted before the division, which would truncate.
fn floated(tree: &Tree, expr: &Expr) -> Vec<Fix> {
    if let (ExprKind::Binary { left, right, .. }, true) = (&expr.kind, divides(expr, 0)) {
        let mut fixes = floated(tree, left);
        fixes.append(&mut floated(tree, right));
        return fixes;
    }
    if let ExprKind::Literal(_) = expr.kind
        && let Some(float) = as_float(tree.slice(expr.span))
    {
        return vec![Fix::new(expr.span, float)];
    }
    let converted = |node| {
        tree.replace(
            node,
            &Code::apply(&Code::atom("to_float"), &[tree.code(expr)]),
        )
    };
    tree.at(expr.span).map(converted).into_iter().collect()
}

fn divides(expr: &Expr, depth: usize) -> bool {
    const DEEPEST: usize = 16;
    match &expr.kind {
        ExprKind::Binary {
            op: BinaryOp::Div, ..
        } => true,
        ExprKind::Binary {
            op: BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul,
            left,
            right,
            ..
        } if depth < DEEPEST => divides(left, depth + 1) || divides(right, depth + 1),
        _ => false,
    }
}
