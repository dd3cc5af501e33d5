//! Turns each check into a test and a branch to the failure.

use super::range::Range;
use super::{Arithmetic, Checked, Operands, is_check};
use crate::Goal;
use crate::mir::{self, Atom, Block, Exit, Frame, Func, FuncId, Op, Repr, Step};
use sno_ir::Op::*;
use sno_syntax::Span;

const ZERO: Atom = Atom::I64(0);
/// The product of two such numbers always fits.
const HALF_WIDTH: Range = Range::new(i32::MIN as i128, i32::MAX as i128);

/// A check that `known` leaves out gets a test that holds for any operands.
pub fn expand(func: &mut Func, known: &Operands, goal: Goal) {
    let Func { body, frame, .. } = func;
    body.edit_blocks(&mut |block| {
        if !block.steps.iter().any(is_check) {
            return;
        }
        let mut writer = Writer {
            frame,
            goal,
            span: None,
            steps: Vec::new(),
        };
        for step in std::mem::take(&mut block.steps) {
            let Step::Let {
                var,
                op: Op::Check(arithmetic, handler),
                args,
                span,
            } = step
            else {
                writer.steps.push(step);
                continue;
            };
            let checked = Checked::from_args(&args);
            let constants = [checked.a, checked.b].map(Range::of_constant);
            let [a, b] = known.get(&var).copied().unwrap_or(constants);
            if !arithmetic.exact(a, b).fits() {
                let operands = [(checked.a, a), (checked.b, b)];
                writer.span = span;
                writer.check(arithmetic, operands, checked, handler);
            }
        }
        block.steps = writer.steps;
    });
}

type Operand = (Atom, Range);

struct Writer<'w> {
    frame: &'w mut Frame,
    goal: Goal,
    /// That of the check which is being written.
    span: Option<Span>,
    steps: Vec<Step>,
}

impl Writer<'_> {
    fn step(&mut self, repr: Repr, op: Op, args: Vec<Atom>) -> Atom {
        let var = self.frame.var(repr);
        let span = self.span;
        self.steps.push(Step::Let {
            var,
            op,
            args,
            span,
        });
        Atom::Var(var)
    }

    fn numeric(&mut self, op: sno_ir::Op, a: Atom, b: Atom) -> Atom {
        let known = mir::evaluate(op, &[a, b]);
        known.unwrap_or_else(|| self.step(Repr::result_of(op), Op::Numeric(op), vec![a, b]))
    }

    fn check(
        &mut self,
        arithmetic: Arithmetic,
        [mut a, mut b]: [Operand; 2],
        checked: Checked,
        handler: Option<FuncId>,
    ) {
        let width = |(_, range): Operand| range.high - range.low;
        if arithmetic != Arithmetic::Subtract && width(a) < width(b) {
            std::mem::swap(&mut a, &mut b);
        }
        let fail = |this: &mut Self, go_on: Exit| {
            let failing = this.block(|this| {
                if let Some(handler) = handler {
                    this.step(Repr::Unit, Op::Call(handler), vec![checked.site]);
                }
                Exit::Unreachable
            });
            match checked.when {
                Atom::TRUE => failing,
                when => Exit::branch(when, failing, go_on.into()).into(),
            }
        };
        let overflows = match (arithmetic, b.1.constant()) {
            (Arithmetic::Add, _) => self.sum_overflows(a, b, checked.result),
            (Arithmetic::Subtract, _) => self.difference_overflows(a, b, checked.result),
            (Arithmetic::Multiply, Some(factor)) => self.multiple_overflows(a, factor),
            (Arithmetic::Multiply, None) if self.goal == Goal::Small => {
                self.product_overflows(a.0, b.0, checked.result)
            }
            (Arithmetic::Multiply, None) => {
                let is_wide = self.either_is_wide([a, b]);
                return self.rarely(is_wide, |this, go_on| {
                    this.block(|this| {
                        let overflows = this.product_overflows(a.0, b.0, checked.result);
                        Exit::branch(overflows, fail(this, go_on.clone()), go_on.into())
                    })
                });
            }
        };
        self.rarely(overflows, fail);
    }

    fn block(&mut self, write: impl FnOnce(&mut Self) -> Exit) -> Block {
        let outer = std::mem::take(&mut self.steps);
        let exit = write(self);
        let steps = std::mem::replace(&mut self.steps, outer);
        Block { steps, exit }
    }

    /// `write` makes what runs when the condition holds, given the exit that goes on.
    fn rarely(&mut self, condition: Atom, write: impl FnOnce(&mut Self, Exit) -> Block) {
        let label = self.frame.label();
        let go_on = Exit::Jump(label, Vec::new());
        let rare = self.block(|this| {
            if this.goal == Goal::Fast {
                this.step(Repr::Unit, Op::Rare, Vec::new());
            }
            let Block { steps, exit } = write(this, go_on.clone());
            this.steps.extend(steps);
            exit
        });
        self.steps.push(Step::Join {
            label,
            params: Vec::new(),
            body: Exit::branch(condition, rare, go_on.into()).into(),
        });
    }

    fn both_negative(&mut self, a: Atom, b: Atom) -> Atom {
        let both = self.numeric(I64And, a, b);
        self.numeric(I64LtS, both, ZERO)
    }

    fn sum_overflows(&mut self, a: Operand, b: Operand, sum: Atom) -> Atom {
        for ((other, _), (_, range)) in [(a, b), (b, a)] {
            if range.low >= 0 {
                return self.numeric(I64LtS, sum, other);
            }
            if range.high <= 0 {
                return self.numeric(I64GtS, sum, other);
            }
        }
        // The sum's sign is that of neither operand.
        let [left, right] = [a, b].map(|(operand, _)| self.numeric(I64Xor, operand, sum));
        self.both_negative(left, right)
    }

    fn difference_overflows(&mut self, a: Operand, b: Operand, difference: Atom) -> Atom {
        if b.1.low >= 0 {
            return self.numeric(I64GtS, difference, a.0);
        }
        if b.1.high <= 0 {
            return self.numeric(I64LtS, difference, a.0);
        }
        if a.1.low >= 0 {
            return self.both_negative(b.0, difference);
        }
        let [left, right] = [b.0, difference].map(|other| self.numeric(I64Xor, a.0, other));
        self.both_negative(left, right)
    }

    /// `factor` is not zero, or the product would fit.
    fn multiple_overflows(&mut self, (value, range): Operand, factor: i128) -> Atom {
        let (one, other) = (Range::INT.low / factor, Range::INT.high / factor);
        let safe = Range::new(one.min(other), one.max(other)).meet(Range::INT);
        let [low, high] = [safe.low, safe.high].map(|end| Atom::I64(end as i64));
        if range.low >= safe.low {
            return self.numeric(I64GtS, value, high);
        }
        if range.high <= safe.high {
            return self.numeric(I64LtS, value, low);
        }
        let (offset, length) = (
            self.numeric(I64Sub, value, low),
            self.numeric(I64Sub, high, low),
        );
        self.numeric(I64LtU, length, offset)
    }

    /// Whether an operand needs more than 32 bits. At least one can.
    fn either_is_wide(&mut self, operands: [Operand; 2]) -> Atom {
        let mut bits = None;
        for (operand, range) in operands {
            if !range.is_inside(HALF_WIDTH) {
                let offset = self.numeric(I64Sub, operand, Atom::I64(i32::MIN.into()));
                bits = Some(bits.map_or(offset, |bits| self.numeric(I64Or, bits, offset)));
            }
        }
        let upper = self.numeric(I64ShrU, bits.unwrap_or(ZERO), Atom::I64(32));
        self.numeric(I64Ne, upper, ZERO)
    }

    /// Division undoes a product that fits. It would trap for 0 and -1, and of those only -1 with
    /// the least Int overflows, where both operands and the product are negative.
    fn product_overflows(&mut self, a: Atom, b: Atom, product: Atom) -> Atom {
        let above = self.numeric(I64Add, a, Atom::I64(1));
        let would_trap = self.numeric(I64LtU, above, Atom::I64(2));
        let divisor = self.step(Repr::I64, Op::Select, vec![would_trap, Atom::I64(1), a]);
        let quotient = self.numeric(I64DivS, product, divisor);
        let differs = self.numeric(I64Ne, quotient, b);
        let negates_least = self.both_negative(b, product);
        let args = vec![would_trap, negates_least, differs];
        self.step(Repr::I32, Op::Select, args)
    }
}
