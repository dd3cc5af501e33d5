//! `from_json` of records and data types. The library reads every other type, and all punctuation.
//!
//! Each step gives the library's `Reading a`. One that failed holds no `a`, so it is passed on as it
//! is, whatever type is being read.

use super::json_writing::{JsonLayout, positions};
use super::local::Captures;
use super::{Builder, Dest, Value};
use crate::layout::{CONS, HEADER_BYTES, Kind, NIL};
use crate::mir::{Arm, Atom, Case, Exit, Op, Repr, Ty};
use crate::mono::Type;
use sno_ir::Access;
use sno_std::table::LibraryFn;
use sno_syntax::Span;
use sno_types::{Data, DataId, Label};

/// The constructors of `Reading` for a value with the offset after it, and for a field not yet met.
const READ: u32 = 0;
const UNREAD: u32 = 1;

/// Where a value starts, and what is being read there.
#[derive(Clone, Copy)]
struct Cursor {
    text: Value,
    offset: Value,
    depth: Value,
    /// The type `Reading`.
    reading: DataId,
}

fn int(atom: Atom) -> Value {
    Value { atom, ty: Ty::INT }
}

fn slot_offset(index: usize) -> Atom {
    Atom::I64(i64::from(HEADER_BYTES) + 4 * index as i64)
}

pub fn read(b: &mut Builder<'_, '_>, args: &[Value], result: Ty, _: Span) -> Atom {
    let Type::Data(reading, read) = b.cx.types.get(result) else {
        unreachable!("the signature gives a `Reading`");
    };
    let ty = read[0];
    let cursor = Cursor {
        text: args[0],
        offset: args[1],
        depth: args[2],
        reading: *reading,
    };
    b.join(result, |b, dest| match b.cx.json_layout(ty) {
        None => Exit::Unreachable,
        Some(JsonLayout::Object(fields)) => b.read_object(cursor, ty, &fields, dest),
        Some(JsonLayout::Untagged(positions)) => b.read_fields(cursor, (ty, 0), &positions, dest),
        Some(JsonLayout::Tagged(data)) => b.read_tagged(cursor, ty, data, dest),
    })
}

impl Builder<'_, '_> {
    fn reading_of(&mut self, cursor: Cursor, ty: Ty) -> Ty {
        self.cx.types.intern(Type::Data(cursor.reading, vec![ty]))
    }

    /// Calls a function of the library that reads a `ty` at the cursor.
    fn read_by(&mut self, function: LibraryFn, leading: &[Value], cursor: Cursor, ty: Ty) -> Value {
        let args = [leading, &[cursor.text, cursor.offset, cursor.depth]].concat();
        let ty = self.reading_of(cursor, ty);
        let atom = self.call_library(function, &args, ty);
        Value { atom, ty }
    }

    /// Gives the value that was read and the offset after it, or leaves with the failure.
    fn take_read(&mut self, reading: Value, dest: Dest) -> [Atom; 2] {
        let variant = self.cx.variant(reading.ty, READ);
        self.insist(reading.atom, variant.case(), &|b| {
            b.deliver(reading.atom, dest)
        });
        [0, 1].map(|position| self.project(reading.atom, &variant, position).atom)
    }

    fn deliver_read(&mut self, cursor: Cursor, value: Value, end: Atom, dest: Dest) -> Exit {
        let ty = self.reading_of(cursor, value.ty);
        let reading = self.construct(ty, READ, vec![value.atom, end]);
        self.deliver(reading, dest)
    }

    fn one_deeper(&mut self, cursor: Cursor) -> Value {
        int(self.numeric(sno_ir::Op::I64Add, &[cursor.depth.atom, Atom::I64(1)]))
    }

    fn list_of_names(&mut self, names: &[&str]) -> Value {
        let ty = self.cx.types.intern(Type::List(Ty::STRING));
        let mut atom = self.construct(ty, NIL, Vec::new());
        for name in names.iter().rev() {
            let name = self.cx.text(*name);
            atom = self.construct(ty, CONS, vec![name, atom]);
        }
        Value { atom, ty }
    }

    /// One arm for each number below `count`, which must be above the subject.
    fn each_number(
        &mut self,
        subject: Atom,
        count: usize,
        mut write: impl FnMut(&mut Self, usize) -> Exit,
    ) -> Exit {
        let arms = (0..count).map(|index| Arm {
            case: match index + 1 == count {
                true => Case::Other,
                false => Case::Int(index as i64),
            },
            body: self.block(|b| write(b, index)),
        });
        let arms = arms.collect();
        self.switch_on(subject, arms)
    }

    fn read_fields(
        &mut self,
        mut cursor: Cursor,
        (ty, index): (Ty, u32),
        positions: &[u32],
        dest: Dest,
    ) -> Exit {
        let variant = self.cx.variant(ty, index);
        let mut fields = vec![Atom::Unit; positions.len()];
        for (position, place) in positions.iter().zip(0..) {
            let field = variant.fields[*position as usize];
            let reading = match positions.len() {
                1 => self.read_by(LibraryFn::JsonReadValue, &[], cursor, field),
                count => {
                    let among = [place, count as i64].map(|number| int(Atom::I64(number)));
                    self.read_by(LibraryFn::JsonReadElement, &among, cursor, field)
                }
            };
            let [value, end] = self.take_read(reading, dest);
            fields[*position as usize] = value;
            cursor.offset = int(end);
        }
        let atom = self.construct(ty, index, fields);
        self.deliver_read(cursor, Value { atom, ty }, cursor.offset.atom, dest)
    }

    fn read_tagged(&mut self, cursor: Cursor, ty: Ty, data: &Data, dest: Dest) -> Exit {
        let (plain, holding): (Vec<_>, Vec<_>) = (0..)
            .zip(&data.constructors)
            .partition(|(_, constructor)| constructor.fields.is_empty());
        let names = [&plain, &holding].map(|constructors| {
            let names: Vec<&str> = constructors.iter().map(|(_, it)| &*it.name).collect();
            self.list_of_names(&names)
        });
        let tag = self.read_by(LibraryFn::JsonReadTag, &names, cursor, Ty::INT);
        let [number, after_tag] = self.take_read(tag, dest);
        let (numbered, result) = ([plain, holding].concat(), self.reading_of(cursor, ty));
        self.each_number(number, numbered.len(), |b, number| {
            let (index, constructor) = numbered[number];
            if constructor.fields.is_empty() {
                let atom = b.construct(ty, index, Vec::new());
                return b.deliver_read(cursor, Value { atom, ty }, after_tag, dest);
            }
            let inside = Cursor {
                offset: int(after_tag),
                depth: b.one_deeper(cursor),
                ..cursor
            };
            let positions = positions(&b.cx.variant(ty, index));
            let atom = b.join(result, |b, dest| {
                b.read_fields(inside, (ty, index), &positions, dest)
            });
            let name = Value::string(b.cx.text(constructor.name.clone()));
            let args = [name, cursor.text, Value { atom, ty: result }];
            let whole = b.call_library(LibraryFn::JsonEndVariant, &args, result);
            b.deliver(whole, dest)
        })
    }

    /// Members come in any order, so the reading of each field waits in a slot of one mutable cell.
    fn read_object(&mut self, cursor: Cursor, ty: Ty, fields: &[(u32, Label)], dest: Dest) -> Exit {
        let (program, variant) = (self.cx.program, self.cx.variant(ty, 0));
        let label = |(_, label): &(u32, Label)| program.label_name(*label);
        let names: Vec<&str> = fields.iter().map(label).collect();
        let field_type = |(position, _): &(u32, Label)| variant.fields[*position as usize];
        let types: Vec<Ty> = fields.iter().map(field_type).collect();

        let unit_reading = self.reading_of(cursor, Ty::UNIT);
        let unread = self.construct(unit_reading, UNREAD, Vec::new());
        // A cell without fields would be static.
        let count = fields.len().max(1);
        let kind = Kind::Data { tag: 0 };
        let shape = self.cx.shape(kind, vec![Repr::Cell; count]);
        let slots = self.emit(Repr::Cell, Op::NewMutable(shape), vec![unread; count]);

        let leading = [
            self.list_of_names(&names),
            self.slot_filler(cursor, slots, &types),
        ];
        let object = self.read_by(LibraryFn::JsonReadFields, &leading, cursor, Ty::UNIT);
        let [_, end] = self.take_read(object, dest);

        let mut values = vec![Atom::Unit; fields.len()];
        for (index, (position, _)) in fields.iter().enumerate() {
            let ty = self.reading_of(cursor, types[index]);
            let atom = self.load(Repr::Cell, Op::LoadShared, slots, slot_offset(index));
            let name = Value::string(self.cx.text(names[index]));
            let atom = self.call_library(LibraryFn::JsonOrAbsent, &[name, Value { atom, ty }], ty);
            values[*position as usize] = self.take_read(Value { atom, ty }, dest)[0];
        }
        let atom = self.construct(ty, 0, values);
        self.deliver_read(cursor, Value { atom, ty }, end, dest)
    }

    /// A closure that takes the number of a slot and an offset, and reads that field from there.
    fn slot_filler(&mut self, cursor: Cursor, slots: Atom, types: &[Ty]) -> Value {
        let result = self.reading_of(cursor, Ty::UNIT);
        let held = vec![slots, cursor.text.atom, self.one_deeper(cursor).atom];
        let mut inner = self.lift(&Captures::default(), Default::default());
        let params = [Ty::STRING, Ty::STRING, Ty::INT, Ty::INT, Ty::INT];
        let [slots, text, depth, number, offset] = params.map(|ty| inner.param(ty));
        let cursor = Cursor {
            text,
            offset,
            depth,
            ..cursor
        };
        let filled = inner.join(result, |b, dest| {
            b.each_number(number.atom, types.len(), |b, index| {
                let reading = b.read_by(LibraryFn::JsonReadValue, &[], cursor, types[index]);
                let [_, end] = b.take_read(reading, dest);
                // Loading what was there takes it over, and so releases it.
                let place = slot_offset(index);
                b.load(Repr::Cell, Op::Load(Access::I32), slots.atom, place);
                b.store(slots.atom, place, reading.atom);
                b.deliver_read(cursor, super::export::UNIT, end, dest)
            })
        });
        let function = inner.define(result, filled);
        let ty = self.cx.function_type(&[Ty::INT, Ty::INT], result);
        let atom = self.closure(ty, function, held, 2);
        Value { atom, ty }
    }
}
