//! The elements of one `pmap` that have been copied for the helpers.
//!
//! Copying is paid for from a credit, to which half of the time of all finished work is added. So
//! elements that are quicker to map than to copy soon end the offer.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use wasmtime::Result;

use super::context::Context;
use super::crew::{Batch, Crew, Progress, Ticket};
use super::heap::{self, Reader};
use super::ledger::Ledger;
use super::packet::{Packer, Packet, Refusal};

/// A batch is at most this small a share of what is left, so that uneven work evens out.
const BATCHES_AHEAD: usize = 2048;
const MAX_BATCH: usize = 64;
const MAX_QUEUED_BYTES: usize = 16 << 20;
/// Counting an element may use this much of the credit, and takes a tenth of it.
const CREDIT_PER_COUNTED: Duration = Duration::from_nanos(40);
const LEAST_CREDIT: Duration = Duration::from_micros(20);

pub(super) struct Offer {
    context: Arc<Context>,
    ledger: Arc<Ledger>,
    /// In the order of the list, from where the main instance is.
    tickets: VecDeque<Arc<Ticket>>,
    /// The rest of the list after them.
    rest: u32,
    credit: Duration,
    /// When the main instance started on a batch of its own.
    reclaimed_at: Option<Instant>,
    /// The work that the main instance was spared, and what it spent on packing and waiting.
    saved: Duration,
    spent: Duration,
}

pub(super) enum Next {
    /// The main instance runs so many elements.
    Here(usize),
    Results(Packet, usize),
    /// Nothing more comes of the offer. The main instance runs so many elements first.
    Over(usize),
}

impl Offer {
    pub fn new(context: Context, ledger: &Arc<Ledger>, rest: u32, credit: Duration) -> Offer {
        Offer {
            credit: credit.saturating_sub(context.packet.cost()),
            context: context.into(),
            ledger: ledger.clone(),
            tickets: VecDeque::new(),
            rest,
            reclaimed_at: None,
            saved: Duration::ZERO,
            spent: Duration::ZERO,
        }
    }

    /// The main instance now starts on an element of its own, having packed since `packing_began`.
    pub fn note_start(&mut self, packing_began: Instant) {
        let now = Instant::now();
        self.spent += now - packing_began;
        self.reclaimed_at = Some(now);
    }

    /// The time that it has cost, beyond what it saved.
    pub fn waste(&self) -> Duration {
        self.spent.saturating_sub(self.saved)
    }

    pub fn next(&mut self, reader: &mut dyn Reader, crew: &Crew) -> Result<Next> {
        let started = Instant::now();
        if let Some(reclaimed_at) = self.reclaimed_at.take() {
            self.credit += (started - reclaimed_at) / 2;
        }
        let next = self.wait_for_next(reader, crew)?;
        let now = Instant::now();
        self.spent += now - started;
        if let Next::Here(_) = next {
            crew.note_main_is_working();
            self.reclaimed_at = Some(now);
        }
        Ok(next)
    }

    fn wait_for_next(&mut self, reader: &mut dyn Reader, crew: &Crew) -> Result<Next> {
        loop {
            self.credit += crew.take_work_done() / 2;
            self.feed(reader, crew)?;
            let Some(ticket) = self.tickets.front() else {
                return Ok(Next::Over(1));
            };
            let next = match crew.progress(ticket) {
                Progress::Running => continue,
                Progress::Reclaimed => Next::Here(ticket.count),
                Progress::Failed => Next::Over(ticket.count),
                Progress::Done(results) => {
                    self.saved += results.work;
                    Next::Results(results.packet, ticket.count)
                }
            };
            self.tickets.pop_front();
            return Ok(next);
        }
    }

    /// Tops up the queue, as far as the credit goes.
    pub fn feed(&mut self, reader: &mut dyn Reader, crew: &Crew) -> Result<()> {
        let (mut batches, mut bytes) = crew.backlog();
        let is_stocked = |batches: usize, bytes: usize, share: usize| {
            batches >= BATCHES_AHEAD / share
                || bytes >= MAX_QUEUED_BYTES / share && batches >= crew.size()
        };
        if self.credit < LEAST_CREDIT || is_stocked(batches, bytes, 2) {
            return Ok(());
        }
        let affordable = self.credit.div_duration_f32(CREDIT_PER_COUNTED) as usize;
        let most = affordable.min(BATCHES_AHEAD * MAX_BATCH);
        let (mut ahead, _) = skip(reader.bytes(), self.rest, most)?;
        let size = (ahead / BATCHES_AHEAD).max(1);
        while ahead > 0 && !is_stocked(batches, bytes, 1) {
            let count = size.min(ahead);
            let Some(elements) = self.pack(reader, count)? else {
                break;
            };
            (ahead, batches, bytes) = (ahead - count, batches + 1, bytes + elements.size());
            self.rest = skip(reader.bytes(), self.rest, count)?.1;
            self.tickets.push_back(crew.add(Batch {
                context: self.context.clone(),
                elements,
                count,
            }));
        }
        Ok(())
    }

    fn pack(&mut self, reader: &mut dyn Reader, count: usize) -> Result<Option<Packet>> {
        let mut known = |cell| self.context.find(cell);
        let mut packer = Packer::new(reader, &mut known, &self.ledger, self.credit);
        let outcome = packer.add_start(self.rest, count, self.context.empty);
        let packet = packer.packet;
        self.credit = self.credit.saturating_sub(packet.cost());
        match outcome {
            Ok(()) => Ok(Some(packet)),
            Err(Refusal::Declined) => Ok(None),
            Err(Refusal::Failed(error)) => Err(error),
        }
    }
}

impl Drop for Offer {
    fn drop(&mut self) {
        self.context.is_withdrawn.store(true, SeqCst);
    }
}

/// Passes at most `most` elements of a list. Gives how many it passed, and the rest.
pub(super) fn skip(memory: &[u8], mut list: u32, most: usize) -> Result<(usize, u32)> {
    for passed in 0..most {
        match heap::tail(memory, list)? {
            Some(rest) => list = rest,
            None => return Ok((passed, list)),
        }
    }
    Ok((most, list))
}
