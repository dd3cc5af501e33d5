//! `isinstance`, `type`, `typeof` and their like. The translation decides those that it can.

use super::kinds::*;
use crate::ast::{Call, CompareOp, Expr, ExprKind, UnaryOp};
use crate::code::{self, Code, Op, binary, conditional};
use crate::emit::{Outcome, Stop, Translator, Value};
use crate::types::Type;

const PYTHON_TYPES: &[(&str, Kinds)] = &[
    ("NoneType", NULL),
    ("bool", BOOL),
    ("int", INT | BIG),
    ("float", FLOAT),
    ("str", TEXT),
    ("list", LIST),
    ("tuple", TUPLE),
    ("set", SET),
    ("dict", DICT),
];

const JAVASCRIPT_TYPES: &[(&str, Kinds)] = &[
    ("undefined", UNDEFINED),
    ("boolean", BOOL),
    ("number", INT | FLOAT),
    ("bigint", BIG),
    ("string", TEXT),
    ("function", FUNCTION),
    ("object", NULL | COLLECTION | SPECIAL_DICT | OTHER),
];

/// One of Python's types as a value. It is held as its name.
fn python_type(name: Code) -> Value {
    Value::new(name, Type::Opaque("a type", "".into()))
}

pub(crate) fn is_python_type(name: &str) -> bool {
    named_kinds(PYTHON_TYPES, name).is_some()
}

fn holds_type(value: &Value) -> bool {
    matches!(value.ty, Type::Opaque("a type", _))
}

fn named_kinds(table: &[(&str, Kinds)], name: &str) -> Option<Kinds> {
    table.iter().find(|it| it.0 == name).map(|it| it.1)
}

/// The argument of `type(x)` or of `typeof x`.
fn asked_about(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        ExprKind::Unary(UnaryOp::TypeOf, subject) => Some(subject),
        ExprKind::Call(call) if call.callee.is_global("type") && call.args.len() == 1 => {
            call.args.first()
        }
        _ => None,
    }
}

/// The kinds whose type is exactly the one that is written.
fn exact_kinds(written: &Expr) -> Option<Kinds> {
    match &written.kind {
        // Nothing that is translated has these types.
        ExprKind::Global(name) if ["complex", "bytes", "bytearray"].contains(&&**name) => Some(0),
        ExprKind::Global(name) => named_kinds(PYTHON_TYPES, name),
        _ if matches!(asked_about(written)?.kind, ExprKind::None) => Some(NULL),
        _ => None,
    }
}

fn listed_kinds(written: &Expr, each: fn(&Expr) -> Option<Kinds>) -> Option<Kinds> {
    let mut parts = written.children().into_iter();
    parts.try_fold(0, |all, part| Some(all | each(part)?))
}

/// The kinds that `isinstance` accepts.
fn instance_kinds(written: &Expr) -> Option<Kinds> {
    let name = match &written.kind {
        ExprKind::Tuple(_) | ExprKind::Binary(crate::ast::BinaryOp::BitOr, ..) => {
            return listed_kinds(written, instance_kinds);
        }
        ExprKind::Global(name) => name,
        _ => return exact_kinds(written),
    };
    match &**name {
        "int" | "numbers.Integral" => Some(WHOLE),
        "numbers.Number" | "numbers.Real" => Some(NUMBER),
        "dict" | "typing.Dict" | "collections.abc.Mapping" => Some(DICT | SPECIAL_DICT),
        "typing.List" => Some(LIST),
        "typing.Tuple" => Some(TUPLE),
        "object" => Some(ALL),
        _ => exact_kinds(written),
    }
}

impl Translator<'_> {
    /// What a test asks about, and the kinds for which it is true.
    pub(super) fn type_test<'e>(&self, test: &'e Expr) -> Option<(&'e Expr, Kinds)> {
        match &test.kind {
            ExprKind::Call(call) => Self::called_test(call),
            ExprKind::Compare(first, links) => self.compared_test(first, links),
            _ => None,
        }
    }

    fn called_test(call: &Call) -> Option<(&Expr, Kinds)> {
        let ExprKind::Global(name) = &call.callee.kind else {
            return None;
        };
        match (&**name, &call.args[..]) {
            ("isinstance", [subject, written]) => Some((subject, instance_kinds(written)?)),
            ("Array.isArray", [subject]) => Some((subject, SEQUENCE)),
            ("callable", [subject]) => Some((subject, FUNCTION)),
            _ => None,
        }
    }

    fn compared_test<'e>(
        &self,
        first: &'e Expr,
        links: &'e [(CompareOp, Expr)],
    ) -> Option<(&'e Expr, Kinds)> {
        use CompareOp::{Eq, In, Is, IsNot, LooseEq, LooseNe, Ne, NotIn};
        let [(op, second)] = links else { return None };
        let (subject, written) = match asked_about(first) {
            Some(subject) => (subject, second),
            None => (asked_about(second)?, first),
        };
        let kinds = match (op, &written.kind) {
            (In | NotIn, ExprKind::Tuple(_) | ExprKind::List(_) | ExprKind::Set(_)) => {
                listed_kinds(written, exact_kinds)?
            }
            (Eq | Ne | LooseEq | LooseNe, ExprKind::Text(name)) if !self.is_python() => {
                named_kinds(JAVASCRIPT_TYPES, name).unwrap_or(0)
            }
            (Eq | Ne | Is | IsNot, _) => exact_kinds(written)?,
            _ => return None,
        };
        let is_negated = matches!(op, Ne | LooseNe | IsNot | NotIn);
        Some((subject, if is_negated { !kinds } else { kinds }))
    }

    /// A `frozenset` is held as a set, and is of another type.
    fn check_unfrozen(&self, value: &Value) -> Outcome<()> {
        if self.possible(value) & SET != 0 && self.literals.globals.contains("frozenset") {
            return self.misfit("The type", &Type::plain_set(Type::Never));
        }
        Ok(())
    }

    fn tested(&mut self, subject: &Expr, kinds: Kinds) -> Outcome {
        let value = self.maybe_missing(subject);
        self.check_unfrozen(&value)?;
        // The test for the fewer kinds is the shorter.
        let code = match kinds.count_ones() > kinds.count_zeros() {
            true => code::not(self.has_kind(value, !kinds)?),
            false => self.has_kind(value, kinds)?,
        };
        Ok(Value::new(code, Type::Bool))
    }

    /// `type(x) == int` and `typeof x === "number"`.
    pub fn type_comparison(
        &mut self,
        first: &Expr,
        links: &[(CompareOp, Expr)],
    ) -> Option<Outcome> {
        if let Some((subject, kinds)) = self.compared_test(first, links) {
            return Some(self.tested(subject, kinds));
        }
        if !self.is_python() {
            return None;
        }
        asked_about(first).or(asked_about(&links.first()?.1))?;
        Some(self.compared_types(first, links))
    }

    /// `type(a) == type(b) == int`
    fn compared_types(&mut self, first: &Expr, links: &[(CompareOp, Expr)]) -> Outcome {
        let mut lines = Vec::new();
        let mut left = self.name_of_type(first)?;
        let mut all = code::boolean(true);
        for (op, written) in links {
            let op = match op {
                CompareOp::Eq | CompareOp::Is => Op::Eq,
                CompareOp::Ne | CompareOp::IsNot => Op::NotEq,
                _ => return self.misfit("This comparison", &python_type(left).ty),
            };
            let mut right = self.name_of_type(written)?;
            if links.len() > 1 {
                right = self.named(right, "kind", &mut lines);
            }
            let test = match left.as_text().zip(right.as_text()) {
                Some((a, b)) => code::boolean((a == b) == (op == Op::Eq)),
                None => binary(op, left, right.clone()),
            };
            all = binary(Op::And, all, test);
            left = right;
        }
        Ok(Value::new(code::block(lines, all), Type::Bool))
    }

    fn name_of_type(&mut self, written: &Expr) -> Outcome<Code> {
        let value = self.expr(written);
        if !holds_type(&value) {
            return self.misfit("Asking for the type", &value.ty);
        }
        Ok(value.code)
    }

    /// `int` and its like, where they are not called.
    pub fn type_constant(&self, name: &str) -> Option<Outcome> {
        if !self.is_python() || !is_python_type(name) {
            return None;
        }
        Some(Ok(python_type(code::text(name))))
    }

    /// The functions that ask for a type.
    pub fn type_function(&mut self, name: &str, call: &Call) -> Option<Outcome> {
        if let Some((subject, kinds)) = Self::called_test(call) {
            return Some(self.tested(subject, kinds));
        }
        Some(match (name, &call.args[..]) {
            ("type", [subject]) if self.is_python() => {
                let value = self.expr(subject);
                self.type_name(value).map(|name| python_type(name.code))
            }
            ("isinstance", [subject, written]) => self.is_instance_of_value(subject, written),
            _ => return None,
        })
    }

    pub fn type_attribute(&self, receiver: &Value, name: &str) -> Option<Outcome> {
        if holds_type(receiver) && name == "__name__" {
            return Some(Ok(Value::new(receiver.code.clone(), Type::Text)));
        }
        None
    }

    /// `isinstance` with a type that is computed.
    fn is_instance_of_value(&mut self, subject: &Expr, written: &Expr) -> Outcome {
        let value = self.expr(subject);
        let may_be_bool = self.possible(&value) & BOOL != 0;
        let names = [self.type_name(value)?.code, self.name_of_type(written)?];
        let code = if may_be_bool {
            code::call("is_subtype", names)
        } else {
            let [own, wanted] = names;
            binary(Op::Eq, own, wanted)
        };
        Ok(Value::new(code, Type::Bool))
    }

    /// `typeof`, and the name of Python's `type`.
    pub fn type_name(&mut self, value: Value) -> Outcome {
        let table = if self.is_python() {
            PYTHON_TYPES
        } else {
            JAVASCRIPT_TYPES
        };
        self.check_unfrozen(&value)?;
        let possible = self.possible(&value);
        if !is_within(possible, table.iter().fold(0, |all, it| all | it.1)) {
            return self.misfit("The type", &value.ty);
        }
        let mut names: Vec<_> = table.iter().filter(|it| it.1 & possible != 0).collect();
        let last = names.pop().ok_or(Stop::Pending)?;
        self.with_named(value, |this, value| {
            this.check_told_apart(&value, INT)?;
            if value.ty == Type::Any {
                this.check_plain_dicts(possible)?;
            }
            let mut code = code::text(last.0);
            for (name, kinds) in names.into_iter().rev() {
                let test = this.has_kind(value.clone(), *kinds)?;
                code = conditional(test, code::text(name), code);
            }
            Ok(Value::new(code, Type::Text))
        })
    }
}
