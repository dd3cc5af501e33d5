//! Expressions and conditions, strictly from left to right.

use super::local::Binding;
use super::{Builder, Dest, Value};
use crate::layout::{CONS, NIL};
use crate::mir::{Atom, Exit, Ty};
use sno_std::table::LibraryFn;
use sno_types::{BinaryOp, Expr, ExprKind, Label, Literal, Statement};

/// A list literal with more computed elements than this is built in pieces, so that they are not
/// all live at once.
const MAX_PENDING_ELEMENTS: usize = 32;

impl<'a> Builder<'_, 'a> {
    /// Evaluates an expression and sends its value on. This keeps tail calls in tail position.
    pub(super) fn finish(&mut self, expr: &'a Expr, dest: Dest) -> Exit {
        match &expr.kind {
            ExprKind::If(test, yes, no) => {
                self.conditional(test, |b| b.finish(yes, dest), |b| b.finish(no, dest))
            }
            ExprKind::Binary(BinaryOp::And, left, right) => self.conditional(
                left,
                |b| b.finish(right, dest),
                |b| b.deliver(Atom::FALSE, dest),
            ),
            ExprKind::Binary(BinaryOp::Or, left, right) => self.conditional(
                left,
                |b| b.deliver(Atom::TRUE, dest),
                |b| b.finish(right, dest),
            ),
            ExprKind::Match { .. } => self.match_arms(expr, dest),
            ExprKind::Block(statements, last) => match self.fused(expr) {
                Some(value) => self.deliver(value, dest),
                None => {
                    self.statements(statements);
                    self.finish(last, dest)
                }
            },
            _ => {
                let value = self.atom(expr);
                self.deliver(value, dest)
            }
        }
    }

    pub(super) fn value(&mut self, expr: &'a Expr) -> Value {
        Value {
            atom: self.atom(expr),
            ty: self.ty(expr.ty),
        }
    }

    pub(super) fn atom(&mut self, expr: &'a Expr) -> Atom {
        self.cx.spend(1);
        self.refuse_missing_floats(expr);
        self.at(expr.span, |b| b.evaluate(expr))
    }

    fn evaluate(&mut self, expr: &'a Expr) -> Atom {
        match &expr.kind {
            ExprKind::Literal(literal) => self.literal(literal),
            ExprKind::Interpolate(parts) => self.interpolate(parts),
            ExprKind::Format(value, format) => self.format(value, format),
            ExprKind::Local(local) => match self.env[local] {
                Binding::Value(value) => value.atom,
                Binding::Function(_) => self.call(expr),
            },
            ExprKind::Def(_)
            | ExprKind::Method(..)
            | ExprKind::Constructor(..)
            | ExprKind::Lambda(_) => self.call(expr),
            ExprKind::Apply(..) => self.fused(expr).unwrap_or_else(|| self.call(expr)),
            ExprKind::If(..)
            | ExprKind::Match { .. }
            | ExprKind::Binary(BinaryOp::And | BinaryOp::Or, ..) => {
                let ty = self.ty(expr.ty);
                self.join(ty, |b, dest| b.finish(expr, dest))
            }
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right, expr.span),
            ExprKind::Negate(operand) => self.negate(operand, expr.span),
            ExprKind::Block(statements, last) => self.fused(expr).unwrap_or_else(|| {
                self.statements(statements);
                self.atom(last)
            }),
            ExprKind::List(elements) => self.list(elements, expr),
            ExprKind::Range(first, last) => {
                let (bounds, ty) = ([self.value(first), self.value(last)], self.ty(expr.ty));
                self.call_library(LibraryFn::ListRange, &bounds, ty)
            }
            ExprKind::Comprehension(element, qualifiers) => {
                self.comprehension(element, qualifiers, None, expr)
            }
            ExprKind::Record(fields) => {
                let ty = self.ty(expr.ty);
                self.record(ty, vec![Atom::Unit; fields.len()], fields)
            }
            ExprKind::Field(record, label) => {
                let record = self.value(record);
                let (variant, position) = (
                    self.cx.variant(record.ty, 0),
                    self.cx.field_position(record.ty, *label),
                );
                self.project(record.atom, &variant, position).atom
            }
            ExprKind::Update(base, changes) => self.update(base, changes, expr),
        }
    }

    pub(super) fn literal(&mut self, literal: &Literal) -> Atom {
        match literal {
            Literal::Int(value) => Atom::I64(*value),
            Literal::Float(value) => Atom::float(*value),
            Literal::Bool(value) => Atom::I32((*value).into()),
            Literal::Char(value) => Atom::I32(*value as i32),
            Literal::String(text) => self.cx.text(text.clone()),
            Literal::Unit => Atom::Unit,
        }
    }

    fn statements(&mut self, statements: &'a [Statement]) {
        for statement in statements {
            match statement {
                Statement::Bind(pattern, expr) => {
                    let value = self.value(expr);
                    self.destructure(pattern, value, &|b| {
                        b.no_match("The pattern does not match", &[value], expr.span)
                    });
                }
                Statement::Function {
                    name, ty, function, ..
                } => self.define_local(*name, *ty, function),
            }
        }
    }

    pub(super) fn conditional(
        &mut self,
        test: &'a Expr,
        yes: impl FnOnce(&mut Self) -> Exit,
        no: impl FnOnce(&mut Self) -> Exit,
    ) -> Exit {
        if self.is_switched_off(test) {
            return no(self);
        }
        if !matches!(
            test.kind,
            ExprKind::Binary(BinaryOp::And | BinaryOp::Or, ..)
        ) {
            let condition = self.atom(test);
            return self.branch(condition, yes, no);
        }
        self.attempt(|b, to_no| {
            b.attempt(|b, to_yes| b.decide(test, to_yes, to_no));
            yes(b)
        });
        no(self)
    }

    /// Takes one of two jumps, without making a Bool of each `&&` and `||` on the way.
    fn decide(&mut self, test: &'a Expr, yes: Exit, no: Exit) -> Exit {
        match &test.kind {
            ExprKind::Binary(BinaryOp::And, left, right) => {
                self.attempt(|b, go_on| b.decide(left, go_on, no.clone()));
                self.decide(right, yes, no)
            }
            ExprKind::Binary(BinaryOp::Or, left, right) => {
                self.attempt(|b, go_on| b.decide(left, yes.clone(), go_on));
                self.decide(right, yes, no)
            }
            _ => Exit::branch(self.atom(test), yes.into(), no.into()),
        }
    }

    fn list(&mut self, elements: &'a [Expr], whole: &Expr) -> Atom {
        let ty = self.ty(whole.ty);
        let empty = self.construct(ty, NIL, Vec::new());
        let prepend = |b: &mut Self, list, element| b.construct(ty, CONS, vec![element, list]);
        let (mut pending, mut computed, mut reversed) = (Vec::new(), 0, empty);
        for element in elements {
            let element = self.atom(element);
            pending.push(element);
            computed += usize::from(element.var().is_some());
            if computed > MAX_PENDING_ELEMENTS {
                reversed = pending
                    .drain(..)
                    .fold(reversed, |list, element| prepend(self, list, element));
            }
        }
        if reversed == empty {
            return pending
                .into_iter()
                .rfold(empty, |list, element| prepend(self, list, element));
        }
        self.call_library(LibraryFn::Reverse, &[Value { atom: reversed, ty }], ty)
    }

    /// A record of `fields`, with the `written` ones evaluated and put in their places.
    fn record(&mut self, ty: Ty, mut fields: Vec<Atom>, written: &'a [(Label, Expr)]) -> Atom {
        for (label, expr) in written {
            let position = self.cx.field_position(ty, *label);
            fields[position as usize] = self.atom(expr);
        }
        self.construct(ty, 0, fields)
    }

    /// The kept fields are read first, so the old record can die while the new values are
    /// computed. A field that one of them changes is then no longer shared.
    fn update(&mut self, base: &'a Expr, changes: &'a [(Label, Expr)], whole: &Expr) -> Atom {
        let base = self.value(base);
        let variant = self.cx.variant(base.ty, 0);
        let changed: Vec<u32> = changes
            .iter()
            .map(|(label, _)| self.cx.field_position(base.ty, *label))
            .collect();
        self.cx.spend(variant.fields.len());
        let fields = (0..variant.fields.len() as u32)
            .map(|position| match changed.contains(&position) {
                true => Atom::Unit,
                false => self.project(base.atom, &variant, position).atom,
            })
            .collect();
        let ty = self.ty(whole.ty);
        self.record(ty, fields, changes)
    }
}
