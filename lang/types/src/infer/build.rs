//! Makes the pieces of typed tree that sugar stands for.

use sno_syntax::{Span, ast};

use crate::checker::Checker;
use crate::scope::{ScopeId, Value};
use crate::typed::*;

pub(crate) fn node(kind: ExprKind, ty: TypeId, span: Span) -> Expr {
    Expr { kind, ty, span }
}

/// Stands for an expression whose error has been reported.
pub(super) fn unknown(span: Span) -> Expr {
    node(ExprKind::Literal(Literal::Unit), TypeId::UNKNOWN, span)
}

pub(crate) fn unit(span: Span) -> Expr {
    node(ExprKind::Literal(Literal::Unit), TypeId::UNIT, span)
}

pub(crate) fn apply(head: Expr, args: Vec<Expr>, ty: TypeId, span: Span) -> Expr {
    node(ExprKind::Apply(Box::new(head), args), ty, span)
}

pub(crate) fn block(statements: Vec<Statement>, value: Expr, span: Span) -> Expr {
    match statements.is_empty() {
        true => value,
        false => {
            let ty = value.ty;
            node(ExprKind::Block(statements, Box::new(value)), ty, span)
        }
    }
}

pub(super) fn literal(written: &ast::Literal) -> (Literal, TypeId) {
    match written {
        ast::Literal::Int(value) => (Literal::Int(*value), TypeId::INT),
        ast::Literal::Float(value) => (Literal::Float(*value), TypeId::FLOAT),
        ast::Literal::Bool(value) => (Literal::Bool(*value), TypeId::BOOL),
        ast::Literal::Char(value) => (Literal::Char(*value), TypeId::CHAR),
        ast::Literal::String(text) => (Literal::String(text.as_str().into()), TypeId::STRING),
        ast::Literal::Unit => (Literal::Unit, TypeId::UNIT),
    }
}

impl Checker<'_> {
    pub fn lambda(&mut self, params: &[(LocalId, TypeId)], body: Expr, span: Span) -> Expr {
        let (params, types): (Vec<LocalId>, Vec<TypeId>) = params.iter().copied().unzip();
        let ty = self.program.graph.function(&types, body.ty);
        node(
            ExprKind::Lambda(Box::new(Function::plain(params, body))),
            ty,
            span,
        )
    }

    /// `\_ -> body`, as a function of `()`.
    pub fn delayed(&mut self, body: Expr) -> Expr {
        let (param, span) = (self.new_local(), body.span);
        self.lambda(&[(param, TypeId::UNIT)], body, span)
    }

    /// Calls a function of `()`.
    pub fn forced(&mut self, function: Expr, result: TypeId) -> Expr {
        let span = function.span;
        apply(function, vec![unit(span)], result, span)
    }

    /// Calls a definition, whose type the arguments and the result are known to fit.
    pub fn call_def(&mut self, def: DefId, args: Vec<Expr>, result: TypeId, span: Span) -> Expr {
        let params: Vec<TypeId> = args.iter().map(|arg| arg.ty).collect();
        let head = node(
            ExprKind::Def(def),
            self.program.graph.function(&params, result),
            span,
        );
        if args.is_empty() {
            head
        } else {
            apply(head, args, result, span)
        }
    }

    /// Calls one of the library's functions, public or not.
    pub fn call_library(
        &mut self,
        name: &str,
        args: Vec<Expr>,
        result: TypeId,
        span: Span,
    ) -> Expr {
        let names = if self.is_library() {
            &self.scopes[ScopeId::default()].own
        } else {
            &self.program.extent.library().all
        };
        let Value::Def(def) = names.values[name] else {
            unreachable!("`{name}` is a function of the library");
        };
        self.call_def(def, args, result, span)
    }

    /// Evaluates a value now, and gives what stands for it later.
    pub fn hold(&mut self, value: Expr, statements: &mut Vec<Statement>) -> Expr {
        if matches!(
            value.kind,
            ExprKind::Literal(_)
                | ExprKind::Local(_)
                | ExprKind::Lambda(_)
                | ExprKind::Constructor(..)
        ) {
            return value;
        }
        let held = self.new_local();
        let later = node(ExprKind::Local(held), value.ty, value.span);
        statements.push(Statement::Bind(Pattern::Bind(held), value));
        later
    }
}
