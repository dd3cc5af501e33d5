//! Tasks, without help from the engine.
//!
//! A function that can reach `suspend` takes one more parameter, a continuation, and gives its
//! result to that. What follows a call of such a function becomes a continuation in turn, so a
//! suspended task is a chain of cells. All other functions stay as they are.

use crate::context::Context;
use crate::layout::Kind;
use crate::mir::{
    self, Atom, Block, Exit, Frame, Func, FuncId, Functions, Label, Node, Op, Repr, ShapeId, Step,
    Var,
};
use crate::mono::Type;
use crate::reach;
use rustc_hash::{FxHashMap, FxHashSet};
use sno_syntax::Span;
use std::collections::BTreeSet;
use std::sync::Arc;

pub fn has_task_ops(func: &Func) -> bool {
    func.body.any(|node| {
        matches!(
            node.op(),
            Some(Op::Suspend(_) | Op::StartTask(_) | Op::ResumeTask | Op::NeedsScheduler)
        )
    })
}

/// Rewrites the program and its `entry`.
pub fn transform(cx: &mut Context<'_>, functions: &mut Functions, entry: &mut FuncId) {
    let suspending = suspending(functions);
    let is_affected =
        |(id, func): &(&FuncId, &Arc<Func>)| suspending.contains(*id) || has_task_ops(func);
    let affected: Vec<FuncId> = functions
        .iter()
        .filter(is_affected)
        .map(|(id, _)| *id)
        .collect();
    let mut tasks = Tasks {
        cx,
        functions,
        suspending,
        families: Vec::new(),
        finished: None,
    };
    for id in &affected {
        tasks.rewrite(*id);
    }
    if tasks.suspending.contains(entry) {
        let body = Exit::TailCall(*entry, vec![tasks.finished()], None).into();
        let run = Func::generated("run", Vec::new(), Repr::Unit, Frame::default(), body);
        *entry = tasks.add(run);
    }
    for Family {
        repr, resume, arms, ..
    } in tasks.families
    {
        let arms: Vec<_> = arms.iter().map(|(shape, arm)| (*shape, arm)).collect();
        functions.insert(
            resume,
            Arc::new(reach::dispatch(
                "resume",
                &[Repr::Cell, repr],
                Repr::Unit,
                &arms,
            )),
        );
    }
}

fn suspending(functions: &Functions) -> FxHashSet<FuncId> {
    let mut callers: FxHashMap<FuncId, Vec<FuncId>> = FxHashMap::default();
    let mut pending = Vec::new();
    for (id, func) in functions {
        func.body.walk(&mut |node| match node.callee() {
            Some(callee) => callers.entry(callee).or_default().push(*id),
            None => pending.extend(matches!(node.op(), Some(Op::Suspend(_))).then_some(*id)),
        });
    }
    let mut found = FxHashSet::default();
    while let Some(id) = pending.pop() {
        if found.insert(id) {
            pending.extend(callers.remove(&id).unwrap_or_default());
        }
    }
    found
}

/// The continuations that wait for one kind of value, and the function that resumes any of them.
struct Family {
    repr: Repr,
    resume: FuncId,
    shapes: Vec<ShapeId>,
    arms: Vec<(ShapeId, Func)>,
}

struct Tasks<'t, 'a> {
    cx: &'t mut Context<'a>,
    functions: &'t mut Functions,
    suspending: FxHashSet<FuncId>,
    families: Vec<Family>,
    finished: Option<Atom>,
}

/// One function being cut into pieces.
struct Pieces {
    name: Arc<str>,
    span: Option<Span>,
    frame: Frame,
    result: Repr,
    continuation: Var,
    /// Joins whose rest is now a function, with the variables that it takes before the join's own.
    lifted: FxHashMap<Label, (FuncId, Vec<Var>)>,
}

impl Tasks<'_, '_> {
    fn add(&mut self, func: Func) -> FuncId {
        let id = self.cx.lifted();
        self.functions.insert(id, Arc::new(func));
        id
    }

    fn family(&mut self, repr: Repr) -> &mut Family {
        let position = self
            .families
            .iter()
            .position(|family| family.repr == repr)
            .unwrap_or_else(|| {
                self.families.push(Family {
                    repr,
                    resume: self.cx.lifted(),
                    shapes: Vec::new(),
                    arms: Vec::new(),
                });
                self.families.len() - 1
            });
        &mut self.families[position]
    }

    /// The shape of a continuation that holds `fields`, and calls `target` with them and the value.
    fn continuation(&mut self, target: FuncId, fields: Vec<Repr>, awaited: Repr) -> ShapeId {
        let ty = self.cx.types.intern(Type::Continuation(awaited));
        let shape = self.cx.shape(
            Kind::Closure {
                ty,
                target,
                missing: 1,
            },
            fields.clone(),
        );
        let mut frame = Frame::default();
        let params = vec![frame.var(Repr::Cell), frame.var(awaited)];
        let held: Vec<Var> = fields.into_iter().map(|repr| frame.var(repr)).collect();
        let read = |(position, var): (u32, &Var)| Step::Let {
            var: *var,
            op: Op::Field(shape, position),
            args: mir::atoms(&params[..1]),
            span: None,
        };
        let steps = (0..).zip(&held).map(read).collect();
        let body = Block {
            steps,
            exit: Exit::TailCall(target, mir::atoms(&[&held, &params[1..]].concat()), None),
        };
        let family = self.family(awaited);
        let arm = Func::generated("resume", params, Repr::Unit, frame, body);
        family.arms.push((shape, arm));
        let mut shapes = std::mem::take(&mut family.shapes);
        reach::number_closure(self.cx, shape, &mut shapes);
        self.family(awaited).shapes = shapes;
        shape
    }

    /// The continuation at the end of a task, which does nothing.
    fn finished(&mut self) -> Atom {
        if let Some(finished) = self.finished {
            return finished;
        }
        let mut frame = Frame::default();
        let params = vec![frame.var(Repr::Unit)];
        let body = Exit::Return(Atom::Unit).into();
        let end = self.add(Func::generated("end", params, Repr::Unit, frame, body));
        let shape = self.continuation(end, Vec::new(), Repr::Unit);
        *self
            .finished
            .insert(self.cx.constant_cell(shape, &[]).expect("it has no fields"))
    }

    /// The arguments for a call of `apply` that nothing waits for.
    fn detached(&mut self, apply: FuncId, mut args: Vec<Atom>) -> Vec<Atom> {
        if self.suspending.contains(&apply) {
            args.push(self.finished());
        }
        args
    }

    fn rewrite(&mut self, id: FuncId) {
        let mut func = Func::clone(&self.functions[&id]);
        if self.suspending.contains(&id) {
            let continuation = func.frame.var(Repr::Cell);
            let (name, frame) = (func.name.clone(), std::mem::take(&mut func.frame));
            let mut pieces = Pieces {
                name,
                span: func.span,
                frame,
                result: func.result,
                continuation,
                lifted: FxHashMap::default(),
            };
            func.body = self.cut(&mut pieces, func.body);
            func.params.push(continuation);
            func.result = Repr::Unit;
            func.frame = pieces.frame;
        }
        self.call_scheduler(&mut func);
        self.functions.insert(id, Arc::new(func));
    }

    /// Starting and resuming are ordinary calls, which return when the task next suspends.
    fn call_scheduler(&mut self, func: &mut Func) {
        func.body.edit_blocks(&mut |block| {
            for step in &mut block.steps {
                let Step::Let { op, args, .. } = step else {
                    continue;
                };
                match *op {
                    Op::StartTask(apply) => {
                        (*op, *args) = (
                            Op::Call(apply),
                            self.detached(apply, vec![args[0], Atom::Unit]),
                        )
                    }
                    Op::ResumeTask => *op = Op::Call(self.family(func.frame.repr(args[1])).resume),
                    _ => {}
                }
            }
        });
    }

    fn suspends(&self, node: Node<'_>) -> bool {
        matches!(node.op(), Some(Op::Suspend(_)))
            || node
                .callee()
                .is_some_and(|callee| self.suspending.contains(&callee))
    }

    /// Cuts a block at each step that can suspend, from the last to the first.
    fn cut(&mut self, pieces: &mut Pieces, Block { steps, exit }: Block) -> Block {
        let Block {
            steps: mut reversed,
            mut exit,
        } = self.leave(pieces, exit);
        for step in steps.into_iter().rev() {
            let mut take_rest = || Block {
                steps: reversed.drain(..).rev().collect(),
                exit: std::mem::take(&mut exit),
            };
            match step {
                Step::Join {
                    label,
                    params,
                    body,
                } if self.cx.spend(body.size()) && body.any(|node| self.suspends(node)) => {
                    let lifted = self.lift(pieces, take_rest(), &params);
                    pieces.lifted.insert(label, lifted);
                    Block {
                        steps: reversed,
                        exit,
                    } = self.cut(pieces, body);
                    reversed.reverse();
                }
                Step::Join {
                    label,
                    params,
                    body,
                } => reversed.push(Step::Join {
                    label,
                    params,
                    body: self.cut(pieces, body),
                }),
                Step::Let {
                    var,
                    op,
                    mut args,
                    span,
                } if self.suspends(Node::Step(&step)) => {
                    let (rest, held) = self.lift(pieces, take_rest(), &[var]);
                    let fields = held
                        .iter()
                        .map(|var| pieces.frame.vars[var.index()])
                        .collect();
                    let shape = self.continuation(rest, fields, pieces.frame.vars[var.index()]);
                    let continuation = match self.cx.constant_cell(shape, &mir::atoms(&held)) {
                        Some(constant) => constant,
                        None => {
                            let var = pieces.frame.var(Repr::Cell);
                            reversed.push(Step::Let {
                                var,
                                op: Op::New(shape),
                                args: mir::atoms(&held),
                                span,
                            });
                            Atom::Var(var)
                        }
                    };
                    args.push(continuation);
                    exit = match op {
                        Op::Call(callee) => Exit::TailCall(callee, args, span),
                        Op::Suspend(apply) => {
                            Exit::TailCall(apply, self.detached(apply, args), span)
                        }
                        _ => unreachable!("nothing else suspends"),
                    };
                }
                step => reversed.push(step),
            }
        }
        reversed.reverse();
        Block {
            steps: reversed,
            exit,
        }
    }

    /// An exit that gives results to the continuation, after one step at most.
    fn leave(&mut self, pieces: &mut Pieces, exit: Exit) -> Block {
        let continuation = Atom::Var(pieces.continuation);
        let mut block = Block::from(exit);
        if matches!(block.exit, Exit::TailCall(callee, ..) if !self.suspending.contains(&callee)) {
            block.untail(|| pieces.frame.var(pieces.result));
        }
        match &mut block.exit {
            Exit::Return(value) => {
                block.exit = Exit::TailCall(
                    self.family(pieces.result).resume,
                    vec![continuation, *value],
                    None,
                )
            }
            Exit::TailCall(_, args, _) => args.push(continuation),
            Exit::Jump(label, args) => {
                if let Some((rest, held)) = pieces.lifted.get(label) {
                    block.exit =
                        Exit::TailCall(*rest, [&mir::atoms(held), &args[..]].concat(), None);
                }
            }
            Exit::Switch(_, arms) => arms
                .iter_mut()
                .for_each(|arm| arm.body = self.cut(pieces, std::mem::take(&mut arm.body))),
            Exit::CallInto { .. } | Exit::Unreachable => {}
        }
        block
    }

    /// Makes a function of a block. It takes the block's other free variables, then `params`.
    fn lift(&mut self, pieces: &Pieces, body: Block, params: &[Var]) -> (FuncId, Vec<Var>) {
        let (mut bound, mut free) = (
            FxHashSet::from_iter(params.iter().copied()),
            BTreeSet::new(),
        );
        body.walk(&mut |node| {
            free.extend(
                node.operands()
                    .iter()
                    .filter_map(|atom| atom.var())
                    .filter(|var| !bound.contains(var)),
            );
            match node {
                Node::Step(Step::Let { var, .. }) => bound.extend([*var]),
                Node::Step(Step::Join { params, .. }) => bound.extend(params),
                _ => {}
            }
        });
        self.cx.spend(free.len());
        let held: Vec<Var> = free.into_iter().collect();
        let params = [&held, params].concat();
        let mut func = Func {
            span: pieces.span,
            ..Func::generated(&pieces.name, params, Repr::Unit, Frame::default(), body)
        };
        func.compact(&pieces.frame);
        self.call_scheduler(&mut func);
        (self.add(func), held)
    }
}
