//! Operations on a `Value`. Each is the rule for one type, after a test if several may turn up.
//!
//! Python fails for the kinds that an operation does not list, and so does taking one of them out.
//! JavaScript converts them, so there every kind must be listed.

use super::kinds::*;
use crate::ast::{BinaryOp, Call, CompareOp, Expr};
use crate::code::{self, Code, Op, binary, call, conditional};
use crate::emit::{Items, Outcome, Translator, Value};
use crate::types::{Absent, Type};

const JAVASCRIPT_SCALARS: [Kinds; 3] = [BOOL | INT | FLOAT, BIG, TEXT];

/// The kinds that have a method of Python's.
fn python_owners(method: &str) -> Kinds {
    match method {
        "count" | "index" => TEXT | SEQUENCE,
        "copy" => LIST | SET | DICT,
        "get" | "items" | "keys" | "values" => DICT,
        "difference"
        | "intersection"
        | "isdisjoint"
        | "issubset"
        | "issuperset"
        | "symmetric_difference"
        | "union" => SET,
        "bit_count" | "bit_length" | "is_integer" => NUMBER,
        _ => TEXT,
    }
}

fn javascript_owners(method: &str) -> Kinds {
    const OF_ARRAYS: &str = "entries every filter find findIndex findLast findLastIndex flat flatMap forEach \
        join keys map reduce reduceRight some toReversed toSorted toSpliced values with";
    match method {
        "at" | "concat" | "includes" | "indexOf" | "lastIndexOf" | "slice" => TEXT | LIST,
        "hasOwnProperty" | "toLocaleString" | "toString" | "valueOf" => !ABSENT,
        "toExponential" | "toFixed" | "toPrecision" => INT | FLOAT,
        _ if OF_ARRAYS.split(' ').any(|name| name == method) => LIST,
        _ => TEXT,
    }
}

impl Translator<'_> {
    /// Applies `rule` to the operands as the first of `cases` that their kinds fit.
    fn dispatch<const N: usize>(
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
        // Taking out an absent value checks nothing, so it cannot be the case that is left.
        let possible = self.possible(&value);
        if is_within(possible & kinds, ABSENT) && !is_within(possible, kinds) {
            return self.misfit(operation, &Type::Any);
        }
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
    fn failing_kinds(&self) -> Kinds {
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
    fn check_converted(&self, value: &Value, kinds: Kinds, operation: &str) -> Outcome<()> {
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

    /// `==` with a `Value` on either side. If it `converts`, a Bool equals a number.
    pub fn equal_any(&mut self, left: Value, right: Value, converts: bool) -> Outcome<Code> {
        let sides = [self.possible(&left), self.possible(&right)];
        let is_loose = converts && !self.is_python();
        let is_alike = |kinds: Kinds| is_within(sides[0] | sides[1], kinds | NULL);
        if is_loose && ![INT | FLOAT, BOOL, TEXT].into_iter().any(is_alike) {
            let equal = self.between_scalars(left, right, "`==`", &mut |this, [a, b]| {
                Ok(Value::new(this.equal(a, b, true)?, Type::Bool))
            });
            return Ok(equal?.code);
        }
        if self.is_python() && !converts {
            // `x is True`
            let (any, known) = match left.ty {
                Type::Any => (left, right),
                _ => (right, left),
            };
            return self.is_same_bool(any, known);
        }
        if self.is_python() || sides[0] & sides[1] & COLLECTION != 0 {
            self.check_equality_of_any()?;
        }
        Ok(binary(Op::Eq, self.boxed(left)?, self.boxed(right)?))
    }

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

    /// An operator of JavaScript's, for each pair of numbers and strings.
    fn between_scalars(
        &mut self,
        left: Value,
        right: Value,
        operation: &str,
        rule: &mut dyn FnMut(&mut Self, [Value; 2]) -> Outcome,
    ) -> Outcome {
        self.check_converted(&left, NUMBER | TEXT, operation)?;
        self.check_converted(&right, NUMBER | TEXT, operation)?;
        // Beside a string, `true` is not 1.
        let has_text = (self.possible(&left) | self.possible(&right)) & TEXT != 0;
        let groups = match has_text {
            true => &[BOOL, INT | FLOAT, BIG, TEXT][..],
            false => &JAVASCRIPT_SCALARS,
        };
        let pairs = groups.iter().flat_map(|a| groups.iter().map(|b| [*a, *b]));
        self.dispatch([left, right], &pairs.collect::<Vec<_>>(), operation, rule)
    }

    pub fn ordered_any(&mut self, op: Op, left: Value, right: Value) -> Outcome<Code> {
        let mut rule = |this: &mut Self, [a, b]: [Value; 2]| {
            Ok(Value::new(this.ordered(op, a, b)?, Type::Bool))
        };
        let test = if self.is_python() {
            let cases = [NUMBER, TEXT, LIST, TUPLE, SET].map(|kinds| [kinds; 2]);
            self.dispatch([left, right], &cases, "The order", &mut rule)
        } else {
            self.between_scalars(left, right, "The order", &mut rule)
        };
        Ok(test?.code)
    }

    /// The kinds of number, apart where a result must stay an integer or a float.
    fn number_kinds(&self) -> Vec<Kinds> {
        if self.classes.precision.keeps_numbers && !self.boxes.is_blurred {
            return vec![WHOLE, FLOAT];
        }
        vec![NUMBER]
    }

    /// The same for two operands.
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
            let mut result = this.binary(op, a, b)?;
            // Two integers have had their own case, so one of these is a float.
            if is_exact && result.ty == Type::Mixed && op != BinaryOp::Pow {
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
            return self.between_scalars(left, right, "Arithmetic", &mut rule);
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

    pub fn items_of_other(&mut self, whole: Value, operation: &str) -> Outcome<Items> {
        if let Some(array) = self.match_as_array(&whole) {
            return self.items(array?, operation);
        }
        if whole.ty != Type::Any {
            return self.misfit(operation, &whole.ty);
        }
        self.check_converted(&whole, !DICT, operation)?;
        let kinds = self.possible(&whole) & (COLLECTION | TEXT);
        self.check_plain_dicts(kinds)?;
        if kinds.count_ones() <= 1 {
            let whole = self.unboxed(whole, kinds)?;
            return self.items(whole, operation);
        }
        Ok(Items {
            code: call("items_in", [whole.code]),
            item: Type::Any,
            is_unordered: kinds & SET != 0,
        })
    }

    pub fn length_of_any(&mut self, whole: Value, operation: &str) -> Outcome {
        if self.is_python() {
            let kinds = self.possible(&whole) & (COLLECTION | TEXT);
            if kinds.count_ones() > 1 {
                let items = call("items_in", [whole.code]);
                return Ok(Value::new(call("length", [items]), Type::Nat));
            }
        }
        self.check_converted(&whole, ABSENT | TEXT | LIST, operation)?;
        self.for_each_kind(whole, COLLECTION | TEXT, operation, &mut |this, it| {
            this.length(it, operation)
        })
    }

    pub fn item_of_other(&mut self, whole: Value, key: Value, may_miss: bool) -> Outcome {
        let operation = "An element";
        if let Some(group) = self.match_item(&whole, &key) {
            return group;
        }
        if whole.ty != Type::Any {
            return self.misfit(operation, &whole.ty);
        }
        if key.ty == Type::Never {
            return Err(crate::emit::Stop::Pending);
        }
        let positions = if self.is_python() { NUMBER } else { ALL };
        let mut cases = vec![[SEQUENCE, positions], [TEXT, positions], [DICT, ALL]];
        if may_miss && !self.is_python() {
            cases.push([NUMBER, ALL]);
        }
        self.dispatch(
            [whole, key],
            &cases,
            operation,
            &mut |this, [whole, key]| {
                if whole.ty.is_number() || whole.ty == Type::Bool {
                    let missing = this.nothing();
                    let code = code::after(key.code, missing.code);
                    return Ok(Value::new(code::after(whole.code, code), missing.ty));
                }
                this.item(whole, key, may_miss)
            },
        )
    }

    /// What `Object.keys` and its like see of a value.
    pub fn members_of_any(&mut self, whole: Value) -> Outcome {
        if self.possible(&whole) == DICT {
            return self.unboxed(whole, DICT);
        }
        Ok(self.taken_out(call("members_in", [whole.code]), DICT))
    }

    pub fn slice_of_any(&mut self, whole: Value, bounds: [Option<&Expr>; 3]) -> Outcome {
        self.for_each_kind(whole, TEXT | SEQUENCE, "A slice", &mut |this, it| {
            this.slice(it, bounds)
        })
    }

    pub fn contains_any(&mut self, whole: Value, needle: Value) -> Outcome<Code> {
        self.check_converted(&whole, ABSENT | DICT, "`in`")?;
        let cases = [[TEXT, TEXT], [SEQUENCE, ALL], [SET, ALL], [DICT, ALL]];
        let test = self.dispatch([whole, needle], &cases, "`in`", &mut |this, [a, b]| {
            Ok(Value::new(this.compare(CompareOp::In, b, a)?, Type::Bool))
        });
        Ok(test?.code)
    }

    pub fn method_of_any(&mut self, receiver: Value, name: &str, call: &Call) -> Outcome {
        let owners = if self.is_python() {
            python_owners(name)
        } else {
            javascript_owners(name)
        };
        self.for_each_kind(receiver, owners, &format!("`{name}`"), &mut |this, it| {
            this.call_method(it, name, call)
        })
    }

    /// JavaScript's `value.name`, which is `undefined` for what has no such thing.
    pub fn attribute_of_any(&mut self, receiver: Value, name: &str) -> Outcome {
        let operation = format!("`{name}`");
        if ["constructor", "__proto__"].contains(&name) || self.is_python() {
            return self.misfit(&operation, &Type::Any);
        }
        let owners = if name == "length" { TEXT | LIST } else { 0 } | DICT;
        self.for_each_kind(receiver, !ABSENT, &operation, &mut |this, it| {
            if this.possible(&it) & owners == 0 {
                return Ok(this.nothing());
            }
            this.attribute(it, name)
        })
    }
}
