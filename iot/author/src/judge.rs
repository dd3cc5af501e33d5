//! Takes one reply as far as it goes: fixes, the check, the proof, and the board's module.

use std::sync::Arc;
use std::time::Duration;

use sno_budget::Budget;
use sno_rules::{Board, Rule, Tier};
use sno_syntax::{Code, Report};
use sno_toolchain::{
    Artifact, BuildError, Emit, NativeTarget, Program, Reach, RepairLoop, Subject, Target,
    Toolchain, Watch,
};
use sno_verify::{Finding, Witness};

use crate::{Attempt, Decisions, Task, decisions, numbers};

const VERIFY_TIME: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Nothing,
    Parsed,
    /// It is well typed, and has a rule.
    Checked,
    Verified,
    Compiled,
}

/// A rule that passed every stage.
#[derive(Clone, Debug)]
pub struct Written {
    /// The first rule's name, with its `rule_`.
    pub name: String,
    pub code: String,
    pub wasm: Vec<u8>,
    /// For a Linux board, the rules as C functions.
    pub object: Option<Arc<Artifact>>,
    /// What the verifier found, a line for each function.
    pub verdicts: Vec<String>,
    pub decisions: Vec<Decisions>,
    /// Signs that it may not be what was meant.
    pub warnings: Vec<String>,
}

pub struct Judge<'a> {
    pub toolchain: &'a Toolchain,
    pub task: &'a Task<'a>,
    pub watch: &'a dyn Watch,
}

type Passed<T> = Result<T, Vec<Report>>;

impl Judge<'_> {
    /// Records in `attempt` how far it came, and why no further.
    pub fn judge(&self, attempt: &mut Attempt) -> Option<Written> {
        let budget = Budget::current().lasting(self.toolchain.default_timeout());
        let outcome = budget.run(|| self.stages(attempt));
        let outcome = outcome.unwrap_or_else(|stop| Err(vec![sno_toolchain::stopped_report(stop)]));
        outcome.map_err(|errors| attempt.errors = errors).ok()
    }

    fn stages(&self, attempt: &mut Attempt) -> Passed<Written> {
        let repair_loop = RepairLoop {
            toolchain: self.toolchain,
            path: None,
            reach: Reach::NoFiles,
            watch: &(),
        };
        let (repair, program) = repair_loop.repair(&attempt.code, sno_repair::DEFAULT_ROUNDS);
        attempt.fixed = repair.edits.into_iter().map(|edit| edit.message).collect();
        attempt.code = repair.text;
        if !program.has_syntax_errors() {
            attempt.reached = Stage::Parsed;
        }

        let rules = runnable_rules(&program)?;
        let name = rules[0].name.clone();
        attempt.reached = Stage::Checked;

        // Verifying has a time of its own, and takes none from the other stages.
        let own = Budget::current().lasting(VERIFY_TIME);
        let findings = sno_budget::exempt(|| own.enforce(|| self.verify(&program)))?;
        attempt.reached = Stage::Verified;

        let board = self.task.board;
        let wasm = sno_rules::wasm(
            self.toolchain,
            &program,
            &name,
            Some(board.tier),
            Some(board),
        )?;
        let mut object = None;
        if let Some(machine) = native_target(board) {
            let target = Target::Native {
                name: name.clone(),
                machine,
                emit: Emit::Obj,
            };
            let built = self.toolchain.build(&program, target, self.watch);
            object = Some(built.map_err(BuildError::into_reports)?);
        }
        attempt.reached = Stage::Compiled;

        let mut warnings = numbers::missing(self.task.prompt, &attempt.code, &rules);
        let decisions = decisions::of(self.toolchain, &program, &mut warnings);
        let of_compiler = program.warning_reports().into_iter();
        warnings.extend(of_compiler.map(|warning| format!("{}.", warning.message)));
        Ok(Written {
            name,
            code: attempt.code.clone(),
            wasm,
            object,
            verdicts: findings.iter().map(Finding::to_string).collect(),
            decisions,
            warnings,
        })
    }

    fn verify(&self, program: &Program) -> Passed<Vec<Finding>> {
        let findings = sno_verify::verify(&sno_verify::Input {
            toolchain: self.toolchain,
            subject: &Subject::text(program.sources.entry().text()),
            reach: &Reach::NoFiles,
            watch: self.watch,
            time: VERIFY_TIME,
        })?;
        let errors: Vec<Report> = findings
            .iter()
            .filter_map(|found| {
                let mut report = found.report()?;
                let Some(witness) = &found.error else {
                    report.message = found.to_string();
                    return Some(report);
                };
                // The message is all that a model is shown.
                if !names_its_inputs(program, &found.name, witness) {
                    report.message += &format!(", for {witness}");
                }
                Some(report)
            })
            .collect();
        if errors.is_empty() {
            Ok(findings)
        } else {
            Err(errors)
        }
    }
}

/// A broken `ensures` names the arguments of its own function, though no readings of pins.
fn names_its_inputs(program: &Program, function: &str, witness: &Witness) -> bool {
    let contract = program.program().and_then(|typed| {
        let (_, id) = program.definitions().find(|(name, _)| *name == function)?;
        typed.def(id).function.as_ref()?.contract.as_ref()
    });
    let Some(contract) = contract else {
        return false;
    };
    let (report, source) = (&witness.report, program.sources.entry());
    let mut clauses = contract.ensures.iter();
    report.code == Code::ContractViolation
        && clauses.any(|clause| report.span == Some(source.locate(clause.test.span)))
        && witness.inputs.len() == contract.param_names.len()
}

/// At least one, and each such that `sno simulate` and the firmware take it.
fn runnable_rules(program: &Program) -> Passed<Vec<Rule>> {
    if !program.is_valid() {
        return Err(program.error_reports());
    }
    let rules = sno_rules::rules(program).map_err(|error| vec![program.sources.report(&error)])?;
    if rules.is_empty() {
        let hint = "Write a top-level function whose name starts with `rule_`.";
        return Err(vec![Report::error(
            Code::NoRule,
            "The reply holds no rule",
            hint,
        )]);
    }
    match rules.iter().find_map(|rule| rule.safe_state().err()) {
        Some(error) => Err(vec![program.sources.report(&error)]),
        None => Ok(rules),
    }
}

fn native_target(board: Board) -> Option<NativeTarget> {
    let is_x86 = board.name == "linux" && cfg!(target_arch = "x86_64");
    (board.tier == Tier::Linux).then_some(match is_x86 {
        true => NativeTarget::X86_64Linux,
        false => NativeTarget::Aarch64Linux,
    })
}
