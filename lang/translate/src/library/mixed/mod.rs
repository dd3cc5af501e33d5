//! Values that have one type here and another there, and the tests that tell which.
//!
//! All of them are held as the one helper type `Value`. The walk notes which kinds of value the
//! program puts into it, so an operation needs to allow only for those. This file puts values in
//! and takes them out.

mod dispatch;
mod kinds;
mod narrowing;
mod numbers;
mod operations;
mod parts;
mod type_tests;

use std::cell::Cell;
use std::collections::BTreeSet;
use std::rc::Rc;

use crate::code::{self, Code, Node, Op, binary, call, library};
use crate::emit::{Outcome, Stop, Translator, Value, effect_then};
use crate::types::{Absent, Class, Mapping, Mark, Sequence, Type};
use kinds::*;

pub(crate) use narrowing::Facts;
pub(crate) use numbers::is_small;
pub(crate) use type_tests::is_python_type;

/// What the program does with `Value`.
#[derive(Default)]
pub(crate) struct Boxes {
    kinds: Kinds,
    /// A `Mixed` was put in as a float, so a float in there may be an integer.
    is_blurred: bool,
    /// A `Counter` or its like was put in as a plain dictionary, which is good only for showing.
    has_special_dict: bool,
    is_compared: Cell<bool>,
    /// That of every collection that is taken out.
    class: Option<Class>,
    /// Classes that nothing else holds while they are put in.
    pub unshared: BTreeSet<Class>,
    /// The fields of each record that is written, in their order.
    records: Vec<Vec<Rc<str>>>,
}

impl Translator<'_> {
    /// The helper that brings Python's equality and order, if those by structure would differ.
    pub fn comparison_helper(&self) -> Option<&'static str> {
        let has_equal_kinds = (self.boxes.kinds & NUMBER).count_ones() > 1;
        if self.is_python() && has_equal_kinds && self.boxes.is_compared.get() {
            return Some("value_rank");
        }
        None
    }

    /// Whether a record may have these fields. All that have the same are shown in one order.
    pub fn claim_field_order(&mut self, fields: Vec<Rc<str>>) -> bool {
        let is_same = |known: &&Vec<Rc<str>>| {
            known.len() == fields.len() && known.iter().all(|it| fields.contains(it))
        };
        if let Some(known) = self.boxes.records.iter().find(is_same) {
            return *known == fields;
        }
        self.boxes.records.push(fields);
        true
    }

    fn note_boxed(&mut self, kinds: Kinds) {
        self.classes.is_changed |= !is_within(kinds, self.boxes.kinds);
        self.boxes.kinds |= kinds;
    }

    /// A value as the helper type `Value`.
    pub fn boxed(&mut self, value: Value) -> Outcome<Code> {
        let Value { code, ty } = value;
        if let Some(class) = ty.class()
            && !self.boxes.unshared.contains(&self.classes.root(class))
        {
            self.classes.mark(class, Mark::Boxed);
        }
        let (kind, variant, held) = match &ty {
            Type::Never | Type::Any => return Ok(code),
            Type::None(absent) => return Ok(effect_then(code, self.boxed_absent(*absent)?)),
            Type::Maybe(absent, held) => {
                let missing = self.boxed_absent(*absent)?;
                if let Some([known]) = code.as_call("Just") {
                    return Ok(
                        self.convert(Value::new(known.clone(), (**held).clone()), &Type::Any)
                    );
                }
                if code == library("Nothing") {
                    return Ok(missing);
                }
                let function = self.converter(held, &Type::Any);
                let found = call("map_maybe", [function, code]);
                return Ok(call("from_maybe", [missing, found]));
            }
            Type::Bool => (BOOL, "VBool", code),
            Type::Nat | Type::Int => (INT, "VInt", code),
            Type::Big => (BIG, "VBig", code),
            // JavaScript has one kind of number, so equal ones must get one variant.
            Type::Float | Type::Mixed if !self.is_python() => match code.node() {
                Node::Float(known) if known.fract() != 0.0 => (FLOAT, "VFloat", code),
                _ => (INT | FLOAT, "number_value", code),
            },
            Type::Float => (FLOAT, "VFloat", code),
            Type::Mixed => {
                self.classes.is_changed |= !self.boxes.is_blurred;
                self.boxes.is_blurred = true;
                (FLOAT, "VFloat", code)
            }
            Type::Text => (TEXT, "VText", code),
            _ => self.boxed_collection(Value::new(code, ty))?,
        };
        self.note_boxed(kind);
        Ok(call(variant, [held]))
    }

    fn boxed_absent(&mut self, absent: Absent) -> Outcome<Code> {
        self.absent_name(absent)?;
        self.note_boxed(of_absent(absent));
        Ok(self.absent_variant(of_absent(absent)))
    }

    fn absent_variant(&self, kind: Kinds) -> Code {
        library(match kind {
            _ if self.is_python() => "VNone",
            NULL => "VNull",
            _ => "VUndefined",
        })
    }

    fn boxed_collection(&mut self, mut value: Value) -> Outcome<(Kinds, &'static str, Code)> {
        let mut kind = self.possible(&value);
        if kind == SPECIAL_DICT && self.is_python() {
            self.classes.is_changed |= !self.boxes.has_special_dict;
            self.boxes.has_special_dict = true;
            kind = DICT;
        }
        let variant = match kind {
            LIST => "VList",
            TUPLE => "VTuple",
            SET if self.is_python() => "VSet",
            DICT if self.is_python() => "VDict",
            DICT => "VObject",
            _ => return self.misfit("Mixing other types with the type", &value.ty),
        };
        let is_absent = |ty: &Type| matches!(ty, Type::None(_) | Type::Maybe(..) | Type::Any);
        match &value.ty {
            Type::List(list) if list.is_unordered => return self.refuse_set_order(),
            Type::List(list)
                if self.classes.has(list.class, Mark::Holes) && list.item.has(&is_absent) =>
            {
                return self.misfit("A hole in an array", &Type::Any);
            }
            Type::Dict(dict) if !self.is_python() => {
                value.code = self.in_property_order(value.code, dict)
            }
            Type::Dict(dict) => value.code = self.in_shown_order(value.code, dict)?,
            _ => {}
        }
        // The order of a set's members and the equality of keys are those of `Value`.
        let may_be_number = |ty: &Type| ty.is_number() || matches!(ty, Type::Bool | Type::Any);
        if matches!(value.ty, Type::Set(..) | Type::Dict(_))
            && value.ty.parts()[0].has(&may_be_number)
        {
            self.boxes.is_compared.set(true);
        }
        let held = self.held_type(kind);
        Ok((kind, variant, self.convert(value, &held)))
    }

    /// The type of what a variant for a collection holds.
    fn held_type(&self, kind: Kinds) -> Type {
        match kind {
            LIST => Type::plain_list(Type::Any),
            TUPLE => Type::plain(Sequence::Tuple, Type::Any),
            SET => Type::plain_set(Type::Any),
            DICT if self.is_python() => Type::plain_dict(Mapping::Plain, Type::Any, Type::Any),
            DICT => Type::plain_dict(Mapping::Plain, Type::Text, Type::Any),
            _ => Type::plain(Sequence::Several, Type::Any),
        }
    }

    /// The kinds that a value may have at this place.
    fn possible(&self, value: &Value) -> Kinds {
        if value.ty != Type::Any {
            return of_type(&value.ty, self.program.language);
        }
        match value.code.node() {
            Node::Local(var) => self.boxes.kinds & self.frame.env.facts.about(*var),
            _ => self.boxes.kinds,
        }
    }

    /// Refuses to tell integers from floats where a float may stand for either.
    fn check_told_apart(&self, value: &Value, kinds: Kinds) -> Outcome<()> {
        let is_blurred = self.boxes.is_blurred && self.possible(value) & FLOAT != 0;
        if value.ty == Type::Any && is_blurred && (kinds & INT == 0) != (kinds & FLOAT == 0) {
            return self.misfit("The type", &Type::Mixed);
        }
        Ok(())
    }

    fn check_plain_dicts(&self, kinds: Kinds) -> Outcome<()> {
        if kinds & DICT != 0 && self.boxes.has_special_dict {
            return self.refuse(
                "A dictionary from `collections` is among the several types of this value",
                "Use one `Dict` throughout, and give defaults to `dict_get` and `dict_upsert`.",
            );
        }
        Ok(())
    }

    /// A `Value` as the one type that holds these kinds. Any other fails the run.
    fn unboxed_scalar(&self, value: Value, kinds: Kinds) -> Outcome {
        self.check_told_apart(&value, kinds)?;
        let kinds = kinds & self.possible(&value);
        let (helper, ty) = match kinds {
            BOOL => ("bool_in", Type::Bool),
            INT => ("int_in", Type::Int),
            FLOAT if !self.boxes.is_blurred => ("float_in", Type::Float),
            TEXT => ("text_in", Type::Text),
            _ if kinds == 0 || !is_within(kinds, NUMBER) => {
                return self.misfit("This use", &Type::Any);
            }
            _ if kinds & FLOAT != 0 => ("number_in", Type::Mixed),
            _ if kinds & BIG != 0 => ("big_in", Type::Big),
            _ => ("whole_in", Type::Int),
        };
        Ok(Value::new(call(helper, [value.code]), ty))
    }

    /// The same for any kinds. A value of another type than `Any` stays as it is.
    fn unboxed(&mut self, value: Value, kinds: Kinds) -> Outcome {
        if value.ty != Type::Any {
            return Ok(value);
        }
        let kind = kinds & self.possible(&value);
        self.check_plain_dicts(kind)?;
        let helper = match kind {
            NULL | UNDEFINED => {
                let absent = if kind == NULL {
                    Absent::Null
                } else {
                    Absent::Undefined
                };
                return Ok(Value::new(
                    code::after(value.code, code::unit()),
                    Type::None(absent),
                ));
            }
            LIST => "list_in",
            TUPLE => "tuple_in",
            SEQUENCE => "items_in",
            SET => "set_in",
            DICT => "dict_in",
            _ => return self.unboxed_scalar(value, kinds),
        };
        Ok(self.taken_out(call(helper, [value.code]), kind))
    }

    /// Makes what a variant for a collection holds a value of the program.
    fn taken_out(&mut self, code: Code, kind: Kinds) -> Value {
        let class = *self.boxes.class.get_or_insert_with(|| self.classes.add());
        self.classes.mark(class, Mark::Unboxed);
        let held = self.held_type(kind);
        let own = held.rebuilt(class, &mut Type::clone);
        self.converted(Value::new(code, held), &own)
    }

    /// Whether a value of any type has one of these kinds.
    fn has_kind(&mut self, value: Value, kinds: Kinds) -> Outcome<Code> {
        const TESTS: &[(Kinds, &str)] = &[
            (INT | BIG, "is_vint"),
            (FLOAT, "is_vfloat"),
            (BOOL, "is_vbool"),
            (TEXT, "is_vtext"),
            (LIST, "is_vlist"),
            (TUPLE, "is_vtuple"),
            (SET, "is_vset"),
            (DICT, "is_vdict"),
        ];
        self.check_told_apart(&value, kinds)?;
        let possible = self.possible(&value);
        if value.ty == Type::Any && kinds & SPECIAL_DICT == 0 {
            self.check_plain_dicts(possible & kinds)?;
        }
        let wanted = possible & kinds;
        match &value.ty {
            Type::Never => return Err(Stop::Pending),
            _ if wanted == 0 => return Ok(code::decided(value.code, false)),
            _ if wanted == possible => return Ok(code::decided(value.code, true)),
            Type::Maybe(absent, _) if wanted == of_absent(*absent) => {
                return Ok(binary(Op::Eq, value.code, library("Nothing")));
            }
            Type::Maybe(_, held) if wanted == of_type(held, self.program.language) => {
                return Ok(binary(Op::NotEq, value.code, library("Nothing")));
            }
            Type::Any => {}
            ty => return self.misfit("The type", ty),
        }
        let mut lines = Vec::new();
        let code = match wanted.count_ones() {
            1 => value.code,
            _ => self.named(value.code, "value", &mut lines),
        };
        let mut test = code::boolean(false);
        for absent in [NULL, UNDEFINED].into_iter().filter(|it| it & wanted != 0) {
            let is_absent = binary(Op::Eq, code.clone(), self.absent_variant(absent));
            test = binary(Op::Or, test, is_absent);
        }
        for (_, helper) in TESTS.iter().filter(|it| it.0 & wanted != 0) {
            test = binary(Op::Or, test, call(helper, [code.clone()]));
        }
        Ok(code::block(lines, test))
    }
}
