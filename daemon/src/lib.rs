//! The daemon: its tools, the state that they keep warm, and its life from start to stop.
//!
//! Framing and the protocol's revisions belong to `sno-transports`, and the compiler to
//! `sno-toolchain`. This crate joins the two.

mod daemon;
mod handler;
pub mod life;
mod logging;
pub mod lsp;
mod reference;
mod registry;
mod resources;
mod roots;
mod session;
mod shared;
pub mod status;
pub mod tool;
pub mod tools;
mod traffic;

pub use reference::reference_page;
pub use shared::Shared;

/// Budgets see memory through it. Here, and not in the program's own crate, whose level of
/// optimisation would not inline it.
#[global_allocator]
static ALLOCATOR: sno_budget::Counted<mimalloc::MiMalloc> = sno_budget::Counted(mimalloc::MiMalloc);
