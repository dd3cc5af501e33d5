//! The declarations of other languages, in both searches and in the descriptions.

use serde_json::{Value, json};
use sno_tests::{Client, Fixture};

use crate::{about, assert_holds, found, list};

const LAMPS: &str = r#"from typing import overload

# What a night needs.
@register
class Lantern:
    def __init__(self, fuel):
        self.fuel = fuel

    def light(self, level: int = 1) -> bool:
        return self.fuel > level

class Torch:
    def light(self):
        return True

@overload
def of(x: int) -> int: ...
def of(x):
    return x

def lantern():
    return Lantern(1)

_MAX_FUEL = 9
"#;

fn project() -> Fixture {
    let fixture = Fixture::new();
    fixture.write("src/shop/lamps.py", LAMPS);
    fixture.write("src/shop/lamps.pyi", "class Lantern: ...\n");
    fixture.write(
        "src/shop/__init__.py",
        "from .lamps import Lantern as Lantern\n",
    );
    fixture.write(
        "tests/test_lamps.py",
        "class Lantern: pass\ndef test_light(): pass\n",
    );
    fixture.write(
        "web/Basket.vue",
        "<script>\nexport const addItem = () => {}\n</script>\n",
    );
    fixture.write(
        "web/use.ts",
        "import Basket from './Basket.vue'\naddItem(Basket)\n",
    );
    fixture.write("till/till.h", "int ring_up(int price);\n");
    fixture.write("till/till.c", "int\nring_up(int price) { return price; }\n");
    fixture.write("rules.sno", "-- In cents.\nshipping = 3\n");
    for page in 0..6 {
        let text = "# Lantern\n\nThe Lantern: class Lantern, a light, of ring_up and addItem.\n";
        fixture.write(format!("Lantern{page}.md"), text);
    }
    fixture
}

fn unified(client: &mut Client, arguments: Value) -> Vec<String> {
    let result = client.call("search_unified", arguments).ok().structured;
    let place = |hit: &Value| format!("{}:{}", hit["source"].as_str().unwrap(), hit["line"]);
    list(&result["hits"]).iter().map(place).collect()
}

#[test]
fn a_name_has_its_definition_first_in_both_searches() {
    let fixture = project();
    let mut client = fixture.mcp();
    for (query, best) in [
        ("Lantern", "src/shop/lamps.py:5"),
        ("class Lantern", "src/shop/lamps.py:5"),
        ("lantern", "src/shop/lamps.py:21"),
        ("TORCH", "src/shop/lamps.py:12"),
        ("of", "src/shop/lamps.py:18"),
        ("__init__", "src/shop/lamps.py:6"),
        ("_MAX_FUEL", "src/shop/lamps.py:24"),
        ("Lantern.light", "src/shop/lamps.py:9"),
        ("shop.lamps.Torch.light()", "src/shop/lamps.py:13"),
        ("Lantern.fuel", "src/shop/lamps.py:7"),
        ("addItem", "web/Basket.vue:2"),
        ("Basket", "web/Basket.vue:1"),
        ("ring_up", "till/till.c:2"),
    ] {
        assert_eq!(found(&mut client, query)[0], best, "{query}");
        for arguments in [
            json!({"query": query}),
            json!({"query": query, "scopes": ["code"]}),
        ] {
            assert_eq!(unified(&mut client, arguments)[0], best, "{query}");
        }
    }
    assert_eq!(
        found(&mut client, "Lantern")[1..4],
        [
            "src/shop/lamps.pyi:1",
            "tests/test_lamps.py:1",
            "src/shop/__init__.py:1"
        ]
    );
    fixture.write("src/shop/lamps.py", "\nclass Torch: pass\n");
    let moved = unified(&mut client, json!({"query": "Torch", "scopes": ["code"]}));
    assert_eq!(moved[0], "src/shop/lamps.py:2");
}

#[test]
fn the_scope_code_is_cut_by_declaration_and_is_read_when_first_asked_for() {
    let fixture = project();
    let search = |scope: &str, query: &str| -> Value {
        let mut command = fixture.command("sno");
        let output = command
            .args(["rag", "search", "--json", "--scope", scope, query])
            .output();
        serde_json::from_slice(&output.unwrap().stdout).unwrap()
    };
    assert_eq!(
        search("docs", "Lantern")["hits"][0]["source"],
        "Lantern0.md"
    );
    let by_words = &search("code", "what a night needs")["hits"][0];
    assert_eq!(
        by_words["text"],
        "# What a night needs.\n@register\nclass Lantern:"
    );
    assert_eq!(by_words["line"], 5);
    // This one finds the declarations in the stored index.
    let stored = &search("code", "shipping")["hits"][0];
    assert_eq!(
        [&stored["scope"], &stored["source"], &stored["line"]],
        [&json!("code"), &json!("rules.sno"), &json!(2)]
    );
    assert_eq!(search("code", "of")["hits"][0]["line"], 18);
}

#[test]
fn a_definition_is_found_among_more_mentions_than_are_parsed() {
    let fixture = Fixture::new();
    let uses = "result = session.fetch(page)  # And so on, for a long while.\n".repeat(1000);
    for number in 0..20 {
        fixture.write(format!("a{number}.py"), &uses);
    }
    fixture.write("z.java", "class Z {\n  Page fetch(int page) {\n  }\n}\n");
    assert_eq!(found(&mut fixture.mcp(), "fetch")[0], "z.java:2");
}

#[test]
fn a_project_in_other_languages_is_described() {
    let fixture = project();
    let mut client = fixture.mcp();
    assert_holds(
        &about(&mut client, "file_summary", "src/shop/lamps.py").text,
        &[
            "5 class Lantern\n6   def __init__(self, fuel)\n9   def light(self, level: int = 1) -> bool\n",
            "24 _MAX_FUEL = 9\n",
        ],
    );
    let line = json!({"file": "src/shop/lamps.py", "line": 7});
    assert_holds(
        &client.call("get_context_for_edit", line).ok().text,
        &["is in `def __init__(self, fuel)`, lines 6-7, of `class Lantern`"],
    );
    assert_holds(
        &client.call("project_overview", json!({})).ok().text,
        &[
            "28 lines of Python in 4 files",
            "\nsrc/shop/, 26 lines, 0 tests: lamps.py __init__.py lamps.pyi\n  declares Lantern Torch ",
            "\ntests/, 2 lines, 1 test: test_lamps.py\n",
        ],
    );
    let api = client
        .call("crate_info", json!({"crate_name": "shop"}))
        .ok();
    assert_holds(&api.text, &["lamps.py:\n5 class Lantern\n"]);
}

#[test]
fn a_name_under_an_unknown_qualifier_is_pointed_to() {
    let fixture = project();
    let mut client = fixture.mcp();
    for query in ["acme.v1.Torch", "\"Torch\""] {
        let missed = client.call("search_code", json!({"query": query})).ok();
        assert_eq!(missed.structured["total"], 0);
        let hint = "`Torch` alone is declared at src/shop/lamps.py:12.";
        assert!(missed.text.contains(hint), "{}", missed.text);
    }
}

#[test]
fn code_does_not_crowd_out_an_answer_about_the_language() {
    let fixture = project();
    for number in 0..12 {
        let code = "def sort_list(list):\n    list.sort()\n\nexceptions = []\n";
        fixture.write(format!("lists{number}.py"), code);
    }
    let mut client = fixture.mcp();
    let built_in = |places: &[String]| {
        let pages = places.iter().filter(|it| it.starts_with("synoema://"));
        pages.count()
    };
    let question = "how do I sort a list";
    let mixed = unified(&mut client, json!({"query": question}));
    assert!(built_in(&mixed) >= 3, "{mixed:?}");
    let own = unified(&mut client, json!({"query": question, "scope": "code"}));
    assert_eq!((own.len(), built_in(&own)), (5, 0));

    let named = unified(&mut client, json!({"query": "exceptions"}));
    assert_eq!((&*named[0], built_in(&named)), ("lists0.py:4", 2));
    let told = client.call("search_unified", json!({"query": "exceptions"}));
    assert!(told.text.contains("Synoema has no exceptions"));

    for number in 0..4 {
        fixture.write(format!("{number}/filter.py"), "def filter(): pass\n");
        fixture.write(format!("{number}/filter.md"), "# filter\n\nfilter\n");
    }
    let named = unified(&mut client, json!({"query": "filter"}));
    assert_eq!((&*named[0], built_in(&named)), ("0/filter.py:1", 1));
}

#[test]
fn a_question_about_the_language_does_not_wait_for_much_code() {
    let fixture = project();
    for number in 0..3 {
        fixture.write(format!("table{number}.csv"), " ".repeat(1 << 20));
    }
    let mut client = fixture.mcp();
    let is_spared = |client: &mut Client| {
        let answer = client.call("search_unified", json!({"query": "sort a list"}));
        answer.ok().text.contains("only .sno files and prose")
    };
    assert!(is_spared(&mut client));
    let own = unified(&mut client, json!({"query": "lantern night register"}));
    assert_eq!(own[0], "src/shop/lamps.py:5");
    assert!(!is_spared(&mut client));
}
