//! A project in the middle of a refactoring, and calls that are nearly right.

use std::fs;

use serde_json::{Value, json};
use sno_tests::commands::assert_holds;
use sno_tests::{Client, Fixture, ToolResult};

use super::{inspect, package_and_user, places, shop};

fn rename(client: &mut Client, mut arguments: Value, new_name: &str) -> ToolResult {
    arguments["new_name"] = new_name.into();
    arguments["apply"] = true.into();
    client.call("rename_symbol", arguments)
}

fn read(fixture: &Fixture, name: &str) -> String {
    fs::read_to_string(fixture.root().join(name)).unwrap()
}

#[test]
fn expected_output_follows_a_constructor() {
    let fixture = Fixture::new();
    fixture.write(
        "colour.sno",
        "Colour = Red | Reddish\r\n--- > pick 1\r\n--- Just Red\r\npick n = Just Red\r\n",
    );
    fixture.write(
        "shown.sno",
        "--@ expect-stdout: Just Red\nimport \"colour.sno\"\nmain = pick 2\n",
    );
    fixture.write("apart.sno", "C = Red\n--- > c\n--- Red\nc = Red\n");
    let mut client = fixture.mcp();
    let red = json!({"name": "Red", "file": "colour.sno"});
    let done = rename(&mut client, red, "Green").ok();
    assert_eq!(done.structured["total"], 4, "{}", done.text);
    assert!(!done.text.contains("Text that holds"), "{}", done.text);
    let tests = client.call("sno_test", json!({})).ok().structured;
    assert_eq!([&tests["passed"], &tests["failed"]], [3, 0]);
}

#[test]
fn text_that_may_depend_on_the_name_is_listed() {
    let fixture = Fixture::new();
    let colours = "Colour = Red\nlabel = \"a\\nRed\"\n--- > str_slice label 2 5\n--- Red\nx = 1\n\
                   test \"Red\" =\n  show Red == \"Red\"\n-- Red sky\n-- See `Red`.\n";
    fixture.write("colour.sno", colours);
    fixture.write(
        "half.sno",
        "half : Int -> Int\n  requires whole > 0\nhalf whole = whole / 2\nabout = \"whole\"\n\
         test \"says\" = str_contains \"whole\" (show (try (\\_ -> half 0)))\n",
    );
    let mut client = fixture.mcp();
    let done = rename(&mut client, json!({"name": "Red"}), "Green").ok();
    let lines = "at colour.sno:2, colour.sno:4, colour.sno:7, colour.sno:9.\n";
    assert_holds(&done.text, &[lines]);
    assert_holds(&read(&fixture, "colour.sno"), &["\n--- Red\n"]);
    let done = rename(&mut client, json!({"name": "whole"}), "n").ok();
    assert_eq!(
        done.structured["note"],
        "Text that holds `whole` is not changed, at half.sno:5."
    );
}

#[test]
fn a_use_that_has_lost_its_definition_is_named() {
    let fixture = Fixture::new();
    fixture.write("new/a.sno", "area x = x\n");
    fixture.write("main.sno", "import \"a.sno\"\nmain = area 1 + gone\n");
    let mut client = fixture.mcp();
    let area = inspect(&mut client, json!({"name": "area"}));
    assert_holds(&area.text, &["also used, undefined, at main.sno:2:8."]);
    let gone = client.call("inspect_symbol", json!({"name": "gone"}));
    assert_eq!(gone.error()["code"], "not_found");
    assert_holds(&gone.text, &["used, undefined, at main.sno:2:17."]);
    let done = rename(&mut client, json!({"name": "area"}), "size").ok();
    assert_eq!(
        done.structured["note"],
        "`area` is undefined, and so not changed, at main.sno:2."
    );
}

#[test]
fn a_rename_that_was_begun_by_hand_can_be_ended() {
    let fixture = Fixture::new();
    fixture.write("a.sno", "area x = x\n");
    let mut client = fixture.mcp();
    let uses = "import \"a.sno\"\nmain = size 1 + area 2\n";
    // Either of these may have defined `size`.
    for doubt in ["import \"gone.sno\"\n", "size x = (x +\n"] {
        fixture.write("main.sno", format!("{uses}{doubt}"));
        let refused = rename(&mut client, json!({"name": "area"}), "size");
        assert_eq!(refused.error()["code"], "rename_clash");
    }
    fixture.write("main.sno", uses);
    let done = rename(&mut client, json!({"name": "area"}), "size").ok();
    assert_holds(&done.text, &["`size` that was undefined at main.sno:2."]);
    let checked = client.call("sno_check", json!({"source_path": "."})).ok();
    assert_eq!(checked.structured["valid"], true);
}

#[test]
fn a_test_that_a_name_is_hidden_does_not_stop_its_rename() {
    let fixture = Fixture::new();
    fixture.write("tax.sno", "export (gross)\nrate = 20\ngross n = n * rate\n");
    fixture.write(
        "hidden.sno",
        "--@ error-pattern: rate\nimport \"tax.sno\"\nmain = rate\n",
    );
    let done = rename(&mut fixture.mcp(), json!({"name": "rate"}), "percent").ok();
    assert_eq!(places(&done.structured["edits"]).len(), 2);
    assert_holds(&done.text, &["at hidden.sno:1.", "at hidden.sno:3."]);
}

#[test]
fn a_label_that_is_a_variable_too_can_be_told_apart() {
    let fixture = Fixture::new();
    fixture.write("a.sno", "get {price} = price\nend last = last\n");
    fixture.write("b.sno", "type Cents = Int\ntype Item = {price: Cents}\n");
    let mut client = fixture.mcp();
    let field = inspect(&mut client, json!({"name": "price"})).structured;
    assert_eq!([&field["kind"], &field["type"]], ["field", "Cents"]);
    for (name, place) in [
        ("price", "place: a.sno:1:6."),
        ("last", "place: a.sno:2:5."),
    ] {
        let refused = rename(&mut client, json!({"name": name}), "other");
        assert_eq!(refused.error()["code"], "not_renamable");
        assert_holds(&refused.text, &[place]);
    }
    rename(&mut client, json!({"name": "a.sno:1:6"}), "cost").ok();
    assert_holds(&read(&fixture, "a.sno"), &["get {price = cost} = cost"]);
}

#[test]
fn each_function_has_a_result_of_its_own() {
    let fixture = Fixture::new();
    fixture.write(
        "main.sno",
        "f : Int -> Bool\n  ensures result\nf n = true\n\
         g : Int -> Int\n  ensures result > 0\n  ensures result < 9\ng n = 1\n",
    );
    let mut client = fixture.mcp();
    let of_g = inspect(&mut client, json!({"name": "main.sno:5:11"})).structured;
    assert_eq!(of_g["type"], "Int");
    assert_eq!(
        places(&of_g["references"]),
        ["main.sno:5:11", "main.sno:6:11"]
    );
    let any = inspect(&mut client, json!({"name": "result"})).structured;
    assert!(any["type"].is_null() && any["total"] == 3, "{any}");
}

#[test]
fn a_call_that_is_nearly_right_is_taken() {
    let fixture = shop();
    let mut client = fixture.mcp();
    for arguments in [
        json!({"name": "`with_tax`"}),
        json!({"name": "with_tax()"}),
        json!({"name": "Money::with_tax"}),
        json!({"name": "src/cart.sno:2:25:"}),
        json!({"symbol": "with_tax"}),
        json!({"source_path": "src/cart.sno", "line": 2, "column": 25}),
    ] {
        let found = inspect(&mut client, arguments.clone());
        assert_eq!(found.structured["name"], "with_tax", "{arguments}");
    }
    let short = client.call("inspect_symbol", json!({"name": "cart.sno:2:25"}));
    assert_eq!(short.error()["did_you_mean"], "src/cart.sno");

    let qualified = json!({"name": "Money.with_tax"});
    let moved = rename(&mut client, qualified.clone(), "Tax.gross");
    assert_eq!(moved.error()["code"], "bad_new_name");
    let done = rename(&mut client, qualified, "Money.gross").ok();
    assert_eq!(done.structured["new_name"], "gross");
}

#[test]
fn renaming_what_a_package_offers_warns_of_its_users() {
    let fixture = Fixture::new();
    let [units, _] = package_and_user(&fixture);
    let text = "export (kilo)\nkilo n = n * factor\nfactor = 1000\n";
    fixture.write(units.join("lib.sno"), text);
    let mut client = fixture.mcp();
    let done = rename(&mut client, json!({"name": "kilo"}), "thousand").ok();
    assert_holds(&done.text, &["A package offers `kilo`."]);
    let done = rename(&mut client, json!({"name": "factor"}), "scale").ok();
    assert!(done.structured["note"].is_null());
}
