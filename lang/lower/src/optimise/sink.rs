//! Makes a cell only on the paths that use it.

use crate::context::Context;
use crate::mir::{Atom, Block, Exit, Frame, Func, Node, Op, Step, Var};

/// A cell that is used in more arms than this is made before them, once.
const MAX_COPIES: usize = 4;
/// Larger functions are left alone, since each move searches all that follows it.
const MAX_SIZE: usize = 1000;

pub fn delay_cells(cx: &mut Context<'_>, func: &mut Func) {
    let size = func.body.size();
    if size <= MAX_SIZE {
        let mut moves_left = size;
        sink(&mut func.frame, &mut func.body, &mut moves_left);
        cx.spend(size * (1 + size - moves_left) / 8);
    }
}

fn uses(block: &Block, cell: Var) -> bool {
    sno_budget::checkpoint();
    block.any(|node| node.operands().contains(&Atom::Var(cell)))
}

fn inner_blocks<'b>(
    steps: &'b mut [Step],
    exit: &'b mut Exit,
) -> (Vec<&'b mut Block>, Vec<&'b mut Block>) {
    let joins = steps.iter_mut().filter_map(|step| match step {
        Step::Join { body, .. } => Some(body),
        _ => None,
    });
    let arms = match exit {
        Exit::Switch(_, arms) => arms.iter_mut().map(|arm| &mut arm.body).collect(),
        _ => Vec::new(),
    };
    (joins.collect(), arms)
}

fn sink(frame: &mut Frame, block: &mut Block, moves_left: &mut usize) {
    sno_budget::checkpoint();
    for index in (0..block.steps.len()).rev() {
        let (earlier, later) = block.steps.split_at_mut(index + 1);
        let Step::Let {
            var: cell,
            op: op @ Op::New(_),
            args,
            span,
        } = &earlier[index]
        else {
            continue;
        };
        let reads = |node: Node| node.operands().contains(&Atom::Var(*cell));
        if *moves_left == 0
            || later.iter().map(Node::Step).any(reads)
            || reads(Node::Exit(&block.exit))
        {
            continue;
        }
        let (mut joins, mut arms) = inner_blocks(later, &mut block.exit);
        joins.retain(|body| uses(body, *cell));
        arms.retain(|body| uses(body, *cell));
        // No path may make it twice.
        if !matches!((joins.len(), arms.len()), (1, 0) | (0, 1..=MAX_COPIES)) {
            continue;
        }
        for user in joins.into_iter().chain(arms) {
            let own = frame.var(frame.vars[cell.index()]);
            user.rename(
                &mut |var| if var == *cell { own } else { var },
                &mut |label| label,
            );
            user.steps.insert(
                0,
                Step::Let {
                    var: own,
                    op: *op,
                    args: args.clone(),
                    span: *span,
                },
            );
        }
        block.steps.remove(index);
        *moves_left -= 1;
    }
    let (joins, arms) = inner_blocks(&mut block.steps, &mut block.exit);
    for inner in joins.into_iter().chain(arms) {
        sink(frame, inner, moves_left);
    }
}
