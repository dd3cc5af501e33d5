//! How the daemon is doing, for `snod status`, the status page and Prometheus.

mod metrics;
mod page;
mod prometheus;
mod tables;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use axum::routing::get;
use serde::Serialize;
use sno_toolchain::CacheStats;
use sno_transports::VERSION;
use sno_transports::service::Transport;

use crate::daemon::Daemon;
use metrics::RecentError;

pub(crate) use metrics::{ClientGuard, Metrics};
pub use tables::as_text;

#[derive(Serialize)]
pub(crate) struct Status {
    running: bool,
    version: &'static str,
    pid: u32,
    uptime_sec: u64,
    auto_started: bool,
    listeners: Vec<String>,
    running_calls: usize,
    clients: Vec<Clients>,
    projects: Vec<Project>,
    caches: Vec<CacheStats>,
    tools: Vec<ToolUse>,
    /// Newest first.
    recent_errors: Vec<RecentError>,
}

#[derive(Serialize)]
struct Clients {
    transport: Transport,
    local: bool,
    count: usize,
}

#[derive(Serialize)]
struct Project {
    root: String,
    clients: usize,
}

#[derive(Serialize)]
struct ToolUse {
    name: &'static str,
    calls: u64,
    errors: u64,
    mean_ms: f64,
    p50_ms: f64,
    p99_ms: f64,
    max_ms: f64,
}

impl Status {
    pub fn of(daemon: &Daemon) -> Self {
        let (mut clients, mut projects) = (BTreeMap::new(), BTreeMap::new());
        for (kind, count) in daemon.metrics.clients() {
            *clients.entry((kind.transport, kind.local)).or_default() += count;
            for root in kind.roots {
                *projects.entry(root.display().to_string()).or_default() += count;
            }
        }
        let calls = daemon.metrics.calls();
        let tools = calls.by_tool.into_iter().map(|(name, timings)| ToolUse {
            name,
            calls: timings.calls,
            errors: timings.errors,
            mean_ms: milliseconds(timings.total.div_f64(timings.calls as f64)),
            p50_ms: milliseconds(timings.bound(0.5)),
            p99_ms: milliseconds(timings.bound(0.99)),
            max_ms: milliseconds(timings.slowest),
        });
        Self {
            running: true,
            version: VERSION,
            pid: std::process::id(),
            uptime_sec: daemon.started.elapsed().as_secs(),
            auto_started: daemon.auto_started,
            listeners: daemon.listeners.clone(),
            running_calls: daemon.metrics.running_calls(),
            clients: clients
                .into_iter()
                .map(|((transport, local), count)| Clients {
                    transport,
                    local,
                    count,
                })
                .collect(),
            projects: projects
                .into_iter()
                .map(|(root, clients)| Project { root, clients })
                .collect(),
            caches: daemon.shared.toolchain.cache_stats().into(),
            tools: tools.collect(),
            recent_errors: calls.errors.into_iter().rev().collect(),
        }
    }
}

/// To the microsecond.
pub(crate) fn milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}

/// `/` and `/metrics`.
pub(crate) fn pages(daemon: Arc<Daemon>) -> Router {
    Router::new()
        .route("/", get(status_page))
        .route("/metrics", get(metrics_page))
        .with_state(daemon)
}

async fn status_page(State(daemon): State<Arc<Daemon>>) -> impl IntoResponse {
    let headers = [
        (header::CONTENT_TYPE, "text/html; charset=utf-8"),
        (
            header::CONTENT_SECURITY_POLICY,
            "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'",
        ),
        (header::CACHE_CONTROL, "no-store"),
    ];
    (headers, page::render(Status::of(&daemon)))
}

async fn metrics_page(State(daemon): State<Arc<Daemon>>) -> impl IntoResponse {
    let text = prometheus::render(&Status::of(&daemon), &daemon.metrics.calls());
    (
        [(
            header::CONTENT_TYPE,
            "text/plain; version=0.0.4; charset=utf-8",
        )],
        text,
    )
}
