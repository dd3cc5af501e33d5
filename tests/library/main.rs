//! The library against independent references: Rust's standard library, `serde_json` and Python.
//!
//! A driver in `drivers/` answers one line for each line of its input.

mod big_ints;
mod chance;
mod containers;
mod everyday;
mod floats;
mod formats;
mod json;
mod maps;
mod maths;
mod memory;
mod parallel;
mod patterns;
mod random;
mod repr;
mod strings;
mod whole_programs;

use std::fs::File;
use std::process::Command;

use sno_tests::Fixture;

/// What a program prints, given its input. It must succeed.
#[track_caller]
fn run(program: &str, input: &str) -> String {
    let fixture = Fixture::new();
    fixture.write("main.sno", program);
    let input = File::open(fixture.write("input.txt", input)).unwrap();
    let output = fixture
        .command("sno")
        .args(["run", "main.sno"])
        .stdin(input)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

/// Applies a driver's `answer : String -> String` to each question.
#[track_caller]
fn answers(driver: &str, questions: &[String]) -> Vec<String> {
    let count = questions.len();
    let program =
        format!("{driver}\nmain = for_each (\\_ -> print (answer readline)) [1..{count}]\n");
    let output = run(&program, &(questions.join("\n") + "\n"));
    let answers = output.strip_suffix("\n()\n").expect("the value of main");
    let answers: Vec<_> = answers.split('\n').map(str::to_owned).collect();
    assert_eq!(answers.len(), count);
    answers
}

/// Holds a driver to the expected answer of each question.
#[track_caller]
fn agree(driver: &str, cases: impl IntoIterator<Item = (String, String)>) {
    let (questions, expected): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    for ((question, expected), found) in questions
        .iter()
        .zip(expected)
        .zip(answers(driver, &questions))
    {
        assert_eq!(found, expected, "for {question:?}");
    }
}

/// What a Python script prints, given its arguments.
#[track_caller]
fn python(script: &str, args: &[&str]) -> String {
    let output = Command::new("python3")
        .args(["-X", "utf8", "-c", script])
        .args(args)
        .output()
        .expect("python3 is installed");
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{errors}");
    String::from_utf8(output.stdout).unwrap()
}

/// A Float as the language shows it.
fn shown(x: f64) -> String {
    let text = x.to_string();
    if x.is_finite() && !text.contains('.') {
        text + ".0"
    } else {
        text
    }
}
