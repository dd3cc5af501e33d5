//! Infers top-level definitions, a group of mutually recursive ones at a time.

use rustc_hash::FxHashMap;
use sno_syntax::ast::{self, Ident};

use super::block::is_value;
use crate::checker::Checker;
use crate::declare::Body;
use crate::errors::Problem;
use crate::graph::{GROUND, TOP};
use crate::occurrence::Binder;
use crate::order::{Mention, Mentions, groups};
use crate::scope::{ScopeId, Value};
use crate::typed::{DefId, Function};

type Bodies<'a> = FxHashMap<DefId, (Body<'a>, Vec<Mention>)>;

/// The right side of a definition without parameters.
fn constant<'a>(body: &Body<'a>) -> Option<&'a ast::Expr> {
    let first = body.function.equations.first()?;
    first.params.is_empty().then_some(&first.body)
}

impl<'a> Checker<'a> {
    pub fn infer_definitions(&mut self) {
        let mut finder = Mentions::new(&self.scopes);
        let bodies = std::mem::take(&mut self.bodies)
            .into_iter()
            .map(|(id, body)| {
                let mentions = finder.in_definition(body.scope, body.function);
                (id, (body, mentions))
            });
        let mut bodies: Bodies = bodies.collect();
        self.forget_formats(&mut bodies);
        let all: Vec<DefId> = self
            .program
            .own_defs()
            .filter(|id| bodies.contains_key(id))
            .collect();
        let mentions = |id: DefId| &bodies[&id].1[..];
        let has_signature = |id: &DefId| bodies[id].0.signature.is_some();
        // Those with signatures come in order too, since a body may add Eq to a signature.
        for cycle in groups(&all, mentions, |_| true) {
            self.refuse_circular_values(&cycle, &bodies);
            let (declared, inferred): (Vec<DefId>, Vec<DefId>) =
                cycle.into_iter().partition(has_signature);
            for group in groups(&inferred, mentions, |_| true) {
                self.infer_group(&group, &bodies);
            }
            for id in declared {
                self.infer_group(&[id], &bodies);
            }
        }
    }

    /// Drops the mentions that are surely formats, as in `${x:f}` beside a function `f`, or in
    /// `x = "${n:x}"`. They would make cycles that the program does not have.
    fn forget_formats(&mut self, bodies: &mut Bodies) {
        for (id, (_, mentions)) in bodies.iter() {
            for mention in mentions.iter().filter(|mention| mention.may_be_format) {
                let named = bodies.get(&mention.def);
                if mention.def == *id || named.is_some_and(|(body, _)| constant(body).is_none()) {
                    self.never_lists.insert(mention.def);
                }
            }
        }
        if self.never_lists.is_empty() {
            return;
        }
        for (_, mentions) in bodies.values_mut() {
            mentions.retain(|it| !(it.may_be_format && self.never_lists.contains(&it.def)));
        }
    }

    /// A cycle that passes through a function may never be taken, so it is left to the run.
    fn refuse_circular_values(&mut self, cycle: &[DefId], bodies: &Bodies) {
        let mentions = |id: DefId| &bodies[&id].1[..];
        for group in groups(cycle, mentions, |mention| !mention.is_delayed) {
            let first = group.iter().copied().min().unwrap_or_default();
            if group.len() == 1
                && !mentions(first)
                    .iter()
                    .any(|mention| mention.def == first && !mention.is_delayed)
            {
                continue;
            }
            let Ident { name, span } = &bodies[&first].0.function.name;
            let other = group.iter().find(|id| **id != first);
            let through = other.map(|id| bodies[id].0.function.name.name.as_str());
            let is_redefined = bodies[&first].0.function.equations.len() != 1;
            self.error(
                *span,
                Problem::CircularValue {
                    name,
                    through,
                    is_redefined,
                },
            );
        }
    }

    fn infer_group(&mut self, group: &[DefId], bodies: &Bodies<'a>) {
        if self.solver.is_exhausted() {
            return;
        }
        self.solver.commit();
        let start = self.solver.snapshot();
        for id in group {
            let body = &bodies[id].0;
            if body.signature.is_none() && !body.function.broken {
                self.program.defs[id.0].ty = self.fresh();
                self.open_defs.insert(*id);
            }
        }
        let earlier = self.diagnostics.len();
        for id in group {
            self.infer_definition(*id, &bodies[id].0);
        }
        let mut found = self.diagnostics.iter().skip(earlier);
        if found.any(|error| error.code == sno_syntax::Code::UnboundVariable) {
            self.give_up_on_wholes(start);
        }
        self.settle_wholes(start, GROUND);
        self.settle_deferred();
        let mut types = Vec::with_capacity(group.len());
        for id in group {
            let (body, ty) = (&bodies[id].0, self.program.def(*id).ty);
            let has_one_type = body.function.name.name == "main"
                || constant(body).is_some_and(|value| body.function.is_async || !is_value(value));
            if self.open_defs.remove(id)
                && has_one_type
                && let Err(clash) = self.confine(ty, TOP, None)
            {
                self.report_clash(clash, body.function.name.span, ty, ty);
            }
            types.push(ty);
        }
        self.settle_constrained(start, TOP, &types);
    }

    fn infer_definition(&mut self, id: DefId, body: &Body<'a>) {
        self.begin(body.scope, body.function.name.span);
        let ty = self.program.def(id).ty;
        self.note_occurrence(body.function.name.span, ty, Binder::Def(id));
        self.enclosing_variables.clear();
        self.enclosing_variables.extend(
            body.signature
                .iter()
                .flat_map(|signature| signature.variables.clone()),
        );
        if let Some(written) = body.function.signature.as_ref().filter(|_| body.is_method) {
            let restated = self.signature(written, Vec::new(), false).ty;
            if let Err(clash) = self.try_unify(ty, restated) {
                self.report_clash(clash, written.ty.span, ty, restated);
            }
        }
        let function = self.function(body.function, ty, body.signature.is_some());
        self.enclosing_variables.clear();
        self.complete(id, function);
    }

    pub fn complete(&mut self, id: DefId, function: Function) {
        let def = &mut self.program.defs[id.0];
        (def.locals, def.function) = (self.locals, Some(function));
    }

    pub fn choose_main(&mut self, entry: ScopeId) {
        let Some(&Value::Def(main)) = self.scopes[entry].own.values.get("main") else {
            return;
        };
        let (ty, span) = (self.program.def(main).ty, self.program.def(main).span);
        self.program.main = Some(main);
        // An `async fn main` is awaited, and so is any other task that `main` gives.
        if let Some(result) = self.task_result(ty) {
            self.begin(entry, span);
            let task = self.call_def(main, Vec::new(), ty, span);
            let body = self.call_library("task_await", vec![task], result, span);
            let awaiting = self.add_def(
                &Ident {
                    name: "main".into(),
                    span,
                },
                result,
                false,
            );
            self.complete(awaiting, Function::plain(Vec::new(), body));
            self.program.main = Some(awaiting);
        }
    }
}
