//! Asking an MCP client for its project folders.

use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{Connection, Step};
use crate::lock;
use crate::message::{self, Message};
use crate::service::RootsAnswer;

const ID_PREFIX: &str = "snod/roots/";

/// How long calls wait for the answer, so that the first one already has the right root.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Roots {
    state: Mutex<State>,
    answered: Condvar,
}

#[derive(Default)]
struct State {
    offered: bool,
    times_asked: u64,
    is_unanswered: bool,
    /// Set while calls wait.
    awaited_until: Option<Instant>,
}

impl State {
    fn latest_id(&self) -> Value {
        format!("{ID_PREFIX}{}", self.times_asked).into()
    }
}

impl Roots {
    pub fn set_offered(&self, offered: bool) {
        lock(&self.state).offered = offered;
    }
}

impl Connection {
    pub(super) fn wait_for_roots(&self) {
        let mut state = lock(&self.roots.state);
        // A call keeps the deadline that it found, however often the list changes meanwhile.
        let Some(deadline) = state.awaited_until else {
            return;
        };
        let left = deadline.saturating_duration_since(Instant::now());
        let is_awaited = |state: &mut State| state.awaited_until.is_some();
        let waited = self
            .roots
            .answered
            .wait_timeout_while(state, left, is_awaited);
        state = waited.unwrap_or_else(PoisonError::into_inner).0;
        if let Some(latest) = state.awaited_until {
            self.handler.set_roots(RootsAnswer::Late);
            if latest == deadline {
                state.awaited_until = None;
            }
        }
    }

    pub(super) fn ask_for_roots(&self) -> Step {
        let mut state = lock(&self.roots.state);
        if !state.offered || !self.handler.wants_roots() {
            return Step::Nothing;
        }
        state.times_asked += 1;
        state.is_unanswered = true;
        state.awaited_until = Some(Instant::now() + PATIENCE);
        Step::Ask(message::request(
            &state.latest_id(),
            "roots/list",
            &json!({}),
        ))
    }

    pub(super) fn receive_roots(&self, response: &Message) {
        let mut state = lock(&self.roots.state);
        if !state.is_unanswered || response.id != Some(state.latest_id()) {
            return;
        }
        let answer = response
            .answer
            .as_ref()
            .and_then(|answer| serde_json::from_str(answer.get()).ok());
        let answer: Value = answer.unwrap_or_default();
        self.handler.set_roots(read_answer(&answer));
        state.is_unanswered = false;
        state.awaited_until = None;
        self.roots.answered.notify_all();
    }
}

/// Whatever could be meant as a root counts as one, so that none is dropped unseen.
fn read_answer(answer: &Value) -> RootsAnswer {
    let entries = match (answer, &answer["roots"]) {
        (Value::Array(entries), _) | (_, Value::Array(entries)) => entries.as_slice(),
        (_, Value::Null) => return RootsAnswer::Unusable(answer.to_string()),
        (_, entry) => std::slice::from_ref(entry),
    };
    let address = |entry: &Value| match entry["uri"].as_str().or(entry.as_str()) {
        Some(address) => address.to_owned(),
        None => entry.to_string(),
    };
    RootsAnswer::Listed(entries.iter().map(address).collect())
}
