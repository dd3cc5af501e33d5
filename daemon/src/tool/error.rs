//! A failed call.

use std::fmt::Display;

use serde::Serialize;
use serde_json::{Map, Value, json};
use sno_syntax::{Code, Error, Report};
use sno_transports::service::{ToolReply, ToolStatus};

use super::{Answer, concise};

/// Beside an error, warnings matter little.
const MAX_WARNINGS: usize = 3;

/// A failure in the shape of every other error: the first [`Report`], with `error` (its message
/// again), `more` (the further reports) and whatever [`ToolError::with`] added.
#[derive(Clone, Debug)]
pub struct ToolError {
    first: Box<Report>,
    extra: Map<String, Value>,
    /// The field that the text leaves out.
    echo: Option<&'static str>,
    outcome: ToolStatus,
}

impl ToolError {
    /// A tool's own error, such as `not_found`. `hint` says what to do about it.
    pub fn new(code: Code, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Report::error(code, message, hint).into()
    }

    pub fn bad_argument(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(Code::BadArgument, message, hint)
    }

    /// Arguments that do not fit the tool's schema.
    pub(crate) fn off_schema(message: String, hint: String) -> Self {
        Self {
            outcome: ToolStatus::BadArguments,
            ..Self::bad_argument(message, hint)
        }
    }

    /// A fault in snod itself.
    pub fn internal(cause: impl Display) -> Self {
        Self::new(
            Code::InternalError,
            format!("snod failed on this call: {cause}"),
            "This is a fault in snod, not in the request. Other calls still work.",
        )
    }

    /// A program's errors, the most important first.
    pub fn from_reports(reports: impl IntoIterator<Item = Report>) -> Self {
        let mut reports = concise(reports).into_iter();
        let Some(first) = reports.next() else {
            return Self::internal("the failure had no error");
        };
        let more: Vec<Report> = reports.collect();
        let error = Self::from(first);
        if more.is_empty() {
            error
        } else {
            error.with("more", more)
        }
    }

    /// Adds a field beside the first error's own, such as `stdout`.
    pub fn with(mut self, key: &'static str, value: impl Serialize) -> Self {
        self.extra.insert(key.to_owned(), json!(value));
        self
    }

    /// Adds every field of a result.
    pub fn with_fields_of(mut self, result: &impl Serialize) -> Self {
        if let Value::Object(fields) = json!(result) {
            self.extra.extend(fields);
        }
        self
    }

    /// Adds the first few as `warnings`, and counts the rest in `warnings_cut`.
    pub(crate) fn with_warnings(self, warnings: &[Report]) -> Self {
        let (listed, cut) = warnings.split_at(warnings.len().min(MAX_WARNINGS));
        let error = self.with("warnings", listed);
        if cut.is_empty() {
            return error;
        }
        error.with("warnings_cut", cut.len())
    }

    /// Keeps a field out of the text, since it only repeats what the caller sent.
    pub(crate) fn without_echo(mut self, key: &'static str) -> Self {
        self.echo = Some(key);
        self
    }

    pub fn report(&self) -> &Report {
        &self.first
    }

    pub(crate) fn into_answer(self) -> Answer {
        let mut body = match json!(self.first) {
            Value::Object(fields) => fields,
            _ => Map::new(),
        };
        body.insert("error".into(), self.first.message.clone().into());
        body.extend(self.extra);
        let structured = Value::Object(body.clone());
        if let Some(key) = self.echo {
            body.shift_remove(key);
        }
        let reply = ToolReply {
            outcome: self.outcome,
            text: Value::Object(body).to_string(),
            structured,
            omits_echo: self.echo.is_some(),
        };
        Answer {
            reply,
            first_error: Some(*self.first),
        }
    }
}

impl From<sno_budget::Exceeded> for ToolError {
    fn from(exceeded: sno_budget::Exceeded) -> Self {
        sno_toolchain::stopped_report(exceeded).into()
    }
}

impl From<Error> for ToolError {
    fn from(error: Error) -> Self {
        Report::from(error).into()
    }
}

impl From<Report> for ToolError {
    fn from(report: Report) -> Self {
        Self {
            first: Box::new(sno_toolchain::bounded(report)),
            extra: Map::new(),
            echo: None,
            outcome: ToolStatus::Failure,
        }
    }
}
