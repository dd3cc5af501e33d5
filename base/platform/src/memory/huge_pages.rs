//! Asks for huge pages behind a program's memory and stack, once it has outgrown a small start.
//!
//! A program that allocates or recurses a lot otherwise spends much of its time on page faults.

use std::ops::Range;

/// What stays in ordinary pages, so that a small program never pays for clearing a huge one.
const SMALL_START: usize = 2 << 20;

/// For this process and those that it starts.
pub fn allow(allowed: bool) {
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(!allowed);
    #[cfg(not(target_os = "linux"))]
    let _ = allowed;
}

/// For a linear memory that never moves, with `reserved` bytes of address space from `base`.
pub fn for_memory(base: *mut u8, reserved: usize) {
    advise(base, base.addr() + SMALL_START..base.addr() + reserved);
}

/// For the `bytes` of this thread's stack below the caller.
pub fn for_stack(bytes: usize) {
    let mut marker = 0u8;
    let top = &raw mut marker;
    advise(top, top.addr() - bytes..top.addr() - SMALL_START);
}

#[cfg(target_os = "linux")]
fn advise(mapping: *mut u8, addresses: Range<usize>) {
    use rustix::mm::{Advice, madvise};
    const HUGE_PAGE: usize = 2 << 20;
    let start = addresses.start.next_multiple_of(HUGE_PAGE);
    let length = addresses.end.saturating_sub(start) / HUGE_PAGE * HUGE_PAGE;
    #[allow(unsafe_code)]
    // SAFETY: the range lies in a mapping of this run, and this advice changes neither contents
    // nor access rights. A kernel without huge pages refuses it, which does no harm.
    unsafe {
        madvise(
            mapping.with_addr(start).cast(),
            length,
            Advice::LinuxHugepage,
        )
    }
    .ok();
}

#[cfg(not(target_os = "linux"))]
fn advise(_: *mut u8, _: Range<usize>) {}
