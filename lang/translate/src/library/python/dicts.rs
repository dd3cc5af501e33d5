//! Dictionaries, their methods and their operators.

use super::iteration::{arguments_of, mapped, no_items, ordered_items_of, spent};
use super::lists::taking;
use super::search::or_default;
use crate::ast::{BinaryOp, Call, Expr};
use crate::code::{self, Code, Line, call, library, tuple};
use crate::emit::{Change, Gives, Items, Outcome, Stop, Translator, Value};
use crate::types::{Dict, Mapping, Mark, Sequence, Type};

pub(super) fn function(this: &mut Translator, name: &str, given: &Call) -> Option<Outcome> {
    Some(match name {
        "dict"
            if given.keywords.is_empty()
                && matches!(&given.args[..], [only] if arguments_of(only, "collections.ChainMap").is_some()) =>
        {
            chain_map(this, arguments_of(&given.args[0], "collections.ChainMap")?)
        }
        "dict" => new(this, Mapping::Plain, &given.args, given),
        "collections.OrderedDict" => new(this, Mapping::Ordered, &given.args, given),

        "dict.fromkeys" => from_keys(this, Mapping::Plain, given),
        "collections.OrderedDict.fromkeys" => from_keys(this, Mapping::Ordered, given),
        _ => return None,
    })
}

/// A dictionary or a record, as a dictionary and its type.
pub(super) fn opened(this: &mut Translator, whole: &Value) -> Option<(Value, Dict)> {
    if !matches!(whole.ty, Type::Dict(_) | Type::Record(..)) {
        return None;
    }
    let whole = this.opened(whole.clone());
    match whole.ty.clone() {
        Type::Dict(dict) => Some((whole, dict)),
        _ => None,
    }
}

pub(super) fn entries(this: &mut Translator, code: Code, dict: &Dict) -> Outcome<Items> {
    this.check_members(dict)?;
    let parts = [&dict.key, &dict.value].map(|it| this.element(dict.class, it));
    Ok(Items {
        code: call("dict_items", [code]),
        item: Type::plain_tuple(parts),
        is_unordered: this.classes.has(dict.class, Mark::Unordered),
    })
}

/// What `dict` makes of a dictionary or of pairs, and of its keywords.
pub(super) fn new(this: &mut Translator, kind: Mapping, args: &[Expr], given: &Call) -> Outcome {
    let mut whole = match args {
        [] => this.new_dict(kind, no_items())?,
        [source] => {
            let source = this.operand(source)?;
            match opened(this, &source) {
                Some((source, dict)) => {
                    this.check_keys(&dict)?;
                    let ty = Type::plain_dict(kind, (*dict.key).clone(), (*dict.value).clone());
                    this.adopt(source.code, ty)
                }
                None => {
                    let pairs = this.items(source, "`dict`")?;
                    this.new_dict(kind, spent(pairs))?
                }
            }
        }
        _ => return this.refuse_arguments("dict"),
    };
    for (name, value) in &given.keywords {
        let (key, value) = (Value::new(code::text(name), Type::Text), this.expr(value));
        whole = this.with_item(whole, key, value)?;
    }
    Ok(whole)
}

/// `dict(ChainMap(..))`, in which the first dictionary with a key gives its value.
fn chain_map(this: &mut Translator, dicts: &[Expr]) -> Outcome {
    let mut whole = this.new_dict(Mapping::Plain, no_items())?;
    for arg in dicts.iter().rev() {
        let more = this.operand(arg)?;
        whole = merged(this, whole, more)?;
    }
    Ok(whole)
}

fn from_keys(this: &mut Translator, kind: Mapping, given: &Call) -> Outcome {
    let args = this.positional(given, "fromkeys", 1..=2)?;
    let keys = ordered_items_of(this, &args[0], "fromkeys")?;
    let value = args.get(1).map_or(this.nothing(), |it| this.expr(it));
    this.with_named(value, |this, value| {
        let pairs = mapped(this, keys, &mut |_, key| {
            let ty = Type::plain_tuple([key.ty, value.ty.clone()]);
            Ok(Value::new(tuple(vec![key.code, value.code.clone()]), ty))
        })?;
        this.new_dict(kind, pairs)
    })
}

pub(super) fn method(
    this: &mut Translator,
    whole: &Value,
    name: &str,
    given: &Call,
) -> Option<Outcome> {
    if let (Type::Record(_, fields), "get", [key, ..]) = (&whole.ty, name, &given.args[..])
        && let crate::ast::ExprKind::Text(key) = &key.kind
        && fields.iter().any(|field| &*field.0 == key)
    {
        return Some(this.item(
            whole.clone(),
            Value::new(code::text(key), Type::Text),
            false,
        ));
    }
    if name == "copy" && matches!(whole.ty, Type::Dict(_) | Type::Record(..)) {
        return Some(super::copies::shallow(this, whole.clone()));
    }
    let (whole, dict) = opened(this, whole)?;
    Some(match name {
        "get" => get(this, whole, &dict, given),
        // A read of a `defaultdict` under a key that it has.
        "__existing__" => {
            let key = this.expr(given.args.first()?);
            let value = this.element(dict.class, &dict.value);
            let found = this.beside_items(whole, key);
            found.map(|(whole, key)| Value::new(call("dict_at", [key, whole.code]), value))
        }
        "keys" | "values" | "items" => view(this, whole.code, &dict, name),
        _ => return super::counters::method(this, whole, &dict, name, given),
    })
}

fn view(this: &mut Translator, code: Code, dict: &Dict, name: &str) -> Outcome {
    let mut items = entries(this, code.clone(), dict)?;
    match name {
        "keys" => (items.code, items.item) = (call("dict_keys", [code]), (*dict.key).clone()),
        "values" => (items.code, items.item) = (call("dict_values", [code]), (*dict.value).clone()),
        _ => {}
    }
    Ok(this.new_list(Sequence::View, items))
}

fn get(this: &mut Translator, whole: Value, dict: &Dict, given: &Call) -> Outcome {
    let args = this.positional(given, "get", 1..=2)?;
    this.check_members(dict)?;
    let key = this.expr(&args[0]);
    let (whole, key) = this.beside_items(whole, key)?;
    let default = args.get(1).map_or(this.nothing(), |it| this.expr(it));
    let found = call("dict_lookup", [key, whole.code]);
    or_default(this, found, (*dict.value).clone(), default)
}

pub(super) fn change(
    this: &mut Translator,
    whole: &Value,
    name: &str,
    given: &Call,
) -> Option<Outcome<Change>> {
    if let Type::Record(class, _) = whole.ty {
        this.classes.mark(class, Mark::Open);
    }
    let (whole, dict) = opened(this, whole)?;
    let new = match name {
        "pop" => return Some(pop(this, whole, &dict, given)),
        "popitem" => return Some(pop_item(this, whole, &dict, given)),
        "setdefault" | "__missing__" => return Some(set_default(this, whole, &dict, name, given)),
        "update" | "subtract" if dict.kind == Mapping::Counter => {
            super::counters::update(this, whole, name, given)
        }
        "update" => {
            new(this, Mapping::Plain, &given.args, given).and_then(|more| merged(this, whole, more))
        }
        "clear" => Ok(Value::new(library("dict_empty"), whole.ty)),
        "move_to_end" => move_to_end(this, whole, given),
        _ => return None,
    };
    Some(new.map(|new| Change::to(new, Gives::Nothing)))
}

/// Two dictionaries at the type of the first, widened for the second.
pub(super) fn alike(
    this: &mut Translator,
    first: Value,
    second: Value,
) -> Outcome<([Code; 2], Type)> {
    let Some((second, theirs)) = opened(this, &second) else {
        return this.misfit("Merging", &second.ty);
    };
    this.check_keys(&theirs)?;
    let (first, dict) = this.widened_dict(first, &theirs.key, &theirs.value)?;
    let ty = Type::Dict(dict);
    Ok(([first, this.convert(second, &ty)], ty))
}

fn merged(this: &mut Translator, first: Value, second: Value) -> Outcome {
    let (sides, ty) = alike(this, first, second)?;
    Ok(Value::new(call("dict_merge", sides), ty))
}

/// The dictionary and a key, each as code that may be written twice.
fn with_key(
    this: &mut Translator,
    whole: Value,
    key: &Expr,
    lines: &mut Vec<Line>,
) -> Outcome<(Value, Code)> {
    let key = this.expr(key);
    let (mut whole, key) = this.beside_items(whole, key)?;
    whole.code = this.named(whole.code, "whole", lines);
    Ok((whole, this.named(key, "key", lines)))
}

fn pop(this: &mut Translator, whole: Value, dict: &Dict, given: &Call) -> Outcome<Change> {
    let args = this.positional(given, "pop", 1..=2)?;
    this.check_members(dict)?;
    let mut lines = Vec::new();
    let (whole, key) = with_key(this, whole, &args[0], &mut lines)?;
    let place = [key, whole.code];
    let value = match args.get(1) {
        None => Value::new(
            call("dict_at", place.clone()),
            this.element(dict.class, &dict.value),
        ),
        Some(default) => {
            let default = this.expr(default);
            or_default(
                this,
                call("dict_lookup", place.clone()),
                (*dict.value).clone(),
                default,
            )?
        }
    };
    let taken = this.named(value.code, "taken", &mut lines);
    Ok(Change {
        lines,
        receiver: Value::new(call("dict_delete", place), whole.ty),
        gives: Gives::Value(Value::new(taken, value.ty)),
    })
}

fn pop_item(this: &mut Translator, whole: Value, dict: &Dict, given: &Call) -> Outcome<Change> {
    let ([], [last]) = this.arguments(given, "popitem", [], ["last"])?;
    let is_last = last.map_or(code::boolean(true), |it| this.test(it));
    this.check_keys(dict)?;
    let entry = entries(this, whole.code.clone(), dict)?.item;
    let entry = entry.rebuilt(this.class(), &mut Type::clone);
    Ok(taking(
        this,
        call("pop_item", [is_last, whole.code]),
        entry,
        whole.ty,
    ))
}

/// Also a read of a `defaultdict`, as `__missing__`.
fn set_default(
    this: &mut Translator,
    whole: Value,
    dict: &Dict,
    name: &str,
    given: &Call,
) -> Outcome<Change> {
    let args = this.positional(given, "setdefault", 1..=2)?;
    let key = this.expr(&args[0]);
    let default = match args.get(1) {
        Some(default) => this.expr(default),
        None if name == "setdefault" => this.nothing(),
        None => match this.default_value(dict.kind) {
            Some(default) => default,
            None => return this.misfit("A missing key", &whole.ty),
        },
    };
    if key.ty == Type::Never || default.ty == Type::Never {
        return Err(Stop::Pending);
    }
    let (code, dict) = this.widened_dict(whole, &key.ty, &default.ty)?;
    this.check_members(&dict)?;
    let (key, default) = (
        this.convert(key, &dict.key),
        this.convert(default, &dict.value),
    );
    let mut lines = Vec::new();
    let key = this.named(key, "key", &mut lines);
    let new = call("dict_upsert", [key.clone(), default, library("id"), code]);

    Ok(Change {
        lines,
        receiver: Value::new(new, Type::Dict(dict)),
        gives: Gives::Item(key),
    })
}

fn move_to_end(this: &mut Translator, whole: Value, given: &Call) -> Outcome {
    let ([key], [last]) = this.arguments(given, "move_to_end", ["key"], ["last"])?;
    let key = this.expr(key);
    let (whole, key) = this.beside_items(whole, key)?;
    let is_last = last.map_or(code::boolean(true), |it| this.test(it));
    Ok(Value::new(
        call("move_to_end", [key, is_last, whole.code]),
        whole.ty,
    ))
}

pub(super) fn operator(
    this: &mut Translator,
    op: BinaryOp,
    left: Value,
    right: Value,
) -> Option<Outcome> {
    let ((left, first), (right, second)) = (opened(this, &left)?, opened(this, &right)?);
    let new = match op {
        _ if first.kind == Mapping::Counter && second.kind == Mapping::Counter => {
            super::counters::operator(this, op, left, right)?
        }
        BinaryOp::BitOr if first.kind == second.kind => this
            .check_keys(&first)
            .and_then(|()| merged(this, left, right)),
        _ => return None,
    };
    Some(new.and_then(|new| super::copies::shallow(this, new)))
}

impl Translator<'_> {
    /// The collection after `del whole[key]`, or JavaScript's `delete`.
    pub fn without_item(&mut self, whole: Value, key: Value) -> Outcome {
        if let Type::Record(class, _) = whole.ty {
            self.classes.mark(class, Mark::Open);
        }
        if let Some((whole, dict)) = opened(self, &whole) {
            let key = self.key(&dict, key)?;
            let (whole, key) = self.beside_items(whole, key)?;
            let must_be_there =
                self.is_python() && matches!(dict.kind, Mapping::Plain | Mapping::Ordered);
            let name = if must_be_there {
                "dict_remove"
            } else {
                "dict_delete"
            };
            return Ok(Value::new(call(name, [key, whole.code]), whole.ty));
        }
        if !self.is_python() {
            return self.misfit("Deleting an element", &whole.ty);
        }
        let position = self.whole(key, "A position")?;
        let change = super::lists::pop_at(self, whole, position.code)?;
        let code = match &change.lines[..] {
            [Line::Bind(_, both)] => call("snd", [both.clone()]),
            _ => code::block(change.lines, change.receiver.code),
        };
        Ok(Value::new(code, change.receiver.ty))
    }

    /// Python's `==` on two dictionaries, if either is of a kind that has its own.
    pub fn equal_mappings(&mut self, left: &Value, right: &Value) -> Option<Outcome<Code>> {
        let (Type::Dict(first), Type::Dict(second)) = (&left.ty, &right.ty) else {
            return None;
        };
        if !self.is_python() || (first.kind, second.kind) == (Mapping::Plain, Mapping::Plain) {
            return None;
        }
        let mut compared = |whole: &Value, dict: &Dict| {
            let mut code = whole.code.clone();
            match dict.kind {
                _ if first.kind != second.kind => {}
                Mapping::Ordered => {
                    self.check_keys(dict)?;
                    let items = entries(self, code, dict)?;
                    return Ok(Value::new(items.code, Type::plain_list(items.item)));
                }
                Mapping::Counter => code = super::counters::without_zeros(self, code, dict)?,
                _ => {}
            }
            let kind = Mapping::Plain;
            Ok(Value::new(
                code,
                Type::Dict(Dict {
                    kind,
                    ..dict.clone()
                }),
            ))
        };
        let sides = compared(left, first).and_then(|left| Ok((left, compared(right, second)?)));
        Some(sides.and_then(|(left, right)| self.equal(left, right, true)))
    }
}
