//! Subscripts and slices.

use sno_syntax::token::Kind;

use super::{Place, Read, Reader, Stuck};
use crate::code::{ATOM, Code};
use crate::habit;
use crate::library::fill;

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
        let (name, args) = self.bracketed(|reader| {
            reader.within(
                Place {
                    awaits_colon: true,
                    ..reader.place
                },
                |reader| reader.position(&subject),
            )
        })?;
        self.note(
            if name.contains(':') {
                habit::SLICE
            } else {
                habit::INDEX
            },
            open,
        );
        match (name, args.as_slice()) {
            ("field", [key]) => Ok(Code::atom(format!(
                "{}.{}",
                subject.at(ATOM),
                key.text.trim_matches('"')
            ))),
            _ => self
                .by_table(name, &[&[subject], args.as_slice()].concat())
                .ok_or(Stuck(None)),
        }
    }

    /// What stands in a subscript: its row in the table of calls, and its arguments.
    fn position(&mut self, subject: &Code) -> Read<(&'static str, Vec<Code>)> {
        if [self.word(), self.ahead(1), self.ahead(2)].map(|word| word.text) == ["::", "-", "1"] {
            self.at += 3;
            return Ok(("[::-1]", Vec::new()));
        }
        let bound = |reader: &mut Self| {
            (!reader.at_closer() && reader.word().text != ":")
                .then(|| reader.expr())
                .transpose()
        };
        let from = bound(self)?;
        let back = |code: &Code| {
            code.text
                .strip_prefix('-')
                .filter(|_| code.level == crate::code::NEGATION)
                .map(|rest| Code::new(rest, ATOM - 1))
        };
        if !self.eat(":") {
            let key = from.ok_or(Stuck(None))?;
            return Ok(match back(&key) {
                _ if key.is_string() && !self.survey.has_maps => ("field", vec![key]),
                _ if key.is_string() || subject.as_name().is_some_and(|name| self.is_map(name)) => {
                    ("[key]", vec![key])
                }
                Some(count) if count.text == "1" => ("[-1]", Vec::new()),
                Some(count) => ("[-]", vec![count]),
                None => ("[]", vec![key]),
            });
        }
        let from_start = |code: Code| {
            back(&code).map_or(code, |count| {
                fill("length $1 - #2", &[subject.clone(), count])
            })
        };
        Ok(match (from.map(from_start), bound(self)?.map(from_start)) {
            (Some(from), Some(to)) => ("[from:to]", vec![from, to]),
            (Some(from), None) => ("[from:]", vec![from]),
            (None, Some(to)) => ("[:to]", vec![to]),
            (None, None) => ("[from:]", vec![Code::atom("0")]),
        })
    }
}
