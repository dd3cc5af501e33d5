//! The text, truth, equality, order and arithmetic of a `Value`.

use super::kinds::*;
use crate::ast::BinaryOp;
use crate::code::{self, Code, Op, binary, call};
use crate::emit::{Items, Outcome, Translator, Value};
use crate::types::{Absent, Type};

impl Translator<'_> {
    /// Python's `str` or `repr`, or JavaScript's `String`.
    pub fn text_of_any(&mut self, value: Value, is_repr: bool) -> Outcome<Code> {
        let kinds = match self.may_be_collection(&value) {
            true => self.boxes.kinds,
            false => self.possible(&value),
        };
        if kinds & SET != 0 {
            return self.refuse_set_order();
        }
        if kinds & FLOAT != 0 && self.boxes.is_blurred {
            return self.misfit("The text", &Type::Mixed);
        }
        self.check_plain_dicts(kinds)?;
        let is_shown = is_within(kinds, ABSENT | INT | BIG | TEXT);
        let helper = match self.is_python() {
            _ if is_repr => "value_repr",
            _ if is_shown => "show",
            true => "value_str",
            false => "value_string",
        };
        Ok(call(helper, [value.code]))
    }

    /// Python's `+=` and its like change a list, a set or a dictionary in place.
    pub fn check_replaceable(&self, old: &Value, operand: &Value, op: BinaryOp) -> Outcome<()> {
        let changed = match op {
            BinaryOp::Mul => LIST,
            _ if self.possible(operand) & (COLLECTION | TEXT | OTHER) == 0 => 0,
            _ => LIST | SET | DICT,
        };
        if self.is_python() && old.ty == Type::Any && self.possible(old) & changed != 0 {
            return self.misfit("A change in place", &Type::Any);
        }
        Ok(())
    }

    pub fn truth_of_any(&mut self, code: Code) -> Outcome<Code> {
        let helper = if self.is_python() {
            "is_true"
        } else {
            "is_truthy"
        };
        Ok(call(helper, [code]))
    }

    pub fn is_absent_any(&mut self, code: Code, which: Option<Absent>) -> Outcome<Code> {
        self.has_kind(Value::new(code, Type::Any), which.map_or(ABSENT, of_absent))
    }

    pub fn check_equality_of_any(&self) -> Outcome<()> {
        if !self.is_python() && self.boxes.kinds & COLLECTION != 0 {
            return self.refuse_identity();
        }
        self.boxes.is_compared.set(true);
        self.check_plain_dicts(self.boxes.kinds)
    }

    /// Where Python's order is defined it is that of `Value`, except among sets.
    pub fn check_order_of_any(&self) -> Outcome<()> {
        if !self.is_python() || self.boxes.kinds & SET != 0 {
            return self.misfit("The order", &Type::Any);
        }
        self.check_equality_of_any()
    }

    /// Whether comparing by structure tells if this equals a `Value`, whatever that holds.
    pub fn is_compared_alike(&self, value: &Value) -> bool {
        let plain = if self.is_python() { 0 } else { NUMBER };
        is_within(self.possible(value), plain | ABSENT | TEXT)
    }

    /// `==` with a `Value` on either side. If it `converts`, a Bool equals a number.
    pub fn equal_any(&mut self, left: Value, right: Value, converts: bool) -> Outcome<Code> {
        let kinds = self.possible(&left) | self.possible(&right);
        let is_alike = |alike: Kinds| is_within(kinds, alike | NULL);
        match (self.is_python(), converts) {
            (true, false) if left.ty == Type::Any => return self.is_same_bool(left, right),
            (true, false) => return self.is_same_bool(right, left),
            (true, true) if is_within(kinds, WHOLE) => {
                let (left, right) = (self.number(left, "`==`")?, self.number(right, "`==`")?);
                return self.equal(left, right, true);
            }
            (false, true) if ![INT | FLOAT, BOOL, TEXT].into_iter().any(is_alike) => {
                let equal =
                    self.between_scalars([left, right], ABSENT, "`==`", &mut |this, [a, b]| {
                        Ok(Value::new(this.equal(a, b, true)?, Type::Bool))
                    });
                return Ok(equal?.code);
            }
            _ => {}
        }
        if !self.is_compared_alike(&left) && !self.is_compared_alike(&right) {
            self.check_equality_of_any()?;
        }
        Ok(binary(Op::Eq, self.boxed(left)?, self.boxed(right)?))
    }

    /// `x is True`
    fn is_same_bool(&mut self, any: Value, known: Value) -> Outcome<Code> {
        let test = self.with_named(any, |this, any| {
            let mut test = this.has_kind(any.clone(), BOOL)?;
            if test.as_bool() != Some(false) {
                let held = this.unboxed(any, BOOL)?;
                test = binary(Op::And, test, this.equal(held, known, false)?);
            }
            Ok(Value::new(test, Type::Bool))
        });
        Ok(test?.code)
    }

    /// An operator of JavaScript's, for each pair of numbers, strings and these `absent` values.
    fn between_scalars(
        &mut self,
        sides: [Value; 2],
        absent: Kinds,
        operation: &str,
        rule: &mut dyn FnMut(&mut Self, [Value; 2]) -> Outcome,
    ) -> Outcome {
        // Beside a string, `true` is not 1.
        let has_text = sides.iter().any(|side| self.possible(side) & TEXT != 0);
        let numbers = match has_text {
            true => [BOOL, INT | FLOAT],
            false => [BOOL | INT | FLOAT, 0],
        };
        let mut groups = [vec![ALL], vec![ALL]];
        for (own, side) in groups.iter_mut().zip(&sides) {
            if side.ty == Type::Any {
                self.check_converted(side, absent | NUMBER | TEXT, operation)?;
                self.check_told_from_absent(side, absent | NUMBER | TEXT, operation)?;
                *own = vec![
                    absent & NULL,
                    absent & UNDEFINED,
                    numbers[0],
                    numbers[1],
                    BIG,
                    TEXT,
                ];
            }
        }
        let [left, right] = &groups;
        let pairs = left.iter().flat_map(|a| right.iter().map(|b| [*a, *b]));
        self.dispatch(sides, &pairs.collect::<Vec<_>>(), operation, rule)
    }

    pub fn ordered_any(&mut self, op: Op, left: Value, right: Value) -> Outcome<Code> {
        let mut rule = |this: &mut Self, [a, b]: [Value; 2]| {
            Ok(Value::new(this.ordered(op, a, b)?, Type::Bool))
        };
        let test = if self.is_python() {
            let cases = [NUMBER, TEXT, LIST, TUPLE, SET].map(|kinds| [kinds; 2]);
            self.dispatch([left, right], &cases, "The order", &mut rule)
        } else if [&left, &right].iter().any(|it| self.is_number_or_bool(it)) {
            let left = self.coerced_number(left, "The order")?;
            let right = self.coerced_number(right, "The order")?;
            return self.ordered(op, left, right);
        } else {
            self.between_scalars([left, right], 0, "The order", &mut rule)
        };
        Ok(test?.code)
    }

    /// The kinds of two numbers, as `number_kinds` parts them.
    fn number_cases(&self) -> Vec<[Kinds; 2]> {
        match self.number_kinds()[..] {
            [both] => vec![[both; 2]],
            _ => vec![[WHOLE, WHOLE], [NUMBER, NUMBER]],
        }
    }

    pub fn binary_of_any(&mut self, op: BinaryOp, left: Value, right: Value) -> Outcome {
        let mut cases = self.number_cases();
        let is_exact = cases.len() > 1 && ![&left.ty, &right.ty].contains(&&Type::Mixed);
        let mut rule = |this: &mut Self, [a, b]: [Value; 2]| {
            let are_whole = a.ty.is_whole() && b.ty.is_whole();
            let mut result = this.binary(op, a, b)?;
            // Two integers have had their own case, so one of these is a float.
            if is_exact && result.ty == Type::Mixed && !are_whole {
                result.ty = Type::Float;
            }
            Ok(result)
        };
        if !self.is_python() && op != BinaryOp::Add {
            let left = self.coerced_number(left, "Arithmetic")?;
            let right = self.coerced_number(right, "Arithmetic")?;
            return self.binary(op, left, right);
        }
        if !self.is_python() {
            return self.between_scalars(
                [left, right],
                ABSENT & !self.failing_kinds(),
                "`+`",
                &mut rule,
            );
        }
        if [&left.ty, &right.ty].contains(&&Type::Float) {
            cases = vec![[NUMBER; 2]];
        }
        match op {
            BinaryOp::Add => cases.extend([[TEXT; 2], [LIST; 2], [TUPLE; 2]]),
            BinaryOp::Sub => cases.push([SET; 2]),
            BinaryOp::Mul => {
                for repeated in [TEXT, LIST, TUPLE] {
                    cases.extend([[repeated, WHOLE], [WHOLE, repeated]]);
                }
            }
            BinaryOp::Div => cases = vec![[NUMBER; 2]],
            // A string without a `%` fails as a format, but nothing shows that it has none.
            BinaryOp::Mod if self.possible(&left) & TEXT != 0 => {
                return self.misfit("`%`", &Type::Any);
            }
            BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor => {
                cases = vec![[BOOL; 2], [WHOLE; 2], [SET; 2], [DICT; 2]];
            }
            _ => {}
        }
        self.dispatch([left, right], &cases, "Arithmetic", &mut rule)
    }

    /// Applies a rule that gives an integer for an integer, such as `abs`, to a number of any type.
    pub fn with_number(
        &mut self,
        value: Value,
        operation: &str,
        rule: &mut dyn FnMut(&mut Self, Value) -> Outcome,
    ) -> Outcome {
        if value.ty != Type::Any {
            let number = self.number(value, operation)?;
            return rule(self, number);
        }
        let cases: Vec<_> = self.number_kinds().into_iter().map(|it| [it]).collect();
        self.dispatch([value], &cases, operation, &mut |this, [it]| {
            this.with_number(it, operation, rule)
        })
    }

    /// Python's `sum`, which is an integer until it meets a float.
    pub fn exact_sum(&mut self, items: Items, start: Option<Value>) -> Outcome {
        if items.is_unordered {
            return self.refuse_set_order();
        }
        let (total, item) = (self.local("total"), self.local("x"));
        let start = start.unwrap_or(Value::new(code::int(0), Type::Int));
        let (start, next) = self.accumulate(start, |this, ty| {
            let total = Value::new(total.clone(), ty.clone());
            let item = Value::new(item.clone(), items.item);
            this.with_number(item, "`sum`", &mut |this, item| {
                this.binary(BinaryOp::Add, total.clone(), item)
            })
        })?;
        let step = code::lambda(vec![total, item], next);
        let code = call("foldl", [step, start.code, items.code]);
        Ok(Value::new(code, start.ty))
    }
}
