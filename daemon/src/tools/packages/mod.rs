//! The tools that find packages.

use sno_config::{Settings, ToolGroup};

use crate::tool::Group;

pub fn group() -> Group {
    Group::new(ToolGroup::Packages, Vec::new())
}

/// What this group keeps warm for all clients.
pub struct State {}

impl State {
    pub fn new(_settings: &Settings) -> Self {
        Self {}
    }
}
