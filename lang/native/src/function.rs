//! One function of the IR as a Cranelift function.

use cranelift_codegen::ir::{Block, InstBuilder, JumpTableData, Value, types};
use cranelift_frontend::Variable;
use sno_ir::{Function, Instr, Type};

use crate::unit::{Body, machine_type};
use crate::{Result, c_interface, imports, internal, operation};

pub fn translate(body: &mut Body, function: &Function) -> Result {
    let mut locals = Vec::new();
    let types = function.signature.params.iter().chain(&function.locals);
    for (index, ty) in types.enumerate() {
        let start = match (body.params.get(index), ty) {
            (Some(param), _) => *param,
            (None, Type::F64) => body.code.ins().f64const(0.0),
            (None, _) => body.code.ins().iconst(machine_type(*ty), 0),
        };
        let local = body.code.declare_var(machine_type(*ty));
        body.code.def_var(local, start);
        locals.push(local);
    }
    let mut translator = Translator {
        body,
        function,
        locals,
        stack: Vec::new(),
        open: Vec::new(),
        has_left: false,
    };
    for instr in &function.body {
        translator.step(*instr)?;
    }
    match translator.has_left {
        true => Ok(()),
        false => translator.step(Instr::Return),
    }
}

/// A block, loop or conditional that has not ended yet.
struct Open {
    /// Where a branch to it goes: the start of a loop, and the end of anything else.
    target: Block,
    end: Block,
    /// The other arm of a conditional, until that begins.
    otherwise: Option<Block>,
}

/// Relies on what `sno_ir::check` establishes: operands are there, and blocks are balanced.
struct Translator<'t, 'u, 'a> {
    body: &'t mut Body<'u, 'a>,
    function: &'t Function,
    locals: Vec<Variable>,
    stack: Vec<Value>,
    open: Vec<Open>,
    /// Control has left the current Cranelift block.
    has_left: bool,
}

impl Translator<'_, '_, '_> {
    fn step(&mut self, instr: Instr) -> Result {
        let source = self.body.unit.source;
        let result = match instr {
            Instr::I32(value) => {
                let bits = i64::from(value.cast_unsigned());
                Some(self.body.code.ins().iconst(types::I32, bits))
            }
            Instr::I64(value) => Some(self.body.number(value)),
            Instr::F64(value) => Some(self.body.code.ins().f64const(value)),
            Instr::Get(local) => Some(self.body.code.use_var(self.locals[local as usize])),
            Instr::Set(local) | Instr::Tee(local) => {
                let [value] = self.pop();
                self.body.code.def_var(self.locals[local as usize], value);
                matches!(instr, Instr::Tee(_)).then_some(value)
            }
            Instr::Op(op) => {
                let operands = self.take(op.operands().len());
                Some(operation::apply(&mut self.body.code, op, &operands))
            }
            Instr::Select => {
                let [yes, no, condition] = self.pop();
                Some(self.body.code.ins().select(condition, yes, no))
            }
            Instr::Load(access, offset) => {
                let [address] = self.pop();
                Some(self.body.load(access, address, offset))
            }
            Instr::Store(access, offset) => {
                let [address, value] = self.pop();
                self.body.store(access, address, offset, value);
                None
            }
            Instr::MemoryCopy => {
                let operands: [Value; 3] = self.pop();
                self.body.call(self.body.memory().copy, &operands)
            }
            Instr::MemoryPages => Some(self.body.pages()),
            Instr::MemoryGrow => {
                let operands: [Value; 1] = self.pop();
                self.body.call(self.body.memory().grow, &operands)
            }
            Instr::Call(callee) => {
                let signature = &source.functions[callee as usize].signature;
                let args = self.take(signature.params.len());
                self.body
                    .call(self.body.unit.functions[callee as usize], &args)
            }
            Instr::CallImport(import) => {
                let import = &source.imports[import as usize];
                let args = self.take(import.signature.params.len());
                imports::call(self.body, import, &args)?
            }
            _ => return self.control(instr),
        };
        self.stack.extend(result);
        Ok(())
    }

    fn control(&mut self, instr: Instr) -> Result {
        match instr {
            Instr::Block => {
                let end = self.body.code.create_block();
                self.begin(end, end, None);
            }
            Instr::Loop => {
                let [start, end] = self.new_blocks();
                self.body.code.ins().jump(start, &[]);
                self.body.code.switch_to_block(start);
                self.begin(start, end, None);
            }
            Instr::If => {
                let [then, otherwise, end] = self.new_blocks();
                self.branch_if(then, otherwise);
                self.enter(then);
                self.begin(end, end, Some(otherwise));
            }
            Instr::Else => self.other_arm(),
            Instr::Rare => self.mark_cold(),
            Instr::End => {
                self.other_arm();
                let Open { target, end, .. } = self.open.pop().expect("a block is open");
                self.fall_into(end);
                if target != end {
                    self.body.code.seal_block(target);
                }
                self.enter(end);
            }
            Instr::Branch(depth) => self.fall_into(self.target(depth)),
            Instr::BranchIf(depth) => {
                let [next] = self.new_blocks();
                self.branch_if(self.target(depth), next);
                self.enter(next);
            }
            Instr::BranchTable(table) => self.branch_table(table),
            Instr::Return => {
                let result = self.take(self.function.signature.result.iter().len());
                self.body.code.ins().return_(&result);
                self.has_left = true;
            }
            Instr::Unreachable => {
                self.mark_cold();
                c_interface::trap(self.body)?;
                self.has_left = true;
            }
            // Outside our own engines, the lowering has made loops of tail calls.
            other => return Err(internal((&self.function.name, other))),
        }
        Ok(())
    }

    fn mark_cold(&mut self) {
        let entry = self.body.code.func.layout.entry_block();
        if let Some(block) = self.body.code.current_block()
            && entry.is_some_and(|entry| entry != block)
        {
            self.body.code.set_cold_block(block);
        }
    }

    fn begin(&mut self, target: Block, end: Block, otherwise: Option<Block>) {
        self.open.push(Open {
            target,
            end,
            otherwise,
        });
    }

    fn other_arm(&mut self) {
        let open = self.open.last_mut().expect("a block is open");
        if let (Some(otherwise), end) = (open.otherwise.take(), open.end) {
            self.fall_into(end);
            self.enter(otherwise);
        }
    }

    fn branch_if(&mut self, yes: Block, no: Block) {
        let [condition] = self.pop();
        self.body.code.ins().brif(condition, yes, &[], no, &[]);
    }

    fn branch_table(&mut self, table: u32) {
        let [index] = self.pop();
        let table = &self.function.tables[table as usize];
        let mut edge = |depth: &u32| {
            let target = self.target(*depth);
            self.body.code.func.dfg.block_call(target, &[])
        };
        let otherwise = edge(&table.otherwise);
        let edges: Vec<_> = table.targets.iter().map(edge).collect();
        let code = &mut self.body.code;
        let table = code.create_jump_table(JumpTableData::new(otherwise, &edges));
        code.ins().br_table(index, table);
        self.has_left = true;
    }

    fn fall_into(&mut self, block: Block) {
        if !std::mem::replace(&mut self.has_left, true) {
            self.body.code.ins().jump(block, &[]);
        }
    }

    /// Goes on in a block whose predecessors are all known.
    fn enter(&mut self, block: Block) {
        self.body.code.seal_block(block);
        self.body.code.switch_to_block(block);
        self.has_left = false;
    }

    fn target(&self, depth: u32) -> Block {
        self.open[self.open.len() - 1 - depth as usize].target
    }

    fn new_blocks<const N: usize>(&mut self) -> [Block; N] {
        std::array::from_fn(|_| self.body.code.create_block())
    }

    fn take(&mut self, count: usize) -> Vec<Value> {
        self.stack.split_off(self.stack.len() - count)
    }

    fn pop<const N: usize>(&mut self) -> [Value; N] {
        let taken = self.take(N);
        std::array::from_fn(|index| taken[index])
    }
}
