//! Finds the functions that a program can reach.
//!
//! There is no indirect call. Applying a closure is a switch over the closures of its type that
//! the program really makes, so the call graph is complete and unused lambdas cost nothing.

use crate::Result;
use crate::context::{Context, Key};
use crate::layout::{Kind, MAX_TAGS, Static};
use crate::mir::{
    self, Arm, Atom, Block, Case, Exit, Frame, Func, FuncId, Functions, Node, Op, Repr, ShapeId,
    StaticId, Ty,
};
use crate::optimise::Optimiser;
use crate::parallel::Effects;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// The closures of one type, and the numbers of arguments that they are applied to.
#[derive(Default)]
struct Family {
    shapes: Vec<ShapeId>,
    applies: Vec<(FuncId, u32)>,
}

#[derive(Default)]
pub struct Reach {
    optimiser: Option<Optimiser>,
    pub functions: Functions,
    /// Where top-level values are kept.
    pub slots: Vec<(StaticId, Repr)>,
    pub uses_tasks: bool,
    pub uses_try: bool,
    /// What `pmap` asks about the closures of each type.
    pub questions: Vec<(FuncId, Ty)>,
    families: FxHashMap<Ty, Family>,
    seen_functions: FxHashSet<FuncId>,
    seen_statics: FxHashSet<StaticId>,
    pending: Vec<FuncId>,
}

impl Reach {
    pub fn new(optimiser: Option<Optimiser>) -> Reach {
        Reach {
            optimiser,
            ..Reach::default()
        }
    }

    pub fn add(
        &mut self,
        cx: &mut Context<'_>,
        roots: impl IntoIterator<Item = FuncId>,
    ) -> Result<()> {
        roots.into_iter().for_each(|root| self.call(root));
        while let Some(id) = self.pending.pop().filter(|_| cx.spend(1)) {
            let is_arm = matches!(cx.keys.get(id), Key::ApplyShape(..));
            if !cx.has_tasks && !is_arm && cx.shared.self_contained.contains(&id) {
                continue;
            }
            if let Key::Apply(ty, count) = *cx.keys.get(id) {
                let family = self.families.entry(ty).or_default();
                family.applies.push((id, count));
                for shape in family.shapes.clone() {
                    self.call(cx.function(Key::ApplyShape(shape, count)));
                }
                continue;
            }
            if let Key::HasEffects(ty) | Key::ValuesUsed(ty) = *cx.keys.get(id) {
                self.questions.push((id, ty));
                continue;
            }
            let body = match &mut self.optimiser {
                Some(optimiser) => optimiser.finished(cx, id),
                None => cx.body(id),
            };
            if let Some(func) = body {
                func.body.walk(&mut |node| self.visit(cx, node));
                self.functions.insert(id, func);
            }
        }
        cx.status()
    }

    /// The functions found so far from which a search would learn nothing but more functions.
    pub fn self_contained(&self, cx: &Context<'_>) -> FxHashSet<FuncId> {
        let is_data = |shape| matches!(cx.shapes.get(shape).kind, Kind::Data { .. });
        let is_plain = |operand: &Atom| match operand {
            Atom::Static(id) => match cx.statics.get(*id) {
                Static::Text(_) => true,
                Static::Cell(shape, fields) => is_data(*shape) && fields.is_empty(),
                Static::Slot(..) => false,
            },
            _ => true,
        };
        let tells = |node: Node<'_>| {
            matches!(node.op(), Some(Op::New(shape)) if !is_data(shape))
                || !node.operands().iter().all(is_plain)
        };
        let quiet = self
            .functions
            .iter()
            .filter(|(_, func)| !func.body.any(tells) && !needs_whole_program(func));
        let mut contained: FxHashSet<FuncId> = quiet.map(|(id, _)| *id).collect();
        loop {
            let leaves = |node: Node<'_>| {
                node.callee()
                    .is_some_and(|callee| !contained.contains(&callee))
            };
            let open: Vec<FuncId> = contained
                .iter()
                .copied()
                .filter(|id| self.functions[id].body.any(leaves))
                .collect();
            if open.is_empty() {
                return contained;
            }
            contained.retain(|id| !open.contains(id));
        }
    }

    /// Whether the code found so far leaves anything in memory.
    pub fn allocates(&self) -> bool {
        let changes_memory = |node: Node<'_>| {
            matches!(
                node.op(),
                Some(Op::New(_) | Op::NewMutable(_) | Op::Store(_))
            )
        };
        self.functions
            .values()
            .any(|func| func.body.any(changes_memory))
    }

    /// The closures of a type that the code found so far makes.
    pub fn closures(&self, ty: Ty) -> &[ShapeId] {
        self.families.get(&ty).map_or(&[], |family| &family.shapes)
    }

    pub fn has_cells(&self) -> bool {
        let mut functions = self.functions.values();
        functions.any(|func| func.result == Repr::Cell || func.frame.vars.contains(&Repr::Cell))
    }

    fn call(&mut self, id: FuncId) {
        if self.seen_functions.insert(id) {
            self.pending.push(id);
        }
    }

    fn visit(&mut self, cx: &mut Context<'_>, node: Node<'_>) {
        sno_budget::checkpoint();
        match node.op() {
            Some(Op::New(shape)) => self.make(cx, shape),
            Some(Op::Suspend(apply) | Op::StartTask(apply)) => {
                self.uses_tasks = true;
                self.call(apply);
            }
            Some(Op::Catch(callee)) => {
                self.uses_try = true;
                self.call(callee);
            }
            Some(Op::Check(_, Some(handler))) => self.call(handler),
            Some(Op::NeedsScheduler) => self.uses_tasks = true,
            _ => node
                .callee()
                .into_iter()
                .for_each(|callee| self.call(callee)),
        }
        for operand in node.operands() {
            if let Atom::Static(id) = operand {
                self.mention(cx, *id);
            }
        }
    }

    fn mention(&mut self, cx: &mut Context<'_>, first: StaticId) {
        let (mut next, mut pending) = (Some(first), Vec::new());
        while let Some(id) = next.take().or_else(|| pending.pop()) {
            match cx.statics.get(id) {
                Static::Slot(_, repr) if self.seen_statics.insert(id) => {
                    self.slots.push((id, *repr))
                }
                Static::Cell(shape, fields) if self.seen_statics.insert(id) => {
                    pending.extend(fields.iter().filter_map(|field| match field {
                        Atom::Static(inner) => Some(*inner),
                        _ => None,
                    }));
                    self.make(cx, *shape);
                }
                _ => {}
            }
        }
    }

    fn make(&mut self, cx: &mut Context<'_>, shape: ShapeId) {
        let Kind::Closure { ty, .. } = cx.shapes.get(shape).kind else {
            return;
        };
        if cx.closure_tags.contains_key(&shape) {
            return;
        }
        let family = self.families.entry(ty).or_default();
        number_closure(cx, shape, &mut family.shapes);
        for (_, count) in family.applies.clone() {
            self.call(cx.function(Key::ApplyShape(shape, count)));
        }
    }

    /// All the functions, now with a body for each `Apply` and each question.
    pub fn finish(mut self, cx: &mut Context<'_>) -> Functions {
        let answers = Effects::of(cx, &self).answers(cx);
        self.functions.extend(answers);
        for (ty, family) in &self.families {
            for (id, count) in &family.applies {
                let (args, result) = cx.split_function(*ty, *count as usize);
                let params = [*ty]
                    .iter()
                    .chain(&args)
                    .map(|ty| cx.repr(*ty))
                    .collect::<Vec<_>>();
                let arms = family
                    .shapes
                    .iter()
                    .map(|shape| (*shape, cx.function(Key::ApplyShape(*shape, *count))));
                let arms: Vec<_> = arms
                    .map(|(shape, arm)| (shape, &*self.functions[&arm]))
                    .collect();
                let apply = dispatch("apply", &params, cx.repr(result), &arms);
                self.functions.insert(*id, Arc::new(apply));
            }
        }
        self.functions
    }
}

/// Whether a function cannot be emitted until a pass over the whole program has rewritten it.
pub fn needs_whole_program(func: &Func) -> bool {
    let catches = |node: Node<'_>| matches!(node.op(), Some(Op::Catch(_)));
    crate::tasks::has_task_ops(func) || func.body.any(catches)
}

/// Gives a closure the next tag of its family.
pub fn number_closure(cx: &mut Context<'_>, shape: ShapeId, family: &mut Vec<ShapeId>) {
    if family.len() >= MAX_TAGS {
        cx.too_complex(
            format!("The program has more than {MAX_TAGS} closures of one type"),
            "Split the program.",
        );
    }
    cx.closure_tags.insert(shape, family.len() as u32);
    family.push(shape);
}

/// A function that runs one of `arms`, by the shape of its first parameter. All have its signature.
pub fn dispatch(name: &str, params: &[Repr], result: Repr, arms: &[(ShapeId, &Func)]) -> Func {
    let mut frame = Frame::default();
    let params: Vec<_> = params.iter().map(|repr| frame.var(*repr)).collect();
    let mut arms: Vec<Arm> = arms
        .iter()
        .map(|(shape, arm)| Arm {
            case: Case::Shape(*shape),
            body: frame.adopt_with(arm, &params),
        })
        .collect();
    let body = match arms.len() {
        0 | 1 => arms.pop().map(|arm| arm.body).unwrap_or_default(),
        _ => Block::from(Exit::Switch(mir::Atom::Var(params[0]), arms)),
    };
    Func::generated(name, params, result, frame, body)
}
