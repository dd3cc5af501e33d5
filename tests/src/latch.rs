//! A call that runs for exactly as long as a test wants, and costs next to no processor time.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::Fixture;

const PROGRAM: &str = "\
hold _ = ? file_read \"latch\" == \"open\" -> \"passed\" : (sleep 20; hold ())
main = hold ()";

pub struct Latch(PathBuf);

impl Latch {
    pub fn shut(fixture: &Fixture) -> Self {
        Self(fixture.write("latch", "shut"))
    }

    /// The `params` of a `tools/call` that gives `passed` once the latch is open. The caller's
    /// root must be the fixture's.
    pub fn call(&self) -> Value {
        json!({"name": "run", "arguments": {"code": PROGRAM, "timeout_sec": 300}})
    }

    pub fn open(&self) {
        fs::write(&self.0, "open").unwrap();
    }
}
