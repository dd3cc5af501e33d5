//! A traced module, in which the program's own functions tell the host of their calls.
//!
//! Only a run that has already failed is repeated this way. The host first learns which calls are in
//! progress at the failure, and in a second run asks just those for their arguments. So nothing
//! holds on to a value, and the program behaves as it did.

use super::{Builder, Value};
use crate::context::{Context, Key};
use crate::mir::{Atom, Block, Exit, Frame, FuncId, Op, Repr, Step, Ty};
use crate::mono::Type;
use sno_ir::HostCall;
use sno_ir::Op::{I32WrapI64, I64And};
use sno_std::host::TraceEvent;
use sno_std::table::LibraryFn;
use sno_types::{DataId, DefId};

/// The library's types whose constructors programs can name.
const OPEN_TYPES: [&str; 4] = ["Maybe", "Result", "Pair", "JsonValue"];
const MAX_ARGUMENTS: usize = 6;
const NOTHING: Atom = Atom::I64(0);

/// Whether a trace shows only the name of the type.
pub(super) fn is_hidden(cx: &Context<'_>, id: DataId) -> bool {
    cx.program.is_library_data(id) && !OPEN_TYPES.contains(&&*cx.program.data(id).name)
}

fn operands(event: TraceEvent, token: Atom, site: i64) -> Vec<Atom> {
    vec![Atom::I64(event as i64), token, Atom::I64(site)]
}

impl Builder<'_, '_> {
    fn tell(&mut self, event: TraceEvent, token: Atom, site: i64) -> Atom {
        let operands = operands(event, token, site);
        self.emit(Repr::I64, Op::Host(HostCall::Trace), operands)
    }

    /// Opens a function of the program in a traced module, and gives the token of the call.
    pub(super) fn trace_entry(&mut self, args: &[Value]) -> Option<Atom> {
        if !self.cx.target.is_traced || self.in_library {
            return None;
        }
        let site = self.cx.site(self.span?);
        let token = self.tell(TraceEvent::Enter, NOTHING, site);
        if args.iter().all(|arg| arg.ty == Ty::UNIT) {
            return Some(token);
        }
        let last_bit = self.numeric(I64And, &[token, Atom::I64(1)]);
        let is_wanted = self.numeric(I32WrapI64, &[last_bit]);
        let place = self.place.take();
        self.attempt(|b, go_on| {
            let shown = b.block(|b| {
                b.is_brief = true;
                for arg in args.iter().take(MAX_ARGUMENTS) {
                    let text = b.show(*arg, false);
                    b.emit(Repr::Unit, Op::Host(HostCall::TraceArgument), vec![text]);
                }
                b.is_brief = false;
                go_on.clone()
            });
            Exit::branch(is_wanted, shown, go_on.into())
        });
        self.place = place;
        Some(token)
    }

    /// Makes the function that [`Builder::trace_entry`] opened tell of its calls and its end.
    pub(super) fn reporting_calls(&mut self, token: Atom, exit: Exit, result: Ty) -> Exit {
        let steps = std::mem::take(&mut self.steps);
        let (mut body, result) = (Block { steps, exit }, self.cx.repr(result));
        report_calls(self.cx, &mut self.frame, &mut body, token, result);
        self.steps = body.steps;
        body.exit
    }

    /// Writes a step during which other calls become current: a wait, or a failure that is caught.
    pub(super) fn keeping_trace(&mut self, write: impl FnOnce(&mut Self) -> Atom) -> Atom {
        if !self.cx.target.is_traced {
            return write(self);
        }
        let current = self.tell(TraceEvent::Current, NOTHING, 0);
        let value = write(self);
        self.tell(TraceEvent::Switch, current, 0);
        value
    }

    pub(super) fn trace_callers(&mut self) -> Atom {
        self.tell(TraceEvent::Copy, NOTHING, 0)
    }

    pub(super) fn trace_from(&mut self, callers: Value) -> Atom {
        self.tell(TraceEvent::Switch, callers.atom, 0);
        Atom::Unit
    }

    pub(super) fn traced_twin(&self, function: LibraryFn) -> Option<DefId> {
        if !self.cx.target.is_traced || function != LibraryFn::FiberNew {
            return None;
        }
        self.outside_its_file(LibraryFn::TracedFiber)
    }

    /// Appends a value that a trace shows in a way of its own. None takes more than a moment, or
    /// runs code of the program.
    pub(super) fn append_briefly(&mut self, text: Atom, value: Value) -> Option<Atom> {
        let program = self.cx.program;
        let args = [Value::string(text), value];
        match *self.cx.types.get(value.ty) {
            Type::String => Some(self.call_library(LibraryFn::BriefString, &args, Ty::STRING)),
            Type::Char => Some(self.call_library(LibraryFn::BriefChar, &args, Ty::STRING)),
            Type::Data(id, _) if is_hidden(self.cx, id) => {
                Some(self.append_text(text, &format!("<{}>", program.data(id).name)))
            }
            _ => None,
        }
    }

    /// Returns `text` as it is, once it is longer than a trace has room for.
    pub(super) fn stop_when_full(&mut self, text: Atom) {
        let is_full = self.call_library(LibraryFn::BriefIsFull, &[Value::string(text)], Ty::BOOL);
        self.leave_if(is_full, |_| Exit::Return(text));
    }
}

fn report_calls(
    cx: &mut Context<'_>,
    frame: &mut Frame,
    body: &mut Block,
    token: Atom,
    result: Repr,
) {
    let tell = |frame: &mut Frame, event, site| Step::Let {
        var: frame.var(Repr::I64),
        op: Op::Host(HostCall::Trace),
        args: operands(event, token, site),
        span: None,
    };
    body.edit_blocks(&mut |block: &mut Block| {
        // Only a function of the program can tell of the end of its caller.
        if matches!(block.exit, Exit::TailCall(callee, ..) if !is_traced(cx, callee)) {
            block.untail(|| frame.var(result));
        }
        for step in std::mem::take(&mut block.steps) {
            if let Step::Let {
                op: Op::Call(_),
                span: Some(span),
                ..
            } = step
            {
                let site = cx.site(span);
                block.steps.push(tell(frame, TraceEvent::Call, site));
            }
            block.steps.push(step);
        }
        match block.exit {
            Exit::Return(_) => block.steps.push(tell(frame, TraceEvent::Leave, 0)),
            Exit::TailCall(_, _, span) => {
                let site = span.map_or(0, |span| cx.site(span));
                block.steps.push(tell(frame, TraceEvent::TailCall, site));
            }
            _ => {}
        }
    });
}

fn is_traced(cx: &Context<'_>, id: FuncId) -> bool {
    match cx.keys.get(id) {
        Key::Instance(def, _) => !cx.program.is_library_def(*def),
        _ => cx.traced_locals.contains(&id),
    }
}
