//! What can be told about a compiled function without running it.

use sno_ir::{Function, Instr, Module};

/// What one call can come to, its callees included.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Extent {
    /// The most instructions that it runs. `None` when it loops or recurses.
    pub steps: Option<u64>,
    /// The most operations that are under way at once, for an interpreter that nests each in the
    /// one before. A recursion counts once.
    pub chain: u64,
}

/// Whether the interpreter makes an operation of it. Constants and locals become operands.
pub(crate) fn is_operation(instr: &Instr) -> bool {
    use Instr::*;
    !matches!(instr, I32(_) | I64(_) | F64(_) | Get(_) | Block | End)
}

/// How deeply the function's blocks nest.
pub(crate) fn nesting(function: &Function) -> u64 {
    let depths = function.body.iter().scan(0, |depth, instr| {
        match instr {
            Instr::Block | Instr::Loop | Instr::If => *depth += 1,
            Instr::End => *depth -= 1,
            _ => {}
        }
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

pub(crate) struct Extents<'a> {
    module: &'a Module,
    known: Vec<Option<Extent>>,
}

/// A block whose end has not been reached. Each number is the length of a chain.
struct Open {
    /// That of the way round an `if`.
    skipping: Option<u64>,
    /// The longest that reaches its end.
    leaving: Option<u64>,
}

impl<'a> Extents<'a> {
    pub fn new(module: &'a Module) -> Extents<'a> {
        Extents {
            module,
            known: vec![None; module.functions.len()],
        }
    }

    pub fn of(&mut self, function: u32) -> Extent {
        let index = function as usize;
        if let Some(extent) = self.known[index] {
            return extent;
        }
        // What a recursive call finds.
        self.known[index] = Some(Extent::default());
        let extent = self.measure(&self.module.functions[index]);
        self.known[index] = Some(extent);
        extent
    }

    fn measure(&mut self, function: &Function) -> Extent {
        let mut steps = Some(function.body.len() as u64);
        let (mut open, mut chain, mut longest) = (Vec::<Open>::new(), 0, 0);
        for instr in &function.body {
            chain += u64::from(is_operation(instr));
            longest = longest.max(chain);
            let mut branch = |depth: u32| {
                if let Some(block) = open.iter_mut().nth_back(depth as usize) {
                    block.leaving = block.leaving.max(Some(chain));
                }
            };
            match *instr {
                Instr::Call(callee) | Instr::TailCall(callee) => {
                    let callee = self.of(callee);
                    steps = steps.zip(callee.steps).and_then(|(a, b)| a.checked_add(b));
                    longest = longest.max(chain + callee.chain + 1);
                }
                Instr::Block | Instr::Loop | Instr::If => {
                    steps = steps.filter(|_| *instr != Instr::Loop);
                    open.push(Open {
                        skipping: (*instr == Instr::If).then_some(chain),
                        leaving: None,
                    });
                }
                Instr::Else => {
                    branch(0);
                    let skipping = open.last_mut().and_then(|block| block.skipping.take());
                    chain = skipping.unwrap_or(0);
                }
                Instr::End => {
                    let joined = open.pop().and_then(|end| end.skipping.max(end.leaving));
                    chain = chain.max(joined.unwrap_or(0));
                }
                Instr::Branch(depth) | Instr::BranchIf(depth) => branch(depth),
                Instr::BranchTable(table) => {
                    let table = &function.tables[table as usize];
                    table.targets.iter().copied().for_each(&mut branch);
                    branch(table.otherwise);
                }
                _ => {}
            }
            use Instr::{Branch, BranchTable, Return, Unreachable};
            if matches!(instr, Branch(_) | BranchTable(_) | Return | Unreachable) {
                chain = 0;
            }
        }
        Extent {
            steps,
            chain: longest,
        }
    }
}
