//! Validating in another process.
//!
//! Nothing can stop a regex engine within one match, which may take hours on a long string. So a
//! match that is not sure to be brief is left to a process that can be killed.

use std::sync::LazyLock;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use jsonschema::json::JsonText;
use serde::{Deserialize, Serialize};
use sno_platform::fs::path_from_bytes;
use sno_platform::process::cpu_time;

use crate::compile::Cache;
use crate::folder::Folder;
use crate::verdict::{self, Verdict};

const GLANCE: Duration = Duration::from_millis(10);
const STACK_BYTES: usize = 512 << 20;

/// Has another process call [`do_errand`] with these bytes, and gives its answer if there was one.
pub type Courier<'a> = &'a dyn Fn(Vec<u8>) -> Option<Vec<u8>>;

#[derive(Serialize, Deserialize)]
pub(crate) struct Errand {
    pub folder: Vec<u8>,
    pub guarded: Option<sno_files::Root>,
    pub file: String,
    pub asset: String,
    /// The processor time of each pass.
    pub allowance: Duration,
}

enum Event {
    PassStarts,
    Done(Verdict),
}

impl Errand {
    /// Gives the processor time that it took too.
    pub fn send(&self, courier: Courier) -> (Verdict, Duration) {
        let answer = postcard::to_stdvec(self).ok().and_then(courier);
        let answer = answer.and_then(|bytes| postcard::from_bytes(&bytes).ok());
        answer.unwrap_or((Verdict::too_slow(), self.allowance))
    }

    fn decide(&self, events: &Sender<Event>) -> Option<Verdict> {
        static CACHE: LazyLock<Cache> = LazyLock::new(Cache::default);
        let folder = Folder::at(&path_from_bytes(self.folder.clone()), self.guarded.clone());
        let schema = match CACHE.load(&folder, &self.file)? {
            Ok(schema) => schema,
            Err(cause) => return Some(Verdict::Unusable(cause)),
        };
        let asset = JsonText::parse(self.asset.as_bytes()).ok()?;
        let pass_starts = || drop(events.send(Event::PassStarts));
        Some(verdict::in_full(&schema, asset.root(), self.allowance, &pass_starts).0)
    }
}

/// The other end of a [`Courier`]. Gives the answer, and whether a thread was left stuck in a match,
/// in which case the process must be ended.
pub fn do_errand(errand: &[u8]) -> (Vec<u8>, bool) {
    let Ok(errand) = postcard::from_bytes::<Errand>(errand) else {
        return (Vec::new(), false);
    };
    // A pass that is merely spent needs a while to wind down.
    let longest_pass = errand.allowance + errand.allowance / 4;
    let (sender, events) = mpsc::channel();
    let work = move || {
        let verdict = errand.decide(&sender)?;
        sender.send(Event::Done(verdict)).ok()
    };
    // If it cannot start, the channel closes.
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    thread.spawn(work).ok();

    let (mut first_pass, mut latest_pass) = (None, None);
    let since = |start: Option<Duration>| start.map_or(Duration::ZERO, |at| cpu_time() - at);
    let (verdict, is_stuck) = loop {
        match events.recv_timeout(GLANCE) {
            Ok(Event::PassStarts) => {
                latest_pass = Some(cpu_time());
                first_pass = first_pass.or(latest_pass);
            }
            Ok(Event::Done(verdict)) => break (verdict, false),
            Err(RecvTimeoutError::Timeout) if since(latest_pass) < longest_pass => {}
            Err(RecvTimeoutError::Timeout) => break (Verdict::too_slow(), true),
            Err(RecvTimeoutError::Disconnected) => return (Vec::new(), false),
        }
    };
    let answer = postcard::to_stdvec(&(verdict, since(first_pass)));
    (answer.unwrap_or_default(), is_stuck)
}
