//! The types that an error is about, as data that outlasts inference.

use sno_syntax::Code;

use crate::graph::{Needs, Node};
use crate::{Program, TypeId};

/// A larger type is cut short, as its text in a message is.
const MAX_PARTS: usize = 100;

/// A type at the moment of an error. Inference goes on to change the graph that it came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    Int,
    Float,
    Bool,
    Char,
    String,
    /// An Int or a Float, which nothing has decided yet.
    Number,
    /// A String or a List.
    Sequence,
    List(Box<Shape>),
    /// A function, a record or a data type, by what tells it from others, and its parts.
    Compound(String, Vec<Shape>),
    Variable(TypeId),
    Other,
}

impl Shape {
    pub(crate) fn of(program: &Program, ty: TypeId) -> Shape {
        match program.graph.node(ty) {
            Node::Variable(it) if it.needs.has(Needs::WHOLE) => Shape::Int,
            Node::Variable(it) if it.rigid.is_none() && it.needs.has(Needs::NUM) => Shape::Number,
            Node::Variable(it) if it.rigid.is_none() && it.needs.has(Needs::SEQ) => Shape::Sequence,
            _ => Shape::within(program, ty, &mut MAX_PARTS.clone()),
        }
    }

    fn within(program: &Program, ty: TypeId, room: &mut usize) -> Shape {
        let Some(left) = room.checked_sub(1) else {
            return Shape::Other;
        };
        *room = left;
        let (ty, slot) = program.graph.find(ty);
        let mut parts: Vec<TypeId> = program.graph.children(slot.node).take(left).collect();
        let name = match slot.node {
            Node::Int => return Shape::Int,
            Node::Float => return Shape::Float,
            Node::Bool => return Shape::Bool,
            Node::Char => return Shape::Char,
            Node::String => return Shape::String,
            Node::Variable(_) => return Shape::Variable(ty),
            Node::List(item) => return Shape::List(Shape::within(program, item, room).into()),
            Node::Unit => "()".to_owned(),
            Node::Function { .. } => "->".to_owned(),
            Node::Data(id, _) => program.data(id).name.chars().take(MAX_PARTS).collect(),
            Node::Record(..) => {
                let (mut fields, rest) = program.graph.row(ty);
                fields.truncate(left);
                parts = fields.iter().map(|(_, field)| *field).chain(rest).collect();
                format!(
                    "{:?}",
                    Vec::from_iter(fields.iter().map(|(label, _)| label.0))
                )
            }
            _ => return Shape::Other,
        };
        let parts = parts.into_iter().map(|it| Shape::within(program, it, room));
        Shape::Compound(name, parts.collect())
    }

    pub fn list_of(item: Shape) -> Shape {
        Shape::List(Box::new(item))
    }

    /// Whether it, or a type inside it, is as wanted.
    pub fn any(&self, is_wanted: &dyn Fn(&Shape) -> bool) -> bool {
        is_wanted(self)
            || match self {
                Shape::List(item) => item.any(is_wanted),
                Shape::Compound(_, parts) => parts.iter().any(|part| part.any(is_wanted)),
                _ => false,
            }
    }

    /// The same type, with `to` wherever it has `from`.
    pub fn replacing(&self, from: &Shape, to: &Shape) -> Shape {
        match self {
            _ if self == from => to.clone(),
            Shape::List(item) => Shape::list_of(item.replacing(from, to)),
            Shape::Compound(name, parts) => {
                let parts = parts.iter().map(|part| part.replacing(from, to));
                Shape::Compound(name.clone(), parts.collect())
            }
            other => other.clone(),
        }
    }
}

/// A type, with the text that a message shows for it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Described {
    pub shape: Shape,
    pub text: String,
}

impl Described {
    /// What is wanted where no one type says it, as in "a function".
    pub(crate) fn loosely(shape: Shape, text: impl Into<String>) -> Described {
        let text = text.into();
        Described { shape, text }
    }

    pub(crate) fn number() -> Described {
        Described::loosely(Shape::Number, "Int or Float")
    }

    pub(crate) fn sequence() -> Described {
        Described::loosely(Shape::Sequence, "String or List")
    }
}

impl std::fmt::Display for Described {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.text)
    }
}

/// How types fail to fit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    pub expected: Described,
    pub found: Described,
    pub why: ConflictKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ConflictKind {
    Expression,
    Pattern,
    /// The one type would have to contain itself.
    Infinite,
    /// A signature's variable lacks the trait that is expected.
    Unconstrained,
    NoImpl,
    /// What is found is a function or a handle, inside a type that is to be JSON.
    NoJson,
    /// What is found holds a function, or is one.
    Incomparable {
        is_function: bool,
    },
}

impl Conflict {
    pub fn code(&self) -> Code {
        match self.why {
            ConflictKind::Expression => Code::TypeMismatch,
            ConflictKind::Pattern => Code::PatternMismatch,
            ConflictKind::Infinite => Code::InfiniteType,
            _ => Code::TypeError,
        }
    }

    pub(crate) fn message(&self) -> String {
        let Conflict {
            expected, found, ..
        } = self;
        match self.why {
            ConflictKind::Expression => {
                format!("Type mismatch: expected {expected}, found {found}")
            }
            ConflictKind::Pattern => {
                format!("Pattern mismatch: expected {expected}, found {found}")
            }
            ConflictKind::Infinite => format!("Infinite type: {expected} would have to be {found}"),
            ConflictKind::Unconstrained => {
                format!("The type variable {found} is not declared to have {expected}")
            }
            ConflictKind::NoImpl => format!("No impl of {expected} for {found}"),
            ConflictKind::NoJson => format!("JSON cannot hold a value of type {found}"),
            ConflictKind::Incomparable { is_function } => {
                let verb = if is_function { "is" } else { "holds" };
                format!("Functions cannot be compared, and {found} {verb} one")
            }
        }
    }
}
