//! A function of `()` that stands where its result is meant, as in `start = now_ms`.

use sno_habits::fill;
use sno_syntax::ast::ExprKind;

use super::{Guess, Guesses, Types};
use crate::tree::Tree;

const MAX_MENTIONS: usize = 8;

/// The name that was bound comes before its use: a call there would run at another time.
pub(super) fn guesses(tree: &Tree, blamed: usize, types: Types) -> Guesses {
    if !types.hold_function_of_unit() {
        return Vec::new();
    }
    let name = |node: usize| tree.slice(tree.nodes[node].expr.span);
    let is_name = |node: usize| matches!(tree.nodes[node].expr.kind, ExprKind::Var(_));
    let is_bare_function = |node: &usize| {
        let parent = tree.parent(*node).map(|(_, parent)| &parent.kind);
        let is_in_call = match parent {
            Some(ExprKind::Apply { .. }) => true,
            Some(ExprKind::Binary { op_span, .. }) => matches!(tree.slice(*op_span), "|>" | ">>"),
            _ => false,
        };
        is_name(*node) && !is_in_call && tree.arity_of(name(*node)) == Some(1)
    };
    let mut bare: Vec<usize> = (0..tree.nodes.len()).filter(is_bare_function).collect();
    bare.sort_by_key(|node| node.abs_diff(blamed));
    bare.truncate(MAX_MENTIONS);
    let mut choices: Vec<Vec<usize>> = bare.iter().map(|&node| vec![node]).collect();
    for &node in &bare {
        let mut same = bare.clone();
        same.retain(|&other| name(other) == name(node));
        same.sort_unstable();
        if !choices.contains(&same) {
            choices.push(same);
        }
    }
    if is_name(blamed) && !bare.contains(&blamed) {
        choices.push(vec![blamed]);
    }
    let call =
        |&node: &usize| tree.replace(node, &fill("$1 ()", &[tree.code(tree.nodes[node].expr)]));
    let guess = |nodes: &Vec<usize>| {
        let reason = format!(
            "`{}` is a function of `()`, and is not called here.",
            name(nodes[0])
        );
        vec![Guess {
            is_at_fault: true,
            ..Guess::writing(tree, nodes.iter().map(call).collect(), &reason)
        }]
    };
    choices.iter().map(guess).collect()
}
