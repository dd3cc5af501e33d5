//! Spells out the forms of Python's that are others in disguise.

mod classes;
mod extending;
mod idioms;
mod memo;
mod missing;
mod queues;

use super::Program;
use crate::ast::{Call, Expr, ExprKind, Stmt, StmtKind};
use crate::refusal::Refusal;

/// What adds definitions, and so comes before names are resolved.
pub(super) fn expand(statements: &mut Vec<Stmt>) -> Result<(), Refusal> {
    classes::dissolve(statements)?;
    memo::add_caches(statements);
    Ok(())
}

pub(super) fn simplify(program: &mut Program) {
    extending::extend_parameters(program);
    idioms::spell_out(program);
    queues::index_fronts(program);
    missing::add_read_keys(program);
}

/// Visits each block that belongs to a function or the script, the inner ones first.
fn each_block(block: &mut Vec<Stmt>, visit: &mut dyn FnMut(&mut Vec<Stmt>)) {
    for stmt in block.iter_mut() {
        if let StmtKind::Function(function) = &mut stmt.kind {
            each_block(&mut function.body, visit);
        }
        for inner in stmt.blocks_mut() {
            each_block(inner, visit);
        }
    }
    visit(block);
}

/// The last word of a name, a member or a call of one, as it is written.
fn last_word(expr: &Expr) -> Option<&str> {
    match &expr.kind {
        ExprKind::Name(name) | ExprKind::Attribute(_, name) => Some(name),
        ExprKind::Call(call) => last_word(&call.callee),
        _ => None,
    }
}

/// The name and the call, if this calls a global.
fn as_builtin(expr: &Expr) -> Option<(&str, &Call)> {
    let ExprKind::Call(call) = &expr.kind else {
        return None;
    };
    match &call.callee.kind {
        ExprKind::Global(name) => Some((name, call)),
        _ => None,
    }
}

/// The receiver, the name and the arguments, if this calls a method.
fn as_method(expr: &Expr) -> Option<(&Expr, &str, &[Expr])> {
    let ExprKind::Call(call) = &expr.kind else {
        return None;
    };
    match &call.callee.kind {
        ExprKind::Attribute(receiver, name) => Some((receiver, name, &call.args)),
        _ => None,
    }
}
