//! BigInt against Python.

use crate::{agree, python, run};

#[track_caller]
fn agrees_on(topic: &str) {
    let lines = python(include_str!("oracles/big_ints.py"), &[topic]);
    let cases = lines.lines().map(|line| {
        let (question, answer) = line.split_once('\t').unwrap();
        (question.to_owned(), answer.to_owned())
    });
    agree(include_str!("drivers/big_ints.sno"), cases);
}

#[test]
fn every_operation_holds_at_the_edges_of_limbs() {
    agrees_on("small");
}

#[test]
fn ints_and_floats_convert_exactly() {
    agrees_on("conversions");
}

#[test]
fn each_method_of_multiplying_holds_around_its_threshold() {
    agrees_on("products");
}

#[test]
fn each_method_of_dividing_holds_around_its_threshold() {
    agrees_on("quotients");
}

#[test]
fn digits_are_read_and_written_at_every_length() {
    agrees_on("digits");
}

#[test]
fn divisors_roots_and_residues_hold() {
    agrees_on("theory");
}

#[test]
fn a_million_digits_are_computed_shown_and_read() {
    let program = "main =
  n = big 7 ** 1200000
  digits = show n
  (str_len digits, str_slice digits 1014100 2000000, parse_big digits == Ok n)";
    let last_digits = python("print(f'{pow(7, 1200000, 10**18):018}', end='')", &[]);
    assert_eq!(
        run(program, ""),
        format!("(1014118, {last_digits}, true)\n")
    );
}

#[test]
fn the_limit_is_exact() {
    let program = "main =
  largest = big_shift_left (big 1) 67108863
  (big_bit_length (largest - big 1 + largest), is_err (try (\\_ -> largest + largest)), is_err (parse_big (str_repeat 20201782 \"1\")))";
    assert_eq!(run(program, ""), "(67108864, true, true)\n");
}
