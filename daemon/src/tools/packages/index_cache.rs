//! Keeps a remote registry's index for a while, so that each search is not a download.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use sno_packages::{Registry, Release, Result};

/// A failure is kept too, or a registry that is down would cost every call its timeout.
const LIFETIME: Duration = Duration::from_secs(60);

type Releases = Result<Arc<[Release]>>;

pub struct IndexCache {
    registry: Registry,
    latest: Mutex<Option<(Instant, Releases)>>,
}

impl IndexCache {
    pub fn new(registry: Registry) -> Self {
        Self {
            registry,
            latest: Mutex::default(),
        }
    }

    pub fn releases(&self) -> Releases {
        let fetch = || self.registry.releases().map(Arc::from);
        if matches!(self.registry, Registry::Folder(_)) {
            return fetch();
        }
        let mut latest = sno_transports::lock(&self.latest);
        latest.take_if(|(fetched, _)| fetched.elapsed() > LIFETIME);
        let (_, releases) = latest.get_or_insert_with(|| {
            let releases = fetch();
            (Instant::now(), releases)
        });
        releases.clone()
    }
}
