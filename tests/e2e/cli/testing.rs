//! `sno test`

use sno_tests::Fixture;

use crate::{Ended, HEAVY, assert_holds, sno, sno_json};

fn test_file(text: &str, flags: &[&str]) -> Ended {
    let fixture = Fixture::new();
    fixture.write("a.sno", text);
    sno(&fixture, &[&["test"], flags].concat())
}

#[track_caller]
fn assert_fails(text: &str, parts: &[&str]) {
    let ended = test_file(text, &[]);
    assert_eq!(ended.status, 1, "{ended:#?}");
    assert_holds(&(ended.stdout + &ended.stderr), parts);
}

#[test]
fn every_form_of_test_passes_when_it_holds() {
    let text = format!(
        "--- example: double 2 == 4\n--- > map double [1 2]\n--- [2 4]\ndouble n = n * 2\n{HEAVY}\
         test \"plain\" = double 0 == 0\n\
         test \"heavy\" = busy () == 3000000\n\
         test \"grows\" = prop n -> double n > n when n > 0 && n < 1000\n\
         main = error \"tests do not run main\""
    );
    assert_holds(
        &test_file(&text, &[]).ok(),
        &["5 passed, 0 failed, 0 skipped"],
    );
}

#[test]
fn a_failure_shows_its_place_both_sides_and_the_output() {
    let both_sides = [
        "FAIL a.sno:2: sums",
        "expected: [3]",
        "got:      [2]",
        "printed:  hi",
    ];
    assert_fails(
        "\ntest \"sums\" =\n  print \"hi\"\n  [(1 + 1)] == [3]",
        &both_sides,
    );
    assert_fails(
        "--- > one\n--- 2\none = 1",
        &["one (doctest, line 1)", "expected: 2", "got:      1"],
    );
    assert_fails(
        "--- example: one == 2\none = 1",
        &["expected: 2", "got:      1"],
    );
}

#[test]
fn a_difference_that_cannot_be_seen_is_pointed_out() {
    let quoted = ["expected: \"\"", "got:      \"a \""];
    assert_fails(r#"test "spaces" = "a " == """#, &quoted);
    assert_fails(r#"test "split" = ["x y"] == ["x" "y"]"#, &["show alike"]);
}

#[test]
fn every_comparison_shows_both_sides() {
    for (claim, expected, got) in [
        ("2 + 3 < 4", "< 4", "5"),
        ("2 + 3 <= 4", "<= 4", "5"),
        ("true && 1.5 > 2.5", "> 2.5", "1.5"),
        ("? true -> \"a\" >= \"b\" : true", ">= b", "a"),
        ("case 7 of\n  n -> [n] != [7]", "!= [7]", "[7]"),
        ("prop n -> n * 2 < 100", "< 100", "100"),
    ] {
        let sides = format!("expected: {expected}\n  got:      {got}\n");
        assert_fails(&format!("test \"t\" = {claim}"), &[&sides]);
    }
    assert_fails(
        "--- example: one > 2\none = 1",
        &["expected: > 2", "got:      1"],
    );
}

#[test]
fn the_false_operand_of_a_conjunction_is_named() {
    assert_fails(
        "test \"t\" = 1 < 2 && 2 + 2 < 3 && 1 / 0 == 0",
        &["`2 + 2 < 3` is false. The left side", "got:      4"],
    );
    assert_fails(
        "--- example: odd one && even one\none = 1",
        &["`even one` is false"],
    );
}

#[test]
fn long_values_are_shown_where_they_first_differ() {
    let text = "long = str_repeat 3000 \"é\\n\"\nrows n = [{id, tags = [\"a b\" (show (id == n))]} | id <- [0..999]]\n";
    for (claim, parts) in [
        (
            "[1..5000] == [1..3999] ++ [0] ++ [4001..5000]",
            ["at index 3999: expected `0`, got `4000`", "3999 0 4001"],
        ),
        (
            "[1..5000] == [1..4999]",
            ["at index 4999: expected the end, got `5000`", "4999 5000]"],
        ),
        (
            "long ++ \"left\" == long ++ \"right\"",
            [
                "at character 6000 (line 3001): expected `right`, got `left`",
                "\\nleft\"",
            ],
        ),
        (
            "rows 700 == rows 800",
            [
                "at index 700, field `tags`, index 1, character 0: expected `false`, got `true`",
                "id = 700",
            ],
        ),
        (
            "prop n -> [1..900] ++ [(n / 5 * 9)] <= [1..900] ++ [5]",
            ["at index 900: `9` on the left, `5` on the right", "n = 5"],
        ),
    ] {
        let ended = test_file(&format!("{text}test \"t\" = {claim}"), &[]);
        assert_holds(&ended.stdout, &parts);
        assert!(ended.stdout.len() < 800, "{ended:#?}");
    }
    let example =
        "--- > [1..20]\n--- [1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 61 17 18 19 20]\none = 1";
    assert_fails(example, &["at column 38: expected `61 17"]);
}

#[test]
fn a_test_that_breaks_fails_alone() {
    let text = "--- example: nme 1\nf = 1\ntest \"crash\" = 1 / 0 == 0\ntest \"fine\" = true";
    assert_fails(
        text,
        &["unbound_variable", "division_by_zero", "1 passed, 2 failed"],
    );
    let text = format!("{HEAVY}test \"spins\" = forever 0\ntest \"fine\" = true");
    let ended = test_file(&text, &["--timeout", "0.5"]);
    assert_holds(
        &(ended.stdout + &ended.stderr),
        &["timeout", "1 passed, 1 failed"],
    );
}

#[test]
fn counterexamples_of_every_type_are_shrunk() {
    let tree =
        "Tree = Leaf | Fork Tree Int Tree\nsize Leaf = 0\nsize (Fork l _ r) = size l + 1 + size r";
    for (property, smallest) in [
        ("prop n -> n < 50", "n = 50\n"),
        ("prop n -> n > -7", "n = -7\n"),
        ("prop n -> n < 101 when even n", "n = 102\n"),
        ("prop n -> 100 / (n - 2) < 1000", "n = 2\n"),
        ("prop xs -> sum (take 2 (0 : xs)) < 3", "xs = [3]\n"),
        ("prop xs -> length (0 : xs) < 4", "xs = [0 0 0]\n"),
        ("prop s -> str_len s < 2", "s = aa\n"),
        ("prop x -> x < 2.0", "x = 2.0\n"),
        (
            "prop a b -> a || not b",
            "a = false\n  input:    b = true\n",
        ),
        ("prop p -> p.x < 4", "p = {x = 4}\n"),
        ("prop t -> size t < 1", "t = Fork Leaf 0 Leaf\n"),
        ("prop m -> from_maybe 0 m < 9", "m = Just 9\n"),
        (
            "prop m -> map_size (map_insert 0 0 m) < 2",
            "m = MkMap [MkPair 1 0]\n",
        ),
    ] {
        assert_fails(&format!("{tree}\ntest \"p\" = {property}"), &[smallest]);
    }
}

#[test]
fn a_file_whose_only_test_is_a_shown_value_runs() {
    let ended = test_file("--- > double 2\n--- 4\ndouble n = n * 2\n", &[]);
    assert_holds(&ended.stdout, &["1 passed"]);
}

#[test]
fn a_property_draws_each_type_of_the_library() {
    for claim in [
        "x + big 0 == x",
        "array_len x >= 0",
        "dict_size x >= 0",
        "heap_size x >= 0",
        "set_size x >= 0",
        "map_size x >= 0",
        "bytes_len x >= 0",
        "fst (random_float x) < 1.0",
    ] {
        let ended = test_file(&format!("test \"holds\" = prop x -> {claim}\n"), &[]);
        assert_holds(&ended.stdout, &["1 passed"]);
    }
}

#[test]
fn a_property_that_tests_nothing_fails() {
    assert_fails(
        "test \"p\" = prop n -> true when n != n + 0",
        &["Nothing was tested"],
    );
}

#[test]
fn a_seed_fixes_the_inputs() {
    let fixture = Fixture::new();
    fixture.write(
        "a.sno",
        "test \"p\" = prop n -> file_write \"drawn\" (file_read \"drawn\" ++ \" ${n + 0}\") == ()",
    );
    let drawn = |seed| {
        let file = fixture.write("drawn", "");
        sno(&fixture, &["test", "--seed", seed, "--timeout", "100"]).ok();
        std::fs::read_to_string(file).unwrap()
    };
    let first = drawn("7");
    assert_eq!(first.split_whitespace().count(), 100);
    assert_eq!(first, drawn("7"));
    assert_ne!(first, drawn("8"));
}

#[test]
fn marked_files_are_tests() {
    for (text, passes) in [
        ("--@ run-pass\nmain = 1", true),
        ("//@ run-pass\nmain = 1", true),
        ("--@ run-pass\nmain = 1 / 0", false),
        ("--@ check-only\nmain = 1 / 0", true),
        ("--@ check-only\nmain = nme", false),
        ("--@ compile-fail\nmain = nme", true),
        ("--@ compile-fail\nmain = 1", false),
        (
            "--@ compile-fail\n--@ error-pattern: unbound_variable\n--@ error-pattern: nme\nx = nme",
            true,
        ),
        (
            "--@ compile-fail\n--@ error-pattern: nme\n--@ error-pattern: mismatch\nx = nme",
            false,
        ),
        (
            "--@ expect-stdout: a: b\n--@ expect-stdout-contains: 42\nmain = print \"a: b\"; 42",
            true,
        ),
        ("--@ expect-stdout: 43\nmain = 42", false),
        ("--@ expect-stdout: hi\nmain = print \"hi\"; 1 / 0", false),
    ] {
        let counts = if passes {
            "1 passed, 0 failed"
        } else {
            "0 passed, 1 failed"
        };
        let ended = test_file(text, &[]);
        assert!(ended.stdout.contains(counts), "{text}\n{ended:#?}");
        assert_eq!(ended.status == 0, passes);
    }
    let ignored = test_file("--@ ignore\ntest \"no\" = false", &[]);
    assert_holds(&ignored.ok(), &["0 passed, 0 failed, 1 skipped"]);
    assert_fails(
        &format!("{}--@ run-pass\nmain = 1", "\n".repeat(20)),
        &["No tests"],
    );
}

#[test]
fn a_misspelt_marker_fails_its_file() {
    for (markers, meant) in [
        ("--@ run-pass\n--@ expect-stdot: 2", "Write `expect-stdout`"),
        ("--@ compile-fial", "Write `compile-fail`"),
    ] {
        let ended = test_file(&format!("{markers}\nmain = 1"), &[]);
        assert_holds(&ended.stdout, &["marker is misspelt", "0 passed, 1 failed"]);
        ended.fails(1, &[meant]);
    }
}

#[test]
fn a_main_that_gives_err_does_not_pass() {
    let ended = test_file("--@ run-pass\nmain = parse_int \"x\"", &[]);
    assert_holds(&ended.stdout, &["`main` gave Err", "0 passed, 1 failed"]);
}

#[test]
fn a_folder_is_searched_and_a_filter_narrows_it() {
    let fixture = Fixture::new();
    fixture.write("src/lib.sno", "one = 1\ntest \"one is odd\" = odd one");
    fixture.write(
        "tests/uses.sno",
        "import \"../src/lib.sno\"\ntest \"imported\" = one == 1",
    );
    fixture.write("scratch.sno", "half written (");
    fixture.write(".gitignore", "build\n");
    fixture.write("build/copy.sno", "test \"ignored\" = false");
    for (flags, passed) in [
        ("", 2),
        ("src", 1),
        ("--filter odd", 1),
        ("--filter tests/*", 1),
    ] {
        let arguments: Vec<_> = ["test"]
            .into_iter()
            .chain(flags.split_whitespace())
            .collect();
        assert_holds(
            &sno(&fixture, &arguments).ok(),
            &[&format!("{passed} passed, 0 failed")],
        );
    }
    let none = sno_json(&fixture, &["test", "--filter", "absent"]);
    assert_eq!(none.errors(1)[0]["code"], "no_tests");
}

#[test]
fn a_broken_file_with_tests_fails() {
    assert_fails(
        "f = nme\ntest \"t\" = true",
        &["does not check", "f = nme", "1 failed"],
    );
}
