//! How a run ends.

use serde::{Deserialize, Serialize};

use crate::Failure;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ending {
    /// The shown value of `main`.
    pub result: Result<String, Stop>,
    /// Whether that value is an `Err`.
    pub gave_err: bool,
    /// The bytes still allocated at the end, when the module was built to count them.
    pub leaked_bytes: Option<u64>,
    /// The choices that a property test drew.
    pub choices: Vec<u64>,
    /// The elements of a `pmap` that were mapped on another core.
    pub helped_elements: u64,
    /// Whether processes that the program started, or threads that waited for it, may still be running.
    pub left_work_running: bool,
    /// Whether its pins were simulated for want of a chip, and nobody has been told.
    pub lacked_pins: bool,
    /// Where machine code or a traced module was stopped. A deadline gives several samples.
    pub stacks: Vec<Stack>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stack {
    /// Innermost first.
    pub calls: Vec<Call>,
    /// The latest site that a sampled program had noted, or 0.
    pub site: u32,
}

/// The calls in progress at one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call {
    /// In machine code, the position of the function among the module's own.
    pub function: u32,
    /// A site of a traced module. Otherwise an offset in the module's bytes, or 0 if none is known.
    pub place: u32,
    pub count: u64,
    /// The number of the innermost of them in a traced run, and otherwise 0.
    pub serial: u64,
}

impl From<Stop> for Ending {
    fn from(stop: Stop) -> Ending {
        Ending {
            result: Err(stop),
            gave_err: false,
            leaked_bytes: None,
            choices: Vec::new(),
            helped_elements: 0,
            left_work_running: false,
            lacked_pins: false,
            stacks: Vec::new(),
        }
    }
}

/// Why a run or a call gave no value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stop {
    /// The program stopped itself. A `site` of 0 is no place.
    Failed {
        failure: Failure,
        site: u32,
        message: String,
    },
    /// The program called `exit` with this status.
    Exited(u8),
    Timeout,
    Cancelled,
    MemoryLimit,
    /// By itself, the worker outgrew the bytes that all workers share.
    WorkerMemoryLimit(usize),
    /// The worker process did not live to finish, for the cause given.
    WorkerKilled(String),
    StackOverflow,
    OutputLimit,
    /// Nobody reads the output any more.
    OutputClosed,
    /// The module trapped, in the engine's words. That is how a device's module fails.
    Trap(String),
    /// The module is beyond what the engine accepts.
    TooComplex(String),
    /// A fault of the compiler or the engine, which no checked program should meet.
    Internal(String),
}
