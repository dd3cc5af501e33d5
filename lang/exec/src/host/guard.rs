//! Makes a running program's pins safe when its process has to end.

use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError, Weak};

use sno_platform::signals::before_fatal_signal;

use super::pins::Pins;

/// A process runs one program with pins at a time.
static GUARDED: Mutex<Weak<Mutex<Pins>>> = Mutex::new(Weak::new());

pub(crate) fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// From now on, a signal that would end the process makes these pins safe first.
pub(super) fn watch(pins: &Arc<Mutex<Pins>>) -> std::io::Result<()> {
    static STARTED: Once = Once::new();
    *lock(&GUARDED) = Arc::downgrade(pins);
    let mut outcome = Ok(());
    STARTED.call_once(|| outcome = before_fatal_signal(|end| with_safe_pins(end)));
    outcome
}

/// Makes the running program's pins safe, and keeps it from them while `end` ends the process.
pub fn with_safe_pins<T>(end: impl FnOnce() -> T) -> T {
    let pins = lock(&GUARDED).upgrade();
    let mut held = pins.as_deref().map(lock);
    if let Some(pins) = &mut held {
        pins.make_safe();
    }
    end()
}
