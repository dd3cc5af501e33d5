//! What the search for fixes must never do.

use sno_syntax::{FileId, Origin, Report, SourceFile};
use sno_toolchain::Mode;

use crate::cases::cases;
use crate::{files, with_compiler};

fn correct_programs() -> Vec<String> {
    let folders = ["language/programs", "../docs/examples", "bench/programs"];
    let mut programs: Vec<String> = folders
        .iter()
        .flat_map(|folder| files(folder, "sno"))
        .map(|(_, text)| text)
        .collect();
    for (_, page) in files("language/cases", "md") {
        programs.extend(
            page.split("```sno\n")
                .skip(1)
                .filter_map(|block| Some(block.split_once("```")?.0.to_owned())),
        );
    }
    programs
}

#[test]
fn one_error_brings_no_complaint_about_correct_code() {
    with_compiler(Mode::Program, |compiler| {
        let mut programs = correct_programs();
        programs.retain(|text| compiler.check(text).is_valid());
        assert!(programs.len() > 400, "{}", programs.len());
        let complaints = |text: &String| {
            let errors = compiler
                .check(&format!("{text}\nunrelated = nowhere_at_all\n"))
                .error_reports();
            (errors.len() != 1).then(|| {
                format!(
                    "{:?}\n",
                    errors
                        .iter()
                        .map(|error| (
                            text.lines().nth(error.span.unwrap().line as usize - 1),
                            &error.message
                        ))
                        .collect::<Vec<_>>()
                )
            })
        };
        let complaints: String = programs.iter().filter_map(complaints).collect();
        assert!(complaints.is_empty(), "{complaints}");
    });
}

/// A habit in a declaration has all of it written out again, which must keep its meaning.
#[test]
fn rewriting_correct_code_keeps_its_output() {
    with_compiler(Mode::Program, |compiler| {
        let (mut failures, mut compared) = (String::new(), 0);
        for text in correct_programs().iter().filter(|text| text.len() < 3_000) {
            let is_equation = |line: &str| {
                line.starts_with(char::is_lowercase)
                    && line.contains(" =")
                    && !["test", "type", "async", "let", "def", "rec"]
                        .iter()
                        .any(|word| line.starts_with(word))
            };
            let with_let: String = text
                .lines()
                .map(|line| format!("{}{line}\n", if is_equation(line) { "const " } else { "" }))
                .collect();
            let repair = compiler.repair(&with_let);
            // Large numbers mean long runs.
            let is_comparable = compiler.check(text).is_valid()
                && repair.checks()
                && !repair.text.contains("const ")
                && !text.contains("000");
            compared += usize::from(is_comparable);
            if is_comparable && compiler.output(&repair.text) != compiler.output(text) {
                failures += &format!("{text}\nbecame\n{}\n", repair.text);
            }
        }
        assert!(
            failures.is_empty() && compared > 300,
            "{compared} compared\n{failures}"
        );
    });
}

/// Every fix of every error, applied at once, as a simple client would.
fn apply_all(text: &str, errors: &[Report]) -> Option<String> {
    let source = SourceFile::new(FileId(0), Origin::User, text);
    let offset = |line, col| source.offset(line, col) as usize;
    let fixes = errors.iter().flat_map(|error| &error.fixes);
    let mut edits: Vec<_> = fixes
        .map(|fix| {
            (
                offset(fix.span.line, fix.span.col),
                offset(fix.span.end_line, fix.span.end_col),
                &fix.replacement,
            )
        })
        .collect();
    edits.sort();
    let mut result = text.to_owned();
    edits
        .iter()
        .rev()
        .for_each(|(start, end, new)| result.replace_range(start..end, new));
    edits.is_sorted_by(|a, b| a.1 <= b.0).then_some(result)
}

#[test]
fn the_fixes_of_one_check_do_not_overlap() {
    with_compiler(Mode::Program, |compiler| {
        for case in cases() {
            let errors = compiler.check(&case.program).error_reports();
            assert!(apply_all(&case.program, &errors).is_some(), "{}", case.name);
        }
    });
}

#[test]
fn comments_survive() {
    with_compiler(Mode::Program, |compiler| {
        let cases = cases();
        let commented: Vec<_> = cases
            .iter()
            .filter(|case| case.program.contains("note"))
            .collect();
        assert!(commented.len() >= 4);
        for case in commented {
            let text = compiler.repair(&case.program).text;
            assert_eq!(
                text.matches("note").count(),
                case.program.matches("note").count(),
                "{text}"
            );
        }
    });
}

#[test]
fn every_translation_of_a_foreign_name_checks() {
    with_compiler(Mode::Program, |compiler| {
        let definitions = concat!(
            include_str!("../../lang/habits/src/library/definitions.sno"),
            include_str!("../../lang/habits/src/library/helpers.sno"),
        );
        for (name, code) in sno_habits::foreign_samples() {
            let errors = compiler
                .check(&format!("{definitions}\nsample a1 a2 a3 a4 = {code}"))
                .error_reports();
            assert!(errors.is_empty(), "{name} = {code}\n{errors:?}");
        }
        assert_eq!(compiler.check(definitions).reports(), []);
    });
}

#[test]
fn damaged_programs_give_ordinary_errors() {
    with_compiler(Mode::Program, |compiler| {
        let cases = cases();
        let mut seed = 7_usize;
        let mut below = |bound: usize| {
            seed = seed
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1_442_695_040_888_963_407);
            (seed >> 33) % bound
        };
        let count = std::env::var("DAMAGED_PROGRAMS").map_or(2_000, |count| count.parse().unwrap());
        for _ in 0..count {
            let mut text = cases[below(cases.len())].program.clone();
            for _ in 0..=below(3) {
                let donor = &cases[below(cases.len())].program;
                let [at, from] = [text.len(), donor.len()].map(|length| below(length + 1));
                let piece = &donor
                    [donor.floor_char_boundary(from)..donor.floor_char_boundary(from + below(10))];
                let length = if below(8) == 0 { text.len() } else { below(8) };
                text.replace_range(
                    text.floor_char_boundary(at)..text.floor_char_boundary(at + length),
                    piece,
                );
            }
            let repair = compiler.repair(&text);
            assert!(
                repair
                    .remaining
                    .iter()
                    .all(|error| error.code != sno_syntax::Code::CompileError),
                "{text}\n{:?}",
                repair.remaining
            );
        }
    });
}

#[test]
fn long_and_deep_habits_are_bounded() {
    with_compiler(Mode::Program, |compiler| {
        let long_list = format!("main = sum [{}1]", "1, ".repeat(20_000));
        assert_eq!(
            compiler.output(&compiler.repair(&long_list).text).unwrap(),
            "20001\n"
        );
        let many: String = (0..60)
            .map(|n| format!("def f{n}(a, b):\n    return a + b\n"))
            .collect();
        assert_eq!(
            compiler
                .output(&compiler.repair(&(many + "main = f59(1, 2)")).text)
                .unwrap(),
            "3\n"
        );
        for text in [
            format!("main = {}0", "if a then 1 else ".repeat(5_000)),
            format!("main = {}1{}", "[1, ".repeat(900), "]".repeat(900)),
            format!(
                "def f(x):\n{}    return 0",
                "    if x:\n        if x:\n            return 1\n".repeat(300)
            ),
            format!(
                "f x = match x with\n{}  | _ -> 0",
                "  | (a, 1) when a -> 1\n  | (1, b) when b -> 2\n".repeat(200)
            ),
            format!("f x = {}x", "x `mod` ".repeat(5_000)),
            format!("def f(x):\n    return x{}", "[-2:-1]".repeat(60)),
            format!("f x = {}[1, 2]{}", "init (".repeat(40), ")".repeat(40)),
            format!("f x = {}[1, 2]", "init $ ".repeat(40)),
            format!("f :: {}Int{}", "{a, b :: ".repeat(45), "}".repeat(45)),
            format!("{}a :: ({}Int)", "a, ".repeat(300), "Int, ".repeat(20_000)),
            format!("f = ({}1)", "1,".repeat(60_000)),
            format!(
                "f x = match x with\n  {}when {}x -> 1",
                "|1".repeat(30_000),
                "x ".repeat(20_000)
            ),
            format!("f x | {}x = 1", "x,".repeat(60_000)),
            format!("f x = [{}x]", "...x,".repeat(25_000)),
            format!(
                "def f(x):\n{} return x",
                (0..12_000)
                    .map(|n| format!(" v{n}=1\n"))
                    .collect::<String>()
            ),
            format!("{}f = [{}1]", " ".repeat(50_000), "1,\n".repeat(20_000)),
            "data R = R {\"$0\" :: Int}\nmain = R 1 + nowhere".to_owned(),
        ] {
            let errors = compiler.check(&text).error_reports();
            assert!(
                !errors.is_empty()
                    && errors
                        .iter()
                        .all(|error| error.code != sno_syntax::Code::CompileError),
                "{}",
                text.get(..40).unwrap_or(&text)
            );
        }
    });
}
