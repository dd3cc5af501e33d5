//! `ToJson` and `FromJson`, which data has by its structure.

use rustc_hash::FxHashSet;
use sno_syntax::Span;

use super::{Clash, Solved};
use crate::checker::Checker;
use crate::errors::Problem;
use crate::graph::{GROUND, Needs, Node, Variable};
use crate::typed::{DataId, TraitId, TypeId};

impl Checker<'_> {
    pub(super) fn require_json(&mut self, of: TraitId, ty: TypeId) -> Solved {
        let node = self.node(ty);
        if let Some(ty) = self.part_without_json(of, ty) {
            return Err(Clash::Lacks { of, ty });
        }
        match node {
            Node::Variable(_) => return self.constrain(ty, of),
            Node::Record(_, Some(rest)) => self.mark(rest, Needs::FIELDS),
            _ => {}
        }
        let children: Vec<TypeId> = self.program.graph.children(node).collect();
        children
            .into_iter()
            .try_for_each(|child| self.require(of, child))
    }

    /// The type itself, or a declared field of it, if that is a function or a handle.
    fn part_without_json(&mut self, of: TraitId, ty: TypeId) -> Option<TypeId> {
        if !matches!(self.node(ty), Node::Function { .. } | Node::Data(..)) {
            return None;
        }
        let (mut seen, mut pending) = (FxHashSet::default(), vec![ty]);
        while let Some(part) = pending.pop()
            && self.solver.spend(1)
        {
            let node = self.node(part);
            match node {
                Node::Function { .. } => return Some(part),
                Node::Data(id, _) if self.has_impl(of, id) => {}
                Node::Data(id, _) if self.program.is_opaque(id) => return Some(part),
                Node::Data(id, _) if seen.insert(id) => {
                    pending.extend(self.program.declared_fields(id));
                }
                _ => {}
            }
            // The caller goes on to the arguments of the type itself.
            if part != ty {
                pending.extend(self.program.graph.children(node));
            }
        }
        None
    }

    fn has_impl(&self, of: TraitId, id: DataId) -> bool {
        let mut heads = self.program.impls(of).map(|written| self.node(written.ty));
        heads.any(|head| matches!(head, Node::Data(head, _) if head == id))
    }

    /// Decides a type that `from_json` reads from the way it is used, or reports that nothing does.
    pub(super) fn settle_read_type(&mut self, ty: TypeId, variable: Variable, span: Span) {
        let meant = if variable.needs.has(Needs::FIELDS) {
            Some(self.program.graph.record(Vec::new(), None))
        } else if variable.needs.has(Needs::NUM) {
            Some(TypeId::INT)
        } else if variable.parts.is_empty() {
            None
        } else {
            let parts = [self.fresh(), self.fresh()];
            Some(self.program.graph.tuple(&parts))
        };
        if meant.is_some_and(|meant| self.try_unify(ty, meant).is_ok()) {
            return;
        }
        // An earlier error may be what left the type open.
        if self.errors == 0 {
            let mut needs = self.solver.constrained.iter();
            let first = needs.find(|(other, _)| self.program.graph.find(*other).0 == ty);
            let span = first.map_or(span, |(_, span)| *span);
            self.error(span, Problem::UndecidedJson);
        }
        self.set(ty, Node::Link(TypeId::UNKNOWN), GROUND);
    }
}
