//! The library's own examples, and programs at the sizes that it promises to bear.

use crate::run;

// One program for each file, so that each runs against a small excerpt of the library.
#[test]
fn every_example_in_the_library_holds() {
    let mut count = 0;
    for source in sno_std::SOURCES {
        let lines = source.text.lines();
        let examples: Vec<_> = lines
            .filter_map(|line| line.trim().strip_prefix("--- example: "))
            .collect();
        if examples.is_empty() {
            continue;
        }
        let statements: String = examples
            .iter()
            .map(|example| format!("  print ({example})\n"))
            .collect();
        let output = run(&format!("main =\n{statements}"), "");
        assert_eq!(output.lines().count(), examples.len() + 1, "{output}");
        for (example, outcome) in examples.iter().zip(output.lines()) {
            assert_eq!(outcome, "true", "{example}");
        }
        count += examples.len();
    }
    assert!(count > 100);
}

#[test]
fn an_excerpt_holds_what_the_compiler_calls_unasked() {
    for (program, expected) in [
        ("unused t = await t\nmain = 1", "1"),
        ("async fn main = 2", "2"),
        ("main = scope { spawn (print 1) }", "1\n()"),
        ("main = chan", "<chan>"),
        ("main = 2.0 ** 0.5 > 1.0", "true"),
        ("main = \"${7:03}\"", "007"),
        ("main = \"${big 1234:,}\"", "1,234"),
        ("main = product [(big 2) (big 3)]", "6"),
        ("main = try (\\_ -> head [] + 1) |> is_ok", "false"),
        (
            "main = try (\\_ -> scope { spawn (error \"no\") }) |> is_ok",
            "false",
        ),
        ("main = pmap (\\n -> n + 1) [1 2]", "[2 3]"),
        (
            "main = dict_size (dict_from_list [((big 1, 0.5), 1) ((big 1, 0.5), 2)])",
            "1",
        ),
        (
            "main = dict_has (set_from_list [1 2]) (dict_from_list [(set_from_list [2 1], 0)])",
            "true",
        ),
        ("main = to_json {a = Just 1}", "{\"a\":1}"),
        ("main = repr (Just \"a\")", "Just \"a\""),
        ("main = JNull == JNull", "true"),
    ] {
        assert_eq!(run(program, "").trim_end(), expected, "{program}");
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
