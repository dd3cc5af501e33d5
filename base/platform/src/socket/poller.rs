//! One-shot readiness that many threads can wait for at once.
//!
//! `mio` and `polling` let only one thread wait, which costs a second wake-up for each request.

/// What a socket is watched for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Interest {
    pub read: bool,
    pub write: bool,
}

pub struct Event {
    pub key: usize,
    /// Nothing more can be delivered to the other side.
    pub hung_up: bool,
}

pub use system::Poller;

#[cfg(target_os = "linux")]
mod system {
    use std::io;
    use std::mem::MaybeUninit;
    use std::os::fd::OwnedFd;
    use std::time::Duration;

    use rustix::event::Timespec;
    use rustix::event::epoll::{self, CreateFlags, EventData, EventFlags};

    use super::{Event, Interest};
    use crate::socket::Socket;

    pub struct Poller(OwnedFd);

    impl Poller {
        pub fn new() -> io::Result<Self> {
            Ok(Self(epoll::create(CreateFlags::CLOEXEC)?))
        }

        pub fn add(&self, socket: &Socket, key: usize) -> io::Result<()> {
            Ok(epoll::add(
                &self.0,
                socket.descriptor(),
                EventData::new_u64(key as u64),
                EventFlags::ONESHOT,
            )?)
        }

        /// Asks for one event.
        pub fn arm(&self, socket: &Socket, key: usize, interest: Interest) -> io::Result<()> {
            let mut flags = EventFlags::ONESHOT;
            flags.set(EventFlags::IN, interest.read);
            flags.set(EventFlags::OUT, interest.write);
            Ok(epoll::modify(
                &self.0,
                socket.descriptor(),
                EventData::new_u64(key as u64),
                flags,
            )?)
        }

        pub fn wait(&self, timeout: Duration) -> Option<Event> {
            let mut one = [MaybeUninit::uninit()];
            let (events, _) =
                epoll::wait(&self.0, &mut one, Timespec::try_from(timeout).ok().as_ref()).ok()?;
            let epoll::Event { flags, data, .. } = *events.first()?;
            Some(Event {
                key: data.u64() as usize,
                hung_up: flags.intersects(EventFlags::HUP | EventFlags::ERR),
            })
        }
    }
}

/// A filter that is no longer wanted stays armed, which at worst gives one needless event. A
/// hang-up shows as a failed write.
#[cfg(not(target_os = "linux"))]
#[allow(unsafe_code)]
mod system {
    use std::io;
    use std::mem::MaybeUninit;
    use std::os::fd::{AsRawFd, OwnedFd};
    use std::time::Duration;

    use rustix::event::kqueue::{self, EventFilter, EventFlags};

    use super::{Event, Interest};
    use crate::socket::Socket;

    pub struct Poller(OwnedFd);

    impl Poller {
        pub fn new() -> io::Result<Self> {
            Ok(Self(kqueue::kqueue()?))
        }

        pub fn add(&self, _socket: &Socket, _key: usize) -> io::Result<()> {
            Ok(())
        }

        /// Asks for one event.
        pub fn arm(&self, socket: &Socket, key: usize, interest: Interest) -> io::Result<()> {
            let fd = socket.descriptor().as_raw_fd();
            let flags = EventFlags::ADD | EventFlags::ONESHOT;
            let wanted = [
                (interest.read, EventFilter::Read(fd)),
                (interest.write, EventFilter::Write(fd)),
            ];
            let changes: Vec<kqueue::Event> = wanted
                .into_iter()
                .filter(|(is_wanted, _)| *is_wanted)
                .map(|(_, filter)| {
                    kqueue::Event::new(filter, flags, std::ptr::without_provenance_mut(key))
                })
                .collect();
            let mut none: [MaybeUninit<kqueue::Event>; 0] = [];
            // SAFETY: `socket` is open, and the kernel drops its filters when it is closed.
            unsafe { kqueue::kevent(&self.0, &changes, &mut none, Some(Duration::ZERO)) }?;
            Ok(())
        }

        pub fn wait(&self, timeout: Duration) -> Option<Event> {
            let mut one = [MaybeUninit::<kqueue::Event>::uninit()];
            // SAFETY: no descriptor is passed in, and only the key is read from the event.
            let (events, _) =
                unsafe { kqueue::kevent(&self.0, &[], &mut one, Some(timeout)) }.ok()?;
            Some(Event {
                key: events.first()?.udata().addr(),
                hung_up: false,
            })
        }
    }
}
