//! Asking an MCP client for its project folders.

use std::path::PathBuf;
use std::sync::{Condvar, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use sno_files::address::local_folder;

use super::{Connection, Step};
use crate::lock;
use crate::message::{self, Message};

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

    pub fn wait(&self) {
        let state = lock(&self.state);
        if let Some(deadline) = state.awaited_until {
            let left = deadline.saturating_duration_since(Instant::now());
            drop(
                self.answered
                    .wait_timeout_while(state, left, |state| state.awaited_until.is_some()),
            );
        }
    }
}

impl Connection {
    pub(super) fn ask_for_roots(&self) -> Step {
        let mut state = lock(&self.roots.state);
        if !state.offered || !self.handler.wants_roots() {
            return Step::Nothing;
        }
        state.times_asked += 1;
        state.awaited_until = Some(Instant::now() + PATIENCE);
        Step::Ask(message::request(
            &state.latest_id(),
            "roots/list",
            &json!({}),
        ))
    }

    pub(super) fn receive_roots(&self, response: &Message) {
        let mut state = lock(&self.roots.state);
        if state.awaited_until.is_none() || response.id != Some(state.latest_id()) {
            return;
        }
        let answer = response
            .answer
            .as_ref()
            .and_then(|answer| serde_json::from_str(answer.get()).ok());
        let answer: Value = answer.unwrap_or_default();
        if let Some(roots) = answer["roots"].as_array() {
            let folders: Vec<PathBuf> = roots
                .iter()
                .filter_map(|root| local_folder(root["uri"].as_str()?).ok())
                .collect();
            self.handler.set_roots(&folders);
        }
        state.awaited_until = None;
        self.roots.answered.notify_all();
    }
}
