//! The parts of `try` that the library cannot write itself. [`crate::unwind`] gives them their effect.

use super::export::UNIT;
use super::{Builder, Value};
use crate::context::Key;
use crate::mir::{Atom, Exit, FuncId, Op, Repr, ShapeId, Ty};
use crate::unwind;
use sno_ir::Access;
use sno_std::table::LibraryFn;
use sno_syntax::Span;
use sno_types::DefId;

/// The variants of a `Maybe`.
const JUST: u32 = 0;
const NOTHING: u32 = 1;

/// Library functions for tasks, each with the twin that takes its place in a program with `try`.
const TWINS: [(LibraryFn, LibraryFn); 5] = [
    (LibraryFn::Park, LibraryFn::CaughtPark),
    (LibraryFn::Deadlock, LibraryFn::CaughtDeadlock),
    (LibraryFn::TaskScope, LibraryFn::CaughtScope),
    (LibraryFn::TaskSpawn, LibraryFn::CaughtSpawn),
    (LibraryFn::TaskAsync, LibraryFn::CaughtAsync),
];

pub(super) fn catch_failure(b: &mut Builder<'_, '_>, args: &[Value], maybe: Ty, _: Span) -> Atom {
    if b.cx.target.is_device() {
        b.cx.unsupported(
            "A device has no `try`",
            "There, every failure stops the rule. Test the value first, or give a `Result`.",
        );
    }
    let body = args[0];
    let (_, result) = b.cx.split_function(body.ty, 1);
    let apply = b.cx.function(Key::Apply(body.ty, 1));
    let operands = vec![body.atom, Atom::Unit];
    let value = b.keeping_trace(|b| b.emit_as(result, Op::Catch(apply), operands));
    b.join(maybe, |b, dest| {
        b.if_unwinding(|b| {
            let nothing = b.construct(maybe, NOTHING, Vec::new());
            b.deliver(nothing, dest)
        });
        let just = b.construct(maybe, JUST, vec![value]);
        b.deliver(just, dest)
    })
}

pub(super) fn fail_again(b: &mut Builder<'_, '_>, args: &[Value], result: Ty, span: Span) -> Atom {
    let note_site = vec![Atom::SITE, Atom::I64(0), args[1].atom];
    b.emit(Repr::Unit, Op::Store(Access::Word), note_site);
    b.join(result, |b, _| b.fail_with(args[0].atom, span, args[2].atom))
}

impl Builder<'_, '_> {
    /// Stops the failure that is on its way, if there is one, and leaves through `leave`.
    fn if_unwinding(&mut self, leave: impl FnOnce(&mut Self) -> Exit) {
        let [base, offset] = unwind::flag(self.cx);
        let has_failed = self.emit(Repr::I32, Op::Load(Access::I32), vec![base, offset]);
        self.leave_if(has_failed, |b| {
            b.store(base, offset, Atom::FALSE);
            leave(b)
        });
    }

    /// Calls a function. If it fails under a `try`, `undo` runs on the way out.
    pub(super) fn call_or_undo(
        &mut self,
        callee: FuncId,
        args: Vec<Atom>,
        result: Repr,
        undo: impl FnOnce(&mut Self),
    ) -> Atom {
        let value = self.emit(result, Op::Finally(callee), args);
        self.if_unwinding(|b| {
            undo(b);
            b.call_library(LibraryFn::RaiseLastCaught, &[UNIT], Ty::UNIT);
            Exit::Unreachable
        });
        value
    }

    pub(super) fn catching_twin(&self, function: LibraryFn) -> Option<DefId> {
        if !self.cx.has_try || !self.cx.has_tasks {
            return None;
        }
        let (_, twin) = TWINS.iter().find(|(plain, _)| *plain == function)?;
        self.outside_its_file(*twin)
    }

    /// A twin's own file calls the plain function.
    pub(super) fn outside_its_file(&self, twin: LibraryFn) -> Option<DefId> {
        let twin = self.cx.library_def(twin);
        let file = self.cx.program.def(twin).span.file;
        if self.span.is_some_and(|span| span.file == file) {
            return None;
        }
        Some(twin)
    }

    /// Ends the run with the failure of a task that nothing has awaited, if there is one.
    pub(super) fn raise_unheard(&mut self) {
        if self.cx.has_try && self.cx.has_tasks {
            self.call_library(LibraryFn::RaiseUnheard, &[UNIT], Ty::UNIT);
        }
    }

    /// A new `Fd` that a `try` may have to close. It counts as mutable, so that no pass copies it.
    pub(super) fn watched_descriptor(&mut self, ty: Ty, shape: ShapeId, fields: Vec<Atom>) -> Atom {
        let atom = self.emit(Repr::Cell, Op::NewMutable(shape), fields);
        self.call_library(LibraryFn::WatchDescriptor, &[Value { atom, ty }], Ty::UNIT);
        atom
    }
}
