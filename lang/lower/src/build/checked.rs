//! Int arithmetic that fails when its result does not fit.

use super::{Builder, Value};
use crate::context::{Context, Key};
use crate::mir::{Atom, Func, Op, Repr, Ty};
use crate::overflow::{Arithmetic, Checked};
use sno_std::host::Failure;
use sno_std::table::LibraryFn;
use sno_syntax::Span;

impl Builder<'_, '_> {
    pub(super) fn checked(&mut self, arithmetic: Arithmetic, a: Atom, b: Atom, span: Span) -> Atom {
        let result = self.numeric(arithmetic.wrapping(), &[a, b]);
        if arithmetic.always_fits(a, b) {
            return result;
        }
        let mut checked = Checked {
            result,
            a,
            b,
            site: Atom::Unit,
            when: Atom::TRUE,
        };
        let mut handler = None;
        if !self.cx.target.is_device() {
            let takes_site = !self.in_library;
            handler = Some(self.cx.function(Key::Overflow { takes_site }));
            if takes_site {
                checked.site = self.site(span).atom;
            }
        }
        let check = Op::Check(arithmetic, handler);
        self.emit(Repr::Unit, check, checked.into_args());
        result
    }

    /// A fused sum of Ints must fail only after the stages before it have run to their end, so it
    /// notes an overflow in this cell and goes on.
    pub(super) fn overflow_mark(&mut self) -> Value {
        let make = self
            .cx
            .default_type(self.cx.library_def(LibraryFn::OverflowMark));
        let (_, ty) = self.cx.split_function(make, 1);
        let atom = self.call_library(LibraryFn::OverflowMark, &[super::export::UNIT], ty);
        Value { atom, ty }
    }

    /// Fails as the `sum` at `span` would have.
    pub(super) fn refuse_marked(&mut self, mark: Value, span: Span) {
        let is_marked = self.call_library(LibraryFn::IsMarked, &[mark], Ty::BOOL);
        self.leave_if(is_marked, |b| {
            b.fail(Failure::IntegerOverflow, span, MESSAGE)
        });
    }
}

const MESSAGE: &str = "Integer overflow: the result does not fit in 64 bits";

/// Reports an overflow at the site that it is given, or else at the program's call of the library.
pub fn handler(cx: &mut Context<'_>, takes_site: bool) -> Func {
    let mut b = Builder::new(cx, "overflow");
    let site = if takes_site {
        b.param(b.site_type())
    } else {
        b.param(Ty::UNIT);
        b.recorded_site()
    };
    let message = b.cx.text(MESSAGE);
    let exit = b.fail_at(Atom::I64(Failure::IntegerOverflow as i64), site, message);
    b.into_function(Ty::UNIT, exit)
}
