//! Worker processes. Machine code has no checks that could stop it, so it runs where it can be killed.
//!
//! A worker's standard input is a socket to its parent. Each message on it is a 32-bit length and
//! then that many bytes of postcard. Both ends are the same executable, so nothing is versioned.

mod child;
mod pool;

use std::io::{self, Write};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use sno_exec::{Ending, Job, Note};

pub use child::serve_worker;
pub(crate) use pool::Pool;

const LENGTH_BYTES: usize = size_of::<u32>();

#[derive(Serialize, Deserialize)]
pub(crate) struct Request {
    #[serde(with = "serde_bytes")]
    pub wasm: Vec<u8>,
    /// What an earlier run compiled `wasm` to.
    #[serde(with = "serde_bytes")]
    pub stored_code: Option<Vec<u8>>,
    pub job: Job,
}

#[derive(Serialize, Deserialize)]
enum ToWorker {
    Run(Box<Request>),
    Line(Result<Vec<u8>, String>),
}

#[derive(Serialize, Deserialize)]
enum FromWorker {
    Compiled(#[serde(with = "serde_bytes")] Vec<u8>),
    Printed(#[serde(with = "serde_bytes")] Vec<u8>),
    Noted(Note),
    WantsLine { max_bytes: usize },
    Ended(Ending),
}

fn send(mut socket: impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut frame =
        postcard::to_extend(message, vec![0; LENGTH_BYTES]).map_err(io::Error::other)?;
    let length = u32::try_from(frame.len() - LENGTH_BYTES).map_err(io::Error::other)?;
    frame[..LENGTH_BYTES].copy_from_slice(&length.to_le_bytes());
    socket.write_all(&frame)
}

/// Messages as they arrive, in pieces.
#[derive(Default)]
struct Inbox {
    bytes: Vec<u8>,
}

impl Inbox {
    /// Reads once. The end of the stream is an error.
    fn fill(&mut self, mut socket: impl io::Read) -> io::Result<()> {
        let mut piece = [0; 1 << 16];
        match socket.read(&mut piece) {
            Ok(0) => return Err(io::ErrorKind::UnexpectedEof.into()),
            Ok(count) => self.bytes.extend_from_slice(&piece[..count]),
            Err(error) if is_brief(&error) => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    fn take<T: serde::de::DeserializeOwned>(&mut self) -> io::Result<Option<T>> {
        let Some((length, rest)) = self.bytes.split_first_chunk::<LENGTH_BYTES>() else {
            return Ok(None);
        };
        let Some(body) = rest.get(..u32::from_le_bytes(*length) as usize) else {
            return Ok(None);
        };
        let message = postcard::from_bytes(body).map_err(io::Error::other)?;
        self.bytes = rest[body.len()..].to_vec();
        Ok(Some(message))
    }
}

fn is_brief(error: &io::Error) -> bool {
    use io::ErrorKind::{Interrupted, TimedOut, WouldBlock};
    matches!(error.kind(), Interrupted | TimedOut | WouldBlock)
}

/// On Linux this is the running program even after an upgrade has replaced its file.
pub(crate) fn this_executable() -> io::Result<PathBuf> {
    let running = PathBuf::from("/proc/self/exe");
    if running.exists() {
        return Ok(running);
    }
    std::env::current_exe()
}
