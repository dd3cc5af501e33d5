//! Interpolation, and the types that a format fits.

use sno_syntax::Span;
use sno_syntax::ast::{Formatted, StringPart};

use super::Why;
use super::build::node;
use super::doubt::Tail;
use crate::checker::Checker;
use crate::errors::Problem;
use crate::graph::{Needs, Node};
use crate::typed::{Expr, ExprKind, Literal, TypeId};

impl<'a> Checker<'a> {
    pub(super) fn infer_interpolation(&mut self, parts: &'a [StringPart], span: Span) -> Expr {
        let parts = parts.iter().map(|part| match part {
            StringPart::Text(text) => node(
                ExprKind::Literal(Literal::String(text.as_str().into())),
                TypeId::STRING,
                span,
            ),
            StringPart::Expr(shown) => self.infer(shown),
            StringPart::Formatted(part) => self.infer_formatted(part),
        });
        node(ExprKind::Interpolate(parts.collect()), TypeId::STRING, span)
    }

    fn infer_formatted(&mut self, part: &'a Formatted) -> Expr {
        let (value, is_cons) = match part.cons {
            Some(colon) => self.infer_in_doubt(&part.value, colon, Tail::Name),
            None => (self.infer(&part.value), false),
        };
        if is_cons {
            return value;
        }
        self.fit_format(part, value.ty);
        let kind = ExprKind::Format(Box::new(value), Box::new(part.format));
        node(kind, TypeId::STRING, part.value.span.to(part.span))
    }

    fn fit_format(&mut self, part: &'a Formatted, ty: TypeId) {
        let (format, span) = (part.format, part.span);
        let why = Why::Format { span };
        let is_big = self.is_big_int(ty);
        if format.is_whole() {
            let whole = self.fresh_whole(span);
            self.expect(&part.value, ty, whole, why);
        } else if format.needs_number() {
            let number = self.fresh_with(Needs::NUM);
            self.expect(&part.value, ty, number, why);
        }
        // With no kind, a precision counts the digits of a Float or the characters of a text.
        let has_bare_precision = format.kind.is_none() && format.precision.is_some();
        let is_for_text = format.kind == Some('s');
        let is_misfit = match self.node(ty) {
            Node::Variable(open) if open.needs.has(Needs::NUM) => {
                if has_bare_precision {
                    self.expect(&part.value, ty, TypeId::FLOAT, why);
                }
                is_for_text
            }
            Node::Float => is_for_text,
            other => (is_big || other == Node::Int) && (is_for_text || has_bare_precision),
        };
        if is_misfit {
            let (format, [ty]) = (self.text(span), self.describe([ty]));
            self.error(span, Problem::FormatOfNumber { format, ty: &ty });
        }
    }
}
