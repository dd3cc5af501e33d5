//! Synoema's types, at the border of a translation.

use std::fmt;
use std::rc::Rc;

use sno_types::{Label, Program, TypeId, TypeView};

use crate::types::Type;

/// A type of more parts than this is taken as one of which nothing is known.
const MAX_PARTS: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Int,
    Float,
    Bool,
    Text,
    Unit,
    List(Box<Shape>),
    Tuple(Vec<Shape>),
    Record(Vec<(Rc<str>, Shape)>),
    /// One of the library's: `Maybe`, `Set`, `Dict` or `BigInt`.
    Library(&'static str, Vec<Shape>),
    /// With all its parameters, of which the only one may be `()`.
    Function(Vec<Shape>, Box<Shape>),
    Variable(u32),
    /// Any other, which a translation can only pass on. It has this name.
    Opaque(Rc<str>),
}

impl Shape {
    pub fn of(program: &Program, ty: TypeId) -> Shape {
        Shape::within(program, ty, &mut MAX_PARTS.clone())
    }

    fn within(program: &Program, ty: TypeId, room: &mut usize) -> Shape {
        let Some(left) = room.checked_sub(1) else {
            return Shape::Opaque("".into());
        };
        *room = left;
        let mut part = |ty: TypeId| Shape::within(program, ty, room);
        match program.view(ty) {
            TypeView::Int => Shape::Int,
            TypeView::Float => Shape::Float,
            TypeView::Bool => Shape::Bool,
            TypeView::String => Shape::Text,
            TypeView::Unit => Shape::Unit,
            TypeView::Char => Shape::Opaque("Char".into()),
            TypeView::Variable { id, .. } => Shape::Variable(id.0),
            TypeView::List(item) => Shape::list(part(item)),
            TypeView::Function(param, result) => match (part(param), part(result)) {
                (first, Shape::Function(more, result)) => {
                    Shape::Function([vec![first], more].concat(), result)
                }
                (only, result) => Shape::Function(vec![only], result.into()),
            },
            TypeView::Data(id, args) => {
                let name = &*program.data(id).name;
                let mut known = ["Maybe", "Set", "Dict", "BigInt"].into_iter();
                match known.find(|known| *known == name && program.is_library_data(id)) {
                    Some(name) => Shape::Library(name, args.iter().copied().map(part).collect()),
                    None => Shape::Opaque(name.into()),
                }
            }
            TypeView::Record { mut fields, .. } => {
                fields.sort_by_key(|field| field.0.0);
                if Label::is_tuple(fields.iter().map(|field| field.0)) {
                    return Shape::Tuple(fields.iter().map(|field| part(field.1)).collect());
                }
                let named = |(label, ty)| (program.label_name(label).into(), part(ty));
                Shape::Record(fields.into_iter().map(named).collect())
            }
        }
    }

    /// That of a value which has been made fit for Synoema, if a signature can name it.
    pub(crate) fn of_plain(ty: &Type) -> Option<Shape> {
        let parts = ty.parts().into_iter().map(Shape::of_plain);
        let mut parts: Vec<Shape> = parts.collect::<Option<_>>()?;
        Some(match ty {
            Type::Never | Type::Nat | Type::Int => Shape::Int,
            Type::Float | Type::Mixed => Shape::Float,
            Type::Bool => Shape::Bool,
            Type::Text => Shape::Text,
            Type::None(_) => Shape::Unit,
            Type::Big => Shape::Library("BigInt", parts),
            Type::Maybe(..) => Shape::Library("Maybe", parts),
            Type::Set(..) => Shape::Library("Set", parts),
            Type::Dict(_) => Shape::Library("Dict", parts),
            Type::List(_) => Shape::list(parts.pop()?),
            Type::Tuple(..) => Shape::Tuple(parts),
            Type::Record(_, fields) => {
                Shape::Record(fields.iter().map(|it| it.0.clone()).zip(parts).collect())
            }
            Type::Unset(_) | Type::Function(_) | Type::Opaque(..) | Type::Any => return None,
        })
    }

    pub(crate) fn list(item: Shape) -> Shape {
        Shape::List(item.into())
    }

    pub(crate) fn parts(&self) -> Vec<&Shape> {
        match self {
            Shape::List(item) => vec![item],
            Shape::Tuple(parts) | Shape::Library(_, parts) => parts.iter().collect(),
            Shape::Record(fields) => fields.iter().map(|field| &field.1).collect(),
            Shape::Function(params, result) => params.iter().chain([&**result]).collect(),
            _ => Vec::new(),
        }
    }

    pub(crate) fn has_variable(&self, variable: u32) -> bool {
        *self == Shape::Variable(variable)
            || self.parts().iter().any(|it| it.has_variable(variable))
    }

    fn as_argument(&self) -> String {
        match self {
            Shape::List(_) | Shape::Function(..) => format!("({self})"),
            Shape::Library(_, args) if !args.is_empty() => format!("({self})"),
            _ => self.to_string(),
        }
    }
}

/// As a signature writes it.
impl fmt::Display for Shape {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Shape::Int => write!(out, "Int"),
            Shape::Float => write!(out, "Float"),
            Shape::Bool => write!(out, "Bool"),
            Shape::Text => write!(out, "String"),
            Shape::Unit => write!(out, "()"),
            Shape::Variable(number) => write!(out, "t{number}"),
            Shape::Opaque(name) => write!(out, "{name}"),
            Shape::List(item) => write!(out, "List {}", item.as_argument()),
            Shape::Library(name, args) => {
                write!(out, "{name}")?;
                args.iter()
                    .try_for_each(|arg| write!(out, " {}", arg.as_argument()))
            }
            Shape::Tuple(parts) => {
                let parts: Vec<String> = parts.iter().map(Shape::to_string).collect();
                write!(out, "({})", parts.join(", "))
            }
            Shape::Record(fields) => {
                let fields = fields.iter().map(|(name, ty)| format!("{name} : {ty}"));
                write!(out, "{{{}}}", Vec::from_iter(fields).join(", "))
            }
            Shape::Function(params, result) => {
                for param in params {
                    match param {
                        Shape::Function(..) => write!(out, "({param}) -> ")?,
                        _ => write!(out, "{param} -> ")?,
                    }
                }
                write!(out, "{result}")
            }
        }
    }
}
