//! What the protocol needs from whoever does the work.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Serialize;
use serde_json::Value;

/// Set when the client no longer wants a call's result.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Release);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Acquire)
    }

    /// The flag itself, for code that does not know this crate.
    pub fn flag(&self) -> &Arc<AtomicBool> {
        &self.0
    }
}

/// How far a call has come.
pub struct Progress<'a> {
    pub done: u64,
    pub total: Option<u64>,
    pub message: &'a str,
}

/// A tool as `tools/list` shows it.
#[derive(Clone, Debug)]
pub struct ToolInfo {
    pub name: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    pub input_schema: Value,
    pub output_schema: Value,
    pub read_only: bool,
    pub open_world: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Success,
    Failure,
    /// A failure that revisions before 2025-11-25 report as a protocol error.
    BadArguments,
}

/// A tool's answer. `text` and `structured` are each complete, since hosts show only one of them.
#[derive(Clone, Debug)]
pub struct ToolReply {
    pub outcome: Outcome,
    pub text: String,
    pub structured: Value,
    /// Resources worth reading next.
    pub links: Vec<Resource>,
}

/// A resource, or a family of them when `uri` is a template such as `x://errors/{code}`.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Resource {
    pub uri: String,
    pub name: String,
    pub description: String,
    pub mime_type: &'static str,
}

impl Resource {
    pub fn markdown(
        uri: impl Into<String>,
        name: impl Into<String>,
        description: impl Into<String>,
    ) -> Self {
        Self {
            uri: uri.into(),
            name: name.into(),
            description: description.into(),
            mime_type: "text/markdown",
        }
    }

    pub fn is_template(&self) -> bool {
        self.uri.contains('{')
    }
}

/// What a resource holds.
#[derive(Clone, Debug)]
pub struct ResourceText {
    pub mime_type: &'static str,
    pub text: String,
}

impl ResourceText {
    pub fn markdown(text: impl Into<String>) -> Self {
        Self {
            mime_type: "text/markdown",
            text: text.into(),
        }
    }

    pub fn plain(text: impl Into<String>) -> Self {
        Self {
            mime_type: "text/plain",
            text: text.into(),
        }
    }
}
