//! What the daemon remembers of one client's work.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use lru::LruCache;
use schemars::JsonSchema;
use serde::Serialize;
use sno_config::ToolGroup;
use sno_syntax::Report;
use sno_transports::lock;
use sno_transports::service::ToolStatus;

use crate::registry::cut;
use crate::tool::{Answer, Client};

pub const CALLS_KEPT: usize = 50;
const MOVES_KEPT: usize = 5;
const NAMED_SESSIONS: NonZeroUsize = NonZeroUsize::new(1024).unwrap();

/// How much of each part of an error is kept.
const ERROR_PART_BYTES: usize = 300;
const NOTES_KEPT: usize = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub enum Phase {
    #[default]
    Create,
    Check,
    Run,
    Debug,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Move {
    pub state: Phase,
    pub trigger: &'static str,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct PastCall {
    pub tool: &'static str,
    /// `ok` or `error`.
    pub outcome: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_code: Option<String>,
    pub duration_ms: f64,
}

pub struct Session {
    pub id: String,
    pub started: Instant,
    memory: Mutex<Memory>,
}

#[derive(Default)]
pub struct Memory {
    pub phase: Phase,
    /// Oldest first, as is `calls`.
    pub moves: VecDeque<Move>,
    pub calls: VecDeque<PastCall>,
    pub call_count: u64,
    pub cache_hits: u64,
    pub cache_misses: u64,
    pub last_error: Option<Report>,
    /// Whether a check or a run has succeeded since `last_error`.
    pub error_is_mended: bool,
}

impl Session {
    pub fn new() -> Self {
        Self::with_id(ulid::Ulid::generate().to_string())
    }

    fn with_id(id: String) -> Self {
        Self {
            id,
            started: Instant::now(),
            memory: Mutex::default(),
        }
    }

    pub fn memory(&self) -> MutexGuard<'_, Memory> {
        lock(&self.memory)
    }

    pub fn note_cache(&self, hit: bool) {
        let memory = &mut *self.memory();
        *if hit {
            &mut memory.cache_hits
        } else {
            &mut memory.cache_misses
        } += 1;
    }

    pub fn record(&self, group: ToolGroup, tool: &'static str, answer: &Answer, elapsed: Duration) {
        let succeeded = answer.reply.outcome == ToolStatus::Success;
        let memory = &mut *self.memory();
        memory.call_count += 1;
        let call = PastCall {
            tool,
            outcome: if succeeded { "ok" } else { "error" },
            error_code: answer
                .first_error
                .as_ref()
                .map(|error| error.code_name().to_owned()),
            duration_ms: crate::status::milliseconds(elapsed),
        };
        keep_last(&mut memory.calls, call, CALLS_KEPT);
        if answer.reply.outcome == ToolStatus::BadArguments {
            return;
        }
        let is_about_a_program = matches!(
            group,
            ToolGroup::Language | ToolGroup::Files | ToolGroup::Sounio
        );
        if is_about_a_program {
            memory.error_is_mended = answer.first_error.is_none();
            memory.last_error = answer
                .first_error
                .as_ref()
                .map(abridged)
                .or(memory.last_error.take());
        }
        if let Some(state) = phase_after(group, tool, succeeded && answer.first_error.is_none()) {
            memory.phase = state;
            keep_last(
                &mut memory.moves,
                Move {
                    state,
                    trigger: tool,
                },
                MOVES_KEPT,
            );
        }
    }
}

fn phase_after(group: ToolGroup, tool: &str, succeeded: bool) -> Option<Phase> {
    match (tool, succeeded) {
        ("typecheck" | "sno_check", _) | ("eval", false) => Some(Phase::Check),
        ("run" | "sno_run" | "feedback_loop", true) => Some(Phase::Run),
        ("run" | "sno_run" | "feedback_loop", false) => Some(Phase::Debug),
        ("eval", true) => Some(Phase::Create),
        _ => (group == ToolGroup::Dev).then_some(Phase::Create),
    }
}

/// A program can put any amount of text in its error.
fn abridged(error: &Report) -> Report {
    let mut error = Report {
        fixes: Vec::new(),
        stack: Vec::new(),
        ..error.clone()
    };
    error.notes.truncate(NOTES_KEPT);
    for part in [&mut error.message, &mut error.llm_hint]
        .into_iter()
        .chain(&mut error.notes)
    {
        cut(part, ERROR_PART_BYTES);
        part.shrink_to_fit();
    }
    error
}

pub fn keep_last<T>(window: &mut VecDeque<T>, item: T, size: usize) {
    if window.len() == size {
        window.pop_front();
    }
    window.push_back(item);
}

/// The sessions that a `session_id` argument can name. An id means nothing under other roots, or
/// across the line between local and network clients.
pub struct NamedSessions(Mutex<LruCache<Name, Arc<Session>>>);

#[derive(PartialEq, Eq, Hash)]
struct Name {
    roots: Vec<PathBuf>,
    local: bool,
    id: String,
}

impl Name {
    fn new(client: &Client, id: &str) -> Self {
        Self {
            roots: client.roots.to_paths(),
            local: client.local,
            id: id.to_owned(),
        }
    }
}

impl Default for NamedSessions {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(NAMED_SESSIONS)))
    }
}

impl NamedSessions {
    /// The session of that id, which begins now if it is not known.
    pub fn get(&self, client: &Client, id: &str) -> Arc<Session> {
        let begin = || Arc::new(Session::with_id(id.to_owned()));
        Arc::clone(lock(&self.0).get_or_insert(Name::new(client, id), begin))
    }

    /// Lets later calls name `session` by its id.
    pub fn keep(&self, client: &Client, session: &Arc<Session>) {
        lock(&self.0).put(Name::new(client, &session.id), Arc::clone(session));
    }
}
