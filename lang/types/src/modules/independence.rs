//! Tells whether the modules of a program mean the same apart as they would together.
//!
//! Each test errs on the side of checking them together, which is slower and never wrong.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::mem::Discriminant;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Imports;
use super::interface::{Interface, Item, Table};
use super::name_set::name_hash;
use crate::graph::Node;
use crate::{Analysis, DataId, Label, Program, TraitId};

pub(crate) fn are_independent(analyses: &[Arc<Analysis>]) -> bool {
    let interfaces: Vec<&Interface> = analyses.iter().map(|it| it.interface()).collect();
    !interfaces.iter().any(|interface| interface.is_entangled)
        && saw_every_impl(&interfaces)
        && !orders_disputed_record(&interfaces)
}

/// The outermost part of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Head<Data> {
    Any,
    Data(Data),
    Other(Discriminant<Node>),
}

impl Head<DataId> {
    pub fn of(node: Node) -> Head<DataId> {
        match node {
            Node::Variable(_) | Node::Unknown => Head::Any,
            Node::Data(id, _) => Head::Data(id),
            _ => Head::Other(std::mem::discriminant(&node)),
        }
    }
}

/// Impls of different kinds can never serve the same type, unless one's head is `Any`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ImplKind {
    pub of: Item,
    pub head: Head<Item>,
}

#[derive(Default)]
struct ImplCounts {
    by_kind: FxHashMap<ImplKind, usize>,
    by_trait: FxHashMap<Item, usize>,
}

impl ImplCounts {
    fn of<'a>(interfaces: impl IntoIterator<Item = &'a Interface>) -> ImplCounts {
        let mut counts = ImplCounts::default();
        for kind in interfaces.into_iter().flat_map(|it| &it.impls) {
            *counts.by_kind.entry(*kind).or_default() += 1;
            *counts.by_trait.entry(kind.of).or_default() += 1;
        }
        counts
    }

    /// How many could serve a type of this kind.
    fn serving(&self, ImplKind { of, head }: ImplKind) -> usize {
        let count = |head| self.by_kind.get(&ImplKind { of, head }).unwrap_or(&0);
        match head {
            Head::Any => self.by_trait.get(&of).copied().unwrap_or(0),
            _ => count(head) + count(Head::Any),
        }
    }
}

impl Interface {
    pub(super) fn note_impls(
        &mut self,
        program: &Program,
        imports: Imports,
        sought: &FxHashSet<(TraitId, Head<DataId>)>,
    ) {
        let own = (self.own_id(Table::Impls, 0)..program.impls.len()).map(|id| &program.impls[id]);
        let own = own.map(|it| self.kind(it.of, Head::of(program.graph.node(it.ty))));
        self.impls = own.collect();
        if sought.is_empty() {
            return;
        }
        let imported = imports.all().iter().map(|import| import.interface());
        let seen = ImplCounts::of(imported.chain([&*self]));
        let sought = sought.iter().map(|(of, head)| self.kind(*of, *head));
        self.sought_impls = sought.map(|kind| (kind, seen.serving(kind))).collect();
    }

    fn kind(&self, of: TraitId, head: Head<DataId>) -> ImplKind {
        ImplKind {
            of: self.item(Table::Traits, of.0),
            head: match head {
                Head::Any => Head::Any,
                Head::Data(id) => Head::Data(self.item(Table::Data, id.0)),
                Head::Other(node) => Head::Other(node),
            },
        }
    }
}

/// An impl serves the whole program, also the files that do not import it.
fn saw_every_impl(interfaces: &[&Interface]) -> bool {
    let all = ImplCounts::of(interfaces.iter().copied());
    let mut sought = interfaces.iter().flat_map(|it| &it.sought_impls);
    all.by_trait.is_empty() || sought.all(|(kind, seen)| all.serving(*kind) == *seen)
}

/// The labels of a record that a module orders.
pub(crate) struct OrderedRecord {
    pub labels: Vec<Label>,
    /// Each use may add further fields.
    pub is_open: bool,
}

/// The records that a module writes and orders. A label stands as the hash of its name.
#[derive(Debug, Default)]
pub(crate) struct RecordUses {
    /// Of all that the module adds to the order in which fields are shown.
    pub digest: u64,
    /// The [`name_hash`] of each label that it mentions.
    pub(super) labels: Vec<u64>,
    /// Each sorted set of labels, with the hash of an order in which it is written.
    written: Vec<(Vec<u64>, u64)>,
    /// Each sorted set, and whether it is open.
    ordered: Vec<(Vec<u64>, bool)>,
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

impl RecordUses {
    pub(super) fn of(program: &Program, ordered: &[OrderedRecord]) -> RecordUses {
        let hashes = |labels: &[Label]| -> Vec<u64> {
            let names = labels.iter().map(|label| program.label_name(*label));
            names.map(hash).collect()
        };
        let set = |labels: &[Label]| {
            let mut set = hashes(labels);
            set.sort_unstable();
            set
        };
        let writings = program.field_orders.writings().into_iter();
        let (written, kinds): (Vec<_>, Vec<_>) = writings
            .map(|(order, kind)| ((set(order), hash(hashes(order))), kind))
            .unzip();
        let mentions = program.field_orders.mentions().into_iter();
        let (mentioned, are_minor): (Vec<_>, Vec<_>) = mentions.unzip();
        let names = mentioned.iter().map(|label| program.label_name(*label));
        // A tuple has one order however it is written.
        let may_differ =
            |it: &&OrderedRecord| it.is_open || !Label::is_tuple(it.labels.iter().copied());
        let ordered = ordered.iter().filter(may_differ);
        let ordered: FxHashSet<_> = ordered.map(|it| (set(&it.labels), it.is_open)).collect();
        RecordUses {
            digest: hash((&written, kinds, hashes(&mentioned), are_minor)),
            labels: names.map(name_hash).collect(),
            written,
            ordered: ordered.into_iter().collect(),
        }
    }
}

/// Ordering a record is an error once any two places in the program write its fields differently.
fn orders_disputed_record(interfaces: &[&Interface]) -> bool {
    let uses = || interfaces.iter().map(|interface| &interface.records);
    if uses().all(|uses| uses.ordered.is_empty()) {
        return false;
    }
    let (mut orders, mut disputed) = (FxHashMap::default(), FxHashSet::default());
    for (set, order) in uses().flat_map(|uses| &uses.written) {
        if orders.entry(set).or_insert(order) != &order {
            disputed.insert(set);
        }
    }
    let mut ordered = uses().flat_map(|uses| &uses.ordered);
    ordered.any(|(set, is_open)| {
        sno_budget::checkpoint();
        let holds_set = |whole: &&Vec<u64>| set.iter().all(|label| whole.contains(label));
        disputed.contains(set) || *is_open && disputed.iter().any(holds_set)
    })
}
