//! Keeps updates of arrays in place. An update copies its array while anything else holds it.
//!
//! `fields` and `updates` move the reads of an old value ahead of the update that ends its life, and
//! `elements` makes a collection let go of what is about to be replaced. `loops` takes the test for
//! other holders out of a loop. None changes a function that has nothing to do with arrays.

mod elements;
mod fields;
mod loops;
mod updates;

pub use fields::Records;
pub use loops::add_twin;
pub use updates::{is_movable, must_stay_a_call};

use crate::context::Context;
use crate::mir::{Func, ShapeId, Ty};
use crate::mono::Type;
use rustc_hash::{FxHashMap, FxHashSet};

/// How many types inside one are searched. A data type can hold ever larger ones.
const MAX_SEARCHED_TYPES: usize = 200;

/// What a lowering has learnt of the program's arrays.
#[derive(Default)]
pub struct Arrays {
    /// Whether any code that was built so far makes one.
    pub are_made: bool,
    /// Set once all that the exports reach is built, if none of it does.
    pub are_ruled_out: bool,
    /// Whether it calls a function that [`updates`] could move.
    pub are_updated: bool,
    /// The shapes of the records that hold one.
    pub holders: FxHashSet<ShapeId>,
    held_by: FxHashMap<Ty, bool>,
}

/// `records` are variables whose shape is certain from where they are bound.
pub fn rearrange(cx: &mut Context<'_>, func: &mut Func, records: &Records) {
    if !cx.arrays.holders.is_empty() {
        fields::hoist(&cx.arrays.holders, func, records);
    }
    if cx.arrays.are_updated {
        updates::delay(cx, func);
        elements::vacate(cx, func);
    }
}

impl Context<'_> {
    /// Whether a value of this type can hold an array, other than in a closure.
    pub fn holds_array(&mut self, ty: Ty) -> bool {
        if let Some(known) = self.arrays.held_by.get(&ty) {
            return *known;
        }
        let holds = self.search_for_array(ty);
        self.arrays.held_by.insert(ty, holds);
        holds
    }

    fn search_for_array(&mut self, ty: Ty) -> bool {
        let (mut pending, mut seen) = (vec![ty], FxHashSet::default());
        while let Some(ty) = pending.pop() {
            if seen.len() > MAX_SEARCHED_TYPES || !seen.insert(ty) {
                continue;
            }
            match self.types.get(ty).clone() {
                Type::List(element) => pending.push(element),
                Type::Record(fields) => pending.extend(fields.iter().map(|(_, field)| *field)),
                Type::Data(id, args) => {
                    if self.program.is_library_data(id) && &*self.program.data(id).name == "Array" {
                        return true;
                    }
                    for constructor in 0..self.variant_count(ty) {
                        pending.extend(self.field_types(id, &args, constructor));
                    }
                }
                _ => {}
            }
        }
        false
    }
}
