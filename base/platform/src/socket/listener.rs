//! Sockets that accept connections.

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};

use rustix::net::AddressFamily;

use super::Socket;

pub struct Listener(Kind);

enum Kind {
    Local(UnixListener),
    Tcp(TcpListener),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ListenAddress {
    /// Empty for a socket that has no file.
    Local(PathBuf),
    Tcp(SocketAddr),
}

impl Listener {
    /// Makes a file at `path`, which the caller removes.
    pub fn bind_local(path: &Path) -> io::Result<Listener> {
        Ok(Listener(Kind::Local(UnixListener::bind(path)?)))
    }

    /// `backlog` is how many connections may wait to be accepted.
    pub fn bind_tcp(address: &str, backlog: i32) -> io::Result<Listener> {
        let socket = TcpListener::bind(address)?;
        rustix::net::listen(&socket, backlog)?;
        Ok(Listener(Kind::Tcp(socket)))
    }

    pub(crate) fn from_descriptor(socket: OwnedFd) -> io::Result<Listener> {
        let family = rustix::net::getsockname(&socket)?.address_family();
        if family == AddressFamily::UNIX {
            Ok(Listener(Kind::Local(socket.into())))
        } else {
            Ok(Listener(Kind::Tcp(socket.into())))
        }
    }

    pub fn address(&self) -> io::Result<ListenAddress> {
        match &self.0 {
            Kind::Local(socket) => {
                let address = socket.local_addr()?;
                let path = address.as_pathname().unwrap_or(Path::new(""));
                Ok(ListenAddress::Local(path.to_owned()))
            }
            Kind::Tcp(socket) => socket.local_addr().map(ListenAddress::Tcp),
        }
    }

    /// What is written to the new connection is sent at once.
    pub fn accept(&self) -> io::Result<Socket> {
        self.0.accept()
    }

    /// Must be called inside a tokio runtime.
    #[cfg(feature = "tokio")]
    #[allow(unsafe_code)]
    pub fn into_async(self) -> io::Result<AsyncListener> {
        match &self.0 {
            Kind::Local(socket) => socket.set_nonblocking(true)?,
            Kind::Tcp(socket) => socket.set_nonblocking(true)?,
        }
        // SAFETY: a `Kind` owns its descriptor, and never closes or swaps it while it lives.
        let registered = unsafe { tokio::io::unix::AsyncFd::register(self.0) }?;
        Ok(AsyncListener(registered))
    }
}

impl Kind {
    fn accept(&self) -> io::Result<Socket> {
        match self {
            Kind::Local(socket) => Ok(Socket::local(socket.accept()?.0)),
            Kind::Tcp(socket) => {
                let (stream, _) = socket.accept()?;
                // This fails only for a client that has already gone, as the first read will show.
                let _ = stream.set_nodelay(true);
                Ok(stream.into())
            }
        }
    }
}

impl AsRawFd for Kind {
    fn as_raw_fd(&self) -> RawFd {
        match self {
            Kind::Local(socket) => socket.as_raw_fd(),
            Kind::Tcp(socket) => socket.as_raw_fd(),
        }
    }
}

#[cfg(feature = "tokio")]
pub struct AsyncListener(tokio::io::unix::AsyncFd<Kind>);

#[cfg(feature = "tokio")]
impl AsyncListener {
    pub async fn accept(&self) -> io::Result<Socket> {
        let readable = tokio::io::Interest::READABLE;
        self.0.async_io(readable, Kind::accept).await
    }
}
