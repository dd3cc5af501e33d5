//! What a helper needs before its first element: the function, and the top-level values that it reads.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use rustc_hash::FxHashMap;
use sno_std::host::{SLOT_BYTES, SLOT_READY, VALUE_IN_CELL_TAG};
use wasmtime::{AsContextMut, Result};

use super::heap::{self, HEADER_BYTES, Header, Heap, Reader, WORD, word};
use super::ledger::Ledger;
use super::packet::{Link, Packer, Packet, Refusal, Unpacked};

pub(super) struct Context {
    /// Its roots are the closure that a helper calls, and then the values that are cells.
    pub packet: Packet,
    /// The cells that elements may point to as well, by their address in the main instance.
    shared: FxHashMap<u32, Link>,
    slots: Vec<Slot>,
    /// The address of the empty list.
    pub empty: u32,
    /// Set once nothing more is wanted of the helpers that hold it.
    pub is_withdrawn: AtomicBool,
}

/// Where a top-level value is kept, and what the main instance has there.
struct Slot {
    address: usize,
    bytes: [u8; SLOT_BYTES],
    is_for_cell: bool,
}

impl Slot {
    fn holds_cell(&self, bytes: &[u8]) -> bool {
        self.is_for_cell && word(bytes, 0).is_ok_and(|state| state == SLOT_READY)
    }
}

impl Context {
    /// `values` is the constant list of slots that the compiler made.
    pub fn pack(
        reader: &mut dyn Reader,
        task: u32,
        mut values: u32,
        ledger: &Arc<Ledger>,
        allowance: Duration,
    ) -> Result<Context, Refusal> {
        let (memory, mut slots) = (reader.bytes(), Vec::new());
        while let Some(rest) = heap::tail(memory, values)? {
            let address = word(memory, values as usize + HEADER_BYTES)? as usize;
            let bytes = memory.get(address..).and_then(<[u8]>::first_chunk);
            slots.push(Slot {
                address,
                bytes: *bytes.ok_or_else(heap::damaged)?,
                is_for_cell: Header::at(memory, values as usize)?.tag() == VALUE_IN_CELL_TAG,
            });
            values = rest;
        }
        let mut known = |_| None;
        let mut packer = Packer::new(reader, &mut known, ledger, allowance);
        packer.add(task)?;
        for slot in slots.iter().filter(|slot| slot.holds_cell(&slot.bytes)) {
            packer.add(word(&slot.bytes, WORD)?)?;
        }
        Ok(Context {
            packet: packer.packet,
            shared: packer.shared,
            slots,
            empty: values,
            is_withdrawn: AtomicBool::new(false),
        })
    }

    pub fn find(&self, cell: u32) -> Option<Link> {
        self.shared.get(&cell).map(|link| link.as_context())
    }

    /// Gives a new instance the values, as if it had computed them.
    pub fn install(&self, mut store: impl AsContextMut, heap: &Heap) -> Result<Unpacked> {
        let unpacked = self.packet.unpack(&mut store, heap, &[])?;
        let memory = heap.memory.data_mut(&mut store);
        let mut cells = unpacked.roots.iter().skip(1);
        for slot in &self.slots {
            let place = memory.get_mut(slot.address..slot.address + SLOT_BYTES);
            let place = place.ok_or_else(heap::damaged)?;
            place.copy_from_slice(&slot.bytes);
            if slot.holds_cell(&slot.bytes) {
                heap::set_word(place, WORD, *cells.next().ok_or_else(heap::damaged)?)?;
            }
        }
        Ok(unpacked)
    }

    /// Whether a helper has computed a top-level value in a cell, which the main instance had not.
    pub fn is_behind(&self, memory: &[u8]) -> bool {
        self.slots.iter().any(|slot| {
            let now = memory.get(slot.address..).unwrap_or_default();
            slot.holds_cell(now) && !slot.holds_cell(&slot.bytes)
        })
    }
}
