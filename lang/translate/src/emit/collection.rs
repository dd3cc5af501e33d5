//! Making collections, and going over them.
//!
//! A list is a linked one until something reads or changes one of its class by position.

use super::{Outcome, Translator, Value};
use crate::ast::BinaryOp;
use crate::code::{self, Code, Node, Op, binary, call};
use crate::types::{Class, Dict, List, Mapping, Mark, Sequence, Type, common};

/// The elements of anything that a loop can go over.
pub(crate) struct Items {
    /// A linked list.
    pub code: Code,
    pub item: Type,
    /// They come from a Python set, so a use that shows their order has no translation.
    pub is_unordered: bool,
}

impl Translator<'_> {
    /// The type of an element that is read from a collection.
    pub fn element(&mut self, class: Class, item: &Type) -> Type {
        if *item == Type::Never {
            self.unfilled.push(class);
        }
        item.clone()
    }

    /// A new list, from the code of a linked one.
    pub fn new_list(&mut self, kind: Sequence, items: Items) -> Value {
        let list = List {
            class: Class::PLAIN,
            item: items.item.widened().into(),
            kind,
            is_unordered: items.is_unordered,
        };
        self.adopt(items.code, Type::List(list))
    }

    /// A tuple as a list, or a record as a dictionary. Others stay as they are. Where nothing is
    /// lost by it, all of its class are made so from the start.
    pub fn opened(&mut self, value: Value) -> Value {
        let (Type::Tuple(class, _) | Type::Record(class, _)) = value.ty else {
            return value;
        };
        let mut ty = value
            .ty
            .opened(&Type::Never, &mut |a, b| self.classes.join(a, b));
        if let (Type::List(list), false) = (&mut ty, self.is_python()) {
            list.kind = Sequence::List;
        }
        let is_uniform = ty.parts().last().is_some_and(|item| **item != Type::Any);
        if is_uniform {
            self.classes.mark(class, Mark::Open);
        }
        self.converted(value, &ty)
    }

    /// In any order, if they come from a set. `operation` is for the refusal, such as "`sum`".
    pub fn items(&mut self, whole: Value, operation: &str) -> Outcome<Items> {
        let whole = self.present(whole)?;
        if let Some(items) = self.keyed_items(&whole) {
            return Ok(items);
        }
        let Value { code, ty } = self.opened(whole);
        let (code, item, is_unordered) = match &ty {
            Type::List(list) => (
                self.linked(code, list),
                self.element(list.class, &list.item),
                list.is_unordered,
            ),
            Type::Text => (call("str_split", [code, code::text("")]), Type::Text, false),
            Type::Set(class, item) => (
                call("set_to_list", [code]),
                self.element(*class, item),
                true,
            ),
            Type::Dict(dict) if self.is_python() => {
                self.check_members(dict)?;
                (
                    call("dict_keys", [code]),
                    self.element(dict.class, &dict.key),
                    self.classes.has(dict.class, Mark::Unordered),
                )
            }
            _ => return self.items_of_other(Value::new(code, ty), operation),
        };
        Ok(Items {
            code,
            item,
            is_unordered,
        })
    }

    /// For a use that shows their order.
    pub fn ordered_items(&mut self, whole: Value, operation: &str) -> Outcome<Items> {
        let items = self.items(whole, operation)?;
        if items.is_unordered {
            return self.refuse_set_order();
        }
        Ok(items)
    }

    /// The code of a list as an array, which all of its class then are.
    pub fn array(&mut self, code: Code, list: &List) -> Outcome<Code> {
        if list.is_unordered {
            return self.refuse_set_order();
        }
        self.classes.mark(list.class, Mark::Array);
        Ok(if self.is_array(list) {
            code
        } else {
            call("array_from_list", [code])
        })
    }

    pub fn length(&mut self, whole: Value, operation: &str) -> Outcome {
        let Value { code, ty } = self.present(whole)?;
        let code = match &ty {
            Type::Text => call("length", [code]),
            Type::List(list) if list.kind != Sequence::Iterator => {
                // A linked list would be counted again at each turn.
                if self.frame.is_repeated && !list.is_unordered {
                    self.classes.mark(list.class, Mark::Array);
                }
                call(
                    if self.is_array(list) {
                        "array_len"
                    } else {
                        "length"
                    },
                    [code],
                )
            }
            Type::Tuple(..) | Type::Record(..) => {
                let whole = self.opened(Value::new(code, ty));
                return self.length(whole, operation);
            }
            Type::Set(..) => call("set_size", [code]),
            Type::Dict(dict) => {
                self.check_members(dict)?;
                call("dict_size", [code])
            }
            Type::Any => return self.length_of_any(Value::new(code, ty), operation),
            _ => return self.misfit(operation, &ty),
        };
        Ok(Value::new(code, Type::Nat))
    }

    /// Refuses to show a dictionary's keys in their order, if either is not known.
    pub fn check_keys(&self, dict: &Dict) -> Outcome<()> {
        if self.classes.has(dict.class, Mark::Unordered) {
            return self.refuse_set_order();
        }
        self.check_members(dict)
    }

    /// Refuses to show which keys a `defaultdict` has, if reading it may have added some.
    pub fn check_members(&self, dict: &Dict) -> Outcome<()> {
        if self.classes.has(dict.class, Mark::HasStrayKeys) {
            return self.refuse(
                "This looks at the keys of a `defaultdict`, to which reading has added some",
                "Reading a `Dict` adds nothing. Use `dict_get` with a default, and `dict_upsert` to add.",
            );
        }
        Ok(())
    }

    /// An iterator in a collection could be read twice unseen.
    pub fn check_storable(&self, ty: &Type) -> Outcome<()> {
        if ty.has(&|part| part.is_sequence(Sequence::Iterator)) {
            return self.misfit("A collection", ty);
        }
        Ok(())
    }

    pub fn new_set(&mut self, mut items: Items) -> Outcome {
        self.check_equality(&items.item)?;
        // Of `1` and `True`, Python keeps the first.
        if items.item.has(&|it| *it == Type::Any) && self.comparison_helper().is_some() {
            items.code = call("reverse", [items.code]);
        }
        Ok(self.adopt(
            call("set_from_list", [items.code]),
            Type::plain_set(items.item),
        ))
    }

    /// A new dictionary, from items that are pairs.
    pub fn new_dict(&mut self, kind: Mapping, entries: Items) -> Outcome {
        // Of equal keys the last counts, so each must be an element's own.
        let has_own_keys = match entries.code.node() {
            Node::Comprehension(pair, clauses) => {
                let mut patterns = clauses.iter().filter_map(|it| it.0.as_ref());
                patterns.next() == pair.parts().first() && patterns.next().is_none()
            }
            _ => entries.code.as_call("count_by").is_some(),
        };
        if entries.is_unordered && !has_own_keys {
            return self.refuse_set_order();
        }
        let (code, key, value) = match &entries.item {
            Type::Never => (entries.code, Type::Never, Type::Never),
            Type::Tuple(_, parts) if parts.len() == 2 => {
                (entries.code, parts[0].clone(), parts[1].clone())
            }
            Type::List(list) => {
                let pairs = self.map_items(entries.code, &mut |this, it| {
                    call("as_pair", [this.linked(it, list)])
                });
                (pairs, (*list.item).clone(), (*list.item).clone())
            }
            other => return self.misfit("A dictionary's entry", other),
        };
        self.check_equality(&key)?;
        let dict = self.adopt(
            call("dict_from_list", [code]),
            Type::plain_dict(kind, key, value),
        );
        if let (true, Some(class)) = (entries.is_unordered, dict.ty.class()) {
            self.classes.mark(class, Mark::Unordered);
        }
        Ok(dict)
    }

    /// Python's operators on what is not a number.
    pub(super) fn collection_operator(
        &mut self,
        op: BinaryOp,
        left: &Value,
        right: &Value,
    ) -> Option<Outcome> {
        let is_sequence = |ty: &Type| matches!(ty, Type::List(_) | Type::Tuple(..));
        let is_repeatable = |ty: &Type| is_sequence(ty) || *ty == Type::Text;
        let (left, right) = (left.clone(), right.clone());
        match op {
            BinaryOp::Add if is_sequence(&left.ty) && is_sequence(&right.ty) => {
                Some(self.concatenation(left, right))
            }
            BinaryOp::Mul if is_repeatable(&left.ty) => Some(self.repetition(left, right)),
            BinaryOp::Mul if is_repeatable(&right.ty) => Some(self.repetition(right, left)),
            _ => self.set_operator(op, left, right),
        }
    }

    pub fn concatenation(&mut self, left: Value, right: Value) -> Outcome {
        let (left, right) = (self.opened(left), self.opened(right));
        let Type::List(List { kind, .. }) = common(&left.ty, &right.ty) else {
            return self.misfit("`+`", &right.ty);
        };
        let (left, right) = (self.items(left, "`+`")?, self.items(right, "`+`")?);
        let item = self.classes.join(&left.item, &right.item);
        let first = self.convert_each(left.code, &left.item, &item);
        let second = self.convert_each(right.code, &right.item, &item);
        let items = Items {
            code: binary(Op::Concat, first, second),
            item,
            is_unordered: left.is_unordered || right.is_unordered,
        };
        Ok(self.new_list(kind, items))
    }

    fn repetition(&mut self, whole: Value, count: Value) -> Outcome {
        let count = self.whole(count, "`*`")?.code;
        let whole = self.opened(whole);
        let Type::List(List { kind, .. }) = whole.ty else {
            return Ok(Value::new(
                call("str_repeat", [count, whole.code]),
                Type::Text,
            ));
        };
        let mut items = self.items(whole, "`*`")?;
        items.code = match items.code.node() {
            Node::List(only) if only.len() == 1 => call("replicate", [count, only[0].clone()]),
            _ => call("concat", [call("replicate", [count, items.code.clone()])]),
        };
        Ok(self.new_list(kind, items))
    }

    /// A list with more elements at its end, in time that only they count for.
    pub fn extended(&mut self, list: Value, more: Items) -> Outcome {
        let (array, ty) = self.widened_array(list, &more.item)?;
        let Type::List(mut list) = ty else {
            return Err(super::Stop::Pending);
        };
        let added = self.convert_each(more.code, &more.item, &list.item);
        list.is_unordered |= more.is_unordered;
        let code = match added.node() {
            Node::List(only) if only.len() == 1 => call("array_push", [only[0].clone(), array]),
            _ => call("array_append", [array, call("array_from_list", [added])]),
        };
        Ok(Value::new(code, Type::List(list)))
    }

    /// A list as an array that can also hold values of type `item`, and that array's type.
    pub fn widened_array(&mut self, list: Value, item: &Type) -> Outcome<(Code, Type)> {
        self.check_storable(item)?;
        let list = self.opened(list);
        let Type::List(old) = &list.ty else {
            return self.misfit("Adding an element", &list.ty);
        };
        let new = List {
            item: self.classes.join(&old.item, &item.widened()).into(),
            is_unordered: false,
            ..*old
        };
        let ty = Type::List(List {
            is_unordered: old.is_unordered,
            ..new.clone()
        });
        let code = self.convert(list, &ty);
        Ok((self.array(code, &new)?, ty))
    }
}
