//! A rule's inputs as whole steps, so that each value has neighbours.

use sno_rules::{Scalar, Value};

const FLOAT_STEPS: f64 = 1000.0;
const LARGEST: f64 = 1e15;

/// An Int as it is, a Float in thousandths, a Bool as 0 or 1.
pub type Inputs = Vec<i64>;

pub fn steps(ty: Scalar, numbers: Vec<f64>) -> Vec<i64> {
    let scale = if ty == Scalar::Float {
        FLOAT_STEPS
    } else {
        1.0
    };
    let step = |number: f64| (number * scale).round().clamp(-LARGEST, LARGEST) as i64;
    sorted(numbers.into_iter().map(step).collect())
}

pub fn value(ty: Scalar, steps: i64) -> Value {
    match ty {
        Scalar::Int => Value::Int(steps),
        Scalar::Float => Value::Float(steps as f64 / FLOAT_STEPS),
        Scalar::Bool => Value::Bool(steps != 0),
        Scalar::Unit => Value::Unit,
    }
}

pub fn around(points: &[i64]) -> Vec<i64> {
    sorted(
        points
            .iter()
            .flat_map(|point| point - 1..=point + 1)
            .collect(),
    )
}

fn sorted(mut values: Vec<i64>) -> Vec<i64> {
    values.sort_unstable();
    values.dedup();
    values
}

pub fn sweep(setting: &Inputs, at: usize, values: &[i64]) -> Vec<Inputs> {
    let with = |value: &i64| [&setting[..at], &[*value], &setting[at + 1..]].concat();
    values.iter().map(with).collect()
}
