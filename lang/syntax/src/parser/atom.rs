//! Atoms: names, literals, and everything in brackets.

use super::layout::Layout;
use super::{Failed, Parse, Parser};
use crate::ast::{Expr, ExprKind, Field, Ident, Literal, Qualifier};
use crate::errors::excerpt;
use crate::token::{Kind, Token, binding_sign};
use crate::{Code, Diagnostic, MAX_TUPLE};

impl Parser<'_> {
    /// An argument or a list element: an atom and its fields, perhaps under a sign.
    pub(super) fn element(&mut self) -> Parse<Expr> {
        let first = self.token();
        match (first.kind, self.ahead(1).kind) {
            (Kind::MINUS, Kind::Int | Kind::Float) => self.negative_number(),
            (Kind::MINUS, _) => {
                self.bump();
                let operand = Box::new(self.deeper(Self::selection)?);
                Ok(Expr {
                    kind: ExprKind::Negate(operand),
                    span: self.since(first),
                })
            }
            _ => self.deeper(Self::selection),
        }
    }

    /// An atom and the fields read from it.
    pub(super) fn selection(&mut self) -> Parse<Expr> {
        let first = self.token();
        let mut expr = self.atom()?;
        while self.kind() == Kind::Dot && !self.token().spaced && !self.ahead(1).spaced {
            self.bump();
            self.sink()?;
            let kind = match expr.kind {
                ExprKind::Constructor(module) => {
                    let name = if self.kind() == Kind::Upper {
                        self.take_ident()
                    } else {
                        self.label()?
                    };
                    ExprKind::Qualified {
                        module: Box::new(module),
                        name,
                    }
                }
                _ => ExprKind::Field {
                    record: Box::new(expr),
                    label: self.label()?,
                },
            };
            expr = Expr {
                kind,
                span: self.since(first),
            };
        }
        Ok(expr)
    }

    /// A field's name. Nothing else can stand here, so a reserved word will do.
    pub(super) fn label(&mut self) -> Parse<Ident> {
        if self.kind() == Kind::Lower || self.kind().is_reserved() {
            return Ok(self.take_ident());
        }
        Err(self.expected("a field name", "Field names start in lower case, as in `{x = 1}` and `point.x`. A pair has `fst` and `snd`, and a longer tuple is taken apart by a pattern: `(a, b, c) = value`."))
    }

    fn atom(&mut self) -> Parse<Expr> {
        let first = self.token();
        let kind = match first.kind {
            Kind::Lower => ExprKind::Var(self.take_ident()),
            Kind::Upper => ExprKind::Constructor(self.take_ident()),
            kind if kind.is_literal() => ExprKind::Literal(self.literal(false)?),
            Kind::StrOpen => return self.interpolation(),
            Kind::OpenParen => self.bracketed(Self::parenthesized)?,
            Kind::OpenBracket => self.bracketed(Self::list)?,
            Kind::OpenBrace => self.bracketed(Self::record)?,
            Kind::Scope if self.ahead(1).kind == Kind::OpenBrace => {
                self.bump();
                self.bracketed(Self::scope)?
            }
            Kind::Underscore => {
                self.bump();
                ExprKind::Hole
            }
            _ => return Err(self.expected_expression()),
        };
        Ok(Expr {
            kind,
            span: self.since(first),
        })
    }

    /// Takes the opening bracket here, runs `inside`, and takes the closing one.
    pub(super) fn bracketed<T>(
        &mut self,
        inside: impl FnOnce(&mut Self, Token) -> Parse<T>,
    ) -> Parse<T> {
        self.in_brackets += 1;
        let result = self.nested(|parser| {
            let open = parser.bump();
            // A bracket that is never closed keeps the layout, or it would swallow the file.
            if open.partner.is_some() {
                parser.layout = Layout::BRACKETS;
            } else if let Some(next) = parser.definition_in_place_of_value() {
                parser.at = next;
                return Err(parser.never_closed(open));
            }
            parser.layout.awaits_colon = false;
            let value = inside(parser, open)?;
            if open.partner != Some(parser.at as u32) {
                return Err(parser.unclosed(open));
            }
            parser.bump();
            Ok(value)
        });
        self.in_brackets -= 1;
        result
    }

    fn unclosed(&mut self, open: Token) -> Failed {
        if open.partner.is_some()
            || self.in_item() && !self.kind().closes() && self.kind() != Kind::End
        {
            return self.leftover();
        }
        self.never_closed(open)
    }

    /// The next top-level definition, if the text before it stops where a bracket needs a value.
    /// Its name would be taken for that value, and the definition lost.
    fn definition_in_place_of_value(&self) -> Option<usize> {
        sno_budget::checkpoint();
        let is_top_level = |token: &Token| token.starts_line && token.col == 0;
        let next = self.at + self.tokens[self.at..].iter().position(is_top_level)?;
        let before = self.tokens[next - 1].kind;
        let needs_value = before.opens() || matches!(before, Kind::Comma | Kind::Equals);
        let defines = self.tokens[next].kind == Kind::Lower
            && (self.tokens[next + 1].kind == Kind::COLON
                || binding_sign(&self.tokens, next).is_some());
        (needs_value && defines).then_some(next)
    }

    fn never_closed(&mut self, open: Token) -> Failed {
        let opener = self.text_of(open);
        let closer = match open.kind {
            Kind::OpenParen => ")",
            Kind::OpenBracket => "]",
            _ => "}",
        };
        let hint = format!(
            "Add the `{closer}` that ends `{}`.",
            excerpt(self.slice(self.since(open)))
        );
        self.fail(Diagnostic::error(
            Code::UnexpectedToken,
            self.span_of(open),
            format!("Unclosed `{opener}`"),
            hint,
        ))
    }

    pub(super) fn at_closer(&self) -> bool {
        self.kind().closes() || self.peek() == Kind::End
    }

    fn parenthesized(&mut self, open: Token) -> Parse<ExprKind> {
        match (self.kind(), self.ahead(1).kind) {
            (Kind::CloseParen, _) => return Ok(ExprKind::Literal(Literal::Unit)),
            (Kind::Op(op), Kind::CloseParen) => {
                self.bump();
                return Ok(ExprKind::Operator(op));
            }
            _ => {}
        }
        let first = self.annotated(open)?;
        if self.peek() != Kind::Comma {
            return Ok(first.kind);
        }
        self.tuple(first, Self::expr).map(ExprKind::Tuple)
    }

    /// The parts of a tuple, from the comma after its first.
    pub(super) fn tuple<T>(&mut self, first: T, part: fn(&mut Self) -> Parse<T>) -> Parse<Vec<T>> {
        let mut parts = vec![first];
        while self.peek() == Kind::Comma {
            if parts.len() == MAX_TUPLE {
                return Err(self.fail(Diagnostic::error(
                    Code::UnexpectedToken,
                    self.span(),
                    format!("A tuple holds at most {MAX_TUPLE} values"),
                    "Use a record such as `{x = 1, y = 2}`, or a list if the values have one type.",
                )));
            }
            self.bump();
            parts.push(part(self)?);
        }
        Ok(parts)
    }

    /// The first `..`, `|` or `,` that stands directly in the current square brackets.
    pub(super) fn list_separator(&self) -> Option<Kind> {
        let mut index = self.at;
        loop {
            let token = self.tokens[index];
            match token.kind {
                kind if kind.closes() || kind == Kind::End => return None,
                _ if token.starts_line && !self.layout.is_inside(token.col) => return None,
                Kind::DotDot | Kind::Bar | Kind::Comma => return Some(token.kind),
                _ => index = self.step_over(index),
            }
        }
    }

    fn list(&mut self, _open: Token) -> Parse<ExprKind> {
        match self.list_separator() {
            Some(Kind::DotDot) => self.range(),
            Some(Kind::Bar) => self.comprehension(),
            _ => self.elements().map(ExprKind::List),
        }
    }

    fn elements(&mut self) -> Parse<Vec<Expr>> {
        let mut elements = Vec::new();
        while !self.at_closer() {
            let signed = self.at_sign() || elements.is_empty() && self.kind() == Kind::MINUS;
            if !signed && !self.kind().starts_atom() {
                let hint = "Separate elements with spaces, and put each that is not a name or a literal in parentheses: `[1 (n + 1) (f x)]`.";
                return Err(self.expected("a list element or `]`", hint));
            }
            elements.push(self.element()?);
        }
        Ok(elements)
    }

    fn range(&mut self) -> Parse<ExprKind> {
        let from = Box::new(self.expr()?);
        self.expect(Kind::DotDot, "`..`", "A range reads `[from..to]`.")?;
        if self.at_closer() {
            return Err(self.expected(
                "the end of the range",
                "Lists are finite, so a range needs both ends: `[1..n]`.",
            ));
        }
        Ok(ExprKind::Range {
            from,
            to: Box::new(self.expr()?),
        })
    }

    fn comprehension(&mut self) -> Parse<ExprKind> {
        let element = Box::new(self.expr()?);
        self.expect(
            Kind::Bar,
            "`|`",
            "A comprehension reads `[x * 2 | x <- xs, x > 0]`.",
        )?;
        let mut qualifiers = Vec::new();
        loop {
            self.sink()?;
            self.descend()?;
            qualifiers.push(self.qualifier()?);
            if !self.eat(Kind::Comma) {
                return Ok(ExprKind::Comprehension {
                    element,
                    qualifiers,
                });
            }
        }
    }

    fn qualifier(&mut self) -> Parse<Qualifier> {
        if binding_sign(&self.tokens, self.at).is_none() {
            return self.expr().map(Qualifier::Guard);
        }
        let pattern = self.pattern()?;
        self.expect(
            Kind::LeftArrow,
            "`<-`",
            "A comprehension draws with `x <- xs`. To name a value there, write `y <- [(f x)]`.",
        )?;
        Ok(Qualifier::Generator {
            pattern,
            list: self.expr()?,
        })
    }

    fn record(&mut self, _open: Token) -> Parse<ExprKind> {
        let base = if self.eat(Kind::Ellipsis) {
            Some(Box::new(self.expr()?))
        } else {
            None
        };
        if base.is_some() && !self.at_closer() {
            self.expect(Kind::Comma, "`,`", "An update reads `{...record, x = 1}`.")?;
        }
        let fields = self.fields(|parser, label| {
            if parser.eat(Kind::Equals) {
                return parser.expr();
            }
            Ok(Expr {
                kind: ExprKind::Var(label.clone()),
                span: label.span,
            })
        })?;
        Ok(match base {
            Some(base) => ExprKind::Update { base, fields },
            None => ExprKind::Record(fields),
        })
    }

    /// Fields separated by commas. `value` reads what follows a label.
    pub(super) fn fields<T>(
        &mut self,
        mut value: impl FnMut(&mut Self, &Ident) -> Parse<T>,
    ) -> Parse<Vec<Field<T>>> {
        let mut fields = Vec::new();
        while !self.at_closer() {
            let label = self.label()?;
            fields.push(Field {
                value: value(self, &label)?,
                label,
            });
            if self.at_closer() || self.kind() == Kind::Bar {
                break;
            }
            self.expect(
                Kind::Comma,
                "`,` or `}`",
                "A record reads `{x = 1, y = 2}`, and its type `{x : Int, y : Int}`.",
            )?;
        }
        Ok(fields)
    }

    fn scope(&mut self, open: Token) -> Parse<ExprKind> {
        let body = if self.at_closer() {
            Expr {
                kind: ExprKind::Literal(Literal::Unit),
                span: self.span_of(open),
            }
        } else {
            self.scope_block()?
        };
        Ok(ExprKind::Scope(Box::new(body)))
    }
}
