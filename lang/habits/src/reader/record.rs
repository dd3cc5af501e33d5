//! Records, dictionaries, and records that were declared as if they had a constructor.

use rustc_hash::FxHashSet;
use sno_syntax::token::Kind;

use super::{Place, Read, Reader, Stuck, require};
use crate::code::Code;
use crate::habit;
use crate::library::fill;

impl Reader<'_> {
    /// What stands between braces in an expression or a pattern.
    pub(super) fn record(&mut self) -> Read<Code> {
        self.place = Place {
            semicolon_ends: true,
            in_test: false,
            ..self.place
        };
        let first = self.word();
        if self.at_closer() && self.reads_python() && !self.place.in_pattern {
            self.note(habit::DICTIONARY, first);
            return Ok(Code::atom("map_empty"));
        }
        if first.kind.is_literal() && self.ahead(1).kind == Kind::COLON {
            return self.dictionary();
        }
        let mut parts = Vec::new();
        if self.eat("...") {
            parts.push(format!("...{}", self.expr()?.enclosed()));
            self.eat(",");
        } else if self.ahead(1).is_any(&["with", "|"]) && first.kind == Kind::Lower {
            self.note(habit::RECORD, self.ahead(1));
            parts.push(format!("...{}", first.text));
            self.at += 2;
        }
        parts.extend(self.fields()?);
        Ok(braced(&parts))
    }

    fn fields(&mut self) -> Read<Vec<String>> {
        let mut fields = Vec::new();
        while !self.at_closer() {
            let label = self.bump();
            require(label.kind == Kind::Lower || label.kind.is_reserved())?;
            let sign = self.word();
            if self.eat(":") {
                self.note(habit::RECORD, sign);
            }
            fields.push(match sign.text == ":" || self.eat("=") {
                true => format!("{} = {}", label.text, self.field_value()?.enclosed()),
                false => label.text.to_owned(),
            });
            if !self.at_closer() && !self.eat(",") {
                self.note(habit::RECORD, self.word());
                require(self.eat(";") || self.word().starts_line)?;
            }
        }
        Ok(fields)
    }

    /// A line that starts the next field ends the value, with or without a comma.
    fn field_value(&mut self) -> Read<Code> {
        let label = self.word_at(self.at - 2);
        let place = if label.starts_line {
            Place {
                margin: label.col,
                ..self.place
            }
        } else {
            self.place
        };
        self.within(place, |reader| {
            if place.in_pattern {
                return reader.nested_alternatives();
            }
            reader.bare_lambda().unwrap_or_else(|| reader.expr())
        })
    }

    fn dictionary(&mut self) -> Read<Code> {
        self.note(habit::DICTIONARY, self.word());
        let entries = self.separated(|reader| {
            let key = reader.atom()?;
            reader.expect(":")?;
            Ok([key, reader.expr()?])
        })?;
        let label = |key: &Code| {
            let label = key.text.strip_prefix('"')?.strip_suffix('"')?;
            let is_name = label.starts_with(char::is_lowercase)
                && label.chars().all(|c| c.is_alphanumeric() || c == '_');
            is_name.then(|| label.to_owned())
        };
        let mut labels = FxHashSet::default();
        let mut latest: Vec<_> = entries
            .iter()
            .rev()
            .filter(|[key, _]| labels.insert(&key.text))
            .collect();
        latest.reverse();
        let fields: Option<Vec<String>> = latest
            .into_iter()
            .map(|[key, value]| Some(format!("{} = {}", label(key)?, value.enclosed())))
            .collect();
        if !self.survey.has_maps {
            return fields.map(|fields| braced(&fields)).ok_or(Stuck(None));
        }
        let pairs: Vec<Code> = entries
            .iter()
            .map(|entry| Code::call("MkPair", entry))
            .collect();
        // Where a key comes twice, the writer's language keeps the last value and ours the first.
        let mut seen = FxHashSet::default();
        let all_differ = entries.iter().all(|[key, _]| {
            let is_literal =
                key.is_string() && !key.text.contains(['$', '\\']) || key.as_int().is_some();
            is_literal && seen.insert(&key.text)
        });
        let template = if all_differ {
            "from_pairs $1"
        } else {
            "from_pairs (reverse $1)"
        };
        Ok(fill(template, &[Code::list(&pairs, true)]))
    }

    pub(super) fn is_map(&self, name: &str) -> bool {
        self.survey.has_maps && self.survey.braced.contains(name)
    }

    /// Haskell's `Person {name = n}` and `person {age = 3}`, where `subject` has just been read.
    pub(super) fn braced_fields(&mut self, subject: Code) -> Read<Code> {
        let (open, records) = (self.peek(), &self.survey.defined.records);
        let has_label = self.survey.defined.accessors.contains(self.ahead(1).text);
        let Some(name) = subject
            .as_name()
            .filter(|_| open.text == "{" && has_label && !self.place.awaits_brace)
        else {
            return Ok(subject);
        };
        let is_construction = records.contains_key(name);
        let is_update = self.arity(name).is_none()
            && name.starts_with(char::is_lowercase)
            && !self.place.in_pattern;
        if !is_construction && !is_update {
            return Ok(subject);
        }
        self.note(habit::ACCESSOR, open);
        let base = is_update.then(|| format!("...{name}"));
        Ok(braced(
            &base
                .into_iter()
                .chain(self.bracketed(Self::fields)?)
                .collect::<Vec<_>>(),
        ))
    }

    /// The constructor or an accessor of such a record, applied to `args`.
    pub(super) fn record_function(&mut self, name: &str, args: &[Code]) -> Option<Code> {
        let records = &self.survey.defined.records;
        let template = match records.get(name) {
            Some(labels) if labels.len() <= 9 => {
                let field = |(index, label)| format!("{label} = #{}", index + 1);
                braced(&labels.iter().enumerate().map(field).collect::<Vec<_>>()).text
            }
            _ => {
                let is_variable = self.survey.defined.arities.contains_key(name)
                    || args.is_empty() && self.survey.defines(name);
                let is_label = self.survey.defined.accessors.contains(name);
                (is_label && !is_variable && !self.place.in_pattern)
                    .then(|| format!("$1.{name}"))?
            }
        };
        self.note(habit::ACCESSOR, self.previous());
        Some(fill(&template, args))
    }
}

fn braced(parts: &[String]) -> Code {
    Code::atom(format!("{{{}}}", parts.join(", ")))
}
