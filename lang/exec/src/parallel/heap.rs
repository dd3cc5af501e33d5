//! The cells of one instance. Only their headers are known here: the instance's own code says how
//! large they are, and allocates them.

use std::ops::Range;

use sno_std::host::{
    ARRAY_OF_CELLS_HEADER, CELL_BYTES_EXPORT, MEMORY_EXPORT, MUTABLE_TAG, NEW_CELL_EXPORT,
};
use wasmtime::{AsContextMut, Error, Instance, Memory, Result, StoreContextMut, TypedFunc};

pub(super) const WORD: usize = 4;
pub(super) const HEADER_BYTES: usize = 2 * WORD;
const CLASSES: usize = 64;

/// A cell's second word: `tag << 16 | pointers << 6 | class`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Header(pub u32);

impl Header {
    pub fn at(bytes: &[u8], cell: usize) -> Result<Header> {
        word(bytes, cell + WORD).map(Header)
    }

    pub fn tag(self) -> u32 {
        self.0 >> 16
    }

    fn class(self) -> usize {
        self.0 as usize % CLASSES
    }

    /// Every instance has such a cell, at the same address.
    pub fn is_static(self) -> bool {
        self.class() == 0
    }

    pub fn is_mutable(self) -> bool {
        self.tag() == MUTABLE_TAG && self.0 < ARRAY_OF_CELLS_HEADER
    }
}

/// Where the pointers of the cell at an offset lie.
pub(super) fn pointers(bytes: &[u8], cell: usize) -> Result<Range<usize>> {
    let Header(header) = Header::at(bytes, cell)?;
    let (first, count) = if header >= ARRAY_OF_CELLS_HEADER {
        (HEADER_BYTES + 2 * WORD, word(bytes, cell + HEADER_BYTES)?)
    } else {
        (HEADER_BYTES, header >> 6 & 0x3ff)
    };
    Ok(cell + first..cell + first + count as usize * WORD)
}

/// The rest of a list, unless it is empty. That is the last pointer of its cell.
pub(super) fn tail(bytes: &[u8], list: u32) -> Result<Option<u32>> {
    let fields = pointers(bytes, list as usize)?;
    if fields.is_empty() {
        return Ok(None);
    }
    word(bytes, fields.end - WORD).map(Some)
}

pub(super) fn word(bytes: &[u8], offset: usize) -> Result<u32> {
    let found = bytes.get(offset..).and_then(<[u8]>::first_chunk);
    Ok(u32::from_le_bytes(*found.ok_or_else(damaged)?))
}

pub(super) fn set_word(bytes: &mut [u8], offset: usize, value: u32) -> Result<()> {
    let found = bytes.get_mut(offset..).and_then(<[u8]>::first_chunk_mut);
    *found.ok_or_else(damaged)? = value.to_le_bytes();
    Ok(())
}

/// Counts one more reference to a cell.
pub(super) fn retain(bytes: &mut [u8], cell: u32) -> Result<()> {
    let count = word(bytes, cell as usize)?;
    set_word(bytes, cell as usize, count.wrapping_add(1))
}

pub(super) fn damaged() -> Error {
    Error::msg("`pmap` was given a damaged value")
}

pub(super) struct Heap {
    pub memory: Memory,
    cell_bytes: TypedFunc<i64, i64>,
    new_cell: TypedFunc<(i64, i64), i64>,
}

/// An instance's cells, whatever else its store holds.
pub(super) trait Reader {
    fn bytes(&self) -> &[u8];

    fn size(&mut self, cell: u32, header: Header) -> Result<usize>;
}

/// It remembers the size of each class that has only one.
pub(super) struct StoreReader<'a, T: 'static> {
    heap: &'a Heap,
    store: StoreContextMut<'a, T>,
    sizes: [u32; CLASSES],
}

impl Heap {
    /// Gives nothing for a module that never asks for helpers.
    pub fn of(mut store: impl AsContextMut, instance: &Instance) -> Option<Heap> {
        Some(Heap {
            memory: instance.get_memory(&mut store, MEMORY_EXPORT)?,
            cell_bytes: instance
                .get_func(&mut store, CELL_BYTES_EXPORT)?
                .typed(&store)
                .ok()?,
            new_cell: instance
                .get_func(&mut store, NEW_CELL_EXPORT)?
                .typed(&store)
                .ok()?,
        })
    }

    pub fn reader<'a, T>(&'a self, store: StoreContextMut<'a, T>) -> StoreReader<'a, T> {
        StoreReader {
            heap: self,
            store,
            sizes: [0; CLASSES],
        }
    }

    /// A cell that has its header, and no references yet.
    pub fn allocate(&self, store: impl AsContextMut, bytes: usize, header: Header) -> Result<u32> {
        let cell = self.new_cell.call(store, (bytes as i64, header.0.into()))?;
        Ok(cell as u32)
    }
}

impl<T> Reader for StoreReader<'_, T> {
    fn bytes(&self) -> &[u8] {
        self.heap.memory.data(&self.store)
    }

    fn size(&mut self, cell: u32, header: Header) -> Result<usize> {
        let known = &mut self.sizes[header.class()];
        if *known > 0 {
            return Ok(*known as usize);
        }
        let size = self.heap.cell_bytes.call(&mut self.store, cell.into())?;
        *known = size.max(0) as u32;
        Ok(size.unsigned_abs() as usize)
    }
}
