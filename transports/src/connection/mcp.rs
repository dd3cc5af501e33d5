//! MCP: the handshake, the choice of revision, notifications and batches.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::job::{Job, Work};
use super::methods::{self, Method};
use super::{Connection, Dialect, Step, Verdict};
use crate::access::Standing;
use crate::lock;
use crate::message::{CAPABILITIES_KEY, MAX_BATCH, Message, RpcError, VERSION_KEY, excerpt};
use crate::revision::Revision;

impl Connection {
    pub(super) fn receive_mcp(self: &Arc<Self>, message: Message) -> Step {
        if self.dialect() == Dialect::Plain {
            let opening = if message.is_stateless() {
                Revision::July2026
            } else {
                Revision::NEWEST_WITH_HANDSHAKE
            };
            self.speak(opening);
        }
        if message.is_response() {
            self.receive_roots(&message);
            return Step::Nothing;
        }
        if message.is_notification() {
            return self.receive_notification(&message);
        }
        if let Some(error) = malformed(&message) {
            return self.refuse(&message, Verdict::Malformed, error);
        }
        if self.standing() == Standing::Restricted && message.method != "ping" {
            return self.refuse_unauthorized(&message);
        }
        if message.method == "initialize" {
            return self.initialize(&message);
        }
        match self.revision_of(&message) {
            Ok(revision) => self.receive_request(message, revision),
            Err(error) => self.refuse(&message, Verdict::Malformed, error),
        }
    }

    fn revision_of(&self, message: &Message) -> Result<Revision, RpcError> {
        match self.dialect() {
            Dialect::Mcp(agreed)
                if agreed.has_handshake()
                    && (!message.is_stateless()
                        || message.meta[VERSION_KEY] == agreed.as_str()) =>
            {
                Ok(agreed)
            }
            _ => stateless_revision(message),
        }
    }

    fn receive_request(self: &Arc<Self>, message: Message, revision: Revision) -> Step {
        if message.method == "ping" && revision.has_handshake() {
            return self.reply(&message, Verdict::Served, Ok(json!({})));
        }
        match Method::parse(&message.method) {
            Some(method) => self.start(message, Work::Mcp(method, revision)),
            // A 404 would tell a client with a session that the session has ended.
            None if revision.has_handshake() => self.refuse_method(&message, Verdict::Served),
            None => self.refuse_method(&message, Verdict::NoSuchMethod),
        }
    }

    pub fn refuse_method(&self, message: &Message, verdict: Verdict) -> Step {
        let text = format!("Method not found: {}", excerpt(&message.method));
        self.refuse(
            message,
            verdict,
            RpcError::new(RpcError::METHOD_NOT_FOUND, text),
        )
    }

    fn initialize(&self, message: &Message) -> Step {
        let params: Value = message.params().unwrap_or_default();
        let asked = params["protocolVersion"].as_str().and_then(Revision::parse);
        let revision = asked
            .filter(|asked| asked.has_handshake())
            .unwrap_or(Revision::NEWEST_WITH_HANDSHAKE);
        self.speak(revision);
        self.roots
            .set_offered(params["capabilities"]["roots"].is_object());
        let result = json!({
            "protocolVersion": revision.as_str(),
            "capabilities": methods::capabilities(),
            "serverInfo": methods::server_info(),
            "instructions": self.handler.instructions(),
        });
        self.reply(message, Verdict::Served, Ok(result))
    }

    fn receive_notification(&self, message: &Message) -> Step {
        self.observe(message, &[], false, Duration::ZERO);
        if let Some(cancelled) = message.cancelled_id() {
            let state = lock(&self.state);
            let calls = state
                .in_flight
                .iter()
                .filter(|(id, _)| id.as_ref() == Some(&cancelled));
            calls.for_each(|(_, cancel)| cancel.cancel());
        }
        match message.method.as_str() {
            "notifications/initialized" | "notifications/roots/list_changed" => {
                self.ask_for_roots()
            }
            _ => Step::Nothing,
        }
    }

    pub(super) fn receive_batch(
        self: &Arc<Self>,
        messages: Vec<Message>,
        revision: Revision,
    ) -> Step {
        let refusal = if !revision.has_batches() {
            format!(
                "MCP {} has no batches; send one message a line",
                revision.as_str()
            )
        } else if messages.is_empty() || messages.len() > MAX_BATCH {
            format!("A batch holds from 1 to {MAX_BATCH} messages")
        } else {
            return Step::Run(Job::batch(
                messages
                    .into_iter()
                    .map(|message| self.receive_message(message))
                    .collect(),
            ));
        };
        self.refuse(
            &Message::default(),
            Verdict::Malformed,
            RpcError::invalid_request(refusal),
        )
    }
}

fn malformed(message: &Message) -> Option<RpcError> {
    let fault = if !message.is_version_2 {
        "jsonrpc must be \"2.0\""
    } else if message.method.is_empty() {
        "method must be a non-empty string"
    } else if message.mcp_id().is_none() {
        "id must be a string or a number"
    } else if !message.has_object_params() {
        return Some(RpcError::invalid_params(
            "Invalid params: params must be an object",
        ));
    } else {
        return None;
    };
    Some(RpcError::invalid_request(format!(
        "Invalid request: {fault}"
    )))
}

/// The revision that a request names in its own `_meta`.
pub fn stateless_revision(message: &Message) -> Result<Revision, RpcError> {
    let (Some(requested), Value::Object(_)) = (
        message.meta[VERSION_KEY].as_str(),
        &message.meta[CAPABILITIES_KEY],
    ) else {
        let text = format!(
            "params._meta must hold \"{VERSION_KEY}\" and \"{CAPABILITIES_KEY}\"; or begin with initialize"
        );
        return Err(RpcError::invalid_params(text));
    };
    let text = match Revision::parse(requested) {
        Some(revision) if !revision.has_handshake() => return Ok(revision),
        Some(_) => "Unsupported protocol version in _meta; that revision begins with initialize",
        None => "Unsupported protocol version",
    };
    let data = json!({"supported": methods::supported_versions(), "requested": excerpt(requested)});
    Err(RpcError::new(RpcError::UNSUPPORTED_VERSION, text).with_data(data))
}
