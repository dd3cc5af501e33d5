//! Asks the SAT solver whether some inputs make given bits true.

use std::cell::Cell;

use batsat::{Callbacks, Lit, Solver, SolverInterface, lbool};

use super::circuit::{Bit, Circuit, Gate};
use super::word::Word;

/// The solver asks whether to stop before each decision, and the clock is read at one in so many.
const DECISIONS_PER_LOOK: u32 = 64;

pub enum Answer {
    Impossible,
    Possible(Model),
    /// The solver was stopped.
    Undecided,
}

/// The value of every gate, for one choice of inputs.
pub struct Model(Vec<bool>);

impl Model {
    pub fn bit(&self, bit: Bit) -> bool {
        self.0[bit.gate()] != bit.is_negated()
    }

    pub fn word(&self, word: &Word) -> i64 {
        let bits = word.resized(64).into_iter().rev();
        bits.fold(0, |number, bit| number << 1 | i64::from(self.bit(bit)))
    }
}

struct Patience<'a> {
    should_stop: &'a dyn Fn() -> bool,
    asked: Cell<u32>,
    has_stopped: Cell<bool>,
}

impl Callbacks for Patience<'_> {
    fn stop(&self) -> bool {
        let asked = self.asked.replace(self.asked.get().wrapping_add(1));
        if asked.is_multiple_of(DECISIONS_PER_LOOK) && (self.should_stop)() {
            self.has_stopped.set(true);
        }
        self.has_stopped.get()
    }
}

impl Circuit {
    pub fn solve(&self, goals: &[Bit], should_stop: &dyn Fn() -> bool) -> Answer {
        if goals.contains(&Bit::FALSE) {
            return Answer::Impossible;
        }
        if should_stop() {
            return Answer::Undecided;
        }
        let patience = Patience {
            should_stop,
            asked: Cell::new(0),
            has_stopped: Cell::new(false),
        };
        let mut solver = Solver::new(Default::default(), patience);
        let (is_needed, facts) = self.needed(goals);
        let variable = |is_needed: &bool| match is_needed {
            true => Lit::new(solver.new_var_default(), true),
            false => Lit::UNDEF,
        };
        let outputs: Vec<Lit> = is_needed.iter().map(variable).collect();
        let literal = |bit: Bit| outputs[bit.gate()] ^ bit.is_negated();
        let mut clause = |literals: &[Lit]| {
            solver.add_clause_reuse(&mut literals.to_vec());
        };
        for (index, gate) in self.gates.iter().enumerate() {
            if is_needed[index] {
                define(*gate, outputs[index], &literal, &mut clause);
            }
        }
        facts.iter().for_each(|fact| clause(&[literal(*fact)]));

        let answer = solver.solve_limited(&[]);
        if answer == lbool::TRUE {
            let input = |at: usize| is_needed[at] && solver.value_lit(outputs[at]) == lbool::TRUE;
            Answer::Possible(self.evaluate(input))
        } else if answer == lbool::FALSE {
            Answer::Impossible
        } else {
            Answer::Undecided
        }
    }

    /// The gates that the goals depend on, and the goals with the lemmas about those gates.
    fn needed(&self, goals: &[Bit]) -> (Vec<bool>, Vec<Bit>) {
        let mut is_needed = vec![false; self.gates.len()];
        let mark = |is_needed: &mut Vec<bool>, roots: &[Bit]| {
            let mut pending = roots.to_vec();
            while let Some(bit) = pending.pop() {
                if !std::mem::replace(&mut is_needed[bit.gate()], true) {
                    pending.extend(self.gates[bit.gate()].operands());
                }
            }
        };
        mark(&mut is_needed, goals);
        let lemmas = self.lemmas.iter();
        let lemmas = lemmas.filter(|lemma| lemma.about.iter().any(|bit| is_needed[bit.gate()]));
        let mut facts: Vec<Bit> = lemmas.map(|lemma| lemma.holds).collect();
        mark(&mut is_needed, &facts);
        facts.extend(goals);
        (is_needed, facts)
    }

    /// `input` is given the number of each input's gate.
    pub(super) fn evaluate(&self, input: impl Fn(usize) -> bool) -> Model {
        let mut model = Model(Vec::with_capacity(self.gates.len()));
        for (index, gate) in self.gates.iter().enumerate() {
            let value = match *gate {
                Gate::False => false,
                Gate::Input => input(index),
                Gate::And([a, b]) => model.bit(a) && model.bit(b),
                Gate::Xor([a, b]) => model.bit(a) != model.bit(b),
                Gate::Choose([test, yes, no]) => model.bit(if model.bit(test) { yes } else { no }),
            };
            model.0.push(value);
        }
        model
    }
}

/// Tseitin's clauses, which make `out` the output of the gate.
fn define(gate: Gate, out: Lit, literal: &impl Fn(Bit) -> Lit, clause: &mut impl FnMut(&[Lit])) {
    match gate {
        Gate::Input => {}
        Gate::False => clause(&[!out]),
        Gate::And(operands) => {
            let [a, b] = operands.map(literal);
            clause(&[!out, a]);
            clause(&[!out, b]);
            clause(&[out, !a, !b]);
        }
        Gate::Xor(operands) => {
            let [a, b] = operands.map(literal);
            for (out, a) in [(out, a), (!out, !a)] {
                clause(&[!out, a, b]);
                clause(&[!out, !a, !b]);
            }
        }
        Gate::Choose(operands) => {
            let [test, yes, no] = operands.map(literal);
            for (out, yes, no) in [(out, yes, no), (!out, !yes, !no)] {
                clause(&[!test, !yes, out]);
                clause(&[test, !no, out]);
                clause(&[!yes, !no, out]);
            }
        }
    }
}
