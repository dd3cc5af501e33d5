//! Carries JSON-RPC between clients and a [`service::Service`].
//!
//! Bytes become frames in [`framing`], and a [`connection`] answers frames in MCP or in the plain
//! dialect. [`stream`] serves connections on sockets and stdio, [`http`] serves them over HTTP, and
//! [`shim`] forwards them to a daemon.
//!
//! This crate has never heard of the language: tools are names, schemas and JSON.

pub mod access;
pub mod client;
pub mod connection;
pub mod control;
pub mod framing;
pub mod http;
pub mod listen;
mod message;
pub mod owned_file;
mod probes;
pub mod ready;
mod revision;
pub mod service;
pub mod shim;
pub mod stream;
mod token;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// The version of all three programs.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// How long a program that was told to stop waits for the calls in flight.
pub const DRAIN_LIMIT: Duration = Duration::from_secs(5);

/// Locks `mutex` even if a holder panicked: a panic costs one reply, not all that follow.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
