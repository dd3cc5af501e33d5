//! Operators and methods under the names by which they are passed around, such as `operator.add`
//! and `str.lower`.

use crate::ast::{BinaryOp, Call, CompareOp, Expr, ExprKind, UnaryOp};
use crate::prepare::build;

/// What a call of such a name is short for.
pub(super) fn spelled_out(name: &str, given: &Call) -> Option<Expr> {
    let (owner, member) = name.split_once('.')?;
    let is_type = [
        "str",
        "list",
        "tuple",
        "set",
        "frozenset",
        "dict",
        "int",
        "float",
    ]
    .contains(&owner);
    let (first, rest) = given.args.split_first()?;
    if is_type && !member.starts_with("__") {
        let is_static = ["fromkeys", "maketrans", "from_bytes", "fromhex"].contains(&member);
        if is_static || super::CHANGING_METHODS.contains(&member) {
            return None;
        }
        let mut call = build::method(first.clone(), member, rest.to_vec());
        if let ExprKind::Call(call) = &mut call.kind {
            call.keywords.clone_from(&given.keywords);
        }
        return Some(call);
    }
    if !is_type && owner != "operator" {
        return None;
    }
    operation(member.trim_matches('_'), first, rest)
}

/// What a call such as `xs.__getitem__(i)` is short for.
pub(super) fn special_method(name: &str, given: &Call) -> Option<Expr> {
    let ExprKind::Attribute(receiver, _) = &given.callee.kind else {
        return None;
    };
    operation(
        name.strip_prefix("__")?.strip_suffix("__")?,
        receiver,
        &given.args,
    )
}

/// What the function `name` of `operator` does.
fn operation(name: &str, first: &Expr, rest: &[Expr]) -> Option<Expr> {
    let left = Box::new(first.clone());
    let kind = match (name, rest) {
        ("neg", []) => ExprKind::Unary(UnaryOp::Minus, left),
        ("pos", []) => ExprKind::Unary(UnaryOp::Plus, left),
        ("not", []) => ExprKind::Unary(UnaryOp::Not, left),
        ("invert" | "inv", []) => ExprKind::Unary(UnaryOp::Invert, left),
        ("abs" | "len", []) => return Some(build::call_global(name, vec![*left], first.span)),
        ("truth", []) => return Some(build::not(build::not(*left))),
        ("getitem", [key]) => ExprKind::Index(left, Box::new(key.clone())),
        ("contains", [needle]) => {
            ExprKind::Compare(Box::new(needle.clone()), vec![(CompareOp::In, *left)])
        }
        ("countOf", [needle]) => return Some(build::method(*left, "count", vec![needle.clone()])),
        (_, [right]) => match comparison(name) {
            Some(op) => ExprKind::Compare(left, vec![(op, right.clone())]),
            None => ExprKind::Binary(arithmetic(name)?, left, Box::new(right.clone())),
        },
        _ => return None,
    };
    Some(kind.at(first.span))
}

fn comparison(name: &str) -> Option<CompareOp> {
    Some(match name {
        "eq" => CompareOp::Eq,
        "ne" => CompareOp::Ne,
        "lt" => CompareOp::Lt,
        "le" => CompareOp::Le,
        "gt" => CompareOp::Gt,
        "ge" => CompareOp::Ge,
        "is" => CompareOp::Is,
        "is_not" => CompareOp::IsNot,
        _ => return None,
    })
}

fn arithmetic(name: &str) -> Option<BinaryOp> {
    Some(match name {
        "add" | "concat" => BinaryOp::Add,
        "sub" => BinaryOp::Sub,
        "mul" => BinaryOp::Mul,
        "truediv" => BinaryOp::Div,
        "floordiv" => BinaryOp::FloorDiv,
        "mod" => BinaryOp::Mod,
        "pow" => BinaryOp::Pow,
        "and" => BinaryOp::BitAnd,
        "or" => BinaryOp::BitOr,
        "xor" => BinaryOp::BitXor,
        "lshift" => BinaryOp::ShiftLeft,
        "rshift" => BinaryOp::ShiftRight,
        _ => return None,
    })
}
