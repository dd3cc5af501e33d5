//! The two passes over an asset: one decides, and one explains.

use std::time::Duration;

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::json::JsonTextNode;
use jsonschema::{ValidationError, Validator};
use serde::{Deserialize, Serialize};
use sno_diagnostics::Code;

use crate::compile::{Compiled, Patterns};
use crate::explain;
use crate::reply::{Failure, Fault};
use crate::view::{Meter, Metered, View};

/// The longest string or key whose match is sure to be brief. Backtracking can take cubic time, and
/// counted repetition quadratic.
const BRIEF_BACKTRACKING_BYTES: usize = 256;
const BRIEF_LINEAR_BYTES: usize = 2048;

#[derive(Serialize, Deserialize)]
pub enum Verdict {
    Valid,
    /// With whether there are more faults than these.
    Invalid(Vec<Fault>, bool),
    /// A limit came first, at these places. The asset may be valid or not.
    Undecided(Vec<Fault>),
    /// Why the schema cannot be loaded.
    Unusable(String),
}

impl Verdict {
    pub fn too_slow() -> Verdict {
        Verdict::Undecided(vec![Fault {
            path: "/".to_owned(),
            msg: "validation_too_slow: stopped at the limit of work; the usual cause is a pattern \
                  that backtracks on a long string, or alternatives that nest deeply. Start the \
                  pattern with ^, or simplify it"
                .to_owned(),
        }])
    }

    pub fn into_result(self) -> Result<(), Box<Failure>> {
        let (reason, errors, truncated) = match self {
            Verdict::Valid => return Ok(()),
            Verdict::Unusable(cause) => return Err(Failure::schema_load(&cause)),
            Verdict::Invalid(errors, truncated) => (Code::ValidationFailed, errors, truncated),
            Verdict::Undecided(errors) => (Code::ValidationTooSlow, errors, false),
        };
        let mut failure = Failure::new(reason);
        (failure.errors, failure.truncated) = (errors, truncated);
        Err(failure)
    }
}

/// Gives the processor time that it took too. One match may overrun `allowance` by any amount.
pub fn in_full(
    schema: &Compiled,
    asset: JsonTextNode,
    allowance: Duration,
    pass_starts: &dyn Fn(),
) -> (Verdict, Duration) {
    let new_meter = || {
        pass_starts();
        Meter::new(allowance, schema.patterns, usize::MAX)
    };
    let passes = Passes::run(&schema.validator, asset, &new_meter);
    (passes.verdict, passes.time_used)
}

/// As [`in_full`], but with no verdict where that would take a match that might not be brief.
pub fn briefly(
    schema: &Compiled,
    asset: JsonTextNode,
    allowance: Duration,
) -> (Option<Verdict>, Duration) {
    let longest_text = match schema.patterns {
        Patterns::None => usize::MAX,
        Patterns::Linear => BRIEF_LINEAR_BYTES,
        Patterns::Backtracking => BRIEF_BACKTRACKING_BYTES,
    };
    let validator = schema.brief.as_ref().unwrap_or(&schema.validator);
    let new_meter = || Meter::new(allowance, schema.patterns, longest_text);
    let passes = Passes::run(validator, asset, &new_meter);
    let verdict = (!passes.left_a_match).then_some(passes.verdict);
    (verdict, passes.time_used)
}

struct Passes {
    verdict: Verdict,
    /// A match was cut off, or not even started.
    left_a_match: bool,
    time_used: Duration,
}

impl Passes {
    fn run(
        validator: &Validator<Metered>,
        asset: JsonTextNode,
        new_meter: &dyn Fn() -> Meter,
    ) -> Passes {
        let first = new_meter();
        let view = View::of_asset(asset, &first);
        let is_valid =
            Meter::supervise(|| validator.is_valid(view)) == Some(true) && !first.is_spent();
        let mut passes = Passes {
            verdict: match is_valid {
                true => Verdict::Valid,
                false => Verdict::too_slow(),
            },
            left_a_match: first.met_long_text(),
            time_used: first.time_used(),
        };
        if is_valid || passes.left_a_match {
            return passes;
        }
        let meter = new_meter();
        let view = View::of_asset(asset, &meter);
        let errors = Meter::supervise(|| validator.iter_errors(view).collect::<Vec<_>>());
        let (cut_off, certain): (Vec<_>, Vec<_>) =
            errors.into_iter().flatten().partition(is_cut_off);
        let (faults, more) = explain::faults(&certain);
        passes.left_a_match = meter.met_long_text() || !cut_off.is_empty();
        passes.time_used += meter.time_used();
        if !faults.is_empty() {
            let is_partial = more || meter.is_spent() || !cut_off.is_empty();
            passes.verdict = Verdict::Invalid(faults, is_partial);
        } else if !cut_off.is_empty() {
            passes.verdict = Verdict::Undecided(explain::faults(&cut_off).0);
        } else if first.is_spent() && !meter.is_spent() {
            passes.verdict = Verdict::Valid;
        }
        passes
    }
}

/// The validator tries both outcomes of a match that it could not finish. Its other errors are
/// those that hold either way.
fn is_cut_off(error: &ValidationError) -> bool {
    matches!(error.kind(), Kind::BacktrackLimitExceeded { .. })
}
