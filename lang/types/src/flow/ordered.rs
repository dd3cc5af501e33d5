//! Finds where a record is ordered although the program writes its fields in two orders.

use rustc_hash::FxHashSet;
use sno_syntax::{Diagnostic, Span};

use super::Flow;
use crate::checker::Checker;
use crate::graph::Node;
use crate::modules::OrderedRecord;
use crate::solve::Fit;
use crate::typed::TypeId;

impl Checker<'_> {
    pub(super) fn check_ordered(&mut self, flow: &mut Flow) {
        // Whether a module's records are disputed depends on the program that it is in.
        if self.adopted.is_some() {
            let ordered = self
                .ordered_records(flow)
                .into_iter()
                .map(|(_, record)| record);
            if let Some(adopted) = &mut self.adopted {
                adopted.ordered_records = ordered.collect();
            }
            return;
        }
        if !self.word_disputed_orders() {
            return;
        }
        let closed = self
            .ordered_records(flow)
            .into_iter()
            .filter(|(_, it)| !it.is_open);
        let mut ordered: Vec<_> = closed.map(|(span, it)| (span, it.labels)).collect();
        ordered.sort();
        let mut reported = FxHashSet::default();
        for (span, labels) in ordered {
            let Some(dispute) = self.program.field_orders.dispute(&labels) else {
                continue;
            };
            let error = Diagnostic {
                span: Some(span),
                ..dispute.clone()
            };
            if self.is_installed(span) && self.settle_order_for_package(&labels, span) {
                continue;
            }
            if reported.insert((labels, self.doctest_around(span))) {
                self.report_late(error);
            }
        }
    }

    /// Each record that is ordered by its structure, and the place that orders it.
    fn ordered_records(&mut self, flow: &mut Flow) -> Vec<(Span, OrderedRecord)> {
        let mut pending = std::mem::take(&mut flow.ordered);
        // The earliest place comes first, and so is the one to reach a shared type.
        pending.sort_by_key(|(_, span)| std::cmp::Reverse(*span));
        let (mut seen, mut seen_data) = (FxHashSet::default(), FxHashSet::default());
        let (mut followed, mut found) = (FxHashSet::default(), Vec::new());
        while let Some((ty, span)) = pending.pop()
            && self.solver.spend(1)
        {
            let (ty, slot) = self.program.graph.find(ty);
            let package = self.sources.package_of(span);
            if !seen.insert((ty, package)) || self.has_written_order(ty) {
                continue;
            }
            let mut inside: Vec<TypeId> = Vec::new();
            match slot.node {
                Node::Variable(_) if followed.insert(ty) => {
                    pending.extend(flow.instances_of(ty).map(|it| (it.ty, it.span)));
                }
                Node::Record(..) => {
                    let (fields, rest) = self.program.graph.row(ty);
                    inside.extend(fields.iter().map(|(_, field)| *field));
                    let labels = fields.iter().map(|(label, _)| *label).collect();
                    found.push((
                        span,
                        OrderedRecord {
                            labels,
                            is_open: rest.is_some(),
                        },
                    ));
                    match rest {
                        // Each use of the function adds the fields that it does not name.
                        Some(rest) if followed.insert(rest) => {
                            for instance in flow.instances_of(rest) {
                                if self.solver.spend(fields.len()) {
                                    let graph = &mut self.program.graph;
                                    let whole = graph.record(fields.clone(), Some(instance.ty));
                                    pending.push((whole, instance.span));
                                }
                            }
                        }
                        _ => {}
                    }
                }
                Node::List(item) => inside.push(item),
                Node::Data(id, _) => {
                    inside.extend(self.program.graph.children(slot.node));
                    if seen_data.insert((id, package)) {
                        inside.extend(self.program.declared_fields(id));
                    }
                }
                _ => {}
            }
            pending.extend(inside.into_iter().map(|part| (part, span)));
        }
        found
    }

    /// Whether an `impl Ord` of the program's stands in for the structure of a type.
    fn has_written_order(&mut self, ty: TypeId) -> bool {
        if matches!(self.node(ty), Node::Variable(_) | Node::Unknown) {
            return false;
        }
        let heads = self.fitting_impls(self.known.ord, ty, Fit::Surely);
        let slots = &self.program.graph.slots;
        heads.iter().any(|head| !slots.is_shared(head.0))
    }
}
