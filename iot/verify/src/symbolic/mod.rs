//! Runs a function on unknown inputs, and gives the conditions under which it fails.
//!
//! It runs the compiler's middle form, so it knows no rule of the language: matching, contracts,
//! comparison and the library all arrive as plain steps. Every arm of a switch is taken, values
//! are merged where paths meet, and calls are inlined.

mod call;
mod flow;
mod operation;
#[cfg(test)]
mod tests;
mod value;

use rustc_hash::FxHashMap;
use sno_lower::mir::{FuncId, Module, StaticId};
use sno_syntax::Report;
use sno_toolchain::{Target, Toolchain};
use sno_types::Program;

use crate::logic::{Bit, Path, Truth, Word};
use crate::subject::{Candidate, Kind};
use call::Calls;
use flow::Fork;
use value::Value;

const FLOATS: &str = "it uses Float";
const TOO_LARGE: &str = "it is too large for the solver";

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

type Evaluated<T> = Result<T, Halt>;

fn unsupported<T>(reason: impl Into<String>) -> Evaluated<T> {
    Err(Halt::Unsupported(reason.into()))
}

struct Runner<'p> {
    program: &'p Program,
    module: &'p Module,
    path: Path,
    /// Each place on this path at which some inputs failed or went another way, the latest last.
    forks: Vec<Fork>,
    failures: Vec<Bit>,
    readings: Vec<Reading>,
    writes_pins: bool,
    calls: Calls<'p>,
    constants: FxHashMap<StaticId, Value>,
    steps: usize,
    should_stop: &'p dyn Fn() -> bool,
}

pub fn encode(
    toolchain: &Toolchain,
    checked: &sno_toolchain::Program,
    candidate: &Candidate,
    should_stop: &dyn Fn() -> bool,
) -> Result<Encoding, Box<Report>> {
    let built = toolchain.build(checked, Target::Contract { def: candidate.id }, &());
    let artifact = built.map_err(|error| error.into_reports().swap_remove(0))?;
    let module = artifact
        .mir
        .as_ref()
        .expect("this target has a middle form");
    let program = checked.program().expect("it has been built");
    let mut runner = Runner {
        program,
        module,
        path: Path::default(),
        forks: Vec::new(),
        failures: Vec::new(),
        readings: Vec::new(),
        writes_pins: false,
        calls: Calls::new(program),
        constants: FxHashMap::default(),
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
        None => unsupported(FLOATS),
    };
    Ok(Encoding {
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
    })
}

impl Runner<'_> {
    /// Assumes the function's own `requires`, and then calls it. A rule with `prev` also fails where
    /// its result would be refused as the next `prev`.
    fn entry(
        &mut self,
        candidate: &Candidate,
        inputs: &[Input],
        admitted: &mut Option<Bit>,
    ) -> Evaluated<()> {
        let value = |input: &Input| match input {
            Input::Int(word) => Value::Int(word.clone()),
            Input::Bool(bit) => Value::Bool((*bit).into()),
            Input::Unit => Value::Unit,
        };
        let mut args: Vec<Value> = inputs.iter().map(value).collect();
        let parts: Vec<FuncId> = self.module.exports.iter().map(|(_, id)| *id).collect();
        let (body, requires) = parts.split_last().expect("the body is exported last");
        let assumed = self.assume_requires(requires, &args);
        *admitted = match assumed {
            Ok(()) => Some(self.path.reached),
            Err(Halt::DeadEnd) => Some(Bit::FALSE),
            Err(Halt::Unsupported(_)) => None,
        };
        assumed?;
        let result = self.call(*body, args.clone())?;
        if let Some(position) = candidate.prev() {
            args[position] = result;
            for clause in requires {
                let holds = self.clause(*clause, &args)?;
                self.require(holds)?;
            }
        }
        Ok(())
    }

    fn assume_requires(&mut self, clauses: &[FuncId], args: &[Value]) -> Evaluated<()> {
        for _ in 0..REQUIRES_ROUNDS {
            for clause in clauses {
                let holds = self.clause(*clause, args)?;
                self.assume(holds)?;
            }
            // A pin may read otherwise the second time.
            if !self.readings.is_empty() {
                break;
            }
        }
        Ok(())
    }

    fn clause(&mut self, clause: FuncId, args: &[Value]) -> Evaluated<Truth> {
        let holds = self.call(clause, args.to_vec())?;
        self.truth(&holds)
    }

    fn spend(&mut self, steps: usize) -> Evaluated<()> {
        self.steps += steps;
        let is_over = self.steps > MAX_STEPS || self.path.circuit.size() > MAX_GATES;
        if is_over || (self.should_stop)() {
            return unsupported(TOO_LARGE);
        }
        Ok(())
    }
}
