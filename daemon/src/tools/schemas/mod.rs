//! The schema methods, as tools and in the plain dialect.

use serde_json::value::RawValue;
use serde_json::{Value, json};
use sno_config::{Settings, ToolGroup};

use crate::tool::{Call, Group};

pub fn group() -> Group {
    Group::new(ToolGroup::Schemas, Vec::new())
}

/// What this group keeps warm for all clients.
pub struct State {}

impl State {
    pub fn new(_settings: &Settings) -> Self {
        Self {}
    }
}

/// The methods that a network client may call without the token.
pub const READ_ONLY: &[&str] = &[];

/// The `result` of a plain request. `params` is an object, or `None` when it was absent, `null` or `[]`.
pub fn plain(_call: &Call, _method: &str, _params: Option<&RawValue>) -> Value {
    json!({"ok": false, "reason": "unsupported", "detail": "tool not implemented"})
}
