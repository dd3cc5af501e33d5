//! Estimates whether rules fit a board. The figures are what wasm3 took under QEMU.

use sno_syntax::{Code, Diagnostic};

use super::{Budget, budget};
use crate::shape::{Extents, is_operation, nesting};
use crate::{Board, Device, Rule, Tier};

/// The flash that the host and wasm3 take, without and with floats.
const HOST_FLASH_BYTES: [u64; 2] = [48 << 10, 110 << 10];
/// The RAM that they take before there is any rule.
const HOST_RAM_BYTES: u64 = 2200;
const RAM_PER_FUNCTION: u64 = 160;
const RAM_PER_OPERATION: u64 = 14;
/// The stack that is in use when a rule starts, and the host's reserve below it.
const BASE_STACK_BYTES: u64 = 1000;
const M0_STACK_PER_OPERATION: u64 = 28;
/// Compiling at start-up recurses over blocks.
const COMPILER_STACK_BYTES: u64 = 2100;
const COMPILER_STACK_PER_BLOCK: u64 = 144;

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

pub(super) fn warnings(device: &Device, board: Board, budget: &Budget) -> Vec<Diagnostic> {
    let functions = &device.module.functions;
    let warn = |code, rule: &Rule, message: String| {
        let hint = "Shorten the rule, spread the rules over several boards, or choose a larger \
                    board. `make emulate` shows whether it runs.";
        Diagnostic::warning(code, rule.span, message, hint)
    };
    let too_large = |what: &str, needed: u64, there: u32| {
        let message = format!(
            "The rules need about {needed} bytes of {what}, and the firmware for {} has {there}",
            board.name
        );
        vec![warn(Code::MemoryLimit, &device.rules[0], message)]
    };

    let host_flash = HOST_FLASH_BYTES[usize::from(board.tier != Tier::Integers)];
    let flash = host_flash + device.wasm.len() as u64;
    if flash > budget.flash.into() {
        return too_large("flash", flash, budget.flash);
    }
    let instrs = functions.iter().flat_map(|function| &function.body);
    let memory = device
        .static_bytes()
        .map_or(0, |bytes| bytes + budget.rule_heap);
    let heap = HOST_RAM_BYTES
        + u64::from(budget.value_stack + memory)
        + RAM_PER_FUNCTION * functions.len() as u64
        + RAM_PER_OPERATION * instrs.filter(|instr| is_operation(instr)).count() as u64;
    let deepest = functions.iter().map(nesting).max().unwrap_or(0);
    let ram = heap + COMPILER_STACK_BYTES + COMPILER_STACK_PER_BLOCK * deepest.saturating_sub(8);
    if ram > budget.ram.into() {
        return too_large("RAM", ram, budget.ram);
    }

    let (mut extents, left) = (Extents::new(&device.module), u64::from(budget.ram) - heap);
    let too_long = device
        .rules
        .iter()
        .filter(|_| board.is_m0)
        .filter_map(|rule| {
            let chain = extents.of(device.function_of(rule)).chain;
            let stack = BASE_STACK_BYTES + M0_STACK_PER_OPERATION * chain;
            let message = format!(
                "{} is too long for {}: it needs about {stack} bytes of stack, and {left} are left",
                rule.name, board.name
            );
            (stack > left).then(|| warn(Code::StackOverflow, rule, message))
        });
    too_long.collect()
}
