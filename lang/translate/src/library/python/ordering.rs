//! `min`, `max` and sorting.
//!
//! Among a set's members, Python settles a tie by their hashes. Here a tie breaks the contract of
//! `in_any_order`, so a trial run that meets one withdraws the translation.

use super::iteration::{all_present, arguments_of, items_of, only_spread, ordered, spent};
use super::streams::Stream;
use crate::ast::{Call, Expr, ExprKind};
use crate::code::{self, Code, Node, Op, binary, call, conditional, lambda, library};
use crate::emit::{Items, Outcome, Stop, Translator, Value};
use crate::types::{Sequence, Type};

pub(super) fn function(this: &mut Translator, name: &str, given: &Call) -> Option<Outcome> {
    Some(match name {
        "min" | "max" => extreme(this, name, given),
        "sorted" => sorted(this, given),
        "heapq.nsmallest" | "heapq.nlargest" => leading(this, name, given),
        "heapq.merge" => merge(this, given),
        _ => return None,
    })
}

pub(super) fn keyword<'c>(given: &'c Call, name: &str) -> Option<&'c Expr> {
    let found = given.keywords.iter().find(|(own, _)| &**own == name);
    found.map(|(_, value)| value)
}

/// The call without some keywords, which the caller reads itself.
pub(super) fn without_keywords(given: &Call, names: &[&str]) -> Call {
    let mut rest = given.clone();
    rest.keywords.retain(|(name, _)| !names.contains(&&**name));
    rest
}

pub(super) fn unless_none(arg: Option<&Expr>) -> Option<&Expr> {
    arg.filter(|it| !matches!(it.kind, ExprKind::None))
}

pub(super) struct Key {
    pub function: Code,
    pub ty: Type,
    /// It holds the element itself, so only equal elements tie.
    is_distinct: bool,
}

pub(super) fn key_of(this: &mut Translator, function: &Expr, item: &Type) -> Outcome<Key> {
    fn holds(body: &Code, param: &Code) -> bool {
        match body.node() {
            Node::Tuple(parts) | Node::List(parts) => parts.iter().any(|it| holds(it, param)),
            Node::Negate(operand) => operand == param,
            _ => body == param,
        }
    }
    if *item == Type::Never {
        return Err(Stop::Pending);
    }
    let (params, body) = this.callback_parts(function, std::slice::from_ref(item))?;
    let body = this.present(body)?;
    this.check_order(&body.ty)?;
    let is_distinct = holds(&body.code, &params[0]);
    let function = match body.code.node() {
        Node::Field(whole, name) if *whole == params[0] && &**name == "fst" => library("fst"),
        Node::Field(whole, name) if *whole == params[0] && &**name == "snd" => library("snd"),
        _ => lambda(params, body.code),
    };
    Ok(Key {
        function,
        ty: body.ty,
        is_distinct,
    })
}

fn extreme(this: &mut Translator, name: &str, given: &Call) -> Outcome {
    let [of_two, of_list, by_key] = match name {
        "min" => ["min", "minimum", "min_by"],
        _ => ["max", "maximum", "max_by"],
    };
    let (key, default) = (
        unless_none(keyword(given, "key")),
        keyword(given, "default"),
    );
    let rest = without_keywords(given, &["key", "default"]);
    let is_spread = |arg: &Expr| matches!(arg.kind, ExprKind::Spread(_));
    let mut items = if rest.keywords.is_empty() && rest.args.iter().any(is_spread) {
        let items = this.elements(&rest.args)?;
        // With one element, that would itself be gone over.
        if only_spread(&rest.args).is_some() && !items.item.is_number() {
            return this.misfit(&format!("`{name}` of the spread elements"), &items.item);
        }
        items
    } else if let [whole] = this.positional(&rest, name, 1..=usize::MAX)? {
        items_of(this, whole, name)?
    } else {
        let mut values = Vec::new();
        for arg in &rest.args {
            values.push(this.operand(arg)?);
        }
        let is_natural = name == "max" && values.iter().any(|it| it.ty == Type::Nat);
        let (codes, ty) = this.join_all(values);
        let ty = if is_natural && ty == Type::Int {
            Type::Nat
        } else {
            ty
        };
        if let (None, [first, second]) = (key, &codes[..]) {
            this.check_order(&ty)?;
            return Ok(Value::new(
                call(of_two, [first.clone(), second.clone()]),
                ty,
            ));
        }
        ordered(code::list(codes), ty)
    };
    if key.is_none() {
        items = all_present(this, items);
        this.check_order(&items.item)?;
    }
    let mut lines = Vec::new();
    if default.is_some() {
        items.code = this.named(items.code, "items", &mut lines);
    }
    let code = match key {
        None => match Stream::of(this, &items.code) {
            Some(stream) => {
                let pick = |best, it| call("best_yet", [library(of_two), best, it]);
                call("present", [stream.fold(this, library("Nothing"), pick)])
            }
            None => call(of_list, [items.code.clone()]),
        },
        Some(key) => {
            let key = key_of(this, key, &items.item)?;
            if items.is_unordered && !key.is_distinct {
                this.check_equality(&items.item)?;
                call(
                    "untied_best",
                    [library(of_list), key.function, items.code.clone()],
                )
            } else {
                call(by_key, [key.function, items.code.clone()])
            }
        }
    };
    let items = spent(items);
    let best = Value::new(code, items.item);
    let Some(default) = default else {
        return Ok(best);
    };
    if best.ty == Type::Never {
        return Err(Stop::Pending);
    }
    let mut default = this.expr(default);
    default.code = this.named(default.code, "default", &mut lines);
    let (default, best, ty) = this.join_values(default, best);
    let is_empty = binary(Op::Eq, items.code, code::list(Vec::new()));
    Ok(Value::new(
        code::block(lines, conditional(is_empty, default, best)),
        ty,
    ))
}

/// Sorts as `sorted` does. In either direction, elements that tie keep their order.
pub(super) fn sort_items(
    this: &mut Translator,
    mut items: Items,
    key: Option<&Expr>,
    is_reversed: Code,
) -> Outcome<Items> {
    let comparer =
        key.and_then(|key| arguments_of(this.program.see_through(key), "functools.cmp_to_key"));
    let (name, function) = match (key, comparer) {
        (_, Some([comparer])) => ("sort_with", Some(comparison(this, comparer, &items.item)?)),
        (Some(key), _) => {
            let key = key_of(this, key, &items.item)?;
            let may_tie = std::mem::take(&mut items.is_unordered) && !key.is_distinct;
            if may_tie {
                this.check_equality(&items.item)?;
            }
            (
                if may_tie { "sort_untied" } else { "sort_by" },
                Some(key.function),
            )
        }
        (None, _) => {
            items = all_present(this, items);
            this.check_order(&items.item)?;
            items.is_unordered = false;
            ("sort", None)
        }
    };
    let mut lines = Vec::new();
    let turn = match is_reversed.as_bool() {
        Some(false) => None,
        Some(true) => Some(library("reverse")),
        None => {
            let turn = conditional(is_reversed, library("reverse"), library("id"));
            Some(this.named(turn, "turn", &mut lines))
        }
    };
    let turned = |list: Code| match &turn {
        Some(turn) => code::apply(turn.clone(), vec![list]),
        None => list,
    };
    let code = match function {
        Some(function) => call(name, [function, turned(items.code)]),
        None => call(name, [items.code]),
    };
    items.code = code::block(lines, turned(code));
    Ok(spent(items))
}

/// The function of `cmp_to_key`, giving an Int.
fn comparison(this: &mut Translator, function: &Expr, item: &Type) -> Outcome<Code> {
    let (params, body) = this.callback_parts(function, &[item.clone(), item.clone()])?;
    let body = this.number(body, "`cmp_to_key`")?;
    if matches!(body.ty, Type::Nat | Type::Int) {
        return Ok(lambda(params, body.code));
    }
    let zero = this.convert(Value::new(code::int(0), Type::Int), &body.ty);
    Ok(lambda(params, call("cmp", [body.code, zero])))
}

/// The value of an argument such as `reverse`.
pub(super) fn flag(this: &mut Translator, arg: Option<&Expr>) -> Code {
    arg.map_or(code::boolean(false), |it| this.test(it))
}

fn sorted(this: &mut Translator, given: &Call) -> Outcome {
    let ([whole], [key, reverse]) =
        this.arguments(given, "sorted", ["iterable"], ["key", "reverse"])?;
    let items = items_of(this, whole, "sorted")?;
    let is_reversed = flag(this, reverse);
    let items = sort_items(this, items, key, is_reversed)?;
    Ok(this.new_list(Sequence::List, items))
}

fn leading(this: &mut Translator, name: &str, given: &Call) -> Outcome {
    let ([count, whole], [key]) = this.arguments(given, name, ["n", "iterable"], ["key"])?;
    let count = this.int(count, &format!("`{name}`"))?;
    let items = items_of(this, whole, name)?;
    let mut items = sort_items(this, items, key, code::boolean(name == "heapq.nlargest"))?;
    if items.is_unordered {
        return this.refuse_set_order();
    }
    items.code = call("take", [count.code, items.code]);
    Ok(this.new_list(Sequence::List, items))
}

/// It does not sort: lists that are out of order stay so.
fn merge(this: &mut Translator, given: &Call) -> Outcome {
    this.positional(
        &Call {
            args: Vec::new(),
            ..given.clone()
        },
        "heapq.merge",
        0..=0,
    )?;
    let (rows, item) = super::itertools::argument_rows(this, &given.args, "heapq.merge")?;
    this.check_order(&item)?;
    let code = call("foldl", [library("merged"), code::list(Vec::new()), rows]);
    Ok(this.new_list(Sequence::Iterator, ordered(code, item)))
}
