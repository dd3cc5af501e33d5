//! Which parts of a new value are its own, and which it may hold twice.

use super::Translator;
use super::sharing::Vars;
use crate::ast::{BinaryOp, Clause, Expr, ExprKind, StmtKind};
use crate::library::{Copying, copying};
use crate::types::{Mark, Type};

impl Translator<'_> {
    /// Marks the collections that a new value may hold twice, as `[row] * 3` does.
    pub(super) fn note_repeats(&mut self, expr: &Expr, ty: &Type) {
        if self.changeable(ty, 1).is_empty() {
            return;
        }
        let keeps_elements_apart = match &expr.kind {
            ExprKind::List(_) | ExprKind::Tuple(_) | ExprKind::Dict(_) => {
                self.are_apart(&expr.children(), ty)
            }
            ExprKind::Binary(BinaryOp::Add, ..) => self.are_apart(&expr.children(), ty),
            ExprKind::Binary(..) => false,
            ExprKind::Call(call) if call.callee.is_global("object.new") => {
                self.are_apart(&expr.children(), ty)
            }
            ExprKind::Comprehension(comprehension) => {
                let mut loops = comprehension
                    .clauses
                    .iter()
                    .filter_map(|clause| match clause {
                        Clause::For { target, .. } => Some(target.mentions()),
                        Clause::If(_) => None,
                    });
                let own = loops.next_back().unwrap_or_default();
                loops.next().is_none() && comprehension.element.mentions().is_subset(&own)
            }
            ExprKind::Call(call) => {
                let is_apart = match (&call.callee.kind, &call.args[..]) {
                    (ExprKind::Attribute(_, name), _) if &**name == "reduce" => true,
                    (ExprKind::Attribute(_, name), [function]) if &**name == "map" => {
                        let classes = self.changeable(ty, 1);
                        let is_lambda =
                            matches!(&function.kind, ExprKind::Lambda(it) if it.params.len() < 3);
                        let mut calls_function = false;
                        function.walk(&mut |it| {
                            calls_function |= matches!(it.kind, ExprKind::Function(_))
                        });
                        is_lambda
                            && !calls_function
                            && !function.mentions().iter().any(|var| {
                                self.may_hold(*var, &classes) || self.constants.contains_key(var)
                            })
                    }
                    _ => false,
                };
                is_apart
                    || matches!(call.callee.kind, ExprKind::Function(_))
                    || copying(call).is_some()
            }
            _ => true,
        };
        if !keeps_elements_apart {
            self.mark_all(ty, self.new_levels(expr).max(1), Mark::Repeated);
        }
    }

    fn are_apart(&self, parts: &[&Expr], whole: &Type) -> bool {
        let mut seen = Vars::new();
        parts.iter().all(|part| {
            let classes = self.changeable(
                whole,
                self.new_levels(part)
                    .saturating_add(usize::from(!matches!(part.kind, ExprKind::List(_))))
                    .max(1),
            );
            let mut holders = self.with_partners(part.mentions());
            holders.retain(|var| self.may_hold(*var, &classes));
            let is_apart = seen.is_disjoint(&holders);
            seen.extend(holders);
            is_apart
        })
    }

    /// How many levels of a value, from the outside, are certainly collections that nothing else holds.
    pub(super) fn new_levels(&self, expr: &Expr) -> usize {
        let least = |parts: Vec<&Expr>| {
            parts
                .iter()
                .map(|it| self.new_levels(it))
                .min()
                .unwrap_or(usize::MAX)
        };
        match &expr.kind {
            ExprKind::Var(var) => match self.frame.env.types.get(var) {
                Some(ty)
                    if self.changeable(ty, 0).is_empty() && !ty.has(&|it| *it == Type::Any) =>
                {
                    usize::MAX
                }
                _ => 0,
            },
            ExprKind::List(_) | ExprKind::Tuple(_) | ExprKind::Set(_) | ExprKind::Dict(_) => {
                least(expr.children()).saturating_add(1)
            }
            ExprKind::Comprehension(comprehension) => match &comprehension.element.kind {
                ExprKind::Tuple(entry) if comprehension.kind == crate::ast::Collection::Dict => {
                    least(entry.iter().skip(1).collect()).saturating_add(1)
                }
                _ => self.new_levels(&comprehension.element).saturating_add(1),
            },
            ExprKind::Binary(BinaryOp::Add, ..) => least(expr.children()).max(1),
            ExprKind::Binary(..) | ExprKind::Slice(..) => 1,
            ExprKind::Conditional(parts) => least(vec![&parts[1], &parts[2]]),
            ExprKind::Logic(..) => least(expr.children()),
            ExprKind::Call(call) => {
                let returned = call.args.iter().find_map(|arg| match &arg.kind {
                    ExprKind::Lambda(lambda) => match &lambda.body[..] {
                        [
                            crate::ast::Stmt {
                                kind: StmtKind::Return(value),
                                ..
                            },
                        ] => value.as_ref(),
                        _ => None,
                    },
                    _ => None,
                });
                match (copying(call), &call.callee.kind) {
                    (Some(Copying::Deep), _) => usize::MAX,
                    (Some(Copying::Receiver), ExprKind::Attribute(receiver, _)) => {
                        self.new_levels(receiver)
                    }
                    (Some(Copying::Element), _) => 0,
                    (Some(_), _) => 1,
                    (None, _) if crate::library::makes_from_callback(call) => returned
                        .map_or(0, |it| self.new_levels(it))
                        .saturating_add(1),
                    (None, ExprKind::Attribute(receiver, name)) if &**name == "fill" => {
                        self.new_levels(receiver).min(1)
                    }
                    (None, _) => 0,
                }
            }
            _ if expr.children().is_empty() && !matches!(expr.kind, ExprKind::Lambda(_)) => {
                usize::MAX
            }
            _ => 0,
        }
    }
}
