//! Patterns.

use super::{Field, Ident, Literal};
use crate::Span;

#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    pub kind: PatternKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PatternKind {
    Wildcard,
    Var(Ident),
    Literal(Literal),
    /// `Just p`, `Module.Circle r`
    Constructor {
        module: Option<Box<Ident>>,
        name: Ident,
        args: Vec<Pattern>,
    },
    /// `[]` or `[p q]`
    List(Vec<Pattern>),
    /// `(head:tail)`
    Cons {
        head: Box<Pattern>,
        tail: Box<Pattern>,
    },
    Tuple(Vec<Pattern>),
    /// `p | q`, with at least two.
    Alternatives(Vec<Pattern>),
    Record(Vec<Field<Pattern>>),
    /// Matches anything. It binds the names that the unreadable text seemed to hold, at any type.
    Error(Vec<Ident>),
}
