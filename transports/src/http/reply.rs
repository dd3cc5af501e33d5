//! Answers as HTTP: a status with JSON, or server-sent events.

use std::convert::Infallible;

use axum::body::Body;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::Value;
use tokio::sync::mpsc;

use crate::connection::{self, Job, Step, Verdict};
use crate::message::{self, Message, RpcError};
use crate::service::Cancel;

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

    pub fn answering(self, message: Option<&Message>) -> Self {
        Self(self.0, self.1, message.and_then(Message::mcp_id).cloned())
    }
}

impl IntoResponse for Rejection {
    fn into_response(self) -> Response {
        json_response(self.0, message::response(self.2.as_ref(), Err(&self.1)))
    }
}

pub async fn respond(step: Step, headers: &HeaderMap) -> Response {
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
