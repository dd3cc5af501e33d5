//! Python's integers beside its floats, where a Float would round them.

use crate::Integers;
use crate::code::{self, Code, Node, Op, binary, call, library};
use crate::emit::{Translator, Value};
use crate::types::Type;

/// Whether an Int is certainly below 2 ** 53.
pub(crate) fn is_small(code: &Code) -> bool {
    let is_length = code
        .as_call("length")
        .or(code.as_call("array_len"))
        .is_some();
    is_length || code.as_int().is_some_and(|it| it.unsigned_abs() < 1 << 53)
}

/// Whether no integer is rounded to this Float.
fn is_apart_from_large(code: &Code) -> bool {
    match (code.node(), code.as_call("sqrt")) {
        (Node::Float(known), _) => known.abs() < 1e15,
        (Node::Negate(operand), _) => is_apart_from_large(operand),
        (_, Some([square])) => square.as_call("to_float").is_some(),
        _ => false,
    }
}

impl Translator<'_> {
    /// Whether an integer that a Float would round overflows instead.
    pub fn guards_floats(&self) -> bool {
        self.is_python() && self.options.integers != Integers::Wide
    }

    /// The result of arithmetic, which overflows if it may be an integer that was rounded.
    /// Sums are many and grow slowly, so only a trial run guards them.
    pub fn unrounded(&self, op: Op, result: Value) -> Value {
        let is_guarded =
            matches!(op, Op::Mul | Op::Pow) || self.options.integers == Integers::Guarded;
        if result.ty == Type::Mixed && self.guards_floats() && is_guarded {
            return Value::new(call("safe_float", [result.code]), Type::Mixed);
        }
        result
    }

    /// Compares an integer and a float, if making a Float of the integer might change the outcome.
    pub fn compared_with_float(&mut self, op: Op, left: &Value, right: &Value) -> Option<Code> {
        let is_flipped = right.ty.is_whole();
        let (whole, float) = if is_flipped {
            (right, left)
        } else {
            (left, right)
        };
        let is_pair = whole.ty.is_whole() && matches!(float.ty, Type::Float | Type::Mixed);
        if !self.is_python()
            || !is_pair
            || is_small(&whole.code)
            || is_apart_from_large(&float.code)
        {
            return None;
        }
        let mut sides = if whole.ty == Type::Big || self.options.integers == Integers::Wide {
            let whole = self.convert(whole.clone(), &Type::Big);
            [
                call("excess_over", [float.code.clone(), whole]),
                code::float(0.0),
            ]
        } else if float.code == library("infinity") {
            return None;
        } else {
            [
                self.convert(whole.clone(), &Type::Mixed),
                float.code.clone(),
            ]
        };
        if is_flipped {
            sides.reverse();
        }
        let [left, right] = sides;
        Some(binary(op, left, right))
    }
}
