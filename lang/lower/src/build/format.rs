//! `${value:format}`, as a call of the library's function for the value's type.

use super::{Builder, Value};
use crate::mir::{Atom, Ty};
use sno_std::table::LibraryFn;
use sno_syntax::ast::Format;
use sno_types::Expr;

impl<'a> Builder<'_, 'a> {
    pub(super) fn format(&mut self, expr: &'a Expr, format: &Format) -> Atom {
        let value = self.value(expr);
        let is_big = self.cx.is_big_int(value.ty);
        let is_number =
            format.kind != Some('s') && (is_big || [Ty::INT, Ty::FLOAT].contains(&value.ty));
        let (function, subject) = if !is_number {
            let shown = self.show(value, self.is_overridable(expr.ty));
            (LibraryFn::FormatText, Value::string(shown))
        } else if is_big {
            (LibraryFn::FormatBig, value)
        } else if value.ty == Ty::FLOAT {
            (LibraryFn::FormatFloat, value)
        } else if format.is_fraction() || format.precision.is_some() {
            let atom = self.numeric(sno_ir::Op::F64ConvertI64S, &[value.atom]);
            (
                LibraryFn::FormatFloat,
                Value {
                    atom,
                    ty: Ty::FLOAT,
                },
            )
        } else {
            (LibraryFn::FormatInt, value)
        };
        let (fill, align) = format.padding(is_number);
        let character = |c: char| Value {
            atom: Atom::I32(c as i32),
            ty: Ty::CHAR,
        };
        let int = |n: i64| Value {
            atom: Atom::I64(n),
            ty: Ty::INT,
        };
        let args = [
            subject,
            character(fill),
            int(format.width.into()),
            character(align),
            character(format.sign.unwrap_or('-')),
            Value {
                atom: Atom::I32(format.alternate.into()),
                ty: Ty::BOOL,
            },
            character(format.grouping.unwrap_or(' ')),
            int(format.precision.map_or(-1, i64::from)),
            character(format.kind.unwrap_or(' ')),
        ];
        self.call_library(function, &args, Ty::STRING)
    }
}
