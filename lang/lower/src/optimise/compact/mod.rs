//! Makes a device's code small. A stretch that only computes and branches becomes one formula for
//! each value and one for "it traps", so that `&&`, `||` and whole contracts need no jump.

mod flow;
mod formula;
mod write;

use crate::mir::{Atom, Block, Exit, Frame, Func, Node, Step, Var};
use flow::Stretch;
use rustc_hash::FxHashSet;
use write::Start;

/// The pass looks ahead, so its work grows with the square of this.
const MAX_SIZE: usize = 1500;

/// `bools` are the parameters that are known to be 0 or 1. What this leaves needs folding.
pub fn compact(func: &mut Func, bools: &[Var]) {
    if func.body.size() <= MAX_SIZE {
        func.body = block(&mut func.frame, bools, std::mem::take(&mut func.body));
    }
}

fn block(frame: &mut Frame, bools: &[Var], mut rest: Block) -> Block {
    let mut stretch = Stretch::new(bools);
    if let Some(ending) = stretch.whole(frame, &rest) {
        let (start, values) = Start::write(&stretch.formulas, frame, ending.trap, &ending.values);
        return start.followed_by(ending.exit(values).into());
    }

    let bound = stretch.start_of(frame, &mut rest);
    let mut used = FxHashSet::default();
    rest.walk(&mut |node: Node<'_>| used.extend(node.operands().iter().copied()));
    let params: Vec<Var> = bound
        .into_iter()
        .filter(|var| used.contains(&Atom::Var(*var)))
        .collect();
    let terms: Vec<_> = params
        .iter()
        .map(|var| stretch.term(Atom::Var(*var)))
        .collect();
    let (start, values) = Start::write(&stretch.formulas, frame, stretch.trap, &terms);

    // A join with one jump gives the old variables their values.
    let label = frame.label();
    let body = Exit::Jump(label, values).into();
    let mut steps = vec![Step::Join {
        label,
        params,
        body,
    }];
    if rest.steps.is_empty() {
        if let Exit::Switch(_, arms) = &mut rest.exit {
            for arm in arms {
                arm.body = block(frame, bools, std::mem::take(&mut arm.body));
            }
        }
    } else {
        steps.push(rest.steps.remove(0));
        if let Some(Step::Join { body, .. }) = steps.last_mut() {
            *body = block(frame, bools, std::mem::take(body));
        }
        rest = block(frame, bools, rest);
    }
    rest.steps.splice(..0, steps);
    start.followed_by(rest)
}
