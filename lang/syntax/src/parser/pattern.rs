//! Patterns.

use super::{Parse, Parser};
use crate::ast::{Literal, Pattern, PatternKind};
use crate::token::{Kind, Token};

const FORMS: &str =
    "A pattern is `_`, a name, a literal, `(Con p q)`, `[p q]`, `(x:xs)`, `(a, b)` or `{x, y}`.";

impl Parser<'_> {
    /// One pattern, or several with `|` between them: in an arm or in brackets.
    pub(super) fn alternatives(&mut self) -> Parse<Pattern> {
        let start = self.token();
        let first = self.pattern()?;
        if !self.at_continuation(Kind::Bar) {
            return Ok(first);
        }
        let mut options = vec![first];
        while self.at_continuation(Kind::Bar) {
            self.bump();
            options.push(self.pattern()?);
        }
        Ok(Pattern {
            kind: PatternKind::Alternatives(options),
            span: self.since(start),
        })
    }

    /// A pattern where it needs no parentheses: in an arm, a binding or brackets.
    pub(super) fn pattern(&mut self) -> Parse<Pattern> {
        self.deeper(|parser| {
            let first = parser.token();
            let head = if first.kind == Kind::Upper {
                let (module, name) = parser.take_qualified();
                let args = parser.pattern_atoms()?;
                Pattern {
                    kind: PatternKind::Constructor { module, name, args },
                    span: parser.since(first),
                }
            } else {
                parser.pattern_atom()?
            };
            if !parser.eat(Kind::COLON) {
                return Ok(head);
            }
            let kind = PatternKind::Cons {
                head: Box::new(head),
                tail: Box::new(parser.pattern()?),
            };
            Ok(Pattern {
                kind,
                span: parser.since(first),
            })
        })
    }

    /// The parameters of an equation or a lambda. Each makes its function's type one level deeper.
    pub(super) fn parameters(&mut self) -> Parse<Vec<Pattern>> {
        let params = self.pattern_atoms()?;
        params.iter().try_for_each(|_| self.descend())?;
        Ok(params)
    }

    fn pattern_atoms(&mut self) -> Parse<Vec<Pattern>> {
        let mut patterns = Vec::new();
        while self.peek().starts_atom() || self.in_item() && self.at_sign() {
            patterns.push(self.pattern_atom()?);
        }
        Ok(patterns)
    }

    pub(super) fn pattern_atom(&mut self) -> Parse<Pattern> {
        let first = self.token();
        let kind = match first.kind {
            Kind::Underscore => {
                self.bump();
                PatternKind::Wildcard
            }
            Kind::Lower => PatternKind::Var(self.take_ident()),
            Kind::Upper => {
                let (module, name) = self.take_qualified();
                PatternKind::Constructor {
                    module,
                    name,
                    args: Vec::new(),
                }
            }
            Kind::MINUS if matches!(self.ahead(1).kind, Kind::Int | Kind::Float) => {
                self.bump();
                PatternKind::Literal(self.literal(true)?)
            }
            kind if kind.is_literal() => PatternKind::Literal(self.literal(false)?),
            Kind::OpenParen => self.bracketed(Self::parenthesized_pattern)?,
            Kind::OpenBracket => self.bracketed(Self::list_pattern)?,
            Kind::OpenBrace => self.bracketed(Self::record_pattern)?,
            _ => return Err(self.expected("a pattern", FORMS)),
        };
        Ok(Pattern {
            kind,
            span: self.since(first),
        })
    }

    fn parenthesized_pattern(&mut self, _open: Token) -> Parse<PatternKind> {
        if self.kind() == Kind::CloseParen {
            return Ok(PatternKind::Literal(Literal::Unit));
        }
        let first = self.alternatives()?;
        let kind = if self.peek() == Kind::Comma {
            PatternKind::Tuple(self.tuple(first, Self::alternatives)?)
        } else {
            first.kind
        };
        self.end_of_pattern().map(|()| kind)
    }

    fn list_pattern(&mut self, _open: Token) -> Parse<PatternKind> {
        let mut elements = Vec::new();
        while !self.at_closer() {
            self.descend()?;
            elements.push(self.pattern_atom()?);
        }
        Ok(PatternKind::List(elements))
    }

    fn record_pattern(&mut self, _open: Token) -> Parse<PatternKind> {
        let fields = self.fields(|parser, label| {
            if parser.eat(Kind::Equals) {
                return parser.alternatives();
            }
            Ok(Pattern {
                kind: PatternKind::Var(label.clone()),
                span: label.span,
            })
        })?;
        Ok(PatternKind::Record(fields))
    }

    fn end_of_pattern(&mut self) -> Parse<()> {
        if self.at_closer() || self.kind() == Kind::Equals {
            Ok(())
        } else {
            Err(self.expected("`)`", FORMS))
        }
    }
}
