//! Searches the built-in knowledge, an installed pack and the user's projects.
//!
//! [`Retriever`] is the way in, for the daemon and the command line alike. Nothing is read or
//! started before the first search. This crate knows nothing of MCP or of async runtimes.

mod absent;
mod answer;
mod chunk;
mod collection;
mod crowding;
mod error;
mod indexes;
pub mod install;
mod keeper;
pub mod knowledge;
mod library;
mod named;
pub mod pack;
mod parallel;
mod present;
mod project;
mod query;
mod rank;
mod relevance;
mod retriever;
mod shard;
mod store;
mod terms;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use collection::Summary;
pub use error::{Error, Result};
pub use indexes::{StoredIndex, stored_indexes};
pub use query::{
    DEFAULT_HITS, Found, Hit, INDEXING_STAGE, MAX_HITS, Mode, Observer, Query, Unobserved,
};
pub use retriever::Retriever;
pub use sno_config::RagScope as Scope;

/// Locks state that stays usable after a panic in another thread.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// 64 bits of a hash that is the same in every build.
fn digest(parts: &[&[u8]]) -> u64 {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher
            .update(&(part.len() as u64).to_le_bytes())
            .update(part);
    }
    let mut first = [0; 8];
    hasher.finalize_xof().fill(&mut first);
    u64::from_le_bytes(first)
}
