//! The warm state that all clients share.

use sno_config::Settings;
pub use sno_toolchain::CacheStats;

use crate::session::NamedSessions;
use crate::tools::{dev, language, packages, schemas, search};

/// One field for each group that keeps something between calls. Building it must be quick, since
/// `initialize` waits for it: slow work belongs in [`Shared::warm_up`] or in the first call.
pub struct Shared {
    pub settings: Settings,
    pub language: language::State,
    pub dev: dev::State,
    pub packages: packages::State,
    pub schemas: schemas::State,
    pub search: search::State,
    pub(crate) sessions: NamedSessions,
}

impl Shared {
    pub fn new(settings: Settings) -> Self {
        Self {
            language: language::State::new(&settings),
            dev: dev::State::new(&settings),
            packages: packages::State::new(&settings),
            schemas: schemas::State::new(&settings),
            search: search::State::new(&settings),
            sessions: NamedSessions::default(),
            settings,
        }
    }

    /// Runs once, in the background, while clients are already served.
    pub fn warm_up(&self) {
        self.language.warm_up();
    }

    pub fn cache_stats(&self) -> Vec<CacheStats> {
        self.language.toolchain().cache_stats().into()
    }
}
