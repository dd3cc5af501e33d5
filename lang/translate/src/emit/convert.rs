//! Converts a value to a wider type, or takes it as the operand that an operation needs.

use super::{Outcome, Stop, Translator, Value};
use crate::ast::Expr;
use crate::code::{self, Code, Line, Node, Op, binary, call, lambda, library};
use crate::library::is_small;
use crate::types::{Class, List, Mark, Type};

impl Translator<'_> {
    pub fn is_array(&self, list: &List) -> bool {
        self.classes.has(list.class, Mark::Array)
    }

    /// Whether the code of one type is that of the other.
    fn is_held_alike(&self, from: &Type, to: &Type) -> bool {
        let same_shell = match (from, to) {
            (Type::Never, _)
            | (Type::Nat | Type::Int, Type::Nat | Type::Int)
            | (Type::Float | Type::Mixed, Type::Float | Type::Mixed) => return true,
            (Type::List(a), Type::List(b)) => self.is_array(a) == self.is_array(b),
            _ => std::mem::discriminant(from) == std::mem::discriminant(to),
        };
        let mut parts = from.parts().into_iter().zip(to.parts());
        same_shell && parts.all(|(a, b)| self.is_held_alike(a, b))
    }

    pub fn converted(&mut self, value: Value, to: &Type) -> Value {
        Value::new(self.convert(value, to), to.clone())
    }

    /// The code of a value at a type that its own was joined into.
    pub fn convert(&mut self, value: Value, to: &Type) -> Code {
        if self.is_held_alike(&value.ty, to) {
            return value.code;
        }
        let Value { code, ty: from } = value;
        let mut part = |code: &Code| self.convert(Value::new(code.clone(), from.clone()), to);
        match code.node() {
            Node::If(test, yes, no) => return code::conditional(test.clone(), part(yes), part(no)),
            Node::Block(lines, last) => return code::block(lines.clone(), part(last)),
            _ => {}
        }
        match (&from, to) {
            (Type::Unset(held), Type::Unset(wider))
            | (Type::Maybe(_, held), Type::Maybe(_, wider)) => {
                let function = self.converter(held, wider);
                call("map_maybe", [function, code])
            }
            (Type::None(_), Type::Maybe(..)) => effect_then(code, library("Nothing")),
            (_, Type::Maybe(_, held) | Type::Unset(held)) => {
                call("Just", [self.convert(Value::new(code, from), held)])
            }
            (_, Type::Any) => {
                let boxed = self.boxed(Value::new(code, from));
                self.settle(boxed).unwrap_or_else(code::unit)
            }
            (Type::Nat | Type::Int, Type::Big) => call("big", [code]),
            (Type::Nat | Type::Int, Type::Mixed) if self.is_python() && !is_small(&code) => {
                call("exact_float", [code])
            }
            (Type::Big, Type::Mixed) if self.is_python() => {
                call("safe_float", [call("big_to_float", [code])])
            }
            (Type::Nat | Type::Int, Type::Float | Type::Mixed) => call("to_float", [code]),
            (Type::Big, Type::Float | Type::Mixed) => call("big_to_float", [code]),
            (Type::List(list), Type::List(wider)) => self.convert_list(code, list, wider),
            (Type::Set(_, item), Type::Set(_, wider)) => {
                let items = self.convert_each(call("set_to_list", [code]), item, wider);
                call("set_from_list", [items])
            }
            (Type::Dict(dict), Type::Dict(wider)) => {
                let [item, wider] = [dict, wider]
                    .map(|it| Type::plain_tuple([&it.key, &it.value].map(|part| (**part).clone())));
                let items = match code.as_call("dict_from_list") {
                    Some([items]) => items.clone(),
                    _ => call("dict_items", [code]),
                };
                call("dict_from_list", [self.convert_each(items, &item, &wider)])
            }
            (Type::Tuple(..) | Type::Record(..), _) => {
                self.convert_parts(Value::new(code, from), to)
            }
            _ => code,
        }
    }

    pub fn converter(&mut self, from: &Type, to: &Type) -> Code {
        let item = self.local("x");
        let body = self.convert(Value::new(item.clone(), from.clone()), to);
        lambda(vec![item], body)
    }

    /// Converts the elements of a linked list.
    pub fn convert_each(&mut self, list: Code, from: &Type, to: &Type) -> Code {
        if self.is_held_alike(from, to) {
            return list;
        }
        self.map_items(list, &mut |this, item| {
            this.convert(Value::new(item, from.clone()), to)
        })
    }

    /// A linked list with something done to each element.
    pub fn map_items(&mut self, list: Code, each: &mut dyn FnMut(&mut Self, Code) -> Code) -> Code {
        if let Some([count, item]) = list.as_call("replicate") {
            return call("replicate", [count.clone(), each(self, item.clone())]);
        }
        match list.node() {
            Node::List(items) => {
                code::list(items.iter().map(|it| each(self, it.clone())).collect())
            }
            Node::Comprehension(element, clauses) => {
                Node::Comprehension(each(self, element.clone()), clauses.clone()).into()
            }
            _ => {
                let item = self.local("x");
                let body = each(self, item.clone());
                if body == item {
                    return list;
                }
                call("map", [lambda(vec![item], body), list])
            }
        }
    }

    fn convert_list(&mut self, code: Code, from: &List, to: &List) -> Code {
        let linked = self.linked(code, from);
        let items = self.convert_each(linked, &from.item, &to.item);
        match self.is_array(to) {
            true => call("array_from_list", [items]),
            false => items,
        }
    }

    /// The code of a list as a linked one.
    pub fn linked(&self, code: Code, list: &List) -> Code {
        match code.as_call("array_new") {
            Some([count, item]) => match count.as_call("max") {
                Some([least, count]) if least.as_int() == Some(0) => {
                    call("replicate", [count.clone(), item.clone()])
                }
                _ => call("replicate", [count.clone(), item.clone()]),
            },
            _ if self.is_array(list) => call("array_to_list", [code]),
            _ => code,
        }
    }

    /// The parts of a tuple or the fields of a record, each to be written once and in their order.
    pub fn take_apart(&mut self, whole: Value, lines: &mut Vec<Line>) -> Vec<Value> {
        let types = whole.ty.parts();
        let codes: Vec<Code> = match (whole.code.node(), &whole.ty) {
            (Node::Tuple(parts), _) => parts.clone(),
            (Node::Record(None, fields), _) => fields.iter().map(|it| it.1.clone()).collect(),
            (_, Type::Record(_, fields)) => {
                let record = self.named(whole.code.clone(), "record", lines);
                let field =
                    |name: &std::rc::Rc<str>| Node::Field(record.clone(), name.clone()).into();
                fields.iter().map(|it| field(&it.0)).collect()
            }
            _ => {
                let names = ["a", "b", "c", "d", "e", "f", "g", "h"];
                let parts: Vec<Code> = names
                    .iter()
                    .take(types.len())
                    .map(|it| self.local(it))
                    .collect();
                lines.push(Line::Bind(code::tuple(parts.clone()), whole.code.clone()));
                parts
            }
        };
        let parts = codes.into_iter().zip(types);
        parts
            .map(|(code, ty)| Value::new(code, ty.clone()))
            .collect()
    }

    fn convert_parts(&mut self, whole: Value, to: &Type) -> Code {
        let mut lines = Vec::new();
        let from = whole.ty.clone();
        let parts = self.take_apart(whole, &mut lines);
        let targets = to.parts();
        let mut codes = Vec::new();
        for (position, part) in parts.into_iter().enumerate() {
            // A list has one type for all, and a dictionary its values' type last.
            let is_open = matches!(to, Type::List(_) | Type::Dict(_));
            let target = if is_open {
                targets.last()
            } else {
                targets.get(position)
            };
            codes.push(self.convert(part, target.unwrap_or(&&Type::Never)));
        }
        let code = match (&from, to) {
            (Type::Record(_, fields), Type::Dict(dict)) => {
                let mut entries = Vec::new();
                for (field, value) in fields.iter().zip(codes) {
                    let key = self.convert(Value::new(code::text(&field.0), Type::Text), &dict.key);
                    entries.push(code::tuple(vec![key, value]));
                }
                call("dict_from_list", [code::list(entries)])
            }
            (Type::Record(_, fields), _) => Node::Record(
                None,
                fields.iter().map(|it| it.0.clone()).zip(codes).collect(),
            )
            .into(),
            (_, Type::List(list)) if self.is_array(list) => {
                call("array_from_list", [code::list(codes)])
            }
            (_, Type::List(_)) => code::list(codes),
            _ => code::tuple(codes),
        };
        code::block(lines, code)
    }

    /// Makes what the library has given a value of the program. Each collection in `ty` whose class
    /// is `PLAIN` gets one of this node, and becomes an array if its uses ask for that.
    pub fn adopt(&mut self, code: Code, ty: Type) -> Value {
        let own = self.with_own_classes(&ty);
        self.converted(Value::new(code, ty), &own)
    }

    fn with_own_classes(&mut self, ty: &Type) -> Type {
        let class = match ty.class() {
            Some(Class::PLAIN) => self.class(),
            other => other.unwrap_or(Class::PLAIN),
        };
        let is_unfilled = self.classes.has(class, Mark::Unfilled);
        ty.rebuilt(class, &mut |part| match part {
            Type::Never if is_unfilled => self.classes.precision.filler.ty(),
            _ => self.with_own_classes(part),
        })
    }

    /// Both at the join of their types, as the branches of a conditional must be.
    pub fn join_values(&mut self, first: Value, second: Value) -> (Code, Code, Type) {
        let ty = self.classes.join(&first.ty, &second.ty);
        (self.convert(first, &ty), self.convert(second, &ty), ty)
    }

    /// All at the join of their types, as the elements of a list must be.
    pub fn join_all(&mut self, values: Vec<Value>) -> (Vec<Code>, Type) {
        let mut ty = Type::Never;
        for value in &values {
            ty = self.classes.join(&ty, &value.ty);
        }
        (
            values.into_iter().map(|it| self.convert(it, &ty)).collect(),
            ty,
        )
    }

    /// A value that an operation needs to be there. Where it is missing the original fails too.
    pub fn present(&self, value: Value) -> Outcome {
        match value.ty {
            Type::Never | Type::None(_) => Err(Stop::Pending),
            Type::Maybe(_, held) => {
                self.present(Value::new(call("present", [value.code]), (*held).clone()))
            }
            _ => Ok(value),
        }
    }

    pub fn operand(&mut self, expr: &Expr) -> Outcome {
        let value = self.expr(expr);
        self.present(value)
    }

    /// A Bool counts as 0 or 1.
    pub fn number(&self, value: Value, operation: &str) -> Outcome {
        let value = self.present(value)?;
        match value.ty {
            Type::Bool => {
                let code = match value.code.as_bool() {
                    Some(known) => code::int(known.into()),
                    None => code::conditional(value.code, code::int(1), code::int(0)),
                };
                Ok(Value::new(code, Type::Nat))
            }
            Type::Any => self.number_in_any(value, operation),
            _ if value.ty.is_number() => Ok(value),
            _ => self.misfit(operation, &value.ty),
        }
    }

    /// A `Nat` or an `Int`, for a position or a count. A fraction fails the run.
    pub fn whole(&self, value: Value, operation: &str) -> Outcome {
        let value = self.number(value, operation)?;
        let code = match value.ty {
            Type::Big => match value.code.as_call("big") {
                Some([small]) => small.clone(),
                _ => call("unwrap", [call("big_to_int", [value.code])]),
            },
            Type::Float if self.is_python() => return self.misfit(operation, &value.ty),
            Type::Float | Type::Mixed => call("exact_int", [value.code]),
            _ => return Ok(value),
        };
        Ok(Value::new(code, Type::Int))
    }

    pub fn int(&mut self, expr: &Expr, operation: &str) -> Outcome {
        let value = self.expr(expr);
        self.whole(value, operation)
    }

    pub fn float(&mut self, value: Value, operation: &str) -> Outcome<Code> {
        let value = self.number(value, operation)?;
        Ok(self.convert(value, &Type::Float))
    }

    pub fn string(&mut self, expr: &Expr, operation: &str) -> Outcome<Code> {
        let value = self.expr(expr);
        self.as_string(value, operation)
    }

    pub fn as_string(&mut self, value: Value, operation: &str) -> Outcome<Code> {
        let value = self.present(value)?;
        match value.ty {
            Type::Text => Ok(value.code),
            Type::Any => self.text_in_any(value, operation),
            _ => self.misfit(operation, &value.ty),
        }
    }

    /// Whether a value counts as true in its language.
    pub fn truth(&mut self, value: Value) -> Outcome<Code> {
        let Value { code, ty } = value;
        let differs = |code: Code, zero: Code| Ok(binary(Op::NotEq, code, zero));
        let is_filled =
            |size: &'static str, code| Ok(binary(Op::Greater, call(size, [code]), code::int(0)));
        match &ty {
            Type::Never | Type::Unset(_) => Err(Stop::Pending),
            Type::Bool => Ok(code),
            Type::None(_) => Ok(effect_then(code, code::boolean(false))),
            Type::Nat | Type::Int => match code.as_int() {
                Some(known) => Ok(code::boolean(known != 0)),
                None => differs(code, code::int(0)),
            },
            Type::Big => differs(code, call("big", [code::int(0)])),
            Type::Float | Type::Mixed if self.is_python() => differs(code, code::float(0.0)),
            // JavaScript's NaN is false.
            Type::Float | Type::Mixed => {
                Ok(binary(Op::Greater, call("abs", [code]), code::float(0.0)))
            }
            Type::Text => differs(code, code::text("")),
            Type::Any => self.truth_of_any(code),
            Type::Maybe(_, held)
                if matches!(**held, Type::Nat | Type::Int | Type::Text | Type::Bool) =>
            {
                let falsy = match **held {
                    Type::Text => code::text(""),
                    Type::Bool => code::boolean(false),
                    _ => code::int(0),
                };
                self.truth(Value::new(
                    call("from_maybe", [falsy, code]),
                    (**held).clone(),
                ))
            }
            Type::Maybe(_, held) => {
                let item = self.local("x");
                let inner = self.truth(Value::new(item.clone(), (**held).clone()))?;
                if inner.as_bool() == Some(true) {
                    return self.is_absent(Value::new(code, ty), None).map(code::not);
                }
                let test = call("map_maybe", [lambda(vec![item], inner), code]);
                Ok(binary(Op::Eq, test, call("Just", [code::boolean(true)])))
            }
            _ if !self.is_python() || ty.is_sequence(crate::types::Sequence::Iterator) => {
                Ok(code::after(code, code::boolean(true)))
            }
            Type::List(list) if self.is_array(list) => is_filled("array_len", code),
            Type::List(_) => differs(code, code::list(Vec::new())),
            Type::Set(..) => is_filled("set_size", code),
            Type::Dict(dict) => {
                self.check_members(dict)?;
                is_filled("dict_size", code)
            }
            Type::Tuple(..) | Type::Record(..) | Type::Function(_) | Type::Opaque(..) => {
                Ok(code::after(code, code::boolean(true)))
            }
        }
    }
}

/// `result`, after code whose value is `()`.
pub(crate) fn effect_then(effect: Code, result: Code) -> Code {
    if effect.is_trivial() {
        return result;
    }
    code::block(vec![Line::Run(effect)], result)
}
