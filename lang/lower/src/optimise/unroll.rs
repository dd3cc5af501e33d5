//! Inlines a small function that calls itself several times into itself, which spares most calls.

use crate::context::Context;
use crate::mir::{Atom, Exit, Func, FuncId, Node, Op, Step};

/// How large the function may become.
const MAX_SIZE: usize = 160;

/// Says whether it did.
pub fn into_itself(cx: &mut Context<'_>, id: FuncId, func: &mut Func) -> bool {
    let (mut calls, mut is_plain) = (0, true);
    func.body.walk(&mut |node| {
        calls += usize::from(node.op() == Some(Op::Call(id)));
        // Loops, and the calls under a constructor that will become loops, are better as they are.
        is_plain &= !matches!(node, Node::Exit(Exit::TailCall(..)))
            && !matches!(node.op(), Some(Op::New(_)));
    });
    if !is_plain || calls < 2 || func.body.size() * (calls + 1) > MAX_SIZE {
        return false;
    }
    let original = func.clone();
    let Func { body, frame, .. } = func;
    body.edit_blocks(&mut |block| {
        for step in &mut block.steps {
            let Step::Let {
                var,
                op: Op::Call(callee),
                args,
                span,
            } = step
            else {
                continue;
            };
            if *callee == id {
                let (params, mut body) = frame.adopt(&original);
                cx.note_inlining(&mut body, *span);
                let (entry, label) = (frame.label(), frame.label());
                body.edit_blocks(&mut |block| {
                    if let Exit::Return(value) = block.exit {
                        block.exit = Exit::Jump(label, vec![value]);
                    }
                });
                let args: Vec<Atom> = std::mem::take(args);
                body.steps.insert(
                    0,
                    Step::Join {
                        label: entry,
                        params,
                        body: Exit::Jump(entry, args).into(),
                    },
                );
                *step = Step::Join {
                    label,
                    params: vec![*var],
                    body,
                };
            }
        }
    });
    true
}
