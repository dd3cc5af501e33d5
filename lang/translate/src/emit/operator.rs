//! Arithmetic and the bit operators, as each language defines them.

use super::{Outcome, Translator, Value};
use crate::Integers;
use crate::ast::{BinaryOp, Expr, UnaryOp};
use crate::code::{self, Code, Node, Op, binary, call, float, int};
use crate::types::{Type, common};

fn symbol(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add => "`+`",
        BinaryOp::Sub => "`-`",
        BinaryOp::Mul => "`*`",
        BinaryOp::Div => "`/`",
        BinaryOp::FloorDiv => "`//`",
        BinaryOp::Mod => "`%`",
        BinaryOp::Pow => "`**`",
        BinaryOp::BitAnd => "`&`",
        BinaryOp::BitOr => "`|`",
        BinaryOp::BitXor => "`^`",
        BinaryOp::ShiftLeft => "`<<`",
        BinaryOp::ShiftRight => "`>>`",
        BinaryOp::ShiftRightUnsigned => "`>>>`",
    }
}

fn is_scalar(ty: &Type) -> bool {
    ty.is_number() || *ty == Type::Bool
}

/// The value of an Int that is made of literals, where that is in reach.
fn constant(code: &Code) -> Option<i128> {
    match code.node() {
        Node::Int(number) => Some((*number).into()),
        Node::Negate(operand) => constant(operand)?.checked_neg(),
        Node::Binary(op, left, right) => folded(*op, constant(left)?, constant(right)?),
        _ => None,
    }
}

fn folded(op: Op, left: i128, right: i128) -> Option<i128> {
    match op {
        Op::Add => left.checked_add(right),
        Op::Sub => left.checked_sub(right),
        Op::Mul => left.checked_mul(right),
        Op::Pow => Some(left.saturating_pow(right.try_into().ok()?)),
        _ => None,
    }
}

impl Translator<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: Value) -> Outcome {
        if op == UnaryOp::TypeOf {
            return self.type_name(operand);
        }
        if operand.ty == Type::Any && self.is_python() {
            return self.with_number(operand, "A sign", &mut |this, it| this.unary(op, it));
        }
        let operand = self.coerced_number(operand, "A sign")?;
        match op {
            UnaryOp::Minus => {
                self.check_sign_of_zero(&operand.ty)?;
                let may_be_zero = constant(&operand.code).is_none_or(|known| known == 0);
                let operand = self.with_signed_zero(operand, may_be_zero);
                Ok(Value::new(code::negate(operand.code), operand.ty.widened()))
            }
            UnaryOp::Invert => {
                let operand = if self.is_python() {
                    operand
                } else {
                    self.int32(operand)?
                };
                let negated = Value::new(code::negate(operand.code), operand.ty.widened());
                self.binary(BinaryOp::Sub, negated, Value::new(int(1), Type::Nat))
            }
            _ => Ok(operand),
        }
    }

    pub(super) fn binary_expr(&mut self, op: BinaryOp, left: &Expr, right: &Expr) -> Outcome {
        let first = self.expr(left);
        if op == BinaryOp::Mod && first.ty == Type::Text && self.is_python() {
            return self.percent_format(left, right);
        }
        let second = self.expr(right);
        self.binary(op, first, second)
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Outcome {
        let is_text = left.ty == Type::Text || right.ty == Type::Text;
        if op == BinaryOp::Add && is_text && !self.is_python() {
            let (left, right) = (self.text_of(left)?, self.text_of(right)?);
            return Ok(Value::new(binary(Op::Concat, left, right), Type::Text));
        }
        let (left, right) = match self.is_python() {
            true => (self.present(left)?, self.present(right)?),
            false => return self.javascript_operator(op, left, right),
        };
        self.on_present(op, left, right)
    }

    /// `null` and `undefined` are numbers in arithmetic, but words beside a string.
    fn javascript_operator(&mut self, op: BinaryOp, left: Value, right: Value) -> Outcome {
        let is_collection = |it: &Value| it.ty.class().is_some();
        if op == BinaryOp::Add && (is_collection(&left) || is_collection(&right)) {
            let left = Value::new(self.text_of(left)?, Type::Text);
            return self.binary(op, left, right);
        }
        if [&left.ty, &right.ty].contains(&&Type::Any) {
            return self.binary_of_any(op, left, right);
        }
        let may_be_text = |it: &Value| it.ty.has(&|part| *part == Type::Text);
        let may_join = op == BinaryOp::Add && (may_be_text(&left) || may_be_text(&right));
        let mut operand = |value: Value| match value.ty {
            Type::None(_) | Type::Maybe(..) if !may_join => self.coerced_number(value, symbol(op)),
            _ => self.present(value),
        };
        let (left, right) = (operand(left)?, operand(right)?);
        self.on_present(op, left, right)
    }

    fn on_present(&mut self, op: BinaryOp, left: Value, right: Value) -> Outcome {
        match (op, &left.ty, &right.ty) {
            (BinaryOp::Add, Type::Text, _) | (BinaryOp::Add, _, Type::Text)
                if !self.is_python() =>
            {
                self.binary(op, left, right)
            }
            (BinaryOp::Add, Type::Text, Type::Text) => Ok(Value::new(
                binary(Op::Concat, left.code, right.code),
                Type::Text,
            )),
            (_, Type::Any, _) | (_, _, Type::Any) => self.binary_of_any(op, left, right),
            (_, a, b) if self.is_python() && !(is_scalar(a) && is_scalar(b)) => {
                match self.collection_operator(op, &left, &right) {
                    Some(outcome) => outcome,
                    None => self.misfit(symbol(op), if is_scalar(a) { b } else { a }),
                }
            }
            (BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor, Type::Bool, Type::Bool)
                if self.is_python() =>
            {
                let code = match op {
                    BinaryOp::BitAnd => call("min", [left.code, right.code]),
                    BinaryOp::BitOr => call("max", [left.code, right.code]),
                    _ => binary(Op::NotEq, left.code, right.code),
                };
                Ok(Value::new(code, Type::Bool))
            }
            _ => {
                let left = self.coerced_number(left, symbol(op))?;
                let right = self.coerced_number(right, symbol(op))?;
                let operands = [left.ty.clone(), right.ty.clone()];
                let result = self.arithmetic(op, left, right)?;
                Ok(self.unless_nan(op, operands.each_ref(), result))
            }
        }
    }

    fn arithmetic(&mut self, op: BinaryOp, left: Value, right: Value) -> Outcome {
        match op {
            BinaryOp::Add => Ok(self.growing(Op::Add, left, right)),
            BinaryOp::Sub => Ok(self.growing(Op::Sub, left, right)),
            BinaryOp::Mul => {
                self.check_sign_of_zero(&Self::wider(&left.ty, &right.ty))?;
                let is_positive = |it: &Value| constant(&it.code).is_some_and(|known| known > 0);
                let keeps_sign = is_positive(&left)
                    || is_positive(&right)
                    || left.ty == Type::Nat && right.ty == Type::Nat;
                let left = self.with_signed_zero(left, !keeps_sign);
                Ok(self.growing(Op::Mul, left, right))
            }
            BinaryOp::Div => {
                let may_be_zero = constant(&right.code).is_none_or(|known| known == 0);
                let args = [left, right].map(|it| self.convert(it, &Type::Float));
                if self.options.is_lenient && !self.is_python() && may_be_zero {
                    return Ok(Value::new(call("divide", args), Type::Float));
                }
                let [left, right] = args;
                Ok(Value::new(binary(Op::Div, left, right), Type::Float))
            }
            BinaryOp::FloorDiv | BinaryOp::Mod => {
                let may_be_negative = left.ty != Type::Nat;
                let left = self.with_signed_zero(left, may_be_negative);
                Ok(self.division(op, left, right))
            }
            BinaryOp::Pow => self.power(left, right),
            _ if self.is_python() => self.python_bits(op, left, right),
            _ => self.javascript_bits(op, left, right),
        }
    }

    /// The type of a sum or a product.
    fn wider(left: &Type, right: &Type) -> Type {
        if *left == Type::Float || *right == Type::Float {
            return Type::Float;
        }
        common(left, right)
    }

    /// What holds an integer that may be too large for an Int.
    pub fn wide(&self) -> Type {
        if self.is_python() {
            Type::Big
        } else {
            Type::Float
        }
    }

    /// Whether an operation on Ints must be done on wider numbers.
    fn outgrows(&self, op: Op, left: &Code, right: &Code) -> bool {
        let limit = if self.is_python() { i64::MAX } else { 1 << 53 };
        let operands = constant(left).zip(constant(right));
        if let Some(known) = operands.and_then(|(left, right)| folded(op, left, right)) {
            return known > limit.into() || known < (-limit - 1).into();
        }
        let is_small = |code: &Code| constant(code).is_some_and(|known| known.abs() < 1000);
        let is_step = matches!(op, Op::Add | Op::Sub) && (is_small(left) || is_small(right));
        self.options.integers == Integers::Wide && !is_step
    }

    /// An Int that JavaScript holds exactly only up to 2 ** 53.
    pub fn guarded(&self, code: Code) -> Code {
        if self.options.integers == Integers::Guarded && !self.is_python() {
            return call("safe_integer", [code]);
        }
        code
    }

    fn growing(&mut self, op: Op, left: Value, right: Value) -> Value {
        let mut ty = Self::wider(&left.ty, &right.ty);
        if !matches!(ty, Type::Nat | Type::Int) {
            let code = binary(op, self.convert(left, &ty), self.convert(right, &ty));
            return self.unrounded(op, Value::new(code, ty));
        }
        if self.outgrows(op, &left.code, &right.code) {
            ty = self.wide();
            return Value::new(
                binary(op, self.convert(left, &ty), self.convert(right, &ty)),
                ty,
            );
        }
        let code = binary(op, left.code, right.code);
        if op == Op::Sub && constant(&code).is_none_or(|known| known < 0) {
            ty = Type::Int;
        }
        Value::new(self.guarded(code), ty)
    }

    fn division(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        let mut ty = Self::wider(&left.ty, &right.ty);
        // JavaScript's remainder by zero is NaN.
        if !self.is_python()
            && self.options.is_lenient
            && constant(&right.code).is_none_or(|it| it == 0)
        {
            ty = Type::Mixed;
        }
        let (dividend, divisor) = (left.ty.clone(), right.ty.clone());
        let (left, right) = (self.convert(left, &ty), self.convert(right, &ty));
        let is_remainder = op == BinaryOp::Mod;
        if !self.is_python() {
            return match ty {
                Type::Float | Type::Mixed => Value::new(call("float_rem", [left, right]), ty),
                _ => Value::new(binary(Op::Rem, left, right), dividend),
            };
        }
        let args = [left.clone(), right.clone()];
        match (&ty, is_remainder) {
            (Type::Nat, true) => Value::new(binary(Op::Rem, left, right), ty),
            (Type::Nat, false) => Value::new(binary(Op::Div, left, right), ty),
            (Type::Int, true) => Value::new(call("floor_mod", args), divisor),
            (Type::Int, false) => Value::new(call("floor_div", args), ty),
            (Type::Big, true) if divisor != Type::Big => {
                let small = call("big_to_int", [call("big_floor_mod", args)]);
                Value::new(call("unwrap", [small]), divisor)
            }
            (Type::Big, true) => Value::new(call("big_floor_mod", args), ty),
            (Type::Big, false) => Value::new(call("big_floor_div", args), ty),
            (_, true) => Value::new(call("float_mod", args), ty),
            (_, false) => Value::new(call("float_floor_div", args), ty),
        }
    }

    fn power(&mut self, base: Value, exponent: Value) -> Outcome {
        let is_negative = constant(&exponent.code).is_some_and(|known| known < 0);
        let may_be_negative = exponent.ty != Type::Nat && self.options.is_lenient;
        let is_whole = base.ty.is_whole() && exponent.ty.is_whole() && !is_negative;
        if is_whole && may_be_negative && self.is_python() && !self.guards_floats() {
            return self.power_of_either_sign(base, exponent);
        }
        if is_whole && !may_be_negative {
            let exponent = self.whole(exponent, "`**`")?;
            if base.ty != Type::Big && !self.outgrows(Op::Pow, &base.code, &exponent.code) {
                return Ok(Value::new(
                    self.guarded(binary(Op::Pow, base.code, exponent.code)),
                    base.ty,
                ));
            }
            if self.is_python() {
                let base = self.convert(base, &Type::Big);
                return Ok(Value::new(binary(Op::Pow, base, exponent.code), Type::Big));
            }
            let base = self.converted(base, &Type::Float);
            return self.power(base, exponent);
        }
        let ty = match Self::wider(&base.ty, &exponent.ty) {
            Type::Float => Type::Float,
            _ if is_negative => Type::Float,
            _ => Type::Mixed,
        };
        let is_real = !self.is_python() || exponent.ty.is_whole() || base.ty == Type::Nat;
        let (base, exponent) = (
            self.convert(base, &Type::Float),
            self.convert(exponent, &Type::Float),
        );
        let code = match is_real {
            true if exponent == float(0.5) => call("sqrt", [base]),
            true => binary(Op::Pow, base, exponent),
            false => call("real_power", [base, exponent]),
        };
        Ok(self.unrounded(Op::Pow, Value::new(code, ty)))
    }

    /// Python's power of integers, which is a float only if the exponent is negative.
    fn power_of_either_sign(&mut self, base: Value, exponent: Value) -> Outcome {
        let exponent = self.whole(exponent, "`**`")?;
        self.with_named(base, |this, base| {
            this.with_named(exponent, |this, exponent| {
                let is_negative = binary(Op::Less, exponent.code.clone(), int(0));
                let real = this.converted(base.clone(), &Type::Float);
                let fraction = this.power(real, exponent.clone())?;
                let whole = this.power(base, Value::new(exponent.code, Type::Nat))?;
                let (yes, no, ty) = this.join_values(fraction, whole);
                Ok(Value::new(code::conditional(is_negative, yes, no), ty))
            })
        })
    }

    fn python_bits(&mut self, op: BinaryOp, left: Value, right: Value) -> Outcome {
        let whole = |value: Value| match value.ty {
            Type::Big => Ok(value),
            _ => self.whole(value, symbol(op)),
        };
        let (left, right) = (whole(left)?, whole(right)?);
        let ty = common(&left.ty, &right.ty);
        let name = match op {
            BinaryOp::BitAnd => "bit_and",
            BinaryOp::BitOr => "bit_or",
            BinaryOp::BitXor => "bit_xor",
            // `shift_left` drops the bits that leave, and a product reports them.
            BinaryOp::ShiftLeft => {
                let count = Value::new(self.whole(right, "`<<`")?.code, Type::Nat);
                let factor = self.power(Value::new(int(2), Type::Nat), count)?;
                if left.code.as_int() == Some(1) {
                    return Ok(factor);
                }
                return Ok(self.growing(Op::Mul, left, factor));
            }
            _ => {
                let name = if left.ty == Type::Big {
                    "big_shift_right"
                } else {
                    "shift_right"
                };
                let count = self.whole(right, "`>>`")?;
                return Ok(Value::new(call(name, [left.code, count.code]), left.ty));
            }
        };
        if ty == Type::Big {
            let args = [
                code::library(name),
                self.convert(left, &ty),
                self.convert(right, &ty),
            ];
            return Ok(Value::new(call("big_bitwise", args), ty));
        }
        let is_masked = op == BinaryOp::BitAnd && (left.ty == Type::Nat || right.ty == Type::Nat);
        Ok(Value::new(
            call(name, [left.code, right.code]),
            if is_masked { Type::Nat } else { ty },
        ))
    }

    /// A number as JavaScript's bit operators take it.
    pub fn int32(&mut self, number: Value) -> Outcome {
        let fits = constant(&number.code).is_some_and(|known| i32::try_from(known).is_ok());
        Ok(match number.ty {
            _ if fits => number,
            Type::Float | Type::Mixed => {
                Value::new(call("float_as_int32", [number.code]), Type::Int)
            }
            _ => Value::new(call("to_int32", [number.code]), Type::Int),
        })
    }

    fn javascript_bits(&mut self, op: BinaryOp, left: Value, right: Value) -> Outcome {
        let (left, right) = (self.int32(left)?, self.int32(right)?);
        let count = match right.code.as_int() {
            Some(known) => int(known & 31),
            None => call("bit_and", [right.code.clone(), int(31)]),
        };
        let code = match op {
            BinaryOp::BitAnd => call("bit_and", [left.code, right.code]),
            BinaryOp::BitOr => call("bit_or", [left.code, right.code]),
            BinaryOp::BitXor => call("bit_xor", [left.code, right.code]),
            BinaryOp::ShiftLeft => call("to_int32", [call("shift_left", [left.code, count])]),
            BinaryOp::ShiftRight => call("shift_right", [left.code, count]),
            _ => call(
                "shift_right",
                [call("bit_and", [left.code, int(0xffff_ffff)]), count],
            ),
        };
        Ok(Value::new(code, Type::Int))
    }
}
