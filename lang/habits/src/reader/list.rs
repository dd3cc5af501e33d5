//! Lists, ranges and comprehensions.

use std::rc::Rc;

use sno_syntax::ast::BinaryOp;
use sno_syntax::token::Kind;

use super::operator::cons_pattern;
use super::spelling::DISJUNCTION;
use super::{Place, Read, Reader, Stuck, refuse, require};
use crate::Dialect;
use crate::code::{APPLICATION, ATOM, Clause, Code, OPEN, Shape};
use crate::habit;
use crate::library::fill;
use crate::words::Word;

/// The uses of an endless list that need no laziness.
pub(super) fn endless(name: &str, args: &[Code]) -> Option<Code> {
    let ("take", [count, list]) = (name, args) else {
        return endless_zip(name, args);
    };
    let (function, rest) = list
        .text
        .strip_prefix('(')
        .and_then(|inside| inside.strip_suffix(')'))
        .unwrap_or(&list.text)
        .split_once(' ')?;
    let finite = [("iterate", "take_iterated"), ("repeat", "replicate")]
        .into_iter()
        .find(|names| names.0 == function)?
        .1;
    (list.level >= APPLICATION)
        .then(|| Code::new(format!("{finite} {} {rest}", count.at(ATOM)), APPLICATION))
}

/// `zip [1..] xs`
fn endless_zip(name: &str, args: &[Code]) -> Option<Code> {
    let start = |list: &Code| {
        Some(Code::atom(
            list.text.strip_prefix('[')?.strip_suffix("..]")?,
        ))
    };
    let positions = |from: Code, list: &Code| match from.text.as_str() {
        "0" => fill("[0..length $1 - 1]", std::slice::from_ref(list)),
        "1" => fill("[1..length $1]", std::slice::from_ref(list)),
        _ => fill("[#1..#1 + length $2 - 1]", &[from, list.clone()]),
    };
    let [left, right] = args else { return None };
    let pair = match (start(left), start(right)) {
        (Some(from), None) => [positions(from, right), right.clone()],
        (None, Some(from)) => [left.clone(), positions(from, left)],
        _ => return None,
    };
    (name == "zip").then(|| Code::call(name, &pair))
}

impl Reader<'_> {
    /// What stands between square brackets.
    pub(super) fn list(&mut self) -> Read<Code> {
        self.place.in_test = false;
        let marks: Vec<&str> = self
            .outer_words(self.at)
            .map(|index| self.words[index])
            .filter(|word| word.kind != Kind::Lower || self.is_keyword(*word, &["for"]))
            .map(|word| word.text)
            .collect();
        let has = |mark: &str| marks.contains(&mark);
        if has("for") {
            let element = self.expr()?;
            self.python_comprehension(element)
        } else if has("|") && (has("<-") || self.dialect != Dialect::Rust) {
            self.comprehension()
        } else if has("..") && !self.place.in_pattern {
            self.range()
        } else if has(",") && self.dialect == Dialect::OCaml {
            Err(refuse(habit::PAIR_OR_LIST, self.previous()))
        } else if has(",") || has(";") || has("...") {
            self.separated_list()
        } else {
            self.spaced_list()
        }
    }

    fn spaced_list(&mut self) -> Read<Code> {
        let (start, found) = (self.at, self.found.len());
        let is_operator = |index: usize| {
            let word = self.words[index];
            let is_sign = word.kind == Kind::MINUS
                && (word.spaced || index == start)
                && !self.word_at(index + 1).spaced;
            !(word.kind.starts_atom()
                || is_sign
                || word.kind == Kind::Dot
                || word.kind.is_reserved())
                || self.is_keyword(word, &["if", "fun", "lambda"])
        };
        if let Some(operator) = self.outer_words(start).find(|&index| is_operator(index)) {
            require(self.holds_one_expression())?;
            let element = self.expr()?;
            let is_cons = self.place.in_pattern && self.words[operator].kind == Kind::COLON;
            self.note(
                if is_cons {
                    habit::BARE_CONS
                } else {
                    habit::LIST_ELEMENT
                },
                self.words[operator],
            );

            return Ok(if is_cons {
                element
            } else {
                Code::list(&[element], false)
            });
        }
        let (mut elements, mut is_tall) = (Vec::new(), false);
        while !self.at_closer() {
            is_tall |= self.word().starts_line;
            let first = self.word();
            let element = self.element()?;
            if element.level < ATOM && first.kind.is_name() && self.found.len() == found {
                self.note(habit::CALL, first);
            }
            elements.push(element);
        }
        Ok(Code::list(&elements, is_tall))
    }

    /// Whether atoms side by side are all calls. In `[n - 1 n + 1]` they are two elements.
    fn holds_one_expression(&self) -> bool {
        let words: Vec<Word> = self
            .outer_words(self.at)
            .map(|index| self.words[index])
            .collect();
        let is_known = |word: &Word| {
            self.arity(word.text).is_some_and(|arity| arity > 0)
                || crate::is_foreign_function(word.text)
        };
        let is_one =
            |run: &[Word]| run.iter().skip(1).all(|word| !word.spaced) || is_known(&run[0]);
        let has_keyword = words
            .iter()
            .any(|word| word.is_any(&["if", "fun", "lambda", "\\", "case"]));
        has_keyword || words.split(|word| !word.kind.starts_atom()).all(is_one)
    }

    fn separated_list(&mut self) -> Read<Code> {
        let (mut parts, mut elements, mut is_tall) = (Vec::new(), Vec::new(), false);
        let mut separator = None;
        while !self.at_closer() {
            is_tall |= self.word().starts_line;
            if self.word().is_any(&["...", "*"]) {
                separator.get_or_insert(self.bump());
                self.descend()?;
                let spread = self.expr()?;
                if self.place.in_pattern {
                    self.count_parts(elements.len())?;
                    self.note(habit::BARE_CONS, self.previous());
                    return Ok(elements
                        .iter()
                        .rfold(spread, |tail, head| cons_pattern(head, &tail)));
                }
                parts.extend(
                    (!elements.is_empty())
                        .then(|| Code::list(&std::mem::take(&mut elements), false)),
                );
                parts.push(spread);
            } else {
                elements.push(self.within(
                    Place {
                        semicolon_ends: true,
                        ..self.place
                    },
                    |reader| reader.bare_lambda().unwrap_or_else(|| reader.expr()),
                )?);
            }
            if !self.at_closer() {
                is_tall |= self.word().starts_line;
                separator.get_or_insert(self.word());
                require(self.eat(",") || self.eat(";"))?;
            }
        }
        self.note(habit::LIST_SEPARATOR, separator.ok_or(Stuck(None))?);
        if let ([spread], []) = (&parts[..], &elements[..]) {
            return self.copy_of(spread).ok_or(Stuck(None));
        }
        parts.extend((!elements.is_empty()).then(|| Code::list(&elements, is_tall)));
        let joined = parts
            .into_iter()
            .rev()
            .reduce(|rest, first| Code::binary(BinaryOp::Concat, &first, &rest));
        joined.ok_or(Stuck(None))
    }

    fn range(&mut self) -> Read<Code> {
        let from = self.expr()?;
        let comma = self.word();
        let second = self.eat(",").then(|| self.expr()).transpose()?;
        let dots = self.word();
        self.expect("..")?;
        if self.at_closer() && second.is_none() {
            self.note(habit::RANGE, dots);
            return Ok(Code::atom(format!("[{}..]", from.at(ATOM))));
        }
        let to = self.expr()?;
        let Some(second) = second else {
            if from.text.starts_with('\'') && to.text.starts_with('\'') {
                self.note(habit::RANGE, dots);
                return Ok(fill("map chr [ord $1..ord $2]", &[from, to]));
            }
            return Ok(Code::atom(format!(
                "[{}..{}]",
                from.at(OPEN + 1),
                to.at(OPEN + 1)
            )));
        };
        self.note(habit::RANGE, comma);
        let step = match (from.text.parse::<i64>(), second.text.parse::<i64>()) {
            (Ok(from), Ok(second)) => second
                .checked_sub(from)
                .map(|step| Code::new(step.to_string(), if step < 0 { ATOM - 2 } else { ATOM })),
            _ if second.text == from.predecessor().text => Some(Code::new("-1", ATOM - 2)),
            _ => None,
        };
        Ok(
            match step.unwrap_or_else(|| Code::binary(BinaryOp::Sub, &second, &from)) {
                step if step.text == "-1" => fill("reverse [#2..#1]", &[from, to]),
                step => fill(
                    "[#1 + @ * #3 | @ <- [0..(#2 - #1 + #3) / #3 - 1]]",
                    &[from, to, step],
                ),
            },
        )
    }

    fn comprehension(&mut self) -> Read<Code> {
        let element = self.expr()?;
        self.expect("|")?;
        let mut is_first = true;
        let qualifiers =
            self.separated(|reader| reader.qualifier(std::mem::take(&mut is_first)))?;
        require(!self.place.in_pattern)?;
        Ok(comprehension(&element, &qualifiers))
    }

    fn qualifier(&mut self, is_first: bool) -> Read<String> {
        let first = self.word();
        if self.at_keyword("let") {
            self.note(habit::COMPREHENSION, first);
            self.bump();
            let pattern = self.pattern()?;
            self.expect("=")?;
            return Ok(format!(
                "{} <- {}",
                pattern.at(ATOM),
                Code::list(&[self.expr()?], false).text
            ));
        }
        let signs: &[&str] = if is_first {
            &["<-", "in", ","]
        } else {
            &["<-", ","]
        };
        let sign = self
            .outer_words(self.at)
            .map(|index| self.words[index])
            .find(|word| word.is_any(signs));
        let Some(sign) = sign.filter(|sign| sign.text != ",") else {
            if self.at_keyword("if") && self.first_ahead(&["then", ","]) != "then" {
                self.note(habit::COMPREHENSION, first);
                self.bump();
            }
            return Ok(self.expr()?.at(OPEN + 1));
        };
        if sign.text == "in" {
            self.note(habit::COMPREHENSION, sign);
        }
        let pattern = self.pattern()?;
        self.expect(sign.text)?;
        let list = self.expr()?;
        Ok(format!(
            "{} <- {}",
            pattern.at(ATOM),
            self.bare_range(list)?.at(OPEN + 1)
        ))
    }

    /// The `for` and `if` clauses after `element`.
    pub(super) fn python_comprehension(&mut self, element: Code) -> Read<Code> {
        self.note(habit::COMPREHENSION, self.word());
        let mut clauses: Vec<Clause> = Vec::new();
        loop {
            self.descend()?;
            if self.eat("for") {
                let pattern = self.loop_pattern()?;
                self.expect("in")?;
                clauses.push((
                    Some(pattern),
                    self.iterated(|reader| reader.operators(DISJUNCTION))?,
                ));
            } else if self.eat("if") {
                clauses.push((None, self.operators(DISJUNCTION)?));
            } else {
                break;
            }
        }
        let qualifier = |(pattern, code): &Clause| match pattern {
            Some(pattern) => format!("{} <- {}", pattern.at(ATOM), code.at(OPEN + 1)),
            None => code.at(OPEN + 1),
        };
        let qualifiers: Vec<String> = clauses.iter().map(qualifier).collect();
        let list = comprehension(&element, &qualifiers);
        Ok(list.shaped(Shape::Comprehension(Rc::new((element, clauses)))))
    }

    /// Patterns with commas between them, as after Python's `for`.
    pub(super) fn loop_pattern(&mut self) -> Read<Code> {
        let mut parts = vec![self.pattern()?];
        while self.eat(",") {
            parts.push(self.pattern()?);
        }
        Ok(Code::tuple(parts))
    }

    /// What a loop runs over: a list, a string or a range.
    pub(super) fn iterated(&mut self, read: impl Fn(&mut Self) -> Read<Code>) -> Read<Code> {
        let list = read(self)?;
        if list.is_string() {
            Ok(fill("str_split $1 \"\"", &[list]))
        } else {
            self.bare_range(list)
        }
    }

    /// `from..to` without brackets, if `from` starts one. Rust's lacks its end.
    pub(super) fn bare_range(&mut self, from: Code) -> Read<Code> {
        if !self.eat("..") {
            return Ok(from);
        }
        self.note(habit::RANGE, self.previous());
        let has_end = self.eat("=");
        let to = self.expr()?;
        let is_rust = self.dialect == Dialect::Rust || self.word().text == "{";
        Ok(fill(
            if is_rust && !has_end {
                "[#1..<2]"
            } else {
                "[#1..#2]"
            },
            &[from, to],
        ))
    }
}

/// Python's `any` or `all` of a generator, which computes no element after the one that decides.
pub(super) fn quantified(function: &str, element: &Code, clauses: &[Clause]) -> Code {
    clauses
        .iter()
        .rfold(element.clone(), |inner, (pattern, code)| match pattern {
            Some(pattern) => Code::call(
                function,
                &[Code::lambda(vec![pattern.clone()], inner), code.clone()],
            ),
            None if function == "any" => Code::binary(BinaryOp::And, code, &inner),
            None => Code::binary(
                BinaryOp::Or,
                &Code::call("not", std::slice::from_ref(code)),
                &inner,
            ),
        })
}

fn comprehension(element: &Code, qualifiers: &[String]) -> Code {
    Code::atom(format!(
        "[{} | {}]",
        element.at(OPEN + 1),
        qualifiers.join(", ")
    ))
}
