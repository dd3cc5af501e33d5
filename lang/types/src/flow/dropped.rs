//! Values that nothing reads. A dropped `Result` would hide its `Err`, so that is an error.

use rustc_hash::FxHashSet;
use sno_syntax::{Code, Diagnostic, Fix, Span};

use super::Flow;
use crate::checker::Checker;
use crate::graph::{Needs, Node, Variable};
use crate::typed::{DataId, TypeId};

/// A longer statement gets no fix, since each of its lines takes an edit.
const MAX_FIXED_LINES: usize = 200;
/// Drops a value where no binding can stand.
const DISCARD: &str = " |> (\\_ -> ())";

#[derive(Clone, Copy)]
pub(crate) enum Dropper {
    /// A line of a block, whose own value has this type.
    Statement {
        block: TypeId,
    },
    Semicolon,
    Spawn,
    /// The generic function that is named here.
    Callee,
}

#[derive(Clone, Copy)]
pub(super) struct Dropped {
    pub ty: TypeId,
    pub span: Span,
    pub by: Dropper,
}

impl Checker<'_> {
    pub(super) fn check_dropped(&mut self, flow: &mut Flow) {
        let mut pending = std::mem::take(&mut flow.dropped);
        // After an error, a value may be left over only because of it.
        let is_sound = self.errors == 0;
        let mut followed = FxHashSet::default();
        let mut found = Vec::new();
        while let Some(dropped) = pending.pop()
            && self.solver.spend(1)
        {
            let (ty, slot) = self.program.graph.find(dropped.ty);
            match slot.node {
                Node::Unit | Node::Unknown => {}
                Node::Variable(variable) if variable.needs.has(Needs::NUM.with(Needs::SEQ)) => {
                    found.push(dropped);
                }
                Node::Variable(variable) if followed.insert(ty) => {
                    let is_marked = variable.needs.has(Needs::DROPPED);
                    if !is_marked && (self.is_library() || self.adopted.is_some()) {
                        let needs = variable.needs.with(Needs::DROPPED);
                        let marked = Node::Variable(Variable { needs, ..variable });
                        self.set(ty, marked, slot.level);
                    }
                    pending.extend(flow.instances_of(ty).map(|instance| Dropped {
                        ty: instance.ty,
                        span: instance.span,
                        by: Dropper::Callee,
                    }));
                }
                Node::Variable(_) => {}
                _ => found.push(dropped),
            }
        }
        found.retain(|dropped| !self.is_library() && !self.is_installed(dropped.span));
        found.sort_by_key(|dropped| dropped.span);
        let mut warnings = 0;
        for dropped in found {
            let is_plain = matches!(dropped.by, Dropper::Statement { .. } | Dropper::Semicolon);
            if let Some(result) = self.as_result(dropped.ty) {
                if !self.drops_error() {
                    let error = self.dropped_result(dropped, result);
                    self.report_late(error);
                }
            } else if is_plain && is_sound && warnings < sno_syntax::MAX_ERRORS {
                warnings += 1;
                self.report_late(self.dropped_value(dropped));
            }
        }
    }

    /// The data type of a `Result`, and the position of its `Err`.
    fn as_result(&self, ty: TypeId) -> Option<(DataId, u32)> {
        let Node::Data(id, _) = self.node(ty) else {
            return None;
        };
        Some((id, self.program.data(id).ok_and_err()?.1))
    }

    fn dropped_result(&mut self, dropped: Dropped, result: (DataId, u32)) -> Diagnostic {
        let Dropped { ty, span, by } = dropped;
        let ([shown], text) = (self.describe([ty]), self.excerpt(span));
        let message = match by {
            Dropper::Callee => format!("`{text}` drops a {shown} here, which would hide an `Err`"),
            _ => format!("This {shown} is dropped, which would hide an `Err`"),
        };
        let ways = format!(
            "`_ <- {text}` to leave the block with an `Err`, or `_ = {text}` to ignore one"
        );
        let hint = match by {
            Dropper::Statement { .. } => {
                format!("Write {ways}. To stop on an `Err`, pass it to `unwrap`.")
            }
            Dropper::Semicolon => format!("On a line of its own, write {ways}."),
            Dropper::Spawn => format!(
                "Nothing reads what a spawned call gives. Call an `async fn`, and write `_ <- await task`; \
                 or ignore an `Err` with `_ = {text}` in a function that gives `()`."
            ),
            Dropper::Callee => format!(
                "Keep the results, as in `_ <- sequence_results (map f xs)`; or ignore an `Err` with \
                 `_ = f x` in a function that gives `()`, and pass that to `{text}`."
            ),
        };
        let error = Diagnostic::error(Code::DroppedResult, span, message, hint);
        // Ignoring a failure is the writer's choice, so no fix makes it.
        match by {
            Dropper::Statement { block } if self.can_pass_on(ty, block, result) => {
                error.with_fixes(self.binding_of(span, "_ <- "))
            }
            _ => error,
        }
    }

    /// Whether a block gives a `Result` that the `Err` of another fits.
    fn can_pass_on(&mut self, ty: TypeId, block: TypeId, (data, err): (DataId, u32)) -> bool {
        if self.as_result(block) != Some((data, err)) {
            return false;
        }
        let before = self.solver.snapshot();
        let (reason, failed) = self.instantiate_constructor(data, err);
        let (passed_on, left) = self.instantiate_constructor(data, err);
        let linked = [(failed, ty), (left, block), (reason[0], passed_on[0])];
        let fits = (linked.into_iter()).all(|(a, b)| self.try_unify(a, b).is_ok());
        self.roll_back(before);
        fits
    }

    fn dropped_value(&self, Dropped { ty, span, by }: Dropped) -> Diagnostic {
        let ([shown], text) = (self.describe([ty]), self.excerpt(span));
        let cause = match self.node(ty) {
            Node::Function { .. } => "It is a function, so an argument may be missing.",
            Node::Data(id, _) if id == self.known.task => "A task gives its value to `await`.",
            Node::List(item) if self.as_result(item).is_some() => {
                "It may hold an `Err`, which `_ <- sequence_results (...)` would pass on."
            }
            _ => "Values never change, so bind a new one to a name, or `print` it.",
        };
        let (written, fixes) = match by {
            Dropper::Semicolon => (
                format!("`_ = {text}` on a line of its own, or `{text}{DISCARD}`"),
                vec![Fix::new(span.after(), DISCARD)],
            ),
            _ => (format!("`_ = {text}`"), self.binding_of(span, "_ = ")),
        };
        let message = format!("This {shown} is computed, and then dropped");
        let hint = format!("{cause} To drop it on purpose, write {written}.");
        Diagnostic::warning(Code::DroppedValue, span, message, hint).with_fixes(fixes)
    }

    /// The edits that put `start` before a statement, and keep its later lines aligned with it.
    fn binding_of(&self, statement: Span, start: &str) -> Vec<Fix> {
        let text = self.text(statement);
        let mut fixes = vec![Fix::new(statement.before(), start)];
        for (end, _) in text.match_indices('\n') {
            if fixes.len() == MAX_FIXED_LINES {
                return Vec::new();
            }
            let line = &text[end + 1..];
            let code = line.trim_start_matches([' ', '\t']);
            if !code.starts_with(['\r', '\n']) {
                let at = statement.end - code.len() as u32;
                let place = Span::new(statement.file, at, at);
                fixes.push(Fix::new(place, " ".repeat(start.len())));
            }
        }
        fixes
    }
}
