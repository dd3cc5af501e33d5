//! Tables that continue the library's without copying them.

use std::ops::{Index, IndexMut};

/// The library's entries, which are shared and frozen, followed by a program's own.
#[derive(Clone, Debug)]
pub(crate) struct Layer<T: 'static> {
    base: &'static [T],
    own: Vec<T>,
}

/// A run of entries in a [`Layer`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Run {
    start: u32,
    len: u32,
}

impl Run {
    pub fn len(self) -> usize {
        self.len as usize
    }

    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    pub fn indices(self) -> std::ops::Range<u32> {
        self.start..self.start + self.len
    }
}

impl<T> Default for Layer<T> {
    fn default() -> Self {
        Layer {
            base: &[],
            own: Vec::new(),
        }
    }
}

impl<T> Layer<T> {
    /// An empty layer over this one, which must be the library's.
    pub fn extension(&'static self) -> Layer<T> {
        Layer {
            base: &self.own,
            own: Vec::new(),
        }
    }

    pub fn len(&self) -> u32 {
        (self.base.len() + self.own.len()) as u32
    }

    pub fn own_bytes(&self) -> usize {
        self.own.capacity() * size_of::<T>()
    }

    pub fn shrink_to_fit(&mut self) {
        self.own.shrink_to_fit();
    }

    pub fn is_shared(&self, index: u32) -> bool {
        (index as usize) < self.base.len()
    }

    pub fn shared(&self) -> &'static [T] {
        self.base
    }

    pub fn own(&self) -> &[T] {
        &self.own
    }

    pub fn own_indices(&self) -> std::ops::Range<u32> {
        self.base.len() as u32..self.len()
    }

    pub fn push(&mut self, entry: T) -> u32 {
        self.own.push(entry);
        self.len() - 1
    }

    pub fn push_run(&mut self, entries: impl IntoIterator<Item = T>) -> Run {
        let start = self.len();
        self.own.extend(entries);
        match self.len() - start {
            0 => Run::default(),
            len => Run { start, len },
        }
    }

    pub fn run(&self, run: Run) -> &[T] {
        match (run.start as usize).checked_sub(self.base.len()) {
            Some(start) => &self.own[start..][..run.len()],
            None => &self.base[run.start as usize..][..run.len()],
        }
    }
}

impl<T> Index<u32> for Layer<T> {
    type Output = T;

    fn index(&self, index: u32) -> &T {
        match (index as usize).checked_sub(self.base.len()) {
            Some(own) => &self.own[own],
            None => &self.base[index as usize],
        }
    }
}

/// Only a program's own entries can change.
impl<T> IndexMut<u32> for Layer<T> {
    fn index_mut(&mut self, index: u32) -> &mut T {
        &mut self.own[index as usize - self.base.len()]
    }
}
