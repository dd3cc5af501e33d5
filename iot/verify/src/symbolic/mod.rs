//! Runs a function on unknown inputs, and gives the conditions under which it fails.
//!
//! Both sides of every branch are taken and their values merged, and calls are inlined. The
//! library is read from its own source, so only its intrinsics have a meaning written here.

mod call;
mod expr;
mod operator;
mod pattern;
#[cfg(test)]
mod tests;
mod value;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use sno_types::{Function, Program};

use crate::logic::{Bit, Path, Truth, Word};
use crate::subject::{Candidate, Kind};
use value::{Locals, Value};

const MAX_STEPS: usize = 2_000_000;
/// This bounds the memory of the solver, which runs inside the daemon.
const MAX_GATES: usize = 500_000;
/// A bound that one clause gives another parameter reaches an earlier clause in the next round.
const REQUIRES_ROUNDS: usize = 3;

/// As on Linux. A board has fewer, which `sno firmware` checks.
pub const PIN_COUNT: i64 = sno_std::host::PIN_COUNT as i64;

/// A function as conditions on its inputs.
pub struct Encoding {
    pub path: Path,
    pub inputs: Vec<Input>,
    /// Whether the inputs meet `requires`. It is absent when that could not be encoded.
    pub admitted: Option<Bit>,
    /// Each is true for the inputs on which one place fails.
    pub failures: Vec<Bit>,
    pub readings: Vec<Reading>,
    pub writes_pins: bool,
    /// Why `failures` are only some of all, if so.
    pub gap: Option<String>,
}

pub enum Input {
    Int(Word),
    Bool(Bit),
    Unit,
}

/// One call of `gpio_read`, which may give either level.
pub struct Reading {
    pub reached: Bit,
    pub pin: Word,
    pub level: Bit,
}

enum Halt {
    /// No input gets further on this path.
    DeadEnd,
    /// Completes the sentence "Not proved, since ...".
    Unsupported(String),
}

type Outcome<T> = Result<T, Halt>;

fn unsupported<T>(reason: impl Into<String>) -> Outcome<T> {
    Err(Halt::Unsupported(reason.into()))
}

struct Runner<'p> {
    program: &'p Program,
    path: Path,
    failures: Vec<Bit>,
    readings: Vec<Reading>,
    writes_pins: bool,
    /// The functions that are running, the innermost last.
    running: Vec<&'p Function>,
    /// The library function that the program's own code called last.
    called: &'p str,
    /// A number for each text that is written out.
    texts: FxHashMap<Arc<str>, i64>,
    steps: usize,
    should_stop: &'p dyn Fn() -> bool,
}

pub fn encode(
    program: &Program,
    candidate: &Candidate,
    should_stop: &dyn Fn() -> bool,
) -> Encoding {
    let mut runner = Runner {
        program,
        path: Path::default(),
        failures: Vec::new(),
        readings: Vec::new(),
        writes_pins: false,
        running: Vec::new(),
        called: "",
        texts: FxHashMap::default(),
        steps: 0,
        should_stop,
    };
    let input = |kind: &Kind| match kind {
        Kind::Int => Some(Input::Int(runner.path.any_int())),
        Kind::Bool => Some(Input::Bool(runner.path.circuit.input())),
        Kind::Unit => Some(Input::Unit),
        Kind::Float | Kind::Other => None,
    };
    let inputs: Option<Vec<Input>> = candidate.params.iter().map(input).collect();
    let mut admitted = None;
    let outcome = match &inputs {
        Some(inputs) => runner.entry(candidate, inputs, &mut admitted),
        None => unsupported(expr::FLOATS),
    };
    Encoding {
        path: runner.path,
        inputs: inputs.unwrap_or_default(),
        admitted,
        failures: runner.failures,
        readings: runner.readings,
        writes_pins: runner.writes_pins,
        gap: match outcome {
            Ok(()) | Err(Halt::DeadEnd) => None,
            Err(Halt::Unsupported(reason)) => Some(reason),
        },
    }
}

impl<'p> Runner<'p> {
    /// Assumes the function's own `requires`, and then calls it. A rule with `prev` also fails where
    /// its result would be refused as the next `prev`.
    fn entry(
        &mut self,
        candidate: &Candidate,
        inputs: &[Input],
        admitted: &mut Option<Bit>,
    ) -> Outcome<()> {
        let value = |input: &Input| match input {
            Input::Int(word) => Value::Int(word.clone()),
            Input::Bool(bit) => Value::Bool((*bit).into()),
            Input::Unit => Value::Unit,
        };
        let mut args: Vec<Value> = inputs.iter().map(value).collect();
        let def = self.program.def(candidate.id);
        let Some(function) = &def.function else {
            return unsupported("it has no equations");
        };
        let mut locals = Locals::for_call(def, function, &args);
        let assumed = self.assume_requires(function, &mut locals);
        *admitted = match assumed {
            Ok(()) => Some(self.path.reached),
            Err(Halt::DeadEnd) => Some(Bit::FALSE),
            Err(Halt::Unsupported(_)) => None,
        };
        assumed?;
        self.running.push(function);
        let result = self.body_and_ensures(function, &mut locals)?;
        let rest = args.get(function.params.len()..).unwrap_or_default();
        let result = self.apply(result, rest.to_vec())?;
        if let Some(position) = candidate.prev() {
            args[position] = result;
            self.demand_requires(function, &mut Locals::for_call(def, function, &args))?;
        }
        Ok(())
    }

    fn assume_requires(&mut self, function: &'p Function, locals: &mut Locals<'p>) -> Outcome<()> {
        let clauses = function.contract.iter().flat_map(|all| &all.requires);
        for _ in 0..REQUIRES_ROUNDS {
            for clause in clauses.clone() {
                let holds = self.truth(&clause.test, locals)?;
                self.assume(&holds)?;
            }
            // A pin may read otherwise the second time.
            if !self.readings.is_empty() {
                break;
            }
        }
        Ok(())
    }

    fn spend(&mut self, steps: usize) -> Outcome<()> {
        self.steps += steps;
        let is_over = self.steps > MAX_STEPS || self.path.circuit.size() > MAX_GATES;
        match is_over || (self.should_stop)() {
            true => unsupported("it is too large for the solver"),
            false => Ok(()),
        }
    }

    fn assume(&mut self, truth: &Truth) -> Outcome<()> {
        self.path.assume(truth);
        match self.path.reached {
            Bit::FALSE => Err(Halt::DeadEnd),
            _ => Ok(()),
        }
    }

    /// The program fails here unless this holds.
    fn require(&mut self, truth: &Truth) -> Outcome<()> {
        let fails = self.path.circuit.and(self.path.reached, !truth.bit);
        if fails != Bit::FALSE {
            self.failures.push(fails);
        }
        self.assume(truth)
    }

    fn fail<T>(&mut self) -> Outcome<T> {
        self.failures.push(self.path.reached);
        Err(Halt::DeadEnd)
    }

    /// Runs `arm` once for each outcome of the test, and merges what it gives.
    fn branch(
        &mut self,
        test: &Truth,
        mut arm: impl FnMut(&mut Self, bool) -> Outcome<Value<'p>>,
    ) -> Outcome<Value<'p>> {
        if let Some(taken) = test.bit.known() {
            return arm(self, taken);
        }
        let before = self.path.mark();
        let mut is_whole = true;
        let mut side = |this: &mut Self, taken: bool, test: Truth| {
            let outcome = this.assume(&test).and_then(|()| {
                let entered = this.path.reached;
                let value = arm(this, taken).inspect_err(|_| is_whole = false)?;
                is_whole &= this.path.reached == entered;
                Ok((this.narrowed(value), this.path.reached))
            });
            this.path.go_back(before);
            match outcome {
                Err(Halt::DeadEnd) => Ok(None),
                other => other.map(Some),
            }
        };
        let (yes, no) = (
            side(self, true, test.clone())?,
            side(self, false, !test.clone())?,
        );
        let (value, reached) = match (yes, no) {
            (Some((yes, one)), Some((no, other))) => (
                self.merge(test, &yes, &no)?,
                self.path.circuit.or(one, other),
            ),
            (one, other) => {
                let taken = if one.is_some() {
                    test.clone()
                } else {
                    !test.clone()
                };
                self.path.assume(&taken);
                one.or(other).ok_or(Halt::DeadEnd)?
            }
        };
        if !is_whole {
            self.path.reached = reached;
        }
        Ok(value)
    }
}
