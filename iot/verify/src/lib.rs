//! Proves that a rule keeps its contract, or finds inputs that break it.
//!
//! A rule over Int and Bool is run on unknown inputs (`symbolic`), which gives a circuit of its
//! 64-bit behaviour (`logic`) for a SAT solver. Whatever the solver finds is confirmed by running
//! the compiled rule (`trial`), and what it cannot take is tested instead. This crate knows
//! nothing of MCP or of the command line, and needs a thread with a stack of
//! [`sno_syntax::STACK_BYTES`].

mod finding;
mod inputs;
mod logic;
mod proof;
mod scalar;
mod structured;
mod subject;
mod symbolic;
mod trial;

use std::cell::{Cell, OnceCell};
use std::time::{Duration, Instant};

use sno_syntax::Report;
use sno_toolchain::{Mode, Reach, Subject, Toolchain, Watch, Workspace};
use sno_types::{DefId, Program};

pub use finding::{Finding, Status, Witness};
use subject::Candidate;

/// What to say when there are no findings.
pub const NOTHING_TO_VERIFY: &str = "Nothing to verify: the program has no rule and no function.";

const NONE_ADMITTED: &str = "no input that was tried meets its `requires`";
const NONE_FINISHED: &str = "every input ran into a limit, or it needs files or the network";

const NO_TURN: &str = "the time ran out before its turn";

/// Nearly every proof takes less, so none of those waits behind a hard one.
const BRIEF_PROOF: Duration = Duration::from_millis(300);

pub struct Input<'a> {
    /// It runs the functions that take more than scalars, so it should have workers to stop them.
    pub toolchain: &'a Toolchain,
    pub subject: &'a Subject,
    pub reach: &'a Reach,
    pub watch: &'a dyn Watch,
    /// For the whole file.
    pub time: Duration,
}

/// One finding for each rule and each function with a contract, in source order. In a file with
/// neither, every function is tested. A program with errors gives those.
pub fn verify(input: &Input) -> Result<Vec<Finding>, Vec<Report>> {
    let workspace = input.toolchain.workspace(input.reach.clone());
    verify_in(input, &workspace, &|_| {})
}

/// As [`verify`], with the imports that a workspace gives, which may be unsaved text.
/// Before the hard functions get all the time that is left, `early` is given the others' findings.
pub fn verify_in(
    input: &Input,
    workspace: &Workspace,
    early: &dyn Fn(Vec<Finding>),
) -> Result<Vec<Finding>, Vec<Report>> {
    let started = Instant::now();
    let checked = workspace.check(input.subject, Mode::Program);
    let program = checked.program().ok_or_else(|| checked.error_reports())?;
    sno_rules::check_safe_results(input.toolchain, &checked)?;
    for rule in sno_rules::rules(&checked).unwrap_or_default() {
        rule.check_prev()
            .map_err(|error| vec![checked.sources.report(&error)])?;
    }
    let file = File {
        toolchain: input.toolchain,
        workspace,
        checked: &checked,
        program,
        writers_of_inputs: OnceCell::new(),
    };
    let candidates = subject::candidates(&checked, program);
    let unseen = |one: &Candidate| Finding::new(one.name, Status::Untested).because(NO_TURN);
    let mut findings: Vec<Finding> = candidates.iter().map(unseen).collect();
    let mut open: Vec<usize> = (0..candidates.len()).collect();
    for round in [Round::Glance, Round::Brief, Round::Last] {
        let waiting = std::mem::take(&mut open);
        if matches!(round, Round::Last) && !waiting.is_empty() {
            let is_settled = |position: &usize| waiting.binary_search(position).is_err();
            let settled = (0..findings.len()).filter(is_settled);
            early(settled.map(|it| findings[it].clone()).collect());
        }
        for (turn, &position) in waiting.iter().enumerate() {
            let candidate = &candidates[position];
            let share =
                input.time.saturating_sub(started.elapsed()) / (waiting.len() - turn) as u32;
            let (effort, allowed) = match round {
                Round::Glance => (Effort::Glance, share / 2),
                Round::Brief if waiting.len() == 1 || !candidate.is_scalar() => {
                    open.push(position);
                    continue;
                }
                Round::Brief => (Effort::Proof, BRIEF_PROOF.min(share / 2)),
                Round::Last => (Effort::Proof, share),
            };
            let clock = Clock::new(allowed, input.watch);
            if clock.has_used(1.0) {
                continue;
            }
            let finding = examine(input, &file, candidate, effort, &clock);
            let is_settled = match finding.status {
                Status::Tested if !candidate.is_scalar() => true,
                Status::Untested if !candidate.is_scalar() => false,
                Status::Tested | Status::Untested => {
                    effort == Effort::Proof && !clock.has_cut_short.get()
                }
                // With more time, it may shrink further.
                Status::Counterexample => !clock.has_cut_short.get(),
                _ => true,
            };
            if !is_settled {
                open.push(position);
            }
            // A later round may have had less time, and must not unsay what is known.
            let says_less = match findings[position].status {
                Status::Counterexample => finding.status != Status::Counterexample,
                Status::Tested => finding.status == Status::Untested,
                _ => false,
            };
            if !says_less {
                findings[position] = finding;
            }
        }
    }
    Ok(findings)
}

/// What the functions of one file share.
struct File<'a> {
    toolchain: &'a Toolchain,
    workspace: &'a Workspace,
    checked: &'a sno_toolchain::Program,
    program: &'a Program,
    /// Found when the first rule that writes a pin asks.
    writers_of_inputs: OnceCell<Option<Vec<DefId>>>,
}

impl File<'_> {
    /// Modes outlast a call, so this depends on every rule of the file.
    fn may_write_an_input(&self, rule: DefId) -> bool {
        let writers = self
            .writers_of_inputs
            .get_or_init(|| sno_rules::writers_of_inputs(self.toolchain, self.checked));
        writers
            .as_ref()
            .is_none_or(|writers| writers.contains(&rule))
    }
}

/// Every function has each round before any has the next, so a hard one starves no other.
#[derive(Clone, Copy)]
enum Round {
    Glance,
    Brief,
    /// Those that are still open share all the time that is left.
    Last,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Effort {
    /// A few inputs, and no solver.
    Glance,
    Proof,
}

fn examine(
    input: &Input,
    file: &File,
    candidate: &Candidate,
    effort: Effort,
    clock: &Clock,
) -> Finding {
    if !candidate.is_scalar() {
        return structured::verify(input, file, candidate, clock);
    }
    scalar::verify(file, candidate, effort, clock).unwrap_or_else(|error| {
        let reason = format!("it cannot be called on its own: {}", error.message);
        Finding::new(candidate.name, Status::Untested).because(reason)
    })
}

/// The time that one function is given.
struct Clock<'a> {
    started: Instant,
    allowed: Duration,
    watch: &'a dyn Watch,
    /// Whether any work has been told to stop.
    has_cut_short: Cell<bool>,
}

impl<'a> Clock<'a> {
    fn new(allowed: Duration, watch: &'a dyn Watch) -> Clock<'a> {
        Clock {
            started: Instant::now(),
            allowed,
            watch,
            has_cut_short: Cell::new(false),
        }
    }

    fn has_used(&self, share: f64) -> bool {
        let is_used = self.started.elapsed() >= self.allowed.mul_f64(share)
            || self.watch.is_cancelled()
            || sno_budget::catch(|| ()).is_err();
        if is_used {
            self.has_cut_short.set(true);
        }
        is_used
    }
}
