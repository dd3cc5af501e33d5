//! The warm state that all clients share.

use sno_config::Settings;
use sno_toolchain::Toolchain;

use crate::session::NamedSessions;
use crate::tools::{dev, packages, search, symbols};

/// One field for each group that keeps something between calls. Building it must be quick, since
/// `initialize` waits for it: slow work belongs in [`Shared::warm_up`] or in the first call.
pub struct Shared {
    pub settings: Settings,
    pub toolchain: Toolchain,
    pub dev: dev::State,
    pub packages: packages::State,
    pub schemas: sno_schemas::Cache,
    pub search: search::State,
    pub symbols: symbols::Projects,
    pub(crate) sessions: NamedSessions,
}

impl Shared {
    pub fn new(settings: Settings) -> Self {
        let toolchain = Toolchain::new(&settings);
        Self {
            dev: dev::State::new(&settings),
            packages: packages::State::new(&settings),
            schemas: sno_schemas::Cache::default(),
            search: search::State::new(&settings, &toolchain),
            symbols: symbols::Projects::default(),
            sessions: NamedSessions::default(),
            settings,
            toolchain,
        }
    }

    /// Runs once, in the background, while clients are already served.
    pub fn warm_up(&self) {
        self.toolchain.warm_up();
    }
}
