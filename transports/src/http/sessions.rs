//! The HTTP sessions of the revisions that have a handshake.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::connection::Connection;
use crate::lock;

/// Many clients never send DELETE. One that comes back after this gets 404 and shakes hands again.
const IDLE_LIMIT: Duration = Duration::from_secs(24 * 60 * 60);

pub struct Sessions {
    limit: usize,
    open: Mutex<HashMap<String, Session>>,
}

struct Session {
    connection: Arc<Connection>,
    last_used: Instant,
}

impl Sessions {
    pub fn new(limit: usize) -> Self {
        Self {
            limit,
            open: Mutex::default(),
        }
    }

    /// Keeps `connection` under a new id. At the limit, the least recently used session ends.
    pub fn insert(&self, connection: Arc<Connection>) -> String {
        let mut open = lock(&self.open);
        open.retain(|_, session| session.last_used.elapsed() < IDLE_LIMIT);
        if open.len() >= self.limit
            && let Some(oldest) = open
                .iter()
                .min_by_key(|(_, session)| session.last_used)
                .map(|(id, _)| id.clone())
        {
            open.remove(&oldest);
        }
        let id = ulid::Ulid::generate().to_string();
        open.insert(
            id.clone(),
            Session {
                connection,
                last_used: Instant::now(),
            },
        );
        id
    }

    pub fn get(&self, id: &str) -> Option<Arc<Connection>> {
        let mut open = lock(&self.open);
        let session = open.get_mut(id)?;
        session.last_used = Instant::now();
        Some(Arc::clone(&session.connection))
    }

    pub fn remove(&self, id: &str) -> Option<Arc<Connection>> {
        lock(&self.open)
            .remove(id)
            .map(|session| session.connection)
    }
}
