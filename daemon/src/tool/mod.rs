//! How a tool is declared.
//!
//! A handler is a plain blocking function, `fn(&Call, Arguments) -> Result<impl Reply, ToolError>`.
//! Its schemas, its argument checks and its part of `docs/tools.md` come from those two types, and
//! a field's doc comment becomes its description. It runs on a thread with a stack fit for the
//! compiler and holds up no other request. If it panics, one reply is lost. It runs under the call's
//! [`sno_budget::Budget`], so whatever it asks of the compiler may unwind out of it.

pub(crate) mod arguments;
mod call;
mod concise;
mod error;
mod group;
mod output;
mod roots;
mod schema;
mod toolchain;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use sno_config::{Capability, Sandbox};
use sno_syntax::Report;
use sno_transports::service::{ToolInfo, ToolReply, ToolStatus};

pub use call::{Call, Client};
pub(crate) use concise::{BRIEF_NOTES_BYTES, concise, cut_notes};
pub use error::ToolError;
pub use group::{Group, Resources};
pub(crate) use output::OutputRoom;
pub use sno_transports::service::{Cancel, Resource, ResourceText};

/// A tool's result. Serialised, it is the structured result, so it must be a JSON object.
pub trait Reply: Serialize + JsonSchema {
    /// What a model reads. It must be complete by itself.
    fn text(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    /// Sets `isError`, for a result that describes a failure in its own shape.
    fn is_error(&self) -> bool {
        false
    }

    /// The error that the session should remember, if the result holds one.
    fn first_error(&self) -> Option<Report> {
        None
    }
}

/// What a call came to.
pub struct Answer {
    pub reply: ToolReply,
    pub first_error: Option<Report>,
}

impl Answer {
    /// Adds a field to the result, and to the text if that is JSON. Says whether it was.
    pub(crate) fn add_field(&mut self, name: &str, value: Value) -> bool {
        let reply = &mut self.reply;
        if let Value::Object(fields) = &mut reply.structured {
            fields.insert(name.into(), value.clone());
        }
        let Ok(Value::Object(mut fields)) = serde_json::from_str(&reply.text) else {
            return false;
        };
        fields.insert(name.into(), value);
        reply.text = Value::Object(fields).to_string();
        true
    }
}

type Handler =
    dyn Fn(&Call, &ToolInfo, Map<String, Value>) -> Result<Answer, ToolError> + Send + Sync;

pub struct Tool {
    pub info: ToolInfo,
    runs_programs: bool,
    handler: Box<Handler>,
}

impl Tool {
    /// Declares a tool that only reads, and stays on this machine.
    ///
    /// Arguments that arrive as strings are converted to the declared type, `null` counts as
    /// absent, and `#[schemars(range(..))]` is enforced.
    pub fn new<A: DeserializeOwned + JsonSchema, R: Reply>(
        name: &'static str,
        title: &'static str,
        description: &'static str,
        handler: impl Fn(&Call, A) -> Result<R, ToolError> + Send + Sync + 'static,
    ) -> Self {
        let info = ToolInfo {
            name,
            title,
            description,
            input_schema: schema::input::<A>(),
            output_schema: schema::output::<R>(),
            read_only: true,
            open_world: false,
        };
        let handler = move |call: &Call, info: &ToolInfo, given| {
            answer(&handler(call, arguments::parse(info, given)?)?)
        };
        Self {
            info,
            runs_programs: false,
            handler: Box::new(handler),
        }
    }

    /// Marks a tool that can change files or other state.
    pub fn writes(mut self) -> Self {
        self.info.read_only = false;
        self
    }

    /// Marks a tool that can reach beyond this machine.
    pub fn open_world(mut self) -> Self {
        self.info.open_world = true;
        self
    }

    /// Marks a tool that runs the caller's program, and so can do whatever the sandbox allows.
    pub fn runs_programs(mut self) -> Self {
        self.runs_programs = true;
        self
    }

    /// Makes the hints true of this sandbox. Hosts call a read-only tool without asking the user.
    pub(crate) fn admit_to(&mut self, sandbox: &Sandbox) {
        if self.runs_programs {
            self.info.read_only &= sandbox.allow.is_empty();
            self.info.open_world |= sandbox
                .allow
                .iter()
                .any(|grant| *grant != Capability::Write);
        }
    }

    pub fn call(&self, call: &Call, arguments: Map<String, Value>) -> Answer {
        (self.handler)(call, &self.info, arguments).unwrap_or_else(ToolError::into_answer)
    }
}

fn answer(result: &impl Reply) -> Result<Answer, ToolError> {
    let reply = ToolReply {
        outcome: if result.is_error() {
            ToolStatus::Failure
        } else {
            ToolStatus::Success
        },
        text: result.text(),
        structured: serde_json::to_value(result).map_err(ToolError::internal)?,
        omits_echo: false,
    };
    Ok(Answer {
        reply,
        first_error: result.first_error(),
    })
}

/// The arguments of a tool that takes none.
#[derive(serde::Deserialize, JsonSchema)]
pub struct NoArguments {}
