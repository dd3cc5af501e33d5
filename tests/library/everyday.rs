//! Lists, sets, division, rounding and times, against Python.

use crate::{agree, python, run};

#[track_caller]
fn follows_python(topic: &str) {
    let cases = python(include_str!("oracles/everyday.py"), &[topic]);
    let case = |line: &str| {
        let (question, answer) = line.split_once('\t').unwrap();
        (question.to_owned(), answer.to_owned())
    };
    assert!(cases.lines().count() >= 1000);
    agree(
        include_str!("drivers/everyday.sno"),
        cases.lines().map(case),
    );
}

#[test]
fn divisors_are_right_up_to_the_edges_of_int() {
    follows_python("divisors");
}

#[test]
fn lists_follow_python() {
    follows_python("lists");
}

#[test]
fn sets_follow_python() {
    follows_python("sets");
}

#[test]
fn times_follow_python() {
    follows_python("times");
}

#[test]
fn rounding_follows_python() {
    follows_python("rounding");
}

#[test]
fn long_lists_work() {
    let expected = "true\n".repeat(14) + "[150000 299999 40320]\n";
    assert_eq!(run(include_str!("drivers/long_everyday.sno"), ""), expected);
}
