//! Adding search results to a failed call.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::{Value, json};

use super::{REPLY_BYTES, find};
use crate::tool::{Answer, Call};

const FIELD: &str = "retrieval_context";
/// A program can put any amount of text in its error.
const QUERY_CHARS: usize = 500;

/// Called after a failed `typecheck`, `run` or `feedback_loop`. Whatever goes wrong here, the
/// call's own error is still given.
pub fn inject(call: &Call, tool: &str, answer: &mut Answer) {
    let Ok(Some(context)) = catch_unwind(AssertUnwindSafe(|| context(call, tool, answer))) else {
        return;
    };
    answer.add_field(FIELD, context);
}

fn context(call: &Call, tool: &str, answer: &Answer) -> Option<Value> {
    let settings = call.settings().rag.auto_inject_for(tool);
    let error = answer.first_error.as_ref().filter(|_| settings.enabled)?;
    // An error in the call itself, such as `bad_argument`, has no repair to look up.
    if !error.code.is_of_program() {
        return None;
    }
    let message = shortened(&error.message, QUERY_CHARS);
    let query = format!("{}: {message}", error.code);
    let mut hits = find(call, &query, &settings.scopes, settings.top_k)
        .ok()?
        .hits;
    // The error itself needs room too. With no hit, nothing is added.
    let share = (REPLY_BYTES / 2).checked_div(hits.len())?;
    for hit in &mut hits {
        hit.text = shortened(&hit.text, settings.max_chunk_chars.min(share));
    }
    Some(json!({"query": message, "hits": hits, "auto_injected": true, "top_k": settings.top_k}))
}

/// At most `chars` characters, of which the last says when the rest was cut.
fn shortened(text: &str, chars: usize) -> String {
    match text.chars().nth(chars) {
        None => text.to_owned(),
        Some(_) => text
            .chars()
            .take(chars.saturating_sub(1))
            .chain(['…'])
            .collect(),
    }
}
