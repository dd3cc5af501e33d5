//! Stops work that was cancelled, has passed its deadline or holds too much memory.
//!
//! A caller runs work under a [`Budget`]. The work calls [`checkpoint`] in whatever it repeats, and
//! passes no flag or error along: a checkpoint past the budget unwinds to the caller. So stopped
//! work has no result that could be mistaken for an answer, or cached. Code that may be stopped must
//! leave shared state sound, as it must for a panic.
//!
//! This crate knows nothing of what the work is. It sees memory only in a program whose allocator
//! is wrapped in [`Counted`].

mod allocator;
mod scope;
mod shared;

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicIsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, TryLockError};
use std::time::Duration;

pub use allocator::Counted;
pub use shared::SharedLimit;

/// Why work was stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exceeded {
    Cancelled,
    /// With the time that was allowed.
    Time(Duration),
    /// With the bytes that were allowed.
    Memory(usize),
}

impl Exceeded {
    /// Goes on stopping the work, from a caller that has caught it.
    pub fn resume(self) -> ! {
        resume_unwind(Box::new(self))
    }
}

/// What a piece of work may use. The default allows everything.
#[derive(Clone, Default)]
pub struct Budget {
    account: Option<Arc<Account>>,
    time: Option<Time>,
}

/// What all the threads of one piece of work share.
struct Account {
    cancel: Arc<AtomicBool>,
    max_bytes: usize,
    /// What they have allocated and not freed.
    held_bytes: AtomicIsize,
    shared: Option<Arc<SharedLimit>>,
}

impl Account {
    fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    fn held_bytes(&self) -> usize {
        self.held_bytes.load(Ordering::Relaxed).max(0) as usize
    }

    fn add(&self, growth: isize) {
        self.held_bytes.fetch_add(growth, Ordering::Relaxed);
        if let Some(shared) = &self.shared {
            shared.add(growth);
        }
    }

    fn must_wait(&self) -> bool {
        let shared = self.shared.as_ref();
        shared.is_some_and(|shared| !shared.lets_go_on(self.address(), self.held_bytes()))
    }

    fn end_turn(&self) {
        if let Some(shared) = &self.shared {
            shared.end_turn(self.address());
        }
    }
}

/// What the work leaves behind is in a cache, which has a bound of its own.
impl Drop for Account {
    fn drop(&mut self) {
        self.add(-self.held_bytes.load(Ordering::Relaxed));
        self.end_turn();
    }
}

#[derive(Clone, Copy)]
struct Time {
    allowed: Duration,
    left: Duration,
}

impl Budget {
    /// For work that stops once `cancel` is set, or once it has added `max_bytes` to the process.
    pub fn new(
        cancel: Arc<AtomicBool>,
        max_bytes: usize,
        shared: Option<Arc<SharedLimit>>,
    ) -> Budget {
        let account = Account {
            cancel,
            max_bytes,
            held_bytes: AtomicIsize::new(0),
            shared,
        };
        Budget {
            account: Some(Arc::new(account)),
            time: None,
        }
    }

    /// What is left of the budget that this thread works under, to be changed or given to another.
    pub fn current() -> Budget {
        scope::budget()
    }

    /// With this much time from the start of its run, in place of any other deadline.
    pub fn lasting(self, time: impl Into<Option<Duration>>) -> Budget {
        let time = time.into().map(|allowed| Time {
            allowed,
            left: allowed,
        });
        Budget { time, ..self }
    }

    /// Heeds the same cancellation, and has no limits.
    pub fn without_limits(self) -> Budget {
        let unlimited =
            |account: Arc<Account>| Budget::new(account.cancel.clone(), usize::MAX, None);
        self.account.map(unlimited).unwrap_or_default()
    }

    pub fn time_left(&self) -> Option<Duration> {
        self.time.map(|time| time.left)
    }

    /// Does `work` on this thread. A panic passes through.
    pub fn run<T>(self, work: impl FnOnce() -> T) -> Result<T, Exceeded> {
        let _entered = scope::enter(self);
        catch(work)
    }

    /// As [`Budget::run`], but being stopped stops the caller too.
    pub fn enforce<T>(self, work: impl FnOnce() -> T) -> T {
        let _entered = scope::enter(self);
        work()
    }
}

/// Stops the work if it is past its budget. It nearly always only counts down, so call it freely.
#[inline]
pub fn checkpoint() {
    if allocator::is_review_due() {
        scope::review();
    }
}

/// A [`checkpoint`] that always looks, for a loop whose turns may each take milliseconds.
pub fn check_now() {
    scope::review();
}

/// Does `work` under the current budget, and says if it was stopped. A panic passes through.
pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Exceeded> {
    let checked = || {
        check_now();
        work()
    };
    catch_unwind(AssertUnwindSafe(checked)).map_err(|payload| match payload.downcast() {
        Ok(exceeded) => *exceeded,
        Err(panic) => resume_unwind(panic),
    })
}

/// Catches a panic in `work`. Being stopped is no panic, and passes through.
pub fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, Box<dyn Any + Send>> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Err(payload) if payload.is::<Exceeded>() => resume_unwind(payload),
        outcome => outcome,
    }
}

/// Does what is not this work's own, such as loading what all callers share or waiting for a turn.
/// It is never stopped, and its time and memory are not counted.
pub fn exempt<T>(work: impl FnOnce() -> T) -> T {
    let _paused = scope::pause();
    Budget::default().enforce(work)
}

/// Waits for a lock that others may hold for long, and can be stopped meanwhile. The state must be
/// sound even if its last holder unwound.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    const LONGEST_PAUSE: Duration = Duration::from_millis(2);
    let mut pause = Duration::from_micros(20);
    loop {
        match mutex.try_lock() {
            Ok(guard) => return guard,
            Err(TryLockError::Poisoned(poisoned)) => return poisoned.into_inner(),
            Err(TryLockError::WouldBlock) => check_now(),
        }
        // The holder may be waiting for it.
        scope::end_turn();
        std::thread::sleep(pause);
        pause = LONGEST_PAUSE.min(2 * pause);
    }
}
