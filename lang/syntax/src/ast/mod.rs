//! The syntax tree.
//!
//! Brackets leave no node: the span of a parenthesised node includes them. An `Error` node stands
//! for text whose error has been reported, so later stages accept it silently, at any type.

mod decl;
mod exports;
mod expr;
mod format;
mod pattern;
mod types;

pub use decl::*;
pub use exports::*;
pub use expr::*;
pub use format::*;
pub use pattern::*;
pub use types::*;

use crate::Span;

/// A short string that is cheap to clone. It dereferences to, and hashes as, a `str`.
pub type Name = smol_str::SmolStr;

/// A name and where it was written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ident {
    pub name: Name,
    pub span: Span,
}

/// One labelled part of a record, a record pattern or a record type. `{x}` reads as `{x = x}`.
#[derive(Clone, Debug, PartialEq)]
pub struct Field<T> {
    pub label: Ident,
    pub value: T,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    /// A `-` directly applied to a number is part of the literal.
    Int(i64),
    Float(f64),
    Bool(bool),
    Char(char),
    String(Name),
    Unit,
}
