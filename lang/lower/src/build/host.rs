//! Host calls and failures, as each platform has them.

use super::{Builder, Value};
use crate::context::Context;
use crate::mir::{Atom, Exit, Op, Repr, Ty};
use crate::target::{Platform, System};
use sno_ir::{Access, HostCall};
use sno_std::host::Failure;
use sno_std::table::{Hosts, LibraryFn, SystemFn, SystemText};
use sno_syntax::Span;
use sno_types::Expr;

impl<'a> Builder<'_, 'a> {
    pub(super) fn host(&mut self, call: HostCall, args: &[Value], result: Ty) -> Atom {
        let name = call.import_name();
        if call == HostCall::FdClose && self.cx.has_try {
            self.call_library(LibraryFn::ForgetDescriptor, args, Ty::UNIT);
        }
        match self.cx.target.platform {
            _ if call.hosts() == Hosts::Boards && self.cx.target.has_board() => {}
            Platform::Engine => {}
            Platform::System(_) if matches!(call, HostCall::System(_)) => {}
            Platform::System(system) if system.kind.answers(call) => {
                return self.call_system(name, args, result);
            }
            Platform::System(_) => self.cx.unsupported(
                format!("This target has no `{}`", self.written_name(name)),
                "Do without it, or make a Linux executable with `sno build --native`.",
            ),
            Platform::Device { .. } => self.cx.unsupported(
                format!("A device has no `{}`", self.written_name(name)),
                "A rule has pins and `sleep`. Take the value as a parameter, or give it as the result.",
            ),
        }
        self.import(call, args, result)
    }

    /// What the program wrote where it is blamed for a host call, whose own name it may never have seen.
    fn written_name(&self, call: &str) -> String {
        match self.cx.named_at.get(&self.cx.blamed) {
            Some(def) => self.cx.program.def(*def).name.to_string(),
            None => call.to_owned(),
        }
    }

    pub(super) fn system_fn(&mut self, function: SystemFn, args: &[Value], result: Ty) -> Atom {
        if function == SystemFn::MakePinsSafe && !self.cx.guards_pins {
            return Atom::Unit;
        }
        self.call_system(function.name(), args, result)
    }

    pub(super) fn system_text(&mut self, topic: SystemText) -> Atom {
        let text = (self.system().text)(topic);
        self.cx.text(text)
    }

    fn system(&self) -> &'a System<'a> {
        let Platform::System(system) = self.cx.target.platform else {
            unreachable!("only code for a system reaches the files of `sno/system`");
        };
        system
    }

    fn call_system(&mut self, name: &str, args: &[Value], result: Ty) -> Atom {
        let candidates = self.system().kind.candidates(name);
        let written = candidates
            .iter()
            .find_map(|name| self.cx.program.library_def(name));
        let written = written.expect("a test holds each system to the calls that it answers");
        self.call_definition(written, args, result)
    }

    fn import(&mut self, call: HostCall, args: &[Value], result: Ty) -> Atom {
        let args = args.iter().map(|arg| arg.atom).collect();
        self.emit_as(result, Op::Host(call), args)
    }

    /// A board is given a number for the mode. When the mode is written out, that takes no memory.
    pub(super) fn board_pin_mode(&mut self, pin: Value, mode: Value) -> Atom {
        let modes = ["in", "out"].map(|name| self.cx.text(name));
        let atom = match modes.iter().position(|known| *known == mode.atom) {
            Some(is_output) => Atom::I64(is_output as i64),
            None => {
                let is_output = self.call_library(LibraryFn::IsOutputMode, &[mode], Ty::BOOL);
                self.numeric(sno_ir::Op::I64ExtendI32U, &[is_output])
            }
        };
        let is_output = Value { atom, ty: Ty::INT };
        self.import(HostCall::GpioMode, &[pin, is_output], Ty::UNIT)
    }

    pub(super) fn refuse_missing_floats(&mut self, expr: &Expr) {
        if self.cx.target.lacks_floats() && self.ty(expr.ty) == Ty::FLOAT {
            if !self.in_library {
                self.cx.blamed = expr.span;
            }
            refuse_floats(self.cx);
        }
    }

    /// How a failure names a place: by number to an engine, and by text to a system.
    pub(super) fn site(&mut self, span: Span) -> Value {
        match self.cx.target.platform {
            Platform::System(system) => Value::string(self.cx.text((system.place)(span))),
            _ => Value {
                atom: Atom::I64(self.cx.site(span)),
                ty: Ty::INT,
            },
        }
    }

    /// Notes the place that a failure inside the library is to name.
    pub(super) fn record_site(&mut self, span: Span) {
        if !self.in_library && !self.cx.target.is_device() {
            let site = self.site(span);
            let access = if site.ty == Ty::INT {
                Access::Word
            } else {
                Access::I32
            };
            self.emit(
                Repr::Unit,
                Op::Store(access),
                vec![Atom::SITE, Atom::I64(0), site.atom],
            );
        }
    }

    pub(super) fn site_type(&self) -> Ty {
        match self.cx.target.platform {
            Platform::System(_) => Ty::STRING,
            _ => Ty::INT,
        }
    }

    pub(super) fn recorded_site(&mut self) -> Value {
        let ty = self.site_type();
        let op = match ty {
            Ty::STRING => Op::LoadShared,
            _ => Op::Load(Access::Word),
        };
        Value {
            atom: self.emit_as(ty, op, vec![Atom::SITE, Atom::I64(0)]),
            ty,
        }
    }

    pub(super) fn fail_with(&mut self, failure: Atom, span: Span, message: Atom) -> Exit {
        if self.cx.target.is_device() {
            return Exit::Unreachable;
        }
        let site = if self.in_library {
            self.recorded_site()
        } else {
            self.site(span)
        };
        self.at(span, |b| b.fail_at(failure, site, message))
    }

    pub(super) fn fail_at(&mut self, failure: Atom, site: Value, message: Atom) -> Exit {
        let failure = Value {
            atom: failure,
            ty: Ty::INT,
        };
        self.host(
            HostCall::Fail,
            &[failure, site, Value::string(message)],
            Ty::UNIT,
        );
        Exit::Unreachable
    }

    pub(super) fn fail(&mut self, failure: Failure, span: Span, message: &str) -> Exit {
        let message = self.cx.text(message);
        self.fail_with(Atom::I64(failure as i64), span, message)
    }
}

pub(super) fn refuse_floats(cx: &mut Context<'_>) {
    cx.unsupported(
        "This needs Float, and tier 0 has only integers",
        "Use an Int in a smaller unit, such as tenths of a degree, or choose a tier 1 board.",
    );
}
