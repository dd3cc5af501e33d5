//! Equality and order. The last field is compared by a tail call, so a list takes no stack.

use super::{Builder, Dest, Value};
use crate::context::{Context, Derived, Key, Unordered};
use crate::layout::Storage;
use crate::mir::{Atom, Exit, Func, Op, Repr, Ty};
use crate::mono::Type;
use crate::target::Goal;
use sno_ir::Op::*;
use sno_std::host::Failure;
use sno_std::table::LibraryFn;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    Equal,
    Order(Unordered),
}

impl Builder<'_, '_> {
    pub(super) fn equal(&mut self, a: Value, b: Value, overridable: bool) -> Atom {
        if let Some(written) = self.written(self.cx.structural.eq, a.ty, overridable) {
            return self.call_definition(written, &[a, b], Ty::BOOL);
        }
        match self.scalar_op([I32Eq, I64Eq, F64Eq], a.ty) {
            Some(op) => self.numeric(op, &[a.atom, b.atom]),
            None if a.ty == Ty::UNIT => Atom::TRUE,
            None if a.ty == Ty::STRING => self.call_library(LibraryFn::StrEqual, &[a, b], Ty::BOOL),
            None => self.call_derived(Derived::Equal, Repr::I32, a, b),
        }
    }

    /// Gives -1, 0 or 1.
    pub(super) fn compare(
        &mut self,
        a: Value,
        b: Value,
        overridable: bool,
        unordered: Unordered,
    ) -> Atom {
        if let Some(written) = self.written(self.cx.structural.ord, a.ty, overridable) {
            return self.call_definition(written, &[a, b], Ty::INT);
        }
        match self.scalar_op([I32LtS, I64LtS, F64Lt], a.ty) {
            Some(F64Lt) => self.float_order(a.atom, b.atom, unordered),
            Some(less) => self.sign(less, a.atom, b.atom, |_| Atom::I64(0)),
            None if a.ty == Ty::UNIT => Atom::I64(0),
            None if a.ty == Ty::STRING => {
                self.call_library(LibraryFn::StrCompare, &[a, b], Ty::INT)
            }
            None => self.call_derived(Derived::Compare(unordered), Repr::I64, a, b),
        }
    }

    /// One of `<`, `>`, `<=` and `>=`, given as its operation on `i32`, `i64` and `f64`.
    pub(super) fn ordered(
        &mut self,
        ops: [sno_ir::Op; 3],
        a: Value,
        b: Value,
        overridable: bool,
    ) -> Atom {
        let is_written = self
            .written(self.cx.structural.ord, a.ty, overridable)
            .is_some();
        if let Some(op) = self.scalar_op(ops, a.ty).filter(|_| !is_written) {
            return self.numeric(op, &[a.atom, b.atom]);
        }
        let falsifying = if matches!(ops[1], I64LtS | I64LeS) {
            1
        } else {
            -1
        };
        let order = self.compare(a, b, overridable, Unordered::Gives(falsifying));
        self.numeric(ops[1], &[order, Atom::I64(0)])
    }

    /// `cmp a b < 0`, which for most scalars is one comparison.
    pub(super) fn precedes(&mut self, a: Value, b: Value) -> Atom {
        let is_written = self.written(self.cx.structural.ord, a.ty, true).is_some();
        match self.scalar_op([I32LtS, I64LtS, F64Lt], a.ty) {
            Some(F64Lt) if !is_written => {
                let is_number = self.numeric(F64Eq, &[a.atom, a.atom]);
                let is_at_least = self.numeric(F64Ge, &[a.atom, b.atom]);
                self.numeric(I32GtS, &[is_number, is_at_least])
            }
            Some(less) if !is_written => self.numeric(less, &[a.atom, b.atom]),
            None if !is_written && let Some([first, second]) = self.pair_of_numbers(a.ty) => {
                let variant = self.cx.variant(a.ty, 0);
                let [a1, b1] = [a, b].map(|pair| self.project(pair.atom, &variant, first));
                let [a2, b2] = [a, b].map(|pair| self.project(pair.atom, &variant, second));
                let (is_less, is_greater) = (self.precedes(a1, b1), self.precedes(b1, a1));
                let second_is_less = self.precedes(a2, b2);
                let wins_tie = self.numeric(I32GtS, &[second_is_less, is_greater]);
                self.numeric(I32Or, &[is_less, wins_tie])
            }
            _ => {
                let order = self.compare(a, b, true, Unordered::NanLast);
                self.numeric(I64LtS, &[order, Atom::I64(0)])
            }
        }
    }

    /// The positions of the fields of such a record, in the order in which they are compared. Fast
    /// code orders it with no branch, since a heap or a sort makes each one a guess.
    fn pair_of_numbers(&mut self, ty: Ty) -> Option<[u32; 2]> {
        let Type::Record(fields) = self.cx.types.get(ty).clone() else {
            return None;
        };
        let ord = self.cx.structural.ord;
        let is_fast = self.cx.target.goal == Goal::Fast && !self.cx.is_for_proof;
        let is_number = |(_, field): &(_, Ty)| {
            matches!(*field, Ty::INT | Ty::FLOAT) && self.written(ord, *field, true).is_none()
        };
        if !is_fast || fields.len() != 2 || !fields.iter().all(is_number) {
            return None;
        }
        self.cx.require_one_order(ty);
        let order = self.cx.fields_in_order(&fields);
        Some([order[0].0, order[1].0])
    }

    fn float_order(&mut self, a: Atom, b: Atom, unordered: Unordered) -> Atom {
        self.sign(F64Lt, a, b, |this| match unordered {
            Unordered::NanLast => {
                let [a, b] = [a, b].map(|float| {
                    let is_nan = this.numeric(F64Ne, &[float, float]);
                    this.numeric(I64ExtendI32U, &[is_nan])
                });
                this.numeric(I64Sub, &[a, b])
            }
            Unordered::Gives(order) => {
                let is_equal = this.numeric(F64Eq, &[a, b]);
                let args = vec![is_equal, Atom::I64(0), Atom::I64(order)];
                this.emit(Repr::I64, Op::Select, args)
            }
        })
    }

    /// The operation for a type that is a plain number inside. A wrapper around one is not,
    /// since its field may have an impl of its own.
    fn scalar_op(&mut self, [small, int, float]: [sno_ir::Op; 3], ty: Ty) -> Option<sno_ir::Op> {
        match self.cx.types.get(ty) {
            Type::Int => Some(int),
            Type::Float => Some(float),
            Type::Bool | Type::Char => Some(small),
            Type::Data(..) => {
                matches!(self.cx.variant(ty, 0).storage, Storage::Enum(_)).then_some(small)
            }
            _ => None,
        }
    }

    /// `neither` gives the order of values of which neither is less.
    fn sign(
        &mut self,
        less: sno_ir::Op,
        a: Atom,
        b: Atom,
        neither: impl FnOnce(&mut Self) -> Atom,
    ) -> Atom {
        let (is_less, is_greater) = (self.numeric(less, &[a, b]), self.numeric(less, &[b, a]));
        self.join(Ty::INT, |this, dest| {
            let give = |order| move |this: &mut Self| this.deliver(Atom::I64(order), dest);
            this.branch(is_less, give(-1), |this| {
                this.branch(is_greater, give(1), |this| {
                    let order = neither(this);
                    this.deliver(order, dest)
                })
            })
        })
    }

    fn call_derived(&mut self, derived: Derived, result: Repr, a: Value, b: Value) -> Atom {
        let function = self.cx.function(Key::Derived(derived, a.ty));
        self.emit(result, Op::Call(function), vec![a.atom, b.atom])
    }

    fn variant_number(&mut self, value: Value) -> Atom {
        self.emit(Repr::I32, Op::Tag, vec![value.atom])
    }

    /// Compares two values of one variant, field by field, until two differ.
    fn fields(
        &mut self,
        relation: Relation,
        variant: &crate::layout::Variant,
        order: &[u32],
        a: Atom,
        b: Atom,
    ) -> Exit {
        let same = if relation == Relation::Equal {
            Atom::TRUE
        } else {
            Atom::I64(0)
        };
        let mut outcome = same;
        for position in order {
            if outcome != same {
                let differs = self.numeric(
                    if relation == Relation::Equal {
                        I32Ne
                    } else {
                        I64Ne
                    },
                    &[outcome, same],
                );
                self.leave_if(differs, |_| Exit::Return(outcome));
            }
            let (a, b) = (
                self.project(a, variant, *position),
                self.project(b, variant, *position),
            );
            outcome = match relation {
                Relation::Equal => self.equal(a, b, true),
                Relation::Order(unordered) => self.compare(a, b, true, unordered),
            };
        }
        self.deliver(outcome, Dest::Return)
    }
}

pub fn function(cx: &mut Context<'_>, relation: Relation, ty: Ty) -> Func {
    let (name, result) = if relation == Relation::Equal {
        ("eq", Ty::BOOL)
    } else {
        ("cmp", Ty::INT)
    };
    if relation != Relation::Equal {
        cx.require_one_order(ty);
    }
    let mut builder = Builder::new(cx, name);
    let (a, b) = (builder.param(ty), builder.param(ty));
    let record_order: Option<Vec<u32>> = match builder.cx.types.get(ty) {
        Type::Record(fields) => Some(
            builder
                .cx
                .fields_in_order(fields)
                .into_iter()
                .map(|(position, _)| position)
                .collect(),
        ),
        Type::Function(..) => {
            let exit = builder.fail(
                Failure::FunctionsCompared,
                builder.cx.blamed,
                "Functions cannot be compared",
            );
            return builder.into_function(result, exit);
        }
        _ => None,
    };
    if builder.cx.variant_count(ty) > 1 {
        let tags = [builder.variant_number(a), builder.variant_number(b)];
        let differ = builder.numeric(I32Ne, &tags);
        builder.leave_if(differ, |builder| match relation {
            Relation::Equal => Exit::Return(Atom::FALSE),
            Relation::Order(_) => {
                Exit::Return(builder.sign(I32LtS, tags[0], tags[1], |_| Atom::I64(0)))
            }
        });
    }
    let exit = builder.each_variant(a, |builder, _, variant| {
        let order = record_order
            .clone()
            .unwrap_or_else(|| (0..variant.fields.len() as u32).collect());
        builder.fields(relation, variant, &order, a.atom, b.atom)
    });
    builder.into_function(result, exit)
}
