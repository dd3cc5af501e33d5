//! Comparisons of readings with numbers, and how they are written in the language.

use std::fmt;

pub struct Reading {
    pub name: String,
    pub is_float: bool,
    pub unit: String,
}

pub enum Part {
    /// A reading by its position, an operator and a number.
    Comparison(usize, &'static str, String),
    /// Parts with the operator between them.
    Joined(&'static str, Vec<Part>),
}

pub struct Condition {
    pub readings: Vec<Reading>,
    pub whole: Part,
}

impl Part {
    /// Each part comes with the operator before it, which does not count for the first.
    pub fn join(parts: Vec<(&'static str, Part)>) -> Part {
        let mut options: Vec<Part> = Vec::new();
        for (joint, part) in parts {
            match options.last_mut() {
                Some(Part::Joined(_, all)) if joint == "&&" => all.push(part),
                _ => options.push(Part::Joined("&&", vec![part])),
            }
        }
        Part::Joined("||", options)
    }

    pub fn negated(self) -> Part {
        let opposite = |op| {
            let pairs = [["<", ">="], [">", "<="], ["==", "!="], ["&&", "||"]];
            let mut both_ways = pairs.into_iter().flat_map(|[a, b]| [(a, b), (b, a)]);
            both_ways
                .find(|pair| pair.0 == op)
                .map_or(op, |pair| pair.1)
        };
        match self {
            Part::Comparison(reading, op, number) => {
                Part::Comparison(reading, opposite(op), number)
            }
            Part::Joined(op, parts) => {
                Part::Joined(opposite(op), parts.into_iter().map(Part::negated).collect())
            }
        }
    }
}

impl Condition {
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
