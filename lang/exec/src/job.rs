//! Everything that one run is given.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Root;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Job {
    pub args: Vec<String>,
    /// The program's whole environment in a sandbox. With full access it adds to the process's.
    pub env: Vec<(String, String)>,
    pub input: Input,
    pub limits: Limits,
    pub access: Access,
    pub draws: Draws,
    /// How many cores `pmap` keeps busy. By default, all that the process may use.
    pub cores: Option<usize>,
    /// Set for a traced module. Such a run prints nothing, skips `sleep`, and stops at real I/O.
    pub tracing: Option<Tracing>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tracing {
    /// The run times out at the first call after this time, or after so many calls.
    pub time: Duration,
    pub max_calls: u64,
    /// The calls, numbered from 1, whose arguments become notes. Each has that number as its label.
    pub wanted: Vec<u64>,
}

/// Where `readline` reads from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Input {
    Text(String),
    /// The standard input of the process that the user started.
    Inherited,
}

impl Default for Input {
    fn default() -> Input {
        Input::Text(String::new())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    pub time: Option<Duration>,
    pub memory_bytes: usize,
    pub stack_bytes: usize,
    /// What is printed, and the final value.
    pub output_bytes: usize,
    /// Files, sockets and processes open at once.
    pub descriptors: usize,
    /// The largest file or line that is read at once.
    pub read_bytes: usize,
    /// What is written to files in all.
    pub written_bytes: usize,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits {
            time: Some(Duration::from_secs(10)),
            memory_bytes: 512 << 20,
            stack_bytes: 512 << 20,
            output_bytes: 1 << 20,
            descriptors: 64,
            read_bytes: 64 << 20,
            written_bytes: 256 << 20,
        }
    }
}

impl Limits {
    /// Only what the machine and 32-bit addresses impose.
    pub const WIDEST: Limits = Limits {
        time: None,
        memory_bytes: 4 << 30,
        stack_bytes: 1 << 30,
        output_bytes: usize::MAX,
        descriptors: usize::MAX,
        read_bytes: 1 << 30,
        written_bytes: usize::MAX,
    };
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Access {
    /// Whatever the user who started the process may do.
    Full,
    Sandboxed(Sandbox),
}

impl Default for Access {
    fn default() -> Access {
        Access::Sandboxed(Sandbox::default())
    }
}

/// Reading inside the root, and whatever else has been granted.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sandbox {
    /// With no root, no file can be opened.
    pub root: Option<Root>,
    pub grants: Vec<Grant>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Grant {
    Write,
    Network,
    Process,
    Gpio,
}

impl Grant {
    /// The word that `[sandbox] allow` lists.
    pub fn name(self) -> &'static str {
        match self {
            Grant::Write => "write",
            Grant::Network => "network",
            Grant::Process => "process",
            Grant::Gpio => "gpio",
        }
    }
}

/// Where the inputs of a property test come from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Draws {
    /// After `size` draws, an input takes only its simple choices, so that it ends.
    Random { seed: u64, size: u32 },
    /// The choices of an earlier run, perhaps made smaller. Missing ones are 0.
    Replay(Vec<u64>),
}

impl Default for Draws {
    fn default() -> Draws {
        Draws::Replay(Vec::new())
    }
}
