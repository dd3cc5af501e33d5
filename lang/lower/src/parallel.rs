//! What `pmap` asks of a closure: whether it has effects, and which top-level values it may read.
//!
//! The answers come from functions as they were built, since inlining hides where a top-level value
//! starts. A closure counts as called by the code that makes it, so none is lost by being optimised away.

use crate::context::{Context, Key};
use crate::layout::{Kind, Static};
use crate::mir::{
    Arm, Atom, Block, Case, Exit, Frame, Func, FuncId, Functions, Node, Op, Repr, ShapeId,
    StaticId, Step, Ty,
};
use crate::mono::Type;
use crate::reach::Reach;
use rustc_hash::{FxHashMap, FxHashSet};
use sno_ir::Op::I32Eq;
use sno_ir::{Access, HostCall};
use sno_std::host::{MUTABLE_TAG, SLOT_READY, VALUE_IN_CELL_TAG};
use sno_std::table::LibraryFn;
use sno_types::DefId;
use std::sync::Arc;

/// Library functions that add no effect of their own to code that has none. A nested `pmap` shows
/// those of its function through its other branch, and a `try` has duties only after an effect.
const NEUTRAL: [LibraryFn; 3] = [
    LibraryFn::PmapAsTasks,
    LibraryFn::AddDuty,
    LibraryFn::PassDuties,
];

/// What is known of one function.
#[derive(Default)]
struct Facts {
    /// It uses the host or tasks. To compute a top-level value so is no effect of code that reads it.
    has_effects: bool,
    /// It may wait, be it only while a top-level value is computed.
    may_wait: bool,
    callees: Vec<FuncId>,
    /// Whether it gives a top-level value that is no function.
    is_value: bool,
    /// Where it keeps that value, if the value is the program's own.
    slot: Option<StaticId>,
}

struct UsedValue {
    slot: StaticId,
    repr: Repr,
    may_wait: bool,
}

/// The functions that the closures given to `pmap` can reach, each with the effects of its callees.
pub struct Effects<'r> {
    reach: &'r Reach,
    facts: FxHashMap<FuncId, Facts>,
}

impl<'r> Effects<'r> {
    pub fn of(cx: &mut Context<'_>, reach: &'r Reach) -> Effects<'r> {
        let mut effects = Effects {
            reach,
            facts: FxHashMap::default(),
        };
        let mut pending = Vec::new();
        for (_, ty) in &reach.questions {
            pending.extend(effects.entries(cx, *ty, 1));
        }
        let mut callers: FxHashMap<FuncId, Vec<FuncId>> = FxHashMap::default();
        let mut changed = Vec::new();
        while let Some(id) = pending.pop() {
            if effects.facts.contains_key(&id) {
                continue;
            }
            let facts = effects.inspect(cx, id);
            for callee in &facts.callees {
                callers.entry(*callee).or_default().push(id);
            }
            pending.extend(&facts.callees);
            changed.push(id);
            effects.facts.insert(id, facts);
        }
        while let Some(id) = changed.pop() {
            sno_budget::checkpoint();
            let Facts {
                has_effects,
                may_wait,
                ..
            } = effects.facts[&id];
            for caller in callers.get(&id).into_iter().flatten() {
                let facts = effects.facts.get_mut(caller).expect("it was inspected");
                let before = (facts.has_effects, facts.may_wait);
                facts.has_effects |= has_effects && !facts.is_value;
                facts.may_wait |= may_wait;
                if before != (facts.has_effects, facts.may_wait) {
                    changed.push(*caller);
                }
            }
        }
        effects
    }

    /// Whether some `pmap` may be given a function that has to run as tasks.
    pub fn need_scheduler(&self, cx: &mut Context<'_>) -> bool {
        let mut questions = self.reach.questions.iter();
        questions.any(|(_, ty)| {
            let entries = self.entries(cx, *ty, 1);
            let mut facts = entries.iter().map(|entry| &self.facts[entry]);
            facts.any(|facts| facts.has_effects || facts.may_wait)
        })
    }

    /// The body of each function that the program asked for.
    pub fn answers(&self, cx: &mut Context<'_>) -> Vec<(FuncId, Arc<Func>)> {
        let answer = |&(id, ty): &(FuncId, Ty)| match cx.keys.get(id) {
            Key::HasEffects(_) => (id, Arc::new(self.test_of_closure(cx, ty))),
            _ => (id, Arc::new(self.list_of_values(cx, ty))),
        };
        self.reach.questions.iter().map(answer).collect()
    }

    fn has_effects(&self, id: FuncId) -> bool {
        self.facts[&id].has_effects
    }

    /// What applying each closure of a type runs.
    fn entries(&self, cx: &mut Context<'_>, ty: Ty, count: u32) -> Vec<FuncId> {
        let shapes = self.reach.closures(ty).iter();
        let entry = |shape: &ShapeId| cx.function(Key::ApplyShape(*shape, count));
        shapes.map(entry).collect()
    }

    fn inspect(&self, cx: &mut Context<'_>, id: FuncId) -> Facts {
        let mut facts = Facts::default();
        match *cx.keys.get(id) {
            Key::Apply(ty, count) => facts.callees = self.entries(cx, ty, count),
            // It has no body if the optimiser has made every call of it direct.
            Key::ApplyShape(shape, _) => facts.callees.extend(target_of(cx, shape)),
            Key::Instance(def, _) if is_neutral(cx, def) => return facts,
            Key::Once(def, _) if is_of_tasks(cx, def) => {
                (facts.has_effects, facts.may_wait) = (true, true);
                return facts;
            }
            Key::Once(def, ty) => {
                let compute = cx.function(Key::Instance(def, ty));
                facts.callees.push(compute);
                facts.is_value = !matches!(cx.types.get(ty), Type::Function(..));
                if !cx.program.is_library_def(def) {
                    let slot = Static::Slot(compute, cx.repr(ty));
                    facts.slot = Some(cx.statics.intern(slot));
                }
            }
            _ => {}
        }
        let Some(func) = cx.built(id) else {
            return facts;
        };
        let mut constants = Vec::new();
        func.body.walk(&mut |node| {
            match node.op() {
                Some(Op::Suspend(_) | Op::StartTask(_) | Op::Host(HostCall::Sleep)) => {
                    (facts.has_effects, facts.may_wait) = (true, true);
                }
                Some(Op::Host(call)) => facts.has_effects |= !call.is_unseen(),
                _ => {}
            }
            facts.callees.extend(node.callee());
            if let Some(Op::New(shape)) = node.op() {
                facts.callees.extend(target_of(cx, shape));
            }
            constants.extend(node.operands());
        });
        let mut seen = FxHashSet::default();
        while let Some(constant) = constants.pop() {
            if let Atom::Static(id) = constant
                && let Static::Cell(shape, fields) = cx.statics.get(id)
                && seen.insert(id)
            {
                facts.callees.extend(target_of(cx, *shape));
                constants.extend(fields);
            }
        }
        facts
    }

    /// A value that may wait counts as an effect until it has been computed.
    fn test_of_closure(&self, cx: &mut Context<'_>, ty: Ty) -> Func {
        let mut frame = Frame::default();
        let closure = frame.var(Repr::Cell);
        let giving = |atom| Block::from(Exit::Return(atom));
        let mut arms = Vec::new();
        for (shape, entry) in self.reach.closures(ty).iter().zip(self.entries(cx, ty, 1)) {
            if self.has_effects(entry) {
                arms.push(Arm {
                    case: Case::Shape(*shape),
                    body: giving(Atom::TRUE),
                });
            }
        }
        let (mut steps, mut is_pending) = (Vec::new(), Atom::FALSE);
        let mut step = |op, args| {
            let (var, span) = (frame.var(Repr::I32), None);
            steps.push(Step::Let {
                var,
                op,
                args,
                span,
            });
            Atom::Var(var)
        };
        for value in self.values_used(cx, ty).iter().filter(|it| it.may_wait) {
            let place = vec![Atom::Static(value.slot), Atom::I64(0)];
            let state = step(Op::Load(Access::I32), place);
            let is_ready = step(
                Op::Numeric(I32Eq),
                vec![state, Atom::I32(SLOT_READY as i32)],
            );
            is_pending = step(Op::Select, vec![is_ready, is_pending, Atom::TRUE]);
        }
        let exit = Exit::Return(is_pending);
        let mut body = Block { steps, exit };
        if !arms.is_empty() {
            let case = Case::Other;
            arms.push(Arm { case, body });
            body = Exit::Switch(Atom::Var(closure), arms).into();
        }
        Func::generated("has_effects", vec![closure], Repr::I32, frame, body)
    }

    /// Of the closures without effects. It leaves out those that are only needed to compute another.
    fn values_used(&self, cx: &mut Context<'_>, ty: Ty) -> Vec<UsedValue> {
        let mut pending = self.entries(cx, ty, 1);
        pending.retain(|entry| !self.has_effects(*entry));
        let (mut seen, mut used) = (FxHashSet::default(), FxHashMap::default());
        while let Some(id) = pending.pop() {
            if !seen.insert(id) || !cx.spend(1) {
                continue;
            }
            let facts = &self.facts[&id];
            used.extend(facts.slot.map(|slot| (slot, facts.may_wait)));
            if !facts.is_value {
                pending.extend(&facts.callees);
            }
        }
        let kept = self.reach.slots.iter().filter_map(|&(slot, repr)| {
            let may_wait = *used.get(&slot)?;
            Some(UsedValue {
                slot,
                repr,
                may_wait,
            })
        });
        kept.collect()
    }

    /// It gives a constant list of their slots.
    fn list_of_values(&self, cx: &mut Context<'_>, ty: Ty) -> Func {
        let end = cx.shape(Kind::Data { tag: 0 }, Vec::new());
        let mut list = cx.constant_cell(end, &[]).expect("it has no fields");
        for UsedValue { slot, repr, .. } in self.values_used(cx, ty) {
            let tag = match repr {
                Repr::Cell => VALUE_IN_CELL_TAG,
                _ => 0,
            };
            let shape = cx.shape(Kind::Data { tag }, vec![Repr::Cell; 2]);
            let link = cx.constant_cell(shape, &[Atom::Static(slot), list]);
            list = link.expect("its fields are constants");
        }
        let body = Exit::Return(list).into();
        Func::generated(
            "values_used",
            Vec::new(),
            Repr::Cell,
            Frame::default(),
            body,
        )
    }
}

fn target_of(cx: &Context<'_>, shape: ShapeId) -> Option<FuncId> {
    match cx.shapes.get(shape).kind {
        Kind::Closure { target, .. } => Some(target),
        Kind::Data { .. } => None,
    }
}

/// Where there is no engine, a failure ends in calls of the system.
fn is_neutral(cx: &Context<'_>, def: DefId) -> bool {
    let known = cx.library_fn(def);
    known.is_some_and(|known| NEUTRAL.contains(&known))
        || cx.program.library_def("system_fail") == Some(def)
}

/// Whether it is a value of the scheduler's, such as the queue that `spawn` adds to.
fn is_of_tasks(cx: &Context<'_>, def: DefId) -> bool {
    let file_of = |def| cx.program.def(def).span.file;
    let homes = [LibraryFn::Recv, LibraryFn::RunMainTask].map(|it| file_of(cx.library_def(it)));
    homes.contains(&file_of(def))
}

/// Gives each mutable cell the tag by which the host knows that it must not be copied.
pub fn mark_mutable_cells(cx: &mut Context<'_>, functions: &mut Functions) {
    let makes_one = |node: Node<'_>| matches!(node.op(), Some(Op::NewMutable(_)));
    for func in functions.values_mut().filter(|it| it.body.any(makes_one)) {
        Arc::make_mut(func).body.edit_blocks(&mut |block| {
            for step in &mut block.steps {
                if let Step::Let {
                    op: Op::NewMutable(shape),
                    ..
                } = step
                {
                    let fields = cx.shapes.get(*shape).fields.clone();
                    *shape = cx.shape(Kind::Data { tag: MUTABLE_TAG }, fields);
                }
            }
        });
    }
}
