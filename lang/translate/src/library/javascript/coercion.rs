//! What JavaScript makes of a value where it needs another kind: a number, a position or a count.

use super::math::truncated;
use crate::ast::{CompareOp, Expr, ExprKind};
use crate::code::{self, Code, Op, binary, call, conditional, float, int, lambda};
use crate::emit::{Outcome, Translator, Value};
use crate::types::{Absent, Type};

impl Translator<'_> {
    /// An operand of arithmetic. JavaScript also reads a string as a number, and `null` as 0.
    /// `undefined`, which it reads as NaN, fails the run unless the options allow for it.
    pub fn coerced_number(&mut self, value: Value, operation: &str) -> Outcome {
        if self.is_python() {
            return self.number(value, operation);
        }
        match &value.ty {
            Type::None(Absent::Null) | Type::Maybe(Absent::Null, _) => {
                self.any_number(value, operation)
            }
            Type::None(_) | Type::Maybe(..) if self.options.is_lenient => {
                self.any_number(value, operation)
            }
            Type::Any if !self.is_number_or_bool(&value) => {
                self.with_scalar(value, operation, &mut |this, it| {
                    this.coerced_number(it, operation)
                })
            }
            Type::Maybe(..) => self.coerced_number(self.present(value)?, operation),
            Type::Text => Ok(self.number_of_text(value.code)),
            _ => self.number(value, operation),
        }
    }

    /// A value as a number that may well be NaN.
    pub(super) fn any_number(&mut self, value: Value, operation: &str) -> Outcome {
        let (Type::None(absent) | Type::Maybe(absent, _)) = value.ty else {
            return self.coerced_number(value, operation);
        };
        let missing = match self.absent_name(absent)? {
            "null" => Value::new(int(0), Type::Nat),
            _ => Value::new(float(f64::NAN), Type::Float),
        };
        let Type::Maybe(_, held) = &value.ty else {
            return Ok(Value::new(
                code::after(value.code, missing.code),
                missing.ty,
            ));
        };
        let item = self.local("x");
        let number = self.any_number(Value::new(item.clone(), (**held).clone()), operation)?;
        let (missing, number, ty) = self.join_values(missing, number);
        let found = match number == item {
            true => value.code,
            false => call("map_maybe", [lambda(vec![item], number), value.code]),
        };
        Ok(Value::new(call("from_maybe", [missing, found]), ty))
    }

    /// The sides of `<`. In JavaScript, `null` is 0 beside a number.
    pub fn null_as_zero(&mut self, left: Value, right: Value) -> Outcome<(Value, Value)> {
        let is_null =
            |ty: &Type| matches!(ty, Type::None(Absent::Null) | Type::Maybe(Absent::Null, _));
        let is_numeric = |ty: &Type| !ty.has(&|it| matches!(it, Type::Text | Type::Any));
        let sides = [&left.ty, &right.ty];
        if self.is_python() || !sides.into_iter().any(is_null) || !sides.into_iter().all(is_numeric)
        {
            return Ok((left, right));
        }
        Ok((
            self.any_number(left, "`<`")?,
            self.any_number(right, "`<`")?,
        ))
    }

    /// A count or a bound that a method takes without its fraction.
    pub fn integer(&mut self, expr: &Expr, operation: &str) -> Outcome {
        let value = self.expr(expr);
        self.without_fraction(value, operation)
    }

    pub fn without_fraction(&mut self, value: Value, operation: &str) -> Outcome {
        let number = self.coerced_number(value, operation)?;
        let code = match number.ty {
            Type::Nat | Type::Int => return Ok(number),
            _ if self.options.is_lenient => call("to_count", [number.code]),
            _ => truncated(number.code),
        };
        Ok(Value::new(code, Type::Int))
    }

    /// The key of a list or a string. If it `may_miss`, one that is no position gives -1.
    pub fn position(&mut self, key: Value, may_miss: bool) -> Outcome {
        let code = match &key.ty {
            _ if self.is_python() => return self.whole(key, "A position"),
            Type::Bool => return self.misfit("A position", &key.ty),
            Type::Text
                if key
                    .code
                    .as_text()
                    .is_none_or(|it| it.parse::<i64>().is_ok()) =>
            {
                call("key_position", [key.code])
            }
            Type::Float | Type::Mixed if may_miss => call("float_position", [key.code]),
            Type::Maybe(_, held) if may_miss => {
                let item = self.local("x");
                let inner = self.position(Value::new(item.clone(), (**held).clone()), true)?;
                let found = match inner.code == item {
                    true => key.code,
                    false => call("map_maybe", [lambda(vec![item], inner.code), key.code]),
                };
                call("from_maybe", [int(-1), found])
            }
            Type::Maybe(..) => return self.position(self.present(key)?, false),
            _ => return self.whole(key, "A position"),
        };
        Ok(Value::new(code, Type::Int))
    }

    /// `xs === []` is never true, since the literal is a new array.
    pub fn against_new_object(
        &self,
        op: CompareOp,
        left: &Value,
        literal: &Expr,
        right: &Value,
    ) -> Option<Code> {
        let is_new = matches!(literal.kind, ExprKind::List(_) | ExprKind::Dict(_));
        let is_object = left.ty.class().is_some();
        let outcome = match op {
            _ if self.is_python() || !is_new => return None,
            CompareOp::Eq => false,
            CompareOp::Ne => true,
            CompareOp::LooseEq if is_object => false,
            CompareOp::LooseNe if is_object => true,
            _ => return None,
        };
        let outcome = code::after(right.code.clone(), code::boolean(outcome));
        Some(code::after(left.code.clone(), outcome))
    }

    /// `==` between values of two types.
    pub fn loosely_equal(&mut self, left: Value, right: Value) -> Outcome<Code> {
        let is_optional = |side: &Value| matches!(side.ty, Type::Maybe(..));
        if !is_optional(&left) && !is_optional(&right) {
            if left.ty.class().is_some() {
                let text = Value::new(self.text_of(left)?, Type::Text);
                return self.equal(text, right, true);
            }
            if right.ty.class().is_some() {
                return self
                    .with_named(left, |this, left| {
                        Ok(Value::new(this.loosely_equal(right, left)?, Type::Bool))
                    })
                    .map(|it| it.code);
            }
            let left = self.any_number(left, "`==`")?;
            let right = self.any_number(right, "`==`")?;
            return self.equal(left, right, true);
        }
        let test = self.with_named(left, |this, left| {
            this.with_named(right, |this, right| {
                let held = this.equal(
                    this.present(left.clone())?,
                    this.present(right.clone())?,
                    true,
                )?;
                let (left, right) = (this.is_absent(left, None)?, this.is_absent(right, None)?);
                let neither = binary(Op::And, code::not(right.clone()), held);
                let test = match left.as_bool() {
                    Some(_) => neither,
                    None => conditional(left, right, neither),
                };
                Ok(Value::new(test, Type::Bool))
            })
        })?;
        Ok(test.code)
    }
}
