//! Rules to show a model, found by the words of their prompts.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use crate::sentence::{self, Piece};

/// How much better a match from the wanted vertical counts.
const SAME_VERTICAL: f64 = 1.25;

/// A sentence and the rule that it asks for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pair {
    pub prompt: String,
    pub code: String,
    #[serde(default)]
    pub vertical: String,
}

#[derive(Clone, Debug, Default)]
pub struct Library {
    pairs: Vec<Pair>,
    /// For each term, the pairs that have it.
    holders: HashMap<String, Vec<usize>>,
    /// The length of each pair's vector of term weights.
    lengths: Vec<f64>,
}

impl Library {
    pub fn new(pairs: Vec<Pair>) -> Library {
        let all_terms: Vec<_> = pairs.iter().map(|pair| terms(&pair.prompt)).collect();
        let mut library = Library {
            pairs,
            ..Library::default()
        };
        for (index, terms) in all_terms.iter().enumerate() {
            for term in terms {
                library.holders.entry(term.clone()).or_default().push(index);
            }
        }
        let length = |terms: &BTreeSet<String>| {
            let squares = terms
                .iter()
                .map(|term| library.squared_weight(&library.holders[term]));
            squares.sum::<f64>().sqrt()
        };
        library.lengths = all_terms.iter().map(length).collect();
        library
    }

    /// The thirty example rules.
    pub fn built_in() -> Library {
        let pair = |example: &sno_rules::Example| Pair {
            prompt: example.prompt(),
            code: example.code().to_owned(),
            vertical: example.vertical.to_owned(),
        };
        Library::new(sno_rules::examples().iter().map(pair).collect())
    }

    pub fn verticals(&self) -> BTreeSet<&str> {
        let verticals = self.pairs.iter().map(|pair| &*pair.vertical);
        verticals.filter(|name| !name.is_empty()).collect()
    }

    /// The `count` nearest by TF-IDF cosine, best first.
    pub fn similar(&self, prompt: &str, vertical: Option<&str>, count: usize) -> Vec<&Pair> {
        let mut scores = vec![0.0; self.pairs.len()];
        for holders in terms(prompt)
            .iter()
            .filter_map(|term| self.holders.get(term))
        {
            let weight = self.squared_weight(holders);
            holders
                .iter()
                .for_each(|&at| scores[at] += weight / self.lengths[at]);
        }
        let mut ranked: Vec<(f64, &Pair)> = scores.into_iter().zip(&self.pairs).collect();
        for (score, pair) in &mut ranked {
            if vertical.is_some_and(|wanted| wanted.eq_ignore_ascii_case(&pair.vertical)) {
                *score = *score * SAME_VERTICAL + f64::EPSILON;
            }
        }
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked
            .into_iter()
            .take(count)
            .map(|(_, pair)| pair)
            .collect()
    }

    fn squared_weight(&self, holders: &[usize]) -> f64 {
        (1.0 + self.pairs.len() as f64 / holders.len() as f64)
            .ln()
            .powi(2)
    }
}

/// Words and pairs of words. All numbers are one word, since a rule's shape does not depend on them.
fn terms(prompt: &str) -> BTreeSet<String> {
    let word = |piece| match piece {
        Piece::Number(_) => "#".to_owned(),
        Piece::Word(word) => word.strip_suffix('s').unwrap_or(&word).to_owned(),
    };
    let words: Vec<String> = sentence::pieces(prompt).into_iter().map(word).collect();
    let pairs = words.windows(2).map(|pair| pair.join(" "));
    pairs.chain(words.iter().cloned()).collect()
}
