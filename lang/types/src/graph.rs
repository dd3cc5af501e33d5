//! Types as a graph of shared nodes, with union-find over its variables.
//!
//! Every node has a level, which is at least that of each variable inside it. A variable's level
//! is the depth of the binding that it belongs to, so a walk can skip what cannot concern it, and
//! generalising needs no walk at all.

use crate::layer::{Layer, Run};
use crate::typed::{DataId, Label, TraitId, TypeId};

/// The level of a type without variables.
pub(crate) const GROUND: u32 = 0;
/// The level of top-level values that have one type. What lies above it is generic.
pub(crate) const TOP: u32 = 1;

impl TypeId {
    pub(crate) const INT: TypeId = TypeId(0);
    pub(crate) const FLOAT: TypeId = TypeId(1);
    pub(crate) const BOOL: TypeId = TypeId(2);
    pub(crate) const CHAR: TypeId = TypeId(3);
    pub(crate) const STRING: TypeId = TypeId(4);
    pub(crate) const UNIT: TypeId = TypeId(5);
    pub(crate) const UNKNOWN: TypeId = TypeId(6);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Node {
    Int,
    Float,
    Bool,
    Char,
    String,
    Unit,
    /// The type of something whose error has been reported. It fits everywhere.
    Unknown,
    List(TypeId),
    Function {
        param: TypeId,
        result: TypeId,
        linear: bool,
    },
    Data(DataId, Run),
    /// Fields sorted by label, and what stands for the others.
    Record(Run, Option<TypeId>),
    Variable(Variable),
    /// A variable that has been solved.
    Link(TypeId),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Variable {
    /// For a variable written in a signature, which stands for every type: its name, as a label.
    pub rigid: Option<Label>,
    pub needs: Needs,
    /// The program's traits that it must have.
    pub traits: Run,
    /// What `fst` and `snd` take from it, among the graph's fields.
    pub parts: Run,
}

/// A set of the library's traits. `Show` is not among them, since every type has it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Needs(u8);

impl Needs {
    pub const NONE: Needs = Needs(0);
    pub const NUM: Needs = Needs(1);
    pub const SEQ: Needs = Needs(2);
    pub const EQ: Needs = Needs(4);
    pub const ORD: Needs = Needs(8);
    /// No trait: a function of the library or of an import drops values of this type, as `for_each` does.
    pub const DROPPED: Needs = Needs(16);
    /// No trait: it is an Int or a BigInt.
    pub const WHOLE: Needs = Needs(64);
    /// No trait: it stands for the other fields of a record that is read from JSON.
    pub const FIELDS: Needs = Needs(128);

    pub fn has(self, other: Needs) -> bool {
        self.0 & other.0 != 0
    }

    pub fn with(self, other: Needs) -> Needs {
        Needs(self.0 | other.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    pub node: Node,
    pub level: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Graph {
    pub slots: Layer<Slot>,
    pub args: Layer<TypeId>,
    pub fields: Layer<(Label, TypeId)>,
    pub traits: Layer<TraitId>,
}

impl Graph {
    /// The graph that the library starts from, in the order of the constants of [`TypeId`].
    pub fn of_basic_types() -> Graph {
        let mut graph = Graph::default();
        use Node::*;
        for node in [Int, Float, Bool, Char, String, Unit, Unknown] {
            graph.add(node, GROUND);
        }
        graph
    }

    pub fn extension(&'static self) -> Graph {
        Graph {
            slots: self.slots.extension(),
            args: self.args.extension(),
            fields: self.fields.extension(),
            traits: self.traits.extension(),
        }
    }

    /// The memory that is not the library's, which a short text can make large.
    pub fn own_bytes(&self) -> usize {
        self.slots.own_bytes() + self.args.own_bytes() + self.fields.own_bytes()
    }

    pub fn shrink_to_fit(&mut self) {
        self.slots.shrink_to_fit();
        self.args.shrink_to_fit();
        self.fields.shrink_to_fit();
    }

    pub fn add(&mut self, node: Node, level: u32) -> TypeId {
        sno_budget::checkpoint();
        TypeId(self.slots.push(Slot { node, level }))
    }

    /// The node that a type stands for, past any solved variables.
    pub fn find(&self, mut ty: TypeId) -> (TypeId, Slot) {
        loop {
            match self.slots[ty.0] {
                Slot {
                    node: Node::Link(next),
                    ..
                } => ty = next,
                slot => return (ty, slot),
            }
        }
    }

    pub fn node(&self, ty: TypeId) -> Node {
        self.find(ty).1.node
    }

    fn highest_level(&self, types: impl IntoIterator<Item = TypeId>) -> u32 {
        let levels = types.into_iter().map(|ty| self.find(ty).1.level);
        levels.max().unwrap_or(GROUND)
    }

    pub fn list(&mut self, item: TypeId) -> TypeId {
        self.add(Node::List(item), self.highest_level([item]))
    }

    pub fn arrow(&mut self, param: TypeId, result: TypeId, linear: bool) -> TypeId {
        let node = Node::Function {
            param,
            result,
            linear,
        };
        self.add(node, self.highest_level([param, result]))
    }

    pub fn function(&mut self, params: &[TypeId], result: TypeId) -> TypeId {
        params
            .iter()
            .rfold(result, |result, param| self.arrow(*param, result, false))
    }

    pub fn data(&mut self, id: DataId, args: &[TypeId]) -> TypeId {
        let run = self.args.push_run(args.iter().copied());
        self.add(
            Node::Data(id, run),
            self.highest_level(args.iter().copied()),
        )
    }

    pub fn record(&mut self, mut fields: Vec<(Label, TypeId)>, rest: Option<TypeId>) -> TypeId {
        fields.sort_unstable_by_key(|(label, _)| *label);
        let level = self.highest_level(fields.iter().map(|(_, ty)| *ty).chain(rest));
        let run = self.fields.push_run(fields);
        self.add(Node::Record(run, rest), level)
    }

    pub fn tuple(&mut self, parts: &[TypeId]) -> TypeId {
        let labels = Label::of_tuple(parts.len());
        self.record(labels.zip(parts.iter().copied()).collect(), None)
    }

    /// All the known fields of a record, sorted by label, and what stands for the others.
    pub fn row(&self, record: TypeId) -> (Vec<(Label, TypeId)>, Option<TypeId>) {
        let (mut fields, mut rest) = (Vec::new(), Some(record));
        while let Some(Node::Record(run, further)) = rest.map(|rest| self.node(rest)) {
            fields.extend(self.fields.run(run));
            rest = further;
        }
        fields.sort_by_key(|(label, _)| *label);
        (fields, rest.map(|rest| self.find(rest).0))
    }

    /// How many nodes a record's fields are spread over. Each field that inference finds adds one.
    pub fn row_pieces(&self, record: TypeId) -> usize {
        sno_budget::checkpoint();
        let rest = |piece: &TypeId| match self.node(*piece) {
            Node::Record(_, rest) => rest,
            _ => None,
        };
        std::iter::successors(Some(record), rest).count()
    }

    /// The type of a field, if `record` is a record that is known to have it.
    pub fn field(&self, mut record: TypeId, label: Label) -> Option<TypeId> {
        while let Node::Record(run, rest) = self.node(record) {
            let fields = self.fields.run(run);
            if let Ok(at) = fields.binary_search_by_key(&label, |(label, _)| *label) {
                return Some(fields[at].1);
            }
            record = rest?;
        }
        None
    }

    /// The types directly inside a node, by position, so that a walk may change the graph.
    pub fn child(&self, node: Node, position: usize) -> Option<TypeId> {
        let field = |run| self.fields.run(run).get(position).map(|(_, ty)| *ty);
        match node {
            Node::List(item) | Node::Link(item) => (position == 0).then_some(item),
            Node::Function { param, result, .. } => [param, result].get(position).copied(),
            Node::Data(_, args) => self.args.run(args).get(position).copied(),
            Node::Record(fields, rest) if position == fields.len() => rest,
            Node::Record(fields, _) => field(fields),
            Node::Variable(variable) => field(variable.parts),
            _ => None,
        }
    }

    pub fn children(&self, node: Node) -> impl Iterator<Item = TypeId> {
        (0..).map_while(move |position| self.child(node, position))
    }

    /// Every node that can be reached from `roots` and lies above a level, each once.
    pub fn nodes_above(&self, level: u32, roots: &[TypeId]) -> Vec<(TypeId, Node)> {
        let mut seen = rustc_hash::FxHashSet::default();
        let (mut pending, mut found) = (roots.to_vec(), Vec::new());
        while let Some(ty) = pending.pop() {
            let (ty, slot) = self.find(ty);
            if slot.level > level && seen.insert(ty) {
                found.push((ty, slot.node));
                pending.extend(self.children(slot.node));
            }
        }
        found
    }
}
