//! Lambdas in every spelling, and parameters.

use sno_syntax::token::Kind;

use super::operator::cons_pattern;
use super::{Place, Read, Reader, names_in, refuse, require};
use crate::code::Code;
use crate::habit;
use crate::words::{Word, step_over};

/// A parameter between commas, and its type if one was written.
pub(super) type Annotated = (Code, Option<Code>);

impl Reader<'_> {
    /// A lambda that starts with a mark or a keyword, if one starts here.
    pub(super) fn lambda(&mut self) -> Option<Read<Code>> {
        let (word, next) = (self.peek(), self.ahead(1));
        let is = |keywords: &[&str]| self.is_keyword(word, keywords);
        let after_parens = self.word_at(step_over(self.words, self.at + 1));
        Some(match word.kind {
            Kind::Backslash => self.marked_lambda(),
            Kind::Bar if next.kind.is_name() || next.is_any(&["&", "("]) => self.closure(),
            _ if is(&["lambda"]) && self.first_ahead(&[":", "->"]) == ":" => self.closure(),
            _ if is(&["function", "fn"]) && next.text == "(" && after_parens.text == "{" => {
                self.note(habit::LAMBDA, word);
                self.bump();
                self.arrow_function()
            }
            _ if is(&["fun", "fn", "lambda"])
                && next.kind.starts_atom()
                && !self.first_ahead(&["->", "=>"]).is_empty() =>
            {
                self.note(habit::LAMBDA, word);
                self.marked_lambda()
            }
            _ => return None,
        })
    }

    fn marked_lambda(&mut self) -> Read<Code> {
        self.bump();
        let mut params = self.parameters()?;
        while self.eat(",") {
            self.note(habit::LAMBDA, self.previous());
            params.extend(self.parameters()?);
        }
        if !self.eat("->") {
            self.note(habit::LAMBDA, self.word());
            require(self.eat("=>") || self.eat(".") || self.eat("="))?;
        }
        require(!params.is_empty())?;
        Ok(Code::lambda(params, self.function_body(Self::branch)?))
    }

    /// Python's `lambda a, b: body`, or Rust's `|a, b| body`.
    fn closure(&mut self) -> Read<Code> {
        let first = self.bump();
        let end = if first.kind == Kind::Bar { "|" } else { ":" };
        let mut params = Vec::new();
        while !self.eat(end) {
            while self.eat("&") {}
            params.push(self.pattern_by(Self::element)?);
            if end == "|" && self.word().kind == Kind::COLON {
                self.annotation()?;
            }
            self.eat(",");
        }
        self.note(habit::LAMBDA, first);
        let body = if end == "|" {
            self.arrow_body(&params)
        } else {
            self.expr()
        };
        Ok(Code::lambda(params, body?))
    }

    /// `x y -> body` or `(a, b) => body`, if one starts here. An arm looks the same, so the
    /// caller must know that none can stand here.
    pub(super) fn bare_lambda(&mut self) -> Option<Read<Code>> {
        let first = self.peek();
        let is_parameter = |&index: &usize| {
            let word = self.words[index];
            let is_keyword = self.is_keyword(
                word,
                &["fun", "fn", "lambda", "function", "if", "match", "case"],
            );
            (index == self.at || !word.starts_line)
                && !is_keyword
                && matches!(word.kind, Kind::Lower | Kind::Underscore | Kind::OpenParen)
        };
        let last = self.outer_words(self.at).take_while(is_parameter).last()?;
        let arrow = self.word_at(step_over(self.words, last));
        if self.place.in_pattern
            || first.kind == Kind::End
            || !arrow.is_any(&["->", "=>"])
            || arrow.starts_line
        {
            return None;
        }
        self.note(habit::LAMBDA, first);
        if arrow.text == "=>" && first.text == "(" && last == self.at {
            return Some(self.arrow_function());
        }
        Some(self.parameters().and_then(|mut params| {
            params
                .iter_mut()
                .for_each(|param| param.text = param.text.trim_start_matches('λ').to_owned());
            params.retain(|param| !param.text.is_empty());
            self.bump();
            let body = if arrow.text == "=>" {
                self.arrow_body(&params)
            } else {
                self.function_body(Self::branch)
            };
            Ok(Code::lambda(params, body?))
        }))
    }

    fn arrow_function(&mut self) -> Read<Code> {
        let params: Vec<Code> = self
            .listed_parameters()?
            .into_iter()
            .map(|(param, _)| param)
            .collect();
        self.eat("=>");
        let body = self.arrow_body(&params)?;
        Ok(Code::lambda(params, body))
    }

    fn arrow_body(&mut self, params: &[Code]) -> Read<Code> {
        let open = self.word();
        self.function_body(|reader| match reader.at_brace_block() {
            true => reader.statement_body(open, params),
            false => reader.within(
                Place {
                    semicolon_ends: true,
                    ..reader.place
                },
                |reader| reader.bare_lambda().unwrap_or_else(|| reader.branch()),
            ),
        })
    }

    /// Tells the `{` of statements from that of a record.
    pub(super) fn at_brace_block(&self) -> bool {
        let is_record = self.ahead(1).text == "..."
            || self.ahead(1).kind == Kind::Lower && self.ahead(2).is_any(&[":", ","]);
        let has_comma = || {
            self.outer_words(self.at + 1)
                .any(|index| self.words[index].text == ",")
        };
        let is_field = self.ahead(2).text == "=" && (has_comma() || !self.ahead(1).starts_line);
        self.word().text == "{" && !is_record && !is_field
    }

    /// Reads a body, in which a `return` concerns nothing outside.
    pub(super) fn function_body<T>(&mut self, rule: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        require(self.aliases.is_empty())?;
        let outer = std::mem::take(&mut self.has_inner_return);
        let body = self.within(
            Place {
                in_test: false,
                awaits_brace: false,
                in_suite: false,
                ..self.place
            },
            rule,
        );
        self.has_inner_return = outer;
        body
    }

    pub(super) fn named_body<T>(
        &mut self,
        name: &str,
        rule: impl FnOnce(&mut Self) -> Read<T>,
    ) -> Read<T> {
        self.enclosing.push(name.to_owned());
        let body = self.function_body(rule);
        self.enclosing.pop();
        body
    }

    /// Reads the statements of a function that starts at `first`, and gives their value.
    pub(super) fn statement_body(&mut self, first: Word, params: &[Code]) -> Read<Code> {
        let stmts = self.suite()?;
        let params: Vec<String> = params.iter().flat_map(names_in).collect();
        self.lowered(first, &stmts, &params)
    }

    /// Patterns side by side.
    pub(super) fn parameters(&mut self) -> Read<Vec<Code>> {
        let mut params = Vec::new();
        while (self.peek().kind.starts_atom() || self.at_sign()) && !self.word().starts_line {
            params.push(self.pattern_by(Self::parameter)?);
        }
        Ok(params)
    }

    fn parameter(&mut self) -> Read<Code> {
        let is_lower = self.word().kind == Kind::Lower && self.ahead(1).text != "@";
        // Here `f x(y:ys)` is two parameters.
        let head = if is_lower {
            self.name()
        } else {
            self.element()?
        };
        let colon = self.word();
        if !colon.is_any(&[":", "::"])
            || colon.starts_line
            || self.is_type_at(self.at + 1)
            || !self.ahead(1).kind.starts_atom()
        {
            return Ok(head);
        }
        self.note(habit::BARE_CONS, colon);
        self.bump();
        Ok(cons_pattern(
            &head,
            &self.within(self.place, Self::parameter)?,
        ))
    }

    /// `(a, b: int)`
    pub(super) fn listed_parameters(&mut self) -> Read<Vec<Annotated>> {
        self.bracketed(|reader| {
            reader.separated(|reader| {
                reader.at += usize::from(reader.word().text == "mut");
                let param = reader.pattern_by(Self::element)?;
                let ty = (reader.word().kind == Kind::COLON)
                    .then(|| reader.annotation())
                    .transpose()?;
                match reader.word().text {
                    "=" => Err(refuse(habit::DEFAULT, reader.word())),
                    _ => Ok((param, ty)),
                }
            })
        })
    }
}
