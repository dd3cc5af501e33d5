//! Estimates whether rules fit a board. The figures are what wasm3 took under QEMU.

use sno_ir::{Function, Instr};
use sno_syntax::{Code, Diagnostic};

use super::{Budget, budget};
use crate::{Board, Device, Rule, Tier};

/// The flash that the host and wasm3 take, without and with floats.
const HOST_FLASH_BYTES: [usize; 2] = [48 << 10, 110 << 10];
/// The RAM that they take before there is any rule, their stack included.
const HOST_RAM_BYTES: usize = 4300;
const RAM_PER_FUNCTION: usize = 160;
const RAM_PER_OPERATION: usize = 14;
/// Compiling at start-up recurses over blocks. The first few levels fit in the host's own stack.
const STACK_PER_BLOCK: usize = 144;
const FREE_BLOCKS: usize = 8;
/// What `wasm3_config.h` leaves for a function's parameters and locals, beside its other values.
const MAX_LOCALS: usize = 100;

/// The warning for a rule that took more heap in a simulation than this board's firmware gives it.
pub fn outgrown(rule: &Rule, board: Board, heap_bytes: u32) -> Option<Diagnostic> {
    let given = budget(board)?.rule_heap;
    let message = format!(
        "{} took {heap_bytes} bytes of heap, and on {} it would trap beyond {given}",
        rule.name, board.name
    );
    let hint = "Keep shorter lists and strings, or raise SNO_RULE_HEAP_BYTES as config.h shows.";
    (heap_bytes > given).then(|| Diagnostic::warning(Code::MemoryLimit, rule.span, message, hint))
}

/// The warning for rules that are too long. It points at the longest.
pub(super) fn warning(device: &Device, board: Board, budget: &Budget) -> Option<Diagnostic> {
    let functions = &device.module().functions;
    let host_flash = HOST_FLASH_BYTES[usize::from(board.tier != Tier::Integers)];
    let memory = (device.static_bytes()).map_or(0, |bytes| bytes + budget.rule_heap);
    let deepest = functions.iter().map(nesting).max()?;
    let ram = HOST_RAM_BYTES
        + (budget.value_stack + memory) as usize
        + RAM_PER_FUNCTION * functions.len()
        + RAM_PER_OPERATION * functions.iter().map(operations).sum::<usize>()
        + STACK_PER_BLOCK * deepest.saturating_sub(FREE_BLOCKS);
    let locals = |function: &Function| function.signature.params.len() + function.locals.len();
    let needs = [
        (
            host_flash + device.wasm().len(),
            budget.flash as usize,
            "bytes of flash",
        ),
        (ram, budget.ram as usize, "bytes of RAM"),
        (
            functions.iter().map(locals).max()?,
            MAX_LOCALS,
            "values at once",
        ),
    ];
    let (needed, there, what) = needs
        .into_iter()
        .find(|(needed, there, _)| needed > there)?;

    let exported = device.rules.iter().zip(&device.module().exports);
    let (rule, _) =
        exported.max_by_key(|(_, export)| operations(&functions[export.function as usize]))?;
    let others = if device.rules.len() > 1 {
        "with the other rules, "
    } else {
        ""
    };
    Some(Diagnostic::warning(
        Code::MemoryLimit,
        rule.span,
        format!(
            "{} is too long for {}: {others}it needs about {needed} {what}, and the firmware has {there}",
            rule.name, board.name
        ),
        "Shorten the rule, spread the rules over several boards, or choose a larger board. \
         `make emulate` shows whether it runs.",
    ))
}

/// How many operations the interpreter makes of it. Constants and locals become operands.
fn operations(function: &Function) -> usize {
    use Instr::*;
    let is_free = |instr: &Instr| matches!(instr, I32(_) | I64(_) | F64(_) | Get(_) | Block | End);
    function.body.iter().filter(|instr| !is_free(instr)).count()
}

/// How deeply its blocks nest.
fn nesting(function: &Function) -> usize {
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
