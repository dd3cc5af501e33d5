//! Boolean circuits. Constants are folded, and equal gates are shared.

use std::ops::Not;

use rustc_hash::FxHashMap;

/// A gate's output, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bit(u32);

impl Bit {
    pub const FALSE: Bit = Bit(0);
    pub const TRUE: Bit = Bit(1);

    pub(super) fn gate(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub(super) fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn known(self) -> Option<bool> {
        (self.gate() == 0).then_some(self.is_negated())
    }

    fn negated_if(self, negate: bool) -> Bit {
        Bit(self.0 ^ u32::from(negate))
    }
}

impl From<bool> for Bit {
    fn from(value: bool) -> Bit {
        Bit::FALSE.negated_if(value)
    }
}

impl Not for Bit {
    type Output = Bit;

    fn not(self) -> Bit {
        self.negated_if(true)
    }
}

/// A gate's operands are always earlier gates.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Gate {
    False,
    Input,
    And([Bit; 2]),
    Xor([Bit; 2]),
    /// A condition, and the two choices.
    Choose([Bit; 3]),
}

impl Gate {
    pub fn operands(&self) -> &[Bit] {
        match self {
            Gate::False | Gate::Input => &[],
            Gate::And(operands) | Gate::Xor(operands) => operands,
            Gate::Choose(operands) => operands,
        }
    }
}

/// Something that is true for all inputs, and that a solver would be slow to find out.
pub(super) struct Lemma {
    /// It is worth stating to a solver that meets one of these.
    pub about: Vec<Bit>,
    pub holds: Bit,
}

pub struct Circuit {
    pub(super) gates: Vec<Gate>,
    pub(super) lemmas: Vec<Lemma>,
    shared: FxHashMap<Gate, Bit>,
}

impl Default for Circuit {
    fn default() -> Circuit {
        Circuit {
            gates: vec![Gate::False],
            lemmas: Vec::new(),
            shared: FxHashMap::default(),
        }
    }
}

impl Circuit {
    pub fn size(&self) -> usize {
        self.gates.len()
    }

    pub fn input(&mut self) -> Bit {
        self.gates.push(Gate::Input);
        Bit((self.gates.len() as u32 - 1) << 1)
    }

    fn gate(&mut self, gate: Gate) -> Bit {
        *self.shared.entry(gate).or_insert_with(|| {
            self.gates.push(gate);
            Bit((self.gates.len() as u32 - 1) << 1)
        })
    }

    pub fn and(&mut self, a: Bit, b: Bit) -> Bit {
        let (a, b) = (a.min(b), a.max(b));
        if a == Bit::FALSE || a == !b {
            Bit::FALSE
        } else if a == Bit::TRUE || a == b {
            b
        } else {
            self.gate(Gate::And([a, b]))
        }
    }

    pub fn or(&mut self, a: Bit, b: Bit) -> Bit {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Bit, b: Bit) -> Bit {
        let negate = a.is_negated() != b.is_negated();
        let [a, b] = [a.min(b), a.max(b)].map(|bit| bit.negated_if(bit.is_negated()));
        let plain = match a {
            _ if a == b => Bit::FALSE,
            Bit::FALSE => b,
            _ => self.gate(Gate::Xor([a, b])),
        };
        plain.negated_if(negate)
    }

    pub fn choose(&mut self, test: Bit, yes: Bit, no: Bit) -> Bit {
        match (test.known(), yes.known(), no.known()) {
            _ if test.is_negated() => self.choose(!test, no, yes),
            (Some(_), ..) => no,
            _ if yes == no => yes,
            _ if yes == !no => self.xor(test, no),
            (_, Some(true), _) => self.or(test, no),
            (_, Some(false), _) => self.and(!test, no),
            (.., Some(true)) => self.or(!test, yes),
            (.., Some(false)) => self.and(test, yes),
            _ => self.gate(Gate::Choose([test, yes, no])),
        }
    }

    pub(super) fn lemma(&mut self, about: &[Bit], given: Bit, then: Bit) {
        let holds = self.or(!given, then);
        if holds != Bit::TRUE {
            let about = about.iter().filter(|bit| bit.known().is_none());
            self.lemmas.push(Lemma {
                about: about.copied().collect(),
                holds,
            });
        }
    }

    // Numbers below are equally long, with the least significant bit first.

    /// The sum, and the carry out of it.
    pub(super) fn add(&mut self, a: &[Bit], b: &[Bit], mut carry: Bit) -> (Vec<Bit>, Bit) {
        let mut sum = Vec::with_capacity(a.len());
        for (a, b) in a.iter().zip(b) {
            let differ = self.xor(*a, *b);
            sum.push(self.xor(differ, carry));
            carry = self.majority(*a, *b, carry);
        }
        (sum, carry)
    }

    fn majority(&mut self, a: Bit, b: Bit, c: Bit) -> Bit {
        let mut bits = [a, b, c];
        bits.sort();
        match (bits[0].known(), bits) {
            (Some(true), [_, x, y]) => self.or(x, y),
            (Some(false), [_, x, y]) => self.and(x, y),
            _ => {
                let differ = self.xor(a, b);
                self.choose(differ, c, a)
            }
        }
    }

    /// The difference, and whether `a` is at least `b` as unsigned numbers.
    pub(super) fn subtract(&mut self, a: &[Bit], b: &[Bit]) -> (Vec<Bit>, Bit) {
        let inverted: Vec<Bit> = b.iter().map(|bit| !*bit).collect();
        self.add(a, &inverted, Bit::TRUE)
    }

    pub(super) fn less_unsigned(&mut self, a: &[Bit], b: &[Bit]) -> Bit {
        let pairs = a.iter().zip(b);
        pairs.fold(Bit::FALSE, |less, (a, b)| self.majority(!*a, *b, less))
    }

    pub(super) fn equal(&mut self, a: &[Bit], b: &[Bit]) -> Bit {
        a.iter().zip(b).fold(Bit::TRUE, |equal, (a, b)| {
            let differ = self.xor(*a, *b);
            self.and(equal, !differ)
        })
    }

    pub(super) fn choose_all(&mut self, test: Bit, yes: &[Bit], no: &[Bit]) -> Vec<Bit> {
        let pairs = yes.iter().zip(no);
        pairs
            .map(|(yes, no)| self.choose(test, *yes, *no))
            .collect()
    }

    pub(super) fn negate_if(&mut self, negate: Bit, number: &[Bit]) -> Vec<Bit> {
        let flipped: Vec<Bit> = number.iter().map(|bit| self.xor(*bit, negate)).collect();
        let zero = vec![Bit::FALSE; number.len()];
        self.add(&flipped, &zero, negate).0
    }
}
