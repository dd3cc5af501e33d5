//! One ranking over several shards, from words and vectors together.

use crate::chunk::Chunk;
use crate::shard::{Shard, best};
use crate::terms::Term;
use crate::{Hit, MAX_HITS};

/// The share of the vectors in a hybrid score, chosen on the `tune` half of the labelled queries.
const VECTOR_SHARE: f32 = 0.6;

#[derive(Clone, Copy)]
pub struct Ranked<'a> {
    pub chunk: &'a Chunk,
    /// Which of the ranked shards holds it.
    pub shard: Option<usize>,
    pub score: f32,
    /// 0 in a search without vectors.
    pub cosine: f32,
}

impl Ranked<'_> {
    /// A chunk that a list or a declaration names for the query.
    pub fn certain(chunk: &Chunk) -> Ranked<'_> {
        Ranked {
            chunk,
            shard: None,
            score: 1.0,
            cosine: 0.0,
        }
    }
}

impl From<Ranked<'_>> for Hit {
    fn from(Ranked { chunk, score, .. }: Ranked) -> Hit {
        Hit {
            scope: chunk.scope,
            source: chunk.source.clone(),
            project: None,
            line: chunk.line,
            score: (f64::from(score) * 1e4).ceil().min(1e4) / 1e4,
            text: chunk.text.clone(),
        }
    }
}

/// Either side may be missing. Each shard offers its best by each side, and every candidate is
/// then scored by both.
pub fn rank<'a>(
    shards: &[&'a Shard],
    terms: &[Term],
    vector: Option<&[u8]>,
    count: usize,
) -> Vec<Ranked<'a>> {
    let weighted = weigh(shards, terms);
    let vector_share = match vector {
        None => 0.0,
        Some(_) if terms.is_empty() => 1.0,
        Some(_) => VECTOR_SHARE,
    };
    let mut ranked = Vec::new();
    for (position, shard) in shards.iter().enumerate() {
        let by_words = shard.word_scores(&weighted);
        let mut slots = best((0..).zip(by_words.iter().copied()), MAX_HITS);
        slots.extend(
            vector
                .into_iter()
                .flat_map(|query| shard.nearest(query, MAX_HITS)),
        );
        slots.sort_unstable();
        slots.dedup();
        for slot in slots {
            let Some(chunk) = shard.chunk(slot) else {
                continue;
            };
            let words = by_words[slot as usize];
            let cosine = vector.map_or(0.0, |query| shard.cosine(query, slot).clamp(0.0, 1.0));
            let score = vector_share * cosine * chunk.standing() + (1.0 - vector_share) * words;
            ranked.push(Ranked {
                chunk,
                shard: Some(position),
                score,
                cosine,
            });
        }
    }
    ranked.sort_unstable_by(|a, b| {
        let place = |it: &Ranked<'a>| (&it.chunk.source, it.chunk.line);
        b.score
            .total_cmp(&a.score)
            .then_with(|| place(a).cmp(&place(b)))
    });
    ranked.truncate(count);
    ranked
}

/// Rare terms weigh more. The weights add up to 1, so a lexical score is the share of the query
/// that a chunk covers, and can be added to a cosine.
fn weigh(shards: &[&Shard], terms: &[Term]) -> Vec<(Term, f32)> {
    let chunks: usize = shards.iter().map(|shard| shard.len()).sum();
    let rarity = |term: &Term| {
        let with: usize = shards
            .iter()
            .map(|shard| shard.postings.chunks_with(*term))
            .sum();
        let odds = ((chunks - with) as f32 + 0.5) / (with as f32 + 0.5);
        (*term, odds.ln_1p())
    };
    let mut weighted: Vec<(Term, f32)> = terms.iter().map(rarity).collect();
    let total: f32 = weighted.iter().map(|(_, weight)| weight).sum();
    weighted.iter_mut().for_each(|(_, weight)| *weight /= total);
    weighted
}
