//! The least type that holds the values of two others.

use super::{Absent, Class, Dict, List, Mapping, Sequence, Type};

/// Deeper types are `Any`, which ends a type that grows with each turn of a loop.
const MAX_DEPTH: usize = 6;

/// What a join keeps apart, at the cost of longer code. Each is tried only if the program needs it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Precision {
    /// A function has one instance for integers and another for floats.
    pub splits_calls: bool,
    /// An integer and a float meet in `Any`, and not in `Mixed`.
    pub keeps_numbers: bool,
    /// A list and a tuple meet in `Any`, and not in `Several`.
    pub keeps_sequences: bool,
    /// JavaScript's tuples are arrays, so there is nothing to keep apart.
    pub has_only_lists: bool,
    pub filler: Filler,
}

/// What the elements of an `Unfilled` collection are taken to be. Any that fits their uses will do.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Filler {
    #[default]
    Int,
    Text,
    List,
}

impl Filler {
    pub fn next(self) -> Filler {
        match self {
            Filler::Int => Filler::Text,
            _ => Filler::List,
        }
    }

    pub fn ty(self) -> Type {
        match self {
            Filler::Int => Type::Int,
            Filler::Text => Type::Text,
            Filler::List => Type::plain_list(Type::Int),
        }
    }
}

/// A type that both convert to, for comparing them.
pub(crate) fn common(a: &Type, b: &Type) -> Type {
    join(a, b, 0, Precision::default(), &mut |first, _| first)
}

pub(super) fn join(
    a: &Type,
    b: &Type,
    depth: usize,
    precision: Precision,
    merge: &mut dyn FnMut(Class, Class) -> Class,
) -> Type {
    use Type as T;
    sno_budget::checkpoint();
    if depth > MAX_DEPTH {
        return T::Any;
    }
    let either = |x: Absent, y: Absent| if x == y { x } else { Absent::Either };
    let mut inner =
        |x: &Type, y: &Type, deeper: usize| join(x, y, depth + deeper, precision, merge);
    match (a, b) {
        (T::Never, only) | (only, T::Never) if only.depth() + depth > MAX_DEPTH => T::Any,
        (T::Never, only) | (only, T::Never) => only.clone(),
        (T::Unset(x), T::Unset(y)) => T::Unset(inner(x, y, 0).into()),
        (T::Unset(x), y) => T::Unset(inner(x, y, 0).into()),
        (x, T::Unset(y)) => T::Unset(inner(x, y, 0).into()),
        (T::Any, _) | (_, T::Any) => T::Any,
        (T::None(x), T::None(y)) => T::None(either(*x, *y)),
        (T::None(x), T::Maybe(y, held)) | (T::Maybe(y, held), T::None(x)) => {
            T::Maybe(either(*x, *y), held.clone())
        }
        (T::None(absent), held) | (held, T::None(absent)) => T::maybe(*absent, held.clone()),
        (T::Maybe(x, p), T::Maybe(y, q)) => T::maybe(either(*x, *y), inner(p, q, 0)),
        (T::Maybe(absent, x), y) => T::maybe(*absent, inner(x, y, 0)),
        (x, T::Maybe(absent, y)) => T::maybe(*absent, inner(x, y, 0)),
        (T::List(x), T::List(y))
            if precision.keeps_sequences && x.kind.join(y.kind) == Sequence::Several =>
        {
            T::Any
        }
        (T::List(x), T::List(y)) => T::List(List {
            item: inner(&x.item, &y.item, 1).into(),
            class: merge(x.class, y.class),
            kind: match x.kind.join(y.kind) {
                Sequence::Several | Sequence::Tuple if precision.has_only_lists => Sequence::List,
                kind => kind,
            },
            is_unordered: x.is_unordered || y.is_unordered,
        }),
        (T::Tuple(x, ps), T::Tuple(y, qs)) if ps.len() == qs.len() => {
            let parts = ps.iter().zip(qs.iter()).map(|(p, q)| inner(p, q, 1));
            let parts = parts.collect();
            T::Tuple(merge(*x, *y), parts)
        }
        (T::Record(x, ps), T::Record(y, qs))
            if ps.iter().map(|it| &it.0).eq(qs.iter().map(|it| &it.0)) =>
        {
            let fields = ps.iter().zip(qs.iter());
            let fields = fields
                .map(|(p, q)| (p.0.clone(), inner(&p.1, &q.1, 1)))
                .collect();
            T::Record(merge(*x, *y), fields)
        }
        (T::Tuple(..), T::Tuple(..) | T::List(_)) | (T::Record(..), T::Record(..) | T::Dict(_)) => {
            let open = a.opened(b, &mut |x, y| inner(x, y, 1));
            inner(&open, b, 0)
        }
        (T::List(_), T::Tuple(..)) | (T::Dict(_), T::Record(..)) => {
            let open = b.opened(a, &mut |x, y| inner(x, y, 1));
            inner(a, &open, 0)
        }
        (T::Set(x, p), T::Set(y, q)) => {
            let item = inner(p, q, 1).into();
            T::Set(merge(*x, *y), item)
        }
        (T::Set(class, item), T::Dict(dict)) | (T::Dict(dict), T::Set(class, item))
            if dict.kind == Mapping::Set =>
        {
            T::Dict(Dict {
                key: inner(item, &dict.key, 1).into(),
                class: merge(dict.class, *class),
                ..dict.clone()
            })
        }
        (T::Dict(x), T::Dict(y)) if x.kind == y.kind => T::Dict(Dict {
            key: inner(&x.key, &y.key, 1).into(),
            value: inner(&x.value, &y.value, 1).into(),
            class: merge(x.class, y.class),
            kind: x.kind,
        }),
        (T::Function(x), T::Function(y)) => T::Function(merge(*x, *y)),
        _ if a == b => a.clone(),
        (T::Nat | T::Int, T::Nat | T::Int) => T::Int,
        _ if a.is_whole() && b.is_whole() => T::Big,
        (T::Mixed, other) | (other, T::Mixed) if other.is_number() => T::Mixed,
        _ if a.is_number() && b.is_number() && !precision.keeps_numbers => T::Mixed,
        _ => T::Any,
    }
}

impl Sequence {
    fn join(self, other: Sequence) -> Sequence {
        match (self, other) {
            _ if self == other => self,
            (Sequence::Iterator, _) | (_, Sequence::Iterator) => Sequence::Iterator,
            (Sequence::View, _) | (_, Sequence::View) => Sequence::View,
            _ => Sequence::Several,
        }
    }
}
