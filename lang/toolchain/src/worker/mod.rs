//! Worker processes. Machine code has no checks that could stop it, so it runs where it can be killed.
//! So does other work that cannot be stopped from inside.
//!
//! A worker's standard input is a socket to its parent. Each message on it is a 32-bit length and
//! then that many bytes of postcard. Both ends are the same executable, so nothing is versioned.

mod child;
mod ledger;
mod native;
mod pool;
mod process;

use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use sno_exec::{Ending, Job, Note, Stack, Stop};

pub use child::serve_worker;
pub(crate) use native::NativeBuild;
pub(crate) use pool::Pool;

use crate::{Toolchain, Watch};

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
    /// Asks where the running program is.
    Sample,
    Build(Box<NativeBuild>),
    Errand(#[serde(with = "serde_bytes")] Vec<u8>),
    /// What one read of standard input gave.
    Input(Result<serde_bytes::ByteBuf, String>),
}

#[derive(Serialize, Deserialize)]
enum FromWorker {
    Compiled(#[serde(with = "serde_bytes")] Vec<u8>),
    Printed(#[serde(with = "serde_bytes")] Vec<u8>),
    PrintedError(#[serde(with = "serde_bytes")] Vec<u8>),
    Noted(Note),
    WantsInput { max_bytes: usize },
    Sampled(Vec<Stack>),
    Finished(Finish),
}

#[derive(Serialize, Deserialize)]
enum Finish {
    Ran(Ending),
    Answered(Answer),
}

impl Finish {
    /// A worker that is not is killed, which ends whatever was left running.
    fn leaves_worker_fit(&self) -> bool {
        match self {
            Finish::Ran(ending) => !ending.left_work_running,
            Finish::Answered(answer) => !answer.is_still_busy,
        }
    }
}

/// What a worker makes of an errand.
#[derive(Serialize, Deserialize)]
pub struct Answer {
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
    /// It gave up on a thread, which only the end of its process can stop.
    pub is_still_busy: bool,
}

impl Toolchain {
    /// Passes `errand` to the function that [`serve_worker`] was given, in a worker.
    pub fn delegate(&self, errand: Vec<u8>, watch: &dyn Watch) -> Result<Vec<u8>, Stop> {
        let no_workers = || Stop::Internal("this toolchain has no workers".to_owned());
        let pool = self.workers.as_ref().ok_or_else(no_workers)?;
        pool.ask(&ToWorker::Errand(errand), watch)
    }
}

/// A message being written. A large one takes long enough that the writing must be stoppable.
struct Frame(Vec<u8>);

impl Extend<u8> for Frame {
    fn extend<Bytes: IntoIterator<Item = u8>>(&mut self, bytes: Bytes) {
        sno_budget::checkpoint();
        self.0.extend(bytes);
    }
}

fn send(mut socket: impl Write, message: &impl Serialize) -> io::Result<()> {
    let Frame(mut frame) =
        postcard::to_extend(message, Frame(vec![0; LENGTH_BYTES])).map_err(io::Error::other)?;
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
