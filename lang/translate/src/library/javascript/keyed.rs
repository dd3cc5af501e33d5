//! `Map` and `Set`. A `Set` whose order is seen is held as the keys of a dictionary.

use super::arrays::in_order;
use crate::ast::Call;
use crate::code::{self, Code, Line, call, lambda, library};
use crate::emit::{Change, Gives, Items, Outcome, Stop, Translator, Value};
use crate::library::POSITIONS;
use crate::types::{Absent, Dict, Mapping, Mark, Type};

pub(super) fn is_keyed(ty: &Type) -> bool {
    match ty {
        Type::Dict(dict) => dict.kind != Mapping::Plain,
        _ => matches!(ty, Type::Set(..)),
    }
}

impl Translator<'_> {
    pub(super) fn keyed_function(&mut self, name: &str, call: &Call) -> Option<Outcome> {
        matches!(name, "Map" | "Set").then(|| self.construct_keyed(name, call))
    }

    fn construct_keyed(&mut self, name: &str, arguments: &Call) -> Outcome {
        let ([], [source]) = self.arguments(arguments, name, [], [""])?;
        let items = match source.map(|it| self.expr(it)) {
            Some(source) => self.items(source, &format!("`{name}`"))?,
            None => in_order(code::list(Vec::new()), Type::Never),
        };
        if name == "Map" {
            return self.new_dict(Mapping::Map, items);
        }
        self.check_equality(&items.item)?;
        let class = self.class();
        let (code, ty) = if self.classes.has(class, Mark::Open) {
            let code = match items.code == code::list(Vec::new()) {
                true => library("dict_empty"),
                false => call("ordered_set", [items.code]),
            };
            (code, Type::plain_dict(Mapping::Set, items.item, Type::Bool))
        } else {
            let code = call("set_from_list", [items.code]);
            (code, Type::plain_set(items.item))
        };
        Ok(self.adopt(code, ty.rebuilt(class, &mut Type::clone)))
    }

    /// What a loop over a `Map` or a `Set` gets.
    pub fn keyed_items(&mut self, whole: &Value) -> Option<Items> {
        if self.is_python() || !is_keyed(&whole.ty) {
            return None;
        }
        let class = whole.ty.class()?;
        let key = self.element(class, whole.ty.parts()[0]);
        let source = whole.code.as_call("set_from_list");
        let code = match (&whole.ty, source.or(whole.code.as_call("ordered_set"))) {
            (_, Some([items])) => call("unique", [items.clone()]),
            (Type::Dict(dict), _) if dict.kind == Mapping::Map => {
                return Some(self.dict_entries(whole.code.clone(), dict));
            }
            (Type::Dict(_), _) => call("dict_keys", [whole.code.clone()]),
            _ => {
                self.classes.mark(class, Mark::Open);
                call("set_to_list", [whole.code.clone()])
            }
        };
        Some(in_order(code, key))
    }

    pub(super) fn dict_entries(&mut self, code: Code, dict: &Dict) -> Items {
        let parts = [&dict.key, &dict.value].map(|it| self.element(dict.class, it));
        let entry = Type::Tuple(self.class(), parts.into());
        in_order(call("dict_items", [code]), entry)
    }

    /// Refuses `map[key] = value`, which adds no entry.
    pub fn check_properties(&self, ty: &Type) -> Outcome<()> {
        if !self.is_python() && is_keyed(ty) {
            return self.refuse(
                "This sets a property of a `Map` or a `Set`, which is not one of its entries",
                "Use a `Dict`, with `dict_insert` and `dict_lookup`.",
            );
        }
        Ok(())
    }

    pub(super) fn keyed_size(&mut self, receiver: &Value) -> Option<Outcome> {
        is_keyed(&receiver.ty).then(|| self.length(receiver.clone(), "`size`"))
    }

    pub(super) fn keyed_method(
        &mut self,
        receiver: &Value,
        name: &str,
        call: &Call,
    ) -> Option<Outcome> {
        let map = match &receiver.ty {
            Type::Dict(dict) if dict.kind == Mapping::Map => Some(dict),
            ty if is_keyed(ty) => None,
            _ => return None,
        };
        let whole = receiver.clone();
        let items = match (name, map) {
            (POSITIONS, _) => {
                return Some(self.refuse(
                    "This callback changes the `Map` or the `Set` that it goes over",
                    "Values cannot be changed. Make a new one with `dict_map_values` or `dict_filter`.",
                ));
            }
            ("has", _) => return Some(self.keyed_has(whole, call)),
            ("get", Some(dict)) => return Some(self.map_lookup(whole, dict, call)),
            ("keys", Some(dict)) => in_order(
                code::call("dict_keys", [whole.code]),
                self.element(dict.class, &dict.key),
            ),
            ("values", Some(dict)) => in_order(
                code::call("dict_values", [whole.code]),
                self.element(dict.class, &dict.value),
            ),
            ("entries", Some(_)) | ("keys" | "values", None) => self.keyed_items(&whole)?,
            ("entries", None) => {
                let members = self.keyed_items(&whole)?;
                let member = self.local("x");
                let twice = code::tuple(vec![member.clone(), member.clone()]);
                in_order(
                    code::call("map", [lambda(vec![member], twice), members.code]),
                    Type::plain_tuple([members.item.clone(), members.item]),
                )
            }
            _ => return None,
        };
        Some(Ok(self.new_iterator(items.code, items.item)))
    }

    /// The only argument as a key, and the collection at a type that has such keys.
    fn beside_key(&mut self, whole: Value, name: &str, call: &Call) -> Outcome<(Value, Code)> {
        let ([key], []) = self.arguments(call, name, [""], [])?;
        let key = self.expr(key);
        self.beside_items(whole, key)
    }

    fn keyed_has(&mut self, whole: Value, arguments: &Call) -> Outcome {
        let (whole, key) = self.beside_key(whole, "has", arguments)?;
        Ok(Value::new(membership(&whole, key), Type::Bool))
    }

    fn map_lookup(&mut self, map: Value, dict: &Dict, call: &Call) -> Outcome {
        let ([key], []) = self.arguments(call, "get", [""], [])?;
        let key = self.expr(key);
        let (map, key) = self.beside_items(map, key)?;
        let found = code::call("dict_lookup", [key, map.code]);
        Ok(self.optional(found, Absent::Undefined, (*dict.value).clone()))
    }

    pub(super) fn keyed_change(
        &mut self,
        receiver: &Value,
        name: &str,
        call: &Call,
    ) -> Option<Outcome<Change>> {
        if !is_keyed(&receiver.ty) {
            return None;
        }
        let is_map = matches!(&receiver.ty, Type::Dict(it) if it.kind == Mapping::Map);
        let whole = receiver.clone();
        Some(match name {
            "set" if is_map => self.map_store(whole, call),
            "add" if !is_map => self.set_add(whole, call),
            "delete" => self.keyed_delete(whole, call),
            "clear" => {
                let empty = library(by_form(&whole.ty, "set_empty", "dict_empty"));
                let emptied = Value::new(code::after(whole.code, empty), whole.ty);
                Ok(Change::to(emptied, Gives::Nothing))
            }
            _ => return None,
        })
    }

    fn map_store(&mut self, map: Value, call: &Call) -> Outcome<Change> {
        let ([key, value], []) = self.arguments(call, "set", ["", ""], [])?;
        let (key, value) = (self.expr(key), self.expr(value));
        Ok(Change::to(
            self.with_item(map, key, value)?,
            Gives::Receiver,
        ))
    }

    fn set_add(&mut self, set: Value, arguments: &Call) -> Outcome<Change> {
        let ([member], []) = self.arguments(arguments, "add", [""], [])?;
        let member = self.expr(member);
        let set = match set.ty {
            _ if member.ty == Type::Never => return Err(Stop::Pending),
            Type::Set(..) => {
                let (set, member) = self.beside_items(set, member)?;
                Value::new(call("set_insert", [member, set.code]), set.ty)
            }
            _ => self.with_item(set, member, Value::new(code::boolean(true), Type::Bool))?,
        };
        Ok(Change::to(set, Gives::Receiver))
    }

    fn keyed_delete(&mut self, whole: Value, arguments: &Call) -> Outcome<Change> {
        let (mut whole, key) = self.beside_key(whole, "delete", arguments)?;
        let mut lines = Vec::<Line>::new();
        whole.code = self.named(whole.code, "whole", &mut lines);
        let key = self.named(key, "key", &mut lines);
        let was_there = Value::new(membership(&whole, key.clone()), Type::Bool);
        let name = by_form(&whole.ty, "set_delete", "dict_delete");
        Ok(Change {
            lines,
            receiver: Value::new(call(name, [key, whole.code]), whole.ty),
            gives: Gives::Value(was_there),
        })
    }
}

fn by_form(ty: &Type, for_set: &'static str, for_dict: &'static str) -> &'static str {
    match ty {
        Type::Set(..) => for_set,
        _ => for_dict,
    }
}

fn membership(whole: &Value, key: Code) -> Code {
    let name = by_form(&whole.ty, "set_member", "dict_has");
    call(name, [key, whole.code.clone()])
}
