//! What each spelling of a binary operator means, and how tightly it binds.

use sno_syntax::ast::BinaryOp::{self, *};
use sno_syntax::token::Kind;

use super::Reader;
use crate::code::Code;
use crate::habit::{self, Habit};

/// Twice our precedence, which leaves room for other languages' operators in between.
pub(super) type Rank = u8;
pub(super) const LOOSEST: Rank = 3;
pub(super) const DISJUNCTION: Rank = 6;
pub(super) const COMPARISON: Rank = 10;
const MEMBERSHIP: Rank = 12;
const PRODUCT: Rank = 20;
pub(super) const POWER: Rank = 22;
const TIGHTEST: Rank = 24;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Meaning<'a> {
    Ours(BinaryOp),
    /// Ours, with the sides exchanged.
    Flipped(BinaryOp),
    Apply,
    Template(&'static str),
    Function(&'a str),
    Member {
        is_negated: bool,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Operator<'a> {
    pub meaning: Meaning<'a>,
    pub rank: Rank,
    pub groups_right: bool,
    pub habit: Option<&'static Habit>,
    /// How many words spell it.
    pub length: usize,
}

pub(super) fn ours(op: BinaryOp, habit: Option<&'static Habit>) -> Operator<'static> {
    Operator {
        meaning: Meaning::Ours(op),
        rank: 2 * op.precedence(),
        groups_right: op.groups_right(),
        habit,
        length: 1,
    }
}

fn theirs<'a>(meaning: Meaning<'a>, rank: Rank, habit: &'static Habit) -> Operator<'a> {
    Operator {
        meaning,
        rank,
        groups_right: rank == LOOSEST,
        habit: Some(habit),
        length: 1,
    }
}

impl<'a> Reader<'a> {
    /// Whether the next word is an operator that is spelt as a name.
    pub(super) fn at_operator_word(&self) -> bool {
        self.operator(&Code::unit()).is_some()
    }

    pub(super) fn operator(&self, left: &Code) -> Option<Operator<'a>> {
        let (word, next, place) = (self.word(), self.ahead(1), self.place);
        let foreign = |op| Some(ours(op, Some(habit::OPERATOR)));
        let template =
            |template, rank| Some(theirs(Meaning::Template(template), rank, habit::OPERATOR));
        let has_operand = next.kind.starts_atom() || next.is_any(&["-", "!"]);
        let is_word = has_operand && !self.survey.plain.contains(word.text);
        let is_python = self.survey.is_python;
        match (word.kind, word.text) {
            (Kind::COLON, _) if place.awaits_colon => None,
            (Kind::Op(Seq), _) => None,
            (Kind::Op(Compose), _) if is_python => template("shift_right $1 $2", PRODUCT - 3),
            (Kind::Op(op), _) => Some(ours(op, None)),
            (_, "::") if !self.is_type_name(next) => Some(ours(Cons, Some(habit::CONS))),
            _ if place.in_pattern => None,
            (Kind::Equals, _) if place.in_test || self.survey.is_ocaml => {
                Some(ours(Eq, Some(habit::EQUALS)))
            }
            (Kind::Dot, _) if word.spaced && next.spaced => {
                Some(theirs(Meaning::Flipped(Compose), TIGHTEST, habit::COMPOSE))
            }
            (_, "<<") if is_python => template("shift_left $1 $2", PRODUCT - 3),
            (_, "<<") if next.kind != Kind::Int && left.text.parse::<i64>().is_err() => {
                Some(theirs(Meaning::Flipped(Compose), TIGHTEST, habit::COMPOSE))
            }
            (_, "$" | "@@" | "<|") => Some(theirs(Meaning::Apply, LOOSEST, habit::DOLLAR)),
            (_, "<$>") => template("map $1 $2", COMPARISON + 1),
            (_, "!!") => Some(theirs(Meaning::Function("[]"), TIGHTEST, habit::OPERATOR)),
            (_, "//") => foreign(Div),
            (_, "@") => foreign(Concat),
            (_, "<>") if self.survey.is_ocaml || place.in_test => foreign(NotEq),
            (_, "<>") => foreign(Concat),
            (_, "^") if self.survey.is_ocaml || left.is_string() => foreign(Concat),
            (_, "^") if !is_python => foreign(Pow),
            (_, "&") if is_python => template("bit_and $1 $2", PRODUCT - 5),
            (Kind::Mod, _) if has_operand => Some(ours(Rem, Some(habit::INFIX))),
            (Kind::Foreign, text) if text.starts_with('`') => {
                Some(self.backticked(text.trim_matches('`')))
            }
            (_, "and") if is_word && !self.at_further_let() && !self.after_application_sign() => {
                Some(ours(And, Some(habit::LOGIC_WORD)))
            }
            (_, "or") if is_word && !self.after_application_sign() => {
                Some(ours(Or, Some(habit::LOGIC_WORD)))
            }
            (_, "in") if is_word && !place.awaits_in => Some(theirs(
                Meaning::Member { is_negated: false },
                MEMBERSHIP,
                habit::MEMBERSHIP,
            )),
            (_, "not") if self.is_keyword(next, &["in"]) => Some(Operator {
                length: 2,
                ..theirs(
                    Meaning::Member { is_negated: true },
                    MEMBERSHIP,
                    habit::MEMBERSHIP,
                )
            }),
            (_, "is") if is_word && next.text == "not" => Some(Operator {
                length: 2,
                ..ours(NotEq, Some(habit::EQUALS))
            }),
            (_, "is") if is_word && next.is_any(&["None", "True", "False"]) => {
                Some(ours(Eq, Some(habit::EQUALS)))
            }
            _ => None,
        }
    }

    /// In `print $ and xs`, `and` is Haskell's function.
    fn after_application_sign(&self) -> bool {
        !self.previous().kind.ends_atom()
    }

    fn backticked(&self, name: &'a str) -> Operator<'a> {
        let rank = match name {
            "mod" | "rem" | "div" | "quot" => PRODUCT,
            "elem" | "notElem" => MEMBERSHIP,
            _ => POWER + 1,
        };
        theirs(Meaning::Function(name), rank, habit::INFIX)
    }
}
