//! Patterns.

use super::Parser;
use super::lexer::Kind;
use crate::ast::{Literal, Pattern, PatternKind, Span};
use crate::refusal::Refused;

impl Parser<'_> {
    pub(super) fn pattern(&mut self) -> Refused<Pattern> {
        let start = self.span();
        let head = self.constructed()?;
        if !self.eat(":") {
            return Ok(head);
        }
        let parts = vec![head, self.nested(Self::pattern)?];
        let kind = PatternKind::Constructor(":".to_owned(), parts);
        Ok(self.pattern_of(self.since(start), kind))
    }

    fn constructed(&mut self) -> Refused<Pattern> {
        let start = self.span();
        let kind = if self.eat("-") {
            let literal = match &self.peek().kind {
                Kind::Literal(Literal::Whole(digits)) => Literal::Whole(format!("-{digits}")),
                Kind::Literal(Literal::Fraction(value)) => Literal::Fraction(-value),
                _ => return self.unexpected(),
            };
            self.advance();
            PatternKind::Literal(literal)
        } else if self.peek().kind == Kind::Upper && self.raw(1).text != "{" {
            let name = self.advance().to_owned();
            PatternKind::Constructor(name, self.pattern_atoms()?)
        } else {
            return self.pattern_atom();
        };
        Ok(self.pattern_of(self.since(start), kind))
    }

    pub(super) fn pattern_atoms(&mut self) -> Refused<Vec<Pattern>> {
        let mut atoms = Vec::new();
        while matches!(
            self.peek().kind,
            Kind::Lower | Kind::Upper | Kind::Literal(_)
        ) || ["(", "[", "_", "~"].contains(&self.peek().text)
            || self.is("!") && !self.raw(1).follows_space
        {
            self.check_depth(atoms.len())?;
            atoms.push(self.pattern_atom()?);
        }
        Ok(atoms)
    }

    fn pattern_atom(&mut self) -> Refused<Pattern> {
        // Every pattern is strict here. A trial run shows whether a `~` mattered.
        let _ = self.eat("!") || self.eat("~");
        let start = self.span();
        let inner = |parser: &mut Self| parser.nested(Self::pattern);
        let kind = match self.peek().kind.clone() {
            Kind::Lower => {
                let name = self.advance().to_owned();
                if name.contains('.') {
                    return self.unexpected();
                }
                match self.eat("@") {
                    true => PatternKind::As(name, Box::new(self.nested(Self::pattern_atom)?)),
                    false => PatternKind::Name(name),
                }
            }
            Kind::Upper => {
                let name = self.advance().to_owned();
                let mut fields = Vec::new();
                if self.eat("{") {
                    fields = self.field_patterns(&name, start)?;
                }
                PatternKind::Constructor(name, fields)
            }
            Kind::Literal(literal) => {
                self.advance();
                PatternKind::Literal(literal)
            }
            _ if self.eat("_") => PatternKind::Wildcard,
            _ if self.eat("[") => PatternKind::List(self.enclosed("]", inner)?),
            _ if self.eat("(") => {
                let mut parts = self.enclosed(")", inner)?;
                if parts.len() == 1 {
                    return Ok(parts.remove(0));
                }
                self.check_tuple(parts.len())?;
                PatternKind::Tuple(parts)
            }
            _ => return self.unexpected(),
        };
        Ok(self.pattern_of(self.since(start), kind))
    }

    /// A pattern for each field of a record, after its `{`.
    fn field_patterns(&mut self, constructor: &str, span: Span) -> Refused<Vec<Pattern>> {
        let Some(variant) = self.variant_named(constructor) else {
            return self.unexpected();
        };
        let mut fields: Vec<Option<Pattern>> = vec![None; variant.fields.len()];
        self.enclosed("}", |parser| {
            let is_rest = parser.eat("..");
            let label = if is_rest { "" } else { parser.advance() };
            for (field, own) in fields.iter_mut().zip(&variant.labels) {
                if own == label && parser.eat("=") {
                    *field = Some(parser.nested(Self::pattern)?);
                } else if own == label || is_rest && field.is_none() {
                    *field = Some(parser.pattern_of(span, PatternKind::Name(own.clone())));
                }
            }
            Ok(())
        })?;
        let or_wildcard = |field: Option<Pattern>| {
            field.unwrap_or_else(|| self.pattern_of(span, PatternKind::Wildcard))
        };
        Ok(fields.into_iter().map(or_wildcard).collect())
    }
}
