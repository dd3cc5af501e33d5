//! What a failure says of the two sides of a comparison.

use sno_exec::{Difference, Note};

use super::Failure;
use crate::shorten;

/// The labels of the notes that `test_sides` in `testing.sno` makes.
const OPERATOR: &str = "(operator)";
const GOT: &str = "(got)";
const EXPECTED: &str = "(expected)";
/// The label of the note that `test_part` makes.
const PART: &str = "(part)";
const PART_BYTES: usize = 80;

/// Between values up to this long, the difference is seen at a glance.
const SHORT_BYTES: usize = 40;
/// Longer values are shown only around their first difference.
const WHOLE_BYTES: usize = 400;

/// For a claim whose value is `false`.
pub(super) fn of_claim(notes: &[Note]) -> Failure {
    let mut failure = of_comparison(notes);
    // The innermost part is noted first.
    if let Some(part) = notes.iter().find(|note| note.label == PART) {
        let words: Vec<&str> = part.text.split('\n').map(str::trim).collect();
        let part = words.join(" ");
        failure.reason = format!(
            "`{}` is false. {}",
            shorten(&part, PART_BYTES),
            failure.reason
        );
    }
    failure
}

fn of_comparison(notes: &[Note]) -> Failure {
    let [operator, got, expected] = [OPERATOR, GOT, EXPECTED].map(|label| {
        let note = notes.iter().rfind(|note| note.label == label);
        note.map(|note| note.text.as_str())
    });
    let (Some(operator), Some(got), Some(expected)) = (operator, got, expected) else {
        return contrast("The test gave false", ["false", "true"], "==", None);
    };
    let difference = Difference::among(notes);
    let reason = match operator {
        // A note keeps only the start of a long value.
        "==" if got == expected && (difference.is_none() || got.len() <= SHORT_BYTES) => {
            "The two sides differ but show alike, as [\"a b\"] and [\"a\" \"b\"] do, or two NaNs"
        }
        "==" => "The two sides differ",
        "!=" => "The two sides are equal",
        "<" => "The left side is not less than the right",
        "<=" => "The left side is not less than or equal to the right",
        ">" => "The left side is not greater than the right",
        _ => "The left side is not greater than or equal to the right",
    };
    let mut failure = contrast(reason, [got, expected], operator, difference);
    if operator != "==" {
        failure.expected = failure.expected.map(|side| format!("{operator} {side}"));
    }
    failure
}

/// For a doc example that shows something other than the line below it.
pub(super) fn of_example(got: &str, expected: &str) -> Failure {
    let difference = Difference::of_texts(got.trim(), expected.trim());
    contrast(
        "The example shows something else",
        [got, expected],
        "==",
        difference,
    )
}

fn contrast(
    reason: &str,
    [got, expected]: [&str; 2],
    operator: &str,
    difference: Option<Difference>,
) -> Failure {
    let longest = got.len().max(expected.len());
    let mut failure = Failure {
        reason: reason.to_owned(),
        got: Some(got.to_owned()),
        expected: Some(expected.to_owned()),
        ..Failure::default()
    };
    if let Some(difference) = difference
        && longest > SHORT_BYTES
    {
        let (left, right) = (&difference.got_part, &difference.expected_part);
        let parts = match operator {
            "==" => format!("expected {right}, got {left}"),
            _ => format!("{left} on the left, {right} on the right"),
        };
        failure.reason = format!(
            "{reason}. First difference at {}: {parts}",
            difference.place
        );
        if longest > WHOLE_BYTES {
            failure.got = Some(difference.got);
            failure.expected = Some(difference.expected);
        }
    }
    failure
}
