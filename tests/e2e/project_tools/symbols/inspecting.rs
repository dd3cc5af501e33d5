use serde_json::{Value, json};
use sno_tests::commands::{assert_holds, private_key, sno};
use sno_tests::{Client, Fixture};

use super::{inspect, offering, package_and_user, place, places, shop};
use crate::list;

#[test]
fn a_name_gives_its_definition_and_every_reference() {
    let fixture = shop();
    let mut client = fixture.mcp();
    let found = inspect(&mut client, json!({"name": "with_tax"}));
    assert_eq!(
        found.text,
        r#"function with_tax : Cents -> Cents
--- Adds a fifth.
--- example: with_tax 100 == 120
Defined at src/money.sno:5:1:
with_tax : Cents -> Cents
  requires amount >= 0
with_tax amount = amount + amount / 5
10 references in 6 files:
main.sno
 4:69 in main: main = print (line 10); [(total [10 20]) (twice 25) (flat postage) (with_tax 50)]
src/cart.sno
 2:25 in total: total prices = sum (map with_tax prices)
 3:11 3:21 in twice: twice n = with_tax (with_tax n)
src/money.sno
 4:14: --- example: with_tax 100 == 120
 5:1 definition
 7:1 equation
src/post.sno
 2:11 in postage: postage = with_tax 5
src/report.sno
 2:21 in line: line n = "é ${Money.with_tax n} with_tax" -- with_tax
tests/tax.sno
 2:18 in test nothing: test "nothing" = with_tax 0 == 0
"#
    );
    let found = found.structured;
    assert_eq!(found["contract"], json!(["requires amount >= 0"]));
    assert_eq!(
        found["references"][1],
        json!({"file": "src/cart.sno", "line": 2, "col": 25, "role": "use", "within": "total",
            "text": "total prices = sum (map with_tax prices)"})
    );

    let (mut paged, mut offset) = (Vec::new(), json!(0));
    while !offset.is_null() {
        let arguments = json!({"name": "Money.with_tax", "limit": 4, "offset": offset});
        let page = inspect(&mut client, arguments);
        offset = page.structured["next_offset"].clone();
        assert_eq!(page.text.contains("[cut: "), !offset.is_null());
        assert_eq!(page.structured["total"], 10);
        paged.extend(places(&page.structured["references"]));
    }
    assert_eq!(paged, places(&found["references"]));

    // The next call sees a new file, errors and all.
    let broken = "import \"src/money.sno\"\na = with_tax \"no\"\nb = with_tax ) 1\n";
    fixture.write("broken.sno", broken);
    let found = inspect(&mut client, json!({"name": "with_tax"})).structured;
    assert_eq!(
        places(&found["references"])[..2],
        ["broken.sno:2:5", "broken.sno:3:5"]
    );
}

#[test]
fn a_place_may_be_just_off_and_is_never_guessed() {
    let fixture = Fixture::new();
    fixture.write(
        "a.sno",
        "same x = x\nf n =\n  same n + length \"né😀\" + same 1 -- same\ng n = nowhere\n",
    );
    let mut client = fixture.mcp();
    let mut at = |mut arguments: Value| {
        arguments["file"] = json!("a.sno");
        let result = client.call("inspect_symbol", arguments).structured;
        let word = |value: &Value| value.as_str().map(str::to_owned);
        let several = || Some(places(result.get("candidates")?).join(" "));
        let answer = word(&result["name"]).or_else(several);
        answer.or_else(|| word(&result["code"])).unwrap()
    };
    for (col, expected) in [
        (1, "same"),
        (3, "same"),
        (7, "a.sno:1:1 a.sno:2:3"),
        (8, "n"),
        (10, "not_found"),
        (11, "length"),
        (21, "not_found"),
        (27, "same"),
        (38, "not_found"),
        (900, "not_found"),
    ] {
        assert_eq!(at(json!({"line": 3, "col": col})), expected, "{col}");
    }
    assert_eq!(at(json!({"line": 3, "col": 7, "name": "n"})), "n");
    assert_eq!(at(json!({"line": 3, "name": "length"})), "length");
    assert_eq!(at(json!({"line": 2, "name": "length"})), "length");
    assert_eq!(at(json!({"line": 1, "name": "n"})), "not_found");
    assert_eq!(
        at(json!({"line": 1, "col": 1, "name": "length"})),
        "not_found"
    );
    assert_eq!(at(json!({"name": "n"})), "a.sno:2:3 a.sno:4:3");
    assert_eq!(at(json!({"line": 4, "col": 8})), "not_found");
    assert_eq!(at(json!({"line": 5, "col": 1})), "not_found");
    assert_eq!(at(json!({"line": u32::MAX, "col": u32::MAX})), "not_found");
    assert_eq!(at(json!({"col": 1})), "bad_argument");
    assert_eq!(at(json!({})), "bad_argument");

    let narrowed = inspect(&mut client, json!({"file": "a.sno:3:27"})).structured;
    assert_eq!(
        [&narrowed["type"], &narrowed["type_here"]],
        ["a -> a", "Int -> Int"]
    );
}

#[test]
fn namesakes_are_listed_and_a_type_has_its_constructor() {
    let fixture = Fixture::new();
    fixture.write(
        "a.sno",
        "size = 1\nPoint = Point Int\nzero : Point\nzero = Point 0\n",
    );
    fixture.write("b.sno", "mod Box\n  size = \"big\"\n");
    let mut client = fixture.mcp();
    assert_eq!(
        inspect(&mut client, json!({"name": "size"})).text,
        "That can mean 2 symbols. Give the place of one:\n\
         a.sno:1:1 value size : Int\nb.sno:2:3 value Box.size : String\n"
    );
    for choice in [
        json!({"name": "Box.size"}),
        json!({"name": "size", "file": "b.sno"}),
        json!({"name": "b.sno:2:3"}),
    ] {
        assert_eq!(inspect(&mut client, choice).structured["type"], "String");
    }
    let point = inspect(&mut client, json!({"name": "Point"})).structured;
    assert_eq!(point["constructor"]["type"], "Int -> Point");
    assert_eq!(
        places(&point["references"]),
        ["a.sno:2:1", "a.sno:2:9", "a.sno:3:8", "a.sno:4:8"]
    );
    for (given, meant) in [
        ("zeor", "zero"),
        ("Bag.size", "Box.size"),
        ("lenght", "length"),
    ] {
        let error = client
            .call("inspect_symbol", json!({"name": given}))
            .error();
        assert_eq!(
            [&error["code"], &error["did_you_mean"]],
            ["not_found", meant]
        );
    }
}

#[test]
fn the_library_and_packages_need_no_import_and_no_root() {
    let fixture = Fixture::new();
    sno(&fixture, &["pkg", "add", "sno-csv"]).printed();
    let mut shim = fixture.command("synoema-mcp");
    let mut rootless = Client::spawn(shim.current_dir("/")).initialized();
    let mut client = fixture.mcp();
    for client in [&mut rootless, &mut client] {
        let map = inspect(client, json!({"name": "filter"})).structured;
        assert_holds(&place(&map["definition"]), &["<library>/"]);
        assert!(map["doc"].is_string() && map["total"] == 0, "{map}");
        let again = inspect(client, map["definition"].clone()).structured;
        assert_eq!(again["type"], map["type"]);
        assert_eq!(
            inspect(client, json!({"name": "Int"})).structured["kind"],
            "built-in"
        );

        let parse = inspect(client, json!({"name": "csv_parse"})).structured;
        assert_eq!(parse["import"], "sno-csv");
        let again = inspect(client, parse["definition"].clone()).structured;
        assert_eq!(again["type"], parse["type"]);
    }
    let renaming = json!({"name": "filter", "new_name": "keep"});
    assert_eq!(
        rootless.call("rename_symbol", renaming).error()["code"],
        "no_project_root"
    );

    fixture.write("a.sno", "import \"sno-csv\"\nmain = csv_parse \"a\"\n");
    let parse = inspect(&mut client, json!({"name": "csv_parse"})).structured;
    assert!(parse["import"].is_null());
    assert_eq!(place(&parse["references"][0]), "a.sno:2:8");
    let renaming = json!({"name": "csv_parse", "new_name": "parse", "apply": true});
    assert_eq!(
        client.call("rename_symbol", renaming).error()["code"],
        "not_renamable"
    );
}

#[test]
fn closed_files_stay_closed_and_what_was_not_searched_is_said() {
    let fixture = Fixture::new();
    fixture.write("a.sno", "lamp = 1\n");
    fixture.write(".env", "hidden_word = 1\n");
    fixture.write("../outside.sno", "hidden_word = 1\n");
    fixture.write("key.sno", format!("hidden_word = 1\n{}", private_key()));
    fixture.write(".gitignore", "draft.sno\n");
    fixture.write("draft.sno", "import \"a.sno\"\nmain = lamp\n");
    fixture.write("a.py", "lamp = 1\n");
    let mut client = fixture.mcp();
    for (file, code) in [
        (".env", "permission_denied"),
        ("key.sno", "permission_denied"),
        ("../outside.sno", "path_outside_root"),
        ("a.py", "bad_argument"),
        ("absent.sno", "not_found"),
    ] {
        let result = client.call("inspect_symbol", json!({"file": file, "line": 1, "col": 1}));
        assert_eq!(result.error()["code"], code, "{file}");
        assert!(!result.text.contains("hidden_word"));
    }
    let error = client.call("inspect_symbol", json!({"name": "hidden_wor"}));
    assert!(error.is_error && !error.text.contains("hidden_word"));

    // An ignored file counts only in the call that names it.
    let named = inspect(&mut client, json!({"name": "lamp", "file": "draft.sno"}));
    assert_eq!(named.structured["total"], 2);
    let lamp = inspect(&mut client, json!({"name": "lamp"}));
    assert_eq!(lamp.structured["total"], 1);
    assert_holds(&lamp.text, &["Not searched: ", "key.sno"]);
    let renaming = json!({"name": "lamp", "new_name": "light"});
    assert_eq!(
        client.call("rename_symbol", renaming).error()["code"],
        "rename_incomplete"
    );
}

#[test]
fn a_long_source_a_long_line_and_a_long_list_are_cut() {
    let fixture = Fixture::new();
    let equations: String = (0..100).map(|n| format!("big {n} = {n}\n")).collect();
    let calls = "(big 1) ".repeat(600);
    fixture.write("a.sno", format!("{equations}big _ = 0\nmain = [{calls}]\n"));
    let mut client = fixture.mcp();
    let found = inspect(&mut client, json!({"name": "big", "limit": 100_000}));
    assert_holds(
        &found.text,
        &["big 29 = 29\n[cut: it ends on line 101]\n701 references"],
    );
    let listed = list(&found.structured["references"]).len();
    assert_eq!(found.structured["next_offset"], listed);
    assert!(found.text.len() < 50_000);

    let arguments = json!({"name": "big", "new_name": "large"});
    let renamed = client.call("rename_symbol", arguments).ok();
    assert_holds(
        &renamed.text,
        &["701 edits in 1 file", "[cut: 501 more, from offset 200]"],
    );
    let arguments = json!({"name": "big", "new_name": "large", "offset": 600});
    let last = client.call("rename_symbol", arguments).ok().structured;
    assert!(list(&last["edits"]).len() == 101 && last["next_offset"].is_null());
}

#[test]
fn all_roots_are_searched_and_renamed_together() {
    let fixture = Fixture::new();
    let [units, app] = package_and_user(&fixture);
    let mut client = offering(&fixture, &[&app, &units]);
    let both = ["app/main.sno:2:8", "units/lib.sno:1:1"];
    for query in ["kilo", both[0], both[1]] {
        let found = inspect(&mut client, json!({"name": query})).structured;
        assert_eq!(places(&found["references"]), both);
    }
    let renaming = json!({"name": "kilo", "new_name": "thousand", "apply": true});
    let refusal = offering(&fixture, &[&app]).call("rename_symbol", renaming.clone());
    assert_eq!(refusal.error()["code"], "not_renamable");

    let renamed = client.call("rename_symbol", renaming).ok().structured;
    assert_eq!(places(&renamed["edits"]), both);
    let checked = client
        .call("sno_check", json!({"source_path": "."}))
        .ok()
        .structured;
    assert!(
        checked["valid"] == true && checked["files"] == 2,
        "{checked}"
    );
}
