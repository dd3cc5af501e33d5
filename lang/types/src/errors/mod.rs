//! The errors about names and types: as data, and in words with the hints that the checker can give
//! at once. Fixes that take further checks to find are not sought here.

mod big_int;
mod calls;
mod conflict;
mod exports;
mod foreign_names;
mod holes;
mod ignored;
mod mismatch;
mod names;
mod near_names;
mod problem;

use crate::checker::Checker;
use crate::print::Printer;
use crate::typed::TypeId;
pub use conflict::{Conflict, ConflictKind, Described, Shape};
pub(crate) use holes::Hole;
pub use ignored::misspelt_markers;
pub use near_names::{Nearest, nearest};
pub(crate) use problem::Problem;
use sno_syntax::counted;

/// How to read a tuple of three or more.
fn tuple_advice(size: usize) -> String {
    let names: Vec<String> = ('a'..='z').take(size).map(String::from).collect();
    format!(
        "Take it apart with a pattern, as in `({}) = value`.",
        names.join(", ")
    )
}

impl Checker<'_> {
    /// Types as one message shows them, with the same names for the same variables.
    pub fn describe<const N: usize>(&self, types: [TypeId; N]) -> [Described; N] {
        if self.is_full() {
            return types.map(|_| Described::loosely(Shape::Other, ""));
        }
        let mut orders = &self.program.field_orders;
        let with_imports;
        if let Some(adopted) = &self.adopted
            && self.program.shows_fields(&types)
        {
            self.note_quotation();
            with_imports = adopted.imports.field_orders(&self.program);
            orders = &with_imports;
        }
        let mut printer = Printer::for_error(&self.program, orders, &types);
        types.map(|ty| match Shape::of(&self.program, ty) {
            Shape::Number => Described::number(),
            Shape::Sequence => Described::sequence(),
            shape => Described::loosely(shape, printer.describe(ty)),
        })
    }
}
