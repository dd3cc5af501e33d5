//! What a handler knows about the call that it is serving.

use std::sync::Arc;

use sno_config::{ClientSettings, Settings};
use sno_transports::service::{Cancel, Progress};

use super::roots::Focus;
use crate::Shared;
use crate::roots::Roots;
use crate::session::Session;

/// Who is calling.
#[derive(Clone, Debug)]
pub struct Client {
    pub roots: Roots,
    /// This connection's own settings.
    pub settings: ClientSettings,
    /// True on stdio, or on a Unix socket as the daemon's user.
    pub local: bool,
}

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub shared: &'a Shared,
    pub client: &'a Client,
    /// Long work looks at this often, and stops. Whatever it returns then is not sent.
    pub cancel: &'a Cancel,
    /// Tells this connection from the others.
    pub(crate) connection: u64,
    /// `None` in the client's first root.
    pub(crate) focus: Option<Focus<'a>>,
    pub(crate) session: &'a Arc<Session>,
    pub(crate) progress: &'a (dyn Fn(Progress) + Sync),
}

impl Call<'_> {
    /// The daemon's settings. The connection's own are in `client.settings`.
    pub fn settings(&self) -> &Settings {
        &self.shared.settings
    }

    /// Tells the client how far the work has come, if it asked to be told. `done` must grow.
    pub fn progress(&self, done: u64, total: Option<u64>, message: &str) {
        (self.progress)(Progress {
            done,
            total,
            message,
        });
    }

    /// Counts one look-up in a shared cache, for `session_info`.
    pub fn note_cache(&self, hit: bool) {
        self.session.note_cache(hit);
    }
}
