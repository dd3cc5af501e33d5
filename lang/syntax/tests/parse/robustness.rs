//! Long, deep and damaged programs.

use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use sno_syntax::{Code, FileId, MAX_SOURCE_BYTES, parse, parse_snippet};

use crate::{file, on_compiler_stack, reports};

fn codes(text: &str) -> Vec<Code> {
    parse(FileId(0), text)
        .diagnostics
        .iter()
        .map(|error| error.code)
        .collect()
}

#[test]
fn long_flat_programs_are_ordinary() {
    on_compiler_stack(|| {
        for text in [
            format!("a = [{}]", "1 ".repeat(100_000)),
            format!("a = {}0", "? b -> 1 : ".repeat(20_000)),
            format!("a =\n  {}0", "? b -> 1\n  : ".repeat(20_000)),
            format!("a = {}[]", "b ++ ".repeat(20_000)),
            format!("a = {}1", "b + ".repeat(20_000)),
            format!("a =\n{}  b", "  b = 1\n".repeat(50_000)),
        ] {
            assert_eq!(codes(&text), [], "{}", &text[..40]);
        }
    });
}

#[test]
fn anything_too_deep_is_one_error() {
    on_compiler_stack(|| {
        let deep = |open: &str, middle: &str, close: &str| {
            format!("{}{middle}{}", open.repeat(50_000), close.repeat(50_000))
        };
        let left_chain = format!(
            "{}1{}",
            "(".repeat(100),
            format!("{})", " + 1".repeat(1_000)).repeat(100)
        );
        for text in [
            format!("a = {}", deep("(", "1", ")")),
            format!("a = {}", deep("[", "1", "]")),
            format!("a = {}", deep("(", "", "")),
            format!("a = {}", deep("\"${", "1", "}\"")),
            format!("a = {}", deep("", "1", " + 1")),
            format!("a = {}", deep("", "f", " 1")),
            format!("a = {}", deep("", "r", ".x")),
            format!("a = {}", deep("- ", "x", "")),
            format!("a = {}", deep("\\x -> ", "1", "")),
            format!("a =\n{}", deep("  x <- r\n", "  x", "")),
            format!("a : {}", deep("Int -> ", "Int", "")),
            format!("a ({}) = 1", deep("x:", "xs", "")),
            format!("a = {left_chain}"),
            " ".repeat(MAX_SOURCE_BYTES + 1),
        ] {
            assert_eq!(codes(&text), [Code::TooComplex], "{}", &text[..40]);
        }
    });
}

/// Each of these would take minutes if one part of it were read again for every other.
#[test]
fn repetitive_programs_are_read_once() {
    on_compiler_stack(|| {
        let many = |text: &str| text.repeat(40_000);
        for (text, is_valid) in [
            (format!("{}a = 1", many("--- example: a // b\n")), true),
            (
                many("--- one more line about this function\nf 1 = 1\n"),
                true,
            ),
            (format!("f : T {}= 1", many("requires ")), false),
            (format!("a = {}", many("(* ")), false),
            (
                format!("trait {} a\n{}", many("Long"), many("  A = B\n")),
                false,
            ),
        ] {
            assert_eq!(codes(&text).is_empty(), is_valid, "{}", &text[..40]);
        }
    });
}

#[test]
fn fixes_are_never_far_larger_than_the_text() {
    on_compiler_stack(|| {
        for text in [
            format!(
                "a =\n{}b = 1\n{}",
                " ".repeat(50_000),
                " b = 1\n".repeat(500)
            ),
            format!("{}```\na = 1\n```", "A\n".repeat(50_000)),
        ] {
            let errors = parse(FileId(0), &text).diagnostics;
            let fixes = errors.iter().flat_map(|error| &error.fixes);
            let bytes: usize = fixes.map(|fix| fix.replacement.len()).sum();
            assert!(!errors.is_empty() && bytes < text.len(), "{bytes}");
        }
    });
}

fn library_files() -> Vec<(PathBuf, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../std/sno");
    let paths = folder
        .read_dir()
        .expect("the library is there")
        .map(|entry| entry.expect("an entry").path())
        .filter(|path| path.is_file());
    let mut files: Vec<_> = paths
        .map(|path| (path.clone(), std::fs::read_to_string(path).expect("text")))
        .collect();
    files.sort();
    files
}

#[test]
fn the_library_parses() {
    for (path, text) in library_files() {
        let source = file(&text);
        let shown: Vec<_> = reports(&source)
            .iter()
            .map(|it| it.render(&path.to_string_lossy(), Some(&source), false))
            .collect();
        assert!(shown.is_empty(), "{}", shown.join("\n"));
    }
}

const SPLINTERS: &[&str] = &[
    "", "\n", "\n  ", "\n    ", "\t", "\r", " ", "(", ")", "[", "]", "{", "}", "\"", "'", "${",
    "\\", "?", ":", "->", "<-", "=", "|", ",", ".", "..", ";", "-", "--", "{-", "\n--- > ",
    "\n```\n", "#", "//", "(*", "é", "“", "\u{A0}", "\u{200B}", "0x", "1.", "`", "$", "::", "=>",
    "@", " case ", " of ", " if ", " then ", " else ", " let ", " in ", " where ", "\ndef ",
    " return ", " match ", " with ", " do ", " fun ", " lambda ", " for ", " and ", "\ntype ",
    "\nmod ", "\ndata ", " when ", " scope ",
];

#[test]
fn damaged_programs_never_panic() {
    on_compiler_stack(|| {
        let library: String = library_files().into_iter().map(|(_, text)| text).collect();
        let edits = prop::collection::vec(
            (0..400_usize, 0..6_usize, prop::sample::select(SPLINTERS)),
            1..12,
        );
        let config = Config {
            rng_seed: RngSeed::Fixed(7),
            failure_persistence: None,
            ..Config::with_cases(3_000)
        };
        let outcome = TestRunner::new(config).run(
            &(0..library.len(), 0..400_usize, edits),
            |(start, length, edits)| {
                let window =
                    library.floor_char_boundary(start)..library.floor_char_boundary(start + length);
                let mut text = library[window].to_owned();
                for (at, removed, splinter) in edits {
                    let at = at % (text.len() + 1);
                    text.replace_range(
                        text.floor_char_boundary(at)..text.floor_char_boundary(at + removed),
                        splinter,
                    );
                }
                let source = file(&text);
                for error in [parse(FileId(0), &text), parse_snippet(FileId(0), &text)]
                    .iter()
                    .flat_map(|it| &it.diagnostics)
                {
                    let spans = error
                        .span
                        .into_iter()
                        .chain(error.fixes.iter().map(|fix| fix.span));
                    prop_assert!(
                        spans
                            .into_iter()
                            .all(|span| text.get(span.range()).is_some()),
                        "{text}"
                    );
                    prop_assert!(
                        error.code != Code::TooComplex && !error.hint.is_empty(),
                        "{text}"
                    );
                    sno_syntax::Report::new(error, &source).render("a.sno", Some(&source), true);
                }
                Ok(())
            },
        );
        outcome.expect("no case fails");
    });
}
