//! How values lie in memory. `memory.sno` describes the cell's header and the size classes.

use crate::context::Context;
use crate::mir::{Atom, Case, FuncId, Repr, ShapeId, Ty};
use crate::mono::Type;
use sno_ir::Access;
use sno_types::{Data, DataId, Label, TypeView};
use std::rc::Rc;
use std::sync::Arc;

pub const HEADER_BYTES: u32 = 8;
/// Where the header's second word is: tag, pointers and class.
pub const DESCRIPTOR_OFFSET: u32 = 4;
pub const TAG_SHIFT: u32 = 16;
pub const MAX_TAGS: usize = 1 << 16;
const POINTERS_SHIFT: u32 = 6;
const MAX_POINTERS: u32 = (1 << (TAG_SHIFT - POINTERS_SHIFT)) - 1;
const LARGEST_EXACT_CLASS: u32 = 32;

/// It follows the free lists.
pub const SITE_ADDRESS: u32 = sno_std::host::SITE_ADDRESS;
/// Not zero while a rule is running.
pub const BUSY_ADDRESS: u32 = SITE_ADDRESS + 4;
pub const STATICS_ADDRESS: u32 = BUSY_ADDRESS + 4;

/// Below the heap of fast code: a list of free runs for each power of two.
pub const RUN_LISTS_BYTES: u32 = 128;

/// The variants of a list.
pub const NIL: u32 = 0;
pub const CONS: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Data {
        tag: u32,
    },
    /// The first arguments of `target`, which needs `missing` more.
    Closure {
        ty: Ty,
        target: FuncId,
        missing: u32,
    },
}

/// The layout of a cell. Types whose cells look alike share one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub kind: Kind,
    pub fields: Vec<Repr>,
}

impl Repr {
    /// How memory holds such a value, unless it is a unit.
    pub fn access(self) -> Access {
        match self {
            Repr::I64 => Access::I64,
            Repr::F64 => Access::F64,
            Repr::Unit | Repr::I32 | Repr::Cell => Access::I32,
        }
    }

    pub fn bytes(self) -> u32 {
        match self {
            Repr::Unit => 0,
            Repr::I32 | Repr::Cell => 4,
            Repr::I64 | Repr::F64 => 8,
        }
    }
}

impl Shape {
    pub fn pointers(&self) -> u32 {
        self.fields
            .iter()
            .filter(|field| **field == Repr::Cell)
            .count() as u32
    }

    /// Each field's offset in the cell: pointers first, then the others.
    pub fn offsets(&self) -> impl Iterator<Item = u32> + use<'_> {
        let mut next = [HEADER_BYTES + 4 * self.pointers(), HEADER_BYTES];
        self.fields.iter().map(move |field| {
            let next = &mut next[usize::from(*field == Repr::Cell)];
            *next += field.bytes();
            *next - field.bytes()
        })
    }

    pub fn offset(&self, field: u32) -> u32 {
        self.offsets()
            .nth(field as usize)
            .expect("the shape has this field")
    }

    pub fn bytes(&self) -> u32 {
        HEADER_BYTES + self.fields.iter().map(|field| field.bytes()).sum::<u32>()
    }

    pub fn class(&self) -> u32 {
        match self.bytes() / 4 {
            // The free lists of smaller classes hold the heap's bounds.
            words @ ..=LARGEST_EXACT_CLASS => words.max(3),
            _ => self.bytes().next_power_of_two().trailing_zeros() + 25,
        }
    }

    /// The header's second word, without a class, as static cells have it.
    pub fn descriptor(&self, tag: u32) -> u32 {
        tag << TAG_SHIFT | self.pointers() << POINTERS_SHIFT
    }

    /// Such a cell exists once, is never freed, and needs no counting.
    pub fn is_singleton(&self) -> bool {
        self.fields.is_empty()
    }
}

/// Something at a fixed address.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Static {
    Text(Arc<str>),
    Cell(ShapeId, Vec<Atom>),
    /// Where a top-level value is kept once the function has computed it: a state, then the value.
    Slot(FuncId, Repr),
}

#[derive(Clone, Copy, Debug)]
pub enum Storage {
    /// A number: every variant of the type is without fields.
    Enum(u32),
    /// The type's only variant is held as its only field.
    Transparent,
    /// A record without fields.
    Nothing,
    Cell(ShapeId),
}

/// One way to build a value of a list, record or data type.
pub struct Variant {
    pub storage: Storage,
    pub fields: Vec<Ty>,
    /// Whether it is its type's only variant, and a field of its cell can hold an array.
    pub is_array_holder: bool,
}

impl Variant {
    pub fn case(&self) -> Case {
        match self.storage {
            Storage::Enum(number) => Case::Int(number.into()),
            Storage::Cell(shape) => Case::Shape(shape),
            Storage::Transparent | Storage::Nothing => Case::Other,
        }
    }
}

fn is_enum(data: &Data) -> bool {
    data.constructors
        .iter()
        .all(|constructor| constructor.fields.is_empty())
}

fn only_field(data: &Data) -> Option<sno_types::TypeId> {
    match data.constructors.as_slice() {
        [only] if only.fields.len() == 1 => Some(only.fields[0]),
        _ => None,
    }
}

impl Context<'_> {
    /// Whether this is `Fd` in a program with `try`, which asks its count whether to close it.
    pub fn is_watched(&self, id: DataId) -> bool {
        self.has_try && self.program.is_library_data(id) && &*self.program.data(id).name == "Fd"
    }

    /// A wrapper around another wrapper keeps its cell, or `T = T T` would have no representation.
    fn is_transparent(&self, id: DataId) -> bool {
        only_field(self.program.data(id)).is_some_and(|field| match self.program.view(field) {
            TypeView::Data(inner, _) => only_field(self.program.data(inner)).is_none(),
            _ => true,
        })
    }

    pub fn repr(&mut self, ty: Ty) -> Repr {
        match self.types.get(ty) {
            Type::Int => Repr::I64,
            Type::Float => Repr::F64,
            Type::Bool | Type::Char => Repr::I32,
            Type::Unit => Repr::Unit,
            Type::Record(fields) if fields.is_empty() => Repr::Unit,
            Type::Data(data, _) if is_enum(self.program.data(*data)) => Repr::I32,
            Type::Data(data, _) if self.is_transparent(*data) => {
                let inner = self.variant(ty, 0).fields[0];
                self.repr(inner)
            }
            _ => Repr::Cell,
        }
    }

    pub fn variant_count(&self, ty: Ty) -> u32 {
        match self.types.get(ty) {
            Type::List(_) => 2,
            Type::Data(data, _) => self.program.data(*data).constructors.len() as u32,
            _ => 1,
        }
    }

    pub fn variant(&mut self, ty: Ty, index: u32) -> Rc<Variant> {
        if let Some(variant) = self.variants.get(&(ty, index)) {
            return variant.clone();
        }
        let (storage, fields) = match self.types.get(ty).clone() {
            Type::List(_) if index == NIL => (None, Vec::new()),
            Type::List(element) => (None, vec![element, ty]),
            Type::Record(fields) if fields.is_empty() => (Some(Storage::Nothing), Vec::new()),
            Type::Record(fields) => (None, fields.into_iter().map(|(_, field)| field).collect()),
            Type::Data(id, args) => {
                let data = self.program.data(id);
                let transparent = self.is_transparent(id).then_some(Storage::Transparent);
                (
                    is_enum(data)
                        .then_some(Storage::Enum(index))
                        .or(transparent),
                    self.field_types(id, &args, index),
                )
            }
            other => unreachable!("{other:?} has no variants"),
        };
        let storage = storage.unwrap_or_else(|| {
            let reprs = fields.iter().map(|field| self.repr(*field)).collect();
            Storage::Cell(self.shape(Kind::Data { tag: index }, reprs))
        });
        let mut is_array_holder = false;
        if let (Storage::Cell(shape), 1) = (storage, self.variant_count(ty))
            && fields.iter().any(|field| self.holds_array(*field))
        {
            self.arrays.holders.insert(shape);
            is_array_holder = true;
        }
        let variant = Rc::new(Variant {
            storage,
            fields,
            is_array_holder,
        });
        self.variants.insert((ty, index), variant.clone());
        variant
    }

    /// Where a record of this type keeps a field, among the fields of its variant.
    pub fn field_position(&self, record: Ty, label: Label) -> u32 {
        let Type::Record(fields) = self.types.get(record) else {
            unreachable!("the checker allows fields of records only");
        };
        fields
            .binary_search_by_key(&label, |(label, _)| *label)
            .expect("the checker found this field") as u32
    }

    /// A record's fields as positions and labels, in the order in which they are shown and compared.
    pub fn fields_in_order(&self, fields: &[(Label, Ty)]) -> Vec<(u32, Label)> {
        let mut ordered: Vec<_> = (0..).zip(fields.iter().map(|(label, _)| *label)).collect();
        self.program.order_fields(&mut ordered, |(_, label)| *label);
        ordered
    }

    pub fn shape(&mut self, kind: Kind, fields: Vec<Repr>) -> ShapeId {
        let shape = Shape { kind, fields };
        // The last tag with the most pointers is the header of an array.
        let tags = MAX_TAGS - usize::from(shape.pointers() == MAX_POINTERS);
        if shape.pointers() > MAX_POINTERS
            || matches!(kind, Kind::Data { tag } if tag as usize >= tags)
        {
            self.too_complex(
                format!("A value has more than {MAX_POINTERS} fields, or its type more than {MAX_TAGS} constructors"),
                "Keep the values in a list or a Map, or split the type.",
            );
        }
        self.shapes.intern(shape)
    }

    pub fn tag(&self, shape: ShapeId) -> u32 {
        match self.shapes.get(shape).kind {
            Kind::Data { tag } => tag,
            Kind::Closure { .. } => self.closure_tags[&shape],
        }
    }

    pub fn text(&mut self, text: impl Into<Arc<str>>) -> Atom {
        Atom::Static(self.statics.intern(Static::Text(text.into())))
    }

    /// The cell as static data, if all its fields are constants.
    pub fn constant_cell(&mut self, shape: ShapeId, fields: &[Atom]) -> Option<Atom> {
        let is_constant = fields.iter().all(|field| field.var().is_none());
        is_constant.then(|| Atom::Static(self.statics.intern(Static::Cell(shape, fields.to_vec()))))
    }
}
