//! Waiting, on one thread, for any of many sockets, pipes and other threads.

use std::fs::File;
use std::io;
use std::net::{TcpListener, ToSocketAddrs};
use std::os::fd::{AsFd, AsRawFd};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use mio::unix::SourceFd;
use mio::{Events, Interest, Poll, Token, Waker};
use rustix::event::{PollFd, PollFlags, Timespec};

const NOTIFIED: Token = Token(usize::MAX);
const EVENTS_AT_ONCE: usize = 256;
/// The usual 128 makes a burst of clients wait a second for their retransmissions.
const BACKLOG: i32 = 1024;

/// Tells of a source once each time that it changes. So wait only after it has given `WouldBlock`.
pub struct Readiness {
    poll: Poll,
    events: Events,
    notifier: Arc<Notifier>,
}

/// How another thread ends a wait.
pub struct Notifier {
    waker: Waker,
    keys: Mutex<Vec<usize>>,
}

impl Notifier {
    pub fn notify(&self, key: usize) {
        let mut keys = self.keys.lock().unwrap_or_else(PoisonError::into_inner);
        keys.push(key);
        drop(keys);
        let _ = self.waker.wake();
    }
}

impl Readiness {
    pub fn new() -> io::Result<Readiness> {
        let poll = Poll::new()?;
        let notifier = Arc::new(Notifier {
            waker: Waker::new(poll.registry(), NOTIFIED)?,
            keys: Mutex::default(),
        });
        Ok(Readiness {
            poll,
            events: Events::with_capacity(EVENTS_AT_ONCE),
            notifier,
        })
    }

    /// Until it is closed, the source gives `WouldBlock` in place of waiting, and is told of by `key`.
    pub fn watch(&self, source: &impl AsFd, key: usize) -> io::Result<()> {
        let descriptor = source.as_fd();
        let both = Interest::READABLE | Interest::WRITABLE;
        let registry = self.poll.registry();
        registry.register(&mut SourceFd(&descriptor.as_raw_fd()), Token(key), both)?;
        Ok(rustix::io::ioctl_fionbio(descriptor, true)?)
    }

    pub fn notifier(&self) -> &Arc<Notifier> {
        &self.notifier
    }

    /// Adds the keys of what has changed to `ready`. It may end early with none.
    pub fn wait(&mut self, timeout: Option<Duration>, ready: &mut Vec<usize>) {
        if self.poll.poll(&mut self.events, timeout).is_err() {
            return;
        }
        for event in &self.events {
            if event.token() == NOTIFIED {
                let keys = self.notifier.keys.lock();
                ready.append(&mut keys.unwrap_or_else(PoisonError::into_inner));
            } else {
                ready.push(event.token().0);
            }
        }
    }
}

/// Whether a file that was opened by this path is a pipe or a device that may be watched. One that
/// shares its mode with a standard stream must go on waiting, for the sake of the other processes.
pub fn is_own_stream(file: &File, path: &str, is_for_writing: bool) -> bool {
    let may_be_shared = path.starts_with("/dev/") || path.starts_with("/proc/");
    if may_be_shared && (is_for_writing || crate::IS_MACOS) {
        return false;
    }
    file.metadata().is_ok_and(|found| !found.is_file())
}

/// Whether a read of standard input would end at once.
pub fn stdin_is_ready() -> bool {
    let mut watched = [PollFd::from_borrowed_fd(
        rustix::stdio::stdin(),
        PollFlags::IN,
    )];
    rustix::event::poll(&mut watched, Some(&Timespec::default())).is_ok_and(|count| count > 0)
}

/// A listener with room for a burst of clients.
pub fn listen(address: impl ToSocketAddrs) -> io::Result<TcpListener> {
    let listener = TcpListener::bind(address)?;
    rustix::net::listen(&listener, BACKLOG)?;
    Ok(listener)
}
