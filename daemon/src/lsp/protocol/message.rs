//! JSON-RPC as editors speak it. Parameters stay text until their method reads them.

use memchr::memmem;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};
use sno_toolchain::shorten;

use super::frames::{Frame, MAX_MESSAGE_BYTES};

/// How each of our responses starts, and none of our other messages.
const RESPONSE_START: &str = r#"{"jsonrpc":"2.0","id":"#;
const MAX_ERROR_BYTES: usize = 4096;
/// It leaves room for the rest of the response.
const MAX_RESULT_BYTES: usize = MAX_MESSAGE_BYTES - (1 << 20);

pub type Json = Box<RawValue>;
pub type Answer = Result<Json, RpcError>;

/// A request, or without an id a notification.
#[derive(Clone, Serialize)]
pub struct Message {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<Value>,
    pub method: String,
    params: Option<Json>,
}

#[derive(Clone, Debug, Serialize)]
pub struct RpcError {
    code: i32,
    pub message: String,
}

#[derive(Clone, Copy)]
pub enum ErrorCode {
    ParseError = -32700,
    InvalidRequest = -32600,
    MethodNotFound = -32601,
    InvalidParams = -32602,
    InternalError = -32603,
    ServerNotInitialized = -32002,
    RequestFailed = -32803,
    ContentModified = -32801,
    RequestCancelled = -32800,
}

impl ErrorCode {
    pub fn saying(self, message: impl AsRef<str>) -> RpcError {
        RpcError {
            code: self as i32,
            message: shorten(message.as_ref(), MAX_ERROR_BYTES).into_owned(),
        }
    }
}

impl RpcError {
    pub fn cancelled() -> RpcError {
        ErrorCode::RequestCancelled.saying("The request was cancelled")
    }

    pub fn outdated() -> RpcError {
        ErrorCode::ContentModified.saying("The text has changed since the request was made")
    }
}

impl From<sno_syntax::Error> for RpcError {
    fn from(error: sno_syntax::Error) -> RpcError {
        ErrorCode::RequestFailed.saying(error.to_string())
    }
}

/// What a frame turned out to be.
pub enum Incoming {
    Message(Message),
    /// To one of our requests, none of which needs its result.
    Response,
    /// With the id to refuse it under.
    Invalid(Value, RpcError),
}

impl Incoming {
    pub fn of(frame: Frame) -> Incoming {
        match frame {
            // An editor's buffer may hold bytes that are not text.
            Frame::Body(body) => Incoming::parse(&String::from_utf8_lossy(&body)),
            Frame::Oversized(edges) => Incoming::oversized(&edges),
            Frame::Unmeasured => {
                let text = "A message must start with a valid Content-Length header";
                Incoming::Invalid(Value::Null, ErrorCode::ParseError.saying(text))
            }
        }
    }

    fn parse(body: &str) -> Incoming {
        #[derive(Deserialize)]
        struct Fields {
            id: Option<Value>,
            method: Option<Value>,
            params: Option<Json>,
            #[serde(default, deserialize_with = "is_present")]
            result: bool,
            #[serde(default, deserialize_with = "is_present")]
            error: bool,
        }
        let invalid = |id: Option<Value>| {
            let text = "A message is one object, with a string as its `method`, and a number or a \
                        string as any `id`";
            let error = ErrorCode::InvalidRequest.saying(text);
            Incoming::Invalid(id.unwrap_or_default(), error)
        };
        let fields: Fields = match serde_json::from_str(body) {
            Ok(fields) if body.trim_start().starts_with('{') => fields,
            Err(error) if serde_json::from_str::<IgnoredAny>(body).is_err() => {
                let error = ErrorCode::ParseError.saying(format!("Invalid JSON: {error}"));
                return Incoming::Invalid(Value::Null, error);
            }
            _ => return invalid(None),
        };
        let (id, params) = (fields.id, fields.params);
        if id.as_ref().is_some_and(|id| !is_id(id)) {
            return invalid(None);
        }
        match fields.method {
            Some(Value::String(method)) => Incoming::Message(Message { id, method, params }),
            None if fields.result || fields.error => Incoming::Response,
            _ => invalid(id),
        }
    }

    /// An edit that is too long goes on without its text, so that the file is known to be lost.
    fn oversized(edges: &[u8]) -> Incoming {
        let field = |name: &str| {
            let key = format!("\"{name}\"");
            memmem::find_iter(edges, key.as_bytes()).find_map(|start| {
                let rest = edges[start + key.len()..].trim_ascii_start();
                first_value(rest.strip_prefix(b":")?)
            })
        };
        let id = field("id").filter(is_id);
        if let (None, Some(Value::String(method)), Some(uri)) = (&id, field("method"), field("uri"))
        {
            let params = json!({"textDocument": {"uri": uri}});
            return Incoming::Message(Message::notification(&method, &params));
        }
        let text = format!("A message may have {} MiB", MAX_MESSAGE_BYTES >> 20);
        let error = ErrorCode::InvalidRequest.saying(text);
        Incoming::Invalid(id.unwrap_or_default(), error)
    }
}

fn is_present<'de, D: Deserializer<'de>>(field: D) -> Result<bool, D::Error> {
    IgnoredAny::deserialize(field).map(|_| true)
}

fn is_id(id: &Value) -> bool {
    id.is_number() || id.is_string()
}

fn first_value(text: &[u8]) -> Option<Value> {
    let mut values = serde_json::Deserializer::from_slice(text).into_iter();
    values.next()?.ok()
}

impl Message {
    pub fn notification(method: &str, params: &impl Serialize) -> Message {
        Message {
            id: None,
            method: method.to_owned(),
            params: Some(json_of(params)),
        }
    }

    pub fn params<T: DeserializeOwned>(&self) -> Result<T, RpcError> {
        let text = self.params.as_ref().map_or("{}", |params| params.get());
        serde_json::from_str(text).map_err(|error| {
            ErrorCode::InvalidParams.saying(format!("Invalid params of {}: {error}", self.method))
        })
    }

    /// About how much memory it holds.
    pub fn size(&self) -> usize {
        let id = self.id.as_ref().and_then(Value::as_str).unwrap_or_default();
        id.len() + self.method.len() + self.params.as_ref().map_or(0, |it| it.get().len())
    }

    /// As the front passes it to the daemon.
    pub fn to_body(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("a message is JSON")
    }
}

pub fn json_of(value: &impl Serialize) -> Json {
    to_raw_value(value).expect("our values are JSON")
}

pub fn answer(result: &impl Serialize) -> Answer {
    let result = json_of(result);
    if result.get().len() > MAX_RESULT_BYTES {
        let text = format!(
            "The answer has more than {} MiB. Split the file.",
            MAX_RESULT_BYTES >> 20
        );
        return Err(ErrorCode::RequestFailed.saying(text));
    }
    Ok(result)
}

pub fn no_result() -> Answer {
    answer(&Value::Null)
}

pub fn response(id: &Value, answer: &Answer) -> Vec<u8> {
    let body = match answer {
        Ok(result) => format!(r#"{RESPONSE_START}{id},"result":{result}}}"#),
        Err(error) => format!(r#"{RESPONSE_START}{id},"error":{}}}"#, json_of(error)),
    };
    body.into_bytes()
}

/// The id, if [`response`] made this body.
pub fn answered_id(body: &[u8]) -> Option<Value> {
    first_value(body.strip_prefix(RESPONSE_START.as_bytes())?)
}

pub fn notification(method: &str, params: &impl Serialize) -> Vec<u8> {
    let params = json_of(params);
    format!(r#"{{"jsonrpc":"2.0","method":"{method}","params":{params}}}"#).into_bytes()
}

/// One of ours, none of which has parameters.
pub fn request(number: u64, method: &str) -> Vec<u8> {
    format!(r#"{{"jsonrpc":"2.0","method":"{method}","id":{number}}}"#).into_bytes()
}
