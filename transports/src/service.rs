//! What the protocol needs from whoever does the work.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::control::{Control, EditorConnection};

pub trait Service: Send + Sync {
    /// Called once for each connection, HTTP session or request outside a session.
    fn open(self: Arc<Self>, transport: Transport, local: bool) -> Box<dyn Handler>;

    /// Takes a connection that speaks another protocol from now on. It must not block.
    fn serve_editor(self: Arc<Self>, _connection: EditorConnection) {}

    /// Called after replies have been written to a socket, for work that no client need wait for.
    fn tidy(&self) {}
}

/// The work of one connection. Its methods may be called from several threads at once.
pub trait Handler: Send + Sync {
    /// Advice that a host may add to the model's system prompt.
    fn instructions(&self) -> &'static str;
    fn tools(&self) -> Vec<&ToolInfo>;
    /// Gives `None` when there is no such tool.
    fn call_tool(
        &self,
        name: &str,
        arguments: Map<String, Value>,
        watch: Watch,
    ) -> Option<ToolReply>;
    fn resources(&self) -> Vec<Resource>;
    fn read_resource(&self, uri: &str) -> Option<ResourceText>;
    fn prompts(&self) -> Vec<Prompt>;
    /// The `result` of a method of the plain dialect.
    fn plain(&self, method: &str, params: Option<&RawValue>, watch: Watch) -> Value;
    fn plain_access(&self, method: &str) -> PlainAccess;
    /// Only local clients reach this. An error is a sentence for the user.
    fn control(&self, control: Control) -> Result<Value, String>;
    /// Whether the client's own roots would be used, and so are worth asking for.
    fn wants_roots(&self) -> bool;
    fn set_roots(&self, answer: RootsAnswer);
    /// Sees every message that was dealt with.
    fn observe(&self, exchange: &Exchange);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Transport {
    Stdio,
    Socket,
    Tcp,
    Http,
    /// A socket that has been handed over to an editor's session.
    Lsp,
}

impl Transport {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Stdio => "stdio",
            Self::Socket => "socket",
            Self::Tcp => "tcp",
            Self::Http => "http",
            Self::Lsp => "lsp",
        }
    }
}

/// What came of asking a client for its roots.
#[derive(Debug)]
pub enum RootsAnswer {
    /// Their addresses, as they were sent. An entry that has none is given whole, as JSON.
    Listed(Vec<String>),
    /// An error, or a result with no list, as JSON.
    Unusable(String),
    /// Calls have stopped waiting. The list may still come.
    Late,
}

/// What a client without the token gets from a method of the plain dialect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlainAccess {
    /// It only reads, and is open to all.
    ReadOnly,
    /// It posts to the back end, which a setting can open.
    Backend,
    /// There is no such method.
    Unknown,
}

/// A running call's line to its client.
#[derive(Clone, Copy)]
pub struct Watch<'a> {
    pub cancel: &'a Cancel,
    pub progress: &'a (dyn Fn(Progress) + Sync),
}

/// A message and what came of it.
pub struct Exchange<'a> {
    /// Empty when the frame could not be read.
    pub method: &'a str,
    pub params: Option<&'a RawValue>,
    /// Empty for a notification or a cancelled call.
    pub response: &'a [u8],
    pub failed: bool,
    pub elapsed: Duration,
}

/// A prompt without arguments.
pub struct Prompt {
    pub name: &'static str,
    pub description: &'static str,
    pub text: String,
}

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
pub enum ToolStatus {
    Success,
    Failure,
    /// A failure that revisions before 2025-11-25 report as a protocol error.
    BadArguments,
}

/// A tool's answer. `text` and `structured` are each complete, since hosts show only one of them.
#[derive(Clone, Debug)]
pub struct ToolReply {
    pub outcome: ToolStatus,
    pub text: String,
    pub structured: Value,
    /// `text` is `structured` as JSON, less a field that only repeats the request. A client that
    /// gets no structured form gets all of it as text, so that it misses no field.
    pub omits_echo: bool,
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
