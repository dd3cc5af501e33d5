//! Blocks, jumps, switches and calls in tail position.

use super::{Chain, Emitter, Item, get, set};
use crate::mir::{self, Arm, Atom, Block, Case, Exit, Repr, Step};
use sno_ir::{Access, Instr, Op, Table};

/// With fewer arms, tests in a row are quicker than a table.
const MIN_TABLE_ARMS: usize = 5;
const MAX_TABLE_ENTRIES_PER_ARM: usize = 4;
const MAX_TABLE_ENTRIES: usize = 60_000;

impl Emitter<'_, '_> {
    pub(super) fn block(&mut self, block: &Block) {
        sno_budget::checkpoint();
        for step in &block.steps {
            match step {
                Step::Let {
                    var,
                    op,
                    args,
                    span,
                } => self.placed(*span, |this| this.operation(*var, *op, args)),
                Step::Count(count) => self.count(count),
                Step::Join {
                    label,
                    params,
                    body,
                } => {
                    self.open(Instr::Block);
                    self.joins.insert(*label, (self.depth, params.clone()));
                    self.block(body);
                    self.close();
                }
            }
        }
        match block.exit {
            Exit::TailCall(_, _, span) | Exit::CallInto { span, .. } => {
                self.placed(span, |this| this.exit(&block.exit))
            }
            _ => self.exit(&block.exit),
        }
    }

    fn exit(&mut self, exit: &Exit) {
        match exit {
            Exit::Return(value) => {
                self.complete_chain(|this| this.push(*value));
                self.push(*value);
                self.put([Instr::Return]);
            }
            Exit::Jump(label, args) => {
                let (depth, params) = self.joins[label].clone();
                for (param, arg) in params.into_iter().zip(args) {
                    self.push(*arg);
                    self.pop_into(param);
                }
                self.put([Instr::Branch(self.depth - depth)]);
            }
            Exit::Switch(subject, arms) => self.switch(*subject, arms),
            Exit::TailCall(callee, args, _) if *callee == self.id => self.repeat(args),
            Exit::TailCall(callee, args, _) => {
                self.complete_chain(|this| {
                    this.push_all(args);
                    this.items.push(Item::Call(*callee));
                });
                self.push_all(args);
                self.items.push(Item::TailCall(*callee));
            }
            Exit::CallInto { offset, args, .. } => {
                let (Some(Chain { first, hole }), [args @ .., Atom::Var(cell)]) =
                    (self.chain, &args[..])
                else {
                    unreachable!("the last argument is a new cell");
                };
                self.put([get(hole)]);
                self.either(
                    |this| this.put([get(hole), get(*cell), Instr::Store(Access::I32, 0)]),
                    |this| {
                        this.rare();
                        this.put([get(*cell), set(first)]);
                    },
                );
                self.put([
                    get(*cell),
                    Instr::I32(offset.cast_signed()),
                    Instr::Op(Op::I32Add),
                    set(hole),
                ]);
                self.repeat(args);
            }
            Exit::Unreachable => self.put([Instr::Unreachable]),
        }
    }

    /// If cells are waiting for the function's result, gives it to them and returns the first.
    fn complete_chain(&mut self, push_result: impl FnOnce(&mut Self)) {
        if let Some(Chain { first, hole }) = self.chain {
            self.put([get(hole)]);
            self.when(|this| {
                this.put([get(hole)]);
                push_result(this);
                this.put([Instr::Store(Access::I32, 0), get(first), Instr::Return]);
            });
        }
    }

    /// Runs the function's loop again with new arguments.
    fn repeat(&mut self, args: &[Atom]) {
        let changed: Vec<_> = self
            .params
            .iter()
            .zip(args)
            .filter(|(param, arg)| **arg != Atom::Var(**param))
            .collect();
        changed.iter().for_each(|(_, arg)| self.push(**arg));
        changed
            .iter()
            .rev()
            .for_each(|(param, _)| self.pop_into(**param));
        self.put([Instr::Branch(self.depth - 1)]);
    }

    fn switch(&mut self, subject: Atom, arms: &[Arm]) {
        let (last, tested) = arms.split_last().expect("a switch has arms");
        if let [first] = tested {
            return self.two_ways(subject, first, last);
        }
        if let Some((least, entries)) = self.table_range(tested) {
            return self.through_table(subject, least, entries, tested, last);
        }
        for arm in tested {
            self.test(subject, arm.case, true);
            self.when(|this| this.block(&arm.body));
        }
        self.block(&last.body);
    }

    fn two_ways(&mut self, subject: Atom, first: &Arm, last: &Arm) {
        // The arm that goes on is not nested, which keeps a long chain flat.
        let branches = |arm: &Arm| matches!(arm.body.exit, Exit::Switch(..));
        let fails = matches!(last.body.exit, Exit::Unreachable);
        let is_rare = |arm: &Arm| mir::is_rare(&arm.body.steps);
        let nests_first =
            is_rare(first) || !is_rare(last) && !fails && (!branches(first) || branches(last));
        let tests_last = last.case == Case::Int(0) || self.singleton(last.case).is_some();
        self.test(
            subject,
            if tests_last { last.case } else { first.case },
            nests_first != tests_last,
        );
        let (nested, flat) = if nests_first {
            (first, last)
        } else {
            (last, first)
        };
        self.when(|this| {
            if is_rare(nested) {
                this.rare();
            }
            this.block(&nested.body);
        });
        self.block(&flat.body);
    }

    fn singleton(&mut self, case: Case) -> Option<Atom> {
        match case {
            Case::Shape(shape) if self.cx.shapes.get(shape).is_singleton() => {
                self.cx.constant_cell(shape, &[])
            }
            _ => None,
        }
    }

    fn number(&self, case: Case) -> i64 {
        match case {
            Case::Int(number) => number,
            Case::Shape(shape) => self.cx.tag(shape).into(),
            Case::Other => {
                unreachable!("only the last arm is for other cases, and it is never tested")
            }
        }
    }

    /// Pushes the subject, or its tag if it is a cell.
    fn push_number(&mut self, subject: Atom) {
        self.push(subject);
        if self.frame.repr(subject) == Repr::Cell {
            self.tag();
        }
    }

    /// Pushes whether the subject is of this case, or with `is` false, whether it is not.
    fn test(&mut self, subject: Atom, case: Case, is: bool) {
        let [narrow, wide] = if is {
            [Op::I32Eq, Op::I64Eq]
        } else {
            [Op::I32Ne, Op::I64Ne]
        }
        .map(Instr::Op);
        if let Some(singleton) = self.singleton(case) {
            self.push_all(&[subject, singleton]);
            return self.put([narrow]);
        }
        self.push_number(subject);
        match (self.frame.repr(subject), self.number(case)) {
            (Repr::I64, number) => self.put([Instr::I64(number), wide]),
            (_, 0) if is => self.put([Instr::Op(Op::I32Eqz)]),
            (_, 0) => {}
            (_, number) => self.put([Instr::I32(number as i32), narrow]),
        }
    }

    /// The least case and the number of entries, if the cases are many and close together.
    fn table_range(&self, arms: &[Arm]) -> Option<(i64, usize)> {
        let numbers = || arms.iter().map(|arm| self.number(arm.case));
        let least = numbers().min()?;
        let entries = usize::try_from(numbers().max()?.abs_diff(least))
            .ok()?
            .checked_add(1)?;
        let is_dense = entries <= MAX_TABLE_ENTRIES.min(arms.len() * MAX_TABLE_ENTRIES_PER_ARM);
        (arms.len() + 1 >= MIN_TABLE_ARMS && is_dense).then_some((least, entries))
    }

    fn through_table(
        &mut self,
        subject: Atom,
        least: i64,
        entries: usize,
        tested: &[Arm],
        last: &Arm,
    ) {
        let otherwise = tested.len() as u32;
        let mut targets = vec![otherwise; entries];
        for (depth, arm) in (0..).zip(tested) {
            targets[self.number(arm.case).abs_diff(least) as usize] = depth;
        }
        (0..=otherwise).for_each(|_| self.open(Instr::Block));
        self.push_number(subject);
        if self.frame.repr(subject) == Repr::I64 {
            let offset = self.frame.var(Repr::I64);
            self.put([
                Instr::I64(least),
                Instr::Op(Op::I64Sub),
                super::tee(offset),
                Instr::Op(Op::I32WrapI64),
                Instr::I32(-1),
            ]);
            self.put([
                get(offset),
                Instr::I64(entries as i64),
                Instr::Op(Op::I64LtU),
                Instr::Select,
            ]);
        } else if least != 0 {
            self.put([Instr::I32(least as i32), Instr::Op(Op::I32Sub)]);
        }
        self.put([Instr::BranchTable(self.tables.len() as u32)]);
        self.tables.push(Table { targets, otherwise });
        for arm in tested.iter().chain([last]) {
            self.close();
            self.block(&arm.body);
        }
    }
}
