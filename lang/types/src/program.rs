//! A program without errors, and the tables that describe it.

use rustc_hash::FxHashMap;
use sno_syntax::Span;
use sno_syntax::ast::Name;

use crate::graph::{Graph, Node};
use crate::layer::Layer;
use crate::typed::*;

/// A checked program together with the library, which it shares with every other program.
#[derive(Debug, Default)]
pub struct Program {
    pub(crate) graph: Graph,
    pub(crate) defs: Layer<Def>,
    pub(crate) data: Layer<Data>,
    pub(crate) traits: Layer<Trait>,
    pub(crate) impls: Layer<Impl>,
    pub(crate) labels: Layer<Name>,
    pub(crate) label_ranks: FxHashMap<Label, u32>,
    pub(crate) main: Option<DefId>,
}

impl Program {
    /// The library alone.
    pub fn empty() -> Program {
        Program::default()
    }

    pub fn view(&self, ty: TypeId) -> TypeView<'_> {
        match self.graph.nodes[ty.0] {
            Node::Int => TypeView::Int,
            Node::Float => TypeView::Float,
            Node::Bool => TypeView::Bool,
            Node::Char => TypeView::Char,
            Node::String => TypeView::String,
            Node::Unit => TypeView::Unit,
            Node::List(item) => TypeView::List(item),
            Node::Function { param, result } => TypeView::Function(param, result),
            Node::Data(id, args) => TypeView::Data(id, self.graph.args.run(args)),
            Node::Record(fields, rest) => TypeView::Record {
                fields: self.graph.fields.run(fields).to_vec(),
                rest,
            },
            Node::Variable => TypeView::Variable {
                id: ty,
                fallback: Fallback::Int,
            },
        }
    }

    /// The types that `fst` and `snd` take from a variable. Whoever learns what the variable is
    /// (a `Pair` or a record) must match these against its fields too, for they can hold variables
    /// that appear nowhere else, as in `f p = show (fst p)`.
    pub fn parts(&self, _variable: TypeId) -> &[(Label, TypeId)] {
        &[]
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

    /// Fields are shown and compared in rising order of rank. Even for a label that the library
    /// uses, the rank depends on the program.
    pub fn label_rank(&self, label: Label) -> u32 {
        self.label_ranks.get(&label).copied().unwrap_or(label.0)
    }

    pub fn main(&self) -> Option<DefId> {
        self.main
    }

    /// Finds a library definition, public or not.
    pub fn library_def(&self, name: &str) -> Option<DefId> {
        self.library_defs().find(|&id| &*self.def(id).name == name)
    }

    pub fn library_trait(&self, name: &str) -> Option<TraitId> {
        let found = self.traits.shared().iter().position(|of| &*of.name == name);
        found.map(|index| TraitId(index as u32))
    }

    pub fn library_data(&self, name: &str) -> Option<DataId> {
        let found = self
            .data
            .shared()
            .iter()
            .position(|data| &*data.name == name);
        found.map(|index| DataId(index as u32))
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

    pub fn is_library_span(&self, span: Span) -> bool {
        (span.file.0 as usize) < sno_std::SOURCES.len()
    }
}
