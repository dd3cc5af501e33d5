//! Recursion under a constructor, as a loop.

use crate::context::Context;
use crate::mir::{Atom, Block, Exit, Func, FuncId, Node, Op, Step};

/// Turns `x : f xs` inside `f` into a loop: the cell is made first, and the call fills its field.
pub fn call_into_cells(cx: &Context<'_>, id: FuncId, func: &mut Func) {
    func.body.edit_blocks(&mut |block| {
        if let Some((call, field)) = call_under_constructor(id, block)
            && let Step::Let { mut args, span, .. } = block.steps.remove(call)
            && let Some(Step::Let {
                var,
                op: Op::New(shape),
                args: fields,
                ..
            }) = block.steps.last_mut()
        {
            fields[field] = Atom::I32(0);
            args.push(Atom::Var(*var));
            block.exit = Exit::CallInto {
                offset: cx.shapes.get(*shape).offset(field as u32),
                args,
                span,
            };
        }
    });
}

/// The position of the self call whose result goes straight into the returned cell, and its field.
pub fn call_under_constructor(id: FuncId, block: &Block) -> Option<(usize, usize)> {
    let (
        Step::Let {
            var: cell,
            op: Op::New(_),
            args: fields,
            ..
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
