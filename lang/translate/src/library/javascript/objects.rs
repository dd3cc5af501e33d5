//! Objects, as records and as dictionaries whose keys are text.

use std::collections::BTreeSet;

use super::arrays::{in_order, is_array_type, positions};
use crate::ast::{Call, Expr, ExprKind};
use crate::code::{self, Code, Node, Op, binary, call, int, lambda, library, tuple};
use crate::emit::{Change, Gives, Items, Outcome, Stop, Translator, Value};
use crate::library::KNOWN_PRESENT;
use crate::types::{Class, Dict, Mapping, Mark, Sequence, Type};

/// What every object has from its prototype.
const INHERITED: &[&str] = &[
    "__proto__",
    "constructor",
    "hasOwnProperty",
    "isPrototypeOf",
    "propertyIsEnumerable",
    "toLocaleString",
    "toString",
    "valueOf",
];

/// The first of those that is a word in one of these texts.
pub(crate) fn inherited_key(texts: &BTreeSet<String>) -> Option<&'static str> {
    let is_break = |c: char| !c.is_alphanumeric() && c != '_';
    let mut words = texts.iter().flat_map(|text| text.split(is_break));
    words.find_map(|word| INHERITED.iter().copied().find(|name| *name == word))
}

fn is_object(ty: &Type) -> bool {
    match ty {
        Type::Dict(dict) => dict.kind == Mapping::Plain,
        _ => matches!(ty, Type::Record(..)),
    }
}

/// Whether a dictionary is a literal none of whose keys is a position.
fn has_only_names(dict: &Code) -> bool {
    let is_name = |key: &Code| key.as_text().is_some_and(|it| it.parse::<u64>().is_err());
    let is_named = |entry: &Code| matches!(entry.node(), Node::Tuple(parts) if is_name(&parts[0]));
    let entries = dict.as_call("dict_from_list").map(|args| args[0].node());
    matches!(entries, Some(Node::List(entries)) if entries.iter().all(is_named))
}

impl Translator<'_> {
    pub(super) fn object_function(&mut self, name: &str, call: &Call) -> Option<Outcome> {
        Some(match name {
            "Object.keys" | "Object.values" | "Object.entries" => self.object_members(name, call),
            "Object.fromEntries" => self.object_from_entries(call),
            KNOWN_PRESENT => self.known_present(call.args.first()?),
            "Object.hasOwn" | "Object.prototype.hasOwnProperty.call" => self.object_has(name, call),
            "Object" if call.args.is_empty() => self.dict_literal(&[]),
            "Object.create" if matches!(&call.args[..], [it] if matches!(it.kind, ExprKind::None)) => {
                self.dict_literal(&[])
            }
            _ => return None,
        })
    }

    pub(super) fn object_attribute(&mut self, receiver: &Value, name: &str) -> Option<Outcome> {
        let key = Value::new(code::text(name), Type::Text);
        is_object(&receiver.ty).then(|| self.item(receiver.clone(), key, true))
    }

    pub(super) fn object_method(
        &mut self,
        receiver: &Value,
        name: &str,
        call: &Call,
    ) -> Option<Outcome> {
        let ("hasOwnProperty", [key]) = (name, &call.args[..]) else {
            return None;
        };
        let key = self.expr(key);
        let test = self.has_property(receiver.clone(), key);
        Some(test.map(|test| Value::new(test, Type::Bool)))
    }

    /// A value as the key of an object.
    pub fn property_key(&mut self, key: Value) -> Outcome {
        let is_inherited = |word: &&str| INHERITED.contains(word);
        let inherited = match key.code.as_text() {
            Some(name) => Some(name).filter(is_inherited),
            None if key.ty.is_number() => None,
            // A computed key may be any word of the program's texts.
            None => self.literals.inherited_key,
        };
        if let Some(name) = inherited {
            return self.refuse(
                format!("Every object inherits `{name}`, and no dictionary here does"),
                "Use a `Dict`, which has only the keys that were put in.",
            );
        }
        Ok(Value::new(self.text_of(key)?, Type::Text))
    }

    /// `key in whole`
    pub fn has_property(&mut self, whole: Value, key: Value) -> Outcome<Code> {
        if whole.ty == Type::Any && key.code.as_text() != Some("length") {
            let members = self.members_of_any(whole)?;
            return self.has_property(members, key);
        }
        if is_array_type(&whole.ty) {
            let position = self.position(key, true)?;
            let array = self.without_holes(whole)?;
            let size = self.length(array, "`in`")?.code;
            let test = self.with_named(position, |_, position| {
                let from_start = binary(Op::GreaterEq, position.code.clone(), int(0));
                let before_end = binary(Op::Less, position.code, size);
                Ok(Value::new(
                    binary(Op::And, from_start, before_end),
                    Type::Bool,
                ))
            })?;
            return Ok(test.code);
        }
        if !is_object(&whole.ty) {
            return self.misfit("`in`", &whole.ty);
        }
        let key = self.property_key(key)?.code;
        if let Type::Record(_, fields) = &whole.ty
            && self.record_stays(&whole.ty)
        {
            let names = fields.iter().map(|field| code::text(&field.0)).collect();
            let test = call("elem", [key, code::list(names)]);
            return Ok(code::after(whole.code, test));
        }
        Ok(call("dict_has", [key, self.opened(whole).code]))
    }

    /// Whether the fields of a record differ in type, so that it is no dictionary.
    fn record_stays(&self, ty: &Type) -> bool {
        let open = ty.opened(&Type::Never, &mut crate::types::common);
        open.parts().last() == Some(&&Type::Any)
    }

    fn object_has(&mut self, name: &str, call: &Call) -> Outcome {
        let ([whole, key], []) = self.arguments(call, name, ["", ""], [])?;
        let (whole, key) = (self.operand(whole)?, self.expr(key));
        Ok(Value::new(self.has_property(whole, key)?, Type::Bool))
    }

    /// An object after `delete whole[key]`.
    pub fn without_property(&mut self, whole: Value, key: Value) -> Outcome {
        if !is_object(&whole.ty) {
            return self.misfit("`delete`", &whole.ty);
        }
        if let Type::Record(class, _) = whole.ty {
            self.classes.mark(class, Mark::Open);
        }
        let whole = self.opened(whole);
        let key = self.property_key(key)?.code;
        Ok(Value::new(call("dict_delete", [key, whole.code]), whole.ty))
    }

    /// The keys of an object that are positions come first, from the least.
    pub fn in_property_order(&self, code: Code, dict: &Dict) -> Code {
        if dict.kind != Mapping::Plain || *dict.key == Type::Never || has_only_names(&code) {
            return code;
        }
        call("in_key_order", [code])
    }

    fn object_members(&mut self, name: &str, arguments: &Call) -> Outcome {
        let ([whole], []) = self.arguments(arguments, name, [""], [])?;
        let mut whole = self.operand(whole)?;
        if whole.ty == Type::Any {
            whole = self.members_of_any(whole)?;
        }
        if is_array_type(&whole.ty) || whole.ty == Type::Text {
            let items = self.numbered_members(whole, name)?;
            return Ok(self.new_list(Sequence::List, items));
        }
        if let (Type::Record(_, fields), "Object.keys") = (&whole.ty, name)
            && self.record_stays(&whole.ty)
        {
            let names = fields.iter().map(|field| code::text(&field.0)).collect();
            let names = code::after(whole.code, code::list(names));
            return Ok(self.new_array(names, Type::Text));
        }
        let whole = self.opened(whole);
        let dict = match &whole.ty {
            Type::Dict(dict) if dict.kind == Mapping::Plain => dict,
            ty => return self.misfit(&format!("`{name}`"), ty),
        };
        let ordered = self.in_property_order(whole.code, dict);
        let items = match name {
            "Object.keys" => in_order(call("dict_keys", [ordered]), Type::Text),
            "Object.values" => in_order(
                call("dict_values", [ordered]),
                self.element(dict.class, &dict.value),
            ),
            _ => in_order(
                call("dict_items", [ordered]),
                Type::plain_tuple([Type::Text, self.element(dict.class, &dict.value)]),
            ),
        };
        Ok(self.new_list(Sequence::List, items))
    }

    /// The keys of an array or a string are its positions, as text.
    fn numbered_members(&mut self, whole: Value, name: &str) -> Outcome<Items> {
        let whole = self.without_holes(whole)?;
        if name == "Object.keys" {
            let size = self.length(whole, "`Object.keys`")?.code;
            let keys = call("map", [library("show"), positions(size)]);
            return Ok(in_order(keys, Type::Text));
        }
        let items = self.items(whole, "`Object.values`")?;
        if name == "Object.values" {
            return Ok(items);
        }
        let (position, element) = (self.local("i"), self.local("x"));
        let entry = tuple(vec![call("show", [position.clone()]), element.clone()]);
        let function = lambda(vec![tuple(vec![position, element])], entry);
        let entries = call("map", [function, call("enumerate", [items.code])]);
        Ok(in_order(
            entries,
            Type::plain_tuple([Type::Text, items.item]),
        ))
    }

    fn object_from_entries(&mut self, arguments: &Call) -> Outcome {
        let ([source], []) = self.arguments(arguments, "Object.fromEntries", [""], [])?;
        let source = self.expr(source);
        let items = self.items(source, "`Object.fromEntries`")?;
        if items.item == Type::Never || items.item.parts().first() == Some(&&Type::Text) {
            return self.new_dict(Mapping::Plain, items);
        }
        let name = self.local("entry");
        let entry = self.present(Value::new(name.clone(), items.item))?;
        let key = self.item(entry.clone(), Value::new(int(0), Type::Nat), false)?;
        let value = self.item(entry, Value::new(int(1), Type::Nat), false)?;
        let pair = tuple(vec![self.property_key(key)?.code, value.code]);
        let pairs = call("map", [lambda(vec![name], pair), items.code]);
        let entries = in_order(pairs, Type::plain_tuple([Type::Text, value.ty]));
        self.new_dict(Mapping::Plain, entries)
    }

    /// `Object.assign(object, ...)`, which is called as a method of its first argument.
    pub(super) fn object_assign(&mut self, object: Value, arguments: &Call) -> Outcome<Change> {
        let mut objects = vec![object];
        for source in self.positional(arguments, "Object.assign", 0..=usize::MAX)? {
            objects.push(self.operand(source)?);
        }
        let mut dicts = Vec::new();
        for object in objects {
            if !is_object(&object.ty) {
                return self.misfit("`Object.assign`", &object.ty);
            }
            let mut dict = self.opened(object);
            // Only the first is changed, so the others keep classes of their own.
            if !dicts.is_empty() {
                dict.ty = dict.ty.rebuilt(Class::PLAIN, &mut Type::clone);
            }
            dicts.push(dict);
        }
        let (codes, ty) = self.join_all(dicts);
        let merged = codes
            .into_iter()
            .reduce(|all, more| match all == library("dict_empty") {
                true => more,
                false => call("dict_merge", [all, more]),
            });
        Ok(Change::to(
            Value::new(merged.ok_or(Stop::Pending)?, ty),
            Gives::Receiver,
        ))
    }

    /// A lookup whose key is there. What it finds may still be missing.
    fn known_present(&mut self, lookup: &Expr) -> Outcome {
        let found = self.expr(lookup);
        match found
            .code
            .as_call("dict_lookup")
            .or(found.code.as_call("array_lookup"))
        {
            Some(_) => self.present(found),
            None => Ok(found),
        }
    }

    /// `{...record, field: value}`, where the record has those fields.
    pub fn updated_record(
        &mut self,
        class: Class,
        parts: &[(Option<Value>, Value)],
    ) -> Option<Value> {
        let [(None, base), rest @ ..] = parts else {
            return None;
        };
        let Type::Record(_, fields) = &base.ty else {
            return None;
        };
        let mut fields = fields.to_vec();
        let mut lines = Vec::new();
        let mut values = self.take_apart(base.clone(), &mut lines);
        for (key, value) in rest {
            let name = key.as_ref()?.code.as_text()?;
            let position = fields.iter().position(|field| &*field.0 == name)?;
            fields[position].1 = value.ty.widened();
            values[position] = value.clone();
        }
        let names = fields.iter().map(|field| field.0.clone());
        let record = names.zip(values.into_iter().map(|it| it.code)).collect();
        let code = code::block(lines, Node::Record(None, record).into());
        Some(Value::new(code, Type::Record(class, fields.into())))
    }
}
