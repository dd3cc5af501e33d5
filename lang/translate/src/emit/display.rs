//! What is printed for a value. It is shown as Synoema shows it, but without the wrappers that a
//! translation adds: an array is shown as a list, and a `Just` as what it holds.

use super::convert::effect_then;
use super::{Outcome, Stop, Translator, Value};
use crate::code::{self, Code, Node, call, lambda};
use crate::types::{Absent, Dict, Mapping, Sequence, Type};

impl Translator<'_> {
    pub fn absent_name(&self, absent: Absent) -> Outcome<&'static str> {
        match absent {
            _ if self.is_python() => Ok("None"),
            Absent::Null => Ok("null"),
            Absent::Undefined => Ok("undefined"),
            Absent::Either => self.refuse(
                "This value may be `null` or `undefined`, which are one value here",
                "Use a `Maybe`, whose missing value is `Nothing`.",
            ),
        }
    }

    /// Code to pass to `print` or `show`.
    pub fn printable(&mut self, value: Value) -> Outcome<Code> {
        if let Some(shown) = self.shown_match(&value) {
            return self.printable(shown?);
        }
        let Value { code, ty } = value;
        match &ty {
            Type::Unset(_) => Err(Stop::Pending),
            Type::None(absent) => Ok(effect_then(code, code::text(self.absent_name(*absent)?))),
            Type::Maybe(absent, held) => {
                let name = code::text(self.absent_name(*absent)?);
                let item = self.local("x");
                let inner = self.printable(Value::new(item.clone(), (**held).clone()))?;
                if inner == item {
                    return Ok(call("show_or", [name, code]));
                }
                let held = call("map_maybe", [lambda(vec![item], inner), code]);
                Ok(call("show_or", [name, held]))
            }
            Type::List(list) if list.is_unordered => self.refuse_set_order(),
            Type::List(list) if !matches!(list.kind, Sequence::Iterator | Sequence::Range) => {
                let linked = self.linked(code, list);
                self.printable_items(linked, &list.item)
            }
            Type::Set(..)
            | Type::Dict(Dict {
                kind: Mapping::Set, ..
            }) if !self.is_python() => {
                let members = self.items(Value::new(code, ty), "Printing")?;
                self.printable_items(members.code, &members.item)
            }
            Type::Set(_, item) if self.is_shown_as_it_is(item) => Ok(code),
            Type::Set(_, item) => {
                let items = self.printable_items(call("set_to_list", [code]), item)?;
                Ok(call("set_from_list", [items]))
            }
            Type::Dict(dict) => {
                let code = match self.is_python() {
                    true => self.in_shown_order(code, dict)?,
                    false => self.in_property_order(code, dict),
                };
                if self.is_shown_as_it_is(&dict.key) && self.is_shown_as_it_is(&dict.value) {
                    return Ok(code);
                }
                if self.is_shown_as_it_is(&dict.key) {
                    let item = self.local("x");
                    let shown = self.printable(Value::new(item.clone(), (*dict.value).clone()))?;
                    return Ok(call("dict_map_values", [lambda(vec![item], shown), code]));
                }
                let entry = Type::plain_tuple([(*dict.key).clone(), (*dict.value).clone()]);
                let items = self.printable_items(call("dict_items", [code]), &entry)?;
                Ok(call("dict_from_list", [items]))
            }
            Type::Tuple(..) | Type::Record(..) if self.is_shown_as_it_is(&ty) => Ok(code),
            Type::Tuple(..) | Type::Record(..) => {
                let (mut lines, mut parts) = (Vec::new(), Vec::new());
                for part in self.take_apart(Value::new(code, ty.clone()), &mut lines) {
                    parts.push(self.printable(part)?);
                }
                let whole = match &ty {
                    Type::Record(_, fields) => {
                        let names = fields.iter().map(|field| field.0.clone());
                        Node::Record(None, names.zip(parts).collect()).into()
                    }
                    _ => code::tuple(parts),
                };
                Ok(code::block(lines, whole))
            }
            Type::Opaque(super::OURS, _) => Ok(code),
            Type::List(_) | Type::Function(_) | Type::Opaque(..) => self.refuse(
                format!("Printing {} gives another text here", ty.describe()),
                "Print the values that it holds, as a list or a string.",
            ),
            _ => Ok(code),
        }
    }

    fn is_shown_as_it_is(&mut self, ty: &Type) -> bool {
        if matches!(ty, Type::Tuple(..) | Type::Record(..)) {
            return ty.parts().iter().all(|part| self.is_shown_as_it_is(part));
        }
        let item = self.local("x");
        self.printable(Value::new(item.clone(), ty.clone()))
            .is_ok_and(|shown| shown == item)
    }

    fn printable_items(&mut self, list: Code, item: &Type) -> Outcome<Code> {
        let mut stop = None;
        let shown = self.map_items(list, &mut |this, code| {
            let shown = this.printable(Value::new(code, item.clone()));
            shown
                .map_err(|found| stop = Some(found))
                .unwrap_or_else(|()| code::unit())
        });
        stop.map_or(Ok(shown), Err)
    }

    pub fn refuse_set_order<T>(&self) -> Outcome<T> {
        self.refuse(
            "This depends on the order of a set, which Python takes from hashes",
            "A `Set` is sorted here. Use `set_to_list` for that order, or `unique` to keep a list's own.",
        )
    }
}
