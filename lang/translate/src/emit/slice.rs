//! Slices of lists and strings.

use super::{Items, Outcome, Translator, Value};
use crate::ast::Expr;
use crate::code::{self, Code, Op, binary, call, int, library};
use crate::types::{Absent, Mark, Sequence, Type};

impl Translator<'_> {
    /// Python's `whole[start:stop:step]`, and JavaScript's `slice`.
    pub fn slice(&mut self, whole: Value, [start, stop, step]: [Option<&Expr>; 3]) -> Outcome {
        if whole.ty == Type::Any {
            return self.slice_of_any(whole, [start, stop, step]);
        }
        let mut bounds = [None, None, None];
        for (bound, expr) in bounds.iter_mut().zip([start, stop, step]) {
            if let Some(value) = expr
                .map(|it| self.expr(it))
                .filter(|it| !matches!(it.ty, Type::None(_)))
            {
                *bound = Some(self.slice_bound(value)?);
            }
        }
        let [start, stop, step] = bounds;
        let whole = self.opened(whole);
        match &whole.ty {
            Type::List(list) if list.is_unordered => return self.refuse_set_order(),
            Type::List(list) if !matches!(list.kind, Sequence::Iterator | Sequence::View) => {}
            Type::Text => {}
            ty => return self.misfit("A slice", ty),
        }
        match step.filter(|step| step.code.as_int() != Some(1)) {
            Some(step) => self.stepped_slice(whole, start, stop, step.code),
            None => self.plain_slice(whole, start, stop),
        }
    }

    fn slice_bound(&mut self, value: Value) -> Outcome {
        match value.ty {
            Type::Maybe(Absent::Undefined, _) => self.slice_bound(self.present(value)?),
            _ if !self.is_python() => self.without_fraction(value, "A slice"),
            Type::Maybe(..) => self.misfit("A slice", &value.ty),
            _ => self.whole(value, "A slice"),
        }
    }

    /// A negative bound counts from the end.
    pub fn plain_slice(
        &mut self,
        whole: Value,
        start: Option<Value>,
        stop: Option<Value>,
    ) -> Outcome {
        let is_far = start.as_ref().is_some_and(|it| it.code.as_int().is_none()) && stop.is_some();
        if let (Type::List(list), true) = (&whole.ty, is_far && self.frame.is_repeated) {
            self.classes.mark(list.class, Mark::Array);
        }
        let list = match &whole.ty {
            Type::List(list) => Some(list.clone()),
            _ => None,
        };
        let is_array = list.as_ref().is_some_and(|list| self.is_array(list));
        let is_linked = list.is_some() && !is_array;
        let mut lines = Vec::new();
        let needs_length = [&start, &stop]
            .iter()
            .any(|it| it.as_ref().is_some_and(|it| it.ty != Type::Nat));
        let code = match needs_length || stop.is_none() && start.is_some() && !is_linked {
            true => self.named(whole.code, "whole", &mut lines),
            false => whole.code,
        };
        let length = call(
            if is_array { "array_len" } else { "length" },
            [code.clone()],
        );
        let from_start = |bound: Value| match bound.code.as_int() {
            _ if bound.ty == Type::Nat => bound.code,
            Some(known @ ..0) => binary(Op::Sub, length.clone(), int(known.saturating_neg())),
            _ => call("from_start", [length.clone(), bound.code]),
        };
        let code = match (start.map(from_start), stop.map(from_start)) {
            (None, None) => code,
            (start, stop) if is_linked => {
                let front = stop.map_or(code.clone(), |stop| call("take", [stop, code]));
                start.map_or(front.clone(), |start| call("drop", [start, front]))
            }
            (start, stop) => {
                let (start, stop) = (start.unwrap_or(int(0)), stop.unwrap_or(length));
                if is_array {
                    call("array_slice", [start, stop, code])
                } else {
                    call("str_slice", [code, start, stop])
                }
            }
        };
        let code = code::block(lines, code);
        let Some(list) = list else {
            return Ok(Value::new(code, Type::Text));
        };
        let items = Items {
            code: self.linked(code, &list),
            item: (*list.item).clone(),
            is_unordered: false,
        };
        Ok(self.new_list(list.kind, items))
    }

    fn stepped_slice(
        &mut self,
        whole: Value,
        start: Option<Value>,
        stop: Option<Value>,
        step: Code,
    ) -> Outcome {
        let is_reversal = start.is_none() && stop.is_none() && step.as_int() == Some(-1);
        let [start, stop] =
            [start, stop].map(|it| it.map_or(library("Nothing"), |it| call("Just", [it.code])));
        let Type::List(list) = whole.ty.clone() else {
            let code = match is_reversal {
                true => call("str_reverse", [whole.code]),
                false => call(
                    "from_chars",
                    [call(
                        "stepped",
                        [start, stop, step, call("chars", [whole.code])],
                    )],
                ),
            };
            return Ok(Value::new(code, Type::Text));
        };
        let mut items = self.items(whole, "A slice")?;
        items.code = match is_reversal {
            true => call("reverse", [items.code]),
            false => call("stepped", [start, stop, step, items.code]),
        };
        Ok(self.new_list(list.kind, items))
    }
}
