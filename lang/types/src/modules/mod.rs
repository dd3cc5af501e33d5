//! Checking a module against the interfaces of its imports, and joining modules to one program.
//!
//! Every analysis has its own numbering of types and declarations. `adopt` copies in those of the
//! imports that a module names, and `link` copies the bodies too, as far as the entry reaches.
//!
//! Three things in the language look from a file to its importers: a value whose type they settle,
//! an impl that they add, and a record that they write in another order. `independence` finds the
//! programs in which one of those matters, and their files are checked together.

mod adopt;
mod copy;
mod digest;
mod independence;
mod interface;
mod link;
mod mentioned;
mod name_set;

use std::sync::Arc;

use rustc_hash::FxHashSet;
use sno_syntax::Span;

use crate::field_order::FieldOrders;
use crate::{Analysis, DefId, Program, Sources};
pub(crate) use adopt::Adopted;
pub(crate) use independence::{OrderedRecord, are_independent};
pub(crate) use interface::Interface;
use interface::{Item, Table};
pub(crate) use link::link;
use name_set::NameSet;

/// The analyses of all that the first of some files imports, directly or not.
#[derive(Clone, Copy)]
pub(crate) struct Imports<'a> {
    pub sources: &'a Sources,
    analyses: &'a [Arc<Analysis>],
}

impl<'a> Imports<'a> {
    /// `analyses` has one for each file after the first.
    pub fn new(sources: &'a Sources, analyses: &'a [Arc<Analysis>]) -> Imports<'a> {
        Imports { sources, analyses }
    }

    pub fn all(self) -> &'a [Arc<Analysis>] {
        self.analyses
    }

    pub fn at(self, position: usize) -> &'a Analysis {
        &self.analyses[position - 1]
    }

    /// Their positions, each after its own imports.
    fn in_order(self) -> &'a [usize] {
        &self.sources.order[..self.analyses.len()]
    }

    /// How all the files write the records whose labels `first` knows. It has the first file's.
    pub fn field_orders(self, first: &Program) -> FieldOrders {
        let known = NameSet::from_iter(first.label_names());
        let (mut orders, mut seen) = (FieldOrders::default(), FxHashSet::default());
        for (turn, &position) in self.in_order().iter().enumerate() {
            let module = self.at(position);
            let records = &module.interface().records;
            // A module that writes just what an earlier one does changes nothing.
            if known.holds_any(&records.labels) && seen.insert(records.digest) {
                orders.absorb(
                    first,
                    &module.program,
                    self.sources.id(position),
                    turn as u64,
                );
            }
        }
        orders.absorb(first, first, self.sources.id(0), self.analyses.len() as u64);
        orders
    }

    /// Where a definition of the first file's analysis is written.
    pub fn definition_of(self, first: &Analysis, id: DefId) -> Span {
        let own = first.program.def(id).span;
        let Item::Declared(home) = first.interface().item(Table::Defs, id.0) else {
            return own;
        };
        let is_home = |position: &&usize| self.at(**position).interface().module == home.module;
        let Some(&position) = self.in_order().iter().find(is_home) else {
            return own;
        };
        let analysis = self.at(position);
        let id = DefId(analysis.interface().own_id(Table::Defs, home.index));
        Span {
            file: self.sources.id(position),
            ..analysis.program.def(id).span
        }
    }
}

impl Analysis {
    pub(crate) fn interface(&self) -> &Interface {
        (self.interface.as_deref()).expect("the analysis is of one module")
    }
}
