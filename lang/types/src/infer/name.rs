//! Names in expressions.

use sno_syntax::Span;
use sno_syntax::ast::{self, Ident};

use super::build::{node, unknown};
use super::pattern::Variant;

use crate::checker::Checker;
use crate::graph::TOP;
use crate::occurrence::Binder;
use crate::scope::{Namespace, VALUES, Value};
use crate::typed::{Expr, ExprKind};

impl<'a> Checker<'a> {
    pub(super) fn infer_name(&mut self, name: &'a Ident, span: Span) -> Expr {
        self.place = name.span;
        if let Some(entry) = self.env.entry(&name.name) {
            let (local, bound) = (entry.value, entry.span);
            let ty = local
                .generic_above
                .map_or(local.ty, |above| self.instantiate(local.ty, above));
            self.note_occurrence(name.span, ty, Binder::Local(bound.start, bound.end));
            return node(ExprKind::Local(local.id), ty, span);
        }
        if let Some(ty) = self.ambiguous_use(Namespace::Value, name) {
            return Expr {
                ty,
                ..unknown(span)
            };
        }
        match self.scopes.find(self.scope, VALUES, &name.name) {
            Some(value) => self.mention(value, name, span),
            None if name.name == "chan" => self.new_channel(span),
            None if name.name == "await" => self.await_as_function(span),
            None => {
                self.report_unbound_value(name);
                unknown(span)
            }
        }
    }

    /// Whether a name is the built-in `chan`, and no definition of the program's.
    pub(super) fn is_chan(&self, expr: &ast::Expr) -> bool {
        matches!(&expr.kind, ast::ExprKind::Var(Ident { name, .. })
            if name == "chan" && self.env.get(name).is_none() && self.scopes.find(self.scope, VALUES, name).is_none())
    }

    pub(super) fn infer_qualified(&mut self, module: &Ident, name: &Ident, span: Span) -> Expr {
        let Some(scope) = self.find_module(module) else {
            return unknown(span);
        };
        self.place = span;
        let own = self.scopes[scope].shown();
        match (own.values.get(&name.name), own.constructors.get(&name.name)) {
            (Some(&value), _) => self.mention(value, name, span),
            (_, Some(&(data, index))) => {
                let built = self.variant(Variant::Of(data, index), span);
                self.note_occurrence(name.span, built.ty, Binder::Declaration);
                built
            }
            _ => {
                self.report_missing_member(module, scope, name);
                unknown(span)
            }
        }
    }

    fn mention(&mut self, value: Value, name: &Ident, span: Span) -> Expr {
        let (kind, ty) = match value {
            Value::Def(id) if self.open_defs.contains(&id) => {
                let ty = self.program.def(id).ty;
                self.note_occurrence(name.span, ty, Binder::Def(id));
                return node(ExprKind::Def(id), ty, span);
            }
            Value::Def(id) => {
                if self.program.is_library_def(id) {
                    self.note_capability(name);
                }
                if (self.adopted.as_ref()).is_some_and(|it| it.open_defs.contains(&id)) {
                    self.note_entanglement();
                }
                (ExprKind::Def(id), self.program.def(id).ty)
            }
            Value::Method(of, index) => (
                ExprKind::Method(of, index),
                self.program.trait_(of).methods[index as usize].ty,
            ),
            Value::Unknown => return unknown(span),
        };
        let binder = match kind {
            ExprKind::Def(id) => Binder::Def(id),
            _ => Binder::Declaration,
        };
        let ty = self.instantiate(ty, TOP);
        self.note_occurrence(name.span, ty, binder);
        node(kind, ty, span)
    }

    pub(super) fn infer_constructor(&mut self, name: &Ident, span: Span) -> Expr {
        if self.is_ambiguous(Namespace::Constructor, name) {
            return unknown(span);
        }
        match self.find_variant((None, name)) {
            Some(variant) => {
                let built = self.variant(variant, span);
                self.note_occurrence(name.span, built.ty, Binder::Declaration);
                built
            }
            None => {
                self.report_unbound_constructor(name);
                unknown(span)
            }
        }
    }

    fn variant(&mut self, variant: Variant, span: Span) -> Expr {
        match variant {
            Variant::Of(data, _) if self.broken_data.contains(&data) => unknown(span),
            Variant::Of(data, index) => {
                let (fields, built) = self.instantiate_constructor(data, index);
                self.solver.spend(fields.len());
                self.count_nodes();
                node(
                    ExprKind::Constructor(data, index),
                    self.program.graph.function(&fields, built),
                    span,
                )
            }
            Variant::Nil => {
                let item = self.fresh();
                node(
                    ExprKind::List(Vec::new()),
                    self.program.graph.list(item),
                    span,
                )
            }
            Variant::Cons => self.operator_as_function(ast::BinaryOp::Cons, span),
        }
    }
}
