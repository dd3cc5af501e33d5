//! The tools that take code.

use sno_config::{Settings, ToolGroup};

use crate::CacheStats;
use crate::tool::Group;

pub fn group() -> Group {
    Group::new(ToolGroup::Language, Vec::new())
}

/// What this group keeps warm for all clients.
pub struct State {}

impl State {
    pub fn new(_settings: &Settings) -> Self {
        Self {}
    }

    /// Runs once at start, in the background, on a thread with a stack fit for the compiler.
    pub fn warm_up(&self) {}

    pub fn cache_stats(&self) -> Vec<CacheStats> {
        Vec::new()
    }
}

/// The body of the hidden `snod worker`.
pub fn worker_main() -> std::process::ExitCode {
    std::process::ExitCode::FAILURE
}
