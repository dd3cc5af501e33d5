//! Types as a graph of shared nodes, with union-find over its variables.
//!
//! Every node has a level, which is at least that of each variable inside it. A variable's level
//! is the depth of the binding that it belongs to, so a walk can skip what cannot concern it, and
//! generalising needs no walk at all.

use crate::layer::{Layer, Run};
use crate::typed::{DataId, Label, TypeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Node {
    Int,
    Float,
    Bool,
    Char,
    String,
    Unit,
    List(TypeId),
    Function {
        param: TypeId,
        result: TypeId,
    },
    Data(DataId, Run),
    /// Fields sorted by label, and what stands for the others.
    Record(Run, Option<TypeId>),
    Variable,
}

#[derive(Debug, Default)]
pub(crate) struct Graph {
    pub nodes: Layer<Node>,
    pub args: Layer<TypeId>,
    pub fields: Layer<(Label, TypeId)>,
}
