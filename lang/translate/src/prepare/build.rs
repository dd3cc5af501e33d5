//! Makes the nodes that stand for others.

use crate::ast::{
    BinaryOp, Call, CompareOp, Expr, ExprKind, Param, Span, Stmt, StmtKind, UnaryOp, Var,
};

pub(crate) fn var(var: Var, span: Span) -> Expr {
    ExprKind::Var(var).at(span)
}

pub(crate) fn call(callee: Expr, args: Vec<Expr>) -> Expr {
    let span = callee.span;
    let keywords = Vec::new();
    ExprKind::Call(Box::new(Call {
        callee,
        args,
        keywords,
    }))
    .at(span)
}

pub(crate) fn call_global(name: &str, args: Vec<Expr>, span: Span) -> Expr {
    call(ExprKind::Global(name.into()).at(span), args)
}

pub(crate) fn method(receiver: Expr, name: &str, args: Vec<Expr>) -> Expr {
    let span = receiver.span;
    let callee = ExprKind::Attribute(Box::new(receiver), name.into());
    call(callee.at(span), args)
}

pub(crate) fn index(whole: Expr, key: Expr) -> Expr {
    let span = whole.span;
    ExprKind::Index(Box::new(whole), Box::new(key)).at(span)
}

pub(crate) fn not(operand: Expr) -> Expr {
    let span = operand.span;
    ExprKind::Unary(UnaryOp::Not, Box::new(operand)).at(span)
}

pub(crate) fn param(target: Expr) -> Param {
    Param {
        target,
        default: None,
        annotation: None,
    }
}

pub(crate) fn assign(target: Expr, value: Expr) -> Stmt {
    let span = value.span;
    StmtKind::Assign { target, value }.at(span)
}

pub(crate) fn run(expr: Expr) -> Stmt {
    let span = expr.span;
    StmtKind::Expr(expr).at(span)
}

pub(crate) fn branch(test: Expr, yes: Vec<Stmt>, no: Vec<Stmt>) -> Stmt {
    let span = test.span;
    StmtKind::If { test, yes, no }.at(span)
}

pub(crate) fn each(target: Expr, iterable: Expr, body: Vec<Stmt>) -> Stmt {
    let span = iterable.span;
    StmtKind::For {
        scope: None,
        target,
        iterable,
        body,
        otherwise: Vec::new(),
    }
    .at(span)
}

/// Moves a node out of its place.
pub(crate) fn take(expr: &mut Expr) -> Expr {
    let span = expr.span;
    std::mem::replace(expr, ExprKind::None.at(span))
}

pub(crate) fn name(name: &str, span: Span) -> Expr {
    ExprKind::Name(name.into()).at(span)
}

/// It is not negative.
pub(crate) fn int(number: i64, span: Span) -> Expr {
    ExprKind::Int(number.to_string()).at(span)
}

pub(crate) fn binary(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    let span = left.span;
    ExprKind::Binary(op, Box::new(left), Box::new(right)).at(span)
}

pub(crate) fn compare(left: Expr, op: CompareOp, right: Expr) -> Expr {
    let span = left.span;
    ExprKind::Compare(Box::new(left), vec![(op, right)]).at(span)
}
