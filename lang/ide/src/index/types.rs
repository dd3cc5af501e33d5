//! Indexes types as they are written.

use std::mem::discriminant;

use sno_syntax::ast::{self, Ident, TypeKind};

use super::builder::Builder;
use super::*;

impl Builder<'_> {
    /// Its new variables stay in scope.
    pub fn signature(&mut self, signature: &ast::Signature) {
        self.ty(&signature.ty);
        self.constraints(&signature.constraints);
    }

    pub fn constraints(&mut self, constraints: &[ast::Constraint]) {
        self.shape(constraints.len());
        for constraint in constraints {
            self.mention_global(Namespace::Trait, None, &constraint.trait_name);
            self.ty(&constraint.ty);
        }
    }

    pub fn types<'t>(&mut self, types: impl ExactSizeIterator<Item = &'t ast::Type>) {
        self.shape(types.len());
        types.for_each(|ty| self.ty(ty));
    }

    pub fn ty(&mut self, ty: &ast::Type) {
        self.shape(discriminant(&ty.kind));
        match &ty.kind {
            TypeKind::Var(name) => self.type_variable(name),
            TypeKind::Named { module, name, .. } => {
                self.mention_global(Namespace::Type, module.as_deref(), name);
            }
            TypeKind::Record { fields, rest } => {
                let owner = self.owner.map(|id| self.index.declaration(id).kind);
                let role = match owner {
                    Some(Kind::Alias | Kind::DataType) => Role::Definition,
                    _ => Role::Use,
                };
                for field in fields {
                    self.mention(field.label.span, Refers::Field, role);
                }
                rest.iter().for_each(|name| self.type_variable(name));
            }
            _ => {}
        }
        self.types(ty.parts().into_iter());
    }

    fn type_variable(&mut self, name: &Ident) {
        match self.type_variables.get_since(0, &name.name) {
            Some(id) => self.mention(name.span, Refers::Declared(id), Role::Use),
            None => _ = self.declare(name, Kind::TypeVariable, name.span),
        }
    }

    /// The text of a type, without parentheses that it would not need before an arrow.
    pub fn before_arrow(&self, ty: &ast::Type) -> Span {
        match &ty.kind {
            TypeKind::Named { module, name, args } => {
                let first = module.as_deref().unwrap_or(name).span;
                first.to(args.last().map_or(name.span, |last| last.span))
            }
            _ => ty.span,
        }
    }
}
