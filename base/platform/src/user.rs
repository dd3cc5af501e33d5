//! The user that this process runs as.

/// The user whose rights this process has.
pub fn id() -> u32 {
    rustix::process::geteuid().as_raw()
}

/// The user who started this process.
pub fn login_id() -> u32 {
    rustix::process::getuid().as_raw()
}

pub fn is_administrator() -> bool {
    rustix::process::geteuid().is_root()
}
