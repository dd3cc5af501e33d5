//! Turns a file's bytes into text with `\n` line ends, as a stream.

use std::io::{self, BufRead, BufReader, Read};

/// A longer row most likely has a quote that is never closed.
pub(super) const MAX_ROW_BYTES: usize = 1 << 20;
const CHUNK_BYTES: u64 = 32 << 10;

#[derive(Clone, Copy)]
enum Encoding {
    /// UTF-8, or one byte a character. Either keeps digits and delimiters as they are.
    Bytes,
    Utf16(fn([u8; 2]) -> u16),
}

pub(super) struct Text<R> {
    source: BufReader<R>,
    encoding: Encoding,
    /// Decoded, and read up to `position`.
    ready: Vec<u8>,
    position: usize,
    /// The last byte that was decoded, before line ends were changed.
    last: u8,
    /// Whether the reader has been told that there is no more.
    pub has_ended: bool,
    /// Bytes read since the reader last set this to zero.
    pub row_bytes: usize,
}

impl<R: Read> Text<R> {
    pub fn new(source: R) -> io::Result<Text<R>> {
        let mut source = BufReader::new(source);
        let little = Encoding::Utf16(u16::from_le_bytes);
        let big = Encoding::Utf16(u16::from_be_bytes);
        let (encoding, mark_bytes) = match source.fill_buf()? {
            [0xEF, 0xBB, 0xBF, ..] => (Encoding::Bytes, 3),
            [0xFF, 0xFE, ..] => (little, 2),
            [0xFE, 0xFF, ..] => (big, 2),
            [1..=255, 0, 1..=255, 0, ..] => (little, 0),
            [0, 1..=255, 0, 1..=255, ..] => (big, 0),
            _ => (Encoding::Bytes, 0),
        };
        source.consume(mark_bytes);
        Ok(Text {
            source,
            encoding,
            ready: Vec::new(),
            position: 0,
            last: b'\n',
            has_ended: false,
            row_bytes: 0,
        })
    }

    /// The whole lines at the start of the text, which will be read again.
    pub fn peek(&mut self, bytes: usize) -> io::Result<&[u8]> {
        while self.ready.len() < bytes && self.decode_more()? {}
        let last_line_end = self.ready.iter().rposition(|byte| *byte == b'\n');
        Ok(&self.ready[..last_line_end.map_or(self.ready.len(), |end| end + 1)])
    }

    pub fn skip(&mut self, bytes: usize) {
        self.position += bytes;
    }

    /// Says whether there was more. The last line gets its line end.
    fn decode_more(&mut self) -> io::Result<bool> {
        let mut chunk = Vec::with_capacity(CHUNK_BYTES as usize);
        (&mut self.source)
            .take(CHUNK_BYTES)
            .read_to_end(&mut chunk)?;
        if chunk.is_empty() {
            if matches!(self.last, b'\n' | b'\r') {
                return Ok(false);
            }
            chunk.push(b'\n');
        } else if let Encoding::Utf16(unit) = self.encoding {
            let units: Vec<u16> = chunk.as_chunks().0.iter().copied().map(unit).collect();
            chunk = String::from_utf16_lossy(&units).into_bytes();
        }
        for byte in chunk {
            match (std::mem::replace(&mut self.last, byte), byte) {
                (b'\r', b'\n') => {}
                (_, b'\r') => self.ready.push(b'\n'),
                _ => self.ready.push(byte),
            }
        }
        Ok(true)
    }
}

impl<R: Read> Read for Text<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.row_bytes > MAX_ROW_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        while self.position == self.ready.len() && !self.has_ended {
            self.ready.clear();
            self.position = 0;
            self.has_ended = !self.decode_more()?;
        }
        let count = (&self.ready[self.position..]).read(buffer)?;
        self.position += count;
        self.row_bytes += count;
        Ok(count)
    }
}

/// A cell without the space around it. Bytes that are not UTF-8 are read as Latin-1.
pub(super) fn cell(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    match std::str::from_utf8(bytes) {
        Ok(text) => text.trim().into(),
        Err(_) => {
            let text: String = bytes.iter().copied().map(char::from).collect();
            text.trim().to_owned().into()
        }
    }
}
