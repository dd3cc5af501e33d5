//! Turns a file's bytes into text with `\n` line ends, as a stream.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read};

use sno_text::{Encoding, Transcoder};

/// A longer row most likely has a quote that is never closed.
pub(super) const MAX_ROW_BYTES: usize = 1 << 20;
const CHUNK_BYTES: u64 = 32 << 10;

pub(super) struct Text<R> {
    source: BufReader<R>,
    transcoder: Transcoder,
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
        let start = source.fill_buf()?;
        let encoding = Encoding::sniff(start);
        let bom_bytes = start.len() - encoding.skip_bom(start).len();
        source.consume(bom_bytes);
        Ok(Text {
            source,
            transcoder: Transcoder::new(encoding),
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
        } else {
            chunk = self.transcoder.convert(chunk);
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

/// A cell without the space around it.
pub(super) fn cell(bytes: &[u8]) -> Cow<'_, str> {
    match sno_text::decode_cell(bytes) {
        Cow::Borrowed(text) => text.trim().into(),
        Cow::Owned(text) => text.trim().to_owned().into(),
    }
}
