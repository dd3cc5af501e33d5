//! A function's body, one instruction for one.

use crate::value_type;
use sno_ir::{Access, Function, Instr, Op};
use wasm_encoder::{BlockType, BranchHint, Instruction, MemArg, MemArgTarget};

/// Also gives the offset of each instruction. `first_function` is the index of the module's first own function, which follows its imports.
pub fn encode(
    function: &Function,
    first_function: u32,
) -> (wasm_encoder::Function, Vec<BranchHint>, Vec<u32>) {
    sno_budget::checkpoint();
    let mut out = wasm_encoder::Function::new_with_locals_types(
        function.locals.iter().copied().map(value_type),
    );
    let mut hints = Hints::default();
    let mut offsets = Vec::with_capacity(function.body.len());
    for instr in &function.body {
        offsets.push(out.byte_len() as u32);
        hints.note(*instr, out.byte_len() as u32);
        let mut sink = out.instructions();
        match *instr {
            Instr::I32(value) => sink.i32_const(value),
            Instr::I64(value) => sink.i64_const(value),
            Instr::F64(value) => sink.f64_const(value.into()),
            Instr::Get(local) => sink.local_get(local),
            Instr::Set(local) => sink.local_set(local),
            Instr::Tee(local) => sink.local_tee(local),
            Instr::Op(op) => {
                out.instruction(&operation(op));
                continue;
            }
            Instr::Select => sink.select(),
            Instr::Load(Access::I32, offset) => sink.i32_load(at(offset)),
            Instr::Load(Access::I64, offset) => sink.i64_load(at(offset)),
            Instr::Load(Access::F64, offset) => sink.f64_load(at(offset)),
            Instr::Load(Access::Byte, offset) => sink.i64_load8_u(at(offset)),
            Instr::Load(Access::Word, offset) => sink.i64_load32_u(at(offset)),
            Instr::Store(Access::I32, offset) => sink.i32_store(at(offset)),
            Instr::Store(Access::I64, offset) => sink.i64_store(at(offset)),
            Instr::Store(Access::F64, offset) => sink.f64_store(at(offset)),
            Instr::Store(Access::Byte, offset) => sink.i64_store8(at(offset)),
            Instr::Store(Access::Word, offset) => sink.i64_store32(at(offset)),
            Instr::MemoryCopy => sink.memory_copy(0, 0),
            Instr::MemoryPages => sink.memory_size(0),
            Instr::MemoryGrow => sink.memory_grow(0),
            Instr::Call(callee) => sink.call(first_function + callee),
            Instr::TailCall(callee) => sink.return_call(first_function + callee),
            Instr::CallImport(import) => sink.call(import),
            Instr::Block => sink.block(BlockType::Empty),
            Instr::Loop => sink.loop_(BlockType::Empty),
            Instr::If => sink.if_(BlockType::Empty),
            Instr::Else => sink.else_(),
            Instr::Rare => continue,
            Instr::End => sink.end(),
            Instr::Branch(depth) => sink.br(depth),
            Instr::BranchIf(depth) => sink.br_if(depth),
            Instr::BranchTable(table) => {
                let table = &function.tables[table as usize];
                sink.br_table(table.targets.iter().copied(), table.otherwise)
            }
            Instr::Return => sink.return_(),
            Instr::Unreachable => sink.unreachable(),
        };
    }
    out.instructions().end();
    hints.found.sort_by_key(|hint| hint.branch_func_offset);
    (out, hints.found, offsets)
}

/// Turns each [`Instr::Rare`] into a hint on its `if`.
#[derive(Default)]
struct Hints {
    /// For each open block, the hint that would call its current arm rare.
    open: Vec<BranchHint>,
    found: Vec<BranchHint>,
}

impl Hints {
    fn note(&mut self, instr: Instr, offset: u32) {
        match (instr, self.open.last_mut()) {
            (Instr::Block | Instr::Loop | Instr::If, _) => self.open.push(BranchHint {
                branch_func_offset: offset,
                branch_hint_value: 0,
            }),
            (Instr::Else, Some(hint)) => hint.branch_hint_value = 1,
            (Instr::Rare, Some(hint)) => self.found.push(*hint),
            (Instr::End, _) => drop(self.open.pop()),
            _ => {}
        }
    }
}

/// Cells are aligned to four bytes only and text to none, so no access promises an alignment.
fn at(offset: u32) -> MemArg {
    MemArg {
        offset: offset.into(),
        align: 0,
        target: MemArgTarget::Memory(0),
        ordering: None,
    }
}

macro_rules! declare_operation {
    ($($name:ident $operands:tt -> $result:ident,)*) => {
        fn operation(op: Op) -> Instruction<'static> {
            match op { $(Op::$name => Instruction::$name,)* }
        }
    };
}

sno_ir::with_ops!(declare_operation);
