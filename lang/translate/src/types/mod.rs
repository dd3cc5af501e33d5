//! The types of Python's and JavaScript's values, as far as a program's own text shows them.
//!
//! They form a lattice of finite height, from `Never` to `Any`. A value that meets another at the
//! end of a branch, in a list or in a parameter is converted to the join of their types.

mod join;

use std::rc::Rc;

use join::join;
pub(crate) use join::{Precision, common};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Type {
    /// No value has come here so far.
    Never,
    /// Held as `()`.
    None(Absent),
    Bool,
    /// An Int that is not negative. Only a function's own variables are known to be one.
    Nat,
    Int,
    Big,
    Float,
    /// An integer or a float, held as a Float.
    Mixed,
    Text,
    List(List),
    /// Of two to eight parts. Others are lists.
    Tuple(Class, Rc<[Type]>),
    Set(Class, Rc<Type>),
    Dict(Dict),
    /// A dictionary or an object whose keys are fixed names.
    Record(Class, Rc<[(Rc<str>, Type)]>),
    Maybe(Absent, Rc<Type>),
    /// A variable that some path does not bind. Held as a `Maybe`.
    Unset(Rc<Type>),
    /// The class has the types of the parameters and the result.
    Function(Class),
    /// Something of a library's, such as a match, and what is known about it.
    Opaque(&'static str, Rc<str>),
    /// Held as the helper type `Value`.
    Any,
}

/// Which of JavaScript's two absent values. Python's `None` is `Null`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Absent {
    Null,
    Undefined,
    Either,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct List {
    pub class: Class,
    pub item: Rc<Type>,
    pub kind: Sequence,
    /// Its order is that of a Python set, which depends on hashes.
    pub is_unordered: bool,
}

/// What a list is in its own language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sequence {
    List,
    Tuple,
    Deque,
    Range,
    /// Such as `d.keys()`, which follows its dictionary.
    View,
    /// It can be read once.
    Iterator,
    /// A list here, and a tuple or a range there.
    Several,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Dict {
    pub class: Class,
    pub key: Rc<Type>,
    pub value: Rc<Type>,
    pub kind: Mapping,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mapping {
    /// Python's `dict`, or JavaScript's object, whose keys are text.
    Plain,
    Counter,
    /// A `defaultdict` of this built-in type.
    Default(&'static str),
    DefaultInt(i64),
    /// An `OrderedDict`, whose `==` minds the order.
    Ordered,
    /// JavaScript's.
    Map,
    /// JavaScript's, where its order is seen. Each member is a key.
    Set,
}

/// Where a collection is made. Places whose collections meet are one class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Class(u32);

impl Class {
    /// That of a linked list which no variable holds, as the library takes and gives them.
    pub const PLAIN: Class = Class(0);
}

/// What the uses of a class have shown.
#[derive(Clone, Copy)]
pub(crate) enum Mark {
    /// A list is read or changed by position.
    Array,
    /// A tuple is used as a list, or a record as a dictionary.
    Open,
    /// One collection may hold the same one twice.
    Repeated,
    /// A top-level value or a closure holds one.
    Constant,
    /// Nothing is ever put in, so its elements have the type of a `Filler`.
    Unfilled,
    /// Reading a `defaultdict` may have added keys.
    HasStrayKeys,
    /// A dictionary was filled in the order of a Python set.
    Unordered,
    /// An `undefined` in an array of JavaScript's may be a hole.
    Holes,
    /// A value of several types may hold one.
    Boxed,
    /// It was taken out of a value of several types, so it may be any that is `Boxed`.
    Unboxed,
}

pub(crate) struct Classes {
    parents: Vec<Class>,
    marks: Vec<u16>,
    pub precision: Precision,
    /// Something was learned, so code that was made earlier may be wrong.
    pub is_changed: bool,
}

impl Default for Classes {
    fn default() -> Classes {
        Classes {
            parents: vec![Class::PLAIN],
            marks: vec![0],
            precision: Precision::default(),
            is_changed: false,
        }
    }
}

impl Classes {
    pub fn add(&mut self) -> Class {
        let class = Class(self.parents.len() as u32);
        self.parents.push(class);
        self.marks.push(0);
        class
    }

    pub fn root(&self, mut class: Class) -> Class {
        while self.parents[class.0 as usize] != class {
            class = self.parents[class.0 as usize];
        }
        class
    }

    pub fn has(&self, class: Class, mark: Mark) -> bool {
        self.marks[self.root(class).0 as usize] & 1 << mark as u8 != 0
    }

    pub fn mark(&mut self, class: Class, mark: Mark) {
        if class != Class::PLAIN && !self.has(class, mark) {
            let root = self.root(class);
            self.marks[root.0 as usize] |= 1 << mark as u8;
            self.is_changed = true;
        }
    }

    fn merge(&mut self, first: Class, second: Class) -> Class {
        if first == Class::PLAIN {
            return second;
        }
        let (a, b) = (self.root(first), self.root(second));
        if a != b && b != Class::PLAIN {
            let (kept, gone) = (a.min(b), a.max(b));
            self.parents[gone.0 as usize] = kept;
            self.marks[kept.0 as usize] |= self.marks[gone.0 as usize];
            self.is_changed = true;
        }
        first
    }

    /// The type of a place that holds values of both. Their collections become one class.
    pub fn join(&mut self, a: &Type, b: &Type) -> Type {
        let precision = self.precision;
        join(a, b, 0, precision, &mut |x, y| self.merge(x, y))
    }
}

impl Type {
    /// A linked list, as the library takes and gives them.
    pub fn plain(kind: Sequence, item: Type) -> Type {
        Type::List(List {
            class: Class::PLAIN,
            item: item.widened().into(),
            kind,
            is_unordered: false,
        })
    }

    pub fn plain_list(item: Type) -> Type {
        Type::plain(Sequence::List, item)
    }

    pub fn plain_tuple(parts: impl IntoIterator<Item = Type>) -> Type {
        Type::Tuple(Class::PLAIN, parts.into_iter().collect())
    }

    pub fn plain_set(item: Type) -> Type {
        Type::Set(Class::PLAIN, item.widened().into())
    }

    pub fn plain_dict(kind: Mapping, key: Type, value: Type) -> Type {
        Type::Dict(Dict {
            class: Class::PLAIN,
            key: key.widened().into(),
            value: value.widened().into(),
            kind,
        })
    }

    /// `held` is neither absent nor a `Maybe`.
    pub fn maybe(absent: Absent, held: Type) -> Type {
        match held {
            Type::Any => Type::Any,
            _ => Type::Maybe(absent, held.into()),
        }
    }

    pub fn is_whole(&self) -> bool {
        matches!(self, Type::Nat | Type::Int | Type::Big)
    }

    pub fn is_number(&self) -> bool {
        self.is_whole() || matches!(self, Type::Float | Type::Mixed)
    }

    pub fn is_sequence(&self, kind: Sequence) -> bool {
        matches!(self, Type::List(list) if list.kind == kind)
    }

    pub fn class(&self) -> Option<Class> {
        match self {
            Type::List(List { class, .. })
            | Type::Dict(Dict { class, .. })
            | Type::Tuple(class, _)
            | Type::Set(class, _)
            | Type::Record(class, _) => Some(*class),
            _ => None,
        }
    }

    pub fn parts(&self) -> Vec<&Type> {
        match self {
            Type::List(List { item, .. })
            | Type::Set(_, item)
            | Type::Maybe(_, item)
            | Type::Unset(item) => vec![item],
            Type::Tuple(_, parts) => parts.iter().collect(),
            Type::Dict(dict) => vec![&dict.key, &dict.value],
            Type::Record(_, fields) => fields.iter().map(|field| &field.1).collect(),
            _ => Vec::new(),
        }
    }

    /// The type with a new class and new parts.
    pub fn rebuilt(&self, class: Class, part: &mut dyn FnMut(&Type) -> Type) -> Type {
        match self {
            Type::List(list) => Type::List(List {
                class,
                item: part(&list.item).into(),
                ..*list
            }),
            Type::Tuple(_, parts) => Type::Tuple(class, parts.iter().map(part).collect()),
            Type::Set(_, item) => Type::Set(class, part(item).into()),
            Type::Dict(dict) => Type::Dict(Dict {
                class,
                key: part(&dict.key).into(),
                value: part(&dict.value).into(),
                kind: dict.kind,
            }),
            Type::Record(_, fields) => {
                let fields = fields.iter().map(|(name, ty)| (name.clone(), part(ty)));
                Type::Record(class, fields.collect())
            }
            Type::Maybe(absent, held) => Type::maybe(*absent, part(held)),
            Type::Unset(held) => Type::Unset(part(held).into()),
            _ => self.clone(),
        }
    }

    /// As the library would give it.
    pub fn without_classes(&self) -> Type {
        self.rebuilt(Class::PLAIN, &mut Type::without_classes)
    }

    /// Whether it, or any type inside it, passes a test.
    pub fn has(&self, test: &dyn Fn(&Type) -> bool) -> bool {
        sno_budget::checkpoint();
        test(self) || self.parts().iter().any(|part| part.has(test))
    }

    /// How many do.
    pub fn count(&self, test: &dyn Fn(&Type) -> bool) -> usize {
        let inside: usize = self.parts().iter().map(|part| part.count(test)).sum();
        inside + usize::from(test(self))
    }

    /// Without what it says about signs. Other callers than today's may pass any.
    pub fn widened(&self) -> Type {
        match self {
            Type::Nat => Type::Int,
            _ => self.rebuilt(self.class().unwrap_or(Class::PLAIN), &mut Type::widened),
        }
    }

    fn depth(&self) -> usize {
        sno_budget::checkpoint();
        let deepest = self.parts().into_iter().map(Type::depth).max();
        deepest.unwrap_or(0) + usize::from(self.class().is_some())
    }

    /// A tuple as a list, or a record as a dictionary of the kind of `beside`.
    pub fn opened(&self, beside: &Type, join: &mut dyn FnMut(&Type, &Type) -> Type) -> Type {
        let item = self
            .parts()
            .into_iter()
            .fold(Type::Never, |all, part| join(&all, part));
        let open = match (self, beside) {
            (Type::Tuple(..), _) => Type::plain(Sequence::Tuple, item),
            (_, Type::Dict(dict)) => Type::plain_dict(dict.kind, Type::Text, item),
            _ => Type::plain_dict(Mapping::Plain, Type::Text, item),
        };
        open.rebuilt(self.class().unwrap_or(Class::PLAIN), &mut Type::clone)
    }

    /// For messages.
    pub fn describe(&self) -> &'static str {
        match self {
            Type::Never | Type::Unset(_) => "a value of no known type",
            Type::None(_) => "a missing value",
            Type::Bool => "a Bool",
            Type::Nat | Type::Int | Type::Big => "an integer",
            Type::Float => "a float",
            Type::Mixed => "a number that may be an integer or a float",
            Type::Text => "a string",
            Type::List(list) => match list.kind {
                Sequence::Iterator => "an iterator",
                Sequence::Range => "a range",
                Sequence::Tuple => "a tuple",
                Sequence::Deque => "a deque",
                Sequence::Several => "a value that may be a list or a tuple",
                Sequence::List | Sequence::View => "a list",
            },
            Type::Tuple(..) => "a tuple",
            Type::Set(..) => "a set",
            Type::Record(..) if self.parts().iter().any(|it| matches!(it, Type::Opaque(..))) => {
                "an object"
            }
            Type::Dict(_) | Type::Record(..) => "a dictionary",
            Type::Maybe(..) => "a value that may be missing",
            Type::Function(_) => "a function",
            Type::Opaque(name, _) => name,
            Type::Any => "a value that has several types",
        }
    }
}
