//! The module `itertools`. Its iterators are built whole.

use super::endless::{first_items, is_endless};
use super::iteration::{
    arguments_of, element_names, items_of, mapped, only_spread, ordered, ordered_items_of,
    plain_tuple, rows_of,
};
use super::ordering::{keyword, unless_none, without_keywords};
use crate::ast::{Call, Expr, ExprKind};
use crate::code::{self, Code, Node, call, int, lambda, library, tuple};
use crate::emit::{Items, Outcome, Stop, Translator, Value};
use crate::types::{Sequence, Type};

pub(super) fn function(this: &mut Translator, name: &str, given: &Call) -> Option<Outcome> {
    let items = match name.strip_prefix("itertools.")? {
        "tee" => return Some(tee(this, given)),
        "chain" => chain(this, &given.args),
        "chain.from_iterable" => this
            .positional(given, name, 1..=1)
            .and_then(|args| flatten(this, &args[0])),
        "product" => product(this, given),
        "permutations" | "combinations" | "combinations_with_replacement" => {
            choices(this, name, given)
        }
        "groupby" => group(this, given),
        "accumulate" => super::folds::accumulate(this, given),
        "zip_longest" => zip_longest(this, given),
        "islice" => slice(this, given),
        "takewhile" | "dropwhile" => prefix(this, name, given),
        "starmap" => starmap(this, given),
        "compress" => compress(this, given),
        "pairwise" => pairwise(this, given),
        "repeat" if given.args.len() + given.keywords.len() == 2 => repeat(this, given),
        "count" | "cycle" | "repeat" => this.refuse(
            format!("`{name}` is endless, and nothing here plainly bounds it"),
            "Lists are built whole. Use `range` or `replicate`, or a function that calls itself.",
        ),
        _ => return None,
    };
    Some(items.map(|items| this.new_list(Sequence::Iterator, items)))
}

/// Several sequences at the join of their elements' types.
fn joined(this: &mut Translator, columns: Vec<Items>) -> (Vec<Code>, Type) {
    let item = columns
        .iter()
        .fold(Type::Never, |all, it| this.classes.join(&all, &it.item));
    let codes = columns
        .into_iter()
        .map(|it| this.convert_each(it.code, &it.item, &item));
    (codes.collect(), item)
}

fn columns_of(this: &mut Translator, args: &[Expr], name: &str) -> Outcome<Vec<Items>> {
    args.iter()
        .map(|arg| ordered_items_of(this, arg, name))
        .collect()
}

/// Arguments that are sequences, as a linked list of linked lists, and the type of their elements.
pub(super) fn argument_rows(
    this: &mut Translator,
    args: &[Expr],
    name: &str,
) -> Outcome<(Code, Type)> {
    if let Some(rows) = only_spread(args) {
        let rows = ordered_items_of(this, rows, name)?;
        return rows_of(this, rows, &format!("`{name}`"));
    }
    let columns = columns_of(this, args, name)?;
    let (codes, item) = joined(this, columns);
    Ok((code::list(codes), item))
}

fn chain(this: &mut Translator, args: &[Expr]) -> Outcome<Items> {
    if let Some(rows) = only_spread(args) {
        return flatten(this, rows);
    }
    let spread = |arg: &Expr| ExprKind::Spread(Box::new(arg.clone())).at(arg.span);
    this.elements(&args.iter().map(spread).collect::<Vec<Expr>>())
}

fn flatten(this: &mut Translator, rows: &Expr) -> Outcome<Items> {
    let rows = items_of(this, rows, "chain")?;
    let mut is_unordered = rows.is_unordered;
    let rows = mapped(this, rows, &mut |this, row| {
        let cells = this.items(row, "`chain`")?;
        is_unordered |= cells.is_unordered;
        Ok(Value::new(cells.code, cells.item))
    })?;
    Ok(Items {
        code: call("concat", [rows.code]),
        item: rows.item,
        is_unordered,
    })
}

fn product(this: &mut Translator, given: &Call) -> Outcome<Items> {
    let repeat = keyword(given, "repeat");
    if repeat.is_some() || only_spread(&given.args).is_some() {
        let (mut rows, item) = argument_rows(this, &given.args, "product")?;
        if let Some(repeat) = repeat {
            let count = this.int(repeat, "`product`")?.code;
            rows = match rows.node() {
                Node::List(only) if only.len() == 1 => call("replicate", [count, only[0].clone()]),
                _ => call("concat", [call("replicate", [count, rows.clone()])]),
            };
        }
        return Ok(ordered(
            call("cartesian", [rows]),
            Type::plain(Sequence::Tuple, item),
        ));
    }
    let columns = columns_of(
        this,
        this.positional(given, "product", 1..=usize::MAX)?,
        "product",
    )?;
    let parts = element_names(this, &columns);
    let (mut lines, mut clauses) = (Vec::new(), Vec::new());
    for (part, column) in parts.iter().zip(columns) {
        let source = match column.code.node() {
            Node::Range(..) if column.code.parts().iter().all(Code::is_trivial) => column.code,
            _ => this.named(column.code, "items", &mut lines),
        };
        clauses.push((Some(part.code.clone()), source));
    }
    let row = plain_tuple(this, parts);
    Ok(ordered(
        code::block(lines, Node::Comprehension(row.code, clauses).into()),
        row.ty,
    ))
}

fn choices(this: &mut Translator, name: &str, given: &Call) -> Outcome<Items> {
    let ([whole], [size]) = this.arguments(given, name, ["iterable"], ["r"])?;
    let mut items = items_of(this, whole, name)?;
    let size = size
        .map(|it| this.int(it, &format!("`{name}`")))
        .transpose()?;
    // Each order of a set's members comes up, but not each of their combinations.
    if items.is_unordered && name != "itertools.permutations" {
        return this.refuse_set_order();
    }
    items.code = match (name, size.map(|it| it.code)) {
        ("itertools.permutations", None) => call("permutations", [items.code]),
        ("itertools.permutations", Some(size)) => call("permutations_of", [size, items.code]),
        ("itertools.combinations", Some(size)) => call("combinations", [size, items.code]),
        (_, Some(size)) => call("multisets", [size, items.code]),
        (_, None) => return this.refuse_arguments(name),
    };
    items.item = Type::plain(Sequence::Tuple, items.item);
    Ok(items)
}

/// Each group is a list, which is exact only while a loop reads it once, in its own turn.
fn group(this: &mut Translator, given: &Call) -> Outcome<Items> {
    let ([whole], [key]) = this.arguments(given, "groupby", ["iterable"], ["key"])?;
    let items = ordered_items_of(this, whole, "groupby")?;
    let key = match key {
        Some(key) => this.callback(key, std::slice::from_ref(&items.item))?,
        None => Value::new(library("id"), items.item.clone()),
    };
    this.check_equality(&key.ty)?;
    let item = Type::plain_tuple([key.ty, Type::plain(Sequence::Iterator, items.item)]);
    Ok(ordered(call("runs_by", [key.code, items.code]), item))
}

fn zip_longest(this: &mut Translator, given: &Call) -> Outcome<Items> {
    let rest = without_keywords(given, &["fillvalue"]);
    let is_pair = matches!(this.positional(&rest, "zip_longest", 2..=2), Ok([_, _]));
    let columns = match is_pair {
        true => columns_of(this, &rest.args, "zip_longest")?,
        false => {
            let (rows, item) = argument_rows(this, &rest.args, "zip_longest")?;
            vec![ordered(rows, item)]
        }
    };
    let fill = keyword(given, "fillvalue").map_or(this.nothing(), |it| this.expr(it));
    let mut lines = Vec::new();
    let fill = Value::new(this.named(fill.code, "fill", &mut lines), fill.ty.widened());
    let (mut args, mut types) = (Vec::new(), Vec::new());
    for column in columns {
        let ty = this.classes.join(&column.item, &fill.ty);
        let [from, to] =
            [column.item, ty.clone()].map(|it| if is_pair { it } else { Type::plain_list(it) });
        args.extend([
            this.convert(fill.clone(), &ty),
            this.convert_each(column.code, &from, &to),
        ]);
        types.push(ty);
    }
    let (function, item) = match is_pair {
        true => ("zip_longest", Type::plain_tuple(types)),
        false => (
            "longest_columns",
            Type::plain(Sequence::Tuple, types.remove(0)),
        ),
    };
    Ok(ordered(
        code::block(lines, code::apply(library(function), args)),
        item,
    ))
}

fn slice(this: &mut Translator, given: &Call) -> Outcome<Items> {
    let args = this.positional(given, "islice", 2..=4)?;
    let (start, stop) = match args {
        [_, stop] => (None, unless_none(Some(stop))),
        _ => (unless_none(args.get(1)), unless_none(args.get(2))),
    };
    let mut bound = |arg: Option<&Expr>| {
        arg.map(|it| this.int(it, "`islice`").map(|it| it.code))
            .transpose()
    };
    let (start, stop, step) = (
        bound(start)?,
        bound(stop)?,
        bound(unless_none(args.get(3)))?,
    );
    let mut items = match stop {
        Some(stop) if is_endless(&args[0]) => first_items(this, &args[0], stop)?,
        stop => {
            let mut items = ordered_items_of(this, &args[0], "islice")?;
            if let Some(stop) = stop {
                items.code = call("take", [stop, items.code]);
            }
            items
        }
    };
    if let Some(start) = start {
        items.code = call("drop", [start, items.code]);
    }
    if let Some(step) = step {
        items.code = call("map", [library("head"), call("chunks", [step, items.code])]);
    }
    Ok(items)
}

fn prefix(this: &mut Translator, name: &str, given: &Call) -> Outcome<Items> {
    let args = this.positional(given, name, 2..=2)?;
    if let ("itertools.takewhile", Some(start @ ([] | [_]))) =
        (name, arguments_of(&args[1], "itertools.count"))
    {
        let start = start
            .first()
            .map_or(Ok(int(0)), |it| this.int(it, "`count`").map(|it| it.code))?;
        let test = this.predicate(&args[0], &[Type::Int])?;
        return Ok(ordered(call("count_while", [test, start]), Type::Int));
    }
    let mut items = ordered_items_of(this, &args[1], name)?;
    let test = this.predicate(&args[0], std::slice::from_ref(&items.item))?;
    let function = if name == "itertools.takewhile" {
        "take_while"
    } else {
        "drop_while"
    };
    items.code = call(function, [test, items.code]);
    Ok(items)
}

fn starmap(this: &mut Translator, given: &Call) -> Outcome<Items> {
    let args = this.positional(given, "starmap", 2..=2)?;
    let mut items = items_of(this, &args[1], "starmap")?;
    let types = match items.item.clone() {
        Type::Tuple(_, parts) => parts.to_vec(),
        Type::List(list) if this.arity(&args[0]).is_none_or(|count| count == 2) => {
            items.code = this.map_items(items.code, &mut |this, it| {
                call("as_pair", [this.linked(it, &list)])
            });
            vec![(*list.item).clone(); 2]
        }
        other => return this.misfit("`starmap`", &other),
    };
    let (params, body) = this.callback_parts(&args[0], &types)?;
    this.check_storable(&body.ty)?;
    items.code = call("map", [lambda(vec![tuple(params)], body.code), items.code]);
    items.item = body.ty;
    Ok(items)
}

fn compress(this: &mut Translator, given: &Call) -> Outcome<Items> {
    let columns = columns_of(this, this.positional(given, "compress", 2..=2)?, "compress")?;
    let [element, selector] = &element_names(this, &columns)[..] else {
        return Err(Stop::Pending);
    };
    let pairs = call("zip", [columns[0].code.clone(), columns[1].code.clone()]);
    let pattern = tuple(vec![element.code.clone(), selector.code.clone()]);
    let clauses = vec![
        (Some(pattern), pairs),
        (None, this.truth(selector.clone())?),
    ];
    Ok(ordered(
        Node::Comprehension(element.code.clone(), clauses).into(),
        element.ty.clone(),
    ))
}

fn pairwise(this: &mut Translator, given: &Call) -> Outcome<Items> {
    let items = ordered_items_of(
        this,
        &this.positional(given, "pairwise", 1..=1)?[0],
        "pairwise",
    )?;
    let mut lines = Vec::new();
    let all = this.named(items.code, "items", &mut lines);
    let pairs = call("zip", [all.clone(), call("drop", [int(1), all])]);
    Ok(ordered(
        code::block(lines, pairs),
        Type::plain_tuple([items.item.clone(), items.item]),
    ))
}

fn repeat(this: &mut Translator, given: &Call) -> Outcome<Items> {
    let ([element, count], []) = this.arguments(given, "repeat", ["object", "times"], [])?;
    let (element, count) = (this.expr(element), this.int(count, "`repeat`")?);
    this.check_storable(&element.ty)?;
    Ok(ordered(
        call("replicate", [count.code, element.code]),
        element.ty,
    ))
}

fn tee(this: &mut Translator, given: &Call) -> Outcome {
    let args = this.positional(given, "tee", 1..=2)?;
    let count = match args.get(1) {
        Some(count) => this.int(count, "`tee`")?.code.as_int(),
        None => Some(2),
    };
    let Some(count @ 2..=8) = count else {
        return this.refuse_arguments("tee");
    };
    let items = ordered_items_of(this, &args[0], "tee")?;
    if items
        .item
        .has(&|it| it.class().is_some() && !matches!(it, Type::Tuple(..)))
    {
        return this.misfit("`tee`", &items.item);
    }
    let whole = Value::new(items.code, Type::plain(Sequence::Iterator, items.item));
    this.with_named(whole, |this, whole| {
        let copies = plain_tuple(this, vec![whole; count as usize]);
        Ok(this.adopt(copies.code, copies.ty))
    })
}
