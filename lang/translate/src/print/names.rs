//! Spells the variables of one definition, so that none hides another or a function that is called.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use sno_syntax::token::Kind;

use crate::ast::Var;
use crate::code::{Code, Node};

/// Words that the lexer takes as names, and that mean something to the parser or to repair.
const AVOIDED: &[&str] = &[
    "_", "as", "async", "await", "case", "ensure", "ensures", "export", "fn", "main", "of",
    "requires",
];

/// The nearest valid name: `N` is `n`, `Convert` is `convert`, `MAX_SIZE` is `max_size`, `test` is `test_`.
pub(crate) fn valid(name: &str) -> String {
    let kept = name
        .trim_matches('$')
        .chars()
        .map(|c| if c.is_ascii_alphanumeric() { c } else { '_' });
    let mut name: String = kept.collect();
    if !name.contains(|c: char| c.is_ascii_lowercase()) {
        name.make_ascii_lowercase();
    }
    if let Some(first) = name.get_mut(..1) {
        first.make_ascii_lowercase();
    }
    if name.trim_matches('_').is_empty() || name.starts_with(|c: char| c.is_ascii_digit()) {
        name.insert(0, 'v');
    }
    if AVOIDED.contains(&name.as_str()) || sno_syntax::lex(&name).tokens[0].kind != Kind::Lower {
        name.push('_');
    }
    name
}

/// `wish`, or the first variant of it that is free.
pub(super) fn free(wish: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let separator = if wish.ends_with(|c: char| c.is_ascii_digit()) {
        "_"
    } else {
        ""
    };
    let numbered = (2..).map(|number| format!("{wish}{separator}{number}"));
    let mut variants = std::iter::once(wish.to_owned())
        .chain(numbered)
        .inspect(|_| sno_budget::checkpoint());
    variants.find(|name| !is_taken(name)).unwrap_or_default()
}

/// Where a variable first and last stands, counted in the order of the text.
#[derive(Clone, Copy)]
struct Extent {
    first: usize,
    last: usize,
}

#[derive(Default)]
pub(super) struct Uses {
    extents: FxHashMap<Var, Extent>,
    count: usize,
    pub library: BTreeSet<&'static str>,
}

impl Uses {
    pub fn add(&mut self, code: &Code) {
        match code.node() {
            Node::Local(var) => {
                self.count += 1;
                let (first, last) = (self.count, self.count);
                self.extents
                    .entry(*var)
                    .or_insert(Extent { first, last })
                    .last = last;
            }
            Node::Library(name) => _ = self.library.insert(name),
            _ => code.parts().iter().for_each(|part| self.add(part)),
        }
    }

    /// Whether a variable is only bound.
    pub fn is_unread(&self, var: Var) -> bool {
        self.extents
            .get(&var)
            .is_some_and(|extent| extent.first == extent.last)
    }

    /// Two variables may have one name if the text of one ends before that of the other begins.
    pub fn spell(
        &self,
        wish: impl Fn(Var) -> String,
        is_taken: impl Fn(&str) -> bool,
    ) -> FxHashMap<Var, String> {
        let mut vars: Vec<(Var, Extent)> = self
            .extents
            .iter()
            .map(|(var, extent)| (*var, *extent))
            .collect();
        vars.sort_by_key(|(_, extent)| extent.first);
        let mut busy_until: FxHashMap<String, usize> = FxHashMap::default();
        let mut names = FxHashMap::default();
        for (var, extent) in vars {
            let is_busy = |name: &str| {
                busy_until
                    .get(name)
                    .is_some_and(|until| *until > extent.first)
            };
            let name = free(&wish(var), |name| {
                is_busy(name) || self.library.contains(name) || is_taken(name)
            });
            busy_until.insert(name.clone(), extent.last);
            names.insert(var, name);
        }
        names
    }
}
