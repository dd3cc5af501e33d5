//! `(value : Type)`, whose `:` may also be a cons or belong to a conditional.

use super::{Parse, Parser};
use crate::ast::{Expr, ExprKind, Type, TypeKind};
use crate::token::{Kind, Token};

/// Whether the text of a type could also be an expression that gives a list.
fn may_be_list(ty: &Type) -> bool {
    let is_no_expression = |kind: &TypeKind| match kind {
        TypeKind::Function { linear, .. } => !linear,
        TypeKind::Record { fields, rest } => !fields.is_empty() || rest.is_some(),
        _ => false,
    };
    matches!(ty.kind, TypeKind::Named { .. } | TypeKind::List(_)) && !ty.any(&is_no_expression)
}

impl Parser<'_> {
    /// The first expression after the parenthesis `open`, with the type that may follow it.
    pub(super) fn annotated(&mut self, open: Token) -> Parse<Expr> {
        let Some((colon, ty, closer)) = self.type_ahead(open) else {
            return self.expr();
        };
        let span = self.span_of(open).to(self.span_of(self.tokens[closer]));
        let (value, cons) = if may_be_list(&ty) {
            let value = self.expr()?;
            if self.last_cons != Some(colon) {
                return Ok(value);
            }
            let cons = self.span_of(self.tokens[colon]);
            (Expr { span, ..value }, Some(cons))
        } else {
            let outer = self.type_colon.replace(colon);
            let value = self.expr();
            self.type_colon = outer;
            if self.at != colon {
                return value;
            }
            self.at = closer;
            (value?, None)
        };
        let (value, ty) = (Box::new(value), Box::new(ty));
        Ok(Expr {
            kind: ExprKind::Annotated { value, ty, cons },
            span,
        })
    }

    pub(super) fn at_type_colon(&self) -> bool {
        self.type_colon == Some(self.at)
    }

    /// If the parentheses end in `: Type`, the index of the `:`, the type, and the index of the `)`.
    fn type_ahead(&mut self, open: Token) -> Option<(usize, Type, usize)> {
        let closer = open.partner? as usize;
        let colon = self.last_colon(closer)?;
        if colon == self.at || colon + 2 == closer && self.tokens[colon + 1].kind == Kind::Lower {
            return None;
        }
        let (start, errors) = (self.at, std::mem::take(&mut self.errors));
        self.at = colon + 1;
        let ty = self.ty().ok();
        let is_whole = self.at == closer;
        (self.at, self.errors) = (start, errors);
        let ty = ty?;
        if !is_whole || matches!(ty.kind, TypeKind::Var(_)) {
            return None;
        }
        Some((colon, ty, closer))
    }

    /// The last `:` directly in the parentheses, unless they hold a tuple or an arm follows it.
    fn last_colon(&self, closer: usize) -> Option<usize> {
        let (mut index, mut colon, mut has_arms) = (self.at, None, false);
        while index < closer {
            match self.tokens[index].kind {
                Kind::Comma => return None,
                Kind::COLON => colon = Some(index),
                Kind::Of => has_arms = true,
                Kind::Arrow if has_arms => colon = None,
                _ => {}
            }
            index = self.step_over(index);
        }
        colon
    }
}
