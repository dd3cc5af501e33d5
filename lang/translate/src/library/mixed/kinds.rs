//! What a value is at run time, as sets of bits.

use crate::ast::Language;
use crate::types::{Absent, Mapping, Sequence, Type};

pub(crate) type Kinds = u16;

/// Python's `None`, and JavaScript's `null`.
pub(super) const NULL: Kinds = 1;
pub(super) const UNDEFINED: Kinds = 1 << 1;
pub(super) const BOOL: Kinds = 1 << 2;
pub(super) const INT: Kinds = 1 << 3;
pub(super) const BIG: Kinds = 1 << 4;
pub(super) const FLOAT: Kinds = 1 << 5;
pub(super) const TEXT: Kinds = 1 << 6;
pub(super) const LIST: Kinds = 1 << 7;
pub(super) const TUPLE: Kinds = 1 << 8;
pub(super) const SET: Kinds = 1 << 9;
pub(super) const DICT: Kinds = 1 << 10;
/// A `Counter`, a `defaultdict` or a `Map`. No variant is for this or the next two.
pub(super) const SPECIAL_DICT: Kinds = 1 << 11;
pub(super) const FUNCTION: Kinds = 1 << 12;
pub(super) const OTHER: Kinds = 1 << 13;

pub(super) const ALL: Kinds = Kinds::MAX;
pub(super) const ABSENT: Kinds = NULL | UNDEFINED;
pub(super) const WHOLE: Kinds = BOOL | INT | BIG;
pub(super) const NUMBER: Kinds = WHOLE | FLOAT;
pub(super) const SEQUENCE: Kinds = LIST | TUPLE;
pub(super) const COLLECTION: Kinds = SEQUENCE | SET | DICT;

pub(super) fn is_within(kinds: Kinds, others: Kinds) -> bool {
    kinds & !others == 0
}

pub(super) fn of_absent(absent: Absent) -> Kinds {
    match absent {
        Absent::Null => NULL,
        Absent::Undefined => UNDEFINED,
        Absent::Either => ABSENT,
    }
}

pub(super) fn of_type(ty: &Type, language: Language) -> Kinds {
    match ty {
        Type::Never => 0,
        Type::None(absent) => of_absent(*absent),
        Type::Bool => BOOL,
        Type::Nat | Type::Int => INT,
        Type::Big => BIG,
        Type::Float => FLOAT,
        Type::Mixed => INT | FLOAT,
        Type::Text => TEXT,
        _ if crate::library::python::objects::is_object(ty) => OTHER,
        Type::List(_) | Type::Tuple(..) if language == Language::JavaScript => {
            match ty.is_sequence(Sequence::Iterator) {
                true => LIST | OTHER,
                false => LIST,
            }
        }
        Type::List(list) => match list.kind {
            Sequence::List => LIST,
            Sequence::Tuple => TUPLE,
            Sequence::Deque | Sequence::Range => OTHER,
            // A list that has met one of these has its kind.
            Sequence::View | Sequence::Iterator | Sequence::Several => SEQUENCE | OTHER,
        },
        Type::Tuple(..) => TUPLE,
        Type::Set(..) => SET,
        Type::Dict(dict) if dict.kind != Mapping::Plain => SPECIAL_DICT,
        // An object of one of the program's classes.
        Type::Record(..)
            if ty
                .parts()
                .iter()
                .any(|it| matches!(it, Type::Opaque("an object", _))) =>
        {
            OTHER
        }
        Type::Dict(_) | Type::Record(..) => DICT,
        Type::Maybe(absent, held) => of_absent(*absent) | of_type(held, language),
        Type::Unset(held) => of_type(held, language),
        Type::Function(_) => FUNCTION,
        Type::Opaque(..) => OTHER,
        Type::Any => ALL,
    }
}
