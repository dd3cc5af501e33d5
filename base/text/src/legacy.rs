//! Text from before Unicode, whose encoding must be guessed.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use crate::Encoding;

/// chardetng takes what it should expect as a top-level domain. This one expects Windows-1252.
const WESTERN: &[u8] = b"de";
/// More makes a guess slower, and no better.
const SAMPLE_BYTES: usize = 16 << 10;

/// A whole file that is only shown or searched, so that a wrong guess is better than a refusal.
///
/// Its lines that are UTF-8 stay as they are: one pasted line must not spoil the others.
pub fn decode_legacy(bytes: &[u8]) -> Cow<'_, str> {
    let encoding = Encoding::by_bom(bytes);
    let decoded = encoding.decode(bytes);
    if decoded.invalid.is_none() || encoding != Encoding::Utf8 {
        return decoded.text;
    }
    let lines = bytes.split_inclusive(|&byte| byte == b'\n');
    let legacy_lines = lines.clone().filter(|line| str::from_utf8(line).is_err());
    let sample: Vec<u8> = legacy_lines.flatten().copied().take(SAMPLE_BYTES).collect();
    let legacy = guess(&sample, None);
    let decode_line = |line| match str::from_utf8(line) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => legacy.decode_without_bom_handling(line).0,
    };
    lines.map(decode_line).collect::<String>().into()
}

/// Whether bytes are not Unicode, so that any reading of them is a guess.
pub fn is_legacy(bytes: &[u8]) -> bool {
    Encoding::by_bom(bytes).decode(bytes).invalid.is_some()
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

fn guess(sample: &[u8], domain: Option<&[u8]>) -> &'static encoding_rs::Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // A sample that was cut may end inside a character.
    detector.feed(sample, sample.len() < SAMPLE_BYTES);
    detector.guess(domain, Utf8Detection::Deny)
}
