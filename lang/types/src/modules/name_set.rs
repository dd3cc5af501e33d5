//! A set of names that can be held against those of hundreds of modules at little cost.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

const FILTER_WORDS: usize = 256;

pub(super) fn name_hash(name: &str) -> u64 {
    FxBuildHasher.hash_one(name)
}

/// It holds hashes, so it may claim a name that it lacks. That only costs its user some work.
pub(super) struct NameSet {
    hashes: FxHashSet<u64>,
    /// One bit for each, which answers most questions.
    filter: [u64; FILTER_WORDS],
    holds_all: bool,
}

impl Default for NameSet {
    fn default() -> NameSet {
        NameSet {
            hashes: FxHashSet::default(),
            filter: [0; FILTER_WORDS],
            holds_all: false,
        }
    }
}

fn word_and_bit(hash: u64) -> (usize, u64) {
    ((hash / 64) as usize % FILTER_WORDS, 1 << (hash % 64))
}

impl NameSet {
    pub fn insert(&mut self, name: &str) {
        let hash = name_hash(name);
        let (word, bit) = word_and_bit(hash);
        self.filter[word] |= bit;
        self.hashes.insert(hash);
    }

    pub fn insert_all(&mut self) {
        self.holds_all = true;
    }

    pub fn holds(&self, name: &str) -> bool {
        self.holds_all || self.hashes.contains(&name_hash(name))
    }

    /// `hashes` come from [`name_hash`].
    pub fn holds_any(&self, hashes: &[u64]) -> bool {
        self.holds_all
            || hashes.iter().any(|hash| {
                let (word, bit) = word_and_bit(*hash);
                self.filter[word] & bit != 0 && self.hashes.contains(hash)
            })
    }
}

impl<'a> FromIterator<&'a str> for NameSet {
    fn from_iter<T: IntoIterator<Item = &'a str>>(names: T) -> NameSet {
        let mut set = NameSet::default();
        names.into_iter().for_each(|name| set.insert(name));
        set
    }
}
