//! The HTTP listener: `/mcp`, the health checks, and the caller's own pages.
//!
//! Calls run on the runtime's blocking threads, so its builder sets their number and stack.

mod endpoint;
mod guard;
mod reply;
mod sessions;

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{Next, from_fn, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Router};
use hyper::body::Incoming;
use hyper::service::{Service as _, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use sno_config::Settings;
use sno_platform::socket::PeerUser;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::access::Gate;
use crate::listen::{Accepted, AsyncListener};
use crate::service::Service;
use reply::Rejection;
use sessions::Sessions;

/// How long a connection may take over a request's headers, or sit idle between requests.
const HEADER_PATIENCE: Duration = Duration::from_secs(120);

const BUSY: &[u8] = b"HTTP/1.1 503 Service Unavailable\r\nconnection: close\r\nretry-after: 1\r\ncontent-length: 0\r\n\r\n";

pub struct Http {
    service: Arc<dyn Service>,
    /// Each request carries the gate that its own client meets.
    gate: Gate,
    allowed_hosts: Vec<String>,
    max_connections: usize,
    sessions: Sessions,
    stopping: CancellationToken,
}

impl Http {
    pub fn new(
        service: Arc<dyn Service>,
        settings: &Settings,
        gate: Gate,
        stopping: CancellationToken,
    ) -> Self {
        Self {
            service,
            gate,
            allowed_hosts: settings.server.allowed_hosts.clone(),
            max_connections: settings.limits.connections,
            sessions: Sessions::new(settings.limits.connections),
            stopping,
        }
    }

    /// Accepts connections until the future is dropped. Each is a task of `connections`, and ends
    /// after its current request once `stopping` is cancelled. `pages` need the token.
    pub async fn accept_from(
        self,
        listener: AsyncListener,
        pages: Router,
        connections: TaskTracker,
    ) {
        let places = Arc::new(Semaphore::new(self.max_connections));
        let stopping = self.stopping.clone();
        let gate = self.gate.clone();
        let router = self.into_router(pages);
        loop {
            let accepted = listener.accept().await;
            let Ok(permit) = Arc::clone(&places).try_acquire_owned() else {
                let _ = (&accepted.socket).write(BUSY);
                continue;
            };
            let gate = Arc::new(gate.for_peer(accepted.user));
            let serving = serve_connection(accepted, gate, router.clone(), stopping.clone());
            connections.spawn(async move {
                if let Err(error) = serving.await {
                    tracing::debug!(%error, "an HTTP connection failed");
                }
                drop(permit);
            });
        }
    }

    fn into_router(self, pages: Router) -> Router {
        let http = Arc::new(self);
        Router::new()
            .route("/mcp", post(endpoint::post).delete(endpoint::delete))
            .route("/healthz", get(async || "ok\n"))
            .route("/readyz", get(readiness))
            .with_state(Arc::clone(&http))
            .merge(pages.route_layer(from_fn(require_token)))
            .layer(from_fn_with_state(http, refuse_web_pages))
    }
}

async fn serve_connection(
    accepted: Accepted,
    gate: Arc<Gate>,
    router: Router,
    stopping: CancellationToken,
) -> io::Result<()> {
    let stream = accepted
        .socket
        .into_tcp()
        .ok_or(io::ErrorKind::Unsupported)?;
    stream.set_nonblocking(true)?;
    let stream = TokioIo::new(tokio::net::TcpStream::from_std(stream)?);
    let mut builder = hyper::server::conn::http1::Builder::new();
    builder
        .timer(TokioTimer::new())
        .header_read_timeout(HEADER_PATIENCE);
    let router = TowerToHyperService::new(router);
    let service = service_fn(move |mut request: Request<Incoming>| {
        // The user's browser also runs the pages that other users serve on loopback.
        let gate = match guard::is_from_another_site(request.headers()) {
            true => Arc::new(gate.for_peer(PeerUser::Unknown)),
            false => Arc::clone(&gate),
        };
        request.extensions_mut().insert(gate);
        router.call(request)
    });
    let mut connection = std::pin::pin!(builder.serve_connection(stream, service));
    if let Some(outcome) = stopping.run_until_cancelled(connection.as_mut()).await {
        return outcome.map_err(io::Error::other);
    }
    connection.as_mut().graceful_shutdown();
    connection.await.map_err(io::Error::other)
}

async fn readiness(State(http): State<Arc<Http>>) -> (StatusCode, &'static str) {
    if http.stopping.is_cancelled() {
        (StatusCode::SERVICE_UNAVAILABLE, "stopping\n")
    } else {
        (StatusCode::OK, "ready\n")
    }
}

async fn refuse_web_pages(State(http): State<Arc<Http>>, request: Request, next: Next) -> Response {
    match guard::check_host_and_origin(request.headers(), &http.allowed_hosts, http.gate.loopback) {
        Ok(()) => next.run(request).await,
        Err(reason) => Rejection::new(StatusCode::FORBIDDEN, reason).into_response(),
    }
}

async fn require_token(
    Extension(gate): Extension<Arc<Gate>>,
    request: Request,
    next: Next,
) -> Response {
    let password = guard::basic_password(request.headers());
    if gate.admits(guard::bearer_token(request.headers()).or(password.as_deref())) {
        return next.run(request).await;
    }
    let challenge = [(
        header::WWW_AUTHENTICATE,
        "Basic realm=\"snod: any user name, and SNOD_TOKEN as the password\"",
    )];
    (StatusCode::UNAUTHORIZED, challenge, gate.refusal()).into_response()
}
