//! Python's built-ins and standard library.

mod strings;
mod text;

use crate::ast::{BinaryOp, Call, Expr};
use crate::code::{self, Code};
use crate::emit::{Change, Gives, Items, Outcome, Translator, Value, range_list};
use crate::types::{Dict, Sequence, Type};

pub(super) const CHANGING_METHODS: &[&str] = &[
    "add",
    "append",
    "appendleft",
    "clear",
    "discard",
    "extend",
    "extendleft",
    "insert",
    "pop",
    "popitem",
    "popleft",
    "remove",
    "reverse",
    "rotate",
    "setdefault",
    "sort",
    "subtract",
    "update",
    "difference_update",
    "intersection_update",
    "symmetric_difference_update",
    "move_to_end",
];

pub(super) const CHANGING_FUNCTIONS: &[&str] = &[
    "heapq.heapify",
    "heapq.heappush",
    "heapq.heappop",
    "heapq.heapreplace",
    "heapq.heappushpop",
    "bisect.insort",
    "bisect.insort_left",
    "bisect.insort_right",
    "random.shuffle",
];

pub(crate) fn is_builtin(name: &str) -> bool {
    const NAMES: &str = "abs all any bin bool callable chr complex dict divmod enumerate eval filter float format \
        frozenset hash hex id input int isinstance iter len list map max min next oct open ord pow print range repr \
        reversed round set slice sorted str sum tuple type zip";
    NAMES.split(' ').any(|builtin| builtin == name)
}

impl Translator<'_> {
    pub(super) fn python_constant(&mut self, _name: &str) -> Option<Outcome> {
        None
    }

    pub(super) fn python_function(&mut self, name: &str, call: &Call) -> Option<Outcome> {
        Some(match name {
            "print" => self.print(call, " ", "\n"),
            "len" => self.len(call),
            "range" => self.range(call),
            _ => return None,
        })
    }

    fn len(&mut self, call: &Call) -> Outcome {
        let ([whole], []) = self.arguments(call, "len", ["obj"], [])?;
        let whole = self.expr(whole);
        self.length(whole, "`len`")
    }

    fn range(&mut self, call: &Call) -> Outcome {
        let ([start, stop, step], item) = self.range_parts(call)?;
        Ok(self.adopt(
            range_list(start, stop, step),
            Type::plain(Sequence::Range, item),
        ))
    }

    pub(super) fn python_method(
        &mut self,
        _receiver: &Value,
        _name: &str,
        _call: &Call,
    ) -> Option<Outcome> {
        None
    }

    pub(super) fn python_change(
        &mut self,
        receiver: &Value,
        name: &str,
        call: &Call,
    ) -> Option<Outcome<Change>> {
        Some(match (&receiver.ty, name) {
            (Type::List(_), "append") => self.append(receiver.clone(), call),
            _ => return None,
        })
    }

    fn append(&mut self, list: Value, call: &Call) -> Outcome<Change> {
        let ([item], []) = self.arguments(call, "append", ["object"], [])?;
        let item = self.expr(item);
        let more = Items {
            code: code::list(vec![item.code]),
            item: item.ty,
            is_unordered: false,
        };
        Ok(Change::to(self.extended(list, more)?, Gives::Nothing))
    }

    /// `|`, `&`, `-` and their like on sets, dictionaries and counters.
    pub fn set_operator(&mut self, _op: BinaryOp, _left: Value, _right: Value) -> Option<Outcome> {
        None
    }

    /// The list after `list[a:b] = new`, or after `del list[a:b]`.
    pub fn with_slice(
        &mut self,
        list: Value,
        _bounds: &[Option<Expr>; 3],
        _new: Option<Value>,
    ) -> Outcome {
        self.misfit("Changing a slice", &list.ty)
    }

    /// The collection after `del whole[key]`, or JavaScript's `delete`.
    pub fn without_item(&mut self, whole: Value, _key: Value) -> Outcome {
        self.misfit("Deleting an element", &whole.ty)
    }

    /// A dictionary with its keys in the order in which its language prints them.
    pub fn in_shown_order(&mut self, code: Code, dict: &Dict) -> Outcome<Code> {
        self.check_keys(dict)?;
        Ok(code)
    }
}
