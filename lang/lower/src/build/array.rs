//! The elements of arrays, and the tests of their indices. `array_cells.sno` describes the cell.

use super::{Builder, Value};
use crate::cycles::placeholder;
use crate::layout::Storage;
use crate::mir::{Atom, Exit, Op, Repr, ShapeId, Ty};
use crate::mono::Type;
use crate::target::Goal;
use sno_ir::Access;
use sno_ir::Op::{I32WrapI64, I64Add, I64ExtendI32U, I64LtU, I64Mul};
use sno_std::table::LibraryFn;
use sno_syntax::Span;

const FIRST_ELEMENT: i64 = 16;
/// A record with more fields stays in a cell of its own.
const MAX_FLAT_FIELDS: usize = 4;

/// A library function whose first arguments are indices into its last.
#[derive(Clone, Copy)]
pub(super) struct Indexed {
    indices: usize,
    /// Does the rest, once they are tested.
    unchecked: LibraryFn,
}

impl Indexed {
    pub(super) fn of(function: LibraryFn) -> Option<Indexed> {
        let (indices, unchecked) = match function {
            LibraryFn::ArrayGet => (1, LibraryFn::ArrayRead),
            LibraryFn::ArraySet => (1, LibraryFn::ArrayWrite),
            LibraryFn::ArrayUpdate => (1, LibraryFn::ArrayChange),
            LibraryFn::ArraySwap => (2, LibraryFn::ArrayExchange),
            _ => return None,
        };
        Some(Indexed { indices, unchecked })
    }
}

/// How an array holds each element.
#[derive(Clone, Copy, PartialEq)]
enum Element {
    Byte,
    /// As a variable does.
    Plain(Repr),
    /// The fields of a record of numbers, side by side.
    Flat(ShapeId),
}

impl Builder<'_, '_> {
    pub(super) fn indexed(
        &mut self,
        call: Indexed,
        args: &[Value],
        result: Ty,
        span: Span,
    ) -> Atom {
        let array = args[args.len() - 1].atom;
        for index in &args[..call.indices] {
            let length = Value {
                atom: self.emit(Repr::I64, Op::Length, vec![array]),
                ty: Ty::INT,
            };
            let is_inside = self.numeric(I64LtU, &[index.atom, length.atom]);
            let outside = |b: &mut Self| {
                if !b.cx.target.is_device() {
                    b.rarely();
                    b.record_site(span);
                    b.call_library(LibraryFn::ArrayIndexFailure, &[*index, length], Ty::UNIT);
                }
                Exit::Unreachable
            };
            self.attempt(|b, go_on| b.branch(is_inside, |_| go_on, outside));
        }
        // Written out, the last half of the change of a number can move as any other write can.
        if let (LibraryFn::ArrayChange, &[index, change, array]) = (call.unchecked, args)
            && self.element(array) != Element::Plain(Repr::Cell)
        {
            let old = self.element_get(index, array);
            let new = Value {
                atom: self.apply(change, vec![old]),
                ty: self.cx.split_function(change.ty, 1).1,
            };
            return self.call_library(LibraryFn::ArrayWrite, &[index, new, array], result);
        }
        self.call_library(call.unchecked, args, result)
    }

    pub(super) fn rarely(&mut self) -> Atom {
        if self.cx.target.goal == Goal::Fast {
            self.emit(Repr::Unit, Op::Rare, Vec::new());
        }
        Atom::Unit
    }

    fn element(&mut self, array: Value) -> Element {
        let Type::Data(_, args) = self.cx.types.get(array.ty) else {
            unreachable!("an array is of a data type");
        };
        let ty = args[0];
        if ty == Ty::BOOL {
            return Element::Byte;
        }
        let is_compound = matches!(self.cx.types.get(ty), Type::Record(_) | Type::Data(..));
        // An array's own type only pretends to have fields, and one of them is a cell.
        if is_compound
            && self.cx.variant_count(ty) == 1
            && let Storage::Cell(id) = self.cx.variant(ty, 0).storage
            && let shape = self.cx.shapes.get(id)
            && shape.pointers() == 0
            && shape.fields.len() <= MAX_FLAT_FIELDS
        {
            return Element::Flat(id);
        }
        Element::Plain(self.cx.repr(ty))
    }

    /// Never zero, so that every array's length is bounded by its memory.
    fn width(&self, element: Element) -> i64 {
        let bytes = match element {
            Element::Byte => 1,
            Element::Plain(repr) => repr.bytes(),
            Element::Flat(shape) => {
                let fields = &self.cx.shapes.get(shape).fields;
                fields.iter().map(|field| field.bytes()).sum()
            }
        };
        bytes.max(1).into()
    }

    pub(super) fn element_bytes(&mut self, array: Value) -> Atom {
        let element = self.element(array);
        Atom::I64(self.width(element))
    }

    pub(super) fn elements_are_cells(&mut self, array: Value) -> Atom {
        Atom::I32((self.element(array) == Element::Plain(Repr::Cell)).into())
    }

    /// The offset in the array of a byte of an element.
    fn element_offset(&mut self, element: Element, index: Value, byte: u32) -> Atom {
        let start = self.numeric(I64Mul, &[index.atom, Atom::I64(self.width(element))]);
        self.numeric(I64Add, &[start, Atom::I64(FIRST_ELEMENT + i64::from(byte))])
    }

    /// Each field of a flat element, with its offset in the array.
    fn flat_fields(&mut self, shape: ShapeId, index: Value) -> Vec<(Repr, Atom)> {
        let (mut fields, mut byte) = (Vec::new(), 0);
        for repr in self.cx.shapes.get(shape).fields.clone() {
            fields.push((repr, self.element_offset(Element::Flat(shape), index, byte)));
            byte += repr.bytes();
        }
        fields
    }

    pub(super) fn element_get(&mut self, index: Value, array: Value) -> Atom {
        let element = self.element(array);
        match element {
            Element::Byte => {
                let offset = self.element_offset(element, index, 0);
                let byte = self.emit(Repr::I64, Op::Load(Access::Byte), vec![array.atom, offset]);
                self.numeric(I32WrapI64, &[byte])
            }
            Element::Plain(repr) => {
                let offset = self.element_offset(element, index, 0);
                self.load(repr, Op::LoadShared, array.atom, offset)
            }
            Element::Flat(shape) => {
                let fields = self.flat_fields(shape, index).into_iter();
                let load = |(repr, offset)| self.load(repr, Op::LoadShared, array.atom, offset);
                let fields = fields.map(load).collect();
                self.cell(shape, fields)
            }
        }
    }

    pub(super) fn element_take(&mut self, index: Value, array: Value) -> Atom {
        let element = self.element(array);
        if element != Element::Plain(Repr::Cell) {
            return self.element_get(index, array);
        }
        let offset = self.element_offset(element, index, 0);
        let taken = self.load(Repr::Cell, Op::Load(Access::I32), array.atom, offset);
        let vacant = placeholder(self.cx, Repr::Cell);
        self.store(array.atom, offset, vacant);
        taken
    }

    pub(super) fn element_put(&mut self, index: Value, value: Value, array: Value) -> Atom {
        let element = self.element(array);
        match element {
            Element::Byte => {
                let offset = self.element_offset(element, index, 0);
                let byte = self.numeric(I64ExtendI32U, &[value.atom]);
                self.emit(
                    Repr::Unit,
                    Op::Store(Access::Byte),
                    vec![array.atom, offset, byte],
                );
            }
            Element::Plain(_) => {
                let offset = self.element_offset(element, index, 0);
                self.store(array.atom, offset, value.atom);
            }
            Element::Flat(shape) => {
                for (position, (repr, offset)) in (0..).zip(self.flat_fields(shape, index)) {
                    let field = self.emit(repr, Op::Field(shape, position), vec![value.atom]);
                    self.store(array.atom, offset, field);
                }
            }
        }
        Atom::Unit
    }
}
