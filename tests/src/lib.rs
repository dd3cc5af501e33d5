//! Support for the end-to-end tests, which drive the real programs over real pipes and sockets.
//!
//! It shares no code with the product. Everything here panics on the unexpected, and stops what it
//! started when it is dropped.

mod client;
pub mod commands;
mod fixture;
mod folder_server;
mod http;
mod latch;
mod model;
mod server;

pub use client::{Client, ToolResult};
pub use fixture::{Fixture, program};
pub use folder_server::FolderServer;
pub use http::{Http, HttpReply};
pub use latch::Latch;
pub use model::{Answer, Asked, LlamaServer, ScriptedModel};
pub use server::Server;

use std::path::PathBuf;
use std::time::{Duration, Instant};

/// How long a test waits for anything. It is long because the machine may be very busy.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// The `node_modules` that `tests/tools.sh` installs for `editors/vscode`.
pub fn extension_packages() -> PathBuf {
    let tools = std::env::var_os("SNO_TEST_TOOLS").expect("SNO_TEST_TOOLS is set by tests/run.sh");
    PathBuf::from(tools).join("vscode/node_modules")
}

/// Waits until `check` gives something, and fails the test if it never does.
#[track_caller]
pub fn eventually<T>(what: &str, mut check: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(found) = check() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
