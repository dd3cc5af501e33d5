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
    /// `Int`, `Result a e`, `Module.Shape`
    Named {
        module: Option<Box<Ident>>,
        name: Ident,
        args: Vec<Type>,
    },
    Unit,
    /// `[a]`: the built-in list, even where a program defines its own `List`.
    List(Box<Type>),
    Tuple(Vec<Type>),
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

impl Type {
    /// The types directly inside this one.
    pub fn parts(&self) -> Vec<&Type> {
        match &self.kind {
            TypeKind::Var(_) | TypeKind::Unit | TypeKind::Error => Vec::new(),
            TypeKind::Named { args: parts, .. } | TypeKind::Tuple(parts) => parts.iter().collect(),
            TypeKind::List(item) => vec![item],
            TypeKind::Record { fields, .. } => fields.iter().map(|field| &field.value).collect(),
            TypeKind::Function { param, result, .. } => vec![param, result],
        }
    }

    /// Whether this type, or one at any depth inside it, is as wanted.
    pub fn any(&self, is_wanted: &impl Fn(&TypeKind) -> bool) -> bool {
        sno_budget::checkpoint();
        is_wanted(&self.kind) || self.parts().into_iter().any(|part| part.any(is_wanted))
    }
}
