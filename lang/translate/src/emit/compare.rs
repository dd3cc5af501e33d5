//! Equality, order and membership.

use super::{Outcome, Stop, Translator, Value};
use crate::ast::{CompareOp, Expr};
use crate::code::{self, Code, Op, binary, boolean, call, lambda, not};
use crate::types::{Absent, Sequence, Type, common};

fn compared_as(left: &Type, right: &Type) -> Type {
    match common(left, right) {
        Type::Mixed => Type::Float,
        other => other,
    }
}

impl Translator<'_> {
    pub(super) fn comparison(&mut self, first: &Expr, links: &[(CompareOp, Expr)]) -> Outcome {
        if let Some(outcome) = self.type_comparison(first, links) {
            return outcome;
        }
        if let Some(outcome) = self.json_comparison(first, links) {
            return outcome;
        }
        let left = self.compared(first, links[0].0);
        self.chain(left, links)
    }

    fn compared(&mut self, expr: &Expr, op: CompareOp) -> Value {
        match op {
            CompareOp::Eq | CompareOp::Ne | CompareOp::LooseEq | CompareOp::LooseNe => {
                self.maybe_missing(expr)
            }
            _ => self.expr(expr),
        }
    }

    fn chain(&mut self, left: Value, links: &[(CompareOp, Expr)]) -> Outcome {
        let (op, right) = (links[0].0, self.compared(&links[0].1, links[0].0));
        if links.len() == 1 {
            if let Some(test) = self.against_new_object(op, &left, &links[0].1, &right) {
                return Ok(Value::new(test, Type::Bool));
            }
            return Ok(Value::new(self.compare(op, left, right)?, Type::Bool));
        }
        self.with_named(left, |this, left| {
            this.with_named(right, |this, middle| {
                let first = this.compare(op, left, middle.clone())?;
                let rest = this.chain(middle, &links[1..])?;
                Ok(Value::new(binary(Op::And, first, rest.code), Type::Bool))
            })
        })
    }

    pub fn compare(&mut self, op: CompareOp, left: Value, right: Value) -> Outcome<Code> {
        match op {
            CompareOp::Eq => self.equal(left, right, self.is_python()),
            CompareOp::LooseEq => self.equal(left, right, true),
            CompareOp::Is => self.identical(left, right),
            CompareOp::In => self.contains(right, left),
            CompareOp::Ne => self.compare(CompareOp::Eq, left, right).map(not),
            CompareOp::LooseNe => self.compare(CompareOp::LooseEq, left, right).map(not),
            CompareOp::IsNot => self.compare(CompareOp::Is, left, right).map(not),
            CompareOp::NotIn => self.compare(CompareOp::In, left, right).map(not),
            CompareOp::Lt => self.ordered(Op::Less, left, right),
            CompareOp::Le => self.ordered(Op::LessEq, left, right),
            CompareOp::Gt => self.ordered(Op::Greater, left, right),
            CompareOp::Ge => self.ordered(Op::GreaterEq, left, right),
        }
    }

    /// Whether a value is the absent one that `which` names, or else either.
    pub fn is_absent(&mut self, value: Value, which: Option<Absent>) -> Outcome<Code> {
        let (Type::None(own) | Type::Maybe(own, _)) = value.ty else {
            return match value.ty {
                Type::Never => Err(Stop::Pending),
                Type::Any => self.is_absent_any(value.code, which),
                _ => Ok(code::after(value.code, boolean(false))),
            };
        };
        if let Some(which) = which
            && self.absent_name(which)? != self.absent_name(own)?
        {
            return Ok(code::after(value.code, boolean(false)));
        }
        match value.ty {
            Type::None(_) => Ok(code::after(value.code, boolean(true))),
            // Functions cannot be compared.
            _ if value.ty.has(&|it| matches!(it, Type::Function(_))) => {
                Ok(call("is_nothing", [value.code]))
            }
            _ => Ok(not(crate::library::is_just(value.code))),
        }
    }

    fn identical(&mut self, left: Value, right: Value) -> Outcome<Code> {
        let is_single = |ty: &Type| match ty {
            Type::Maybe(_, held) => **held == Type::Bool,
            _ => matches!(ty, Type::None(_) | Type::Bool | Type::Never),
        };
        if left.ty != Type::Any
            && right.ty != Type::Any
            && (is_single(&left.ty) || is_single(&right.ty))
        {
            return self.equal(left, right, false);
        }
        match (&left.ty, &right.ty) {
            (Type::Any, Type::None(_) | Type::Bool) | (Type::None(_) | Type::Bool, Type::Any) => {
                self.equal(left, right, false)
            }
            _ => self.refuse_identity(),
        }
    }

    pub fn refuse_identity<T>(&self) -> Outcome<T> {
        self.refuse(
            "This asks whether two values are the same object",
            "Values have no identity. `==` compares what they hold.",
        )
    }

    /// If it `converts`, a Bool equals a number and `null` equals `undefined`.
    pub fn equal(&mut self, left: Value, right: Value, converts: bool) -> Outcome<Code> {
        let is_held = |ty: &Type, test: &dyn Fn(&Type) -> bool| match ty {
            Type::Maybe(_, held) => test(held),
            _ => test(ty),
        };
        let is_bool = |ty: &Type| *ty == Type::Bool;
        if let Some(outcome) = self.equal_mappings(&left, &right) {
            return outcome;
        }
        match (&left.ty, &right.ty) {
            (Type::Never, _) | (_, Type::Never) => return Err(Stop::Pending),
            (_, Type::None(absent)) => {
                let test = self.is_absent(left, (!converts).then_some(*absent))?;
                return Ok(code::after(right.code, test));
            }
            (Type::None(_), _) => return self.equal(right, left, converts),
            (Type::Any, _) | (_, Type::Any) => return self.equal_any(left, right, converts),
            (Type::Bool, other) | (other, Type::Bool) if converts && other.is_number() => {
                let (left, right) = (self.number(left, "`==`")?, self.number(right, "`==`")?);
                return self.equal(left, right, converts);
            }
            _ => {}
        }
        let is_object = |ty: &Type| ty.class().is_some() || matches!(ty, Type::Function(_));
        if !self.is_python() && (is_held(&left.ty, &is_object) || is_held(&right.ty, &is_object)) {
            let is_primitive = |ty: &Type| ty.is_number() || matches!(ty, Type::Text | Type::Bool);
            return match is_primitive(&left.ty) || is_primitive(&right.ty) {
                true if converts => self.loosely_equal(left, right),
                true => Ok(code::after(
                    left.code,
                    code::after(right.code, boolean(false)),
                )),
                false => self.refuse_identity(),
            };
        }
        if let Some(test) = self.compared_with_float(Op::Eq, &left, &right) {
            return Ok(test);
        }
        let ty = compared_as(&left.ty, &right.ty);
        let sides = [&left.ty, &right.ty];
        if ty == Type::Any {
            if converts && !self.is_python() {
                return self.loosely_equal(left, right);
            }
            let may_be_equal = |ty: &Type| {
                matches!(ty, Type::Dict(_) | Type::Record(..)) || ty.is_sequence(Sequence::View)
            };
            if !sides.iter().any(|side| {
                is_held(side, &may_be_equal)
                    || converts && is_held(side, &is_bool)
                    || matches!(side, Type::Maybe(..))
            }) {
                return Ok(code::after(
                    left.code,
                    code::after(right.code, boolean(false)),
                ));
            }
        }
        if ty.is_sequence(Sequence::Several)
            && !sides.iter().any(|side| side.is_sequence(Sequence::Several))
        {
            return Ok(code::after(
                left.code,
                code::after(right.code, boolean(false)),
            ));
        }
        if matches!(ty, Type::Maybe(Absent::Either, _))
            && !converts
            && sides.iter().all(|side| matches!(side, Type::Maybe(..)))
        {
            self.absent_name(Absent::Either)?;
        }
        if !ty.is_number() {
            self.check_equality(&ty)?;
        }
        let (left, right) = (self.convert(left, &ty), self.convert(right, &ty));
        // Whether a remainder is 0 does not depend on how its division rounds.
        if let (Some([dividend, divisor]), Some(0)) = (left.as_call("floor_mod"), right.as_int()) {
            return Ok(binary(
                Op::Eq,
                binary(Op::Rem, dividend.clone(), divisor.clone()),
                right,
            ));
        }
        Ok(match (left.as_bool(), right.as_bool()) {
            (_, Some(true)) => left,
            (_, Some(false)) => not(left),
            _ => binary(Op::Eq, left, right),
        })
    }

    /// Refuses a type whose `==` here is not the original's.
    pub fn check_equality(&self, ty: &Type) -> Outcome<()> {
        self.check_no_nan(ty)?;
        match ty {
            Type::List(list) if list.is_unordered => return self.refuse_set_order(),
            Type::List(list)
                if matches!(
                    list.kind,
                    Sequence::Iterator | Sequence::View | Sequence::Several
                ) =>
            {
                return self.misfit("`==`", ty);
            }
            Type::Function(_) | Type::Opaque(..) => return self.refuse_identity(),
            Type::Dict(dict) if dict.kind == crate::types::Mapping::Ordered => {
                return self.misfit("`==`", ty);
            }
            Type::Dict(dict) => self.check_members(dict)?,
            Type::Any => self.check_equality_of_any()?,
            _ if ty.class().is_some() && !self.is_python() => return self.refuse_identity(),
            _ => {}
        }
        ty.parts()
            .into_iter()
            .try_for_each(|part| self.check_equality(part))
    }

    /// Refuses a type whose order here is not the original's.
    pub fn check_order(&self, ty: &Type) -> Outcome<()> {
        self.check_no_nan(ty)?;
        match ty {
            Type::List(list) if list.is_unordered => self.refuse_set_order(),
            Type::List(_) | Type::Tuple(..) if self.is_python() => ty
                .parts()
                .into_iter()
                .try_for_each(|part| self.check_order(part)),
            Type::Never | Type::Bool | Type::Text => Ok(()),
            Type::Any => self.check_order_of_any(),
            _ if ty.is_number() => Ok(()),
            _ => self.misfit("The order", ty),
        }
    }

    pub fn ordered(&mut self, op: Op, left: Value, right: Value) -> Outcome<Code> {
        let is_undefined = |ty: &Type| matches!(ty, Type::Maybe(Absent::Undefined, _));
        if is_undefined(&left.ty) || is_undefined(&right.ty) {
            // Nothing is less or greater than `undefined`.
            let [(first, a), (second, b)] = [(left, "a"), (right, "b")].map(|(side, name)| {
                let name = self.local(name);
                match side.ty {
                    Type::Maybe(Absent::Undefined, held) => {
                        (side.code, Value::new(name, (*held).clone()))
                    }
                    ty => (call("Just", [side.code]), Value::new(name, ty)),
                }
            });
            let params = vec![a.code.clone(), b.code.clone()];
            let test = lambda(params, self.ordered(op, a, b)?);
            return Ok(call("both_are", [test, first, second]));
        }
        if [&left.ty, &right.ty].contains(&&Type::None(Absent::Undefined)) {
            return Ok(code::after(
                left.code,
                code::after(right.code, boolean(false)),
            ));
        }
        let (left, right) = self.null_as_zero(left, right)?;
        let (mut left, mut right) = (self.present(left)?, self.present(right)?);
        match (&left.ty, &right.ty) {
            (Type::Set(..), Type::Set(..)) => return self.subset(op, left, right),
            (Type::Any, _) | (_, Type::Any) => return self.ordered_any(op, left, right),
            // JavaScript compares arrays by their text.
            (Type::List(_), Type::List(_)) if !self.is_python() => {
                return Ok(binary(op, self.text_of(left)?, self.text_of(right)?));
            }
            (a, b) if a.is_number() || b.is_number() => {
                left = self.coerced_number(left, "The order")?;
                right = self.coerced_number(right, "The order")?;
            }
            _ => {}
        }
        if let Some(test) = self.compared_with_float(op, &left, &right) {
            return Ok(test);
        }
        let ty = compared_as(&left.ty, &right.ty);
        if !ty.is_number() {
            self.check_order(&ty)?;
        }
        Ok(binary(
            op,
            self.convert(left, &ty),
            self.convert(right, &ty),
        ))
    }

    fn subset(&mut self, op: Op, left: Value, right: Value) -> Outcome<Code> {
        let ty = common(&left.ty, &right.ty);
        let mut sides = [self.convert(left, &ty), self.convert(right, &ty)];
        if matches!(op, Op::Greater | Op::GreaterEq) {
            sides.reverse();
        }
        let is_strict = matches!(op, Op::Less | Op::Greater);
        Ok(call(
            if is_strict {
                "is_proper_subset"
            } else {
                "set_is_subset"
            },
            sides,
        ))
    }

    /// A value at the type of a collection's elements or keys, and the collection at that type too.
    pub fn beside_items(&mut self, whole: Value, needle: Value) -> Outcome<(Value, Code)> {
        let item = whole
            .ty
            .parts()
            .first()
            .map_or(Type::Never, |item| (*item).clone());
        let needle = match needle.ty {
            Type::Never => return Err(Stop::Pending),
            Type::Bool if item.is_number() && self.is_python() => self.number(needle, "A key")?,
            _ => needle,
        };
        let joined = common(&item, &needle.ty.widened());
        if joined != Type::Any || !self.is_compared_alike(&needle) {
            self.check_equality(&joined)?;
        }
        let mut is_first = true;
        let class = whole.ty.class().unwrap_or(crate::types::Class::PLAIN);
        let ty = whole
            .ty
            .rebuilt(class, &mut |part| match std::mem::take(&mut is_first) {
                true => joined.clone(),
                false => part.clone(),
            });
        Ok((self.converted(whole, &ty), self.convert(needle, &joined)))
    }

    /// `needle in whole`
    pub fn contains(&mut self, whole: Value, needle: Value) -> Outcome<Code> {
        let whole = self.present(whole)?;
        match &whole.ty {
            Type::Any => self.contains_any(whole, needle),
            _ if !self.is_python() => self.has_property(whole, needle),
            Type::Text if needle.ty == Type::Any => self.contains_any(whole, needle),
            Type::Text if self.is_python() => {
                let needle = self.present(needle)?;
                if needle.ty != Type::Text {
                    return self.misfit("`in` a string", &needle.ty);
                }
                Ok(call("str_contains", [whole.code, needle.code]))
            }
            Type::Tuple(..) | Type::Record(..) => {
                let whole = self.opened(whole);
                self.contains(whole, needle)
            }
            Type::List(_) if self.is_python() => self.has_element(whole, needle),
            Type::Set(..) => {
                let (set, needle) = self.beside_items(whole, needle)?;
                Ok(call("set_member", [needle, set.code]))
            }
            Type::Dict(dict) => {
                self.check_members(dict)?;
                let needle = self.key(dict, needle)?;
                let (dict, needle) = self.beside_items(whole, needle)?;
                Ok(call("dict_has", [needle, dict.code]))
            }
            ty => self.misfit("`in`", ty),
        }
    }

    pub fn has_element(&mut self, list: Value, needle: Value) -> Outcome<Code> {
        let (list, needle) = self.beside_items(list, needle)?;
        if let Some(test) = self.in_unbuilt_list(&list, &needle) {
            return Ok(test);
        }
        if !matches!(&list.ty, Type::List(it) if self.is_array(it)) {
            return Ok(call("elem", [needle, list.code]));
        }
        let mut lines = Vec::new();
        let (needle, item) = (self.named(needle, "wanted", &mut lines), self.local("x"));
        let test = lambda(vec![item.clone()], binary(Op::Eq, item, needle));
        Ok(code::block(lines, call("array_any", [test, list.code])))
    }
}
