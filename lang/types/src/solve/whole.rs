//! Operands that may be an Int or a BigInt, as those of `%` are. No function is generic in one:
//! what its definition leaves open is an Int.

use sno_syntax::Span;

use super::{Clash, Snapshot, Solved};
use crate::checker::Checker;
use crate::graph::{GROUND, Needs, Node};
use crate::typed::TypeId;

impl Checker<'_> {
    pub fn is_big_int(&self, ty: TypeId) -> bool {
        matches!(self.node(ty), Node::Data(id, _) if self.program.is_big_int(id))
    }

    pub(super) fn is_open_whole(&self, ty: TypeId) -> bool {
        matches!(self.node(ty), Node::Variable(open) if open.needs.has(Needs::WHOLE))
    }

    pub fn fresh_whole(&mut self, span: Span) -> TypeId {
        let ty = self.fresh_with(Needs::NUM.with(Needs::WHOLE));
        self.solver.wholes.push((ty, span));
        ty
    }

    pub(super) fn require_whole(&mut self, ty: TypeId, differ: Clash) -> Solved {
        match self.node(ty) {
            Node::Int | Node::Unknown => Ok(()),
            Node::Data(..) if self.is_big_int(ty) => Ok(()),
            Node::Variable(open) if open.rigid.is_none() => {
                self.mark(ty, Needs::WHOLE);
                Ok(())
            }
            _ => Err(differ),
        }
    }

    /// Makes an Int of each that was made since the snapshot and is still open above a level.
    pub fn settle_wholes(&mut self, since: Snapshot, above: u32) {
        let first = since.wholes.min(self.solver.wholes.len());
        for (ty, span) in self.solver.wholes.split_off(first) {
            if !self.solver.spend(1) || !self.is_open(ty) {
                continue;
            }
            if self.program.graph.find(ty).1.level <= above {
                self.solver.wholes.push((ty, span));
                continue;
            }
            self.place = span;
            if let Err(clash) = self.try_unify(TypeId::INT, ty) {
                self.report_clash(clash, span, TypeId::INT, ty);
            }
        }
    }

    /// An undefined name may have been what made BigInts of those that are still open.
    pub fn give_up_on_wholes(&mut self, since: Snapshot) {
        let first = since.wholes.min(self.solver.wholes.len());
        for (ty, _) in self.solver.wholes.split_off(first) {
            if self.is_open(ty) {
                let (root, _) = self.resolve(ty);
                self.set(root, Node::Link(TypeId::UNKNOWN), GROUND);
            }
        }
    }

    /// Makes Ints of the open ones inside the types of an error, so that its hint can say so.
    pub fn settle_wholes_in(&mut self, types: &[TypeId]) {
        if self.solver.wholes.is_empty() {
            return;
        }
        for (ty, _) in self.program.graph.nodes_above(GROUND, types) {
            if self.is_open_whole(ty) {
                self.try_unify(TypeId::INT, ty).ok();
            }
        }
    }
}
