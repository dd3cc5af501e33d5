//! Solves equations between types, and the traits that they need, within a budget.

mod copy;
mod defaults;
mod json;
mod require;
mod size;
mod unify;
mod whole;

use rustc_hash::FxHashMap;
use sno_syntax::Span;

use crate::checker::Checker;
use crate::graph::{Needs, Node, Slot, Variable};
use crate::typed::{Label, TraitId, TypeId};
pub(crate) use require::Fit;

/// The steps that any program may take over its types, and those that each byte of source adds.
const BASE_STEPS: usize = 3_000_000;
const STEPS_PER_BYTE: usize = 30;
const MAX_STEPS: usize = 60_000_000;
const MAX_NODES: u32 = 10_000_000;
const MAX_DEPTH: u32 = 5_000;

/// Why two types cannot be made the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Clash {
    /// The innermost parts that differ.
    Differ {
        expected: TypeId,
        found: TypeId,
    },
    /// One record has a field that the other cannot have.
    Field {
        label: Label,
        is_missing: bool,
    },
    /// One is a tuple of this size, which is more than two, and the other is a different record.
    Tuple {
        size: usize,
    },
    Infinite,
    /// A signature's variable would have to be a type from outside the definition.
    Escape(TypeId),
    Lacks {
        of: TraitId,
        ty: TypeId,
    },
}

pub(crate) type Solved = Result<(), Clash>;

/// A need for a trait that more than one impl could still meet.
#[derive(Clone, Copy)]
struct Deferred {
    of: TraitId,
    ty: TypeId,
    span: Span,
}

#[derive(Default)]
pub(crate) struct Solver {
    steps: usize,
    steps_left: usize,
    depth: u32,
    /// What changed nodes held before, so that a failed attempt leaves no trace.
    trail: Vec<(TypeId, Slot)>,
    /// Variables that need one of the program's traits, and so cannot simply become Int.
    constrained: Vec<(TypeId, Span)>,
    deferred: Vec<Deferred>,
    /// Variables that were made to be an Int or a BigInt.
    wholes: Vec<(TypeId, Span)>,
    copies: FxHashMap<TypeId, TypeId>,
}

/// A state of the solver that it can go back to.
#[derive(Clone, Copy)]
pub(crate) struct Snapshot {
    trail: usize,
    constrained: usize,
    deferred: usize,
    wholes: usize,
}

impl Solver {
    pub fn new(source_bytes: usize) -> Solver {
        let steps = MAX_STEPS.min(BASE_STEPS + source_bytes * STEPS_PER_BYTE);
        Solver {
            steps,
            steps_left: steps,
            ..Solver::default()
        }
    }

    pub fn steps_taken(&self) -> usize {
        self.steps - self.steps_left
    }

    pub fn is_exhausted(&self) -> bool {
        self.steps_left == 0
    }

    /// Takes steps from the budget, and says whether any are left.
    pub fn spend(&mut self, steps: usize) -> bool {
        sno_budget::checkpoint();
        self.steps_left = self.steps_left.saturating_sub(steps);
        !self.is_exhausted()
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            trail: self.trail.len(),
            constrained: self.constrained.len(),
            deferred: self.deferred.len(),
            wholes: self.wholes.len(),
        }
    }

    /// Gives up every earlier snapshot.
    pub fn commit(&mut self) {
        self.trail.clear();
    }
}

impl Checker<'_> {
    pub fn fresh(&mut self) -> TypeId {
        self.fresh_with(Needs::NONE)
    }

    pub fn fresh_with(&mut self, needs: Needs) -> TypeId {
        self.count_nodes();
        let variable = Variable {
            needs,
            ..Variable::default()
        };
        self.program.graph.add(Node::Variable(variable), self.level)
    }

    /// Notes something about a type that is still a variable.
    fn mark(&mut self, ty: TypeId, mark: Needs) {
        let (ty, slot) = self.resolve(ty);
        if let Node::Variable(mut variable) = slot.node
            && !variable.needs.has(mark)
        {
            variable.needs = variable.needs.with(mark);
            self.set(ty, Node::Variable(variable), slot.level);
        }
    }

    pub fn node(&self, ty: TypeId) -> Node {
        self.program.graph.node(ty)
    }

    /// Whether a node was made before this check's own: for the library, or as an import's copy.
    pub fn is_adopted(&self, ty: TypeId) -> bool {
        match &self.adopted {
            Some(adopted) => ty < adopted.first_own_type,
            None => self.program.graph.slots.is_shared(ty.0),
        }
    }

    /// Whether nothing has decided this type yet.
    pub fn is_open(&self, ty: TypeId) -> bool {
        matches!(self.node(ty), Node::Variable(Variable { rigid: None, .. }))
    }

    /// Does one step of a walk over a type, or gives `instead` when the budget has run out.
    pub fn deeper<T>(&mut self, instead: T, step: impl FnOnce(&mut Self) -> T) -> T {
        self.count_nodes();
        if self.solver.depth > MAX_DEPTH {
            self.solver.steps_left = 0;
        }
        if !self.solver.spend(1) {
            return instead;
        }
        self.solver.depth += 1;
        let result = step(self);
        self.solver.depth -= 1;
        result
    }

    /// Spends the whole budget once the graph has too many nodes.
    pub fn count_nodes(&mut self) {
        if self.program.graph.slots.len() > MAX_NODES {
            self.solver.steps_left = 0;
        }
    }

    /// Keeps what `solve` finds out only if it succeeds.
    pub fn attempt(&mut self, solve: impl FnOnce(&mut Self) -> Solved) -> Solved {
        let before = self.solver.snapshot();
        solve(self).inspect_err(|_| self.roll_back(before))
    }

    pub fn roll_back(&mut self, to: Snapshot) {
        for (ty, slot) in self.solver.trail.drain(to.trail..).rev() {
            self.program.graph.slots[ty.0] = slot;
        }
        self.solver.constrained.truncate(to.constrained);
        self.solver.deferred.truncate(to.deferred);
    }

    /// Like [`crate::graph::Graph::find`], but shortens the way for next time.
    fn resolve(&mut self, mut ty: TypeId) -> (TypeId, Slot) {
        let (root, slot) = self.program.graph.find(ty);
        while let Node::Link(next) = self.program.graph.slots[ty.0].node
            && next != root
        {
            self.set(ty, Node::Link(root), slot.level);
            ty = next;
        }
        (root, slot)
    }

    /// The library's nodes are shared. Its variables are copied before they are solved, so a
    /// change to one of its nodes could only have saved time.
    pub fn set(&mut self, ty: TypeId, node: Node, level: u32) {
        let slots = &mut self.program.graph.slots;
        if !slots.is_shared(ty.0) {
            let before = std::mem::replace(&mut slots[ty.0], Slot { node, level });
            self.solver.trail.push((ty, before));
            if self.is_adopted(ty) && matches!(before.node, Node::Variable(_)) {
                self.note_entanglement();
            }
        }
    }
}
