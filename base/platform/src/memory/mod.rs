//! How much memory there is, and how much a process has taken.

mod cgroup;
pub mod huge_pages;

use std::fs::read_to_string;
use std::path::Path;

/// Whether [`resident_bytes`] works on this system.
pub const IS_MEASURED: bool = cfg!(target_os = "linux");

/// The memory of the machine, or of the container if that is less.
pub fn limit_bytes() -> usize {
    let read = |path: &Path| read_to_string(path).ok();
    let of_container = cgroup::cgroup_limit(&read).unwrap_or(usize::MAX);
    of_container.min(machine_bytes())
}

pub fn machine_bytes() -> usize {
    #[allow(unsafe_code)]
    // SAFETY: `sysconf` takes a number and gives one.
    let pages = unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) };
    let pages = usize::try_from(pages).unwrap_or(usize::MAX);
    pages.saturating_mul(rustix::param::page_size())
}

/// The memory of a process that no file backs: its heaps, its stacks and the code that it made.
pub fn resident_bytes(pid: u32) -> Option<usize> {
    let text = read_to_string(format!("/proc/{pid}/statm")).ok()?;
    let mut pages = text.split(' ').skip(1).map(str::parse::<usize>);
    let resident = pages.next()?.ok()?;
    let from_files = pages.next()?.ok()?;
    Some(resident.saturating_sub(from_files) * rustix::param::page_size())
}
