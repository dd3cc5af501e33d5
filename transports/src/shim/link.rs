//! One connection to the daemon, and the requests that it has yet to answer.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Write};
use std::net::Shutdown;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use sno_platform::socket::Socket;
use sno_platform::stdio::Stream;

use super::Shim;
use crate::client::Client;
use crate::lock;
use crate::message::{self, RpcError};

const DAEMON_LOST: &str =
    "The daemon stopped before it answered. The call was not repeated; the next one reconnects";

/// Where replies go. Several links write to it while an old daemon drains.
pub type Output = Arc<Mutex<Stream>>;

/// A reply that the client is owed.
#[derive(Clone)]
pub struct Owed {
    /// The id that the reply will carry, if any.
    pub id: Option<Value>,
}

impl Owed {
    pub fn failure(&self, cause: &str) -> Vec<u8> {
        message::response(
            self.id.as_ref(),
            Err(&RpcError::new(RpcError::UNAVAILABLE, cause)),
        )
    }
}

/// `None` once the daemon has closed the connection.
type Ledger = Mutex<Option<VecDeque<Owed>>>;

pub struct Link {
    socket: Socket,
    ledger: Arc<Ledger>,
    reader: JoinHandle<()>,
}

impl Link {
    pub fn new(client: Client, output: &Output, shim: &Shim) -> io::Result<Self> {
        let replies = client.into_socket()?;
        let socket = replies.get_ref().try_clone()?;
        let ledger = Arc::new(Mutex::new(Some(VecDeque::new())));
        shim.links.watch(&ledger);
        let (owed, output) = (Arc::clone(&ledger), Arc::clone(output));
        let reader = std::thread::Builder::new()
            .name("replies".into())
            .spawn(move || pass_replies(replies, &owed, &output))?;
        Ok(Self {
            socket,
            ledger,
            reader,
        })
    }

    /// Returns false if the daemon did not get the line, which may then go to another daemon.
    pub fn send(&mut self, line: &[u8], owed: &[Owed]) -> bool {
        match &mut *lock(&self.ledger) {
            Some(ledger) => ledger.extend(owed.iter().cloned()),
            None => return false,
        }
        if (&self.socket).write_all(line).is_ok() {
            return true;
        }
        match &mut *lock(&self.ledger) {
            Some(ledger) => {
                ledger.truncate(ledger.len().saturating_sub(owed.len()));
                false
            }
            // The reader has just failed these requests, and each gets only one answer.
            None => !owed.is_empty(),
        }
    }

    /// Forgets a request that will get no reply.
    pub fn forget(&self, id: &Value) {
        settle(&self.ledger, Some(id));
    }

    /// Tells the daemon that no more requests come. It closes once it has answered.
    pub fn finish_sending(&self) {
        let _ = self.socket.shutdown(Shutdown::Write);
    }

    pub fn is_finished(&self) -> bool {
        self.reader.is_finished()
    }

    pub fn socket(&self) -> &Socket {
        &self.socket
    }

    /// Waits for the last reply to be written.
    pub fn join(self) {
        let _ = self.reader.join();
    }

    /// Hangs up, which cancels what the daemon is still doing for this client.
    pub fn abandon(&self) {
        let _ = self.socket.shutdown(Shutdown::Both);
    }
}

/// The links of a whole process, for draining them at shutdown.
#[derive(Default)]
pub struct Links(Mutex<Vec<std::sync::Weak<Ledger>>>);

impl Links {
    fn watch(&self, ledger: &Arc<Ledger>) {
        let mut ledgers = lock(&self.0);
        ledgers.retain(|ledger| ledger.strong_count() > 0);
        ledgers.push(Arc::downgrade(ledger));
    }

    pub fn owe_replies(&self) -> bool {
        let mut live = lock(&self.0)
            .clone()
            .into_iter()
            .filter_map(|ledger| ledger.upgrade());
        live.any(|ledger| lock(&ledger).as_ref().is_some_and(|owed| !owed.is_empty()))
    }
}

fn pass_replies(mut replies: BufReader<Socket>, ledger: &Ledger, output: &Output) {
    loop {
        let mut line = Vec::new();
        // A line without its end is one that the daemon died writing.
        if replies.read_until(b'\n', &mut line).is_err() || !line.ends_with(b"\n") {
            break;
        }
        if lock(output).write_all(&line).is_err() {
            let _ = replies.get_ref().shutdown(Shutdown::Both);
            break;
        }
        for id in answered_ids(&line) {
            settle(ledger, id.as_ref());
        }
    }
    let unanswered = lock(ledger).take().unwrap_or_default();
    let _ = unanswered
        .iter()
        .try_for_each(|owed| lock(output).write_all(&owed.failure(DAEMON_LOST)));
}

fn settle(ledger: &Ledger, id: Option<&Value>) {
    let is_it = |owed: &Owed| owed.id.as_ref().filter(|id| !id.is_null()) == id;
    if let Some(ledger) = &mut *lock(ledger)
        && let Some(position) = ledger.iter().position(is_it)
    {
        ledger.remove(position);
    }
}

fn answered_ids(line: &[u8]) -> Vec<Option<Value>> {
    #[derive(Deserialize)]
    struct Reply {
        id: Option<Value>,
        method: Option<IgnoredAny>,
    }
    let replies: Vec<Reply> = match line.first() {
        Some(b'[') => serde_json::from_slice(line).unwrap_or_default(),
        _ => serde_json::from_slice(line).into_iter().collect(),
    };
    replies
        .into_iter()
        .filter(|reply| reply.method.is_none())
        .map(|reply| reply.id)
        .collect()
}
