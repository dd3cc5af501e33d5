//! What changes an array in place.

use super::arrays::{in_order, is_array_type};
use crate::ast::Call;
use crate::code::{self, Code, Line, Op, binary, call, int, tuple};
use crate::emit::{Change, Gives, Items, Outcome, Stop, Translator, Value};
use crate::types::{Absent, List, Sequence, Type};

impl Translator<'_> {
    pub(super) fn array_change(
        &mut self,
        receiver: &Value,
        name: &str,
        call: &Call,
    ) -> Option<Outcome<Change>> {
        if !is_array_type(&receiver.ty) {
            return None;
        }
        let array = self.opened(receiver.clone());
        let Type::List(list) = array.ty.clone() else {
            return None;
        };
        Some(match name {
            "push" => self.push_elements(array, call),
            "unshift" => self.unshift_elements(array, &list, call),
            "pop" | "shift" => self.take_end(array, &list, name, !call.keywords.is_empty()),
            "splice" => self.splice_array(array, &list, call),
            "fill" => self.fill_array(array, &list, call),
            "sort" => self.sort_array(array, &list, call),
            "reverse" => {
                let reversed = code::call("reverse", [self.linked(array.code, &list)]);
                let reversed = self.refilled(&list, in_order(reversed, (*list.item).clone()));
                Ok(Change::to(reversed, Gives::Receiver))
            }
            _ => return None,
        })
    }

    /// The same array with these elements.
    pub(super) fn refilled(&mut self, list: &List, items: Items) -> Value {
        let linked = Type::plain_list(items.item);
        let own = linked.rebuilt(list.class, &mut Type::clone);
        self.converted(Value::new(items.code, linked), &own)
    }

    fn push_elements(&mut self, array: Value, call: &Call) -> Outcome<Change> {
        let more = self.elements(&call.args)?;
        Ok(Change::to(self.extended(array, more)?, Gives::Length))
    }

    /// The elements of an array and some others, as linked lists of one type.
    fn beside_others(&mut self, array: Code, list: &List, more: Items) -> (Code, Code, Type) {
        let item = self.classes.join(&list.item, &more.item);
        let own = self.convert_each(self.linked(array, list), &list.item, &item);
        (own, self.convert_each(more.code, &more.item, &item), item)
    }

    fn unshift_elements(&mut self, array: Value, list: &List, call: &Call) -> Outcome<Change> {
        let more = self.elements(&call.args)?;
        let (own, more, item) = self.beside_others(array.code, list, more);
        let code = binary(Op::Concat, more, own);
        let array = self.refilled(list, in_order(code, item));
        Ok(Change::to(array, Gives::Length))
    }

    /// A test may have shown that the array `is_filled`.
    fn take_end(
        &mut self,
        array: Value,
        list: &List,
        name: &str,
        is_filled: bool,
    ) -> Outcome<Change> {
        let item = self.element(list.class, &list.item);
        let taken = match (name, is_filled) {
            ("pop", true) => call(
                "present",
                [call("array_pop", [self.array(array.code, list)?])],
            ),
            ("pop", false) => call("pop_last", [self.array(array.code, list)?]),
            (_, true) if self.is_array(list) => call("pop_at", [int(0), array.code]),
            (_, false) if self.is_array(list) => call("shift_array", [array.code]),
            (_, true) => call("pop_first", [array.code]),
            (_, false) => call("shift_list", [array.code]),
        };
        let (end, rest) = (self.local("taken"), self.local("rest"));
        let result = match item {
            Type::Never => Value::never(),
            _ if is_filled => Value::new(end.clone(), item),
            _ => self.optional(end.clone(), Absent::Undefined, item),
        };
        Ok(Change {
            lines: vec![Line::Bind(tuple(vec![end, rest.clone()]), taken)],
            receiver: Value::new(rest, array.ty),
            gives: Gives::Value(result),
        })
    }

    fn splice_array(&mut self, array: Value, list: &List, arguments: &Call) -> Outcome<Change> {
        let [start, rest @ ..] = &arguments.args[..] else {
            let nothing = self.new_array(code::list(Vec::new()), Type::Never);
            return Ok(Change::to(array, Gives::Value(nothing)));
        };
        let start = self.integer(start, "`splice`")?.code;
        let count = match rest.first() {
            Some(count) => self.integer(count, "`splice`")?.code,
            None => code::library("all_elements"),
        };
        let more = self.elements(rest.get(1..).unwrap_or_default())?;
        let (own, more, item) = self.beside_others(array.code, list, more);
        let (removed, kept) = (self.local("removed"), self.local("kept"));
        let pattern = tuple(vec![removed.clone(), kept.clone()]);
        let removed = self.new_array(removed, item.clone());
        Ok(Change {
            lines: vec![Line::Bind(
                pattern,
                call("splice", [start, count, more, own]),
            )],
            receiver: self.refilled(list, in_order(kept, item)),
            gives: Gives::Value(removed),
        })
    }

    fn fill_array(&mut self, array: Value, list: &List, arguments: &Call) -> Outcome<Change> {
        let ([], [_, start, stop]) = self.arguments(arguments, "fill", [], ["", "", ""])?;
        let value = match arguments.args.first() {
            Some(value) => self.expr(value),
            None => self.nothing(),
        };
        if value.ty == Type::Never {
            return Err(Stop::Pending);
        }
        self.check_storable(&value.ty)?;
        if start.is_none() && stop.is_none() {
            return self.fill_whole(array, list, value);
        }
        let mut bounds = [int(0), code::library("all_elements")];
        for (bound, given) in bounds.iter_mut().zip([start, stop]) {
            if let Some(given) = given {
                *bound = self.integer(given, "`fill`")?.code;
            }
        }
        let (array, ty) = self.widened_array(array, &value.ty)?;
        let [start, stop] = bounds;
        let value = self.convert(value, ty.parts()[0]);
        let code = call("fill_between", [start, stop, value, array]);
        Ok(Change::to(Value::new(code, ty), Gives::Receiver))
    }

    fn fill_whole(&mut self, array: Value, list: &List, value: Value) -> Outcome<Change> {
        let listed = self.linked(array.code.clone(), list);
        let filled = |count: Code| in_order(call("replicate", [count, value.code]), value.ty);
        let array = match listed.as_call("replicate") {
            // `Array(n).fill(x)` is a new array, which never had holes.
            Some([count, old]) if old.is_trivial() => {
                self.new_list(Sequence::List, filled(count.clone()))
            }
            _ => {
                let count = self.length(array, "`fill`")?.code;
                self.refilled(list, filled(count))
            }
        };
        Ok(Change::to(array, Gives::Receiver))
    }

    /// The array after `array[key] = value`.
    pub fn array_with_property(&mut self, array: Value, key: Value, value: Value) -> Outcome {
        if key.code.as_text() == Some("length") {
            let count = self.whole(value, "`length`")?.code;
            let (array, ty) = self.widened_array(array, &Type::Never)?;
            let code = match count.as_int() {
                Some(0) => code::after(array, code::library("array_empty")),
                _ => call("shortened", [count, array]),
            };
            return Ok(Value::new(code, ty));
        }
        if let (Type::Tuple(class, parts), Some(position @ 0..)) = (&array.ty, key.code.as_int())
            && (position as usize) < parts.len()
        {
            let (class, mut lines) = (*class, Vec::new());
            let mut parts = self.take_apart(array, &mut lines);
            parts[position as usize] = value;
            let ty = Type::Tuple(class, parts.iter().map(|it| it.ty.widened()).collect());
            let code = tuple(parts.into_iter().map(|it| it.code).collect());
            return Ok(Value::new(code::block(lines, code), ty));
        }
        let position = self.position(key, false)?.code;
        if !self.options.is_lenient {
            let (array, ty) = self.widened_array(array, &value.ty)?;
            let value = self.convert(value, ty.parts()[0]);
            return Ok(Value::new(
                call("array_store", [position, value, array]),
                ty,
            ));
        }
        let item = self.classes.join(&value.ty, &Type::None(Absent::Undefined));
        let (array, ty) = self.widened_array(array, &item)?;
        self.mark_holes(&ty);
        let [hole, value] = [self.nothing(), value].map(|it| self.convert(it, ty.parts()[0]));
        let code = call("store_beyond", [hole, position, value, array]);
        Ok(Value::new(code, ty))
    }
}
