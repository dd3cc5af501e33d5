//! What `search_code` finds, and in what order.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use sno_tests::Fixture;
use sno_tests::commands::sno;

use crate::{assert_holds, found, places};

#[test]
fn the_definition_comes_first_and_there_are_five_by_default() {
    let fixture = Fixture::new();
    for number in 0..60 {
        fixture.write(
            format!("a{number}.rs"),
            "fn user() {\n    settle_bill();\n}\n",
        );
    }
    fixture.write("z.rs", "// Before.\nfn settle_bill() {\n    after();\n}\n");
    let result = fixture
        .mcp()
        .call("search_code", json!({"query": "settle_bill"}))
        .ok();
    assert_eq!(places(&result).len(), 5);
    assert_holds(
        &result.text,
        &["Found in 61 files:\nz.rs:2\n1|// Before.\n2:fn settle_bill() {\n3|after();\n"],
    );
}

#[test]
fn the_scope_chooses_code_or_docs() {
    let fixture = Fixture::new();
    fixture.write("guide.md", "The walrus.\n");
    fixture.write("a.sno", "walrus = 1\n");
    let mut client = fixture.mcp();
    let mut within =
        |scope: &str| client.call("search_code", json!({"query": "walrus", "scope": scope}));
    assert_eq!(places(&within("code")), ["a.sno:1"]);
    assert_eq!(places(&within("docs")), ["guide.md:1"]);
    assert_eq!(places(&within("all")), ["a.sno:1", "guide.md:1"]);
    assert_eq!(within("tests").error()["code"], "bad_argument");
}

#[test]
fn a_query_is_plain_text_in_any_case() {
    let fixture = Fixture::new();
    fixture.write(
        "a.md",
        "Rotate the key.\n\n\nİ ẞ ÜBERGRÖSSE\n\n\nthe key must rotate\n\n\nx[0].*(\n",
    );
    fixture.write(
        "pool.rs",
        "struct Pool;\n\nimpl Pool {\n\n    fn take() {}\n}\n",
    );
    fixture.write("other.rs", "fn take() {}\n");
    fixture.write(
        "min.js",
        format!("{}needle{}", "a;".repeat(5000), "b;".repeat(5000)),
    );
    let mut client = fixture.mcp();
    for (query, best) in [
        ("key must rotate", "a.md:7"),
        ("übergrösse", "a.md:4"),
        ("[0].*(", "a.md:10"),
        ("Pool::take", "pool.rs:5"),
    ] {
        assert_eq!(found(&mut client, query)[0], best, "{query}");
    }
    let mut search = |query: &str| client.call("search_code", json!({"query": query}));
    assert_holds(&search("needle").text, &["a;needleb;"]);
    assert_holds(
        &search("rotate unicorn").text,
        &["No file holds every word", "a.md:1"],
    );
    assert_holds(&search("unicorn").ok().text, &["No match"]);
    assert_holds(&search("::").ok().text, &["No match"]);
    for query in [" ", &"x".repeat(2000)] {
        assert_eq!(search(query).error()["code"], "bad_argument");
    }
}

#[test]
fn a_larger_k_gives_every_line_that_mentions_a_name() {
    let fixture = Fixture::new();
    fixture.write(
        "a.py",
        "x = resettle()\n".to_owned() + &"settle(1)\n".repeat(50),
    );
    fixture.write("b.sno", "settle x = x\nmain = settle (settle 1)\n");
    let mut client = fixture.mcp();
    let mut search = |k: usize, offset: usize| {
        let arguments = json!({"query": "settle", "k": k, "offset": offset});
        client.call("search_code", arguments)
    };
    let all = search(53, 0).ok();
    let mut expected: Vec<String> = (1..=51).map(|line| format!("a.py:{line}")).collect();
    expected.extend(["b.sno:1", "b.sno:2"].map(String::from));
    assert_eq!(
        BTreeSet::from_iter(places(&all)),
        BTreeSet::from_iter(expected)
    );
    assert!(!all.text.contains("Showing") && all.structured["cut"] == false);
    // Part of a longer name comes last.
    assert_eq!(places(&all)[52], "a.py:1");

    let few = search(5, 0);
    assert_eq!(few.structured["total"], 53);
    assert_holds(
        &few.text,
        &["Showing 5 of 53 matching lines. For more, give `k` 53."],
    );
    let pages = [0, 20, 40, 60].map(|offset| places(&search(20, offset)));
    assert_eq!(pages.concat(), places(&all));
    assert_holds(&search(5, 53).text, &["past the last of 53"]);
    assert_eq!(search(0, 0).error()["code"], "bad_argument");
    assert_eq!(search(5, usize::MAX).error()["code"], "bad_argument");

    assert_eq!(
        sno(&fixture, &["search", "-k", "53", "settle"]).ok(),
        all.text
    );
    let printed = sno(&fixture, &["search", "--json", "settle"]).ok();
    assert_eq!(
        serde_json::from_str::<Value>(&printed).unwrap(),
        few.structured
    );
    sno(&fixture, &["search", " "]).fails(2, &["must hold"]);
}

#[test]
fn the_longest_reply_is_bounded_and_says_where_to_go_on() {
    let fixture = Fixture::new();
    fixture.write(
        "a.c",
        format!("settle({});\n", "1, ".repeat(40)).repeat(2000),
    );
    let arguments = json!({"query": "settle", "k": 1_000_000});
    let result = fixture.mcp().call("search_code", arguments).ok();
    let tokens = tiktoken_rs::cl100k_base_singleton().count_ordinary(&result.text);
    assert!((11_000..=12_000).contains(&tokens), "{tokens}");
    let shown = places(&result).len();
    let advice = format!("of 2000 matching lines. For the next, give `offset` {shown}.");
    assert_holds(&result.text, &[&advice]);
}
