//! Cheaper arithmetic for tests whose operands were computed in a known way.

use crate::mir::{self, Atom, Frame, Op, Repr, Step, Var};
use rustc_hash::FxHashMap;
use sno_ir::Op::*;
use std::cmp::Ordering;

/// An order is two selects deep.
const MAX_DEPTH: usize = 2;

/// The arithmetic that each variable came from.
#[derive(Default)]
pub struct Origins(FxHashMap<Var, (Op, Vec<Atom>)>);

impl Origins {
    pub fn record(&mut self, var: Var, op: Op, args: &[Atom]) {
        if matches!(op, Op::Select | Op::Numeric(I32LtS | I64LtS | I64RemS)) {
            self.0.insert(var, (op, args.to_vec()));
        }
    }

    fn of(&self, atom: Atom) -> Option<(Op, &[Atom])> {
        let (op, args) = self.0.get(&atom.var()?)?;
        Some((*op, args))
    }

    /// An operation with the same result. It may need a step first, which goes to `out`.
    pub fn simplify(
        &self,
        op: Op,
        args: &[Atom],
        frame: &mut Frame,
        out: &mut Vec<Step>,
    ) -> Option<(Op, Vec<Atom>)> {
        let (Op::Numeric(test), &[value, Atom::I64(0)]) = (op, args) else {
            return None;
        };
        match self.of(value)? {
            // Whether a remainder is zero does not depend on its sign.
            (Op::Numeric(I64RemS), &[number, Atom::I64(divisor @ 1..)])
                if divisor.count_ones() == 1 && matches!(test, I64Eq | I64Ne) =>
            {
                let var = frame.var(Repr::I64);
                out.push(Step::Let {
                    var,
                    op: Op::Numeric(I64And),
                    args: vec![number, Atom::I64(divisor - 1)],
                    span: None,
                });
                Some((op, vec![Atom::Var(var), Atom::I64(0)]))
            }
            (Op::Select, choice) => self.direct_comparison(test, value, choice[0]),
            _ => None,
        }
    }

    /// Turns `cmp a b < 0` into `a < b`, and likewise for the other five tests.
    fn direct_comparison(
        &self,
        test: sno_ir::Op,
        order: Atom,
        is_less: Atom,
    ) -> Option<(Op, Vec<Atom>)> {
        let (Op::Numeric(less @ (I32LtS | I64LtS)), &[a, b]) = self.of(is_less)? else {
            return None;
        };
        let holds = |when| {
            let order = self.value_when(order, [a, b], when, MAX_DEPTH)?;
            match mir::evaluate(test, &[order, Atom::I64(0)])? {
                Atom::I32(truth) => Some(truth != 0),
                _ => None,
            }
        };
        let [narrow, wide] = match (
            holds(Ordering::Less)?,
            holds(Ordering::Equal)?,
            holds(Ordering::Greater)?,
        ) {
            (true, false, false) => [I32LtS, I64LtS],
            (true, true, false) => [I32LeS, I64LeS],
            (false, true, false) => [I32Eq, I64Eq],
            (true, false, true) => [I32Ne, I64Ne],
            (false, true, true) => [I32GeS, I64GeS],
            (false, false, true) => [I32GtS, I64GtS],
            _ => return None,
        };
        let direct = if less == I32LtS { narrow } else { wide };
        Some((Op::Numeric(direct), vec![a, b]))
    }

    /// The constant that `atom` is when `a` and `b` are in this order, if nothing else matters.
    fn value_when(
        &self,
        atom: Atom,
        [a, b]: [Atom; 2],
        order: Ordering,
        depth: usize,
    ) -> Option<Atom> {
        if atom.integer().is_some() {
            return Some(atom);
        }
        let (Op::Select, &[condition, yes, no]) = self.of(atom)? else {
            return None;
        };
        let holds = match self.of(condition)? {
            (Op::Numeric(I32LtS | I64LtS), operands) if operands == [a, b] => order.is_lt(),
            (Op::Numeric(I32LtS | I64LtS), operands) if operands == [b, a] => order.is_gt(),
            _ => return None,
        };
        let chosen = if holds { yes } else { no };
        self.value_when(chosen, [a, b], order, depth.checked_sub(1)?)
    }
}
