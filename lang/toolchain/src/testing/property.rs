//! Trying a property on drawn inputs, and shrinking those that fail it.
//!
//! A run records the choices that built its inputs. Shrinking replays fewer and smaller choices,
//! so it needs to know nothing about types, and every input that it tries is well formed.

use std::time::{Duration, Instant};

use sno_exec::Draws;
use sno_syntax::{Code, Stage};

use super::{Failure, Verdict};
use crate::run::Detail;

const CASES: u32 = 100;
/// How many inputs are drawn in all, when `when` discards most of them.
const MAX_ATTEMPTS: u32 = 3000;
const MAX_SHRINK_ATTEMPTS: u32 = 3000;
/// The lengths of the runs of choices that shrinking tries to drop, as for one element of a list.
const DROPPED_LENGTHS: [usize; 9] = [24, 8, 7, 6, 5, 4, 3, 2, 1];

pub(super) enum Trial {
    Passed,
    Discarded,
    Failed {
        failure: Box<Failure>,
        choices: Vec<u64>,
    },
}

type Attempt<'a> = &'a dyn Fn(Draws, Detail) -> Trial;

/// No new case starts after `time`, and shrinking gets as long again.
pub(super) fn test(seed: u64, time: Duration, attempt: Attempt) -> Verdict {
    let started = Instant::now();
    let mut passed = 0;
    for number in 0..MAX_ATTEMPTS {
        let draws = Draws::Random {
            seed: seed.rotate_left(32) ^ u64::from(number),
            size: 2 * (number % CASES),
        };
        match attempt(draws, Detail::AsFound) {
            Trial::Passed => passed += 1,
            Trial::Discarded => {}
            Trial::Failed { failure, choices } => {
                let mut failure = Shrinker::shrink(attempt, time, failure, choices);
                failure.reason += &format!(" (case {} of seed {seed})", passed + 1);
                return Verdict::Failed(failure);
            }
        }
        if passed == CASES || started.elapsed() > time {
            break;
        }
    }
    if passed > 0 {
        return Verdict::Passed;
    }
    Verdict::from(Failure {
        reason: "Nothing was tested, because no drawn input met the `when` clause. Build the \
                 input from a drawn one instead, as with `n % 10`"
            .to_owned(),
        ..Failure::default()
    })
}

struct Shrinker<'a> {
    attempt: Attempt<'a>,
    failure: Box<Failure>,
    choices: Vec<u64>,
    attempts_left: u32,
    started: Instant,
    time: Duration,
}

impl Shrinker<'_> {
    fn shrink(
        attempt: Attempt,
        time: Duration,
        failure: Box<Failure>,
        choices: Vec<u64>,
    ) -> Box<Failure> {
        let mut shrinker = Shrinker {
            attempt,
            attempts_left: if is_slow_to_repeat(&failure) {
                0
            } else {
                MAX_SHRINK_ATTEMPTS
            },
            failure,
            choices,
            started: Instant::now(),
            time,
        };
        loop {
            let before = shrinker.choices.clone();
            shrinker.drop_choices();
            shrinker.lower_choices();
            if shrinker.choices == before {
                return shrinker.with_stack();
            }
        }
    }

    /// Only the failure that is reported is worth tracing.
    fn with_stack(self) -> Box<Failure> {
        if self.failure.errors.is_empty() || is_slow_to_repeat(&self.failure) {
            return self.failure;
        }
        match (self.attempt)(Draws::Replay(self.choices), Detail::Traced) {
            Trial::Failed { failure, .. } if error_code(&failure) == error_code(&self.failure) => {
                failure
            }
            _ => self.failure,
        }
    }

    fn drop_choices(&mut self) {
        for length in DROPPED_LENGTHS {
            let mut start = 0;
            while start + length <= self.choices.len() && self.attempts_left > 0 {
                let mut fewer = self.choices.clone();
                fewer.drain(start..start + length);
                if !self.adopt(fewer) {
                    start += 1;
                }
            }
        }
    }

    fn lower_choices(&mut self) {
        let mut at = 0;
        while at < self.choices.len() && self.attempts_left > 0 {
            // Ever smaller steps down. Stepping by two as well finds the least even or odd number.
            let mut step = self.choices[at];
            while step > 0 {
                if !(self.lower(at, step) || self.lower(at, step + 1)) {
                    step /= 2;
                }
            }
            at += 1;
        }
    }

    fn lower(&mut self, at: usize, step: u64) -> bool {
        let lower = self.choices.get(at).and_then(|now| now.checked_sub(step));
        lower.is_some_and(|lower| {
            let mut smaller = self.choices.clone();
            smaller[at] = lower;
            self.adopt(smaller)
        })
    }

    /// Takes over these choices if they fail in the same way and are simpler.
    fn adopt(&mut self, candidate: Vec<u64>) -> bool {
        if self.attempts_left == 0 || self.started.elapsed() > self.time {
            self.attempts_left = 0;
            return false;
        }
        self.attempts_left -= 1;
        let Trial::Failed { failure, choices } =
            (self.attempt)(Draws::Replay(candidate), Detail::AsFound)
        else {
            return false;
        };
        let is_simpler = (choices.len(), &choices) < (self.choices.len(), &self.choices);
        let is_better = is_simpler && error_code(&failure) == error_code(&self.failure);
        if is_better {
            (self.failure, self.choices) = (failure, choices);
        }
        is_better
    }
}

fn error_code(failure: &Failure) -> Option<Code> {
    failure.errors.first().map(|error| error.code)
}

fn is_slow_to_repeat(failure: &Failure) -> bool {
    error_code(failure).is_some_and(|code| code.stage() == Stage::Limit)
}
