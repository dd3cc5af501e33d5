//! The functions that a module exports.

use super::definition::{CONTENT, READY, STATE, UNTOUCHED};
use super::{Builder, Value, host, local};
use crate::context::{Context, Key};
use crate::layout::BUSY_ADDRESS;
use crate::mir::{self, Atom, Exit, Func, FuncId, Op, Repr, StaticId, Ty};
use crate::mono::Type;
use crate::target::{Goal, Platform};
use sno_ir::{Access, HostCall};
use sno_std::table::LibraryFn;
use sno_types::DefId;

pub(super) const UNIT: Value = Value {
    atom: Atom::Unit,
    ty: Ty::UNIT,
};
const BUSY: Atom = Atom::I32(BUSY_ADDRESS as i32);

/// Evaluates a definition and hands its shown value to the host. In a program with tasks, the
/// library's scheduler runs it.
pub fn entry(cx: &mut Context<'_>, def: DefId) -> FuncId {
    let (ty, span) = (cx.default_type(def), cx.program.def(def).span);
    let mut b = Builder::for_definition(cx, def);
    b.name = "start".into();
    if b.cx.has_tasks {
        b.param(Ty::UNIT);
    }
    // A system is given a site's text, so it must always have one.
    if !b.cx.target.is_engine() {
        b.record_site(span);
    }
    if let Platform::System(_) = b.cx.target.platform {
        b.call_library(LibraryFn::SystemStart, &[UNIT], Ty::UNIT);
    }
    b.guard_pins(def);
    let atom = b.evaluate_entry(def, ty, span);
    b.raise_unheard();
    // Loading the code that writes a number would take longer than all the rest of a small `eval`.
    let is_brief = b.cx.target.is_engine() && b.cx.target.goal == Goal::Quick;
    let (finish, result) =
        match is_brief && ty == Ty::INT && b.written(b.cx.structural.show, ty, true).is_none() {
            true => (HostCall::FinishInt, Value { atom, ty }),
            false => (
                HostCall::Finish,
                Value::string(b.show(Value { atom, ty }, true)),
            ),
        };
    let done = match err_of(b.cx, ty) {
        None => b.host(finish, &[result], Ty::UNIT),
        Some(err) => b.join(Ty::UNIT, |b, dest| {
            b.each_variant(Value { atom, ty }, |b, index, _| {
                let finish = match index == err {
                    true => HostCall::FinishErr,
                    false => finish,
                };
                let done = b.host(finish, &[result], Ty::UNIT);
                b.deliver(done, dest)
            })
        }),
    };
    let start = b.define(Ty::UNIT, done);
    if !cx.has_tasks {
        return start;
    }

    let mut b = Builder::new(cx, "schedule");
    let ty = b.cx.function_type(&[Ty::UNIT], Ty::UNIT);
    let atom = b.closure(ty, start, Vec::new(), 1);
    let done = b.call_library(LibraryFn::RunMainTask, &[Value { atom, ty }], Ty::UNIT);
    b.raise_unheard();
    b.define(Ty::UNIT, done)
}

/// The position of `Err`, if the type is a `Result`.
fn err_of(cx: &Context<'_>, ty: Ty) -> Option<u32> {
    let Type::Data(data, _) = cx.types.get(ty) else {
        return None;
    };
    Some(cx.program.data(*data).ok_and_err()?.1)
}

/// A function that takes all the parameters of a rule's type.
pub fn rule(cx: &mut Context<'_>, id: DefId) -> FuncId {
    let (def, ty) = (cx.program.def(id), cx.default_type(id));
    let (params, result) = cx.all_params(ty);
    cx.blamed = def.span;
    for ty in params.iter().chain([&result]) {
        if ![Ty::INT, Ty::BOOL, Ty::FLOAT, Ty::UNIT].contains(ty) {
            cx.unsupported(
                format!(
                    "The parameters and the result of {} must be Int, Bool, Float or ()",
                    def.name
                ),
                &format!(
                    "Pass the fields to `{}` one by one, and keep any larger value inside it.",
                    def.name
                ),
            );
        }
        if *ty == Ty::FLOAT && cx.target.lacks_floats() {
            host::refuse_floats(cx);
        }
    }
    if def
        .function
        .as_ref()
        .is_some_and(|function| local::arity(function) == params.len())
    {
        return cx.function(Key::Instance(id, ty));
    }
    let mut b = Builder::for_definition(cx, id);
    let args: Vec<Value> = params.into_iter().map(|ty| b.param(ty)).collect();
    let value = b.call_definition(id, &args, result);
    b.define(result, value)
}

/// Marks the start of a call. If the last call did not end, it trapped and left its cells
/// behind, so the heap and the top-level values start afresh.
pub fn recovery(cx: &mut Context<'_>, slots: &[(StaticId, Repr)]) -> FuncId {
    let mut b = Builder::new(cx, "recover");
    let was_busy = b.emit(Repr::I32, Op::Load(Access::I32), vec![BUSY, Atom::I64(0)]);
    b.store(BUSY, Atom::I64(0), Atom::TRUE);
    let was_idle = b.numeric(sno_ir::Op::I32Eqz, &[was_busy]);
    b.leave_if(was_idle, |_| Exit::Return(Atom::Unit));
    for (slot, _) in slots {
        b.store(Atom::Static(*slot), STATE, Atom::I32(UNTOUCHED));
    }
    let done = b.call_library(LibraryFn::ResetHeap, &[UNIT], Ty::UNIT);
    b.define(Ty::UNIT, done)
}

/// A rule that calls the function from [`recovery`] first.
pub fn recovering(cx: &mut Context<'_>, rule: FuncId, recover: FuncId) -> FuncId {
    let inner = cx.body(rule).expect("a rule has a body");
    let mut b = Builder::new(cx, inner.name.clone());
    (b.span, b.place) = (inner.span, inner.span);
    let params: Vec<_> = inner
        .params
        .iter()
        .map(|param| b.frame.var(inner.frame.vars[param.index()]))
        .collect();
    b.emit(Repr::Unit, Op::Call(recover), Vec::new());
    let value = b.emit(inner.result, Op::Call(rule), mir::atoms(&params));
    b.store(BUSY, Atom::I64(0), Atom::FALSE);
    let body = mir::Block {
        steps: b.steps,
        exit: Exit::Return(value),
    };
    let func = Func {
        name: b.name,
        origin: b.origin,
        span: b.span,
        params,
        result: inner.result,
        frame: b.frame,
        body,
    };
    let id = cx.lifted();
    cx.define(id, func);
    id
}

/// Releases the top-level values, and then gives the number of bytes still allocated.
pub fn leak_check(cx: &mut Context<'_>, slots: &[(StaticId, Repr)]) -> FuncId {
    let mut b = Builder::new(cx, "leaked_bytes");
    for (slot, _) in slots.iter().filter(|(_, repr)| *repr == Repr::Cell) {
        let slot = Atom::Static(*slot);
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
    let bytes = b.call_library(LibraryFn::AllocatedBytes, &[UNIT], Ty::INT);
    b.define(Ty::INT, bytes)
}
