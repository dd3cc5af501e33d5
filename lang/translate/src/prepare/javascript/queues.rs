//! An array that is only pushed to and shifted from keeps its elements, and a variable holds the
//! position of its front. `shift` then takes constant time.

use std::collections::BTreeSet;

use super::{length_of, method_call};
use crate::ast::{Assignment, BinaryOp, CompareOp, Expr, ExprKind, Span, Stmt, StmtKind, Var};
use crate::library::{Copying, copying};
use crate::prepare::calls::flatten_blocks;
use crate::prepare::{Program, build};
use crate::visit::{each_expr, rewrite_exprs, rewrite_stmts};

/// Each costs a copy of its function.
const MAX_QUEUES: usize = 12;

pub(super) fn index_fronts(program: &mut Program) {
    program.rewrite_bodies(|program, owner, body| {
        let (mut shifted, mut pushed) = (BTreeSet::new(), BTreeSet::new());
        each_expr(body, &mut |expr| match method_call(expr) {
            Some((array, "shift", [])) => shifted.extend(array.as_var()),
            Some((array, "push", _)) => pushed.extend(array.as_var()),
            _ => {}
        });
        for &items in shifted.intersection(&pushed).take(MAX_QUEUES) {
            if owner.is_some_and(|id| program.function(id).params.contains(&items)) {
                continue;
            }
            let front = program.declare("front", program.variable(items).span, owner);
            if let Some(indexed) = with_front(body, items, front) {
                *body = indexed;
            }
        }
    });
}

fn is_new(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Call(call) => matches!(copying(call), Some(Copying::Shallow)),
        kind => matches!(kind, ExprKind::List(_)),
    }
}

fn number(value: u8, span: Span) -> Expr {
    ExprKind::Int(value.to_string()).at(span)
}

/// `None` if some use may need the array itself.
fn with_front(body: &[Stmt], items: Var, front: Var) -> Option<Vec<Stmt>> {
    let is_queue = |expr: &Expr| expr.as_var() == Some(items);
    let (mut mentions, mut known) = (0, 0);
    each_expr(body, &mut |expr| mentions += usize::from(is_queue(expr)));
    let mut body = body.to_vec();
    let mut is_written = false;
    rewrite_stmts(&mut body, &mut |stmt| match &mut stmt.kind {
        StmtKind::Assign { target, value } if is_queue(target) && is_new(value) => {
            let restart = build::assign(build::var(front, stmt.span), number(0, stmt.span));
            stmt.kind = StmtKind::Block(vec![stmt.clone(), restart]);
            known += 1;
        }
        StmtKind::Assign { target, .. }
        | StmtKind::Update { target, .. }
        | StmtKind::Delete(target) => {
            is_written |= target.mentions().contains(&items);
        }
        // The length that `push` gives is not that of the queue.
        StmtKind::Expr(expr) => {
            known += usize::from(
                matches!(method_call(expr), Some((array, "push", _)) if is_queue(array)),
            );
        }
        _ => {}
    });
    rewrite_exprs(&mut body, &mut |expr| {
        let span = expr.span;
        let [array, position] = [items, front].map(|it| build::var(it, span));
        let length = ExprKind::Attribute(Box::new(array.clone()), "length".into()).at(span);
        let is_shift = matches!(method_call(expr), Some((array, "shift", [])) if is_queue(array));
        expr.kind = match &expr.kind {
            ExprKind::Assign(assignment) => {
                is_written |= assignment.target.mentions().contains(&items);
                return;
            }
            ExprKind::Call(call) if is_shift => {
                let next = Assignment {
                    target: position.clone(),
                    op: Some(BinaryOp::Add),
                    value: number(1, span),
                    gives_old: true,
                };
                let taken = build::index(array, ExprKind::Assign(Box::new(next)).at(span));
                let is_filled =
                    ExprKind::Compare(Box::new(position), vec![(CompareOp::Lt, length)]);
                match call.keywords.is_empty() {
                    true => ExprKind::Conditional(Box::new([
                        is_filled.at(span),
                        taken,
                        ExprKind::Undefined.at(span),
                    ])),
                    false => taken.kind,
                }
            }
            ExprKind::Index(whole, key) if is_queue(whole) && key.is_same(&number(0, span)) => {
                build::index(array, position).kind
            }
            _ if length_of(expr).is_some_and(is_queue) => {
                ExprKind::Binary(BinaryOp::Sub, Box::new(length), Box::new(position))
            }
            _ => return,
        };
        known += 1;
    });
    flatten_blocks(&mut body);
    (known == mentions && !is_written).then_some(body)
}
