//! The type and the definition of each name in the first file's code.

use sno_syntax::Span;

use crate::checker::Checker;
use crate::print::Printer;
use crate::{Checked, DefId, TypeId};

#[derive(Debug)]
pub(crate) struct Occurrence {
    span: Span,
    ty: TypeId,
    binder: Binder,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Binder {
    /// The parameter, pattern or binding with this range.
    Local(u32, u32),
    Def(DefId),
    /// A constructor, or a trait's method.
    Declaration,
}

/// A name in an expression or a pattern.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NameUse {
    pub span: Span,
    /// Its type at this place. A part that an error left unknown reads `_`.
    pub ty: String,
    /// Where a function or a value is defined, which for a binding is the place itself.
    pub definition: Option<Span>,
}

impl Checker<'_> {
    pub fn note_occurrence(&mut self, span: Span, ty: TypeId, binder: Binder) {
        if self.sources.position(span.file) == Some(0) {
            self.occurrences.push(Occurrence { span, ty, binder });
        }
    }
}

impl Checked {
    /// The name at a byte offset of the entry file. It is known in a file with errors too.
    pub fn name_at(&self, offset: u32) -> Option<NameUse> {
        let entry = self.entry();
        let covers = |it: &&Occurrence| it.span.start <= offset && offset < it.span.end;
        let &Occurrence { span, ty, binder } = entry.occurrences.iter().rfind(covers)?;
        let definition = match binder {
            Binder::Local(start, end) => Some(Span::new(span.file, start, end)),
            Binder::Def(id) => Some(self.definition_of(id)),
            Binder::Declaration => None,
        };
        let orders = self.field_orders();
        let (ty, _) = Printer::scheme(&entry.program, &orders, ty);
        Some(NameUse {
            span,
            ty,
            definition,
        })
    }
}
