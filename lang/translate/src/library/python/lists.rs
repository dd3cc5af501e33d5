//! The methods of lists, tuples and deques, and changes to their slices.

use super::iteration::{items_of, no_items, ordered};
use super::ordering::{flag, sort_items};
use crate::ast::{Call, Expr};
use crate::code::{self, Code, Line, Op, binary, call, int, library, tuple};
use crate::emit::{Change, Gives, Items, Outcome, Stop, Translator, Value};
use crate::types::{List, Type};

pub(super) fn method(
    this: &mut Translator,
    list: &Value,
    name: &str,
    given: &Call,
) -> Option<Outcome> {
    if !matches!(list.ty, Type::List(_) | Type::Tuple(..)) {
        return None;
    }
    Some(match name {
        "count" => count(this, list.clone(), given),
        "index" => index(this, list.clone(), given),
        "copy" | "tolist" => super::copies::shallow(this, list.clone()),
        _ => return None,
    })
}

pub(super) fn change(
    this: &mut Translator,
    list: &Value,
    name: &str,
    given: &Call,
) -> Option<Outcome<Change>> {
    if !matches!(list.ty, Type::List(_)) {
        return None;
    }
    let list = list.clone();
    let new = match name {
        "pop" | "popleft" => return Some(pop(this, list, name, given)),
        "__next__" => return Some(super::search::advance(this, list, given)),
        "__put_before__" => return Some(put_before(this, list, given)),
        "append" => append(this, list, given),
        "extend" | "extendleft" => extend(this, list, name, given),
        "insert" | "appendleft" => insert(this, list, name, given),
        "remove" => remove(this, list, given),
        "sort" => sort(this, list, given),
        "reverse" | "clear" | "rotate" => rearrange(this, list, name, given),
        _ => return None,
    };
    Some(new.map(|new| Change::to(new, Gives::Nothing)))
}

/// The list of type `old` once it holds these items, and no others.
pub(super) fn refilled(this: &mut Translator, old: &Type, items: Items) -> Outcome {
    let Type::List(old) = old else {
        return this.misfit("Changing the elements", old);
    };
    this.check_storable(&items.item)?;
    let list = List {
        item: this.classes.join(&old.item, &items.item.widened()).into(),
        is_unordered: items.is_unordered,
        ..*old
    };
    let mut code = this.convert_each(items.code, &items.item, &list.item);
    if this.is_array(&list) {
        code = as_array(code);
    }
    Ok(Value::new(code, Type::List(list)))
}

/// What is done to the elements of an array is done to the array itself, where the library can.
fn as_array(linked: Code) -> Code {
    const ON_ARRAYS: [(&str, &str); 3] = [
        ("sort", "array_sort"),
        ("sort_by", "array_sort_by"),
        ("reverse", "array_reverse"),
    ];
    for (on_list, on_array) in ON_ARRAYS {
        if let Some([leading @ .., last]) = linked.as_call(on_list) {
            let args = leading.iter().cloned().chain([as_array(last.clone())]);
            return code::apply(library(on_array), args.collect());
        }
    }
    call("array_from_list", [linked])
}

/// The elements of a list and some more, at the join of their types.
fn beside(this: &mut Translator, list: Value, more: Items) -> Outcome<(Items, Code)> {
    let Type::List(old) = &list.ty else {
        return this.misfit("Adding an element", &list.ty);
    };
    let item = this.classes.join(&old.item, &more.item.widened());
    let linked = this.linked(list.code, old);
    let items = Items {
        code: this.convert_each(linked, &old.item, &item),
        item,
        is_unordered: old.is_unordered || more.is_unordered,
    };
    let more = this.convert_each(more.code, &more.item, &items.item);
    Ok((items, more))
}

/// The elements, and the test for one that equals the argument.
fn with_needle(this: &mut Translator, list: Value, needle: &Expr) -> Outcome<(Items, Code)> {
    let (list, needle) = (this.opened(list), this.expr(needle));
    let (list, needle) = this.beside_items(list, needle)?;
    Ok((this.items(list, "A search")?, call("eq", [needle])))
}

fn count(this: &mut Translator, list: Value, given: &Call) -> Outcome {
    let needle = &this.positional(given, "count", 1..=1)?[0];
    let (items, test) = with_needle(this, list, needle)?;
    Ok(Value::new(call("count", [test, items.code]), Type::Nat))
}

fn index(this: &mut Translator, list: Value, given: &Call) -> Outcome {
    let args = this.positional(given, "index", 1..=3)?;
    let (items, test) = with_needle(this, list, &args[0])?;
    if items.is_unordered {
        return this.refuse_set_order();
    }
    let mut bounds = [int(0), int(i64::MAX)];
    for (bound, arg) in bounds.iter_mut().zip(&args[1..]) {
        *bound = this.int(arg, "`index`")?.code;
    }
    let [start, stop] = bounds;
    let code = match items.code.as_call("array_to_list") {
        _ if args.len() > 1 => call("index_between", [test, start, stop, items.code]),
        Some([array]) => call("present", [call("array_find_index", [test, array.clone()])]),
        _ => call("present", [call("find_index", [test, items.code])]),
    };
    Ok(Value::new(code, Type::Nat))
}

fn one_item(this: &mut Translator, element: &Expr) -> Items {
    let element = this.expr(element);
    ordered(code::list(vec![element.code]), element.ty)
}

fn append(this: &mut Translator, list: Value, given: &Call) -> Outcome {
    let more = one_item(this, &this.positional(given, "append", 1..=1)?[0]);
    this.extended(list, more)
}

fn extend(this: &mut Translator, list: Value, name: &str, given: &Call) -> Outcome {
    let more = items_of(this, &this.positional(given, name, 1..=1)?[0], name)?;
    if name == "extend" {
        return this.extended(list, more);
    }
    let ty = list.ty.clone();
    let (mut items, more) = beside(this, list, more)?;
    items.code = binary(Op::Concat, call("reverse", [more]), items.code);
    refilled(this, &ty, items)
}

fn insert(this: &mut Translator, list: Value, name: &str, given: &Call) -> Outcome {
    let count = if name == "insert" { 2 } else { 1 };
    let args = this.positional(given, name, count..=count)?;
    let position = match args {
        [position, _] => this.int(position, "`insert`")?.code,
        _ => int(0),
    };
    let more = one_item(this, &args[count - 1]);
    let ty = list.ty.clone();
    let (mut items, more) = beside(this, list, more)?;
    let element = more.parts().pop().unwrap_or_else(code::unit);
    items.code = match position.as_int() {
        Some(0) => binary(Op::Cons, element, items.code),
        _ => call("insert_at", [position, element, items.code]),
    };
    refilled(this, &ty, items)
}

/// `appendleft` of a queue whose front is a position. It gives the new position.
fn put_before(this: &mut Translator, list: Value, given: &Call) -> Outcome<Change> {
    let args = this.positional(given, "appendleft", 2..=2)?;
    let (front, element) = (this.int(&args[0], "A position")?, this.expr(&args[1]));
    let (array, ty) = this.widened_array(list, &element.ty)?;
    let element = this.convert(element, ty.parts()[0]);
    Ok(taking(
        this,
        call("put_before", [front.code, element, array]),
        Type::Nat,
        ty,
    ))
}

fn remove(this: &mut Translator, list: Value, given: &Call) -> Outcome {
    let needle = &this.positional(given, "remove", 1..=1)?[0];
    let ty = list.ty.clone();
    let (mut items, test) = with_needle(this, list, needle)?;
    items.code = call("remove_first", [test, items.code]);
    refilled(this, &ty, items)
}

fn sort(this: &mut Translator, list: Value, given: &Call) -> Outcome {
    let ([], [key, reverse]) = this.arguments(given, "sort", [], ["key", "reverse"])?;
    let ty = list.ty.clone();
    let items = this.items(list, "`sort`")?;
    let is_reversed = flag(this, reverse);
    let items = sort_items(this, items, key, is_reversed)?;
    refilled(this, &ty, items)
}

fn rearrange(this: &mut Translator, list: Value, name: &str, given: &Call) -> Outcome {
    let args = this.positional(given, name, 0..=usize::from(name == "rotate"))?;
    let ty = list.ty.clone();
    if name == "clear" {
        return refilled(this, &ty, no_items());
    }
    let mut items = this.items(list, &format!("`{name}`"))?;
    items.code = match (name, args) {
        ("reverse", _) => call("reverse", [items.code]),
        (_, [steps]) => call("rotated", [this.int(steps, "`rotate`")?.code, items.code]),
        _ => call("rotated", [int(1), items.code]),
    };
    refilled(this, &ty, items)
}

/// A change whose code gives an element and the new collection.
pub(super) fn taking(this: &mut Translator, code: Code, element: Type, whole: Type) -> Change {
    let (taken, rest) = (this.local("taken"), this.local("rest"));
    Change {
        lines: vec![Line::Bind(tuple(vec![taken.clone(), rest.clone()]), code)],
        receiver: Value::new(rest, whole),
        gives: Gives::Value(Value::new(taken, element)),
    }
}

fn pop(this: &mut Translator, whole: Value, name: &str, given: &Call) -> Outcome<Change> {
    let position = match this.positional(given, name, 0..=usize::from(name == "pop"))? {
        [position] => this.int(position, "`pop`")?.code,
        _ => int(if name == "pop" { -1 } else { 0 }),
    };
    pop_at(this, whole, position)
}

pub(super) fn pop_at(this: &mut Translator, whole: Value, position: Code) -> Outcome<Change> {
    let Type::List(list) = &whole.ty else {
        return this.misfit("Removing an element", &whole.ty);
    };
    let code = match position.as_int() {
        Some(0) if !this.is_array(list) && !list.is_unordered => call("pop_first", [whole.code]),
        Some(-1) => call(
            "present",
            [call("array_pop", [this.array(whole.code, list)?])],
        ),
        _ => call("pop_at", [position, this.array(whole.code, list)?]),
    };
    let item = this.element(list.class, &list.item);
    Ok(taking(this, code, item, whole.ty))
}

impl Translator<'_> {
    /// The list after `list[a:b] = new`, or after `del list[a:b]`.
    pub fn with_slice(
        &mut self,
        list: Value,
        bounds: &[Option<Expr>; 3],
        new: Option<Value>,
    ) -> Outcome {
        let mut codes = [None, None, None];
        for (code, bound) in codes.iter_mut().zip(bounds) {
            if let Some(bound) = super::ordering::unless_none(bound.as_ref()) {
                *code = Some(self.int(bound, "A slice")?.code);
            }
        }
        let (ty, is_deletion) = (list.ty.clone(), new.is_none());
        let more = match new {
            Some(Value {
                ty: Type::Never, ..
            }) => return Err(Stop::Pending),
            Some(new) => self.items(new, "Changing a slice")?,
            None => no_items(),
        };
        if codes == [None, None, None] {
            return refilled(self, &ty, more);
        }
        // A linked list would be copied at each turn.
        if let Type::List(old) = &ty
            && self.frame.is_repeated
            && !is_deletion
        {
            self.classes.mark(old.class, crate::types::Mark::Array);
        }
        let (mut items, more) = beside(self, list, more)?;
        if items.is_unordered {
            return self.refuse_set_order();
        }
        let [start, stop, step] = codes;
        items.code = match step.filter(|step| step.as_int() != Some(1)) {
            None => {
                let (start, stop) = (start.unwrap_or(int(0)), stop.unwrap_or(int(i64::MAX)));
                if !is_deletion && let Some([array]) = items.code.as_call("array_to_list") {
                    let code = call("array_with_slice", [start, stop, more, array.clone()]);
                    items.code = call("array_to_list", [code]);
                    return refilled(self, &ty, items);
                }
                call("with_slice", [start, stop, more, items.code])
            }
            Some(step) => {
                let bound =
                    |it: Option<Code>| it.map_or(library("Nothing"), |it| call("Just", [it]));
                let (start, stop) = (bound(start), bound(stop));
                if is_deletion {
                    call("without_steps", [start, stop, step, items.code])
                } else {
                    let array = call("array_from_list", [items.code]);
                    call(
                        "array_to_list",
                        [call("with_steps", [start, stop, step, more, array])],
                    )
                }
            }
        };
        refilled(self, &ty, items)
    }

    /// `needle in list`, where the list need not be built.
    pub fn in_unbuilt_list(&mut self, list: &Value, needle: &Code) -> Option<Code> {
        if let Some([dict]) = list.code.as_call("dict_keys") {
            return Some(call("dict_has", [needle.clone(), dict.clone()]));
        }
        if let Some([start, stop, step]) = list.code.as_call("range") {
            return Some(call(
                "in_range",
                [needle, start, stop, step].map(Code::clone),
            ));
        }
        let code::Node::Range(low, high) = list.code.node() else {
            return None;
        };
        let mut lines = Vec::new();
        let needle = self.named(needle.clone(), "wanted", &mut lines);
        let above = binary(Op::LessEq, low.clone(), needle.clone());
        let below = binary(Op::LessEq, needle, high.clone());
        Some(code::block(lines, binary(Op::And, above, below)))
    }
}
