//! The plain dialect: no handshake, every request answered, and failures inside `result`.

use std::sync::Arc;

use serde_json::{Value, json};

use super::job::Work;
use super::methods::Method;
use super::{Connection, Step, Verdict};
use crate::access::Standing;
use crate::lock;
use crate::message::Message;
use crate::revision::Revision;
use crate::service::PlainAccess;

pub fn failure(reason: &str, path: &str, message: &str) -> Value {
    json!({"ok": false, "reason": reason, "errors": [{"path": path, "msg": message}]})
}

impl Connection {
    pub(super) fn receive_plain(self: &Arc<Self>, message: Message) -> Step {
        if message.is_mcp_notification() {
            return Step::Nothing;
        }
        if let Some(failure) = malformed(&message) {
            return self.reply(&message, Verdict::Served, Ok(failure));
        }
        let restricted = self.standing() == Standing::Restricted;
        match Method::parse(&message.method) {
            _ if message.method == "ping" => self.reply(&message, Verdict::Served, Ok(json!({}))),
            Some(Method::ListTools | Method::CallTool) if restricted => {
                self.refuse_unauthorized(&message)
            }
            Some(method @ (Method::ListTools | Method::CallTool)) => {
                self.start(message, Work::Mcp(method, Revision::NEWEST_WITH_HANDSHAKE))
            }
            _ => self.receive_plain_method(message, restricted),
        }
    }

    fn receive_plain_method(self: &Arc<Self>, message: Message, restricted: bool) -> Step {
        let gate = Arc::clone(&lock(&self.state).gate);
        let (verdict, reason, detail) = match self.handler.plain_access(&message.method) {
            PlainAccess::Unknown => (Verdict::Served, "unsupported", "tool not implemented"),
            PlainAccess::Backend if restricted && !gate.open_backend => {
                (Verdict::Unauthorized, "unauthorized", gate.refusal())
            }
            PlainAccess::ReadOnly | PlainAccess::Backend => {
                return self.start(message, Work::Plain);
            }
        };
        self.reply(
            &message,
            verdict,
            Ok(json!({"ok": false, "reason": reason, "detail": detail})),
        )
    }
}

fn malformed(message: &Message) -> Option<Value> {
    if !message.is_version_2 {
        Some(failure(
            "invalid_jsonrpc_version",
            "/jsonrpc",
            "jsonrpc must be '2.0'",
        ))
    } else if message.method.trim().is_empty() {
        Some(failure(
            "validation_failed",
            "/method",
            "method must be a non-empty string",
        ))
    } else if !message.has_object_params() {
        Some(failure(
            "validation_failed",
            "/params",
            "params must be an object",
        ))
    } else {
        None
    }
}
