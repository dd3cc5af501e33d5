//! Arithmetic, with the meaning that it has in the writer's language.

use sno_syntax::ast::BinaryOp::{self, *};
use sno_syntax::token::Kind;

use super::{Read, Reader, refuse};
use crate::Dialect;
use crate::code::{ATOM, Code, Shape, words};
use crate::habit;
use crate::library::{fill, foreign_function};
use crate::words::Word;

impl Reader<'_> {
    /// `left op right`, for an operator that we have too.
    pub(super) fn computed(
        &mut self,
        op: BinaryOp,
        word: Word,
        left: Code,
        right: Code,
    ) -> Read<Code> {
        let is_list = |side: &Code| side.level == ATOM && side.text.starts_with('[');
        let is_sequence = |side: &Code| is_list(side) || side.is_string();
        let op = match op {
            Rem if left.is_string() => return self.percent_format(word, &left, right),
            Mul if left.is_string() => {
                return self.row(".repeat", &[left, right]);
            }
            Mul if is_list(&left) => return Ok(fill("concat (replicate $2 $1)", &[left, right])),
            Div if word.text == "//" => return self.foreign("div", &[left, right]),
            Div if self.dialect == Dialect::Haskell => {
                return Ok(self.haskell_quotient(word, left, right));
            }
            Add if is_sequence(&left)
                || is_sequence(&right)
                || left.level == Concat.precedence() =>
            {
                Concat
            }
            _ => op,
        };
        let gap = if word.starts_line && op != Cons {
            "\n  "
        } else {
            " "
        };
        // Whether a remainder is zero does not depend on its sign.
        if let (Eq | NotEq, Shape::Modulo(sides), "0") = (op, &left.shape, &*right.text) {
            return Ok(Code::joined(
                op,
                &Code::binary(Rem, &sides[0], &sides[1]),
                gap,
                &right,
            ));
        }
        Ok(Code::joined(op, &left, gap, &right))
    }

    fn foreign(&self, name: &str, args: &[Code]) -> Read<Code> {
        foreign_function(name, args, &|name| self.clash(name))
            .ok_or_else(|| refuse(habit::SHADOWING, self.previous()))
    }

    /// Haskell's `/` is never on Ints, and its literals are fractions where they meet it.
    fn haskell_quotient(&mut self, word: Word, left: Code, right: Code) -> Code {
        let signature = self.survey.signatures.get(self.words[self.first].text);
        let is_typed = signature.is_some_and(|ty| {
            ty.iter().any(|word| word.text == "->")
                && ty.iter().all(|word| word.kind != Kind::Lower)
        });
        let is_settled = |side: &Code| {
            // Haskell would not divide a length, so there our `/` is meant.
            side.is_plainly_float()
                || side.calls(&["length"])
                || is_typed && words(&side.text).any(|name| !self.survey.numerals.contains(name))
        };
        if is_settled(&left) || is_settled(&right) {
            return Code::binary(Div, &left, &right);
        }
        self.note(habit::DIVISION, word);
        let is_literal = |side: &Code| side.text.parse::<i64>().is_ok();
        let has_literal = is_literal(&left) || is_literal(&right);
        let [left, right] = [left, right].map(|side| match is_literal(&side) || !has_literal {
            true => side.floated(),
            false => side,
        });
        Code::binary(Div, &left, &right)
    }

    /// A library function of ours that rounds otherwise, or to another type, in the writer's language.
    pub(super) fn rounding(&mut self, name: &str, args: &[Code]) -> Option<Read<Code>> {
        if self.dialect != Dialect::Haskell || !self.survey.is_free(name) {
            return None;
        }
        let theirs = match name {
            "round" => "round:even",
            "floor" => "math.floor",
            _ => return None,
        };
        self.note(habit::ROUNDING, self.previous());
        Some(self.foreign(theirs, args))
    }

    /// Whether `^`, in a program of no known language, is plainly a power. It may be an exclusive or.
    pub(super) fn is_plain_power(&self, left: &Code, right: &Code) -> bool {
        self.dialect == Dialect::Haskell
            || left.is_plainly_float()
            || right.is_plainly_float()
            || ["2", "10"].contains(&&*left.text)
                && right.as_int().is_none_or(|count| count > 7 || count == 2)
            || ["2", "3"].contains(&&*right.text) && left.as_int().is_none()
    }
}
