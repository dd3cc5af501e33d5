//! Our own toolchain, behind the file tools.

use serde_json::{Value, json};
use sno_syntax::{Code, Report};
use sno_toolchain::testing::{self, DEFAULT_SEED, Language, error_lines};
use sno_toolchain::{Input, Job, Mode, RunResult, Subject, stopped_report};

use super::envelope::envelope;
use super::{Compiler, Findings, Invocation, Object, Ran, Status, TIMEOUT_EXIT_CODE};
use crate::tool::{Call, OutputRoom, ToolError, concise};

pub(super) struct Synoema;

impl Compiler for Synoema {
    const EXTENSION: &str = "sno";

    fn check(call: &Call, file: &Subject) -> Result<Findings, ToolError> {
        let program = call.check(file, Mode::Program);
        let workspace = call.toolchain().workspace(call.reach());
        let reports = concise(testing::reports_with_doctests(&workspace, file, &program));
        let diagnostic_envelope = envelope(&program, &reports);
        let reports = call.with_file_names(reports);
        Ok(Findings {
            diagnostics: reports.iter().map(diagnostic).collect(),
            diagnostic_envelope,
            first_error: reports.into_iter().find(Report::is_error),
        })
    }

    fn run(call: &Call, file: &Subject, given: Invocation) -> Result<Ran, ToolError> {
        let toolchain = call.toolchain();
        let job = Job {
            args: given.args,
            env: given.env,
            input: Input::Text(given.stdin),
            ..toolchain.sandboxed_job(Some(call.fence()?), Some(given.timeout))
        };
        let (mut warnings, outcome) = match call.check_and_run(file, Mode::Program, job) {
            Ok((program, outcome)) => (program.warning_reports(), outcome),
            Err(stop) => (
                Vec::new(),
                RunResult::not_started(vec![stopped_report(stop)]),
            ),
        };
        warnings.extend(outcome.warning.clone());
        let gave_err = Vec::from_iter(outcome.err_report());
        let stdout = outcome.stdout();
        let errors = call.with_file_names(concise(outcome.result.err().unwrap_or(gave_err)));
        let warnings = call.with_file_names(concise(warnings));
        let room = OutputRoom::new(call, errors.first().map(|error| error.code));
        let (status, exit_code) = match errors.first() {
            None => (Status::Ok, 0),
            Some(error) if error.code == Code::Timeout => (Status::Timeout, TIMEOUT_EXIT_CODE),
            Some(_) if !outcome.started => (Status::CompileError, 1),
            Some(_) => (
                Status::RuntimeError,
                outcome.exit_status.map_or(1, Into::into),
            ),
        };
        Ok(Ran {
            status,
            stdout: room.fit(&stdout),
            stderr: room.fit(&outcome.stderr) + &error_lines(&errors),
            exit_code,
            diagnostics: errors.iter().chain(&warnings).map(diagnostic).collect(),
            first_error: errors.into_iter().next(),
        })
    }

    fn for_tests<'a>(call: &'a Call) -> Result<Box<dyn Language + 'a>, ToolError> {
        Ok(Box::new(testing::Synoema {
            toolchain: call.toolchain(),
            workspace: call.toolchain().workspace(call.reach()),
            job: call.default_job(),
            seed: DEFAULT_SEED,
            watch: call,
        }))
    }
}

pub(crate) fn diagnostic(report: &Report) -> Object {
    let Value::Object(mut fields) = json!(report) else {
        return Object::new();
    };
    let (line, column) = report.span.map_or((1, 1), |at| (at.line, at.col));
    fields.insert("line".to_owned(), line.into());
    fields.insert("column".to_owned(), column.into());
    fields
}
