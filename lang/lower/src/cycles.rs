//! Cycles of tail calls, which are the calls that must run in constant stack.

use crate::context::Context;
use crate::layout::Kind;
use crate::mir::{
    self, Arm, Atom, Block, Case, Exit, Frame, Func, FuncId, Functions, Node, Op, Repr, Step,
};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Makes an ordinary call of each tail call that is on no cycle of tail calls. Those cannot add
/// up, an ordinary call is quicker, and it can lend its arguments.
pub fn keep_only_cycles(functions: &mut Functions) {
    let components = components(functions);
    for (id, func) in functions.iter_mut() {
        let Func {
            body,
            frame,
            result,
            ..
        } = Arc::make_mut(func);
        body.edit_blocks(&mut |block| {
            if matches!(block.exit, Exit::TailCall(callee, ..) if components[&callee] != components[id]) {
                block.untail(|| frame.var(*result));
            }
        });
    }
}

/// Makes one function of each cycle of tail calls, so that a platform without them needs only
/// loops. Its first parameter says which member runs, and the members share the others.
pub fn merge(cx: &mut Context<'_>, functions: &mut Functions) {
    let components = components(functions);
    let mut cycles: BTreeMap<usize, Vec<FuncId>> = BTreeMap::new();
    functions
        .keys()
        .for_each(|id| cycles.entry(components[id]).or_default().push(*id));
    for members in cycles.values().filter(|members| members.len() > 1) {
        let cycle = Cycle::new(cx, functions, members);
        let merged = cycle.function(functions);
        functions.insert(cycle.id, Arc::new(merged));
        for member in members {
            let func = Arc::make_mut(functions.get_mut(member).expect("it was just listed"));
            let args = cycle.arguments(*member, &mir::atoms(&func.params));
            func.body = Exit::TailCall(cycle.id, args, func.span).into();
            func.body.untail(|| func.frame.var(func.result));
        }
    }
}

struct Cycle {
    id: FuncId,
    /// Each member's number, and which of the shared parameters are its own.
    members: BTreeMap<FuncId, (i32, Vec<usize>)>,
    /// The shared parameters, each with what is passed when the callee has no use for it.
    params: Vec<(Repr, Atom)>,
}

impl Cycle {
    fn new(cx: &mut Context<'_>, functions: &Functions, members: &[FuncId]) -> Cycle {
        let mut cycle = Cycle {
            id: cx.lifted(),
            members: BTreeMap::new(),
            params: Vec::new(),
        };
        for (number, member) in (0..).zip(members) {
            let func = &functions[member];
            let mut own: Vec<usize> = Vec::new();
            for repr in func
                .params
                .iter()
                .map(|param| func.frame.vars[param.index()])
            {
                let is_free = |slot: &usize| cycle.params[*slot].0 == repr && !own.contains(slot);
                own.push((0..cycle.params.len()).find(is_free).unwrap_or_else(|| {
                    cycle.params.push((repr, placeholder(cx, repr)));
                    cycle.params.len() - 1
                }));
            }
            cycle.members.insert(*member, (number, own));
        }
        cycle
    }

    fn arguments(&self, member: FuncId, args: &[Atom]) -> Vec<Atom> {
        let (number, own) = &self.members[&member];
        let mut all: Vec<Atom> = self.params.iter().map(|(_, unused)| *unused).collect();
        own.iter()
            .zip(args)
            .for_each(|(slot, arg)| all[*slot] = *arg);
        all.insert(0, Atom::I32(*number));
        all
    }

    fn function(&self, functions: &Functions) -> Func {
        let mut frame = Frame::default();
        let reprs = [Repr::I32]
            .into_iter()
            .chain(self.params.iter().map(|(repr, _)| *repr));
        let params: Vec<_> = reprs.map(|repr| frame.var(repr)).collect();
        let mut arms = Vec::new();
        for (member, (number, own)) in &self.members {
            let shared: Vec<_> = own.iter().map(|slot| params[1 + slot]).collect();
            let mut body = frame.adopt_with(&functions[member], &shared);
            body.edit_blocks(&mut |block| self.redirect(block));
            arms.push(Arm {
                case: Case::Int((*number).into()),
                body,
            });
        }
        let first = &functions[self.members.keys().next().expect("a cycle has members")];
        let body = Exit::Switch(Atom::Var(params[0]), arms).into();
        Func {
            span: first.span,
            ..Func::generated(&first.name, params, first.result, frame, body)
        }
    }

    fn redirect(&self, block: &mut Block) {
        let calls = block.steps.iter_mut().filter_map(|step| match step {
            Step::Let {
                op: Op::Call(callee),
                args,
                ..
            } => Some((callee, args)),
            _ => None,
        });
        let tail_call = match &mut block.exit {
            Exit::TailCall(callee, args, _) => Some((callee, args)),
            _ => None,
        };
        for (callee, args) in calls
            .chain(tail_call)
            .filter(|(callee, _)| self.members.contains_key(callee))
        {
            (*callee, *args) = (self.id, self.arguments(*callee, args));
        }
    }
}

/// A value that nothing will read, and that is safe to release.
pub fn placeholder(cx: &mut Context<'_>, repr: Repr) -> Atom {
    match repr {
        Repr::Unit => Atom::Unit,
        Repr::I32 => Atom::I32(0),
        Repr::I64 => Atom::I64(0),
        Repr::F64 => Atom::F64(0),
        Repr::Cell => {
            let shape = cx.shape(Kind::Data { tag: 0 }, Vec::new());
            cx.constant_cell(shape, &[]).expect("it has no fields")
        }
    }
}

/// Tarjan's strongly connected components of the graph of tail calls, each named by a number.
fn components(functions: &Functions) -> FxHashMap<FuncId, usize> {
    #[derive(Default)]
    struct Search {
        order: FxHashMap<FuncId, usize>,
        open: Vec<FuncId>,
        components: FxHashMap<FuncId, usize>,
    }

    /// Gives the earliest open function that `id` can reach.
    fn visit(search: &mut Search, functions: &Functions, id: FuncId) -> usize {
        sno_budget::checkpoint();
        if let Some(order) = search.order.get(&id) {
            return if search.components.contains_key(&id) {
                usize::MAX
            } else {
                *order
            };
        }
        let (order, height) = (search.order.len(), search.open.len());
        search.order.insert(id, order);
        search.open.push(id);
        let mut earliest = order;
        functions[&id].body.walk(&mut |node| {
            if let Node::Exit(Exit::TailCall(callee, ..)) = node {
                earliest = earliest.min(visit(search, functions, *callee));
            }
        });
        if earliest == order {
            search
                .components
                .extend(search.open.drain(height..).map(|member| (member, order)));
        }
        earliest
    }

    let mut search = Search::default();
    for id in functions.keys() {
        visit(&mut search, functions, *id);
    }
    search.components
}
