//! Who gets in.

use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use sno_config::{Server, Settings};
use sno_platform::socket::PeerUser;
use subtle::ConstantTimeEq;

use crate::listen::Listener;
use crate::token;

/// What one listener asks of network clients, or of one of them.
#[derive(Clone, Serialize, Deserialize)]
pub struct Gate {
    /// From the settings. With it, nothing else admits a client.
    token: Option<String>,
    made_token: Option<String>,
    /// Whether only this machine can reach the listener.
    pub loopback: bool,
    /// Whether the client is known to be a process of this user.
    #[serde(default)]
    is_own_user: bool,
    pub open_backend: bool,
}

impl Gate {
    pub fn new(server: &Server, loopback: bool) -> Self {
        let token = server.token.as_ref().map(|token| token.expose().to_owned());
        Self {
            token,
            made_token: None,
            loopback,
            is_own_user: false,
            open_backend: server.open_backend,
        }
    }

    /// The gate of a listener. One that this machine's users share needs a token for all who are not
    /// known to be its own user. If the settings give none it is made, and its path is given too.
    pub fn of_listener(
        listener: &Listener,
        settings: &Settings,
    ) -> (Self, Option<io::Result<PathBuf>>) {
        let mut gate = Self::new(&settings.server, listener.is_loopback());
        if gate.token.is_some() || !gate.loopback || !listener.is_shared() {
            return (gate, None);
        }
        let path = settings.home.token_file();
        let made = match token::read_or_make(&settings.home) {
            Ok(token) => {
                gate.made_token = Some(token);
                Ok(path)
            }
            Err(error) => Err(io::Error::other(format!(
                "only this user gets in, since no token can be kept in {}: {error}",
                path.display()
            ))),
        };
        (gate, Some(made))
    }

    /// This gate, as one client meets it.
    pub fn for_peer(&self, user: PeerUser) -> Self {
        Self {
            is_own_user: self.loopback && user == PeerUser::Same,
            ..self.clone()
        }
    }

    /// As [`Gate::for_peer`], at a shim's front. The daemon may be an older one, which would admit
    /// anyone on loopback.
    pub(crate) fn for_forwarded(&self, user: PeerUser) -> Self {
        let mut gate = self.for_peer(user);
        gate.loopback = gate.is_own_user;
        gate
    }

    /// The gate of a shim's front. The daemon's token applies where the front has none.
    pub(crate) fn behind(self, daemon: &Self) -> Self {
        Self {
            token: self.token.or_else(|| daemon.token.clone()),
            open_backend: self.open_backend || daemon.open_backend,
            ..self
        }
    }

    /// Whether a network client that presents this token, or none, may use everything.
    pub fn admits(&self, presented: Option<&str>) -> bool {
        let is_presented = |token: &String| {
            presented.is_some_and(|given| token.as_bytes().ct_eq(given.as_bytes()).into())
        };
        match &self.token {
            Some(token) => is_presented(token),
            None => self.is_own_user || self.made_token.as_ref().is_some_and(is_presented),
        }
    }

    /// Why a client was not admitted, and what it can do.
    pub fn refusal(&self) -> &'static str {
        if self.token.is_some() {
            "unauthorized: present the server's SNOD_TOKEN, as a bearer header over HTTP or as params._meta[\"snod/token\"] on a socket"
        } else if self.made_token.is_some() {
            "unauthorized: this client is not known to be the server's own user, so present the token in the server's $SNO_HOME/token: as SNOD_TOKEN to synoema-mcp, as a bearer header over HTTP or as params._meta[\"snod/token\"] on a socket"
        } else {
            "unauthorized: this listener is open to other users or machines, so set SNOD_TOKEN on the server and present it"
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
