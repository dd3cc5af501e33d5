//! The shim as a Unix-socket or TCP front for the daemon.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use sno_config::Endpoint;
use sno_platform::socket::allow_many_connections;
use sno_platform::stdio::Stream;

use super::relay::Relay;
use super::{Shim, log, spawn};
use crate::access::Gate;
use crate::listen::{self, ACCEPT_BACKOFF, Accepted, Listener};
use crate::owned_file::OwnedFile;
use crate::stream;

impl Shim {
    pub(super) fn bind_front(&self) -> io::Result<(Option<Listener>, Option<OwnedFile>)> {
        let server = &self.settings.server;
        Ok(match server.endpoint {
            None | Some(Endpoint::Stdio) => (None, None),
            Some(Endpoint::Tcp) => (
                Some(Listener::tcp(&listen::host_and_port(
                    &server.host,
                    server.port,
                ))?),
                None,
            ),
            Some(Endpoint::Socket) => {
                let (listener, file) = Listener::unix(&server.socket_path, server.socket_mode)?;
                (Some(listener), Some(file))
            }
        })
    }

    pub(super) fn accept_from(self: &Arc<Self>, listener: &Listener, gate: &Gate) {
        allow_many_connections();
        let limit = self.settings.limits.connections;
        let places = Arc::new(tokio::sync::Semaphore::new(limit));
        loop {
            let Ok(Accepted {
                socket,
                is_local,
                user,
            }) = listener.accept()
            else {
                std::thread::sleep(ACCEPT_BACKOFF);
                continue;
            };
            let mut input = Stream::from(socket);
            if self.stopping.load(Ordering::Relaxed) {
                continue;
            }
            let (Ok(permit), Ok(output)) =
                (Arc::clone(&places).try_acquire_owned(), input.try_clone())
            else {
                let _ = input.write_all(&stream::too_many_connections(limit));
                continue;
            };
            let gate = (!is_local).then(|| gate.for_forwarded(user));
            let shim = Arc::clone(self);
            let started = spawn("requests", move || {
                Relay::new(&shim, gate, output).run(input);
                drop(permit);
            });
            if let Err(error) = started {
                log(format_args!(
                    "mcp:warning reason=connection_failed detail={error}"
                ));
            }
        }
    }
}

/// The middle of the ready line.
pub fn describe(listener: Option<&Listener>) -> String {
    match listener {
        None => "mode=stdio".into(),
        Some(Listener::Unix { path, .. }) => format!("mode=socket path={}", path.display()),
        Some(Listener::Tcp { address, .. }) => {
            format!("mode=tcp host={} port={}", address.ip(), address.port())
        }
    }
}
