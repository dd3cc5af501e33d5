//! The IR's linear memory.
//!
//! An executable has it at a fixed address, which becomes part of every load and store, and maps
//! more as it grows. An object has a zeroed array, which costs nothing until it is touched. No
//! access is checked: the language cannot name an address.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData, Value, types};
use cranelift_module::{DataDescription, DataId, FuncId, Linkage, Module as _};
use sno_ir::{Access, PAGE_BYTES};
use sno_std::host::MAIN_EXPORT;

use crate::unit::{Body, Flow, Form, Unit, export};
use crate::{Error, Result, imports};

/// Where an executable's file is mapped for writing. The headers and [`PAGES_OFFSET`] come first.
pub const SEGMENT_ADDRESS: u64 = 0x1000_0000;
pub const BASE_ADDRESS: u64 = SEGMENT_ADDRESS + PREFIX_BYTES;
/// What lies before address 0.
pub const PREFIX_BYTES: u64 = 0x200;
/// From address 0 to the `u32` that counts the pages.
pub const PAGES_OFFSET: i32 = -8;
/// From address 0 to the address of an executable's handler of faults.
pub const FAULT_HANDLER_OFFSET: i32 = -16;

const EXECUTABLE_PAGES: u32 = 65_535;
/// 512 MiB, which is what the daemon gives a program.
const PROGRAM_OBJECT_PAGES: u32 = 8192;
/// 16 MiB.
const RULES_OBJECT_PAGES: u32 = 256;
/// Huge pages are asked for beyond 2 MiB, so that a small program never clears one.
const SMALL_PAGES: i64 = 32;

pub const ANY_ALIGNMENT: MemFlagsData = MemFlagsData::new().with_notrap();

#[derive(Clone, Copy)]
pub struct Memory {
    /// An object's array.
    array: Option<DataId>,
    /// Takes a target, a source and a number of bytes. The two must not overlap.
    pub copy: FuncId,
    pub grow: FuncId,
}

impl Memory {
    pub fn define(unit: &mut Unit) -> Result<Option<Memory>> {
        let Some(initial) = &unit.source.memory else {
            return Ok(None);
        };
        let max_pages = match (unit.form, export(unit.source, MAIN_EXPORT)) {
            (Form::Executable, _) => EXECUTABLE_PAGES,
            (Form::Object, Some(_)) => PROGRAM_OBJECT_PAGES,
            (Form::Object, None) => RULES_OBJECT_PAGES,
        };
        if initial.pages > max_pages {
            let message = "its constants do not fit the memory of an object file";
            return Err(Error::TooLarge(message.to_owned()));
        }
        let array = match unit.form {
            Form::Executable => None,
            Form::Object => {
                let mut array = DataDescription::new();
                array.define_zeroinit(PREFIX_BYTES as usize + (max_pages * PAGE_BYTES) as usize);
                array.set_align(16);
                let id = unit
                    .object
                    .declare_data("sno.memory", Linkage::Local, true, false)?;
                unit.object.define_data(id, &array)?;
                Some(id)
            }
        };
        let word = types::I32;
        let memory = Memory {
            array,
            copy: unit.declare("sno.copy", Linkage::Local, &[word; 3], None)?,
            grow: unit.declare("sno.grow", Linkage::Local, &[word], Some(word))?,
        };
        unit.memory = Some(memory);
        unit.define(memory.copy, |body| {
            let [target, source] = [0, 1].map(|index| body.real_address(body.params[index]));
            let bytes = body.code.ins().uextend(types::I64, body.params[2]);
            body.copy_bytes(target, source, bytes);
            body.code.ins().return_(&[]);
            Ok(())
        })?;
        unit.define(memory.grow, |body| body.grow(max_pages))?;
        Ok(unit.memory)
    }
}

/// The memory's first bytes. The rest is zero.
pub fn image(memory: &sno_ir::Memory) -> Vec<u8> {
    let mut image = Vec::new();
    for segment in &memory.segments {
        let (start, length) = (segment.address as usize, segment.bytes.len());
        image.resize(image.len().max(start + length), 0);
        image[start..][..length].copy_from_slice(&segment.bytes);
    }
    image
}

impl Body<'_, '_> {
    pub fn memory(&self) -> Memory {
        self.unit.memory.expect("the module has a memory")
    }

    /// The machine's address of the memory's address 0.
    pub fn base(&mut self) -> Value {
        match self.memory().array {
            None => self.number(BASE_ADDRESS as i64),
            Some(array) => {
                let start = self.address_of(array);
                self.code.ins().iadd_imm_s(start, PREFIX_BYTES as i64)
            }
        }
    }

    pub fn real_address(&mut self, address: Value) -> Value {
        let (base, wide) = (self.base(), self.code.ins().uextend(types::I64, address));
        self.code.ins().iadd(base, wide)
    }

    /// An address and a displacement. On x86-64 a fixed base fits in the displacement.
    fn place(&mut self, address: Value, offset: u32) -> (Value, i32) {
        let has_room = self.memory().array.is_none() && !self.unit.target.is_arm();
        if let (true, Ok(all)) = (has_room, i32::try_from(BASE_ADDRESS + u64::from(offset))) {
            return (self.code.ins().uextend(types::I64, address), all);
        }
        let real = self.real_address(address);
        match i32::try_from(offset) {
            Ok(offset) => (real, offset),
            Err(_) => (self.code.ins().iadd_imm_s(real, i64::from(offset)), 0),
        }
    }

    pub fn load(&mut self, access: Access, address: Value, offset: u32) -> Value {
        let (place, offset) = self.place(address, offset);
        let ins = self.code.ins();
        match access {
            Access::I32 => ins.load(types::I32, ANY_ALIGNMENT, place, offset),
            Access::I64 => ins.load(types::I64, ANY_ALIGNMENT, place, offset),
            Access::F64 => ins.load(types::F64, ANY_ALIGNMENT, place, offset),
            Access::Byte => ins.uload8(types::I64, ANY_ALIGNMENT, place, offset),
            Access::Word => ins.uload32(ANY_ALIGNMENT, place, offset),
        }
    }

    pub fn store(&mut self, access: Access, address: Value, offset: u32, value: Value) {
        let (place, offset) = self.place(address, offset);
        let ins = self.code.ins();
        match access {
            Access::Byte => ins.istore8(ANY_ALIGNMENT, value, place, offset),
            Access::Word => ins.istore32(ANY_ALIGNMENT, value, place, offset),
            _ => ins.store(ANY_ALIGNMENT, value, place, offset),
        };
    }

    pub fn pages(&mut self) -> Value {
        let base = self.base();
        let ins = self.code.ins();
        ins.load(types::I32, ANY_ALIGNMENT, base, PAGES_OFFSET)
    }

    pub fn set_pages(&mut self, pages: Value) {
        let base = self.base();
        let ins = self.code.ins();
        ins.istore32(ANY_ALIGNMENT, pages, base, PAGES_OFFSET);
    }

    /// Copies between machine addresses.
    pub fn copy_bytes(&mut self, target: Value, source: Value, bytes: Value) {
        let mut done = self.number(0);
        for (piece, count) in [(types::I8X16, 4), (types::I64, 1), (types::I8, 1)] {
            done = self.copy_pieces([target, source, bytes], done, piece, count);
        }
    }

    /// Goes on from `done` while `count` pieces are left, and gives how far that got.
    fn copy_pieces(&mut self, of: [Value; 3], done: Value, piece: ir::Type, count: u32) -> Value {
        let ([target, source, bytes], code) = (of, &mut self.code);
        let [test, copy, after] = [(); 3].map(|()| code.create_block());
        let at = code.append_block_param(test, types::I64);
        code.ins().jump(test, &[done.into()]);

        code.switch_to_block(test);
        let next = code.ins().iadd_imm_s(at, i64::from(piece.bytes() * count));
        let fits = code.ins().icmp(IntCC::UnsignedLessThanOrEqual, next, bytes);
        code.ins().brif(fits, copy, &[], after, &[]);

        code.switch_to_block(copy);
        let [to, from] = [target, source].map(|start| code.ins().iadd(start, at));
        for offset in (0..count).map(|index| (index * piece.bytes()) as i32) {
            let value = code.ins().load(piece, ANY_ALIGNMENT, from, offset);
            code.ins().store(ANY_ALIGNMENT, value, to, offset);
        }
        code.ins().jump(test, &[next.into()]);
        code.switch_to_block(after);
        at
    }

    fn grow(&mut self, max_pages: u32) -> Result {
        let pages = self.pages();
        let [old, more] = [pages, self.params[0]].map(|n| self.code.ins().uextend(types::I64, n));
        let new = self.code.ins().iadd(old, more);
        let limit = i64::from(max_pages);
        let ins = self.code.ins();
        let is_too_many = ins.icmp_imm_s(IntCC::SignedGreaterThan, new, limit);
        self.refuse_growth_if(is_too_many);
        if self.unit.form == Form::Executable {
            self.map_pages(old, more)?;
        }
        self.set_pages(new);
        self.code.ins().return_(&[pages]);
        Ok(())
    }

    /// The mapping always ends one page after the memory, since the prefix shifts that.
    fn map_pages(&mut self, old: Value, more: Value) -> Result {
        const MMAP: [i64; 2] = [9, 222];
        const MADVISE: [i64; 2] = [28, 233];
        const READ_WRITE: i64 = 3;
        const PRIVATE_FIXED_ANONYMOUS_NORESERVE: i64 = 0x2 | 0x10 | 0x20 | 0x4000;
        const HUGE_PAGES: i64 = 14;

        let page = i64::from(PAGE_BYTES);
        let [mapped, bytes] = [old, more].map(|pages| self.code.ins().imul_imm_s(pages, page));
        let ins = self.code.ins();
        let start = ins.iadd_imm_s(mapped, SEGMENT_ADDRESS as i64 + page);
        let rest = [READ_WRITE, PRIVATE_FIXED_ANONYMOUS_NORESERVE, -1, 0];
        let [access, flags, file, offset] = rest.map(|value| self.number(value));
        let numbers = MMAP.map(|number| self.number(number));
        let args = [start, bytes, access, flags, file, offset];
        let answer = imports::system_call(self, numbers, &args)?;
        let has_failed = self.code.ins().icmp(IntCC::NotEqual, answer, start);
        self.refuse_growth_if(has_failed);

        let ins = self.code.ins();
        let is_large = ins.icmp_imm_s(IntCC::SignedGreaterThan, old, SMALL_PAGES);
        let [huge, normal] = [HUGE_PAGES, 0].map(|advice| self.number(advice));
        let advice = self.code.ins().select(is_large, huge, normal);
        let numbers = MADVISE.map(|number| self.number(number));
        imports::system_call(self, numbers, &[start, bytes, advice]).map(drop)
    }

    fn refuse_growth_if(&mut self, condition: Value) {
        self.when(condition, |body| {
            let refusal = body.code.ins().iconst(types::I32, i64::from(u32::MAX));
            body.code.ins().return_(&[refusal]);
            Flow::Left
        });
    }
}
