//! Regular expressions: what Python's `re` and JavaScript's `RegExp` share.
//!
//! The library gives no positions, so helpers find a match's from the text before it.

mod compile;
mod reader;
mod replacement;
mod shape;
mod tree;

use super::{between, string};
use crate::code::{self, Code, Node, Op, binary, call, int, lambda, library, text};
use crate::emit::{Items, Outcome, Translator, Value};
use crate::types::{Absent, Sequence, Type};

pub(crate) use compile::Source;
pub(crate) use replacement::{Fill, library_replacement, plain_replacement};
pub(crate) use shape::{Presence, Shape};

#[derive(Clone)]
pub(crate) struct Pattern {
    pub code: Code,
    pub shape: Shape,
}

pub(crate) fn field(found: Code, name: &str) -> Code {
    Node::Field(found, name.into()).into()
}

/// The text of a match's group, which is empty if that took no part.
pub(crate) fn group_text(found: Code, number: usize) -> Code {
    let groups = field(found, "groups");
    match number {
        0 => call("head", [groups]),
        _ => call("index", [int(number as i64), groups]),
    }
}

impl Pattern {
    pub fn of(value: &Value) -> Option<Pattern> {
        Some(Pattern {
            shape: Shape::of_pattern(&value.ty)?,
            code: value.code.clone(),
        })
    }

    pub fn value(self) -> Value {
        Value::new(self.code, self.shape.pattern_type())
    }

    /// The pattern that matches only at the start, and perhaps only up to the end.
    pub fn anchored(mut self, is_whole: bool) -> Pattern {
        if self.shape.backtracks {
            let mut parts = vec![call("rx_place", [text("^")]), self.code];
            if is_whole {
                parts.push(call("rx_place", [text(r"\Z")]));
            }
            self.code = call("rx_all", [code::list(parts)]);
            return self;
        }
        let end = if is_whole { r"\Z" } else { "" };
        self.code = match self.code.as_text().filter(|known| !known.contains('|')) {
            Some(known) if known.starts_with('^') => between("", self.code, end),
            Some(_) => between("^", self.code, end),
            None => between("^(?:", self.code, &format!("){end}")),
        };
        self
    }

    fn group_count(&self) -> Code {
        int(self.shape.groups.len() as i64)
    }

    /// The first match, as a `Maybe`.
    pub fn search(&self, subject: Code) -> Code {
        if self.shape.backtracks {
            let pattern = self.code.clone();
            let args = [
                pattern,
                self.group_count(),
                subject,
                int(0),
                code::boolean(true),
            ];
            return call("rx_search", args);
        }
        call("regex_search", [self.code.clone(), subject])
    }

    /// Every match, as a list.
    pub fn matches(&self, subject: Code) -> Code {
        if self.shape.backtracks {
            return call(
                "rx_matches",
                [self.code.clone(), self.group_count(), subject],
            );
        }
        call("regex_matches", [self.code.clone(), subject])
    }
}

/// Whether a `Maybe` holds a value. A search that is only tested needs no match.
pub(crate) fn is_just(maybe: Code) -> Code {
    let all = maybe
        .as_call("unless_none")
        .and_then(|args| args[0].as_call("regex_find_all"));
    match maybe.as_call("regex_search").or(all) {
        Some([pattern, subject]) => call("regex_test", [pattern.clone(), subject.clone()]),
        _ => binary(Op::NotEq, maybe, library("Nothing")),
    }
}

impl Translator<'_> {
    pub fn first_match(&mut self, pattern: &Pattern, subject: Code) -> Value {
        let ty = Type::maybe(Absent::Null, pattern.shape.match_type());
        Value::new(pattern.search(subject), ty)
    }

    pub fn match_iterator(&mut self, pattern: &Pattern, subject: Code) -> Value {
        let items = Items {
            code: pattern.matches(subject),
            item: pattern.shape.match_type(),
            is_unordered: false,
        };
        self.new_list(Sequence::Iterator, items)
    }

    /// The text of each match, as a linked list.
    pub fn matched_texts(&mut self, pattern: &Pattern, subject: Code) -> Code {
        if !pattern.shape.backtracks {
            return call("regex_find_all", [pattern.code.clone(), subject]);
        }
        self.map_items(pattern.matches(subject), &mut |_, it| group_text(it, 0))
    }

    pub fn refuse_group<T>(&self) -> Outcome<T> {
        self.refuse(
            "This group of a pattern has no exact translation",
            "`regex_captures` gives the groups by position, and \"\" for one that took no part.",
        )
    }

    /// A group of a match, which is missing if it took no part.
    pub fn group(&self, found: Code, shape: &Shape, number: usize) -> Outcome {
        let code = group_text(found, number);
        let presence = match shape.groups.get(number.wrapping_sub(1)) {
            _ if number == 0 => Presence::Always,
            Some(group) if !shape.may_have_more_groups => group.presence,
            _ => Presence::Unknown,
        };
        match presence {
            Presence::Always => Ok(string(code)),
            Presence::UnlessEmpty => {
                let ty = self.optional_text();
                Ok(Value::new(call("unless_empty", [code]), ty))
            }
            Presence::Unknown | Presence::Forgotten => self.refuse_group(),
        }
    }

    fn optional_text(&self) -> Type {
        let is_python = self.is_python();
        let absent = if is_python {
            Absent::Null
        } else {
            Absent::Undefined
        };
        Type::maybe(absent, Type::Text)
    }

    /// The group that a number or a name stands for.
    pub fn group_by_key(&mut self, found: Code, shape: &Shape, key: Value) -> Outcome {
        let key = self.present(key)?;
        let number = match key.code.as_text() {
            Some(name) => shape.number_of(name),
            None => key.code.as_int().and_then(|known| known.try_into().ok()),
        };
        match number {
            Some(number) => self.group(found, shape, number),
            None if shape.has_all_groups_always() && key.ty.is_whole() => {
                let position = self.whole(key, "A group")?.code;
                Ok(string(call("index", [position, field(found, "groups")])))
            }
            None => self.refuse_group(),
        }
    }

    /// The groups of a match from number `first` on, which is 0 or 1.
    pub fn groups(&mut self, found: Code, shape: &Shape, first: usize) -> Outcome<Items> {
        let (code, item) = if shape.has_all_groups_always() {
            let all = field(found, "groups");
            let code = if first == 0 { all } else { call("tail", [all]) };
            (code, Type::Text)
        } else if shape.may_have_more_groups {
            return self.refuse_group();
        } else {
            let (mut lines, mut parts) = (Vec::new(), Vec::new());
            let found = self.named(found, "found", &mut lines);
            for number in first..=shape.groups.len() {
                parts.push(self.group(found.clone(), shape, number)?);
            }
            let (codes, item) = self.join_all(parts);
            (code::block(lines, code::list(codes)), item)
        };
        Ok(Items {
            code,
            item,
            is_unordered: false,
        })
    }

    /// `match[key]`, if it is a match.
    pub fn match_item(&mut self, whole: &Value, key: &Value) -> Option<Outcome> {
        let shape = Shape::of_match(&whole.ty)?;
        Some(self.group_by_key(whole.code.clone(), &shape, key.clone()))
    }

    /// What is printed for a match: Python's own text, and JavaScript's array.
    pub fn shown_match(&mut self, value: &Value) -> Option<Outcome> {
        Shape::of_match(&value.ty)?;
        let text = || Ok(string(call("match_text", [value.code.clone()])));
        Some(self.match_as_array(value).unwrap_or_else(text))
    }

    /// The left side of `text.match(/a/) || []`, with its match as an array.
    pub fn match_beside(&mut self, first: Value, other: &Type) -> Outcome {
        let (Type::Maybe(absent, held), Type::List(_)) = (&first.ty, other) else {
            return Ok(first);
        };
        if Shape::of_match(held).is_none() || self.is_python() {
            return Ok(first);
        }
        let found = self.local("found");
        let found = Value::new(found, (**held).clone());
        let array = self.match_as_array(&found).unwrap_or(Ok(found.clone()))?;
        let code = call(
            "map_maybe",
            [lambda(vec![found.code], array.code), first.code],
        );
        Ok(Value::new(code, Type::maybe(*absent, array.ty)))
    }

    /// The parts of a text between some matches, and the groups of those.
    pub fn split_at(&mut self, shape: &Shape, subject: Code, matches: Code) -> Outcome {
        if shape.groups.is_empty() && !shape.may_have_more_groups {
            return Ok(self.strings(call("between_matches", [subject, matches])));
        }
        let (part, found) = (self.local("part"), self.local("found"));
        let groups = self.groups(found.clone(), shape, 1)?;
        let gap = self.convert(string(part.clone()), &groups.item);
        let (gap, inner) = (lambda(vec![part], gap), lambda(vec![found], groups.code));
        let code = call("split_at_matches", [subject, gap, inner, matches]);
        Ok(self.new_list(Sequence::List, Items { code, ..groups }))
    }
}
