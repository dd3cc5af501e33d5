//! One client's conversation, whatever carries it: frames in, [`Step`]s out. It does no I/O.

mod job;
mod mcp;
mod methods;
mod plain;
mod roots;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::Value;

use crate::access::{Gate, Standing};
use crate::control::{self, Control, Hello};
use crate::framing::Frame;
use crate::lock;
use crate::message::{self, Incoming, Message, RpcError, TOKEN_KEY};
use crate::revision::Revision;
use crate::service::{Cancel, Exchange, Handler, Service, Transport};

pub use job::Job;
pub use mcp::stateless_revision;

/// What a frame calls for.
pub enum Step {
    Nothing,
    Send(Response),
    /// A request of ours, as a line.
    Ask(Vec<u8>),
    /// Work that may take long, to be run without holding anything up.
    Run(Job),
}

pub struct Response {
    /// With its newline.
    pub line: Vec<u8>,
    pub verdict: Verdict,
}

/// What HTTP makes a status code of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Served,
    Malformed,
    Unauthorized,
    NoSuchMethod,
    TooLarge,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Plain,
    Mcp(Revision),
}

pub struct Connection {
    handler: Box<dyn Handler>,
    state: Mutex<State>,
    roots: roots::Roots,
}

struct State {
    dialect: Dialect,
    standing: Standing,
    gate: Arc<Gate>,
    in_flight: Vec<(Option<Value>, Cancel)>,
}

impl Connection {
    pub fn open(
        service: &Arc<dyn Service>,
        transport: Transport,
        standing: Standing,
        gate: Arc<Gate>,
    ) -> Arc<Self> {
        Arc::new(Self {
            handler: Arc::clone(service).open(transport, standing == Standing::Local),
            state: Mutex::new(State {
                dialect: Dialect::Plain,
                standing,
                gate,
                in_flight: Vec::new(),
            }),
            roots: roots::Roots::default(),
        })
    }

    pub fn dialect(&self) -> Dialect {
        lock(&self.state).dialect
    }

    /// Starts a connection in MCP, as HTTP headers can.
    pub fn speak(&self, revision: Revision) {
        lock(&self.state).dialect = Dialect::Mcp(revision);
    }

    pub fn cancel_all(&self) {
        lock(&self.state)
            .in_flight
            .iter()
            .for_each(|(_, cancel)| cancel.cancel());
    }

    pub fn receive(self: &Arc<Self>, frame: Frame) -> Step {
        match frame {
            Frame::Oversized { id, .. } => self.refuse_oversized(id),
            Frame::Line(line) => self.receive_parsed(message::parse(&line)),
        }
    }

    pub fn receive_parsed(self: &Arc<Self>, incoming: Result<Incoming, RpcError>) -> Step {
        match (incoming, self.dialect()) {
            (Err(error), _) => self.refuse(&Message::default(), Verdict::Malformed, error),
            (Ok(Incoming::Single(message)), _) => self.receive_message(message),
            (Ok(Incoming::Batch(_)), Dialect::Plain) => self.receive_plain(Message::default()),
            (Ok(Incoming::Batch(messages)), Dialect::Mcp(revision)) => {
                self.receive_batch(messages, revision)
            }
        }
    }

    fn receive_message(self: &Arc<Self>, message: Message) -> Step {
        if let Some(token) = message.meta[TOKEN_KEY].as_str()
            && !self.present_token(token)
            && !message.is_notification()
        {
            return self.refuse_unauthorized(&message);
        }
        match message.method.as_str() {
            control::OVERSIZED => self.refuse_oversized(message.mcp_id().cloned()),
            control::HELLO | control::STATUS | control::STOP => self.receive_control(&message),
            _ if self.dialect() == Dialect::Plain && !message.chooses_mcp() => {
                self.receive_plain(message)
            }
            _ => self.receive_mcp(message),
        }
    }

    /// Once presented, the token holds for the rest of the connection.
    fn present_token(&self, token: &str) -> bool {
        let mut state = lock(&self.state);
        if state.standing == Standing::Restricted {
            state.standing = Standing::of_network_client(&state.gate, Some(token));
        }
        state.standing != Standing::Restricted
    }

    fn standing(&self) -> Standing {
        lock(&self.state).standing
    }

    /// These messages carry secrets, so the handler does not get to observe them.
    fn receive_control(&self, message: &Message) -> Step {
        if self.standing() != Standing::Local {
            let text = format!(
                "unauthorized: {} is taken from local clients only",
                message.method
            );
            return self.refuse(
                message,
                Verdict::Unauthorized,
                RpcError::new(RpcError::UNAUTHORIZED, text),
            );
        }
        let control = match message.method.as_str() {
            control::HELLO => message.params().map(|hello| self.greet(hello)),
            control::STATUS => Ok(Control::Status),
            _ => Ok(Control::Stop),
        };
        let answer = control.and_then(|control| {
            self.handler
                .control(control)
                .map_err(RpcError::invalid_params)
        });
        Step::Send(Response {
            line: message::response(message.id.as_ref(), answer.as_ref()),
            verdict: Verdict::Served,
        })
    }

    fn greet(&self, hello: Hello) -> Control {
        if let Some(front) = hello.front.clone() {
            let mut state = lock(&self.state);
            state.gate = Arc::new(front.behind(&state.gate));
            state.standing = Standing::of_network_client(&state.gate, None);
        }
        Control::Hello(Box::new(hello))
    }

    fn refuse_oversized(&self, id: Option<Value>) -> Step {
        let failure = plain::failure("validation_failed", "", "payload_too_large");
        let (id, answer) = match self.dialect() {
            Dialect::Plain => (None, Ok(failure)),
            Dialect::Mcp(_) => (
                id,
                Err(RpcError::invalid_request("payload_too_large").with_data(failure)),
            ),
        };
        self.reply(
            &Message {
                id,
                ..Message::default()
            },
            Verdict::TooLarge,
            answer,
        )
    }

    fn refuse_unauthorized(&self, message: &Message) -> Step {
        let refusal = lock(&self.state).gate.refusal();
        self.refuse(
            message,
            Verdict::Unauthorized,
            RpcError::new(RpcError::UNAUTHORIZED, refusal),
        )
    }

    pub fn refuse(&self, message: &Message, verdict: Verdict, error: RpcError) -> Step {
        self.reply(message, verdict, Err(error))
    }

    fn reply(&self, message: &Message, verdict: Verdict, answer: Result<Value, RpcError>) -> Step {
        Step::Send(self.respond(message, verdict, answer, Duration::ZERO))
    }

    fn respond(
        &self,
        message: &Message,
        verdict: Verdict,
        answer: Result<Value, RpcError>,
        elapsed: Duration,
    ) -> Response {
        // The TypeScript client rejects a null id, and clients of the plain dialect expect one.
        let id = match self.dialect() {
            Dialect::Plain => message.id.as_ref().or(Some(&Value::Null)),
            Dialect::Mcp(_) => message.mcp_id(),
        };
        let line = message::response(id, answer.as_ref());
        let succeeded =
            answer.is_ok_and(|result| result["isError"] != true && result["ok"] != false);
        self.observe(message, &line, !succeeded, elapsed);
        Response { line, verdict }
    }

    fn observe(&self, message: &Message, response: &[u8], failed: bool, elapsed: Duration) {
        let (method, params) = (message.method.as_str(), message.params.as_deref());
        self.handler.observe(&Exchange {
            method,
            params,
            response,
            failed,
            elapsed,
        });
    }
}
