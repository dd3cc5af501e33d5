//! `sno run`, `sno jit` and `sno eval`

use std::path::PathBuf;
use std::process::ExitCode;

use sno_budget::Budget;
use sno_toolchain::{
    Input, Job, Limits, Mode, Output, Program, Run, RunResult, Subject, Tier, Toolchain,
    end_of_streamed_line,
};

use super::trust::Trust;
use super::{Status, print_reports};
use crate::input::{display_name, read_subject};
use crate::output::{self, ErrorFormat};

#[derive(clap::Args)]
pub struct RunArgs {
    /// A source file, or `-` for standard input
    file: PathBuf,
    /// What the program sees as `args`. Put `--` before any that looks like a flag
    #[arg(allow_negative_numbers = true)]
    args: Vec<String>,
    #[command(flatten)]
    trust: Trust,
}

#[derive(clap::Args)]
pub struct EvalArgs {
    /// The text to evaluate
    #[arg(allow_hyphen_values = true, value_name = "EXPR")]
    code: String,
    #[command(flatten)]
    trust: Trust,
}

struct Execution {
    subject: Subject,
    name: String,
    mode: Mode,
    tier: Tier,
    args: Vec<String>,
}

pub fn run(given: RunArgs, tier: Tier) -> Status {
    let execution = Execution {
        subject: read_subject(&given.file)?,
        name: display_name(&given.file),
        mode: Mode::Program,
        tier,
        args: given.args,
    };
    execution.start(&given.trust)
}

pub fn eval(given: EvalArgs) -> Status {
    let execution = Execution {
        subject: Subject::text(given.code),
        name: "<eval>".to_owned(),
        mode: Mode::Snippet,
        tier: Tier::Automatic,
        args: Vec::new(),
    };
    execution.start(&given.trust)
}

impl Execution {
    fn start(self, trust: &Trust) -> Status {
        let settings = output::settings()?;
        let toolchain = match trust.untrusted || trust.timeout.is_some() {
            true => Toolchain::new(&settings),
            false => Toolchain::in_process(&settings),
        };
        let (reach, job) = trust.terms(&toolchain, Some(Limits::WIDEST))?;
        let run = Run {
            job: Job {
                args: self.args.clone(),
                input: Input::Inherited,
                ..job
            },
            tier: self.tier,
            output: Output::Streamed,
            check_leaks: false,
        };
        let budget = match trust.untrusted {
            true => toolchain.budget(Default::default()),
            false => Budget::default(),
        };
        let finished = budget.lasting(run.job.limits.time).run(|| {
            let program = toolchain.check(&self.subject, self.mode, &reach);
            let mut warnings = Vec::new();
            if program.is_valid() {
                warnings = program.warning_reports();
            }
            // A person wants them before a run that may never end. A script reads the error first.
            if output::error_format() == ErrorFormat::Human {
                print_reports(&program, &self.name, &std::mem::take(&mut warnings));
            }
            let outcome = toolchain.run(&program, &run, &());
            warnings.extend(outcome.warning.clone());
            (program, outcome, warnings)
        });
        let (program, outcome, warnings) = finished.map_err(|stop| {
            output::print_report(&sno_toolchain::stopped_report(stop), &self.name, None);
            ExitCode::FAILURE
        })?;
        let status = self.finish(&program, outcome);
        print_reports(&program, &self.name, &warnings);
        status
    }

    fn finish(&self, program: &Program, outcome: RunResult) -> Status {
        match outcome.exit_status {
            Some(0) if outcome.result.is_ok() => return Ok(()),
            Some(status @ 1..) => return Err(ExitCode::from(status)),
            _ => {}
        }
        match (outcome.result, program.type_of("main")) {
            _ if outcome.output_closed => {}
            (Ok(value), Some(ty)) if self.mode == Mode::Snippet => {
                println!("{}{value} : {ty}", end_of_streamed_line());
            }
            (Ok(value), _) => println!("{}{value}", end_of_streamed_line()),
            (Err(errors), _) => {
                print_reports(program, &self.name, &errors);
                return Err(ExitCode::FAILURE);
            }
        }
        // An expression's `Err` is the answer to a question, and no failure.
        if outcome.gave_err && self.mode == Mode::Program {
            return Err(ExitCode::FAILURE);
        }
        Ok(())
    }
}
