//! `Math`, and the constants and tests of numbers. A whole result is an Int where it can be.

use std::f64::consts;

use crate::Integers;
use crate::ast::{BinaryOp, Call, Expr, ExprKind};
use crate::code::{self, Code, Node, Op, binary, call, float, int, lambda, library};
use crate::emit::{Outcome, Stop, Translator, Value};
use crate::types::Type;

const MAX_SAFE_INTEGER: i64 = (1 << 53) - 1;

/// The functions from a Float to a Float, under their names here.
const CURVES: &[(&str, &str)] = &[
    ("Math.exp", "exp"),
    ("Math.log", "log"),
    ("Math.log2", "log2"),
    ("Math.log10", "log10"),
    ("Math.sin", "sin"),
    ("Math.cos", "cos"),
    ("Math.tan", "tan"),
    ("Math.asin", "asin"),
    ("Math.acos", "acos"),
    ("Math.atan", "atan"),
    ("Math.cbrt", "cube_root"),
];

pub(super) fn number_constant(name: &str) -> Option<Value> {
    let number = match name {
        "Number.MAX_SAFE_INTEGER" => return Some(Value::new(int(MAX_SAFE_INTEGER), Type::Nat)),
        "Number.MIN_SAFE_INTEGER" => return Some(Value::new(int(-MAX_SAFE_INTEGER), Type::Int)),
        "Math.PI" => return Some(Value::new(library("pi"), Type::Float)),
        "Infinity" | "Number.POSITIVE_INFINITY" => f64::INFINITY,
        "Number.NEGATIVE_INFINITY" => f64::NEG_INFINITY,
        "NaN" | "Number.NaN" => f64::NAN,
        "Number.MAX_VALUE" => f64::MAX,
        "Number.MIN_VALUE" => f64::from_bits(1),
        "Number.EPSILON" => f64::EPSILON,
        "Math.E" => consts::E,
        "Math.LN2" => consts::LN_2,
        "Math.LN10" => consts::LN_10,
        "Math.LOG2E" => consts::LOG2_E,
        "Math.LOG10E" => consts::LOG10_E,
        "Math.SQRT2" => consts::SQRT_2,
        "Math.SQRT1_2" => consts::FRAC_1_SQRT_2,
        _ => return None,
    };
    Some(Value::new(float(number), Type::Float))
}

/// The two Ints of which a Float is the quotient.
fn int_quotient(number: &Code) -> Option<(Code, Code)> {
    let as_int = |code: &Code| match (code.node(), code.as_call("to_float")) {
        (_, Some([whole])) => Some(whole.clone()),
        (Node::Float(it), _) if it.fract() == 0.0 && it.abs() < 1e15 => Some(int(*it as i64)),
        _ => None,
    };
    match number.node() {
        Node::Binary(Op::Div, dividend, divisor) => as_int(dividend).zip(as_int(divisor)),
        _ => None,
    }
}

/// A Float without its fraction, as an Int.
pub(crate) fn truncated(number: Code) -> Code {
    match int_quotient(&number) {
        Some((dividend, divisor)) => binary(Op::Div, dividend, divisor),
        None => call("to_int", [number]),
    }
}

impl Translator<'_> {
    pub(super) fn math_function(&mut self, name: &str, call: &Call) -> Option<Outcome> {
        if let Some((_, own)) = CURVES.iter().find(|curve| curve.0 == name) {
            return Some(self.float_function::<1>(name, own, call));
        }
        Some(match name {
            "Math.floor" | "Math.ceil" | "Math.round" | "Math.trunc" => self.rounding(name, call),
            "Math.max" | "Math.min" => self.greatest_or_least(name, call),
            "Math.abs" | "Math.sign" | "Math.sqrt" | "Math.clz32" => self.of_number(name, call),
            "Math.pow" | "Math.imul" => self.of_two_numbers(name, call),
            "Math.atan2" => self.float_function::<2>(name, "atan2", call),
            "Math.hypot" => self.float_function::<2>(name, "hypot", call),
            "Math.random" => self.refuse(
                "`Math.random` gives other numbers at each run",
                "Pass a generator along: `random_new` makes one, and `random_float` draws from it.",
            ),
            "isNaN"
            | "isFinite"
            | "Number.isNaN"
            | "Number.isFinite"
            | "Number.isInteger"
            | "Number.isSafeInteger" => self.number_test(name, call),
            _ => return None,
        })
    }

    fn numeric(&mut self, expr: &Expr, name: &str) -> Outcome {
        let value = self.expr(expr);
        self.coerced_number(value, &format!("`{name}`"))
    }

    fn numeric_arguments<const N: usize>(
        &mut self,
        name: &str,
        call: &Call,
    ) -> Outcome<[Value; N]> {
        let mut numbers = Vec::new();
        for arg in self.positional(call, name, N..=N)? {
            numbers.push(self.numeric(arg, name)?);
        }
        numbers.try_into().map_err(|_| Stop::Pending)
    }

    fn float_function<const N: usize>(
        &mut self,
        name: &str,
        own: &'static str,
        arguments: &Call,
    ) -> Outcome {
        let numbers = self.numeric_arguments::<N>(name, arguments)?;
        let floats = numbers.map(|it| self.convert(it, &Type::Float));
        Ok(Value::new(call(own, floats), Type::Float))
    }

    fn of_number(&mut self, name: &str, arguments: &Call) -> Outcome {
        let [number] = self.numeric_arguments(name, arguments)?;
        let is_whole = number.ty.is_whole();
        let (code, ty) = match name {
            "Math.sqrt" => (call("sqrt", [number.code]), Type::Float),
            "Math.abs" if is_whole => (call("abs", [number.code]), Type::Nat),
            "Math.abs" => (call("abs", [number.code]), number.ty),
            "Math.sign" if is_whole => (call("cmp", [number.code, int(0)]), Type::Int),
            "Math.sign" => (call("float_sign", [number.code]), number.ty),
            _ => (call("leading_zeros", [self.int32(number)?.code]), Type::Nat),
        };
        Ok(Value::new(code, ty))
    }

    fn of_two_numbers(&mut self, name: &str, arguments: &Call) -> Outcome {
        let [left, right] = self.numeric_arguments(name, arguments)?;
        if name == "Math.pow" {
            return self.binary(BinaryOp::Pow, left, right);
        }
        let product = call(
            "wrapping_mul",
            [self.int32(left)?.code, self.int32(right)?.code],
        );
        Ok(Value::new(call("to_int32", [product]), Type::Int))
    }

    fn rounding(&mut self, name: &str, arguments: &Call) -> Outcome {
        let [number] = self.numeric_arguments(name, arguments)?;
        if number.ty.is_whole() {
            return Ok(number);
        }
        let quotient = int_quotient(&number.code).filter(|_| !self.keeps_signed_zeros());
        let whole = match (name, quotient) {
            ("Math.floor", Some((dividend, divisor))) => call("floor_div", [dividend, divisor]),
            ("Math.ceil", Some((dividend, divisor))) => {
                code::negate(call("floor_div", [code::negate(dividend), divisor]))
            }
            ("Math.trunc", Some(_)) => truncated(number.code),
            _ => {
                // An Int cannot hold NaN, `-0` or a huge number.
                let stays_float = self.options.is_lenient
                    || self.options.integers == Integers::Wide
                    || self.keeps_signed_zeros();
                let rounded = match name {
                    "Math.floor" => call("floor", [number.code]),
                    "Math.ceil" => call("ceil", [number.code]),
                    "Math.round" => call("round_half_up", [number.code]),
                    _ if stays_float => call("float_trunc", [number.code]),
                    _ => number.code,
                };
                if stays_float {
                    return Ok(Value::new(rounded, Type::Mixed));
                }
                self.guarded(call("to_int", [rounded]))
            }
        };
        Ok(Value::new(whole, Type::Int))
    }

    fn greatest_or_least(&mut self, name: &str, arguments: &Call) -> Outcome {
        let is_max = name == "Math.max";
        let mut parts = Vec::new();
        let mut spread = Vec::new();
        for arg in &arguments.args {
            let ExprKind::Spread(all) = &arg.kind else {
                parts.push(self.numeric(arg, name)?);
                continue;
            };
            let all = self.expr(all);
            let items = self.items(all, "Spreading")?;
            let element = self.local("x");
            let number = self.coerced_number(Value::new(element.clone(), items.item), name)?;
            let numbers = match number.code == element {
                true => items.code,
                false => call("map", [lambda(vec![element], number.code), items.code]),
            };
            spread.push(Value::new(numbers, number.ty));
        }
        let is_float = |it: &Value| !it.ty.is_whole();
        let mut has_float = parts.iter().chain(&spread).any(is_float);
        if parts.is_empty() && (has_float || self.options.is_lenient || spread.is_empty()) {
            let end = if is_max {
                f64::NEG_INFINITY
            } else {
                f64::INFINITY
            };
            parts.push(Value::new(float(end), Type::Float));
            has_float = true;
        }
        let is_nat = |it: &Value| it.ty == Type::Nat;
        let ty = match is_max {
            _ if has_float => Type::Mixed,
            true if parts.iter().any(is_nat) => Type::Nat,
            false if spread.is_empty() && parts.iter().all(is_nat) => Type::Nat,
            _ => Type::Int,
        };
        // `max` gives NaN if it meets one, as both do in JavaScript.
        let pick = match (is_max, has_float) {
            (true, _) => "max",
            (false, false) => "min",
            (false, true) => "float_min",
        };
        let singles: Vec<Code> = parts.into_iter().map(|it| self.convert(it, &ty)).collect();
        let single = singles.into_iter().reduce(|a, b| call(pick, [a, b]));
        let lists = spread
            .into_iter()
            .map(|it| self.convert_each(it.code, &it.ty, &ty));
        let code = match (single, lists.reduce(|a, b| binary(Op::Concat, a, b))) {
            (Some(first), Some(all)) => call("foldl", [library(pick), first, all]),
            (None, Some(all)) => call(if is_max { "maximum" } else { "minimum" }, [all]),
            (single, None) => single.ok_or(Stop::Pending)?,
        };
        Ok(Value::new(code, ty))
    }

    fn number_test(&mut self, name: &str, call: &Call) -> Outcome {
        let ([value], []) = self.arguments(call, name, [""], [])?;
        let mut value = self.maybe_missing(value);
        if !name.starts_with("Number.") {
            value = self.any_number(value, &format!("`{name}`"))?;
        }
        let test = self.tested_number(name.trim_start_matches("Number."), value)?;
        Ok(Value::new(test, Type::Bool))
    }

    fn tested_number(&mut self, name: &str, value: Value) -> Outcome<Code> {
        Ok(match &value.ty {
            Type::Never => return Err(Stop::Pending),
            Type::Any => self.tested_if_number(value, |this, it| this.tested_number(name, it))?,
            Type::Maybe(_, held) => {
                let number = self.local("x");
                let test =
                    self.tested_number(name, Value::new(number.clone(), (**held).clone()))?;
                let tested = call("map_maybe", [lambda(vec![number], test), value.code]);
                binary(Op::Eq, tested, call("Just", [code::boolean(true)]))
            }
            Type::Float | Type::Mixed => match name {
                "isNaN" => call("is_nan", [value.code]),
                "isFinite" => call("is_finite", [value.code]),
                "isInteger" => call("is_whole_number", [value.code]),
                _ => call("is_safe_integer", [value.code]),
            },
            ty if ty.is_whole() && name == "isSafeInteger" => {
                binary(Op::LessEq, call("abs", [value.code]), int(MAX_SAFE_INTEGER))
            }
            // An Int such as `n % 0` fails where JavaScript has NaN, and the trial run must see that.
            ty if ty.is_whole() => code::after(value.code, code::boolean(name != "isNaN")),
            _ => code::decided(value.code, false),
        })
    }
}
