//! Calls the scripts of `tests/repair/originals`, whose README.md describes what they read and write.

use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

/// What a program printed in its own language: a JSON array of texts and values.
pub type Printed = Value;

/// One result for each input. A `null` becomes `None`.
fn call(interpreter: &str, script: &str, inputs: Vec<Value>) -> Vec<Option<Value>> {
    let count = inputs.len();
    let mut input = tempfile::tempfile().unwrap();
    input
        .write_all(Value::Array(inputs).to_string().as_bytes())
        .unwrap();
    input.rewind().unwrap();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("repair/originals");
    let output = Command::new(interpreter)
        .arg(folder.join(script))
        // Otherwise the order of a set of strings changes from run to run.
        .env("PYTHONHASHSEED", "0")
        .stdin(input)
        .output()
        .unwrap_or_else(|error| panic!("this test needs `{interpreter}` on the PATH: {error}"));
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{script} failed: {complaint}");
    let results: Vec<Option<Value>> = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(results.len(), count);
    results
}

pub fn run_python(programs: &[&str]) -> Vec<Option<Printed>> {
    let programs = programs.iter().map(|text| json!(text));
    call("python3", "run_python.py", programs.collect())
}

pub fn run_javascript(programs: &[&str]) -> Vec<Option<Printed>> {
    let programs = programs.iter().map(|text| json!(text));
    call("node", "run_javascript.js", programs.collect())
}

pub fn run_haskell(programs: &[&str]) -> Vec<Option<Printed>> {
    let programs = programs.iter().map(|text| json!(text));
    call("python3", "run_haskell.py", programs.collect())
}

/// For each original's output and ours, where they first differ.
pub fn differences(outputs: &[(&Printed, &str)]) -> Vec<Option<String>> {
    let pairs = outputs.iter().map(|pair| json!(pair)).collect();
    let results = call("python3", "compare.py", pairs).into_iter();
    results
        .map(|result| Some(result?.as_str()?.to_owned()))
        .collect()
}

#[test]
fn only_the_way_that_a_value_is_shown_may_differ() {
    let cases = [
        ("True, None, 3", "true None 3.0", true),
        ("[(1, 'a b'), ()]", "[{fst = 1, snd = a b} []]", true),
        ("{'a b', 'a'}, (1, 2, 3)", "Set [a a b] (1, 2, 3)", true),
        ("{'b': [1], 'a': []}", "Dict {b: [1], a: []}", true),
        ("1e-7, 0.1 + 0.2, 1e999", "0.0000001 0.3 inf", true),
        ("{'b': 1, 'a': 2}", "Dict {a: 2, b: 1}", false),
        ("[1, 2]", "[2 1]", false),
        ("{1, 2}", "Set [1 1]", false),
        ("True", "1", false),
        ("'True'", "true", false),
        ("'3'", "3.0", false),
        ("3", "3.5", false),
        ("3", "3\n3", false),
        ("0.3", "0.30000000001", false),
        ("2**53 + 1", "9007199254740992.0", false),
        ("2.0**53", "9007199254740993", false),
    ];
    let programs = cases.map(|(values, ..)| format!("print({values})"));
    let printed = run_python(&programs.each_ref().map(String::as_str));
    let ours = cases.map(|(_, line, _)| format!("{line}\n"));
    let pairs: Vec<_> = (printed.iter().zip(&ours))
        .map(|(printed, ours)| (printed.as_ref().unwrap(), ours.as_str()))
        .collect();
    for ((values, line, is_same), difference) in cases.iter().zip(differences(&pairs)) {
        assert_eq!(difference.is_none(), *is_same, "{values} beside {line}");
    }
}

#[test]
fn haskell_text_is_exact_and_its_values_are_not() {
    let cases = [
        (
            "print (Just (-1), \"a b\")",
            "{fst = Just -1, snd = a b}",
            true,
        ),
        ("print [Just (Just True)]", "[Just (Just true)]", true),
        ("print 1.0e-2", "0.01", true),
        ("print [Just 1, Nothing]", "[Nothing Just 1]", false),
        ("print \"ab\"", "[a b]", false),
        ("putStrLn (\"is \" ++ show [1, 2])", "is [1 2]", false),
    ];
    let programs = cases.map(|(action, ..)| format!("main = {action}\n"));
    let printed = run_haskell(&programs.each_ref().map(String::as_str));
    let ours = cases.map(|(_, line, _)| format!("{line}\n"));
    let pairs: Vec<_> = (printed.iter().zip(&ours))
        .map(|(printed, ours)| (printed.as_ref().unwrap(), ours.as_str()))
        .collect();
    for ((action, line, is_same), difference) in cases.iter().zip(differences(&pairs)) {
        assert_eq!(difference.is_none(), *is_same, "{action} beside {line}");
    }
}
