//! The inverted index, scored by BM25.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Slot;
use crate::terms::Term;

/// How soon further mentions of a term stop counting.
const K1: f32 = 1.2;
/// How much a long chunk is held back.
const B: f32 = 0.75;

#[derive(Default)]
pub struct Postings {
    lists: FxHashMap<Term, Vec<Posting>>,
    total_length: u64,
    chunks: usize,
}

/// The chunk's length is repeated here, so that scoring reads one array in order.
struct Posting {
    slot: Slot,
    mentions: u16,
    length: u16,
}

fn length(terms: &[(Term, u16)]) -> u16 {
    terms
        .iter()
        .fold(0, |sum, (_, mentions)| sum.saturating_add(*mentions))
}

impl Postings {
    pub fn add(&mut self, slot: Slot, terms: &[(Term, u16)]) {
        let length = length(terms);
        for &(term, mentions) in terms {
            self.lists.entry(term).or_default().push(Posting {
                slot,
                mentions,
                length,
            });
        }
        self.total_length += u64::from(length);
        self.chunks += 1;
    }

    /// Goes through each list once, however many chunks leave. `is_gone` tells their slots.
    pub fn remove(&mut self, chunks: &[Vec<(Term, u16)>], is_gone: impl Fn(Slot) -> bool) {
        let touched: FxHashSet<Term> = chunks.iter().flatten().map(|(term, _)| *term).collect();
        for term in touched {
            let list = self.lists.entry(term).or_default();
            list.retain(|posting| !is_gone(posting.slot));
            if list.is_empty() {
                self.lists.remove(&term);
            }
        }
        self.total_length -= chunks
            .iter()
            .map(|terms| u64::from(length(terms)))
            .sum::<u64>();
        self.chunks -= chunks.len();
    }

    pub fn chunks_with(&self, term: Term) -> usize {
        self.lists.get(&term).map_or(0, Vec::len)
    }

    /// A score for each slot. A term adds less than its weight.
    pub fn scores(&self, weighted: &[(Term, f32)], slots: usize) -> Vec<f32> {
        let mut scores = vec![0.0; slots];
        let per_word = K1 * B * self.chunks as f32 / self.total_length.max(1) as f32;
        for (term, weight) in weighted {
            for posting in self.lists.get(term).into_iter().flatten() {
                let mentions = f32::from(posting.mentions);
                let damping = K1 * (1.0 - B) + per_word * f32::from(posting.length);
                scores[posting.slot as usize] += weight * mentions / (mentions + damping);
            }
        }
        scores
    }
}
