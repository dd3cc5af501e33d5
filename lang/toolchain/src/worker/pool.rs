//! Lending workers to clients, within one budget of memory.

use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use sno_budget::Budget;
use sno_exec::{Access, Ending, Job, Stop};
use sno_platform::memory;

use super::ledger::{Eviction, LeaseId, Ledger, WORKER_BYTES};
use super::process::{GLANCE, Halt, Worker};
use super::{Finish, Inbox, Request, ToWorker};
use crate::output::Sink;
use crate::{MIB, Output, Watch, cores, lock};

/// More workers than cores, so that a few endless loops keep nobody else waiting.
const MIN_WORKERS: usize = 16;
const MAX_IDLE_WORKERS: usize = 4;
const MAX_IDLE_BYTES: usize = 256 * MIB;
const MIN_BUDGET_BYTES: usize = 128 * MIB;
/// What a task that runs no program reserves, once it has to.
const ERRAND_BYTES: usize = 512 * MIB;
/// How often a task is started, if it can start again after an eviction.
const MAX_ATTEMPTS: usize = 3;

pub(crate) struct Pool {
    /// For the busy workers together. The idle ones have the rest of the budget.
    busy_bytes: usize,
    idle_bytes: usize,
    ledger: Mutex<Ledger>,
    freed: Condvar,
    /// Each with the memory that it holds.
    idle: Mutex<Vec<(Worker, usize)>>,
}

/// One task, and what the pool must know of it.
struct Task<'a> {
    message: &'a ToWorker,
    time: Option<Duration>,
    /// The most memory that it should need. `None` keeps it outside the budget.
    peak_bytes: Option<usize>,
    /// Whether it could start again, with nobody the wiser.
    is_repeatable: bool,
    watch: &'a dyn Watch,
}

impl Task<'_> {
    /// A program is first asked where it is.
    fn at_limit(&self, stop: Stop, worker: &Worker, inbox: &mut Inbox) -> Result<Finish, Stop> {
        if !matches!(self.message, ToWorker::Run(_)) {
            return Err(stop);
        }
        let stacks = sno_budget::exempt(|| worker.sample(inbox));
        Ok(Finish::Ran(Ending {
            stacks: stacks.unwrap_or_default(),
            ..stop.into()
        }))
    }
}

/// A lease, which ends when this is dropped.
struct Slot<'a> {
    pool: &'a Pool,
    id: LeaseId,
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        lock(&self.pool.ledger).release(self.id);
        self.pool.freed.notify_all();
    }
}

/// The default for all workers together: a quarter of the machine, or `one_run` if that is more,
/// and never over half of what the machine or the container has.
fn default_budget(one_run: usize) -> usize {
    let wanted = one_run.max(memory::machine_bytes() / 4);
    wanted.min(memory::limit_bytes() / 2)
}

impl Pool {
    pub fn new(limits: &sno_config::Limits) -> Pool {
        let one_run = (limits.memory_mib.saturating_add(limits.stack_mib))
            .saturating_mul(MIB)
            .saturating_add(2 * WORKER_BYTES + MAX_IDLE_BYTES);
        let budget = match limits.workers_mib {
            Some(mib) => mib.saturating_mul(MIB),
            None => default_budget(one_run),
        };
        // The upper end only keeps sums of it from overflowing.
        let budget = budget.clamp(MIN_BUDGET_BYTES, usize::MAX >> 16);
        let idle_bytes = MAX_IDLE_BYTES.min(budget / 8);
        let max_busy = (limits.workers).unwrap_or_else(|| MIN_WORKERS.max(2 * cores()));
        Pool {
            busy_bytes: budget - idle_bytes,
            idle_bytes,
            ledger: Mutex::new(Ledger::new(max_busy.max(1), budget - idle_bytes)),
            freed: Condvar::new(),
            idle: Mutex::default(),
        }
    }

    /// The most memory, or stack, that a program can have with the other workers gone.
    pub fn room_for_a_program(&self) -> usize {
        (self.busy_bytes - 2 * WORKER_BYTES) / MIB * MIB
    }

    /// Waits for a free worker and runs the program in it. Waiting takes none of its time.
    pub fn run(
        &self,
        request: Request,
        sink: &mut Sink,
        keep: &mut dyn FnMut(Vec<u8>),
        watch: &dyn Watch,
    ) -> Ending {
        let Job { limits, access, .. } = &request.job;
        let limits = *limits;
        let (peak_bytes, leaves_no_trace) = match access {
            Access::Full => (None, false),
            Access::Sandboxed(sandbox) => {
                let own = limits.memory_bytes.saturating_add(limits.stack_bytes);
                (Some(own), sandbox.grants.is_empty())
            }
        };
        let task = Task {
            time: limits.time,
            peak_bytes,
            is_repeatable: leaves_no_trace && matches!(sink, Sink::Kept(_)),
            message: &ToWorker::Run(Box::new(request)),
            watch,
        };
        match self.perform(&task, sink, keep) {
            Ok(Finish::Ran(ending)) => ending,
            Ok(Finish::Answered(_)) => unreachable!("a run gives an ending"),
            Err(stop) => stop.into(),
        }
    }

    /// Has a worker work out an answer, within the time that the caller has left.
    pub(super) fn ask(&self, message: &ToWorker, watch: &dyn Watch) -> Result<Vec<u8>, Stop> {
        let task = Task {
            message,
            time: None,
            peak_bytes: Some(ERRAND_BYTES),
            is_repeatable: true,
            watch,
        };
        match self.perform(&task, &mut Sink::new(Output::Kept), &mut drop)? {
            Finish::Answered(answer) => Ok(answer.bytes),
            Finish::Ran(_) => unreachable!("a question gives an answer"),
        }
    }

    fn perform(
        &self,
        task: &Task,
        sink: &mut Sink,
        keep: &mut dyn FnMut(Vec<u8>),
    ) -> Result<Finish, Stop> {
        let limits = [task.time, Budget::current().time_left()];
        let mut clock = Clock {
            started: Instant::now(),
            limit: limits.into_iter().flatten().min(),
            seconds_told: 0,
            watch: task.watch,
        };
        for attempt in 1..=MAX_ATTEMPTS {
            let reserved = match task.peak_bytes {
                Some(bytes) if attempt > 1 || !memory::IS_MEASURED => bytes,
                _ => 0,
            };
            let waiting_since = Instant::now();
            let slot = sno_budget::exempt(|| self.wait_for_slot(reserved, task.watch))?;
            clock.started += waiting_since.elapsed();

            let worker = self.take_idle().map_or_else(Worker::start, Ok);
            let worker = worker
                .map_err(|error| Stop::WorkerKilled(format!("cannot start a worker: {error}")))?;
            let mut measured = Instant::now();
            let mut glance = |worker: &Worker| {
                clock.glance()?;
                if task.peak_bytes.is_none() || measured.elapsed() < GLANCE / 2 {
                    return Ok(());
                }
                measured = Instant::now();
                let used = worker.resident_bytes();
                let eviction = lock(&self.ledger).record(slot.id, used);
                eviction.map_or(Ok(()), |why| Err(Halt::Evicted(why)))
            };
            let mut inbox = Inbox::default();
            match worker.perform(task.message, sink, keep, &mut glance, &mut inbox) {
                Ok(finish) => {
                    if finish.leaves_worker_fit() {
                        self.put_idle(worker);
                    }
                    return Ok(finish);
                }
                Err(Halt::Stopped(Stop::Timeout)) => {
                    return task.at_limit(Stop::Timeout, &worker, &mut inbox);
                }
                Err(Halt::Stopped(stop)) => return Err(stop),
                Err(Halt::Lost(error)) => return Err(worker.cause_of_loss(&error)),
                Err(Halt::Evicted(Eviction::TooLarge)) => {
                    let stop = Stop::WorkerMemoryLimit(self.busy_bytes / MIB * MIB);
                    return task.at_limit(stop, &worker, &mut inbox);
                }
                Err(Halt::Evicted(Eviction::Crowded)) if task.is_repeatable => {
                    // The next attempt prints it all again.
                    sink.clone().finish().ok();
                }
                Err(Halt::Evicted(Eviction::Crowded)) => break,
            }
        }
        Err(Stop::WorkerKilled(format!(
            "its worker process was killed, because this client had more than its share of the \
             {} MiB that all workers may use",
            self.busy_bytes / MIB
        )))
    }

    fn wait_for_slot(&self, reserved: usize, watch: &dyn Watch) -> Result<Slot<'_>, Stop> {
        let mut ledger = lock(&self.ledger);
        while !watch.is_cancelled() {
            if let Some(id) = ledger.admit(watch.client(), reserved) {
                return Ok(Slot { pool: self, id });
            }
            let waited = self.freed.wait_timeout(ledger, GLANCE);
            ledger = waited.unwrap_or_else(PoisonError::into_inner).0;
        }
        Err(Stop::Cancelled)
    }

    fn take_idle(&self) -> Option<Worker> {
        let idle = std::iter::from_fn(|| lock(&self.idle).pop());
        idle.map(|(worker, _)| worker).find(Worker::is_alive)
    }

    fn put_idle(&self, worker: Worker) {
        let bytes = worker.resident_bytes();
        let mut idle = lock(&self.idle);
        let others: usize = idle.iter().map(|(_, bytes)| bytes).sum();
        if idle.len() < MAX_IDLE_WORKERS && others + bytes <= self.idle_bytes {
            idle.push((worker, bytes));
        }
    }
}

struct Clock<'a> {
    started: Instant,
    limit: Option<Duration>,
    seconds_told: u64,
    watch: &'a dyn Watch,
}

impl Clock<'_> {
    fn glance(&mut self) -> Result<(), Halt> {
        let elapsed = self.started.elapsed();
        if self.watch.is_cancelled() {
            return Err(Halt::Stopped(Stop::Cancelled));
        }
        if self.limit.is_some_and(|limit| elapsed >= limit) {
            return Err(Halt::Stopped(Stop::Timeout));
        }
        if elapsed.as_secs() > self.seconds_told {
            self.seconds_told = elapsed.as_secs();
            self.watch.still_running(elapsed);
        }
        Ok(())
    }
}
