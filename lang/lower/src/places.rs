//! Which part of the source each instruction of an engine's fast code stands for.
//!
//! This stays beside the module and changes none of its bytes. A step that was inlined has a span in
//! no file, which numbers a pair: its own span, and that of the call which it replaced.

use crate::context::Context;
use crate::mir::{Block, Exit, Step};
use sno_syntax::{FileId, Span};

const INLINED: FileId = FileId(u32::MAX);

/// From this instruction until the next mark, the code stands for `span`.
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    pub function: u32,
    /// `None` is the function's very start, before its first instruction.
    pub instruction: Option<u32>,
    pub span: Option<Span>,
}

#[derive(Debug, Default)]
pub struct Places {
    /// In the order of the module's code.
    pub marks: Vec<Mark>,
    pub inlined: Inlined,
}

#[derive(Debug, Default)]
pub struct Inlined(Vec<[Span; 2]>);

impl Inlined {
    /// The places in the source that the span of a mark stands for, the innermost first.
    pub fn expand(&self, span: Span) -> Vec<Span> {
        let (mut spans, mut pending) = (Vec::new(), vec![span]);
        while let Some(span) = pending.pop() {
            if span.file == INLINED {
                pending.extend(self.0[span.start as usize].iter().rev());
            } else {
                spans.push(span);
            }
        }
        spans
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(&self.0[..])
    }
}

impl Context<'_> {
    /// The span, unless it lies in the library.
    pub fn own_span(&self, span: Option<Span>) -> Option<Span> {
        span.filter(|span| span.file == INLINED || !self.program.is_library_span(*span))
    }

    /// Notes in each step of `body` that it takes the place of this call.
    pub fn note_inlining(&mut self, body: &mut Block, call: Option<Span>) {
        let (true, Some(call)) = (self.keeps_places, self.own_span(call)) else {
            return;
        };
        let mut nest = |span: &mut Option<Span>| {
            let Some(inner) = self.own_span(*span) else {
                *span = Some(call);
                return;
            };
            let pairs = &mut self.places.inlined.0;
            if pairs.last() != Some(&[inner, call]) {
                pairs.push([inner, call]);
            }
            *span = Some(Span::new(INLINED, pairs.len() as u32 - 1, 0));
        };
        body.edit_blocks(&mut |block| {
            for step in &mut block.steps {
                if let Step::Let { span, .. } = step {
                    nest(span);
                }
            }
            if let Exit::TailCall(_, _, span) = &mut block.exit {
                nest(span);
            }
        });
    }
}
