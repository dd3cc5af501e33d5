//! Builds the forms that both languages are desugared into.

use crate::ast::{
    Assignment, BinaryOp, Call, CompareOp, Expr, ExprKind, LogicOp, Part, Span, Stmt, StmtKind,
};

pub fn binary_op(symbol: &str) -> Option<BinaryOp> {
    Some(match symbol {
        "+" => BinaryOp::Add,
        "-" => BinaryOp::Sub,
        "*" => BinaryOp::Mul,
        "/" => BinaryOp::Div,
        "//" => BinaryOp::FloorDiv,
        "%" => BinaryOp::Mod,
        "**" => BinaryOp::Pow,
        "&" => BinaryOp::BitAnd,
        "|" => BinaryOp::BitOr,
        "^" => BinaryOp::BitXor,
        "<<" => BinaryOp::ShiftLeft,
        ">>" => BinaryOp::ShiftRight,
        ">>>" => BinaryOp::ShiftRightUnsigned,
        _ => return None,
    })
}

/// The base of a number in lower case, and its digits.
pub fn radix(number: &str) -> (u32, &str) {
    match number.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (10, number),
    }
}

pub fn assign(target: Expr, value: Expr) -> ExprKind {
    ExprKind::Assign(Box::new(Assignment {
        target,
        op: None,
        value,
        gives_old: false,
    }))
}

pub fn call(callee: Expr, args: Vec<Expr>) -> ExprKind {
    ExprKind::Call(Box::new(Call {
        callee,
        args,
        keywords: Vec::new(),
    }))
}

pub fn compare(left: Expr, op: CompareOp, right: Expr) -> ExprKind {
    ExprKind::Compare(Box::new(left), vec![(op, right)])
}

pub fn logic(op: LogicOp, left: Expr, right: Expr) -> ExprKind {
    ExprKind::Logic(op, Box::new(left), Box::new(right))
}

/// The tests joined by one operator, if there are any.
pub fn join(op: LogicOp, tests: Vec<Expr>) -> Option<Expr> {
    tests.into_iter().reduce(|left, right| {
        let span = Span {
            start: left.span.start,
            end: right.span.end,
        };
        logic(op, left, right).at(span)
    })
}

pub fn is_literal(expr: &Expr) -> bool {
    use ExprKind::*;
    matches!(
        expr.kind,
        None | Undefined | Bool(_) | Int(_) | Float(_) | Text(_)
    )
}

pub fn is_spread(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Spread(_))
}

pub fn push_text(parts: &mut Vec<Part>, text: &str) {
    match parts.last_mut() {
        Some(Part::Text(last)) => last.push_str(text),
        _ if text.is_empty() => {}
        _ => parts.push(Part::Text(text.into())),
    }
}

/// A template, or plain text if it holds no values.
pub fn template(mut parts: Vec<Part>) -> ExprKind {
    match parts.as_mut_slice() {
        [] => ExprKind::Text(String::new()),
        [Part::Text(text)] => ExprKind::Text(std::mem::take(text)),
        _ => ExprKind::Template(parts),
    }
}

/// One link of a chain of `if` and `else`.
pub struct Branch {
    pub start: u32,
    /// Runs before the test.
    pub before: Vec<Stmt>,
    /// Without one, the branch is always taken.
    pub test: Option<Expr>,
    pub body: Vec<Stmt>,
}

/// The branches as nested `if`s, which all end at `end`.
pub fn if_chain(branches: Vec<Branch>, end: u32) -> Vec<Stmt> {
    let mut rest = Vec::new();
    for branch in branches.into_iter().rev() {
        let no = std::mem::replace(&mut rest, branch.before);
        let (start, yes) = (branch.start, branch.body);
        match branch.test {
            Some(test) => rest.push(StmtKind::If { test, yes, no }.at(Span { start, end })),
            None => rest.extend(yes),
        }
    }
    rest
}
