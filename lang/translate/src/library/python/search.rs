//! `any`, `all` and `next`, which compute no more of a generator than they read.

use super::iteration::ordered;
use crate::ast::Call;
use crate::code::{self, Code, Line, Node, Op, binary, call, conditional, int, lambda, library};
use crate::emit::{Change, Gives, Items, Outcome, Stop, Translator, Value};
use crate::types::{Absent, Sequence, Type};

/// Each is a pattern and a linked list, or else a test.
type Clauses = Vec<(Option<Code>, Code)>;

pub(super) fn function(this: &mut Translator, name: &str, given: &Call) -> Option<Outcome> {
    Some(match name {
        "any" | "all" => quantifier(this, name, given),
        "next" => first(this, given),
        _ => return None,
    })
}

/// A function of one argument as a pattern and a body.
fn unfolded(this: &mut Translator, function: &Code) -> (Code, Code) {
    match function.node() {
        Node::Lambda(params, body) if params.len() == 1 => (params[0].clone(), body.clone()),
        _ => {
            let element = this.local("x");
            let body = match function.node() {
                Node::Apply(inner, args) => code::apply(
                    inner.clone(),
                    [&args[..], std::slice::from_ref(&element)].concat(),
                ),
                _ => code::apply(function.clone(), vec![element.clone()]),
            };
            (element, body)
        }
    }
}

/// The elements as the clauses and the element of a comprehension.
pub(super) fn as_clauses(this: &mut Translator, items: &Items, is_lazy: bool) -> (Clauses, Code) {
    if is_lazy {
        if let Node::Comprehension(element, clauses) = items.code.node() {
            return (clauses.clone(), element.clone());
        }
        if let Some([function, source]) = items.code.as_call("map") {
            let (pattern, body) = unfolded(this, function);
            return (vec![(Some(pattern), source.clone())], body);
        }
        if let Some([function, source]) = items.code.as_call("filter")
            && let (pattern, test) = unfolded(this, function)
            && matches!(pattern.node(), Node::Local(_))
        {
            return (
                vec![(Some(pattern.clone()), source.clone()), (None, test)],
                pattern,
            );
        }
    }
    let element = this.local("x");
    (vec![(Some(element.clone()), items.code.clone())], element)
}

pub(super) fn as_function(pattern: Code, body: Code) -> Code {
    if pattern == body {
        return library("id");
    }
    lambda(vec![pattern], body)
}

fn quantifier(this: &mut Translator, name: &str, given: &Call) -> Outcome {
    let whole = this.operand(&this.positional(given, name, 1..=1)?[0])?;
    let is_lazy = whole.ty.is_sequence(Sequence::Iterator);
    let items = this.items(whole, &format!("`{name}`"))?;
    let (clauses, element) = as_clauses(this, &items, is_lazy);
    let is_any = name == "any";
    let [on_list, on_array, on_range] = match is_any {
        true => ["any", "array_any", "any_in_range"],
        false => ["all", "array_all", "all_in_range"],
    };
    let mut body = this.truth(Value::new(element, items.item))?;
    for (pattern, source) in clauses.into_iter().rev() {
        body = match pattern {
            None if is_any => binary(Op::And, source, body),
            None => binary(Op::Or, code::not(source), body),
            Some(pattern) => {
                let test = as_function(pattern, body);
                match (source.as_long_range(), source.as_call("array_to_list")) {
                    (Some([start, stop, step]), _) => call(on_range, [start, stop, step, test]),
                    (_, Some([array])) => call(on_array, [test, array.clone()]),
                    _ => call(on_list, [test, source]),
                }
            }
        };
    }
    Ok(Value::new(body, Type::Bool))
}

/// The first element as a `Maybe`.
fn first_found(clauses: Clauses, element: Code) -> Code {
    if let [(Some(pattern), source), (None, test)] = &clauses[..]
        && *pattern == element
        && source.as_long_range().is_none()
    {
        return call("find", [as_function(element, test.clone()), source.clone()]);
    }
    let mut body = call("Just", [element]);
    for (pattern, source) in clauses.into_iter().rev() {
        body = match (pattern, source.as_long_range()) {
            (None, _) => conditional(source, body, library("Nothing")),
            (Some(pattern), Some([start, stop, step])) => call(
                "first_in_range",
                [start, stop, step, lambda(vec![pattern], body)],
            ),
            (Some(pattern), None) => call("first_of", [lambda(vec![pattern], body), source]),
        };
    }
    body
}

/// What a `Maybe` holds, or else a default.
pub(super) fn or_default(
    this: &mut Translator,
    found: Code,
    held: Type,
    default: Value,
) -> Outcome {
    if default.ty == Type::Never {
        return Err(Stop::Pending);
    }
    if matches!(default.ty, Type::None(_)) && default.code.is_trivial() {
        return Ok(this.optional(found, Absent::Null, held));
    }
    let ty = this.classes.join(&held, &default.ty.widened());
    let element = this.local("x");
    let wider = this.convert(Value::new(element.clone(), held), &ty);
    let default = this.convert(default, &ty);
    let code = match found.as_call("dict_lookup") {
        _ if wider != element => {
            let found = call("map_maybe", [lambda(vec![element], wider), found]);
            call("from_maybe", [default, found])
        }
        Some([key, dict]) => call("dict_get", [key.clone(), default, dict.clone()]),
        _ => call("from_maybe", [default, found]),
    };
    Ok(Value::new(code, ty))
}

/// `next` of an iterator that no variable holds.
fn first(this: &mut Translator, given: &Call) -> Outcome {
    let args = this.positional(given, "next", 1..=2)?;
    let whole = this.operand(&args[0])?;
    let mut items = this.items(whole, "`next`")?;
    if items.is_unordered {
        this.check_equality(&items.item)?;
        items.code = call("in_any_order", [items.code]);
    }
    let (clauses, element) = as_clauses(this, &items, true);
    let is_plain = matches!(&clauses[..], [(Some(pattern), source)] if *pattern == element && source.as_long_range().is_none());

    let Some(default) = args.get(1) else {
        let code = match is_plain {
            true => call("head", [items.code]),
            false => call("present", [first_found(clauses, element)]),
        };
        return Ok(Value::new(code, items.item));
    };
    let default = this.expr(default);
    or_default(this, first_found(clauses, element), items.item, default)
}

/// `next` of a variable, which keeps the rest.
pub(super) fn advance(this: &mut Translator, iterator: Value, given: &Call) -> Outcome<Change> {
    let args = this.positional(given, "next", 0..=1)?;
    let ty = iterator.ty.clone();
    let items = this.ordered_items(iterator, "`next`")?;
    let mut lines: Vec<Line> = Vec::new();
    let all = this.named(items.code, "items", &mut lines);
    let element = match args {
        [default] => {
            let default = this.expr(default);
            let found = call("first_of", [library("Just"), all.clone()]);
            or_default(this, found, items.item.clone(), default)?
        }
        _ => Value::new(call("head", [all.clone()]), items.item.clone()),
    };
    let rest = ordered(call("drop", [int(1), all]), items.item);
    Ok(Change {
        lines,
        receiver: super::lists::refilled(this, &ty, rest)?,
        gives: Gives::Value(element),
    })
}
