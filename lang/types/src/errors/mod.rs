//! The errors about names and types: as data, and in words with the hints that the checker can give
//! at once. Fixes that take further checks to find are not sought here.

mod big_int;
mod calls;
mod conflict;
mod exports;
mod holes;
mod ignored;
mod mismatch;
mod names;
mod problem;

use crate::checker::Checker;
use crate::print::Printer;
use crate::typed::TypeId;
pub use conflict::{Conflict, ConflictKind, Described, Shape};
pub(crate) use holes::Hole;
pub use ignored::misspelt_markers;
pub(crate) use problem::Problem;

/// `1 field`, `2 fields`.
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// How to read a tuple of three or more.
fn tuple_advice(size: usize) -> String {
    let names: Vec<String> = ('a'..='z').take(size).map(String::from).collect();
    format!(
        "Take it apart with a pattern, as in `({}) = value`.",
        names.join(", ")
    )
}

/// A name that the writer may have meant.
pub(super) struct Nearest<'n> {
    pub name: &'n str,
    /// It is a slip of the fingers away, and nothing else is as close.
    pub is_plain: bool,
}

pub(super) fn nearest<'n>(
    written: &str,
    candidates: impl Iterator<Item = &'n str>,
) -> Option<Nearest<'n>> {
    const LONGEST: usize = 64;
    let fold = |name: &str| name.replace('_', "").to_lowercase();
    let (folded, allowed) = (fold(written), (written.chars().count() / 3).clamp(1, 3));
    let similar = candidates.filter(|name| {
        written.len() <= LONGEST && *name != written && name.len().abs_diff(written.len()) <= 3
    });
    let similar = similar.inspect(|_| sno_budget::checkpoint());
    let scored = similar.map(|name| (strsim::osa_distance(&folded, &fold(name)), name));
    let mut near: Vec<_> = scored
        .filter(|(distance, _)| *distance <= allowed && *distance < folded.len())
        .collect();
    near.sort_unstable();
    near.dedup();
    let &(distance, name) = near.first()?;
    let is_alone = near.get(1).is_none_or(|(next, _)| *next > distance);
    Some(Nearest {
        name,
        is_plain: is_alone && (distance == 0 || distance == 1 && is_slip(written, name)),
    })
}

/// Short names, names that differ in a digit, and `item` beside `items` are near on purpose.
fn is_slip(written: &str, meant: &str) -> bool {
    let digits = |name: &str| name.matches(char::is_numeric).collect::<String>();
    let is_swap = written.len() == meant.len() && strsim::levenshtein(written, meant) == 2;
    let is_long = written.len() >= 5
        || written.len() == 4 && meant.len() == 5
        || written.len() >= 3 && is_swap;
    is_long && digits(written) == digits(meant) && meant.strip_suffix('s') != Some(written)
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
