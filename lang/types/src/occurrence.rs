//! The type and the definition of each name in the first file's code.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use sno_syntax::Span;

use crate::aliases::Aliases;
use crate::checker::Checker;
use crate::field_order::FieldOrders;
use crate::graph::Node;
use crate::print::Printer;
use crate::{Analysis, Checked, DefId, TypeId};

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
    /// A constructor, a trait's method or a record's field.
    Declaration,
}

/// What only the checker can tell of how the first file's text reads.
#[derive(Debug, Default)]
pub(crate) struct Readings {
    /// Where a `:` that parsed as a cons starts a type or a format instead.
    pub no_cons: Vec<u32>,
    /// Where a type or a trait is named that only repeats the library's.
    pub restated: Vec<u32>,
}

impl Checker<'_> {
    fn is_in_first_file(&self, span: Span) -> bool {
        self.sources.position(span.file) == Some(0)
    }

    pub fn note_occurrence(&mut self, span: Span, ty: TypeId, binder: Binder) {
        if self.is_in_first_file(span) {
            self.occurrences.push(Occurrence { span, ty, binder });
        }
    }

    pub fn note_no_cons(&mut self, colon: Span) {
        if self.is_in_first_file(colon) {
            self.readings.no_cons.push(colon.start);
        }
    }

    pub fn note_restatement(&mut self, name: Span) {
        if self.is_in_first_file(name) {
            self.readings.restated.push(name.start);
        }
    }
}

impl Analysis {
    /// Of the name that starts at an offset. A name that is checked twice has the later type.
    fn occurrence_at(&self, start: u32) -> Option<&Occurrence> {
        let start_of = |position: &usize| self.occurrences[*position].span.start;
        let sorted = self.occurrences_by_start.get_or_init(|| {
            let mut positions: Vec<usize> = (0..self.occurrences.len()).collect();
            positions.sort_by_key(start_of);
            positions
        });
        let after = sorted.partition_point(|position| start_of(position) <= start);
        let found = &self.occurrences[sorted[after.checked_sub(1)?]];
        (found.span.start == start).then_some(found)
    }
}

impl Checked {
    /// Where the function, value or local is defined whose name starts at an offset of the entry.
    pub fn definition_at(&self, start: u32) -> Option<Span> {
        let found = self.entry().occurrence_at(start)?;
        match found.binder {
            Binder::Local(start, end) => Some(Span::new(found.span.file, start, end)),
            Binder::Def(id) => Some(self.definition_of(id)),
            Binder::Declaration => None,
        }
    }

    /// Whether the `:` at an offset of the entry, which might start a type or a format, is a cons.
    pub fn is_cons(&self, colon: u32) -> bool {
        self.entry().readings.no_cons.binary_search(&colon).is_err()
    }

    /// Where the entry names the types and traits that only repeat the library's.
    pub fn restatements(&self) -> &[u32] {
        &self.entry().readings.restated
    }

    pub fn name_types(&self) -> NameTypes<'_> {
        NameTypes {
            checked: self,
            entry: self.entry(),
            orders: self.field_orders(),
            aliases: Aliases::new(self.entry(), self.imported_analyses()),
        }
    }
}

/// The types of the entry's names, each by the offset where it starts, and with the user's aliases.
/// They are known in a file with errors too, and a part that an error left unknown reads `_`.
pub struct NameTypes<'c> {
    checked: &'c Checked,
    entry: &'c Analysis,
    orders: Cow<'c, FieldOrders>,
    aliases: Aliases<'c>,
}

impl NameTypes<'_> {
    /// The type that a name has at this place.
    pub fn here(&self, start: u32) -> Option<String> {
        Some(self.print(self.entry.occurrence_at(start)?.ty))
    }

    /// The type that a function, a value or a local has where it is defined.
    pub fn general(&self, start: u32) -> Option<String> {
        match self.entry.occurrence_at(start)?.binder {
            Binder::Local(start, _) => self.here(start),
            Binder::Def(id) => Some(self.print(self.entry.program.def(id).ty)),
            Binder::Declaration => None,
        }
    }

    /// The types of names in one definition, with the variables that its own type is shown with.
    pub fn within(&self, definition: Option<u32>, starts: &[u32]) -> Vec<Option<String>> {
        let type_at = |start: u32| Some(self.entry.occurrence_at(start)?.ty);
        let whole = definition.and_then(type_at);
        let parts = starts.iter().filter(|start| Some(**start) != definition);
        let types: Vec<TypeId> = whole
            .into_iter()
            .chain(parts.filter_map(|it| type_at(*it)))
            .collect();
        let printed = Printer::together(&self.entry.program, &self.orders, &self.aliases, &types);
        let mut printed = printed.into_iter();
        let whole = whole.and_then(|_| printed.next());
        let each = |start: &u32| {
            if Some(*start) == definition {
                return whole.clone();
            }
            type_at(*start).and_then(|_| printed.next())
        };
        starts.iter().map(each).collect()
    }

    /// The types of top-level names of an imported file, which is given by its identity.
    pub fn in_import(&self, identity: &str, starts: &[u32]) -> Vec<Option<String>> {
        let sources = &self.checked.sources;
        let mut positions = 1..sources.count();
        let Some(position) = positions.find(|it| sources.source(*it).identity == identity) else {
            return vec![None; starts.len()];
        };
        let analysis_at = |position: usize| {
            self.checked
                .imported_analyses()
                .nth(position.checked_sub(1)?)
        };
        let Some(home) = analysis_at(position) else {
            // The files were checked together.
            let (program, file) = (&self.entry.program, sources.id(position));
            let defs = program.own_defs().map(|id| program.def(id));
            let defs = defs.filter(|def| def.span.file == file);
            let types: FxHashMap<u32, TypeId> = defs.map(|it| (it.span.start, it.ty)).collect();
            let each = |start| Some(self.print(*types.get(start)?));
            return starts.iter().map(each).collect();
        };
        let imports = sources
            .imports(position)
            .filter_map(|(it, _)| analysis_at(it));
        let (aliases, program) = (Aliases::new(home, imports), &home.program);
        let each = |start: &u32| {
            let found = home.names.binary_search_by_key(start, |it| it.span.start);
            let ty = home.names[found.ok()?].ty;
            aliases.renew_steps();
            Some(Printer::with_aliases(
                program,
                &program.field_orders,
                &aliases,
                ty,
            ))
        };
        starts.iter().map(each).collect()
    }

    /// The known fields of a name that holds a record, each with its type.
    pub fn fields(&self, start: u32) -> Vec<(String, String)> {
        let program = &self.entry.program;
        let found = self.entry.occurrence_at(start);
        let Some(record) = found.filter(|it| matches!(program.graph.node(it.ty), Node::Record(..)))
        else {
            return Vec::new();
        };
        let (mut fields, _) = program.graph.row(record.ty);
        self.orders.sort(&mut fields, |(label, _)| *label);
        let shown = |(label, ty)| (program.label_name(label).to_owned(), self.print(ty));
        fields.into_iter().map(shown).collect()
    }

    /// Whether a name may hold a record with more fields than are known.
    pub fn may_have_other_fields(&self, start: u32) -> bool {
        let graph = &self.entry.program.graph;
        self.entry
            .occurrence_at(start)
            .is_none_or(|found| match graph.node(found.ty) {
                Node::Record(..) => graph.row(found.ty).1.is_some(),
                node => matches!(node, Node::Variable(_) | Node::Unknown),
            })
    }

    fn print(&self, ty: TypeId) -> String {
        self.aliases.renew_steps();
        Printer::with_aliases(&self.entry.program, &self.orders, &self.aliases, ty)
    }
}
