//! Text from before Unicode, whose encoding must be guessed.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{
    BIG5, EUC_JP, EUC_KR, GBK, SHIFT_JIS, UTF_8, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252,
};

use crate::Encoding;

/// chardetng takes what it should expect as a top-level domain. This one expects Windows-1252.
const WESTERN: &[u8] = b"de";
/// What a search tries on a file that is too short to tell.
const COMMON: [&encoding_rs::Encoding; 9] = [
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

/// A whole file that is only shown or searched, so that a wrong guess is better than a refusal.
pub fn decode_legacy(bytes: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(_) => UTF_8.decode(bytes).0,
        // A byte order mark overrules the guess.
        Err(_) => guess(bytes, None).decode(bytes).0,
    }
}

/// What else the lines of a file may say, each with its number from 1. `text` is how it was decoded.
///
/// The four bytes of one Chinese word are Korean and Russian too, so no guess can be right for
/// every short file. A search need not guess: its query says which reading is meant.
pub fn other_readings(bytes: &[u8], text: &str) -> Vec<(u32, String)> {
    if !Encoding::by_bom(bytes).is_utf8() || str::from_utf8(bytes).is_ok() {
        return Vec::new();
    }
    let is_short = bytes.iter().filter(|byte| !byte.is_ascii()).count() <= FEW_BYTES;
    // However long a file is, some of its lines may have been pasted in as UTF-8.
    let encodings = if is_short { &COMMON[..] } else { &COMMON[..1] };
    let both = lines(Encoding::Utf8.skip_bom(bytes)).zip(lines(text.as_bytes()));
    let mut readings = Vec::new();
    for (number, (line, known)) in (1..).zip(both) {
        if line.is_ascii() || line.len() > MAX_LINE_BYTES {
            continue;
        }
        let mut others: Vec<Cow<str>> = Vec::new();
        for encoding in encodings {
            if let Some(other) = encoding.decode_without_bom_handling_and_without_replacement(line)
                && other.as_bytes() != known
                && !others.contains(&other)
            {
                others.push(other);
            }
        }
        readings.extend(others.into_iter().map(|other| (number, other.into_owned())));
    }
    readings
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

/// One cell of a table. It is too short to tell much, so what is not UTF-8 is taken for
/// Windows-1252, and so Latin-1, unless it is plainly in another script.
pub fn decode_cell(bytes: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(text) => text.into(),
        Err(_) => {
            guess(bytes, Some(WESTERN))
                .decode_without_bom_handling(bytes)
                .0
        }
    }
}

fn guess(bytes: &[u8], domain: Option<&[u8]>) -> &'static encoding_rs::Encoding {
    // More makes a guess slower, and no better.
    const SAMPLE_BYTES: usize = 64 << 10;
    let end = encoding_rs::Encoding::ascii_valid_up_to(bytes) + SAMPLE_BYTES;
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes.get(..end).unwrap_or(bytes), bytes.len() <= end);
    detector.guess(domain, Utf8Detection::Deny)
}
