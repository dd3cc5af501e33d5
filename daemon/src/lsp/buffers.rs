//! The text of the documents that an editor has open, kept in step with its edits.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::Visitor;
use serde::{Deserialize, Deserializer, Serialize};
use sno_syntax::{Code, Error};

use super::protocol::message::Message;
use super::protocol::positions::{Lines, PositionEncoding, Range};

pub const DID_OPEN: &str = "textDocument/didOpen";
pub const DID_CHANGE: &str = "textDocument/didChange";
pub const DID_CLOSE: &str = "textDocument/didClose";

pub const MAX_DOCUMENTS: usize = 1000;
const MAX_URI_BYTES: usize = 16 << 10;
/// Twice what the checker takes, so that a text can be cut back to that.
const MAX_TEXT_BYTES: usize = 2 * sno_syntax::MAX_SOURCE_BYTES;
const MAX_TOTAL_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct Buffers {
    by_uri: BTreeMap<String, Buffer>,
    total_bytes: usize,
}

#[derive(Default, Serialize)]
pub struct Buffer {
    pub version: Option<i64>,
    /// `None` after an edit that could not be followed, until the whole text is sent again.
    pub text: Option<String>,
}

/// What a notification did to the document at a URI.
pub enum Synced {
    Opened(String),
    Changed(String),
    Closed(String),
    /// There are too many.
    Refused(String),
}

pub fn is_edit(method: &str) -> bool {
    matches!(method, DID_OPEN | DID_CHANGE | DID_CLOSE)
}

/// Why a buffer has no text.
pub fn lost_text() -> Error {
    let message = format!(
        "The language server does not have this text: an edit was malformed, the text has more \
         than {} MiB, or all open files together have more than {} MiB",
        MAX_TEXT_BYTES >> 20,
        MAX_TOTAL_BYTES >> 20
    );
    let hint = "Split it or close other files, and open it again.";
    Error::new(Code::TooComplex, message, hint)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct About<T> {
    text_document: T,
}

#[derive(Deserialize)]
struct Identity {
    uri: String,
    version: Option<serde_json::Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Changes {
    content_changes: Vec<Change>,
}

#[derive(Deserialize)]
struct Change {
    /// Without one, the text is the whole document's.
    range: Option<Range>,
    #[serde(deserialize_with = "lossy_text")]
    text: String,
}

impl Buffers {
    pub fn get(&self, uri: &str) -> Option<&Buffer> {
        self.by_uri.get(uri)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&String, &Buffer)> {
        self.by_uri.iter()
    }

    /// Takes a notification for which [`is_edit`] holds. `None` if it names no document of ours.
    pub fn sync(&mut self, message: &Message, encoding: PositionEncoding) -> Option<Synced> {
        let Identity { uri, version } = message.params::<About<Identity>>().ok()?.text_document;
        let former = self.by_uri.remove(&uri);
        let was_open = former.is_some();
        let former_text = former.and_then(|buffer| buffer.text);
        self.total_bytes -= former_text.as_ref().map_or(0, String::len);
        let mut text = match message.method.as_str() {
            DID_OPEN if self.by_uri.len() >= MAX_DOCUMENTS || uri.len() > MAX_URI_BYTES => {
                return Some(Synced::Refused(uri));
            }
            DID_OPEN => {
                let opened = message.params::<About<Change>>();
                opened.ok().map(|it| it.text_document.text)
            }
            _ if !was_open => return None,
            DID_CHANGE => {
                let changes = message.params::<Changes>().ok();
                changes.and_then(|it| changed(former_text, it.content_changes, encoding))
            }
            _ => return Some(Synced::Closed(uri)),
        };
        let room = MAX_TEXT_BYTES.min(MAX_TOTAL_BYTES - self.total_bytes);
        text.take_if(|text| text.len() > room);
        self.total_bytes += text.as_ref().map_or(0, String::len);
        let version = version.and_then(|version| version.as_i64());
        self.by_uri.insert(uri.clone(), Buffer { version, text });
        if was_open {
            return Some(Synced::Changed(uri));
        }
        Some(Synced::Opened(uri))
    }
}

fn changed(
    mut text: Option<String>,
    changes: Vec<Change>,
    encoding: PositionEncoding,
) -> Option<String> {
    for change in changes {
        match (change.range, &mut text) {
            (None, _) => text = Some(change.text),
            (Some(range), Some(text)) => {
                let offsets = Lines::new(text, encoding).offsets(range);
                text.replace_range(offsets.start as usize..offsets.end as usize, &change.text);
            }
            (Some(_), None) => {}
        }
    }
    text
}

/// A JavaScript editor may send half of a surrogate pair. U+FFFD takes as many columns.
fn lossy_text<'de, D: Deserializer<'de>>(text: D) -> Result<String, D::Error> {
    struct Lossy;

    impl Visitor<'_> for Lossy {
        type Value = String;

        fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
            out.write_str("a string")
        }

        fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
            const SURROGATE_START: u8 = 0xED;
            let mut text = String::with_capacity(bytes.len());
            for chunk in bytes.utf8_chunks() {
                text.push_str(chunk.valid());
                if chunk.invalid().starts_with(&[SURROGATE_START]) {
                    text.push(char::REPLACEMENT_CHARACTER);
                }
            }
            Ok(text)
        }
    }

    text.deserialize_bytes(Lossy)
}
