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

struct StopCheck<'a> {
    should_stop: &'a dyn Fn() -> bool,
    asked: Cell<u32>,
    has_stopped: Cell<bool>,
}

impl Callbacks for StopCheck<'_> {
    fn stop(&self) -> bool {
        let asked = self.asked.replace(self.asked.get().wrapping_add(1));
        if asked.is_multiple_of(DECISIONS_PER_LOOK) && (self.should_stop)() {
            self.has_stopped.set(true);
        }
        self.has_stopped.get()
    }
}

/// Part of a circuit, as clauses in a solver.
pub(super) struct Formula<'a> {
    solver: Solver<StopCheck<'a>>,
    /// For each gate that it holds.
    outputs: Vec<Option<Lit>>,
}

impl<'a> Formula<'a> {
    /// All that `roots` depend on. The gates of `free` become inputs.
    pub fn new(
        circuit: &Circuit,
        roots: &[Bit],
        free: &[Bit],
        should_stop: &'a dyn Fn() -> bool,
    ) -> Self {
        let stop_check = StopCheck {
            should_stop,
            asked: Cell::new(0),
            has_stopped: Cell::new(false),
        };
        let mut gates = circuit.gates.clone();
        for bit in free.iter().filter(|bit| bit.known().is_none()) {
            gates[bit.gate()] = Gate::Input;
        }
        let mut solver = Solver::new(Default::default(), stop_check);
        let variable =
            |is_needed: bool| is_needed.then(|| Lit::new(solver.new_var_default(), true));
        let outputs: Vec<_> = needed(&gates, roots).into_iter().map(variable).collect();
        let mut clause = |literals: &[Lit]| _ = solver.add_clause_reuse(&mut literals.to_vec());
        for (gate, output) in gates.into_iter().zip(&outputs) {
            if let Some(output) = output {
                define(gate, *output, &|bit| literal(&outputs, bit), &mut clause);
            }
        }
        Formula { solver, outputs }
    }

    pub fn require_one_of(&mut self, bits: &[Bit]) {
        let mut clause = bits
            .iter()
            .map(|bit| literal(&self.outputs, *bit))
            .collect();
        self.solver.add_clause_reuse(&mut clause);
    }

    /// Whether it can be satisfied, unless the solver was stopped.
    pub fn solve(&mut self) -> Option<bool> {
        let answer = self.solver.solve_limited(&[]);
        (answer != lbool::UNDEF).then_some(answer == lbool::TRUE)
    }

    pub fn value(&self, bit: Bit) -> bool {
        self.gate_value(bit.gate()) != bit.is_negated()
    }

    fn gate_value(&self, gate: usize) -> bool {
        self.outputs[gate].is_some_and(|output| self.solver.value_lit(output) == lbool::TRUE)
    }
}

fn literal(outputs: &[Option<Lit>], bit: Bit) -> Lit {
    outputs[bit.gate()].expect("it is a root, or a root depends on it") ^ bit.is_negated()
}

/// For each gate, whether the roots depend on it.
fn needed(gates: &[Gate], roots: &[Bit]) -> Vec<bool> {
    let (mut is_needed, mut pending) = (vec![false; gates.len()], roots.to_vec());
    while let Some(bit) = pending.pop() {
        if !std::mem::replace(&mut is_needed[bit.gate()], true) {
            pending.extend(gates[bit.gate()].operands());
        }
    }
    is_needed
}

impl Circuit {
    pub fn solve(&self, goals: &[Bit], should_stop: &dyn Fn() -> bool) -> Answer {
        if goals.contains(&Bit::FALSE) {
            return Answer::Impossible;
        }
        if should_stop() {
            return Answer::Undecided;
        }
        let is_needed = needed(&self.gates, goals);
        let lemmas = self.lemmas.iter();
        let lemmas = lemmas.filter(|lemma| lemma.about.iter().any(|bit| is_needed[bit.gate()]));
        let facts: Vec<Bit> = lemmas
            .map(|lemma| lemma.holds)
            .chain(goals.to_vec())
            .collect();
        let mut formula = Formula::new(self, &facts, &[], should_stop);
        facts
            .iter()
            .for_each(|fact| formula.require_one_of(&[*fact]));
        match formula.solve() {
            Some(true) => Answer::Possible(self.evaluate(|gate| formula.gate_value(gate))),
            Some(false) => Answer::Impossible,
            None => Answer::Undecided,
        }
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
