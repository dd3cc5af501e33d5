//! Patterns seen one level at a time, and matching a single pattern.

use super::local::Binding;
use super::{Builder, Value};
use crate::layout::{CONS, NIL};
use crate::mir::{Arm, Atom, Case, Exit, Ty};
use sno_std::host::Failure;
use sno_syntax::Span;
use sno_types::{Alternatives, Literal, LocalId, Pattern};

/// A pattern, or what is left of a list pattern after some elements.
#[derive(Clone, Copy)]
pub(super) enum Pat<'a> {
    Any,
    Whole(&'a Pattern),
    Elements(&'a [Pattern], Option<&'a Pattern>),
}

/// The outermost question that a pattern asks.
pub(super) enum Head<'a> {
    Any(Option<LocalId>),
    /// An Int, a Bool or a Char.
    Number(i64),
    /// A Float or a String, which take a comparison each.
    Equal(&'a Literal),
    Variant(u32, Vec<Pat<'a>>),
    Alternatives(&'a Alternatives),
}

impl<'a> Builder<'_, 'a> {
    pub(super) fn head(&mut self, pat: Pat<'a>, ty: Ty) -> Head<'a> {
        self.cx.spend(1);
        let pattern = match pat {
            Pat::Any => return Head::Any(None),
            Pat::Elements([], None) => return Head::Variant(NIL, Vec::new()),
            Pat::Elements([first, others @ ..], rest) => {
                return Head::Variant(CONS, vec![Pat::Whole(first), Pat::Elements(others, rest)]);
            }
            Pat::Elements([], Some(pattern)) | Pat::Whole(pattern) => pattern,
        };
        match pattern {
            Pattern::Wildcard | Pattern::Literal(Literal::Unit) => Head::Any(None),
            Pattern::Bind(local) => Head::Any(Some(*local)),
            Pattern::Literal(Literal::Int(value)) => Head::Number(*value),
            Pattern::Literal(Literal::Bool(value)) => Head::Number((*value).into()),
            Pattern::Literal(Literal::Char(value)) => Head::Number(*value as i64),
            Pattern::Literal(literal) => Head::Equal(literal),
            Pattern::Constructor(_, index, fields) => {
                Head::Variant(*index, fields.iter().map(Pat::Whole).collect())
            }
            Pattern::List { items, rest } => self.head(Pat::Elements(items, rest.as_deref()), ty),
            Pattern::Alternatives(either) => Head::Alternatives(either),
            Pattern::Record(written) => {
                let mut fields = vec![Pat::Any; self.cx.variant(ty, 0).fields.len()];
                for (label, field) in written {
                    fields[self.cx.field_position(ty, *label) as usize] = Pat::Whole(field);
                }
                Head::Variant(0, fields)
            }
        }
    }

    pub(super) fn name(&mut self, local: Option<LocalId>, value: Value) {
        self.env
            .extend(local.map(|local| (local, Binding::Value(value))));
    }

    pub(super) fn equals_literal(&mut self, subject: Value, literal: &Literal) -> Atom {
        let literal = Value {
            atom: self.literal(literal),
            ty: subject.ty,
        };
        self.equal(subject, literal, false)
    }

    /// Binds the pattern's names and goes on, or leaves through `mismatch`.
    pub(super) fn destructure(
        &mut self,
        pattern: &'a Pattern,
        subject: Value,
        mismatch: &dyn Fn(&mut Self) -> Exit,
    ) {
        let mut pending = vec![(Pat::Whole(pattern), subject)];
        let names_big_json = self.cx.program.holds_big_json(pattern);
        while let Some((pat, mut subject)) = pending.pop() {
            match self.head(pat, subject.ty) {
                Head::Any(local) => self.name(local, subject),
                Head::Number(number) => self.insist(subject.atom, Case::Int(number), mismatch),
                Head::Equal(literal) => {
                    let equal = self.equals_literal(subject, literal);
                    self.insist(equal, Case::Int(1), mismatch);
                }
                Head::Alternatives(either) => {
                    self.alternatives(either, subject, names_big_json, mismatch)
                }
                Head::Variant(index, fields) => {
                    if !names_big_json {
                        subject = self.big_json_as_float(subject, |float| float == index);
                    }
                    let variant = self.cx.variant(subject.ty, index);
                    if self.cx.variant_count(subject.ty) > 1 {
                        self.insist(subject.atom, variant.case(), mismatch);
                    }
                    for (position, field) in
                        (0..).zip(fields).filter(|(_, field)| !field.is_ignored())
                    {
                        pending.push((field, self.project(subject.atom, &variant, position)));
                    }
                }
            }
        }
    }

    pub(super) fn insist(
        &mut self,
        subject: Atom,
        case: Case,
        mismatch: &dyn Fn(&mut Self) -> Exit,
    ) {
        self.attempt(|b, go_on| {
            Exit::Switch(
                subject,
                vec![
                    Arm {
                        case,
                        body: go_on.into(),
                    },
                    Arm {
                        case: Case::Other,
                        body: b.block(mismatch),
                    },
                ],
            )
        });
    }

    pub(super) fn no_match(&mut self, what: &str, subjects: &[Value], span: Span) -> Exit {
        let mut message = self.cx.text(what);
        for (position, subject) in subjects.iter().enumerate() {
            message = self.append_text(message, if position == 0 { ": " } else { ", " });
            message = self.append_shown(message, *subject, true);
        }
        self.fail_with(Atom::I64(Failure::NoMatch as i64), span, message)
    }
}

impl Pat<'_> {
    pub(super) fn is_ignored(self) -> bool {
        matches!(
            self,
            Pat::Any | Pat::Whole(Pattern::Wildcard) | Pat::Elements([], Some(Pattern::Wildcard))
        )
    }
}
