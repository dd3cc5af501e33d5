//! Splitting bytes into lines, with the payload guard.

use std::collections::VecDeque;

use serde_json::Value;

/// The longest line that is parsed, not counting its line end.
pub const MAX_FRAME_BYTES: usize = 1 << 20;

/// How much of each end of an oversized line is searched for its id.
const EDGE_BYTES: usize = 4096;
const BYTE_ORDER_MARK: &[u8] = sno_text::BOM.as_bytes();
const MAX_BUFFERED_BYTES: usize = BYTE_ORDER_MARK.len() + MAX_FRAME_BYTES + "\r\n".len();

#[derive(Debug, PartialEq)]
pub enum Frame {
    Line(Vec<u8>),
    /// A line that was too long.
    Oversized {
        /// The request's id, if it stood near either end.
        id: Option<Value>,
        is_http: bool,
    },
}

/// Collects one frame. Once that is too long, only its two ends are kept.
#[derive(Default)]
pub struct FrameBuffer {
    bytes: Vec<u8>,
    head_of_oversized: Option<Vec<u8>>,
}

impl FrameBuffer {
    pub fn extend(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
        if self.head_of_oversized.is_none() && self.bytes.len() > MAX_BUFFERED_BYTES {
            self.head_of_oversized = Some(self.bytes[..EDGE_BYTES].to_vec());
        }
        if self.head_of_oversized.is_some() {
            self.bytes = tail(&self.bytes).to_vec();
        }
    }

    /// Ends the frame. A blank one gives `None`.
    pub fn take(&mut self) -> Option<Frame> {
        let Self {
            mut bytes,
            head_of_oversized,
        } = std::mem::take(self);
        if let Some(head) = head_of_oversized {
            return Some(oversized(&head, &bytes));
        }
        bytes.pop_if(|byte| *byte == b'\n');
        bytes.pop_if(|byte| *byte == b'\r');
        if bytes.starts_with(BYTE_ORDER_MARK) {
            bytes.drain(..BYTE_ORDER_MARK.len());
        }
        if bytes.len() > MAX_FRAME_BYTES {
            return Some(oversized(&bytes[..EDGE_BYTES], tail(&bytes)));
        }
        (!bytes.trim_ascii().is_empty()).then_some(Frame::Line(bytes))
    }
}

#[derive(Default)]
pub struct Framer {
    current: FrameBuffer,
    ready: VecDeque<Frame>,
}

impl Framer {
    pub fn push(&mut self, mut bytes: &[u8]) {
        while let Some(end) = memchr::memchr(b'\n', bytes) {
            self.current.extend(&bytes[..end]);
            self.end_line();
            bytes = &bytes[end + 1..];
        }
        self.current.extend(bytes);
    }

    /// Ends the current line, as the end of the input does.
    pub fn end_line(&mut self) {
        self.ready.extend(self.current.take());
    }

    pub fn has_frame(&self) -> bool {
        !self.ready.is_empty()
    }

    pub fn pop(&mut self) -> Option<Frame> {
        self.ready.pop_front()
    }
}

impl Frame {
    /// Whether this opens an HTTP request, which any web page can send to a TCP port.
    pub fn is_http(&self) -> bool {
        match self {
            Self::Line(line) => is_http(line, line),
            Self::Oversized { is_http, .. } => *is_http,
        }
    }
}

fn is_http(head: &[u8], tail: &[u8]) -> bool {
    let last_word = tail.rsplit(|&byte| byte == b' ').next().unwrap_or_default();
    head.first().is_some_and(u8::is_ascii_alphabetic) && last_word.starts_with(b"HTTP/")
}

fn tail(bytes: &[u8]) -> &[u8] {
    &bytes[bytes.len().saturating_sub(EDGE_BYTES)..]
}

fn oversized(head: &[u8], tail: &[u8]) -> Frame {
    Frame::Oversized {
        id: id_in_head(head).or_else(|| id_in_tail(tail)),
        is_http: is_http(head, tail),
    }
}

/// The `id` is the request's own if the text up to a comma after it, closed off, is a whole object.
fn id_in_head(head: &[u8]) -> Option<Value> {
    let head = sno_text::Encoding::Utf8.skip_bom(head);
    let first = memchr::memmem::find(head, b"\"id\"")?;
    memchr::memchr_iter(b',', &head[first..])
        .find_map(|comma| id_of(&[&head[..first + comma], b"}"].concat()))
}

/// The `id` is the request's own if the text from it on, opened up, is a whole object.
fn id_in_tail(tail: &[u8]) -> Option<Value> {
    memchr::memmem::rfind_iter(tail, b"\"id\"")
        .find_map(|start| id_of(&[b"{", &tail[start..]].concat()))
}

fn id_of(object: &[u8]) -> Option<Value> {
    let mut object: Value = serde_json::from_slice(object).ok()?;
    let id = object.get_mut("id")?.take();
    (id.is_string() || id.is_number()).then_some(id)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn frames(input: &[u8], chunk: usize) -> Vec<Frame> {
        let mut framer = Framer::default();
        input.chunks(chunk).for_each(|bytes| framer.push(bytes));
        framer.end_line();
        std::iter::from_fn(|| framer.pop()).collect()
    }

    #[test]
    fn the_limit_leaves_out_the_mark_and_the_line_end() {
        let longest = vec![b'x'; MAX_FRAME_BYTES];
        let input = [BYTE_ORDER_MARK, &longest, b"\r\n", &longest, b"x\n1"].concat();
        let expected = [
            Frame::Line(longest),
            Frame::Oversized {
                id: None,
                is_http: false,
            },
            Frame::Line(b"1".into()),
        ];
        assert!(frames(&input, 50_000) == expected);
    }

    #[test]
    fn an_oversized_line_gives_only_its_own_id() {
        for (line, id) in [
            (r#"{"id":0,"params":{"x":"PAD"}}"#, Some(json!(0))),
            (
                r#"{"params":{"id":1,"x":"PAD"}, "id" : "b", "jsonrpc":"2.0"}"#,
                Some(json!("b")),
            ),
            (
                r#"{"method":"id","id":"a,}b","params":"PAD"}"#,
                Some(json!("a,}b")),
            ),
            (r#"{"params":{"id":1,"x":"PAD","y":{"id":2}}}"#, None),
            (r#"{"params":"\"id\":3,PAD\"id\":4}"}"#, None),
        ] {
            let input = line.replace("PAD", &"x".repeat(3 * MAX_FRAME_BYTES));
            assert_eq!(
                frames(input.as_bytes(), 8192),
                [Frame::Oversized { id, is_http: false }],
                "{line}"
            );
        }
    }

    #[test]
    fn a_request_line_is_http_however_long() {
        for path in [String::new(), "x".repeat(2 * MAX_FRAME_BYTES)] {
            let line = format!("POST /{path} HTTP/1.1\r\n");
            assert!(frames(line.as_bytes(), 8192)[0].is_http());
        }
        assert!(!Frame::Line(br#"{"note":"GET / HTTP/1.1"}"#.into()).is_http());
    }

    proptest! {
        #[test]
        fn frames_do_not_depend_on_how_bytes_arrive(input in "[a \r\n\u{feff}]{0,60}", chunk in 1..9usize) {
            prop_assert_eq!(frames(input.as_bytes(), chunk), frames(input.as_bytes(), 1000));
        }
    }
}
