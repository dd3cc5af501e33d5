//! When a request is made again, and after how long.

use std::thread;
use std::time::{Duration, Instant, SystemTime};

use ureq::http::HeaderMap;

use crate::failure::Failure;

/// How often a wait looks whether it was cancelled.
pub const POLL: Duration = Duration::from_millis(50);

const MAX_RETRIES: u32 = 2;
const FIRST_DELAY: Duration = Duration::from_millis(500);
/// A server that asks for more is not waited for.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

/// What a failed answer's headers say about trying again.
#[derive(Clone, Copy, Debug, Default)]
pub struct Advice {
    should_retry: Option<bool>,
    pub wait: Option<Duration>,
}

impl Advice {
    pub fn read(headers: &HeaderMap) -> Advice {
        let header = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
        let seconds = |name: &str, unit: f64| {
            Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? * unit).ok()
        };
        let until_date = || {
            let date = httpdate::parse_http_date(header("retry-after")?).ok()?;
            date.duration_since(SystemTime::now()).ok()
        };
        let wait = seconds("retry-after-ms", 0.001)
            .or_else(|| seconds("retry-after", 1.0))
            .or_else(until_date);
        Advice {
            should_retry: header("x-should-retry").and_then(|word| word.parse().ok()),
            wait: wait.filter(|wait| !wait.is_zero()),
        }
    }
}

/// How long to wait before the next try, or `None` if there is to be none.
pub fn delay(failure: &Failure, retries: u32) -> Option<Duration> {
    let (may_pass, asked) = match failure {
        Failure::Status { status, advice, .. } => {
            let by_status = matches!(status, 408 | 409 | 429 | 500..);
            (advice.should_retry.unwrap_or(by_status), advice.wait)
        }
        Failure::Unreachable(_) | Failure::Timeout | Failure::Broken => (true, None),
        Failure::Malformed(_) | Failure::Declined | Failure::Cancelled => (false, None),
    };
    let backoff = || (FIRST_DELAY * (1 << retries)).mul_f64(1.0 - 0.25 * fastrand::f64());
    let delay = (may_pass && retries < MAX_RETRIES).then(|| asked.unwrap_or_else(backoff));
    delay.filter(|delay| *delay <= LONGEST_WAIT)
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
