//! The tools that take a file of the project.
//!
//! Arguments, confinement and results are the same whichever [`Compiler`] does the work.

mod check;
pub(crate) mod compile;
mod envelope;
mod environment;
mod listing;
mod source;
mod synoema;
mod test_run;

use std::collections::BTreeMap;

use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sno_config::ToolGroup;
use sno_syntax::Report;
use sno_toolchain::Subject;
use sno_toolchain::testing::Language;

use crate::tool::{Call, Group, Reply, Tool, ToolError};

pub use check::{CheckReport, no_sources};
pub(crate) use environment::is_sensitive;
pub(crate) use source::{FileOrCode, read_source};
use synoema::Synoema;
pub(crate) use synoema::diagnostic;
pub(crate) use test_run::{TestReport, test};

pub(crate) type Object = Map<String, Value>;

/// What `timeout` exits with.
pub(crate) const TIMEOUT_EXIT_CODE: i32 = 124;

pub fn group() -> Group {
    let tools = vec![
        Tool::new(
            "sno_check",
            "Check a file or folder",
            "Check a .sno file and its imports, or all of a folder. Gives every error and warning, with hints and fixes.",
            check::check,
        ),
        Tool::new(
            "sno_compile",
            "Compile a file",
            "Check and compile a program to an executable, or its `rule_*` functions to WebAssembly or an object file.",
            compile::compile,
        )
        .writes(),
        Tool::new(
            "sno_run",
            "Run a file",
            "Check and run a .sno file in a sandbox. Gives its status and output.",
            run::<Synoema>,
        )
        .runs_programs(),
        Tool::new(
            "sno_test",
            "Run tests",
            "Run the doctests, `test` declarations and `--@` marked files of the project.",
            test::<Synoema>,
        )
        .runs_programs(),
    ];
    Group::new(ToolGroup::Files, tools)
}

/// The toolchain behind a set of file tools. Each `file` is a regular file inside the call's root.
pub(crate) trait Compiler {
    /// The ending of its source files, without the dot.
    const EXTENSION: &str;

    fn check(call: &Call, file: &Subject) -> Result<Findings, ToolError>;

    fn run(call: &Call, file: &Subject, given: Invocation) -> Result<Ran, ToolError>;

    fn for_tests<'a>(call: &'a Call) -> Result<Box<dyn Language + 'a>, ToolError>;
}

#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Findings {
    /// Errors and warnings, with `line` and `column` from 1
    pub diagnostics: Vec<Object>,
    /// The same list for editors, with ranges from 0 in UTF-16 units
    pub diagnostic_envelope: Object,
    /// Present when the file is not valid.
    #[serde(skip)]
    pub first_error: Option<Report>,
}

/// What a program is given. No variable in it is sensitive.
pub(crate) struct Invocation {
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    pub stdin: String,
    pub timeout: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    Ok,
    CompileError,
    RuntimeError,
    Timeout,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Ran {
    pub status: Status,
    /// What was printed, also before a failure or a timeout
    pub stdout: String,
    pub stderr: String,
    pub exit_code: i32,
    pub diagnostics: Vec<Object>,
    #[serde(skip)]
    pub first_error: Option<Report>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct CheckArguments {
    /// From the project root
    source_path: String,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct RunArguments {
    /// From the project root
    source_path: String,
    args: Option<Vec<String>>,
    /// The program's environment. Names that suggest a secret are refused
    env: Option<BTreeMap<String, String>>,
    stdin: Option<String>,
    /// Default 10, at most 300
    #[schemars(range(min = 1))]
    timeout_sec: Option<u64>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct CheckResult {
    /// Warnings leave a file valid
    valid: bool,
    #[serde(flatten)]
    findings: Findings,
    duration_ms: u64,
}

impl Reply for CheckResult {
    fn first_error(&self) -> Option<Report> {
        self.findings.first_error.clone()
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct RunResult {
    #[serde(flatten)]
    ran: Ran,
    duration_ms: u64,
}

impl Reply for RunResult {
    fn first_error(&self) -> Option<Report> {
        self.ran.first_error.clone()
    }
}

pub(crate) fn check<C: Compiler>(
    call: &Call,
    given: CheckArguments,
) -> Result<CheckResult, ToolError> {
    let started = Instant::now();
    let file = read_source(call, &given.source_path)?;
    let findings = C::check(&call.for_file(&file), &file)?;
    Ok(CheckResult {
        valid: findings.first_error.is_none(),
        findings,
        duration_ms: started.elapsed().as_millis() as u64,
    })
}

pub(crate) fn run<C: Compiler>(call: &Call, given: RunArguments) -> Result<RunResult, ToolError> {
    let started = Instant::now();
    let invocation = Invocation {
        args: given.args.unwrap_or_default(),
        env: environment::accept(given.env.unwrap_or_default())?,
        stdin: given.stdin.unwrap_or_default(),
        timeout: call.timeout(given.timeout_sec)?,
    };
    let file = read_source(call, &given.source_path)?;
    let mut ran = C::run(&call.for_file(&file), &file, invocation)?;
    ran.stdout = call.returned(&ran.stdout);
    ran.stderr = call.returned(&ran.stderr);
    Ok(RunResult {
        ran,
        duration_ms: started.elapsed().as_millis() as u64,
    })
}
