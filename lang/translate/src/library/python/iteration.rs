//! The built-ins that make one sequence from others.

use crate::ast::{Call, Expr, ExprKind};
use crate::code::{self, Code, Node, Op, binary, call, int, lambda, library, tuple};
use crate::emit::{Items, Outcome, Stop, Translator, Value, range_list};
use crate::types::{Class, Sequence, Type};

pub(super) fn function(this: &mut Translator, name: &str, given: &Call) -> Option<Outcome> {
    Some(match name {
        "len" => len(this, given),
        "range" => range(this, given),
        "list" => copied(this, name, Sequence::List, given),
        "tuple" => copied(this, name, Sequence::Tuple, given),
        "iter" => copied(this, name, Sequence::Iterator, given),
        "reversed" => reversed(this, given),
        "enumerate" => enumerate(this, given),
        "zip" => zip(this, given),
        "zip.unpacked" => unzip(this, given),
        "map" => map(this, given),
        "filter" => filter(this, name, true, given),
        "itertools.filterfalse" => filter(this, name, false, given),
        _ => return None,
    })
}

pub(super) fn ordered(code: Code, item: Type) -> Items {
    Items {
        code,
        item,
        is_unordered: false,
    }
}

pub(super) fn no_items() -> Items {
    ordered(code::list(Vec::new()), Type::Never)
}

/// The elements of an argument of the built-in `name`.
pub(super) fn items_of(this: &mut Translator, whole: &Expr, name: &str) -> Outcome<Items> {
    let whole = this.expr(whole);
    this.items(whole, &format!("`{name}`"))
}

/// The same, for a use that shows their order.
pub(super) fn ordered_items_of(this: &mut Translator, whole: &Expr, name: &str) -> Outcome<Items> {
    let whole = this.expr(whole);
    this.ordered_items(whole, &format!("`{name}`"))
}

/// Elements of which none may be `None`, since the original would fail.
pub(super) fn all_present(this: &mut Translator, items: Items) -> Items {
    let Type::Maybe(_, held) = &items.item else {
        return items;
    };
    Items {
        code: this.map_items(items.code, &mut |_, it| call("present", [it])),
        item: (**held).clone(),
        ..items
    }
}

/// Elements that are all read before any is used. The groups of `groupby` have then run out.
pub(super) fn spent(items: Items) -> Items {
    fn without_iterators(ty: &Type) -> Type {
        if ty.is_sequence(Sequence::Iterator) {
            return Type::Opaque("a group that has run out", "".into());
        }
        ty.rebuilt(ty.class().unwrap_or(Class::PLAIN), &mut without_iterators)
    }
    let item = without_iterators(&items.item);
    Items { item, ..items }
}

/// What `each` makes of the elements.
pub(super) fn mapped(
    this: &mut Translator,
    items: Items,
    each: &mut dyn FnMut(&mut Translator, Value) -> Outcome,
) -> Outcome<Items> {
    let element = this.local("x");
    let new = each(this, Value::new(element.clone(), items.item))?;
    let code = if new.code == element {
        items.code
    } else {
        call("map", [lambda(vec![element], new.code), items.code])
    };
    Ok(Items {
        code,
        item: new.ty,
        is_unordered: items.is_unordered,
    })
}

/// The operand of `*xs`, if that is all the arguments.
pub(super) fn only_spread(args: &[Expr]) -> Option<&Expr> {
    match args {
        [only] => match &only.kind {
            ExprKind::Spread(inner) => Some(inner),
            _ => None,
        },
        _ => None,
    }
}

/// The arguments, if this is a call of the global `name` without keywords.
pub(super) fn arguments_of<'e>(expr: &'e Expr, name: &str) -> Option<&'e [Expr]> {
    match &expr.kind {
        ExprKind::Call(it) if it.callee.is_global(name) && it.keywords.is_empty() => Some(&it.args),
        _ => None,
    }
}

fn len(this: &mut Translator, given: &Call) -> Outcome {
    let ([whole], []) = this.arguments(given, "len", ["obj"], [])?;
    let whole = this.expr(whole);
    let views = ["dict_keys", "dict_values", "dict_items"];
    if let Some([dict]) = views.iter().find_map(|view| whole.code.as_call(view)) {
        return Ok(Value::new(call("dict_size", [dict.clone()]), Type::Nat));
    }
    this.length(whole, "`len`")
}

fn range(this: &mut Translator, given: &Call) -> Outcome {
    let ([start, stop, step], item) = this.range_parts(given)?;
    let ty = Type::plain(Sequence::Range, item);
    Ok(this.adopt(range_list(start, stop, step), ty))
}

pub(super) fn copied(this: &mut Translator, name: &str, kind: Sequence, given: &Call) -> Outcome {
    let [whole] = this.positional(given, name, 0..=1)? else {
        return Ok(this.new_list(kind, no_items()));
    };
    let whole = this.operand(whole)?;
    if kind == Sequence::Tuple && matches!(whole.ty, Type::Tuple(..)) {
        return Ok(whole);
    }
    let items = this.items(whole, &format!("`{name}`"))?;
    Ok(this.new_list(kind, spent(items)))
}

fn reversed(this: &mut Translator, given: &Call) -> Outcome {
    let whole = &this.positional(given, "reversed", 1..=1)?[0];
    let mut items = items_of(this, whole, "reversed")?;
    items.code = match items.code.node() {
        Node::Range(low, high) => call(
            "range",
            [high.clone(), code::offset(low.clone(), -1), int(-1)],
        ),
        _ => call("reverse", [items.code]),
    };
    Ok(this.new_list(Sequence::Iterator, items))
}

fn enumerate(this: &mut Translator, given: &Call) -> Outcome {
    let ([whole], [start]) = this.arguments(given, "enumerate", ["iterable"], ["start"])?;
    let items = ordered_items_of(this, whole, "enumerate")?;
    let mut code = call("enumerate", [items.code]);
    let mut lines = Vec::new();
    if let Some(start) = start {
        let start = this.int(start, "`enumerate`")?.code;
        let start = this.named(start, "start", &mut lines);
        let (position, element) = (this.local("i"), this.local("x"));
        let moved = binary(Op::Add, position.clone(), start);
        let pair = tuple(vec![moved, element.clone()]);
        let clause = (Some(tuple(vec![position, element])), code);
        code = Node::Comprehension(pair, vec![clause]).into();
    }
    let pairs = ordered(
        code::block(lines, code),
        Type::plain_tuple([Type::Int, items.item]),
    );
    Ok(this.new_list(Sequence::Iterator, pairs))
}

/// Sequences that are read side by side. An endless one is cut to the length of the first other.
fn side_by_side(
    this: &mut Translator,
    args: &[Expr],
    name: &str,
    lines: &mut Vec<code::Line>,
) -> Outcome<Vec<Items>> {
    let mut columns = Vec::new();
    for arg in args {
        columns.push(match super::endless::is_endless(arg) {
            true => None,
            false => Some(spent(ordered_items_of(this, arg, name)?)),
        });
    }
    let mut size = None;
    if columns.iter().any(Option::is_none)
        && let Some(first) = columns.iter_mut().flatten().next()
    {
        first.code = this.named(first.code.clone(), "items", lines);
        size = Some(call("length", [first.code.clone()]));
    }
    let mut found = Vec::new();
    for (arg, column) in args.iter().zip(columns) {
        found.push(match (column, &size) {
            (Some(items), _) => items,
            (None, Some(size)) => super::endless::first_items(this, arg, size.clone())?,
            (None, None) => ordered_items_of(this, arg, name)?,
        });
    }
    Ok(found)
}

/// `body` for the elements at each position, which `params` name.
fn zip_with(mut params: Vec<Code>, body: Code, lists: Vec<Code>) -> Code {
    let pair = |rest, first| tuple(vec![first, rest]);
    let mut lists = lists.into_iter();
    let first = lists.next().unwrap_or_else(code::unit);
    let Some(rest) = lists.rev().reduce(|rest, list| call("zip", [list, rest])) else {
        return call("map", [lambda(params, body), first]);
    };
    let others = params.split_off(1).into_iter().rev().reduce(pair);
    params.extend(others);
    if body == tuple(params.clone()) {
        return call("zip", [first, rest]);
    }
    call("zip_with", [lambda(params, body), first, rest])
}

/// A tuple of any size, as the library would give it.
pub(super) fn plain_tuple(this: &mut Translator, parts: Vec<Value>) -> Value {
    if (2..=sno_syntax::MAX_TUPLE).contains(&parts.len()) {
        let ty = Type::plain_tuple(parts.iter().map(|it| it.ty.clone()));
        return Value::new(tuple(parts.into_iter().map(|it| it.code).collect()), ty);
    }
    let (codes, item) = this.join_all(parts);
    Value::new(code::list(codes), Type::plain(Sequence::Tuple, item))
}

/// A name for an element of each.
pub(super) fn element_names(this: &mut Translator, columns: &[Items]) -> Vec<Value> {
    let names = columns.iter().zip(["a", "b", "c", "d"].iter().cycle());
    names
        .map(|(items, name)| Value::new(this.local(name), items.item.clone()))
        .collect()
}

fn zip(this: &mut Translator, given: &Call) -> Outcome {
    if let Some(rows) = only_spread(&given.args).filter(|_| given.keywords.is_empty()) {
        let rows = ordered_items_of(this, rows, "zip")?;
        let (rows, item) = rows_of(this, rows, "`zip`")?;
        let columns = ordered(call("columns", [rows]), Type::plain(Sequence::Tuple, item));
        return Ok(this.new_list(Sequence::Iterator, columns));
    }
    let args = this.positional(given, "zip", 1..=usize::MAX)?;
    let mut lines = Vec::new();
    let columns = side_by_side(this, args, "zip", &mut lines)?;
    let parts = element_names(this, &columns);
    let params = parts.iter().map(|it| it.code.clone()).collect();
    let row = plain_tuple(this, parts);
    let code = zip_with(
        params,
        row.code,
        columns.into_iter().map(|it| it.code).collect(),
    );
    Ok(this.new_list(
        Sequence::Iterator,
        ordered(code::block(lines, code), row.ty),
    ))
}

/// Elements that are themselves gone over, as a linked list of linked lists, and the type of theirs.
pub(super) fn rows_of(
    this: &mut Translator,
    rows: Items,
    operation: &str,
) -> Outcome<(Code, Type)> {
    if rows.item == Type::Never {
        return Ok((rows.code, Type::Never));
    }
    let rows = mapped(this, rows, &mut |this, row| {
        let cells = this.ordered_items(row, operation)?;
        Ok(Value::new(cells.code, cells.item))
    })?;
    Ok((rows.code, rows.item))
}

/// `zip(*rows)` where it is unpacked at once, so that each column may have a type of its own.
fn unzip(this: &mut Translator, given: &Call) -> Outcome {
    let rows = ordered_items_of(this, &given.args[0], "zip")?;
    let Type::Tuple(_, types) = rows.item.clone() else {
        let (rows, item) = rows_of(this, rows, "`zip`")?;
        let columns = ordered(call("columns", [rows]), Type::plain(Sequence::Tuple, item));
        return Ok(this.new_list(Sequence::List, columns));
    };
    let column = |ty: &Type| Type::plain(Sequence::Tuple, ty.clone());
    let ty = Type::plain_tuple(types.iter().map(column));
    if types.len() == 2 {
        return Ok(this.adopt(call("unzip", [rows.code]), ty));
    }
    let (mut lines, mut columns) = (Vec::new(), Vec::new());
    let rows = this.named(rows.code, "rows", &mut lines);
    for position in 0..types.len() {
        let mut pattern = vec![code::wildcard(); types.len()];
        let cell = this.local("x");
        pattern[position] = cell.clone();
        columns.push(Node::Comprehension(cell, vec![(Some(tuple(pattern)), rows.clone())]).into());
    }
    Ok(this.adopt(code::block(lines, tuple(columns)), ty))
}

fn map(this: &mut Translator, given: &Call) -> Outcome {
    let args = this.positional(given, "map", 2..=usize::MAX)?;
    let mut lines = Vec::new();
    let columns = match &args[1..] {
        [only] => vec![items_of(this, only, "map")?],
        several => side_by_side(this, several, "map", &mut lines)?,
    };
    let types: Vec<Type> = columns.iter().map(|it| it.item.clone()).collect();
    if types.contains(&Type::Never) {
        return Err(Stop::Pending);
    }
    let (params, body) = this.callback_parts(&args[0], &types)?;
    this.check_storable(&body.ty)?;
    let is_unordered = columns[0].is_unordered;
    let code = zip_with(
        params,
        body.code,
        columns.into_iter().map(|it| it.code).collect(),
    );
    let items = Items {
        code: code::block(lines, code),
        item: body.ty,
        is_unordered,
    };
    Ok(this.new_list(Sequence::Iterator, items))
}

/// Keeps the elements for which the test gives `wanted`.
fn filter(this: &mut Translator, name: &str, wanted: bool, given: &Call) -> Outcome {
    let args = this.positional(given, name, 2..=2)?;
    let mut items = items_of(this, &args[1], name)?;
    let is_truth = matches!(args[0].kind, ExprKind::None);
    let (params, body) = if is_truth {
        let element = this.local("x");
        (
            vec![element.clone()],
            Value::new(element, items.item.clone()),
        )
    } else {
        this.callback_parts(&args[0], std::slice::from_ref(&items.item))?
    };
    let test = this.truth(body)?;
    let test = if wanted { test } else { code::not(test) };
    let test = if params == [test.clone()] {
        library("id")
    } else {
        lambda(params, test)
    };
    items.code = call("filter", [test, items.code]);
    if wanted {
        items = this.narrowed_items(items, super::ordering::unless_none(args.first()))?;
    }
    Ok(this.new_list(Sequence::Iterator, items))
}
