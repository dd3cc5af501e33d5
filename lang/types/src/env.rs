//! The local names in scope.

use rustc_hash::FxHashMap;
use sno_syntax::Span;

pub(crate) struct Entry<'a, T> {
    pub name: &'a str,
    pub span: Span,
    pub value: T,
    shadowed: Option<usize>,
}

pub(crate) struct Env<'a, T> {
    latest: FxHashMap<&'a str, usize>,
    entries: Vec<Entry<'a, T>>,
}

impl<T> Default for Env<'_, T> {
    fn default() -> Self {
        Env {
            latest: FxHashMap::default(),
            entries: Vec::new(),
        }
    }
}

impl<'a, T> Env<'a, T> {
    /// The point that [`Env::close`] goes back to.
    pub fn mark(&self) -> usize {
        self.entries.len()
    }

    pub fn bind(&mut self, name: &'a str, span: Span, value: T) {
        let shadowed = self.latest.insert(name, self.entries.len());
        self.entries.push(Entry {
            name,
            span,
            value,
            shadowed,
        });
    }

    pub fn close(&mut self, mark: usize) {
        for entry in self.entries.drain(mark..).rev() {
            match entry.shadowed {
                Some(earlier) => self.latest.insert(entry.name, earlier),
                None => self.latest.remove(entry.name),
            };
        }
    }

    pub fn get(&self, name: &str) -> Option<&T> {
        self.entry(name).map(|entry| &entry.value)
    }

    pub fn entry(&self, name: &str) -> Option<&Entry<'a, T>> {
        self.latest.get(name).map(|at| &self.entries[*at])
    }

    pub fn is_bound_since(&self, mark: usize, name: &str) -> bool {
        self.latest.get(name).is_some_and(|at| *at >= mark)
    }

    pub fn since(&self, mark: usize) -> &[Entry<'a, T>] {
        &self.entries[mark..]
    }
}
