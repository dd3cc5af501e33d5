//! The messages between our own programs. The daemon takes them from local clients only.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::access::Gate;

pub const HELLO: &str = "snod/hello";
pub const STATUS: &str = "snod/status";
pub const STOP: &str = "snod/stop";

/// Stands in for a line that the shim refused to buffer, so that the daemon refuses it in its turn
/// and in the connection's dialect. Anyone may send it.
pub(crate) const OVERSIZED: &str = "snod/oversized";

/// The flag of `snod serve` that marks a daemon started by a shim. Such a daemon writes one line
/// to standard output, [`STARTED`] or why it could not start, and then closes it.
pub const AUTO_STARTED_FLAG: &str = "auto-started";
pub const STARTED: &str = "started";

pub enum Control {
    Hello(Box<Hello>),
    Status,
    Stop,
}

/// The first message of a shim. It holds for that connection only.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Hello {
    pub version: String,
    /// Lets an older auto-started daemon make way for this shim's version.
    pub may_replace: bool,
    pub root: Option<PathBuf>,
    /// False when `root` is only the working directory.
    pub root_was_asked: bool,
    /// What the relative paths in `variables` start from.
    pub working_directory: PathBuf,
    pub variables: BTreeMap<String, String>,
    /// Present when the shim forwards a network client.
    pub front: Option<Gate>,
}

/// The answer to [`Hello`].
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Welcome {
    pub version: String,
    /// The daemon is stopping, so that the shim can start a newer one.
    pub making_way: bool,
}
