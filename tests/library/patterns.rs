//! Patterns and the classes of characters against Python, and the checker's reading of a pattern
//! against the library's.

use sno_types::{Mode, NoImports, Source};

use crate::random::Random;
use crate::{agree, python};

const DRIVER: &str = include_str!("drivers/patterns.sno");

#[track_caller]
fn agree_with_python(kind: &str, count: usize) {
    let script = include_str!("drivers/patterns.py");
    let cases = python(script, &[kind, "1", &count.to_string()]);
    let case = |line: &str| {
        let (question, answer) = line.split_once('\t').unwrap();
        (question.to_owned(), answer.to_owned())
    };
    assert!(cases.lines().count() > count / 2);
    agree(DRIVER, cases.lines().map(case));
}

#[test]
fn matches_and_groups_are_those_of_python() {
    agree_with_python("short_texts", 3000);
}

#[test]
fn searches_that_read_far_past_a_match_find_the_same() {
    agree_with_python("long_texts", 400);
}

#[test]
fn replacements_refer_to_groups() {
    agree_with_python("replacements", 300);
}

#[test]
fn the_valid_patterns_are_those_of_python() {
    agree_with_python("validity", 4000);
}

#[test]
fn characters_have_the_classes_of_unicode() {
    agree_with_python("classes", 1000);
}

#[test]
fn words_and_lines_end_where_they_do_in_python() {
    agree_with_python("words", 500);
}

/// What the checker says of a literal, in the form of `regex_check`.
fn verdict(pattern: &str) -> String {
    let literal: String = pattern.escape_unicode().collect();
    let source = Source::text(format!("main = regex_test \"{literal}\" \"\""));
    let checked = sno_types::check(source, Mode::Program, &mut NoImports);
    let error = checked.errors().next();
    error.map_or("valid".to_owned(), |error| {
        let remedy = error.hint.split(" Between plain quotes").next().unwrap();
        format!("{}. {remedy}", error.message)
    })
}

fn scrambled_patterns() -> Vec<String> {
    let scraps = concat!(
        r"( ( ) ) ) [ ] ] { } | * + ? . ^ $ - , \ : # < > a b 1 7 é ( (?: (?P<n> (?<m> (?P<1 (?P= ",
        r"(?= (?<! (?> (?( (?i) (?x) (?x: (?-x: (?# (?u [^ [: :] [[:a:] {2} {2,1} {,} {99} {250,} {49999} ",
        r"\d \W \b \Z \n \x4 \u00e9 \U0011 \0 \1 \8 \400 \q \_ (a?) (|a) [a-cx-z0-9_]"
    );
    let scraps: Vec<&str> = scraps.split(' ').chain([" ", "\n", "\0"]).collect();
    let mut random = Random(16);
    let mut pattern = |_| -> String {
        let count = 1 + random.below(7);
        (0..count).map(|_| random.pick(&scraps)).collect()
    };
    (0..8000).map(&mut pattern).collect()
}

/// Each shape at every count around the one at which it grows too large.
fn patterns_near_the_limits() -> Vec<String> {
    let sized = [
        ("a", 25_000),
        ("(a)", 12_500),
        ("(?:)", 50_000),
        ("(?:a|b|)", 5_000),
        ("(?:[abcd]\\b(?:))", 10_000),
        ("(?:(?:a*){2,})", 1_250),
    ];
    let repeats = sized.into_iter().flat_map(|(body, count)| {
        [count / 2, count - 1, count, count + 1].map(|count| format!("{body}{{{count}}}"))
    });
    let nested = [100, 101].map(|depth| "(".repeat(depth) + &")".repeat(depth));
    repeats.chain(nested).collect()
}

#[test]
fn the_checker_refuses_just_what_the_library_does() {
    let patterns = [scrambled_patterns(), patterns_near_the_limits()].concat();
    let case = |pattern: &String| {
        let hex: Vec<String> = pattern.bytes().map(|byte| format!("{byte:02x}")).collect();
        (format!("check {}", hex.concat()), verdict(pattern))
    };
    let cases: Vec<_> = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(sno_syntax::STACK_BYTES);
        let cases = thread.spawn_scoped(scope, || patterns.iter().map(case).collect());
        cases.unwrap().join().unwrap()
    });
    let faults = cases
        .iter()
        .filter_map(|(_, verdict)| verdict.split_once(": "));
    let faults: std::collections::HashSet<_> = faults.map(|(_, fault)| fault).collect();
    assert_eq!(faults.len(), 19, "every fault is drawn: {faults:#?}");
    agree(DRIVER, cases);
}
