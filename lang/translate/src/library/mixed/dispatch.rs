//! Applies the rule for one type to a `Value`, after a test if several types may turn up.
//!
//! Python fails for the kinds that an operation does not list, and so does taking one of them out.
//! JavaScript converts them, so there every kind must be listed.

use super::kinds::*;
use crate::code::{self, Code, Op, binary, conditional};
use crate::emit::{Outcome, Translator, Value};
use crate::types::Type;

impl Translator<'_> {
    /// Applies `rule` to the operands as the first of `cases` that their kinds fit.
    pub(super) fn dispatch<const N: usize>(
        &mut self,
        mut operands: [Value; N],
        cases: &[[Kinds; N]],
        operation: &str,
        rule: &mut dyn FnMut(&mut Self, [Value; N]) -> Outcome,
    ) -> Outcome {
        let possible = operands.each_ref().map(|it| self.possible(it));
        let may_fit = |case: &&[Kinds; N]| case.iter().zip(possible).all(|(a, b)| a & b != 0);
        let mut cases: Vec<&[Kinds; N]> = cases.iter().filter(may_fit).collect();
        let is_sure = |case: &&[Kinds; N]| case.iter().zip(possible).all(|(a, b)| is_within(b, *a));
        if let Some(position) = cases.iter().position(is_sure) {
            cases.truncate(position + 1);
        }
        // After the case for integers, that for all numbers is left with none if no float turns up.
        if let [first, second, ..] = cases[..]
            && (*first, *second) == ([WHOLE; N], [NUMBER; N])
            && possible.iter().all(|kinds| kinds & FLOAT == 0)
        {
            cases.remove(1);
        }
        let mut lines = Vec::new();
        if cases.len() > 1 {
            for operand in &mut operands {
                operand.code = self.named(operand.code.clone(), "value", &mut lines);
            }
        }
        let (mut tests, mut results) = (Vec::new(), Vec::new());
        for (position, case) in cases.iter().enumerate() {
            let (mut test, mut narrow) = (code::boolean(true), operands.clone());
            for (operand, kinds) in narrow.iter_mut().zip(*case) {
                if operand.ty == Type::Any && *kinds != ALL {
                    if position + 1 < cases.len() {
                        test = binary(Op::And, test, self.has_kind(operand.clone(), *kinds)?);
                    }
                    *operand = self.unboxed(operand.clone(), *kinds)?;
                }
            }
            tests.push(test);
            results.push(rule(self, narrow)?);
        }
        let (codes, ty) = self.join_all(results);
        let mut arms = tests.into_iter().zip(codes);
        let Some((_, last)) = arms.next_back() else {
            return self.misfit(operation, &Type::Any);
        };
        let code = arms.rfold(last, |rest, (test, code)| conditional(test, code, rest));
        Ok(Value::new(code::block(lines, code), ty))
    }

    /// Applies a rule to a `Value` at each type that it may have among `kinds`.
    pub fn for_each_kind(
        &mut self,
        value: Value,
        kinds: Kinds,
        operation: &str,
        rule: &mut dyn FnMut(&mut Self, Value) -> Outcome,
    ) -> Outcome {
        self.check_told_from_absent(&value, kinds, operation)?;
        let numbers = match self.is_python() && !self.boxes.is_blurred {
            true => [INT | BIG, FLOAT],
            false => [INT | BIG | FLOAT, 0],
        };
        let others = [NULL, UNDEFINED, BOOL, TEXT, LIST, TUPLE, SET, DICT];
        let cases: Vec<_> = others
            .iter()
            .chain(&numbers)
            .map(|it| [it & kinds])
            .collect();
        self.dispatch([value], &cases, operation, &mut |this, [it]| rule(this, it))
    }

    /// Taking out an absent value checks nothing, so it cannot be the case that is left.
    pub(super) fn check_told_from_absent(
        &self,
        value: &Value,
        kinds: Kinds,
        operation: &str,
    ) -> Outcome<()> {
        let possible = self.possible(value);
        if is_within(possible & kinds, ABSENT) && !is_within(possible, kinds) {
            return self.misfit(operation, &Type::Any);
        }
        Ok(())
    }

    /// Applies a conversion that reads numbers and strings, such as `int`, to a value of any type.
    pub fn with_scalar(
        &mut self,
        value: Value,
        operation: &str,
        rule: &mut dyn FnMut(&mut Self, Value) -> Outcome,
    ) -> Outcome {
        if value.ty != Type::Any {
            return rule(self, value);
        }
        if self.is_python() {
            let cases = self.number_kinds().into_iter().chain([TEXT]).map(|it| [it]);
            let cases: Vec<_> = cases.collect();
            return self.dispatch([value], &cases, operation, &mut |this, [it]| rule(this, it));
        }
        self.for_each_kind(value, !self.failing_kinds(), operation, rule)
    }

    /// As elsewhere, an `undefined` operand fails a run that is not lenient.
    pub(super) fn failing_kinds(&self) -> Kinds {
        if self.options.is_lenient {
            0
        } else {
            UNDEFINED
        }
    }

    /// A test of JavaScript's that is false for all but numbers.
    pub fn tested_if_number(
        &mut self,
        value: Value,
        test: impl FnOnce(&mut Self, Value) -> Outcome<Code>,
    ) -> Outcome<Code> {
        let outcome = self.with_named(value, |this, value| {
            let mut code = this.has_kind(value.clone(), INT | FLOAT)?;
            if code.as_bool() != Some(false) {
                let number = this.unboxed(value, INT | FLOAT)?;
                code = binary(Op::And, code, test(this, number)?);
            }
            Ok(Value::new(code, Type::Bool))
        });
        Ok(outcome?.code)
    }

    /// Refuses JavaScript's conversion of any other kind.
    pub(super) fn check_converted(
        &self,
        value: &Value,
        kinds: Kinds,
        operation: &str,
    ) -> Outcome<()> {
        if !self.is_python() && !is_within(self.possible(value), kinds | self.failing_kinds()) {
            return self.misfit(operation, &Type::Any);
        }
        Ok(())
    }

    pub fn number_in_any(&self, value: Value, operation: &str) -> Outcome {
        self.check_converted(&value, NUMBER, operation)?;
        self.number(self.unboxed_scalar(value, NUMBER)?, operation)
    }

    pub fn text_in_any(&self, value: Value, operation: &str) -> Outcome<Code> {
        self.check_converted(&value, TEXT, operation)?;
        Ok(self.unboxed_scalar(value, TEXT)?.code)
    }

    pub fn is_number_or_bool(&self, value: &Value) -> bool {
        is_within(self.possible(value), NUMBER)
    }

    pub fn may_be_tuple(&self, value: &Value) -> bool {
        self.possible(value) & TUPLE != 0
    }

    /// Whether `JSON.stringify` gives no text for it.
    pub fn may_be_undefined(&self, value: &Value) -> bool {
        self.possible(value) & UNDEFINED != 0
    }

    pub fn may_be_collection(&self, value: &Value) -> bool {
        self.possible(value) & COLLECTION != 0
    }

    /// The kinds of number, apart where a result must stay an integer or a float.
    pub(super) fn number_kinds(&self) -> Vec<Kinds> {
        if self.classes.precision.keeps_numbers && !self.boxes.is_blurred {
            return vec![WHOLE, FLOAT];
        }
        vec![NUMBER]
    }
}
