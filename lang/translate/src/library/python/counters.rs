//! `Counter` and `defaultdict`: dictionaries in which a missing key has a value.

use super::dicts::{self, entries};
use super::iteration::arguments_of;
use crate::ast::{BinaryOp, Call, Expr, ExprKind, Stmt, StmtKind};
use crate::code::{self, Code, Node, Op, binary, call, int, lambda, library, tuple, wildcard};
use crate::emit::{Items, Outcome, Translator, Value};
use crate::types::{Dict, Mapping, Sequence, Type};

pub(super) fn function(this: &mut Translator, name: &str, given: &Call) -> Option<Outcome> {
    Some(match name {
        "collections.Counter" => counter(this, given),
        "collections.defaultdict" => default_dict(this, given),
        _ => return None,
    })
}

fn counter(this: &mut Translator, given: &Call) -> Outcome {
    let [source] = &given.args[..] else {
        let empty = dicts::new(this, Mapping::Counter, &given.args, given)?;
        let (code, dict) = this.widened_dict(empty, &Type::Never, &Type::Int)?;
        return Ok(Value::new(code, Type::Dict(dict)));
    };
    this.positional(given, "Counter", 1..=1)?;
    let source = this.operand(source)?;
    if let Some((source, dict)) = dicts::opened(this, &source) {
        this.check_keys(&dict)?;
        let ty = Type::plain_dict(Mapping::Counter, (*dict.key).clone(), (*dict.value).clone());
        return Ok(this.adopt(source.code, ty));
    }
    let mut counts = this.items(source, "`Counter`")?;
    counts.code = call("count_by", [library("id"), counts.code]);
    counts.item = Type::plain_tuple([counts.item, Type::Int]);
    this.new_dict(Mapping::Counter, counts)
}

const FACTORIES: [&str; 9] = [
    "int",
    "float",
    "str",
    "bool",
    "list",
    "set",
    "dict",
    "collections.deque",
    "collections.Counter",
];

/// The kind of the dictionary whose missing values `factory` makes.
fn default_kind(this: &mut Translator, factory: &Expr) -> Option<Mapping> {
    let named = |expr: &Expr| FACTORIES.into_iter().find(|name| expr.is_global(name));
    let ExprKind::Lambda(lambda) = &factory.kind else {
        return named(factory).map(Mapping::Default);
    };
    let [
        Stmt {
            kind: StmtKind::Return(Some(value)),
            ..
        },
    ] = &lambda.body[..]
    else {
        return None;
    };
    if let Some([inner]) = arguments_of(value, "collections.defaultdict") {
        return Some(Mapping::Default(match named(inner)? {
            "int" => "defaultdict int",
            "list" => "defaultdict list",
            _ => return None,
        }));
    }
    if let Some(name) = FACTORIES
        .into_iter()
        .find(|name| matches!(arguments_of(value, name), Some([])))
    {
        return Some(Mapping::Default(name));
    }
    let name = match &value.kind {
        ExprKind::List(none) if none.is_empty() => "list",
        ExprKind::Dict(none) if none.is_empty() => "dict",
        _ => match this.expr(this.program.see_through(value)).code {
            code if code.as_int().is_some() => return code.as_int().map(Mapping::DefaultInt),
            code if code == code::float(0.0) => "float",
            code if code == code::float(f64::INFINITY) => "inf",
            code if code == code::float(f64::NEG_INFINITY) => "-inf",
            code if code.as_text() == Some("") => "str",
            code if code.as_bool() == Some(false) => "bool",
            code if code.as_bool() == Some(true) => "True",
            _ => return None,
        },
    };
    Some(Mapping::Default(name))
}

fn default_dict(this: &mut Translator, given: &Call) -> Outcome {
    let Some((factory, rest)) = given.args.split_first() else {
        return dicts::new(this, Mapping::Default("None"), &[], given);
    };
    match default_kind(this, factory) {
        Some(kind) => dicts::new(this, kind, rest, given),
        None => this.refuse(
            "A `defaultdict` with this default has no translation",
            "Use a `Dict`, and give the default to `dict_get` and `dict_upsert`.",
        ),
    }
}

/// The entries from the greatest count down. Those that tie keep their order.
fn by_count(this: &mut Translator, entries: Code) -> Code {
    let count = this.local("n");
    let key = lambda(
        vec![tuple(vec![wildcard(), count.clone()])],
        code::negate(count),
    );
    call("sort_by", [key, entries])
}

fn check_counts(this: &Translator, dict: &Dict) -> Outcome<()> {
    if dict.value.is_number() || *dict.value == Type::Never {
        return Ok(());
    }
    this.misfit("A `Counter`", &dict.value)
}

pub(super) fn method(
    this: &mut Translator,
    whole: Value,
    dict: &Dict,
    name: &str,
    given: &Call,
) -> Option<Outcome> {
    if dict.kind != Mapping::Counter {
        return None;
    }
    if let Err(stop) = check_counts(this, dict) {
        return Some(Err(stop));
    }
    Some(match name {
        "most_common" => most_common(this, whole, dict, given),
        "total" => Ok(Value::new(
            call("sum", [call("dict_values", [whole.code])]),
            (*dict.value).clone(),
        )),
        "elements" => entries(this, whole.code, dict).map(|all| {
            let (key, count, copy) = (this.local("key"), this.local("n"), this.local("x"));
            let copies = call("replicate", [count.clone(), key.clone()]);
            let clauses = vec![
                (Some(tuple(vec![key, count])), all.code),
                (Some(copy.clone()), copies),
            ];
            let items = Items {
                code: Node::Comprehension(copy, clauses).into(),
                item: (*dict.key).clone(),
                is_unordered: all.is_unordered,
            };
            this.new_list(Sequence::Iterator, items)
        }),
        _ => return None,
    })
}

fn most_common(this: &mut Translator, whole: Value, dict: &Dict, given: &Call) -> Outcome {
    let ([], [count]) = this.arguments(given, "most_common", [], ["n"])?;
    let mut items = entries(this, whole.code, dict)?;
    items.code = by_count(this, items.code);
    if let Some(count) = count {
        this.check_keys(dict)?;
        items.code = call("take", [this.int(count, "`most_common`")?.code, items.code]);
    }
    Ok(this.new_list(Sequence::List, items))
}

pub(super) fn update(this: &mut Translator, whole: Value, name: &str, given: &Call) -> Outcome {
    let more = counter(this, given)?;
    let ([own, more], ty) = dicts::alike(this, whole, more)?;
    let function = if name == "update" {
        "add_counts"
    } else {
        "subtract_counts"
    };
    Ok(Value::new(call(function, [own, more]), ty))
}

pub(super) fn operator(
    this: &mut Translator,
    op: BinaryOp,
    left: Value,
    right: Value,
) -> Option<Outcome> {
    let (a, b) = (this.local("a"), this.local("b"));
    let of_two = |op| lambda(vec![a.clone(), b.clone()], binary(op, a.clone(), b.clone()));
    let function = match op {
        BinaryOp::Add => of_two(Op::Add),
        BinaryOp::Sub => of_two(Op::Sub),
        BinaryOp::BitAnd => library("min"),
        BinaryOp::BitOr => library("max"),
        _ => return None,
    };
    Some(
        dicts::alike(this, left, right).and_then(|([left, right], ty)| match ty.parts()[1] {
            Type::Int | Type::Never => Ok(Value::new(
                call("combine_counts", [function, left, right]),
                ty,
            )),
            other => this.misfit("A `Counter`", other),
        }),
    )
}

/// To `==`, a count of 0 is a missing key.
pub(super) fn without_zeros(this: &mut Translator, code: Code, dict: &Dict) -> Outcome<Code> {
    if code
        .as_call("dict_from_list")
        .is_some_and(|it| it[0].as_call("count_by").is_some())
    {
        return Ok(code);
    }
    check_counts(this, dict)?;
    let count = this.local("n");
    let zero = this.convert(Value::new(int(0), Type::Int), &dict.value);
    let test = lambda(
        vec![wildcard(), count.clone()],
        binary(Op::NotEq, count, zero),
    );
    Ok(call("dict_filter", [test, code]))
}

impl Translator<'_> {
    /// A dictionary with its keys in the order in which its language prints them.
    pub fn in_shown_order(&mut self, code: Code, dict: &Dict) -> Outcome<Code> {
        self.check_keys(dict)?;
        if dict.kind != Mapping::Counter {
            return Ok(code);
        }
        check_counts(self, dict)?;
        let entries = by_count(self, call("dict_items", [code]));
        Ok(call("dict_from_list", [entries]))
    }

    /// What a missing key of a `Counter` or a `defaultdict` stands for.
    pub fn default_value(&mut self, kind: Mapping) -> Option<Value> {
        let float = |number| Some(Value::new(code::float(number), Type::Float));
        let list = |kind| (code::list(Vec::new()), Type::plain(kind, Type::Never));
        let dict = |kind| {
            (
                library("dict_empty"),
                Type::plain_dict(kind, Type::Never, Type::Never),
            )
        };
        let (code, ty) = match kind {
            Mapping::Counter | Mapping::Default("int") => (int(0), Type::Int),
            Mapping::DefaultInt(number) => (int(number), Type::Int),
            Mapping::Default("float") => return float(0.0),
            Mapping::Default("inf") => return float(f64::INFINITY),
            Mapping::Default("-inf") => return float(f64::NEG_INFINITY),
            Mapping::Default("str") => (code::text(""), Type::Text),
            Mapping::Default("bool") => (code::boolean(false), Type::Bool),
            Mapping::Default("True") => (code::boolean(true), Type::Bool),
            Mapping::Default("list") => list(Sequence::List),
            Mapping::Default("collections.deque") => list(Sequence::Deque),
            Mapping::Default("set") => (library("set_empty"), Type::plain_set(Type::Never)),
            Mapping::Default("dict") => dict(Mapping::Plain),
            Mapping::Default("collections.Counter") => dict(Mapping::Counter),
            Mapping::Default("defaultdict int") => dict(Mapping::Default("int")),
            Mapping::Default("defaultdict list") => dict(Mapping::Default("list")),
            _ => return None,
        };
        Some(self.adopt(code, ty))
    }
}
