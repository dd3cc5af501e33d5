//! Compares two rules by running their device code on both sides of every number in either.

use std::collections::BTreeSet;

use fastrand::Rng;
use sno_rules::{Param, Rule, Runner, Scalar, ScalarType, Tier};
use sno_toolchain::Toolchain;

/// With more combinations than this, as many are drawn at random.
const MAX_ROWS: usize = 20_000;

/// How the first rule of `candidate` differs from that of `reference`, if it does.
///
/// Names do not count, nor do inputs that the reference refuses. The candidate may refuse only
/// values that are far from the reference's numbers, as a sensor's range does.
pub fn difference(toolchain: &Toolchain, reference: &str, candidate: &str) -> Option<String> {
    compare(toolchain, reference, candidate).err()
}

fn compare(toolchain: &Toolchain, reference: &str, candidate: &str) -> Result<(), String> {
    let compile = |code, whose| {
        let program = sno_rules::check(toolchain, code);
        let device = sno_rules::compile(toolchain, &program, Tier::Floats).ok();
        device.ok_or_else(|| format!("The {whose} is no rule for a device"))
    };
    let (expected_device, found_device) = (
        compile(reference, "reference")?,
        compile(candidate, "reply")?,
    );
    let (expected_rule, found_rule) = (&expected_device.rules[0], &found_device.rules[0]);
    let order =
        align(expected_rule, found_rule).ok_or("It takes other inputs than the reference")?;
    let mut expected =
        Runner::new(&expected_device, expected_rule).map_err(|error| error.message)?;
    let mut found = Runner::new(&found_device, found_rule).map_err(|error| error.message)?;

    let near = around(reference);
    let mut all = &near | &around(candidate);
    all.extend(near.iter().map(|tenths| -tenths));
    all.extend(near.last().map(|highest| highest.saturating_mul(3)));
    for (tenths, must_answer) in [(near, true), (all, false)] {
        for inputs in rows(&expected_rule.params, &tenths) {
            let Ok(wanted) = expected.call(&inputs) else {
                continue;
            };
            let reordered: Vec<Scalar> = order.iter().map(|&at| inputs[at]).collect();
            let given = match found.call(&reordered) {
                Ok(given) if given == wanted => continue,
                Ok(given) => given.to_string(),
                Err(_) if !must_answer => continue,
                Err(trap) => format!("an error ({})", trap.message),
            };
            let named = expected_rule.params.iter().zip(&inputs);
            let named: Vec<String> = named
                .map(|(param, value)| format!("{} = {value}", param.name))
                .collect();
            return Err(format!(
                "For {} it gives {given}, not {wanted}",
                named.join(", ")
            ));
        }
    }
    Ok(())
}

/// For each of the candidate's parameters, the reference's: that of the same name, or else the
/// first of its type that is left. A device passes `prev` by name, so that one must match.
fn align(reference: &Rule, candidate: &Rule) -> Option<Vec<usize>> {
    let mut left: Vec<usize> = (0..reference.params.len()).collect();
    let mut take = |fits: &dyn Fn(&Param) -> bool| {
        let place = left.iter().position(|&at| fits(&reference.params[at]))?;
        Some(left.remove(place))
    };
    let by_name: Vec<_> = candidate
        .params
        .iter()
        .map(|own| take(&|other| other == own))
        .collect();
    let by_type = |(named, own): (Option<usize>, &Param)| {
        named.or_else(|| take(&|other| other.ty == own.ty && other.is_prev() == own.is_prev()))
    };
    let order: Option<Vec<usize>> = by_name
        .into_iter()
        .zip(&candidate.params)
        .map(by_type)
        .collect();
    order.filter(|_| left.is_empty())
}

/// In tenths: 0, each number in the code, and its neighbours. Only a negative number has negative ones.
fn around(code: &str) -> BTreeSet<i64> {
    let words = code.split(|c: char| !c.is_alphanumeric() && !"_.-".contains(c));
    let numbers = words
        .filter_map(|word| word.parse::<f64>().ok())
        .filter(|number| number.abs() < 1e15);
    let mut values = BTreeSet::from([0]);
    for tenths in numbers.map(|number| (number * 10.0).round() as i64) {
        let neighbours = [-10, -1, 0, 1, 10].map(|step| tenths + step);
        values.extend(
            neighbours
                .into_iter()
                .filter(|value| *value >= 0 || tenths < 0),
        );
    }
    values
}

fn rows(params: &[Param], tenths: &BTreeSet<i64>) -> Vec<Vec<Scalar>> {
    let whole: BTreeSet<i64> = tenths.iter().map(|value| value / 10).collect();
    let values = |param: &Param| match param.ty {
        ScalarType::Int => whole.iter().copied().map(Scalar::Int).collect(),
        ScalarType::Float => tenths
            .iter()
            .map(|&value| Scalar::Float(value as f64 / 10.0))
            .collect(),
        ScalarType::Bool => vec![Scalar::Bool(false), Scalar::Bool(true)],
        ScalarType::Unit => vec![Scalar::Unit],
    };
    let columns: Vec<Vec<Scalar>> = params.iter().map(values).collect();
    let count = columns.iter().map(Vec::len).fold(1, usize::saturating_mul);
    let mut rng = Rng::with_seed(0);
    let row = |number: usize| {
        let mut rest = if count > MAX_ROWS {
            rng.usize(..count)
        } else {
            number
        };
        let cell = |column: &Vec<Scalar>| {
            let value = column[rest % column.len()];
            rest /= column.len();
            value
        };
        columns.iter().map(cell).collect()
    };
    (0..count.min(MAX_ROWS)).map(row).collect()
}
