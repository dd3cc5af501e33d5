//! Top-level definitions, and values that are computed once.

use super::Builder;
use super::export::UNIT;
use crate::context::{Context, Key};
use crate::layout::Static;
use crate::mir::{Arm, Atom, Case, Exit, Func, Op, Origin, Repr, Ty};
use sno_ir::Access;
use sno_std::host::Failure;
use sno_std::table::LibraryFn;
use sno_types::DefId;

/// The states of a [`Static::Slot`], and where its value is.
pub(super) const UNTOUCHED: i32 = 0;
const COMPUTING: i32 = 1;
pub(super) const READY: i32 = sno_std::host::SLOT_READY as i32;
pub(super) const STATE: Atom = Atom::I64(0);
pub(super) const CONTENT: Atom = Atom::I64(4);

impl<'c, 'a> Builder<'c, 'a> {
    pub(super) fn for_definition(cx: &'c mut Context<'a>, id: DefId) -> Self {
        let (def, in_library) = (cx.program.def(id), cx.program.is_library_def(id));
        cx.blamed = match in_library {
            true => cx.first_uses.get(&id).copied().unwrap_or(cx.blamed),
            false => def.span,
        };
        Builder {
            in_library,
            span: Some(def.span),
            place: Some(def.span),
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
    b.origin = Origin::Definition(id);
    b.cx.bind(&mut b.substitution, def.ty, ty);
    // A task can be spawned in a program where nothing ever waits.
    if b.cx.library_fn(id) == Some(LibraryFn::TaskSpawn) && !b.cx.has_tasks {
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
    // Another task may ask for the value while the one that computes it waits.
    let is_contested = cx.has_tasks && !cx.program.is_library_def(id) && cx.can_wait(id);
    let can_be_left = cx.has_try && (!cx.program.is_library_def(id) || cx.can_fail(id));
    let mut b = Builder::for_definition(cx, id);
    b.origin = Origin::Once(compute);
    let state = b.emit(Repr::I32, Op::Load(Access::I32), vec![slot, STATE]);
    let ready = b.block(|b| Exit::Return(b.load(repr, Op::LoadShared, slot, CONTENT)));
    let untouched = b.block(|b| {
        b.store(slot, STATE, Atom::I32(COMPUTING));
        let value = if can_be_left {
            // The next mention computes it afresh.
            b.call_or_undo(compute, Vec::new(), repr, |b| {
                b.store(slot, STATE, Atom::I32(UNTOUCHED));
                if is_contested {
                    b.call_library(LibraryFn::ValueReady, &[UNIT], Ty::UNIT);
                }
            })
        } else {
            b.emit(repr, Op::Call(compute), Vec::new())
        };
        b.store(slot, CONTENT, value);
        b.store(slot, STATE, Atom::I32(READY));
        if is_contested {
            b.call_library(LibraryFn::ValueReady, &[UNIT], Ty::UNIT);
        }
        Exit::Return(value)
    });
    let computing = b.block(|b| {
        if is_contested {
            b.record_site(def.span);
            b.call_library(LibraryFn::ValueWait, &[UNIT], Ty::UNIT);
            let again = b.cx.function(Key::Once(id, ty));
            return Exit::Return(b.emit(repr, Op::Call(again), Vec::new()));
        }
        b.fail(
            Failure::RuntimeError,
            def.span,
            &format!("The value of {} depends on itself", def.name),
        )
    });
    let arms = [
        (READY, ready),
        (UNTOUCHED, untouched),
        (COMPUTING, computing),
    ];
    let arms = arms.map(|(state, body)| Arm {
        case: Case::Int(state.into()),
        body,
    });
    b.into_function(ty, Exit::Switch(state, arms.into()))
}
