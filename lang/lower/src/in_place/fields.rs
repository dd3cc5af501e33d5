//! Reads all the fields of a record at once, so that the record does not outlive an update of one.
//!
//! In `{a = array_push x s.a, n = s.n + 1}`, `s` would otherwise hold its array until `s.n` is read.

use crate::mir::{Atom, Block, Exit, Func, Op, ShapeId, Step, Var};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// Variables of types with one constructor, with their shapes.
pub type Records = FxHashMap<Var, ShapeId>;

pub fn hoist(holders: &FxHashSet<ShapeId>, func: &mut Func, records: &Records) {
    let mut hoister = Hoister {
        holders,
        records,
        open: FxHashMap::default(),
        earlier: FxHashMap::default(),
    };
    hoister.block(&mut func.body, &func.params);
}

/// The first read of each field of one cell, by position.
type Reads = BTreeMap<u32, (Var, Step)>;

struct Hoister<'h> {
    holders: &'h FxHashSet<ShapeId>,
    records: &'h Records,
    /// The cells whose shape is known here, and the reads that were taken out since.
    open: FxHashMap<Var, (ShapeId, Reads)>,
    /// For a read that was dropped, the one that stands for it.
    earlier: FxHashMap<Var, Var>,
}

enum Item {
    Step(Step),
    /// The place for all the reads of a cell.
    ReadsOf(Var),
}

impl Hoister<'_> {
    fn block(&mut self, block: &mut Block, params: &[Var]) {
        let mut items = Vec::new();
        self.bind(params, &mut items);
        for step in std::mem::take(&mut block.steps) {
            sno_budget::checkpoint();
            self.step(step, &mut items);
        }
        self.resolve(block.exit.operands_mut());
        if let Exit::Switch(_, arms) = &mut block.exit {
            for arm in arms {
                self.block(&mut arm.body, &[]);
            }
        }
        for item in items {
            match item {
                Item::Step(step) => block.steps.push(step),
                Item::ReadsOf(cell) => self.put_reads(cell, &mut block.steps),
            }
        }
    }

    fn step(&mut self, mut step: Step, items: &mut Vec<Item>) {
        let bound = match &mut step {
            Step::Join { params, body, .. } => {
                self.block(body, &[]);
                params.clone()
            }
            Step::Let { var, op, args, .. } => {
                self.resolve(args);
                if let (Op::Field(shape, position), &[Atom::Var(cell)]) = (*op, &args[..])
                    && self.can_take(cell, shape, items)
                {
                    let var = *var;
                    return self.take(cell, position, var, step);
                }
                vec![*var]
            }
            Step::Count(_) => Vec::new(),
        };
        items.push(Item::Step(step));
        self.bind(&bound, items);
    }

    /// Reading a field proves a cell's shape from there on.
    fn can_take(&mut self, cell: Var, shape: ShapeId, items: &mut Vec<Item>) -> bool {
        if self.holders.contains(&shape) && !self.open.contains_key(&cell) {
            self.open.insert(cell, (shape, Reads::new()));
            items.push(Item::ReadsOf(cell));
        }
        matches!(self.open.get(&cell), Some((known, _)) if *known == shape)
    }

    fn take(&mut self, cell: Var, position: u32, var: Var, read: Step) {
        let (_, reads) = self.open.get_mut(&cell).expect("the cell is open");
        let first = reads.entry(position).or_insert((var, read)).0;
        if first != var {
            self.earlier.insert(var, first);
        } else if let Some(shape) = self.records.get(&var) {
            self.open.insert(var, (*shape, Reads::new()));
        }
    }

    fn bind(&mut self, vars: &[Var], items: &mut Vec<Item>) {
        for var in vars {
            if let Some(shape) = self.records.get(var) {
                self.open.insert(*var, (*shape, Reads::new()));
                items.push(Item::ReadsOf(*var));
            }
        }
    }

    /// A field that is itself a record has its own reads right after it.
    fn put_reads(&mut self, cell: Var, steps: &mut Vec<Step>) {
        let Some((_, reads)) = self.open.remove(&cell) else {
            return;
        };
        for (var, read) in reads.into_values() {
            steps.push(read);
            if self.records.contains_key(&var) {
                self.put_reads(var, steps);
            }
        }
    }

    fn resolve(&self, atoms: &mut [Atom]) {
        for atom in atoms {
            if let Some(first) = atom.var().and_then(|var| self.earlier.get(&var)) {
                *atom = Atom::Var(*first);
            }
        }
    }
}
