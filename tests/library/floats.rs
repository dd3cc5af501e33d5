//! Reading and writing numbers.

use crate::random::Random;
use crate::{agree, shown};

const REWRITE_FLOAT: &str = r#"answer line = fold_result show "error" (parse_float line)"#;
const REWRITE_INT: &str = r#"answer line = fold_result show "error" (parse_int line)"#;

fn rewritten(text: String) -> (String, String) {
    let expected = text.trim().parse().map_or("error".to_owned(), shown);
    (text, expected)
}

#[test]
fn floats_are_shown_with_the_fewest_digits() {
    let mut random = Random(1);
    let mut floats = vec![
        0.0,
        -0.0,
        1e23,
        f64::MAX,
        f64::INFINITY,
        f64::NEG_INFINITY,
        f64::NAN,
    ];
    let powers_of_two = (0..52)
        .map(|bit| 1 << bit)
        .chain((1..2047).map(|field| field << 52));
    for power in powers_of_two.map(f64::from_bits) {
        floats.extend([power.next_down(), power, power.next_up()]);
    }
    for _ in 0..4000 {
        let decimal = random.below(100_000_000) as f64 / 10f64.powi(random.below(23) as i32);
        floats.extend([
            random.float(),
            random.between(-10.0, 10.0),
            random.between(1e13, 1e17),
            decimal,
        ]);
    }
    agree(
        REWRITE_FLOAT,
        floats.iter().map(|x| (format!("{x:.20e}"), shown(*x))),
    );
}

#[test]
fn decimals_round_to_the_nearest_float() {
    let mut random = Random(2);
    let mut texts = Vec::new();
    for _ in 0..4000 {
        let [whole, fraction] = [(); 2].map(|()| random.text("00123456789", 14));
        let span = random.pick(&[30, 340]);
        texts.push(format!(
            "{whole}.{fraction}e{}",
            random.below(2 * span) as i64 - span as i64
        ));
        texts.push(random.text("0019..eE+- ", 6));
    }
    let edges = "1e309 1.7976931348623158e308 1.7976931348623159e308 2.4703282292062327e-324 \
                 2.4703282292062328e-324 2.2250738585072011e-308 1e99999999999999999999 \
                 1e-99999999999999999999 0e99999999999999999999";
    texts.extend(edges.split(' ').map(str::to_owned));
    agree(REWRITE_FLOAT, texts.into_iter().map(rewritten));
}

#[test]
fn a_tie_goes_to_even_unless_a_distant_digit_breaks_it() {
    let mut random = Random(3);
    let zeros = "0".repeat(900);
    let mut texts = Vec::new();
    for _ in 0..200 {
        let halfway = u128::from(random.bits() >> 10 | 1 << 53 | 1) << random.below(60);
        texts.extend([
            format!("{halfway}"),
            format!("{halfway}.{zeros}"),
            format!("{halfway}.{zeros}1"),
        ]);
    }
    agree(REWRITE_FLOAT, texts.into_iter().map(rewritten));
}

#[test]
fn ints_read_back_and_overflow_is_an_error() {
    let mut random = Random(4);
    let mut texts = Vec::new();
    for offset in -12..=12 {
        texts.extend([i64::MIN, i64::MAX, 0].map(|edge| (i128::from(edge) + offset).to_string()));
    }
    for _ in 0..2000 {
        texts.push((random.bits() as i64 >> random.below(64)).to_string());
        texts.extend([random.text("0123456789", 24), random.text("012+-. ", 4)]);
    }
    let case = |text: String| {
        let expected = text
            .trim()
            .parse::<i64>()
            .map_or("error".to_owned(), |n| n.to_string());
        (text, expected)
    };
    agree(REWRITE_INT, texts.into_iter().map(case));
}
