//! What `search_code` finds, and in what order.

use serde_json::json;
use sno_tests::Fixture;

use crate::{assert_holds, found, places};

#[test]
fn the_definition_comes_first_and_there_are_five_at_most() {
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
