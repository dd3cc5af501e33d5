//! The counts behind the status page. They hold no client's code or messages.

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde::Serialize;
use sno_transports::service::Transport;
use sno_transports::{lock, ready};

use crate::session::keep_last;
use crate::tool::Client;

const ERRORS_KEPT: usize = 20;

/// The upper bounds of the latency histogram, in seconds.
pub const BUCKETS: [f64; 20] = [
    0.000_01, 0.000_025, 0.000_05, 0.000_1, 0.000_25, 0.000_5, 0.001, 0.002_5, 0.005, 0.01, 0.025,
    0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 60.0,
];

#[derive(Default)]
pub struct Metrics {
    running: AtomicUsize,
    most_running: AtomicUsize,
    calls: Mutex<Calls>,
    clients: Arc<Mutex<Clients>>,
}

#[derive(Clone, Default)]
pub struct Calls {
    pub by_tool: BTreeMap<&'static str, Timings>,
    /// Oldest first.
    pub errors: VecDeque<RecentError>,
}

#[derive(Clone, Default)]
pub struct Timings {
    pub calls: u64,
    pub errors: u64,
    pub total: Duration,
    pub slowest: Duration,
    /// How many calls took at most each of [`BUCKETS`].
    pub at_most: [u64; BUCKETS.len()],
}

impl Timings {
    /// A time within which at least `share` of the calls ended.
    pub fn bound(&self, share: f64) -> Duration {
        let bucket = self
            .at_most
            .iter()
            .position(|&count| count as f64 >= share * self.calls as f64);
        bucket.map_or(self.slowest, |index| {
            Duration::from_secs_f64(BUCKETS[index]).min(self.slowest)
        })
    }
}

#[derive(Clone, Serialize)]
pub struct RecentError {
    pub time: String,
    pub tool: &'static str,
    pub code: String,
}

#[derive(Default)]
struct Clients {
    by_kind: BTreeMap<ClientKind, usize>,
    last_left: Option<Instant>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct ClientKind {
    pub transport: Transport,
    pub local: bool,
    pub roots: Vec<PathBuf>,
}

/// Counts a client until it is dropped.
pub struct ClientGuard {
    clients: Arc<Mutex<Clients>>,
    kind: ClientKind,
}

impl Drop for ClientGuard {
    fn drop(&mut self) {
        let mut clients = lock(&self.clients);
        clients.last_left = Some(Instant::now());
        match clients.by_kind.get_mut(&self.kind) {
            Some(count @ 2..) => *count -= 1,
            _ => drop(clients.by_kind.remove(&self.kind)),
        }
    }
}

/// Counts a call as running until it is dropped.
pub struct RunningCall<'a>(&'a AtomicUsize);

impl Drop for RunningCall<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}

impl Metrics {
    pub fn count_client(&self, transport: Transport, client: &Client) -> ClientGuard {
        self.count(ClientKind {
            transport,
            local: client.local,
            roots: client.roots.to_paths(),
        })
    }

    pub fn count_editor(&self, roots: Vec<PathBuf>) -> ClientGuard {
        self.count(ClientKind {
            transport: Transport::Lsp,
            local: true,
            roots,
        })
    }

    fn count(&self, kind: ClientKind) -> ClientGuard {
        *lock(&self.clients).by_kind.entry(kind.clone()).or_default() += 1;
        ClientGuard {
            clients: Arc::clone(&self.clients),
            kind,
        }
    }

    pub fn begin_call(&self) -> RunningCall<'_> {
        let running = self.running.fetch_add(1, Ordering::Relaxed) + 1;
        self.most_running.fetch_max(running, Ordering::Relaxed);
        RunningCall(&self.running)
    }

    /// `failure` is the error's code.
    pub fn record(&self, tool: &'static str, elapsed: Duration, failure: Option<&str>) {
        tracing::debug!(%tool, ?elapsed, failure, "mcp:call");
        let calls = &mut *lock(&self.calls);
        let timings = calls.by_tool.entry(tool).or_default();
        timings.calls += 1;
        timings.total += elapsed;
        timings.slowest = timings.slowest.max(elapsed);
        let first = BUCKETS.partition_point(|&bound| bound < elapsed.as_secs_f64());
        timings.at_most[first..]
            .iter_mut()
            .for_each(|count| *count += 1);
        if let Some(code) = failure {
            timings.errors += 1;
            let code = code[..code.floor_char_boundary(40)].to_owned();
            keep_last(
                &mut calls.errors,
                RecentError {
                    time: ready::timestamp(),
                    tool,
                    code,
                },
                ERRORS_KEPT,
            );
        }
    }

    /// The most calls that ran at once since this was last asked. It is 0 if none has begun.
    pub fn take_most_running(&self) -> usize {
        self.most_running.swap(0, Ordering::Relaxed)
    }

    pub fn running_calls(&self) -> usize {
        self.running.load(Ordering::Relaxed)
    }

    pub fn time_without_clients(&self, started: Instant) -> Duration {
        let clients = lock(&self.clients);
        if clients.by_kind.is_empty() {
            clients.last_left.unwrap_or(started).elapsed()
        } else {
            Duration::ZERO
        }
    }

    pub fn calls(&self) -> Calls {
        lock(&self.calls).clone()
    }

    pub fn clients(&self) -> BTreeMap<ClientKind, usize> {
        lock(&self.clients).by_kind.clone()
    }
}
