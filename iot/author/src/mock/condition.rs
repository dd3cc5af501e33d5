//! Comparisons of readings with numbers, joined by "and" and "or". As in the language, "and" binds
//! more tightly, except that the comparisons of one named reading stay together.

use std::fmt;

use super::words::*;
use super::{identifier, refuse, refuse_at};
use crate::Result;
use crate::sentence::Piece;

const MAX_READING_WORDS: usize = 4;

pub struct Reading {
    pub name: String,
    pub is_float: bool,
    unit: String,
}

enum Part {
    Comparison(usize, &'static str, String),
    /// Parts with the operator between them.
    Joined(&'static str, Vec<Part>),
}

pub struct Condition {
    pub readings: Vec<Reading>,
    whole: Part,
}

impl Condition {
    pub fn read(pieces: &[Piece]) -> Result<Condition> {
        let mut reader = Reader {
            rest: pieces,
            readings: Vec::new(),
        };
        let mut parts = vec![("||", reader.clause()?)];
        while let Some(joint) = reader.joint() {
            parts.push((joint, reader.clause()?));
        }
        reader.eat(",");
        match reader.rest {
            [] => Ok(Condition {
                whole: join(parts),
                readings: reader.readings,
            }),
            rest => Err(refuse_at(rest)),
        }
    }

    fn write(&self, part: &Part, is_inner: bool) -> String {
        match part {
            Part::Comparison(reading, op, number) => {
                let reading = &self.readings[*reading];
                let point = if reading.is_float && !number.contains('.') {
                    ".0"
                } else {
                    ""
                };
                format!("{} {op} {number}{point}", reading.name)
            }
            Part::Joined(_, parts) if parts.len() == 1 => self.write(&parts[0], is_inner),
            Part::Joined(op, parts) => {
                let parts: Vec<_> = parts.iter().map(|part| self.write(part, true)).collect();
                let text = parts.join(&format!(" {op} "));
                if is_inner { format!("({text})") } else { text }
            }
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.write(&self.whole, false))
    }
}

/// Each part comes with the operator before it, which is `||` for the first.
fn join(parts: Vec<(&'static str, Part)>) -> Part {
    let mut options: Vec<Part> = Vec::new();
    for (joint, part) in parts {
        match options.last_mut() {
            Some(Part::Joined(_, all)) if joint == "&&" => all.push(part),
            _ => options.push(Part::Joined("&&", vec![part])),
        }
    }
    Part::Joined("||", options)
}

struct Reader<'a> {
    rest: &'a [Piece],
    readings: Vec<Reading>,
}

impl Reader<'_> {
    /// A reading with all that is said of it: "the level is above 90 or below 10".
    fn clause(&mut self) -> Result<Part> {
        let reading = self.reading()?;
        let mut parts = vec![("||", self.comparison(reading)?)];
        loop {
            let before = self.rest;
            let joint = self.joint();
            self.eat("it");
            match joint.filter(|_| self.is_at_comparison()) {
                Some(joint) => parts.push((joint, self.comparison(reading)?)),
                None => {
                    self.rest = before;
                    return Ok(join(parts));
                }
            }
        }
    }

    fn joint(&mut self) -> Option<&'static str> {
        let before = self.rest;
        self.eat(",");
        let joint = self.eat_one_of(&[("&&", "and,&&,&"), ("||", "or,||")]);
        match joint {
            Some(_) => drop(self.eat(OPENERS)),
            None => self.rest = before,
        }
        joint
    }

    fn reading(&mut self) -> Result<usize> {
        let (start, mut words) = (self.rest, Vec::new());
        while !self.is_at_comparison() {
            let word = self
                .rest
                .first()
                .filter(|piece| !piece.is_number() || !words.is_empty());
            let word = word
                .map(Piece::text)
                .filter(|word| !has(BEYOND, word) && !has(CONNECTIVES, word));
            let word = word.and_then(identifier).ok_or_else(|| refuse_at(start))?;
            words.extend(
                (!has(FILLERS, &word) || words.is_empty() && self.names_alone()).then_some(word),
            );
            self.rest = &self.rest[1..];
        }
        let mut name = words.join("_");
        if words.is_empty() || words.len() > MAX_READING_WORDS || name == "it" {
            return Err(refuse_at(start));
        }
        if has(KEYWORDS, &name) || name.starts_with("rule_") {
            name.insert_str(0, "the_");
        }
        let known = self.readings.iter().position(|known| known.name == name);
        Ok(known.unwrap_or_else(|| {
            self.readings.push(Reading {
                name,
                is_float: false,
                unit: String::new(),
            });
            self.readings.len() - 1
        }))
    }

    /// Whether the next word is the whole of a reading's name, as `a` is in `a > 3`.
    fn names_alone(&self) -> bool {
        let after = Reader {
            rest: &self.rest[1..],
            readings: Vec::new(),
        };
        after.is_at_comparison()
    }

    fn is_at_comparison(&self) -> bool {
        let mut lists = COMPARISONS
            .iter()
            .map(|(_, list)| *list)
            .chain([VERBS, INSIDE, OUTSIDE]);
        // "Outside" may also start a name, as in "the outside temperature".
        lists.any(|list| match self.longest(list) {
            0 => false,
            length => list != OUTSIDE || self.rest.get(length).is_some_and(Piece::is_number),
        })
    }

    fn comparison(&mut self, reading: usize) -> Result<Part> {
        let start = self.rest;
        let is_equation = self.longest("is,are,reads") > 0;
        self.eat(VERBS);
        if let Some(joint) = self.eat_one_of(&[("&&", INSIDE), ("||", OUTSIDE)]) {
            let low = self.amount(reading)?;
            if !self.eat("and,to,-,–") {
                return Err(refuse_at(start));
            }
            let mut ends = [low, self.amount(reading)?];
            if ends[0].parse::<f64>().ok() > ends[1].parse().ok() {
                ends.reverse();
            }
            let ops = if joint == "&&" {
                [">=", "<="]
            } else {
                ["<", ">"]
            };
            let sides = ops.into_iter().zip(ends);
            let sides = sides.map(|(op, end)| Part::Comparison(reading, op, end));
            return Ok(Part::Joined(joint, sides.collect()));
        }
        let op = self.eat_one_of(&COMPARISONS);
        if op.is_none() && !(is_equation && self.rest.first().is_some_and(Piece::is_number)) {
            return Err(refuse_at(start));
        }
        let number = self.amount(reading)?;
        let before = self.rest;
        let open_end = self.eat_one_of(&OPEN_ENDS).filter(|_| op.is_none());
        // In "is 5 or more than 9", a comparison of its own follows.
        let goes_on = self
            .rest
            .first()
            .is_some_and(|next| next.is_number() || next.text() == "than");
        let open_end = open_end.filter(|_| !goes_on);
        if open_end.is_none() {
            self.rest = before;
        }
        Ok(Part::Comparison(
            reading,
            op.or(open_end).unwrap_or("=="),
            number,
        ))
    }

    /// A number and its unit. Nothing is converted, so a reading keeps to one unit.
    fn amount(&mut self, reading: usize) -> Result<String> {
        let [Piece::Number(number), rest @ ..] = self.rest else {
            return Err(refuse_at(self.rest));
        };
        self.rest = rest;
        while self.eat(UNITS) {}
        let unit = rest[..rest.len() - self.rest.len()].iter().map(Piece::text);
        let unit = String::from_iter(unit.map(|word| match word {
            "°" | "º" | "deg" | "degree" | "degrees" => "",
            "percent" => "%",
            "celsius" | "℃" => "c",
            "fahrenheit" | "℉" => "f",
            other => other,
        }));
        let reading = &mut self.readings[reading];
        reading.is_float |= number.contains('.');
        if reading.unit.is_empty() {
            reading.unit = unit;
        } else if !unit.is_empty() && unit != reading.unit {
            return Err(refuse(format!(
                "{} in both `{}` and `{unit}`",
                reading.name, reading.unit
            )));
        }
        Ok(number.clone())
    }

    /// The number of words in the longest entry of `list` that comes next.
    fn longest(&self, list: &str) -> usize {
        let matched = |entry: &str| {
            let length = entry.split(' ').count();
            let next = self.rest.iter().take(length).map(Piece::text);
            next.eq(entry.split(' ')).then_some(length)
        };
        match list {
            "," => matched(list),
            _ => list.split(',').filter_map(matched).max(),
        }
        .unwrap_or(0)
    }

    fn eat(&mut self, list: &str) -> bool {
        self.eat_one_of(&[("", list)]).is_some()
    }

    /// Takes the longest entry of any list, and gives that list's meaning.
    fn eat_one_of(&mut self, lists: &[(&'static str, &str)]) -> Option<&'static str> {
        let found = lists
            .iter()
            .map(|(meaning, list)| (self.longest(list), *meaning));
        let (length, meaning) = found.max().filter(|(length, _)| *length > 0)?;
        self.rest = &self.rest[length..];
        Some(meaning)
    }
}
