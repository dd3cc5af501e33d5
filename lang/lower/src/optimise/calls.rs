//! Which calls are worth inlining, and which are worth a copy of the callee for their closures.

use super::Optimiser;
use crate::context::{Context, Key};
use crate::in_place;
use crate::layout::{Kind, Shape};
use crate::mir::{self, Atom, Block, Exit, Func, FuncId, Node, Op, ShapeId, Step};
use crate::overflow;
use crate::target::Goal;
use std::sync::Arc;

/// How much inlining may add to one function, in the units of [`cost`].
pub const GROWTH_ALLOWANCE: usize = 1500;
const SMALL_FUNCTION: usize = 48;
/// In small code, a library function tends to be called from several places.
const TINY_FUNCTION: usize = 20;
/// A lambda or local function has few callers, so a larger one is inlined too.
const SMALL_LAMBDA: usize = 160;
/// A body that makes calls of its own gains little from losing one.
const CALL_COST: usize = 16;
const MAX_SPECIALISED_SIZE: usize = 600;
/// A record with more fields stays in memory.
pub const MAX_SPREAD_FIELDS: usize = 12;
/// A function that wraps its closure anew at each level would otherwise be copied for ever.
const MAX_SPECIALISED_DEPTH: usize = 3;

#[derive(Clone)]
pub struct Summary {
    pub func: Arc<Func>,
    /// What inlining it costs, if it can be inlined.
    cost: Option<usize>,
    limit: usize,
}

impl Summary {
    pub fn of(cx: &Context<'_>, id: FuncId, func: Arc<Func>) -> Summary {
        let limit = match cx.keys.get(id) {
            Key::ApplyShape(..) => GROWTH_ALLOWANCE,
            Key::Lifted(_) => SMALL_LAMBDA,
            Key::Instance(def, _)
                if cx.target.goal == crate::Goal::Small && cx.program.is_library_def(*def) =>
            {
                TINY_FUNCTION
            }
            _ => SMALL_FUNCTION,
        };
        let must_stay = func.body.any(|node| node.callee() == Some(id))
            || mir::is_rare(&func.body.steps)
            || asks_uniqueness(&func)
            || in_place::must_stay_a_call(cx, id);
        let cost = Some(cost(&func.body)).filter(|_| !must_stay);
        Summary { func, cost, limit }
    }

    /// What inlining it costs, if that is worth it. It is worth more where it `spares_cell`.
    pub fn inline_cost(&self, spares_cell: bool) -> Option<usize> {
        self.cost
            .filter(|cost| *cost <= self.limit || spares_cell && *cost <= SMALL_LAMBDA)
    }

    /// Whether its body is shorter than a call of it.
    pub fn is_trivial(&self) -> bool {
        self.cost.is_some_and(|cost| cost < CALL_COST)
    }

    /// Whether it reads the fields of this parameter, and never asks which variant that is.
    pub fn reads_record(&self, param: usize) -> bool {
        let record = [Atom::Var(self.func.params[param])];
        let body = &self.func.body;
        body.any(|node| matches!(node.op(), Some(Op::Field(..))) && node.operands() == record)
            && !body.any(|node| {
                matches!(node, Node::Exit(Exit::Switch(..))) && node.operands() == record
            })
    }
}

/// Whether a function is a loop.
pub fn repeats(id: FuncId, func: &Func) -> bool {
    func.body
        .any(|node| matches!(node, Node::Exit(Exit::TailCall(callee, ..)) if *callee == id))
}

/// Only the owner of a reference can tell that it is the last, and only a call or `own` hands it over.
fn asks_uniqueness(func: &Func) -> bool {
    let mut owned = Vec::new();
    func.body.any(|node| {
        if let Node::Step(Step::Let {
            var, op: Op::Own, ..
        }) = node
        {
            owned.push(Atom::Var(*var));
        }
        node.op() == Some(Op::IsUnique) && !owned.contains(&node.operands()[0])
    })
}

fn cost(block: &Block) -> usize {
    sno_budget::checkpoint();
    if mir::is_rare(&block.steps) {
        return 1;
    }
    let of_node = |node: Node<'_>| match node {
        _ if node.callee().is_some() => CALL_COST,
        Node::Step(Step::Let { op: Op::New(_), .. }) => 4,
        Node::Step(step) if overflow::is_check(step) => 0,
        Node::Step(Step::Join { body, .. }) => cost(body),
        Node::Exit(Exit::Switch(_, arms)) => {
            1 + arms.iter().map(|arm| cost(&arm.body)).sum::<usize>()
        }
        Node::Exit(Exit::Jump(..) | Exit::Unreachable) => 0,
        _ => 1,
    };
    let steps = block.steps.iter().map(Node::Step);
    steps.chain([Node::Exit(&block.exit)]).map(of_node).sum()
}

impl Optimiser {
    /// Whether a copy of `id` for a cell of this shape in this parameter would lose an unknown
    /// call, or keep the state of a loop out of memory.
    pub(super) fn is_worth_specialising(
        &mut self,
        cx: &mut Context<'_>,
        id: FuncId,
        param: usize,
        shape: ShapeId,
    ) -> bool {
        let generals = std::iter::successors(Some(id), |id| match cx.keys.get(*id) {
            Key::Specialised(general, _) => Some(*general),
            _ => None,
        });
        generals.count() <= MAX_SPECIALISED_DEPTH
            && cx
                .body(id)
                .is_some_and(|func| func.frame.vars.len() <= MAX_SPECIALISED_SIZE)
            && match cx.shapes.get(shape) {
                Shape {
                    kind: Kind::Closure { .. },
                    ..
                } => self.applies(cx, id, param),
                Shape { fields, .. } => {
                    cx.target.goal == Goal::Fast
                        && fields.len() <= MAX_SPREAD_FIELDS
                        && self.renews(cx, id, param, shape)
                }
            }
    }

    /// Whether the function is a loop that takes this parameter apart and makes the next.
    fn renews(&mut self, cx: &mut Context<'_>, id: FuncId, param: usize, shape: ShapeId) -> bool {
        self.summary(cx, id).is_some_and(|summary| {
            cx.spend(summary.func.frame.vars.len())
                && repeats(id, &summary.func)
                && summary.reads_record(param)
                && summary
                    .func
                    .body
                    .any(|node| node.op() == Some(Op::New(shape)))
        })
    }

    /// Whether the function calls this parameter, itself or through those it passes it to.
    fn applies(&mut self, cx: &mut Context<'_>, id: FuncId, param: usize) -> bool {
        if let Some(known) = self.applied_params.get(&(id, param)) {
            return *known;
        }
        let Some(func) = cx.body(id) else {
            return param == 0;
        };
        self.applied_params.insert((id, param), false);
        let closure = Atom::Var(func.params[param]);
        let applies = func.body.any(|node| {
            let receiver = node.callee().or_else(|| match node.op() {
                Some(Op::New(shape)) => match cx.shapes.get(shape).kind {
                    Kind::Closure { target, .. } => Some(target),
                    Kind::Data { .. } => None,
                },
                _ => None,
            });
            let mut positions = node
                .operands()
                .iter()
                .enumerate()
                .filter(|(_, operand)| **operand == closure);
            receiver.is_some_and(|receiver| {
                positions.any(|(position, _)| self.applies(cx, receiver, position))
            })
        });
        self.applied_params.insert((id, param), applies);
        applies
    }
}
