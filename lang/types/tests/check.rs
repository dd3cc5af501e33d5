//! Inferred types, and the checker's budgets. What programs do is tested in `tests/language`.

use sno_syntax::Code;
use sno_types::{Checked, Mode, NoImports, Options, Source};

fn with_checked<T: Send>(source: &str, look: impl FnOnce(&Checked) -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(sno_syntax::STACK_BYTES);
        let check = || {
            look(&sno_types::check(
                Source::text(source),
                Mode::Program,
                &mut NoImports,
            ))
        };
        thread.spawn_scoped(scope, check).unwrap().join().unwrap()
    })
}

fn codes(source: &str) -> Vec<Code> {
    with_checked(source, |checked| {
        checked.diagnostics.iter().map(|found| found.code).collect()
    })
}

#[track_caller]
fn assert_type(source: &str, expected: &str) {
    let found = with_checked(source, |checked| {
        (
            checked.type_of("f").map(str::to_owned),
            checked.errors().next().cloned(),
        )
    });
    assert_eq!(found, (Some(expected.to_owned()), None), "{source}");
}

#[test]
fn types_are_as_general_as_the_body_allows() {
    assert_type("f a b = a + b", "a -> a -> a ? Num a");
    assert_type("f a b = a ++ b", "a -> a -> a ? Seq a");
    assert_type("f a b = a < b", "a -> a -> Bool");
    assert_type("f g h = g >> h", "(a -> b) -> (b -> c) -> a -> c");
    assert_type("f r = r.x + r.y", "{x: a, y: a | b} -> a ? Num a");
    assert_type("f r = {...r, n = 0}", "{n: Int | a} -> {n: Int | a}");
    assert_type("f p = not (fst p)", "{fst: Bool | a} -> Bool");
    assert_type("f (a, b) = (b, [a])", "(a, b) -> (b, List a)");
    assert_type("f = {x = 1, y = [2.0]}", "{x: Int, y: List Float}");
    assert_type(
        "f s =\n  n <- parse_int s\n  Ok (Just n)",
        "String -> Result (Maybe Int) String",
    );
    assert_type("async fn f n = n + 1", "Int -> Task Int");
    assert_type("f : Fd -o ()\nf fd = fd_close fd", "Fd -o ()");
    assert_type(
        "trait T a\n  t : a -> Int\nf x y = t x + length y",
        "a -> b -> Int ? T a, Seq b",
    );
}

#[test]
fn what_is_left_open_has_a_default() {
    assert_type("f = sum []", "Int");
    assert_type("f = []", "List a");
    assert_type("f = id id\nmain = f 1.5", "Float -> Float");
}

#[test]
fn only_real_recursion_ties_definitions_together() {
    assert_type("f x = x\ng = (f 1, f true)", "a -> a");
    assert_type("f g = g\ng n = (f 1, f true)", "a -> a");
    assert_type(
        "g : Int -> Int\ng n = f 1 + length (f \"\")\nf x = g 0; x",
        "a -> a",
    );
    assert_type("f : a -> Int\nf x = f [x]", "a -> Int");
}

#[test]
fn a_local_signature_may_reuse_an_outer_variable() {
    assert_type(
        "f : a -> [a]\nf x = go 1\n  go : Int -> [a]\n  go n = [x]",
        "a -> List a",
    );
    assert_type(
        "f : a -> (a, Int)\nf x = (same x, same 1)\n  same : a -> a\n  same y = y",
        "a -> (a, Int)",
    );
}

#[test]
fn unsound_programs_are_refused() {
    for (source, code) in [
        ("f x = g 1\n  g : a -> a\n  g y = x", Code::TypeMismatch),
        (
            "c = chan\nmain = send c 1; not (recv c)",
            Code::TypeMismatch,
        ),
        ("c = chan\nf : a -> ()\nf x = send c x", Code::TypeMismatch),
        ("f x = (x + x) ++ x", Code::TypeMismatch),
        ("f p = fst p == p", Code::InfiniteType),
        ("f r = r.x == r", Code::InfiniteType),
        ("f : {x : Int | r} -> r\nf v = error \"\"", Code::TypeError),
        ("f : {x : Int | r} -> Int\nf v = v.y", Code::TypeMismatch),
        ("f : a -> a\nf x = x + x", Code::TypeMismatch),
        ("f : a -> Bool\nf x = x == x\nmain = f not", Code::TypeError),
        (
            "Op = Op (Int -> Int)\nmain = sort [(Op abs)]",
            Code::TypeError,
        ),
        ("V = V Int\nimpl Num V\n  abs v = v", Code::TypeError),
        (
            "trait B a\n  b : a\nimpl B Bool\n  b = true\nimpl B Char\n  b = 'c'\nmain = show b",
            Code::TypeError,
        ),
        (
            "f : Fd -o ()\nf fd =\n  other = fd\n  fd_close other\n  fd_close other",
            Code::LinearDuplicate,
        ),
        (
            "f : Int -o [Int]\nf n = [n | _ <- [1 2]]",
            Code::LinearDuplicate,
        ),
    ] {
        assert_eq!(codes(source), [code], "{source}");
    }
}

#[test]
fn types_that_explode_are_too_complex() {
    let lines = |line: &dyn Fn(usize, usize) -> String| {
        (1..=30).map(|n| line(n, n - 1)).collect::<String>()
    };
    for source in [
        format!(
            "f0 x = (x, x)\n{}",
            lines(&|n, m| format!("f{n} x = f{m} (f{m} x)\n"))
        ),
        format!(
            "f0 x = [x]\n{}",
            lines(&|n, m| format!("f{n} x = f{m} (f{m} x)\n"))
        ),
        format!(
            "p0 = 1\n{}",
            lines(&|n, m| format!("p{n} = (p{m}, p{m})\n"))
        ),
        format!(
            "f p0 =\n{}  p30 == p30",
            lines(&|n, m| format!("  p{n} = (p{m}, p{m})\n"))
        ),
        format!(
            "type T0 = Int\n{}",
            lines(&|n, m| format!("type T{n} = (T{m}, T{m})\n"))
        ),
        "trait T a\n  t : a -> Int\nimpl T a ? T a\n  t x = 0\nmain = t 1".to_owned(),
    ] {
        assert_eq!(codes(&source), [Code::TooComplex], "{source}");
    }
}

#[test]
fn long_programs_are_ordinary() {
    let many = |line: &dyn Fn(usize) -> String| (0..20_000).map(line).collect::<String>();
    for source in [
        format!(
            "{}f20000 x = x",
            many(&|n| format!("f{n} x = f{} x + 1\n", n + 1))
        ),
        format!("{}f _ = 0", many(&|n| format!("f {n} = {n}\n"))),
        format!(
            "main =\n  x = 0\n{}  x",
            many(&|_| "  x = x + 1\n".to_owned())
        ),
        format!(
            "T = Z{}\nf Z = 0\n{}",
            many(&|n| format!(" | C{n}")),
            many(&|n| format!("f C{n} = 1\n"))
        ),
    ] {
        assert_eq!(codes(&source), []);
    }
}

#[test]
fn a_flood_of_errors_gives_the_first_twenty() {
    let source: String = (0..5_000)
        .map(|n| format!("v{n} = missing{n} + true\n"))
        .collect();
    let lines = with_checked(&source, |checked| {
        checked
            .reports()
            .iter()
            .map(|report| report.span.unwrap().line)
            .collect::<Vec<_>>()
    });
    assert_eq!((lines.len(), lines[0]), (sno_syntax::MAX_ERRORS, 1));
}

fn numbered(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

/// Each has one large declaration and many short uses, and would take gigabytes without a budget.
#[test]
fn many_uses_of_a_large_declaration_are_too_complex() {
    let long = "N".repeat(100_000);
    for source in [
        format!(
            "T = C{}\nf = [{}]",
            " Int".repeat(50_000),
            "C ".repeat(50_000)
        ),
        format!(
            "T {}= C\nf = [{}]",
            numbered(2_000, |n| format!("a{n} ")),
            "C ".repeat(50_000)
        ),
        format!(
            "f r = [{}{}]",
            numbered(1_000, |n| format!("r.a{n} ")),
            "r.a999 ".repeat(20_000)
        ),
        format!(
            "mod {long}\n{}",
            numbered(5_000, |n| format!("  v{n} = 1\n"))
        ),
        format!(
            "mod M\n{}{}",
            numbered(5_000, |n| format!("  v{n} = 1\n")),
            "use M (*)\n".repeat(20_000)
        ),
        format!(
            "f : {}Int\n{}f {}= 1",
            "Int -> ".repeat(2_000),
            "  requires true\n".repeat(20_000),
            "_ ".repeat(2_000)
        ),
    ] {
        assert_eq!(codes(&source), [Code::TooComplex], "{}", &source[..40]);
    }
}

#[test]
fn many_doctests_that_fail_on_a_large_record_are_too_complex() {
    let fields = numbered(20_000, |n| format!("a{n}=1,"));
    let source = format!(
        "r = {{{fields}}}\n{}a = 1",
        "--- example: r\n".repeat(2_000)
    );
    let options = Options {
        tests: true,
        ..Options::default()
    };
    let checked = sno_types::check(Source::text(source), options, &mut NoImports);
    assert_eq!(checked.diagnostics[0].code, Code::TooComplex);
}

#[test]
fn many_names_may_share_a_type_with_many_variables() {
    let source = format!(
        "f {}= 1\n{}",
        "_ ".repeat(300),
        numbered(500, |n| format!("f{n} = f\n"))
    );
    let ty = with_checked(&source, |checked| {
        checked.type_of("f499").map(str::to_owned)
    });
    assert!(ty.unwrap().ends_with("m11 -> n11 -> Int"));
}

#[test]
fn guesses_never_cut_a_character_or_copy_without_bound() {
    for source in [
        "f é =\n  (a, b) = (1, 2)\n  é\nmain = not (f 1) ++ \"é\"".to_owned(),
        "main = length (1 + 2） 3".to_owned(),
        "f é = not (\n  scope {\n  (a, b) = (1, 2)\n  é + 1 })".to_owned(),
        "\u{FEFF}\u{FEFF}éé = 1\nmain = if éé then \"é\" + éé else ééé".to_owned(),
        format!("main = [1 {}2]", "abs ".repeat(30_000)),
        format!("n = 1\nmain = 1.5 * (n{})", " / n".repeat(20_000)),
    ] {
        assert!(!codes(&source).is_empty(), "{source:.40}");
    }
}

#[test]
fn what_is_ignored_gets_a_warning_and_still_checks() {
    for (source, hint) in [
        ("T = A derive (Show, Foo)", Some("Remove `Foo`")),
        ("T = A derive Shwo", Some("Write `Show` in place of `Shwo`")),
        ("T = A derive (Show, Eq, Ord)", None),
        (
            "--@ run-pas\nmain = 1",
            Some("Write `run-pass` in place of `run-pas`"),
        ),
        (
            "-- é\r\n  //@ expect_stdout: 1\r\nmain = 1",
            Some("Write `expect-stdout` in place of `expect_stdout`"),
        ),
        (
            "--@ expect-output: 1\nmain = 1",
            Some("write one of: ignore, "),
        ),
        (
            "--@ run-pass\n--@ description: another tool's\n--@\nmain = 1",
            None,
        ),
    ] {
        let (is_valid, found) = with_checked(source, |checked| {
            (checked.is_valid(), checked.diagnostics.clone())
        });
        assert!(
            is_valid && found.len() == usize::from(hint.is_some()),
            "{source}\n{found:?}"
        );
        assert!(
            found
                .iter()
                .zip(hint)
                .all(|(found, hint)| found.hint.contains(hint)),
            "{found:?}"
        );
    }
    let hints = with_checked("T = A derive Foo\nmain = lenght []", |checked| {
        checked
            .warnings()
            .map(|found| found.hint.clone())
            .collect::<String>()
    });
    assert!(hints.contains("Remove `Foo`"), "{hints}");
}

#[test]
fn errors_do_not_repeat_a_huge_name() {
    let long = "N".repeat(50_000);
    let source = format!(
        "{long} = C\n{}",
        numbered(30, |n| format!("v{n} = not C\n"))
    );
    let longest = with_checked(&source, |checked| {
        checked
            .errors()
            .map(|error| error.message.len() + error.hint.len())
            .max()
    });
    assert!(longest.is_some_and(|bytes| bytes < 10_000), "{longest:?}");
}
