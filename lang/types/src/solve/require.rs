//! Shows that a type has a trait, or passes the need on to the variables inside it.

use rustc_hash::FxHashSet;

use super::{Clash, Deferred, Solved};
use crate::checker::Checker;
use crate::graph::{Needs, Node, TOP, Variable};
use crate::typed::{DataId, TraitId, TypeId};

/// How an impl's type is held against another type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fit {
    /// It serves the type as it stands.
    Surely,
    /// It would, if the type's open variables turned out right.
    Possibly,
    /// The other type is an impl's too, and some type is served by both.
    Overlapping,
}

impl Checker<'_> {
    pub fn require(&mut self, of: TraitId, ty: TypeId) -> Solved {
        let (ty, slot) = self.resolve(ty);
        let need = self.known.need_of(of);
        let is_structural = need.has(Needs::EQ.with(Needs::ORD));
        self.deeper(Ok(()), |this| match slot.node {
            _ if of == this.known.show => Ok(()),
            Node::Unknown => Ok(()),
            Node::Variable(variable) if this.is_given(variable, of) => Ok(()),
            _ if this.known.is_json(of) => this.require_json(of, ty),
            _ if this.is_library() && this.program.holds_for_every_type(of) => Ok(()),
            // A signature need not mention Eq and Ord, so its variables take them on as well.
            Node::Variable(variable) if variable.rigid.is_none() || is_structural => {
                this.constrain(ty, of)
            }
            Node::Int | Node::Float if need == Needs::NUM => Ok(()),
            Node::Data(..) if need == Needs::NUM && this.is_big_int(ty) => Ok(()),
            Node::String | Node::List(_) if need == Needs::SEQ => Ok(()),
            Node::Int | Node::Float | Node::Bool | Node::Char | Node::String if is_structural => {
                Ok(())
            }
            _ if is_structural => this.require_comparable(of, ty),
            _ if need != Needs::NONE => Err(Clash::Lacks { of, ty }),
            _ => this.require_impl(of, ty),
        })
    }

    fn is_given(&self, variable: Variable, of: TraitId) -> bool {
        variable.needs.has(self.known.need_of(of))
            || self.program.graph.traits.run(variable.traits).contains(&of)
    }

    /// Adds a trait, and those that it builds on, to what a variable must have.
    pub fn constrain(&mut self, ty: TypeId, of: TraitId) -> Solved {
        let (ty, slot) = self.resolve(ty);
        let Node::Variable(mut variable) = slot.node else {
            return Ok(());
        };
        if of == self.known.show || self.is_given(variable, of) {
            return Ok(());
        }
        let need = self.known.need_of(of);
        variable.needs = variable.needs.with(need);
        let kinds = [
            variable.needs.has(Needs::NUM),
            variable.needs.has(Needs::SEQ),
            !variable.parts.is_empty(),
        ];
        if kinds.into_iter().filter(|kind| *kind).count() > 1 {
            return Err(Clash::Lacks { of, ty });
        }
        if need == Needs::NONE {
            let traits = [self.program.graph.traits.run(variable.traits), &[of]].concat();
            self.solver.spend(traits.len());
            variable.traits = self.program.graph.traits.push_run(traits);
            if variable.rigid.is_none() {
                self.solver.constrained.push((ty, self.place));
            }
        }
        self.set(ty, Node::Variable(variable), slot.level);
        let supers = self.program.trait_(of).supers.clone();
        supers
            .into_iter()
            .try_for_each(|base| self.deeper(Ok(()), |this| this.constrain(ty, base)))
    }

    /// The types of the impls that fit, the program's first.
    pub fn fitting_impls(&mut self, of: TraitId, ty: TypeId, fit: Fit) -> Vec<TypeId> {
        if !self.solver.spend(self.program.impls.own().len() / 32) {
            return Vec::new();
        }
        self.note_sought_impl(of, Some((ty, fit)));
        let mut heads: Vec<TypeId> = self.program.impls(of).map(|written| written.ty).collect();
        heads.retain(|head| self.fits(*head, ty, fit));
        heads
    }

    pub fn fits(&mut self, head: TypeId, ty: TypeId, fit: Fit) -> bool {
        sno_budget::checkpoint();
        let (one, other) = (self.node(head), self.node(ty));
        self.deeper(false, |this| match (one, other) {
            (Node::Variable(_) | Node::Unknown, _) | (_, Node::Unknown) => true,
            (_, Node::Variable(_)) if this.is_open_whole(ty) => {
                one == Node::Int || fit == Fit::Possibly && this.is_big_int(head)
            }
            (_, Node::Variable(variable)) => {
                fit == Fit::Overlapping || fit == Fit::Possibly && variable.rigid.is_none()
            }
            (Node::Record(..), Node::Record(..)) => {
                let ((wanted, others), (given, rest)) =
                    (this.program.graph.row(head), this.program.graph.row(ty));
                let may_grow = rest.is_some() && fit != Fit::Surely;
                let is_wanted = |label| wanted.iter().any(|(wanted, _)| *wanted == label);
                this.solver.spend(wanted.len() * given.len() / 8);
                (others.is_some()
                    || given.iter().all(|(label, _)| is_wanted(*label))
                        && (rest.is_none() || may_grow))
                    && wanted.iter().all(|&(label, field)| {
                        match this.program.graph.field(ty, label) {
                            Some(given) => this.fits(field, given, fit),
                            None => may_grow,
                        }
                    })
            }
            (Node::Data(a, _), Node::Data(b, _)) if a != b => false,
            _ => {
                let graph = &this.program.graph;
                std::mem::discriminant(&one) == std::mem::discriminant(&other) && {
                    let pairs: Vec<_> = graph.children(one).zip(graph.children(other)).collect();
                    pairs.into_iter().all(|(head, ty)| this.fits(head, ty, fit))
                }
            }
        })
    }

    /// The impl's constraints sit on its variables, so unifying with it requires them in turn.
    pub(super) fn use_impl(&mut self, head: TypeId, ty: TypeId) -> Solved {
        let head = self.instantiate(head, TOP);
        self.unify(head, ty)
    }

    fn require_impl(&mut self, of: TraitId, ty: TypeId) -> Solved {
        let lacks = Clash::Lacks { of, ty };
        match self.fitting_impls(of, ty, Fit::Possibly)[..] {
            [] => Err(lacks),
            [only] => self.use_impl(only, ty).map_err(|clash| match clash {
                Clash::Lacks { .. } => clash,
                _ => lacks,
            }),
            _ => {
                // No local function may be generic in what picks the impl.
                self.confine(ty, TOP + 1, None).map_err(|_| lacks)?;
                self.solver.deferred.push(Deferred {
                    of,
                    ty,
                    span: self.place,
                });
                Ok(())
            }
        }
    }

    fn require_comparable(&mut self, of: TraitId, ty: TypeId) -> Solved {
        if let Some(&written) = self.fitting_impls(of, ty, Fit::Surely).first()
            && self.attempt(|this| this.use_impl(written, ty)).is_ok()
        {
            return Ok(());
        }
        let node = self.node(ty);
        match node {
            Node::Function { .. } => Err(Clash::Lacks { of, ty }),
            Node::Data(id, _) if self.holds_function(of, id) => Err(Clash::Lacks { of, ty }),
            _ => {
                let children: Vec<TypeId> = self.program.graph.children(node).collect();
                children
                    .into_iter()
                    .try_for_each(|child| self.require(of, child))
            }
        }
    }

    /// Whether comparing a data type by structure would meet a function in a declared field.
    fn holds_function(&mut self, of: TraitId, root: DataId) -> bool {
        if self.program.is_library_data(root) {
            return false;
        }
        if let Some(known) = self.holds_function.get(&(of, root)) {
            return *known;
        }
        let (mut seen, mut pending) = (
            FxHashSet::from_iter([root]),
            self.program.declared_fields(root),
        );
        let mut holds = false;
        while let Some(ty) = pending.pop().filter(|_| !holds && self.solver.spend(1)) {
            if !self.fitting_impls(of, ty, Fit::Surely).is_empty() {
                continue;
            }
            let node = self.node(ty);
            holds = matches!(node, Node::Function { .. });
            pending.extend(self.program.graph.children(node));
            if let Node::Data(id, _) = node
                && seen.insert(id)
            {
                pending.extend(self.program.declared_fields(id));
            }
        }
        self.holds_function.insert((of, root), holds);
        holds
    }
}
