//! Conditions, each in words, in code, and as a test of the inputs.

use std::rc::Rc;

use crate::draft::{Draft, Param, Type, identifier};
use crate::vocabulary::Sensor;

type Test = Rc<dyn Fn(&[i64]) -> bool>;

#[derive(Clone)]
pub struct Condition {
    pub words: String,
    pub code: String,
    test: Test,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Comparison {
    Above,
    AtLeast,
    Below,
    AtMost,
}

use Comparison::{Above, AtLeast, AtMost, Below};

pub const RISING: [Comparison; 3] = [Above, Above, AtLeast];
pub const FALLING: [Comparison; 3] = [Below, Below, AtMost];

impl Comparison {
    pub fn symbol(self) -> &'static str {
        match self {
            Above => ">",
            AtLeast => ">=",
            Below => "<",
            AtMost => "<=",
        }
    }

    pub fn holds(self, value: i64, limit: i64) -> bool {
        match self {
            Above => value > limit,
            AtLeast => value >= limit,
            Below => value < limit,
            AtMost => value <= limit,
        }
    }

    /// What follows the subject.
    pub fn words(self, n: &str) -> String {
        match self {
            Above => format!(
                "(is above|is over|exceeds|exceeds|is (greater|higher|more) than|(rises|goes|climbs|gets) (above|over|past)|passes|reads (above|over|more than)|>) {n}"
            ),
            Below => format!(
                "(is below|is under|is (less|lower) than|(falls|drops) (below|under)|(goes|dips|sinks|gets) (below|under)|reads (below|under|less than)|<) {n}"
            ),
            AtLeast => format!(
                "(is at least {n}|(reaches|hits|rises to) {n}|is {n} or (more|higher|above)|is at or above {n}|is no (less|lower) than {n}|>= {n})"
            ),
            AtMost => format!(
                "(is at most {n}|(falls|drops|is down) to {n}|is {n} or (less|lower|below)|is at or below {n}|is no (more|higher) than {n}|does not exceed {n}|<= {n})"
            ),
        }
    }
}

impl Condition {
    fn new(words: String, code: String, test: impl Fn(&[i64]) -> bool + 'static) -> Condition {
        Condition {
            words,
            code,
            test: Rc::new(test),
        }
    }

    pub fn holds(&self, inputs: &[i64]) -> bool {
        (self.test)(inputs)
    }

    pub fn all(parts: &[Condition]) -> Condition {
        let (words, code) = (list(parts, "and"), join(parts, " && "));
        let parts = parts.to_vec();
        Condition::new(words, code, move |inputs| {
            parts.iter().all(|part| part.holds(inputs))
        })
    }

    pub fn any(parts: &[Condition]) -> Condition {
        let (words, code) = (list(parts, "or"), join(parts, " || "));
        let parts = parts.to_vec();
        Condition::new(words, code, move |inputs| {
            parts.iter().any(|part| part.holds(inputs))
        })
    }

    /// The code of its opposite.
    pub fn negated(&self) -> String {
        match self.code.contains(' ') {
            true => format!("not ({})", self.code),
            false => format!("not {}", self.code),
        }
    }
}

fn list(parts: &[Condition], conjunction: &str) -> String {
    let words: Vec<&str> = parts.iter().map(|part| &*part.words).collect();
    let (last, rest) = words.split_last().expect("a list has parts");
    format!("{} {conjunction} {last}", rest.join(", "))
}

fn join(parts: &[Condition], operator: &str) -> String {
    let code = |part: &Condition| match part.code.contains("||") && operator.contains("&&") {
        true => format!("({})", part.code),
        false => part.code.clone(),
    };
    parts.iter().map(code).collect::<Vec<_>>().join(operator)
}

/// A sensor that the rule reads.
pub struct Reading {
    pub sensor: &'static Sensor,
    pub param: Param,
}

impl Reading {
    pub fn subject(&self) -> String {
        format!("[(the |the |){}]", self.sensor.phrase)
    }

    pub fn amount(&self, value: i64) -> String {
        let unit = self.sensor.unit;
        format!("[{}({unit}|{unit}|)]", self.param.ty.literal(value))
    }
}

impl Draft {
    pub fn reading(&mut self) -> Reading {
        let (sensor, param) = self.sensor(self.vertical.sensors);
        Reading { sensor, param }
    }

    pub fn compare(
        &mut self,
        reading: &Reading,
        subject: &str,
        how: Comparison,
        limit: i64,
    ) -> Condition {
        self.try_around(&reading.param, limit);
        let Param { at, ref name, ty } = reading.param;
        Condition::new(
            format!("{subject} {}", how.words(&reading.amount(limit))),
            format!("{name} {} {}", how.symbol(), ty.literal(limit)),
            move |inputs| how.holds(inputs[at], limit),
        )
    }

    pub fn direction(&mut self) -> Comparison {
        let among = self.pick(&[RISING, FALLING]);
        self.pick(&among)
    }

    pub fn comparison(&mut self) -> Condition {
        let (reading, how) = (self.reading(), self.direction());
        let [limit] = self.numbers(&reading.sensor.range);
        self.compare(&reading, &reading.subject(), how, limit)
    }

    /// A range includes its ends.
    pub fn range(&mut self) -> Condition {
        let reading = self.reading();
        let [low, high] = self.numbers(&reading.sensor.range);
        let (subject, to) = (reading.subject(), reading.amount(high));
        let from = format!("[{}]", reading.param.ty.literal(low));
        let mut ends = |lower, upper| {
            [
                self.compare(&reading, &subject, lower, low),
                self.compare(&reading, "it", upper, high),
            ]
        };
        let inside = Condition::all(&ends(AtLeast, AtMost));
        let outside = Condition::any(&ends(Below, Above));
        match self.rng.u8(..5) {
            0..3 => Condition {
                words: format!(
                    "{subject} ((is|stays|lies) between {from} and {to}|is (within|in the range) {from} to {to})"
                ),
                ..inside
            },
            3 => Condition {
                words: format!(
                    "{subject} ((is|goes) outside|leaves the range|is out of the range) {from} to {to}"
                ),
                ..outside
            },
            _ => Condition {
                words: format!("{subject} (is|goes) (below|under) {from} or (above|over) {to}"),
                ..outside
            },
        }
    }

    pub fn flag(&mut self) -> Condition {
        loop {
            let phrase = self.pick(self.vertical.flags);
            let name = identifier(phrase.split(' '));
            if !self.has_param(&name) {
                let at = self.param(&name, Type::Bool, &[0, 1]).at;
                return Condition::new(format!("[{phrase}]"), name, move |inputs| inputs[at] != 0);
            }
        }
    }

    /// A flag, which now and then must be off.
    pub fn state(&mut self) -> Condition {
        let flag = self.flag();
        if self.rng.u8(..4) > 0 {
            return flag;
        }
        let words = flag.words.replace(" is ", "] (is not|is not|isn't) [");
        Condition::new(words, flag.negated(), move |inputs| !flag.holds(inputs))
    }

    /// A comparison or a flag.
    pub fn simple(&mut self) -> Condition {
        if self.rng.u8(..5) < 3 {
            self.comparison()
        } else {
            self.flag()
        }
    }
}
