//! Finds the range of each Int from constants, tests and earlier checks. A `requires` is a test
//! like any other. In a whole program, ranges also pass through calls.

use super::range::Range;
use super::{Arithmetic, Checked};
use crate::mir::{
    Arm, Atom, Block, Case, Exit, Func, FuncId, Functions, Label, Op, Repr, Step, Var,
};
use rustc_hash::{FxHashMap, FxHashSet};
use sno_ir::Access;
use std::collections::BTreeSet;
use std::sync::Arc;

/// The nodes that the analysis of a program may visit. Past this, each function stands alone.
const MAX_VISITS: usize = 400_000;

/// The ranges of each check's two operands, by the check's variable.
pub type Operands = FxHashMap<Var, [Range; 2]>;

/// Removes the checks that cannot fail and the arms that cannot be taken, and says whether there
/// were any. What it leaves needs folding.
pub fn drop_needless(func: &mut Func) -> bool {
    let results = FxHashMap::default();
    let mut walk = Walk::new(func, &results);
    walk.removes = true;
    walk.block(&mut func.body);
    walk.has_removed
}

/// What holds whoever calls the function.
pub fn of_function(func: &mut Func) -> Operands {
    let results = FxHashMap::default();
    let mut walk = Walk::new(func, &results);
    walk.block(&mut func.body);
    walk.operands
}

/// What holds if nothing but `entries` is called from outside `functions`. A function that no
/// entry reaches is left out, as all are in a program too large for this.
pub fn of_program(functions: &mut Functions, entries: &[FuncId]) -> FxHashMap<FuncId, Operands> {
    let mut params: FxHashMap<FuncId, Vec<Range>> = FxHashMap::default();
    let mut results = FxHashMap::default();
    for (id, func) in functions.iter() {
        // Starting from a guess, rather than from nothing, spares waiting for each callee.
        if func.result == Repr::I64 {
            results.insert(*id, Range::exactly(0));
        }
        if entries.contains(id) {
            params.insert(*id, vec![Range::INT; func.params.len()]);
        }
    }
    let mut callers: FxHashMap<FuncId, FxHashSet<FuncId>> = FxHashMap::default();
    let mut pending: BTreeSet<FuncId> = params.keys().copied().collect();
    let (mut found, mut visits) = (FxHashMap::default(), 0);
    while let Some(id) = pending.pop_last() {
        let func = Arc::make_mut(functions.get_mut(&id).expect("every callee was reached"));
        visits += func.frame.vars.len() + 1;
        if visits > MAX_VISITS {
            return FxHashMap::default();
        }
        let mut walk = Walk::new(func, &results);
        for (param, range) in func.params.iter().zip(&params[&id]) {
            walk.ranges[param.index()] = *range;
        }
        walk.block(&mut func.body);
        let (calls, returned) = (walk.calls, walk.returned);
        found.insert(id, walk.operands);

        for (callee, args) in calls {
            callers.entry(callee).or_default().insert(id);
            let has_grown = match params.get_mut(&callee) {
                Some(known) => widen(known, &args),
                None => params.insert(callee, args).is_none(),
            };
            if has_grown {
                pending.insert(callee);
            }
        }
        if let (Some(known), Some(returned)) = (results.get_mut(&id), returned)
            && widen(std::slice::from_mut(known), &[returned])
        {
            pending.extend(callers.get(&id).into_iter().flatten());
        }
    }
    found
}

/// Says whether any range grew.
fn widen(known: &mut [Range], more: &[Range]) -> bool {
    let mut has_grown = false;
    for (known, more) in known.iter_mut().zip(more) {
        has_grown |= !more.is_inside(*known);
        *known = known.widened(*more);
    }
    has_grown
}

/// What a truth value says of other values.
#[derive(Clone, Copy)]
enum Test {
    Less(Atom, Atom),
    AtMost(Atom, Atom),
    Equal(Atom, Atom),
    Differs(Atom, Atom),
    /// Less, as unsigned numbers. This is how an index is tested.
    Below(Atom, Atom),
    NotBelow(Atom, Atom),
}

impl Test {
    fn of(op: sno_ir::Op, args: &[Atom]) -> Option<Test> {
        use sno_ir::Op::*;
        let (a, b) = (args[0], args[args.len() - 1]);
        Some(match op {
            I64LtS => Test::Less(a, b),
            I64GtS => Test::Less(b, a),
            I64LeS => Test::AtMost(a, b),
            I64GeS => Test::AtMost(b, a),
            I64LtU => Test::Below(a, b),
            I64Eq => Test::Equal(a, b),
            I64Ne => Test::Differs(a, b),
            I32Eqz => Test::Equal(a, Atom::FALSE),
            _ => return None,
        })
    }

    fn opposite(self) -> Test {
        match self {
            Test::Less(a, b) => Test::AtMost(b, a),
            Test::AtMost(a, b) => Test::Less(b, a),
            Test::Equal(a, b) => Test::Differs(a, b),
            Test::Differs(a, b) => Test::Equal(a, b),
            Test::Below(a, b) => Test::NotBelow(a, b),
            Test::NotBelow(a, b) => Test::Below(a, b),
        }
    }
}

/// One pass over a function. Control only goes forward, so one is enough.
struct Walk<'w> {
    /// What the functions that are known give.
    results: &'w FxHashMap<FuncId, Range>,
    removes: bool,
    has_removed: bool,
    /// By variable, on the current path.
    ranges: Vec<Range>,
    /// What `ranges` held before each thing that was learnt on the current path.
    trail: Vec<(Var, Range)>,
    tests: FxHashMap<Var, Test>,
    /// What the jumps so far pass to each join.
    passed: FxHashMap<Label, Vec<Range>>,
    operands: Operands,
    calls: Vec<(FuncId, Vec<Range>)>,
    returned: Option<Range>,
}

impl<'w> Walk<'w> {
    fn new(func: &Func, results: &'w FxHashMap<FuncId, Range>) -> Walk<'w> {
        Walk {
            results,
            removes: false,
            has_removed: false,
            ranges: vec![Range::INT; func.frame.vars.len()],
            trail: Vec::new(),
            tests: FxHashMap::default(),
            passed: FxHashMap::default(),
            operands: Operands::default(),
            calls: Vec::new(),
            returned: None,
        }
    }

    fn range(&self, atom: Atom) -> Range {
        match atom {
            Atom::Var(var) => self.ranges[var.index()],
            _ => Range::of_constant(atom),
        }
    }

    fn ranges(&self, atoms: &[Atom]) -> Vec<Range> {
        atoms.iter().map(|atom| self.range(*atom)).collect()
    }

    /// Forgets afterwards what `visit` learns.
    fn scoped<T>(&mut self, visit: impl FnOnce(&mut Self) -> T) -> T {
        let known_before = self.trail.len();
        let outcome = visit(self);
        for (var, range) in self.trail.drain(known_before..).rev() {
            self.ranges[var.index()] = range;
        }
        outcome
    }

    /// Learns that a value lies in a range. Gives nothing if it cannot.
    fn learn(&mut self, atom: Atom, range: Range) -> Option<()> {
        let before = self.range(atom);
        let range = before.meet(range);
        if range.is_empty() {
            return None;
        }
        let Some(var) = atom.var().filter(|_| range != before) else {
            return Some(());
        };
        self.trail.push((var, before));
        self.ranges[var.index()] = range;
        match self.tests.get(&var) {
            Some(test) if range.low == 1 => self.assume(*test),
            Some(test) => self.assume(test.opposite()),
            None => Some(()),
        }
    }

    fn assume(&mut self, test: Test) -> Option<()> {
        let (Test::Less(a, b)
        | Test::AtMost(a, b)
        | Test::Equal(a, b)
        | Test::Differs(a, b)
        | Test::Below(a, b)
        | Test::NotBelow(a, b)) = test;
        let (left, right) = (self.range(a), self.range(b));
        let apart = |gap: i128| {
            (
                Range::new(left.low, right.high - gap),
                Range::new(left.low + gap, right.high),
            )
        };
        let (left, right) = match test {
            Test::Less(..) => apart(1),
            Test::AtMost(..) => apart(0),
            Test::Equal(..) => (right, left),
            Test::Differs(..) => (left.without(right), right.without(left)),
            Test::Below(..) if right.low >= 0 => (Range::new(0, right.high - 1), right),
            Test::Below(..) | Test::NotBelow(..) => (left, right),
        };
        self.learn(a, left)?;
        self.learn(b, right)
    }

    /// The ranges of values where a test holds, if it can.
    fn given<const N: usize>(&mut self, test: Test, atoms: [Atom; N]) -> Option<[Range; N]> {
        self.scoped(|this| {
            this.assume(test)?;
            Some(atoms.map(|atom| this.range(atom)))
        })
    }

    fn block(&mut self, block: &mut Block) {
        self.scoped(|this| {
            let mut is_reached = true;
            block.steps.retain_mut(|step| {
                if is_reached {
                    is_reached = this.step(step).is_some();
                    return !this.can_remove(step);
                }
                true
            });
            if is_reached {
                this.exit(&mut block.exit);
            }
        });
    }

    fn can_remove(&mut self, step: &Step) -> bool {
        let Step::Let {
            var,
            op: Op::Check(arithmetic, _),
            ..
        } = step
        else {
            return false;
        };
        let [a, b] = self.operands[var];
        let can_remove = self.removes && arithmetic.exact(a, b).fits();
        self.has_removed |= can_remove;
        can_remove
    }

    /// Gives nothing if control cannot get past the step.
    fn step(&mut self, step: &mut Step) -> Option<()> {
        sno_budget::checkpoint();
        match step {
            Step::Let {
                var,
                op: Op::Check(arithmetic, _),
                args,
                ..
            } => self.check(*var, *arithmetic, Checked::from_args(args))?,
            Step::Let { var, op, args, .. } => {
                self.ranges[var.index()] = self.value(*var, *op, args)
            }
            Step::Join {
                label,
                params,
                body,
            } => {
                self.block(body);
                for (param, range) in params.iter().zip(self.passed.remove(label)?) {
                    self.ranges[param.index()] = range;
                }
            }
            Step::Count(_) => {}
        }
        Some(())
    }

    fn check(&mut self, var: Var, arithmetic: Arithmetic, checked: Checked) -> Option<()> {
        let counts = Test::Differs(checked.when, Atom::FALSE);
        let operands = self.given(counts, [checked.a, checked.b]);
        let [a, b] = operands.unwrap_or([Range::exactly(0); 2]);
        self.operands.insert(var, [a, b]);
        match checked.when {
            Atom::TRUE => self.learn(checked.result, arithmetic.exact(a, b)),
            _ => Some(()),
        }
    }

    fn value(&mut self, var: Var, op: Op, args: &[Atom]) -> Range {
        match op {
            Op::Numeric(op) if let Some(test) = Test::of(op, args) => {
                self.tests.insert(var, test);
                match [test, test.opposite()].map(|test| self.given(test, []).is_some()) {
                    [true, false] => Range::exactly(1),
                    [false, true] => Range::exactly(0),
                    _ => Range::TRUTH,
                }
            }
            Op::Numeric(op) => {
                Range::after(op, self.range(args[0]), self.range(args[args.len() - 1]))
            }
            Op::Select => {
                let test = Test::Differs(args[0], Atom::FALSE);
                let yes = self.given(test, [args[1]]);
                let no = self.given(test.opposite(), [args[2]]);
                let ways = yes.into_iter().chain(no).flatten();
                ways.reduce(Range::hull).unwrap_or(Range::INT)
            }
            Op::Load(Access::Byte | Access::Word) | Op::Length => Range::new(0, u32::MAX.into()),
            Op::Call(callee) => self.call(callee, args),
            // The result may be a placeholder.
            Op::Catch(callee) | Op::Finally(callee) => {
                self.call(callee, args);
                Range::INT
            }
            _ => Range::INT,
        }
    }

    fn call(&mut self, callee: FuncId, args: &[Atom]) -> Range {
        self.calls.push((callee, self.ranges(args)));
        self.results.get(&callee).copied().unwrap_or(Range::INT)
    }

    fn exit(&mut self, exit: &mut Exit) {
        let returned = match exit {
            Exit::Return(value) => self.range(*value),
            Exit::TailCall(callee, args, _) => self.call(*callee, args),
            Exit::Jump(label, args) => {
                let args = self.ranges(args);
                let passed = self.passed.entry(*label).or_insert_with(|| args.clone());
                for (known, arg) in passed.iter_mut().zip(args) {
                    *known = known.hull(arg);
                }
                return;
            }
            Exit::Switch(subject, arms) => return self.switch(subject, arms),
            Exit::Unreachable => return,
            Exit::CallInto { .. } => unreachable!("checks are expanded before these are made"),
        };
        self.returned = Some(self.returned.map_or(returned, |all| all.hull(returned)));
    }

    fn switch(&mut self, subject: &mut Atom, arms: &mut Vec<Arm>) {
        let (last, mut taken) = (arms.len() - 1, Vec::new());
        for (position, arm) in arms.iter_mut().enumerate() {
            let test = match arm.case {
                Case::Int(number) if position < last => {
                    Some(Test::Equal(*subject, Atom::I64(number)))
                }
                _ => None,
            };
            self.scoped(|this| {
                if test.is_none_or(|test| this.assume(test).is_some()) {
                    taken.push(position);
                    this.block(&mut arm.body);
                }
            });
            if test.is_some_and(|test| self.assume(test.opposite()).is_none()) {
                break;
            }
        }
        if let (true, &[only]) = (self.removes && last > 0, &taken[..]) {
            *arms = vec![arms.swap_remove(only)];
            *subject = Atom::FALSE;
            self.has_removed = true;
        }
    }
}
