//! The time and memory that one pass over an asset may use.

use std::cell::Cell;
use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};

const STEPS_BETWEEN_LOOKS: u32 = 16;

/// The processor's clock costs a system call, so a pass shorter than this never reads it.
const UNMETERED: Duration = Duration::from_millis(5);

const MAX_ERROR_BYTES: usize = 32 << 20;

/// About what the validator allocates for an error, besides its path and value.
const BYTES_PER_ERROR: usize = 400;

/// It counts processor time, so that a busy machine does not change an answer.
pub struct Meter {
    allowance: Duration,
    started: Instant,
    processor_start: Cell<Option<Duration>>,
    steps: Cell<u32>,
    error_bytes: Cell<usize>,
    spent: Cell<bool>,
}

impl Meter {
    pub fn new(allowance: Duration) -> Self {
        Self {
            allowance,
            started: Instant::now(),
            processor_start: Cell::new(None),
            steps: Cell::new(0),
            error_bytes: Cell::new(0),
            spent: Cell::new(false),
        }
    }

    pub fn is_spent(&self) -> bool {
        self.spent.get()
    }

    pub fn time_used(&self) -> Duration {
        let start = self.processor_start.get();
        start.map_or(Duration::ZERO, |start| processor_time() - start)
    }

    /// Counts one step, and says whether the pass may go on.
    #[inline]
    pub fn step(&self) -> bool {
        let steps = self.steps.get().wrapping_add(1);
        self.steps.set(steps);
        if steps.is_multiple_of(STEPS_BETWEEN_LOOKS) {
            self.look_at_the_clock();
        }
        !self.is_spent()
    }

    fn look_at_the_clock(&self) {
        let elapsed = self.started.elapsed();
        if self.processor_start.get().is_none() {
            self.processor_start
                .set((elapsed > UNMETERED).then(processor_time));
        } else if elapsed > self.allowance && !self.is_spent() {
            self.spent.set(self.time_used() > self.allowance);
        }
    }

    /// Counts an error that holds `bytes` of the asset.
    pub fn count_error(&self, bytes: usize) {
        let total = self.error_bytes.get() + BYTES_PER_ERROR + bytes;
        self.error_bytes.set(total);
        self.spent.set(self.is_spent() || total > MAX_ERROR_BYTES);
        self.step();
    }
}

fn processor_time() -> Duration {
    Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default()
}
