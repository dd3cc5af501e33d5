//! Running the compiled function: to confirm what the solver found, and to test it.

use sno_syntax::{Code, Diagnostic, Stage};
use sno_toolchain::{Probe, Probed, Scalar};
use sno_types::Checked;

use crate::inputs::{self, Random};
use crate::subject::Candidate;

const WANTED_INPUTS: u32 = 1000;
/// Inputs that are drawn in all, when `requires` refuses most.
const MAX_DRAWS: u32 = 8000;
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
    Passed,
    /// The function's own `requires` refused the input, at this clause.
    Refused(usize),
    /// It ran into a limit or asked for the outside world, which says nothing about the function.
    GivenUp,
    Failed(Box<Diagnostic>),
}

pub struct Trials<'a> {
    candidate: &'a Candidate<'a>,
    wrapping: Probe<'a>,
    checked: Probe<'a>,
}

/// What testing came to.
#[derive(Default)]
pub struct Tally {
    pub passed: u32,
    pub given_up: u32,
    pub failure: Option<Case>,
    pub overflow: Option<Case>,
}

impl<'a> Trials<'a> {
    pub fn new(checked: &'a Checked, candidate: &'a Candidate<'a>) -> Probed<Trials<'a>> {
        Ok(Trials {
            candidate,
            wrapping: Probe::new(checked, candidate.id, false)?,
            checked: Probe::new(checked, candidate.id, true)?,
        })
    }

    pub fn run(&self, case: &Case) -> Verdict {
        let Err(error) = self.wrapping.call(&case.args, &case.pins) else {
            return Verdict::Passed;
        };
        let mut clauses = self.candidate.requires().iter();
        match clauses.position(|clause| Some(clause.test.span) == error.span) {
            Some(clause) if error.code == Code::ContractViolation && is_about(&error, case) => {
                Verdict::Refused(clause)
            }
            _ if is_fault(error.code) => Verdict::Failed(error),
            _ => Verdict::GivenUp,
        }
    }

    /// The overflow of an input that otherwise passes.
    pub fn overflow(&self, case: &Case) -> Option<Box<Diagnostic>> {
        let error = self.checked.call(&case.args, &case.pins).err()?;
        let is_overflow = error.code == Code::RuntimeError && error.message.starts_with("Overflow");
        (is_overflow && matches!(self.run(case), Verdict::Passed)).then_some(error)
    }

    pub fn fails(&self, case: &Case) -> bool {
        matches!(self.run(case), Verdict::Failed(_))
    }

    /// Tries boundaries and then random inputs. Each is a change to the latest one that got
    /// furthest through `requires`, so that narrow ranges of many parameters are still found.
    pub fn test(
        &self,
        start: Option<Case>,
        landmarks: &[f64],
        should_stop: &dyn Fn() -> bool,
    ) -> Tally {
        let (params, mut random) = (&self.candidate.params, Random::new(1));
        let boundaries = params.iter().enumerate().flat_map(|(position, kind)| {
            let values = inputs::boundaries(*kind, landmarks).into_iter();
            values.map(move |value| (position, value))
        });
        let mut boundaries = boundaries.take(WANTED_INPUTS as usize / 2);
        let mut base = start.unwrap_or_else(|| Case {
            args: params
                .iter()
                .map(|kind| inputs::boundaries(*kind, &[])[0])
                .collect(),
            pins: String::new(),
        });
        let (mut tally, mut furthest, mut seen) =
            (Tally::default(), 0, rustc_hash::FxHashSet::default());
        let mut case = base.clone();
        for _ in 0..MAX_DRAWS {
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
            Verdict::Failed(_) => tally.failure = Some(case.clone()),
            Verdict::Passed => {
                tally.passed += 1;
                if tally.overflow.is_none() && self.overflow(case).is_some() {
                    tally.overflow = Some(case.clone());
                }
            }
        }
        self.candidate.requires().len()
    }
}

/// Moves each argument toward zero for as long as the case still shows the fault.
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
    case
}

/// Whether an error is the function's fault, rather than that of a limit or of the outside world.
pub fn is_fault(code: Code) -> bool {
    code.stage() == Stage::Run && code != Code::IoError
}

/// Whether a broken precondition is that of the outermost call. The message lists the arguments,
/// and an inner call with the same ones would have been refused outside already.
fn is_about(error: &Diagnostic, case: &Case) -> bool {
    let Some((_, listed)) = error.message.rsplit_once(", with ") else {
        return true;
    };
    let shown = listed.split(", ").filter_map(|part| part.split_once(" = "));
    shown.zip(&case.args).all(|((_, shown), arg)| {
        // A program's own `impl Show` leaves nothing to compare.
        let is_readable = shown.parse::<f64>().is_ok() || shown.parse::<bool>().is_ok();
        !is_readable || shown == arg.to_string()
    })
}
