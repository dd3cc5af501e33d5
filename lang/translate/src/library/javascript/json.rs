//! `JSON.stringify`, and its two idioms: comparing by content and copying.

use crate::ast::{Call, CompareOp, Expr, ExprKind};
use crate::code::{self, Code, Op, Piece, binary, call, int, lambda, template, tuple};
use crate::emit::{Outcome, Stop, Translator, Value};
use crate::types::{Absent, Mapping, Sequence, Type, common};

/// The only argument, if it is a call of this global function.
fn argument_of<'e>(expr: &'e Expr, name: &str) -> Option<&'e Expr> {
    match &expr.kind {
        ExprKind::Call(call) if call.callee.is_global(name) && call.args.len() == 1 => {
            call.args.first()
        }
        _ => None,
    }
}

/// Whether `to_json` writes it as JavaScript does.
fn is_written_alike(ty: &Type) -> bool {
    let is_alike = match ty {
        Type::List(list) => list.kind != Sequence::Iterator,
        Type::Tuple(..) | Type::Maybe(..) | Type::None(_) => true,
        _ => matches!(ty, Type::Nat | Type::Int | Type::Bool | Type::Text),
    };
    is_alike && ty.parts().into_iter().all(is_written_alike)
}

fn may_be_undefined(ty: &Type) -> bool {
    matches!(ty, Type::None(absent) | Type::Maybe(absent, _) if *absent != Absent::Null)
}

fn is_float(ty: &Type) -> bool {
    matches!(ty, Type::Float | Type::Mixed)
}

/// Whether it has a part that is not plain data.
fn is_opaque(ty: &Type) -> bool {
    ty.has(&|part| match part {
        Type::Dict(dict) => dict.kind != Mapping::Plain,
        Type::List(list) => list.kind == Sequence::Iterator,
        _ => matches!(part, Type::Set(..) | Type::Function(_) | Type::Opaque(..)),
    })
}

/// A value of a type, if `from_json` reads that as JavaScript would.
fn sample(ty: &Type) -> Option<Code> {
    let parts = || {
        ty.parts()
            .into_iter()
            .map(sample)
            .collect::<Option<Vec<Code>>>()
    };
    match ty {
        Type::Int => Some(int(0)),
        Type::Float | Type::Mixed => Some(code::float(0.0)),
        Type::Bool => Some(code::boolean(true)),
        Type::Text => Some(code::text("")),
        Type::List(list) if list.kind == Sequence::List => parts().map(code::list),
        Type::Tuple(..) => parts().map(tuple),
        _ => None,
    }
}

fn enclosed_by(open: &str, parts: Code, close: &str) -> Code {
    let joined = call("str_join", [code::text(","), parts]);
    template(vec![
        Piece::Plain(open.into()),
        Piece::Value(joined, String::new()),
        Piece::Plain(close.into()),
    ])
}

impl Translator<'_> {
    pub(super) fn json_function(&mut self, name: &str, call: &Call) -> Option<Outcome> {
        Some(match (name, &call.args[..]) {
            ("JSON.stringify", [value]) => {
                let value = self.expr(value);
                self.written_as_json(&value.ty);
                self.stringified(value)
            }
            ("JSON.parse", [text]) => match argument_of(text, "JSON.stringify") {
                Some(value) => self.json_copy(value),
                None => self.json_read_back(text),
            },
            ("structuredClone", [value]) => Ok(self.expr(value)),
            _ => return None,
        })
    }

    fn json_copy(&mut self, value: &Expr) -> Outcome {
        let value = self.expr(value);
        let is_dropped = |ty: &Type| self.may_be_undefined(&Value::new(code::unit(), ty.clone()));
        if is_opaque(&value.ty) || value.ty.has(&is_dropped) {
            return self.refuse(
                "A copy through JSON drops or changes a part of this value",
                "Values cannot be changed, so none needs a copy.",
            );
        }
        Ok(value)
    }

    /// Text is read as the type that the program writes. Any other fails the run.
    fn json_read_back(&mut self, text: &Expr) -> Outcome {
        let text = self.string(text, "`JSON.parse`")?;
        let ty = self.written_as_json(&Type::Never);
        let Some(sample) = sample(&ty) else {
            return self.refuse(
                "Nothing shows the type of what `JSON.parse` gives",
                "`from_json` reads the type that a signature asks for, and `json_parse` any JSON.",
            );
        };
        Ok(self.adopt(call("parsed_like", [sample, text]), ty))
    }

    fn stringified(&mut self, value: Value) -> Outcome {
        match &value.ty {
            Type::None(Absent::Undefined) => Ok(value),
            Type::Maybe(Absent::Undefined, held) => {
                let item = self.local("x");
                let text = self.json_text(Value::new(item.clone(), (**held).clone()))?;
                let code = call("map_maybe", [lambda(vec![item], text), value.code]);
                Ok(Value::new(code, Type::maybe(Absent::Undefined, Type::Text)))
            }
            ty if self.may_be_undefined(&value) => self.misfit("`JSON.stringify`", ty),
            _ => Ok(Value::new(self.json_text(value)?, Type::Text)),
        }
    }

    fn json_text(&mut self, value: Value) -> Outcome<Code> {
        let item = self.local("x");
        // An object leaves out such a member, which `value_json` knows.
        let is_object = matches!(value.ty, Type::Dict(_) | Type::Record(..));
        if is_object && value.ty.parts().contains(&&Type::Any) && !is_opaque(&value.ty) {
            return Ok(call("value_json", [self.boxed(value)?]));
        }
        match value.ty.clone() {
            Type::Never => Err(Stop::Pending),
            Type::Any => Ok(call("value_json", [value.code])),
            ty if is_written_alike(&ty) => Ok(call("to_json", [value.code])),
            ty if is_opaque(&ty) => self.misfit("`JSON.stringify`", &ty),
            ty if is_float(&ty) => {
                let text = self.with_named(value, |this, number| {
                    let is_finite = call("is_finite", [number.code.clone()]);
                    let text =
                        code::conditional(is_finite, this.text_of(number)?, code::text("null"));
                    Ok(Value::new(text, Type::Text))
                })?;
                Ok(text.code)
            }
            Type::Maybe(_, held) => {
                let text = self.json_text(Value::new(item.clone(), (*held).clone()))?;
                let found = call("map_maybe", [lambda(vec![item], text), value.code]);
                Ok(call("from_maybe", [code::text("null"), found]))
            }
            Type::List(list) if *list.item == Type::Never => {
                Ok(code::after(value.code, code::text("[]")))
            }
            Type::List(list) => {
                let text = self.json_text(Value::new(item.clone(), (*list.item).clone()))?;
                let texts = call(
                    "map",
                    [lambda(vec![item], text), self.linked(value.code, &list)],
                );
                Ok(enclosed_by("[", texts, "]"))
            }
            Type::Dict(dict) if *dict.value == Type::Never => {
                Ok(code::after(value.code, code::text("{}")))
            }
            Type::Dict(dict) if !may_be_undefined(&dict.value) => {
                let ordered = self.in_property_order(value.code, &dict);
                if is_written_alike(&dict.value) {
                    return Ok(call("to_json", [ordered]));
                }
                let key = self.local("key");
                let text = self.json_text(Value::new(item.clone(), (*dict.value).clone()))?;
                let label = binary(Op::Concat, call("to_json", [key.clone()]), code::text(":"));
                let member = lambda(
                    vec![tuple(vec![key, item])],
                    binary(Op::Concat, label, text),
                );
                let members = call("map", [member, call("dict_items", [ordered])]);
                Ok(enclosed_by("{", members, "}"))
            }
            Type::Tuple(..) => self.json_of_parts(value),
            Type::Record(_, fields) if !fields.iter().any(|it| may_be_undefined(&it.1)) => {
                self.json_of_parts(value)
            }
            ty => self.misfit("`JSON.stringify`", &ty),
        }
    }

    fn json_of_parts(&mut self, whole: Value) -> Outcome<Code> {
        let ty = whole.ty.clone();
        let (mut lines, mut pieces) = (Vec::new(), Vec::new());
        for (position, part) in self.take_apart(whole, &mut lines).into_iter().enumerate() {
            pieces.push(Piece::Plain(match (&ty, position) {
                (Type::Record(_, fields), 0) => format!("{{\"{}\":", fields[0].0),
                (Type::Record(_, fields), _) => format!(",\"{}\":", fields[position].0),
                (_, 0) => "[".into(),
                _ => ",".into(),
            }));
            pieces.push(Piece::Value(self.json_text(part)?, String::new()));
        }
        let close = if matches!(ty, Type::Record(..)) {
            "}"
        } else {
            "]"
        };
        pieces.push(Piece::Plain(close.into()));
        Ok(code::block(lines, template(pieces)))
    }

    /// `JSON.stringify(a) === JSON.stringify(b)`
    pub fn json_comparison(
        &mut self,
        first: &Expr,
        links: &[(CompareOp, Expr)],
    ) -> Option<Outcome> {
        let [(op, second)] = links else { return None };
        let is_negated = match op {
            CompareOp::Eq | CompareOp::LooseEq => false,
            CompareOp::Ne | CompareOp::LooseNe => true,
            _ => return None,
        };
        let left = argument_of(first, "JSON.stringify")?;
        let right = argument_of(second, "JSON.stringify")?;
        let (left, right) = (self.expr(left), self.expr(right));
        let test = self.have_same_json(left, right);
        Some(test.map(|it| Value::new(if is_negated { code::not(it) } else { it }, Type::Bool)))
    }

    fn have_same_json(&mut self, left: Value, right: Value) -> Outcome<Code> {
        let ty = common(&left.ty, &right.ty);
        // The text of an object shows the order of its keys, which `==` ignores.
        let is_exact = !ty.has(&|it| matches!(it, Type::Dict(_) | Type::Any))
            && !matches!(
                ty,
                Type::Maybe(Absent::Either, _) | Type::None(Absent::Either)
            );
        if is_exact && !is_opaque(&ty) {
            return self.deeply_equal(left, right);
        }
        let (left, right) = (self.stringified(left)?, self.stringified(right)?);
        self.equal(left, right, false)
    }

    /// Whether two values hold the same. NaN is equal to itself.
    pub(super) fn deeply_equal(&mut self, left: Value, right: Value) -> Outcome<Code> {
        let ty = common(&left.ty, &right.ty);
        if left.ty == Type::Never || right.ty == Type::Never {
            return Err(Stop::Pending);
        }
        if ty.has(&|it| matches!(it, Type::Any | Type::Function(_) | Type::Opaque(..))) {
            return self.misfit("Comparing the content", &Type::Any);
        }
        let sides = [self.convert(left, &ty), self.convert(right, &ty)];
        if ty.has(&is_float) && !ty.has(&|it| matches!(it, Type::Dict(_) | Type::Record(..))) {
            return Ok(binary(Op::Eq, call("cmp", sides), int(0)));
        }
        let [left, right] = sides;
        Ok(binary(Op::Eq, left, right))
    }
}
