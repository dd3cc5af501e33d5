//! `(value : Type)`, and telling it from a cons that is spelt the same.

use sno_syntax::Span;
use sno_syntax::ast::{self, ExprKind as Written, TypeKind};

use super::Why;
use super::doubt::Tail;
use super::pattern::{Path, Variant};
use crate::checker::Checker;
use crate::declare::BUILT_IN_TYPES;
use crate::scope::{TYPES, VALUES};
use crate::typed::Expr;

impl<'a> Checker<'a> {
    pub(super) fn infer_annotated(
        &mut self,
        written: &'a ast::Expr,
        ty: &'a ast::Type,
        cons: Option<Span>,
    ) -> Expr {
        let Some(colon) = cons else {
            return self.annotate(written, ty);
        };
        let Some(tail) = self.as_type(ty) else {
            return self.infer(written);
        };
        if let (Tail::Type, Written::Binary { op_span, left, .. }) = (tail, &written.kind)
            && *op_span == colon
        {
            self.note_no_cons(colon);
            return self.annotate(left, ty);
        }
        let (value, is_cons) = self.infer_in_doubt(written, colon, tail);
        if is_cons {
            return value;
        }
        let ty = self.annotation(ty);
        self.expect(written, value.ty, ty, Why::Annotation);
        Expr { ty, ..value }
    }

    fn annotate(&mut self, written: &'a ast::Expr, ty: &'a ast::Type) -> Expr {
        let ty = self.annotation(ty);
        Expr {
            ty,
            ..self.check(written, ty, Why::Annotation)
        }
    }

    /// How surely the text after a `:` is a type. `None` if it is meant as a value.
    fn as_type(&self, ty: &ast::Type) -> Option<Tail> {
        if ty.any(&|part| self.is_only_type(part)) {
            return Some(Tail::Type);
        }
        let (mut depth, mut inner) = (0, ty);
        while let TypeKind::List(item) = &inner.kind {
            (depth, inner) = (depth + 1, item);
        }
        let path = match &inner.kind {
            TypeKind::Named { module, name, .. } => (module.as_deref(), name),
            TypeKind::Tuple(_) | TypeKind::Unit if !ty.any(&|part| self.is_only_value(part)) => {
                return Some(Tail::Brackets(depth));
            }
            _ => return None,
        };
        match self.find_variant(path) {
            None if matches!(path.1.name.as_str(), "Nil" | "Cons") => None,
            // A misspelt type is likelier than a misspelt `Nil`.
            None if depth == 0 => Some(Tail::Type),
            // What a constructor builds is never a list.
            Some(Variant::Of(..)) if depth == 0 && self.names_type(path) => Some(Tail::Type),
            Some(Variant::Of(..)) if !ty.any(&|part| self.is_only_value(part)) => {
                Some(Tail::Brackets(depth))
            }
            _ => None,
        }
    }

    fn names_type(&self, (module, name): Path) -> bool {
        let name = name.name.as_str();
        let declared = self.scopes.find_under(self.scope, TYPES, module, name);
        declared.is_some() || module.is_none() && BUILT_IN_TYPES.contains(&name)
    }

    fn names_value(&self, name: &str) -> bool {
        matches!(name, "chan" | "await")
            || self.env.get(name).is_some()
            || self.scopes.find(self.scope, VALUES, name).is_some()
    }

    /// Whether a name means a type, and nothing in an expression.
    fn is_only_type(&self, part: &TypeKind) -> bool {
        match part {
            TypeKind::Named { module, name, .. } => {
                let path = (module.as_deref(), name);
                self.names_type(path) && self.find_variant(path).is_none()
            }
            TypeKind::Var(name) => {
                let mut declared = self.enclosing_variables.iter();
                declared.any(|variable| variable.name == name.name) && !self.names_value(&name.name)
            }
            _ => false,
        }
    }

    /// Whether a name means a value or a constructor, and no declared type.
    fn is_only_value(&self, part: &TypeKind) -> bool {
        match part {
            TypeKind::Named { module, name, .. } => !self.names_type((module.as_deref(), name)),
            TypeKind::Var(name) => self.names_value(&name.name),
            _ => false,
        }
    }
}
