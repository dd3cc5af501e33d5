//! Keeping a quiet daemon small. The programs allocate with mimalloc.

use mimalloc::sys::mi_option_allow_thp;

/// Huge pages would double the heap of an idle daemon, and save it no time.
pub fn use_small_pages() {
    mimalloc::option_set(mi_option_allow_thp, 0);
    allow_huge_pages(false);
}

/// A worker inherits the daemon's choice, and its programs do gain from huge pages.
pub fn allow_huge_pages(allowed: bool) {
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(!allowed);
    #[cfg(not(target_os = "linux"))]
    let _ = allowed;
}

/// The allocator returns freed memory only while it is in use, so a burst's would stay.
pub fn give_back() {
    mimalloc::collect(true);
}
