//! From the ready line to the shutdown line.

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use sno_config::{ReadyFile, Settings};
use sno_platform::{signals, supervisor};
use sno_syntax::STACK_BYTES;
use sno_transports::access::Gate;
use sno_transports::control::STARTED;
use sno_transports::http::Http;
use sno_transports::owned_file::OwnedFile;
use sno_transports::stream::Streams;
use sno_transports::{DRAIN_LIMIT, ready};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::listeners::{Bound, Listeners};
use super::lock::{Lock, Role};
use super::{Options, memory};
use crate::daemon::Daemon;
use crate::logging::LIFE;
use crate::status;

const TICK: Duration = Duration::from_secs(1);

/// How long cancelled calls get to end the processes that they started.
const CANCEL_LIMIT: Duration = Duration::from_millis(500);

/// The main thread accepts connections, watches signals and speaks HTTP. Calls run elsewhere.
pub fn run(
    daemon: Daemon,
    listeners: Listeners,
    lock: Option<&Lock>,
    options: &Options,
) -> io::Result<()> {
    let limits = daemon.shared.settings.limits.clone();
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .thread_stack_size(STACK_BYTES)
        .max_blocking_threads(limits.running_calls)
        .build()?;
    let daemon = Arc::new(daemon);
    let running = Running {
        streams: Streams::start(daemon.clone(), limits, STACK_BYTES)?,
        daemon,
        accepting: JoinSet::new(),
        writers: TaskTracker::new(),
        stopping: CancellationToken::new(),
    };
    let outcome = runtime.block_on(running.serve(listeners, lock, options));
    runtime.shutdown_background();
    outcome
}

struct Running {
    daemon: Arc<Daemon>,
    streams: Arc<Streams>,
    accepting: JoinSet<()>,
    /// The HTTP connections, and the thread that writes standard output.
    writers: TaskTracker,
    stopping: CancellationToken,
}

impl Running {
    async fn serve(
        mut self,
        listeners: Listeners,
        lock: Option<&Lock>,
        options: &Options,
    ) -> io::Result<()> {
        let stop_signal = signals::stop_signal()?;
        let daemon = Arc::clone(&self.daemon);
        let settings = &daemon.shared.settings;
        let Listeners { bound, files } = listeners;
        let has_other_listeners = !bound.is_empty();
        bound
            .into_iter()
            .try_for_each(|bound| self.accept_from(bound))?;
        if options.serves_stdio(settings) {
            self.serve_stdio(has_other_listeners)?;
        }
        let ready_file = write_ready_file(settings, lock.is_some())?;
        supervisor::announce_ready();
        options.report_start(STARTED);
        let warming = Arc::clone(&daemon);
        std::thread::Builder::new()
            .name("warm-up".into())
            .stack_size(STACK_BYTES)
            .spawn(move || warming.shared.warm_up())?;

        let reason = tokio::select! {
            name = stop_signal => name,
            () = daemon.stop_requested.notified() => "requested",
            reason = self.watch(&files) => reason,
        };

        drop(ready_file);
        supervisor::announce_stopping();
        lock.inspect(|lock| lock.announce(Role::Stopping));
        self.drain().await;
        tracing::info!(target: LIFE, %reason, "mcp:shutdown");
        Ok(())
    }

    fn accept_from(&mut self, bound: Bound) -> io::Result<()> {
        let settings = &self.daemon.shared.settings;
        let (gate, made_token) = Gate::of_listener(&bound.listener, settings);
        bound.log_ready();
        match made_token {
            Some(Ok(path)) => tracing::info!(target: LIFE, path = %path.display(), "mcp:token"),
            Some(Err(error)) => {
                tracing::warn!(reason = %"no_token", detail = %error, "mcp:warning")
            }
            None => {}
        }
        if !gate.loopback && settings.server.token.is_none() {
            let detail = "other machines can reach this listener, so without SNOD_TOKEN it serves only health checks and read-only schema methods";
            tracing::warn!(reason = %"no_token", %detail, "mcp:warning");
        }
        let listener = bound.listener.into_async()?;
        if bound.is_http {
            let http = Http::new(self.daemon.clone(), settings, gate, self.stopping.clone());
            let pages = status::pages(Arc::clone(&self.daemon));
            self.accepting
                .spawn(http.accept_from(listener, pages, self.writers.clone()));
        } else {
            self.accepting
                .spawn(Arc::clone(&self.streams).accept_from(listener, gate));
        }
        Ok(())
    }

    fn serve_stdio(&self, outlive_input: bool) -> io::Result<()> {
        tracing::info!(target: LIFE, mode = %"stdio", "mcp:ready");
        let daemon = Arc::clone(&self.daemon);
        let writing = self.writers.token();
        self.streams
            .serve_stdio(Gate::new(&daemon.shared.settings.server, true), move || {
                drop(writing);
                if !outlive_input {
                    daemon.stop_requested.notify_one();
                }
            })
    }

    /// Does the chores, and returns when an auto-started daemon has a reason to leave.
    async fn watch(&self, sockets: &[OwnedFile]) -> &'static str {
        let daemon = &self.daemon;
        let idle_limit = Duration::from_secs(daemon.shared.settings.server.idle_exit_sec);
        let mut quiet_ticks = 0u64;
        loop {
            tokio::time::sleep(TICK).await;
            let most_running = daemon.metrics.take_most_running();
            memory::adapt_to(most_running);
            quiet_ticks = if most_running == 0 {
                quiet_ticks + 1
            } else {
                0
            };
            // Again at growing intervals, since spare threads and background work end later.
            if quiet_ticks.is_power_of_two() {
                memory::give_back();
            }
            if !daemon.auto_started {
                continue;
            }
            if daemon.is_due_to_retire() {
                return "superseded";
            }
            if daemon.metrics.time_without_clients(daemon.started) >= idle_limit {
                return "idle";
            }
            // No shim could find this daemon, and none could start another while it holds the lock.
            if !sockets.iter().all(OwnedFile::is_in_place) {
                return "socket_removed";
            }
        }
    }

    async fn drain(&mut self) {
        self.accepting.shutdown().await;
        self.stopping.cancel();
        self.streams.stop_reading();
        wait_until(DRAIN_LIMIT, || {
            self.streams.is_empty() && self.writers.is_empty()
        })
        .await;
        self.streams.abort();
        wait_until(CANCEL_LIMIT, || self.daemon.metrics.running_calls() == 0).await;
    }
}

/// Someone waits for a file that the settings name. The default one is not worth failing for.
fn write_ready_file(settings: &Settings, holds_lock: bool) -> io::Result<Option<OwnedFile>> {
    if let Some(path) = ready::path(&settings.server) {
        return ready::write(&path).map(Some);
    }
    if !holds_lock || settings.server.ready_file == ReadyFile::Off {
        return Ok(None);
    }
    let warn = |error: &io::Error| {
        tracing::warn!(reason = %"no_ready_file", detail = %error, "mcp:warning");
    };
    Ok(ready::write(&settings.home.ready_file())
        .inspect_err(warn)
        .ok())
}

async fn wait_until(limit: Duration, done: impl Fn() -> bool) {
    let deadline = Instant::now() + limit;
    while !done() && Instant::now() < deadline {
        tokio::time::sleep(Duration::from_millis(2)).await;
    }
}
