//! The elementary functions.

use std::f64::consts::FRAC_PI_2;

use crate::random::Random;
use crate::{agree, answers, python, shown};

const DRIVER: &str = include_str!("drivers/maths.sno");
const DRAWS: usize = 2000;

const SPECIAL: [f64; 16] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    -0.5,
    2.0,
    3.0,
    -3.0,
    5e-324,
    1e19,
    f64::MAX,
    f64::MIN,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
];

#[track_caller]
fn within_one_ulp(cases: impl Iterator<Item = (String, f64)>) {
    let (questions, expected): (Vec<_>, Vec<f64>) = cases.unzip();
    for ((question, expected), found) in questions
        .iter()
        .zip(expected)
        .zip(answers(DRIVER, &questions))
    {
        let found: f64 = found.parse().unwrap();
        let is_close = found.to_bits().abs_diff(expected.to_bits()) <= 1
            && found.is_finite() == expected.is_finite();
        assert!(
            is_close || found.is_nan() && expected.is_nan(),
            "{question} is {expected:e}, not {found:e}"
        );
    }
}

#[track_caller]
fn follows(name: &str, reference: fn(f64) -> f64, mut draw: impl FnMut(&mut Random) -> [f64; 3]) {
    let mut random = Random(5);
    let inputs = (0..DRAWS).flat_map(|_| draw(&mut random)).chain(SPECIAL);
    within_one_ulp(inputs.map(|x| (format!("{name} {x:e}"), reference(x))));
}

#[test]
fn exp_is_within_one_ulp() {
    follows("exp", f64::exp, |random| {
        [
            random.between(-1.0, 1.0),
            random.between(-750.0, 712.0),
            random.float(),
        ]
    });
}

#[test]
fn log_and_log2_are_within_one_ulp() {
    let inputs = |random: &mut Random| {
        [
            random.between(0.5, 2.0),
            random.between(0.0, 1e-308),
            random.float(),
        ]
    };
    follows("log", f64::ln, inputs);
    follows("log2", f64::log2, inputs);
}

/// The system's `log10` can be two units off, so Python's decimals are the reference.
#[test]
fn log10_is_within_one_ulp() {
    let script = "import decimal, random
random.seed(5)
for _ in range(3000):
    x = random.uniform(0.5, 2) * random.choice([1, 2.0 ** random.randint(-1070, 1020)])
    print(x, float(decimal.Decimal(x).log10()))";
    let rows = python(script, &[]);
    let drawn = rows.lines().map(|row| {
        let (x, logarithm) = row.split_once(' ').unwrap();
        (format!("log10 {x}"), logarithm.parse().unwrap())
    });
    within_one_ulp(drawn.chain(SPECIAL.map(|x| (format!("log10 {x:e}"), x.log10()))));
}

#[test]
fn the_logarithm_of_a_power_of_its_base_is_exact() {
    let twos = (-1022..=1023).map(|n| (format!("log2 {:e}", 2f64.powi(n)), n));
    let tens = (-307..=308).map(|n| (format!("log10 1e{n}"), n));
    agree(
        DRIVER,
        twos.chain(tens)
            .map(|(question, n)| (question, shown(n.into()))),
    );
}

#[test]
fn sin_cos_and_tan_are_within_one_ulp_at_every_size() {
    let angles = |random: &mut Random| {
        let nearly_whole_turns = random.below(2_000_000) as f64 * FRAC_PI_2;
        [
            random.between(-10.0, 10.0),
            nearly_whole_turns,
            random.float(),
        ]
    };
    follows("sin", f64::sin, angles);
    follows("cos", f64::cos, angles);
    follows("tan", f64::tan, angles);
}

#[test]
fn the_inverses_of_sin_cos_and_tan_are_within_one_ulp() {
    let ratios = |random: &mut Random| {
        let nearly_one = 1.0 - 2f64.powf(random.between(-53.0, 0.0));
        [random.between(-1.0, 1.0), nearly_one, random.float()]
    };
    follows("asin", f64::asin, ratios);
    follows("acos", f64::acos, ratios);
    follows("atan", f64::atan, |random| {
        [
            random.between(-2.0, 2.0),
            2f64.powf(random.between(-70.0, 70.0)),
            random.float(),
        ]
    });
}

#[test]
fn the_angle_and_the_distance_of_a_point_are_within_one_ulp() {
    let mut random = Random(7);
    let mut points = special_pairs();
    for _ in 0..DRAWS {
        let any = random.float();
        points.extend([
            (random.between(-9.0, 9.0), random.between(-9.0, 9.0)),
            (any, any * random.between(-3.0, 3.0)),
            (random.between(0.0, 1e-310), random.between(-1e-310, 1e-310)),
            (any, random.float()),
        ]);
    }
    within_one_ulp(points.into_iter().flat_map(|(y, x)| {
        [
            (format!("atan2 {y:e} {x:e}"), y.atan2(x)),
            (format!("hypot {y:e} {x:e}"), y.hypot(x)),
        ]
    }));
}

fn special_pairs() -> Vec<(f64, f64)> {
    SPECIAL
        .iter()
        .flat_map(|x| SPECIAL.map(|y| (*x, y)))
        .collect()
}

#[test]
fn powers_are_within_one_ulp() {
    let mut random = Random(6);
    let mut pairs = special_pairs();
    for _ in 0..DRAWS {
        pairs.extend([
            (random.between(0.0, 100.0), random.between(-20.0, 20.0)),
            (random.between(0.7, 1.42), random.between(-2100.0, 2100.0)),
            (
                random.between(-9.0, 0.0),
                random.between(-40.0, 40.0).round(),
            ),
            (random.float().abs(), random.between(-1.5, 1.5)),
        ]);
    }
    within_one_ulp(
        pairs
            .into_iter()
            .map(|(x, y)| (format!("power {x:e} {y:e}"), x.powf(y))),
    );
}

#[test]
fn a_power_that_a_float_can_hold_is_exact() {
    let mut cases = Vec::new();
    for base in 2..200u64 {
        let powers = (0..).map_while(|n| Some((n, base.checked_pow(n).filter(|p| *p < 1 << 53)?)));
        cases.extend(powers.map(|(n, power)| (format!("power {base} {n}"), shown(power as f64))));
    }
    let mut power = 5e-324;
    for exponent in -1074..=1023 {
        cases.push((format!("power 2 {exponent}"), shown(power)));
        power *= 2.0;
    }
    agree(DRIVER, cases);
}

#[test]
fn round_takes_a_half_away_from_zero() {
    let inputs =
        SPECIAL
            .into_iter()
            .chain([0.5f64.next_down(), 2.5, -2.5, 4_503_599_627_370_497.0]);
    agree(
        DRIVER,
        inputs.map(|x| (format!("round {x:e}"), shown(x.round()))),
    );
}
