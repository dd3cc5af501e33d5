//! Decoding a file that is too large to hold.

use crate::Encoding;

/// Turns UTF-16 and UTF-32 into UTF-8, a chunk at a time. Other bytes pass as they are, since
/// legacy encodings too keep digits and delimiters where ASCII has them.
pub struct Transcoder {
    encoding: Encoding,
    /// Holds the first half of a surrogate pair from one chunk to the next.
    decoder: Option<encoding_rs::Decoder>,
}

impl Transcoder {
    /// The caller skips the byte order mark.
    pub fn new(encoding: Encoding) -> Transcoder {
        let codec = encoding.codec();
        let decoder = codec.map(|codec| codec.new_decoder_without_bom_handling());
        Transcoder { encoding, decoder }
    }

    /// The length of every chunk but the last is a multiple of four.
    pub fn convert(&mut self, chunk: Vec<u8>) -> Vec<u8> {
        if self.encoding.is_utf8() {
            return chunk;
        }
        let Some(decoder) = &mut self.decoder else {
            return self.encoding.decode_utf32(&chunk).text.into_owned().into();
        };
        let room = decoder.max_utf8_buffer_length(chunk.len());
        let mut text = String::with_capacity(room.unwrap_or_default());
        _ = decoder.decode_to_string(&chunk, &mut text, false);
        text.into()
    }
}
