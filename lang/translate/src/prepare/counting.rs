//! A loop over `enumerate(xs)` that sets other elements of `xs` must see them. It goes over `xs`
//! itself instead, and counts its turns.

use super::{Program, build};
use crate::ast::{BinaryOp, Expr, ExprKind, FunctionId, Stmt, StmtKind};
use crate::visit::{each_stmt, rewrite_stmts};

pub(super) fn count_turns(program: &mut Program) {
    program.rewrite_bodies(|program, owner, body| {
        rewrite_stmts(body, &mut |stmt| {
            for block in stmt.blocks_mut() {
                rewrite_block(program, owner, block);
            }
        });
        rewrite_block(program, owner, body);
    });
}

fn rewrite_block(program: &mut Program, owner: Option<FunctionId>, block: &mut Vec<Stmt>) {
    for mut stmt in std::mem::take(block) {
        block.extend(rewrite_loop(program, owner, &mut stmt));
        block.push(stmt);
    }
}

/// Gives the statement that starts the count.
fn rewrite_loop(program: &mut Program, owner: Option<FunctionId>, stmt: &mut Stmt) -> Option<Stmt> {
    let StmtKind::For {
        target,
        iterable,
        body,
        ..
    } = &mut stmt.kind
    else {
        return None;
    };
    let (ExprKind::Tuple(names), ExprKind::Call(call)) = (&target.kind, &iterable.kind) else {
        return None;
    };
    let ([position, element], [whole]) = (&names[..], &call.args[..]) else {
        return None;
    };
    let is_plain = call.callee.is_global("enumerate") && call.keywords.is_empty();
    let are_names = [position, element, whole]
        .iter()
        .all(|it| it.as_var().is_some());
    if !is_plain || !are_names || position.is_same(element) || !sets_another(body, whole, position)
    {
        return None;
    }
    let span = iterable.span;
    let turn = build::var(program.declare("turn", span, owner), span);
    let next = build::binary(BinaryOp::Add, turn.clone(), build::int(1, span));
    let count = [
        build::assign(position.clone(), turn.clone()),
        build::assign(turn.clone(), next),
    ];
    body.splice(0..0, count);
    (*target, *iterable) = (element.clone(), whole.clone());
    Some(build::assign(turn, build::int(0, span)))
}

fn sets_another(body: &[Stmt], whole: &Expr, position: &Expr) -> bool {
    let mut found = false;
    each_stmt(body, &mut |stmt| {
        if let StmtKind::Assign { target, .. } | StmtKind::Update { target, .. } = &stmt.kind {
            found |= target.targets().iter().any(|place| {
                matches!(&place.kind, ExprKind::Index(of, at) if of.is_same(whole) && !at.is_same(position))
            });
        }
    });
    found
}
