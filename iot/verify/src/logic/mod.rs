//! Formulas over 64-bit integers, as circuits that a SAT solver can decide. It knows no language.

mod arithmetic;
mod circuit;
mod elimination;
mod linear;
mod path;
mod solver;
#[cfg(test)]
mod tests;
mod word;

pub use arithmetic::{Bitwise, Shift, Wrapping};
pub use circuit::Bit;
pub use path::{Mark, Path, Truth};
pub use solver::{Answer, Model};
pub use word::Word;
