//! Blocks: where their statements start and end, and their value.

use sno_syntax::token::Kind;

use super::{Place, Read, Reader, Stuck, refuse, require};
use crate::bindings::{Local, ordered, place};
use crate::code::{Code, OPEN};
use crate::flow::{self, Flow, Sharing, Stmt};
use crate::habit;
use crate::words::Word;

impl Reader<'_> {
    /// What follows the `=` of a definition, or the `->`, `then` or `else` of a branch.
    pub(super) fn branch(&mut self) -> Read<Code> {
        let first = self.word();
        if first.starts_line {
            require(
                first.col > self.place.margin
                    || first.col == self.place.margin && self.previous().text != "=",
            )?;
            let params = if self.body_start.0 == first.start {
                self.body_start.1.clone()
            } else {
                Vec::new()
            };
            let stmts = self.statements(Some(first.col))?;
            return self.value_with(first, &stmts, &params);
        }
        let line_below = self
            .outer_words(self.at + 1)
            .map(|index| self.words[index])
            .find(|word| word.starts_line);
        let line_below = line_below.filter(|line| {
            line.col > first.indent.max(self.place.margin)
                && line.kind.starts_atom()
                && !line.is_any(&["then", "else", "in", "where", "with", "and"])
        });
        let is_aligned =
            line_below.is_some_and(|line| line.col == first.col) && self.previous().text != "=";
        let starts_binding = line_below.is_some()
            && !self.at_let()
            && self.definition_sign(self.at, false).is_some()
            && !self.survey.is_ocaml;
        if is_aligned || starts_binding {
            let stmts = self.statements(line_below.map(|line| line.col))?;
            return self.inner_value(first, &stmts);
        }
        let value = if self.at_keyword("return") || self.at_keyword("raise") {
            self.inline_block()?
        } else {
            self.sequence()?
        };
        let next = self.peek();
        if !next.starts_line || next.col <= first.indent || !self.at_binding() {
            return Ok(value);
        }
        let mut stmts = self.statements(Some(next.col))?;
        require(
            stmts
                .iter()
                .all(|stmt| matches!(stmt, Stmt::Bind(_) | Stmt::Line(_))),
        )?;
        let is_early = |stmt: &Stmt| matches!(stmt, Stmt::Bind(binding) if binding.names.iter().any(|name| self.survey.unbound.contains(name.as_str())));
        if stmts.iter().any(is_early)
            && let Some(locals) = ordered(stmts.clone())
        {
            self.note(habit::ORDER, next);
            stmts = locals.into_iter().flat_map(|local| local.stmts).collect();
        }
        stmts.push(Stmt::Value(value));
        self.inner_value(first, &stmts)
    }

    /// Expressions joined by `;`.
    pub(super) fn sequence(&mut self) -> Read<Code> {
        let first = self.word();
        let mut stmts = vec![Stmt::Value(self.expr()?)];
        while self.at_joining_semicolon() {
            self.bump();
            stmts.push(Stmt::Value(self.expr()?));
        }
        let mut code = self.lowered(first, &stmts, &[])?;
        if stmts.len() > 1
            && code.text.lines().count() == stmts.len()
            && !code.text.contains(['\\', '?'])
        {
            code = Code::new(code.text.replace('\n', "; "), OPEN);
        }
        Ok(code)
    }

    fn at_joining_semicolon(&self) -> bool {
        let next = self.ahead(1);
        let continues = next.kind != Kind::End
            && !next.kind.closes()
            && (!next.starts_line || next.col > self.place.margin);
        let starts_statement = || {
            next.is_any(&["const", "var", "return"])
                || self.definition_sign(self.at + 1, false).is_some()
        };
        self.peek().kind == Kind::SEMICOLON
            && !self.place.semicolon_ends
            && continues
            && !starts_statement()
    }

    /// Statements that start in the middle of a line, and are joined by `in` or `;`.
    pub(super) fn inline_block(&mut self) -> Read<Code> {
        let first = self.word();
        let stmts = self.statements(None)?;
        self.inner_value(first, &stmts)
    }

    /// The value of statements that stand inside an expression.
    pub(super) fn inner_value(&mut self, at: Word, stmts: &[Stmt]) -> Read<Code> {
        self.value_with(at, stmts, &[])
    }

    fn value_with(&mut self, at: Word, stmts: &[Stmt], params: &[String]) -> Read<Code> {
        // Haskell's `where`, without the word.
        if let [Stmt::Value(value), locals @ .., Stmt::Bind(last)] = stmts
            && locals
                .iter()
                .all(|stmt| matches!(stmt, Stmt::Bind(_) | Stmt::Line(_)))
            && last
                .names
                .iter()
                .any(|name| self.survey.unbound.contains(name.as_str()))
            && let Some(locals) = ordered(stmts[1..].to_vec())
        {
            self.note(habit::ORDER, at);
            return self.placed(at, &locals, value);
        }
        require(!matches!(stmts.last(), Some(Stmt::Bind(_)) | None))?;
        self.has_inner_return |= flow::returns(stmts);
        self.lowered(at, stmts, params)
    }

    /// `body`, with each of `locals` where it is needed.
    pub(super) fn placed(&self, at: Word, locals: &[Local], body: &Code) -> Read<Code> {
        place(&locals.iter().collect::<Vec<_>>(), body, &self.enclosing)
            .ok_or_else(|| refuse(habit::LAZY, at))
    }

    pub(super) fn lowered(&mut self, at: Word, stmts: &[Stmt], params: &[String]) -> Read<Code> {
        self.lowered_in(at, stmts, params, params)
    }

    /// `scope` holds the names that the statements may bind again. Among them are `params`, whose
    /// values something else holds too.
    pub(super) fn lowered_in(
        &mut self,
        at: Word,
        stmts: &[Stmt],
        params: &[String],
        scope: &[String],
    ) -> Read<Code> {
        let gives_own = |name: &str| self.gives_own(name);
        Sharing::check(stmts, scope, params, self.dialect, &gives_own)
            .ok_or_else(|| refuse(habit::SHARED_CHANGE, at))?;
        let (stmts, enclosing) = (with_whole_lines(stmts), self.enclosing.clone());
        let code = Flow {
            enclosing: &enclosing,
            failing: Vec::new(),
            fresh: &mut |stem| self.made_name(stem),
            depth: 0,
        }
        .lower(&stmts, scope);
        code.map_err(|habit| habit.map_or(Stuck(None), |habit| refuse(habit, at)))
    }

    /// The body of a loop, or a branch of an `if` statement.
    pub(super) fn inner_suite(&mut self) -> Read<Vec<Stmt>> {
        self.within(
            Place {
                in_suite: true,
                ..self.place
            },
            Self::suite,
        )
    }

    /// The body of a statement: after `:`, in braces, or one statement alone.
    pub(super) fn suite(&mut self) -> Read<Vec<Stmt>> {
        if self.word().text == "{" {
            return self.bracketed(Self::braced_statements);
        }
        let has_colon = self.eat(":");
        let first = self.word();
        require(has_colon || self.previous().is_any(&[")", "else", "do"]) || first.starts_line)?;
        require(!first.starts_line || first.col > self.previous().indent)?;
        let place = Place {
            awaits_colon: false,
            awaits_brace: false,
            in_test: false,
            ..self.place
        };
        self.within(place, |reader| match first.starts_line {
            true => reader.statements(Some(first.col)),
            false if has_colon => reader.statements(None),
            false => {
                let mut stmts = Vec::new();
                reader.within(
                    Place {
                        semicolon_ends: true,
                        ..place
                    },
                    |reader| reader.statement(&mut stmts),
                )?;
                reader.eat(";");
                Ok(stmts)
            }
        })
    }

    pub(super) fn braced_statements(&mut self) -> Read<Vec<Stmt>> {
        let first = self.word();
        self.place = Place {
            semicolon_ends: true,
            in_suite: true,
            ..Place::at_margin(-1)
        };
        let mut stmts = Vec::new();
        while !self.at_closer() {
            let (start, line) = (self.at, self.word());
            stmts.extend(self.statements(Some(if line.starts_line {
                line.col
            } else {
                first.col
            }))?);
            require(
                self.at > start
                    && (self.at_closer() || self.word().starts_line || self.previous().text == "}"),
            )?;
        }
        Ok(stmts)
    }

    /// Statements whose lines start at `column`. `in` and `;` also join one to the next.
    pub(super) fn statements(&mut self, mut column: Option<i64>) -> Read<Vec<Stmt>> {
        let outer = Place {
            in_test: false,
            awaits_brace: false,
            ..self.place
        };
        let mut stmts = Vec::new();
        loop {
            let margin = column.unwrap_or(outer.margin);
            let operator_margin = if column.is_some() {
                margin
                    .min(self.word().indent)
                    .min(outer.margin.saturating_add(1))
                    .max(0)
            } else {
                outer.operator_margin
            };
            let (count, had_return) = (stmts.len(), std::mem::take(&mut self.has_inner_return));
            let above = if self.word().starts_line {
                self.take_comments(self.word().start)
            } else {
                Vec::new()
            };
            self.item_start = self.at;
            let wants_more = self.within(
                Place {
                    margin,
                    operator_margin,
                    ..outer
                },
                |reader| reader.statement(&mut stmts),
            )?;
            let has_semicolon =
                !wants_more && (column.is_some() || !outer.semicolon_ends) && self.eat_semicolons();
            let next = self.word();
            let beside = if column.is_some() && next.starts_line {
                self.take_trailing_comments()
            } else {
                Vec::new()
            };
            stmts.splice(
                count..count,
                above.into_iter().chain(beside).map(Stmt::Line),
            );
            if next.starts_line
                && (wants_more || has_semicolon && column.is_none() && next.col > margin)
                && next.col >= outer.margin
            {
                column = Some(next.col);
            }
            let is_placed = if next.starts_line {
                Some(next.col) == column
            } else {
                wants_more || has_semicolon
            };
            let goes_on = is_placed && !self.at_block_end();
            let is_value = matches!(
                stmts.last(),
                Some(Stmt::Value(_) | Stmt::Return(_) | Stmt::If(..))
            );
            require(!self.has_inner_return || is_value && !goes_on)?;
            self.has_inner_return |= had_return;
            if !goes_on {
                return require(!wants_more).map(|()| stmts);
            }
        }
    }

    fn eat_semicolons(&mut self) -> bool {
        let word = self.word();
        let found = word.is_any(&[";", ";;"]) && !word.starts_line;
        if found && (self.ahead(1).starts_line || self.ahead(1).kind.closes()) {
            self.note(habit::SEMICOLON, word);
        }
        self.at += usize::from(found);
        found
    }

    /// Claims the comments up to the end of the line that was read last.
    fn take_trailing_comments(&mut self) -> Vec<String> {
        let end = self.previous().end;
        let next = self.comments.iter().find(|comment| comment.start >= end);
        let beside =
            next.filter(|comment| !comment.starts_line && comment.start < self.word().start);
        self.take_comments(beside.map_or(end, |comment| comment.start + 1))
    }

    fn at_block_end(&self) -> bool {
        let word = self.word();
        let ends = self.is_keyword(
            word,
            &["then", "else", "elif", "in", "with", "where", "done"],
        ) || self.at_further_let()
            || self.at_ocaml_ending();
        ends || word.kind.closes()
            || matches!(
                word.kind,
                Kind::End | Kind::COLON | Kind::Bar | Kind::Comma | Kind::When | Kind::StrMiddle
            )
    }
}

/// OCaml's `print_int n; print_newline ()` prints one line, as our `print n` does.
fn with_whole_lines(stmts: &[Stmt]) -> Vec<Stmt> {
    let mut joined: Vec<Stmt> = Vec::new();
    for stmt in stmts {
        let ends_line = matches!(stmt, Stmt::Value(value) if ["print_newline ()", "print \"\"", "print_string \"\\n\""].contains(&&*value.text));
        match joined.last_mut() {
            Some(Stmt::Value(earlier)) if ends_line && as_print(earlier).is_some() => {
                *earlier = as_print(earlier).unwrap_or_else(Code::unit)
            }
            _ => joined.push(stmt.clone()),
        }
    }
    joined
}

/// A call that prints without ending the line, as one that does.
pub(super) fn as_print(call: &Code) -> Option<Code> {
    let (function, argument) = call.text.split_once(' ')?;
    let prints = [
        "print_int",
        "print_string",
        "print_char",
        "print_float",
        "putStr",
    ]
    .contains(&function)
        && call.level > OPEN;
    prints.then(|| Code::new(format!("print {argument}"), call.level))
}
