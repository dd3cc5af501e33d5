//! Seeded random values.

use std::collections::HashMap;

use crate::random::Random;
use crate::{agree, answers, shown};

const DRIVER: &str = include_str!("drivers/chance.sno");
const DRAWS: usize = 24_000;

/// Holds that the values fall evenly into so many classes, by Pearson's test at six deviations.
#[track_caller]
fn is_even(question: &str, classes: usize, class_of: impl Fn(i128) -> i128) {
    let answer = answers(DRIVER, &[question.to_owned()]).remove(0);
    let mut counts = HashMap::<i128, f64>::new();
    for value in answer.split(' ') {
        *counts.entry(class_of(value.parse().unwrap())).or_default() += 1.0;
    }
    assert_eq!(counts.len(), classes, "{question}: {counts:?}");
    let expected = (DRAWS / classes) as f64;
    let misfit = |count: &f64| (count - expected).powi(2) / expected;
    let freedom = (classes - 1) as f64;
    let total: f64 = counts.values().map(misfit).sum();
    assert!(
        total < freedom + 6.0 * (2.0 * freedom).sqrt(),
        "{question}: {counts:?}"
    );
}

#[test]
fn a_seed_gives_the_values_of_splitmix64() {
    let case = |seed: i64| {
        let mut random = Random(seed as u64);
        let floats = [(); 3].map(|()| shown(random.between(0.0, 1.0)));
        (seed.to_string(), format!("[{}]", floats.join(" ")))
    };
    agree(DRIVER, [0, 1, -1, 42, i64::MIN, i64::MAX].map(case));
}

#[test]
fn ints_are_even_over_any_range() {
    is_even(&format!("1 {DRAWS} -2 3"), 6, |n| n);
    // A remainder of 64 bits would give the first third of this range half of the draws.
    let (low, high) = (i64::MIN, (1i64 << 62) - 1);
    is_even(&format!("2 {DRAWS} {low} {high}"), 3, |n| n >> 62);
    is_even(&format!("3 {DRAWS} {low} {}", i64::MAX), 16, |n| n >> 60);
    agree(DRIVER, [("4 3 7 7".to_owned(), "7 7 7".to_owned())]);
}

#[test]
fn every_order_is_as_likely() {
    is_even(&format!("5 {DRAWS}"), 24, |order| order);
}
