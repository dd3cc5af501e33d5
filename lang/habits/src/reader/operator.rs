//! Expressions with binary and prefix operators.

use sno_syntax::ast::BinaryOp::*;
use sno_syntax::token::Kind;

use super::spelling::{COMPARISON, LOOSEST, Meaning, Operator, POWER, PRODUCT, Rank, ours};
use super::{Found, Place, Read, Reader, refuse, require};
use crate::Dialect;
use crate::code::{Code, Shape, fresh_name};
use crate::habit;
use crate::library::fill;
use crate::words::Word;

impl<'a> Reader<'a> {
    /// An expression without `;`.
    pub(super) fn expr(&mut self) -> Read<Code> {
        self.within(self.place, |reader| {
            let first = reader.operators(0)?;
            reader.postfix_conditional(first)
        })
    }

    pub(super) fn operators(&mut self, loosest: Rank) -> Read<Code> {
        self.within(self.place, |reader| {
            let first = reader.word();
            let mut left = reader.operand()?;
            reader.check_growth(first, &left)?;
            let mut compared: Option<Code> = None;
            while let Some(mut op) = reader
                .continuing_operator(&left)
                .filter(|op| op.rank >= loosest)
            {
                let word = reader.take_operator(op);
                if let Meaning::Refused(habit) = op.meaning {
                    return Err(refuse(habit, word));
                }
                reader.descend()?;
                let right = reader.right_operand(op, &left)?;
                if op.meaning == Meaning::Ours(Pow) && word.text == "^" && right.is_string() {
                    op = ours(Concat, None);
                }
                let chains = matches!(
                    op.meaning,
                    Meaning::Ours(Less | LessEq | Greater | GreaterEq)
                );
                left = match compared.take().filter(|_| chains) {
                    Some(middle) => {
                        reader.note(habit::CHAIN, word);
                        Code::binary(
                            And,
                            &left,
                            &reader.combine(op, word, middle, right.clone())?,
                        )
                    }
                    None => reader.combine(op, word, left, right.clone())?,
                };
                compared = chains.then_some(right);
                reader.check_growth(first, &left)?;
            }
            Ok(left)
        })
    }

    fn take_operator(&mut self, op: Operator) -> Word<'a> {
        let word = self.word();
        self.at += op.length;
        if let Some(habit) = op.habit {
            self.note(habit, word);
        }
        word
    }

    fn right_operand(&mut self, op: Operator, left: &Code) -> Read<Code> {
        // With a space, as in `(1 + )`, the operand was more likely forgotten.
        if self.at_tight(")") && self.section.is_none() {
            self.note(habit::SECTION, self.previous());
            let name = fresh_name(std::slice::from_ref(left));
            return Ok(Code::name(self.section.insert(name).as_str()));
        }
        if self.word().starts_line && self.word().col >= self.place.margin {
            self.item_start = self.at;
        }
        match op.rank {
            LOOSEST => self.expr(),
            rank => self.operators(rank + u8::from(!op.groups_right)),
        }
    }

    /// `(+)`, or a section such as `(* 2)` that lacks its left side.
    pub(super) fn operator_function(&mut self) -> Option<Read<Code>> {
        let is_bare = self.ahead(1).kind == Kind::CloseParen;
        let op = self.operator(&Code::unit()).filter(|_| {
            is_bare
                || !self
                    .word()
                    .is_any(&["-", "in", "not", "is", "and", "or", "mod", "div", "="])
        })?;
        let word = self.take_operator(op);
        let differs = word.is_any(&["^", "//"]) && !self.survey.is_ocaml
            || word.text == "/" && self.dialect == Dialect::Haskell;
        if let (true, Meaning::Ours(op)) = (is_bare && !differs, op.meaning) {
            return Some(Ok(Code::atom(format!("({})", op.symbol()))));
        }
        self.note(habit::SECTION, word);
        let right = if is_bare {
            Ok(Code::name("y"))
        } else {
            self.operators(op.rank)
        };
        Some(right.and_then(|right| {
            let left = Code::name(fresh_name(std::slice::from_ref(&right)));
            let params = [left.clone()]
                .into_iter()
                .chain(is_bare.then(|| right.clone()))
                .collect();
            Ok(Code::lambda(params, self.combine(op, word, left, right)?))
        }))
    }

    fn continuing_operator(&self, left: &Code) -> Option<Operator<'a>> {
        let word = self.word();
        let by_layout = word.starts_line && self.place.margin >= 0;
        let is_sign = word.kind == Kind::MINUS && !self.ahead(1).spaced;
        let starts_item = by_layout
            && (word.col < self.place.operator_margin || is_sign || word.kind == Kind::COLON);
        let starts_item =
            starts_item || by_layout && word.kind == Kind::Lower && word.col <= self.place.margin;
        self.operator(left).filter(|_| !starts_item)
    }

    pub(super) fn combine(
        &mut self,
        op: Operator,
        word: Word,
        left: Code,
        right: Code,
    ) -> Read<Code> {
        Ok(match op.meaning {
            Meaning::Ours(Cons) if self.place.in_pattern => cons_pattern(&left, &right),
            Meaning::Ours(Pow) if word.text == "^" && !self.is_plain_power(&left, &right) => {
                return Err(refuse(habit::CARET, word));
            }
            Meaning::Ours(op) => self.computed(op, word, left, right)?,
            Meaning::Refused(habit) => return Err(refuse(habit, word)),
            Meaning::Flipped(op) => Code::binary(op, &right, &left),
            Meaning::Apply => self.apply(left, vec![right])?,
            Meaning::Template(template) => fill(template, &[left, right]),
            Meaning::Row(name) => self.row(name, &[left, right])?,
            Meaning::Function(name) => self.apply(Code::name(name), vec![left, right])?,
            Meaning::Member { is_negated } => {
                let test = match right.as_name() {
                    Some(name) if self.is_map(name) => fill("has_key $1 $2", &[left, right]),
                    _ if right.is_string() => fill("str_contains $2 (show $1)", &[left, right]),
                    _ => self.row("in", &[left, right])?,
                };
                if is_negated {
                    Code::call("not", &[test])
                } else {
                    test
                }
            }
        })
    }

    /// What follows a `-`, which in each language reaches to another operator.
    fn negated(&mut self) -> Read<Code> {
        let sign = self.bump();
        let is_backticked = |index: usize| self.words[index].text.starts_with('`');
        let loosest = match self.dialect {
            _ if self
                .outer_words(self.at)
                .take_while(|&index| !self.words[index].starts_line)
                .any(is_backticked) =>
            {
                PRODUCT
            }
            Dialect::Haskell => POWER,
            Dialect::Synoema if self.ahead(1).text == "^" => POWER,
            _ => Rank::MAX,
        };
        let operand = self.operators(loosest)?;
        if operand.level == Pow.precedence()
            || self.word().text == "**" && self.dialect == Dialect::OCaml
        {
            self.note(habit::SIGNED_POWER, sign);
        } else if self.word().text == "**" {
            self.doubt = Some(Found {
                habit: habit::SIGNED_POWER,
                start: sign.start,
                end: sign.end,
            });
        }
        Ok(Code::negate(&operand))
    }

    fn operand(&mut self) -> Read<Code> {
        let word = self.peek();
        if let Some(open_ended) = self.open_ended() {
            return open_ended;
        }
        let has_python_not = self.reads_python() || self.place.in_test && self.place.awaits_colon;
        match word.text {
            "-" => self.negated(),
            "!" => {
                self.bump();
                self.note(habit::BANG, word);
                require(!self.survey.is_ocaml)?;
                Ok(Code::call("not", &[self.operators(Rank::MAX)?]))
            }
            "not" if has_python_not && self.ahead(1).kind != Kind::Comma => {
                self.bump();
                Ok(Code::call("not", &[self.operators(COMPARISON)?]))
            }
            "spawn" => {
                self.bump();
                Ok(Code::call("spawn", &[self.operators(Rank::MAX)?]))
            }
            "&" | "*" if !self.ahead(1).spaced && self.survey.words.contains("fn") => {
                self.bump();
                self.note(habit::OPERATOR, word);
                self.operators(Rank::MAX)
            }
            _ => self.application(),
        }
    }

    /// A pattern, perhaps with OCaml's `as name` after it.
    pub(super) fn aliased_pattern(&mut self) -> Read<Code> {
        let pattern = self.operators(0)?;
        if !self.eat("as") {
            return Ok(pattern);
        }
        let name = self.expect_kind(Kind::Lower)?;
        Ok(self.alias(name, pattern))
    }

    /// A whole pattern, where it needs no parentheses.
    pub(super) fn pattern(&mut self) -> Read<Code> {
        self.pattern_by(|reader| {
            reader.within(
                Place {
                    awaits_in: true,
                    ..reader.place
                },
                Self::aliased_pattern,
            )
        })
    }
}

pub(super) fn cons_pattern(head: &Code, tail: &Code) -> Code {
    Code::atom(format!("({}:{})", head.text, tail.enclosed())).shaped(Shape::Cons)
}
