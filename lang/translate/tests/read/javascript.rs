//! The trees of JavaScript programs.

use sno_translate::ast::Language::JavaScript;

use crate::{assert_trees, statement_texts};

#[test]
fn literals_have_their_values() {
    assert_trees(
        JavaScript,
        &[
            (
                "[2.0, 1e3, 0xF_F, 0b11, 0o7, 010, 08, 0, 5.]",
                "[(do (list 2 1000 255 3 7 8 8 0 5))]",
            ),
            (
                "[.5, 9007199254740992]",
                "[(do (list float:3fe0000000000000 float:4340000000000000))]",
            ),
            (
                "[null, undefined, void 0, NaN, /[/]\\d/g]",
                "[(do (list None Undefined Undefined NaN /[/]\\d/g))]",
            ),
            (
                r#"x = '\n\0\x41\u00e9\u{1f600}\ud83d\ude00\d\'\101 // /*'"#,
                r#"[(= x "<a><0>A<e9><1f600><1f600>d'A // /*")]"#,
            ),
            (
                "x = `a\r\n${b}\\${\\\n${`c`}`",
                r#"[(= x (template "a<a>" (!- b) "${" (!- "c")))]"#,
            ),
            (
                "x = {a, b: 1, 'c': 2, 3: 4, [d]: 5, ...e, f() {}, get: 6}",
                r#"[(= x (dict ("a" a) ("b" 1) ("c" 2) (3 4) (d 5) (- e) ("f" (def - [])) ("get" 6)))]"#,
            ),
        ],
    );
}

#[test]
fn operators_and_assignments() {
    assert_trees(
        JavaScript,
        &[
            (
                "a ^ b & c >>> 1 | d",
                "[(do (BitOr (BitXor a (BitAnd b (ShiftRightUnsigned c 1))) d))]",
            ),
            (
                "typeof a === b != c < d",
                "[(do (((TypeOf a) Eq b) LooseNe (c Lt d)))]",
            ),
            (
                "a ?? b ? c : d ?? e",
                "[(do (? (Coalesce a b) c (Coalesce d e)))]",
            ),
            ("a = b\nin_c = d", "[(= a b) (= in_c d)]"),
            (
                "f = () => {} // a\n[b] = c",
                r#"[(# "a") (= f (def - [])) (= (list b) c)]"#,
            ),
            ("a ** b ** -c", "[(do (Pow a (Pow b (Minus c))))]"),
            (
                "a = b = c++ + --d",
                "[(= a (:= b (Add (oldAdd:= c 1) (Sub:= d 1))))]",
            ),
            (
                "i++, j **= 2; delete a[k]",
                "[(Add= i 1) (Pow= j 2) (del (index a k))]",
            ),
            (
                "a ||= 1; b ??= 2",
                "[(if (Not a) [(= a 1)] []) (if (b LooseEq None) [(= b 2)] [])]",
            ),
            (
                "f(a[i] &&= 1)",
                "[(do (call f (And (index a i) (:= (index a i) 1))))]",
            ),
            (
                "a?.b.c(d)",
                "[(do (? (a LooseEq None) Undefined (call (. (. a b) c) d)))]",
            ),
            (
                "new a.B(...c).d; new E",
                "[(do (. (call (. a B) (* c)) d)) (do (call E))]",
            ),
            (
                "[a, b] = [b, a]\nc\n++d",
                "[(= (list a b) (list b a)) (do c) (Add= d 1)]",
            ),
        ],
    );
}

#[test]
fn declarations_and_functions() {
    assert_trees(
        JavaScript,
        &[
            (
                "let a, [, b, , ...c] = d; var e = 1",
                "[(let a -) (let (list _ b _ (* c)) d) (var e 1)]",
            ),
            (
                "const {a, b: [c], ...d} = e",
                r#"[(let (dict ("a" a) ("b" (list c)) (- d)) e)]"#,
            ),
            (
                "function f(a, b = 1, ...c) { return }",
                "[(def f (a - -) (b 1 -) ((* c) - -) [(return -)])]",
            ),
            (
                "f = a => ([b]) => (a, b)",
                "[(= f (def - (a - -) [(return (def - ((list b) - -) [(return (, a b))]))]))]",
            ),
            (
                "const f = function f() { f() }",
                "[(let f (def - [(do (call f))]))]",
            ),
            (
                "function f() { if (a) return // b\n[c] = d }",
                r#"[(def f [(if a [(# "b") (return -)] []) (= (list c) d)])]"#,
            ),
            (
                "throw new RangeError(m); throw Error(); throw 'a'",
                r#"[(raise m) (raise "Error") (raise "a")]"#,
            ),
        ],
    );
}

#[test]
fn modules_leave_only_their_imports() {
    assert_trees(
        JavaScript,
        &[
            (
                "\u{feff}'use strict';; export const a = 1; export {a}; export default a",
                "[(let a 1)]",
            ),
            (
                "module.exports = {a, b: () => c()}; exports.d = e()",
                "[(do (call e))]",
            ),
            (
                "const a = require('node:m'), {b, c: d} = require('m').n",
                "[(import a m) (import b m.n.b) (import d m.n.c)]",
            ),
            (
                "import a, {b as c} from 'm'; import * as d from 'n'",
                "[(import a m) (import c m.b) (import d n)]",
            ),
            ("if (require.main === module) { a }", "[[(do a)]]"),
        ],
    );
}

#[test]
fn loops() {
    assert_trees(
        JavaScript,
        &[
            (
                "for (let i = 0; i < n; i++, j--) a",
                "[[(let i 0) (while (i Lt n) [(do a)] [(Add= i 1) (Sub= j 1)] [])]]",
            ),
            (
                "for (;;) break; for (i = 0; a;);",
                "[[(while True [break] [] [])] [(= i 0) (while a [] [] [])]]",
            ),
            (
                "do { continue } while (a)",
                "[(while True [continue] [(if (Not a) [break] [])] [])]",
            ),
            ("for (const [a] of b) {}", "[(forlet (list a) b [] [])]"),
            (
                "for (k in b) {}",
                "[(for k (call (. Object keys) b) [] [])]",
            ),
        ],
    );
}

#[test]
fn a_switch_is_a_chain_of_ifs() {
    assert_trees(
        JavaScript,
        &[
            (
                "switch (x) { case 1: case 2: a; break; default: { b; break } case 3: c }",
                "[[(if (Or (x Eq 1) (x Eq 2)) [(do a)] [(if (x Eq 3) [(do c)] [[(do b)]])])]]",
            ),
            (
                "switch ($subject()) { case 1: a; case 2: default: break }",
                "[[(let $subject2 (call $subject)) (if ($subject2 Eq 1) [(do a)] [])]]",
            ),
            (
                "switch (true) { case a < b: while (c) break; if (d) break; break }",
                "[[(if (a Lt b) [(while c [break] [] []) (if d [] [])] [])]]",
            ),
            (
                "switch (x) { case 1: a; default: b }",
                "[[(if (x Eq 1) [(do a) [(do b)]] [(do b)])]]",
            ),
            (
                "switch (x) { case 1: if (a) break; b }",
                "[[(if (x Eq 1) [(if a [<break;: A `break` in the middle of a case>] []) (do b)] [])]]",
            ),
        ],
    );
}

#[test]
fn labels_and_defaults_are_spelled_out() {
    assert_trees(
        JavaScript,
        &[
            ("a: for (;;) break a", "[[(while True [break] [] [])]]"),
            (
                "a: while (b) while (c) break a",
                "[(while b [(let $done False) [(while c [[(= $done True) break]] [] []) (if $done [break] [])]] [] [])]",
            ),
            (
                "let [a = 1] = b",
                "[(let (list a) b) (if (a Eq Undefined) [(= a 1)] [])]",
            ),
            (
                "f()?.a",
                "[(do (? ((:= $found (call f)) LooseEq None) Undefined (. $found a)))]",
            ),
        ],
    );
}

#[test]
fn comments_land_in_the_block_that_they_stand_in() {
    assert_trees(
        JavaScript,
        &[
            (
                "#!a\nb // c\nd; /* e */ // f\n// g",
                r#"[(# "!a") (# "c") (do b) (# "e") (# "f") (do d) (# "g")]"#,
            ),
            (
                "/**\n * a\n *\n *   b\n */ /**/",
                r#"[(# "a") (# "") (# "  b") (# "")]"#,
            ),
            (
                "f(/* a */ () => { // b\n c\n // d\n}) // e",
                r#"[(# "a") (# "e") (do (call f (def - [(# "b") (do c) (# "d")])))]"#,
            ),
            (
                "if (a) b // c\n// d\nelse {}",
                r#"[(if a [(# "c") (do b)] [(# "d")])]"#,
            ),
            (
                "switch (x) { // a\n case 1: break // b\n // c\n default: // d\n }",
                r#"[[(if (x Eq 1) [(# "a") (# "b")] [(# "c") (# "d")])]]"#,
            ),
        ],
    );
}

#[test]
fn a_statement_ends_at_its_last_token() {
    let texts = statement_texts(
        JavaScript,
        "export function f() {} // a\r\ng = () => {} // b \r\n/*\n c\n d\n*/ h;",
    );
    let expected = [
        "// a",
        "export function f() {}",
        "// b",
        "g = () => {}",
        "/*\n c",
        " d\n*/",
        "h;",
    ];
    assert_eq!(texts, expected);
}

#[test]
fn a_refusal_points_at_its_keyword() {
    assert_trees(
        JavaScript,
        &[
            (
                "class A {} try {} catch {}",
                "[<class: A class of JavaScript> <try: A `try` statement of JavaScript>]",
            ),
            ("a: { break a }", "[<a: A label>]"),
            (
                "async function f() {} function* g() {}",
                "[<async: Asynchronous code> <*: A generator function>]",
            ),
            (
                "[this, 1n, a instanceof B]",
                "[(do (list <this: `this`> <1n: A BigInt literal> <instanceof: `instanceof`>))]",
            ),
            (
                "x = {get a() {}}",
                r#"[(= x (dict ("a" <get: A getter or a setter>)))]"#,
            ),
            (
                "a[i++] ||= 1",
                "[(do <||=: A logical assignment to a computed place>)]",
            ),
            (
                "x = function f() { f() }",
                "[(= x <f: A function expression that uses its own name>)]",
            ),
            (
                "let [[a] = b] = [,]",
                "[(let (list <=: A default inside a pattern>) <,: A hole in an array>)]",
            ),
            ("tag`a`", "[(do <tag: A tagged template>)]"),
        ],
    );
}

#[test]
fn what_node_rejects_is_invalid() {
    let texts = [
        "-a ** 2",
        "a ?? b || c",
        "a + b = c",
        "f(a,,b)",
        "1++",
        "const a",
        "break",
        "a?.b = 1",
        "x = 'a",
        "a b",
        "function f(a.b) {}",
        "while (a) { f = () => { continue } }",
        "def f(x): return x",
    ];
    assert_trees(JavaScript, &texts.map(|text| (text, "invalid")));
}
