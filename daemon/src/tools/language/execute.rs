//! `eval` and `run`

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sno_syntax::Report;
use sno_toolchain::{Input, Job, Mode, Program, RunResult, Subject, on_a_new_line};

use super::digest::errors_left;
use super::typecheck::warning_line;
use crate::tool::{Call, OutputRoom, Reply, Tool, ToolError, concise};

pub fn eval_tool() -> Tool {
    let description = "Evaluate a Synoema expression. Gives its value and type, as in `5 : Int`.";
    Tool::new("eval", "Evaluate an expression", description, eval).runs_programs()
}

pub fn run_tool() -> Tool {
    let description = "Check and run a Synoema program in a sandbox. Gives what it printed, then \
                       the value of `main`. An error is JSON with a hint, and often the fix.";
    Tool::new("run", "Run a program", description, run).runs_programs()
}

#[derive(Deserialize, JsonSchema)]
struct EvalArguments {
    /// An expression, which may follow definitions
    code: String,
}

#[derive(Deserialize, JsonSchema)]
struct RunArguments {
    /// A program that defines `main`
    code: String,
    /// What `readline` reads
    stdin: Option<String>,
    /// The program's `args`
    args: Option<Vec<String>>,
    /// Default 10, at most 300
    #[schemars(range(min = 1))]
    timeout_sec: Option<u64>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Evaluated {
    /// What was printed
    pub stdout: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    stderr: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    exit_code: Option<u8>,
    /// The final value, as shown
    pub value: String,
    #[serde(rename = "type")]
    ty: String,
    #[serde(skip)]
    mode: Mode,
    /// Present when `main` gave an `Err`, or the program exited with a failure.
    #[serde(skip)]
    failure: Option<Report>,
}

impl Evaluated {
    /// The error for a `main` that gave an `Err`.
    pub fn failure(&self) -> Option<ToolError> {
        Some(ToolError::from_reports([self.failure.clone()?]))
    }

    pub fn text_with_stderr(&self) -> String {
        if self.stderr.is_empty() {
            return self.text();
        }
        on_a_new_line(&self.text(), "stderr:\n") + self.stderr.trim_end_matches('\n')
    }

    pub fn cut_to(&mut self, room: OutputRoom) {
        self.stderr = room.fit_in(&self.stderr, room.bytes / 4);
        // The output and the value share the rest, and each may count on half of it.
        let rest = room.bytes.saturating_sub(self.stderr.len());
        self.value = room.fit_in(&self.value, rest - self.stdout.len().min(rest / 2));
        self.stdout = room.fit_in(&self.stdout, rest.saturating_sub(self.value.len()));
    }
}

#[derive(Serialize, JsonSchema)]
struct Ran {
    #[serde(flatten)]
    evaluated: Evaluated,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<Map<String, Value>>")]
    warnings: Vec<Report>,
}

impl Reply for Ran {
    fn text(&self) -> String {
        let warnings = self.warnings.iter().map(warning_line);
        let text = self.evaluated.text_with_stderr();
        warnings.fold(text, |text, line| text + "\n" + &line)
    }
}

impl Reply for Evaluated {
    fn text(&self) -> String {
        match self.mode {
            _ if self.exit_code.is_some() => self.stdout.clone(),
            Mode::Snippet => on_a_new_line(&self.stdout, &self.value) + " : " + &self.ty,
            Mode::Program => on_a_new_line(&self.stdout, &self.value),
        }
    }
}

fn eval(call: &Call, given: EvalArguments) -> Result<Ran, ToolError> {
    run_and_warn(call, given.code, Mode::Snippet, call.default_job())
}

fn run(call: &Call, given: RunArguments) -> Result<Ran, ToolError> {
    let mut job = Job {
        args: given.args.unwrap_or_default(),
        input: Input::Text(given.stdin.unwrap_or_default()),
        ..call.default_job()
    };
    job.limits.time = Some(call.timeout(given.timeout_sec)?);
    run_and_warn(call, given.code, Mode::Program, job)
}

fn run_and_warn(call: &Call, code: String, mode: Mode, job: Job) -> Result<Ran, ToolError> {
    let (program, outcome) = call.check_and_run(&Subject::text(code), mode, job)?;
    let warnings = program.warning_reports().into_iter();
    let warnings = concise(warnings.chain(outcome.warning.clone()));
    let error = match evaluated(call, &program, mode, outcome) {
        Err(error) => error,
        Ok(mut evaluated) => {
            let failure = evaluated.failure();
            let code = failure.as_ref().map(|error| error.report().code);
            evaluated.cut_to(OutputRoom::new(call, code));
            let Some(error) = failure else {
                return Ok(Ran {
                    evaluated,
                    warnings,
                });
            };
            error.with_fields_of(&evaluated)
        }
    };
    if warnings.is_empty() || !program.is_valid() {
        return Err(error);
    }
    Err(error.with_warnings(&warnings))
}

/// What a run that reached its end gave, not yet cut to size. An error is ready to be sent.
pub(super) fn evaluated(
    call: &Call,
    program: &Program,
    mode: Mode,
    outcome: RunResult,
) -> Result<Evaluated, ToolError> {
    let failure = match mode {
        // An expression's `Err` is the answer to a question.
        Mode::Snippet if outcome.gave_err => None,
        _ => outcome.err_report(),
    };
    let value = match outcome.result {
        Ok(value) => value,
        Err(errors) => {
            let mut error = match mode {
                // A program of another language, read as an expression, is wrong at every name.
                Mode::Snippet => errors_left(errors),
                Mode::Program => ToolError::from_reports(errors),
            };
            let room = OutputRoom::new(call, Some(error.report().code));
            for (key, output) in [("stdout", &outcome.printed), ("stderr", &outcome.stderr)] {
                if !output.is_empty() {
                    error = error.with(key, room.fit(output));
                }
            }
            return Err(error);
        }
    };
    Ok(Evaluated {
        stdout: outcome.printed,
        stderr: outcome.stderr,
        exit_code: outcome.exit_status,
        value,
        ty: program.type_of("main").unwrap_or_default().to_owned(),
        mode,
        failure,
    })
}
