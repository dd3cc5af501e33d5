//! Counting what each thread allocates.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;

/// A review is due once this many bytes have been allocated, each checkpoint counting as some.
const BYTES_BETWEEN_REVIEWS: isize = 64 << 10;
const BYTES_PER_CHECKPOINT: isize = BYTES_BETWEEN_REVIEWS / 128;

struct Counts {
    /// Allocated less freed. A thread may free what another allocated, so it can be negative.
    held: Cell<isize>,
    largest: Cell<usize>,
    until_review: Cell<isize>,
}

thread_local! {
    // It has no destructor and needs no allocation, so the allocator may use it at any time.
    static COUNTS: Counts = const {
        Counts {
            held: Cell::new(0),
            largest: Cell::new(0),
            until_review: Cell::new(0),
        }
    };
}

/// An allocator whose bytes count towards the budget of the thread that asks for them.
pub struct Counted<A>(pub A);

#[allow(unsafe_code)]
// SAFETY: every call is passed on unchanged, and counting neither allocates nor unwinds.
unsafe impl<A: GlobalAlloc> GlobalAlloc for Counted<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(0, layout.size());
        // SAFETY: the caller keeps this same method's contract.
        unsafe { self.0.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(0, layout.size());
        // SAFETY: the caller keeps this same method's contract.
        unsafe { self.0.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        count(layout.size(), new_size);
        // SAFETY: the caller keeps this same method's contract.
        unsafe { self.0.realloc(block, layout, new_size) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(layout.size(), 0);
        // SAFETY: the caller keeps this same method's contract.
        unsafe { self.0.dealloc(block, layout) }
    }
}

#[inline]
fn count(freed: usize, allocated: usize) {
    COUNTS.with(|counts| {
        let growth = allocated as isize - freed as isize;
        counts.held.set(counts.held.get().wrapping_add(growth));
        let until_review = counts.until_review.get();
        (counts.until_review).set(until_review.saturating_sub(allocated as isize));
        if allocated > counts.largest.get() {
            counts.largest.set(allocated);
        }
    });
}

#[inline]
pub(crate) fn is_review_due() -> bool {
    COUNTS.with(|counts| {
        let left = (counts.until_review.get()).saturating_sub(BYTES_PER_CHECKPOINT);
        counts.until_review.set(left);
        left < 0
    })
}

pub(crate) fn postpone_review() {
    COUNTS.with(|counts| counts.until_review.set(BYTES_BETWEEN_REVIEWS));
}

pub(crate) fn held_bytes() -> isize {
    COUNTS.with(|counts| counts.held.get())
}

/// The largest block that this thread has asked for since the last call.
pub(crate) fn take_largest() -> usize {
    COUNTS.with(|counts| counts.largest.take())
}
