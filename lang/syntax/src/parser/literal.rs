//! The values of literals.

use super::{Parse, Parser};
use crate::ast::{Expr, ExprKind, Format, Formatted, Literal, Name, StringPart};
use crate::errors::excerpt;
use crate::lexer::{RAW_QUOTES, raw_text, unescape};
use crate::token::{Kind, Token};
use crate::{Code, Diagnostic, Span};

use super::layout::Layout;

const FORMAT_PARTS: &str = "A format reads `[[fill]align][sign][#][0][width][,][.precision][kind]`, as in `>8`, `04` or `,.2f`. The kinds are `d b o x X e E f F g G % s`.";
const COMPUTED_FORMAT: &str = "A format's numbers are written out, as in `>8.2f`. For computed ones, use `pad_left width text` and `fixed digits x`.";

impl Parser<'_> {
    /// Takes a literal token. `negative` says that a `-` applies to it.
    pub(super) fn literal(&mut self, negative: bool) -> Parse<Literal> {
        let token = self.bump();
        let text = self.text_of(token);
        Ok(match token.kind {
            Kind::Int => Literal::Int(self.int(token, negative)?),
            Kind::Float if negative => Literal::Float(-self.float(token)?),
            Kind::Float => Literal::Float(self.float(token)?),
            Kind::Char => Literal::Char(
                unescape(text, token.kind)
                    .chars()
                    .next()
                    .unwrap_or_default(),
            ),
            Kind::Str => Literal::String(self.string_text(token)),
            kind => Literal::Bool(kind == Kind::True),
        })
    }

    pub(super) fn string_text(&self, token: Token) -> Name {
        let text = self.text_of(token);
        if text.starts_with(RAW_QUOTES) {
            return Name::new(raw_text(text));
        }
        Name::new(unescape(text, token.kind))
    }

    fn int(&mut self, token: Token, negative: bool) -> Parse<i64> {
        let text = self.text_of(token);
        let (radix, digits) = match text.get(..2) {
            Some("0x" | "0X") => (16, &text[2..]),
            Some("0b" | "0B") => (2, &text[2..]),
            _ => (10, text),
        };
        let digits = digits.strip_suffix('n').unwrap_or(digits);
        let values = || {
            digits
                .chars()
                .filter(|&c| c != '_')
                .map(|c| c.to_digit(radix))
        };
        if values().next().is_none() || values().any(|digit| digit.is_none()) {
            return Err(self.malformed_number(token));
        }
        let magnitude = values().flatten().try_fold(0_u64, |sum, digit| {
            sum.checked_mul(radix.into())?.checked_add(digit.into())
        });
        // Hexadecimal and binary literals spell bits, so they may set the sign bit.
        let largest = if radix == 10 {
            i64::MAX.cast_unsigned() + u64::from(negative)
        } else {
            u64::MAX
        };
        match magnitude.filter(|&magnitude| magnitude <= largest) {
            Some(magnitude) if negative => Ok(magnitude.cast_signed().wrapping_neg()),
            Some(magnitude) => Ok(magnitude.cast_signed()),
            None => {
                let message = format!("{} is too large for an Int", excerpt(text));
                let hint = format!(
                    "An Int lies between {} and {}. Beyond that, write a Float such as `1.0e20`, or read a BigInt with `parse_big`.",
                    i64::MIN,
                    i64::MAX
                );
                Err(self.fail(Diagnostic::error(
                    Code::InvalidNumber,
                    self.span_of(token),
                    message,
                    hint,
                )))
            }
        }
    }

    fn float(&mut self, token: Token) -> Parse<f64> {
        let (text, span) = (self.text_of(token), self.span_of(token));
        let parsed = if text.contains('_') {
            text.replace('_', "").parse::<f64>()
        } else {
            text.parse()
        };
        let Ok(value) = parsed else {
            return Err(self.malformed_number(token));
        };
        if value.is_infinite() {
            let message = format!("{} is too large for a Float", excerpt(text));
            return Err(self.fail(Diagnostic::error(
                Code::InvalidNumber,
                span,
                message,
                "The largest Float is about `1.7e308`.",
            )));
        }
        if text.starts_with('.') || text.ends_with('.') {
            let whole = if text.starts_with('.') {
                format!("0{text}")
            } else {
                format!("{text}0")
            };
            let hint = format!(
                "A Float has digits on both sides of its point: write `{}`.",
                excerpt(&whole)
            );
            let error = Diagnostic::error(
                Code::InvalidNumber,
                span,
                format!("Invalid number: {}", excerpt(text)),
                hint,
            );
            self.errors.push(error.with_fix(span, whole));
        }
        Ok(value)
    }

    fn malformed_number(&mut self, token: Token) -> super::Failed {
        let text = excerpt(self.text_of(token));
        let hint = format!(
            "`{text}` is not a number like `42`, `1_000`, `0xFF`, `0b101`, `3.14` or `1.5e3`. A name cannot start with a digit, and a product needs `*`."
        );
        self.fail(Diagnostic::error(
            Code::InvalidNumber,
            self.span_of(token),
            format!("Invalid number: {text}"),
            hint,
        ))
    }

    pub(super) fn interpolation(&mut self) -> Parse<Expr> {
        let first = self.token();
        let parts = self.nested(|parser| {
            parser.layout = Layout::BRACKETS;
            let mut parts = Vec::new();
            loop {
                let piece = parser.bump();
                let text = parser.string_text(piece);
                if !text.is_empty() {
                    parts.push(StringPart::Text(text));
                }
                if piece.kind == Kind::StrClose {
                    return Ok(parts);
                }
                parts.push(parser.inserted_part()?);
                if !matches!(parser.kind(), Kind::StrMiddle | Kind::StrClose) {
                    return Err(parser
                        .expected("`}`", "An interpolation holds one expression: `${x + 1}`."));
                }
            }
        })?;
        Ok(Expr {
            kind: ExprKind::Interpolation(parts),
            span: self.since(first),
        })
    }

    /// What stands between `${` and `}`.
    fn inserted_part(&mut self) -> Parse<StringPart> {
        let value = self.expr()?;
        let (colon, cons) = if self.kind() == Kind::Format {
            (self.bump(), None)
        } else if let Some(colon) = self.cons_before_name() {
            (colon, Some(self.span_of(colon)))
        } else {
            return Ok(StringPart::Expr(value));
        };
        let span = Span::new(self.file, colon.start + 1, self.token().start);
        let text = self.slice(span);
        let hint = match Format::parse(text).map(|format| (format, format.fault())) {
            Some((format, None)) => {
                return Ok(StringPart::Formatted(Box::new(Formatted {
                    value,
                    format,
                    span,
                    cons,
                })));
            }
            _ if cons.is_some() => return Ok(StringPart::Expr(value)),
            Some((_, Some(fault))) => fault,
            None if text.contains('{') => COMPUTED_FORMAT.to_owned(),
            None => FORMAT_PARTS.to_owned(),
        };
        let message = format!("Invalid format: {}", excerpt(text));
        self.mend(span, message, hint, []);
        Ok(StringPart::Expr(value))
    }

    /// The `:` of an expression that has just ended in a cons onto a name, as `n:x` does.
    fn cons_before_name(&self) -> Option<Token> {
        let index = self.last_cons.filter(|index| index + 2 == self.at)?;
        let (colon, name) = (self.tokens[index], self.previous());
        if name.kind != Kind::Lower || colon.spaced && name.spaced {
            return None;
        }
        Some(colon)
    }
}
