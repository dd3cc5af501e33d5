//! List comprehensions, as one loop for each generator. A range is counted through, not built.

use super::fusion::{MarkedTotal, Total};
use super::local::Captures;
use super::{Builder, Dest, Value, tree};
use crate::layout::{CONS, NIL};
use crate::mir::{Arm, Atom, Exit, Op, Repr, Ty};
use sno_ir::Op::{I64Add, I64Eq, I64GtS};
use sno_std::table::LibraryFn;
use sno_types::{Expr, ExprKind, Pattern, Qualifier};

/// What a comprehension has left to do.
#[derive(Clone, Copy)]
struct Remaining<'a> {
    qualifiers: &'a [Qualifier],
    element: &'a Expr,
    /// What is wanted of the elements, if not their list.
    total: Option<MarkedTotal>,
    result_ty: Ty,
    /// The total so far, or the elements, last first. A single loop builds its list in order.
    collected: Option<Atom>,
}

/// Writes what follows an element: the call for the next one, given what has been collected.
type Resume<'r, 'c, 'a> = &'r dyn Fn(&mut Builder<'c, 'a>, Option<Atom>) -> Atom;

impl<'c, 'a> Builder<'c, 'a> {
    pub(super) fn comprehension(
        &mut self,
        element: &'a Expr,
        qualifiers: &'a [Qualifier],
        total: Option<MarkedTotal>,
        whole: &Expr,
    ) -> Atom {
        let result_ty = self.ty(whole.ty);
        let empty = match total {
            Some(_) => Total::zero(result_ty),
            None => self.construct(result_ty, NIL, Vec::new()),
        };
        let loops = qualifiers
            .iter()
            .filter(|qualifier| matches!(qualifier, Qualifier::Generator(..)))
            .count();
        let is_reversed = loops > 1 && total.is_none() && !self.cx.is_for_proof;
        let remaining = Remaining {
            qualifiers,
            element,
            total,
            result_ty,
            collected: (is_reversed || total.is_some()).then_some(empty),
        };
        let atom = self.join(result_ty, |b, dest| {
            b.qualify(remaining, &|_, collected| collected.unwrap_or(empty), dest)
        });
        if is_reversed {
            self.call_library(
                LibraryFn::Reverse,
                &[Value {
                    atom,
                    ty: result_ty,
                }],
                result_ty,
            )
        } else {
            atom
        }
    }

    fn qualify(
        &mut self,
        remaining: Remaining<'a>,
        resume: Resume<'_, 'c, 'a>,
        dest: Dest,
    ) -> Exit {
        let Remaining {
            result_ty,
            collected,
            ..
        } = remaining;
        let list = match remaining.qualifiers {
            [Qualifier::Guard(test), qualifiers @ ..] => {
                let skip = |b: &mut Self| {
                    let list = resume(b, collected);
                    b.deliver(list, dest)
                };
                return self.conditional(
                    test,
                    |b| {
                        b.qualify(
                            Remaining {
                                qualifiers,
                                ..remaining
                            },
                            resume,
                            dest,
                        )
                    },
                    skip,
                );
            }
            [Qualifier::Generator(pattern, source), qualifiers @ ..] => {
                let list = self.generate(
                    pattern,
                    source,
                    Remaining {
                        qualifiers,
                        ..remaining
                    },
                );
                if collected.is_some() {
                    resume(self, Some(list))
                } else {
                    list
                }
            }
            [] => {
                let element = self.value(remaining.element);
                if let Some(so_far) = collected {
                    let more = match remaining.total {
                        Some(total) => self.add_to(total, so_far, element),
                        None => self.construct(result_ty, CONS, vec![element.atom, so_far]),
                    };
                    resume(self, Some(more))
                } else {
                    let rest = resume(self, None);
                    self.construct(result_ty, CONS, vec![element.atom, rest])
                }
            }
        };
        self.deliver(list, dest)
    }

    /// Makes and calls the loop over one generator.
    fn generate(
        &mut self,
        pattern: &'a Pattern,
        source: &'a Expr,
        remaining: Remaining<'a>,
    ) -> Atom {
        let cursor = self.cursor(source);
        let mut captures = Captures::default();
        let mut capture = |expr| self.capture(&mut captures, expr);
        tree::walk_qualifiers(remaining.qualifiers, &mut capture);
        tree::walk(remaining.element, &mut capture);

        let id = self.cx.lifted();
        let substitution = self.substitution.extended();
        let mut inner = self.lift(&captures, substitution);
        let mut captured = inner.captured(&captures);
        let mut total = remaining.total;
        if let Some((_, Some(mark))) = &mut total {
            *mark = inner.param(mark.ty);
            captured.push(mark.atom);
        }
        let collected = remaining
            .collected
            .map(|_| inner.param(remaining.result_ty).atom);
        let position: Vec<Value> = cursor.iter().map(|part| inner.param(part.ty)).collect();
        let result =
            collected.unwrap_or_else(|| inner.construct(remaining.result_ty, NIL, Vec::new()));
        let exit = inner.advance(&position, Exit::Return(result), |b, item, next| {
            let resume = |b: &mut Builder<'_, 'a>, collected: Option<Atom>| {
                b.emit_as(
                    remaining.result_ty,
                    Op::Call(id),
                    [&captured, collected.as_slice(), next].concat(),
                )
            };
            if b.cx.is_for_proof {
                let part = b.part_of(pattern, item, remaining);
                let rest = Value {
                    atom: resume(b, None),
                    ty: part.ty,
                };
                let list = b.call_library(LibraryFn::ListAppend, &[part, rest], part.ty);
                return b.deliver(list, Dest::Return);
            }
            b.destructure(pattern, item, &|b| {
                let list = resume(b, collected);
                b.deliver(list, Dest::Return)
            });
            b.qualify(
                Remaining {
                    total,
                    collected,
                    ..remaining
                },
                &resume,
                Dest::Return,
            )
        });
        let func = inner.into_function(remaining.result_ty, exit);
        self.cx.define(id, func);

        let mut args = self.captured(&captures);
        if let Some((_, Some(mark))) = remaining.total {
            args.push(mark.atom);
        }
        args.extend(
            remaining
                .collected
                .into_iter()
                .chain(cursor.iter().map(|part| part.atom)),
        );
        self.emit_as(remaining.result_ty, Op::Call(id), args)
    }

    /// The elements that one item gives. A solver takes both sides of a guard, so a loop that went
    /// on from each would cost it twice as much for every item.
    fn part_of(&mut self, pattern: &'a Pattern, item: Value, remaining: Remaining<'a>) -> Value {
        let ty = remaining.result_ty;
        let empty = self.construct(ty, NIL, Vec::new());
        let atom = self.join(ty, |b, dest| {
            b.destructure(pattern, item, &|b| b.deliver(empty, dest));
            b.qualify(remaining, &|_, _| empty, dest)
        });
        Value { atom, ty }
    }

    /// Where a loop starts: a list, or a number and the number to stop at.
    pub(super) fn cursor(&mut self, source: &'a Expr) -> Vec<Value> {
        let (first, last) = match &source.kind {
            // A solver would lose the bounds of the numbers in the selects below.
            ExprKind::Range(first, last) if !self.cx.is_for_proof => (first, last),
            _ => return vec![self.value(source)],
        };
        let (first, last) = (self.atom(first), self.atom(last));
        let past = self.numeric(I64Add, &[last, Atom::I64(1)]);
        // The range of every Int would seem empty. No run can reach the one that it loses here.
        let wraps = self.numeric(I64Eq, &[past, first]);
        let stop = self.emit(Repr::I64, Op::Select, vec![wraps, last, past]);
        let is_empty = self.numeric(I64GtS, &[first, last]);
        let start = self.emit(Repr::I64, Op::Select, vec![is_empty, stop, first]);
        [start, stop].map(|atom| Value { atom, ty: Ty::INT }).into()
    }

    /// Takes `done` at the end, and otherwise visits the item with the cursor that follows it.
    pub(super) fn advance(
        &mut self,
        cursor: &[Value],
        done: Exit,
        visit: impl FnOnce(&mut Self, Value, &[Atom]) -> Exit,
    ) -> Exit {
        if let [number, stop] = *cursor {
            let is_done = self.numeric(I64Eq, &[number.atom, stop.atom]);
            return self.branch(
                is_done,
                |_| done,
                |b| {
                    let next = b.numeric(I64Add, &[number.atom, Atom::I64(1)]);
                    visit(b, number, &[next, stop.atom])
                },
            );
        }
        let list = cursor[0];
        let (nil, cons) = (
            self.cx.variant(list.ty, NIL),
            self.cx.variant(list.ty, CONS),
        );
        let body = self.block(|b| {
            let (item, rest) = (
                b.project(list.atom, &cons, 0),
                b.project(list.atom, &cons, 1),
            );
            visit(b, item, &[rest.atom])
        });
        Exit::Switch(
            list.atom,
            vec![
                Arm {
                    case: nil.case(),
                    body: done.into(),
                },
                Arm {
                    case: cons.case(),
                    body,
                },
            ],
        )
    }
}
