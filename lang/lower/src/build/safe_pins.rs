//! The safe state of rules: its pins in a program with `main`, and the test of its result.

use super::local::Binding;
use super::{Builder, Value};
use crate::context::Context;
use crate::mir::{Atom, FuncId, Ty};
use sno_std::table::LibraryFn;
use sno_types::DefId;

impl Builder<'_, '_> {
    /// Gives the declared pins their level, and tells the host to restore it at a bad end.
    pub(super) fn guard_pins(&mut self, entry: DefId) {
        let program = self.cx.program;
        let safe = program.safe_pins();
        // Trying a pure rule under an engine must not need a GPIO chip.
        let may_drive = safe.are_used || !self.cx.target.is_engine();
        let is_declared = safe.lowers_others || !safe.declared.is_empty();
        if program.main() != Some(entry) || !may_drive || !is_declared {
            return;
        }
        self.cx.guards_pins = true;
        let int = |number: i64| Value {
            atom: Atom::I64(number),
            ty: Ty::INT,
        };
        let main = program.def(entry).span;
        self.record_site(safe.declared.first().map_or(main, |pin| pin.span));
        self.call_library(
            LibraryFn::GuardPins,
            &[int(safe.lowers_others.into())],
            Ty::UNIT,
        );
        for pin in &safe.declared {
            self.record_site(pin.span);
            let args = [int(pin.number.into()), int(pin.level.into())];
            self.call_library(LibraryFn::StartSafePin, &args, Ty::UNIT);
        }
        self.record_site(main);
    }
}

/// A function from a rule's result to the position of the first of the rule's
/// [promises](sno_types::Function::promises_of_result) that it breaks, or to -1.
pub fn promises(cx: &mut Context<'_>, rule: DefId) -> FuncId {
    let (def, ty) = (cx.program.def(rule), cx.default_type(rule));
    let function = def.function.as_ref().expect("a rule has equations");
    let (_, result) = cx.split_function(ty, function.params.len());
    let mut b = Builder::for_definition(cx, rule);
    b.cx.bind(&mut b.substitution, def.ty, ty);
    let result = b.param(result);
    if let Some(contract) = &function.contract {
        b.env.insert(contract.result, Binding::Value(result));
    }
    b.first_false(function.promises_of_result())
}
