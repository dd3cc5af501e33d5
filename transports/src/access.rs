//! Who gets in.

use serde::{Deserialize, Serialize};
use sno_config::Server;
use subtle::ConstantTimeEq;

/// What one listener asks of network clients.
#[derive(Clone, Serialize, Deserialize)]
pub struct Gate {
    token: Option<String>,
    /// Whether only this machine can reach the listener.
    pub loopback: bool,
    pub open_backend: bool,
}

impl Gate {
    pub fn new(server: &Server, loopback: bool) -> Self {
        let token = server.token.as_ref().map(|token| token.expose().to_owned());
        Self {
            token,
            loopback,
            open_backend: server.open_backend,
        }
    }

    /// The gate of a shim's front. The daemon's token applies where the front has none.
    pub(crate) fn behind(self, daemon: &Self) -> Self {
        Self {
            token: self.token.or_else(|| daemon.token.clone()),
            loopback: self.loopback,
            open_backend: self.open_backend || daemon.open_backend,
        }
    }

    /// Whether a network client that presents this token, or none, may use everything.
    pub fn admits(&self, presented: Option<&str>) -> bool {
        match (&self.token, presented) {
            (Some(token), Some(presented)) => token.as_bytes().ct_eq(presented.as_bytes()).into(),
            (Some(_), None) => false,
            (None, _) => self.loopback,
        }
    }

    /// Why a client was not admitted, and what it can do.
    pub fn refusal(&self) -> &'static str {
        if self.token.is_some() {
            "unauthorized: present the server's SNOD_TOKEN, as a bearer header over HTTP or as params._meta[\"snod/token\"] on a socket"
        } else {
            "unauthorized: this listener is open to other machines, so set SNOD_TOKEN on the server and present it"
        }
    }
}

/// How far a connection is trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// On stdio, or on a Unix socket as the daemon's user.
    Local,
    /// A network client that passed the gate.
    Admitted,
    /// A network client that is held to health checks and read-only methods.
    Restricted,
}

impl Standing {
    pub fn of_network_client(gate: &Gate, presented: Option<&str>) -> Self {
        if gate.admits(presented) {
            Self::Admitted
        } else {
            Self::Restricted
        }
    }
}
