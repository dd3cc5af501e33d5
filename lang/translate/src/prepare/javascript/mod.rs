//! Spells out the forms of JavaScript's that are others in disguise.

pub(super) mod callbacks;
mod guards;
mod idioms;
mod queues;

use super::Program;
use crate::ast::{Expr, ExprKind};

/// What comes before functions are closed, since it may decide which variables they change.
pub(super) fn spell_out(program: &mut Program) {
    program.rewrite_bodies(|_, _, body| idioms::spell_out(body));
}

/// What needs to know all that a call changes.
pub(super) fn simplify(program: &mut Program) {
    guards::use_tests(program);
    queues::index_fronts(program);
}

/// The receiver, the name and the arguments, if this calls a method.
fn method_call(expr: &Expr) -> Option<(&Expr, &str, &[Expr])> {
    let ExprKind::Call(call) = &expr.kind else {
        return None;
    };
    match &call.callee.kind {
        ExprKind::Attribute(receiver, name) => Some((receiver, name, &call.args)),
        _ => None,
    }
}

/// The value whose `length` this is.
fn length_of(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        ExprKind::Attribute(whole, name) if &**name == "length" => Some(whole),
        _ => None,
    }
}
