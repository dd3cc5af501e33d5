//! The operations that `intrinsics.sno` and `host.sno` declare.

use super::call::PRECEDES;
use super::{Builder, Value};
use crate::context::Key;
use crate::layout::{HEADER_BYTES, Kind};
use crate::mir::{Atom, Op, Repr, Ty};
use sno_ir::Access;
use sno_syntax::Span;
use sno_types::Label;

const REF_CONTENT: Atom = Atom::I64(HEADER_BYTES as i64);

/// An intrinsic that is one operation on its arguments.
fn plain(name: &str) -> Option<Op> {
    use sno_ir::Op::*;
    Some(match name {
        "int_and" => Op::Numeric(I64And),
        "int_or" => Op::Numeric(I64Or),
        "int_xor" => Op::Numeric(I64Xor),
        "int_shift_left" => Op::Numeric(I64Shl),
        "int_shift_right" => Op::Numeric(I64ShrS),
        "int_shift_right_unsigned" => Op::Numeric(I64ShrU),
        "int_leading_zeros" => Op::Numeric(I64Clz),
        "int_less_unsigned" => Op::Numeric(I64LtU),
        "int_divide_unsigned" => Op::Numeric(I64DivU),
        "int_remainder_unsigned" => Op::Numeric(I64RemU),
        "int_to_float" => Op::Numeric(F64ConvertI64S),
        "float_divide" => Op::Numeric(F64Div),
        "float_sqrt" => Op::Numeric(F64Sqrt),
        "float_abs" => Op::Numeric(F64Abs),
        "float_floor" => Op::Numeric(F64Floor),
        "float_ceil" => Op::Numeric(F64Ceil),
        "float_trunc" => Op::Numeric(F64Trunc),
        "float_to_int" => Op::Numeric(I64TruncF64S),
        "float_to_bits" => Op::Numeric(I64ReinterpretF64),
        "float_from_bits" => Op::Numeric(F64ReinterpretI64),
        "char_to_code" | "address_of" => Op::Numeric(I64ExtendI32U),
        "char_from_code" | "failure_numbered" => Op::Numeric(I32WrapI64),
        "load8" => Op::Load(Access::Byte),
        "load32" => Op::Load(Access::Word),
        "load64" => Op::Load(Access::I64),
        "store8" => Op::Store(Access::Byte),
        "store32" => Op::Store(Access::Word),
        "store64" => Op::Store(Access::I64),
        "copy_memory" => Op::CopyMemory,
        "memory_pages" => Op::MemoryPages,
        "memory_grow" => Op::MemoryGrow,
        "string_at" => Op::Adopt,
        "is_unique" => Op::IsUnique,
        "resume_task" => Op::ResumeTask,
        _ => return None,
    })
}

pub(super) fn is_arithmetic(name: &str) -> bool {
    matches!(plain(name), Some(Op::Numeric(_)))
}

impl Builder<'_, '_> {
    pub(super) fn intrinsic(&mut self, name: &str, args: &[Value], result: Ty, span: Span) -> Atom {
        let atoms: Vec<Atom> = args.iter().map(|arg| arg.atom).collect();
        let repr = self.cx.repr(result);
        match name {
            "fail" => {
                let failure = self.numeric(sno_ir::Op::I64ExtendI32U, &atoms[..1]);
                self.join(result, |b, _| b.fail_with(failure, span, atoms[1]))
            }
            _ if name.starts_with("host_") => self.host(&name["host_".len()..], args, result),
            "board_gpio_mode" => self.board_pin_mode(args[0], args[1]),
            "board_gpio_read" | "board_gpio_write" => {
                self.host(&name["board_".len()..], args, result)
            }
            "copy_memory" if self.cx.target.is_device() => {
                self.call_library("copy_bytewise", args, result)
            }
            PRECEDES => self.precedes(args[0], args[1]),
            "pair_first" => self.part(args[0], Label::FST),
            "pair_second" => self.part(args[0], Label::SND),
            "ref_new" => {
                let shape = self
                    .cx
                    .shape(Kind::Data { tag: 0 }, vec![self.frame.repr(atoms[0])]);
                self.emit(Repr::Cell, Op::NewMutable(shape), atoms)
            }
            "ref_get" => self.load(repr, Op::LoadShared, atoms[0], REF_CONTENT),
            "ref_swap" => {
                let old = self.load(repr, Op::Load(Access::I32), atoms[0], REF_CONTENT);
                self.store(atoms[0], REF_CONTENT, atoms[1]);
                old
            }
            "suspend" | "start_task" => {
                let apply = self.cx.function(Key::Apply(args[0].ty, 1));
                self.emit(
                    repr,
                    if name == "suspend" {
                        Op::Suspend(apply)
                    } else {
                        Op::StartTask(apply)
                    },
                    atoms,
                )
            }
            _ => match plain(name)
                .unwrap_or_else(|| panic!("`{name}` has no equations and is no intrinsic"))
            {
                Op::Numeric(op) => self.numeric(op, &atoms),
                op => self.emit(repr, op, atoms),
            },
        }
    }

    fn part(&mut self, pair: Value, label: Label) -> Atom {
        let (variant, position) = (
            self.cx.variant(pair.ty, 0),
            self.cx.part_position(pair.ty, label),
        );
        self.project(pair.atom, &variant, position).atom
    }
}
