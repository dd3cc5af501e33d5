//! The tools that tell an agent where it stands.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sno_config::ToolGroup;
use sno_repair::catalogue;
use sno_syntax::Report;

use crate::resources::QUICK_REFERENCE;
use crate::roots::NamedRoot;
use crate::session::{CALLS_KEPT, Move, PastCall, Phase};
use crate::tool::{Call, Group, NoArguments, Reply, Tool, ToolError};

const AFTER_A_GOOD_CHECK: &str = "There is no error to mend. Try the program with `run`.";
const AFTER_A_GOOD_RUN: &str = "The last run succeeded. Compare its output with what was wanted, and pin that down with \
    `test \"name\" = ...` declarations, which `feedback_loop` and `sno_test` run.";

pub fn group() -> Group {
    let tools = vec![
        Tool::new(
            "get_context",
            "Context for the next step",
            "What helps now: Synoema's quick reference before you write, or your last error explained.",
            get_context,
        ),
        Tool::new(
            "get_state",
            "Session phase",
            "This session's phase (Create, Check, Run or Debug) and its last five moves.",
            get_state,
        ),
        Tool::new(
            "session_info",
            "Session summary",
            "This session's id, age, project root, call count and cache use.",
            session_info,
        ),
        Tool::new(
            "session_history",
            "Recent calls",
            "This session's recent calls, oldest first.",
            session_history,
        ),
    ];
    Group::new(ToolGroup::Session, tools)
}

#[derive(Serialize, JsonSchema)]
struct Context {
    state: Phase,
    context: String,
}

impl Reply for Context {
    fn text(&self) -> String {
        format!("State: {:?}\n\n{}", self.state, self.context)
    }
}

fn get_context(call: &Call, _: NoArguments) -> Result<Context, ToolError> {
    let memory = call.session.memory();
    let error = memory
        .last_error
        .as_ref()
        .filter(|_| !memory.error_is_mended);
    let context = match (memory.phase, error) {
        (Phase::Create, _) => QUICK_REFERENCE.to_owned(),
        (Phase::Run, _) => AFTER_A_GOOD_RUN.to_owned(),
        (Phase::Check | Phase::Debug, Some(error)) => explain(error),
        (Phase::Check | Phase::Debug, None) => AFTER_A_GOOD_CHECK.to_owned(),
    };
    Ok(Context {
        state: memory.phase,
        context,
    })
}

fn explain(error: &Report) -> String {
    let place = error
        .span
        .map(|span| format!(" at line {}, column {}", span.line, span.col));
    let mut lines = vec![
        format!(
            "Last error, {}{}: {}",
            error.code_name(),
            place.unwrap_or_default(),
            error.message
        ),
        error.llm_hint.clone(),
    ];
    lines.extend(error.notes.iter().cloned());
    if error.foreign_code.is_none() {
        lines.push(format!("\n{}", catalogue::markdown(error.code, 1)));
    }
    lines.join("\n")
}

#[derive(Serialize, JsonSchema)]
struct State {
    state: Phase,
    history: Vec<Move>,
}

impl Reply for State {}

fn get_state(call: &Call, _: NoArguments) -> Result<State, ToolError> {
    let memory = call.session.memory();
    Ok(State {
        state: memory.phase,
        history: memory.moves.iter().cloned().collect(),
    })
}

#[derive(Serialize, JsonSchema)]
struct Info {
    session_id: String,
    age_sec: u64,
    root: Option<String>,
    /// All of them, if there are several
    #[serde(skip_serializing_if = "Vec::is_empty")]
    roots: Vec<NamedRoot>,
    /// What the client offered that is not served
    #[serde(skip_serializing_if = "Vec::is_empty")]
    root_notes: Vec<String>,
    calls: u64,
    cache_hits: u64,
    cache_misses: u64,
}

impl Reply for Info {}

fn session_info(call: &Call, _: NoArguments) -> Result<Info, ToolError> {
    call.shared.sessions.keep(call.client, call.session);
    let memory = call.session.memory();
    let roots = &call.client.roots;
    let several = if roots.are_several() {
        roots.served()
    } else {
        &[]
    };
    Ok(Info {
        session_id: call.session.id.clone(),
        age_sec: call.session.started.elapsed().as_secs(),
        root: roots.first().map(|root| root.display().to_string()),
        roots: several.to_vec(),
        root_notes: roots.notes(),
        calls: memory.call_count,
        cache_hits: memory.cache_hits,
        cache_misses: memory.cache_misses,
    })
}

#[derive(Deserialize, JsonSchema)]
struct HistoryArguments {
    /// How many of the last 50
    limit: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
struct History {
    calls: Vec<PastCall>,
}

impl Reply for History {}

fn session_history(call: &Call, arguments: HistoryArguments) -> Result<History, ToolError> {
    let memory = call.session.memory();
    let skipped = memory
        .calls
        .len()
        .saturating_sub(arguments.limit.unwrap_or(CALLS_KEPT));
    Ok(History {
        calls: memory.calls.iter().skip(skipped).cloned().collect(),
    })
}
