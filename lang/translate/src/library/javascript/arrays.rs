//! The methods that only read an array.

use crate::ast::{Call, Expr, ExprKind, UnaryOp};
use crate::code::{self, Code, Line, Node, Op, binary, call, int, lambda, offset};
use crate::emit::{Items, Outcome, Translator, Value};
use crate::library::POSITIONS;
use crate::types::{Absent, Mark, Sequence, Type, common};

pub(super) fn in_order(code: Code, item: Type) -> Items {
    Items {
        code,
        item,
        is_unordered: false,
    }
}

/// The positions below a count.
pub(super) fn positions(count: Code) -> Code {
    Node::Range(int(0), offset(count, -1)).into()
}

pub(super) fn is_array_type(ty: &Type) -> bool {
    match ty {
        Type::List(list) => list.kind != Sequence::Iterator,
        _ => matches!(ty, Type::Tuple(..)),
    }
}

impl Translator<'_> {
    pub(super) fn array_method(
        &mut self,
        receiver: &Value,
        name: &str,
        call: &Call,
    ) -> Option<Outcome> {
        if !is_array_type(&receiver.ty) {
            return None;
        }
        let array = receiver.clone();
        Some(match name {
            "includes" => self.array_includes(array, call),
            "indexOf" | "lastIndexOf" => self.array_search(array, name, call),
            "slice" => self.array_part(array, call),
            "concat" => self.array_concat(array, call),
            "flat" => self.array_flat(array, call),
            "at" => self.array_element(array, call),
            "with" => self.array_with(array, call),
            "keys" | "values" | "entries" => self.array_iterator(array, name),
            POSITIONS => {
                let count = self.length(array, "A loop");
                count.map(|count| self.new_array(positions(count.code), Type::Int))
            }
            "toSorted" => self.changed_copy(array, "sort", call),
            "toReversed" => self.changed_copy(array, "reverse", call),
            "toSpliced" => self.changed_copy(array, "splice", call),
            _ => return self.callback_method(array, name, call),
        })
    }

    pub(super) fn new_array(&mut self, code: Code, item: Type) -> Value {
        self.new_list(Sequence::List, in_order(code, item))
    }

    /// An array for a method that skips holes. A hole fails the run, since it is held as `undefined`.
    pub(super) fn without_holes(&mut self, array: Value) -> Outcome {
        let array = self.opened(array);
        let Type::List(list) = &array.ty else {
            return Ok(array);
        };
        match &*list.item {
            _ if !self.classes.has(list.class, Mark::Holes) => Ok(array),
            Type::Maybe(Absent::Undefined, held) => {
                let items = self.linked(array.code.clone(), list);
                let filled = call("map", [code::library("present"), items]);
                Ok(self.new_array(filled, (**held).clone()))
            }
            Type::None(Absent::Undefined | Absent::Either)
            | Type::Maybe(Absent::Either, _)
            | Type::Any => self.refuse(
                "This method skips the holes that `Array(n)` leaves",
                "An array has no holes. Make it with `array_new n x` or `array_init n f`.",
            ),
            _ => Ok(array),
        }
    }

    pub(super) fn array_items(&mut self, array: Value, name: &str) -> Outcome<Items> {
        let array = self.without_holes(array)?;
        self.items(array, &format!("`{name}`"))
    }

    /// The elements from the position in a call's second argument, if it has one.
    fn searched<'c>(
        &mut self,
        array: Value,
        name: &str,
        call: &'c Call,
    ) -> Outcome<(Value, &'c Expr, Option<Value>)> {
        let ([wanted], [from]) = self.arguments(call, name, [""], [""])?;
        let from = from.map(|it| self.integer(it, "A position")).transpose()?;
        Ok((self.opened(array), wanted, from))
    }

    fn array_includes(&mut self, array: Value, call: &Call) -> Outcome {
        let (mut array, wanted, from) = self.searched(array, "includes", call)?;
        if from.is_some() {
            array = self.plain_slice(array, from, None)?;
        }
        let wanted = self.maybe_missing(wanted);
        let items = self.items(array.clone(), "`includes`")?;
        let both = common(&items.item, &wanted.ty.widened());
        let has_float = both.has(&|it| matches!(it, Type::Float | Type::Mixed));
        if both == items.item
            && both.class().is_none()
            && !has_float
            && !matches!(both, Type::Maybe(Absent::Either, _))
        {
            return Ok(Value::new(self.has_element(array, wanted)?, Type::Bool));
        }
        self.with_named(wanted, |this, wanted| {
            let element = Value::new(this.local("x"), items.item);
            let mut test = this.equal(element.clone(), wanted, false)?;
            // It finds NaN, as `cmp` does.
            if has_float && let Node::Binary(Op::Eq, left, right) = test.node() {
                let order = code::call("cmp", [left.clone(), right.clone()]);
                test = binary(Op::Eq, order, int(0));
            }
            let test = lambda(vec![element.code], test);
            Ok(Value::new(
                code::call("any", [test, items.code]),
                Type::Bool,
            ))
        })
    }

    fn array_search(&mut self, array: Value, name: &str, call: &Call) -> Outcome {
        let (array, wanted, from) = self.searched(array, name, call)?;
        let wanted = self.maybe_missing(wanted);
        let items = self.array_items(array, name)?;
        self.with_named(wanted, |this, wanted| {
            let element = Value::new(this.local("x"), items.item);
            let test = this.equal(element.clone(), wanted, false)?;
            let test = lambda(vec![element.code], test);
            let code = match (name, from) {
                ("indexOf", None) => {
                    let found = code::call("find_index", [test, items.code]);
                    code::call("from_maybe", [int(-1), found])
                }
                ("indexOf", Some(from)) => {
                    code::call("position_from", [from.code, test, items.code])
                }
                (_, None) => code::call("last_position", [test, items.code]),
                (_, Some(from)) => code::call("position_up_to", [from.code, test, items.code]),
            };
            Ok(Value::new(code, Type::Int))
        })
    }

    fn array_part(&mut self, array: Value, call: &Call) -> Outcome {
        let ([], [start, stop]) = self.arguments(call, "slice", [], ["", ""])?;
        let array = self.without_holes(array)?;
        self.slice(array, [start, stop, None])
    }

    fn array_concat(&mut self, array: Value, call: &Call) -> Outcome {
        let mut parts = vec![self.array_items(array, "concat")?];
        for arg in &call.args {
            parts.push(match &arg.kind {
                ExprKind::Spread(all) => {
                    let all = self.expr(all);
                    let items = self.items(all, "Spreading")?;
                    self.flattened(items)?
                }
                _ => {
                    let value = self.expr(arg);
                    self.as_elements(value)?
                }
            });
        }
        let mut item = Type::Never;
        for part in &parts {
            item = self.classes.join(&item, &part.item.widened());
        }
        let mut codes = Vec::new();
        for part in parts {
            codes.push(self.convert_each(part.code, &part.item, &item));
        }
        let empty = code::list(Vec::new());
        let runs = codes.into_iter().filter(|it| *it != empty).rev();
        let all = runs.reduce(|rest, run| binary(Op::Concat, run, rest));
        Ok(self.new_array(all.unwrap_or(empty), item))
    }

    /// The elements of an array, and any other value as the only one.
    pub(super) fn as_elements(&mut self, value: Value) -> Outcome<Items> {
        match &value.ty {
            Type::Never => Ok(in_order(value.code, Type::Never)),
            Type::Any => Ok(in_order(call("spread_value", [value.code]), Type::Any)),
            Type::Maybe(_, held) if is_array_type(held) => {
                let array = self.present(value)?;
                self.array_items(array, "flat")
            }
            ty if is_array_type(ty) => self.array_items(value, "flat"),
            _ => Ok(in_order(code::list(vec![value.code]), value.ty)),
        }
    }

    pub(super) fn flattened(&mut self, items: Items) -> Outcome<Items> {
        let element = self.local("x");
        let inner = self.as_elements(Value::new(element.clone(), items.item))?;
        let code = match inner.code.node() {
            Node::List(_) => items.code,
            _ if inner.code == element => call("concat", [items.code]),
            _ => call("concatMap", [lambda(vec![element], inner.code), items.code]),
        };
        Ok(in_order(code, inner.item))
    }

    fn array_flat(&mut self, array: Value, call: &Call) -> Outcome {
        let ([], [depth]) = self.arguments(call, "flat", [], [""])?;
        let depth = match depth.map(|it| &it.kind) {
            None => 1,
            Some(ExprKind::Int(digits)) => digits.parse().unwrap_or(usize::MAX),
            Some(ExprKind::Global(name)) if &**name == "Infinity" => usize::MAX,
            Some(ExprKind::Unary(UnaryOp::Minus, size))
                if size.children().is_empty() && size.as_var().is_none() =>
            {
                0
            }
            Some(_) => {
                return self.refuse(
                    "`flat` with a computed depth has no translation",
                    "`concat` joins one level of lists.",
                );
            }
        };
        let mut items = self.array_items(array, "flat")?;
        for level in 0..depth {
            let held = match &items.item {
                Type::Maybe(_, held) => held,
                item => item,
            };
            if !is_array_type(held) && *held != Type::Any {
                break;
            }
            if items.item == Type::Any && depth > 1 {
                let levels =
                    i64::try_from(depth - level).map_or(code::library("all_elements"), int);
                items.code = code::call("flatten_values", [levels, items.code]);
                break;
            }
            items = self.flattened(items)?;
        }
        Ok(self.new_list(Sequence::List, items))
    }

    /// A position that counts from the end if it is negative.
    pub(super) fn position_in(&mut self, array: &Value, position: Value) -> Outcome {
        let size = self.length(array.clone(), "A position")?.code;
        let code = match position.code.as_int() {
            _ if position.ty == Type::Nat => return Ok(position),
            Some(known @ ..0) => offset(size, known),
            _ => call("from_start", [size, position.code]),
        };
        Ok(Value::new(code, Type::Int))
    }

    fn array_element(&mut self, array: Value, call: &Call) -> Outcome {
        let ([position], []) = self.arguments(call, "at", [""], [])?;
        let position = self.integer(position, "`at`")?;
        if position.code.as_int() == Some(0) {
            return self.item(array, position, true);
        }
        self.with_named(array, |this, array| {
            let position = this.position_in(&array, position)?;
            this.item(array, position, true)
        })
    }

    fn array_with(&mut self, array: Value, call: &Call) -> Outcome {
        let ([position, value], []) = self.arguments(call, "with", ["", ""], [])?;
        let position = self.integer(position, "`with`")?;
        let value = self.expr(value);
        let items = self.items(array, "`with`")?;
        let copy = self.new_list(Sequence::List, items);
        let (copy, ty) = self.widened_array(copy, &value.ty)?;
        let value = self.convert(value, ty.parts()[0]);
        let code = code::call("array_put", [position.code, value, copy]);
        Ok(Value::new(code, ty))
    }

    fn array_iterator(&mut self, array: Value, name: &str) -> Outcome {
        if name == "keys" {
            let listed = self.items(array.clone(), "`keys`")?.code;
            let count = match listed.as_call("replicate") {
                Some([count, item]) if item.is_trivial() => count.clone(),
                _ => self.length(array, "`keys`")?.code,
            };
            return Ok(self.new_iterator(positions(count), Type::Int));
        }
        let items = self.array_items(array, name)?;
        if name == "values" {
            return Ok(self.new_iterator(items.code, items.item));
        }
        let entry = Type::plain_tuple([Type::Int, items.item]);
        Ok(self.new_iterator(call("enumerate", [items.code]), entry))
    }

    pub(super) fn new_iterator(&mut self, code: Code, item: Type) -> Value {
        self.new_list(Sequence::Iterator, in_order(code, item))
    }

    /// What each part of a pattern gets. The code of `whole` is a name.
    pub fn destructured(
        &mut self,
        whole: Value,
        parts: &[Expr],
        lines: &mut Vec<Line>,
    ) -> Outcome<Vec<Value>> {
        let name = whole.code.clone();
        let mut whole = self.present(whole)?;
        if !is_array_type(&whole.ty) {
            let items = self.items(whole, "Unpacking")?;
            whole = self.new_list(Sequence::List, items);
        }
        if whole.code != name {
            lines.push(Line::Bind(
                name.clone(),
                std::mem::replace(&mut whole.code, name),
            ));
        }
        let mut values = Vec::new();
        for (position, part) in (0..).zip(parts) {
            let position = Value::new(int(position), Type::Nat);
            values.push(match part.kind {
                ExprKind::Spread(_) => {
                    let list = self.opened(whole.clone());
                    self.plain_slice(list, Some(position), None)?
                }
                _ => self.item(whole.clone(), position, self.options.is_lenient)?,
            });
        }
        Ok(values)
    }

    fn changed_copy(&mut self, array: Value, name: &str, call: &Call) -> Outcome {
        let items = self.items(array, "A copy")?;
        let copy = self.new_list(Sequence::List, items);
        let change = self.call_changing(copy, name, call)?;
        let code = code::block(change.lines, change.receiver.code);
        Ok(Value::new(code, change.receiver.ty))
    }
}
