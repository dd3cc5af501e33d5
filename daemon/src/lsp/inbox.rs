//! The messages that wait for a session's thread, and the flag that stops what it is doing.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use serde_json::Value;
use sno_transports::lock;

use super::buffers::is_edit;
use super::protocol::message::Message;

pub const CANCEL: &str = "$/cancelRequest";

/// With this much waiting, no more is read.
const MAX_MESSAGES: usize = 1024;
const MAX_BYTES: usize = 32 << 20;

#[derive(Default)]
pub struct Inbox {
    state: Mutex<State>,
    has_work: Condvar,
    has_room: Condvar,
}

#[derive(Default)]
struct State {
    queue: VecDeque<Queued>,
    bytes: usize,
    running: Running,
    is_woken: bool,
    is_closed: bool,
}

struct Queued {
    message: Message,
    is_cancelled: bool,
}

#[derive(Default)]
struct Running {
    request: Option<Value>,
    was_cancelled: bool,
    gives_way: GivesWay,
    stop: Arc<AtomicBool>,
}

/// Which waiting messages stop a piece of work.
#[derive(Clone, Copy, Default)]
pub enum GivesWay {
    #[default]
    Never,
    ToEdits,
    /// Edits, requests that only wait to be told that they are cancelled, and `shutdown`.
    ToUrgent,
    ToAll,
}

impl GivesWay {
    fn to(self, queued: &Queued) -> bool {
        let method = queued.message.method.as_str();
        match self {
            GivesWay::Never => false,
            GivesWay::ToEdits => is_edit(method),
            GivesWay::ToUrgent => is_edit(method) || queued.is_cancelled || method == "shutdown",
            GivesWay::ToAll => true,
        }
    }
}

pub enum Next {
    Message(Message),
    Nothing,
    Closed,
}

impl State {
    fn stop_if_due(&self) {
        let Running { gives_way, .. } = self.running;
        let is_awaited = self.queue.iter().any(|queued| gives_way.to(queued));
        if self.is_closed || self.running.was_cancelled || is_awaited {
            self.running.stop.store(true, Ordering::Relaxed);
        }
    }

    /// Says whether the request was waiting or running.
    fn cancel(&mut self, id: Option<&Value>) -> bool {
        let mut waiting = self.queue.iter_mut();
        if self.running.request.as_ref() == id {
            self.running.was_cancelled = true;
        } else if let Some(queued) = waiting.find(|it| it.message.id.as_ref() == id) {
            queued.is_cancelled = true;
        } else {
            return false;
        }
        self.stop_if_due();
        true
    }
}

impl Inbox {
    /// Waits while the inbox is full.
    pub fn push(&self, message: Message) {
        let mut state = lock(&self.state);
        if message.method == CANCEL && message.id.is_none() {
            let Some(id) = cancelled_id(&message) else {
                return;
            };
            // A request that is neither may be one whose answer the server holds back.
            if state.cancel(Some(&id)) {
                return;
            }
        }
        let is_full = |state: &mut State| {
            !state.is_closed && (state.queue.len() >= MAX_MESSAGES || state.bytes >= MAX_BYTES)
        };
        let waited = self.has_room.wait_while(state, is_full);
        let mut state = waited.unwrap_or_else(PoisonError::into_inner);
        if state.is_closed {
            return;
        }
        state.bytes += message.size();
        let queued = Queued {
            message,
            is_cancelled: false,
        };
        if state.running.gives_way.to(&queued) {
            state.running.stop.store(true, Ordering::Relaxed);
        }
        state.queue.push_back(queued);
        drop(state);
        self.has_work.notify_one();
    }

    /// Ends the wait of [`Inbox::next`].
    pub fn wake(&self) {
        lock(&self.state).is_woken = true;
        self.has_work.notify_one();
    }

    /// Stops the work, and drops what waits.
    pub fn close(&self) {
        let mut state = lock(&self.state);
        state.is_closed = true;
        state.stop_if_due();
        self.has_work.notify_one();
        self.has_room.notify_all();
    }

    /// A request counts as running from here on, so that no cancellation is missed.
    pub fn next(&self, patience: Duration) -> Next {
        let mut state = lock(&self.state);
        state.running = Running::default();
        let is_quiet = |it: &mut State| it.queue.is_empty() && !it.is_woken && !it.is_closed;
        let waited = self.has_work.wait_timeout_while(state, patience, is_quiet);
        let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        state.is_woken = false;
        if state.is_closed {
            return Next::Closed;
        }
        let Some(queued) = state.queue.pop_front() else {
            return Next::Nothing;
        };
        state.bytes -= queued.message.size();
        state.running.request.clone_from(&queued.message.id);
        state.running.was_cancelled = queued.is_cancelled;
        self.has_room.notify_one();
        Next::Message(queued.message)
    }

    /// Ends the turn of the request that [`Inbox::next`] gave, and says whether it was cancelled.
    pub fn end_request(&self) -> bool {
        std::mem::take(&mut lock(&self.state).running).was_cancelled
    }

    /// The flag that stops the next piece of work. It may be set already.
    pub fn begin(&self) -> Arc<AtomicBool> {
        let mut state = lock(&self.state);
        state.running.gives_way = GivesWay::Never;
        state.running.stop = Arc::default();
        state.stop_if_due();
        state.running.stop.clone()
    }

    /// Changes what stops the work that has begun.
    pub fn give_way(&self, gives_way: GivesWay) {
        let mut state = lock(&self.state);
        state.running.gives_way = gives_way;
        state.stop_if_due();
    }

    pub fn has_urgent(&self) -> bool {
        let state = lock(&self.state);
        state.queue.iter().any(|it| GivesWay::ToUrgent.to(it))
    }
}

/// The request that a `$/cancelRequest` names.
pub fn cancelled_id(message: &Message) -> Option<Value> {
    let mut params: Value = message.params().ok()?;
    Some(params.get_mut("id")?.take()).filter(|id| !id.is_null())
}
