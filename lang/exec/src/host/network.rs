//! Making listeners and connections.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::time::{Duration, Instant};

use sno_platform::{readiness, socket};
use sno_web::TlsStream;

use super::descriptor::Descriptor;
use super::refusal::{Answer, Refusal, caused_by, failure_of};
use crate::{Access, Failure, Job};

/// The program reports its own timeout. A little later, the thread that connects for it gives up.
const GRACE: Duration = Duration::from_millis(100);

/// With no host, it listens wherever the job may.
pub(super) fn listen(job: &Job, host: &str, port: u16) -> Answer<TcpListener> {
    let is_confined = matches!(job.access, Access::Sandboxed(_));
    let (name, action) = match host {
        "" if is_confined => ("127.0.0.1", format!("listen on port {port}")),
        "" => ("0.0.0.0", format!("listen on port {port}")),
        _ => (host, format!("listen on {host}:{port}")),
    };
    let failed = |error: io::Error| match error.kind() {
        ErrorKind::PermissionDenied => Refusal::of_action(Failure::PortForbidden, &action, &error),
        _ => Refusal::io(&action, &error),
    };
    let mut addresses = look_up(name, port).map_err(failed)?;
    // A client that is given `localhost` tries both kinds, and an executable has only this one.
    addresses.sort_by_key(SocketAddr::is_ipv6);
    if is_confined && !addresses.iter().all(|address| address.ip().is_loopback()) {
        let message = format!("Cannot {action}: a sandbox listens only on loopback, as 127.0.0.1");
        return Err(Refusal(Failure::NotGranted, message));
    }
    socket::allow_many_connections();
    readiness::listen(&addresses[..]).map_err(failed)
}

fn look_up(host: &str, port: u16) -> io::Result<Vec<SocketAddr>> {
    match (host, port).to_socket_addrs() {
        Ok(addresses) => Ok(addresses.collect()),
        Err(error) => Err(caused_by(Failure::UnknownHost, error)),
    }
}

/// A connection that is yet to be made.
pub(super) struct Destination {
    pub host: String,
    pub port: u16,
    pub uses_tls: bool,
    pub timeout: Option<Duration>,
}

impl Destination {
    /// It blocks, since the system has no other way to look a name up.
    pub fn connect(self) -> io::Result<Descriptor> {
        let allowed = self.timeout.map(|timeout| timeout + GRACE);
        let socket = with_nodelay(self.reach(allowed)?);
        if !self.uses_tls {
            return Ok(Descriptor::Socket(socket));
        }
        socket.set_read_timeout(allowed)?;
        let stream =
            TlsStream::connect(socket, &self.host).map_err(|error| match error.kind() {
                ErrorKind::WouldBlock => ErrorKind::TimedOut.into(),
                _ if failure_of(&error) == Failure::IoError => caused_by(Failure::TlsFailed, error),
                _ => error,
            })?;
        Ok(Descriptor::Tls(Box::new(stream)))
    }

    fn reach(&self, allowed: Option<Duration>) -> io::Result<TcpStream> {
        let started = Instant::now();
        let addresses = look_up(&self.host, self.port)?;
        let Some(allowed) = allowed else {
            return TcpStream::connect(&addresses[..]);
        };
        let mut failure = io::Error::from(ErrorKind::TimedOut);
        for (position, address) in addresses.iter().enumerate() {
            // An address that never answers must leave time for the others.
            let left = allowed.saturating_sub(started.elapsed());
            let share = left / (addresses.len() - position).min(2) as u32;
            if share.is_zero() {
                break;
            }
            match TcpStream::connect_timeout(address, share) {
                Ok(socket) => return Ok(socket),
                Err(error) => failure = error,
            }
        }
        Err(failure)
    }
}

/// Writes are not buffered, so waiting to merge them would only add delay.
pub(super) fn with_nodelay(stream: TcpStream) -> TcpStream {
    stream.set_nodelay(true).ok();
    stream
}

pub(super) fn port_number(port: i64) -> Answer<u16> {
    let refusal = |_| {
        Refusal(
            Failure::BadPort,
            format!("{port} is not a port: use 0 to 65535"),
        )
    };
    u16::try_from(port).map_err(refusal)
}
