//! The JSON of the two APIs.

use serde_json::{Value, json};

use crate::failure::Failure;
use crate::{Api, Reply, Request, Role, printable};

const DETAIL_BYTES: usize = 400;

/// What a request can do without. OpenAI's own servers refuse some, and some of their models more.
const OPTIONAL: [&str; 5] = ["grammar", "temperature", "seed", "stop", "max_tokens"];

pub fn request(api: Api, model: Option<&str>, max_tokens: usize, request: &Request) -> Value {
    let stop = request.stop.map(|stop| [stop]);
    let mut body = match api {
        Api::Anthropic => {
            let messages = request.messages.iter();
            let (system, turns): (Vec<_>, Vec<_>) = messages.partition(|m| m.role == Role::System);
            let system: Vec<&str> = system.iter().map(|message| &*message.content).collect();
            json!({
                "model": model,
                "max_tokens": max_tokens,
                "system": (!system.is_empty()).then(|| system.join("\n\n")),
                "messages": turns,
                "stop_sequences": stop,
            })
        }
        // Ollama does not know `max_completion_tokens`, the newer name.
        Api::OpenAi => json!({
            "model": model,
            "max_tokens": max_tokens,
            "messages": request.messages,
            "stop": stop,
            "temperature": request.temperature,
            "seed": request.seed,
            "grammar": request.grammar,
        }),
    };
    if let Value::Object(fields) = &mut body {
        fields.retain(|_, value| !value.is_null());
    }
    body
}

/// Takes out an optional field that the server's error names, and says whether there was one.
pub fn leave_out_refused(body: &mut Value, failure: &Failure) -> bool {
    let (
        Value::Object(fields),
        Failure::Status {
            status: 400 | 422,
            detail,
            ..
        },
    ) = (body, failure)
    else {
        return false;
    };
    let mut words = detail.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let Some(name) = words.find(|word| OPTIONAL.contains(word) && fields.contains_key(*word))
    else {
        return false;
    };
    if let (Some(limit), "max_tokens") = (fields.remove(name), name) {
        fields.insert("max_completion_tokens".to_owned(), limit);
    }
    true
}

pub fn reply(api: Api, body: &str) -> Result<Reply, Failure> {
    let malformed = || Failure::Malformed(error_detail(body));
    let json: Value = serde_json::from_str(body).map_err(|error| match error.is_eof() {
        true => Failure::Broken,
        false => malformed(),
    })?;
    let (holder, reason) = match api {
        Api::Anthropic => (&json, &json["stop_reason"]),
        Api::OpenAi => (
            &json["choices"][0]["message"],
            &json["choices"][0]["finish_reason"],
        ),
    };
    let has_refusal = holder["refusal"]
        .as_str()
        .is_some_and(|why| !why.is_empty());
    if has_refusal || reason == "refusal" || reason == "content_filter" {
        return Err(Failure::Declined);
    }
    let text = match &holder["content"] {
        Value::String(text) => text.clone(),
        Value::Array(blocks) => {
            let texts = blocks.iter().filter(|block| block["type"] == "text");
            texts.filter_map(|block| block["text"].as_str()).collect()
        }
        Value::Null if holder["role"] == "assistant" => String::new(),
        _ => return Err(malformed()),
    };
    let cut_reasons = ["max_tokens", "model_context_window_exceeded", "length"];
    Ok(Reply {
        text: printable(without_thinking(&text)),
        is_cut: cut_reasons.iter().any(|cut| reason == *cut),
    })
}

/// Some local servers leave a model's reasoning in its text.
fn without_thinking(text: &str) -> &str {
    match text.trim_start().strip_prefix("<think>") {
        Some(rest) => rest
            .split_once("</think>")
            .map_or("", |(_, text)| text.trim_start()),
        None => text,
    }
}

/// The server's own words, as one short line.
pub fn error_detail(body: &str) -> String {
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let places = [&json["error"]["message"], &json["error"], &json["message"]];
    let text = places.into_iter().find_map(Value::as_str).unwrap_or(body);
    let line = printable(&text.split_whitespace().collect::<Vec<_>>().join(" "));
    match line.len() > DETAIL_BYTES {
        true => format!("{}...", &line[..line.floor_char_boundary(DETAIL_BYTES)]),
        false => line,
    }
}
