//! The optimiser. It works from callees to callers, so what is inlined is already optimised.

mod calls;
mod compact;
mod dead;
mod fold;
mod joins;
mod messages;
mod select;
mod simplify;
mod sink;
mod unroll;

use crate::context::{Context, Key};
use crate::mir::{Exit, Func, FuncId, Op, Ty, Var, check};
use crate::{Goal, Pass, in_place, overflow};
use calls::Summary;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Each round can uncover work for the next, but little is left after this many.
const MAX_ROUNDS: usize = 8;

#[derive(Default)]
pub struct Optimiser {
    /// `None` while a function is being optimised, and for one without a body.
    done: FxHashMap<FuncId, Option<Summary>>,
    applied_params: FxHashMap<(FuncId, usize), bool>,
}

impl Optimiser {
    /// The function as it is to be emitted.
    pub fn finished(&mut self, cx: &mut Context<'_>, id: FuncId) -> Option<Arc<Func>> {
        let mut func = Func::clone(&self.summary(cx, id)?.func);
        if cx.target.goal == Goal::Fast {
            // What a loop does with its own parameters is known only now.
            if calls::repeats(id, &func)
                && func.body.any(|node| matches!(node.op(), Some(Op::New(_))))
            {
                func = self.improve(cx, func);
            }
            while unroll::into_itself(cx, id, &mut func) {
                func = self.improve(cx, func);
            }
            sink::delay_cells(cx, &mut func);
            in_place::rearrange(cx, &mut func, &in_place::Records::default());
            in_place::add_twin(cx, id, &mut func);
        }
        // Callers gain more from seeing the branches, so only this last copy loses them.
        if cx.target.goal == Goal::Small {
            let operands = overflow::of_function(&mut func);
            overflow::expand(&mut func, &operands, Goal::Small);
            // This flattens the joins of the checks, which `compact` then takes as traps.
            fold::fold(self, cx, &mut func, &mut 0);
            let bools = bool_params(cx, id, &func);
            compact::compact(&mut func, &bools);
            fold::fold(self, cx, &mut func, &mut 0);
            dead::remove(&mut func);
        }
        while select::merge_cheap_arms(&mut func) && cx.spend(func.frame.vars.len()) {
            fold::fold(self, cx, &mut func, &mut 0);
        }
        if cx.target.goal == Goal::Fast {
            dead::remove(&mut func);
        }
        check::after_step(cx, Pass::Optimise, id, &func);
        Some(Arc::new(func))
    }

    fn summary(&mut self, cx: &mut Context<'_>, id: FuncId) -> Option<Summary> {
        if let Some(done) = self.done.get(&id) {
            return done.clone();
        }
        self.done.insert(id, None);
        let func = self.constant_value(cx, id).or_else(|| {
            let func = Func::clone(&*cx.body(id)?);
            Some(Arc::new(self.improve(cx, func)))
        })?;
        check::after_step(cx, Pass::Optimise, id, &func);
        let summary = Summary::of(cx, id, func);
        self.done.insert(id, Some(summary.clone()));
        Some(summary)
    }

    /// A top-level value that turns out to be a constant needs no slot.
    fn constant_value(&mut self, cx: &mut Context<'_>, id: FuncId) -> Option<Arc<Func>> {
        let Key::Once(def, ty) = *cx.keys.get(id) else {
            return None;
        };
        let compute = cx.function(Key::Instance(def, ty));
        let func = self.summary(cx, compute)?.func;
        (func.body.steps.is_empty() && matches!(func.body.exit, Exit::Return(_))).then_some(func)
    }

    fn improve(&mut self, cx: &mut Context<'_>, mut func: Func) -> Func {
        let mut allowance = calls::GROWTH_ALLOWANCE;
        for _ in 0..MAX_ROUNDS {
            let mut changed = cx.target.is_device() && messages::remove(cx, &mut func);
            changed |= overflow::drop_needless(&mut func);
            changed |= fold::fold(self, cx, &mut func, &mut allowance);
            changed |= dead::remove(&mut func);
            changed |= joins::thread(cx, &mut func) || joins::unbox(cx, &mut func);
            if !changed || !cx.spend(func.body.size()) {
                break;
            }
        }
        let frame = std::mem::take(&mut func.frame);
        func.compact(&frame);
        func
    }
}

fn bool_params(cx: &mut Context<'_>, id: FuncId, func: &Func) -> Vec<Var> {
    let Key::Instance(_, ty) = *cx.keys.get(id) else {
        return Vec::new();
    };
    let (types, _) = cx.split_function(ty, func.params.len());
    let params = func.params.iter().zip(types);
    let bools = params.filter(|(_, ty)| *ty == Ty::BOOL);
    bools.map(|(param, _)| *param).collect()
}
