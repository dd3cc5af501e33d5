//! Reference counting, in the manner of Perceus: a value is released right after its last use,
//! and a cell that dies is offered to the next one of its size.

mod borrow;
mod liveness;
mod reuse;

pub use borrow::Borrowing;

use crate::context::Context;
use crate::mir::{Func, FuncId};

/// With `by_shape`, a cell of a known shape is released by code made for it, and may be reused.
pub fn add_counts(
    cx: &mut Context<'_>,
    id: FuncId,
    func: &mut Func,
    borrowing: &Borrowing,
    by_shape: bool,
) {
    liveness::place_counts(cx, id, func, borrowing, by_shape);
    if by_shape {
        reuse::pair_cells(cx, func);
    }
}
