//! Top-level definitions, values that are computed once, and the module's exports.

use super::{Builder, Dest, Value};
use crate::context::{Context, Key};
use crate::layout::Static;
use crate::mir::{Arm, Atom, Case, Exit, Func, FuncId, Op, Repr, StaticId, Ty};
use sno_ir::{Access, HostCall};
use sno_std::host::Failure;
use sno_types::DefId;

/// The states of a [`Static::Slot`], and where its value is.
const UNTOUCHED: i32 = 0;
const COMPUTING: i32 = 1;
const READY: i32 = 2;
const STATE: Atom = Atom::I64(0);
const CONTENT: Atom = Atom::I64(4);

impl<'c, 'a> Builder<'c, 'a> {
    fn for_definition(cx: &'c mut Context<'a>, id: DefId) -> Self {
        let (def, in_library) = (cx.program.def(id), cx.program.is_library_def(id));
        if !in_library {
            cx.blamed = def.span;
        }
        Builder {
            in_library,
            ..Builder::new(cx, def.name.clone())
        }
    }

    pub(super) fn load(&mut self, repr: Repr, op: Op, base: Atom, offset: Atom) -> Atom {
        match repr {
            Repr::Unit => Atom::Unit,
            Repr::Cell => self.emit(repr, op, vec![base, offset]),
            _ => self.emit(repr, Op::Load(repr.access()), vec![base, offset]),
        }
    }

    pub(super) fn store(&mut self, base: Atom, offset: Atom, value: Atom) {
        let repr = self.frame.repr(value);
        if repr != Repr::Unit {
            self.emit(
                Repr::Unit,
                Op::Store(repr.access()),
                vec![base, offset, value],
            );
        }
    }
}

pub fn instance(cx: &mut Context<'_>, id: DefId, ty: Ty) -> Func {
    let def = cx.program.def(id);
    let mut b = Builder::for_definition(cx, id);
    b.cx.bind(&mut b.substitution, def.ty, ty);
    // A task can be spawned in a program where nothing ever waits.
    if b.in_library && &*def.name == "task_spawn" && !b.cx.has_tasks {
        b.emit(Repr::Unit, Op::NeedsScheduler, Vec::new());
    }
    b.function_body(
        def.function
            .as_ref()
            .expect("intrinsics are expanded where they are used"),
        ty,
    )
}

pub fn once(cx: &mut Context<'_>, id: DefId, ty: Ty) -> Func {
    let def = cx.program.def(id);
    let (compute, repr) = (cx.function(Key::Instance(id, ty)), cx.repr(ty));
    let slot = Atom::Static(cx.statics.intern(Static::Slot(compute, repr)));
    let mut b = Builder::for_definition(cx, id);
    let state = b.emit(Repr::I32, Op::Load(Access::I32), vec![slot, STATE]);
    let ready = b.block(|b| Exit::Return(b.load(repr, Op::LoadShared, slot, CONTENT)));
    let untouched = b.block(|b| {
        b.store(slot, STATE, Atom::I32(COMPUTING));
        let value = b.emit(repr, Op::Call(compute), Vec::new());
        b.store(slot, CONTENT, value);
        b.store(slot, STATE, Atom::I32(READY));
        Exit::Return(value)
    });
    let circular = b.block(|b| {
        b.fail(
            Failure::RuntimeError,
            def.span,
            &format!("The value of {} depends on itself", def.name),
        )
    });
    let arms = [
        (READY, ready),
        (UNTOUCHED, untouched),
        (COMPUTING, circular),
    ];
    let arms = arms.map(|(state, body)| Arm {
        case: Case::Int(state.into()),
        body,
    });
    b.into_function(ty, Exit::Switch(state, arms.into()))
}

/// The export that evaluates a definition and hands its shown value to the host.
/// In a program with tasks, the library's scheduler runs it.
pub fn entry(cx: &mut Context<'_>, def: DefId) -> FuncId {
    let as_task = cx.has_tasks;
    let ty = cx.default_type(def);
    let span = cx.program.def(def).span;
    let mut b = Builder::for_definition(cx, def);
    b.name = "start".into();
    if as_task {
        b.param(Ty::UNIT);
    }
    let atom = b.evaluate_entry(def, ty, span);
    let shown = b.show(Value { atom, ty }, true);
    let done = b.emit(Repr::Unit, Op::Host(HostCall::Finish), vec![shown]);
    let func = b.returning(Ty::UNIT, done);
    let start = cx.lifted();
    cx.define(start, func);
    if !as_task {
        return start;
    }

    let mut b = Builder::new(cx, "schedule");
    let ty = b.cx.function_type(&[Ty::UNIT], Ty::UNIT);
    let atom = b.closure(ty, start, Vec::new(), 1);
    let done = b.call_library("run_main_task", &[Value { atom, ty }], Ty::UNIT);
    let func = b.returning(Ty::UNIT, done);
    let schedule = cx.lifted();
    cx.define(schedule, func);
    schedule
}

/// The export that empties these slots, and then gives the number of bytes still allocated.
pub fn leak_check(cx: &mut Context<'_>, slots: &[StaticId]) -> FuncId {
    let mut b = Builder::new(cx, "leaked_bytes");
    for slot in slots.iter().copied().map(Atom::Static) {
        let state = b.emit(Repr::I32, Op::Load(Access::I32), vec![slot, STATE]);
        let is_ready = b.numeric(sno_ir::Op::I32Eq, &[state, Atom::I32(READY)]);
        b.attempt(|b, go_on| {
            let emptied = b.block(|b| {
                b.load(Repr::Cell, Op::Load(Access::I32), slot, CONTENT);
                b.store(slot, STATE, Atom::I32(UNTOUCHED));
                go_on.clone()
            });
            Exit::branch(is_ready, emptied, go_on.into())
        });
    }
    let bytes = b.call_library(
        "allocated_bytes",
        &[Value {
            atom: Atom::Unit,
            ty: Ty::UNIT,
        }],
        Ty::INT,
    );
    let exit = b.deliver(bytes, Dest::Return);
    let func = b.into_function(Ty::INT, exit);
    let id = cx.lifted();
    cx.define(id, func);
    id
}
