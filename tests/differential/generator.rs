//! The generator's state. Every piece of a program is made as its text and its meaning together.

use std::rc::Rc;

use crate::reference::{Env, Evaluated, Later, Machine, Meaning, Value};

pub const TUPLE: [&str; 2] = ["fst", "snd"];
pub const RECORD: [&str; 3] = ["a", "b", "c"];

#[derive(Clone, PartialEq)]
pub enum Type {
    Int,
    Float,
    Bool,
    Text,
    List(Rc<Type>),
    /// A tuple when it has two fields.
    Record(Rc<[Type]>),
    Array(Rc<Type>),
    /// Of three or more.
    Tuple(Rc<[Type]>),
    Maybe(Rc<Type>),
    Tree(Rc<Type>),
    Function(Rc<Type>, Rc<Type>),
}

impl Type {
    pub fn list(&self) -> Type {
        Type::List(self.clone().into())
    }

    pub fn array(&self) -> Type {
        Type::Array(self.clone().into())
    }

    pub fn to(&self, result: &Type) -> Type {
        Type::Function(self.clone().into(), result.clone().into())
    }

    /// As a program writes it, where it can stand as an argument.
    pub fn written(&self) -> String {
        let all = |types: &[Type]| Vec::from_iter(types.iter().map(Type::written));
        match self {
            Type::Int => "Int".to_owned(),
            Type::Float => "Float".to_owned(),
            Type::Bool => "Bool".to_owned(),
            Type::Text => "String".to_owned(),
            Type::List(item) => format!("[{}]", item.written()),
            Type::Record(fields) if fields.len() == 3 => {
                let fields = RECORD.iter().zip(all(fields));
                let fields = Vec::from_iter(fields.map(|(label, ty)| format!("{label} : {ty}")));
                format!("{{{}}}", fields.join(", "))
            }
            Type::Record(parts) | Type::Tuple(parts) => format!("({})", all(parts).join(", ")),
            Type::Array(item) => format!("(Array {})", item.written()),
            Type::Maybe(item) => format!("(Maybe {})", item.written()),
            Type::Tree(item) => format!("(Tree {})", item.written()),
            Type::Function(param, result) => {
                format!("({} -> {})", param.written(), result.written())
            }
        }
    }

    /// Floats are left out, since NaN has no place in an order.
    pub fn is_ordered(&self) -> bool {
        match self {
            Type::Float | Type::Function(..) => false,
            Type::List(inner) | Type::Array(inner) | Type::Maybe(inner) | Type::Tree(inner) => {
                inner.is_ordered()
            }
            Type::Record(fields) | Type::Tuple(fields) => fields.iter().all(Type::is_ordered),
            _ => true,
        }
    }
}

/// The tuples of three to eight, with a `#` for each part.
pub fn long_tuple(size: usize) -> &'static str {
    [
        "(#, #, #)",
        "(#, #, #, #)",
        "(#, #, #, #, #)",
        "(#, #, #, #, #, #)",
        "(#, #, #, #, #, #, #)",
        "(#, #, #, #, #, #, #, #)",
    ][size - 3]
}

pub fn labels(fields: usize) -> &'static [&'static str] {
    if fields == 2 { &TUPLE } else { &RECORD }
}

/// An expression. Its text can stand as an argument.
#[derive(Clone)]
pub struct Piece {
    pub text: String,
    pub meaning: Meaning,
}

pub fn piece(text: String, meaning: impl Fn(&mut Machine, &Env) -> Evaluated + 'static) -> Piece {
    Piece {
        text,
        meaning: Rc::new(meaning),
    }
}

/// A form that evaluates all its parts from left to right. Each `#` in `shape` is one of them.
pub fn strict(
    shape: &str,
    parts: Vec<Piece>,
    finish: impl Fn(&mut Machine, &[Value]) -> Evaluated + 'static,
) -> Piece {
    let texts = parts.iter().map(|part| part.text.as_str()).chain([""]);
    let text = shape
        .split('#')
        .zip(texts)
        .flat_map(|(between, part)| [between, part])
        .collect();
    piece(text, move |machine, env| {
        machine.spend(1)?;
        let values = parts.iter().map(|part| (part.meaning)(machine, env));
        let values = values.collect::<Evaluated<Vec<_>>>()?;
        finish(machine, &values)
    })
}

pub fn constant(text: &str, value: Value) -> Piece {
    piece(text.to_owned(), move |_, _| Ok(value.clone()))
}

pub fn variable(name: usize) -> Piece {
    piece(format!("v{name}"), move |_, env| Ok(env.get(name)))
}

/// Text on the next line, and deeper.
pub fn indented(text: &str) -> String {
    format!("\n{text}").replace('\n', "\n  ")
}

/// A top-level function or value. Its meaning finds its arguments in the variables 0, 1 and so on.
#[derive(Clone)]
pub struct Definition {
    pub name: String,
    pub params: Vec<Type>,
    pub result: Type,
    pub meaning: Later,
    /// While its own equations are made: the variables that a recursive call may start with.
    pub smaller: Option<Vec<Piece>>,
}

pub struct Generator {
    pub seed: u64,
    state: u64,
    names: usize,
    pub scope: Vec<(usize, Type)>,
    pub definitions: Vec<Definition>,
    /// How many `try`s are around what is being made.
    pub tries: usize,
}

impl Generator {
    pub fn new(seed: u64) -> Generator {
        Generator {
            seed,
            state: seed,
            names: 10,
            scope: Vec::new(),
            definitions: Vec::new(),
            tries: 0,
        }
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.state = self
            .state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        let mixed = (self.state ^ self.state >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        (mixed >> 33) as usize % bound
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        (!choices.is_empty()).then(|| choices[self.below(choices.len())].clone())
    }

    /// Most often the type of something in scope, so that values are shared and used again.
    pub fn any_type(&mut self, depth: usize) -> Type {
        if self.below(2) == 0
            && let Some((_, ty)) = self.pick(&self.scope.clone())
        {
            return ty;
        }
        match self.below(if depth == 0 { 6 } else { 18 }) {
            0..=2 => Type::Int,
            3 => Type::Text,
            4 => Type::Bool,
            5 => Type::Float,
            6..=8 => self.any_type(depth - 1).list(),
            9 | 10 => Type::Record(
                (0..2 + self.below(2))
                    .map(|_| self.any_type(depth - 1))
                    .collect(),
            ),
            11 => Type::Maybe(self.any_type(depth - 1).into()),
            12 => Type::Tree(self.any_type(depth - 1).into()),
            13 | 14 => self.any_type(depth - 1).array(),
            15 => {
                let most = 1 + self.below(6);
                let size = 3 + self.below(most);
                Type::Tuple(
                    (0..size)
                        .map(|place| self.any_type(usize::from(place == 1) * (depth - 1)))
                        .collect(),
                )
            }
            _ => self.any_type(depth - 1).to(&self.any_type(depth - 1)),
        }
    }

    pub fn ordered_type(&mut self) -> Type {
        Some(self.any_type(2))
            .filter(Type::is_ordered)
            .unwrap_or(Type::Int)
    }

    pub fn declare(&mut self, ty: &Type) -> usize {
        self.names += 1;
        self.scope.push((self.names, ty.clone()));
        self.names
    }

    /// Makes something with new variables of these types in scope.
    pub fn under<T>(
        &mut self,
        types: &[Type],
        make: impl FnOnce(&mut Self, &[usize]) -> T,
    ) -> (Vec<usize>, T) {
        let outer = self.scope.len();
        let names: Vec<usize> = types.iter().map(|ty| self.declare(ty)).collect();
        let made = make(self, &names);
        self.scope.truncate(outer);
        (names, made)
    }
}
