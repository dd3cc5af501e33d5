//! Records and tuples.

use rustc_hash::FxHashSet;
use sno_syntax::Span;
use sno_syntax::ast::{self, Field, Ident};

use super::Why;
use super::build::node;
use crate::checker::Checker;
use crate::errors::Problem;
use crate::occurrence::Binder;
use crate::typed::{Expr, ExprKind, Label, TypeId};

impl<'a> Checker<'a> {
    /// The fields with their labels, leaving out and reporting any that repeats one.
    pub fn distinct_fields<T>(&mut self, fields: &'a [Field<T>]) -> Vec<(Label, &'a Field<T>)> {
        let (mut seen, mut distinct) = (FxHashSet::default(), Vec::with_capacity(fields.len()));
        for field in fields {
            let (label, name) = (self.label(&field.label), &field.label.name);
            if seen.insert(label) {
                distinct.push((label, field));
            } else {
                self.error(field.label.span, Problem::DuplicateField { name });
            }
        }
        distinct
    }

    fn known_field(&mut self, record: TypeId, label: Label) -> Option<TypeId> {
        let graph = &self.program.graph;
        self.solver
            .spend(graph.row_pieces(record) / 2)
            .then(|| graph.field(record, label))?
    }

    fn field_value(
        &mut self,
        label: Label,
        value: &'a ast::Expr,
        hint: Option<TypeId>,
        why: Why<'a>,
    ) -> (Label, Expr) {
        let value = match hint.and_then(|record| self.known_field(record, label)) {
            Some(ty) => Expr {
                ty,
                ..self.check(value, ty, why)
            },
            None => self.infer(value),
        };
        (label, value)
    }

    fn record_of(&mut self, fields: Vec<(Label, Expr)>, span: Span) -> Expr {
        let types = fields
            .iter()
            .map(|(label, value)| (*label, value.ty))
            .collect();
        node(
            ExprKind::Record(fields),
            self.program.graph.record(types, None),
            span,
        )
    }

    pub(super) fn infer_tuple(
        &mut self,
        span: Span,
        parts: &'a [ast::Expr],
        hint: Option<TypeId>,
    ) -> Expr {
        let fields = Label::of_tuple(parts.len())
            .zip(parts)
            .map(|(label, value)| self.field_value(label, value, hint, Why::Nothing))
            .collect();
        self.record_of(fields, span)
    }

    pub(super) fn infer_record(
        &mut self,
        span: Span,
        fields: &'a [Field<ast::Expr>],
        hint: Option<TypeId>,
    ) -> Expr {
        let fields = self.distinct_fields(fields).into_iter();
        let fields: Vec<_> = fields
            .map(|(id, Field { label, value })| {
                let field = self.field_value(id, value, hint, Why::Field { label });
                self.note_label(label, value, field.1.ty);
                field
            })
            .collect();
        self.note_field_order(&fields, span);
        self.record_of(fields, span)
    }

    /// In `{x}`, the name stays the value's.
    fn note_label(&mut self, label: &Ident, value: &ast::Expr, ty: TypeId) {
        if label.span != value.span {
            self.note_occurrence(label.span, ty, Binder::Declaration);
        }
    }

    /// Requires a record with a field, and gives the field's type.
    fn field_type(
        &mut self,
        written: &'a ast::Expr,
        record: TypeId,
        label: Label,
        name: &Ident,
    ) -> TypeId {
        if let Some(known) = self.known_field(record, label) {
            return known;
        }
        let (field, rest) = (self.fresh(), self.fresh());
        let having = self.program.graph.record(vec![(label, field)], Some(rest));
        self.place = name.span;
        match self.try_unify(having, record) {
            Ok(()) => field,
            Err(_) => {
                self.report_missing_field(written, record, name);
                TypeId::UNKNOWN
            }
        }
    }

    pub(super) fn infer_field(
        &mut self,
        span: Span,
        written: &'a ast::Expr,
        name: &'a Ident,
    ) -> Expr {
        let (record, label) = (self.infer(written), self.label_at(name, true));
        let ty = self.field_type(written, record.ty, label, name);
        self.note_occurrence(name.span, ty, Binder::Declaration);
        node(ExprKind::Field(Box::new(record), label), ty, span)
    }

    pub(super) fn infer_update(
        &mut self,
        span: Span,
        written: &'a ast::Expr,
        fields: &'a [Field<ast::Expr>],
    ) -> Expr {
        let base = self.infer(written);
        let ty = base.ty;
        if fields.is_empty() {
            return base;
        }
        let changes =
            self.distinct_fields(fields)
                .into_iter()
                .map(|(id, Field { label, value })| {
                    let field = self.field_type(written, ty, id, label);
                    self.note_label(label, value, field);
                    (id, self.check(value, field, Why::Field { label }))
                });
        node(
            ExprKind::Update(Box::new(base), changes.collect()),
            ty,
            span,
        )
    }
}
