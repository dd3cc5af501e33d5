//! Every call that is particular to an operating system, named for what the caller wants.
//!
//! Linux and macOS are written, and a port to another system starts here. What `std` does the same way
//! everywhere, such as locking a file, is not wrapped. This crate knows nothing of the product: no
//! settings, no paths of its own and no messages for users.

pub mod diversion;
pub mod fs;
pub mod gpio;
pub mod memory;
pub mod process;
pub mod readiness;
pub mod signals;
pub mod socket;
pub mod stdio;
pub mod supervisor;
pub mod threads;
pub mod user;

use std::io::{self, Read};

/// For what differs by custom, such as where other programs keep their settings.
pub const IS_MACOS: bool = cfg!(target_os = "macos");

/// Fills `bytes` with randomness that is fit for a secret.
pub fn fill_random(bytes: &mut [u8]) -> io::Result<()> {
    std::fs::File::open("/dev/urandom")?.read_exact(bytes)
}

/// How many threads of this process can run at once.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
