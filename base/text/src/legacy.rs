//! Text from before Unicode, whose encoding must be guessed.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::UTF_8;

/// chardetng takes what it should expect as a top-level domain. This one expects Windows-1252.
const WESTERN: &[u8] = b"de";

/// A whole file that is only shown or searched, so that a wrong guess is better than a refusal.
pub fn decode_legacy(bytes: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(_) => UTF_8.decode(bytes).0,
        // A byte order mark overrules the guess.
        Err(_) => guess(bytes, None).decode(bytes).0,
    }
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
