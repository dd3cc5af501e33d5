//! The condition under which control is here, and the bounds that follow from it.
//!
//! A word or a truth is meant only on the path where it was made, and on those that go on from
//! there. Elsewhere its bits may be wrong, since they were cut to bounds that do not hold. So
//! every question to the solver includes the [`Path::reached`] of its place.

use std::ops::Not;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::arithmetic::Term;
use super::circuit::{Bit, Circuit};
use super::linear::Linear;
use super::word::{Bounds, Name, Word};

/// More facts than this are dropped, which loses only speed.
const MAX_FACTS: usize = 32;

type Facts = Rc<[(Name, Bounds)]>;

/// A Bool, with the bounds that hold when it is false, and when it is true.
#[derive(Clone, Debug)]
pub struct Truth {
    pub bit: Bit,
    facts: [Facts; 2],
}

impl From<Bit> for Truth {
    fn from(bit: Bit) -> Truth {
        let facts = Default::default();
        Truth { bit, facts }
    }
}

impl From<bool> for Truth {
    fn from(value: bool) -> Truth {
        Bit::from(value).into()
    }
}

impl Not for Truth {
    type Output = Truth;

    fn not(mut self) -> Truth {
        self.bit = !self.bit;
        self.facts.reverse();
        self
    }
}

impl Truth {
    /// `bit` tells apart two cases, in which `yes` and `no` hold. It is meant only where one does.
    pub fn between(bit: Bit, yes: &Truth, no: &Truth) -> Truth {
        let facts = [no.facts[1].clone(), yes.facts[1].clone()];
        Truth { bit, facts }
    }
}

pub struct Path {
    pub circuit: Circuit,
    /// True for exactly the inputs that bring control here.
    pub reached: Bit,
    pub(super) linear: Linear,
    known: FxHashMap<Name, Bounds>,
    /// What `known` held before each change.
    trail: Vec<(Name, Bounds)>,
    names: FxHashMap<Term, Name>,
    /// The latest word for each product and quotient, and where it is meant.
    pub(super) earlier: FxHashMap<Name, (Word, Bit)>,
}

impl Default for Path {
    fn default() -> Path {
        Path {
            circuit: Circuit::default(),
            reached: Bit::TRUE,
            linear: Linear::default(),
            known: FxHashMap::default(),
            trail: Vec::new(),
            names: FxHashMap::default(),
            earlier: FxHashMap::default(),
        }
    }
}

/// A place to go back to, before taking the other side of a branch.
#[derive(Clone, Copy)]
pub struct Mark {
    pub reached: Bit,
    changes: usize,
}

impl Path {
    pub(super) fn name(&mut self, term: Term) -> Name {
        let next = Name(self.names.len() as u32);
        *self.names.entry(term).or_insert(next)
    }

    pub(super) fn fresh_name(&mut self) -> Name {
        self.name(Term::Fresh(self.names.len()))
    }

    pub fn constant(&mut self, value: i64) -> Word {
        let bits: Vec<Bit> = (0..64).map(|at| Bit::from(value >> at & 1 == 1)).collect();
        Word::new(self.name(Term::Constant(value)), &bits, Bounds::INT)
    }

    pub fn any_int(&mut self) -> Word {
        let bits: Vec<Bit> = (0..64).map(|_| self.circuit.input()).collect();
        self.fresh_word(&bits)
    }

    pub(super) fn fresh_word(&mut self, bits: &[Bit]) -> Word {
        let word = Word::new(self.fresh_name(), bits, Bounds::INT);
        self.state_bounds(&word);
        word
    }

    /// The same value, cut to what is known of it here.
    pub fn narrowed(&self, word: &Word) -> Word {
        let bounds = word.bounds.within(self.known_of(word.name));
        match bounds == word.bounds {
            true => word.clone(),
            false => Word {
                division: word.division.clone(),
                ..Word::new(word.name, &word.bits, bounds)
            },
        }
    }

    fn known_of(&self, name: Name) -> Bounds {
        self.known.get(&name).copied().unwrap_or(Bounds::INT)
    }

    pub fn assume(&mut self, truth: &Truth) {
        self.reached = self.circuit.and(self.reached, truth.bit);
        for (name, bounds) in truth.facts[1].iter() {
            let before = self.known_of(*name);
            self.trail.push((*name, before));
            self.known.insert(*name, before.within(*bounds));
        }
    }

    pub fn mark(&self) -> Mark {
        Mark {
            reached: self.reached,
            changes: self.trail.len(),
        }
    }

    pub fn go_back(&mut self, mark: Mark) {
        self.reached = mark.reached;
        self.known.extend(self.trail.drain(mark.changes..).rev());
    }

    /// Assumes something until [`Path::go_back`].
    pub fn assuming(&mut self, truth: &Truth) -> Mark {
        let mark = self.mark();
        self.assume(truth);
        mark
    }

    pub fn less(&mut self, a: &Word, b: &Word) -> Truth {
        let (a, b) = (self.narrowed(a), self.narrowed(b));
        if a.bounds.high < b.bounds.low {
            return true.into();
        }
        if a.bounds.low >= b.bounds.high || a.name == b.name {
            return false.into();
        }
        let width = a.bits.len().max(b.bits.len());
        let [mut left, mut right] = [a.resized(width), b.resized(width)];
        std::mem::swap(&mut left[width - 1], &mut right[width - 1]);
        let from = |low| Bounds { low, ..Bounds::INT };
        let to = |high| Bounds {
            high,
            ..Bounds::INT
        };
        let bit = self.circuit.less_unsigned(&left, &right);
        self.state_less(bit, &a, &b);
        Truth {
            bit,
            facts: [
                [(a.name, from(b.bounds.low)), (b.name, to(a.bounds.high))].into(),
                [
                    (a.name, to(b.bounds.high - 1)),
                    (b.name, from(a.bounds.low + 1)),
                ]
                .into(),
            ],
        }
    }

    pub fn equal(&mut self, a: &Word, b: &Word) -> Truth {
        let (a, b) = (self.narrowed(a), self.narrowed(b));
        if a.name == b.name || a.bounds.high < b.bounds.low || b.bounds.high < a.bounds.low {
            return (a.name == b.name).into();
        }
        // A value that differs from one end of its bounds lies within the rest.
        let without = |word: &Word, other: &Word| {
            let (Bounds { low, high }, gone) = (word.bounds, other.known().map(i128::from));
            let bounds = Bounds {
                low: low + i128::from(gone == Some(low)),
                high: high - i128::from(gone == Some(high)),
            };
            (word.name, word.bounds.within(bounds))
        };
        let width = a.bits.len().max(b.bits.len());
        let bit = self.circuit.equal(&a.resized(width), &b.resized(width));
        self.state_equal(bit, &a, &b);
        Truth {
            bit,
            facts: [
                [without(&a, &b), without(&b, &a)].into(),
                [(a.name, b.bounds), (b.name, a.bounds)].into(),
            ],
        }
    }

    /// The value of every gate when these inputs have these values, and all others are false.
    #[cfg(test)]
    pub fn model_for(&self, words: &[(&Word, i64)]) -> super::Model {
        let ones = words.iter().flat_map(|(word, value)| {
            let bits = word.bits.iter().enumerate();
            bits.filter(move |(at, _)| value >> at & 1 == 1)
                .map(|(_, bit)| bit.gate())
        });
        let ones: rustc_hash::FxHashSet<usize> = ones.collect();
        self.circuit.evaluate(|gate| ones.contains(&gate))
    }

    /// Whether the word lies within so many bits, which makes for a readable counterexample.
    pub fn fits(&mut self, word: &Word, width: usize) -> Bit {
        let cut = super::word::resized(&word.resized(width), 64);
        self.circuit.equal(&cut, &word.resized(64))
    }

    /// Unlike [`Path::equal`], this assumes nothing of the current path.
    pub fn is_zero(&mut self, word: &Word) -> Bit {
        self.circuit.equal(&word.resized(64), &[Bit::FALSE; 64])
    }

    pub fn both(&mut self, a: &Truth, b: &Truth) -> Truth {
        self.choose_truth(a, b, &false.into())
    }

    pub fn either(&mut self, a: &Truth, b: &Truth) -> Truth {
        self.choose_truth(a, &true.into(), b)
    }

    /// `yes` need be meant only where the test is true, and `no` only where it is false.
    pub fn choose_truth(&mut self, test: &Truth, yes: &Truth, no: &Truth) -> Truth {
        let facts = [false, true].map(|outcome| {
            let ways = [(true, yes), (false, no)].map(|(taken, arm)| {
                let can_be = test.bit != Bit::from(!taken) && arm.bit != Bit::from(!outcome);
                can_be.then(|| {
                    joined(
                        &test.facts[usize::from(taken)],
                        &arm.facts[usize::from(outcome)],
                    )
                })
            });
            match ways {
                [Some(one), Some(other)] => common(&one, &other),
                [one, other] => one.or(other).unwrap_or_default().into(),
            }
        });
        let bit = self.circuit.choose(test.bit, yes.bit, no.bit);
        Truth { bit, facts }
    }

    pub fn choose_word(&mut self, test: Bit, yes: &Word, no: &Word) -> Word {
        let bounds = yes.bounds.hull(no.bounds);
        let [one, other] = [yes, no].map(|word| word.resized(bounds.width()));
        let bits = self.circuit.choose_all(test, &one, &other);
        if yes.name == no.name {
            return Word::new(yes.name, &bits, bounds);
        }
        let chosen = Word::new(self.fresh_name(), &bits, bounds);
        self.state_choice(test, &chosen, yes, no);
        chosen
    }
}

/// What holds when both do.
fn joined(first: &[(Name, Bounds)], second: &[(Name, Bounds)]) -> Vec<(Name, Bounds)> {
    let mut all = first.to_vec();
    for (name, bounds) in second {
        match all.iter_mut().find(|(other, _)| other == name) {
            Some((_, known)) => *known = known.within(*bounds),
            None => all.push((*name, *bounds)),
        }
    }
    all.truncate(MAX_FACTS);
    all
}

/// What holds when either does.
fn common(one: &[(Name, Bounds)], other: &[(Name, Bounds)]) -> Facts {
    let in_both = one.iter().filter_map(|(name, bounds)| {
        let (_, more) = other.iter().find(|(own, _)| own == name)?;
        Some((*name, bounds.hull(*more)))
    });
    in_both.collect()
}
