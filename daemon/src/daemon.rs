//! The one object that every connection shares.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use sno_config::{Root, Settings};
use sno_transports::VERSION;
use sno_transports::control::EditorConnection;
use sno_transports::service::{Handler, Service, Transport};
use tokio::sync::Notify;

use crate::Shared;
use crate::handler::Connected;
use crate::registry::Registry;
use crate::status::Metrics;
use crate::traffic::TrafficLog;

pub struct Daemon {
    pub shared: Shared,
    pub registry: Registry,
    pub metrics: Metrics,
    pub traffic: TrafficLog,
    /// The root of clients that do not bring their own.
    pub root: Option<Root>,
    pub auto_started: bool,
    pub started: Instant,
    /// Where it listens, in words.
    pub listeners: Vec<String>,
    pub stop_requested: Notify,
    superseded: AtomicBool,
}

impl Daemon {
    pub fn new(
        settings: Settings,
        root: Option<Root>,
        auto_started: bool,
        listeners: Vec<String>,
    ) -> Self {
        Self {
            traffic: TrafficLog::new(&settings),
            registry: Registry::new(&settings.sandbox),
            shared: Shared::new(settings),
            metrics: Metrics::default(),
            root,
            auto_started,
            started: Instant::now(),
            listeners,
            stop_requested: Notify::new(),
            superseded: AtomicBool::new(false),
        }
    }

    /// Takes note of a shim's version, and returns true if this daemon is stopping to make way for
    /// it. While calls are running it serves that shim too, and stops when they have ended.
    pub fn make_way_for(&self, version: &str) -> bool {
        let is_newer = matches!(
            (semver::Version::parse(version), semver::Version::parse(VERSION)),
            (Ok(theirs), Ok(ours)) if theirs > ours
        );
        if !(self.auto_started && is_newer) {
            return false;
        }
        self.superseded.store(true, Ordering::Relaxed);
        let now = self.is_due_to_retire();
        if now {
            self.stop_requested.notify_one();
        }
        now
    }

    pub fn is_due_to_retire(&self) -> bool {
        self.superseded.load(Ordering::Relaxed) && self.metrics.running_calls() == 0
    }
}

impl Service for Daemon {
    fn open(self: Arc<Self>, transport: Transport, local: bool) -> Box<dyn Handler> {
        Box::new(Connected::new(self, transport, local))
    }

    fn serve_editor(self: Arc<Self>, connection: EditorConnection) {
        crate::lsp::serve_editor(self, connection);
    }

    fn tidy(&self) {
        self.shared.toolchain.tidy();
    }
}
