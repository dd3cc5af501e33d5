//! JavaScript's globals and methods.

use crate::ast::Call;
use crate::code::Code;
use crate::emit::{Change, Outcome, Translator, Value};

pub(super) const CHANGING_METHODS: &[&str] = &[
    "add",
    "clear",
    "copyWithin",
    "delete",
    "fill",
    "pop",
    "push",
    "reverse",
    "set",
    "shift",
    "sort",
    "splice",
    "unshift",
];

impl Translator<'_> {
    pub(super) fn javascript_constant(&mut self, _name: &str) -> Option<Outcome> {
        None
    }

    pub(super) fn javascript_function(&mut self, name: &str, call: &Call) -> Option<Outcome> {
        Some(match name {
            "console.log" => self.print(call, " ", "\n"),
            _ => return None,
        })
    }

    pub(super) fn javascript_attribute(&mut self, receiver: &Value, name: &str) -> Option<Outcome> {
        (name == "length").then(|| self.length(receiver.clone(), "`length`"))
    }

    pub(super) fn javascript_method(
        &mut self,
        _receiver: &Value,
        _name: &str,
        _call: &Call,
    ) -> Option<Outcome> {
        None
    }

    pub(super) fn javascript_change(
        &mut self,
        _receiver: &Value,
        _name: &str,
        _call: &Call,
    ) -> Option<Outcome<Change>> {
        None
    }

    /// An operand of arithmetic. JavaScript also reads a string as a number.
    pub fn coerced_number(&mut self, value: Value, operation: &str) -> Outcome {
        self.number(value, operation)
    }

    /// `==` between values of two types.
    pub fn loosely_equal(&mut self, left: Value, _right: Value) -> Outcome<Code> {
        self.misfit("`==` with another type", &left.ty)
    }

    pub fn regex_literal(&mut self, _pattern: &str, _flags: &str) -> Outcome {
        self.refuse(
            "This pattern has no translation",
            "Use `regex_test` and its kin.",
        )
    }
}
