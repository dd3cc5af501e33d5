//! The tool that runs tests, and the report that it gives.

use std::path::Path;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sno_budget::Budget;
use sno_syntax::{Report, StackFrame};
use sno_toolchain::testing::{self, Failure, Filter, Summary, TestResult, Verdict};
use sno_toolchain::{shorten, shorten_to_end};

use super::listing::{FilesOfRoot, list_sources};
use super::{Compiler, Object};
use crate::tool::{Call, Reply, ToolError};

/// The most of any one text in a failure.
const FIELD_BYTES: usize = 1024;
/// The most of what a failed test printed, to either stream.
const OUTPUT_BYTES: usize = 512;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Arguments {
    /// A file, a folder or a glob. Default: the whole project
    test_pattern: Option<String>,
    /// A substring or glob of test names or paths
    test_filter: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct TestReport {
    pub total: usize,
    pub passed: usize,
    pub failed: usize,
    skipped: usize,
    duration_sec: f64,
    failures: Vec<FailedTest>,
    /// Says that no test was found, or that failures were cut from the list
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    #[serde(skip)]
    first_error: Option<Report>,
}

#[derive(Serialize, JsonSchema)]
struct FailedTest {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    reason: String,
    /// A property's smallest failing inputs
    #[serde(skip_serializing_if = "Option::is_none")]
    inputs: Option<Object>,
    expected: Option<String>,
    got: Option<String>,
    stdout: String,
    stderr: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    llm_hint: Option<String>,
    /// The calls that led to an error, innermost first, each with `function`, `file`, `line` and `col`
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<Object>")]
    stack: Vec<StackFrame>,
}

impl Reply for TestReport {
    fn is_error(&self) -> bool {
        self.total == 0
    }

    fn first_error(&self) -> Option<Report> {
        self.first_error.clone()
    }
}

pub(crate) fn test<C: Compiler>(call: &Call, given: Arguments) -> Result<TestReport, ToolError> {
    let pattern = given.test_pattern.as_deref().unwrap_or(".");
    let listed = list_sources(call, pattern, C::EXTENSION)?;
    let filter = Filter::new(given.test_filter.as_deref().unwrap_or_default());
    let mut summary = Summary {
        results: Vec::new(),
        duration: Duration::ZERO,
    };
    for root in &listed {
        run_in_root::<C>(root, &filter, &mut summary)?;
    }
    let budget = call.settings().limits.returned_output_bytes() / 4;
    let mut report = TestReport::new(&summary, budget, "Use `test_filter` for the details.");
    if report.total == 0 {
        let (message, hint) = testing::no_tests(
            Path::new(pattern),
            given.test_filter.as_deref(),
            C::EXTENSION,
        );
        report.message = Some(format!("{}. {hint}", shorten(&message, FIELD_BYTES)));
    }
    Ok(report)
}

fn run_in_root<C: Compiler>(
    root: &FilesOfRoot,
    filter: &Filter,
    summary: &mut Summary,
) -> Result<(), ToolError> {
    let (call, earlier) = (&root.call, summary.results.len());
    let progress = |done: usize, total: usize, test: &TestResult| {
        let (done, total) = ((earlier + done) as u64, (earlier + total) as u64);
        call.progress(done, Some(total), &test.name);
    };
    let language = C::for_tests(call)?;
    // Each test has a deadline of its own.
    let run = || testing::run_tests(&*language, &root.files, filter, &progress);
    let mut ran = Budget::current().lasting(None).enforce(run);
    for test in &mut ran.results {
        if let Verdict::Failed(failure) = &mut test.verdict {
            failure.errors.iter_mut().for_each(|it| call.name_files(it));
        }
    }
    summary.results.append(&mut ran.results);
    summary.duration += ran.duration;
    Ok(())
}

impl TestReport {
    /// Lists failures until they fill `budget` bytes. `advice` says how to see the others.
    pub(crate) fn new(summary: &Summary, budget: usize, advice: &str) -> TestReport {
        let failed = summary.failures().count();
        let mut used = 0;
        let failures: Vec<FailedTest> = summary
            .failures()
            .map(|(test, failure)| FailedTest::new(test, failure))
            .take_while(|failure| {
                let had_room = used < budget;
                used += serde_json::to_string(failure).map_or(0, |json| json.len());
                had_room
            })
            .collect();
        let cut = summary.failures().skip(failures.len());
        let cut: Vec<&str> = cut.map(|(test, _)| &*test.name).collect();
        let mut errors = summary.failures().flat_map(|(_, failure)| &failure.errors);
        TestReport {
            total: summary.results.len(),
            passed: summary.count(&Verdict::Passed),
            failed,
            skipped: summary.count(&Verdict::Skipped),
            duration_sec: summary.duration.as_millis() as f64 / 1000.0,
            failures,
            message: (!cut.is_empty()).then(|| format!("{} {advice}", cut_notice(&cut))),
            first_error: errors.next().cloned(),
        }
    }
}

fn cut_notice(names: &[&str]) -> String {
    const MAX_NAMED: usize = 5;
    const NAME_BYTES: usize = 60;
    let quote = |name: &&str| format!("`{}`", shorten(name, NAME_BYTES));
    let named: Vec<String> = names.iter().take(MAX_NAMED).map(quote).collect();
    let tests = if names.len() == 1 { "test" } else { "tests" };
    let others = if names.len() > MAX_NAMED {
        " and others"
    } else {
        ""
    };
    format!(
        "The list is cut: {} more {tests} failed: {}{others}.",
        names.len(),
        named.join(", ")
    )
}

impl FailedTest {
    fn new(test: &TestResult, failure: &Failure) -> FailedTest {
        let short = |text: &String| shorten(text, FIELD_BYTES).into_owned();
        let inputs = failure.inputs.iter();
        let inputs: Object = inputs
            .map(|(name, value)| (name.clone(), short(value).into()))
            .collect();
        FailedTest {
            name: short(&test.name),
            file: Some(test.file.clone()).filter(|file| !file.is_empty()),
            line: test.line,
            reason: failure.reason.clone(),
            inputs: Some(inputs).filter(|inputs| !inputs.is_empty()),
            expected: failure.expected.as_ref().map(short),
            got: failure.got.as_ref().map(short),
            stdout: shorten_to_end(&failure.stdout, OUTPUT_BYTES).into(),
            stderr: shorten_to_end(&failure.stderr, OUTPUT_BYTES).into(),
            llm_hint: failure.errors.first().map(|error| error.llm_hint.clone()),
            stack: (failure.errors.first()).map_or(Vec::new(), |error| error.stack.clone()),
        }
    }
}
