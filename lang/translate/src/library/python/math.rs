//! The modules `math` and `statistics`.

use super::iteration::{all_present, items_of, mapped};
use super::numbers::{is_wide, number_of, operands, total, truncated};
use crate::ast::{BinaryOp, Call, Expr};
use crate::code::{self, Code, Node, Op, binary, call, float, int, library};
use crate::emit::{Outcome, Translator, Value};
use crate::types::Type;

pub(super) fn constant(name: &str) -> Option<Value> {
    let code = match name {
        "math.pi" => library("pi"),
        "math.e" => float(std::f64::consts::E),
        "math.tau" => float(std::f64::consts::TAU),
        "math.inf" => float(f64::INFINITY),
        "math.nan" => float(f64::NAN),
        "sys.float_info.max" => float(f64::MAX),
        "sys.float_info.epsilon" => float(f64::EPSILON),
        "sys.maxsize" => return Some(Value::new(int(i64::MAX), Type::Nat)),
        _ => return None,
    };
    Some(Value::new(code, Type::Float))
}

pub(super) fn function(this: &mut Translator, name: &str, given: &Call) -> Option<Outcome> {
    Some(match name.strip_prefix("math.").unwrap_or(name) {
        "statistics.mean" | "statistics.fmean" | "statistics.median" | "statistics.mode" => {
            statistic(this, name, given)
        }
        _ if !name.starts_with("math.") => return None,
        "floor" | "ceil" | "trunc" => rounded(this, name, given),
        "gcd" | "lcm" => divisor(this, name, given),
        "factorial" | "comb" | "perm" | "isqrt" => counting(this, name, given),
        "prod" => product(this, given),
        "fsum" => exact_sum(this, given),
        "dist" => distance(this, given),
        "isclose" => is_close(this, given),
        member @ ("sqrt" | "log" | "log2" | "log10" | "exp" | "sin" | "cos" | "tan" | "asin"
        | "acos" | "atan" | "atan2" | "hypot" | "pow" | "fabs" | "fmod" | "copysign"
        | "degrees" | "radians" | "isnan" | "isinf" | "isfinite" | "modf") => {
            of_floats(this, member, given)
        }
        _ => return None,
    })
}

/// Whether a Float is plainly not negative.
fn is_unsigned(code: &Code) -> bool {
    match code.node() {
        Node::Float(number) => *number >= 0.0,
        Node::Int(number) => *number >= 0,
        Node::Binary(Op::Mul, left, right) if left == right => true,
        Node::Binary(Op::Pow, _, power) => *power == int(2) || *power == float(2.0),
        Node::Binary(Op::Add | Op::Mul | Op::Div, left, right) => {
            is_unsigned(left) && is_unsigned(right)
        }
        _ => match code.as_call("to_float") {
            Some([inner]) => is_unsigned(inner),
            _ => code.as_call("abs").is_some(),
        },
    }
}

/// Python fails where the library gives `NaN`, and for the logarithm of 0.
fn in_domain(name: &'static str, operand: &Code) -> Code {
    let result = call(name, [operand.clone()]);
    match operand.node() {
        Node::Float(known) if *known > 0.0 && name.starts_with("log") => result,
        _ => call("in_domain", [result]),
    }
}

fn of_floats(this: &mut Translator, name: &str, given: &Call) -> Outcome {
    let whole_name = format!("math.{name}");
    let (mut args, mut types) = (Vec::new(), Vec::new());
    for arg in this.positional(given, &whole_name, 1..=2)? {
        let number = number_of(this, arg, &whole_name)?;
        types.push(number.ty.clone());
        args.push(match number.ty {
            Type::Big => call("finite_float", [number.code]),
            _ => this.convert(number, &Type::Float),
        });
    }
    let test = |code| Ok(Value::new(code, Type::Bool));
    let same = ["exp", "sin", "cos", "tan", "atan"];
    let partial = ["sqrt", "log", "log2", "log10", "asin", "acos"];
    let code = match (name, &args[..]) {
        ("sqrt", [x]) if types[0] == Type::Nat || is_unsigned(x) => {
            let plain = x.as_call("to_float").map_or(x, |inner| &inner[0]);
            call("sqrt", [plain.clone()])
        }
        (_, [x]) if same.contains(&name) || partial.contains(&name) => {
            match same.into_iter().find(|it| *it == name) {
                Some(own) => call(own, [x.clone()]),
                None => in_domain(
                    partial.into_iter().find(|it| *it == name).unwrap_or("log"),
                    x,
                ),
            }
        }
        ("log", [x, base]) => binary(Op::Div, in_domain("log", x), in_domain("log", base)),
        ("fabs", [x]) => call("abs", [x.clone()]),
        ("degrees", [x]) => binary(
            Op::Mul,
            x.clone(),
            binary(Op::Div, float(180.0), library("pi")),
        ),
        ("radians", [x]) => binary(
            Op::Mul,
            x.clone(),
            binary(Op::Div, library("pi"), float(180.0)),
        ),
        ("isnan", [x]) => return test(call("is_nan", [x.clone()])),
        ("isfinite", [x]) => return test(call("is_finite", [x.clone()])),
        ("isinf", [x]) => {
            return test(binary(
                Op::Eq,
                call("abs", [x.clone()]),
                float(f64::INFINITY),
            ));
        }
        ("modf", [x]) => {
            let ty = Type::plain_tuple([Type::Float, Type::Float]);
            return Ok(this.adopt(call("modf", [x.clone()]), ty));
        }
        ("pow", [x, y]) if types[1].is_whole() || types[0] == Type::Nat => {
            binary(Op::Pow, x.clone(), y.clone())
        }
        ("pow", [x, y]) => call("real_power", [x.clone(), y.clone()]),
        ("atan2", [y, x]) => call("atan2", [y.clone(), x.clone()]),
        ("hypot", [x, y]) => call("hypot", [x.clone(), y.clone()]),
        ("fmod", [x, y]) => call("in_domain", [call("float_rem", [x.clone(), y.clone()])]),
        ("copysign", [x, y]) => call("copy_sign", [x.clone(), y.clone()]),
        _ => return this.refuse_arguments(&whole_name),
    };
    Ok(Value::new(code, Type::Float))
}

fn rounded(this: &mut Translator, name: &str, given: &Call) -> Outcome {
    let number = number_of(this, &this.positional(given, name, 1..=1)?[0], name)?;
    Ok(match name {
        _ if number.ty.is_whole() => number,
        "math.floor" if number.code.as_call("sqrt").is_none() => {
            truncated(this, call("floor", [number.code]))
        }
        "math.ceil" => truncated(this, call("ceil", [number.code])),
        _ => truncated(this, number.code),
    })
}

fn integer_of(this: &mut Translator, arg: &Expr, name: &str) -> Outcome {
    let number = number_of(this, arg, name)?;
    match number.ty {
        Type::Big => Ok(number),
        _ => this.whole(number, &format!("`{name}`")),
    }
}

fn divisor(this: &mut Translator, name: &str, given: &Call) -> Outcome {
    let is_gcd = name == "math.gcd";
    let mut items = this.elements(&given.args)?;
    items = all_present(this, items);
    if !items.item.is_whole() {
        items = mapped(this, items, &mut |this, it| {
            this.whole(it, &format!("`{name}`"))
        })?;
    }
    let is_big = items.item == Type::Big || !is_gcd && is_wide(this);
    let (function, ty) = match (is_gcd, is_big) {
        (true, false) => ("gcd", Type::Nat),
        (false, false) => ("lcm", Type::Nat),
        (true, true) => ("big_gcd", Type::Big),
        (false, true) => ("big_lcm", Type::Big),
    };
    let all = this.convert_each(items.code, &items.item, &ty);
    let code = match all.node() {
        Node::List(pair) if pair.len() == 2 => call(function, [pair[0].clone(), pair[1].clone()]),
        _ => {
            let neutral = this.convert(Value::new(int((!is_gcd).into()), Type::Nat), &ty);
            call("foldl", [library(function), neutral, all])
        }
    };
    Ok(Value::new(code, ty))
}

fn counting(this: &mut Translator, name: &str, given: &Call) -> Outcome {
    let mut args = Vec::new();
    for arg in this.positional(given, name, 1..=2)? {
        args.push(integer_of(this, arg, name)?);
    }
    if let ("math.isqrt", [number]) = (name, &args[..]) {
        return Ok(match number.ty {
            Type::Big => Value::new(call("big_sqrt", [number.code.clone()]), Type::Big),
            _ => Value::new(call("isqrt", [number.code.clone()]), Type::Nat),
        });
    }
    let mut codes = Vec::new();
    for arg in args {
        codes.push(this.whole(arg, &format!("`{name}`"))?.code);
    }
    let [small, big] = match (name, codes.len()) {
        ("math.factorial" | "math.perm", 1) => ["factorial", "big_factorial"],
        ("math.comb", 2) => ["choose", "big_choose"],
        ("math.perm", 2) => ["arrangements", "big_arrangements"],
        _ => return this.refuse_arguments(name),
    };
    let (function, ty) = if is_wide(this) {
        (big, Type::Big)
    } else {
        (small, Type::Nat)
    };
    Ok(Value::new(code::apply(library(function), codes), ty))
}

fn product(this: &mut Translator, given: &Call) -> Outcome {
    let ([whole], [start]) = this.arguments(given, "math.prod", ["iterable"], ["start"])?;
    let items = items_of(this, whole, "math.prod")?;
    let items = operands(this, items, "math.prod")?;
    let start = start
        .map(|it| number_of(this, it, "math.prod"))
        .transpose()?;
    total(this, BinaryOp::Mul, items, start)
}

/// The elements as a linked list of Floats, and whether they were floats all along.
fn floats_of(this: &mut Translator, whole: &Expr, name: &str) -> Outcome<(Code, Type)> {
    let items = items_of(this, whole, name)?;
    let ty = if items.item == Type::Float {
        Type::Float
    } else {
        Type::Mixed
    };
    let operation = format!("`{name}`");
    let floats = mapped(this, items, &mut |this, it| {
        Ok(Value::new(this.float(it, &operation)?, Type::Float))
    })?;
    Ok((floats.code, ty))
}

fn exact_sum(this: &mut Translator, given: &Call) -> Outcome {
    let whole = &this.positional(given, "math.fsum", 1..=1)?[0];
    let (floats, _) = floats_of(this, whole, "math.fsum")?;
    Ok(Value::new(
        call("exact_share", [int(1), floats]),
        Type::Float,
    ))
}

fn distance(this: &mut Translator, given: &Call) -> Outcome {
    let args = this.positional(given, "math.dist", 2..=2)?;
    let (from, _) = floats_of(this, &args[0], "math.dist")?;
    let (to, _) = floats_of(this, &args[1], "math.dist")?;
    Ok(Value::new(call("distance", [from, to]), Type::Float))
}

fn is_close(this: &mut Translator, given: &Call) -> Outcome {
    let ([a, b], [relative, absolute]) =
        this.arguments(given, "math.isclose", ["a", "b"], ["rel_tol", "abs_tol"])?;
    let mut args = [float(0.0), float(0.0), float(1e-9), float(0.0)];
    for (code, arg) in args.iter_mut().zip([Some(a), Some(b), relative, absolute]) {
        if let Some(arg) = arg {
            let value = this.expr(arg);
            *code = this.float(value, "`math.isclose`")?;
        }
    }
    Ok(Value::new(call("is_close", args), Type::Bool))
}

fn statistic(this: &mut Translator, name: &str, given: &Call) -> Outcome {
    let ([whole], []) = this.arguments(given, name, ["data"], [])?;
    if name == "statistics.mode" {
        let items = super::iteration::ordered_items_of(this, whole, name)?;
        this.check_equality(&items.item)?;
        let counts = call("count_by", [library("id"), items.code]);
        let best = call("max_by", [library("snd"), counts]);
        return Ok(Value::new(call("fst", [best]), items.item));
    }
    let (floats, ty) = floats_of(this, whole, name)?;
    Ok(match name {
        "statistics.median" => Value::new(call("median", [floats]), ty),
        "statistics.mean" => Value::new(call("exact_mean", [floats]), ty),
        _ => this.with_named(Value::new(floats, Type::Never), |_, floats| {
            let size = call("to_float", [call("length", [floats.code.clone()])]);
            let sum = call("exact_share", [int(1), floats.code]);
            Ok(Value::new(binary(Op::Div, sum, size), Type::Float))
        })?,
    })
}
