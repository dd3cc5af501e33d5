//! Which calls run in constant stack.

use crate::context::Context;
use crate::mir::{Atom, Block, Exit, Func, FuncId, Node, Op, Step};
use crate::reach::Functions;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Turns `x : f xs` inside `f` into a loop: the cell is made first, and the call fills its field.
pub fn call_into_cells(cx: &Context<'_>, id: FuncId, func: &mut Func) {
    func.body.edit_blocks(&mut |block| {
        if let Some((call, field)) = call_under_constructor(id, block)
            && let Step::Let { mut args, .. } = block.steps.remove(call)
            && let Some(Step::Let {
                var,
                op: Op::New(shape),
                args: fields,
            }) = block.steps.last_mut()
        {
            fields[field] = Atom::I32(0);
            args.push(Atom::Var(*var));
            block.exit = Exit::CallInto {
                offset: cx.shapes.get(*shape).offset(field as u32),
                args,
            };
        }
    });
}

/// The position of the self call whose result goes straight into the returned cell, and its field.
fn call_under_constructor(id: FuncId, block: &Block) -> Option<(usize, usize)> {
    let (
        Step::Let {
            var: cell,
            op: Op::New(_),
            args: fields,
        },
        earlier,
    ) = block.steps.split_last()?
    else {
        return None;
    };
    if !matches!(block.exit, Exit::Return(returned) if returned == Atom::Var(*cell)) {
        return None;
    }
    // Only steps that neither fail nor have effects can move ahead of the call.
    let is_movable = |step: &Step| match step {
        Step::Let {
            op: Op::Numeric(op),
            ..
        } => !op.can_trap(),
        step => matches!(
            step,
            Step::Let {
                op: Op::Field(..) | Op::New(_) | Op::Select,
                ..
            }
        ),
    };
    let call = earlier.iter().rposition(|step| !is_movable(step))?;
    let Step::Let {
        var: result,
        op: Op::Call(callee),
        ..
    } = earlier[call]
    else {
        return None;
    };
    let later = block.steps[call + 1..]
        .iter()
        .flat_map(|step| Node::Step(step).operands());
    let is_used_once = later
        .filter(|operand| **operand == Atom::Var(result))
        .count()
        == 1;
    let field = fields
        .iter()
        .position(|field| *field == Atom::Var(result))?;
    (callee == id && is_used_once).then_some((call, field))
}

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
            if matches!(block.exit, Exit::TailCall(callee, _) if components[&callee] != components[id]) {
                block.untail(|| frame.var(*result));
            }
        });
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
            if let Node::Exit(Exit::TailCall(callee, _)) = node {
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
