//! Arithmetic, comparison and joining, by the type of the operands.

use super::{Builder, Value};
use crate::layout::CONS;
use crate::mir::{Atom, Ty};
use sno_ir::Op::*;
use sno_std::host::Failure;
use sno_syntax::Span;
use sno_types::{BinaryOp, Expr, ExprKind};

impl<'a> Builder<'_, 'a> {
    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        left: &'a Expr,
        right: &'a Expr,
        span: Span,
    ) -> Atom {
        if op == BinaryOp::Append && self.ty(left.ty) == Ty::STRING {
            return self.join_strings(left, right);
        }
        let overridable = self.is_overridable(left.ty);
        let (a, b) = (self.value(left), self.value(right));
        let is_float = a.ty == Ty::FLOAT;
        // The library wraps on purpose, except where `abs` meets the least Int.
        if let Some(checked) = self
            .checked_arithmetic(op)
            .filter(|_| (overridable || &*self.name == "abs") && a.ty == Ty::INT)
        {
            self.record_site(span);
            return self.call_library(checked, &[a, b], Ty::INT);
        }
        let arithmetic = |this: &mut Self, int, float| {
            this.numeric(if is_float { float } else { int }, &[a.atom, b.atom])
        };
        match op {
            BinaryOp::Add => arithmetic(self, I64Add, F64Add),
            BinaryOp::Subtract => arithmetic(self, I64Sub, F64Sub),
            BinaryOp::Multiply => arithmetic(self, I64Mul, F64Mul),
            BinaryOp::Divide if !is_float => self.divide(a.atom, b.atom, span),
            BinaryOp::Divide | BinaryOp::Remainder => {
                self.refuse_zero(b, span);
                arithmetic(self, I64RemS, F64Div)
            }
            BinaryOp::Power if is_float && b.atom == Atom::float(2.0) => {
                self.numeric(F64Mul, &[a.atom, a.atom])
            }
            BinaryOp::Power if is_float => self.call_library("float_power", &[a, b], a.ty),
            BinaryOp::Power => {
                self.record_site(span);
                self.call_library("int_power", &[a, b], a.ty)
            }
            BinaryOp::Append => self.call_library("list_append", &[a, b], a.ty),
            BinaryOp::Cons => self.construct(b.ty, CONS, vec![a.atom, b.atom]),
            BinaryOp::Equal => self.equal(a, b, overridable),
            BinaryOp::NotEqual => {
                let equal = self.equal(a, b, overridable);
                self.numeric(I32Eqz, &[equal])
            }
            BinaryOp::Less => self.ordered([I32LtS, I64LtS, F64Lt], a, b, overridable),
            BinaryOp::Greater => self.ordered([I32GtS, I64GtS, F64Gt], a, b, overridable),
            BinaryOp::LessOrEqual => self.ordered([I32LeS, I64LeS, F64Le], a, b, overridable),
            BinaryOp::GreaterOrEqual => self.ordered([I32GeS, I64GeS, F64Ge], a, b, overridable),
            BinaryOp::And | BinaryOp::Or => unreachable!("these are conditionals"),
        }
    }

    pub(super) fn negate(&mut self, operand: &'a Expr) -> Atom {
        let (span, is_checked) = (
            operand.span,
            self.cx.target.check_overflow && self.is_overridable(operand.ty),
        );
        let operand = self.value(operand);
        match operand.ty {
            Ty::INT if is_checked && operand.atom.var().is_some() => {
                self.record_site(span);
                let zero = Value {
                    atom: Atom::I64(0),
                    ty: Ty::INT,
                };
                self.call_library("checked_subtract", &[zero, operand], Ty::INT)
            }
            Ty::FLOAT => self.numeric(F64Neg, &[operand.atom]),
            _ => self.numeric(I64Sub, &[Atom::I64(0), operand.atom]),
        }
    }

    fn checked_arithmetic(&self, op: BinaryOp) -> Option<&'static str> {
        let checked = match op {
            BinaryOp::Add => "checked_add",
            BinaryOp::Subtract => "checked_subtract",
            BinaryOp::Multiply => "checked_multiply",
            BinaryOp::Divide => "checked_divide",
            _ => return None,
        };
        self.cx.target.check_overflow.then_some(checked)
    }

    fn refuse_zero(&mut self, divisor: Value, span: Span) {
        let is_zero = match divisor.ty {
            Ty::FLOAT => self.numeric(F64Eq, &[divisor.atom, Atom::float(0.0)]),
            _ => self.numeric(I64Eq, &[divisor.atom, Atom::I64(0)]),
        };
        self.leave_if(is_zero, |b| {
            b.fail(Failure::DivisionByZero, span, "Division by zero")
        });
    }

    /// Dividing the least Int by -1 traps in the machine, and wraps in the language.
    fn divide(&mut self, dividend: Atom, divisor: Atom, span: Span) -> Atom {
        if divisor.integer().is_some_and(|divisor| divisor > 0) {
            return self.numeric(I64DivS, &[dividend, divisor]);
        }
        self.refuse_zero(
            Value {
                atom: divisor,
                ty: Ty::INT,
            },
            span,
        );
        let negates = self.numeric(I64Eq, &[divisor, Atom::I64(-1)]);
        self.join(Ty::INT, |b, dest| {
            let result = |b: &mut Self, op, args: [Atom; 2]| {
                let value = b.numeric(op, &args);
                b.deliver(value, dest)
            };
            b.branch(
                negates,
                |b| result(b, I64Sub, [Atom::I64(0), dividend]),
                |b| result(b, I64DivS, [dividend, divisor]),
            )
        })
    }

    /// A chain of `++` appends each part in turn to the first, which grows in place.
    fn join_strings(&mut self, first: &'a Expr, mut rest: &'a Expr) -> Atom {
        let mut text = self.atom(first);
        while let ExprKind::Binary(BinaryOp::Append, part, later) = &rest.kind {
            text = self.append_part(text, part);
            rest = later;
        }
        self.append_part(text, rest)
    }

    fn append_part(&mut self, text: Atom, part: &'a Expr) -> Atom {
        if let ExprKind::Apply(head, args) = &part.kind
            && let (ExprKind::Method(of, _), [shown]) = (&head.kind, args.as_slice())
            && *of == self.cx.structural.show
        {
            return self.append_shown_expr(text, shown);
        }
        let part = self.atom(part);
        self.append(text, part)
    }
}
