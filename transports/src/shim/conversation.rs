//! What the shim must remember of a client's messages to carry on with another daemon.

use std::io;

use serde_json::{Value, json};

use super::link::Owed;
use crate::client::Client;
use crate::control::OVERSIZED;
use crate::framing::Frame;
use crate::message::{self, Incoming, MAX_BATCH, Message, TOKEN_KEY};

#[derive(Clone, Default)]
pub struct Conversation {
    speaks_mcp: bool,
    has_batches: bool,
    /// The client's own token, when the shim is a front.
    token: Option<String>,
    /// The request that chose MCP: the latest `initialize`, or a stand-in for a stateless one.
    opening: Option<Vec<u8>>,
    initialized: bool,
}

/// A frame on its way to the daemon.
#[derive(Default)]
pub struct Outgoing {
    pub line: Vec<u8>,
    pub owed: Vec<Owed>,
    pub cancelled: Vec<Value>,
    /// The conversation once the daemon has this line, if that changes it.
    pub then: Option<Conversation>,
}

impl Conversation {
    pub fn read(&self, frame: Frame) -> Outgoing {
        let mut outgoing = Outgoing::default();
        match frame {
            Frame::Oversized { id, .. } => {
                let id = id.filter(|_| self.speaks_mcp);
                outgoing.line = message::request(&json!(id), OVERSIZED, &json!({}));
                outgoing.owed.push(self.owed(&Message {
                    id,
                    ..Message::default()
                }));
            }
            Frame::Line(line) => {
                let messages = match message::parse(&line) {
                    Ok(Incoming::Single(message)) => vec![message],
                    Ok(Incoming::Batch(batch))
                        if self.has_batches && (1..=MAX_BATCH).contains(&batch.len()) =>
                    {
                        batch
                    }
                    _ => vec![Message::default()],
                };
                outgoing.line = line;
                outgoing.line.push(b'\n');
                messages
                    .iter()
                    .for_each(|message| self.note(message, &mut outgoing));
            }
        }
        outgoing
    }

    fn note(&self, message: &Message, outgoing: &mut Outgoing) {
        // A harness reads the shim's standard error, and never sees the daemon's warning.
        static WARNED: std::sync::Once = std::sync::Once::new();
        if message.method == "validate" {
            WARNED.call_once(|| {
                super::log(format_args!(
                    "mcp:warning reason=deprecated_alias method=validate"
                ))
            });
        }
        if let Some(changed) = self.after(message) {
            outgoing.then = Some(changed);
        }
        let current = outgoing.then.as_ref().unwrap_or(self);
        let needs_no_reply = message.is_notification() || message.is_response();
        if message.is_mcp_notification() || (current.speaks_mcp && needs_no_reply) {
            outgoing.cancelled.extend(message.cancelled_id());
        } else {
            outgoing.owed.push(current.owed(message));
        }
    }

    fn owed(&self, message: &Message) -> Owed {
        let id = if self.speaks_mcp {
            message.mcp_id()
        } else {
            message.id.as_ref().or(Some(&Value::Null))
        };
        Owed { id: id.cloned() }
    }

    fn after(&self, message: &Message) -> Option<Self> {
        let token = message.meta[TOKEN_KEY]
            .as_str()
            .filter(|token| self.token.as_deref() != Some(token));
        let opens = message.chooses_mcp() && (message.method == "initialize" || !self.speaks_mcp);
        let confirms = self.speaks_mcp && message.method == "notifications/initialized";
        if token.is_none() && !opens && !confirms {
            return None;
        }
        let mut next = self.clone();
        next.token = token.map(str::to_owned).or(next.token);
        next.initialized |= confirms;
        if opens {
            let (method, params) = match message.method.as_str() {
                "initialize" => ("initialize", message.params().unwrap_or_default()),
                _ => ("server/discover", json!({"_meta": message.meta})),
            };
            next.speaks_mcp = true;
            next.has_batches =
                params["protocolVersion"] == crate::revision::Revision::March2025.as_str();
            next.opening = Some(message::request(&json!(0), method, &params));
        }
        Some(next)
    }

    /// Brings a new connection to where the last one was. No call is ever repeated.
    pub fn replay(&self, daemon: &mut Client) -> io::Result<()> {
        // What the daemon refused the first time, it may refuse again.
        let allow_refusal = |error: io::Error| match error.kind() {
            io::ErrorKind::InvalidData => Ok(()),
            _ => Err(error),
        };
        if let Some(token) = &self.token {
            daemon.ping(Some(token)).or_else(allow_refusal)?;
        }
        if let Some(opening) = &self.opening {
            daemon.exchange(opening).map(drop).or_else(allow_refusal)?;
        }
        if self.initialized {
            daemon.send(&message::notification(
                "notifications/initialized",
                &json!({}),
            ))?;
        }
        Ok(())
    }
}
