//! Sets, their methods and their operators.

use super::iteration::{items_of, no_items, only_spread};
use crate::ast::{BinaryOp, Call};
use crate::code::{self, Code, Op, binary, call, int, library};
use crate::emit::{Change, Gives, Outcome, Stop, Translator, Value};
use crate::types::{Sequence, Type, common};

pub(super) fn function(this: &mut Translator, name: &str, given: &Call) -> Option<Outcome> {
    Some(match name {
        "set" | "frozenset" => new(this, name, given),
        "set.union" | "set.intersection" => {
            let sets = only_spread(&given.args)?;
            let operation = combiner(&name["set.".len()..])?;
            items_of(this, sets, name).and_then(|sets| {
                let (all, item) = sets_of(this, sets)?;
                Ok(this.adopt(
                    call("reduce", [library(operation), all]),
                    Type::plain_set(item),
                ))
            })
        }
        _ => return None,
    })
}

fn new(this: &mut Translator, name: &str, given: &Call) -> Outcome {
    let is_named = |global| this.literals.globals.contains(global);
    if name == "frozenset" && is_named("set") && (is_named("isinstance") || is_named("type")) {
        return this.refuse(
            "A `frozenset` in a program that tests types has no translation",
            "There is one `Set`, and it cannot be changed.",
        );
    }
    let items = match this.positional(given, name, 0..=1)? {
        [whole] => items_of(this, whole, name)?,
        _ => no_items(),
    };
    this.new_set(items)
}

fn combiner(method: &str) -> Option<&'static str> {
    Some(match method {
        "union" | "update" => "set_union",
        "intersection" | "intersection_update" => "set_intersect",
        "difference" | "difference_update" => "set_difference",
        "symmetric_difference" | "symmetric_difference_update" => "symmetric_difference",
        _ => return None,
    })
}

/// Anything that can be gone over, as a set.
fn as_set(this: &mut Translator, whole: Value) -> Outcome {
    let whole = this.present(whole)?;
    if matches!(whole.ty, Type::Set(..)) {
        return Ok(whole);
    }
    let items = this.items(whole, "A set")?;
    this.check_equality(&items.item)?;
    Ok(Value::new(
        call("set_from_list", [items.code]),
        Type::plain_set(items.item),
    ))
}

/// A linked list of sets, and the type of their members.
fn sets_of(this: &mut Translator, wholes: crate::emit::Items) -> Outcome<(Code, Type)> {
    let sets = super::iteration::mapped(this, wholes, &mut |this, it| as_set(this, it))?;
    Ok((sets.code, member(&sets.item)))
}

fn member(set: &Type) -> Type {
    set.parts()
        .first()
        .map_or(Type::Never, |item| (*item).clone())
}

/// Two sets with members of one type, and that type.
fn alike(this: &mut Translator, left: Value, right: Value) -> Outcome<([Code; 2], Type)> {
    let (left, right) = (as_set(this, left)?, as_set(this, right)?);
    let item = this.classes.join(&member(&left.ty), &member(&right.ty));
    this.check_equality(&item)?;
    let ty = Type::plain_set(item.clone());
    Ok(([left, right].map(|it| this.convert(it, &ty)), item))
}

/// A set combined with each argument in turn. The result has no class yet.
fn combined(
    this: &mut Translator,
    mut set: Value,
    function: &'static str,
    given: &Call,
) -> Outcome {
    if let Some(others) = only_spread(&given.args) {
        let others = items_of(this, others, "set")?;
        let (others, theirs) = sets_of(this, others)?;
        let ty = Type::plain_set(this.classes.join(&member(&set.ty), &theirs));
        let others = this.convert_each(others, &Type::plain_set(theirs), &ty);
        let first = this.convert(set, &ty);
        return Ok(Value::new(
            call("foldl", [library(function), first, others]),
            ty,
        ));
    }
    set.ty = Type::plain_set(member(&set.ty));
    for other in this.positional(given, "set", 0..=usize::MAX)? {
        let other = this.expr(other);
        let (sides, item) = alike(this, set, other)?;
        set = Value::new(call(function, sides), Type::plain_set(item));
    }
    Ok(set)
}

pub(super) fn method(
    this: &mut Translator,
    set: &Value,
    name: &str,
    given: &Call,
) -> Option<Outcome> {
    if !matches!(set.ty, Type::Set(..)) && !set.ty.is_sequence(Sequence::View) {
        return None;
    }
    let set = set.clone();
    Some(match name {
        "copy" => super::copies::shallow(this, set),
        "issubset" | "issuperset" | "isdisjoint" => relation(this, set, name, given),
        _ => combined(this, set, combiner(name)?, given).map(|new| this.adopt(new.code, new.ty)),
    })
}

fn relation(this: &mut Translator, set: Value, name: &str, given: &Call) -> Outcome {
    let other = this.expr(&this.positional(given, name, 1..=1)?[0]);
    let ([own, other], _) = alike(this, set, other)?;
    let code = match name {
        "issubset" => call("set_is_subset", [own, other]),
        "issuperset" => call("set_is_subset", [other, own]),
        _ => binary(
            Op::Eq,
            call("set_size", [call("set_intersect", [own, other])]),
            int(0),
        ),
    };
    Ok(Value::new(code, Type::Bool))
}

pub(super) fn change(
    this: &mut Translator,
    set: &Value,
    name: &str,
    given: &Call,
) -> Option<Outcome<Change>> {
    let Type::Set(class, _) = &set.ty else {
        return None;
    };
    let new = match name {
        "add" | "discard" | "remove" => with_member(this, set.clone(), name, given),
        "clear" => Ok(Value::new(library("set_empty"), set.ty.clone())),
        "pop" => return Some(pop(this, set.clone())),
        _ => combined(this, set.clone(), combiner(name)?, given),
    };
    Some(new.map(|new| {
        let ty = Type::Set(*class, member(&new.ty).into());
        Change::to(Value::new(new.code, ty), Gives::Nothing)
    }))
}

/// Only a set of one member has a known first.
fn pop(this: &mut Translator, set: Value) -> Outcome<Change> {
    let empty = Value::new(library("set_empty"), set.ty.clone());
    let members = this.items(set, "`pop`")?;
    let only = call("head", [call("in_any_order", [members.code])]);
    Ok(Change::to(
        empty,
        Gives::Value(Value::new(only, members.item)),
    ))
}

fn with_member(this: &mut Translator, set: Value, name: &str, given: &Call) -> Outcome {
    let element = this.expr(&this.positional(given, name, 1..=1)?[0]);
    if element.ty == Type::Never {
        return Err(Stop::Pending);
    }
    let item = this.classes.join(&member(&set.ty), &element.ty.widened());
    this.check_equality(&item)?;
    let (element, ty) = (this.convert(element, &item), Type::plain_set(item));
    let function = match name {
        "add" => "set_insert",
        "discard" => "set_delete",
        _ => "set_remove",
    };
    let code = code::call(function, [element, this.convert(set, &ty)]);
    Ok(Value::new(code, ty))
}

impl Translator<'_> {
    /// `|`, `&`, `-` and their like on sets, dictionaries and counters.
    pub fn set_operator(&mut self, op: BinaryOp, left: Value, right: Value) -> Option<Outcome> {
        let is_set = |ty: &Type| matches!(ty, Type::Set(..)) || ty.is_sequence(Sequence::View);
        let has_view = [&left, &right]
            .iter()
            .any(|it| it.ty.is_sequence(Sequence::View));
        if !has_view && !is_set(&common(&left.ty, &right.ty)) {
            return super::dicts::operator(self, op, left, right);
        }
        let function = match op {
            BinaryOp::BitOr => "set_union",
            BinaryOp::BitAnd => "set_intersect",
            BinaryOp::Sub => "set_difference",
            BinaryOp::BitXor => "symmetric_difference",
            _ => return None,
        };
        let sides = alike(self, left, right);
        Some(sides.map(|(sides, item)| self.adopt(call(function, sides), Type::plain_set(item))))
    }
}
