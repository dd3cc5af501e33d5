//! Moves an update after the last use of the value that it replaces, as in
//! `(array_set i x a, array_get i a)`. These updates cannot fail, so nobody can tell when they ran.

use super::elements::Read;
use crate::context::{Context, Key};
use crate::mir::{Atom, Block, Exit, Frame, Func, FuncId, Node, Op, Step, Var};
use rustc_hash::FxHashMap;
use sno_std::table::LibraryFn;

/// Larger functions are left alone, since each update searches all that follows it.
const MAX_SIZE: usize = 3000;
/// An update that more arms than this need stays before them.
const MAX_COPIES: usize = 4;

/// Whether this is an update of its last argument.
pub fn is_movable(function: LibraryFn) -> bool {
    use LibraryFn::*;
    compares(function)
        || matches!(
            function,
            ArrayWrite | ArrayExchange | ArrayPush | ArrayShorten
        )
}

fn compares(function: LibraryFn) -> bool {
    use LibraryFn::*;
    matches!(function, DictInsert | DictDelete | HeapPush | HeapDropLeast)
}

pub(super) fn library_fn(cx: &Context<'_>, id: FuncId) -> Option<LibraryFn> {
    match cx.keys.get(id) {
        Key::Instance(def, _) => cx.library_fn(*def),
        _ => None,
    }
}

/// The second half of a `pop`. Only once the `pop` is inlined can it move to the arm that needs it.
pub fn must_stay_a_call(cx: &Context<'_>, id: FuncId) -> bool {
    use LibraryFn::*;
    cx.arrays.are_updated && matches!(library_fn(cx, id), Some(ArrayShorten | HeapDropLeast))
}

pub fn delay(cx: &mut Context<'_>, func: &mut Func) {
    let size = func.body.size();
    if size > MAX_SIZE {
        return;
    }
    let mut wholes = FxHashMap::default();
    func.body.walk(&mut |node| {
        if let (Some(Op::Field(..)), Node::Step(Step::Let { var, args, .. })) = (node.op(), node) {
            wholes.insert(Atom::Var(*var), args[0]);
        } else if let Node::Step(step) = node
            && let Some(read) = Read::of(cx, step)
        {
            wholes.insert(read.found, read.whole);
        }
    });
    let mut mover = Mover {
        cx,
        frame: &mut func.frame,
        wholes,
        searches: 0,
    };
    mover.block(&mut func.body);
    let work = mover.searches * size / 8;
    cx.spend(work);
}

struct Mover<'m, 'a> {
    cx: &'m Context<'a>,
    frame: &'m mut Frame,
    /// The cell that each field or element was read from.
    wholes: FxHashMap<Atom, Atom>,
    searches: usize,
}

fn mentions(node: Node<'_>, atoms: &[Atom]) -> bool {
    node.operands().iter().any(|atom| atoms.contains(atom))
}

fn block_uses(block: &Block, atoms: &[Atom]) -> bool {
    block.any(|node| mentions(node, atoms))
}

pub(super) fn step_uses(step: &Step, atoms: &[Atom]) -> bool {
    sno_budget::checkpoint();
    match step {
        Step::Join { body, .. } => block_uses(body, atoms),
        _ => mentions(Node::Step(step), atoms),
    }
}

impl Mover<'_, '_> {
    fn block(&mut self, block: &mut Block) {
        for index in (0..block.steps.len()).rev() {
            if let Some((new, old)) = self.update(&block.steps[index]) {
                self.searches += 1;
                let holders =
                    std::iter::successors(Some(old), |part| self.wholes.get(part).copied());
                let holders: Vec<Atom> = holders.collect();
                self.move_down(block, index, new, &holders);
            }
        }
        for step in &mut block.steps {
            if let Step::Join { body, .. } = step {
                self.block(body);
            }
        }
        if let Exit::Switch(_, arms) = &mut block.exit {
            for arm in arms {
                self.block(&mut arm.body);
            }
        }
    }

    /// The new value and the old, if the step is an update that can move.
    fn update(&self, step: &Step) -> Option<(Var, Atom)> {
        let Step::Let { var, args, .. } = step else {
            return None;
        };
        let function = library_fn(self.cx, Node::Step(step).callee()?)?;
        if !is_movable(function) || compares(function) && !self.cx.compares_plainly() {
            return None;
        }
        Some((*var, *args.last()?))
    }

    /// It goes no further than it must: the old value may be all that keeps another one shared.
    fn move_down(&mut self, block: &mut Block, index: usize, new: Var, holders: &[Atom]) {
        let result = [Atom::Var(new)];
        let later = &block.steps[index + 1..];
        let first_need = later.iter().position(|step| step_uses(step, &result));
        if first_need.is_none() && self.move_into_arms(block, index, new, holders) {
            return;
        }
        let later = &block.steps[index + 1..];
        let passable = &later[..first_need.unwrap_or(later.len())];
        if let Some(last_use) = passable.iter().rposition(|step| step_uses(step, holders)) {
            block.steps[index..=index + 1 + last_use].rotate_left(1);
        }
    }

    fn move_into_arms(
        &mut self,
        block: &mut Block,
        index: usize,
        new: Var,
        holders: &[Atom],
    ) -> bool {
        let Exit::Switch(_, arms) = &mut block.exit else {
            return false;
        };
        if !arms.iter().any(|arm| block_uses(&arm.body, holders)) {
            return false;
        }
        let mut users: Vec<&mut Block> = arms.iter_mut().map(|arm| &mut arm.body).collect();
        users.retain(|body| block_uses(body, &[Atom::Var(new)]));
        if users.len() > MAX_COPIES {
            return false;
        }
        let update = block.steps.remove(index);
        for body in users {
            let own = self.frame.var(self.frame.vars[new.index()]);
            body.steps.insert(0, update.clone());
            body.rename(
                &mut |var| if var == new { own } else { var },
                &mut |label| label,
            );
        }
        true
    }
}
