//! The operators on BigInt, which are calls of the library.

use super::{Builder, Value};
use crate::context::Context;
use crate::mir::{Atom, Ty};
use crate::mono::Type;
use sno_std::table::LibraryFn;
use sno_syntax::Span;
use sno_types::BinaryOp;

impl Context<'_> {
    pub fn is_big_int(&self, ty: Ty) -> bool {
        matches!(self.types.get(ty), Type::Data(id, _) if self.program.is_big_int(*id))
    }
}

impl Builder<'_, '_> {
    /// Gives nothing for any other operator or type.
    pub(super) fn big_arithmetic(
        &mut self,
        op: BinaryOp,
        a: Value,
        b: Value,
        span: Span,
    ) -> Option<Atom> {
        let function = match op {
            _ if !self.cx.is_big_int(a.ty) => return None,
            BinaryOp::Add => LibraryFn::BigAdd,
            BinaryOp::Subtract => LibraryFn::BigSubtract,
            BinaryOp::Multiply => LibraryFn::BigMultiply,
            BinaryOp::Divide => LibraryFn::BigDivide,
            BinaryOp::Remainder => LibraryFn::BigRemainder,
            BinaryOp::Power if b.ty == Ty::INT => LibraryFn::BigPow,
            BinaryOp::Power => LibraryFn::BigPowBig,
            _ => return None,
        };
        self.record_site(span);
        Some(self.call_library(function, &[a, b], a.ty))
    }

    /// The subject of a match, with a `JBig` made a `JFloat` if that constructor `is_asked` for.
    pub(super) fn big_json_as_float(
        &mut self,
        subject: Value,
        is_asked: impl FnOnce(u32) -> bool,
    ) -> Value {
        let Type::Data(id, _) = self.cx.types.get(subject.ty) else {
            return subject;
        };
        let json = self.cx.program.json_numbers(*id);
        if !json.is_some_and(|json| is_asked(json.float)) {
            return subject;
        }
        let atom = self.call_library(LibraryFn::JsonWithoutBig, &[subject], subject.ty);
        Value { atom, ..subject }
    }
}
