//! The comments that make a whole file a test: `--@ key` or `//@ key: value`, near its top.

use std::ops::Range;

/// How far down a marker counts.
pub const MARKED_LINES: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Ignore,
    CheckOnly,
    CompileFail,
    ErrorPattern,
    RunPass,
    ExpectStdout,
}

/// Every spelling of a key.
pub const KEYS: [(&str, Key); 7] = [
    ("ignore", Key::Ignore),
    ("check-only", Key::CheckOnly),
    ("compile-fail", Key::CompileFail),
    ("error-pattern", Key::ErrorPattern),
    ("run-pass", Key::RunPass),
    ("expect-stdout", Key::ExpectStdout),
    ("expect-stdout-contains", Key::ExpectStdout),
];

#[derive(Clone, Debug)]
pub struct Marker<'a> {
    /// `None` for a key that is not ours.
    pub key: Option<Key>,
    /// Where the key stands in the text.
    pub place: Range<usize>,
    pub value: &'a str,
}

/// The markers of a text, in order.
pub fn read(text: &str) -> impl Iterator<Item = Marker<'_>> {
    let (mut end, mut in_string) = (0, false);
    let lines = text.split_inclusive('\n').take(MARKED_LINES);
    lines.filter_map(move |line| {
        end += line.len();
        let line = line.trim_start();
        if in_string || !line.starts_with(['-', '/']) {
            in_string ^= line.matches(crate::RAW_QUOTES).count() % 2 == 1;
            return None;
        }
        let marker = line
            .strip_prefix("--@")
            .or(line.strip_prefix("//@"))?
            .trim_start();
        let (head, value) = marker.split_once(':').unwrap_or((marker, ""));
        let (written, start) = (head.split_whitespace().next()?, end - marker.len());
        Some(Marker {
            key: KEYS
                .iter()
                .find(|(name, _)| *name == written)
                .map(|(_, key)| *key),
            place: start..start + written.len(),
            value: value.trim(),
        })
    })
}
