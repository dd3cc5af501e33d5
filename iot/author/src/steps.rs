//! A rule's inputs as whole steps, so that each value has neighbours.

use std::ops::RangeInclusive;

use sno_rules::{Scalar, ScalarType};

use crate::thresholds::Threshold;

const FLOAT_PLACES: RangeInclusive<i32> = 3..=12;
const LARGEST: f64 = 1e15;

/// An Int as it is, a Float in thousandths or finer, a Bool as 0 or 1.
pub type Inputs = Vec<i64>;

/// How one input's values are counted.
#[derive(Clone, Copy)]
pub struct Scale {
    ty: ScalarType,
    steps_in_one: f64,
}

impl Scale {
    /// Fine enough for each threshold to be a step.
    pub fn new(ty: ScalarType, thresholds: &[Threshold]) -> Scale {
        let with = |steps_in_one| Scale { ty, steps_in_one };
        if ty != ScalarType::Float {
            return with(1.0);
        }
        let is_exact = |scale: &Scale| {
            let mut numbers = thresholds.iter().map(|threshold| threshold.number);
            numbers.all(|number| scale.value(scale.step(number)) == Scalar::Float(number))
        };
        let mut scales = FLOAT_PLACES.map(|places| with(10f64.powi(places)));
        scales.find(is_exact).unwrap_or(with(1000.0))
    }

    pub fn step(self, number: f64) -> i64 {
        (number * self.steps_in_one)
            .round()
            .clamp(-LARGEST, LARGEST) as i64
    }

    pub fn steps(self, numbers: impl Iterator<Item = f64>) -> Vec<i64> {
        sorted(numbers.map(|number| self.step(number)).collect())
    }

    pub fn value(self, steps: i64) -> Scalar {
        match self.ty {
            ScalarType::Int => Scalar::Int(steps),
            ScalarType::Float => Scalar::Float(steps as f64 / self.steps_in_one),
            ScalarType::Bool => Scalar::Bool(steps != 0),
            ScalarType::Unit => Scalar::Unit,
        }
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
