//! Reads comparisons that are joined by "and" and "or". From the tightest: brackets, all that is
//! said of one reading, "and", "or", and either of them after a comma.

use super::condition::{Condition, Part, Reading};
use super::cursor::Cursor;
use super::words::*;
use super::{identifier, refuse};
use crate::Result;

const MAX_READING_WORDS: usize = 4;

/// Without a "when" before it, a reading's name must not look like an action.
pub fn condition(rest: Cursor, is_opened: bool) -> Result<Condition> {
    let readings = Vec::new();
    let mut reader = Reader { rest, readings };
    let whole = reader.groups(is_opened)?;
    reader.rest.eat(",");
    let readings = reader.readings;
    match reader.rest.0 {
        [] => Ok(Condition { readings, whole }),
        _ => Err(reader.rest.refusal()),
    }
}

struct Reader<'a> {
    rest: Cursor<'a>,
    readings: Vec<Reading>,
}

impl Reader<'_> {
    fn groups(&mut self, is_opened: bool) -> Result<Part> {
        let (mut groups, mut before_group) = (Vec::new(), "");
        let mut parts = vec![("", self.clause(is_opened)?)];
        loop {
            let has_comma = self.rest.is_at(",");
            let Some(joint) = self.joint() else {
                groups.push((before_group, Part::join(parts)));
                return Ok(Part::join(groups));
            };
            if has_comma {
                groups.push((before_group, Part::join(std::mem::take(&mut parts))));
                before_group = joint;
            }
            parts.push((joint, self.clause(false)?));
        }
    }

    /// A reading with all that is said of it: "the level is above 90 or below 10".
    fn clause(&mut self, is_opened: bool) -> Result<Part> {
        let start = self.rest;
        if self.rest.eat("(") {
            let inner = self.groups(true)?;
            return self
                .rest
                .eat(")")
                .then_some(inner)
                .ok_or_else(|| start.refusal());
        }
        let reading = self.reading(is_opened)?;
        let (mut parts, mut joint) = (Vec::new(), "");
        loop {
            let was_denied = is_denied(self.rest);
            parts.push((joint, self.comparison(reading)?));
            let before = self.rest;
            let next = self.joint();
            self.rest.eat("it");
            let Some(next) = next.filter(|_| is_at_comparison(self.rest)) else {
                self.rest = before;
                return Ok(Part::join(parts));
            };
            // The "not" of "not above 9 or below 2" may cover both.
            if was_denied && next == "||" && !self.rest.is_at(VERBS) && !is_denied(self.rest) {
                return Err(refuse("how far `not` reaches before `or`".to_owned()));
            }
            joint = next;
        }
    }

    fn joint(&mut self) -> Option<&'static str> {
        let mut rest = self.rest;
        rest.eat(",");
        let joint = rest.eat_one_of(&[("&&", "and,&&,&"), ("||", "or,||")])?;
        rest.eat(OPENERS);
        self.rest = rest;
        Some(joint)
    }

    fn reading(&mut self, is_opened: bool) -> Result<usize> {
        let (start, mut words) = (self.rest, Vec::new());
        while !is_at_comparison(self.rest) {
            let is_misplaced = match words.is_empty() {
                true => self.rest.is_at_number(),
                false => self.rest.is_at(QUALIFIERS),
            };
            let is_name =
                !is_misplaced && !self.rest.is_at(BEYOND) && !self.rest.is_at(CONNECTIVES);
            let word = identifier(self.rest.text()).filter(|_| is_name);
            let word = word.ok_or_else(|| start.refusal())?;
            self.rest = self.rest.after(1);
            // In `a > 3`, a filler is the whole name.
            if !has(FILLERS, &word) || words.is_empty() && is_at_comparison(self.rest) {
                words.push(word);
            }
        }
        if words.is_empty() || words.len() > MAX_READING_WORDS {
            return Err(start.refusal());
        }
        // "Stop the pump below 10" and "fan on above 25" name no reading.
        let is_stated =
            self.rest.is_at(VERBS) || !self.rest.text().starts_with(char::is_alphabetic);
        let is_order = start.is_at(ACTIONS) && !start.is_at(NO_ACTIONS) && !is_opened && !is_stated;
        if is_order || matches!(&words[..], [_, .., last] if has("on,off", last)) {
            return Err(refuse(format!("which reading `{}` means", words.join(" "))));
        }
        let mut name = words.join("_");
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

    fn comparison(&mut self, reading: usize) -> Result<Part> {
        let (start, is_denied) = (self.rest, is_denied(self.rest));
        let mut is_equation = self.rest.is_at(EQUATING);
        let is_denied_first = self.rest.eat(DENIALS);
        let direction = self.rest.eat_one_of(&MOVES);
        if direction.is_none() {
            is_equation |= self.rest.is_at(EQUATING);
            self.rest.eat(VERBS);
        }
        if !is_denied_first && direction.is_none() {
            self.rest.eat("not,no");
        }
        let mut alone = is_equation.then_some("==");
        if let Some((direction, [reached, passed])) = direction.map(|to| (to, limits_towards(to))) {
            if self.rest.eat("to") {
                alone = Some(reached);
            } else if ![passed, direction, reached, INSIDE, OUTSIDE]
                .iter()
                .any(|list| self.rest.is_at(list))
            {
                // "Falls more than 5" is about a change, and not about the reading.
                return Err(start.refusal());
            }
        }
        let part = match self.rest.eat_one_of(&[("&&", INSIDE), ("||", OUTSIDE)]) {
            Some("&&") => self.range(reading, start)?,
            Some(_) => self.range(reading, start)?.negated(),
            None => self.limit(reading, alone, start)?,
        };
        Ok(if is_denied { part.negated() } else { part })
    }

    fn range(&mut self, reading: usize, start: Cursor) -> Result<Part> {
        let low = self.amount(reading)?;
        if !self.rest.eat("and,to,-,–") {
            return Err(start.refusal());
        }
        let mut ends = [low, self.amount(reading)?];
        if ends[0].parse::<f64>().ok() > ends[1].parse().ok() {
            ends.reverse();
        }
        self.rest.eat("inclusive,( inclusive )");
        let sides = [">=", "<="].into_iter().zip(ends);
        let sides = sides.map(|(op, end)| Part::Comparison(reading, op, end));
        Ok(Part::Joined("&&", sides.collect()))
    }

    /// `alone` is the operator that a number by itself has, after this verb.
    fn limit(
        &mut self,
        reading: usize,
        alone: Option<&'static str>,
        start: Cursor,
    ) -> Result<Part> {
        if let Some(op) = self.rest.eat_one_of(&COMPARISONS) {
            return Ok(Part::Comparison(reading, op, self.amount(reading)?));
        }
        let op = alone.filter(|_| self.rest.is_at_number());
        let mut op = op.ok_or_else(|| start.refusal())?;
        let number = self.amount(reading)?;
        let mut rest = self.rest;
        // In "is 5 or more than 9", a comparison of its own follows.
        if let Some(open_end) = rest.eat_one_of(&OPEN_ENDS)
            && !rest.is_at_number()
            && !rest.is_at("than")
        {
            (op, self.rest) = (open_end, rest);
        }
        Ok(Part::Comparison(reading, op, number))
    }

    /// A number and its unit. Nothing is converted, so a reading keeps to one unit.
    fn amount(&mut self, reading: usize) -> Result<String> {
        let number = match self.rest.text() {
            "one" => "1",
            number if self.rest.is_at_number() => number,
            _ => return Err(self.rest.refusal()),
        };
        self.rest = self.rest.after(1);
        if self.rest.is_at("k") && !self.readings[reading].name.contains("temp") {
            return Err(refuse(format!("whether `{number}k` is in thousands")));
        }
        let mut unit = String::new();
        while let Some(short) = self.rest.eat_one_of(&UNIT_NAMES).or_else(|| {
            let word = self.rest.text();
            self.rest.eat(UNITS).then_some(word)
        }) {
            unit += short;
        }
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
        Ok(number.to_owned())
    }
}

/// The operator for having reached a limit in this direction, and the words for having passed it.
fn limits_towards(direction: &str) -> [&'static str; 2] {
    match direction {
        ">" => [">=", "above,over,at or above,higher than"],
        _ => ["<=", "below,under,at or below,lower than"],
    }
}

/// Whether the comparison that comes next has a "not".
fn is_denied(rest: Cursor) -> bool {
    rest.is_at(DENIALS) || rest.after(rest.longest(VERBS)).is_at("not,no")
}

fn is_at_comparison(rest: Cursor) -> bool {
    if rest.is_at(NOUN_MOVES[0]) && rest.after(1).is_at(NOUN_MOVES[1]) {
        return false;
    }
    // "Outside" may also start a name, as in "the outside temperature".
    let is_outside = rest.is_at(OUTSIDE) && rest.after(rest.longest(OUTSIDE)).is_at_number();
    let lists = COMPARISONS.iter().chain(&MOVES).map(|(_, list)| *list);
    is_outside
        || lists
            .chain([VERBS, DENIALS, INSIDE])
            .any(|list| rest.is_at(list))
}
