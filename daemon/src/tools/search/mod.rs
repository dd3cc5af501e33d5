//! The tools that search the built-in knowledge and the client's project.

use sno_config::{Settings, ToolGroup};

use crate::Shared;
use crate::tool::{Answer, Call, Client, Group};

pub fn group() -> Group {
    Group::new(ToolGroup::Search, Vec::new())
}

/// What this group keeps warm for all clients.
pub struct State {}

impl State {
    pub fn new(_settings: &Settings) -> Self {
        Self {}
    }
}

/// Called after a failed `typecheck`, `run` or `feedback_loop`.
pub fn inject(_call: &Call, _tool: &str, _answer: &mut Answer) {}

/// Called whenever a connection's root and settings become known. It must not block.
pub fn connected(_shared: &Shared, _client: &Client) {}
