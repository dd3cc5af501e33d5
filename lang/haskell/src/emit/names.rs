//! Gives each binding a name that is valid in Synoema and that hides no other.

use rustc_hash::FxHashSet;

use crate::library::helpers;

const KEYWORDS: &[&str] = &[
    "derive", "false", "impl", "import", "mod", "prop", "scope", "spawn", "test", "trait", "true",
    "type", "use", "when", "as", "async", "await", "case", "ensure", "ensures", "export", "fn",
    "of", "requires", "eq", "cmp", "_",
];

pub(super) struct Names<'a> {
    is_library: &'a dyn Fn(&str) -> bool,
    /// Keywords, helpers and the top level.
    reserved: FxHashSet<String>,
    pub top_level: FxHashSet<String>,
    /// Every local of the translation.
    pub locals: FxHashSet<String>,
    /// The locals of the current definition, and those of them that no other may share.
    current: FxHashSet<String>,
    unique: FxHashSet<String>,
}

/// A Haskell name or operator in letters, digits and `_`.
fn spelt(name: &str) -> String {
    let written = name.split('#').next().unwrap_or(name);
    if !written.starts_with(|c: char| c.is_alphabetic() || c == '_') {
        return "operator".to_owned();
    }
    written.replace('\'', "_")
}

/// `Map.foldrWithKey` as `map_foldr_with_key`.
pub(super) fn snake_case(name: &str) -> String {
    let mut words = String::new();
    for c in name.chars().filter(|c| c.is_alphanumeric() || *c == '.') {
        let starts_word = c.is_uppercase() || c == '.';
        if starts_word && !words.is_empty() && !words.ends_with('_') {
            words.push('_');
        }
        if c != '.' {
            words.extend(c.to_lowercase());
        }
    }
    words
}

fn first_free(base: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let base = spelt(base);
    let mut name = base.clone();
    let mut number = 1;
    while is_taken(&name) {
        sno_budget::checkpoint();
        number += 1;
        name = format!("{base}{number}");
    }
    name
}

impl<'a> Names<'a> {
    pub fn new(is_library: &'a dyn Fn(&str) -> bool) -> Names<'a> {
        let reserved = KEYWORDS.iter().copied().chain(helpers::names());
        Names {
            is_library,
            reserved: reserved.map(str::to_owned).collect(),
            top_level: FxHashSet::default(),
            locals: FxHashSet::default(),
            current: FxHashSet::default(),
            unique: FxHashSet::default(),
        }
    }

    pub fn all(&self) -> FxHashSet<String> {
        self.reserved.union(&self.locals).cloned().collect()
    }

    /// Only a name that the writer chose may hide one of the library's.
    pub fn top(&mut self, base: &str, is_chosen: bool) -> String {
        let mut base = base.to_owned();
        if !is_chosen && (self.is_library)(&base) {
            base.insert_str(0, "haskell_");
        }
        let name = first_free(&base, |name| {
            self.reserved.contains(name) || self.locals.contains(name)
        });
        self.reserved.insert(name.clone());
        self.top_level.insert(name.clone());
        name
    }

    /// Ends a top-level definition, and gives its locals.
    pub fn finish_definition(&mut self) -> FxHashSet<String> {
        self.unique.clear();
        std::mem::take(&mut self.current)
    }

    pub fn local(&mut self, base: &str, is_in_scope: impl Fn(&str) -> bool) -> String {
        let name = first_free(base, |name| {
            self.reserved.contains(name) || self.unique.contains(name) || is_in_scope(name)
        });
        self.current.insert(name.clone());
        self.locals.insert(name.clone());
        name
    }

    /// A local that is the only one of its name in the current definition.
    pub fn unique(&mut self, base: &str) -> String {
        let name = first_free(base, |name| {
            self.reserved.contains(name) || self.current.contains(name)
        });
        self.current.insert(name.clone());
        self.locals.insert(name.clone());
        self.unique.insert(name.clone());
        name
    }
}
