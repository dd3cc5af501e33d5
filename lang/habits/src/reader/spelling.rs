//! What each spelling of a binary operator means, and how tightly it binds.

use sno_syntax::ast::BinaryOp::{self, *};
use sno_syntax::token::Kind;

use super::Reader;
use crate::Dialect;
use crate::code::Code;
use crate::habit::{self, Habit};

/// Four times our precedence, which leaves room for other languages' operators in between.
pub(super) type Rank = u8;
pub(super) const LOOSEST: Rank = 6;
pub(super) const DISJUNCTION: Rank = 12;
pub(super) const COMPARISON: Rank = 20;
const MEMBERSHIP: Rank = 24;
const SHIFT: Rank = 34;
pub(super) const PRODUCT: Rank = 40;
pub(super) const POWER: Rank = 44;
const TIGHTEST: Rank = 48;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Meaning<'a> {
    Ours(BinaryOp),
    /// Ours, with the sides exchanged.
    Flipped(BinaryOp),
    Apply,
    Template(&'static str),
    Function(&'a str),
    /// A row of the table of calls.
    Row(&'static str),
    /// It has no exact translation.
    Refused(&'static Habit),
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
        rank: 4 * op.precedence(),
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
        let refused = |habit| Some(theirs(Meaning::Refused(habit), PRODUCT, habit));
        if let Some(bits) = self.bit_operator(word.written) {
            let draws = word.kind == Kind::Bar && self.first_ahead(&["<-"]) == "<-";
            return Some(bits).filter(|_| !place.in_pattern && !draws);
        }
        match (word.kind, word.text) {
            (Kind::COLON, _) if place.awaits_colon => None,
            (Kind::Op(Seq), _) => None,
            (Kind::Op(Concat), _) if self.dialect == Dialect::Rust && !word.spaced => {
                refused(habit::STEP)
            }
            (Kind::Op(NotEq), "/=") => Some(ours(NotEq, Some(habit::NOT_EQUAL))),
            (Kind::Op(op), _) => Some(ours(op, None)),
            (_, "::") if !self.is_type_name(next) => Some(ours(Cons, Some(habit::CONS))),
            _ if place.in_pattern => None,
            (Kind::Equals, _) if place.in_test || self.survey.is_ocaml => {
                Some(ours(Eq, Some(habit::EQUALS)))
            }
            (Kind::Dot, _) if word.spaced && next.spaced => {
                Some(theirs(Meaning::Flipped(Compose), TIGHTEST, habit::COMPOSE))
            }
            (_, "<<") if next.kind != Kind::Int && left.text.parse::<i64>().is_err() => {
                Some(theirs(Meaning::Flipped(Compose), TIGHTEST, habit::COMPOSE))
            }
            (_, "$" | "@@" | "<|") => Some(theirs(Meaning::Apply, LOOSEST, habit::DOLLAR)),
            (_, "<$>") => template("map $1 $2", COMPARISON + 2),
            (_, "!!") => Some(theirs(Meaning::Row("[]"), TIGHTEST, habit::OPERATOR)),
            (_, "//") if self.dialect == Dialect::Rust => refused(habit::SLASHES),
            (_, "//") => foreign(Div),
            (_, "@") => foreign(Concat),
            (_, "<>") if self.survey.is_ocaml || place.in_test => foreign(NotEq),
            (_, "<>") => foreign(Concat),
            (_, "^") if self.survey.is_ocaml || left.is_string() => foreign(Concat),
            (_, "^") => foreign(Pow),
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
            (_, "is")
                if is_word
                    && !self
                        .ahead(1 + usize::from(next.text == "not"))
                        .is_any(&["None", "True", "False"]) =>
            {
                (next.text == "not").then(|| refused(habit::IDENTITY))?
            }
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

    /// The operator on bits that `text` spells in the writer's language.
    pub(super) fn bit_operator(&self, text: &str) -> Option<Operator<'a>> {
        let (row, rank) = match (self.dialect, text) {
            (Dialect::Rust, "|") => ("|", MEMBERSHIP + 1),
            (Dialect::Rust, "^") => ("^", MEMBERSHIP + 2),
            (Dialect::Rust, "&") => ("&", MEMBERSHIP + 3),
            (Dialect::Rust, ">>") => (">>", SHIFT),
            // Which bits are lost depends on the type.
            (Dialect::Rust, "<<") => {
                return Some(theirs(Meaning::Refused(habit::BITS), SHIFT, habit::BITS));
            }
            _ => return None,
        };
        Some(theirs(Meaning::Row(row), rank, habit::BITS))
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
