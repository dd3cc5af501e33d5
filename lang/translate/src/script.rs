//! Says what a program runs and shows, where its own language would do nothing.

use crate::ast::{ExprKind, Stmt, StmtKind};
use crate::prepare::{build, is_comment};

/// Calls a function `main` that nothing else would, and shows its result.
pub(crate) fn call_main(statements: &mut Vec<Stmt>) {
    let mut main = None;
    for stmt in statements.iter() {
        let (name, function) = match (&stmt.kind, stmt.as_binding()) {
            (StmtKind::Function(function), _) => (function.name.as_deref(), Some(function)),
            (_, Some((target, value))) => match (&target.kind, &value.kind) {
                (ExprKind::Name(name), ExprKind::Lambda(lambda)) => (Some(&**name), Some(lambda)),
                _ => (None, None),
            },
            (StmtKind::Comment(_) | StmtKind::Import { .. }, _) => continue,
            _ => return,
        };
        if name == Some("main") && function.is_some_and(|it| it.params.is_empty()) {
            main = Some(stmt.span);
        }
    }
    if let Some(span) = main {
        let call = build::call(ExprKind::Name("main".into()).at(span), Vec::new());
        statements.push(StmtKind::Return(Some(call)).at(span));
    }
}

/// Makes a last expression the value of the whole, as it is in a snippet.
pub(crate) fn show_last(statements: &mut [Stmt]) {
    let last = statements.iter_mut().rfind(|stmt| !is_comment(stmt));
    if let Some(last) = last
        && let StmtKind::Expr(value) = &mut last.kind
    {
        last.kind = StmtKind::Return(Some(build::take(value)));
    }
}

/// `main()`, which a `main` of ours does not need.
pub(crate) fn is_main_call(stmt: &Stmt) -> bool {
    let StmtKind::Expr(expr) = &stmt.kind else {
        return false;
    };
    let ExprKind::Call(call) = &expr.kind else {
        return false;
    };
    call.args.is_empty() && matches!(&call.callee.kind, ExprKind::Name(name) if &**name == "main")
}
