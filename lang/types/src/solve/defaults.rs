//! Settles what inference leaves open, where the choice decides which impl runs.

use sno_syntax::Span;

use super::require::Fit;
use super::{Deferred, Snapshot};
use crate::checker::Checker;
use crate::errors::Problem;
use crate::graph::{GROUND, Node, Variable};
use crate::typed::{TraitId, TypeId};

impl Checker<'_> {
    /// Picks an impl for each need that several could meet.
    pub fn settle_deferred(&mut self) {
        while let Some(Deferred { of, ty, span }) = self.solver.deferred.pop() {
            self.place = span;
            let solved = match self.fitting_impls(of, ty, Fit::Possibly).first() {
                Some(&first) => self.attempt(|this| this.use_impl(first, ty)),
                None => Err(super::Clash::Lacks { of, ty }),
            };
            if let Err(clash) = solved {
                self.report_clash(clash, span, ty, ty);
            }
        }
    }

    /// Gives a type to each constrained variable made since the snapshot that is above a level,
    /// unless it is one that the callers of a generic type will choose.
    pub fn settle_constrained(&mut self, since: Snapshot, above: u32, generic: &[TypeId]) {
        self.settle_wholes(since, above);
        if self.solver.constrained.len() <= since.constrained {
            return;
        }
        let chosen = self.program.graph.nodes_above(above, generic);
        let mut outer = Vec::new();
        while self.solver.constrained.len() > since.constrained
            && let Some((ty, span)) = self.solver.constrained.pop()
        {
            let (ty, slot) = self.resolve(ty);
            match slot.node {
                _ if !self.solver.spend(1 + chosen.len() / 8) => {}
                Node::Variable(_) if slot.level <= above => outer.push((ty, span)),
                Node::Variable(variable)
                    if variable.rigid.is_none() && !chosen.iter().any(|(id, _)| *id == ty) =>
                {
                    self.settle(ty, variable, span);
                }
                _ => {}
            }
        }
        self.solver.constrained.extend(outer);
    }

    fn settle(&mut self, ty: TypeId, variable: Variable, span: Span) {
        let mut traits = self.program.graph.traits.run(variable.traits).to_vec();
        if self.known.from_json.is_some_and(|of| traits.contains(&of)) {
            return self.settle_read_type(ty, variable, span);
        }
        // No value of this type is ever written.
        traits.retain(|of| !self.known.is_json(*of));
        let Some(&first) = traits.first() else {
            return;
        };
        self.place = span;
        self.note_sought_impl(first, None);
        let mut candidates = vec![TypeId::INT, self.program.graph.list(TypeId::INT)];
        let heads: Vec<TypeId> = self
            .program
            .impls(first)
            .map(|written| written.ty)
            .collect();
        let methods = traits
            .iter()
            .map(|of| self.program.trait_(*of).methods.len());
        self.solver
            .spend((methods.sum::<usize>() + self.program.impls.own().len()) / 32);
        // No value of an unsettled type exists, so if every method needs one, any impl will do.
        if heads.len() == 1 || traits.iter().all(|of| self.only_consumes(*of)) {
            let is_ground = |head: &TypeId| self.program.graph.find(*head).1.level == GROUND;
            candidates.extend(heads.into_iter().filter(is_ground));
        }
        if candidates
            .into_iter()
            .any(|candidate| self.try_unify(ty, candidate).is_ok())
        {
            return;
        }
        // An earlier error may be what left the type open.
        if self.errors > 0 {
            return self.set(ty, Node::Link(TypeId::UNKNOWN), GROUND);
        }
        let of = &self.program.trait_(first).name.clone();
        self.error(span, Problem::UndecidedImpl { of });
        self.set(ty, Node::Link(TypeId::UNKNOWN), GROUND);
    }

    fn only_consumes(&self, of: TraitId) -> bool {
        let declared = self.program.trait_(of);
        declared.methods.iter().all(|method| {
            let (params, _) = self.parameters_of(method.ty);
            params.contains(&declared.param)
        })
    }

    /// The parameters of a function type as far as they are known, and its final result.
    pub fn parameters_of(&self, mut ty: TypeId) -> (Vec<TypeId>, TypeId) {
        let mut params = Vec::new();
        while let Node::Function { param, result, .. } = self.node(ty) {
            params.push(param);
            ty = result;
        }
        (params, ty)
    }
}
