//! Statements that change a variable or its value, read as a new binding of the name.

use sno_syntax::ast::BinaryOp;
use sno_syntax::token::Kind;

use super::{Read, Reader, Stuck, refuse, require};
use crate::code::Code;
use crate::flow::{Binding, Effect, Stmt};
use crate::habit;
use crate::library::fill;
use crate::words::step_over;

impl Reader<'_> {
    /// `n += 1`, `n++`, `xs.append(x)` or `counts[key] = n`, if one starts here.
    pub(super) fn change(&mut self) -> Option<Read<Stmt>> {
        let (target, mark, third) = (self.word(), self.ahead(1), self.ahead(2));
        if target.kind != Kind::Lower || mark.starts_line {
            return None;
        }
        let name = Code::name(target.text);
        let is_method = mark.text == "."
            && self.ahead(3).text == "("
            && !self.survey.labels.contains(third.text);
        let after_call = self.word_at(step_over(self.words, self.at + 3));
        let after_key = step_over(self.words, self.at + 1);
        let (effect, value) = if is_method
            && third.is_any(&["append", "push", "extend", "sort", "reverse"])
            && (after_call.starts_line && after_call.text != "." || after_call.is_any(&[";", "}"]))
        {
            // Python gives nothing back, so there it can only be a change.
            let is_last = after_call.col < target.col || after_call.text == "}";
            if is_last && !self.survey.is_python && third.is_any(&["sort", "reverse"]) {
                return None;
            }
            (Effect::Mutates, self.changing_method(name))
        } else if mark.is_any(&["[", "."])
            && !mark.spaced
            && self
                .assignment_at(after_key + usize::from(mark.text == "."))
                .is_some()
        {
            (Effect::Mutates, self.changed_entry(name))
        } else if mark.text == "++"
            && !mark.spaced
            && (third.is_any(&[";", ")"]) || third.starts_line && third.col <= target.indent)
        {
            self.at += 2;
            (Effect::Changes, Ok(fill("#1 + 1", &[name])))
        } else {
            let (op, length) = self.assignment_at(self.at + 1)?;
            let op = op?;
            self.at += 1 + length;
            // Python's `+=` extends a list in place.
            let extends = self.survey.is_python && self.word().text == "[";
            (
                if extends {
                    Effect::Mutates
                } else {
                    Effect::Changes
                },
                self.expr().map(|value| self.combined(op, name, value)),
            )
        };
        self.note(habit::ASSIGNMENT, mark);
        let names = vec![target.text.to_owned()];
        Some(value.map(|value| {
            Stmt::Bind(Binding {
                head: format!("{} =", target.text),
                names,
                value,
                effect,
            })
        }))
    }

    /// The operator of the assignment at `index`, if it has one, and how many words spell it.
    fn assignment_at(&self, index: usize) -> Option<(Option<BinaryOp>, usize)> {
        let (word, next) = (self.word_at(index), self.word_at(index + 1));
        let op = match (word.text, word.kind) {
            ("=", _) => return Some((None, 1)),
            ("+=", _) => return Some((Some(BinaryOp::Add), 1)),
            ("-=", _) => return Some((Some(BinaryOp::Sub), 1)),
            ("*=", _) => return Some((Some(BinaryOp::Mul), 1)),
            ("//", _) => BinaryOp::Div,
            (_, Kind::Op(op @ (BinaryOp::Rem | BinaryOp::Pow | BinaryOp::Concat))) => op,
            _ => return None,
        };
        (next.text == "=" && !next.spaced).then_some((Some(op), 2))
    }

    fn changing_method(&mut self, list: Code) -> Read<Code> {
        self.at += 2;
        let method = self.bump();
        let args = self.bracketed(|reader| reader.separated(Self::enclosed_expr))?;
        let template = match (method.text, args.len()) {
            ("append" | "push", 1) => "#1 ++ [$2]",
            ("extend", 1) => "#1 ++ #2",
            ("sort", 0) if self.survey.is_python => "sort $1",
            ("reverse", 0) => "reverse $1",
            _ => return Err(refuse(habit::SHARED_CHANGE, method)),
        };
        Ok(fill(template, &[vec![list], args].concat()))
    }

    fn changed_entry(&mut self, subject: Code) -> Read<Code> {
        let target = self.bump();
        if self.word().text == "." {
            return Err(refuse(habit::SHARED_CHANGE, target));
        }
        let key = self.bracketed(Self::expr)?;
        let (op, length) = self.assignment_at(self.at).ok_or(Stuck(None))?;
        self.at += length;
        let mut value = self.expr()?;
        let (read, write) = match self.is_map(target.text) {
            true => ("[key]", "map_insert $2 $3 $1"),
            false => ("[]", "take $2 $1 ++ [$3] ++ drop (#2 + 1) $1"),
        };
        require(!key.text.starts_with('-'))?;
        if let Some(op) = op {
            let old = self.by_table(read, &[subject.clone(), key.clone()]);
            value = self.combined(op, old.ok_or(Stuck(None))?, value);
        }
        Ok(fill(write, &[subject, key, value]))
    }

    fn combined(&self, op: BinaryOp, old: Code, value: Code) -> Code {
        if matches!(op, BinaryOp::Div | BinaryOp::Rem) {
            return self.divided(op, old, value);
        }
        let joins = op == BinaryOp::Add
            && (value.text.starts_with(['"', '[']) || value.level == BinaryOp::Concat.precedence());
        Code::binary(if joins { BinaryOp::Concat } else { op }, &old, &value)
    }
}
