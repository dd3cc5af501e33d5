//! Strings in a program's memory. Every address is checked.

use sno_std::host::{STRING_BYTES_OFFSET, STRING_CHARS_OFFSET, STRING_TEXT_OFFSET};

use crate::Stop;

pub(super) struct Memory<'a>(pub &'a mut [u8]);

impl Memory<'_> {
    pub fn bytes(&self, cell: i64) -> Result<&[u8], Stop> {
        let header = self.0.get(address(cell, STRING_BYTES_OFFSET)..);
        let length = header.and_then(<[u8]>::first_chunk).ok_or_else(damaged)?;
        let start = address(cell, STRING_TEXT_OFFSET);
        let end = start + u32::from_le_bytes(*length) as usize;
        self.0.get(start..end).ok_or_else(damaged)
    }

    pub fn text(&self, cell: i64) -> Result<&str, Stop> {
        str::from_utf8(self.bytes(cell)?).map_err(|_| damaged())
    }

    /// Stores text in a cell that has room for it.
    pub fn fill(&mut self, cell: i64, text: &str) -> Result<(), Stop> {
        let count = |number: usize| (number as u32).to_le_bytes();
        self.store(cell, STRING_BYTES_OFFSET, &count(text.len()))?;
        self.store(cell, STRING_CHARS_OFFSET, &count(text.chars().count()))?;
        self.store(cell, STRING_TEXT_OFFSET, text.as_bytes())
    }

    /// So many bytes of a cell's text from an offset on, for a read to fill.
    pub fn room(&mut self, cell: i64, offset: i64, count: i64) -> Result<&mut [u8], Stop> {
        let start = address(cell, STRING_TEXT_OFFSET) + offset as u32 as usize;
        let room = self.0.get_mut(start..start + count as u32 as usize);
        room.ok_or_else(damaged)
    }

    fn store(&mut self, cell: i64, offset: u32, bytes: &[u8]) -> Result<(), Stop> {
        let start = address(cell, offset);
        let target = self.0.get_mut(start..start + bytes.len());
        target.ok_or_else(damaged)?.copy_from_slice(bytes);
        Ok(())
    }
}

/// Addresses are unsigned, but arrive as `i32`.
fn address(cell: i64, offset: u32) -> usize {
    cell as u32 as usize + offset as usize
}

fn damaged() -> Stop {
    Stop::Internal("a host call was given a damaged string".to_owned())
}
