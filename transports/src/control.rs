//! The messages between our own programs. The daemon takes them from local clients only.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sno_platform::socket::Socket;
use tokio::sync::OwnedSemaphorePermit;

use crate::access::Gate;
use crate::framing::Frame;
use crate::message::{self, Incoming};

pub const HELLO: &str = "snod/hello";
pub const STATUS: &str = "snod/status";
pub const STOP: &str = "snod/stop";
/// As the first line on a Unix socket, it asks for the connection to be an [`EditorConnection`].
pub const EDITOR: &str = "snod/editor";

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

/// The connection of a language server's front, which is of the daemon's own user. It still awaits
/// the answer to [`EDITOR`].
pub struct EditorConnection {
    /// It blocks.
    pub socket: Socket,
    /// The front's.
    pub version: String,
    /// It keeps its place among the listener's connections.
    pub(crate) _permit: Option<Arc<OwnedSemaphorePermit>>,
}

/// The version that a frame names, if it is [`EDITOR`].
pub(crate) fn editor_version(frame: &Frame) -> Option<String> {
    #[derive(Deserialize)]
    struct Params {
        version: String,
    }
    let Frame::Line(line) = frame else {
        return None;
    };
    memchr::memmem::find(line, EDITOR.as_bytes())?;
    match message::parse(line).ok()? {
        Incoming::Single(message) if message.method == EDITOR => {
            message.params().ok().map(|params: Params| params.version)
        }
        _ => None,
    }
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
