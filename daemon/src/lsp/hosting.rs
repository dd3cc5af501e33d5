//! The daemon's end of an editor's connection.

use std::io::{self, BufReader, Write};
use std::net::Shutdown;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};
use serde_json::json;
use sno_config::Home;
use sno_platform::fs::FileId;
use sno_toolchain::Toolchain;
use sno_transports::control::EditorConnection;
use sno_transports::{VERSION, lock};

use super::protocol::frames;
use super::protocol::message::{self, Incoming};
use super::session::{Host, Session};
use crate::daemon::Daemon;
use crate::status::ClientGuard;

/// The front's notice of a folder that the session will read. It is a [`SeenFolder`].
pub const SEES: &str = "$/snod/sees";

/// Further editors serve themselves.
const MAX_EDITORS: usize = 32;

static EDITORS: AtomicUsize = AtomicUsize::new(0);

/// What one process finds at a path. A daemon in a container, or with a `/tmp` of its own, finds
/// something else.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct SeenFolder {
    path: String,
    /// Both ends are of one version, so they print it alike.
    identity: String,
    is_readable: bool,
}

impl SeenFolder {
    pub fn at(path: &str) -> SeenFolder {
        let real = std::fs::canonicalize(path).unwrap_or_else(|_| path.into());
        SeenFolder {
            path: path.to_owned(),
            identity: format!("{:?}", FileId::at(&real)),
            is_readable: real.read_dir().is_ok(),
        }
    }
}

struct Hosted {
    daemon: Arc<Daemon>,
    connection: EditorConnection,
    counted: Mutex<Option<ClientGuard>>,
}

impl Host for Hosted {
    fn toolchain(&self) -> &Toolchain {
        &self.daemon.shared.toolchain
    }

    fn home(&self) -> &Home {
        &self.daemon.shared.settings.home
    }

    fn description(&self) -> String {
        format!("in the daemon, process {}", std::process::id())
    }

    fn send(&self, body: &[u8]) {
        if frames::write(&self.connection.socket, body).is_err() {
            self.note_end();
        }
    }

    fn note_roots(&self, roots: Vec<PathBuf>) {
        *lock(&self.counted) = Some(self.daemon.metrics.count_editor(roots));
    }

    fn note_end(&self) {
        let _ = self.connection.socket.shutdown(Shutdown::Both);
    }
}

impl Drop for Hosted {
    fn drop(&mut self) {
        EDITORS.fetch_sub(1, Ordering::Relaxed);
    }
}

/// Returns at once. A front whose connection ends, for whatever reason, goes on by itself.
pub(crate) fn serve_editor(daemon: Arc<Daemon>, connection: EditorConnection) {
    let has_room = EDITORS.fetch_add(1, Ordering::Relaxed) < MAX_EDITORS;
    let hosted = Arc::new(Hosted {
        daemon,
        connection,
        counted: Mutex::default(),
    });
    let is_accepted = has_room && hosted.connection.version == VERSION;
    let thread = std::thread::Builder::new().name("editor".into());
    let spawned = thread.spawn(move || {
        let _ = converse(&hosted, is_accepted);
        hosted.note_end();
    });
    if let Err(error) = spawned {
        tracing::warn!(reason = %"no_spare_thread", detail = %error, "mcp:warning");
    }
}

fn converse(hosted: &Arc<Hosted>, is_accepted: bool) -> io::Result<()> {
    let mut socket = &hosted.connection.socket;
    let welcome = message::answer(&json!({"accepted": is_accepted, "version": VERSION}));
    let mut line = message::response(&json!(0), &welcome);
    line.push(b'\n');
    if !is_accepted {
        return socket.write_all(&line);
    }
    hosted.note_roots(Vec::new());
    socket.write_all(&line)?;
    let session = Session::start(hosted.clone())?;
    let mut input = BufReader::new(socket);
    while let Some(frame) = frames::read(&mut input) {
        // The front has answered whatever is invalid.
        let Incoming::Message(message) = Incoming::of(frame) else {
            continue;
        };
        if message.method != SEES || message.id.is_some() {
            session.receive(message);
        } else if let Ok(theirs) = message.params::<SeenFolder>()
            && theirs != SeenFolder::at(&theirs.path)
        {
            break;
        }
    }
    Ok(())
}
