//! Types as they are written.

use super::{Field, Ident};
use crate::Span;

#[derive(Clone, Debug, PartialEq)]
pub struct Type {
    pub kind: TypeKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TypeKind {
    Var(Ident),
    /// `Int`, `Result a e`
    Named {
        name: Ident,
        args: Vec<Type>,
    },
    Unit,
    /// `[a]`: the built-in list, even where a program defines its own `List`.
    List(Box<Type>),
    Tuple(Box<Type>, Box<Type>),
    /// `{x : Int}`, or with `rest`, `{x : Int | r}`: any record that has those fields.
    Record {
        fields: Vec<Field<Type>>,
        rest: Option<Ident>,
    },
    /// `param -> result`, or when `linear`, `param -o result`.
    Function {
        param: Box<Type>,
        result: Box<Type>,
        linear: bool,
    },
    Error,
}

/// `Trait a`, after a `?`.
#[derive(Clone, Debug, PartialEq)]
pub struct Constraint {
    pub trait_name: Ident,
    pub ty: Type,
}

/// `name : type ? constraints`
#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    pub ty: Type,
    pub constraints: Vec<Constraint>,
    /// From the name to the end of the type and its constraints.
    pub span: Span,
}
