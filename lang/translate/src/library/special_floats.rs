//! `-0` and NaN, which an Int cannot hold and the library orders in its own way.

use crate::Integers;
use crate::ast::BinaryOp;
use crate::code::call;
use crate::emit::{Outcome, Translator, Value};
use crate::types::Type;

impl Translator<'_> {
    fn uses_any(&self, globals: &[&str]) -> bool {
        globals.iter().any(|it| self.literals.globals.contains(*it))
    }

    /// Whether a `-0` of JavaScript's may change a result. Without leniency, dividing by it fails.
    pub fn keeps_signed_zeros(&self) -> bool {
        let divides = self.options.is_lenient && self.literals.has_computed_divisor;
        !self.is_python() && (divides || self.uses_any(&["Math.atan2"]))
    }

    /// An operand as a Float, if its operation may give a `-0` that matters.
    pub fn with_signed_zero(&mut self, operand: Value, may_give_one: bool) -> Value {
        if may_give_one && operand.ty.is_whole() && self.keeps_signed_zeros() {
            return self.converted(operand, &Type::Mixed);
        }
        operand
    }

    /// Python's integer 0 has no sign, so it must be kept apart from floats where one would show.
    pub fn check_sign_of_zero(&self, ty: &Type) -> Outcome<()> {
        let is_blurred = *ty == Type::Mixed && !self.classes.precision.keeps_numbers;
        if is_blurred && self.uses_any(&["math.atan2", "math.copysign"]) {
            return self.misfit("The sign", ty);
        }
        Ok(())
    }

    /// Whether a Python program spells out a float by this word, in `math` or for `float`.
    fn names_float(&self, word: &str) -> bool {
        let is_word = |text: &String| {
            let unsigned = text.trim().trim_start_matches(['+', '-']).to_lowercase();
            unsigned.trim_end_matches("inity") == word
        };
        self.uses_any(&[&format!("math.{word}")])
            || self.uses_any(&["float"]) && self.literals.texts.iter().any(is_word)
    }

    /// Whether a Python program may order a NaN that it computes from an infinity.
    fn orders_infinities(&self) -> bool {
        let is_ordering = |name: &String| {
            let modules = ["heapq.", "bisect.", "statistics.median"];
            modules.iter().any(|module| name.starts_with(module))
        };
        let orders = self.uses_any(&["min", "max", "sorted"])
            || self.literals.sorts_in_place
            || self.literals.globals.iter().any(is_ordering);
        self.is_python() && orders && (self.names_float("inf") || self.literals.has_huge_float)
    }

    /// The result of arithmetic, which stops the run if it is a NaN that may be ordered.
    /// Only differences keep this guard after a trial run that has not met it.
    pub fn unless_nan(&self, op: BinaryOp, operands: [&Type; 2], result: Value) -> Value {
        let [left, right] = operands.map(|ty| !ty.is_whole());
        let may_be_nan = match op {
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Div => left && right,
            BinaryOp::Mul => left || right,
            BinaryOp::FloorDiv | BinaryOp::Mod => left,
            _ => false,
        };
        let is_guarded = op == BinaryOp::Sub || self.options.integers != Integers::Plain;
        let is_float = matches!(result.ty, Type::Float | Type::Mixed);
        if may_be_nan && is_guarded && is_float && self.orders_infinities() {
            return Value::new(call("unless_nan", [result.code]), result.ty);
        }
        result
    }

    /// Refuses to sort or search for a float that may be Python's NaN.
    pub fn check_no_nan(&self, ty: &Type) -> Outcome<()> {
        if matches!(ty, Type::Float | Type::Mixed | Type::Any) && self.names_float("nan") {
            return self.refuse(
                "With a NaN among the values, Python's result depends on their order or identity",
                "Drop them first: `filter (\\x -> not (is_nan x)) xs`.",
            );
        }
        Ok(())
    }
}
