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
