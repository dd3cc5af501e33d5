//! An Int as bits of a circuit, with bounds.
//!
//! A word has only as many bits as its bounds need. That is what makes products and quotients
//! tractable: under `requires` clauses, a 64-bit multiplier shrinks to perhaps 20 bits.

use std::rc::Rc;

use super::circuit::Bit;

/// Words with the same name have the same value, on any path where both are meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name(pub(super) u32);

/// Both ends are included. They are wider than an Int, so that an exact result fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub low: i128,
    pub high: i128,
}

impl Bounds {
    pub const INT: Bounds = Bounds::of_width(64);

    const fn of_width(width: usize) -> Bounds {
        Bounds {
            low: -(1 << (width - 1)),
            high: (1 << (width - 1)) - 1,
        }
    }

    pub fn around(values: impl IntoIterator<Item = i128>) -> Bounds {
        let none = Bounds {
            low: i128::MAX,
            high: i128::MIN,
        };
        values.into_iter().fold(none, |bounds, value| Bounds {
            low: bounds.low.min(value),
            high: bounds.high.max(value),
        })
    }

    pub fn ends(self) -> [i128; 2] {
        [self.low, self.high]
    }

    pub fn hull(self, other: Bounds) -> Bounds {
        Bounds::around([self.low, self.high, other.low, other.high])
    }

    /// The part in common, or all of `self` when there is none. Then nothing gets here anyway.
    pub fn within(self, other: Bounds) -> Bounds {
        let (low, high) = (self.low.max(other.low), self.high.min(other.high));
        if low <= high {
            Bounds { low, high }
        } else {
            self
        }
    }

    /// The bits of two's complement that hold every value.
    pub fn width(self) -> usize {
        let magnitude = |end: i128| if end < 0 { !end } else { end };
        129 - (magnitude(self.low) | magnitude(self.high)).leading_zeros() as usize
    }
}

#[derive(Clone, Debug)]
pub struct Word {
    pub(super) name: Name,
    /// The least significant comes first, and the last is the sign.
    pub(super) bits: Rc<[Bit]>,
    pub(super) bounds: Bounds,
    /// What it is the quotient of.
    pub(super) division: Option<Rc<Division>>,
}

#[derive(Debug)]
pub(super) struct Division {
    pub dividend: Word,
    pub divisor: Name,
    pub remainder: Word,
    pub wraps: Bit,
}

impl Word {
    /// At most 64 `bits`, whose value the caller knows to lie within `bounds`.
    pub(super) fn new(name: Name, bits: &[Bit], bounds: Bounds) -> Word {
        let bounds = bounds_of(bits).within(bounds);
        let mut bits = resized(bits, bounds.width());
        let (sign, is_signed_alike) = (bits.len() - 1, (bounds.low < 0) == (bounds.high < 0));
        for (position, bit) in bits.iter_mut().enumerate() {
            if bounds.low == bounds.high || (position == sign && is_signed_alike) {
                *bit = Bit::from(bounds.low >> position & 1 == 1);
            }
        }
        Word {
            name,
            bits: bits.into(),
            bounds,
            division: None,
        }
    }

    pub fn known(&self) -> Option<i64> {
        (self.bounds.low == self.bounds.high).then_some(self.bounds.low as i64)
    }

    pub(super) fn resized(&self, width: usize) -> Vec<Bit> {
        resized(&self.bits, width)
    }

    pub(super) fn sign(&self) -> Bit {
        self.bits[self.bits.len() - 1]
    }
}

/// Cuts, or extends with the sign.
pub(super) fn resized(bits: &[Bit], width: usize) -> Vec<Bit> {
    let mut all = bits.to_vec();
    all.resize(width, bits[bits.len() - 1]);
    all
}

/// What the bits themselves tell: the sign's copies, and which are constant.
fn bounds_of(mut bits: &[Bit]) -> Bounds {
    while let [.., below, sign] = bits
        && below == sign
    {
        bits = &bits[..bits.len() - 1];
    }
    let mut bounds = Bounds { low: 0, high: 0 };
    for (position, bit) in bits.iter().enumerate() {
        let sign = if position + 1 == bits.len() { -1 } else { 1 };
        let weight: i128 = sign << position;
        let (low, high) = match bit.known() {
            Some(false) => (0, 0),
            Some(true) => (weight, weight),
            None => (weight.min(0), weight.max(0)),
        };
        bounds.low += low;
        bounds.high += high;
    }
    bounds
}
