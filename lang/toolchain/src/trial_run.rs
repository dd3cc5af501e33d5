//! Runs a translation before it is offered as a fix, to see whether it stops where its source would not.

use sno_exec::{Failure, FuelLimit, Job, Stop};
use sno_lower::Lowering;
use sno_mend::{Cause, Ending};
use sno_types::{Checked, DefId, Program, TestKind};

use crate::build::wasm;
use crate::explain::ErrorContext;

/// More tests than this count as a run that does not end in time.
const MAX_TESTS: usize = 32;

pub(crate) fn run(checked: &Checked, max_depth: Option<usize>, warm: Option<&Lowering>) -> Ending {
    let Some(typed) = checked.program() else {
        return Ending::Finished;
    };
    let run = |entry| run_entry(checked, typed, entry, max_depth, warm);
    let ending = typed.main().map_or(Ending::Finished, run);
    if !matches!(ending, Ending::Finished) {
        return ending;
    }
    let tests = checked.tests.iter().filter(|it| it.kind == TestKind::Test);
    let entries = tests.filter_map(|test| test.entry.as_ref().ok());
    for (count, entry) in entries.enumerate() {
        // A test may stop by the writer's mistake, which is no reason to withhold a translation.
        if count == MAX_TESTS || !matches!(run(*entry), Ending::Finished) {
            return Ending::Unfinished;
        }
    }
    Ending::Finished
}

fn run_entry(
    checked: &Checked,
    typed: &Program,
    entry: DefId,
    max_depth: Option<usize>,
    warm: Option<&Lowering>,
) -> Ending {
    let options = sno_lower::Options {
        optimise: false,
        check_leaks: false,
    };
    let lowered = match warm {
        Some(warm) => warm.lower(typed, entry, options),
        None => Lowering::new().lower(typed, entry, options),
    };
    let Ok(artifact) = lowered.map(wasm) else {
        return Ending::Finished;
    };
    // The same for every caller, since the check is cached. It grants nothing.
    let job = Job::default();
    let (ending, _) = sno_exec::interpret(&artifact.bytes, &job, FuelLimit::Trial { max_depth });
    let Some(Err(stop)) = ending.map(|ending| ending.result) else {
        return Ending::Finished;
    };
    let cause = match &stop {
        Stop::Failed { failure, .. } if *failure != Failure::MemoryLimit => cause(*failure),
        Stop::Exited(_) => return Ending::Finished,
        _ => return Ending::Unfinished,
    };
    let context = ErrorContext {
        checked,
        job: &job,
        entry: typed.def(entry).span,
        artifact: Some(&artifact),
    };
    Ending::Failed(cause, context.explain(stop).into())
}

fn cause(failure: Failure) -> Cause {
    use Failure::*;
    match failure {
        IntegerOverflow | FloatOutOfRange => Cause::Overflow,
        Raised => Cause::Raised,
        Precondition => Cause::Contract,
        _ => Cause::Other,
    }
}
