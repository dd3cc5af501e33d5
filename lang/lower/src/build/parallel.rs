//! The parts of `pmap` that the library cannot write itself.

use super::{Builder, Value};
use crate::context::{Context, Key};
use crate::mir::{Atom, FuncId, Op, Repr, Ty};
use sno_ir::HostCall;
use sno_std::table::LibraryFn;
use sno_syntax::Span;

pub(super) fn has_effects(b: &mut Builder<'_, '_>, args: &[Value], result: Ty, _: Span) -> Atom {
    let answer = b.cx.function(Key::HasEffects(args[0].ty));
    b.emit_as(result, Op::Call(answer), vec![args[0].atom])
}

pub(super) fn values_used(b: &mut Builder<'_, '_>, args: &[Value], result: Ty, _: Span) -> Atom {
    let answer = b.cx.function(Key::ValuesUsed(args[0].ty));
    b.emit_as(result, Op::Call(answer), Vec::new())
}

/// Calls `pmap_all`. If a `try` is to catch its failure, the helpers are stopped on the way.
pub(super) fn watched(b: &mut Builder<'_, '_>, args: &[Value], result: Ty, _: Span) -> Atom {
    if !b.cx.has_try {
        return b.call_library(LibraryFn::PmapAll, args, result);
    }
    let ty = b.cx.function_type(&[args[0].ty, args[1].ty], result);
    let all = Key::Instance(b.cx.library_def(LibraryFn::PmapAll), ty);
    let all = b.cx.function(all);
    let args = vec![args[0].atom, args[1].atom];
    b.call_or_undo(all, args, Repr::Cell, |b| {
        let nothing = Value::string(b.cx.text(""));
        b.host(HostCall::PmapEnd, &[nothing], Ty::INT);
    })
}

/// What a helper exports: a function that takes over the closure at an address, and calls it.
pub fn helper_entry(cx: &mut Context<'_>) -> FuncId {
    let mut b = Builder::new(cx, "help");
    let address = b.param(Ty::INT).atom;
    let task = b.emit(Repr::Cell, Op::Adopt, vec![address]);
    let ty = b.cx.function_type(&[Ty::UNIT], Ty::UNIT);
    let apply = b.cx.function(Key::Apply(ty, 1));
    // Other closures of that type may wait, and then applying any takes a continuation.
    let done = if b.cx.has_tasks {
        b.emit(Repr::Unit, Op::StartTask(apply), vec![task])
    } else {
        b.emit(Repr::Unit, Op::Call(apply), vec![task, Atom::Unit])
    };
    b.define(Ty::UNIT, done)
}
