//! Choosing and binding the daemon's listeners.

use std::io;
use std::path::Path;

use sno_config::{Endpoint, FileMode, Settings};
use sno_platform::supervisor;
use sno_transports::listen::{Listener, host_and_port};
use sno_transports::owned_file::OwnedFile;

use super::Options;
use crate::logging::LIFE;

/// The `FileDescriptorName=` of an inherited socket that serves HTTP.
const HTTP_DESCRIPTOR: &str = "http";

pub struct Bound {
    pub listener: Listener,
    pub is_http: bool,
}

impl Bound {
    fn mode(&self) -> &'static str {
        if self.is_http {
            "http"
        } else {
            self.listener.transport().as_str()
        }
    }

    pub fn describe(&self) -> String {
        match &self.listener {
            Listener::Unix { path, .. } => format!("socket {}", path.display()),
            Listener::Tcp { address, .. } => format!("{} {address}", self.mode()),
        }
    }

    pub fn log_ready(&self) {
        let mode = self.mode();
        match &self.listener {
            Listener::Unix { path, .. } => {
                tracing::info!(target: LIFE, %mode, path = %path.display(), "mcp:ready")
            }
            Listener::Tcp { address, .. } => {
                tracing::info!(target: LIFE, %mode, host = %address.ip(), port = address.port(), "mcp:ready");
            }
        }
    }
}

#[derive(Default)]
pub struct Listeners {
    pub bound: Vec<Bound>,
    /// The sockets that this daemon made, and so removes.
    pub files: Vec<OwnedFile>,
}

impl Listeners {
    /// The sockets that a supervisor handed over.
    pub fn inherited() -> io::Result<Self> {
        let mut bound = Vec::new();
        for (socket, name) in supervisor::take_listeners()? {
            let listener = Listener::inherited(socket)?;
            let is_http = name == HTTP_DESCRIPTOR && listener.address().is_some();
            bound.push(Bound { listener, is_http });
        }
        Ok(Self {
            bound,
            files: Vec::new(),
        })
    }

    /// Binds what the flags ask for, or with no listener flag, what the settings do.
    pub fn bind_own(&mut self, options: &Options, settings: &Settings) -> io::Result<()> {
        let server = &settings.server;
        let endpoint = server
            .endpoint
            .filter(|_| !options.names_a_listener() && self.bound.is_empty());
        let from_settings = |wanted| endpoint == Some(wanted);
        let socket = options
            .socket
            .as_ref()
            .or(from_settings(Endpoint::Socket).then_some(&server.socket_path));
        let tcp = options
            .tcp
            .clone()
            .or(from_settings(Endpoint::Tcp).then(|| host_and_port(&server.host, server.port)));
        // Each `--stdio` daemon would want the same port.
        let wants_http =
            !options.serves_stdio(settings) && !self.bound.iter().any(|bound| bound.is_http);
        let http = options
            .http
            .as_ref()
            .or(server.http.as_ref().filter(|_| wants_http));
        if let Some(path) = socket {
            self.bind_socket(&std::path::absolute(path)?, server.socket_mode)?;
        }
        for (address, is_http) in [(tcp.as_ref(), false), (http, true)] {
            if let Some(address) = address {
                self.bound.push(Bound {
                    listener: Listener::tcp(address)?,
                    is_http,
                });
            }
        }
        Ok(())
    }

    /// Does nothing if that path is already served.
    pub fn bind_socket(&mut self, path: &Path, mode: FileMode) -> io::Result<()> {
        let is_it = |served: &Path| {
            served == path
                || served
                    .canonicalize()
                    .is_ok_and(|served| path.canonicalize().is_ok_and(|path| path == served))
        };
        if !self
            .bound
            .iter()
            .filter_map(|bound| bound.listener.path())
            .any(is_it)
        {
            let (listener, file) = Listener::unix(path, mode)?;
            self.bound.push(Bound {
                listener,
                is_http: false,
            });
            self.files.push(file);
        }
        Ok(())
    }
}
