//! The operation of a binding.

use super::{Emitter, Item, set};
use crate::layout::HEADER_BYTES;
use crate::mir::{Atom, Op, Repr, Var};
use sno_ir::Op::{
    I32Add, I32DivU, I32Eq, I32RemU, I32WrapI64, I64DivS, I64Eqz, I64ExtendI32U, I64Or, I64RemS,
    I64ShrU,
};
use sno_ir::{Access, HostCall, Import, Instr, Signature};

impl Emitter<'_, '_> {
    pub(super) fn operation(&mut self, var: Var, op: Op, args: &[Atom]) {
        match op {
            Op::New(shape) | Op::NewMutable(shape) => return self.new_cell(var, shape, None, args),
            Op::Reuse(shape, token) => return self.new_cell(var, shape, Some(token), args),
            Op::Numeric(op @ (I64DivS | I64RemS))
                if self.runtime.is_inline() && args[1].var().is_some() =>
            {
                return self.narrow_division(var, op, args);
            }
            Op::Numeric(_) | Op::Select if self.uses.get(var.index()) == Some(&1) => {
                self.deferred.insert(var, (op, args.to_vec()));
                return;
            }
            Op::Numeric(_) | Op::Select => self.push_number_result(op, args),
            Op::Call(callee) => {
                self.push_all(args);
                self.items.push(Item::Call(callee));
            }
            Op::Host(call) => self.call_host(call, args, var),
            Op::Field(shape, position) => self.field(args[0], shape, position),
            Op::Tag => {
                self.push(args[0]);
                self.tag();
            }
            Op::Load(access) => {
                let offset = self.place(args[0], args[1]);
                self.put([Instr::Load(access, offset)]);
            }
            Op::LoadShared => {
                let offset = self.place(args[0], args[1]);
                self.put([Instr::Load(Access::I32, offset), set(var)]);
                return self.adjust_count(Atom::Var(var), 1);
            }
            Op::Store(access) => {
                let offset = self.place(args[0], args[1]);
                self.push(args[2]);
                self.put([Instr::Store(access, offset)]);
            }
            Op::CopyMemory => {
                self.sum_address(args[0], args[1]);
                self.sum_address(args[2], args[3]);
                self.push_address(args[4]);
                self.put([Instr::MemoryCopy]);
            }
            Op::MemoryPages => self.put([Instr::MemoryPages, Instr::Op(I64ExtendI32U)]),
            Op::MemoryGrow => self.grow(args[0]),
            Op::Adopt => self.push_address(args[0]),
            Op::IsUnique => {
                self.push(args[0]);
                self.put([Instr::Load(Access::I32, 0), Instr::I32(1), Instr::Op(I32Eq)]);
            }
            Op::Length => {
                self.push(args[0]);
                self.put([Instr::Load(Access::Word, HEADER_BYTES)]);
            }
            Op::Own => self.push(args[0]),
            // The switch marks the arm.
            Op::Rare => {}
            Op::Check(..) => unreachable!("checks are expanded first"),
            Op::Catch(_) | Op::Finally(_) => unreachable!("the pass for `try` removes these"),
            Op::Suspend(_) | Op::StartTask(_) | Op::ResumeTask | Op::NeedsScheduler => {
                unreachable!("the task pass removes these")
            }
        }
        self.pop_into(var);
    }

    pub(super) fn push_number_result(&mut self, op: Op, args: &[Atom]) {
        if let Op::Numeric(op) = op {
            self.push_all(args);
            self.put([Instr::Op(op)]);
        } else {
            self.push_all(&[args[1], args[2], args[0]]);
            self.put([Instr::Select]);
        }
    }

    fn call_host(&mut self, call: HostCall, args: &[Atom], result: Var) {
        let params = args
            .iter()
            .filter_map(|arg| self.frame.repr(*arg).value_type())
            .collect();
        let signature = Signature {
            params,
            result: self.frame.vars[result.index()].value_type(),
        };
        self.push_all(args);
        self.items.push(Item::CallImport(self.imports.len()));
        self.imports.push(Import { call, signature });
    }

    /// Gives -1 for a refusal, and otherwise the old number of pages.
    fn grow(&mut self, pages: Atom) {
        self.push_address(pages);
        let plus_one = [Instr::I32(1), Instr::Op(I32Add), Instr::Op(I64ExtendI32U)];
        self.put([Instr::MemoryGrow]);
        self.put(plus_one);
        self.put([Instr::I64(1), Instr::Op(sno_ir::Op::I64Sub)]);
    }

    /// Processors divide 32 bits much faster than 64, and most operands fit.
    fn narrow_division(&mut self, var: Var, op: sno_ir::Op, args: &[Atom]) {
        self.push_all(args);
        self.put([
            Instr::Op(I64Or),
            Instr::I64(32),
            Instr::Op(I64ShrU),
            Instr::Op(I64Eqz),
        ]);
        self.either(
            |this| {
                args.iter().for_each(|arg| this.push_address(*arg));
                this.put([
                    Instr::Op(if op == I64DivS { I32DivU } else { I32RemU }),
                    Instr::Op(I64ExtendI32U),
                    set(var),
                ]);
            },
            |this| {
                this.push_all(args);
                this.put([Instr::Op(op), set(var)]);
            },
        );
    }

    /// Pushes a cell or a number as an `i32`.
    fn push_address(&mut self, atom: Atom) {
        match atom {
            Atom::I64(address) => self.put([Instr::I32(address as i32)]),
            Atom::Var(_) if self.frame.repr(atom) == Repr::I64 => {
                self.push(atom);
                self.put([Instr::Op(I32WrapI64)]);
            }
            _ => self.push(atom),
        }
    }

    fn sum_address(&mut self, base: Atom, offset: Atom) {
        self.push_address(base);
        self.push_address(offset);
        self.put([Instr::Op(I32Add)]);
    }

    /// Pushes an address, and gives the offset that the access itself should add.
    fn place(&mut self, base: Atom, offset: Atom) -> u32 {
        let constant = offset
            .integer()
            .and_then(|offset| u32::try_from(offset).ok());
        match constant {
            Some(_) => self.push_address(base),
            None => self.sum_address(base, offset),
        }
        constant.unwrap_or(0)
    }
}
