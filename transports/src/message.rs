//! JSON-RPC messages, read and written.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

const MAX_NESTING: usize = 128;

pub const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
pub const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";
pub const TOKEN_KEY: &str = "snod/token";

/// What a line holds.
pub enum Incoming {
    Single(Message),
    Batch(Vec<Message>),
}

/// A message as it was sent. Each dialect has its own answers to what may be wrong with it.
#[derive(Default)]
pub struct Message {
    pub is_version_2: bool,
    pub id: Option<Value>,
    /// Empty when it is missing or not a string.
    pub method: String,
    /// Left as text, so that a large asset can be validated in place.
    pub params: Option<Box<RawValue>>,
    /// `params._meta`, or `null`.
    pub meta: Value,
    /// The `result` or `error` of a response.
    pub answer: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
struct Envelope {
    #[serde(default)]
    jsonrpc: Value,
    #[serde(default, deserialize_with = "present")]
    id: Option<Value>,
    #[serde(default)]
    method: Value,
    params: Option<Box<RawValue>>,
    #[serde(default, deserialize_with = "present")]
    result: Option<Box<RawValue>>,
    error: Option<Box<RawValue>>,
}

/// Tells `null` from a missing field.
fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

pub fn parse(line: &[u8]) -> Result<Incoming, RpcError> {
    let refuse = |detail: String| RpcError::new(RpcError::PARSE, format!("Parse error: {detail}"));
    let text = str::from_utf8(line)
        .map_err(|error| refuse(format!("byte {} is not UTF-8", error.valid_up_to() + 1)))?;
    if nests_too_deeply(line) {
        return Err(refuse(format!(
            "JSON may nest at most {MAX_NESTING} levels"
        )));
    }
    parse_json(text).map_err(|error| refuse(error.to_string()))
}

fn parse_json(text: &str) -> serde_json::Result<Incoming> {
    if !text.trim_ascii_start().starts_with('[') {
        return Message::parse(text).map(Incoming::Single);
    }
    let items: Vec<&RawValue> = serde_json::from_str(text)?;
    let messages = items
        .into_iter()
        .take(MAX_BATCH + 1)
        .map(|item| Message::parse(item.get()));
    messages.collect::<Result<_, _>>().map(Incoming::Batch)
}

/// The most messages in a batch. Reading stops one past it.
pub const MAX_BATCH: usize = 256;

fn nests_too_deeply(line: &[u8]) -> bool {
    if memchr::memchr2_iter(b'[', b'{', line)
        .nth(MAX_NESTING)
        .is_none()
    {
        return false;
    }
    let (mut depth, mut in_string, mut escaped) = (0usize, false, false);
    line.iter().any(|&byte| {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = in_string,
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > MAX_NESTING
    })
}

impl Message {
    fn parse(text: &str) -> serde_json::Result<Self> {
        if !text.trim_ascii_start().starts_with('{') {
            return serde_json::from_str::<&RawValue>(text).map(|_| Self::default());
        }
        let envelope: Envelope = serde_json::from_str(text)?;
        Ok(Self {
            is_version_2: envelope.jsonrpc == "2.0",
            id: envelope.id,
            method: envelope.method.as_str().unwrap_or_default().to_owned(),
            meta: envelope
                .params
                .as_deref()
                .and_then(meta_of)
                .unwrap_or_default(),
            params: envelope
                .params
                .filter(|params| !is_empty_array(params.get())),
            answer: envelope.result.or(envelope.error),
        })
    }

    /// The id, if it is of a type that MCP allows.
    pub fn mcp_id(&self) -> Option<&Value> {
        self.id
            .as_ref()
            .filter(|id| id.is_string() || id.is_number())
    }

    pub fn has_object_params(&self) -> bool {
        self.params
            .as_ref()
            .is_none_or(|params| params.get().starts_with('{'))
    }

    /// Whether it names its own revision, as requests do from 2026-07-28 on.
    pub fn is_stateless(&self) -> bool {
        self.method == "server/discover"
            || [VERSION_KEY, CAPABILITIES_KEY]
                .iter()
                .any(|key| self.meta.get(key).is_some())
    }

    /// Whether it makes a connection speak MCP.
    pub fn chooses_mcp(&self) -> bool {
        self.is_version_2 && (self.method == "initialize" || self.is_stateless())
    }

    pub fn is_response(&self) -> bool {
        self.method.is_empty() && self.answer.is_some()
    }

    pub fn is_notification(&self) -> bool {
        self.id.is_none() && !self.method.is_empty()
    }

    /// Whether it is one of MCP's own notifications, which not even the plain dialect answers.
    pub fn is_mcp_notification(&self) -> bool {
        self.id.is_none() && self.method.starts_with("notifications/")
    }

    pub fn params<'a, T: Deserialize<'a>>(&'a self) -> Result<T, RpcError> {
        serde_json::from_str(self.params.as_ref().map_or("{}", |params| params.get())).map_err(
            |error| {
                RpcError::invalid_params(format!(
                    "Invalid params for {}: {error}",
                    excerpt(&self.method)
                ))
            },
        )
    }

    /// The request that this message cancels.
    pub fn cancelled_id(&self) -> Option<Value> {
        let is_cancellation = self.method == "notifications/cancelled";
        is_cancellation.then(|| self.params::<Value>().ok()?.get("requestId").cloned())?
    }
}

fn is_empty_array(json: &str) -> bool {
    json.strip_prefix('[')
        .is_some_and(|rest| rest.trim_ascii() == "]")
}

fn meta_of(params: &RawValue) -> Option<Value> {
    #[derive(Deserialize)]
    struct WithMeta {
        _meta: Value,
    }
    let text = params.get();
    let may_have_it = text.starts_with('{') && text.contains("\"_meta\"");
    may_have_it.then(|| {
        serde_json::from_str::<WithMeta>(text)
            .ok()
            .map(|params| params._meta)
    })?
}

/// The start of a client's text, for an error message.
pub fn excerpt(text: &str) -> &str {
    &text[..text.floor_char_boundary(200)]
}

#[derive(Clone, Debug, Serialize)]
pub struct RpcError {
    pub code: i32,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<Box<Value>>,
}

impl RpcError {
    pub const PARSE: i32 = -32700;
    pub const INVALID_REQUEST: i32 = -32600;
    pub const METHOD_NOT_FOUND: i32 = -32601;
    pub const INVALID_PARAMS: i32 = -32602;
    pub const INTERNAL: i32 = -32603;
    pub const UNAVAILABLE: i32 = -32000;
    pub const UNAUTHORIZED: i32 = -32001;
    pub const RESOURCE_NOT_FOUND: i32 = -32002;
    pub const HEADER_MISMATCH: i32 = -32020;
    pub const UNSUPPORTED_VERSION: i32 = -32022;

    pub fn new(code: i32, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            data: None,
        }
    }

    pub fn invalid_request(message: impl Into<String>) -> Self {
        Self::new(Self::INVALID_REQUEST, message)
    }

    pub fn invalid_params(message: impl Into<String>) -> Self {
        Self::new(Self::INVALID_PARAMS, message)
    }

    pub fn with_data(self, data: Value) -> Self {
        Self {
            data: Some(Box::new(data)),
            ..self
        }
    }
}

/// A response, as a line. `None` leaves the id out.
pub fn response(id: Option<&Value>, answer: Result<&Value, &RpcError>) -> Vec<u8> {
    #[derive(Serialize)]
    struct Response<'a> {
        jsonrpc: &'static str,
        #[serde(skip_serializing_if = "Option::is_none")]
        id: Option<&'a Value>,
        #[serde(skip_serializing_if = "Option::is_none")]
        result: Option<&'a Value>,
        #[serde(skip_serializing_if = "Option::is_none")]
        error: Option<&'a RpcError>,
    }
    line(&Response {
        jsonrpc: "2.0",
        id,
        result: answer.ok(),
        error: answer.err(),
    })
}

pub fn request(id: &Value, method: &str, params: &impl Serialize) -> Vec<u8> {
    line(&json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}))
}

pub fn notification(method: &str, params: &Value) -> Vec<u8> {
    line(&json!({"jsonrpc": "2.0", "method": method, "params": params}))
}

fn line(message: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(message).expect("JSON values always serialise");
    line.push(b'\n');
    line
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn brackets_in_strings_do_not_nest() {
        let brackets = "[".repeat(500);
        assert!(
            parse(format!(r#"{{"params":{{"a":"\\","b":"\"{brackets}"}}}}"#).as_bytes()).is_ok()
        );
    }

    proptest! {
        #[test]
        fn exactly_the_lines_that_are_json_parse(line in r#"([\[\]{}:, 1]|"a"|"id"){0,12}"#) {
            let is_json = serde_json::from_str::<Value>(&line).is_ok();
            prop_assert_eq!(parse(line.as_bytes()).is_ok(), is_json);
        }
    }
}
