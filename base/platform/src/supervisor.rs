//! Speaking to the service manager that started this process, by systemd's protocol. Without one, there
//! are no sockets and nobody is told.

use std::io;
use std::os::fd::{FromRawFd, OwnedFd};
use std::sync::atomic::{AtomicBool, Ordering};

use sd_notify::NotifyState;

use crate::socket::Listener;

/// The sockets that were handed over, each with its name. A second call finds none.
#[allow(unsafe_code)]
pub fn take_listeners() -> io::Result<Vec<(Listener, String)>> {
    static TAKEN: AtomicBool = AtomicBool::new(false);
    let mut listeners = Vec::new();
    if TAKEN.swap(true, Ordering::Relaxed) {
        return Ok(listeners);
    }
    for (descriptor, name) in sd_notify::listen_fds_with_names()? {
        // SAFETY: the supervisor passed this descriptor to this very process, as `LISTEN_PID` says,
        // and this loop, which runs once, is its only user.
        let descriptor = unsafe { OwnedFd::from_raw_fd(descriptor) };
        listeners.push((Listener::from_descriptor(descriptor)?, name));
    }
    Ok(listeners)
}

pub fn announce_ready() {
    let _ = sd_notify::notify(&[NotifyState::Ready]);
}

pub fn announce_stopping() {
    let _ = sd_notify::notify(&[NotifyState::Stopping]);
}
