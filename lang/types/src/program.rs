//! The typed tree of a program or a module, and the tables that describe it.

use rustc_hash::FxHashMap;
use sno_syntax::Span;
use sno_syntax::ast::Name;

use crate::extent::Extent;
use crate::field_order::FieldOrders;
use crate::graph::{Graph, Needs, Node};
use crate::layer::Layer;
use crate::scope::{TypeName, Value};
use crate::typed::*;

/// A checked program together with the library, which it shares with every other program.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub(crate) graph: Graph,
    pub(crate) defs: Layer<Def>,
    pub(crate) data: Layer<Data>,
    pub(crate) traits: Layer<Trait>,
    pub(crate) impls: Layer<Impl>,
    labels: Layer<Name>,
    label_ids: FxHashMap<Name, Label>,
    library_labels: Option<&'static FxHashMap<Name, Label>>,
    pub(crate) field_orders: FieldOrders,
    pub(crate) main: Option<DefId>,
    pub(crate) extent: Extent,
    pub(crate) safe_states: FxHashMap<DefId, crate::SafeState>,
    pub(crate) safe_pins: crate::SafePins,
}

impl Program {
    /// The library alone.
    pub fn empty() -> Program {
        Program::over(Extent::COMMON)
    }

    /// Whether its library is only a part, with ids of its own.
    pub fn has_excerpt(&self) -> bool {
        self.extent.is_excerpt
    }

    pub(crate) fn over(extent: Extent) -> Program {
        let library = &extent.library().program;
        Program {
            extent,
            graph: library.graph.extension(),
            defs: library.defs.extension(),
            data: library.data.extension(),
            traits: library.traits.extension(),
            impls: library.impls.extension(),
            labels: library.labels.extension(),
            library_labels: Some(&library.label_ids),
            ..Program::default()
        }
    }

    /// What the library itself starts from.
    pub(crate) fn without_library(extent: Extent) -> Program {
        let mut program = Program {
            extent,
            graph: Graph::of_basic_types(),
            ..Program::default()
        };
        for name in ["fst", "snd"] {
            program.intern(&Name::new_static(name));
        }
        for place in 1..=sno_syntax::MAX_TUPLE {
            program.intern(&Name::new(place.to_string()));
        }
        program
    }

    pub(crate) fn find_label(&self, name: &str) -> Option<Label> {
        let known = self.library_labels.and_then(|labels| labels.get(name));
        known.or_else(|| self.label_ids.get(name)).copied()
    }

    pub(crate) fn intern(&mut self, name: &Name) -> Label {
        self.find_label(name).unwrap_or_else(|| {
            let label = Label(self.labels.push(name.clone()));
            self.label_ids.insert(name.clone(), label);
            label
        })
    }

    pub(crate) fn label_names(&self) -> impl Iterator<Item = &str> {
        let labels = self.labels.shared().iter().chain(self.labels.own());
        labels.map(Name::as_str)
    }

    pub(crate) fn label(&self, label: Label) -> &Name {
        &self.labels[label.0]
    }

    pub fn view(&self, ty: TypeId) -> TypeView<'_> {
        let (id, slot) = self.graph.find(ty);
        match slot.node {
            Node::Int => TypeView::Int,
            Node::Float => TypeView::Float,
            Node::Bool => TypeView::Bool,
            Node::Char => TypeView::Char,
            Node::String => TypeView::String,
            // Only a program with errors has unknown types.
            Node::Unit | Node::Unknown | Node::Link(_) => TypeView::Unit,
            Node::List(item) => TypeView::List(item),
            Node::Function { param, result, .. } => TypeView::Function(param, result),
            Node::Data(id, args) => TypeView::Data(id, self.graph.args.run(args)),
            Node::Record(..) => {
                let (fields, rest) = self.graph.row(id);
                TypeView::Record { fields, rest }
            }
            Node::Variable(variable) => TypeView::Variable {
                id,
                fallback: match variable.parts.is_empty() {
                    true if variable.needs.has(Needs::SEQ) => Fallback::ListOfInt,
                    true => Fallback::Int,
                    false => Fallback::PairOfInts,
                },
            },
        }
    }

    /// The types that `fst` and `snd` take from a variable. Whoever learns what the variable is
    /// (a `Pair` or a record) must match these against its fields too, for they can hold variables
    /// that appear nowhere else, as in `f p = show (fst p)`.
    pub fn parts(&self, variable: TypeId) -> &[(Label, TypeId)] {
        match self.graph.node(variable) {
            Node::Variable(variable) => self.graph.fields.run(variable.parts),
            _ => &[],
        }
    }

    /// The types of all the fields of all a data type's constructors.
    pub(crate) fn declared_fields(&self, id: DataId) -> Vec<TypeId> {
        let constructors = self.data(id).constructors.iter();
        constructors
            .flat_map(|constructor| constructor.fields.iter().copied())
            .collect()
    }

    /// The type of a definition or a method, and the definition if it is one.
    pub(crate) fn value(&self, value: Value) -> Option<(TypeId, Option<DefId>)> {
        match value {
            Value::Def(id) => Some((self.def(id).ty, Some(id))),
            Value::Method(of, index) => Some((self.trait_(of).methods[index as usize].ty, None)),
            Value::Unknown => None,
        }
    }

    pub fn def(&self, id: DefId) -> &Def {
        &self.defs[id.0]
    }

    pub fn data(&self, id: DataId) -> &Data {
        &self.data[id.0]
    }

    pub fn trait_(&self, id: TraitId) -> &Trait {
        &self.traits[id.0]
    }

    /// The program's impls of a trait, then the library's.
    pub fn impls(&self, of: TraitId) -> impl Iterator<Item = &Impl> {
        let all = self.impls.own().iter().chain(self.impls.shared());
        all.filter(move |candidate| candidate.of == of)
    }

    pub fn label_name(&self, label: Label) -> &str {
        &self.labels[label.0]
    }

    pub fn main(&self) -> Option<DefId> {
        self.main
    }

    /// What a rule's `--- safe:` lines declare.
    pub fn safe_state(&self, rule: DefId) -> Option<&crate::SafeState> {
        self.safe_states.get(&rule)
    }

    pub fn safe_pins(&self) -> &crate::SafePins {
        &self.safe_pins
    }

    /// Finds a library definition, public or not.
    pub fn library_def(&self, name: &str) -> Option<DefId> {
        match self.extent.library().all.values.get(name)? {
            Value::Def(id) => Some(*id),
            _ => None,
        }
    }

    pub fn library_trait(&self, name: &str) -> Option<TraitId> {
        self.extent.library().all.traits.get(name).copied()
    }

    pub fn library_data(&self, name: &str) -> Option<DataId> {
        match self.extent.library().all.types.get(name)? {
            TypeName::Data(id) => Some(*id),
            TypeName::Alias(_) => None,
        }
    }

    /// The definitions of the entry and those of its imports that it can reach, with those made for its tests.
    pub fn own_defs(&self) -> impl Iterator<Item = DefId> + use<> {
        self.defs.own_indices().map(DefId)
    }

    pub fn library_defs(&self) -> impl Iterator<Item = DefId> + use<> {
        (0..self.defs.shared().len() as u32).map(DefId)
    }

    pub fn is_library_def(&self, id: DefId) -> bool {
        self.defs.is_shared(id.0)
    }

    pub fn is_library_data(&self, id: DataId) -> bool {
        self.data.is_shared(id.0)
    }

    pub fn is_big_int(&self, id: DataId) -> bool {
        self.is_library_data(id) && &*self.data(id).name == "BigInt"
    }

    /// Whether it is the library's, with constructors that programs cannot name.
    pub fn is_opaque(&self, id: DataId) -> bool {
        if !self.is_library_data(id) {
            return false;
        }
        let public = &self.extent.library().public.constructors;
        !public.contains_key(&*self.data(id).constructors[0].name)
    }

    /// In the library, a trait with a default for every method needs no impl.
    pub fn holds_for_every_type(&self, of: TraitId) -> bool {
        let methods = &self.trait_(of).methods;
        !methods.is_empty() && methods.iter().all(|method| method.default.is_some())
    }

    pub fn is_library_span(&self, span: Span) -> bool {
        (span.file.0 as usize) < self.extent.sources().count()
    }
}
