//! `feedback_loop`

use serde_json::json;
use sno_tests::Fixture;

use crate::{assert_holds, run, text};

const HABITS: &str = "\
big n = if n > 1 then n else 0
main = print \"hi\"; sum (map big [1, 2, 3]) + lenght [1]
test \"zero\" = big 1 == 0
";

#[test]
fn habits_are_mended_and_the_result_is_run_and_tested() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    for expected in ["6", "hi\r\n6\n"] {
        let given = json!({"code": HABITS, "expected": expected});
        let result = client.call("feedback_loop", given).ok();
        let feedback = &result.structured;
        assert_eq!(
            (&feedback["outcome"], &feedback["value"]),
            (&json!("ok"), &json!("6"))
        );
        assert_eq!(feedback["edits"].as_array().unwrap().len(), 3);
        assert_eq!(feedback["tests"]["passed"], 1);
        let final_code = text(&feedback["final_code"]);
        assert!(result.text.contains(final_code) && result.text.ends_with("hi\n6"));
        assert_eq!(run(&mut client, final_code).ok().text, "hi\n6");
    }
}

#[test]
fn a_sound_program_comes_back_unchanged_with_or_without_main() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    for code in ["main = 1", "--- example: one == 1\none = 1"] {
        let feedback = client
            .call("feedback_loop", json!({"code": code}))
            .ok()
            .structured;
        assert_eq!(
            (&feedback["final_code"], &feedback["edits"]),
            (&json!(code), &json!([]))
        );
    }
}

#[test]
fn what_is_left_to_mend_comes_first_and_the_edits_are_kept() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    for (rest, outcome, code, message) in [
        (
            "main = mystery xs",
            "compile_error",
            "unbound_variable",
            "mystery",
        ),
        ("", "compile_error", "missing_main", "main"),
        (
            "main = sum xs / 0",
            "runtime_error",
            "division_by_zero",
            "zero",
        ),
        (
            "main = product xs",
            "wrong_output",
            "wrong_output",
            "expected `3`, got `2`",
        ),
        (
            "main = 3\ntest \"t\" = head xs == 2",
            "tests_failed",
            "test_failed",
            "expected 2, got 1",
        ),
    ] {
        let given = json!({"code": format!("xs = [1, 2]\n{rest}"), "expected": "3"});
        let error = client.call("feedback_loop", given).error();
        assert_eq!(
            (&error["outcome"], &error["code"]),
            (&json!(outcome), &json!(code))
        );
        assert_holds(&error["message"], message);
        assert_eq!(error["final_code"], format!("xs = [1 2]\n{rest}"));
    }
}

#[test]
fn no_rounds_means_no_edits() {
    let fixture = Fixture::new();
    let given = json!({"code": HABITS, "max_iter": 0});
    let error = fixture.mcp().call("feedback_loop", given).error();
    assert_eq!(error["final_code"], HABITS);
}
