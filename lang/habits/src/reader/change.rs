//! Statements that change a variable or its value, read as a new binding of the name.

use sno_syntax::ast::BinaryOp::*;
use sno_syntax::token::Kind;

use super::spelling::{Operator, ours};
use super::{Read, Reader, refuse};
use crate::Dialect;
use crate::code::Code;
use crate::flow::{Binding, Effect, Stmt};
use crate::habit;
use crate::library::fill;
use crate::words::{Word, step_over};

/// `=`, `+=` and their like, `++` or `--`.
#[derive(Clone, Copy)]
struct Assignment<'a> {
    /// What combines the old value with the right side.
    op: Option<Operator<'a>>,
    /// How many words spell it.
    length: usize,
    /// The right side is 1, and is not written.
    is_step: bool,
}

impl<'a> Reader<'a> {
    /// `n += 1`, `n++`, `xs.append(x)` or `counts[key] = n`, if one starts here.
    pub(super) fn change(&mut self) -> Option<Read<Stmt>> {
        let (target, mark, third) = (self.word(), self.ahead(1), self.ahead(2));
        if target.is_any(&["++", "--"])
            && self.is_variable(mark)
            && !mark.spaced
            && self.ends_statement(self.at + 2)
        {
            return Some(self.prefix_step());
        }
        if !self.is_variable(target) || mark.starts_line {
            return None;
        }
        let is_method = mark.text == "."
            && self.ahead(3).text == "("
            && !self.survey.labels.contains(third.text);
        let after_call = self.word_at(step_over(self.words, self.at + 3));
        let name = self.variable(target);
        let (effect, value) = if is_method
            && third.is_any(&["append", "push", "extend", "sort", "reverse"])
            && (after_call.starts_line && after_call.text != "." || after_call.is_any(&[";", "}"]))
        {
            // Where a block's last expression is its value, this may be that.
            let is_last = after_call.col < target.col || after_call.text == "}";
            if is_last
                && !self.reads_python()
                && self.dialect != Dialect::Rust
                && third.is_any(&["sort", "reverse"])
            {
                return None;
            }
            (Effect::Mutates, self.changing_method(name.clone()))
        } else if mark.is_any(&["[", "."]) && !mark.spaced {
            (Effect::Mutates, self.changed_entry(name.clone())?)
        } else {
            let assignment = self
                .assignment_at(self.at + 1)
                .filter(|found| found.op.is_some())?;
            self.bump();
            let effect = match mark.text {
                // Python's `+=` extends a list in place.
                "+=" if self.reads_python() && third.text == "[" => Effect::Mutates,
                _ => Effect::Changes,
            };
            (effect, self.assigned(assignment, |_| Ok(name.clone())))
        };
        self.note(habit::ASSIGNMENT, mark);
        Some(value.map(|value| rebinding(name, value, effect)))
    }

    fn is_variable(&self, word: Word) -> bool {
        word.kind == Kind::Lower || self.survey.constants.contains(word.text)
    }

    fn variable(&self, word: Word) -> Code {
        match word.kind {
            Kind::Lower => Code::name(word.text),
            _ => Code::name(self.constant_name(word.text)),
        }
    }

    fn ends_statement(&self, index: usize) -> bool {
        let word = self.word_at(index);
        word.is_any(&[";", ")", "}"]) || word.starts_line && word.col <= self.word().indent
    }

    fn prefix_step(&mut self) -> Read<Stmt> {
        let (mark, target) = (self.bump(), self.bump());
        self.note(habit::ASSIGNMENT, mark);
        let name = self.variable(target);
        let op = if mark.text == "++" { Add } else { Sub };
        let value = Code::binary(op, &name, &Code::atom("1"));
        Ok(rebinding(name, value, Effect::Changes))
    }

    fn assignment_at(&self, index: usize) -> Option<Assignment<'a>> {
        let (word, next) = (self.word_at(index), self.word_at(index + 1));
        let spelt = |op, length| {
            Some(Assignment {
                op,
                length,
                is_step: false,
            })
        };
        let is_step = !word.spaced && self.ends_statement(index + 1);
        let op = match (word.written, word.kind) {
            ("=", _) => return spelt(None, 1),
            ("+=", _) => return spelt(Some(ours(Add, None)), 1),
            ("-=", _) => return spelt(Some(ours(Sub, None)), 1),
            ("*=", _) => return spelt(Some(ours(Mul, None)), 1),
            ("/=", _) if self.divides_in_place() => return spelt(Some(ours(Div, None)), 1),
            (">>=", _) => return spelt(Some(self.bit_operator(">>")?), 1),
            (sign @ ("++" | "--"), _) if is_step => {
                let op = Some(ours(if sign == "++" { Add } else { Sub }, None));
                return Some(Assignment {
                    op,
                    length: 1,
                    is_step,
                });
            }
            ("//", _) => ours(Div, None),
            (_, Kind::Op(op @ (Rem | Pow | Concat))) => ours(op, None),
            (sign, _) => self.bit_operator(sign)?,
        };
        (next.text == "=" && !next.spaced).then(|| spelt(Some(op), 2))?
    }

    /// Whether a statement `a /= b` here divides. As the value of a block, Haskell's compares.
    fn divides_in_place(&self) -> bool {
        self.dialect == Dialect::Rust || self.place.in_suite || self.has_line_below()
    }

    /// Reads the assignment here and its right side, and gives the new value.
    fn assigned(
        &mut self,
        assignment: Assignment,
        old: impl FnOnce(&mut Self) -> Read<Code>,
    ) -> Read<Code> {
        let word = self.word();
        self.at += assignment.length;
        let value = if assignment.is_step {
            Code::atom("1")
        } else {
            self.expr()?
        };
        let Some(op) = assignment.op else {
            return Ok(value);
        };
        let (old, is_joined) = (
            old(self)?,
            value.level == Concat.precedence() && word.text == "+=",
        );
        self.combine(
            if is_joined { ours(Concat, None) } else { op },
            word,
            old,
            value,
        )
    }

    fn changing_method(&mut self, list: Code) -> Read<Code> {
        self.at += 2;
        let method = self.bump();
        let args = self.bracketed(|reader| reader.separated(Self::enclosed_expr))?;
        let template = match (method.text, args.len()) {
            ("append" | "push", 1) => "#1 ++ [$2]",
            ("extend", 1) => "#1 ++ #2",
            // JavaScript sorts numbers as text.
            ("sort", 0) if self.reads_python() || self.dialect == Dialect::Rust => "sort $1",
            ("sort", _) => return Err(refuse(habit::SORT, method)),
            ("reverse", 0) => "reverse $1",
            _ => return Err(refuse(habit::SHARED_CHANGE, method)),
        };
        Ok(fill(template, &[vec![list], args].concat()))
    }

    /// The new value of `subject`, if what starts here assigns to a part of it.
    fn changed_entry(&mut self, subject: Code) -> Option<Read<Code>> {
        let (first, after_key) = (self.word(), step_over(self.words, self.at + 1));
        let mut end = self.at + 1;
        while self.word_at(end).is_any(&["[", "."]) && !self.word_at(end).spaced {
            end = step_over(self.words, end + usize::from(self.word_at(end).text == "."));
        }
        let assignment = self.assignment_at(end)?;
        if self.ahead(1).text == "." {
            return Some(Err(refuse(habit::SHARED_CHANGE, first)));
        }
        let is_slice = self
            .outer_words(self.at + 2)
            .any(|index| self.words[index].is_any(&[":", "::"]));
        if end != after_key || is_slice {
            return Some(Err(refuse(habit::ELEMENT_CHANGE, first)));
        }
        self.bump();
        let row = if self.is_map(first.text) {
            "[key]="
        } else {
            "[]="
        };
        Some(self.bracketed(Self::expr).and_then(|key| {
            let value = self.assigned(assignment, |reader| {
                reader.element_of(&subject, key.clone())
            })?;
            let changed = self.row(row, &[subject, key, value])?;
            self.check_repeats(first, &changed).map(|()| changed)
        }))
    }
}

fn rebinding(name: Code, value: Code, effect: Effect) -> Stmt {
    Stmt::Bind(Binding {
        head: format!("{} =", name.text),
        names: vec![name.text],
        value,
        effect,
    })
}
