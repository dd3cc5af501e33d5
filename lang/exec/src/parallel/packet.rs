//! Values on their way from one instance to another.
//!
//! A cell is copied once, however many others point to it, and no walk uses the stack. A cell that
//! the receiver has already is not copied at all.

use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;
use wasmtime::{AsContextMut, Error, Result};

use super::heap::{self, HEADER_BYTES, Header, Heap, Reader, WORD, set_word, word};
use super::ledger::{Charge, Ledger};

/// About what packing and unpacking take. A clock would also count the time lost to other threads.
const PACKET_COST: Duration = Duration::from_micros(1);
const CELL_NANOS: u64 = 80;
const BYTES_PER_NANO: u64 = 2;

/// A pointer in a packet. Addresses are multiples of four, so the low bits tell the kinds apart.
#[derive(Clone, Copy)]
pub(super) struct Link(u32);

impl Link {
    const OWN: u32 = 1;
    const OF_CONTEXT: u32 = 2;

    /// To a cell that is in the receiver's memory already.
    pub fn to_address(address: u32) -> Link {
        Link(address)
    }

    /// The same cell, for a later packet that goes to a receiver of this one.
    pub fn as_context(self) -> Link {
        Link(self.0 & !3 | Link::OF_CONTEXT)
    }

    fn resolve(self, own: &[u32], context: &[u32]) -> Result<u32> {
        let addresses = match self.0 & 3 {
            Link::OWN => own,
            Link::OF_CONTEXT => context,
            _ => return Ok(self.0),
        };
        let found = addresses.get(self.0 as usize >> 2);
        found.copied().ok_or_else(heap::damaged)
    }
}

pub(super) struct Packet {
    bytes: Vec<u8>,
    cells: Vec<Packed>,
    /// The values that it carries.
    roots: Vec<Link>,
    charge: Charge,
}

struct Packed {
    start: u32,
    /// Its address in the sender's memory, unless it is a changed copy.
    origin: Option<std::num::NonZeroU32>,
}

/// A packet's cells in the receiver's memory. Each root has one reference, which is the caller's.
pub(super) struct Unpacked {
    pub roots: Vec<u32>,
    pub addresses: Vec<u32>,
}

/// Why values stay where they are.
pub(super) enum Refusal {
    /// One is mutable, or they would take too long or too much memory.
    Declined,
    Failed(Error),
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Refusal {
        Refusal::Failed(error)
    }
}

impl Packet {
    pub fn size(&self) -> usize {
        self.bytes.len() + size_of_val(&self.cells[..])
    }

    pub fn cost(&self) -> Duration {
        let nanos = self.cells.len() as u64 * CELL_NANOS + self.bytes.len() as u64 / BYTES_PER_NANO;
        PACKET_COST + Duration::from_nanos(nanos)
    }

    /// For each cell that is a true copy, its address in `unpacked` and that of its original.
    pub fn origins(&self, unpacked: &Unpacked) -> FxHashMap<u32, u32> {
        let pairs = unpacked.addresses.iter().zip(&self.cells);
        let copies = pairs.filter_map(|(copy, cell)| Some((*copy, cell.origin?.get())));
        copies.collect()
    }

    fn spans(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        let starts = self.cells.iter().map(|cell| cell.start as usize);
        let ends = starts.clone().skip(1).chain([self.bytes.len()]);
        starts.zip(ends).map(|(start, end)| start..end)
    }

    /// `context` has the addresses of the cells of the packet that this one builds on.
    pub fn unpack(
        &self,
        mut store: impl AsContextMut,
        heap: &Heap,
        context: &[u32],
    ) -> Result<Unpacked> {
        let mut addresses = Vec::with_capacity(self.cells.len());
        for span in self.spans() {
            let header = Header::at(&self.bytes, span.start)?;
            addresses.push(heap.allocate(&mut store, span.len(), header)?);
        }
        let memory = heap.memory.data_mut(&mut store);
        let refer = |memory: &mut [u8], link: Link| {
            let target = link.resolve(&addresses, context)?;
            heap::retain(memory, target).map(|()| target)
        };
        for (span, &cell) in self.spans().zip(&addresses) {
            let cell = cell as usize;
            let body = memory.get_mut(cell + HEADER_BYTES..cell + span.len());
            let body = body.ok_or_else(heap::damaged)?;
            body.copy_from_slice(&self.bytes[span.start + HEADER_BYTES..span.end]);
            for field in heap::pointers(memory, cell)?.step_by(WORD) {
                let link = Link(word(memory, field)?);
                let target = refer(memory, link)?;
                set_word(memory, field, target)?;
            }
        }
        let roots = self.roots.iter().map(|root| refer(memory, *root));
        Ok(Unpacked {
            roots: roots.collect::<Result<_>>()?,
            addresses,
        })
    }
}

pub(super) struct Packer<'p> {
    reader: &'p mut dyn Reader,
    /// Finds a cell that the receiver has. It is asked only about cells with several references.
    known: &'p mut dyn FnMut(u32) -> Option<Link>,
    allowance: Duration,
    pub packet: Packet,
    /// The packed cells that have several references, by address.
    pub shared: FxHashMap<u32, Link>,
    /// How many references to those come from outside the packet.
    pub outside_references: u64,
    /// The cells before this one have links in place of their pointers.
    linked: usize,
}

impl<'p> Packer<'p> {
    pub fn new(
        reader: &'p mut dyn Reader,
        known: &'p mut dyn FnMut(u32) -> Option<Link>,
        ledger: &Arc<Ledger>,
        allowance: Duration,
    ) -> Self {
        Packer {
            reader,
            known,
            allowance,
            packet: Packet {
                bytes: Vec::new(),
                cells: Vec::new(),
                roots: Vec::new(),
                charge: Charge::new(ledger),
            },
            shared: FxHashMap::default(),
            outside_references: 0,
            linked: 0,
        }
    }

    pub fn add(&mut self, value: u32) -> Result<(), Refusal> {
        let root = self.link(value)?;
        self.packet.roots.push(root);
        self.link_fields()
    }

    /// Adds a list that starts with the first `count` elements of another. `empty` is the empty
    /// list. A constant part is kept whole, so more elements may follow.
    pub fn add_start(&mut self, mut list: u32, count: usize, empty: u32) -> Result<(), Refusal> {
        let mut links = Vec::with_capacity(count + 1);
        let mut end = empty;
        while links.len() < count {
            let header = Header::at(self.reader.bytes(), list as usize)?;
            if header.is_static() {
                end = list;
                break;
            }
            links.push(self.copy(list, header)?);
            list = heap::tail(self.reader.bytes(), list)?.ok_or_else(heap::damaged)?;
        }
        links.push(Link::to_address(end));
        for rest in &links[1..] {
            let cell = &mut self.packet.cells[self.linked];
            cell.origin = None;
            let fields = heap::pointers(&self.packet.bytes, cell.start as usize)?;
            self.link_range(fields.start..fields.end - WORD)?;
            set_word(&mut self.packet.bytes, fields.end - WORD, rest.0)?;
            self.linked += 1;
        }
        self.packet.roots.push(links[0]);
        self.link_fields()
    }

    /// The packed cells are their own queue, which grows as it is worked off.
    fn link_fields(&mut self) -> Result<(), Refusal> {
        while let Some(cell) = self.packet.cells.get(self.linked) {
            let fields = heap::pointers(&self.packet.bytes, cell.start as usize)?;
            self.link_range(fields)?;
            self.linked += 1;
        }
        Ok(())
    }

    fn link_range(&mut self, fields: std::ops::Range<usize>) -> Result<(), Refusal> {
        for field in fields.step_by(WORD) {
            let link = self.link(word(&self.packet.bytes, field)?)?;
            set_word(&mut self.packet.bytes, field, link.0)?;
        }
        Ok(())
    }

    fn link(&mut self, cell: u32) -> Result<Link, Refusal> {
        let memory = self.reader.bytes();
        let (count, header) = (
            word(memory, cell as usize)?,
            Header::at(memory, cell as usize)?,
        );
        if header.is_static() {
            return Ok(Link::to_address(cell));
        }
        if count == 1 {
            return self.copy(cell, header);
        }
        if let Some(link) = self.shared.get(&cell) {
            self.outside_references = self.outside_references.saturating_sub(1);
            return Ok(*link);
        }
        if let Some(link) = (self.known)(cell) {
            return Ok(link);
        }
        let link = self.copy(cell, header)?;
        self.shared.insert(cell, link);
        self.outside_references += u64::from(count.saturating_sub(1));
        Ok(link)
    }

    fn copy(&mut self, cell: u32, header: Header) -> Result<Link, Refusal> {
        let size = self.reader.size(cell, header)?;
        let packet = &mut self.packet;
        let cost = packet.cost() + Duration::from_nanos(size as u64 / BYTES_PER_NANO);
        // The charge rises in steps, since other threads read the ledger.
        let held = (packet.size() + size).next_power_of_two();
        if header.is_mutable() || cost > self.allowance || !packet.charge.raise_to(held) {
            return Err(Refusal::Declined);
        }
        let original = self.reader.bytes().get(cell as usize..cell as usize + size);
        packet.cells.push(Packed {
            start: packet.bytes.len() as u32,
            origin: cell.try_into().ok(),
        });
        (packet.bytes).extend_from_slice(original.ok_or_else(heap::damaged)?);
        Ok(Link((packet.cells.len() as u32 - 1) << 2 | Link::OWN))
    }
}
