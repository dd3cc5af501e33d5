//! A request that was accepted and has yet to be worked on.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

use serde_json::{Value, json};

use super::methods::Method;
use super::{Connection, Response, Step, Verdict};
use crate::lock;
use crate::message::{self, Message, RpcError};
use crate::revision::Revision;
use crate::service::{Cancel, Progress, Watch};

/// Sends a line to the client ahead of the response.
pub type Notify<'a> = &'a (dyn Fn(Vec<u8>) + Sync);

pub enum Work {
    Mcp(Method, Revision),
    Plain,
}

pub struct Job(Kind);

enum Kind {
    Request(Box<Request>),
    Batch(Vec<Step>),
}

/// It can be cancelled from its creation until it is dropped.
struct Request {
    connection: Arc<Connection>,
    message: Message,
    work: Work,
    cancel: Cancel,
    progress_token: Option<Value>,
}

impl Connection {
    pub(super) fn start(self: &Arc<Self>, message: Message, work: Work) -> Step {
        let cancel = Cancel::default();
        let mut state = lock(&self.state);
        state.in_flight.push((message.id.clone(), cancel.clone()));
        let speaks_mcp = state.dialect != super::Dialect::Plain;
        let token = message.meta.get("progressToken");
        let progress_token = token
            .filter(|token| speaks_mcp && (token.is_string() || token.is_number()))
            .cloned();
        let connection = Arc::clone(self);
        Step::Run(Job(Kind::Request(Box::new(Request {
            connection,
            message,
            work,
            cancel,
            progress_token,
        }))))
    }
}

impl Job {
    pub(super) fn batch(steps: Vec<Step>) -> Self {
        Self(Kind::Batch(steps))
    }

    /// Does the work. There is no response to a cancelled request or a batch of notifications.
    pub fn run(self, notify: Notify) -> Option<Response> {
        match self.0 {
            Kind::Request(request) => request.run(notify),
            Kind::Batch(steps) => run_batch(steps, notify),
        }
    }

    pub fn reports_progress(&self) -> bool {
        self.requests()
            .iter()
            .any(|request| request.progress_token.is_some())
    }

    pub fn cancel_handles(&self) -> Vec<Cancel> {
        self.requests()
            .iter()
            .map(|request| request.cancel.clone())
            .collect()
    }

    fn requests(&self) -> Vec<&Request> {
        match &self.0 {
            Kind::Request(request) => vec![request],
            Kind::Batch(steps) => steps
                .iter()
                .flat_map(|step| match step {
                    Step::Run(job) => job.requests(),
                    Step::Nothing | Step::Send(_) | Step::Ask(_) => Vec::new(),
                })
                .collect(),
        }
    }
}

fn run_batch(steps: Vec<Step>, notify: Notify) -> Option<Response> {
    let mut line = Vec::new();
    for step in steps {
        let response = match step {
            Step::Nothing => None,
            Step::Ask(request) => {
                notify(request);
                None
            }
            Step::Send(response) => Some(response),
            Step::Run(job) => job.run(notify),
        };
        if let Some(response) = response {
            line.push(if line.is_empty() { b'[' } else { b',' });
            line.extend(response.line.trim_ascii_end());
        }
    }
    (!line.is_empty()).then(|| Response {
        line: [&line[..], b"]\n"].concat(),
        verdict: Verdict::Served,
    })
}

impl Request {
    fn run(&self, notify: Notify) -> Option<Response> {
        let Self {
            connection,
            message,
            cancel,
            ..
        } = self;
        let started = Instant::now();
        connection.wait_for_roots();
        let answer = (!cancel.is_cancelled()).then(|| self.answer(notify));
        let Some(answer) = answer.filter(|_| !cancel.is_cancelled()) else {
            connection.observe(message, &[], false, started.elapsed());
            return None;
        };
        Some(connection.respond(message, Verdict::Served, answer, started.elapsed()))
    }

    fn answer(&self, notify: Notify) -> Result<Value, RpcError> {
        let progress = |progress: Progress| self.report(&progress, notify);
        let watch = Watch {
            cancel: &self.cancel,
            progress: &progress,
        };
        let (handler, message) = (&*self.connection.handler, &self.message);
        let work = || match self.work {
            Work::Mcp(method, revision) => method.answer(handler, message, revision, watch),
            Work::Plain => Ok(handler.plain(&message.method, message.params.as_deref(), watch)),
        };
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
            Err(RpcError::new(
                RpcError::INTERNAL,
                "Internal error: this request failed; the daemon's log has the cause",
            ))
        })
    }

    fn report(&self, progress: &Progress, notify: Notify) {
        let Some(token) = self
            .progress_token
            .as_ref()
            .filter(|_| !self.cancel.is_cancelled())
        else {
            return;
        };
        let mut params =
            json!({"progressToken": token, "progress": progress.done, "message": progress.message});
        if let Some(total) = progress.total {
            params["total"] = total.into();
        }
        notify(message::notification("notifications/progress", &params));
    }
}

impl Drop for Request {
    fn drop(&mut self) {
        let mut state = lock(&self.connection.state);
        state
            .in_flight
            .retain(|(_, cancel)| !Arc::ptr_eq(cancel.flag(), self.cancel.flag()));
    }
}
