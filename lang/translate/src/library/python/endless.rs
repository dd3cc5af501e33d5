//! `count`, `cycle` and `repeat`, which have a translation only where something bounds them.

use super::iteration::{arguments_of, ordered, ordered_items_of};
use crate::ast::{BinaryOp, Expr};
use crate::code::{self, Code, Node, call, int, offset};
use crate::emit::{Items, Outcome, Translator, Value};
use crate::types::Type;

pub(super) fn is_endless(expr: &Expr) -> bool {
    matches!(
        arguments_of(expr, "itertools.count"),
        Some([] | [_] | [_, _])
    ) || matches!(arguments_of(expr, "itertools.cycle"), Some([_]))
        || matches!(arguments_of(expr, "itertools.repeat"), Some([_]))
}

/// So many elements of what `is_endless`.
pub(super) fn first_items(this: &mut Translator, endless: &Expr, size: Code) -> Outcome<Items> {
    if let Some([whole]) = arguments_of(endless, "itertools.cycle") {
        let items = ordered_items_of(this, whole, "cycle")?;
        return Ok(ordered(call("cycled", [size, items.code]), items.item));
    }
    if let Some([element]) = arguments_of(endless, "itertools.repeat") {
        let element = this.expr(element);
        return Ok(ordered(call("replicate", [size, element.code]), element.ty));
    }
    let positions: Code = Node::Range(int(0), offset(size, -1)).into();
    let args = arguments_of(endless, "itertools.count").unwrap_or_default();
    let (mut lines, mut operands) = (Vec::new(), Vec::new());
    for (arg, name) in args.iter().zip(["start", "step"]) {
        let value = this.int(arg, "`count`")?;
        operands.push(Value::new(
            this.named(value.code, name, &mut lines),
            value.ty,
        ));
    }
    if operands.is_empty() {
        return Ok(ordered(positions, Type::Int));
    }
    let position = this.local("i");
    let mut element = Value::new(position.clone(), Type::Int);
    if let Some(step) = operands.get(1) {
        element = this.binary(BinaryOp::Mul, element, step.clone())?;
    }
    element = this.binary(BinaryOp::Add, operands.remove(0), element)?;
    let all = Node::Comprehension(element.code, vec![(Some(position), positions)]);
    Ok(ordered(code::block(lines, all.into()), element.ty))
}
