//! No text makes a reader crash, or go on past its budget.

use std::time::Duration;

use sno_budget::Budget;
use sno_translate::ast::Language::{JavaScript, Python};
use sno_translate::read::read;

use crate::tree;

const MANY: usize = 1000;

/// Far less than the daemon's threads have, and too little for a reader that did not stop.
fn on_a_small_stack(test: fn()) {
    let thread = std::thread::Builder::new().stack_size(4 << 20);
    thread.spawn(test).unwrap().join().unwrap();
}

fn nested(open: &str, core: &str, close: &str) -> String {
    format!("{}{core}{}", open.repeat(MANY), close.repeat(MANY))
}

#[test]
fn what_is_too_deep_is_refused() {
    on_a_small_stack(|| {
        let both = [
            nested("(", "a", ")"),
            nested("[", "a", "]"),
            nested("f(", "a", ")"),
            nested("", "a", " + a"),
            nested("", "a", " & a ^ a"),
            nested("", "a", ".b()"),
            nested("a = ", "a", ""),
        ];
        let python = [
            nested("", "if a: b", "\nelif a: b"),
            nested("", "match a:", "\n case 1: b"),
            nested("lambda: ", "a", ""),
            format!("[a{}]", " for a in b".repeat(MANY)),
        ];
        let javascript = [
            nested("{", "", "}"),
            nested("if (a) b; else ", "b", ""),
            nested("a => ", "a", ""),
            nested("const f = function () {", "", "}"),
            nested("switch (a) { case 1: ", "b", "}"),
            nested("`${", "a", "}`"),
        ];
        for (language, own) in [(Python, &python[..]), (JavaScript, &javascript[..])] {
            for text in both.iter().chain(own) {
                assert!(
                    tree(language, text).contains("this deeply"),
                    "{language:?}: {text:.40}"
                );
            }
        }
    });
}

#[test]
fn python_has_a_limit_to_indents_and_to_nested_strings() {
    on_a_small_stack(|| {
        let indented = |levels: usize| {
            let headers: String = (0..levels)
                .map(|level| " ".repeat(level) + "if a:\n")
                .collect();
            headers + &" ".repeat(levels) + "b"
        };
        assert!(tree(Python, &indented(99)).contains("(do b)"));
        assert_eq!(tree(Python, &indented(100)), "invalid");
        assert_eq!(tree(Python, &indented(MANY)), "invalid");
        assert_eq!(tree(Python, &nested("f'{", "a", "}'")), "invalid");
    });
}

#[test]
fn a_text_may_stop_anywhere() {
    let python = "def é(a, *b): # é\r\n\t'''é'''\n\treturn f'é{a!r:{b}}\\x41\\é', \\\n [*(b)], \\é";
    let javascript =
        "/** é\r\n*/ const é = `é${a?.[0]}\\u{e9}\\é`; switch (é) { case /é/g: // é\n }";
    for (language, text) in [(Python, python), (JavaScript, javascript)] {
        let trees: Vec<String> = text
            .char_indices()
            .map(|(end, _)| tree(language, &text[..end]))
            .collect();
        assert_eq!(trees[0], "[]");
        assert!(trees.iter().any(|tree| tree == "invalid"));
    }
}

#[test]
fn parsing_stops_with_its_budget() {
    // Only the parser sees this text, so only it can be what stops.
    let text = "a;".repeat(500_000) + ")";
    let budget = Budget::default().lasting(Duration::from_millis(5));
    assert!(budget.run(|| read(JavaScript, &text)).is_err());
}
