//! Verifying a function whose parameters and result are Int, Bool, Float or `()`.

use sno_syntax::{Code, Diagnostic, Severity, Span};
use sno_toolchain::Probed;
use sno_types::{Checked, Program};

use crate::finding::{Finding, Status, Witness};
use crate::proof::{Prover, Search};
use crate::subject::Candidate;
use crate::trial::{Case, Tally, Trials, Verdict, shrink};
use crate::{Clock, inputs, symbolic};

const OUT_OF_TIME: &str = "the solver ran out of time; narrower `requires` bounds help it";
const UNCONFIRMED: &str = "the solver found an input that did no harm when it was run";
/// How much of the file, from the function on, is searched for numbers before the rest.
const NEARBY_BYTES: usize = 2000;

struct Verifier<'a> {
    checked: &'a Checked,
    candidate: &'a Candidate<'a>,
    trials: Trials<'a>,
    clock: &'a Clock<'a>,
}

pub fn verify(
    checked: &Checked,
    program: &Program,
    candidate: &Candidate,
    clock: &Clock,
) -> Probed<Finding> {
    let verifier = Verifier {
        checked,
        candidate,
        trials: Trials::new(checked, candidate)?,
        clock,
    };
    let mut prover = Prover {
        encoding: symbolic::encode(program, candidate.id, &candidate.params, &|| {
            clock.has_used(0.5)
        }),
        clock,
    };
    Ok(verifier.judge(&mut prover))
}

impl Verifier<'_> {
    /// Testing comes first. It finds most faults sooner than the solver, and it checks every proof
    /// against the compiled code.
    fn judge(&self, prover: &mut Prover) -> Finding {
        let start = match prover.admitted() {
            Search::Nothing => return self.unsatisfiable(),
            Search::Found(case) => Some(case),
            Search::Undecided => None,
        };
        let tally = self
            .trials
            .test(start, &self.landmarks(), &|| self.clock.has_used(0.25));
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
        match prover.failure() {
            Search::Nothing => {}
            Search::Undecided => note(OUT_OF_TIME),
            Search::Found(case) => match self.counterexample(case) {
                Some(finding) => return finding,
                None => note(UNCONFIRMED),
            },
        }
        let mut overflow = tally.overflow.clone().and_then(|case| self.overflow(case));
        if overflow.is_none() {
            match prover.overflow() {
                Search::Nothing => {}
                Search::Undecided => note(OUT_OF_TIME),
                Search::Found(case) => {
                    overflow = self.overflow(case);
                    if overflow.is_none() {
                        note(UNCONFIRMED);
                    }
                }
            }
        }
        Finding {
            overflow,
            ..self.without_fault(&tally, doubt)
        }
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
        let text = self.checked.sources.entry().text();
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
            report: self.checked.sources.report(&error),
        };
        Finding::failed(self.candidate.name, Status::Unsatisfiable, witness)
    }

    fn shrunk(&self, case: Case, shows: impl Fn(&Case) -> bool) -> Option<Case> {
        shows(&case).then(|| shrink(case, shows, &|| self.clock.has_used(1.0)))
    }

    fn counterexample(&self, case: Case) -> Option<Finding> {
        let case = self.shrunk(case, |case| self.trials.fails(case))?;
        let Verdict::Failed(error) = self.trials.run(&case) else {
            return None;
        };
        let witness = self.witness(&case, &error);
        Some(Finding::failed(
            self.candidate.name,
            Status::Counterexample,
            witness,
        ))
    }

    fn overflow(&self, case: Case) -> Option<Witness> {
        let case = self.shrunk(case, |case| self.trials.overflow(case).is_some())?;
        let mut error = self.trials.overflow(&case)?;
        error.hint = "The result wraps around. Bound the parameters with `requires`, or divide \
                      before multiplying."
            .to_owned();
        let mut witness = self.witness(&case, &error);
        witness.report.code = "overflow".to_owned();
        witness.report.severity = Severity::Warning;
        Some(witness)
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
            report: self.checked.sources.report(error),
        }
    }
}
