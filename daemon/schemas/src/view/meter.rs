//! The time and memory that one pass over an asset may use.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::{Duration, Instant};

use sno_platform::process::thread_cpu_time;

use crate::compile::Patterns;

const STEPS_BETWEEN_LOOKS: u32 = 32;

/// A linear pattern is matched against a text this short as quickly as any other step is taken.
const SHORT_TEXT_BYTES: usize = 64;

/// The steps in which a pass must end once the meter is spent. Each may make an error.
const STEPS_TO_WIND_DOWN: u32 = 100_000;

/// The processor's clock costs a system call, so a pass shorter than this never reads it.
const UNMETERED: Duration = Duration::from_millis(5);

const MAX_ERROR_BYTES: usize = 32 << 20;

/// About what the validator allocates for an error, besides its path and value.
const BYTES_PER_ERROR: usize = 400;

/// It counts processor time, so that a busy machine does not change an answer.
pub struct Meter {
    allowance: Duration,
    patterns: Patterns,
    longest_text: usize,
    met_long_text: Cell<bool>,
    started: Instant,
    processor_start: Cell<Option<Duration>>,
    steps: Cell<u32>,
    late_steps: Cell<u32>,
    error_bytes: Cell<usize>,
    spent: Cell<bool>,
}

/// What an abandoned pass unwinds with.
struct Abandoned;

impl Meter {
    /// The pass is abandoned at a string or a key of more than `longest_text` bytes.
    pub fn new(allowance: Duration, patterns: Patterns, longest_text: usize) -> Self {
        Self {
            allowance,
            patterns,
            longest_text,
            met_long_text: Cell::new(false),
            started: Instant::now(),
            processor_start: Cell::new(None),
            steps: Cell::new(0),
            late_steps: Cell::new(0),
            error_bytes: Cell::new(0),
            spent: Cell::new(false),
        }
    }

    /// Gives `None` if the pass had to be abandoned. The validator keeps nothing between passes.
    pub fn supervise<T>(pass: impl FnOnce() -> T) -> Option<T> {
        match catch_unwind(AssertUnwindSafe(pass)) {
            Ok(result) => Some(result),
            Err(cause) if cause.is::<Abandoned>() => None,
            Err(panic) => resume_unwind(panic),
        }
    }

    pub fn is_spent(&self) -> bool {
        self.spent.get()
    }

    pub fn met_long_text(&self) -> bool {
        self.met_long_text.get()
    }

    pub fn backtracks(&self) -> bool {
        self.patterns == Patterns::Backtracking
    }

    /// Comes before the validator sees a text, which it may match against a pattern.
    #[inline]
    pub fn admit_text(&self, bytes: usize) {
        if bytes > self.longest_text {
            self.met_long_text.set(true);
            self.spent.set(true);
            resume_unwind(Box::new(Abandoned));
        }
        if self.backtracks() || self.patterns == Patterns::Linear && bytes > SHORT_TEXT_BYTES {
            self.review();
        }
    }

    pub fn time_used(&self) -> Duration {
        let start = self.processor_start.get();
        start.map_or(Duration::ZERO, |start| thread_cpu_time() - start)
    }

    /// Counts one step, and says whether the pass may go on.
    #[inline]
    pub fn step(&self) -> bool {
        let steps = self.steps.get().wrapping_add(1);
        self.steps.set(steps);
        if steps.is_multiple_of(STEPS_BETWEEN_LOOKS) {
            self.review();
        }
        !self.is_spent()
    }

    fn review(&self) {
        sno_budget::check_now();
        if self.is_spent() {
            self.late_steps.update(|steps| steps + STEPS_BETWEEN_LOOKS);
            if self.late_steps.get() > STEPS_TO_WIND_DOWN {
                resume_unwind(Box::new(Abandoned));
            }
            return;
        }
        let elapsed = self.started.elapsed();
        if self.processor_start.get().is_none() {
            self.processor_start
                .set((elapsed > UNMETERED).then(thread_cpu_time));
        } else if elapsed > self.allowance {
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
