//! Parentheses that are missing or in the wrong place.

use sno_habits::{ATOM, Code};
use sno_syntax::ast::{BinaryOp, Expr, ExprKind, Literal};
use sno_syntax::{Fix, Span};

use super::{Guess, Guesses};
use crate::tree::Tree;

/// More items than this are grouped only by the functions' known numbers of parameters.
const MAX_TRIED_ITEMS: usize = 6;

fn wrap(tree: &Tree, span: Span) -> Fix {
    Fix::new(span, format!("({})", tree.slice(span)))
}

pub(super) fn guesses(tree: &Tree, node: usize) -> Guesses {
    let one = |fix: Fix, reason: &str| vec![Guess::writing(tree, vec![fix], reason)];
    let mut guesses = Vec::new();
    match &tree.nodes[node].expr.kind {
        ExprKind::Apply { function, args } => {
            for arg in args {
                if let ExprKind::Tuple(parts) = &arg.kind {
                    let parts = parts.iter().map(|part| tree.code(part).at(ATOM));
                    let parts = parts.collect::<Vec<_>>().join(" ");
                    let gap = if tree.text[..arg.span.start as usize].ends_with(' ') {
                        ""
                    } else {
                        " "
                    };
                    guesses.push(one(
                        Fix::new(arg.span, format!("{gap}{parts}")),
                        "Arguments are separated by spaces, and `(a, b)` is one pair.",
                    ));
                }
            }
            if let (
                Some(0),
                [
                    Expr {
                        kind: ExprKind::Literal(Literal::Unit),
                        ..
                    },
                ],
            ) = (tree.arity(function), &args[..])
            {
                guesses.push(one(
                    tree.replace(node, &tree.code(function)),
                    "A value is not called.",
                ));
            }
            if let (
                None | Some(0),
                [
                    Expr {
                        kind: ExprKind::List(position),
                        ..
                    },
                ],
            ) = (tree.arity(function), &args[..])
                && let [position] = &position[..]
            {
                let read = Code::apply(
                    &Code::atom("index"),
                    &[tree.code(position), tree.code(function)],
                );
                guesses.push(one(
                    tree.replace(node, &read),
                    "Square brackets do not read a position.",
                ));
            }
            // Grouping must leave the function all its arguments, of which one may be piped in.
            let is_piped = tree.parent(node).is_some_and(|(_, parent)| matches!(&parent.kind, ExprKind::Binary { op: BinaryOp::Pipe, right, .. } if right.span.end == tree.nodes[node].expr.span.end));
            if tree
                .arity(function)
                .is_none_or(|arity| args.len() + usize::from(is_piped) > arity)
            {
                guesses.extend(calls_among(
                    tree,
                    args,
                    "An argument that is itself a call needs parentheses.",
                ));
            }
            if let [first, second] = &args[..]
                && tree.arity(function) == Some(1)
                && !tree.is_library(tree.slice(function.span))
            {
                let pair = format!("({}, {})", tree.code(first).text, tree.code(second).text);
                guesses.push(one(
                    Fix::new(first.span.to(second.span), pair),
                    "This function takes one pair.",
                ));
            }
        }
        ExprKind::List(items) => guesses.extend(calls_among(
            tree,
            items,
            "Each word in a list is one element, so a call needs parentheses.",
        )),
        ExprKind::Binary {
            op, op_span, right, ..
        } => {
            let is_sign = *op == BinaryOp::Sub
                && right.span.start == op_span.end
                && tree.text[..op_span.start as usize].ends_with(' ');
            if is_sign {
                guesses.push(one(
                    wrap(tree, op_span.to(leftmost(right).span)),
                    "A negative argument needs parentheses.",
                ));
            }
            guesses.extend(printed_operation(tree, node).map(|fix| {
                one(
                    fix,
                    "A function takes its arguments before any operator applies.",
                )
            }));
        }
        _ => {}
    }
    guesses
}

fn leftmost(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Apply {
            function: first, ..
        }
        | ExprKind::Binary { left: first, .. }
            if first.span.start == expr.span.start =>
        {
            leftmost(first)
        }
        _ => expr,
    }
}

/// `print "a" ++ b`, where the whole operation was meant as the argument.
fn printed_operation(tree: &Tree, node: usize) -> Option<Fix> {
    let continues = |expr: &Expr| matches!(expr.kind, ExprKind::Binary { op, .. } if op.precedence() > BinaryOp::Pipe.precedence());
    let whole = tree.nodes[node].expr;
    let is_whole = tree
        .parent(node)
        .is_none_or(|(_, parent)| !continues(parent) || parent.span.start != whole.span.start);
    let mut first = whole;
    while let ExprKind::Binary { left, .. } = &first.kind {
        first = left;
    }
    let (ExprKind::Apply { function, args }, ExprKind::Binary { right, .. }) =
        (&first.kind, &whole.kind)
    else {
        return None;
    };
    let takes_all = ["print", "error", "Ok", "Err", "Just"].contains(&tree.slice(function.span))
        && !tree.is_parenthesised(first);
    if !(continues(whole) && is_whole && takes_all) {
        return None;
    }
    Some(wrap(tree, args[0].span.to(right.span)))
}

/// Ways to read some of `items`, which stand side by side, as calls.
fn calls_among(tree: &Tree, items: &[Expr], reason: &str) -> Guesses {
    let starts_call = |item: &Expr| {
        matches!(
            item.kind,
            ExprKind::Var(_) | ExprKind::Constructor(_) | ExprKind::Qualified { .. }
        ) && tree.arity(item) != Some(0)
    };
    let guess = |fixes| Guess::writing(tree, fixes, reason);
    let (mut singles, mut nested) = (Vec::new(), Vec::new());
    for (start, first) in items
        .iter()
        .enumerate()
        .filter(|(_, item)| items.len() <= MAX_TRIED_ITEMS && starts_call(item))
    {
        let fits = |&(count, _): &(usize, &Expr)| {
            // A last item that still lacks arguments would be shown as a function.
            let may_be_partial = start + count + 1 < items.len();
            count > 0
                && tree
                    .arity(first)
                    .is_none_or(|arity| count == arity || count < arity && may_be_partial)
        };
        singles.extend(
            items[start..]
                .iter()
                .enumerate()
                .filter(fits)
                .map(|(_, last)| guess(vec![wrap(tree, first.span.to(last.span))])),
        );
        let end = items[items.len() - 1].span;
        for inner in items[..items.len() - 1]
            .iter()
            .skip(start + 1)
            .filter(|item| tree.arity(item).is_some_and(|arity| arity > 0))
        {
            let outer = tree.slice(first.span.before().between(inner.span));
            nested.push(guess(vec![Fix::new(
                first.span.to(end),
                format!("({outer}({}))", tree.slice(inner.span.to(end))),
            )]));
        }
    }
    vec![singles, vec![guess(by_arity(tree, items))], nested]
}

/// Gives each known function, from the right, as many of the items after it as it has parameters.
fn by_arity(tree: &Tree, items: &[Expr]) -> Vec<Fix> {
    let mut later: Vec<(Span, Code)> = Vec::new();
    for item in items.iter().rev() {
        let taken = tree
            .arity(item)
            .filter(|&arity| arity <= later.len())
            .unwrap_or(0);
        let args: Vec<(Span, Code)> = later.drain(later.len() - taken..).rev().collect();
        let span = args
            .last()
            .map_or(item.span, |(last, _)| item.span.to(*last));
        let args: Vec<Code> = args.into_iter().map(|(_, code)| code).collect();
        later.push((span, Code::apply(&Code::atom(tree.slice(item.span)), &args)));
    }
    let calls = later
        .into_iter()
        .rev()
        .filter(|(_, code)| code.level < ATOM);
    calls
        .map(|(span, code)| Fix::new(span, code.at(ATOM)))
        .collect()
}

/// In `? test -> x : xs : ys`, the first `:` starts the other branch.
pub(super) fn cons_in_yes(tree: &Tree, node: usize) -> Vec<Guess> {
    let ExprKind::If { yes, no, .. } = &tree.nodes[node].expr.kind else {
        return Vec::new();
    };
    let (mut guesses, mut rest) = (Vec::new(), no);
    while let ExprKind::Binary {
        op: BinaryOp::Cons,
        left,
        right,
        ..
    } = &rest.kind
        && !tree.is_parenthesised(rest)
        && guesses.len() < MAX_TRIED_ITEMS
    {
        guesses.push(Guess::writing(tree, vec![wrap(tree, yes.span.to(left.span))], "The first `:` after `->` starts the other branch, so a cons before it needs parentheses."));
        rest = right;
    }
    guesses
}
