//! Checks, builds, runs and tests programs: the one implementation behind the daemon's tools and `sno`.
//!
//! It joins the compiler to the engines, and owns what they must not: files, caches and worker
//! processes. Every call blocks, and needs a thread with a stack of [`sno_syntax::STACK_BYTES`].
//! Each can be stopped by a [`Budget`], and caches nothing of what was stopped.
//! This crate knows nothing of MCP, connections or async runtimes.

mod artifact_store;
mod build;
mod cache;
mod check;
mod code_store;
mod explain;
mod front_end;
mod hints;
mod loader;
mod output;
mod probe;
mod repair_loop;
mod run;
mod stack;
pub mod testing;
mod trial_run;
mod wording;
mod worker;

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use sno_budget::{Budget, SharedLimit};
use sno_config::{Capability, Settings};
use sno_lower::Lowering;
use sno_platform::cores;
use sno_syntax::Report;

pub use artifact_store::Stored;
pub use build::{Artifact, BuildError, Emit, Target};
pub use cache::CacheStats;
pub use check::{Fixes, Program, Subject, Workspace};
pub use explain::stopped_report;
pub use front_end::FrontEnd;
pub use hints::failure_code;
pub use loader::{FileLoader, MAX_FILE_BYTES, Reach};
pub use output::{Output, bounded, end_of_streamed_line, on_a_new_line, shorten, shorten_to_end};
pub use probe::Probe;
pub use repair_loop::{RepairLoop, Tried};
pub use run::{Run, RunResult, Tier, Watch};
pub use sno_exec::{Access, Input, Job, Limits, PathError, PathProblem, Root, Scalar};
pub use sno_files::Closed;
pub use sno_native::Target as NativeTarget;
pub use sno_types::{Mode, Options};
pub use worker::{Answer, serve_worker};

use cache::Cache;
use code_store::CodeStore;
use sno_exec::{Grant, Sandbox};
use worker::Pool;

const MIB: usize = 1 << 20;
/// What one call may hold in this process. The promise is 256 MiB: the rest is for what a stage
/// takes between two checkpoints, and for freed memory that the allocator has yet to give back.
const CALL_BYTES: usize = 192 * MIB;

/// Everything that is kept warm. One serves all the clients of a process.
pub struct Toolchain {
    settings: Settings,
    front_end: Arc<FrontEnd>,
    artifacts: Cache<build::ArtifactKey, Artifact>,
    machine_code: CodeStore,
    stored: artifact_store::ArtifactStore,
    lowering: Arc<OnceLock<Lowering>>,
    all_calls: OnceLock<Arc<SharedLimit>>,
    /// Without workers, machine code runs in this process.
    workers: Option<Pool>,
}

impl Toolchain {
    /// Runs machine code in workers: this executable, started with the argument `worker`, which
    /// must then call [`serve_worker`]. Nothing is started or opened until it is needed.
    pub fn new(settings: &Settings) -> Toolchain {
        Toolchain {
            workers: Some(Pool::new(&settings.limits)),
            ..Toolchain::in_process(settings)
        }
    }

    /// Runs machine code in this process, where no deadline or cancellation can stop it.
    pub fn in_process(settings: &Settings) -> Toolchain {
        let quarter = settings.limits.cache_bytes() / 4;
        Toolchain {
            settings: settings.clone(),
            front_end: FrontEnd::new(settings),
            artifacts: Cache::new("compiled modules", quarter),
            machine_code: CodeStore::new(settings.home.clone(), quarter),
            stored: Default::default(),
            lowering: Arc::default(),
            all_calls: OnceLock::new(),
            workers: None,
        }
    }

    /// Does the work that would otherwise slow the first calls.
    pub fn warm_up(&self) {
        sno_types::library_names();
        self.lowering.get_or_init(Lowering::warm);
    }

    pub fn front_end(&self) -> &Arc<FrontEnd> {
        &self.front_end
    }

    /// Frees what has left the caches, which otherwise the next call waits for.
    pub fn tidy(&self) {
        self.front_end.tidy();
        self.artifacts.tidy();
        self.machine_code.tidy();
    }

    pub fn cache_stats(&self) -> [CacheStats; 3] {
        [
            self.front_end.stats(),
            self.artifacts.stats(),
            self.machine_code.stats(),
        ]
    }

    /// The memory and the default time of one call, which `cancel` stops too.
    pub fn budget(&self, cancel: Arc<AtomicBool>) -> Budget {
        // The workers may have half of the memory, and the caches need some too.
        let eighth = || Arc::new(SharedLimit::new(sno_platform::memory::limit_bytes() / 8));
        let all_calls = self.all_calls.get_or_init(eighth).clone();
        Budget::new(cancel, CALL_BYTES, Some(all_calls)).lasting(self.default_timeout())
    }

    pub fn default_timeout(&self) -> Duration {
        self.settings.limits.timeout(None)
    }

    pub fn file_policy(&self) -> sno_files::Policy {
        self.settings.file_policy()
    }

    /// The root, without the files that the settings keep closed.
    pub fn guard(&self, root: Root) -> Root {
        root.guarded(self.settings.file_policy())
    }

    /// The same for the user who chose the root, whose project may depend on packages beside it.
    pub fn guard_own(&self, root: Root) -> Root {
        root.guarded(self.settings.file_policy().lending_siblings())
    }

    /// A job under the configured limits and sandbox. `timeout` replaces the default deadline.
    pub fn sandboxed_job(&self, root: Option<Root>, timeout: Option<Duration>) -> Job {
        let limits = &self.settings.limits;
        let allowed = self.settings.sandbox.allow.iter();
        let grants = allowed.map(|capability| match capability {
            Capability::Write => Grant::Write,
            Capability::Network => Grant::Network,
            Capability::Process => Grant::Process,
            Capability::Gpio => Grant::Gpio,
        });
        let room = (self.workers.as_ref()).map_or(usize::MAX, Pool::room_for_a_program);
        Job {
            limits: Limits {
                time: Some(timeout.unwrap_or(limits.timeout(None))),
                memory_bytes: limits.memory_bytes().min(room),
                stack_bytes: limits
                    .stack_mib
                    .saturating_mul(MIB)
                    .clamp(MIB, room.min(64 << 30)),
                output_bytes: limits.output_bytes(),
                descriptors: limits.descriptors,
                read_bytes: limits.read_mib.saturating_mul(MIB).min(1 << 30),
                written_bytes: limits.written_mib.saturating_mul(MIB),
            },
            access: Access::Sandboxed(Sandbox {
                root,
                grants: grants.collect(),
            }),
            ..Job::default()
        }
    }
}

/// A refused path, as a tool's error.
pub fn path_report(error: &PathError) -> Report {
    Report::error(error.code(), error.to_string(), error.hint())
}

/// Locks state that is sound even if a thread panicked while holding it.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex
        .lock()
        .unwrap_or_else(std::sync::PoisonError::into_inner)
}
