//! What else a file's lines may say, for a search that must not miss a word.
//!
//! The four bytes of one Chinese word are Korean and Russian too, so no guess can be right for every
//! short file. A search need not guess: its query says which reading is meant.

use std::borrow::Cow;

use encoding_rs::{
    BIG5, EUC_JP, EUC_KR, GBK, SHIFT_JIS, UTF_8, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252,
};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::Encoding;

static COMMON: [&encoding_rs::Encoding; 9] = [
    UTF_8,
    WINDOWS_1252,
    WINDOWS_1250,
    WINDOWS_1251,
    GBK,
    BIG5,
    SHIFT_JIS,
    EUC_JP,
    EUC_KR,
];
/// With more bytes beyond ASCII than this, a guess is trusted.
const FEW_BYTES: usize = 256;
/// A longer line gets no other readings, which bounds their size.
const MAX_LINE_BYTES: usize = 1500;

/// Each with its line's number from 1, in order. `text` is how the bytes were decoded.
pub fn other_readings(bytes: &[u8], text: &str) -> Vec<(u32, String)> {
    if bytes.is_ascii() {
        return Vec::new();
    }
    let encodings = possible_encodings(bytes);
    let mut stored = lines(Encoding::Utf8.skip_bom(bytes));
    let mut readings = Vec::new();
    for (number, known) in (1..).zip(lines(text.as_bytes())) {
        let line = stored.next().unwrap_or_default();
        if known.is_ascii() || known.len() > MAX_LINE_BYTES {
            continue;
        }
        let known = String::from_utf8_lossy(known);
        let mut others: Vec<Cow<str>> = Vec::new();
        // macOS and PDF files write an accent apart from its letter, and a keyboard does not.
        if !is_nfc(&known) {
            others.push(known.nfc().collect());
        }
        for encoding in encodings {
            if let Some(other) = encoding.decode_without_bom_handling_and_without_replacement(line)
                && other != known
                && !others.contains(&other)
            {
                others.push(other);
            }
        }
        readings.extend(others.into_iter().map(|other| (number, other.into_owned())));
    }
    readings
}

fn possible_encodings(bytes: &[u8]) -> &'static [&'static encoding_rs::Encoding] {
    static PASTED: [&encoding_rs::Encoding; 1] = [UTF_8];
    static CHINESE: [&encoding_rs::Encoding; 1] = [GBK];
    if !Encoding::by_bom(bytes).is_utf8() {
        return &[];
    }
    let beyond_ascii = bytes.iter().filter(|byte| !byte.is_ascii());
    let count = beyond_ascii.take(FEW_BYTES + 1).count();
    match (str::from_utf8(bytes), count) {
        // One Chinese word of two to four characters may be valid UTF-8 by chance.
        (Ok(_), 4..=8) => &CHINESE,
        (Ok(_), _) => &[],
        (Err(_), ..=FEW_BYTES) => &COMMON,
        // However long a file is, some of its lines may have been pasted in as UTF-8.
        (Err(_), _) => &PASTED,
    }
}

/// Whether finding a word in one of the [`other_readings`] shows that reading to be meant. One
/// letter is a single byte in many encodings, and would be found in most of the others.
pub fn tells_reading(word: &str) -> bool {
    !word.is_ascii() && word.len() > 2
}

/// A carriage return by itself ends a line too.
fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split(|&byte| byte == b'\n').flat_map(|line| {
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        line.split(|&byte| byte == b'\r')
    })
}
