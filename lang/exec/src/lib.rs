//! Runs a compiled Synoema module, within limits and inside a sandbox.
//!
//! Two engines run the same bytes over the same host calls: [`interpret`] starts in microseconds
//! and gives up after a moment, and [`MachineCode`] runs at native speed. An [`Instance`] calls one
//! function many times, as rules need. This crate knows no compiler, no MCP and no async runtime. It
//! cannot stop machine code either: a caller that needs a deadline runs it in a process that it can
//! kill.

mod console;
mod difference;
mod frames;
mod host;
mod instance;
mod interpreter;
mod job;
mod machine;
mod outcome;
mod parallel;
mod scalar;

pub use console::{Console, Note, Transcript};
pub use difference::Difference;
pub use frames::sample_running_program;
pub use host::{Host, read_failure, with_safe_pins};
pub use instance::{Bounds, Imports, Instance, Module};
pub use interpreter::{FuelLimit, interpret};
pub use job::{Access, Draws, Grant, Input, Job, Limits, Sandbox, Tracing};
pub use machine::MachineCode;
pub use outcome::{Call, Ending, Stack, Stop};
pub use scalar::{Scalar, ScalarType};
pub use sno_files::{PathError, PathProblem, Root};
pub use sno_std::host::Failure;
