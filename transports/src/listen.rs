//! Listening sockets, for the daemon and for the shim's fronts.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use sno_config::FileMode;
use sno_platform::fs::{is_open_to_others, is_socket, set_mode};
use sno_platform::socket::{self, ListenAddress, PeerUser, Socket};

use crate::owned_file::OwnedFile;
use crate::service::Transport;

/// Enough for every allowed connection to arrive at once.
const BACKLOG: i32 = 1024;

/// How long accepting pauses after a failure, such as running out of descriptors.
pub(crate) const ACCEPT_BACKOFF: Duration = Duration::from_millis(50);

pub enum Listener {
    Unix {
        socket: socket::Listener,
        path: PathBuf,
        admits_other_users: bool,
    },
    Tcp {
        socket: socket::Listener,
        address: SocketAddr,
    },
}

pub struct Accepted {
    pub socket: Socket,
    /// On a Unix socket, as this process's user.
    pub is_local: bool,
    pub user: PeerUser,
}

impl Listener {
    /// Binds `path`, replacing a socket that nothing listens on any more.
    pub fn unix(path: &Path, mode: FileMode) -> io::Result<(Self, OwnedFile)> {
        let bind = || {
            remove_if_stale(path)?;
            let socket = socket::Listener::bind_local(path)?;
            let file = OwnedFile::adopt(path)?;
            set_mode(path, mode.0)?;
            Ok((
                Self::Unix {
                    socket,
                    path: path.to_owned(),
                    admits_other_users: mode.admits_other_users(),
                },
                file,
            ))
        };
        bind().map_err(|error| cannot_listen(&path.display(), &error))
    }

    /// Binds `HOST:PORT`, or a bare port on loopback.
    pub fn tcp(address: &str) -> io::Result<Self> {
        let address = match address.trim_start_matches(':').parse::<u16>() {
            Ok(port) => format!("127.0.0.1:{port}"),
            Err(_) => address.to_owned(),
        };
        let bound = socket::Listener::bind_tcp(&address, BACKLOG).and_then(Self::inherited);
        bound.map_err(|mut error| {
            if error.kind() == io::ErrorKind::InvalidInput {
                error = io::Error::new(
                    error.kind(),
                    "write PORT or HOST:PORT, with a port up to 65535",
                );
            }
            cannot_listen(&address, &error)
        })
    }

    /// Takes a socket that is already bound, as a supervisor's is. Its mode decides who may connect.
    pub fn inherited(socket: socket::Listener) -> io::Result<Self> {
        Ok(match socket.address()? {
            ListenAddress::Tcp(address) => Self::Tcp { socket, address },
            ListenAddress::Local(path) => Self::Unix {
                socket,
                admits_other_users: path.metadata().is_ok_and(|file| is_open_to_others(&file)),
                path,
            },
        })
    }

    pub fn transport(&self) -> Transport {
        match self {
            Self::Unix { .. } => Transport::Socket,
            Self::Tcp { .. } => Transport::Tcp,
        }
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Unix { path, .. } => Some(path),
            Self::Tcp { .. } => None,
        }
    }

    pub fn address(&self) -> Option<SocketAddr> {
        match self {
            Self::Unix { .. } => None,
            Self::Tcp { address, .. } => Some(*address),
        }
    }

    /// Whether only this machine can connect.
    pub fn is_loopback(&self) -> bool {
        self.address()
            .is_none_or(|address| address.ip().to_canonical().is_loopback())
    }

    /// Whether other users of this machine can connect.
    pub fn is_shared(&self) -> bool {
        match self {
            Self::Unix {
                admits_other_users, ..
            } => *admits_other_users,
            Self::Tcp { .. } => true,
        }
    }

    /// The next client that may come in.
    pub fn accept(&self) -> io::Result<Accepted> {
        let (Self::Unix { socket, .. } | Self::Tcp { socket, .. }) = self;
        loop {
            if let Some(accepted) = admit(socket.accept()?, self.is_shared()) {
                return Ok(accepted);
            }
        }
    }

    /// Must be called inside a tokio runtime.
    pub fn into_async(self) -> io::Result<AsyncListener> {
        let (transport, is_shared) = (self.transport(), self.is_shared());
        let (Self::Unix { socket, .. } | Self::Tcp { socket, .. }) = self;
        Ok(AsyncListener {
            socket: socket.into_async()?,
            transport,
            is_shared,
        })
    }
}

/// Hangs up on another user, unless the listener is shared.
fn admit(socket: Socket, is_shared: bool) -> Option<Accepted> {
    let user = socket.peer_user();
    let is_local = socket.as_tcp().is_none() && user == PeerUser::Same;
    if !is_local && !is_shared {
        return None;
    }
    Some(Accepted {
        socket,
        is_local,
        user,
    })
}

pub struct AsyncListener {
    socket: socket::AsyncListener,
    transport: Transport,
    is_shared: bool,
}

impl AsyncListener {
    pub fn transport(&self) -> Transport {
        self.transport
    }

    pub async fn accept(&self) -> Accepted {
        loop {
            match self.socket.accept().await {
                Ok(socket) => {
                    if let Some(accepted) = admit(socket, self.is_shared) {
                        return accepted;
                    }
                }
                Err(error) => {
                    tracing::warn!(reason = %"accept_failed", detail = %error, "mcp:warning");
                    tokio::time::sleep(ACCEPT_BACKOFF).await;
                }
            }
        }
    }
}

/// `HOST:PORT`, with brackets around an IPv6 address.
pub fn host_and_port(host: &str, port: u16) -> String {
    if host.contains(':') && !host.starts_with('[') {
        format!("[{host}]:{port}")
    } else {
        format!("{host}:{port}")
    }
}

fn remove_if_stale(path: &Path) -> io::Result<()> {
    let Ok(file) = path.symlink_metadata() else {
        return Ok(());
    };
    if !is_socket(&file) {
        return Err(io::Error::other(
            "something that is not a socket is there; move it or choose another path",
        ));
    }
    match Socket::connect_local(path) {
        Err(error) if error.kind() == io::ErrorKind::ConnectionRefused => fs::remove_file(path),
        _ => Err(io::ErrorKind::AddrInUse.into()),
    }
}

fn cannot_listen(place: &dyn std::fmt::Display, error: &io::Error) -> io::Error {
    let cause = match error.kind() {
        io::ErrorKind::AddrInUse => {
            "another program listens there; stop it or choose another address".into()
        }
        _ => error.to_string(),
    };
    io::Error::new(error.kind(), format!("cannot listen on {place}: {cause}"))
}
