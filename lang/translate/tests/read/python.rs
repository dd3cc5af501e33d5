//! What the comparison with CPython does not see: comments, `match` and the words of refusals.

use sno_translate::ast::Language::Python;

use crate::{assert_trees, statement_texts};

#[test]
fn comments_land_in_the_block_that_they_stand_in() {
    assert_trees(
        Python,
        &[
            (
                "# a\n#   b\nx # c\n#d",
                r#"[(# "a") (# "  b") (# "c") (do x) (# "d")]"#,
            ),
            (
                "x = [ # a\n  1, # b\n]",
                r#"[(# "a") (# "b") (= x (list 1))]"#,
            ),
            (
                "def f(): # a\n  if x:\n    y\n    # b\n  # c\n# d\nz",
                r#"[(def f [(# "a") (if x [(do y) (# "b")] []) (# "c")]) (# "d") (do z)]"#,
            ),
            (
                "if x:\n  pass # a\n# b\nelif y: z # c\n# d\nelse: # e\n  w",
                r#"[(if x [(# "a")] [(if y [(# "b") (# "c") (do z)] [(# "d") (# "e") (do w)])])]"#,
            ),
            (
                "while x:\n  y\n# a\n  z",
                r#"[(while x [(do y) (# "a") (do z)] [] [])]"#,
            ),
            (
                "class A:\n  x # a",
                r#"[(# "a") <class: A class variable, or another statement beside the methods,>]"#,
            ),
            (
                "def f():\r\n  '''\r\n  a\r\n\r\n    b\\n\r\n  '''\r\n",
                r#"[(def f [(# "a") (# "") (# "  b\n")])]"#,
            ),
            ("''' a\n    b '''\n''", r#"[(# "a") (# "b") (# "")]"#),
        ],
    );
}

#[test]
fn the_lines_of_a_docstring_cover_it() {
    let texts = statement_texts(
        Python,
        "r'''\r\n a\r\n b\r\n'''\r\nif x:\r\n  y # c\r\n\r\n# d\r\n",
    );
    assert_eq!(texts, ["r'''\r\n a", " b\r\n'''", "if x:\r\n  y", "# d"]);
}

#[test]
fn a_match_is_a_chain_of_ifs() {
    assert_trees(
        Python,
        &[
            (
                "match x:\n case 1 | -2: a\n case None: b\n case 'c' as y: c\n case _: d",
                r#"[(if (Or (x Eq 1) (x Eq (Minus 2))) [(do a)] [(if (x Is None) [(do b)] [(if (x Eq "c") [(= y x) (do c)] [(do d)])])])]"#,
            ),
            (
                "match f():\n case n if n > 0: a\n case (n): b",
                "[(= $subject (call f)) (= n $subject) (if (n Gt 0) [(do a)] [(= n $subject) (do b)])]",
            ),
            (
                "match a, b:\n case 0, 0: c\n case (a, _): d",
                "[(= $subject a) (= $subject2 b) (if (And ($subject Eq 0) ($subject2 Eq 0)) [(do c)] [(= a $subject) (do d)])]",
            ),
            (
                "match x:\n case [a, *b]: c",
                "[(if <[a, *b]: This pattern of `match`> [(do c)] [])]",
            ),
            ("match x:\n case _: a\n case 1: b", "invalid"),
        ],
    );
}

#[test]
fn newer_f_strings_are_read() {
    assert_trees(
        Python,
        &[(
            r#"f"{d["k"]}{"\n".join(x)}""#,
            r#"[(do (template (!- (index d "k")) (!- (call (. "<a>" join) x))))]"#,
        )],
    );
}

#[test]
fn a_refusal_points_at_its_keyword() {
    assert_trees(
        Python,
        &[
            ("@d\nclass A: pass", "[<class: This decorator of a class>]"),
            (
                "try: a\nfinally: b",
                "[<try: A `try` statement with `finally` or several handlers>]",
            ),
            ("def f(a, *, b): pass", "[<*: A keyword-only parameter>]"),
            (
                "f(a, **b)",
                "[(do <**: `**` among parameters or arguments>)]",
            ),
            (
                "x = 'a\\udc00'",
                "[(= x <\\udc00: Half of a surrogate pair>)]",
            ),
            ("x = f'\\N{DASH}{a}'", "[(= x <\\N: The escape `\\N`>)]"),
            ("type A = int", "[<type: A `type` statement>]"),
        ],
    );
}
