//! Stream sockets, over TCP or local to this machine at a path.

mod listener;
mod peer_user;
mod poller;

use std::io::{self, IsTerminal, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

#[cfg(feature = "tokio")]
pub use listener::AsyncListener;
pub use listener::{ListenAddress, Listener};
pub use peer_user::PeerUser;
pub use poller::{Event, Interest, Poller};

/// One end of a connection.
pub struct Socket(Kind);

enum Kind {
    Local(UnixStream),
    Tcp(TcpStream),
}

/// The two kinds have the same methods, but no trait that holds them.
macro_rules! either {
    ($socket:expr, $stream:pat => $call:expr) => {
        match &$socket.0 {
            Kind::Local($stream) => $call,
            Kind::Tcp($stream) => $call,
        }
    };
}

impl Socket {
    pub fn connect_local(path: &Path) -> io::Result<Socket> {
        UnixStream::connect(path).map(Socket::local)
    }

    pub fn pair() -> io::Result<(Socket, Socket)> {
        let (one, other) = UnixStream::pair()?;
        Ok((Socket::local(one), Socket::local(other)))
    }

    /// The end of a pair that the parent made this process's standard input, if it did.
    pub fn from_stdin() -> io::Result<Option<Socket>> {
        let stream = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
        if io::stdin().is_terminal() || stream.local_addr().is_err() {
            return Ok(None);
        }
        Ok(Some(Socket::local(stream)))
    }

    fn local(stream: UnixStream) -> Socket {
        Socket(Kind::Local(stream))
    }

    pub fn as_tcp(&self) -> Option<&TcpStream> {
        match &self.0 {
            Kind::Local(_) => None,
            Kind::Tcp(stream) => Some(stream),
        }
    }

    pub fn into_tcp(self) -> Option<TcpStream> {
        match self.0 {
            Kind::Local(_) => None,
            Kind::Tcp(stream) => Some(stream),
        }
    }

    pub fn peer_user(&self) -> PeerUser {
        match &self.0 {
            Kind::Local(stream) => PeerUser::of_unix(stream),
            Kind::Tcp(stream) => PeerUser::of_tcp(stream),
        }
    }

    pub fn try_clone(&self) -> io::Result<Socket> {
        match &self.0 {
            Kind::Local(stream) => stream.try_clone().map(Socket::local),
            Kind::Tcp(stream) => stream.try_clone().map(Socket::from),
        }
    }

    pub fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        either!(self, stream => stream.shutdown(how))
    }

    pub fn set_nonblocking(&self) -> io::Result<()> {
        either!(self, stream => stream.set_nonblocking(true))
    }

    pub fn set_blocking(&self) -> io::Result<()> {
        either!(self, stream => stream.set_nonblocking(false))
    }

    pub fn set_read_timeout(&self, timeout: Option<Duration>) -> io::Result<()> {
        either!(self, stream => stream.set_read_timeout(timeout))
    }

    pub fn set_write_timeout(&self, timeout: Option<Duration>) -> io::Result<()> {
        either!(self, stream => stream.set_write_timeout(timeout))
    }

    pub(crate) fn descriptor(&self) -> BorrowedFd<'_> {
        either!(self, stream => stream.as_fd())
    }

    pub(crate) fn into_descriptor(self) -> OwnedFd {
        match self.0 {
            Kind::Local(stream) => stream.into(),
            Kind::Tcp(stream) => stream.into(),
        }
    }
}

impl From<TcpStream> for Socket {
    fn from(stream: TcpStream) -> Socket {
        Socket(Kind::Tcp(stream))
    }
}

impl From<Socket> for Stdio {
    fn from(socket: Socket) -> Stdio {
        socket.into_descriptor().into()
    }
}

impl Read for &Socket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        either!(self, stream => Read::read(&mut &*stream, buffer))
    }
}

impl Read for Socket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&*self).read(buffer)
    }
}

impl Write for &Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        either!(self, stream => Write::write(&mut &*stream, bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Raises the limit on open descriptors, whose usual 1,024 is too few for a server.
pub fn allow_many_connections() {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    // The most that macOS accepts.
    const WANTED: u64 = 10_240;
    let limit = getrlimit(Resource::Nofile);
    if limit.current.is_some_and(|current| current < WANTED) {
        let current = Some(limit.maximum.map_or(WANTED, |maximum| maximum.min(WANTED)));
        let _ = setrlimit(Resource::Nofile, Rlimit { current, ..limit });
    }
}
