//! When a request is made again, and after how long.

use std::thread;
use std::time::{Duration, Instant, SystemTime};

use crate::Response;

/// How often a wait looks whether it was cancelled.
pub const POLL: Duration = Duration::from_millis(50);

const MAX_RETRIES: u32 = 2;
const FIRST_DELAY: Duration = Duration::from_millis(500);
/// A server that asks for more is not waited for.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

/// What a failure says about trying again.
#[derive(Clone, Copy, Debug)]
pub struct Advice {
    is_transient: bool,
    /// How long the server asks to be left alone.
    pub wait: Option<Duration>,
}

impl Advice {
    /// For a request that got no response, or only part of one.
    pub const TRANSIENT: Advice = Advice {
        is_transient: true,
        wait: None,
    };

    /// From the status and `Retry-After`, and the two headers that models' servers add to them.
    pub fn of(response: &Response) -> Advice {
        let header = |name: &str| response.header(name).map(str::trim);
        let seconds = |name: &str, unit: f64| {
            let count: f64 = header(name)?.parse().ok()?;
            Duration::try_from_secs_f64(count * unit).ok()
        };
        let until_date = || {
            let date = httpdate::parse_http_date(header("retry-after")?).ok()?;
            date.duration_since(SystemTime::now()).ok()
        };
        let wait = seconds("retry-after-ms", 0.001)
            .or_else(|| seconds("retry-after", 1.0))
            .or_else(until_date);
        let by_header = header("x-should-retry").and_then(|word| word.parse().ok());
        let by_status = matches!(response.status().as_u16(), 408 | 409 | 429 | 500..);
        Advice {
            is_transient: by_header.unwrap_or(by_status),
            wait: wait.filter(|wait| !wait.is_zero()),
        }
    }

    /// How long to wait before the next try, or `None` if there is to be none.
    pub fn delay(self, retries_so_far: u32) -> Option<Duration> {
        if !self.is_transient || retries_so_far >= MAX_RETRIES {
            return None;
        }
        match self.wait {
            Some(asked) if asked > LONGEST_WAIT => None,
            Some(asked) => Some(asked),
            None => {
                let backoff = FIRST_DELAY * (1 << retries_so_far);
                let jitter = 1.0 - 0.25 * fastrand::f64();
                Some(backoff.mul_f64(jitter))
            }
        }
    }
}

/// Gives false if it was cancelled.
pub fn wait(delay: Duration, is_cancelled: &dyn Fn() -> bool) -> bool {
    let started = Instant::now();
    while let Some(left) = delay.checked_sub(started.elapsed()) {
        if is_cancelled() {
            return false;
        }
        thread::sleep(left.min(POLL));
    }
    true
}
