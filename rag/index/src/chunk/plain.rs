//! Text of any other kind, by runs of lines.

use super::{Chunk, PIECE_BYTES, Passage};
use crate::Scope;

/// The title that marks data. It has no words, so it matches nothing.
const BULK: &str = "\u{1}";
/// The share of its score that a chunk of data or of a generated file keeps.
const BULK_STANDING: f32 = 0.25;

/// `is_bulk` is for data and generated files, which come after what people write.
pub fn runs(scope: Scope, source: &str, text: &str, is_bulk: bool) -> Vec<Chunk> {
    let passage = Passage {
        scope,
        source,
        title: if is_bulk { BULK } else { "" },
        line: 1,
        text: &text.replace("\r\n", "\n").replace('\r', "\n"),
    };
    let mut chunks = Vec::new();
    passage.cut(PIECE_BYTES, &mut chunks);
    chunks
}

impl Chunk {
    /// What its score is multiplied by.
    pub fn standing(&self) -> f32 {
        if self.title == BULK {
            BULK_STANDING
        } else {
            1.0
        }
    }
}
