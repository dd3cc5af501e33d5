//! Running the compiled function: to confirm what the solver found, and to test it.

use sno_syntax::{Code, Diagnostic, Report, Stage};
use sno_toolchain::{Probe, Program, Scalar, Toolchain};

use crate::Effort;
use crate::inputs::{self, Random};
use crate::subject::Candidate;

const WANTED_INPUTS: u32 = 1000;
/// Inputs that are drawn in all, when `requires` refuses most.
const MAX_DRAWS: u32 = 8000;
const GLANCED_DRAWS: u32 = 100;
/// After this many inputs have run into a limit, only small ones are drawn. At twice as many, none.
const MAX_GIVEN_UP: u32 = 10;
const MAX_SHRINK_RUNS: u32 = 2000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Case {
    pub args: Vec<Scalar>,
    /// The readings of pins, as in `4=1,17=0110`.
    pub pins: String,
}

pub enum Verdict {
    Passed(Scalar),
    /// The function's own `requires` refused the input, at this clause.
    Refused(usize),
    /// The rule gave this, and this clause then refused it as `prev` with the same other inputs.
    Stuck(Scalar, usize),
    /// It ran into a limit or asked for the outside world, which says nothing about the function.
    GivenUp,
    Failed(Box<Diagnostic>),
}

pub struct Trials<'a> {
    candidate: &'a Candidate<'a>,
    probe: Probe<'a>,
    /// The `requires` alone, for a function that may also be refused in a call of itself.
    requires: Option<Probe<'a>>,
    /// Set when the function is known to use no file, so that only a misused pin gives `io_error`.
    pub blames_io: bool,
}

/// What testing came to.
#[derive(Default)]
pub struct Tally {
    pub passed: u32,
    pub given_up: u32,
    pub failure: Option<Case>,
    /// The first inputs that passed, and whether any would with the first value of `prev`.
    pub first_passed: Option<Case>,
    pub can_start: bool,
}

impl<'a> Trials<'a> {
    pub fn new(
        toolchain: &Toolchain,
        program: &'a Program,
        candidate: &'a Candidate<'a>,
    ) -> Result<Trials<'a>, Box<Report>> {
        let probe = toolchain.probe(program, candidate.id)?;
        let mut requires = None;
        if candidate.is_called && !candidate.requires().is_empty() {
            requires = Some(toolchain.probe_requires(program, candidate.id)?);
        }
        Ok(Trials {
            candidate,
            probe,
            requires,
            blames_io: false,
        })
    }

    /// A rule with `prev` is called a second time, with its own result.
    pub fn run(&self, case: &Case) -> Verdict {
        let verdict = self.call(case);
        if let Verdict::Passed(result) = verdict
            && let Some(next) = self.with_prev(case, result)
            && let Verdict::Refused(clause) = self.call(&next)
        {
            return Verdict::Stuck(result, clause);
        }
        verdict
    }

    /// Gives nothing unless the function is a rule with `prev`.
    pub fn with_prev(&self, case: &Case, prev: Scalar) -> Option<Case> {
        let position = self.candidate.prev()?;
        let mut changed = case.clone();
        changed.args[position] = prev;
        Some(changed)
    }

    /// The same inputs in a rule's very first call.
    pub fn at_start(&self, case: &Case) -> Option<Case> {
        self.with_prev(case, inputs::zero(self.candidate.result))
    }

    pub fn call(&self, case: &Case) -> Verdict {
        let error = match self.probe.call(&case.args, &case.pins) {
            Ok(result) => return Verdict::Passed(result),
            Err(error) => error,
        };
        let mut clauses = self.candidate.requires().iter();
        match clauses.position(|clause| Some(clause.test.span) == error.span) {
            Some(clause) if error.code == Code::ContractViolation && self.refuses(clause, case) => {
                Verdict::Refused(clause)
            }
            _ if error.code == Code::IoError && self.blames_io => Verdict::Failed(error),
            _ if is_fault(error.code) => Verdict::Failed(error),
            _ => Verdict::GivenUp,
        }
    }

    /// Whether it was the outermost call that this clause refused.
    fn refuses(&self, clause: usize, case: &Case) -> bool {
        let Some(requires) = &self.requires else {
            return true;
        };
        let first_refusal = requires.call(&case.args, &case.pins);
        first_refusal.is_ok_and(|first| first == Scalar::Int(clause as i64))
    }

    pub fn fails(&self, case: &Case) -> bool {
        matches!(self.run(case), Verdict::Failed(_) | Verdict::Stuck(..))
    }

    /// Tries boundaries and then random inputs. Each is a change to the latest one that got
    /// furthest through `requires`, so that narrow ranges of many parameters are still found.
    pub fn test(
        &self,
        start: Option<Case>,
        landmarks: &[f64],
        effort: Effort,
        should_stop: &dyn Fn() -> bool,
    ) -> Tally {
        let (params, mut random) = (&self.candidate.params, Random::new(1));
        let boundaries = params.iter().enumerate().flat_map(|(position, kind)| {
            let values = inputs::boundaries(*kind, landmarks).into_iter();
            values.map(move |value| (position, value))
        });
        let mut boundaries = boundaries.take(WANTED_INPUTS as usize / 2);
        let mut base = start.unwrap_or_else(|| Case {
            args: params.iter().copied().map(inputs::zero).collect(),
            pins: String::new(),
        });
        let (mut tally, mut furthest, mut seen) =
            (Tally::default(), 0, rustc_hash::FxHashSet::default());
        let mut case = base.clone();
        let draws = match effort {
            Effort::Glance => GLANCED_DRAWS,
            Effort::Proof => MAX_DRAWS,
        };
        for _ in 0..draws {
            if seen.insert(format!("{:?}", case.args)) {
                let progress = self.count(&case, &mut tally);
                if progress >= furthest {
                    (base, furthest) = (case, progress);
                }
            }
            let is_done = tally.passed == WANTED_INPUTS || tally.given_up == 2 * MAX_GIVEN_UP;
            if is_done || tally.failure.is_some() || params.is_empty() || should_stop() {
                break;
            }
            case = base.clone();
            let only_small = tally.given_up >= MAX_GIVEN_UP;
            if let Some((position, value)) = boundaries.next().filter(|_| !only_small) {
                case.args[position] = value;
                continue;
            }
            for _ in 0..=random.below(params.len()) {
                let position = random.below(params.len());
                case.args[position] = match random.scalar(params[position], landmarks) {
                    Scalar::Int(_) if only_small => Scalar::Int(random.small_int()),
                    value => value,
                };
            }
        }
        tally
    }

    /// Runs a case, and gives how many clauses of `requires` it met.
    fn count(&self, case: &Case, tally: &mut Tally) -> usize {
        match self.run(case) {
            Verdict::Refused(clause) => return clause,
            Verdict::GivenUp => {
                tally.given_up += 1;
                return 0;
            }
            Verdict::Failed(_) | Verdict::Stuck(..) => tally.failure = Some(case.clone()),
            Verdict::Passed(_) => {
                tally.passed += 1;
                tally.first_passed.get_or_insert_with(|| case.clone());
                if !tally.can_start {
                    let first = self.at_start(case).map(|first| self.call(&first));
                    tally.can_start = !matches!(first, Some(Verdict::Refused(_)));
                }
            }
        }
        self.candidate.requires().len()
    }
}

/// Moves each argument toward zero, and drops the readings of pins, for as long as the case still shows the fault.
pub fn shrink(
    mut case: Case,
    shows: impl Fn(&Case) -> bool,
    should_stop: &dyn Fn() -> bool,
) -> Case {
    let mut runs = (0..MAX_SHRINK_RUNS).take_while(|_| !should_stop());
    let mut smaller = |case: &Case| {
        let changes = case.args.iter().enumerate().flat_map(|(position, value)| {
            inputs::simpler(*value)
                .into_iter()
                .map(move |value| (position, value))
        });
        let changed = changes.zip(&mut runs).map(|((position, value), _)| {
            let mut changed = case.clone();
            changed.args[position] = value;
            changed
        });
        changed.into_iter().find(&shows)
    };
    while let Some(next) = smaller(&case) {
        case = next;
    }
    let without_pins = Case {
        pins: String::new(),
        ..case.clone()
    };
    if shows(&without_pins) {
        without_pins
    } else {
        case
    }
}

/// Whether an error is the function's fault, rather than that of a limit or of the outside world.
pub fn is_fault(code: Code) -> bool {
    code.stage() == Stage::Run && code != Code::IoError
}
