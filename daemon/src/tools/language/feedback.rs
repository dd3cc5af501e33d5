//! `feedback_loop`: repair, run and test in one call.

use std::fmt::Write;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sno_repair::{DEFAULT_ROUNDS, Edit};
use sno_syntax::{Code, FileId, Origin, Report, SourceFile};
use sno_toolchain::testing::Summary;
use sno_toolchain::{Mode, Program, RepairLoop, Subject, shorten};

use super::digest::{errors_left, listed_edits};
use super::execute::{Evaluated, evaluated};
use super::typecheck::warning_line;
use crate::tool::{Call, OutputRoom, Reply, Tool, ToolError, concise};
use crate::tools::files::{TestReport, read_source};

const MAX_LISTED_EDITS: usize = 10;
/// After a failure, what is left to mend matters more than what was mended.
const MAX_EDITS_BESIDE_ERROR: usize = 3;
const QUOTED_BYTES: usize = 300;
/// Longer sides of a failed test are given once, in `tests.failures`.
const MAX_REPEATED_BYTES: usize = 40;
/// A longer program that no edit changed is not quoted back in the text.
const MAX_ECHO_BYTES: usize = 300;

pub fn tool() -> Tool {
    let description = "Check a Synoema program, apply the compiler's own fixes, then run it and \
                       its tests. Gives the final code, the edits, and what is left to mend. The \
                       best first call for new code.";
    Tool::new(
        "feedback_loop",
        "Repair and run",
        description,
        feedback_loop,
    )
    .runs_programs()
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// A program
    code: Option<String>,
    /// A file in place of `code`. It is not written
    source_path: Option<String>,
    /// The value of `main`, or the whole output
    expected: Option<String>,
    /// The most rounds of fixes. Default 20
    #[schemars(range(max = 100))]
    max_iter: Option<usize>,
}

/// The first stage that failed.
#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum FeedbackStatus {
    Ok,
    CompileError,
    RuntimeError,
    WrongOutput,
    TestsFailed,
}

/// A failure has these fields too, beside those of the first error that is left.
#[derive(Serialize, JsonSchema)]
struct Feedback {
    outcome: FeedbackStatus,
    /// The program with the edits made. Errors and warnings point into this text
    final_code: String,
    #[schemars(with = "Vec<Map<String, Value>>")]
    edits: Vec<Edit>,
    /// How many further edits were made, but are not listed
    #[serde(skip_serializing_if = "Option::is_none")]
    edits_cut: Option<usize>,
    rounds: usize,
    #[schemars(with = "Vec<Map<String, Value>>")]
    warnings: Vec<Report>,
    /// Absent when there is no `main`
    #[serde(flatten)]
    ran: Option<Evaluated>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tests: Option<TestReport>,
    /// What replies call the file that was given.
    #[serde(skip)]
    file: Option<String>,
}

impl Reply for Feedback {
    fn text(&self) -> String {
        let mut text = match self.edits.len() + self.edits_cut.unwrap_or(0) {
            0 => "OK, with no edit needed.".to_owned(),
            1 => "OK after 1 edit:".to_owned(),
            count => format!("OK after {count} edits:"),
        };
        for edit in &self.edits {
            let (line, before, after) = (edit.line, &edit.before, &edit.after);
            write!(text, "\n- line {line}: `{before}` became `{after}`").ok();
        }
        if let Some(cut) = self.edits_cut {
            write!(text, "\n- and {cut} more, cut from this list").ok();
        }
        if !self.edits.is_empty() {
            write!(text, "\nFinal code:\n{}\n", self.final_code.trim_end()).ok();
            if let Some(file) = &self.file {
                write!(text, "{file} is not changed: save this code to it.").ok();
            }
        }
        for warning in &self.warnings {
            write!(text, "\n{}", warning_line(warning)).ok();
        }
        if let Some(tests) = &self.tests {
            write!(text, "\nTests: {} of {} passed.", tests.passed, tests.total).ok();
        }
        match &self.ran {
            Some(ran) => format!("{text}\nOutput:\n{}", ran.text_with_stderr()),
            None => format!("{text}\nThere is no `main` to run."),
        }
    }
}

/// With both arguments, `code` stands for the file's text, and imports as that file would.
fn subject_of(call: &Call, given: &Arguments) -> Result<Subject, ToolError> {
    let path = given.source_path.as_deref().filter(|it| !it.is_empty());
    match (path, &given.code) {
        (Some(path), Some(code)) if !code.is_empty() => {
            let (holder, inside) = call.find(path)?;
            let real = holder.fence()?.locate(inside);
            Ok(Subject {
                path: Some(real.map_err(|error| call.refusal(path, error))?),
                bytes: code.clone().into_bytes(),
            })
        }
        (Some(path), _) => read_source(call, path),
        (None, Some(code)) => Ok(Subject::text(code.as_str())),
        (None, None) => Err(ToolError::off_schema(
            "feedback_loop needs `code` or `source_path`".to_owned(),
            "`code` is a program's text, and `source_path` names a .sno file of the project."
                .to_owned(),
        )),
    }
}

fn feedback_loop(call: &Call, given: Arguments) -> Result<Feedback, ToolError> {
    let subject = subject_of(call, &given)?;
    let call = &call.for_file(&subject);
    let source = SourceFile::decode(FileId::default(), Origin::User, &subject.bytes);
    let code = match &subject.path {
        Some(_) => source.text(),
        None => given.code.as_deref().unwrap_or_default(),
    };
    // The decoded text would check, with other characters than the file has.
    if subject.path.is_some()
        && let Some(error) = source.decoding_error()
    {
        let error = ToolError::from(Report::new(&error, &source));
        return Err(error.with("outcome", FeedbackStatus::CompileError));
    }
    let repair_loop = RepairLoop {
        toolchain: call.toolchain(),
        path: subject.path.clone(),
        reach: call.reach(),
        watch: call,
    };
    let rounds = given.max_iter.unwrap_or(DEFAULT_ROUNDS);
    let (repair, program) = repair_loop.repair(code, rounds);
    let budget = call.settings().limits.returned_output_bytes();
    let mut feedback = Feedback {
        outcome: FeedbackStatus::Ok,
        final_code: shorten(&repair.text, 2 * budget).into(),
        edits: Vec::new(),
        edits_cut: None,
        rounds: repair.rounds,
        warnings: concise(program.warning_reports()),
        ran: None,
        tests: None,
        file: subject.path.as_deref().map(|real| call.shown(real)),
    };
    let expected = given.expected.as_deref();
    let Err((outcome, error)) = feedback.try_out(call, &repair_loop, &program, expected) else {
        feedback.abridge(&repair.edits, MAX_LISTED_EDITS, OutputRoom::new(call, None));
        return Ok(feedback);
    };
    feedback.outcome = outcome;
    let room = OutputRoom::new(call, Some(error.report().code));
    feedback.abridge(&repair.edits, MAX_EDITS_BESIDE_ERROR, room);
    let error = error
        .with_fields_of(&feedback)
        .with_warnings(&feedback.warnings);
    if let Some(file) = feedback.file.filter(|_| repair.text != code) {
        let note = format!("{file} is not changed, and the places are those of `final_code`.");
        return Err(error.with("unsaved", note));
    }
    if repair.text == code && code.len() > MAX_ECHO_BYTES {
        return Err(error.without_echo("final_code"));
    }
    Err(error)
}

impl Feedback {
    fn abridge(&mut self, edits: &[Edit], max_edits: usize, room: OutputRoom) {
        self.edits = listed_edits(edits, max_edits);
        if edits.len() > self.edits.len() {
            self.edits_cut = Some(edits.len() - self.edits.len());
        }
        if let Some(ran) = &mut self.ran {
            ran.cut_to(room);
        }
    }

    /// Runs `main` and the tests, and notes what came of them.
    fn try_out(
        &mut self,
        call: &Call,
        repair_loop: &RepairLoop,
        program: &Program,
        expected: Option<&str>,
    ) -> Result<(), (FeedbackStatus, ToolError)> {
        let is_of_file = self.file.is_some();
        let named = |reports| {
            if is_of_file {
                return call.with_file_names(reports);
            }
            reports
        };
        self.warnings = named(std::mem::take(&mut self.warnings));
        let not_compiled = |reports| (FeedbackStatus::CompileError, errors_left(named(reports)));
        if !program.is_valid() {
            return Err(not_compiled(program.error_reports()));
        }
        if program.type_of("main").is_none() && expected.is_some() {
            return Err(not_compiled(vec![
                program.sources.report(&program.missing_main()),
            ]));
        }
        let name = self.file.as_deref().unwrap_or_default();
        let tried = repair_loop.run_and_test(program, name, call.default_job());
        let (ran, summary) = (tried.main, tried.tests);
        let ran = ran.map(|ran| evaluated(call, program, Mode::Program, ran));
        let budget = call.settings().limits.returned_output_bytes() / 64;
        let tests = TestReport::new(&summary, budget, "Mend those listed, and call again.");
        if tests.total > 0 {
            self.tests = Some(tests);
        }
        self.ran = ran
            .transpose()
            .map_err(|error| (FeedbackStatus::RuntimeError, error))?;
        if let Some((ran, expected)) = self.ran.as_ref().zip(expected) {
            compare(ran, expected).map_err(|error| (FeedbackStatus::WrongOutput, error))?;
        }
        // An `Err` is a failure, unless it is the very value that the caller expects.
        if let Some(ran) = &self.ran
            && let Some(error) = ran.failure()
            && expected.is_none()
        {
            return Err((FeedbackStatus::RuntimeError, error));
        }
        failed_test(&summary).map_or(Ok(()), |error| Err((FeedbackStatus::TestsFailed, error)))
    }
}

/// `expected` may be the whole output, the value alone, or all that a `main` of `()` printed.
fn compare(ran: &Evaluated, expected: &str) -> Result<(), ToolError> {
    let lines = |text: &str| -> Vec<String> {
        let lines = text.trim_end().lines();
        lines.map(|line| line.trim_end().to_owned()).collect()
    };
    let whole = ran.text();
    let telling_part = if ran.value == "()" {
        &ran.stdout
    } else {
        &ran.value
    };
    let wanted = lines(expected);
    if [&whole, &ran.value, telling_part]
        .into_iter()
        .any(|form| lines(form) == wanted)
    {
        return Ok(());
    }
    let got = lines(if wanted.len() > 1 {
        &whole
    } else {
        telling_part
    });
    let same = wanted.iter().zip(&got).take_while(|(a, b)| a == b).count();
    let quote = |lines: &[String]| match lines.get(same) {
        Some(line) => format!("`{}`", shorten(line, QUOTED_BYTES)),
        None => "nothing more".to_owned(),
    };
    Err(ToolError::new(
        Code::WrongOutput,
        format!(
            "Wrong output on line {}: expected {}, got {}",
            same + 1,
            quote(&wanted),
            quote(&got)
        ),
        "The program checks and runs, so the fault is in its logic. Try its functions one at a \
         time with `eval`.",
    ))
}

fn failed_test(summary: &Summary) -> Option<ToolError> {
    let (test, failure) = summary.failures().next()?;
    let name = shorten(&test.name, QUOTED_BYTES);
    if let Some(error) = failure.errors.first() {
        let mut error = error.clone();
        error
            .notes
            .push(format!("This happened in the test `{name}`."));
        return Some(ToolError::from_reports([error]));
    }
    let mut message = format!("The test `{name}` failed");
    if let Some((expected, got)) = failure.expected.as_ref().zip(failure.got.as_ref()) {
        if expected.len().max(got.len()) <= MAX_REPEATED_BYTES {
            write!(message, ": expected {expected}, got {got}").ok();
        } else {
            write!(message, ". {}", shorten(&failure.reason, QUOTED_BYTES)).ok();
        }
    }
    let hint = "Mend the code that it tests, and keep the test. `tests.failures` has the details.";
    Some(ToolError::new(Code::TestFailed, message, hint))
}
