//! Numbering values, on top of a shared table that does not change.

use rustc_hash::FxHashMap;
use std::hash::Hash;

pub struct Table<T, Id> {
    ids: FxHashMap<T, Id>,
    values: Vec<T>,
}

impl<T, Id> Default for Table<T, Id> {
    fn default() -> Self {
        Table {
            ids: FxHashMap::default(),
            values: Vec::new(),
        }
    }
}

/// Ids of the shared table stay valid, so code cached with it needs no renumbering.
pub struct Interner<'a, T, Id> {
    shared: &'a Table<T, Id>,
    own: Table<T, Id>,
}

impl<'a, T: Clone + Eq + Hash, Id: Copy + From<u32> + Into<usize>> Interner<'a, T, Id> {
    pub fn over(shared: &'a Table<T, Id>) -> Self {
        Interner {
            shared,
            own: Table::default(),
        }
    }

    pub fn intern(&mut self, value: T) -> Id {
        sno_budget::checkpoint();
        if let Some(id) = self
            .shared
            .ids
            .get(&value)
            .or_else(|| self.own.ids.get(&value))
        {
            return *id;
        }
        let id = Id::from(self.len() as u32);
        self.own.ids.insert(value.clone(), id);
        self.own.values.push(value);
        id
    }

    pub fn get(&self, id: Id) -> &T {
        let index: usize = id.into();
        self.shared
            .values
            .get(index)
            .unwrap_or_else(|| &self.own.values[index - self.shared.values.len()])
    }

    pub fn len(&self) -> usize {
        self.shared.values.len() + self.own.values.len()
    }

    /// Every value, in the order of their ids.
    pub fn to_vec(&self) -> Vec<T> {
        [&self.shared.values[..], &self.own.values].concat()
    }

    /// What was added, to be shared. The table underneath must have been empty.
    pub fn into_table(self) -> Table<T, Id> {
        debug_assert!(self.shared.values.is_empty());
        self.own
    }
}
