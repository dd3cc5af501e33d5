//! Who may have a worker, and whose must go when memory runs short. It knows no process.
//!
//! Most programs use little of the memory that they may, so a first attempt reserves none. One that
//! was evicted comes back with a reservation, and waits until that fits.

/// About what a worker takes to compile a small program.
pub(super) const WORKER_BYTES: usize = 32 << 20;

pub(super) type LeaseId = u64;

/// Why a worker must go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Eviction {
    /// It would fit by itself.
    Crowded,
    TooLarge,
}

pub(super) struct Ledger {
    max_leases: usize,
    max_bytes: usize,
    leases: Vec<Lease>,
    next_id: LeaseId,
}

/// The right to keep one worker busy.
struct Lease {
    id: LeaseId,
    client: u64,
    reserved: usize,
    used: usize,
    eviction: Option<Eviction>,
}

impl Ledger {
    pub fn new(max_leases: usize, max_bytes: usize) -> Ledger {
        Ledger {
            max_leases,
            max_bytes,
            leases: Vec::new(),
            next_id: 0,
        }
    }

    /// `None` means that the client has to wait.
    pub fn admit(&mut self, client: u64, reserved: usize) -> Option<LeaseId> {
        let reserved = reserved.min(self.max_bytes);
        let all = || self.leases.iter();
        let own = || all().filter(|lease| lease.client == client);
        // So one client gets half of the workers, the next half of the rest, and so on.
        if own().count() >= self.max_leases - self.leases.len() {
            return None;
        }
        let fits = if own().next().is_none() {
            // What others merely use does not keep a client from its first worker.
            reserved + all().map(|lease| lease.reserved).sum::<usize>() <= self.max_bytes
        } else {
            let claim = |lease: &Lease| lease.used.max(lease.reserved);
            let wanted = reserved.max(WORKER_BYTES);
            wanted + all().map(claim).sum::<usize>() <= self.max_bytes
                && wanted + own().map(claim).sum::<usize>() <= self.max_bytes / 2
        };
        if !fits {
            return None;
        }
        self.next_id += 1;
        self.leases.push(Lease {
            id: self.next_id,
            client,
            reserved,
            used: 0,
            eviction: None,
        });
        Some(self.next_id)
    }

    pub fn release(&mut self, id: LeaseId) {
        self.leases.retain(|lease| lease.id != id);
    }

    /// Notes what a worker uses now, and says whether it must go. Others learn so in their turn.
    pub fn record(&mut self, id: LeaseId, used: usize) -> Option<Eviction> {
        let at = self.leases.iter().position(|lease| lease.id == id)?;
        self.leases[at].used = used;
        if used > self.max_bytes {
            self.leases[at].eviction = Some(Eviction::TooLarge);
        }
        let client = self.leases[at].client;
        while self.staying(Some(client)).count() > 1 && self.used(Some(client)) > self.max_bytes / 2
        {
            self.evict_one_of(client);
        }
        while self.used(None) > self.max_bytes {
            let clients = self.staying(None).map(|lease| lease.client);
            let heaviest = clients.max_by_key(|client| self.used(Some(*client)))?;
            self.evict_one_of(heaviest);
        }
        self.leases[at].eviction
    }

    /// Of one client, or of all.
    fn staying(&self, client: Option<u64>) -> impl Iterator<Item = &Lease> {
        let staying = self.leases.iter().filter(|lease| lease.eviction.is_none());
        staying.filter(move |lease| client.is_none_or(|client| lease.client == client))
    }

    fn used(&self, client: Option<u64>) -> usize {
        self.staying(client).map(|lease| lease.used).sum()
    }

    /// The largest goes, but a reservation is honoured while a large worker without one is left.
    fn evict_one_of(&mut self, client: u64) {
        let leases = self.leases.iter_mut();
        let own = leases.filter(|lease| lease.client == client && lease.eviction.is_none());
        let is_fair_game = |lease: &Lease| lease.reserved == 0 && lease.used > WORKER_BYTES;
        if let Some(lease) = own.max_by_key(|lease| (is_fair_game(lease), lease.used)) {
            lease.eviction = Some(Eviction::Crowded);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIB: usize = 1 << 20;

    #[test]
    fn each_greedy_client_leaves_half_of_the_workers() {
        let mut ledger = Ledger::new(16, 8000 * MIB);
        let mut take_all = |client| std::iter::from_fn(|| ledger.admit(client, 0)).count();
        assert_eq!([1, 2, 3, 4, 5, 6].map(&mut take_all), [8, 4, 2, 1, 1, 0]);
    }

    #[test]
    fn a_client_with_several_workers_keeps_to_half_of_the_memory() {
        let mut ledger = Ledger::new(16, 1000 * MIB);
        let [first, second] = [1, 1].map(|client| ledger.admit(client, 0).unwrap());
        assert_eq!(ledger.record(first, 400 * MIB), None);
        assert_eq!(ledger.record(second, 200 * MIB), None);
        assert_eq!(ledger.record(first, 400 * MIB), Some(Eviction::Crowded));
        assert_eq!(ledger.record(second, 900 * MIB), None);
        assert_eq!(ledger.record(second, 1001 * MIB), Some(Eviction::TooLarge));
    }

    #[test]
    fn the_client_that_uses_most_gives_way() {
        let mut ledger = Ledger::new(16, 1000 * MIB);
        let greedy = ledger.admit(1, 0).unwrap();
        assert_eq!(ledger.record(greedy, 990 * MIB), None);
        assert_eq!(ledger.admit(1, 0), None);
        let modest = ledger.admit(2, 0).unwrap();
        assert_eq!(ledger.record(modest, 100 * MIB), None);
        assert_eq!(ledger.record(greedy, 990 * MIB), Some(Eviction::Crowded));
    }

    #[test]
    fn reservations_take_turns() {
        let mut ledger = Ledger::new(16, 1000 * MIB);
        let first = ledger.admit(1, 5000 * MIB).unwrap();
        assert_eq!(ledger.admit(2, 600 * MIB), None);
        assert!(ledger.admit(3, 0).is_some());
        ledger.release(first);
        assert!(ledger.admit(2, 600 * MIB).is_some());
    }
}
