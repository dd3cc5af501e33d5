//! The one limit on memory that a run's instances, and the values between them, share.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

pub(super) struct Ledger {
    limit: usize,
    main: AtomicUsize,
    others: AtomicUsize,
}

/// Bytes that count against the limit until this is dropped.
pub(super) struct Charge {
    ledger: Arc<Ledger>,
    bytes: usize,
}

impl Ledger {
    pub fn new(limit: usize) -> Arc<Ledger> {
        Arc::new(Ledger {
            limit,
            main: AtomicUsize::new(0),
            others: AtomicUsize::new(0),
        })
    }

    /// The main instance comes first: it may have the whole limit, whatever others hold.
    pub fn grow_main(&self, bytes: usize) -> bool {
        if bytes > self.limit {
            return false;
        }
        self.main.store(bytes, SeqCst);
        true
    }

    pub fn is_overdrawn(&self) -> bool {
        self.main.load(SeqCst) + self.others.load(SeqCst) > self.limit
    }
}

impl Charge {
    pub fn new(ledger: &Arc<Ledger>) -> Charge {
        Charge {
            ledger: ledger.clone(),
            bytes: 0,
        }
    }

    /// Says whether there was room for so many bytes in all.
    pub fn raise_to(&mut self, bytes: usize) -> bool {
        let more = bytes.saturating_sub(self.bytes);
        if more == 0 {
            return true;
        }
        self.ledger.others.fetch_add(more, SeqCst);
        if self.ledger.is_overdrawn() {
            self.ledger.others.fetch_sub(more, SeqCst);
            return false;
        }
        self.bytes = bytes;
        true
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.ledger.others.fetch_sub(self.bytes, SeqCst);
    }
}
