//! Bindings and equations, with guards and `where`.

use sno_syntax::token::Kind;

use super::matching::no_guard_holds;
use super::{Place, Read, Reader, names_in, refuse, require};
use crate::Dialect;
use crate::bindings::ordered;
use crate::code::{APPLICATION, Code, Shape};
use crate::flow::{Binding, Effect, Stmt, takes_everything};
use crate::habit;
use crate::inspect::Inspected;
use crate::words::{Word, step_over};

impl Reader<'_> {
    /// The index of the `=` or `<-`, if a definition starts at `start`. With `allows_guards`, it
    /// may be that of a guard's `|`.
    pub(super) fn definition_sign(&self, start: usize, allows_guards: bool) -> Option<usize> {
        let first = self.word_at(start);
        let mut is_annotated = false;
        for index in self.outer_words(start) {
            let word = self.words[index];
            match word.text {
                _ if index == start && !word.kind.starts_atom() => return None,
                "|" => return (allows_guards && first.kind == Kind::Lower).then_some(index),
                _ if word.starts_line && index > start => return None,
                "=" | "<-" | ":=" => return Some(index),
                _ if self.is_keyword(
                    word,
                    &[
                        "if", "match", "case", "fun", "lambda", "return", "let", "not", "in",
                        "and", "or", "do", "where", "then", "else", "for",
                    ],
                ) =>
                {
                    return None;
                }
                ":" | "::" => is_annotated |= self.is_type_at(index + 1),
                "," if first.starts_line && self.place.margin >= 0 => {}
                "@" if !word.spaced => {}
                "-" if self.word_at(index + 1).kind.is_literal() => {}
                _ if is_annotated && word.is_any(&["->", "<", ">", ">>", "*", "&", ","]) => {}
                _ if word.kind.starts_atom() && word.kind != Kind::StrOpen => {}
                _ => return None,
            }
        }
        None
    }

    pub(super) fn at_binding(&self) -> bool {
        self.definition_sign(self.at, false).is_some() && !self.survey.is_ocaml
            || self.at_local_signature()
    }

    /// Tells `x : Int` from the cons `x : rest` by the binding that follows it.
    pub(super) fn at_local_signature(&self) -> bool {
        let name = self.word();
        let mut below = self
            .outer_words(self.at + 1)
            .map(|index| self.words[index])
            .filter(|word| word.starts_line && word.col <= name.col);
        let is_signature = name.kind == Kind::Lower
            && self.ahead(1).is_any(&[":", "::"])
            && self.definition_sign(self.at, false).is_none();
        is_signature
            && below
                .next()
                .is_some_and(|line| line.text == name.text && line.col == name.col)
    }

    /// Definitions that all start in the column of the next word.
    pub(super) fn local_definitions(&mut self) -> Read<Vec<Stmt>> {
        let column = self.word().col;
        let mut stmts = Vec::new();
        loop {
            self.count_parts(1)?;
            stmts.extend(
                self.take_comments(self.word().start)
                    .into_iter()
                    .map(Stmt::Line),
            );
            self.item_start = self.at;
            let place = Place {
                margin: column,
                operator_margin: column + 1,
                ..self.place
            };
            stmts.push(
                self.within(place, |reader| match reader.at_local_signature() {
                    true => reader.signature().map(Stmt::Line),
                    false => reader.binding(Effect::Declares).map(Stmt::Bind),
                })?,
            );
            let is_joined =
                self.word().text == ";" && self.definition_sign(self.at + 1, true).is_some();
            self.at += usize::from(is_joined);
            let is_aligned = self.word().starts_line
                && self.word().col == column
                && !self.word().is_any(&["in", "where"]);
            if !is_joined && !is_aligned {
                return Ok(stmts);
            }
        }
    }

    /// `pattern = value`, `pattern <- value` or `name parameters = body`.
    pub(super) fn binding(&mut self, mut effect: Effect) -> Read<Binding> {
        let (first, next) = (self.word(), self.ahead(1));
        let is_name = first.kind == Kind::Lower || self.survey.constants.contains(first.text);
        let is_pattern = !is_name
            || next.text == ","
            || next.is_any(&[":", "::"]) && !self.is_type_at(self.at + 2);
        if effect == Effect::Sets
            && next.text == "["
            && !next.spaced
            && self.dialect == Dialect::Rust
        {
            return Err(refuse(habit::ELEMENT_CHANGE, first));
        }
        let (target, mut params) = match is_pattern {
            true => (self.loop_pattern()?, Vec::new()),
            false => (self.name(), self.head_parameters(first.text)?),
        };
        if first.kind == Kind::Upper && is_name {
            self.note(habit::CONSTANT, first);
        }
        if next.text == "," {
            self.note(habit::BARE_TUPLE, next);
        }
        let annotation = self
            .word()
            .is_any(&[":", "::"])
            .then(|| self.annotation())
            .transpose()?;
        let sign = self.word();
        let (found, aliases) = (self.found.len(), std::mem::take(&mut self.aliases));
        self.body_start = (
            self.ahead(1).start,
            params.iter().flat_map(names_in).collect(),
        );
        let mut value = match params.is_empty() {
            true => self.right_side(first.text)?,
            false => self.named_body(first.text, |reader| reader.right_side(first.text))?,
        };
        if self.is_endless(first, &params, &value) {
            return Err(refuse(habit::ENDLESS, first));
        }
        value = Code::block(aliases, value);
        let recurses = params.is_empty()
            && matches!(value.shape, Shape::Lambda(_))
            && self.survey.unbound.contains(first.text)
            && value.mentions(first.text);
        if recurses {
            self.note(habit::RECURSIVE_LAMBDA, first);
        }
        let is_foreign_lambda = recurses
            || self
                .found
                .get(found)
                .is_some_and(|found| [habit::LAMBDA, habit::MATCH].contains(&found.habit));
        if let (Shape::Lambda(lambda), true) = (
            value.shape.clone(),
            !is_pattern && sign.text == "=" && is_foreign_lambda,
        ) {
            params.extend(lambda.0.iter().cloned());
            value = lambda.1.clone();
        }
        if target.text == "main" && params.pop_if(|param| param.text == "()").is_some() {
            self.note(habit::MAIN_UNIT, next);
        }
        if annotation.is_some_and(|ty| ty.text == "Float") && value.text.parse::<i64>().is_ok() {
            value.text += ".0";
        }
        let names = names_in(&target);
        self.define(&names, &params);
        let is_declared = self.place.semicolon_ends && self.survey.declared.contains(first.text);
        if effect == Effect::Sets && is_declared {
            effect = Effect::Changes;
        }
        let head = Code::apply(&Code::atom(target.at(APPLICATION)), &params).text;
        Ok(Binding {
            head: format!("{head} {}", if sign.text == "<-" { "<-" } else { "=" }),
            names,
            value,
            effect,
        })
    }

    /// Whether Haskell's function makes an endless list, as `from n = n : from (n + 1)` does.
    fn is_endless(&self, name: Word, params: &[Code], body: &Code) -> bool {
        let is_whole = !params.is_empty() && takes_everything(&crate::code::atoms(params));
        let is_first = || {
            !self.all_words[..self.first].windows(2).any(|two| {
                two[0].text == name.text && two[0].starts_line && two[1].kind.starts_atom()
            })
        };
        self.dialect == Dialect::Haskell
            && is_whole
            && name.col == 0
            && matches!(body.shape, Shape::Cons)
            && Inspected::of(body).is_some_and(|body| body.demanded().contains(name.text))
            && is_first()
    }

    /// `name(a, b)` is read as two parameters, unless the function is somewhere handed pairs.
    fn head_parameters(&mut self, name: &str) -> Read<Vec<Code>> {
        if !self.at_tight("(") {
            return self.parameters();
        }
        let open = self.word();
        let has_comma = self
            .outer_words(self.at + 1)
            .any(|index| self.words[index].text == ",");
        let is_annotated = self
            .outer_words(self.at + 1)
            .any(|index| self.words[index].text == ":" && self.is_type_at(index + 1));
        let is_whole = self
            .word_at(step_over(self.words, self.at))
            .is_any(&["=", "|", ":"]);
        if !(is_whole && (has_comma && !self.survey.handed_pairs.contains(name) || is_annotated)) {
            return self.parameters();
        }
        self.note(habit::CALL, open);
        self.bracketed(|reader| reader.separated(|reader| reader.pattern_by(Self::enclosed_expr)))
    }

    pub(super) fn define(&mut self, names: &[String], params: &[Code]) {
        self.defined.names.extend(names.iter().cloned());
        if let ([name], [_, ..]) = (names, params) {
            self.defined.arities.insert(name.clone(), params.len());
        }
    }

    /// From the `=` or the first guard of `name` on.
    pub(super) fn right_side(&mut self, name: &str) -> Read<Code> {
        let sign = self.word();
        let body = if sign.kind == Kind::Bar {
            self.guards(name)?
        } else {
            if sign.text == ":=" {
                require(!self.survey.is_ocaml)?;
                self.note(habit::LET, sign);
            }
            require(self.bump().is_any(&["=", "<-", ":="]))?;
            self.value()?
        };
        let word = self.word();
        if !self.is_keyword(word, &["where"]) || word.starts_line && word.col < self.place.margin {
            return Ok(body);
        }
        self.note(habit::WHERE, word);
        self.bump();
        let locals =
            ordered(self.local_definitions()?).ok_or_else(|| refuse(habit::MUTUAL, word))?;
        self.placed(word, &locals, &body)
    }

    fn value(&mut self) -> Read<Code> {
        let first = self.word();
        if self.at_brace_block()
            && self
                .outer_words(self.at + 1)
                .any(|index| self.words[index].is_any(&["return", "let", "const", "if"]))
        {
            let body = self.suite()?;
            return self.inner_value(first, &body);
        }
        let mut parts = vec![self.bare_lambda().unwrap_or_else(|| self.branch())?];
        while self.place.margin >= 0 && self.eat(",") {
            self.note(habit::BARE_TUPLE, self.previous());
            parts.push(self.expr()?);
        }
        Ok(Code::tuple(parts))
    }

    fn guards(&mut self, name: &str) -> Read<Code> {
        let bar = self.word();
        let mut guards = Vec::new();
        while self.peek().kind == Kind::Bar || self.at_continuation("|") && self.place.margin == 0 {
            self.bump();
            self.descend()?;
            let mut test = self.expr()?;
            while self.eat(",") {
                self.descend()?;
                test = Code::binary(sno_syntax::ast::BinaryOp::And, &test, &self.expr()?);
            }
            require(self.eat("=") || self.eat("->"))?;
            guards.push((test, self.branch()?));
        }
        require(!guards.is_empty())?;
        self.note(habit::GUARDS, bar);
        let otherwise = guards.pop_if(|(test, _)| ["true", "otherwise"].contains(&&*test.text));
        let below = self
            .all_words
            .iter()
            .skip(self.at)
            .find(|word| word.starts_line && word.col <= self.place.margin);
        if otherwise.is_none() && below.is_some_and(|line| line.text == name) {
            return Err(refuse(habit::FALL_THROUGH, bar));
        }
        let last = otherwise.map_or_else(no_guard_holds, |(_, result)| result);
        Ok(guards
            .into_iter()
            .rfold(last, |no, (test, yes)| Code::conditional(test, yes, no)))
    }
}
