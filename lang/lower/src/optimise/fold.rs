//! One forward pass that uses what is known: constants, the contents of cells just made, the arm
//! that a switch is in, and the bodies of small callees.

use super::Optimiser;
use super::calls::Summary;
use super::simplify::Origins;
use crate::context::{Context, Key};
use crate::layout::Static;
use crate::mir::{
    self, Arm, Atom, Block, Case, Exit, Frame, Func, FuncId, Label, Op, ShapeId, Step, Var,
};
use crate::target::Goal;
use rustc_hash::FxHashMap;
use sno_syntax::Span;
use std::ops::ControlFlow::{self, Break, Continue};

/// Says whether anything changed. Inlining draws on `allowance`.
pub fn fold(
    optimiser: &mut Optimiser,
    cx: &mut Context<'_>,
    func: &mut Func,
    allowance: &mut usize,
) -> bool {
    let mut jumps = vec![0; func.frame.labels as usize];
    func.body.count_jumps(&mut jumps);
    let mut folder = Folder {
        optimiser,
        cx,
        frame: &mut func.frame,
        allowance,
        jumps,
        values: FxHashMap::default(),
        made: FxHashMap::default(),
        cases: FxHashMap::default(),
        computed: FxHashMap::default(),
        origins: Origins::default(),
        learned: Vec::new(),
        dissolved: FxHashMap::default(),
        changed: false,
    };
    func.body = folder.block(std::mem::take(&mut func.body));
    folder.changed
}

/// What is left of a block.
struct Rest {
    steps: std::vec::IntoIter<Step>,
    exit: Exit,
}

impl From<Block> for Rest {
    fn from(block: Block) -> Rest {
        Rest {
            steps: block.steps.into_iter(),
            exit: block.exit,
        }
    }
}

/// What takes the place of a jump to a join that is no longer there.
enum Dissolved {
    /// The join had one jump.
    Moved(Vec<Var>, Rest),
    /// The join was followed by nothing but this exit.
    Copied(Vec<Var>, Exit),
}

/// An operation whose operands settle its result, with its first and last operand.
type Computation = (Op, Atom, Atom);

fn computation(op: Op, args: &[Atom]) -> Option<Computation> {
    matches!(
        op,
        Op::Numeric(_) | Op::Field(..) | Op::Tag | Op::Length | Op::Check(..)
    )
    .then(|| (op, args[0], args[args.len() - 1]))
}

/// A fact that holds only until the end of the current block.
enum Learned {
    Case(Var),
    Computed(Computation),
}

struct Folder<'f, 'a> {
    optimiser: &'f mut Optimiser,
    cx: &'f mut Context<'a>,
    frame: &'f mut Frame,
    allowance: &'f mut usize,
    /// At least as many as each label really has.
    jumps: Vec<u32>,
    values: FxHashMap<Var, Atom>,
    made: FxHashMap<Var, (ShapeId, Vec<Atom>)>,
    cases: FxHashMap<Var, Case>,
    computed: FxHashMap<Computation, Atom>,
    origins: Origins,
    learned: Vec<Learned>,
    dissolved: FxHashMap<Label, Dissolved>,
    changed: bool,
}

impl Folder<'_, '_> {
    fn block(&mut self, block: Block) -> Block {
        sno_budget::checkpoint();
        let known_before = self.learned.len();
        let (mut rest, mut out) = (Rest::from(block), Vec::new());
        let exit = loop {
            rest = match rest.steps.next() {
                Some(Step::Let {
                    var,
                    op,
                    args,
                    span,
                }) => self.binding(var, op, args, span, rest, &mut out),
                Some(Step::Join {
                    label,
                    params,
                    body,
                }) => self.join(label, params, body, rest, &mut out),
                Some(Step::Count(_)) => unreachable!("counts are added after optimising"),
                None => match self.exit(rest.exit, &mut out) {
                    Continue(rest) => rest,
                    Break(exit) => break exit,
                },
            };
        };
        self.forget(known_before);
        Block { steps: out, exit }
    }

    fn forget(&mut self, keep: usize) {
        for fact in self.learned.drain(keep..) {
            match fact {
                Learned::Case(var) => drop(self.cases.remove(&var)),
                Learned::Computed(computation) => drop(self.computed.remove(&computation)),
            }
        }
    }

    fn resolve(&self, atoms: &mut [Atom]) {
        sno_budget::checkpoint();
        for atom in atoms {
            if let Some(value) = atom.var().and_then(|var| self.values.get(&var)) {
                *atom = *value;
            }
        }
    }

    fn contents(&self, atom: Atom) -> Option<(ShapeId, &[Atom])> {
        match atom {
            Atom::Var(var) => self
                .made
                .get(&var)
                .map(|(shape, fields)| (*shape, &fields[..])),
            Atom::Static(id) => match self.cx.statics.get(id) {
                Static::Cell(shape, fields) => Some((*shape, fields)),
                _ => None,
            },
            _ => None,
        }
    }

    fn case(&self, atom: Atom) -> Option<Case> {
        let made = || self.contents(atom).map(|(shape, _)| Case::Shape(shape));
        atom.integer()
            .map(Case::Int)
            .or_else(made)
            .or_else(|| self.cases.get(&atom.var()?).copied())
    }

    fn known_result(&mut self, op: Op, args: &[Atom]) -> Option<Atom> {
        match op {
            Op::Numeric(op) => mir::evaluate(op, args),
            Op::Select => args[0]
                .integer()
                .map(|condition| if condition != 0 { args[1] } else { args[2] }),
            Op::New(shape) => self.cx.constant_cell(shape, args),
            Op::Field(shape, position) => match self.contents(args[0]) {
                // Another shape means that this path is never taken.
                Some((made, fields)) if made == shape => Some(fields[position as usize]),
                _ => None,
            },
            _ => None,
        }
    }

    fn binding(
        &mut self,
        var: Var,
        mut op: Op,
        mut args: Vec<Atom>,
        span: Option<Span>,
        rest: Rest,
        out: &mut Vec<Step>,
    ) -> Rest {
        self.resolve(&mut args);
        if self.cx.target.goal == Goal::Fast {
            if let Some(simpler) = self.origins.simplify(op, &args, self.frame, out) {
                (op, args) = simpler;
                self.changed = true;
            }
            self.origins.record(var, op, &args);
        }
        let computation = computation(op, &args);
        let earlier = computation.and_then(|computation| self.computed.get(&computation).copied());
        if let Some(value) = earlier.or_else(|| self.known_result(op, &args)) {
            self.values.insert(var, value);
            self.changed = true;
            return rest;
        }
        if let Some(computation) = computation {
            self.computed.insert(computation, Atom::Var(var));
            self.learned.push(Learned::Computed(computation));
        }
        match &mut op {
            Op::New(shape) => drop(self.made.insert(var, (*shape, args.clone()))),

            // A `try` is never inlined into. Knowing its closure keeps the others out of its reach.
            Op::Catch(callee) => {
                if let Key::Apply(_, count) = *self.cx.keys.get(*callee)
                    && let Some((shape, _)) = self.contents(args[0])
                {
                    *callee = self.cx.function(Key::ApplyShape(shape, count));
                    self.changed = true;
                }
            }

            // A path that ends in a failure runs once at most.
            Op::Call(callee)
                if !matches!(rest.exit, Exit::Unreachable) && self.may_inline(*callee, out) =>
            {
                if let Some(mut body) = self.call(callee, &mut args, span) {
                    let label = self.frame.label();
                    let result = self.frame.vars[var.index()];
                    body.edit_blocks(&mut |block| {
                        block.untail(|| self.frame.var(result));
                        if let Exit::Return(value) = block.exit {
                            block.exit = Exit::Jump(label, vec![value]);
                        }
                    });
                    self.count_jumps(&body);
                    return self.join(label, vec![var], body, rest, out);
                }
            }
            _ => {}
        }
        out.push(Step::Let {
            var,
            op,
            args,
            span,
        });
        rest
    }

    /// Code that seldom runs should be short.
    fn may_inline(&mut self, callee: FuncId, before: &[Step]) -> bool {
        if !mir::is_rare(before) {
            return true;
        }
        let summary = self.optimiser.summary(self.cx, callee);
        summary.is_some_and(|summary| summary.is_trivial())
    }

    fn count_jumps(&mut self, inlined: &Block) {
        self.jumps.resize(self.frame.labels as usize, 0);
        inlined.count_jumps(&mut self.jumps);
    }

    /// Makes a call as direct as its arguments allow, and gives the callee's body if it is to be inlined.
    fn call(
        &mut self,
        callee: &mut FuncId,
        args: &mut Vec<Atom>,
        span: Option<Span>,
    ) -> Option<Block> {
        if let Key::Apply(_, count) = *self.cx.keys.get(*callee) {
            let shape = self.contents(args[0])?.0;
            *callee = self.cx.function(Key::ApplyShape(shape, count));
            self.changed = true;
        }
        loop {
            let summary = self.optimiser.summary(self.cx, *callee);
            if let Some(summary) = summary
                && let Some(cost) = summary
                    .inline_cost(self.spares_cell(&summary, args))
                    .filter(|cost| *cost < *self.allowance && self.cx.spend(*cost))
            {
                *self.allowance -= cost.max(1);
                self.changed = true;
                let (params, mut body) = self.frame.adopt(&summary.func);
                self.cx.note_inlining(&mut body, span);
                self.values
                    .extend(params.into_iter().zip(args.iter().copied()));
                return Some(body);
            }
            *callee = self.specialise(*callee, args)?;
            self.changed = true;
        }
    }

    /// Whether inlining would meet a record that was just made, or one that the callee makes anew.
    fn spares_cell(&self, callee: &Summary, args: &[Atom]) -> bool {
        let func = &callee.func;
        let is_rebuilt = |position: usize| {
            let record = [Atom::Var(func.params[position])];
            func.body.any(|read| match read.op() {
                Some(Op::Field(shape, _)) if read.operands() == record => {
                    func.body.any(|made| made.op() == Some(Op::New(shape)))
                }
                _ => false,
            })
        };
        self.cx.target.goal == Goal::Fast
            && callee.inline_cost(true) != callee.inline_cost(false)
            && (0..args.len()).any(|position| {
                callee.reads_record(position)
                    && (self.contents(args[position]).is_some() || is_rebuilt(position))
            })
    }

    /// Replaces known closures and records among the arguments by their fields, and gives the function that takes them so.
    fn specialise(&mut self, callee: FuncId, args: &mut Vec<Atom>) -> Option<FuncId> {
        let (mut cells, mut spread) = (Vec::new(), Vec::new());
        for (position, arg) in args.iter().enumerate() {
            match self
                .contents(*arg)
                .map(|(shape, fields)| (shape, fields.to_vec()))
            {
                Some((shape, fields))
                    if self
                        .optimiser
                        .is_worth_specialising(self.cx, callee, position, shape) =>
                {
                    cells.push((position as u32, shape));
                    spread.extend(fields);
                }
                _ => spread.push(*arg),
            }
        }
        if cells.is_empty() || !self.cx.spend(spread.len()) {
            return None;
        }
        *args = spread;
        Some(self.cx.function(Key::Specialised(callee, cells)))
    }

    fn join(
        &mut self,
        label: Label,
        params: Vec<Var>,
        body: Block,
        rest: Rest,
        out: &mut Vec<Step>,
    ) -> Rest {
        let is_copyable = rest.steps.len() == 0
            && match &rest.exit {
                Exit::Return(_) | Exit::Unreachable => true,
                Exit::Jump(outer, _) => {
                    !matches!(self.dissolved.get(outer), Some(Dissolved::Moved(..)))
                }
                // A join takes over its cells, while a call can borrow them.
                Exit::TailCall(..) => {
                    let is_cell = |param: &Var| self.frame.cell(Atom::Var(*param)).is_some();
                    self.cx.target.goal == Goal::Fast && params.iter().any(is_cell)
                }
                _ => false,
            };
        let dissolved = match self.jumps[label.index()] {
            0 | 1 => Dissolved::Moved(params, rest),
            _ if is_copyable => Dissolved::Copied(params, rest.exit),
            _ => {
                out.push(Step::Join {
                    label,
                    params,
                    body: self.block(body),
                });
                return rest;
            }
        };
        self.dissolved.insert(label, dissolved);
        self.changed = true;
        body.into()
    }

    fn exit(&mut self, mut exit: Exit, out: &mut Vec<Step>) -> ControlFlow<Exit, Rest> {
        self.resolve(exit.operands_mut());
        match exit {
            Exit::Return(value) => Break(mir::return_from(out, value)),
            Exit::Jump(label, args) => self.jump(label, args),
            Exit::Switch(subject, arms) => self.switch(subject, arms),
            Exit::TailCall(callee, ..) if !self.may_inline(callee, out) => Break(exit),
            Exit::TailCall(mut callee, mut args, span) => {
                match self.call(&mut callee, &mut args, span) {
                    Some(body) => {
                        self.count_jumps(&body);
                        Continue(body.into())
                    }
                    None => Break(Exit::TailCall(callee, args, span)),
                }
            }
            exit => Break(exit),
        }
    }

    fn jump(&mut self, label: Label, args: Vec<Atom>) -> ControlFlow<Exit, Rest> {
        if let Some(Dissolved::Copied(params, exit)) = self.dissolved.get(&label) {
            let mut exit = exit.clone();
            for operand in exit.operands_mut() {
                *operand = params
                    .iter()
                    .position(|param| *operand == Atom::Var(*param))
                    .map_or(*operand, |param| args[param]);
            }
            return Continue(Block::from(exit).into());
        }
        match self.dissolved.remove(&label) {
            Some(Dissolved::Moved(params, rest)) => {
                self.values.extend(params.into_iter().zip(args));
                Continue(rest)
            }
            _ => Break(Exit::Jump(label, args)),
        }
    }

    fn switch(&mut self, subject: Atom, mut arms: Vec<Arm>) -> ControlFlow<Exit, Rest> {
        if let Some(case) = self.case(subject) {
            let taken = arms
                .iter()
                .position(|arm| arm.case == case)
                .unwrap_or(arms.len() - 1);
            self.changed = true;
            return Continue(arms.swap_remove(taken).body.into());
        }
        for arm in &mut arms {
            let known_before = self.learned.len();
            if let Some(var) = subject.var().filter(|_| arm.case != Case::Other) {
                self.cases.insert(var, arm.case);
                self.learned.push(Learned::Case(var));
            }
            arm.body = self.block(std::mem::take(&mut arm.body));
            self.forget(known_before);
        }
        let is_dead =
            |arm: &Arm| arm.body.steps.is_empty() && matches!(arm.body.exit, Exit::Unreachable);
        if arms.iter().all(is_dead) {
            self.changed = true;
            return Break(Exit::Unreachable);
        }
        Break(Exit::Switch(subject, arms))
    }
}
