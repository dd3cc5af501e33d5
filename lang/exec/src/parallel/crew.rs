//! The threads of the helpers, and the queue from which they take batches.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use sno_platform::diversion;
use sno_platform::memory::huge_pages;
use wasmtime::Module;

use super::context::Context;
use super::helper::{Code, Helper};
use super::ledger::Ledger;
use super::packet::Packet;
use crate::host::lock;
use crate::machine::HOST_STACK_BYTES;

/// The main instance is woken after a batch that took this long. Shorter ones wait for its next look.
const LONG_BATCH: Duration = Duration::from_millis(1);
const GLANCE: Duration = Duration::from_millis(4);
const TIME_TO_STOP: Duration = Duration::from_micros(500);
const MIN_STACK_BYTES: usize = 4 << 20;

/// Some consecutive elements.
pub(super) struct Batch {
    pub context: Arc<Context>,
    pub elements: Packet,
    pub count: usize,
}

pub(super) struct Results {
    pub packet: Packet,
    /// How long the function took over them.
    pub work: Duration,
}

/// A batch, and what a helper made of it. `None` there means that the main instance must run it.
pub(super) struct Ticket {
    pub count: usize,
    outcome: Mutex<Option<Option<Results>>>,
}

/// What the main instance finds of the batch that it needs next.
pub(super) enum Progress {
    /// No helper had started it, so it has left the queue.
    Reclaimed,
    Running,
    Done(Results),
    Failed,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Activity {
    Idle,
    /// It keeps an instance for further batches.
    Holding,
    Running,
}

/// The queue holds the batches of one `pmap` at a time, in the order of its list.
struct Board {
    queue: VecDeque<(Arc<Batch>, Arc<Ticket>)>,
    queued_bytes: usize,
    /// Of each thread.
    activities: Vec<Activity>,
    /// While it does, it takes one of the cores.
    main_is_working: bool,
    /// A `pmap` that ends before this has cost no instance.
    not_before: Instant,
    /// The time that helpers have worked since the main instance last asked.
    work: Duration,
    /// Whether a batch has failed. Those after it are not started, as `map` may never get there.
    has_failed: bool,
    is_over: bool,
}

struct Shared {
    board: Mutex<Board>,
    for_helpers: Condvar,
    for_main: Condvar,
    ledger: Arc<Ledger>,
    module: Module,
    stack_bytes: usize,
    /// Made by the first helper that needs it.
    code: OnceLock<Option<Code>>,
}

/// One thread for each core. They last as long as the run.
pub(super) struct Crew {
    shared: Arc<Shared>,
    threads: Vec<JoinHandle<()>>,
}

impl Crew {
    /// The helpers share half as much stack as the main instance has, which runs what needs more.
    pub fn new(module: &Module, ledger: &Arc<Ledger>, cores: usize, stack_bytes: usize) -> Crew {
        let board = Board {
            queue: VecDeque::new(),
            queued_bytes: 0,
            activities: vec![Activity::Idle; cores],
            main_is_working: true,
            not_before: Instant::now(),
            work: Duration::ZERO,
            has_failed: false,
            is_over: false,
        };
        let shared = Arc::new(Shared {
            board: Mutex::new(board),
            for_helpers: Condvar::new(),
            for_main: Condvar::new(),
            ledger: ledger.clone(),
            module: module.clone(),
            stack_bytes: (stack_bytes / (2 * cores)).max(MIN_STACK_BYTES.min(stack_bytes)),
            code: OnceLock::new(),
        });
        let start = |number| {
            let shared = shared.clone();
            let thread = std::thread::Builder::new().name("pmap".to_owned());
            let thread = thread.stack_size(shared.stack_bytes + HOST_STACK_BYTES);
            thread.spawn(move || shared.serve(number)).ok()
        };
        let threads = (0..cores).map_while(start).collect();
        Crew { shared, threads }
    }

    pub fn size(&self) -> usize {
        self.threads.len()
    }

    pub fn is_idle(&self) -> bool {
        let board = lock(&self.shared.board);
        board.queue.is_empty() && board.running() == 0 && !board.has_failed
    }

    /// The number of batches that wait for a helper, and their bytes.
    pub fn backlog(&self) -> (usize, usize) {
        let board = lock(&self.shared.board);
        (board.queue.len(), board.queued_bytes)
    }

    /// No helper starts on what is added until then.
    pub fn hold_for(&self, delay: Duration) {
        lock(&self.shared.board).not_before = Instant::now() + delay;
    }

    pub fn add(&self, batch: Batch) -> Arc<Ticket> {
        let ticket = Arc::new(Ticket {
            count: batch.count,
            outcome: Mutex::new(None),
        });
        let mut board = lock(&self.shared.board);
        board.queued_bytes += batch.elements.size();
        board.queue.push_back((batch.into(), ticket.clone()));
        if board.queue.len() == 1 {
            self.shared.for_helpers.notify_one();
        }
        ticket
    }

    pub fn take_work_done(&self) -> Duration {
        std::mem::take(&mut lock(&self.shared.board).work)
    }

    /// For the oldest ticket. It waits a moment if the batch is running.
    pub fn progress(&self, ticket: &Arc<Ticket>) -> Progress {
        let mut board = lock(&self.shared.board);
        match lock(&ticket.outcome).take() {
            Some(Some(results)) => return Progress::Done(results),
            Some(None) => return Progress::Failed,
            None => {}
        }
        let first = board.queue.front();
        if first.is_some_and(|(_, first)| Arc::ptr_eq(first, ticket)) {
            board.pop();
            return Progress::Reclaimed;
        }
        if std::mem::replace(&mut board.main_is_working, false) {
            self.shared.for_helpers.notify_one();
        }
        drop(wait(&self.shared.for_main, board, GLANCE));
        Progress::Running
    }

    pub fn note_main_is_working(&self) {
        lock(&self.shared.board).main_is_working = true;
    }

    /// Drops the batches that wait, and stops those that run.
    pub fn stop(&self) {
        self.stop_until(|activity| activity != Activity::Running);
    }

    /// The same, once every context is withdrawn. It returns when the helpers' memory is free.
    pub fn vacate(&self) {
        self.stop_until(|activity| activity == Activity::Idle);
    }

    fn stop_until(&self, is_enough: impl Fn(Activity) -> bool) {
        let mut board = lock(&self.shared.board);
        while board.pop().is_some() {}
        board.main_is_working = true;
        if board.activities.iter().any(|it| *it != Activity::Idle) {
            self.shared.for_helpers.notify_all();
        }
        while !board.activities.iter().copied().all(&is_enough) {
            for (thread, activity) in self.threads.iter().zip(&board.activities) {
                if *activity == Activity::Running {
                    diversion::divert(thread);
                }
            }
            board = wait(&self.shared.for_main, board, TIME_TO_STOP);
        }
        board.work = Duration::ZERO;
        board.has_failed = false;
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        self.stop();
        lock(&self.shared.board).is_over = true;
        self.shared.for_helpers.notify_all();
        for thread in self.threads.drain(..) {
            thread.join().ok();
        }
    }
}

impl Board {
    fn running(&self) -> usize {
        let activities = self.activities.iter();
        activities.filter(|it| **it == Activity::Running).count()
    }

    fn can_start_batch(&self) -> bool {
        let busy_cores = self.running() + usize::from(self.main_is_working);
        !self.queue.is_empty() && !self.has_failed && busy_cores < self.activities.len()
    }

    fn pop(&mut self) -> Option<(Arc<Batch>, Arc<Ticket>)> {
        let first = self.queue.pop_front()?;
        self.queued_bytes -= first.0.elements.size();
        Some(first)
    }
}

impl Shared {
    fn serve(&self, number: usize) {
        huge_pages::for_stack(self.stack_bytes);
        let mut helper: Option<Helper> = None;
        let mut board = lock(&self.board);
        while !board.is_over {
            let is_stale = |helper: &Helper| helper.context.is_withdrawn.load(SeqCst);
            if helper.as_ref().is_some_and(is_stale) {
                drop(board);
                helper = None;
                board = lock(&self.board);
                board.activities[number] = Activity::Idle;
                self.for_main.notify_one();
                continue;
            }
            let delay = board.not_before.saturating_duration_since(Instant::now());
            if !delay.is_zero() {
                board = wait(&self.for_helpers, board, delay);
                continue;
            }
            if !board.can_start_batch() {
                board = (self.for_helpers.wait(board)).unwrap_or_else(PoisonError::into_inner);
                continue;
            }
            let (batch, ticket) = board.pop().expect("the queue is not empty");
            board.activities[number] = Activity::Running;
            if board.can_start_batch() {
                self.for_helpers.notify_one();
            }
            drop(board);
            let results = self.run(&mut helper, batch);
            board = lock(&self.board);
            self.finish(&mut board, number, &ticket, results);
        }
    }

    fn run(&self, helper: &mut Option<Helper>, batch: Arc<Batch>) -> Option<Results> {
        let load = || Code::of(&self.module, self.stack_bytes).ok();
        let mut earlier = helper.take();
        earlier.take_if(|earlier| !Arc::ptr_eq(&earlier.context, &batch.context));
        let work = || {
            let code = self.code.get_or_init(load).as_ref()?;
            code.stoppable(|| {
                let start = || Helper::new(code, &batch.context, &self.ledger).ok();
                let mut current = earlier.or_else(start)?;
                let results = current.run(&batch).ok()?;
                *helper = Some(current);
                Some(results)
            })
        };
        catch_unwind(AssertUnwindSafe(work)).ok().flatten()
    }

    fn finish(&self, board: &mut Board, number: usize, ticket: &Ticket, results: Option<Results>) {
        let mut is_news = true;
        if let Some(Results { work, .. }) = &results {
            board.activities[number] = Activity::Holding;
            board.work += *work;
            is_news = *work >= LONG_BATCH || board.queue.is_empty();
        } else {
            board.activities[number] = Activity::Idle;
            board.has_failed = true;
        }
        *lock(&ticket.outcome) = Some(results);
        if is_news {
            self.for_main.notify_one();
        }
    }
}

fn wait<'a>(
    signal: &Condvar,
    board: MutexGuard<'a, Board>,
    longest: Duration,
) -> MutexGuard<'a, Board> {
    let waited = signal.wait_timeout(board, longest);
    waited.unwrap_or_else(PoisonError::into_inner).0
}
