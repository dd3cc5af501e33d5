use std::path::Path;

use crate::declarations::Declaration;
use crate::source::{IndexedFile, Language};

fn read(name: &str, text: &str) -> IndexedFile {
    let path = Path::new(name);
    IndexedFile::decode(path, Language::of(path), text.as_bytes()).unwrap()
}

/// A line that declares something ends in `  «NAMES»`, each after its owner.
#[track_caller]
fn check(name: &str, marked: &str) {
    let (mut text, mut expected) = (String::new(), Vec::new());
    for (number, line) in (1..).zip(marked.lines()) {
        let (code, names) = line.split_once("  «").unwrap_or((line, ""));
        text.extend([code, "\n"]);
        let names = names.trim_end_matches('»').split_whitespace();
        expected.extend(names.map(|name| format!("{number} {name}")));
    }
    let shown = |Declaration {
                     name, owners, line, ..
                 }| match owners.first() {
        Some(owner) => format!("{line} {owner}.{name}"),
        None => format!("{line} {name}"),
    };
    for text in [text.replace('\n', "\r\n"), text] {
        let file = read(name, &text);
        let mut found: Vec<String> = file
            .declarations()
            .map(|it| shown(it.declaration))
            .collect();
        found.sort();
        expected.sort();
        assert_eq!(found, expected, "{name}");
        // A file that is being typed is read too.
        for (end, _) in text.char_indices().step_by(7) {
            read(name, &text[..end]).outline();
        }
    }
}

#[test]
fn every_language_declares_what_its_sample_marks() {
    let samples = include_str!("samples.txt").split("=== ").skip(1);
    let samples: Vec<_> = samples.filter_map(|it| it.split_once('\n')).collect();
    assert!(samples.len() > 20);
    for (name, marked) in samples {
        check(name, marked);
    }
}

fn signatures(name: &str, text: &str) -> Vec<String> {
    let file = read(name, text);
    let items = file.outline().items.iter();
    items
        .map(|it| format!("{}-{} {}", it.line, it.end_line, it.signature))
        .collect()
}

#[test]
fn a_signature_is_one_line_without_decorators_comments_or_body() {
    assert_eq!(
        signatures(
            "a.py",
            "@cached\nasync def get(\n    url,  # Where.\n) -> Page:\n    # Why.\n    pass\n"
        ),
        ["2-6 async def get(url) -> Page"]
    );
    assert_eq!(
        signatures(
            "a.ts",
            "export const add = (a: number): number => {\n  return a\n}\n"
        ),
        ["1-3 export const add = (a: number): number =>"]
    );
    assert_eq!(
        signatures(
            "a.c",
            "static int\nadd(int a)\n{\n}\ntypedef struct {\n} pair;\n"
        ),
        ["2-4 static int add(int a)", "6-6 typedef struct {…} pair"]
    );
    assert_eq!(
        signatures("a.kt", "fun add(\n    a: Int,\n): Int {\n    return a\n}\n"),
        ["1-5 fun add(a: Int): Int"]
    );
}

#[test]
fn a_syntax_error_is_named_and_hides_no_later_declaration() {
    let file = read(
        "a.py",
        "def first(:\n    x = [1,\n\nclass Later:\n    def last(self): pass\n",
    );
    let names: Vec<String> = file.declarations().map(|it| it.declaration.name).collect();
    for name in ["first", "Later", "last"] {
        assert!(names.iter().any(|it| it == name), "{names:?}");
    }
    assert!(
        file.outline()
            .problem
            .as_ref()
            .unwrap()
            .starts_with("line 1,")
    );
}

#[test]
fn text_beyond_the_parsers_bounds_is_still_read() {
    let stairs: String = (0..600)
        .map(|depth| format!("{}if x:\n", " ".repeat(depth)))
        .collect();
    let texts = [
        (
            "a.py",
            format!("def first(): pass\n{stairs}{}'a'\n", " ".repeat(600)),
        ),
        (
            "a.py",
            format!("def first(): pass\n{}", "# A remark.\n".repeat(50_000)),
        ),
        (
            "a.js",
            format!("function first() {{}}\n{}", "[\n".repeat(20_000)),
        ),
        (
            "a.cpp",
            format!("int first() {{}}\n{}", "namespace a {\n".repeat(1500)),
        ),
    ];
    for (name, text) in texts {
        let first = read(name, &text).declarations().next();
        assert_eq!(first.unwrap().declaration.name, "first");
    }
    assert_eq!(
        read("a.js", &"function a(){};".repeat(2000))
            .declarations()
            .count(),
        0
    );
}
