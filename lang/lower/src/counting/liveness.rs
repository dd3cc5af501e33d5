//! Places each change of a count, in one backward pass.
//!
//! A field that has been read is not counted while the cell that it came from is still live. So
//! the live variables alone say who owns what: a live variable is an owner unless something that
//! it was read out of is live too. When an owner goes, the nearest live variables under it, its
//! heirs, become owners.

use super::Borrowing;
use crate::context::Context;
use crate::layout::Static;
use crate::mir::{
    Arm, Atom, Block, Case, Count, Exit, Frame, Func, FuncId, Label, Node, Op, ShapeId, Step, Var,
};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// Beyond this, code for the shape would be longer than it is worth.
const MAX_UNPACKED_POINTERS: u32 = 16;

/// Variables that hold cells and are still to be used. Lent ones are left out.
type Live = BTreeSet<Var>;

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Own,
    /// A borrowed parameter, or a part of one or of static data. It outlives the call.
    Lent,
    Field(Var, u32),
}

pub fn place_counts(
    cx: &mut Context<'_>,
    id: FuncId,
    func: &mut Func,
    borrowing: &Borrowing,
    by_shape: bool,
) {
    let frame = &func.frame;
    let mut origins = vec![Origin::Own; frame.vars.len()];
    let mut children: FxHashMap<Var, Vec<Var>> = FxHashMap::default();
    for (_, param) in func
        .params
        .iter()
        .enumerate()
        .filter(|(position, _)| borrowing.is_borrowed(id, *position))
    {
        origins[param.index()] = Origin::Lent;
    }
    func.body.walk(&mut |node| {
        if let Node::Step(Step::Let {
            var,
            op: Op::Field(_, position),
            args,
            ..
        }) = node
        {
            origins[var.index()] = match args[0]
                .var()
                .filter(|whole| origins[whole.index()] != Origin::Lent)
            {
                Some(whole) => {
                    children.entry(whole).or_default().push(*var);
                    Origin::Field(whole, *position)
                }
                None => Origin::Lent,
            };
        }
    });
    let (shapes, at_label) = Default::default();
    let mut counter = Counter {
        cx,
        id,
        frame,
        borrowing,
        by_shape,
        origins,
        children,
        shapes,
        at_label,
    };
    let mut live = counter.block(&mut func.body);
    let unused = counter.bind(&func.params, &mut live);
    prepend(&mut func.body, unused);
}

fn always_fails(block: &Block) -> bool {
    let returns = |node: Node<'_>| {
        matches!(
            node,
            Node::Exit(Exit::Return(_) | Exit::TailCall(..) | Exit::CallInto { .. })
        )
    };
    matches!(block.exit, Exit::Unreachable) && !block.any(returns)
}

fn prepend(block: &mut Block, counts: Vec<Count>) {
    block.steps.splice(..0, counts.into_iter().map(Step::Count));
}

struct Counter<'c, 'a> {
    cx: &'c mut Context<'a>,
    id: FuncId,
    frame: &'c Frame,
    borrowing: &'c Borrowing,
    by_shape: bool,
    origins: Vec<Origin>,
    children: FxHashMap<Var, Vec<Var>>,
    /// The shapes that are certain at the current point.
    shapes: FxHashMap<Var, ShapeId>,
    at_label: FxHashMap<Label, Live>,
}

impl Counter<'_, '_> {
    fn counted(&self, atom: Atom) -> Option<Var> {
        self.frame
            .cell(atom)
            .filter(|var| self.origins[var.index()] != Origin::Lent)
    }

    fn is_owner(&mut self, mut var: Var, live: &Live) -> bool {
        while let Origin::Field(whole, _) = self.origins[var.index()] {
            if live.contains(&whole) || !self.cx.spend(1) {
                return false;
            }
            var = whole;
        }
        true
    }

    fn heirs(&mut self, var: Var, live: &Live) -> Vec<Var> {
        let (mut heirs, mut pending, mut next) = (Vec::new(), Vec::new(), Some(var));
        while let Some(whole) = next.take().or_else(|| pending.pop()) {
            let children = self.children.get(&whole).map_or(&[][..], Vec::as_slice);
            if self.cx.spend(children.len()) {
                children.iter().for_each(|child| {
                    if live.contains(child) {
                        heirs.push(*child)
                    } else {
                        pending.push(*child)
                    }
                });
            }
        }
        heirs
    }

    /// Ends the life of an owner.
    fn release(&self, cell: Var, heirs: Vec<Var>, out: &mut Vec<Count>) {
        sno_budget::checkpoint();
        let shape = self.shapes.get(&cell).copied();
        if shape.is_some_and(|shape| self.cx.shapes.get(shape).is_singleton()) {
            return;
        }
        let shape = shape.filter(|shape| {
            self.by_shape && self.cx.shapes.get(*shape).pointers() <= MAX_UNPACKED_POINTERS
        });
        let mut kept: Vec<(u32, Var)> = Vec::new();
        for heir in heirs {
            match self.origins[heir.index()] {
                Origin::Field(whole, position)
                    if shape.is_some()
                        && whole == cell
                        && kept.iter().all(|(taken, _)| *taken != position) =>
                {
                    kept.push((position, heir));
                }
                _ => out.push(Count::Retain(Atom::Var(heir))),
            }
        }
        out.push(shape.map_or(Count::Release(cell), |shape| Count::Unpack {
            cell,
            shape,
            kept,
            token: None,
        }));
    }

    /// Steps back over the binding of these variables, and releases those that were never used.
    fn bind(&self, vars: &[Var], live: &mut Live) -> Vec<Count> {
        let counted = vars.iter().filter_map(|var| self.counted(Atom::Var(*var)));
        counted
            .filter(|var| !live.remove(var) && self.origins[var.index()] == Origin::Own)
            .map(Count::Release)
            .collect()
    }

    /// Steps back over the last use of some of these operands. Gives the owners among them, each with its heirs.
    fn last_uses(
        &mut self,
        operands: impl Iterator<Item = Atom>,
        live: &mut Live,
    ) -> Vec<(Var, Vec<Var>)> {
        let mut dying: Vec<Var> = operands
            .filter_map(|atom| self.counted(atom))
            .filter(|var| !live.contains(var))
            .collect();
        dying.sort_unstable();
        dying.dedup();
        let mut dying: Vec<_> = dying
            .into_iter()
            .map(|var| (var, self.heirs(var, live)))
            .collect();
        live.extend(dying.iter().map(|(var, _)| *var));
        dying.retain(|(var, _)| self.is_owner(*var, live));
        dying
    }

    /// Steps back over the operands that a node takes over, and gives the counts that go before it.
    fn hand_over(&mut self, node: Node<'_>, live: &mut Live) -> Vec<Count> {
        let (borrowing, id) = (self.borrowing, self.id);
        let operands = node.operands().iter().copied().enumerate();
        let consumed = operands
            .filter(|(position, _)| borrowing.consumes(id, node, *position))
            .map(|(_, atom)| atom);
        let mut moved = self.last_uses(consumed.clone(), live);
        let mut counts = Vec::new();
        for atom in consumed {
            if let Some(position) = moved.iter().position(|(var, _)| atom == Atom::Var(*var)) {
                counts.extend(
                    moved
                        .swap_remove(position)
                        .1
                        .into_iter()
                        .map(|heir| Count::Retain(Atom::Var(heir))),
                );
            } else if self.needs_count(atom) {
                counts.push(Count::Retain(atom));
            }
        }
        counts
    }

    fn needs_count(&self, atom: Atom) -> bool {
        match atom {
            Atom::Static(id) => {
                !matches!(self.cx.statics.get(id), Static::Cell(_, fields) if fields.is_empty())
            }
            _ => self.frame.cell(atom).is_some(),
        }
    }

    /// Adds the block's counts, and gives what is live at its start.
    fn block(&mut self, block: &mut Block) -> Live {
        // Reading a field proves the cell's shape from there on.
        let mut proofs = Vec::new();
        for (index, step) in block.steps.iter().enumerate() {
            if let Step::Let {
                op: Op::Field(shape, _),
                args,
                ..
            } = step
                && let Some(cell) = args[0].var().filter(|cell| !self.shapes.contains_key(cell))
            {
                self.shapes.insert(cell, *shape);
                proofs.push((index, cell));
            }
        }
        let (mut live, counts) = self.exit(&mut block.exit);
        let mut reversed: Vec<Step> = counts.into_iter().rev().map(Step::Count).collect();
        for (index, mut step) in std::mem::take(&mut block.steps)
            .into_iter()
            .enumerate()
            .rev()
        {
            let (before, after) = self.step(&mut step, &mut live);
            reversed.extend(after.into_iter().rev().map(Step::Count));
            reversed.push(step);
            reversed.extend(before.into_iter().rev().map(Step::Count));
            if let Some((_, cell)) = proofs.pop_if(|(proof, _)| *proof == index) {
                self.shapes.remove(&cell);
            }
        }
        reversed.reverse();
        block.steps = reversed;
        live
    }

    /// The counts that go before a step, and those that go after it.
    fn step(&mut self, step: &mut Step, live: &mut Live) -> (Vec<Count>, Vec<Count>) {
        sno_budget::checkpoint();
        if let Step::Join {
            label,
            params,
            body,
        } = step
        {
            let after = self.bind(params, live);
            self.at_label.insert(*label, std::mem::take(live));
            *live = self.block(body);
            return (Vec::new(), after);
        }
        let node = Node::Step(step);
        let Node::Step(Step::Let { var, args, .. }) = node else {
            unreachable!("counts are placed once")
        };
        let (borrowing, id) = (self.borrowing, self.id);
        let lent = args
            .iter()
            .enumerate()
            .filter(|(position, _)| !borrowing.consumes(id, node, *position));
        let mut after = Vec::new();
        for (cell, heirs) in self.last_uses(lent.map(|(_, atom)| *atom), live) {
            self.release(cell, heirs, &mut after);
        }
        after.extend(self.bind(&[*var], live));
        (self.hand_over(node, live), after)
    }

    fn exit(&mut self, exit: &mut Exit) -> (Live, Vec<Count>) {
        let mut live = match exit {
            Exit::Switch(subject, arms) => return (self.switch(*subject, arms), Vec::new()),
            Exit::Jump(label, _) if self.cx.spend(self.at_label[label].len()) => {
                self.at_label[label].clone()
            }
            _ => Live::new(),
        };
        let counts = self.hand_over(Node::Exit(exit), &mut live);
        (live, counts)
    }

    fn switch(&mut self, subject: Atom, arms: &mut [Arm]) -> Live {
        let subject = self.counted(subject);
        let lives: Vec<Live> = arms
            .iter_mut()
            .map(|arm| self.in_arm(subject, arm.case, |this| this.block(&mut arm.body)))
            .collect();
        let before: Live = lives.iter().flatten().copied().chain(subject).collect();
        if !self.cx.spend(before.len() * arms.len()) {
            return Live::new();
        }
        let owners: Vec<Var> = before
            .iter()
            .copied()
            .filter(|var| self.is_owner(*var, &before))
            .collect();
        for (arm, live) in arms.iter_mut().zip(&lives) {
            // A program that is about to fail need not tidy up.
            if live.is_empty() && always_fails(&arm.body) {
                continue;
            }
            let mut counts = Vec::new();
            self.in_arm(subject, arm.case, |this| {
                for cell in owners.iter().filter(|owner| !live.contains(owner)) {
                    let heirs = this.heirs(*cell, live);
                    this.release(*cell, heirs, &mut counts);
                }
            });
            prepend(&mut arm.body, counts);
        }
        before
    }

    fn in_arm<T>(
        &mut self,
        subject: Option<Var>,
        case: Case,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        sno_budget::checkpoint();
        let (Some(cell), Case::Shape(shape)) = (subject, case) else {
            return work(self);
        };
        let outer = self.shapes.insert(cell, shape);
        let result = work(self);
        match outer {
            Some(outer) => self.shapes.insert(cell, outer),
            None => self.shapes.remove(&cell),
        };
        result
    }
}
