//! Time, in milliseconds.

use std::sync::LazyLock;
use std::time::{Duration, Instant, SystemTime};

pub(super) fn sleep(milliseconds: i64) {
    std::thread::sleep(Duration::from_millis(milliseconds.max(0) as u64));
}

pub(super) fn since_1970() -> i64 {
    match SystemTime::UNIX_EPOCH.elapsed() {
        Ok(after) => after.as_millis() as i64,
        Err(before) => -(before.duration().as_millis() as i64),
    }
}

pub(super) fn monotonic() -> i64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_millis() as i64
}
