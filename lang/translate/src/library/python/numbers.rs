//! The built-ins on numbers.

use super::iteration::{all_present, items_of, mapped, rows_of};
use super::search::{as_clauses, as_function};
use super::streams::Stream;
use crate::Integers;
use crate::ast::{BinaryOp, Call, Expr};
use crate::code::{self, Code, Node, Op, call, int, library};
use crate::emit::{Items, Outcome, Stop, Translator, Value};
use crate::types::{Sequence, Type};

pub(super) fn function(this: &mut Translator, name: &str, given: &Call) -> Option<Outcome> {
    Some(match name {
        "abs" => abs(this, given),
        "bool" => boolean(this, given),
        "int" => integer(this, given),
        "float" => float(this, given),
        "round" => round(this, given),
        "divmod" => divmod(this, given),
        "pow" => pow(this, given),
        "sum" => sum(this, given),
        _ => return None,
    })
}

pub(super) fn method(
    this: &mut Translator,
    number: &Value,
    name: &str,
    given: &Call,
) -> Option<Outcome> {
    if !given.args.is_empty() || !number.ty.is_number() {
        return None;
    }
    let number = number.clone();
    Some(match name {
        "bit_length" | "bit_count" if number.ty.is_whole() => {
            let function = if name == "bit_length" {
                "big_bit_length"
            } else {
                "bit_count"
            };
            Ok(Value::new(
                call(function, [this.convert(number, &Type::Big)]),
                Type::Nat,
            ))
        }
        "is_integer" if !number.ty.is_whole() => {
            Ok(Value::new(call("is_integer", [number.code]), Type::Bool))
        }
        _ => return None,
    })
}

pub(super) fn number_of(this: &mut Translator, arg: &Expr, name: &str) -> Outcome {
    let value = this.expr(arg);
    this.number(value, &format!("`{name}`"))
}

pub(super) fn is_wide(this: &Translator) -> bool {
    this.options.integers == Integers::Wide
}

/// A Float without its fraction, as an integer.
pub(super) fn truncated(this: &Translator, code: Code) -> Value {
    if is_wide(this) {
        return Value::new(call("big_from_float", [code]), Type::Big);
    }
    let ty = if code.as_call("sqrt").is_some() {
        Type::Nat
    } else {
        Type::Int
    };
    Value::new(call("to_int", [code]), ty)
}

fn abs(this: &mut Translator, given: &Call) -> Outcome {
    let value = this.expr(&this.positional(given, "abs", 1..=1)?[0]);
    this.with_number(value, "`abs`", &mut |_, number| {
        let ty = match number.ty {
            Type::Int => Type::Nat,
            other => other,
        };
        Ok(Value::new(call("abs", [number.code]), ty))
    })
}

fn boolean(this: &mut Translator, given: &Call) -> Outcome {
    let arg = this.positional(given, "bool", 0..=1)?.first();
    Ok(Value::new(super::ordering::flag(this, arg), Type::Bool))
}

fn integer(this: &mut Translator, given: &Call) -> Outcome {
    if given.args.is_empty() && given.keywords.is_empty() {
        return Ok(Value::new(int(0), Type::Nat));
    }
    let ([value], [base]) = this.arguments(given, "int", ["x"], ["base"])?;
    let value = this.operand(value)?;
    this.with_scalar(value, "`int`", &mut |this, value| {
        if value.ty == Type::Text {
            return this.int_of_text(value.code, base);
        }
        let number = this.number(value, "`int`")?;
        if number.ty.is_whole() {
            return Ok(number);
        }
        Ok(truncated(this, number.code))
    })
}

fn float(this: &mut Translator, given: &Call) -> Outcome {
    let [value] = this.positional(given, "float", 0..=1)? else {
        return Ok(Value::new(code::float(0.0), Type::Float));
    };
    let value = this.operand(value)?;
    this.with_scalar(value, "`float`", &mut |this, value| {
        if value.ty == Type::Text {
            return this.float_of_text(value.code);
        }
        Ok(Value::new(this.float(value, "`float`")?, Type::Float))
    })
}

fn round(this: &mut Translator, given: &Call) -> Outcome {
    let ([number], [digits]) = this.arguments(given, "round", ["number"], ["ndigits"])?;
    let value = this.expr(number);
    this.with_number(value, "`round`", &mut |this, it| rounded(this, it, digits))
}

fn rounded(this: &mut Translator, number: Value, digits: Option<&Expr>) -> Outcome {
    let Some(digits) = digits else {
        if number.ty.is_whole() {
            return Ok(number);
        }
        return Ok(truncated(this, call("round_to", [int(0), number.code])));
    };
    let digits = this.int(digits, "`round`")?;
    if !number.ty.is_whole() {
        return Ok(Value::new(
            call("round_to", [digits.code, number.code]),
            number.ty,
        ));
    }
    if digits.ty == Type::Nat {
        return Ok(Value::new(code::after(digits.code, number.code), number.ty));
    }
    let number = this.whole(number, "`round`")?;
    Ok(Value::new(
        call("round_int", [digits.code, number.code]),
        Type::Int,
    ))
}

fn divmod(this: &mut Translator, given: &Call) -> Outcome {
    let args = this.positional(given, "divmod", 2..=2)?;
    let (left, right) = (
        number_of(this, &args[0], "divmod")?,
        number_of(this, &args[1], "divmod")?,
    );
    let class = this.class();
    this.with_named(left, |this, left| {
        this.with_named(right, |this, right| {
            let quotient = this.binary(BinaryOp::FloorDiv, left.clone(), right.clone())?;
            let remainder = this.binary(BinaryOp::Mod, left, right)?;
            let ty = Type::Tuple(class, [quotient.ty, remainder.ty].into());
            Ok(Value::new(
                code::tuple(vec![quotient.code, remainder.code]),
                ty,
            ))
        })
    })
}

fn pow(this: &mut Translator, given: &Call) -> Outcome {
    let ([base, exponent], [modulus]) = this.arguments(given, "pow", ["base", "exp"], ["mod"])?;
    let (base, exponent) = (
        number_of(this, base, "pow")?,
        number_of(this, exponent, "pow")?,
    );
    let Some(modulus) = modulus else {
        return this.binary(BinaryOp::Pow, base, exponent);
    };
    let modulus = number_of(this, modulus, "pow")?;
    let operands = [base, exponent, modulus];
    if let Some(other) = operands.iter().find(|it| !it.ty.is_whole()) {
        return this.misfit("`pow` with a modulus", &other.ty);
    }
    let is_plain = operands[1].ty == Type::Nat && operands[2].ty == Type::Nat;
    let ty = operands[2].ty.clone();
    let name = if is_plain { "big_pow_mod" } else { "power_mod" };
    let power = Value::new(
        call(name, operands.map(|it| this.convert(it, &Type::Big))),
        Type::Big,
    );
    if ty == Type::Big {
        return Ok(power);
    }
    Ok(Value::new(this.whole(power, "`pow`")?.code, ty))
}

/// Elements that are added or multiplied, as numbers that can hold the result.
pub(super) fn operands(this: &mut Translator, items: Items, name: &str) -> Outcome<Items> {
    let items = all_present(this, items);
    let mut items = mapped(this, items, &mut |this, it| {
        this.number(it, &format!("`{name}`"))
    })?;
    if items.item.is_whole() && is_wide(this) {
        items.code = this.convert_each(items.code, &items.item, &Type::Big);
        items.item = Type::Big;
    }
    if items.is_unordered && !items.item.is_whole() {
        return this.refuse_set_order();
    }
    Ok(items)
}

/// The sum or the product of some numbers, from the left.
pub(super) fn total(
    this: &mut Translator,
    op: BinaryOp,
    items: Items,
    start: Option<Value>,
) -> Outcome {
    let item = items.item.clone();
    let total = unguarded_total(this, op, items, start)?;
    Ok(this.unless_nan(op, [&item, &item], total))
}

fn unguarded_total(
    this: &mut Translator,
    op: BinaryOp,
    items: Items,
    start: Option<Value>,
) -> Outcome {
    let name = if op == BinaryOp::Add {
        "sum"
    } else {
        "product"
    };
    let step = if op == BinaryOp::Add {
        Op::Add
    } else {
        Op::Mul
    };
    let is_mixed = items.item == Type::Mixed;
    // That of no floats is an integer.
    let is_filled = matches!(items.code.node(), Node::List(all) if !all.is_empty());
    let has_float_start = start.as_ref().is_some_and(|it| it.ty == Type::Float);
    let ty = match items.item {
        _ if has_float_start => Type::Float,
        Type::Float if !is_filled => Type::Mixed,
        _ => items.item.widened(),
    };
    let stream = Stream::of(this, &items.code).filter(|it| {
        op == BinaryOp::Add && ty.is_whole() && (ty == Type::Big || !it.is_fused(&items.code))
    });
    if let Some(stream) = stream {
        let zero = this.convert(Value::new(int(0), Type::Nat), &ty);
        let code = stream.fold(this, zero, |total, it| code::binary(Op::Add, total, it));
        let sum = Value::new(code, ty);
        return match start {
            Some(start) => this.binary(op, start, sum),
            None => Ok(sum),
        };
    }
    let Some(start) = start else {
        if ty != items.item && ty == Type::Mixed && this.classes.precision.keeps_numbers {
            return this.with_named(Value::new(items.code, Type::Never), |this, all| {
                let is_empty = code::binary(Op::Eq, all.code.clone(), code::list(Vec::new()));
                let neutral = Value::new(int((op == BinaryOp::Mul).into()), Type::Int);
                let (neutral, total, ty) =
                    this.join_values(neutral, Value::new(call(name, [all.code]), Type::Float));
                Ok(Value::new(code::conditional(is_empty, neutral, total), ty))
            });
        }
        let total = Value::new(call(name, [items.code]), ty);
        return Ok(if is_mixed {
            this.unrounded(step, total)
        } else {
            total
        });
    };
    if start.ty.is_whole() && ty.is_whole() {
        return this.binary(op, start, Value::new(call(name, [items.code]), ty));
    }
    let ty = if ty.is_whole() { Type::Mixed } else { ty };
    let rest = this.convert_each(items.code, &items.item, &ty);
    let all = code::binary(Op::Cons, this.convert(start, &ty), rest);
    let total = Value::new(call(name, [all]), ty);
    Ok(if is_mixed {
        this.unrounded(step, total)
    } else {
        total
    })
}

/// How many elements are true, or how many there are if each is 1.
fn counted(this: &mut Translator, items: &Items) -> Option<Code> {
    let (clauses, element) = as_clauses(this, items, true);
    let is_plain = clauses.len() <= 2 && matches!(clauses.first()?.1.node(), Node::Range(..));
    if (items.item == Type::Bool || element == int(1))
        && let Some(stream) = Stream::of(this, &items.code)
        && !(is_plain && stream.is_fused(&items.code))
    {
        return Some(stream.fold(this, int(0), |total, it| match items.item {
            Type::Bool => code::conditional(it, code::offset(total.clone(), 1), total),
            _ => code::offset(total, 1),
        }));
    }
    let (pattern, source, test) = match (&clauses[..], &items.item) {
        ([(Some(pattern), source)], Type::Bool) => (pattern, source, element),
        ([(Some(pattern), source), (None, test)], _) if element == int(1) => {
            (pattern, source, test.clone())
        }
        (_, Type::Bool) => return Some(call("count", [library("id"), items.code.clone()])),
        _ if element == int(1) => return Some(call("sum", [items.code.clone()])),
        _ => return None,
    };
    Some(call(
        "count",
        [as_function(pattern.clone(), test), source.clone()],
    ))
}

fn sum(this: &mut Translator, given: &Call) -> Outcome {
    let ([whole], [start]) = this.arguments(given, "sum", ["iterable"], ["start"])?;
    let items = items_of(this, whole, "sum")?;
    if items.item == Type::Never {
        return Err(Stop::Pending);
    }
    let start = start.map(|it| this.operand(it)).transpose()?;
    let start = match start {
        Some(start) if start.ty.class().is_some() => return flattened(this, items, start),
        Some(start) => Some(this.number(start, "`sum`")?),
        None => match counted(this, &items) {
            Some(code) => return Ok(Value::new(code, Type::Nat)),
            None => None,
        },
    };
    if this.classes.precision.keeps_numbers && matches!(items.item, Type::Any | Type::Float) {
        return this.exact_sum(items, start);
    }
    let items = operands(this, items, "sum")?;
    total(this, BinaryOp::Add, items, start)
}

/// `sum(lists, [])`
fn flattened(this: &mut Translator, rows: Items, start: Value) -> Outcome {
    let start = this.opened(start);
    let kind = match &start.ty {
        Type::List(list) if list.kind != Sequence::Iterator => list.kind,
        other => return this.misfit("`sum`", other),
    };
    let is_unordered = rows.is_unordered;
    let (rows, item) = rows_of(this, rows, "`sum`")?;
    let all = Items {
        code: call("concat", [rows]),
        item,
        is_unordered,
    };
    let all = this.new_list(kind, all);
    if start.code == code::list(Vec::new()) {
        return Ok(all);
    }
    this.concatenation(start, all)
}
