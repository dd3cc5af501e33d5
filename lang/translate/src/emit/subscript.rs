//! Elements: reading one, and making the collection that has a new one.

use super::{Outcome, Stop, Translator, Value};
use crate::code::{self, Code, Node, call, lambda, library};
use crate::types::{Absent, Dict, List, Mapping, Mark, Sequence, Type};

/// Makes a new value from an old one.
pub(super) type Edit<'a, 'p> = &'a mut dyn FnMut(&mut Translator<'p>, Value) -> Outcome;

impl<'p> Translator<'p> {
    /// A `Maybe` of values that may themselves be missing.
    pub fn optional(&mut self, code: Code, absent: Absent, held: Type) -> Value {
        let ty = self.classes.join(&Type::None(absent), &held);
        match held {
            Type::Maybe(..) => Value::new(call("from_maybe", [library("Nothing"), code]), ty),
            Type::Never => Value::new(code::after(code, code::unit()), ty),
            Type::Any | Type::None(_) => {
                let missing = self.convert(Value::new(code::unit(), Type::None(absent)), &ty);
                Value::new(call("from_maybe", [missing, code]), ty)
            }
            _ => Value::new(code, ty),
        }
    }

    /// A key as a dictionary takes it. Those of a JavaScript object are text.
    pub fn key(&mut self, dict: &Dict, key: Value) -> Outcome {
        if self.is_python() || dict.kind != Mapping::Plain {
            return Ok(key);
        }
        self.property_key(key)
    }

    /// Whether a position may count from the end.
    fn may_wrap(&self, position: &Value) -> bool {
        self.is_python() && position.ty != Type::Nat
    }

    /// `whole[key]`. Outside a list, JavaScript gives `undefined` if it `may_miss`, and else fails.
    pub fn item(&mut self, whole: Value, key: Value, may_miss: bool) -> Outcome {
        let may_miss = may_miss && !self.is_python();
        match whole.ty.clone() {
            Type::List(_) | Type::Text
                if !self.is_python() && key.code.as_text() == Some("length") =>
            {
                self.length(whole, "`length`")
            }
            Type::List(list) if !matches!(list.kind, Sequence::Iterator | Sequence::View) => {
                let position = self.position(key, may_miss)?;
                self.list_item(whole.code, &list, position, may_miss)
            }
            Type::Text => {
                let position = self.position(key, may_miss)?;
                let name = if may_miss {
                    "char_lookup"
                } else if self.is_python() {
                    "char_at"
                } else {
                    "char_get"
                };
                let code = call(name, [position.code, whole.code]);
                Ok(if may_miss {
                    self.optional(code, Absent::Undefined, Type::Text)
                } else {
                    Value::new(code, Type::Text)
                })
            }
            Type::Tuple(_, parts) => {
                let count = parts.len() as i64;
                let position = key.code.as_int().map(|it| {
                    if it < 0 && self.is_python() {
                        it + count
                    } else {
                        it
                    }
                });
                let Some(position) = position.filter(|it| (0..count).contains(it)) else {
                    let whole = self.opened(self.present_key(whole, &key)?);
                    return self.item(whole, key, may_miss);
                };
                let position = position as usize;
                if count == 2 {
                    let field = Node::Field(whole.code, ["fst", "snd"][position].into());
                    return Ok(Value::new(field.into(), parts[position].clone()));
                }
                let part = self.local("x");
                let mut pattern = vec![code::wildcard(); parts.len()];
                pattern[position] = part.clone();
                let code = code::apply(
                    Node::Lambda(vec![code::tuple(pattern)], part).into(),
                    vec![whole.code],
                );
                Ok(Value::new(code, parts[position].clone()))
            }
            Type::Record(_, fields) => {
                if let Some((name, ty)) = fields
                    .iter()
                    .find(|field| key.code.as_text() == Some(&field.0))
                {
                    return Ok(Value::new(
                        Node::Field(whole.code, name.clone()).into(),
                        ty.clone(),
                    ));
                }
                let whole = self.opened(self.present_key(whole, &key)?);
                self.item(whole, key, may_miss)
            }
            Type::Dict(dict) if !matches!(dict.kind, Mapping::Map | Mapping::Set) => {
                self.dict_item(whole, &dict, key)
            }
            _ => self.item_of_other(whole, key, may_miss),
        }
    }

    /// A collection must not be opened for a key that has no type yet.
    fn present_key(&self, whole: Value, key: &Value) -> Outcome {
        if key.ty == Type::Never {
            Err(Stop::Pending)
        } else {
            Ok(whole)
        }
    }

    fn list_item(&mut self, code: Code, list: &List, position: Value, may_miss: bool) -> Outcome {
        let item = self.element(list.class, &list.item);
        if list.kind == Sequence::Range
            && let Some([start, stop, step]) = self.linked(code.clone(), list).as_long_range()
        {
            return Ok(Value::new(
                call("range_at", [start, stop, step, position.code]),
                item,
            ));
        }
        let is_linked = !self.is_array(list) && !list.is_unordered && !may_miss;
        let code = match position.code.as_int() {
            Some(0) if is_linked => call("head", [code]),
            Some(1..8) if is_linked => call("index", [position.code, code]),
            Some(-1) if is_linked && self.is_python() && !self.frame.is_repeated => {
                call("last", [code])
            }
            _ if may_miss => {
                let found = call("array_lookup", [position.code, self.array(code, list)?]);
                return Ok(self.optional(found, Absent::Undefined, item));
            }
            _ if self.may_wrap(&position) => {
                call("array_at", [position.code, self.array(code, list)?])
            }
            _ => call("array_get", [position.code, self.array(code, list)?]),
        };
        Ok(Value::new(code, item))
    }

    pub fn dict_item(&mut self, whole: Value, dict: &Dict, key: Value) -> Outcome {
        let key = self.key(dict, key)?;
        let (whole, key) = self.beside_items(whole, key)?;
        if !self.is_python() {
            let found = call("dict_lookup", [key, whole.code]);
            return Ok(self.optional(found, Absent::Undefined, (*dict.value).clone()));
        }
        let Some(default) = self.default_value(dict.kind) else {
            return Ok(Value::new(
                call("dict_at", [key, whole.code]),
                self.element(dict.class, &dict.value),
            ));
        };
        if dict.kind != Mapping::Counter {
            self.classes.mark(dict.class, Mark::HasStrayKeys);
        }
        let (code, dict) = self.widened_dict(whole, &Type::Never, &default.ty)?;
        let default = self.convert(default, &dict.value);
        Ok(Value::new(
            call("dict_get", [key, default, code]),
            (*dict.value).clone(),
        ))
    }

    /// A dictionary that can also hold such keys and values, and its type.
    pub fn widened_dict(
        &mut self,
        whole: Value,
        key: &Type,
        value: &Type,
    ) -> Outcome<(Code, Dict)> {
        let Type::Dict(old) = &whole.ty else {
            return self.misfit("Adding a key", &whole.ty);
        };
        self.check_storable(value)?;
        let dict = Dict {
            key: self.classes.join(&old.key, &key.widened()).into(),
            value: self.classes.join(&old.value, &value.widened()).into(),
            ..*old
        };
        self.check_equality(&dict.key)?;
        Ok((self.convert(whole, &Type::Dict(dict.clone())), dict))
    }

    /// The collection after `whole[key] = value`.
    pub fn with_item(&mut self, whole: Value, key: Value, value: Value) -> Outcome {
        if key.ty == Type::Never || value.ty == Type::Never {
            return Err(Stop::Pending);
        }
        match whole.ty.clone() {
            // JavaScript ignores an assignment to a character.
            Type::Text if !self.is_python() => {
                let code = code::after(key.code, code::after(value.code, whole.code));
                Ok(Value::new(code, Type::Text))
            }
            Type::List(_) | Type::Tuple(..) if !self.is_python() => {
                self.array_with_property(whole, key, value)
            }
            Type::List(_) | Type::Tuple(..) => {
                let position = self.whole(key, "A position")?;
                let (array, ty) = self.widened_array(whole, &value.ty)?;
                let value = self.convert(value, ty.parts()[0]);
                let name = match self.may_wrap(&position) {
                    true => "array_put",
                    false => "array_set",
                };
                self.check_positions(&ty)?;
                Ok(Value::new(call(name, [position.code, value, array]), ty))
            }
            Type::Record(class, fields)
                if fields.iter().any(|it| key.code.as_text() == Some(&it.0)) =>
            {
                let mut fields = fields.to_vec();
                let position = fields
                    .iter()
                    .position(|it| key.code.as_text() == Some(&it.0))
                    .unwrap_or(0);
                let (name, old) = fields[position].clone();
                fields[position].1 = self.classes.join(&old, &value.ty.widened());
                let value = self.convert(value, &fields[position].1);
                let ty = Type::Record(class, fields.into());
                let base = self.convert(whole, &ty);
                Ok(Value::new(
                    Node::Record(Some(base), vec![(name, value)]).into(),
                    ty,
                ))
            }
            Type::Record(class, _) => {
                if let Some(record) = self.with_new_field(&whole, &key, &value) {
                    return Ok(record);
                }
                self.classes.mark(class, Mark::Open);
                let whole = self.opened(whole);
                self.with_item(whole, key, value)
            }
            Type::Dict(dict) => {
                let key = self.key(&dict, key)?;
                let (code, dict) = self.widened_dict(whole, &key.ty, &value.ty)?;
                let args = [
                    self.convert(key, &dict.key),
                    self.convert(value, &dict.value),
                    code,
                ];
                Ok(Value::new(call("dict_insert", args), Type::Dict(dict)))
            }
            ty => self.misfit("Changing an element", &ty),
        }
    }

    fn check_positions(&self, ty: &Type) -> Outcome<()> {
        match ty {
            Type::List(list) if list.is_unordered => self.refuse_set_order(),
            _ => Ok(()),
        }
    }

    /// The collection after an edit of `whole[key]`. It lets go of the element meanwhile, so that a
    /// nested array changes in place.
    pub(super) fn with_edited_item(
        &mut self,
        whole: Value,
        key: Value,
        edit: Edit<'_, 'p>,
    ) -> Outcome {
        if key.ty == Type::Never {
            return Err(Stop::Pending);
        }
        let (old, class, kind) = match &whole.ty {
            Type::List(list) => (&list.item, list.class, None),
            Type::Dict(dict) => (&dict.value, dict.class, Some(dict.kind)),
            _ => return self.with_replaced_item(whole, key, edit),
        };
        // JavaScript also updates an element that is missing.
        let may_miss = self.options.is_lenient && !old.has(&|it| it.class().is_some());
        let is_length = kind.is_none() && key.code.as_text() == Some("length");
        if !self.is_python() && (may_miss || is_length) {
            return self.with_replaced_item(whole, key, edit);
        }
        let default = kind.and_then(|kind| self.default_value(kind));
        let old = self
            .classes
            .join(old, default.as_ref().map_or(&Type::Never, |it| &it.ty));
        let old = Value::new(code::unit(), self.element(class, &old));
        let name = if old.ty.class().is_some() {
            "inner"
        } else {
            "x"
        };
        let item = self.local(name);
        let (first, new) = self.accumulate(old, |this, ty| {
            edit(this, Value::new(item.clone(), ty.clone()))
        })?;
        let function = lambda(vec![item], new);
        let Type::Dict(dict) = whole.ty.clone() else {
            let position = self.position(key, false)?;
            let (array, ty) = self.widened_array(whole, &first.ty)?;
            self.check_positions(&ty)?;
            let name = if self.may_wrap(&position) {
                "array_change"
            } else {
                "array_update"
            };
            return Ok(Value::new(call(name, [position.code, function, array]), ty));
        };
        let key = self.key(&dict, key)?;
        let (code, dict) = self.widened_dict(whole, &key.ty, &first.ty)?;
        let key = self.convert(key, &dict.key);
        let code = match default {
            Some(default) => call(
                "dict_upsert",
                [key, self.convert(default, &dict.value), function, code],
            ),
            None => call("dict_change", [key, function, code]),
        };
        Ok(Value::new(code, Type::Dict(dict)))
    }

    /// The same by reading and replacing, for records and tuples.
    fn with_replaced_item(&mut self, whole: Value, key: Value, edit: Edit<'_, 'p>) -> Outcome {
        self.with_named(whole, |this, whole| {
            this.with_named(key, |this, key| {
                let old = this.item(whole.clone(), key.clone(), this.options.is_lenient)?;
                let new = edit(this, old)?;
                let (Type::Tuple(class, _), Some(position @ 0..)) = (&whole.ty, key.code.as_int())
                else {
                    return this.with_item(whole, key, new);
                };
                let (class, mut lines) = (*class, Vec::new());
                let mut parts = this.take_apart(whole, &mut lines);
                if let Some(part) = parts.get_mut(position as usize) {
                    *part = new;
                }
                let ty = Type::Tuple(class, parts.iter().map(|it| it.ty.clone()).collect());
                let code = code::tuple(parts.into_iter().map(|it| it.code).collect());
                Ok(Value::new(code::block(lines, code), ty))
            })
        })
    }
}
