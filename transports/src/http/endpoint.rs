//! `/mcp`: Streamable HTTP, with sessions up to 2025-11-25 and without them from 2026-07-28.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use serde_json::Value;
use tokio::sync::mpsc;

use super::Http;
use super::guard::{self, SESSION_HEADER, VERSION_HEADER};
use crate::access::Standing;
use crate::connection::{self, Connection, Job, Step, Verdict, stateless_revision};
use crate::framing::{Frame, FrameBuffer};
use crate::message::{self, Incoming, Message, RpcError};
use crate::revision::Revision;
use crate::service::{Cancel, Transport};

/// How long a body may pause before its request is given up.
const BODY_PATIENCE: Duration = Duration::from_secs(30);

/// Progress notifications that may wait for a slow reader. Further ones are dropped.
const MAX_UNSENT_EVENTS: usize = 16;

/// A request that does not reach any connection.
pub struct Rejection(StatusCode, RpcError, Option<Value>);

impl Rejection {
    pub fn new(status: StatusCode, text: &str) -> Self {
        let code = if status == StatusCode::UNAUTHORIZED {
            RpcError::UNAUTHORIZED
        } else {
            RpcError::INVALID_REQUEST
        };
        Self(status, RpcError::new(code, text), None)
    }

    fn answering(self, message: Option<&Message>) -> Self {
        Self(self.0, self.1, message.and_then(Message::mcp_id).cloned())
    }
}

impl IntoResponse for Rejection {
    fn into_response(self) -> Response {
        json_response(self.0, message::response(self.2.as_ref(), Err(&self.1)))
    }
}

pub async fn post(
    State(http): State<Arc<Http>>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Rejection> {
    let line = match read_body(body).await? {
        Frame::Line(line) => line,
        oversized => {
            let connection = http
                .connection_for(&headers, None)
                .unwrap_or_else(|_| http.open(&headers));
            return Ok(respond(connection.receive(oversized), &headers).await);
        }
    };
    let incoming = message::parse(&line);
    let single = match &incoming {
        Ok(Incoming::Single(message)) => Some(message),
        _ => None,
    };
    if matches!(incoming, Ok(Incoming::Batch(_))) && !headers.contains_key(SESSION_HEADER) {
        return Err(missing_session());
    }
    let connection = http
        .connection_for(&headers, single)
        .map_err(|rejection| rejection.answering(single))?;
    if let Some(refusal) =
        single.and_then(|message| check_stateless(&connection, &headers, message))
    {
        return Ok(respond(refusal, &headers).await);
    }
    let shakes_hands = single.is_some_and(|message| {
        message.method == "initialize" && message.chooses_mcp() && !message.is_notification()
    });
    let mut response = respond(connection.receive_parsed(incoming), &headers).await;
    if shakes_hands && response.status() == StatusCode::OK {
        let id = HeaderValue::try_from(http.sessions.insert(connection)).expect("a ULID is ASCII");
        response.headers_mut().insert(SESSION_HEADER, id);
    }
    Ok(response)
}

pub async fn delete(
    State(http): State<Arc<Http>>,
    headers: HeaderMap,
) -> Result<StatusCode, Rejection> {
    http.require_admission(&headers)?;
    let id = guard::text(&headers, SESSION_HEADER).ok_or_else(missing_session)?;
    http.sessions
        .remove(id)
        .ok_or_else(unknown_session)?
        .cancel_all();
    Ok(StatusCode::OK)
}

impl Http {
    fn open(&self, headers: &HeaderMap) -> Arc<Connection> {
        let standing = Standing::of_network_client(&self.gate, guard::bearer_token(headers));
        Connection::open(
            &self.service,
            Transport::Http,
            standing,
            Arc::clone(&self.gate),
        )
    }

    fn require_admission(&self, headers: &HeaderMap) -> Result<(), Rejection> {
        let admitted = self.gate.admits(guard::bearer_token(headers));
        admitted
            .then_some(())
            .ok_or_else(|| Rejection::new(StatusCode::UNAUTHORIZED, self.gate.refusal()))
    }

    /// The request's session, or a connection of its own. `message` is `None` for a batch or a
    /// body that could not be read.
    fn connection_for(
        &self,
        headers: &HeaderMap,
        message: Option<&Message>,
    ) -> Result<Arc<Connection>, Rejection> {
        let version = guard::text(headers, VERSION_HEADER).map(Revision::parse);
        let session = guard::text(headers, SESSION_HEADER);
        let is_stateless =
            message.is_some_and(Message::is_stateless) || version == Some(Some(Revision::July2026));
        let method = message.map_or("", |message| message.method.as_str());
        let is_mcp_method = matches!(method, "initialize" | "ping") || method.contains('/');
        if !is_stateless && !is_mcp_method && session.is_none() {
            return Ok(self.open(headers));
        }
        self.require_admission(headers)?;
        if is_stateless {
            let connection = self.open(headers);
            connection.speak(Revision::July2026);
            return Ok(connection);
        }
        if version == Some(None) {
            let supported = Revision::NEWEST_FIRST.map(Revision::as_str).join(", ");
            return Err(Rejection::new(
                StatusCode::BAD_REQUEST,
                &format!("Unsupported MCP-Protocol-Version; use one of {supported}"),
            ));
        }
        match session {
            _ if method == "initialize" => Ok(self.open(headers)),
            Some(id) => self.sessions.get(id).ok_or_else(unknown_session),
            None => Err(missing_session()),
        }
    }
}

/// The refusal of a 2026-07-28 request whose headers or method that revision does not allow.
fn check_stateless(
    connection: &Connection,
    headers: &HeaderMap,
    message: &Message,
) -> Option<Step> {
    if connection.dialect() != connection::Dialect::Mcp(Revision::July2026)
        || message.mcp_id().is_none()
    {
        return None;
    }
    let revision = stateless_revision(message);
    let lacks_meta = revision
        .as_ref()
        .is_err_and(|error| error.code == RpcError::INVALID_PARAMS);
    let routed = if lacks_meta {
        Ok(())
    } else {
        guard::check_routing(headers, message)
    };
    match routed.and(revision) {
        Err(error) => Some(connection.refuse(message, Verdict::Malformed, error)),
        Ok(_) => (message.method == "initialize")
            .then(|| connection.refuse_method(message, Verdict::NoSuchMethod)),
    }
}

fn missing_session() -> Rejection {
    Rejection::new(
        StatusCode::BAD_REQUEST,
        "The Mcp-Session-Id header is missing; begin with initialize",
    )
}

fn unknown_session() -> Rejection {
    Rejection::new(
        StatusCode::NOT_FOUND,
        "This session has ended; begin again with initialize",
    )
}

/// An oversized body is read to its end and dropped, so that the client gets to see the refusal.
async fn read_body(body: Body) -> Result<Frame, Rejection> {
    let mut frame = FrameBuffer::default();
    let mut chunks = body.into_data_stream();
    loop {
        match tokio::time::timeout(BODY_PATIENCE, chunks.next()).await {
            Ok(Some(Ok(chunk))) => frame.extend(&chunk),
            Ok(None) => return Ok(frame.take().unwrap_or(Frame::Line(Vec::new()))),
            Ok(Some(Err(_))) => {
                return Err(Rejection::new(
                    StatusCode::BAD_REQUEST,
                    "The body was cut short",
                ));
            }
            Err(_) => {
                return Err(Rejection::new(
                    StatusCode::REQUEST_TIMEOUT,
                    "The body stopped arriving",
                ));
            }
        }
    }
}

async fn respond(step: Step, headers: &HeaderMap) -> Response {
    let takes_events = headers.get_all(header::ACCEPT).iter().any(|accept| {
        accept
            .to_str()
            .is_ok_and(|types| types.contains("text/event-stream"))
    });
    let response = match step {
        Step::Nothing | Step::Ask(_) => None,
        Step::Send(response) => Some(response),
        Step::Run(job) if takes_events && job.reports_progress() => return event_stream(job),
        Step::Run(job) => {
            let _cancel_if_client_leaves = CancelOnDrop(job.cancel_handles());
            tokio::task::spawn_blocking(|| job.run(&drop))
                .await
                .ok()
                .flatten()
        }
    };
    let Some(connection::Response { line, verdict }) = response else {
        return StatusCode::ACCEPTED.into_response();
    };
    let status = match verdict {
        Verdict::Served => StatusCode::OK,
        Verdict::Malformed => StatusCode::BAD_REQUEST,
        Verdict::Unauthorized => StatusCode::UNAUTHORIZED,
        Verdict::NoSuchMethod => StatusCode::NOT_FOUND,
        Verdict::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
    };
    json_response(status, line)
}

fn json_response(status: StatusCode, body: Vec<u8>) -> Response {
    let mut response = (status, [(header::CONTENT_TYPE, "application/json")], body).into_response();
    if status == StatusCode::UNAUTHORIZED {
        response
            .headers_mut()
            .insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}

/// Sends progress and then the response as server-sent events.
fn event_stream(job: Job) -> Response {
    let (sender, mut lines) = mpsc::channel(MAX_UNSENT_EVENTS);
    let cancel_if_client_leaves = CancelOnDrop(job.cancel_handles());
    let last_place = sender.clone().try_reserve_owned();
    tokio::task::spawn_blocking(move || {
        if let (Some(response), Ok(place)) =
            (job.run(&|line| drop(sender.try_send(line))), last_place)
        {
            place.send(response.line);
        }
    });
    let events = futures_util::stream::poll_fn(move |context| {
        let _held_by_the_stream = &cancel_if_client_leaves;
        let event = |line: Vec<u8>| {
            Ok::<_, Infallible>([b"event: message\ndata: ", &line[..], b"\n"].concat())
        };
        lines.poll_recv(context).map(|line| line.map(event))
    });
    let headers = [
        (header::CONTENT_TYPE, "text/event-stream"),
        (header::CACHE_CONTROL, "no-cache"),
    ];
    (headers, Body::from_stream(events)).into_response()
}

/// No stream can be resumed, so a client that leaves could never get its result.
struct CancelOnDrop(Vec<Cancel>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.iter().for_each(Cancel::cancel);
    }
}
