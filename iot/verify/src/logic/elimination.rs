//! Shows that linear inequalities over the integers have no solution, by Fourier-Motzkin elimination.
//!
//! It may miss a contradiction, and gives up when the system grows. What it finds is certain.

use std::collections::BTreeMap;

use super::word::Name;

const MAX_ROWS: usize = 4000;

/// The terms and the constant add up to at most zero.
#[derive(Clone, Debug)]
pub struct Row {
    pub terms: BTreeMap<Name, i128>,
    pub constant: i128,
    /// The caller's numbers of the rows that it follows from.
    pub origins: Vec<usize>,
}

/// For each sum of terms, only the strongest row is kept.
#[derive(Default)]
struct System(BTreeMap<BTreeMap<Name, i128>, (i128, Vec<usize>)>);

/// The origins of rows that cannot all hold.
pub fn contradiction(
    rows: impl IntoIterator<Item = Row>,
    should_stop: &dyn Fn() -> bool,
) -> Option<Vec<usize>> {
    let mut system = System::default();
    let added = rows.into_iter().try_for_each(|row| system.add(row));
    added.and_then(|()| system.eliminate_all(should_stop)).err()
}

impl System {
    /// Fails on a row that is false by itself.
    fn add(&mut self, mut row: Row) -> Result<(), Vec<usize>> {
        row.terms.retain(|_, factor| *factor != 0);
        let factors = row.terms.values().map(|factor| factor.unsigned_abs());
        let Ok(divisor) = i128::try_from(factors.fold(0, gcd)) else {
            return Ok(());
        };
        if divisor == 0 {
            return if row.constant > 0 {
                Err(row.origins)
            } else {
                Ok(())
            };
        }
        // The sum is an integer, so the constant can be rounded up.
        row.terms.values_mut().for_each(|factor| *factor /= divisor);
        let is_inexact = row.constant.rem_euclid(divisor) != 0;
        let constant = row.constant.div_euclid(divisor) + i128::from(is_inexact);
        if self
            .0
            .get(&row.terms)
            .is_none_or(|(kept, _)| constant > *kept)
        {
            self.0.insert(row.terms, (constant, row.origins));
        }
        Ok(())
    }

    fn eliminate_all(&mut self, should_stop: &dyn Fn() -> bool) -> Result<(), Vec<usize>> {
        while let Some(name) = self.next_name() {
            let has_name = |terms: &BTreeMap<_, _>, _: &mut _| terms.contains_key(&name);
            let rows = self.0.extract_if(.., has_name);
            let rows = rows.map(|(terms, (constant, origins))| Row {
                terms,
                constant,
                origins,
            });
            let (above, below): (Vec<Row>, Vec<Row>) = rows.partition(|row| row.terms[&name] > 0);
            if self.0.len() + above.len() * below.len() > MAX_ROWS || should_stop() {
                break;
            }
            for upper in &above {
                // A row whose numbers do not fit is left out, which only weakens the system.
                let mut sums = below.iter().filter_map(|lower| cancel(name, upper, lower));
                sums.try_for_each(|row| self.add(row))?;
            }
        }
        Ok(())
    }

    /// The name that leaves the fewest rows. Those with a factor of 1 on one side come first,
    /// because removing them loses nothing of what integers cannot do.
    fn next_name(&self) -> Option<Name> {
        #[derive(Default)]
        struct Side {
            rows: isize,
            is_scaled: bool,
        }
        let mut uses: BTreeMap<Name, [Side; 2]> = BTreeMap::new();
        for (name, factor) in self.0.keys().flatten() {
            let side = &mut uses.entry(*name).or_default()[usize::from(*factor > 0)];
            side.rows += 1;
            side.is_scaled |= factor.unsigned_abs() > 1;
        }
        let cheapest = uses.into_iter().min_by_key(|(_, [a, b])| {
            (
                a.is_scaled && b.is_scaled,
                a.rows * b.rows - a.rows - b.rows,
            )
        });
        cheapest.map(|(name, _)| name)
    }
}

/// Adds multiples of two rows so that the name drops out.
fn cancel(name: Name, upper: &Row, lower: &Row) -> Option<Row> {
    let mut sum = Row {
        terms: BTreeMap::new(),
        constant: 0,
        origins: [&upper.origins[..], &lower.origins].concat(),
    };
    sum.origins.sort_unstable();
    sum.origins.dedup();
    for (row, times) in [
        (upper, lower.terms[&name].checked_neg()?),
        (lower, upper.terms[&name]),
    ] {
        sum.constant = sum.constant.checked_add(row.constant.checked_mul(times)?)?;
        for (name, factor) in &row.terms {
            let total = sum.terms.entry(*name).or_default();
            *total = total.checked_add(factor.checked_mul(times)?)?;
        }
    }
    Some(sum)
}

fn gcd(a: u128, b: u128) -> u128 {
    if b == 0 { a } else { gcd(b, a % b) }
}
