//! One program, what it is given, and what it must do.

use std::fmt;

use sno_syntax::Report;

#[derive(Clone, Debug, Default)]
pub struct Case {
    pub source: String,
    /// The files beside it, by relative path.
    pub files: Vec<(String, String)>,
    pub stdin: String,
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    /// What it prints, and then the value of `main` unless it fails.
    pub output: String,
    /// What `eprint` writes.
    pub stderr: String,
    /// What it gives to `exit`.
    pub exit_status: Option<u8>,
    pub errors: Vec<ExpectedReport>,
    pub warnings: Vec<ExpectedReport>,
    /// Whether each test in its source passes. Without this, they all must.
    pub verdicts: Option<Vec<bool>>,
}

impl Case {
    /// Whether it expects an error that only the sandbox gives.
    pub fn needs_sandbox(&self) -> bool {
        let codes = [
            "timeout",
            "memory_limit",
            "output_limit",
            "permission_denied",
        ];
        self.errors
            .iter()
            .any(|error| codes.contains(&error.code.as_str()))
    }

    /// Whether the value of `main` is an `Err`.
    pub fn gives_err(&self) -> bool {
        let value = self.output.lines().last().unwrap_or_default();
        self.errors.is_empty() && self.exit_status.is_none() && value.starts_with("Err ")
    }

    pub fn printing(source: String, output: String) -> Case {
        Case {
            source,
            output,
            ..Case::default()
        }
    }
}

/// An error or warning, written `code [line:col] ["text"]`.
#[derive(Clone, Debug)]
pub struct ExpectedReport {
    pub code: String,
    start: Option<String>,
    /// Occurs in the message, the hint, the suggestion, a note or the origin.
    text: Option<String>,
}

impl ExpectedReport {
    pub fn parse(line: &str) -> ExpectedReport {
        let (head, quoted) = line.split_once(" \"").unzip();
        let head = head.unwrap_or(line);
        let (code, start) = head.split_once(' ').unzip();
        ExpectedReport {
            code: code.unwrap_or(head).to_owned(),
            start: start.map(str::to_owned),
            text: quoted.map(|text| text.trim_end_matches('"').to_owned()),
        }
    }

    pub fn accepts(&self, report: &Report) -> bool {
        self.code == report.code.as_str()
            && !report.llm_hint.is_empty()
            && (self.start.is_none() || self.start == start(report))
            && self.text.iter().all(|text| wording(report).contains(text))
    }
}

impl fmt::Display for ExpectedReport {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.code)?;
        self.start.iter().try_for_each(|at| write!(out, " {at}"))?;
        self.text
            .iter()
            .try_for_each(|text| write!(out, " {text:?}"))
    }
}

/// A report on one line, for a failed test to show.
pub fn describe(report: &Report) -> String {
    let start = start(report).unwrap_or_default();
    format!("{} {start} {}", report.code, wording(report))
}

fn start(report: &Report) -> Option<String> {
    report
        .span
        .map(|span| format!("{}:{}", span.line, span.col))
}

fn wording(report: &Report) -> String {
    let origin = serde_json::json!(report.source_origin).to_string();
    let parts = [&report.message, &report.llm_hint, &origin].into_iter();
    let parts = parts.chain(&report.did_you_mean).chain(&report.notes);
    parts.cloned().collect::<Vec<_>>().join(" | ")
}
