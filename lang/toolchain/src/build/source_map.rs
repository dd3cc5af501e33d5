//! From an offset in a module's bytes back to the source.

use sno_ir::{Instr, Module};
use sno_lower::{Inlined, Mark, Places};
use sno_syntax::Span;
use sno_wasm::Offsets;

/// It is empty for any module but an engine's fast one.
#[derive(Debug, Default)]
pub(crate) struct SourceMap {
    /// Each holds until the next. The lists are in order of offset.
    marks: Vec<(u32, Option<Span>)>,
    own_calls: Vec<u32>,
    function_starts: Vec<u32>,
    inlined: Inlined,
}

impl SourceMap {
    pub fn new(module: &Module, offsets: &[Offsets], places: Places) -> SourceMap {
        if places.marks.is_empty() {
            return SourceMap::default();
        }
        let located = |mark: &Mark| {
            let function = &offsets[mark.function as usize];
            let inside = mark
                .instruction
                .map(|it| function.instructions[it as usize]);
            (function.start + inside.unwrap_or(0), mark.span)
        };
        let mut own_calls = Vec::new();
        for (function, offsets) in module.functions.iter().zip(offsets) {
            let instructions = function.body.iter().zip(&offsets.instructions);
            let calls = instructions.filter(|(instr, _)| matches!(instr, Instr::Call(_)));
            own_calls.extend(calls.map(|(_, offset)| offsets.start + offset));
        }
        SourceMap {
            marks: places.marks.iter().map(located).collect(),
            own_calls,
            function_starts: offsets.iter().map(|it| it.start).collect(),
            inlined: places.inlined,
        }
    }

    /// The place in the program, and then each call that was inlined there, from the inside out.
    pub fn places_at(&self, function: u32, offset: u32) -> Vec<Span> {
        let start = self.function_starts.get(function as usize);
        let offset = start.map_or(offset, |start| offset.max(*start));
        let next = self.marks.partition_point(|(start, _)| *start <= offset);
        let span = self.marks[..next].last().and_then(|(_, span)| *span);
        span.map_or(Vec::new(), |span| self.inlined.expand(span))
    }

    /// Whether the instruction there calls one of the module's functions, and waits for it.
    pub fn is_own_call(&self, offset: u32) -> bool {
        self.own_calls.binary_search(&offset).is_ok()
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(&self.marks[..])
            + size_of_val(&self.own_calls[..])
            + size_of_val(&self.function_starts[..])
            + self.inlined.heap_bytes()
    }
}
