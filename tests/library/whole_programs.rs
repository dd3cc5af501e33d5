//! The library's own examples, and programs at the sizes that it promises to bear.

use crate::run;

#[test]
fn every_example_in_the_library_holds() {
    let lines = sno_std::SOURCES
        .iter()
        .flat_map(|source| source.text.lines());
    let examples: Vec<_> = lines
        .filter_map(|line| line.trim().strip_prefix("--- example: "))
        .collect();
    let statements: String = examples
        .iter()
        .map(|example| format!("  print ({example})\n"))
        .collect();
    let output = run(&format!("main =\n{statements}"), "");
    assert!(
        examples.len() > 100 && output.lines().count() == examples.len() + 1,
        "{output}"
    );
    for (example, outcome) in examples.iter().zip(output.lines()) {
        assert_eq!(outcome, "true", "{example}");
    }
}

#[test]
fn lists_of_a_million_elements_work() {
    let expected = "true\n".repeat(10) + "[500000500000 1000000 1000000 999999 6888897]\n";
    assert_eq!(run(include_str!("drivers/long_lists.sno"), ""), expected);
}

#[test]
fn long_dialogues_and_crowds_of_tasks_work() {
    let expected = "100000\n100000\n50005000\n5000050000\n100000\n100010000\n[10 20 30]\n";
    assert_eq!(run(include_str!("drivers/many_tasks.sno"), ""), expected);
}
