//! The daemon: its tools, the state that they keep warm, and its life from start to stop.
//!
//! Framing and the protocol's revisions belong to `sno-transports`, and the compiler to
//! `sno-toolchain`. This crate joins the two.

mod shared;
pub mod tool;
pub mod tools;

pub use shared::{CacheStats, Shared};
