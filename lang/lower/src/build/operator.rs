//! Arithmetic, comparison and joining, by the type of the operands.

use super::{Builder, Value};
use crate::layout::CONS;
use crate::mir::{Atom, Ty};
use crate::overflow::Arithmetic;
use sno_ir::Op::*;
use sno_std::host::Failure;
use sno_std::table::LibraryFn;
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
        if let Some(result) = self.big_arithmetic(op, a, b, span) {
            return result;
        }
        let is_float = a.ty == Ty::FLOAT;
        // The library's own Ints wrap, so only its generic code, such as `sum`, is checked.
        let arithmetic = |this: &mut Self, int: Arithmetic, float| match a.ty {
            Ty::FLOAT => this.numeric(float, &[a.atom, b.atom]),
            _ if overridable => this.checked(int, a.atom, b.atom, span),
            _ => this.numeric(int.wrapping(), &[a.atom, b.atom]),
        };
        match op {
            BinaryOp::Add => arithmetic(self, Arithmetic::Add, F64Add),
            BinaryOp::Subtract => arithmetic(self, Arithmetic::Subtract, F64Sub),
            BinaryOp::Multiply => arithmetic(self, Arithmetic::Multiply, F64Mul),
            BinaryOp::Divide if !is_float => self.divide(a.atom, b.atom, span),
            BinaryOp::Divide | BinaryOp::Remainder => {
                self.refuse_zero(b, span);
                self.numeric(if is_float { F64Div } else { I64RemS }, &[a.atom, b.atom])
            }
            BinaryOp::Power if is_float && b.atom == Atom::float(2.0) => {
                self.numeric(F64Mul, &[a.atom, a.atom])
            }
            BinaryOp::Power if is_float => self.call_library(LibraryFn::FloatPower, &[a, b], a.ty),
            BinaryOp::Power => {
                self.record_site(span);
                self.call_library(LibraryFn::IntPower, &[a, b], a.ty)
            }
            BinaryOp::Append => self.call_library(LibraryFn::ListAppend, &[a, b], a.ty),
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

    pub(super) fn negate(&mut self, operand: &'a Expr, span: Span) -> Atom {
        let is_checked = self.is_overridable(operand.ty);
        let operand = self.value(operand);
        match operand.ty {
            Ty::FLOAT => self.numeric(F64Neg, &[operand.atom]),
            ty if self.cx.is_big_int(ty) => self.call_library(LibraryFn::BigNegate, &[operand], ty),
            _ if is_checked => self.checked(Arithmetic::Subtract, Atom::I64(0), operand.atom, span),
            _ => self.numeric(I64Sub, &[Atom::I64(0), operand.atom]),
        }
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

    /// Dividing the least Int by -1 would trap in the machine, so that is a negation.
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
        // The trap is the very overflow, and a solver can reason about a quotient that is left whole.
        if self.cx.is_for_proof {
            return self.numeric(I64DivS, &[dividend, divisor]);
        }
        let negates = self.numeric(I64Eq, &[divisor, Atom::I64(-1)]);
        self.join(Ty::INT, |b, dest| {
            b.branch(
                negates,
                |b| {
                    let value = b.checked(Arithmetic::Subtract, Atom::I64(0), dividend, span);
                    b.deliver(value, dest)
                },
                |b| {
                    let value = b.numeric(I64DivS, &[dividend, divisor]);
                    b.deliver(value, dest)
                },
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
