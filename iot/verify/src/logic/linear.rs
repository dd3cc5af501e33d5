//! What the circuits mean as linear inequalities, which is tried before the bits are.
//!
//! A SAT solver is slow to see that a weighted mean lies between its inputs, at any useful width.
//! So it is first given only the Boolean skeleton, with each comparison free. Every choice that it
//! makes is tested against the inequalities, and forbidden if they contradict it.

use std::collections::BTreeMap;

use super::arithmetic::Wrapping;
use super::circuit::Bit;
use super::elimination::{Row, contradiction};
use super::path::Path;
use super::solver::Formula;
use super::word::{Bounds, Word};

const MAX_INEQUALITIES: usize = 5000;
const MAX_ROUNDS: usize = 2000;

type Terms<'a> = [(i128, &'a Word)];

#[derive(Default)]
pub(super) struct Linear {
    /// Each holds for all inputs that make its bit true.
    inequalities: Vec<(Bit, Row)>,
    /// The outputs of arithmetic that the skeleton leaves free.
    atoms: Vec<Bit>,
}

impl Path {
    /// Whether the inequalities alone show that no input makes the goal true.
    pub fn rules_out(&self, goal: Bit, should_stop: &dyn Fn() -> bool) -> bool {
        if should_stop() {
            return false;
        }
        let guards: Vec<Bit> = self
            .linear
            .inequalities
            .iter()
            .map(|(bit, _)| *bit)
            .collect();
        let roots = [&guards[..], &[goal]].concat();
        let mut skeleton = Formula::new(&self.circuit, &roots, &self.linear.atoms, should_stop);
        skeleton.require_one_of(&[goal]);
        for _ in (0..MAX_ROUNDS).take_while(|_| !should_stop()) {
            match skeleton.solve() {
                Some(true) => {}
                answer => return answer.is_some(),
            }
            let Some(clash) = self.clash(|bit| skeleton.value(bit), should_stop) else {
                break;
            };
            let escapes: Vec<Bit> = clash.into_iter().map(|index| !guards[index]).collect();
            skeleton.require_one_of(&escapes);
        }
        false
    }

    fn clash(
        &self,
        is_true: impl Fn(Bit) -> bool,
        should_stop: &dyn Fn() -> bool,
    ) -> Option<Vec<usize>> {
        let active = self
            .linear
            .inequalities
            .iter()
            .filter(|(bit, _)| is_true(*bit));
        contradiction(active.map(|(_, row)| row.clone()), should_stop)
    }

    /// Whether the lemmas and the inequalities agree with real values, as they always must.
    #[cfg(test)]
    pub fn is_consistent_with(&self, model: &super::Model) -> bool {
        let mut lemmas = self.circuit.lemmas.iter();
        lemmas.all(|lemma| model.bit(lemma.holds))
            && self.clash(|bit| model.bit(bit), &|| false).is_none()
    }

    /// Here, where `given` is true, the terms and the constant add up to at most zero.
    fn state(&mut self, given: Bit, terms: &Terms, constant: i128) {
        let index = self.linear.inequalities.len();
        let mut row = Row {
            terms: BTreeMap::new(),
            constant,
            origins: vec![index],
        };
        let is_small = terms.iter().all(|(factor, word)| {
            let (total, more) = match word.known() {
                Some(value) => (&mut row.constant, factor.checked_mul(value.into())),
                None => (row.terms.entry(word.name).or_default(), Some(*factor)),
            };
            let sum = more.and_then(|more| total.checked_add(more));
            sum.map(|sum| *total = sum).is_some()
        });
        let is_trivial = row.terms.is_empty() && row.constant <= 0;
        if is_small && !is_trivial && index < MAX_INEQUALITIES {
            let guard = self.circuit.and(self.reached, given);
            self.linear.inequalities.push((guard, row));
        }
    }

    fn state_zero(&mut self, given: Bit, terms: &Terms) {
        self.state(given, terms, 0);
        self.state(given, &negated(terms), 0);
    }

    pub(super) fn state_bounds(&mut self, word: &Word) {
        self.state(Bit::TRUE, &[(-1, word)], word.bounds.low);
        self.state(Bit::TRUE, &[(1, word)], -word.bounds.high);
    }

    pub(super) fn state_less(&mut self, is_less: Bit, a: &Word, b: &Word) {
        self.linear.atoms.push(is_less);
        self.state(is_less, &[(1, a), (-1, b)], 1);
        self.state(!is_less, &[(1, b), (-1, a)], 0);
    }

    pub(super) fn state_equal(&mut self, is_equal: Bit, a: &Word, b: &Word) {
        self.linear.atoms.push(is_equal);
        self.state_zero(is_equal, &[(1, a), (-1, b)]);
        let is_less = self.less(a, b).bit;
        let is_greater = self.circuit.and(!is_equal, !is_less);
        self.state(is_greater, &[(1, b), (-1, a)], 1);
    }

    pub(super) fn state_choice(&mut self, test: Bit, chosen: &Word, yes: &Word, no: &Word) {
        self.state_zero(test, &[(1, chosen), (-1, yes)]);
        self.state_zero(!test, &[(1, chosen), (-1, no)]);
    }

    /// The result is the sum of the terms, unless that lies beyond the end that its sign tells.
    pub(super) fn state_exact(&mut self, result: &Wrapping, is_negative: Bit, terms: &Terms) {
        self.state_zero(!result.wraps, &[terms, &[(-1, &result.word)]].concat());
        if result.wraps != Bit::FALSE {
            self.linear.atoms.extend([result.wraps, is_negative]);
            let [under, over] =
                [is_negative, !is_negative].map(|side| self.circuit.and(result.wraps, side));
            self.state(under, terms, 1 - Bounds::INT.low);
            self.state(over, &negated(terms), Bounds::INT.high + 1);
        }
    }

    /// McCormick's bounds: `(a - low) * (b - low)` is not negative, and so on for each corner.
    pub(super) fn state_product(&mut self, product: &Wrapping, a: &Word, b: &Word) {
        self.linear.atoms.push(product.wraps);
        let b_ends = self.ends(b);
        for (x_holds, x, x_side) in self.ends(a) {
            for (y_holds, y, y_side) in b_ends.iter().copied() {
                let (both, sign) = (self.circuit.and(x_holds, y_holds), x_side * y_side);
                let given = self.circuit.and(both, !product.wraps);
                let terms = [(-sign, &product.word), (sign * y, a), (sign * x, b)];
                self.state(given, &terms, -sign * x * y);
            }
        }
    }

    /// Where each bound holds, the bound, and 1 for a lower or -1 for an upper one.
    fn ends(&mut self, word: &Word) -> Vec<(Bit, i128, i128)> {
        let Bounds { low, high } = word.bounds;
        let mut ends = vec![(Bit::TRUE, low, 1), (Bit::TRUE, high, -1)];
        if low < 0 && high > 0 {
            let zero = self.constant(0);
            let is_negative = self.less(word, &zero).bit;
            ends.extend([(!is_negative, 0, 1), (is_negative, -1, -1)]);
        }
        ends
    }

    /// Only for a divisor that is known to be positive.
    pub(super) fn state_division(&mut self, [a, b]: [&Word; 2], quotient: &Word, remainder: &Word) {
        if b.bounds.low <= 0 {
            return;
        }
        let zero = self.constant(0);
        let is_negative = self.less(a, &zero).bit;
        for (given, sign) in [(!is_negative, 1), (is_negative, -1)] {
            self.state(given, &[(-sign, remainder)], 0);
            self.state(given, &[(sign, remainder), (-1, b)], 1);
            self.state(given, &[(-sign, quotient)], 0);
            // The quotient times the divisor is the dividend less the remainder.
            let rest = [(-sign, a), (sign, remainder)];
            let times = |end: i128| [&rest[..], &[(sign * end, quotient)]].concat();
            self.state(given, &times(b.bounds.low), 0);
            self.state(given, &negated(&times(b.bounds.high)), 0);
        }
    }

    /// The quotient is rounded down.
    pub(super) fn state_floor(&mut self, dividend: &Word, divisor: i128, quotient: &Word) {
        self.state(Bit::TRUE, &[(divisor, quotient), (-1, dividend)], 0);
        self.state(
            Bit::TRUE,
            &[(-divisor, quotient), (1, dividend)],
            1 - divisor,
        );
    }
}

fn negated<'a>(terms: &Terms<'a>) -> Vec<(i128, &'a Word)> {
    terms
        .iter()
        .map(|(factor, word)| (-factor, *word))
        .collect()
}
