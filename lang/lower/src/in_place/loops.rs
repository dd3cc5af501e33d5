//! Tests once, and not at every turn, that a loop alone holds the array that it updates.
//!
//! The loop gets a twin for that case. The twin has no call that could copy the array, which is what
//! lets the machine keep the loop's values in registers.

use crate::context::Context;
use crate::mir::{Atom, Block, Case, Exit, Func, FuncId, Label, Node, Op, Repr, Step, Var};
use rustc_hash::{FxHashMap, FxHashSet};

/// A larger loop gains too little for being compiled twice.
const MAX_SIZE: usize = 400;

pub fn add_twin(cx: &mut Context<'_>, id: FuncId, func: &mut Func) {
    let body = &func.body;
    // A call that is not in tail position may yet become a loop, which the twin's would not.
    if !body.any(|node| node.op() == Some(Op::Own))
        || !body.any(|node| node.callee() == Some(id))
        || body.any(|node| node.op() == Some(Op::Call(id)))
        || body.size() > MAX_SIZE
    {
        return;
    }
    let (mut twin, mut positions) = (func.clone(), Vec::new());
    for (position, param) in func.params.iter().enumerate() {
        if func.frame.cell(Atom::Var(*param)).is_some()
            && cx.spend(func.frame.vars.len())
            && let Some(body) = assuming_unique(id, &twin.body, position, *param)
        {
            twin.body = body;
            positions.push(position);
        }
    }
    if positions.is_empty() {
        return;
    }
    let twin_id = cx.lifted();
    twin.body.edit_blocks(&mut |block| {
        if let Exit::TailCall(callee, ..) = &mut block.exit
            && *callee == id
        {
            *callee = twin_id;
        }
    });
    cx.define(twin_id, twin);
    enter_if_unique(func, &positions, twin_id);
}

fn enter_if_unique(func: &mut Func, positions: &[usize], twin: FuncId) {
    let args = crate::mir::atoms(&func.params);
    let mut steps = Vec::new();
    let mut add = |var, op, args| {
        steps.push(Step::Let {
            var,
            op,
            args,
            span: None,
        });
        Atom::Var(var)
    };
    let mut all_are_unique = Atom::TRUE;
    for &position in positions {
        let given = func.frame.var(Repr::Cell);
        let owned = std::mem::replace(&mut func.params[position], given);
        let owned = add(owned, Op::Own, vec![Atom::Var(given)]);
        let is_unique = add(func.frame.var(Repr::I32), Op::IsUnique, vec![owned]);
        let both = Op::Numeric(sno_ir::Op::I32And);
        all_are_unique = add(
            func.frame.var(Repr::I32),
            both,
            vec![all_are_unique, is_unique],
        );
    }
    let enter = Exit::TailCall(twin, args, None).into();
    let exit = Exit::branch(all_are_unique, enter, std::mem::take(&mut func.body));
    func.body = Block { steps, exit };
}

/// The body without its tests of this parameter, if it has some, and keeps the array to itself.
fn assuming_unique(id: FuncId, body: &Block, position: usize, param: Var) -> Option<Block> {
    let mut walk = Walk {
        id,
        position,
        names: FxHashSet::from_iter([Atom::Var(param)]),
        settled: FxHashSet::default(),
        jumps: FxHashMap::default(),
    };
    let mut body = body.clone();
    let holding = Holding {
        name: Atom::Var(param),
        has_escaped: false,
    };
    walk.block(&mut body, holding)?;
    (!walk.settled.is_empty()).then_some(body)
}

/// What is known of the array at one point.
#[derive(Clone, Copy)]
struct Holding {
    /// The latest of its names.
    name: Atom,
    /// Whether something else may hold it too.
    has_escaped: bool,
}

/// Its methods give nothing if the array could be shared at an update, or at the next turn.
struct Walk {
    id: FuncId,
    position: usize,
    /// Each `own` and each join renames the array. A use of an earlier name needs the old version.
    names: FxHashSet<Atom>,
    /// The tests that are now true.
    settled: FxHashSet<Atom>,
    jumps: FxHashMap<Label, Vec<(Holding, Vec<Atom>)>>,
}

fn only_position(name: Atom, args: &[Atom]) -> Option<usize> {
    let first = args.iter().position(|arg| *arg == name)?;
    (!args[first + 1..].contains(&name)).then_some(first)
}

impl Walk {
    fn refuse_old_names(&self, node: Node<'_>, holding: Holding) -> Option<()> {
        let is_old = |atom: &Atom| *atom != holding.name && self.names.contains(atom);
        (!node.operands().iter().any(is_old)).then_some(())
    }

    fn block(&mut self, block: &mut Block, mut holding: Holding) -> Option<()> {
        sno_budget::checkpoint();
        for step in &mut block.steps {
            self.refuse_old_names(Node::Step(step), holding)?;
            holding = self.step(step, holding)?;
        }
        self.refuse_old_names(Node::Exit(&block.exit), holding)?;
        match &mut block.exit {
            Exit::Switch(subject, arms) => {
                for arm in arms {
                    if self.settled.contains(subject) && arm.case == Case::Int(0) {
                        arm.body = Block::default();
                    }
                    self.block(&mut arm.body, holding)?;
                }
            }
            Exit::Jump(label, args) => {
                let jumps = self.jumps.entry(*label).or_default();
                jumps.push((holding, args.clone()));
            }
            Exit::TailCall(callee, args, _) if *callee == self.id => {
                let is_passed_on = only_position(holding.name, args) == Some(self.position);
                if holding.has_escaped || !is_passed_on {
                    return None;
                }
            }
            _ => {}
        }
        Some(())
    }

    fn step(&mut self, step: &mut Step, mut holding: Holding) -> Option<Holding> {
        match step {
            Step::Let { args, .. } if holding.has_escaped || !args.contains(&holding.name) => {}
            Step::Let { var, op, args, .. } => match op {
                Op::Own => {
                    holding.name = Atom::Var(*var);
                    self.names.insert(holding.name);
                }
                Op::IsUnique => {
                    self.settled.insert(Atom::Var(*var));
                    (*op, *args) = (Op::Numeric(sno_ir::Op::I32Eqz), vec![Atom::FALSE]);
                }
                Op::Length | Op::Load(_) | Op::LoadShared | Op::Store(_) => {
                    holding.has_escaped = only_position(holding.name, args) != Some(0);
                }
                _ => holding.has_escaped = true,
            },
            Step::Join {
                label,
                params,
                body,
            } => {
                self.block(body, holding)?;
                let jumps = self.jumps.remove(label)?;
                return self.after_join(&jumps, params);
            }
            Step::Count(_) => return None,
        }
        Some(holding)
    }

    /// Either every jump passes the array, in one place, or none does and none has renamed it.
    fn after_join(&mut self, jumps: &[(Holding, Vec<Atom>)], params: &[Var]) -> Option<Holding> {
        let (first, first_args) = jumps.first()?;
        let place = only_position(first.name, first_args);
        let agrees = |(holding, args): &(Holding, Vec<Atom>)| match place {
            Some(_) => only_position(holding.name, args) == place,
            None => holding.name == first.name && !args.contains(&first.name),
        };
        if !jumps.iter().all(agrees) {
            return None;
        }
        let name = place.map_or(first.name, |place| Atom::Var(params[place]));
        self.names.insert(name);
        let has_escaped = jumps.iter().any(|(holding, _)| holding.has_escaped);
        Some(Holding { name, has_escaped })
    }
}
