//! Reporting what cannot be parsed, and finding the place to go on.

use super::{Failed, Parser};
use crate::ast::{Expr, ExprKind, Ident, Pattern, PatternKind};
use crate::errors::excerpt;
use crate::token::{Kind, Token};
use crate::{Code, Diagnostic, Fix, Span};

impl Parser<'_> {
    /// Reports an error after which parsing goes on as if `fixes` had been applied.
    pub(super) fn mend(
        &mut self,
        span: Span,
        message: impl Into<String>,
        hint: impl Into<String>,
        fixes: impl IntoIterator<Item = Fix>,
    ) {
        self.errors
            .push(Diagnostic::error(Code::UnexpectedToken, span, message, hint).with_fixes(fixes));
    }

    /// Reports an error that ends the current statement. After text that the lexer could not
    /// read, it would only be noise.
    pub(super) fn fail(&mut self, error: Diagnostic) -> Failed {
        if !self.near_lexical_error() {
            self.errors.push(error);
        }
        Failed
    }

    fn near_lexical_error(&self) -> bool {
        const REACH: usize = 100;
        let before = self.tokens[..self.at]
            .iter()
            .rev()
            .take(REACH)
            .scan(true, |on_line, token| {
                std::mem::replace(on_line, !token.starts_line).then_some(token)
            });
        let after = self.tokens[self.at..]
            .iter()
            .take(REACH)
            .take_while(|token| !token.starts_line);
        let is_error = |token: &Token| token.kind == Kind::Error;
        self.kind() == Kind::Error || before.chain(after).any(is_error)
    }

    /// The next token in words, and its span. Past the end of the item, that is the last token.
    fn found(&self) -> (String, Span) {
        match self.peek() {
            Kind::End if self.at == 0 => ("the end of the text".to_owned(), self.span()),
            Kind::End => {
                let last = self.previous();
                (
                    format!("nothing after `{}`", excerpt(self.text_of(last))),
                    self.span_of(last),
                )
            }
            Kind::StrMiddle | Kind::StrClose => (
                "`}`".to_owned(),
                Span {
                    end: self.token().start + 1,
                    ..self.span()
                },
            ),
            kind if kind.is_reserved() => (
                format!("the reserved word `{}`", self.text_of(self.token())),
                self.span(),
            ),
            _ => (
                format!("`{}`", excerpt(self.text_of(self.token()))),
                self.span(),
            ),
        }
    }

    pub(super) fn expected(&mut self, wanted: &str, hint: &str) -> Failed {
        let (found, span) = self.found();
        let code = self.code_for_next(Code::UnexpectedToken);
        self.fail(Diagnostic::error(
            code,
            span,
            format!("Expected {wanted}, found {found}"),
            hint,
        ))
    }

    /// A lone character that is no token of ours is an unexpected character wherever it stands.
    fn code_for_next(&self, usual: Code) -> Code {
        let token = self.token();
        if self.peek() == Kind::Foreign && token.end - token.start == 1 {
            Code::UnexpectedChar
        } else {
            usual
        }
    }

    pub(super) fn expected_expression(&mut self) -> Failed {
        let (found, span) = self.found();
        let before = excerpt(self.text_of(self.previous()));
        let hint = match self.peek() {
            kind if kind.is_reserved() => {
                let word = self.text_of(self.token());
                format!("`{word}` cannot be a name. Choose another, such as `{word}_`.")
            }
            _ if self.at == 0 => "Write a value, such as `1 + 2`.".to_owned(),
            Kind::End => {
                format!("Write a value after `{before}`, on the same line or indented under it.")
            }
            _ => format!("Write a value between `{before}` and {found}, or remove one of them."),
        };
        let code = self.code_for_next(Code::ExpectedExpression);
        self.fail(Diagnostic::error(
            code,
            span,
            format!("Expected an expression, found {found}"),
            hint,
        ))
    }

    /// Reports a token left over after a complete statement or declaration.
    pub(super) fn leftover(&mut self) -> Failed {
        let token = self.token();
        let text = excerpt(self.text_of(token));
        let hint = match token.kind {
            Kind::Equals => "Compare with `==`. To bind a name, give `name = value` a line of its own.".to_owned(),
            Kind::Arrow => "`->` belongs in `? test -> yes : no`, in `\\x -> body`, or in an arm under `case value of`.".to_owned(),
            Kind::LeftArrow => "Give `name <- value` a line of its own. To compare with a negative number, write `< -1`.".to_owned(),
            Kind::COLON => "A line that starts with `:` continues a conditional, and none is open. For cons, end the line above with the `:`.".to_owned(),
            Kind::Comma => "Separate arguments with spaces, as in `f a b`, and write a tuple as `(a, b)`.".to_owned(),
            Kind::Question => "A conditional reads `? test -> yes : no`, and needs parentheses as an argument.".to_owned(),
            Kind::Bar => "Write `||` for or. A guard belongs in an arm of a `case`, as `pattern when test -> result`.".to_owned(),
            Kind::Dot => "Write `record.field` without spaces, and `f >> g` to apply `f` and then `g`.".to_owned(),
            Kind::DotDot => "A range stands in square brackets: `[1..n]`.".to_owned(),
            kind if kind.closes() => format!("Nothing opens this `{text}`. Remove it, or add the opening bracket."),
            kind if kind.is_reserved() => format!("`{text}` is reserved and cannot be a name. Choose another, such as `{text}_`."),
            Kind::Foreign => format!("`{text}` is not an operator. The operators are `+ - * / % ** ++ : == != < > <= >= && || |> >> ;`."),
            _ if token.starts_line => return self.misindented(),
            _ => format!("What comes before `{text}` is already complete. Put an operator or a line break between them."),
        };
        let code = self.code_for_next(Code::UnexpectedToken);
        self.fail(Diagnostic::error(
            code,
            self.span(),
            format!("Unexpected `{text}`"),
            hint,
        ))
    }

    fn misindented(&mut self) -> Failed {
        let error = self.indentation_error(self.layout.margin.unwrap_or(0));
        self.fail(error)
    }

    /// The error for a line that should start at `column`.
    pub(super) fn indentation_error(&self, column: u32) -> Diagnostic {
        let token = self.token();
        let text = excerpt(self.text_of(token));
        Diagnostic::error(
            Code::Indentation,
            self.span(),
            format!(
                "This line is indented by {}, which matches no block above it",
                token.col
            ),
            format!(
                "Indent the line that starts with `{text}` by {column}, like the other lines of its block."
            ),
        )
    }

    /// Moves past the item that starts at token `start`, at `column`, and has failed.
    pub(super) fn skip_item(&mut self, start: usize, column: u32) {
        let failed_at = self.at;
        self.at = start;
        loop {
            self.at = self.line_after_item(self.at, column);
            let token = self.token();
            let goes_on = match token.kind {
                Kind::End => return,
                Kind::COLON => !self.layout.awaits_colon || token.col == column,
                Kind::Op(_) => token.col == column && !self.at_sign(),
                Kind::Arrow | Kind::Bar | Kind::Comma | Kind::Foreign => token.col == column,
                kind if kind.closes() => token.partner.is_none(),
                _ => token.col == column && self.at_arm() && self.tokens[start].kind == Kind::Case,
            };

            if token.ends_enclosure() || self.at >= failed_at && !goes_on {
                return;
            }
        }
    }

    pub(super) fn error_expr(&self, first: Token) -> Expr {
        Expr {
            kind: ExprKind::Error,
            span: self.since(first),
        }
    }

    /// A pattern that binds every name among the tokens `from..to`.
    pub(super) fn error_pattern(&self, from: usize, to: usize) -> Pattern {
        let names = self.tokens[from..to]
            .iter()
            .filter(|token| token.kind == Kind::Lower);
        let mut names: Vec<Ident> = names.map(|&token| self.ident_of(token)).collect();
        names.sort_by(|a, b| a.name.cmp(&b.name));
        names.dedup_by(|a, b| a.name == b.name);
        Pattern {
            kind: PatternKind::Error(names),
            span: self.span_of(self.tokens[from]),
        }
    }
}
