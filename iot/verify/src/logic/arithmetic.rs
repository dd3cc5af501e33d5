//! The operations of Int, exactly as 64 bits do them.

use std::rc::Rc;

use super::circuit::Bit;
use super::path::Path;
use super::word::{Bounds, Division, Name, Word, resized};

/// How a value came about. Equal terms get the same [`Name`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Term {
    Fresh(usize),
    Constant(i64),
    Sum(Name, Name),
    Difference(Name, Name),
    Product(Name, Name),
    Quotient(Name, Name),
    Remainder(Name, Name),
}

/// A result, and whether it differs from the exact one.
pub struct Wrapping {
    pub word: Word,
    pub wraps: Bit,
}

#[derive(Clone, Copy, Debug)]
pub enum Bitwise {
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, Debug)]
pub enum Shift {
    Left,
    Right,
}

impl Path {
    pub fn add(&mut self, a: &Word, b: &Word) -> Wrapping {
        let (a, b) = self.in_order(a, b);
        let bounds = Bounds::around([a.bounds.low + b.bounds.low, a.bounds.high + b.bounds.high]);
        let width = bounds.width();
        let (sum, _) = self
            .circuit
            .add(&a.resized(width), &b.resized(width), Bit::FALSE);
        let result = self.wrapped(Term::Sum(a.name, b.name), &sum, bounds);
        self.state_exact(&result, sum[width - 1], &[(1, &a), (1, &b)]);
        result
    }

    pub fn subtract(&mut self, a: &Word, b: &Word) -> Wrapping {
        let (a, b) = (self.narrowed(a), self.narrowed(b));
        let bounds = Bounds::around([a.bounds.low - b.bounds.high, a.bounds.high - b.bounds.low]);
        let width = bounds.width();
        let (difference, _) = self.circuit.subtract(&a.resized(width), &b.resized(width));
        let result = self.wrapped(Term::Difference(a.name, b.name), &difference, bounds);
        self.state_exact(&result, difference[width - 1], &[(1, &a), (-1, &b)]);
        result
    }

    pub fn multiply(&mut self, a: &Word, b: &Word) -> Wrapping {
        let (a, b) = self.in_order(a, b);
        if let Some(product) = self
            .undo_division(&a, &b)
            .or_else(|| self.undo_division(&b, &a))
        {
            return product;
        }
        let corners = a.bounds.ends().map(|x| b.bounds.ends().map(|y| x * y));
        let bounds = Bounds::around(corners.into_iter().flatten());
        let (wide, rows) = match (a.known(), b.known()) {
            (Some(_), None) => (&b, &a),
            (None, None) if a.bits.len() < b.bits.len() => (&b, &a),
            _ => (&a, &b),
        };
        let bits = self.product_bits(&wide.resized(bounds.width()), &rows.bits);
        let product = self.wrapped(Term::Product(a.name, b.name), &bits, bounds);
        match rows.known() {
            Some(factor) => {
                self.state_exact(&product, bits[bits.len() - 1], &[(factor.into(), wide)])
            }
            None => self.state_product(&product, &a, &b),
        }
        self.relate_to_earlier(&product.word);
        product
    }

    /// Adds a shifted copy for each bit of `rows`. Its sign has a negative weight.
    fn product_bits(&mut self, wide: &[Bit], rows: &[Bit]) -> Vec<Bit> {
        let mut total = vec![Bit::FALSE; wide.len()];
        for (shift, row) in rows.iter().enumerate().take(wide.len()) {
            let copy = wide[..wide.len() - shift].iter();
            let copy: Vec<Bit> = copy.map(|bit| self.circuit.and(*bit, *row)).collect();
            let (upper, _) = match shift + 1 == rows.len() {
                true => self.circuit.subtract(&total[shift..], &copy),
                false => self.circuit.add(&total[shift..], &copy, Bit::FALSE),
            };
            total[shift..].copy_from_slice(&upper);
        }
        total
    }

    /// `a / b * b` is `a - a % b`, which no solver finds out for wide numbers.
    fn undo_division(&mut self, quotient: &Word, divisor: &Word) -> Option<Wrapping> {
        let parts = quotient.division.as_deref()?;
        (parts.divisor == divisor.name).then(|| Wrapping {
            word: self.subtract(&parts.dividend, &parts.remainder).word,
            wraps: parts.wraps,
        })
    }

    /// The quotient, which is truncated, and the remainder. Both mean nothing for a zero divisor.
    pub fn divide(&mut self, a: &Word, b: &Word) -> (Wrapping, Word) {
        let (a, b) = (self.narrowed(a), self.narrowed(b));
        let [dividend, divisor] = [&a, &b].map(|word| self.magnitude(word));
        let (mut quotient, mut remainder) = self.divide_unsigned(&dividend, &divisor);
        quotient.push(Bit::FALSE);
        remainder.push(Bit::FALSE);
        let is_negative = self.circuit.xor(a.sign(), b.sign());
        let quotient = self.circuit.negate_if(is_negative, &quotient);
        let remainder = self.circuit.negate_if(a.sign(), &remainder);

        let divisors = [b.bounds.low, b.bounds.high, -1, 1].into_iter();
        let divisors = divisors.filter(|y| *y != 0 && (b.bounds.low..=b.bounds.high).contains(y));
        let corners: Vec<i128> = divisors
            .flat_map(|y| a.bounds.ends().map(|x| x / y))
            .collect();
        let bounds = match corners.is_empty() {
            true => Bounds::INT,
            false => Bounds::around(corners),
        };
        let mut quotient = self.wrapped(Term::Quotient(a.name, b.name), &quotient, bounds);
        let largest = (b.bounds.low.abs().max(b.bounds.high.abs()) - 1).max(0);
        let bounds = Bounds {
            low: a.bounds.low.clamp(-largest, 0),
            high: a.bounds.high.clamp(0, largest),
        };
        let remainder = self.wrapped(Term::Remainder(a.name, b.name), &remainder, bounds);
        self.state_division([&a, &b], &quotient.word, &remainder.word);
        self.relate_to_earlier(&quotient.word);
        self.relate_to_earlier(&remainder.word);
        quotient.word.division = Some(Rc::new(Division {
            dividend: a,
            divisor: b.name,
            remainder: remainder.word.clone(),
            wraps: quotient.wraps,
        }));
        (quotient, remainder.word)
    }

    /// The absolute value as an unsigned number.
    fn magnitude(&mut self, word: &Word) -> Vec<Bit> {
        let mut bits = self.circuit.negate_if(word.sign(), &word.bits);
        while bits.len() > 1 && bits.pop_if(|bit| *bit == Bit::FALSE).is_some() {}
        bits
    }

    /// Long division.
    fn divide_unsigned(&mut self, dividend: &[Bit], divisor: &[Bit]) -> (Vec<Bit>, Vec<Bit>) {
        let circuit = &mut self.circuit;
        let padded = |bits: &[Bit], width| resized(&[bits, &[Bit::FALSE]].concat(), width);
        let mut remainder = vec![Bit::FALSE; divisor.len()];
        let mut quotient = vec![Bit::FALSE; dividend.len()];
        let wider = padded(divisor, divisor.len() + 1);
        let is_usable = !circuit.equal(divisor, &remainder);
        for (position, bit) in dividend.iter().enumerate().rev() {
            remainder.insert(0, *bit);
            let (reduced, goes_in) = circuit.subtract(&remainder, &wider);
            remainder = circuit.choose_all(goes_in, &reduced[..divisor.len()], &remainder);
            quotient[position] = goes_in;
            let is_reduced = circuit.less_unsigned(&remainder, divisor);
            circuit.lemma(
                &[&remainder[..], &[goes_in]].concat(),
                is_usable,
                is_reduced,
            );
        }
        let width = dividend.len().max(divisor.len());
        for part in [&quotient, &remainder] {
            let exceeds = circuit.less_unsigned(&padded(dividend, width), &padded(part, width));
            circuit.lemma(part, is_usable, !exceeds);
        }
        (quotient, remainder)
    }

    pub fn bitwise(&mut self, op: Bitwise, a: &Word, b: &Word) -> Word {
        let [a, b] = [a, b].map(|word| self.narrowed(word).resized(64));
        let bits = a.into_iter().zip(b).map(|(a, b)| match op {
            Bitwise::And => self.circuit.and(a, b),
            Bitwise::Or => self.circuit.or(a, b),
            Bitwise::Xor => self.circuit.xor(a, b),
        });
        let bits: Vec<Bit> = bits.collect();
        self.fresh_word(&bits)
    }

    /// The count is taken modulo 64. A shift to the right keeps the sign.
    pub fn shift(&mut self, direction: Shift, word: &Word, count: &Word) -> Word {
        let shifted = self.shifted(direction, word, count);
        if let (Shift::Right, Some(count)) = (direction, count.known()) {
            self.state_floor(word, 1 << (count & 63), &shifted);
        }
        shifted
    }

    fn shifted(&mut self, direction: Shift, word: &Word, count: &Word) -> Word {
        let mut bits = self.narrowed(word).resized(64);
        for (stage, moves) in self.narrowed(count).resized(6).into_iter().enumerate() {
            let moved = match direction {
                Shift::Left => [&vec![Bit::FALSE; 1 << stage], &bits[..]].concat(),
                Shift::Right => resized(&bits[1 << stage..], 64),
            };
            bits = self.circuit.choose_all(moves, &moved, &bits);
        }
        self.fresh_word(&bits)
    }

    /// For an operation that commutes, so that both orders give the same gates.
    fn in_order(&self, a: &Word, b: &Word) -> (Word, Word) {
        let (first, second) = if a.name <= b.name { (a, b) } else { (b, a) };
        (self.narrowed(first), self.narrowed(second))
    }

    /// `exact` holds the true result, which lies within `bounds`.
    fn wrapped(&mut self, term: Term, exact: &[Bit], bounds: Bounds) -> Wrapping {
        let (name, bits) = (self.name(term), resized(exact, 64));
        let (wraps, bounds) = match bounds.width() {
            ..=64 => (Bit::FALSE, bounds),
            width => {
                let same = self
                    .circuit
                    .equal(&resized(&bits, width), &resized(exact, width));
                (!same, Bounds::INT)
            }
        };
        let word = Word::new(name, &bits, bounds);
        self.state_bounds(&word);
        Wrapping { word, wraps }
    }

    /// The same product at two widths has different gates, and is still the same number.
    fn relate_to_earlier(&mut self, word: &Word) {
        let latest = (word.clone(), self.reached);
        if let Some((earlier, reached)) = self.earlier.insert(word.name, latest) {
            let width = earlier.bits.len().max(word.bits.len());
            let equal = self
                .circuit
                .equal(&earlier.resized(width), &word.resized(width));
            let both_meant = self.circuit.and(reached, self.reached);
            self.circuit.lemma(&word.bits, both_meant, equal);
        }
    }
}
