//! `p | q`, where each binds the same names at the same types.

use rustc_hash::FxHashSet;
use sno_syntax::ast;

use crate::checker::Checker;
use crate::errors::Problem;
use crate::infer::Local;
use crate::typed::{Alternatives, LocalId, Pattern, TypeId};

impl<'a> Checker<'a> {
    /// The names of the first alternative stay in scope.
    pub(super) fn alternatives(
        &mut self,
        written: &'a [ast::Pattern],
        ty: TypeId,
        mark: usize,
    ) -> Pattern {
        let start = self.env.mark();
        let first = self.pattern(&written[0], ty, mark);
        let bound = self.env.since(start).iter();
        let bound: Vec<(&str, Local)> = bound.map(|entry| (entry.name, entry.value)).collect();
        let mut known: FxHashSet<&str> = bound.iter().map(|(name, _)| *name).collect();
        let mut options = vec![(first, bound.iter().map(|(_, local)| local.id).collect())];
        for other in &written[1..] {
            if !self.solver.spend(bound.len()) {
                break;
            }
            let own = self.env.mark();
            let pattern = self.pattern(other, ty, own);
            let locals = bound
                .iter()
                .map(|(name, local)| self.counterpart(name, *local, other, own));
            options.push((pattern, locals.collect()));

            let extra = self
                .env
                .since(own)
                .iter()
                .filter(|entry| known.insert(entry.name));
            let extra: Vec<_> = extra
                .map(|entry| (entry.name, entry.span, entry.value))
                .collect();
            self.env.close(own);
            for (name, span, local) in extra {
                let lacking = &self.excerpt(written[0].span);
                self.error(span, Problem::UnevenAlternatives { name, lacking });
                // Its uses are no further errors.
                self.env.bind(name, span, local);
            }
        }
        let names = bound
            .iter()
            .map(|(_, local)| (local.id, local.ty))
            .collect();
        Pattern::Alternatives(Box::new(Alternatives { names, options }))
    }

    /// What the alternative `written`, whose names start at `mark`, binds for a name of the first.
    fn counterpart(
        &mut self,
        name: &str,
        first: Local,
        written: &ast::Pattern,
        mark: usize,
    ) -> LocalId {
        let found = match self.env.entry(name) {
            Some(entry) if self.env.is_bound_since(mark, name) => Some((entry.span, entry.value)),
            _ => None,
        };
        let Some((span, own)) = found else {
            let lacking = &self.excerpt(written.span);
            self.error(written.span, Problem::UnevenAlternatives { name, lacking });
            return first.id;
        };
        self.place = span;
        if self.try_unify(first.ty, own.ty).is_err() {
            let [first, here] = &self.describe([first.ty, own.ty]);
            self.error(span, Problem::AlternativesDiffer { name, first, here });
        }
        own.id
    }
}
