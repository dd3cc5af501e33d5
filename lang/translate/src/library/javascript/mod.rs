//! JavaScript's globals and methods.

mod arrays;
mod callbacks;
mod changes;
mod coercion;
mod console;
mod json;
mod keyed;
mod making;
mod math;
mod objects;
mod patterns;
mod sorting;
mod strings;
mod text;

pub(super) use objects::inherited_key;

use crate::ast::Call;
use crate::code;
use crate::emit::{Change, Outcome, Translator, Value};
use crate::types::Type;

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
    pub(super) fn javascript_constant(&mut self, name: &str) -> Option<Outcome> {
        math::number_constant(name).map(Ok)
    }

    pub(super) fn javascript_function(&mut self, name: &str, call: &Call) -> Option<Outcome> {
        if let ("Boolean", [value]) = (name, &call.args[..]) {
            return Some(Ok(Value::new(self.test(value), Type::Bool)));
        }
        self.console_function(name, call)
            .or_else(|| self.math_function(name, call))
            .or_else(|| self.array_function(name, call))
            .or_else(|| self.object_function(name, call))
            .or_else(|| self.keyed_function(name, call))
            .or_else(|| self.json_function(name, call))
            .or_else(|| self.javascript_text_function(name, call))
    }

    pub(super) fn javascript_attribute(&mut self, receiver: &Value, name: &str) -> Option<Outcome> {
        self.object_attribute(receiver, name)
            .or_else(|| self.match_attribute(receiver, name))
            .or_else(|| match name {
                "size" => self.keyed_size(receiver),
                "length" if !keyed::is_keyed(&receiver.ty) && !receiver.ty.is_number() => {
                    Some(self.length(receiver.clone(), "`length`"))
                }
                _ => None,
            })
            .or_else(|| self.missing_size(receiver, name))
    }

    /// The `length` of what has none, and the `size` of an array or a string.
    fn missing_size(&self, receiver: &Value, name: &str) -> Option<Outcome> {
        let is_size = ["length", "size"].contains(&name);
        let is_known =
            receiver.ty.class().is_some() || receiver.ty.is_number() || receiver.ty == Type::Text;
        let undefined = Value::new(
            code::after(receiver.code.clone(), code::unit()),
            self.nothing().ty,
        );
        (is_size && is_known).then_some(Ok(undefined))
    }

    pub(super) fn javascript_method(
        &mut self,
        receiver: &Value,
        name: &str,
        call: &Call,
    ) -> Option<Outcome> {
        self.javascript_text_method(receiver, name, call)
            .or_else(|| self.array_method(receiver, name, call))
            .or_else(|| self.keyed_method(receiver, name, call))
            .or_else(|| self.object_method(receiver, name, call))
    }

    pub(super) fn javascript_change(
        &mut self,
        receiver: &Value,
        name: &str,
        call: &Call,
    ) -> Option<Outcome<Change>> {
        if name == "Object.assign" {
            return Some(self.object_assign(receiver.clone(), call));
        }
        self.array_change(receiver, name, call)
            .or_else(|| self.keyed_change(receiver, name, call))
    }
}
