//! The modules `heapq` and `bisect`. Their arrays are laid out as CPython's, since programs print them.

use super::lists::taking;
use super::ordering::key_of;
use crate::ast::Call;
use crate::code::{self, Op, binary, call, int, lambda};
use crate::emit::{Change, Gives, Outcome, Stop, Translator, Value};
use crate::types::Type;

pub(super) fn function(this: &mut Translator, name: &str, given: &Call) -> Option<Outcome> {
    matches!(
        name,
        "bisect.bisect" | "bisect.bisect_left" | "bisect.bisect_right"
    )
    .then(|| bisect(this, name, given))
}

fn bisect(this: &mut Translator, name: &str, given: &Call) -> Outcome {
    let ([whole, needle], [low, high, key]) =
        this.arguments(given, name, ["a", "x"], ["lo", "hi", "key"])?;
    let whole = this.operand(whole)?;
    let mut whole = this.opened(whole);
    let needle = this.operand(needle)?;
    let mut lines = Vec::new();
    if let Type::List(list) = &whole.ty {
        this.array(code::unit(), list)?;
    }
    whole.code = this.named(whole.code, "items", &mut lines);
    let needle = Value::new(this.named(needle.code, "wanted", &mut lines), needle.ty);
    let low = low.map_or(Ok(int(0)), |it| this.int(it, "`bisect`").map(|it| it.code))?;
    let high = match high {
        Some(high) => this.int(high, "`bisect`")?.code,
        None => this.length(whole.clone(), "`bisect`")?.code,
    };
    let position = this.local("i");
    let mut element = this.item(whole, Value::new(position.clone(), Type::Nat), false)?;
    if let Some(key) = key {
        let key = key_of(this, key, &element.ty)?;
        element = Value::new(code::apply(key.function, vec![element.code]), key.ty);
    }
    let op = match name {
        "bisect.bisect_left" => crate::ast::CompareOp::Lt,
        _ => crate::ast::CompareOp::Le,
    };
    let is_before = lambda(vec![position], this.compare(op, element, needle)?);
    Ok(Value::new(
        code::block(lines, call("bisect", [low, high, is_before])),
        Type::Nat,
    ))
}

pub(super) fn change(
    this: &mut Translator,
    list: &Value,
    name: &str,
    given: &Call,
) -> Option<Outcome<Change>> {
    let (function, count) = match name {
        "heapq.heapify" => ("heapify", 0),
        "heapq.heappop" => ("heappop", 0),
        "heapq.heappush" => ("heappush", 1),
        "heapq.heapreplace" => ("heapreplace", 1),
        "heapq.heappushpop" => ("heappushpop", 1),
        "bisect.insort" | "bisect.insort_left" | "bisect.insort_right" => ("insort", 1),
        _ => return None,
    };
    let args = this.positional(given, name, count..=count);
    Some(args.and_then(|args| {
        let element = args.first().map(|it| this.operand(it)).transpose()?;
        let added = element.as_ref().map_or(&Type::Never, |it| &it.ty);
        let (array, ty) = this.widened_array(list.clone(), added)?;
        this.check_order(&ty)?;
        let Type::List(list) = &ty else {
            return Err(Stop::Pending);
        };
        let item = this.element(list.class, &list.item);
        let mut args: Vec<_> = element
            .map(|it| this.convert(it, &item))
            .into_iter()
            .collect();
        if function == "insort" {
            let (a, b) = (this.local("a"), this.local("b"));
            let op = if name == "bisect.insort_left" {
                Op::Less
            } else {
                Op::LessEq
            };
            args.insert(0, lambda(vec![a.clone(), b.clone()], binary(op, a, b)));
        }
        args.push(array);
        let code = code::apply(code::library(function), args);
        Ok(match function {
            "heapify" | "heappush" | "insort" => Change::to(Value::new(code, ty), Gives::Nothing),
            _ => taking(this, code, item, ty),
        })
    }))
}
