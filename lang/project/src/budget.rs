//! Fitting a reply to a budget of cl100k_base tokens.

use std::sync::{LazyLock, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;
pub(crate) use sno_syntax::counted;

use crate::source::clip;

/// The notice of a reply that is too long even at its least detail.
const LAST_RESORT: &str = "[cut: the rest does not fit]\n";
/// No line is longer, which bounds the tokenizer's work.
const LINE_BYTES: usize = 2000;
const WORDS_KEPT: usize = 16_000;
const KEPT_WORD_BYTES: usize = 128;

/// A reply whose text is within its budget. The data is what that text shows.
#[derive(Serialize, JsonSchema)]
pub struct Fitted<T> {
    #[serde(flatten)]
    pub data: T,
    /// Whether something was left out to keep the reply short
    pub cut: bool,
    #[serde(skip)]
    pub text: String,
}

/// A reply at one level of detail.
pub(crate) struct Draft<T> {
    pub data: T,
    pub lines: Vec<String>,
    /// What this level leaves out, and how to get it.
    pub left_out: Option<String>,
}

/// The most detailed of `draft(0)` to `draft(most)` that fits. More detail should be longer.
pub(crate) fn fit<T>(budget: usize, most: usize, draft: impl Fn(usize) -> Draft<T>) -> Fitted<T> {
    let attempt = |detail| Fitted::from(draft(detail));
    // The fullest goes first: with no notice, it can be shorter than the one below it.
    let mut too_much = most.min(budget);
    let fullest = attempt(too_much);
    if fits(&fullest.text, budget) {
        return fullest;
    }
    let (mut enough, mut best) = (0, attempt(0));
    while enough + 1 < too_much {
        let detail = enough.midpoint(too_much);
        let reply = attempt(detail);
        if fits(&reply.text, budget) {
            (enough, best) = (detail, reply);
        } else {
            too_much = detail;
        }
    }
    let mut kept = best.text.clone();
    while !fits(&best.text, budget) {
        kept.truncate(kept.floor_char_boundary(kept.len() * 3 / 4));
        best.text = format!("{}\n{LAST_RESORT}", kept.trim_end());
        best.cut = true;
    }
    best
}

impl<T> From<Draft<T>> for Fitted<T> {
    fn from(draft: Draft<T>) -> Fitted<T> {
        let notice = draft.left_out.map(|what| format!("[cut: {what}]"));
        let lines = draft.lines.iter().chain(&notice);
        let lines = lines.filter(|line| !line.trim().is_empty());
        Fitted {
            text: lines.map(|line| clip(line, LINE_BYTES) + "\n").collect(),
            cut: notice.is_some(),
            data: draft.data,
        }
    }
}

fn fits(text: &str, budget: usize) -> bool {
    /// The tokenizer is the slow part of a reply, and the same words come again and again.
    static COUNTS: LazyLock<Mutex<FxHashMap<Box<str>, usize>>> = LazyLock::new(Mutex::default);
    // A token is at least a byte, so a short reply does not even load the vocabulary.
    if text.len() <= budget {
        return true;
    }
    let mut counts = COUNTS.lock().unwrap_or_else(PoisonError::into_inner);
    if counts.len() > WORDS_KEPT {
        counts.clear();
    }
    let mut used = 0;
    words(text).all(|word| {
        used += counts.get(word).copied().unwrap_or_else(|| {
            let tokens = tiktoken_rs::cl100k_base_singleton().count_ordinary(word);
            if word.len() <= KEPT_WORD_BYTES {
                counts.insert(word.into(), tokens);
            }
            tokens
        });
        used <= budget
    })
}

/// Splits where cl100k_base always does, so that the parts' counts add up exactly: before a space
/// that follows a visible character, and after a line end, given that no line is blank.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive('\n').flat_map(|line| {
        let spaces = line.match_indices(' ').map(|(at, _)| at);
        let ends = spaces.filter(|&at| line[..at].ends_with(|c: char| !c.is_whitespace()));
        let mut start = 0;
        ends.chain([line.len()])
            .map(move |end| &line[std::mem::replace(&mut start, end)..end])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counting_by_words_agrees_with_the_tokenizer() {
        let parts = [
            " ",
            "  ",
            "\t",
            "\u{A0}",
            "\nx",
            "\n  }",
            "a",
            "It's",
            "'",
            "1234",
            "é龘🜁",
            "):",
            "//",
        ];
        let mut seed = 1_u64;
        let mut part = || {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            parts[(seed >> 33) as usize % parts.len()]
        };
        for _ in 0..1000 {
            let text = format!("x{}\n", (0..20).map(|_| part()).collect::<String>());
            let tokens = tiktoken_rs::cl100k_base_singleton().count_ordinary(&text);
            assert!(fits(&text, tokens) && !fits(&text, tokens - 1), "{text:?}");
        }
    }
}
