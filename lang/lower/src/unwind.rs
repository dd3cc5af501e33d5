//! Failures that a `try` catches, without help from the engine.
//!
//! Each function that a `try` reaches, and that can fail, gets a guarded copy. There a failure sets
//! a flag and returns a placeholder, and each call that can fail is followed by a test of the flag.
//! These are ordinary returns, so `counting` releases what is live and `tasks` carries them across
//! a suspension. A tail call needs no test. Code that runs outside every `try` stays as it was.

use crate::context::{Context, Key};
use crate::cycles::placeholder;
use crate::layout::Static;
use crate::mir::{Atom, Block, Exit, Frame, Func, FuncId, Functions, Node, Op, Repr, Step};
use crate::target::Goal;
use crate::{overflow, tail};
use rustc_hash::{FxHashMap, FxHashSet};
use sno_ir::Op::{I32WrapI64, I64And, I64ExtendI32U, I64ShrU};
use sno_ir::{Access, HostCall};
use sno_std::host::Failure;
use sno_std::table::LibraryFn;
use std::sync::Arc;

/// So many tests in a block hold the rest of it in an arm, which lets a cell be reused across them.
/// Any before those are joins, which keep a long block flat.
const MAX_NESTED_TESTS: usize = 16;

/// The function that keeps a failure for the `try`.
pub fn note_caught(cx: &mut Context<'_>) -> FuncId {
    let def = cx.library_def(LibraryFn::NoteCaught);
    let ty = cx.default_type(def);
    cx.function(Key::Instance(def, ty))
}

/// The base and offset of the word that is true while a failure is on its way to a `try`.
pub fn flag(cx: &mut Context<'_>) -> [Atom; 2] {
    let slot = Static::Slot(note_caught(cx), Repr::Unit);
    [Atom::Static(cx.statics.intern(slot)), Atom::I64(0)]
}

/// Rewrites the program, and keeps only what `roots` then reach.
pub fn transform(cx: &mut Context<'_>, functions: &mut Functions, roots: Vec<FuncId>) {
    let is_system_fail = |id: &FuncId| match cx.keys.get(*id) {
        Key::Instance(def, _) => cx.program.library_def("system_fail") == Some(*def),
        _ => false,
    };
    let mut unwinder = Unwinder {
        system_fail: functions.keys().copied().find(is_system_fail),
        note: note_caught(cx),
        flag: flag(cx),
        cx,
        failing: FxHashSet::default(),
        guarded: FxHashMap::default(),
        originals: FxHashMap::default(),
    };
    unwinder.find_failing(functions);
    let plain = std::mem::take(functions);
    let mut pending = roots;
    while let Some(id) = pending.pop() {
        if functions.contains_key(&id) {
            continue;
        }
        let func = match unwinder.originals.get(&id).copied() {
            Some(original) => unwinder.guarded_copy(original, &plain[&original]),
            None => unwinder.plain_copy(&plain[&id]),
        };
        func.body.walk(&mut |node| pending.extend(named(node)));
        functions.insert(id, Arc::new(func));
    }
}

/// The function that a node needs, whether it calls it itself or not.
fn named(node: Node<'_>) -> Option<FuncId> {
    match node.op() {
        Some(Op::Suspend(apply) | Op::StartTask(apply)) => Some(apply),
        Some(Op::Check(_, handler)) => handler,
        _ => node.callee(),
    }
}

/// A bit for each kind of failure that a `try` catches.
fn catchable_kinds() -> i64 {
    const { assert!(Failure::ALL.len() < 64) };
    let kinds = Failure::ALL.iter().filter(|kind| kind.can_be_caught());
    kinds.map(|kind| 1 << *kind as u32).sum()
}

struct Unwinder<'u, 'a> {
    cx: &'u mut Context<'a>,
    /// What ends the run where there is no engine.
    system_fail: Option<FuncId>,
    note: FuncId,
    flag: [Atom; 2],
    /// The functions that can end in a failure which a `try` would catch.
    failing: FxHashSet<FuncId>,
    /// Each function's guarded copy, and the reverse.
    guarded: FxHashMap<FuncId, FuncId>,
    originals: FxHashMap<FuncId, FuncId>,
}

/// Steps that are being written, in a function's frame.
struct Writer<'w> {
    frame: &'w mut Frame,
    steps: Vec<Step>,
}

impl Writer<'_> {
    fn step(&mut self, repr: Repr, op: Op, args: &[Atom]) -> Atom {
        let var = self.frame.var(repr);
        self.steps.push(Step::Let {
            var,
            op,
            args: args.to_vec(),
            span: None,
        });
        Atom::Var(var)
    }

    fn take(&mut self) -> Vec<Step> {
        std::mem::take(&mut self.steps)
    }
}

/// A way out of a function: when the condition that `test` computes holds, `leave` runs.
struct Escape {
    test: Vec<Step>,
    condition: Atom,
    leave: Block,
}

impl Unwinder<'_, '_> {
    /// The kind, the site and the message, if the node ends the run in a way that may be caught.
    fn failure(&self, node: Node<'_>) -> Option<[Atom; 3]> {
        let fails = match node.op()? {
            Op::Host(call) => call == HostCall::Fail,
            Op::Call(callee) => Some(callee) == self.system_fail,
            _ => false,
        };
        if !fails {
            return None;
        }
        let operands: [Atom; 3] = node.operands().try_into().ok()?;
        match operands[0].integer() {
            Some(kind) if catchable_kinds() >> kind & 1 == 0 => None,
            _ => Some(operands),
        }
    }

    fn find_failing(&mut self, functions: &Functions) {
        let mut callers: FxHashMap<FuncId, Vec<FuncId>> = FxHashMap::default();
        let mut pending = Vec::new();
        for (id, func) in functions {
            func.body.walk(&mut |node| {
                if self.failure(node).is_some() {
                    pending.push(*id);
                }
                let callee = match node.op() {
                    Some(Op::Catch(_)) => None,
                    Some(Op::Check(_, handler)) => handler,
                    _ => node.callee(),
                };
                if let Some(callee) = callee {
                    callers.entry(callee).or_default().push(*id);
                }
            });
        }
        while let Some(id) = pending.pop() {
            if Some(id) != self.system_fail && self.failing.insert(id) {
                pending.extend(callers.remove(&id).unwrap_or_default());
            }
        }
    }

    /// What to call in place of a function under a `try`.
    fn under_try(&mut self, id: FuncId) -> FuncId {
        if !self.failing.contains(&id) {
            return id;
        }
        let copy = *self.guarded.entry(id).or_insert_with(|| self.cx.lifted());
        self.originals.insert(copy, id);
        copy
    }

    fn plain_copy(&mut self, func: &Func) -> Func {
        let mut func = func.clone();
        func.body.edit_blocks(&mut |block| {
            for step in &mut block.steps {
                let Step::Let { op, .. } = step else { continue };
                match *op {
                    Op::Catch(callee) => *op = Op::Call(self.under_try(callee)),
                    Op::Finally(callee) => *op = Op::Call(callee),
                    _ => {}
                }
            }
        });
        func
    }

    fn guarded_copy(&mut self, id: FuncId, func: &Func) -> Func {
        let mut func = func.clone();
        if self.cx.target.goal == Goal::Quick {
            overflow::expand(&mut func, &overflow::Operands::default(), Goal::Quick);
        }
        self.cx.spend(func.frame.vars.len());
        let result = placeholder(self.cx, func.result);
        let Func { body, frame, .. } = &mut func;
        let mut writer = Writer {
            frame,
            steps: Vec::new(),
        };
        body.edit_blocks(&mut |block| self.guard_block(id, block, result, &mut writer));
        func
    }

    /// Works from the last step to the first.
    fn guard_block(&mut self, id: FuncId, block: &mut Block, result: Atom, out: &mut Writer<'_>) {
        // `x : f xs` must become a loop. The placeholder ends its list, which the caller releases.
        let fills_cell = tail::call_under_constructor(id, block).map(|(call, _)| call);
        if let Exit::TailCall(callee, ..) = &mut block.exit {
            *callee = self.under_try(*callee);
        }
        let (mut reversed, mut nested) = (Vec::new(), 0);
        let steps = std::mem::take(&mut block.steps);
        for (position, mut step) in steps.into_iter().enumerate().rev() {
            let mut escape = None;
            let mut call = None;
            if let Some(failure) = self.failure(Node::Step(&step)) {
                escape = Some(self.start_unwinding(failure, result, out));
                reversed.push(step);
            } else {
                if self.redirect(&mut step) && fills_cell != Some(position) {
                    escape = Some(self.go_on_unwinding(result, out));
                }
                call = Some(step);
            }
            match escape {
                None => {}
                Some(escape) if escape.condition == Atom::TRUE => {
                    reversed = escape.leave.steps.into_iter().rev().collect();
                    block.exit = escape.leave.exit;
                }
                Some(escape) => {
                    if nested < MAX_NESTED_TESTS {
                        nested += 1;
                        let rest = Block {
                            steps: reversed.drain(..).rev().collect(),
                            exit: std::mem::take(&mut block.exit),
                        };
                        block.exit = Exit::branch(escape.condition, escape.leave, rest);
                    } else {
                        let label = out.frame.label();
                        let go_on = Exit::Jump(label, Vec::new()).into();
                        reversed.push(Step::Join {
                            label,
                            params: Vec::new(),
                            body: Exit::branch(escape.condition, escape.leave, go_on).into(),
                        });
                    }
                    reversed.extend(escape.test.into_iter().rev());
                }
            }
            reversed.extend(call);
        }
        reversed.reverse();
        block.steps = reversed;
    }

    /// Makes a step call the guarded copy, and says whether a test of the flag must follow.
    fn redirect(&mut self, step: &mut Step) -> bool {
        let Step::Let { op, .. } = step else {
            return false;
        };
        let (Op::Call(callee) | Op::Catch(callee) | Op::Finally(callee)) = *op else {
            return false;
        };
        let needs_test = *op == Op::Call(callee) && self.failing.contains(&callee);
        *op = Op::Call(self.under_try(callee));
        needs_test
    }

    fn start_unwinding(&self, failure: [Atom; 3], result: Atom, out: &mut Writer<'_>) -> Escape {
        let [kind, mut site, message] = failure;
        let mut condition = Atom::TRUE;
        if kind.integer().is_none() {
            let kinds = Atom::I64(catchable_kinds());
            let shifted = out.step(Repr::I64, Op::Numeric(I64ShrU), &[kinds, kind]);
            let bit = out.step(Repr::I64, Op::Numeric(I64And), &[shifted, Atom::I64(1)]);
            condition = out.step(Repr::I32, Op::Numeric(I32WrapI64), &[bit]);
        }
        let test = out.take();
        // A system's site is a static text, so its address is enough.
        if out.frame.repr(site) == Repr::Cell {
            site = out.step(Repr::I64, Op::Numeric(I64ExtendI32U), &[site]);
        }
        let [base, offset] = self.flag;
        out.step(Repr::Unit, Op::Call(self.note), &[kind, site, message]);
        let set_flag = [base, offset, Atom::TRUE];
        out.step(Repr::Unit, Op::Store(Access::I32), &set_flag);
        let leave = Block {
            steps: out.take(),
            exit: Exit::Return(result),
        };
        Escape {
            test,
            condition,
            leave,
        }
    }

    fn go_on_unwinding(&self, result: Atom, out: &mut Writer<'_>) -> Escape {
        let condition = out.step(Repr::I32, Op::Load(Access::I32), &self.flag);
        let test = out.take();
        out.step(Repr::Unit, Op::Rare, &[]);
        let leave = Block {
            steps: out.take(),
            exit: Exit::Return(result),
        };
        Escape {
            test,
            condition,
            leave,
        }
    }
}
