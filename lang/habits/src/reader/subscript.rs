//! Subscripts and slices.

use sno_syntax::token::Kind;

use super::{Place, Read, Reader, Stuck, refuse};
use crate::Dialect;
use crate::code::{ATOM, Code};
use crate::habit;

impl Reader<'_> {
    pub(super) fn at_subscript(&self, subject: &Code) -> bool {
        let is_function = subject
            .as_name()
            .is_some_and(|name| self.arity(name).is_some_and(|arity| arity > 0));
        let before = self.previous();
        let is_list = || {
            before.partner.is_some_and(|open| {
                self.words[open].spaced || self.word_at(open.wrapping_sub(1)).kind.opens()
            })
        };
        let holds_list = || {
            self.outer_words(self.at + 1)
                .any(|index| self.words[index].is_any(&[",", "..", "|", ";", "for"]))
        };
        let can_index = match before.kind {
            Kind::Lower | Kind::Upper => !is_function,
            Kind::CloseBracket => {
                !is_list()
                    || self
                        .found
                        .last()
                        .is_some_and(|found| found.habit == habit::LIST_SEPARATOR)
            }
            kind => matches!(kind, Kind::CloseParen | Kind::Str),
        };
        self.at_tight("[") && can_index && self.ahead(1).text != "]" && !holds_list()
    }

    pub(super) fn subscript(&mut self, subject: Code) -> Read<Code> {
        let open = self.word();
        let is_slice = self
            .outer_words(self.at + 1)
            .any(|index| self.words[index].is_any(&[":", "::"]));
        let code = self.bracketed(|reader| {
            let place = Place {
                awaits_colon: true,
                ..reader.place
            };
            reader.within(place, |reader| reader.selected(&subject))
        })?;
        self.note(if is_slice { habit::SLICE } else { habit::INDEX }, open);
        Ok(code)
    }

    /// The part of `subject` that the inside of a subscript selects.
    fn selected(&mut self, subject: &Code) -> Read<Code> {
        if [self.word(), self.ahead(1), self.ahead(2)].map(|word| word.text) == ["::", "-", "1"] {
            self.at += 3;
            return self.row("[::-1]", std::slice::from_ref(subject));
        }
        let bound = |reader: &mut Self| {
            (!reader.at_closer() && reader.word().text != ":")
                .then(|| reader.expr())
                .transpose()
        };
        let from = bound(self)?;
        if !self.eat(":") {
            return self.element_of(subject, from.ok_or(Stuck(None))?);
        }
        let to = bound(self)?;
        self.slice(subject, from, to)
    }

    pub(super) fn element_of(&self, subject: &Code, key: Code) -> Read<Code> {
        if key.is_string() && !self.survey.has_maps {
            return Ok(Code::atom(format!(
                "{}.{}",
                subject.at(ATOM),
                key.text.trim_matches('"')
            )));
        }
        let counts_back = self.dialect != Dialect::Rust;
        let row = match key.as_int() {
            _ if key.is_string() || self.is_map(&subject.text) => "[key]",
            Some(..0) if !counts_back => return Err(refuse(habit::INDEX, self.previous())),
            Some(-1) => return self.row("[-1]", std::slice::from_ref(subject)),
            _ if counts_back && !is_natural(&key) => "[signed]",
            _ => "[]",
        };
        self.row(row, &[subject.clone(), key])
    }

    /// In Python's slices and JavaScript's, a negative position counts from the end.
    pub(super) fn slice(&self, subject: &Code, from: Option<Code>, to: Option<Code>) -> Read<Code> {
        let bounds = from.iter().chain(&to).cloned();
        let are_natural = bounds.clone().all(|bound| is_natural(&bound));
        let args: Vec<Code> = [subject.clone()].into_iter().chain(bounds).collect();
        let [plain, signed] = match (from, to) {
            (Some(_), Some(_)) => ["[from:to]", "[signed:signed]"],
            (Some(_), None) => ["[from:]", "[signed:]"],
            (None, Some(_)) => ["[:to]", "[:signed]"],
            (None, None) => return self.row("[from:]", &[subject.clone(), Code::atom("0")]),
        };
        self.row(if are_natural { plain } else { signed }, &args)
    }
}

fn is_natural(position: &Code) -> bool {
    position.as_int().is_some_and(|number| number >= 0) || position.calls(&["length"])
}
