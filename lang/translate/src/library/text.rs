//! The exact text of a value in its own language.

use crate::ast::{Expr, Part};
use crate::code::{self, Code, Piece, call};
use crate::emit::{Outcome, Translator, Value};
use crate::types::Type;

impl Translator<'_> {
    /// Python's `str`, and JavaScript's `String`.
    pub fn text_of(&mut self, value: Value) -> Outcome<Code> {
        match value.ty {
            Type::Text => Ok(value.code),
            Type::Nat | Type::Int | Type::Big => Ok(call("show", [value.code])),
            _ => self.misfit("The text", &value.ty),
        }
    }

    pub fn template(&mut self, parts: &[Part]) -> Outcome {
        let mut pieces = Vec::new();
        for part in parts {
            pieces.push(match part {
                Part::Text(text) => Piece::Plain(text.clone()),
                Part::Value {
                    value,
                    conversion,
                    format,
                } => {
                    let value = self.expr(value);
                    if conversion.is_some() || !format.is_empty() {
                        return self.misfit("This format", &value.ty);
                    }
                    Piece::Value(self.text_of(value)?, String::new())
                }
            });
        }
        Ok(Value::new(code::template(pieces), Type::Text))
    }

    /// Python's `format % values`.
    pub fn percent_format(&mut self, _format: &Expr, _values: &Expr) -> Outcome {
        self.misfit("`%`", &Type::Text)
    }
}
