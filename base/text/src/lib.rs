//! Bytes to text, and back.
//!
//! This crate does no I/O, and knows nothing of what the text means.

mod legacy;
mod stream;

use std::borrow::Cow;

use encoding_rs::{DecoderResult, UTF_8, UTF_16BE, UTF_16LE};

pub use legacy::{decode_cell, decode_legacy, is_legacy};
pub use stream::Transcoder;

/// The byte order mark.
pub const BOM: &str = "\u{FEFF}";

/// How a text is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    #[default]
    Utf8,
    Utf8Bom,
    Utf16Le,
    Utf16Be,
    Utf32Le,
    Utf32Be,
}

#[derive(Debug)]
pub struct Decoded<'a> {
    /// Without its byte order mark. What could not be decoded is U+FFFD.
    pub text: Cow<'a, str>,
    pub invalid: Option<Invalid>,
}

/// The first byte or code unit that could not be decoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Invalid {
    /// Of its U+FFFD in the text.
    pub offset: usize,
    pub value: u32,
}

impl Encoding {
    /// UTF-8, or UTF-16 with a byte order mark: what a source file may be.
    pub fn by_bom(bytes: &[u8]) -> Encoding {
        match encoding_rs::Encoding::for_bom(bytes) {
            Some((found, _)) if found == UTF_16LE => Encoding::Utf16Le,
            Some((found, _)) if found == UTF_16BE => Encoding::Utf16Be,
            Some(_) => Encoding::Utf8Bom,
            None => Encoding::Utf8,
        }
    }

    /// Any of them, marked or not, for data such as JSON and CSV. Those start with an ASCII
    /// character, whose zero bytes give the encoding away.
    pub fn sniff(bytes: &[u8]) -> Encoding {
        // A log from a serial port may start with one stray zero.
        let has_more_zeros = |rest: &[u8]| rest.iter().step_by(2).take(32).any(|&byte| byte == 0);
        match bytes {
            [0xFF, 0xFE, 0, 0, ..] | [1..=0x7F, 0, 0, 0, ..] => Encoding::Utf32Le,
            [0, 0, 0xFE, 0xFF, ..] | [0, 0, 0, 1..=0x7F] | [0, 0, 0, 1..=0x7F, 0, ..] => {
                Encoding::Utf32Be
            }
            [1..=0xFF, 0, ..] => Encoding::Utf16Le,
            [0, 1..=0xFF, rest @ ..] if rest.is_empty() || has_more_zeros(rest) => {
                Encoding::Utf16Be
            }
            _ => Encoding::by_bom(bytes),
        }
    }

    /// Valid UTF-8 is not copied.
    pub fn decode(self, bytes: &[u8]) -> Decoded<'_> {
        let bytes = self.skip_bom(bytes);
        let Some(codec) = self.codec() else {
            return self.decode_utf32(bytes);
        };
        let (text, has_errors) = codec.decode_without_bom_handling(bytes);
        let mut invalid = None;
        if has_errors {
            invalid = self.first_invalid(codec, bytes);
        }
        Decoded { text, invalid }
    }

    /// Stores `text`. Only plain UTF-8 gets no byte order mark.
    pub fn encode(self, text: &str) -> Vec<u8> {
        // encoding_rs writes neither UTF-16 nor UTF-32.
        let units = BOM.encode_utf16().chain(text.encode_utf16());
        let points = BOM.chars().chain(text.chars()).map(u32::from);
        match self {
            Encoding::Utf8 => text.into(),
            Encoding::Utf8Bom => [BOM, text].concat().into(),
            Encoding::Utf16Le => units.flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Be => units.flat_map(u16::to_be_bytes).collect(),
            Encoding::Utf32Le => points.flat_map(u32::to_le_bytes).collect(),
            Encoding::Utf32Be => points.flat_map(u32::to_be_bytes).collect(),
        }
    }

    /// `bytes`, less one byte order mark of this encoding.
    pub fn skip_bom(self, bytes: &[u8]) -> &[u8] {
        let bom: &[u8] = match self {
            Encoding::Utf8 | Encoding::Utf8Bom => BOM.as_bytes(),
            Encoding::Utf16Le => b"\xFF\xFE",
            Encoding::Utf16Be => b"\xFE\xFF",
            Encoding::Utf32Le => b"\xFF\xFE\0\0",
            Encoding::Utf32Be => b"\0\0\xFE\xFF",
        };
        bytes.strip_prefix(bom).unwrap_or(bytes)
    }

    pub fn is_utf8(self) -> bool {
        matches!(self, Encoding::Utf8 | Encoding::Utf8Bom)
    }

    /// encoding_rs has none for UTF-32.
    fn codec(self) -> Option<&'static encoding_rs::Encoding> {
        match self {
            Encoding::Utf8 | Encoding::Utf8Bom => Some(UTF_8),
            Encoding::Utf16Le => Some(UTF_16LE),
            Encoding::Utf16Be => Some(UTF_16BE),
            Encoding::Utf32Le | Encoding::Utf32Be => None,
        }
    }

    /// The number that the bytes of one code unit stand for.
    fn unit_value(self, unit: &[u8]) -> u32 {
        let append = |value: u32, byte: &u8| (value << 8) | u32::from(*byte);
        match self {
            Encoding::Utf16Le | Encoding::Utf32Le => unit.iter().rev().fold(0, append),
            _ => unit.iter().fold(0, append),
        }
    }

    /// Decodes again, since a U+FFFD in the text may be the text's own.
    fn first_invalid(self, codec: &'static encoding_rs::Encoding, bytes: &[u8]) -> Option<Invalid> {
        let mut decoder = codec.new_decoder_without_bom_handling();
        let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len())?;
        let mut valid = String::with_capacity(room);
        let (result, _) = decoder.decode_to_string_without_replacement(bytes, &mut valid, true);
        let DecoderResult::Malformed(..) = result else {
            return None;
        };
        let unit = if self.is_utf8() {
            bytes.get(valid.len()..=valid.len())
        } else {
            bytes.chunks(2).nth(valid.encode_utf16().count())
        };
        Some(Invalid {
            offset: valid.len(),
            value: self.unit_value(unit?),
        })
    }

    fn decode_utf32(self, bytes: &[u8]) -> Decoded<'static> {
        let mut text = String::new();
        let mut invalid = None;
        for unit in bytes.chunks(4) {
            let value = self.unit_value(unit);
            match char::from_u32(value) {
                Some(character) if unit.len() == 4 => text.push(character),
                _ => {
                    let offset = text.len();
                    invalid.get_or_insert(Invalid { offset, value });
                    text.push(char::REPLACEMENT_CHARACTER);
                }
            }
        }
        let text = text.into();
        Decoded { text, invalid }
    }
}

/// For text that was decoded elsewhere. A tool that is run twice on a file may leave two marks.
pub fn trim_boms(text: &str) -> &str {
    text.trim_start_matches(BOM)
}
