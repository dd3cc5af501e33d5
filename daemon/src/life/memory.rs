//! Keeping a quiet daemon small. The programs allocate with mimalloc.

use mimalloc::sys::{mi_option_allow_thp, mi_option_arena_purge_immediate_size};

/// More calls at once than this are a crowd.
const FEW_CALLS: usize = 4;
/// The smallest free block that goes straight back to the system: in a crowd, and as mimalloc has it.
const CROWDED_KIB: std::ffi::c_long = 1 << 10;
const ROOMY_KIB: std::ffi::c_long = 32 << 10;

/// Huge pages would double the heap of an idle daemon, and save it no time.
pub fn use_small_pages() {
    mimalloc::option_set(mi_option_allow_thp, 0);
    sno_platform::memory::huge_pages::allow(false);
}

/// The allocator cuts each thread's pages from freed blocks, which are still resident, so among many
/// threads memory creeps up to several times what is in use. Returning large blocks at once stops
/// that, but costs page faults, which a lone client is spared.
pub fn adapt_to(calls_at_once: usize) {
    let kib = match calls_at_once {
        0 => ROOMY_KIB,
        1..=FEW_CALLS => return,
        _ => CROWDED_KIB,
    };
    mimalloc::option_set(mi_option_arena_purge_immediate_size, kib);
}

/// The allocator returns freed memory only while it is in use, so a burst's would stay.
pub fn give_back() {
    mimalloc::collect(true);
}
