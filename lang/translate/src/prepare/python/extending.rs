//! `xs += [x]` changes the caller's list, as `xs.extend([x])` does.

use crate::ast::{BinaryOp, Collection, Expr, ExprKind, Stmt, StmtKind, Var};
use crate::prepare::{Changes, Program, build};
use crate::visit::{each_stmt, rewrite_stmts};

/// The variable to which a statement adds a list.
fn extended(stmt: &Stmt) -> Option<Var> {
    let is_list = |value: &Expr| match &value.kind {
        ExprKind::Comprehension(it) => it.kind == Collection::List,
        kind => matches!(kind, ExprKind::List(_)),
    };
    match &stmt.kind {
        StmtKind::Update {
            target,
            op: BinaryOp::Add,
            value,
        } if is_list(value) => target.as_var(),
        _ => None,
    }
}

pub(super) fn extend_parameters(program: &mut Program) {
    program.rewrite_bodies(|program, owner, body| {
        let Some(id) = owner else {
            return;
        };
        let mut updates = Vec::new();
        each_stmt(body, &mut |stmt| updates.extend(extended(stmt)));
        let rebound = Changes::of(program, body).rebound;
        let count = |vars: &[Var], var: &Var| vars.iter().filter(|it| *it == var).count();
        let mut params = program.function(id).params.clone();
        params.retain(|var| count(&updates, var) == count(&rebound, var));
        rewrite_stmts(body, &mut |stmt| {
            if extended(stmt).is_some_and(|var| params.contains(&var))
                && let StmtKind::Update { target, value, .. } = &mut stmt.kind
            {
                let call = build::method(build::take(target), "extend", vec![build::take(value)]);
                stmt.kind = StmtKind::Expr(call);
            }
        });
    });
}
