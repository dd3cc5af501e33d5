//! Expressions. None of them changes a variable: preparing has made those statements.

use super::{Outcome, Stop, Translator, Value};
use crate::ast::{Call, Expr, ExprKind, LogicOp, UnaryOp, Var};
use crate::code::{self, Code, Op, binary, call, conditional};
use crate::types::{Absent, Type};

impl Translator<'_> {
    /// What stops is noted, and gives a value of no type.
    pub fn expr(&mut self, expr: &Expr) -> Value {
        self.at(expr.id, expr.span, |this| {
            let value = this.value(expr).and_then(|it| this.narrowed_part(expr, it));
            let value = this.settle(value).unwrap_or_else(Value::never);
            this.note_repeats(expr, &value.ty);
            value
        })
    }

    fn value(&mut self, expr: &Expr) -> Outcome {
        match &expr.kind {
            ExprKind::None => Ok(Value::new(code::unit(), Type::None(Absent::Null))),
            ExprKind::Undefined => Ok(Value::new(code::unit(), Type::None(Absent::Undefined))),
            ExprKind::Bool(value) => Ok(Value::new(code::boolean(*value), Type::Bool)),
            ExprKind::Int(digits) => Ok(match digits.parse() {
                Ok(number) => Value::new(code::int(number), Type::Nat),
                Err(_) => Value::new(
                    call("unwrap", [call("parse_big", [code::text(digits)])]),
                    Type::Big,
                ),
            }),
            ExprKind::Float(number) => Ok(Value::new(code::float(*number), Type::Float)),
            ExprKind::Text(text) => self.text_literal(text),
            ExprKind::Regex { pattern, flags } => self.regex_literal(pattern, flags),
            ExprKind::Template(parts) => self.template(parts),
            ExprKind::Var(var) => self.variable(*var),
            ExprKind::Global(name) => self.global(name),
            ExprKind::List(items) => self.list_literal(items),
            ExprKind::Tuple(items) => self.tuple_literal(items),
            ExprKind::Set(items) => self.set_literal(items),
            ExprKind::Dict(entries) => self.dict_literal(entries),
            ExprKind::Unary(UnaryOp::Not, operand) => {
                Ok(Value::new(code::not(self.test(operand)), Type::Bool))
            }
            ExprKind::Unary(op, operand) => {
                let operand = self.expr(operand);
                self.unary(*op, operand)
            }
            ExprKind::Binary(op, left, right) => self.binary_expr(*op, left, right),
            ExprKind::Compare(first, links) => self.comparison(first, links),
            ExprKind::Logic(op, left, right) => self.logic(*op, left, right),
            ExprKind::Conditional(parts) => Ok(self.conditional(parts)),
            ExprKind::Index(whole, key) => {
                let (whole, key) = (self.operand(whole)?, self.expr(key));
                self.item(whole, key, self.options.is_lenient)
            }
            ExprKind::Slice(whole, bounds) => {
                let whole = self.operand(whole)?;
                self.slice(whole, bounds.each_ref().map(Option::as_ref))
            }
            ExprKind::Attribute(whole, name) => {
                let whole = self.operand(whole)?;
                self.attribute(whole, name)
            }
            ExprKind::Call(call) => self.call(call),
            ExprKind::Lambda(function) => self.function_value(expr, function),
            ExprKind::Comprehension(comprehension) => self.comprehension(expr, comprehension),
            ExprKind::Unsupported(refusal) => Err(Stop::Refused((**refusal).clone())),
            ExprKind::Spread(_) => self.refuse(
                "Spreading a list here has no translation",
                "Pass the list itself, or take it apart with a pattern.",
            ),
            ExprKind::Yield(_) => self.refuse(
                "A `yield` that gives a value has no translation",
                "Write a function that gives a list, or use a task and a channel.",
            ),
            ExprKind::Function(_)
            | ExprKind::Name(_)
            | ExprKind::Assign(_)
            | ExprKind::Sequence(_) => self.refuse(
                "This has no translation in this place",
                "Bind it to a name on a line of its own.",
            ),
        }
    }

    pub fn text_literal(&self, text: &str) -> Outcome {
        if !self.is_python() && text.chars().any(|c| c.len_utf16() > 1) {
            return self.refuse(
                "JavaScript counts a character of this string as two",
                "Lengths and positions count characters here. Write the program in Synoema.",
            );
        }
        Ok(Value::new(code::text(text), Type::Text))
    }

    pub(super) fn variable(&mut self, var: Var) -> Outcome {
        if let Some(constant) = self.constants.get(&var) {
            return Ok(Value::new(var.into(), constant.ty.widened()));
        }
        let Some(ty) = self.frame.env.types.get(&var).cloned() else {
            return self.refuse(
                format!("`{}` has no value yet where it is read", self.name_of(var)),
                "A binding sees only what is above it.",
            );
        };
        self.note_read(var, &ty)?;
        let value = match ty {
            Type::Unset(held) => Value::new(call("present", [var.into()]), (*held).clone()),
            ty => Value::new(var.into(), ty),
        };
        self.narrowed(var, value)
    }

    /// Whether an expression is true in its language.
    pub fn test(&mut self, expr: &Expr) -> Code {
        match &expr.kind {
            ExprKind::Logic(op @ (LogicOp::And | LogicOp::Or), left, right) => {
                let is_and = *op == LogicOp::And;
                let first = self.test(left);
                if first.as_bool() == Some(!is_and) {
                    return first;
                }
                let second = self.assuming(left, is_and, |this| this.test(right));
                binary(if is_and { Op::And } else { Op::Or }, first, second)
            }
            _ => {
                let value = self.maybe_missing(expr);
                self.at(expr.id, expr.span, |this| {
                    let truth = this.truth(value);
                    this.settle(truth).unwrap_or_else(code::unit)
                })
            }
        }
    }

    /// An expression whose use makes sense of JavaScript's `undefined` outside a list.
    pub fn maybe_missing(&mut self, expr: &Expr) -> Value {
        let (ExprKind::Index(whole, key), false) = (&expr.kind, self.is_python()) else {
            return self.expr(expr);
        };
        self.at(expr.id, expr.span, |this| {
            let item = this.operand(whole).and_then(|whole| {
                let key = this.expr(key);
                let item = this.item(whole, key, true)?;
                this.narrowed_part(expr, item)
            });
            this.settle(item).unwrap_or_else(Value::never)
        })
    }

    fn conditional(&mut self, [test, yes, no]: &[Expr; 3]) -> Value {
        let code = self.test(test);
        if let Some(outcome) = code.as_bool() {
            return self.expr(if outcome { yes } else { no });
        }
        let yes = self.assuming(test, true, |this| this.expr(yes));
        let no = self.assuming(test, false, |this| this.expr(no));
        let (yes, no, ty) = self.join_values(yes, no);
        Value::new(conditional(code, yes, no), ty)
    }

    /// `and`, `or` and `??` give one of their operands.
    fn logic(&mut self, op: LogicOp, left: &Expr, right: &Expr) -> Outcome {
        let first = self.maybe_missing(left);
        let is_and = op == LogicOp::And;
        if first.ty == Type::Bool
            && op != LogicOp::Coalesce
            && first.code.as_bool() == Some(!is_and)
        {
            return Ok(first);
        }
        let second = match op {
            LogicOp::Coalesce => self.expr(right),
            _ => self.assuming(left, is_and, |this| this.expr(right)),
        };
        let first = self.match_beside(first, &second.ty)?;
        match (&first.ty, &second.ty) {
            (Type::Never, _) => return Ok(second),
            // A match is true, so `and` never gives one.
            (Type::Maybe(absent, held), _) if is_and && matches!(**held, Type::Opaque(..)) => {
                let missing = Value::new(code::unit(), Type::None(*absent));
                let (test, (yes, no, ty)) = (self.truth(first)?, self.join_values(second, missing));
                return Ok(Value::new(conditional(test, yes, no), ty));
            }
            (Type::None(_), _) if !is_and => {
                return Ok(Value::new(
                    super::convert::effect_then(first.code, second.code),
                    second.ty,
                ));
            }
            (Type::Bool, Type::Bool | Type::Never) if op != LogicOp::Coalesce => {
                let op = if is_and { Op::And } else { Op::Or };
                return Ok(Value::new(binary(op, first.code, second.code), Type::Bool));
            }
            // `text.match(/a/g) || []`
            (Type::Maybe(_, held), Type::List(list))
                if !is_and && self.linked(second.code.clone(), list) == code::list(Vec::new()) =>
            {
                if let Some([found]) = first.code.as_call("unless_none") {
                    return Ok(Value::new(found.clone(), (**held).clone()));
                }
            }
            // `counts[key] || 0`
            (Type::Maybe(_, held), _)
                if !is_and
                    && (op == LogicOp::Coalesce
                        || is_zero(&second.code)
                        || !self.is_python() && held.class().is_some())
                    && second.code.is_trivial() =>
            {
                let ty = self.classes.join(held, &second.ty);
                if ty.is_number()
                    || ty.class().is_some() && !self.is_python()
                    || ty == Type::Text && **held == Type::Text
                {
                    let whole = Type::Maybe(Absent::Null, ty.clone().into());
                    let args = [self.convert(second, &ty), self.convert(first, &whole)];
                    return Ok(Value::new(call("from_maybe", args), ty));
                }
            }
            _ => {}
        }
        self.with_named(first, |this, first| {
            let test = match op {
                LogicOp::Coalesce => code::not(this.is_absent(first.clone(), None)?),
                _ => this.truth(first.clone())?,
            };
            let first = if is_and { first } else { this.present(first)? };
            if let Some(outcome) = test.as_bool() {
                return Ok(if outcome == is_and { second } else { first });
            }
            let (first, second, ty) = this.join_values(first, second);
            let (yes, no) = if is_and {
                (second, first)
            } else {
                (first, second)
            };
            Ok(Value::new(conditional(test, yes, no), ty))
        })
    }

    fn call(&mut self, call: &Call) -> Outcome {
        match &call.callee.kind {
            ExprKind::Function(id) if self.program.function(*id).outputs.is_empty() => {
                self.call_function(*id, call, &mut Vec::new())
            }
            ExprKind::Global(name) => self.call_global(name, call),
            ExprKind::Attribute(receiver, name) => {
                if crate::library::is_changing_method(self.program.language, name) {
                    return self.change_temporary(receiver, name, call);
                }
                let receiver = self.operand(receiver)?;
                self.call_method(receiver, name, call)
            }
            _ => self.call_value(call),
        }
    }
}

fn is_zero(code: &Code) -> bool {
    code.as_int() == Some(0) || code.as_text() == Some("")
}
