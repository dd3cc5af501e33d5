//! Verifying a function whose parameters and result are Int, Bool, Float or `()`.

use sno_syntax::{Code, Diagnostic, Span};
use sno_toolchain::Scalar;

use crate::finding::{Finding, Status, Witness};
use crate::proof::{Prover, Search};
use crate::subject::Candidate;
use crate::trial::{Case, Tally, Trials, Verdict, shrink};
use crate::{Clock, Effort, File, inputs, symbolic};

const OUT_OF_TIME: &str = "the solver ran out of time; narrower `requires` bounds help it";
const UNCONFIRMED: &str = "the solver found an input that did no harm when it was run";
const NOT_ASKED: &str = "the time ran out before the solver had its turn";
const TIED_PREV: &str =
    "its `requires` ties `prev` to another input, which may change between calls";
const PIN_MODES: &str =
    "it writes a pin that may be an input by then; call `gpio_mode pin \"out\"` first";
const NO_START: &str = "no input was found that `requires` admits with the first `prev`";
/// How much of the file, from the function on, is searched for numbers before the rest.
const NEARBY_BYTES: usize = 2000;

struct Verifier<'a> {
    file: &'a File<'a>,
    candidate: &'a Candidate<'a>,
    trials: Trials<'a>,
    clock: &'a Clock<'a>,
}

pub fn verify(
    file: &File,
    candidate: &Candidate,
    effort: Effort,
    clock: &Clock,
) -> Result<Finding, Box<sno_syntax::Report>> {
    let (checked, program) = (file.checked, file.program);
    let mut verifier = Verifier {
        file,
        candidate,
        trials: Trials::new(file.toolchain, checked, candidate)?,
        clock,
    };
    if effort == Effort::Glance {
        return Ok(verifier.glance());
    }
    let mut prover = Prover {
        encoding: symbolic::encode(file.toolchain, checked, candidate, &|| clock.has_used(0.5))?,
        clock,
    };
    // A trial lacks the outputs that safe states start with, so its pins may fail where a device's do not.
    let has_safe_pins = checked.rules().any(|(_, rule)| {
        program
            .safe_state(rule)
            .is_some_and(|safe| !safe.pins.is_empty())
    });
    verifier.trials.blames_io = prover.encoding.gap.is_none() && !has_safe_pins;
    Ok(verifier.judge(&mut prover))
}

impl Verifier<'_> {
    fn glance(&self) -> Finding {
        let tally = self.test(None, Effort::Glance, 1.0);
        let broken = tally
            .failure
            .clone()
            .and_then(|case| self.counterexample(case));
        broken.unwrap_or_else(|| self.without_fault(&tally, Some(NOT_ASKED.to_owned())))
    }

    fn test(&self, start: Option<Case>, effort: Effort, share: f64) -> Tally {
        let should_stop = || self.clock.has_used(share);
        self.trials
            .test(start, &self.landmarks(), effort, &should_stop)
    }

    /// Testing comes first. It finds most faults sooner than the solver, and it checks every proof
    /// against the compiled code.
    fn judge(&self, prover: &mut Prover) -> Finding {
        let start = match prover.admitted() {
            Search::Nothing => return self.unsatisfiable(),
            Search::Found(case) => Some(case),
            Search::Undecided => None,
        };
        let is_satisfiable = start.is_some();
        let tally = self.test(start, Effort::Proof, 0.25);
        if let Some(finding) = tally
            .failure
            .clone()
            .and_then(|case| self.counterexample(case))
        {
            return finding;
        }
        let mut doubt = prover.encoding.gap.clone();
        if !self.candidate.is_rule() {
            doubt.get_or_insert("it is not named `rule_*`".to_owned());
        }
        let mut note = |reason: &str| _ = doubt.get_or_insert(reason.to_owned());
        if self.candidate.ties_prev_to_an_input() {
            note(TIED_PREV);
        }
        if prover.encoding.writes_pins && self.file.may_write_an_input(self.candidate.id) {
            note(PIN_MODES);
        }
        // Anything can be proved of a function that admits no input.
        if !is_satisfiable && tally.passed == 0 {
            note(OUT_OF_TIME);
        }
        if let Some(position) = self.candidate.prev().filter(|_| !tally.can_start) {
            let search = prover.admitted_at_zero(position);
            if !matches!(search, Search::Found(_)) {
                match tally
                    .first_passed
                    .as_ref()
                    .and_then(|case| self.false_start(case))
                {
                    Some(finding) => return finding,
                    None => note(NO_START),
                }
            }
        }
        match prover.failure() {
            Search::Nothing => {}
            Search::Undecided => note(OUT_OF_TIME),
            Search::Found(case) => match self.counterexample(case) {
                Some(finding) => return finding,
                None => note(UNCONFIRMED),
            },
        }
        self.without_fault(&tally, doubt)
    }

    fn without_fault(&self, tally: &Tally, doubt: Option<String>) -> Finding {
        let finding = |status| Finding {
            inputs_tested: Some(tally.passed),
            ..Finding::new(self.candidate.name, status)
        };
        match (doubt, tally.passed, tally.given_up) {
            (None, ..) => finding(Status::Proved),
            (Some(_), 0, 0) => finding(Status::Untested).because(crate::NONE_ADMITTED),
            (Some(_), 0, _) => finding(Status::Untested).because(crate::NONE_FINISHED),
            (Some(doubt), _, 0) => finding(Status::Tested).because(doubt),
            (Some(doubt), _, given_up) => finding(Status::Tested).because(format!(
                "{doubt}; {given_up} more inputs were too large to finish"
            )),
        }
    }

    fn landmarks(&self) -> Vec<f64> {
        let text = self.file.checked.sources.entry().text();
        let start = text.floor_char_boundary(self.candidate.def.span.start as usize);
        let first_clause = self.candidate.requires().first();
        let start = first_clause.map_or(start, |clause| start.min(clause.test.span.start as usize));
        let nearby = &text[start..text.floor_char_boundary(start + NEARBY_BYTES)];
        inputs::landmarks(&format!("{nearby} {text}"))
    }

    fn unsatisfiable(&self) -> Finding {
        let clauses = self.candidate.requires();
        let span = match clauses {
            [first, .., last] => Span {
                end: last.test.span.end,
                ..first.test.span
            },
            [only] => only.test.span,
            [] => self.candidate.def.span,
        };
        let error = Diagnostic::error(
            Code::ContractViolation,
            span,
            format!(
                "No input meets the `requires` of {}, so every call fails",
                self.candidate.name
            ),
            "All the clauses must hold at once. Look for two that contradict each other, or for \
             `&&` where `||` was meant.",
        );
        let witness = Witness {
            inputs: Vec::new(),
            report: self.file.checked.sources.report(&error),
        };
        Finding::failed(self.candidate.name, Status::Unsatisfiable, witness)
    }

    fn counterexample(&self, mut case: Case) -> Option<Finding> {
        // The solver also evaluates the next call's `requires`, which can fail by itself.
        if let Verdict::Passed(result) = self.trials.run(&case) {
            case = self.trials.with_prev(&case, result)?;
        }
        if !self.trials.fails(&case) {
            return None;
        }
        let fails = |case: &Case| self.trials.fails(case);
        let case = shrink(case, fails, &|| self.clock.has_used(1.0));
        match self.trials.run(&case) {
            Verdict::Failed(error) => Some(self.broken(&case, &error)),
            Verdict::Stuck(result, clause) => Some(self.stuck(&case, result, clause)),
            _ => None,
        }
    }

    fn stuck(&self, case: &Case, result: Scalar, clause: usize) -> Finding {
        let (name, clause) = (self.candidate.name, &self.candidate.requires()[clause]);
        let error = Diagnostic::error(
            Code::ContractViolation,
            clause.test.span,
            format!(
                "{name} gives {result}, and then refuses that as `prev`: {}",
                clause.text
            ),
            "A failed call leaves `prev` as it is, so the same inputs would fail for ever. Keep the \
             result within this clause, as with `min` or `clamp`, or widen the clause.",
        );
        self.broken(case, &error)
    }

    /// `passed` shows that the other inputs are not to blame for a refusal of the first call.
    fn false_start(&self, passed: &Case) -> Option<Finding> {
        let case = self.trials.at_start(passed)?;
        let Verdict::Refused(clause) = self.trials.call(&case) else {
            return None;
        };
        let (name, clause) = (self.candidate.name, &self.candidate.requires()[clause]);
        let first = inputs::zero(self.candidate.result);
        let error = Diagnostic::error(
            Code::ContractViolation,
            clause.test.span,
            format!(
                "`prev` starts as {first}, and {name} refuses that: {}",
                clause.text
            ),
            format!(
                "A failed call leaves `prev` as it is, so the rule would never give a result. Let \
                 this clause admit {first}, and treat that as the start in the rule's body."
            ),
        );
        Some(self.broken(&case, &error))
    }

    fn broken(&self, case: &Case, error: &Diagnostic) -> Finding {
        let witness = self.witness(case, error);
        Finding::failed(self.candidate.name, Status::Counterexample, witness)
    }

    fn witness(&self, case: &Case, error: &Diagnostic) -> Witness {
        let names = self.candidate.param_names.iter().cloned();
        let args = names.zip(case.args.iter().map(ToString::to_string));
        let pins = case.pins.split(',').filter_map(|pin| pin.split_once('='));
        let pins = pins.map(|(pin, levels)| {
            let levels: Vec<String> = levels.chars().map(String::from).collect();
            (format!("gpio_read {pin}"), levels.join(" then "))
        });
        Witness {
            inputs: args.chain(pins).collect(),
            report: self.file.checked.sources.report(error),
        }
    }
}
