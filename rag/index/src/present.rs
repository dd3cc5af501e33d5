//! Everyday names for what the language has, from `knowledge/present.txt`.

use std::sync::LazyLock;

use crate::chunk::Chunk;
use crate::knowledge::SCHEME;
use crate::terms::{self, Term};

static PHRASES: LazyLock<Vec<Phrase>> = LazyLock::new(|| {
    let lines = include_str!("../../knowledge/present.txt").lines();
    let entries = lines.filter_map(|line| line.split_once(": "));
    let phrases = entries.flat_map(|(name, phrases)| {
        phrases.split(',').map(move |phrase| Phrase {
            name,
            terms: terms::of_query(phrase),
        })
    });
    phrases.collect()
});

pub struct Phrase {
    /// A name of the library, or `#` and a section of the language's page.
    name: &'static str,
    pub terms: Vec<Term>,
}

impl Phrase {
    pub fn is_explained_in(&self, chunk: &Chunk) -> bool {
        let Some(page) = chunk.source.strip_prefix(SCHEME) else {
            return false;
        };
        if self.name.starts_with('#') {
            return page.strip_prefix("docs/language") == Some(self.name);
        }
        let declares = |row: &str| {
            let rest = row
                .strip_prefix("| `")
                .and_then(|it| it.strip_prefix(self.name));
            rest.is_some_and(|it| it.starts_with([' ', '`']))
        };
        page.starts_with("docs/library#") && chunk.text.lines().any(declares)
    }

    /// Points to the chunk that explains it.
    pub fn pointer(&self, chunk: &Chunk) -> String {
        match self.name.starts_with('#') {
            true => format!("See {}.", chunk.source),
            false => format!("The library has `{}`: see {}.", self.name, chunk.source),
        }
    }
}

/// The longest phrase whose words a query has, in any order.
pub fn asked_in(query: &str) -> Option<&'static Phrase> {
    let phrases: &'static [Phrase] = sno_budget::exempt(|| &**PHRASES);
    let asked = terms::of_query(query);
    let is_asked = |phrase: &&Phrase| phrase.terms.iter().all(|term| asked.contains(term));
    phrases
        .iter()
        .filter(is_asked)
        .max_by_key(|phrase| phrase.terms.len())
}
