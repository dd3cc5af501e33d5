//! The Synoema that a translation is made of, as a tree.

mod ends;
mod query;

use std::rc::Rc;

pub(crate) use sno_syntax::ast::BinaryOp as Op;

use crate::ast::Var;

/// A named function at the types of some of its calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct InstanceId(pub usize);

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Code(Rc<Node>);

/// Patterns are code too.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Node {
    Unit,
    Wildcard,
    Bool(bool),
    Int(i64),
    /// It is finite.
    Float(f64),
    Char(char),
    Text(Vec<Piece>),
    /// A function or a constructor of the library, or a helper.
    Library(&'static str),
    Local(Var),
    Instance(InstanceId),
    Apply(Code, Vec<Code>),
    Negate(Code),
    Binary(Op, Code, Code),
    If(Code, Code, Code),
    Lambda(Vec<Code>, Code),
    Case(Code, Vec<(Code, Code)>),
    Block(Vec<Line>, Code),
    List(Vec<Code>),
    /// With both ends.
    Range(Code, Code),
    /// Each clause is a pattern and a list, or else a test.
    Comprehension(Code, Vec<(Option<Code>, Code)>),
    Tuple(Vec<Code>),
    /// With the record that it copies, if any.
    Record(Option<Code>, Vec<(Rc<str>, Code)>),
    Field(Code, Rc<str>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Piece {
    Plain(String),
    /// With its format, which may be empty.
    Value(Code, String),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Line {
    Comment(String),
    Bind(Code, Code),
    Function(Var, Vec<Code>, Code),
    /// Its value is `()`.
    Run(Code),
}

impl From<Node> for Code {
    fn from(node: Node) -> Code {
        sno_budget::checkpoint();
        Code(Rc::new(node))
    }
}

impl From<Var> for Code {
    fn from(var: Var) -> Code {
        Node::Local(var).into()
    }
}

/// Functions of which the first undoes the second.
const INVERSES: &[(&str, &str)] = &[
    ("array_to_list", "array_from_list"),
    ("array_from_list", "array_to_list"),
    ("not", "not"),
    ("present", "Just"),
    ("Just", "present"),
    ("VBool", "bool_in"),
    ("VInt", "int_in"),
    ("VFloat", "float_in"),
    ("VText", "text_in"),
    ("VList", "list_in"),
    ("VTuple", "tuple_in"),
];

pub(crate) fn library(name: &'static str) -> Code {
    Node::Library(name).into()
}

/// A call of the library's function, or of a helper.
pub(crate) fn call<const N: usize>(name: &'static str, args: [Code; N]) -> Code {
    if let [only] = &args[..] {
        let mut undone = INVERSES.iter().filter(|pair| pair.0 == name);
        if let Some([inner]) = undone.find_map(|pair| only.as_call(pair.1)) {
            return inner.clone();
        }
        match (name, only.node()) {
            ("array_from_list", Node::List(items)) if items.is_empty() => {
                return library("array_empty");
            }
            ("set_from_list", Node::List(items)) if items.is_empty() => {
                return library("set_empty");
            }
            ("dict_from_list", Node::List(items)) if items.is_empty() => {
                return library("dict_empty");
            }
            ("array_to_list", Node::Library("array_empty")) => return list(Vec::new()),
            ("to_float", Node::Int(number)) => return float(*number as f64),
            _ => {}
        }
        if name == "array_from_list"
            && let Some([count, item]) = only.as_call("replicate")
        {
            let count = match count.as_int() {
                Some(known) => int(known.max(0)),
                None => call("max", [int(0), count.clone()]),
            };
            return call("array_new", [count, item.clone()]);
        }
    }
    shortcut(name, &args).unwrap_or_else(|| apply(library(name), args.into()))
}

/// The functions of a linked list that arrays have too, with their names there.
const OVER_ARRAYS: &[(&str, &str)] = &[
    ("all", "array_all"),
    ("any", "array_any"),
    ("find_index", "array_find_index"),
    ("foldl", "array_fold"),
];
/// The same for those that give a list.
const BETWEEN_ARRAYS: &[(&str, &str)] = &[
    ("filter", "array_filter"),
    ("map", "array_map"),
    ("reverse", "array_reverse"),
    ("sort", "array_sort"),
    ("sort_by", "array_sort_by"),
];
/// Lookups, and the functions that fail where those give `Nothing`.
const GETTERS: &[(&str, &str)] = &[
    ("array_lookup", "array_get"),
    ("char_lookup", "char_get"),
    ("dict_lookup", "dict_at"),
];

/// One call that does what two would.
fn shortcut(name: &str, args: &[Code]) -> Option<Code> {
    let on_array = |own: &'static str, args: &[Code]| {
        let (last, others) = args.split_last()?;
        let array = last.as_call("array_to_list")?;
        Some(apply(library(own), [others, array].concat()))
    };
    match (name, args) {
        ("array_from_list", [list]) => {
            let mut pairs = BETWEEN_ARRAYS.iter();
            pairs.find_map(|pair| on_array(pair.1, list.as_call(pair.0)?))
        }
        ("present", [found]) => {
            let mut pairs = GETTERS.iter();
            pairs.find_map(|pair| Some(apply(library(pair.1), found.as_call(pair.0)?.to_vec())))
        }
        ("from_maybe", [default, found]) => match found.as_call("dict_lookup")? {
            [key, dict] if default.is_trivial() => {
                Some(call("dict_get", [key, default, dict].map(Code::clone)))
            }
            _ => None,
        },
        ("head", [list]) => Some(call("present", [ends::of_dict(list, false)?])),
        ("last", [list]) => Some(call("present", [ends::of_dict(list, true)?])),
        ("array_lookup", [position, array]) if position.as_int() == Some(0) => {
            ends::of_dict(&array.as_call("array_from_list")?[0], false)
        }
        ("length", [list]) => {
            if let Some([start, stop, step]) = list.as_range() {
                return Some(match (start.as_int(), step.as_int()) {
                    (Some(0), Some(1)) => call("max", [start, stop]),
                    _ => call("range_size", [start, stop, step]),
                });
            }
            let dict = &list.as_call("dict_keys")?[0];
            let dict = dict.as_call("in_key_order").map_or(dict, |args| &args[0]);
            Some(call("dict_size", [dict.clone()]))
        }
        ("array_len", [array]) => Some(call(
            "length",
            [array.as_call("array_from_list")?[0].clone()],
        )),
        ("foldl", [step, total, list]) if list.as_call("range").is_some() => {
            let [start, stop, by] = list.as_long_range()?;
            Some(call(
                "fold_range",
                [step.clone(), total.clone(), start, stop, by],
            ))
        }
        ("for_each", [action, list]) if list.as_call("range").is_some() => {
            let [start, stop, by] = list.as_long_range()?;
            Some(call("each_in_range", [action.clone(), start, stop, by]))
        }
        ("count", [test, list]) if matches!(list.node(), Node::Range(..)) => {
            list.as_long_range()?;
            Some(call(
                "length",
                [call("filter", [test.clone(), list.clone()])],
            ))
        }
        ("drop", [count, list]) if count.as_int() == Some(0) => Some(list.clone()),
        ("as_pair", [list]) => match list.node() {
            Node::List(parts) if parts.len() == 2 => Some(tuple(parts.clone())),
            _ => None,
        },
        _ => on_array(OVER_ARRAYS.iter().find(|pair| pair.0 == name)?.1, args),
    }
}

pub(crate) fn apply(function: Code, args: Vec<Code>) -> Code {
    if args.is_empty() {
        return function;
    }
    Node::Apply(function, args).into()
}

pub(crate) fn unit() -> Code {
    Node::Unit.into()
}

pub(crate) fn wildcard() -> Code {
    Node::Wildcard.into()
}

pub(crate) fn boolean(value: bool) -> Code {
    Node::Bool(value).into()
}

pub(crate) fn int(value: i64) -> Code {
    Node::Int(value).into()
}

pub(crate) fn float(value: f64) -> Code {
    match value {
        _ if value.is_nan() => library("not_a_number"),
        f64::INFINITY => library("infinity"),
        f64::NEG_INFINITY => Node::Negate(library("infinity")).into(),
        _ => Node::Float(value).into(),
    }
}

pub(crate) fn text(value: &str) -> Code {
    template(vec![Piece::Plain(value.to_owned())])
}

/// Text with values in it. Those that are themselves literals are merged in.
pub(crate) fn template(pieces: Vec<Piece>) -> Code {
    fn add(piece: Piece, merged: &mut Vec<Piece>) {
        match (piece, merged.last_mut()) {
            (Piece::Plain(more), Some(Piece::Plain(last))) => *last += &more,
            (Piece::Value(value, format), _) if format.is_empty() => {
                match (value.node(), value.as_call("show")) {
                    (Node::Text(inner), _) => inner.iter().for_each(|it| add(it.clone(), merged)),
                    (_, Some([shown])) => merged.push(Piece::Value(shown.clone(), format)),
                    _ => merged.push(Piece::Value(value, format)),
                }
            }
            (piece, _) => merged.push(piece),
        }
    }
    let mut merged = Vec::new();
    pieces.into_iter().for_each(|piece| add(piece, &mut merged));
    Node::Text(merged).into()
}

pub(crate) fn negate(operand: Code) -> Code {
    match operand.node() {
        Node::Int(number) if *number != i64::MIN => int(-number),
        Node::Float(number) => float(-number),
        _ => Node::Negate(operand).into(),
    }
}

pub(crate) fn not(operand: Code) -> Code {
    match operand.node() {
        Node::Bool(value) => boolean(!value),
        Node::Binary(Op::Eq, left, right) => binary(Op::NotEq, left.clone(), right.clone()),
        Node::Binary(Op::NotEq, left, right) => binary(Op::Eq, left.clone(), right.clone()),
        _ => call("not", [operand]),
    }
}

pub(crate) fn binary(op: Op, left: Code, right: Code) -> Code {
    match (op, left.node()) {
        (Op::And, Node::Bool(true)) | (Op::Or, Node::Bool(false)) => right,
        (Op::And, Node::Bool(false)) | (Op::Or, Node::Bool(true)) => left,
        (Op::And | Op::Or, _) => match right.as_bool() {
            Some(known) if known == (op == Op::And) => left,
            Some(_) if left.is_silent() => right,
            _ => Node::Binary(op, left, right).into(),
        },
        _ => Node::Binary(op, left, right).into(),
    }
}

/// An Int plus a small constant, folded into a constant that it ends in.
pub(crate) fn offset(number: Code, amount: i64) -> Code {
    let (base, own) = match number.node() {
        Node::Int(own) if own.checked_add(amount).is_some() => return int(own + amount),
        Node::Binary(op @ (Op::Add | Op::Sub), base, last) => match last.as_int() {
            Some(own @ 0..1000) => (base.clone(), if *op == Op::Add { own } else { -own }),
            _ => (number, 0),
        },
        _ => (number, 0),
    };
    match own.saturating_add(amount) {
        0 => base,
        total @ ..0 => binary(Op::Sub, base, int(total.saturating_neg())),
        total => binary(Op::Add, base, int(total)),
    }
}

pub(crate) fn conditional(test: Code, yes: Code, no: Code) -> Code {
    match (yes.node(), no.node()) {
        (Node::Bool(true), Node::Bool(false)) => test,
        (Node::Bool(false), Node::Bool(true)) => not(test),
        _ => Node::If(test, yes, no).into(),
    }
}

/// A parameter that its body only takes apart is that pattern.
pub(crate) fn with_patterns(params: &mut [Code], body: Code) -> Code {
    let Node::Block(lines, value) = body.node() else {
        return body;
    };
    let Some((Line::Bind(pattern, whole), rest)) = lines.split_first() else {
        return body;
    };
    let (Node::Tuple(parts), Node::Local(var)) = (pattern.node(), whole.node()) else {
        return body;
    };
    let is_new = |part: &Code| match part.node() {
        Node::Local(name) => !params.iter().any(|param| param.mentions(*name)),
        node => *node == Node::Wildcard,
    };
    let rest = block(rest.to_vec(), value.clone());
    match params.iter().position(|param| param == whole) {
        Some(position) if parts.iter().all(is_new) && !rest.mentions(*var) => {
            params[position] = pattern.clone();
            with_patterns(params, rest)
        }
        _ => body,
    }
}

pub(crate) fn lambda(mut params: Vec<Code>, body: Code) -> Code {
    let body = with_patterns(&mut params, body);
    match (&params[..], body.node()) {
        ([], _) => params.push(unit()),
        // `\x -> f a x` is `f a`, where that does no work.
        ([only], Node::Apply(function, args)) if matches!(only.node(), Node::Local(_)) => {
            let (rest, last) = args.split_at(args.len() - 1);
            let mut others = rest.iter().chain([function]);
            if last[0] == *only && others.all(|other| other.is_trivial() && other != only) {
                return apply(function.clone(), rest.to_vec());
            }
        }
        _ => {}
    }
    Node::Lambda(params, body).into()
}

pub(crate) fn case(subject: Code, arms: Vec<(Code, Code)>) -> Code {
    Node::Case(subject, arms).into()
}

pub(crate) fn list(items: Vec<Code>) -> Code {
    Node::List(items).into()
}

/// Any number of parts: none is `()`, one is itself, and those beyond the largest tuple are nested.
pub(crate) fn tuple(mut parts: Vec<Code>) -> Code {
    if parts.len() > sno_syntax::MAX_TUPLE {
        let rest = parts.split_off(sno_syntax::MAX_TUPLE - 1);
        parts.push(tuple(rest));
    }
    match parts.len() {
        0 => unit(),
        1 => parts.remove(0),
        _ => Node::Tuple(parts).into(),
    }
}

pub(crate) fn block(mut lines: Vec<Line>, mut value: Code) -> Code {
    if let Node::Block(more, last) = value.node() {
        lines.extend(more.iter().cloned());
        value = last.clone();
    }
    match lines.last() {
        None => return value,
        Some(Line::Bind(pattern, last)) if *pattern == value => value = last.clone(),
        Some(Line::Run(last)) if *value.node() == Node::Unit => value = last.clone(),
        Some(Line::Bind(name, last)) if let Some(merged) = passed_on(name, last, &value) => {
            value = merged
        }
        Some(_) => return Node::Block(lines, value).into(),
    }
    lines.pop();
    block(lines, value)
}

/// `i = i + 1` and then `loop i total` are `loop (i + 1) total`.
fn passed_on(name: &Code, bound: &Code, user: &Code) -> Option<Code> {
    let parts = user.parts();
    let is_once = parts.iter().filter(|part| *part == name).count() == 1;
    if !is_once || !parts.iter().all(Code::is_trivial) || !bound.is_short() {
        return None;
    }
    let replaced = |part: &Code| if part == name { bound } else { part }.clone();
    match user.node() {
        Node::Tuple(parts) => Some(tuple(parts.iter().map(replaced).collect())),
        Node::Apply(function, args) if function != name => {
            Some(apply(function.clone(), args.iter().map(replaced).collect()))
        }
        _ => None,
    }
}

/// `result`, once `first` has been evaluated for what it may print or fail with.
pub(crate) fn after(first: Code, result: Code) -> Code {
    if first.is_trivial() {
        return result;
    }
    block(vec![Line::Bind(wildcard(), first)], result)
}

/// The outcome of a test that the type of its subject decides. As a literal, it lets the branch
/// that does not fit that type be dropped.
pub(crate) fn decided(subject: Code, outcome: bool) -> Code {
    if subject.is_silent() {
        return boolean(outcome);
    }
    after(subject, boolean(outcome))
}
