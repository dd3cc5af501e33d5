//! Turns formulas back into steps, choosing the shortest of equal forms.

use super::formula::{Formula, Formulas, Term};
use crate::mir::{Atom, Block, Exit, Frame, Op, Repr, Step};
use rustc_hash::FxHashMap;
use sno_ir::Op::*;

/// Steps, and then a test for a trap.
pub struct Start {
    steps: Vec<Step>,
    trap: Atom,
}

impl Start {
    /// Also gives where each of `values` is.
    pub fn write(
        formulas: &Formulas,
        frame: &mut Frame,
        trap: Term,
        values: &[Term],
    ) -> (Start, Vec<Atom>) {
        let mut uses = vec![0_u32; formulas.nodes.len()];
        values
            .iter()
            .chain([&trap])
            .for_each(|root| uses[root.node] += 1);
        for (node, formula) in formulas.nodes.iter().enumerate().rev() {
            if uses[node] > 0 {
                formula
                    .operands()
                    .iter()
                    .for_each(|operand| uses[operand.node] += 1);
            }
        }
        let mut writer = Writer {
            formulas,
            frame,
            uses,
            shared: FxHashMap::default(),
            steps: Vec::new(),
        };
        let values = values.iter().map(|value| writer.term(*value)).collect();
        let trap = writer.term(trap);
        let steps = writer.steps;
        (Start { steps, trap }, values)
    }

    pub fn followed_by(self, mut rest: Block) -> Block {
        if self.trap != Atom::FALSE {
            rest = Exit::branch(self.trap, Block::default(), rest).into();
        }
        rest.steps.splice(..0, self.steps);
        rest
    }
}

struct Writer<'w> {
    formulas: &'w Formulas,
    frame: &'w mut Frame,
    uses: Vec<u32>,
    /// For each node that has been written: whether that was its opposite, and where it is.
    shared: FxHashMap<usize, (bool, Atom)>,
    steps: Vec<Step>,
}

/// The bytes of a constant in WebAssembly.
fn width(number: i64) -> u32 {
    (65 - (number ^ (number >> 63)).leading_zeros()).div_ceil(7)
}

impl Writer<'_> {
    fn step(&mut self, repr: Repr, op: Op, args: Vec<Atom>) -> Atom {
        let var = self.frame.var(repr);
        self.steps.push(Step::Let {
            var,
            op,
            args,
            span: None,
        });
        Atom::Var(var)
    }

    fn numeric(&mut self, op: sno_ir::Op, args: &[Atom]) -> Atom {
        self.step(Repr::result_of(op), Op::Numeric(op), args.to_vec())
    }

    fn negated_if(&mut self, is_negated: bool, value: Atom) -> Atom {
        match is_negated {
            true => self.numeric(I32Eqz, &[value]),
            false => value,
        }
    }

    fn term(&mut self, term: Term) -> Atom {
        sno_budget::checkpoint();
        if let Some(atom) = self.formulas.as_atom(term) {
            return atom;
        }
        if let Some((was_negated, value)) = self.shared.get(&term.node).copied() {
            return self.negated_if(was_negated != term.is_negated, value);
        }
        let value = match &self.formulas.nodes[term.node] {
            Formula::Atom(atom) => return self.numeric(I32Eqz, &[*atom]),
            Formula::Op(op, args) => self.operation(*op, args, term.is_negated),
            Formula::And(parts) => self.all(*parts, term.is_negated),
            Formula::Select([test, yes, no]) => {
                let args = match self.shared.get(&test.node) {
                    Some((true, _)) => [!*test, *no, *yes],
                    _ => [*test, *yes, *no],
                };
                let args = args.map(|arg| self.term(arg));
                let value = self.step(self.frame.repr(args[1]), Op::Select, args.to_vec());
                self.negated_if(term.is_negated, value)
            }
        };
        self.shared.insert(term.node, (term.is_negated, value));
        value
    }

    fn operation(&mut self, op: sno_ir::Op, args: &[Term], is_negated: bool) -> Atom {
        let args: Vec<Atom> = args.iter().map(|arg| self.term(*arg)).collect();
        match (op, &args[..], is_negated) {
            (I64LtS, &[a, Atom::I64(limit)], _)
                if width(limit.saturating_sub(1)) < width(limit) =>
            {
                self.numeric(
                    if is_negated { I64GtS } else { I64LeS },
                    &[a, Atom::I64(limit - 1)],
                )
            }
            (I64LtS, _, true) => self.numeric(I64GeS, &args),
            (I64Eq, &[a, Atom::I64(0)], _) => {
                let is_zero = self.numeric(I64Eqz, &[a]);
                self.negated_if(is_negated, is_zero)
            }
            (I64Eq, _, true) => self.numeric(I64Ne, &args),
            (I32Eq, _, true) => self.numeric(I32Ne, &args),
            _ => {
                let value = self.numeric(op, &args);
                self.negated_if(is_negated, value)
            }
        }
    }

    /// Writes that all the parts hold, or that one does not.
    fn all(&mut self, parts: [Term; 2], is_negated: bool) -> Atom {
        let (mut open, mut parts) = (parts.to_vec(), Vec::new());
        while let Some(part) = open.pop() {
            match self.formulas.nodes[part.node] {
                Formula::And(inner) if !part.is_negated && self.uses[part.node] == 1 => {
                    open.extend(inner)
                }
                _ => parts.push(part),
            }
        }
        let mut values = Vec::new();
        while let Some(part) = parts.pop() {
            let mut others = parts.iter().enumerate();
            let range =
                others.find_map(|(position, other)| Some((position, self.range(part, *other)?)));
            values.push(match range {
                Some((position, range)) => {
                    parts.remove(position);
                    self.within(range, is_negated)
                }
                None => self.term(if is_negated { !part } else { part }),
            });
        }
        let op = if is_negated { I32Or } else { I32And };
        let all = values.into_iter().reduce(|a, b| self.numeric(op, &[a, b]));
        all.expect("a conjunction has parts")
    }

    /// The subject, the least value and the limit, if two tests bound one Int from both sides.
    fn range(&self, a: Term, b: Term) -> Option<(Term, i64, i64)> {
        let bound = |test: Term| match &self.formulas.nodes[test.node] {
            Formula::Op(I64LtS, args) if self.uses[test.node] == 1 => {
                Some((args[0], self.formulas.integer(args[1])?))
            }
            _ => None,
        };
        let (lower, upper) = if a.is_negated { (a, b) } else { (b, a) };
        let ((subject, least), (same, limit)) = bound(lower).zip(bound(upper))?;
        let is_range = lower.is_negated && !upper.is_negated && subject == same && least < limit;
        is_range.then_some((subject, least, limit))
    }

    /// Less its least value and without a sign, a number in a range is below the range's length.
    fn within(&mut self, (subject, least, limit): (Term, i64, i64), is_negated: bool) -> Atom {
        let mut offset = self.term(subject);
        if least != 0 {
            offset = self.numeric(I64Sub, &[offset, Atom::I64(least)]);
        }
        let length = limit.wrapping_sub(least);
        match is_negated {
            true => self.numeric(I64GtU, &[offset, Atom::I64(length.wrapping_sub(1))]),
            false => self.numeric(I64LtU, &[offset, Atom::I64(length)]),
        }
    }
}
