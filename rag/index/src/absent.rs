//! The features of other languages that ours lacks, from `knowledge/absent.md`.

use std::sync::LazyLock;

use crate::knowledge::{self, SCHEME};
use crate::terms;

static FEATURES: LazyLock<Vec<Feature>> = LazyLock::new(|| {
    let entries = knowledge::entries(include_str!("../../knowledge/absent.md"));
    entries.iter().map(Feature::read).collect()
});

pub struct Feature {
    /// Says that there is no such thing, and what to use.
    pub answer: String,
    /// The built-in pages that show the nearest way.
    pub sources: Vec<String>,
    phrases: Vec<Phrase>,
}

struct Phrase {
    words: Vec<String>,
    /// It is an everyday word too, and names the feature only alone or beside a plainer word.
    is_ambiguous: bool,
}

/// The features that a query names.
#[derive(Default)]
pub struct Asked {
    pub features: Vec<&'static Feature>,
    /// The words of the query that name none.
    pub rest: String,
    /// Several words name one, so they are not there by chance.
    pub is_certain: bool,
}

impl Feature {
    fn read(entry: &knowledge::Entry) -> Feature {
        let phrases = |kind, is_ambiguous| {
            let listed = entry.block(kind).into_iter().flat_map(|it| it.split(','));
            listed.map(move |phrase| Phrase {
                words: phrase.split_whitespace().map(str::to_owned).collect(),
                is_ambiguous,
            })
        };
        let sources = entry.block("see").unwrap_or_default().lines();
        Feature {
            answer: entry.prose.replace('\n', " "),
            sources: sources.map(|source| format!("{SCHEME}{source}")).collect(),
            phrases: phrases("asked", false)
                .chain(phrases("alone", true))
                .collect(),
        }
    }
}

impl Phrase {
    /// Stems would not do: `exception` and `except` have the same one.
    fn starts(&self, words: &[&str]) -> bool {
        let is_same = |(own, word): (&String, &&str)| {
            word.split_at_checked(own.len())
                .is_some_and(|(start, ending)| {
                    start.eq_ignore_ascii_case(own) && matches!(ending, "" | "s" | "es")
                })
        };
        self.words.len() <= words.len() && self.words.iter().zip(words).all(is_same)
    }
}

pub fn asked_in(query: &str) -> Asked {
    let words = words(query);
    let widely = find(&words, &|_| true);
    if terms::subject_of(&widely.rest).is_empty() {
        return widely;
    }
    let plainly = find(&words, &|_| false);
    find(&words, &|feature| plainly.names(feature))
}

impl Asked {
    pub fn names(&self, feature: &Feature) -> bool {
        self.features
            .iter()
            .any(|known| std::ptr::eq(*known, feature))
    }

    /// Whether a text has a word for one of these features, and not only the stem of one.
    pub fn is_mentioned_in(&self, text: &str) -> bool {
        let words = words(text);
        let phrases = self.features.iter().flat_map(|feature| &feature.phrases);
        let mut plain = phrases.filter(|phrase| !phrase.is_ambiguous);
        plain.any(|phrase| (0..words.len()).any(|at| phrase.starts(&words[at..])))
    }
}

fn words(text: &str) -> Vec<&str> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.filter(|word| !word.is_empty()).collect()
}

/// The longest phrase wins, so `type class` is not `class`.
fn find(mut words: &[&str], takes_ambiguous: &dyn Fn(&Feature) -> bool) -> Asked {
    let features: &'static [Feature] = sno_budget::exempt(|| &**FEATURES);
    let mut asked = Asked::default();
    while let Some(word) = words.first() {
        sno_budget::checkpoint();
        let all = features
            .iter()
            .flat_map(|it| it.phrases.iter().map(move |phrase| (it, phrase)));
        let longest = all
            .filter(|(it, phrase)| {
                phrase.starts(words) && (!phrase.is_ambiguous || takes_ambiguous(it))
            })
            .max_by_key(|(_, phrase)| phrase.words.len());
        let Some((feature, phrase)) = longest else {
            asked.rest.extend([word, " "]);
            words = &words[1..];
            continue;
        };
        if !asked.names(feature) {
            asked.features.push(feature);
        }
        asked.is_certain |= phrase.words.len() > 1;
        words = &words[phrase.words.len()..];
    }
    asked
}
