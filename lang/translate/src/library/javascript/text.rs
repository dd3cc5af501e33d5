//! JavaScript's conversions between text and other values.

use crate::Integers;
use crate::ast::{Call, ExprKind};
use crate::code::{self, Code, call, int, text};
use crate::emit::{Outcome, Translator, Value};
use crate::library::text::{in_format, joined, string};
use crate::types::Type;

impl Translator<'_> {
    pub(super) fn javascript_text_function(&mut self, name: &str, given: &Call) -> Option<Outcome> {
        Some(match name {
            "String" => self.string_function(given),
            "Number" => self.number_function(given),
            "String.fromCharCode" | "String.fromCodePoint" => self.string_of_codes(name, given),
            "parseInt" | "Number.parseInt" => self.parse_int(given),
            "parseFloat" | "Number.parseFloat" => self.parse_float(given),
            "RegExp" => self.new_pattern(given),
            _ => return None,
        })
    }

    pub(super) fn javascript_text_method(
        &mut self,
        receiver: &Value,
        name: &str,
        given: &Call,
    ) -> Option<Outcome> {
        let receiver = receiver.clone();
        Some(match (&receiver.ty, name) {
            (Type::Opaque(..), _) => return self.pattern_method(&receiver, name, given),
            (_, "toString") => self.string_method(receiver, given),
            (Type::Text, _) => return self.javascript_string_method(receiver.code, name, given),
            (Type::List(_) | Type::Tuple(..), "join") => self.join_array(receiver, given),
            (ty, "toFixed") if ty.is_number() => self.fixed_text(receiver, given),
            (ty, "toPrecision" | "toExponential") if ty.is_number() => {
                self.significant_text(receiver, name, given)
            }
            (ty, "toLocaleString") if ty.is_whole() => self.grouped_text(receiver, given),
            _ => return None,
        })
    }

    fn string_function(&mut self, given: &Call) -> Outcome {
        match self.positional(given, "String", 0..=1)? {
            [value] => {
                let value = self.maybe_missing(value);
                self.text_of(value).map(string)
            }
            _ => Ok(string(text(""))),
        }
    }

    fn number_function(&mut self, given: &Call) -> Outcome {
        let [value] = self.positional(given, "Number", 0..=1)? else {
            return Ok(Value::new(int(0), Type::Nat));
        };
        let value = self.expr(value);
        match value.ty {
            Type::None(_) => self.any_number(value, "`Number`"),
            _ => self.coerced_number(value, "`Number`"),
        }
    }

    fn string_of_codes(&mut self, name: &str, given: &Call) -> Outcome {
        let is_unit = name.ends_with("CharCode");
        let character = |this: &mut Self, value: Value| {
            let value = this.coerced_number(value, "A character's code")?;
            let code = match value.ty {
                Type::Float | Type::Mixed => this.int32(value)?.code,
                _ => value.code,
            };
            if is_unit
                && code
                    .as_int()
                    .is_none_or(|known| u16::try_from(known).is_err())
            {
                return Ok(call("from_code_unit", [code]));
            }
            Ok(call("show", [call("chr", [code])]))
        };
        if let [only] = &given.args[..]
            && !matches!(only.kind, ExprKind::Spread(_))
        {
            let value = self.expr(only);
            return character(self, value).map(string);
        }
        let (codes, code) = (self.elements(&given.args)?, self.local("code"));
        let each = character(self, Value::new(code.clone(), codes.item))?;
        let characters = call("map", [code::lambda(vec![code], each), codes.code]);
        Ok(string(joined(text(""), characters)))
    }

    fn join_array(&mut self, array: Value, given: &Call) -> Outcome {
        let separator = match self.positional(given, "join", 0..=1)? {
            [separator] if !matches!(separator.kind, ExprKind::Undefined) => {
                self.text_argument(separator)?
            }
            _ => text(","),
        };
        self.javascript_join(array, separator).map(string)
    }

    /// `toString`, and that of a number with a radix.
    fn string_method(&mut self, value: Value, given: &Call) -> Outcome {
        let ([], [radix]) = self.arguments(given, "toString", [], ["radix"])?;
        let radix = self.optional_position(radix)?;
        let radix = radix.map_or(int(10), |radix| radix.code);
        if !value.ty.is_number() || radix.as_int() == Some(10) {
            return self.text_of(value).map(string);
        }
        let number = self.whole(value, "`toString`")?.code;
        Ok(string(match radix.as_int() {
            Some(2) => in_format(number, "-b"),
            Some(8) => in_format(number, "-o"),
            Some(16) => in_format(number, "-x"),
            _ => call("in_radix", [number, radix]),
        }))
    }

    fn fixed_text(&mut self, number: Value, given: &Call) -> Outcome {
        let ([], [places]) = self.arguments(given, "toFixed", [], ["digits"])?;
        let places = self.optional_position(places)?;
        let places = places.map_or(int(0), |places| places.code);
        if let (true, Some(known @ 0..=100)) = (number.ty.is_whole(), places.as_int()) {
            return Ok(string(in_format(number.code, &format!(".{known}f"))));
        }
        let is_lenient = self.options.is_lenient;
        let helper = if is_lenient {
            "to_fixed_or_large"
        } else {
            "to_fixed"
        };
        Ok(string(call(
            helper,
            [self.float(number, "`toFixed`")?, places],
        )))
    }

    fn significant_text(&mut self, number: Value, name: &str, given: &Call) -> Outcome {
        let ([size], []) = self.arguments(given, name, ["digits"], [])?;
        let helper = match name {
            "toPrecision" => "to_precision",
            _ => "to_exponential",
        };
        let number = self.float(number, &format!("`{name}`"))?;
        Ok(string(call(
            helper,
            [number, self.integer(size, "A precision")?.code],
        )))
    }

    fn grouped_text(&mut self, number: Value, given: &Call) -> Outcome {
        let ([], [locale]) = self.arguments(given, "toLocaleString", [], ["locale"])?;
        let locale = locale.map_or(Some("en".to_owned()), |it| self.constant_text(it));
        if !matches!(locale.as_deref(), Some("en" | "en-US" | "en-GB")) {
            return self.refuse(
                "`toLocaleString` for this locale has no translation",
                "`\"${n:,}\"` groups digits by commas.",
            );
        }
        Ok(string(in_format(number.code, ",")))
    }

    /// Whether text that is no number must give NaN. Otherwise it fails the run, which is shorter.
    pub(super) fn expects_nan(&self) -> bool {
        let is_test = |name: &String| {
            ["NaN", "isFinite", "isInteger"]
                .iter()
                .any(|it| name.ends_with(it))
        };
        self.options.is_lenient || self.literals.globals.iter().any(is_test)
    }

    /// `Number(text)`.
    pub fn number_of_text(&mut self, digits: Code) -> Value {
        if digits.as_call("to_fixed").is_some() {
            return Value::new(call("unwrap", [call("parse_float", [digits])]), Type::Float);
        }
        let is_special = |text: &String| text.contains("inf");
        let is_general = self.expects_nan() || self.literals.texts.iter().any(is_special);
        // In a script that has no fractions, one in a text is rare.
        let is_whole = !self.literals.has_fractions
            && !self.program.script.is_empty()
            && self.options.integers != Integers::Wide;
        if is_whole && !is_general {
            return Value::new(self.guarded(call("whole_number", [digits])), Type::Int);
        }
        let helper = if is_general {
            "number_or_nan"
        } else {
            "decimal_number"
        };
        Value::new(call(helper, [digits]), Type::Float)
    }

    fn parse_int(&mut self, given: &Call) -> Outcome {
        let ([value], [radix]) = self.arguments(given, "parseInt", ["string"], ["radix"])?;
        // The call that stands for a callback has one place for all its parts.
        if value.span == given.callee.span && radix.is_none() {
            return self.refuse(
                "As a callback, `parseInt` takes each element's position as its radix",
                "Use `map (\\s -> unwrap (parse_int s))`.",
            );
        }
        let value = self.expr(value);
        let radix = self.optional_position(radix)?;
        let radix = radix.map_or(int(0), |radix| radix.code);
        let is_float = self.expects_nan() || self.options.integers == Integers::Wide;
        if matches!(radix.as_int(), Some(0 | 10)) {
            if value.ty.is_whole() {
                return Ok(value);
            }
            if value.ty.is_number() && !is_float {
                return Ok(Value::new(
                    self.guarded(call("whole_part", [value.code])),
                    Type::Int,
                ));
            }
        }
        let args = [self.text_of(value)?, radix];
        if is_float {
            return Ok(Value::new(call("leading_int_or_nan", args), Type::Float));
        }
        Ok(Value::new(
            self.guarded(call("leading_int", args)),
            Type::Int,
        ))
    }

    fn parse_float(&mut self, given: &Call) -> Outcome {
        let ([value], []) = self.arguments(given, "parseFloat", ["string"], [])?;
        let value = self.expr(value);
        if value.ty.is_number() {
            return Ok(value);
        }
        let digits = self.text_of(value)?;
        if digits.as_call("to_fixed").is_some() {
            return Ok(self.number_of_text(digits));
        }
        Ok(Value::new(call("leading_float", [digits]), Type::Float))
    }
}
