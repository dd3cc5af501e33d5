//! The statements of imperative languages.

use sno_syntax::token::Kind;

use super::{END_OF_LINE, Place, Read, Reader, Stuck, refuse, require};
use crate::code::Code;
use crate::flow::{Effect, Stmt};
use crate::habit;
use crate::library::fill;
use crate::words::step_over;

impl Reader<'_> {
    /// Adds one statement. True if it ended in `in`, so that another must follow.
    pub(super) fn statement(&mut self, stmts: &mut Vec<Stmt>) -> Read<bool> {
        self.count_parts(1)?;
        let (word, next) = (self.word(), self.ahead(1));
        if self.at_let() {
            return self.let_statement(stmts);
        }
        if self.at_keyword_function() {
            stmts.extend(self.keyword_function()?);
            return Ok(false);
        }
        let keyword = if self.survey.plain.contains(word.text) {
            ""
        } else {
            word.text
        };
        let is_alone = next.starts_line || next.is_any(&[";", "}"]);
        let stmt = match keyword {
            "if" if !self.at_if_expression() => self.if_statement()?,
            "for" if !is_alone => self.for_statement(stmts)?,
            "while" if !is_alone => {
                self.bump();
                let (test, body) = (self.statement_test()?, self.inner_suite()?);
                self.note(habit::WHILE, word);
                Stmt::While(test, body, Vec::new())
            }
            "return" => {
                self.bump();
                self.note(habit::RETURN, word);
                self.eat("$");
                Stmt::Return(if is_alone {
                    Code::unit()
                } else {
                    self.bare_lambda().unwrap_or_else(|| self.bare_tuple())?
                })
            }
            "break" | "continue" | "pass" if is_alone && !self.survey.defines(keyword) => {
                match self.bump().text {
                    "break" => Stmt::Break,
                    "continue" => Stmt::Continue,
                    _ => Stmt::Value(Code::unit()),
                }
            }
            "assert" if !is_alone && self.reads_python() => {
                self.bump();
                self.note(habit::RAISE, word);
                let test = self.expr()?;
                let reason = if self.eat(",") {
                    self.expr()?
                } else {
                    Code::atom("\"assertion failed\"")
                };
                Stmt::Value(Code::conditional(
                    test,
                    Code::unit(),
                    Code::call("error", &[reason]),
                ))
            }
            "raise" | "throw" if !is_alone => Stmt::Return(self.raise()?),
            "try" if next.is_any(&[":", "{"]) => return Err(refuse(habit::TRY, word)),
            "global" | "nonlocal" if next.kind == Kind::Lower => {
                return Err(refuse(habit::SHARED_CHANGE, word));
            }
            _ => self.simple_statement()?,
        };
        stmts.push(stmt);
        Ok(false)
    }

    fn simple_statement(&mut self) -> Read<Stmt> {
        if let Some(change) = self.change() {
            return change;
        }
        if self.at_local_signature() {
            return self.signature().map(Stmt::Line);
        }
        // OCaml has no bindings without `let`, and its `a = b` compares.
        let compares = self.survey.is_ocaml && !self.has_line_below();
        match self.definition_sign(self.at, false) {
            Some(_) if !compares => self.binding(Effect::Sets).map(Stmt::Bind),
            _ => self.expr().map(Stmt::Value),
        }
    }

    /// Whether another statement of this block follows the one that starts here.
    pub(super) fn has_line_below(&self) -> bool {
        let column = self.word().col;
        let mut lines = self
            .outer_words(self.at + 1)
            .map(|index| self.words[index])
            .filter(|word| word.starts_line);
        lines.find(|line| line.col <= column).is_some_and(|line| {
            line.col == column && line.kind != Kind::Bar && !line.is_any(&["in", "else"])
        })
    }

    /// `raise ValueError("why")`, `throw new Error("why")` or `raise (Failure "why")`.
    fn raise(&mut self) -> Read<Code> {
        let word = self.bump();
        self.note(habit::RAISE, word);
        self.eat("new");
        let reason = |reader: &mut Self| {
            let class = reader.expect_kind(Kind::Upper)?;
            match reader.peek().kind.starts_atom() {
                true => reader.atom(),
                false => Ok(Code::atom(format!("\"{}\"", class.text))),
            }
        };
        let reason = if self.word().text == "(" {
            self.bracketed(reason)?
        } else {
            reason(self)?
        };
        Ok(Code::call("error", &[reason]))
    }

    /// `stmts` receives what a C loop does before its first turn.
    fn for_statement(&mut self, stmts: &mut Vec<Stmt>) -> Read<Stmt> {
        let word = self.bump();
        if self.ahead(1).text == "=" {
            self.note(habit::FOR, word);
            return self.ocaml_loop();
        }
        let is_wrapped =
            self.word().text == "(" && self.word_at(step_over(self.words, self.at)).text != "in";
        let is_counted = is_wrapped
            && self
                .outer_words(self.at + 1)
                .any(|index| self.words[index].text == ";");
        if is_counted {
            let (keyword, counter) = (self.ahead(1), self.ahead(2));
            let (test, step) = self.bracketed(|reader| reader.counting_head(stmts))?;
            self.note(habit::FOR, word);
            let body = self.inner_suite()?;
            if keyword.text != "var" && self.is_read_later(counter.text) {
                return Err(refuse(habit::SHADOWING, counter));
            }
            return Ok(Stmt::While(test, body, vec![step]));
        }
        let head = |reader: &mut Self| {
            reader.at += usize::from(reader.word().is_any(&["const", "let", "var"]));
            let pattern = reader.loop_pattern()?;
            // JavaScript's `in` gives positions.
            reader.expect(if is_wrapped { "of" } else { "in" })?;
            let place = Place {
                awaits_colon: true,
                awaits_brace: true,
                margin: END_OF_LINE,
                ..reader.place
            };
            Ok((
                pattern,
                reader.within(place, |reader| reader.iterated(Self::expr))?,
            ))
        };
        let (pattern, list) = if is_wrapped {
            self.bracketed(head)?
        } else {
            head(self)?
        };
        self.note(habit::FOR, word);
        Ok(Stmt::For(pattern, list, self.inner_suite()?))
    }

    /// Whether the rest of this block mentions `name` before it declares it.
    fn is_read_later(&self, name: &str) -> bool {
        let end = self
            .outer_words(self.at)
            .last()
            .map_or(self.at, |last| step_over(self.words, last));
        let mention = (self.at..end).find(|&index| {
            crate::code::words(self.words[index].text).any(|word| word == name)
                && (self.words[index].kind == Kind::Lower || self.words[index].text.contains("${"))
        });
        mention.is_some_and(|index| !self.words[index - 1].is_any(&["let", "const", "var"]))
    }

    /// `i = from to last do ... done`
    fn ocaml_loop(&mut self) -> Read<Stmt> {
        let name = self.pattern_by(Self::atom)?;
        self.bump();
        let from = self.expr()?;
        let template = if self.bump().text == "to" {
            "[#1..#2]"
        } else {
            "reverse [#2..#1]"
        };
        let list = fill(template, &[from, self.expr()?]);
        self.expect("do")?;
        Ok(Stmt::For(name, list, self.statements_until("done")?))
    }

    fn counting_head(&mut self, stmts: &mut Vec<Stmt>) -> Read<(Code, Stmt)> {
        self.place.semicolon_ends = true;
        require(self.at_let())?;
        self.let_statement(stmts)?;
        self.expect(";")?;
        let test = self.expr()?;
        self.expect(";")?;
        Ok((test, self.change().ok_or(Stuck(None))??))
    }
}
