//! Messages on a byte stream, each after a `Content-Length` header.

use std::io::{self, BufRead, Read, Write};

use memchr::memmem;

/// Room for the longest source text, with its escapes.
pub const MAX_MESSAGE_BYTES: usize = 32 << 20;
/// A greater length is taken for a damaged header, and is not waited for.
const MAX_SKIPPED_BYTES: u64 = 1 << 30;
const MAX_HEADER_BYTES: u64 = 8 << 10;
/// How much of each end of an oversized message is kept.
const EDGE_BYTES: u64 = 8 << 10;
const LENGTH_HEADER: &[u8] = b"content-length:";

#[derive(Debug, PartialEq)]
pub enum Frame {
    Body(Vec<u8>),
    /// The start and the end of a message that was too long.
    Oversized(Vec<u8>),
    /// Headers that gave no length.
    Unmeasured,
}

/// `None` at the end of the input, even in the middle of a message.
pub fn read(input: &mut impl BufRead) -> Option<Frame> {
    let (mut length, mut has_headers, mut line) = (None, false, Vec::new());
    loop {
        line.clear();
        let mut bounded = input.by_ref().take(MAX_HEADER_BYTES);
        if bounded.read_until(b'\n', &mut line).ok()? == 0 {
            return None;
        }
        if !line.trim_ascii().is_empty() {
            has_headers = true;
            length = length_in(&mut line).or(length);
        } else if has_headers {
            break;
        }
    }
    let Some(length) = length else {
        return Some(Frame::Unmeasured);
    };
    let mut body = Vec::new();
    if length <= MAX_MESSAGE_BYTES as u64 {
        append(input, length, &mut body)?;
        return Some(Frame::Body(body));
    }
    append(input, EDGE_BYTES, &mut body)?;
    let mut middle = input.by_ref().take(length - 2 * EDGE_BYTES);
    io::copy(&mut middle, &mut io::sink()).ok()?;
    append(input, EDGE_BYTES, &mut body)?;
    Some(Frame::Oversized(body))
}

/// The header may follow the rest of a message whose length was wrong.
fn length_in(line: &mut [u8]) -> Option<u64> {
    line.make_ascii_lowercase();
    let digits = &line[memmem::rfind(line, LENGTH_HEADER)? + LENGTH_HEADER.len()..];
    let length: u64 = str::from_utf8(digits).ok()?.trim().parse().ok()?;
    (length <= MAX_SKIPPED_BYTES).then_some(length)
}

fn append(input: &mut impl Read, length: u64, body: &mut Vec<u8>) -> Option<()> {
    let read = input.take(length).read_to_end(body).ok()?;
    (read as u64 == length).then_some(())
}

/// In one piece, so that the reader wakes once.
pub fn write(mut output: impl Write, body: &[u8]) -> io::Result<()> {
    let header = format!("Content-Length: {}\r\n\r\n", body.len());
    output.write_all(&[header.as_bytes(), body].concat())
}
