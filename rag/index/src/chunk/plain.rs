//! Text of any other kind, by runs of lines.

use super::{Chunk, PIECE_BYTES, Passage};
use crate::Scope;

/// Titles that mark a chunk. They have no words, so they match nothing.
const BULK: &str = "\u{1}";
const OTHER_READING: &str = "\u{2}";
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

/// A line as it reads in another encoding than the one that was guessed for its file.
pub fn other_reading(scope: Scope, source: &str, line: u32, text: String) -> Chunk {
    Chunk {
        scope,
        source: source.to_owned(),
        line,
        title: OTHER_READING.to_owned(),
        text,
        declarations: Vec::new(),
    }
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

    pub fn is_other_reading(&self) -> bool {
        self.title == OTHER_READING
    }

    /// Most other readings are nonsense, so one is a hit only if it shows a word of the query.
    pub fn may_be_hit_for(&self, query: &str) -> bool {
        if !self.is_other_reading() {
            return true;
        }
        let (text, query) = (self.text.to_lowercase(), query.to_lowercase());
        let mut words = query.split(|c: char| !c.is_alphanumeric());
        words.any(|word| sno_text::tells_reading(word) && text.contains(word))
    }
}
