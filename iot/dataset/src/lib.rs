//! Generates pairs of a prompt and the rule that it asks for, from templates and a seed.
//!
//! It knows nothing of the compiler or of models. Each shape of rule says what it means in Rust,
//! so the examples are a second opinion on its code.

mod condition;
mod draft;
mod shapes;
mod vocabulary;
mod wording;

use std::collections::HashSet;

use fastrand::Rng;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::draft::Draft;
use crate::shapes::KINDS;
use crate::vocabulary::VERTICALS;
use crate::wording::Wording;

pub const DEFAULT_SEED: u64 = 1;
pub const DEFAULT_COUNT: usize = 2400;
/// Well under the number of distinct rules that the templates can make.
pub const MAX_COUNT: usize = 100_000;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Entry {
    pub prompt: String,
    pub code: String,
    pub vertical: &'static str,
    pub kind: &'static str,
    pub difficulty: Difficulty,
    /// The prompt in lower case, with `_` for each name and number.
    pub template: String,
    pub split: Split,
    pub examples: Vec<Example>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Example {
    /// In the order of the parameters.
    pub inputs: Map<String, Value>,
    pub output: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Difficulty {
    Easy,
    Medium,
    Hard,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Split {
    Train,
    Validation,
    Test,
}

impl Split {
    pub const ALL: [Split; 3] = [Split::Train, Split::Validation, Split::Test];

    pub fn of(template: &str) -> Split {
        let [a, b, c, d, ..] = *blake3::hash(template.as_bytes()).as_bytes();
        match u32::from_le_bytes([a, b, c, d]) % 10 {
            8 => Split::Validation,
            9 => Split::Test,
            _ => Split::Train,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Split::Train => "train",
            Split::Validation => "validation",
            Split::Test => "test",
        }
    }
}

/// `count` entries, up to [`MAX_COUNT`]. No two have the same prompt, or rules that differ only in
/// their names. A larger count adds entries after those of a smaller one.
pub fn generate(seed: u64, count: usize) -> Vec<Entry> {
    let mut rng = Rng::with_seed(seed);
    let (mut prompts, mut rules) = (HashSet::new(), HashSet::new());
    let mut entries = Vec::new();
    while entries.len() < count.min(MAX_COUNT) {
        let mut draft = Draft::new(rng.fork(), &VERTICALS[entries.len() % VERTICALS.len()]);
        let (kind, shape) = draft.pick(&KINDS);
        let difficulty = draft.pick(&[Difficulty::Easy, Difficulty::Medium, Difficulty::Hard]);
        let rule = shape(&mut draft, difficulty);
        let Wording { prompt, template } = Wording::draw(&rule.wording, &mut draft.rng);
        if rules.insert(draft.without_names(&rule)) && prompts.insert(prompt.clone()) {
            entries.push(Entry {
                code: draft.code(&rule),
                examples: draft.examples(&rule),
                vertical: draft.vertical.name,
                split: Split::of(&template),
                prompt,
                kind,
                difficulty,
                template,
            });
        }
    }
    entries
}
