//! The results of the methods.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sno_diagnostics::Code;

/// A method's result: `ok`, beside what was found or why nothing was.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct MethodResult<T> {
    pub ok: bool,
    #[serde(flatten)]
    pub found: Option<T>,
    #[serde(flatten)]
    pub failure: Option<Box<Failure>>,
}

impl<T> From<Result<T, Box<Failure>>> for MethodResult<T> {
    fn from(result: Result<T, Box<Failure>>) -> Self {
        let (found, failure) = match result {
            Ok(found) => (Some(found), None),
            Err(failure) => (None, Some(failure)),
        };
        Self {
            ok: found.is_some(),
            found,
            failure,
        }
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Failure {
    #[schemars(with = "String")]
    pub reason: Code,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<Fault>,
    /// There are more errors than are listed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    /// The back end's HTTP status, or 503 if it could not be reached.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Fault {
    /// A JSON Pointer, with `/` for the root.
    pub path: String,
    pub msg: String,
}

impl Failure {
    pub(crate) fn new(reason: Code) -> Box<Self> {
        Box::new(Self {
            reason,
            errors: Vec::new(),
            truncated: false,
            status: None,
            detail: None,
            limit: None,
            line: None,
            column: None,
        })
    }

    pub(crate) fn at(reason: Code, path: &str, message: impl Into<String>) -> Box<Self> {
        let mut failure = Self::new(reason);
        failure.errors.push(Fault {
            path: path.to_owned(),
            msg: message.into(),
        });
        failure
    }

    pub(crate) fn invalid(path: &str, message: impl Into<String>) -> Box<Self> {
        Self::at(Code::ValidationFailed, path, message)
    }

    pub(crate) fn schema_load(cause: &str) -> Box<Self> {
        Self::invalid("/", format!("schema_load_failed: {cause}"))
    }

    /// The call ran out of its time or its memory.
    pub fn call_too_large() -> Box<Self> {
        Self::unsupported("call_too_large", None)
    }

    pub(crate) fn unsupported(detail: &str, limit: Option<usize>) -> Box<Self> {
        let mut failure = Self::new(Code::Unsupported);
        failure.detail = Some(detail.to_owned());
        failure.limit = limit;
        failure
    }

    /// Drops the errors that would take the list past `bytes` of JSON, though never the first.
    pub(crate) fn keep_within(&mut self, bytes: usize) {
        let mut used = 0;
        let fitting = self.errors.iter().take_while(|fault| {
            used += serde_json::to_vec(fault).map_or(0, |json| json.len() + 1);
            used <= bytes
        });
        let kept = fitting.count().max(1);
        self.truncated |= kept < self.errors.len();
        self.errors.truncate(kept);
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct SchemaList {
    pub schemas: Vec<SchemaEntry>,
    /// The folder has more files than are listed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct SchemaEntry {
    pub name: String,
    pub version: String,
    pub path: String,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Schema {
    pub schema: Value,
    pub version: String,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ExampleList {
    pub examples: Vec<ExampleEntry>,
    /// The folder has more files than are listed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct ExampleEntry {
    pub component: String,
    pub path: String,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Example {
    pub example: Value,
    /// The name in the example's `$schema`.
    pub schema: String,
    pub validated: bool,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Valid {
    pub errors: Vec<Fault>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Batch {
    /// One for each asset, in order.
    pub results: Vec<MethodResult<Passed>>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Passed {}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Patch {
    /// RFC 6902 operations, sorted by path.
    pub patch: Vec<Operation>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Operation {
    /// `add`, `remove` or `replace`.
    pub op: &'static str,
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Value>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Posted {
    /// The `id` in the back end's answer, or empty.
    pub asset_id: String,
    pub backend_url: String,
}
