//! Follows what is done with a generic value to the types that its function is used at.
//!
//! Inference notes where a value is dropped or ordered, and each type that a generic variable is
//! given. Once all types are known, a use of a variable counts as a use of each of those types.

mod dropped;
mod ordered;

use sno_syntax::{Diagnostic, Span};

use crate::TestKind;
use crate::checker::Checker;
use crate::graph::{Needs, Node};
use crate::typed::TypeId;
use dropped::Dropped;
pub(crate) use dropped::Dropper;

/// One mention of something generic gave one of its variables a type.
#[derive(Clone, Copy)]
struct Instance {
    generic: TypeId,
    ty: TypeId,
    span: Span,
}

#[derive(Default)]
pub(crate) struct Flow {
    instances: Vec<Instance>,
    dropped: Vec<Dropped>,
    ordered: Vec<(TypeId, Span)>,
}

impl Flow {
    pub fn note_instance(&mut self, generic: TypeId, ty: TypeId, span: Span) {
        self.instances.push(Instance { generic, ty, span });
    }

    pub fn note_dropped(&mut self, ty: TypeId, span: Span, by: Dropper) {
        self.dropped.push(Dropped { ty, span, by });
    }

    pub fn note_ordered(&mut self, ty: TypeId, span: Span) {
        self.ordered.push((ty, span));
    }

    /// `instances` must be sorted.
    fn instances_of(&self, generic: TypeId) -> impl Iterator<Item = &Instance> {
        sno_budget::checkpoint();
        let first = self.instances.partition_point(|it| it.generic < generic);
        let from_first = self.instances[first..].iter();
        from_first.take_while(move |it| it.generic == generic)
    }
}

impl Checker<'_> {
    pub fn check_flow(&mut self) {
        if self.solver.is_exhausted() {
            return;
        }
        let mut flow = std::mem::take(&mut self.flow);
        flow.instances.sort_unstable_by_key(|it| it.generic);
        // The bodies of the library and of imports were checked earlier, and their variables say what
        // they do.
        let adopted = (flow.instances).partition_point(|it| self.is_adopted(it.generic));
        for position in 0..adopted {
            let Instance { generic, ty, span } = flow.instances[position];
            let Node::Variable(variable) = self.node(generic) else {
                continue;
            };
            if variable.needs.has(Needs::DROPPED) {
                flow.note_dropped(ty, span, Dropper::Callee);
            }
            if variable.needs.has(Needs::ORD) {
                flow.note_ordered(ty, span);
            }
        }
        self.check_dropped(&mut flow);
        self.check_ordered(&mut flow);
    }

    /// The position among the tests of the doctest that holds a span.
    fn doctest_around(&self, span: Span) -> Option<usize> {
        sno_budget::checkpoint();
        let after = (self.tests).partition_point(|test| test.span.start <= span.start);
        let position = after.checked_sub(1)?;
        let test = &self.tests[position];
        let is_inside = test.span.file == span.file && span.end <= test.span.end;
        (is_inside && test.kind == TestKind::Doctest).then_some(position)
    }

    /// Reports what only the whole program shows. A doctest's errors fail that test alone.
    fn report_late(&mut self, found: Diagnostic) {
        let Some(position) = found.span.and_then(|span| self.doctest_around(span)) else {
            return self.report(found);
        };
        let entry = &mut self.tests[position].entry;
        if found.is_error() && entry.is_ok() {
            *entry = Err(vec![found]);
        }
    }
}
