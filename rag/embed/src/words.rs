//! Text to token numbers.
//!
//! The tokenizers crate keeps the offset of every byte through every stage, which costs many times
//! more than looking up a static model. So the ASCII words of a BERT tokenizer are split here, and
//! everything else goes to the crate.

use rustc_hash::FxHashMap;
use serde_json::Value;
use tokenizers::{Tokenizer, TruncationParams};

use crate::{Result, TOKENIZER_FILE, in_file};

/// Every word is compared with each added token.
const MOST_ADDED_TOKENS: usize = 16;

/// A tokenizer that never pads, and cuts its text only when given a limit.
pub fn tokenizer(json: &[u8], max_tokens: Option<usize>) -> Result<Tokenizer> {
    let mut tokenizer = Tokenizer::from_bytes(json).map_err(in_file(TOKENIZER_FILE))?;
    let truncation = max_tokens.map(|max_length| TruncationParams {
        max_length,
        ..TruncationParams::default()
    });
    tokenizer
        .with_padding(None)
        .with_truncation(truncation)
        .map_err(in_file(TOKENIZER_FILE))?;
    Ok(tokenizer)
}

pub struct Words {
    tokenizer: Tokenizer,
    shortcut: Option<WordPiece>,
    pub unknown: Option<u32>,
    /// One more than the highest token number.
    pub count: usize,
    /// In characters.
    pub median_token_length: usize,
}

impl Words {
    pub fn new(json: &[u8]) -> Result<Words> {
        let tokenizer = tokenizer(json, None)?;
        let description: Value = serde_json::from_slice(json).map_err(in_file(TOKENIZER_FILE))?;
        let model = &description["model"];
        let unknown = match model["unk_token"].as_str() {
            Some(token) => tokenizer.token_to_id(token),
            None => model["unk_id"].as_u64().map(|id| id as u32),
        };
        let vocabulary = tokenizer.get_vocab(true);
        let mut lengths: Vec<usize> = vocabulary.keys().map(|t| t.chars().count()).collect();
        lengths.sort_unstable();
        let length_at = |at: usize| lengths.get(at / 2).copied().unwrap_or(1);
        let middle = length_at(lengths.len().saturating_sub(1)) + length_at(lengths.len());
        Ok(Words {
            shortcut: unknown.and_then(|unknown| WordPiece::new(&description, unknown)),
            count: vocabulary.values().max().map_or(0, |id| *id as usize + 1),
            median_token_length: middle / 2,
            unknown,
            tokenizer,
        })
    }

    /// The first `limit` tokens, without those that mark a start or an end.
    pub fn split(&self, text: &str, limit: usize) -> Result<Vec<u32>> {
        let mut ids = Vec::new();
        match &self.shortcut {
            None => self.split_slowly(text, &mut ids)?,
            Some(shortcut) => {
                let mut folded = String::new();
                for word in text.split([' ', '\n', '\t', '\r']) {
                    if ids.len() >= limit {
                        break;
                    }
                    if !shortcut.split(word, &mut folded, &mut ids) {
                        self.split_slowly(word, &mut ids)?;
                    }
                }
            }
        }
        ids.truncate(limit);
        Ok(ids)
    }

    fn split_slowly(&self, text: &str, ids: &mut Vec<u32>) -> Result<()> {
        let encoding = self.tokenizer.encode_fast(text, false);
        ids.extend(encoding.map_err(in_file(TOKENIZER_FILE))?.get_ids());
        Ok(())
    }
}

struct WordPiece {
    first_pieces: FxHashMap<Box<str>, u32>,
    later_pieces: FxHashMap<Box<str>, u32>,
    /// Tokens such as `[SEP]`, which are found before the text is split. In lower case.
    added: Vec<String>,
    longest_word: usize,
    unknown: u32,
}

impl WordPiece {
    /// `None` unless this is the usual uncased BERT tokenizer.
    fn new(description: &Value, unknown: u32) -> Option<WordPiece> {
        let (model, normalizer) = (&description["model"], &description["normalizer"]);
        let added = description["added_tokens"].as_array()?.iter();
        let added: Option<Vec<String>> = added
            .map(|token| Some(token["content"].as_str()?.to_ascii_lowercase()))
            .collect();
        let added = added?;
        let is_bracketed = |token: &String| token.starts_with('[') && is_plain(token);
        let is_bert = model["type"] == "WordPiece"
            && model["continuing_subword_prefix"] == "##"
            && normalizer["type"] == "BertNormalizer"
            && normalizer["lowercase"] == true
            && description["pre_tokenizer"]["type"] == "BertPreTokenizer"
            && added.len() <= MOST_ADDED_TOKENS
            && added.iter().all(is_bracketed);
        if !is_bert {
            return None;
        }
        let (mut first_pieces, mut later_pieces) = (FxHashMap::default(), FxHashMap::default());
        for (piece, id) in model["vocab"].as_object()? {
            let id = u32::try_from(id.as_u64()?).ok()?;
            match piece.strip_prefix("##") {
                Some(rest) => later_pieces.insert(rest.into(), id),
                None => first_pieces.insert(piece.as_str().into(), id),
            };
        }
        Some(WordPiece {
            first_pieces,
            later_pieces,
            added,
            longest_word: model["max_input_chars_per_word"].as_u64()? as usize,
            unknown,
        })
    }

    /// Returns false, having added nothing, for text that needs the whole tokenizer.
    fn split(&self, text: &str, folded: &mut String, ids: &mut Vec<u32>) -> bool {
        if !is_plain(text) {
            return false;
        }
        folded.clear();
        folded.push_str(text);
        folded.make_ascii_lowercase();
        if folded.contains('[') && self.added.iter().any(|token| folded.contains(token)) {
            return false;
        }
        let mut rest = folded.as_str();
        while !rest.is_empty() {
            let letters = rest.bytes().take_while(u8::is_ascii_alphanumeric).count();
            let (word, after) = rest.split_at(letters.max(1));
            let before = ids.len();
            if word.len() > self.longest_word || self.cover(word, ids).is_none() {
                ids.truncate(before);
                ids.push(self.unknown);
            }
            rest = after;
        }
        true
    }

    /// Takes the longest known piece, again and again.
    fn cover(&self, mut word: &str, ids: &mut Vec<u32>) -> Option<()> {
        let mut pieces = &self.first_pieces;
        while !word.is_empty() {
            let mut ends = (1..=word.len()).rev();
            let (end, id) = ends.find_map(|end| Some((end, pieces.get(&word[..end])?)))?;
            ids.push(*id);
            (word, pieces) = (&word[end..], &self.later_pieces);
        }
        Some(())
    }
}

fn is_plain(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_graphic())
}
