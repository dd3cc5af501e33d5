//! What errors say, and that each mistake gives exactly one.

use crate::{file, reports, shape};

/// Each text beside its rendered errors.
fn rendered(texts: &[&str]) -> String {
    let render = |text: &&str| {
        let source = file(text);
        let reports = reports(&source);
        assert_eq!(reports.len(), 1, "{text}\n{reports:#?}");
        reports[0].render("main.sno", Some(&source), false)
    };
    texts.iter().map(render).collect::<Vec<_>>().join("\n\n")
}

#[test]
fn text() {
    insta::assert_snapshot!(rendered(&[
        "a = 12abc",
        "a = 9223372036854775808",
        "a = 1.2.3",
        "a = f (\"open)\nb = 1",
        "a = \"${x + 1\"",
        "a = \"${}\"",
        "a = \"\\q\"",
        "a = 'x",
        "a = 1 {- open",
        "a = “hi”",
        "a =\u{A0}1",
        "a = 1 § 2",
    ]));
}

#[test]
fn grammar() {
    insta::assert_snapshot!(rendered(&[
        "a = 1 +\nb = 2",
        "a =\nb = 2",
        "a = (1 + 2\nb = 2",
        "a = 1 + 2)",
        "a = [1 2)",
        "a = ? b -> 1\nc = 2",
        "a = ? b 1 : 2",
        "a = b = 2",
        "a = [1..]",
        "a = [f x + 1 g y]",
        "f (n + 1) = n",
        "f : Int ->\nf = 1",
        "a : Int\na : Int\na = 1",
        "T = A | 1",
        "1 + 2\nmain = 1",
    ]));
}

#[test]
fn layout() {
    insta::assert_snapshot!(rendered(&[
        "a =\n    b = 1\n  b + 1",
        "a =\nb + 1",
        "a =\n  b = 1",
        "a =\n  ? b ->\n    ? c -> 1\n  : 2",
        "a =\n  ? b -> x : rest\n  : []",
        "a = case b of\n    A -> 1\n  B -> 2",
    ]));
}

#[test]
fn what_fails_to_parse_still_declares_its_names() {
    let source = file("T a = A a | B +\nf (x + 1) = 1\ng =\n  (p, q) = )\n  h x = *\n  h p\nk = 1");
    let parsed = sno_syntax::parse_file(&source);
    assert_eq!(parsed.diagnostics.len(), 4);
    assert_eq!(
        shape::decls(&parsed.module.decls),
        "data T a <A> <B> | f broken | g = {error p q = error; h broken; (h p)} | k = 1"
    );
}

#[test]
fn a_string_over_two_lines_is_one_error() {
    assert_eq!(reports(&file("a = \"one\n  two\"\n")).len(), 1);
}

#[test]
fn at_most_twenty_errors_are_reported() {
    assert_eq!(reports(&file(&"a = )\n".repeat(50))).len(), 20);
}
