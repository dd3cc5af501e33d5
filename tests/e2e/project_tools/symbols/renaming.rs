use std::fs;

use serde_json::{Value, json};
use sno_tests::commands::assert_holds;
use sno_tests::{Client, Fixture, ToolResult};

use super::{contents, inspect, places, shop};

fn apply(client: &mut Client, name: &str, new_name: &str) -> ToolResult {
    let arguments = json!({"name": name, "new_name": new_name, "apply": true});
    client.call("rename_symbol", arguments)
}

fn output(client: &mut Client) -> Value {
    let mut ran = client
        .call("sno_run", json!({"source_path": "main.sno"}))
        .structured;
    assert_eq!(ran["status"], "ok", "{ran}");
    ran["stdout"].take()
}

#[test]
fn a_rename_reaches_every_call_and_leaves_the_output_the_same() {
    let fixture = shop();
    let mut client = fixture.mcp();
    let (printed, before) = (output(&mut client), contents(fixture.root()));
    let arguments = json!({"file": "src/cart.sno", "line": 2, "col": 25, "new_name": "gross"});
    let planned = client.call("rename_symbol", arguments).ok();
    assert_eq!(
        planned.text,
        "Would rename the function `with_tax` to `gross`: 10 edits in 6 files. Nothing is written without `apply`.\n\
         main.sno 4:69\nsrc/cart.sno 2:25 3:11 3:21\nsrc/money.sno 4:14 5:1 7:1\n\
         src/post.sno 2:11\nsrc/report.sno 2:21\ntests/tax.sno 2:18\n"
    );
    assert_eq!(
        planned.structured["edits"][0],
        json!({"file": "main.sno", "line": 4, "col": 69, "end_line": 4, "end_col": 77, "replacement": "gross"})
    );
    assert_eq!(contents(fixture.root()), before);

    let done = apply(&mut client, "with_tax", "gross").ok().structured;
    assert!(done["applied"] == true && done["edits"] == planned.structured["edits"]);
    assert_eq!(output(&mut client), printed);
    let tests = client.call("sno_test", json!({})).ok().structured;
    assert_eq!([&tests["passed"], &tests["failed"]], [2, 0]);
    assert_eq!(
        inspect(&mut client, json!({"name": "gross"})).structured["total"],
        10
    );
    let read = |name| fs::read_to_string(fixture.root().join(name)).unwrap();
    assert_holds(
        &read("src/report.sno"),
        &["${Money.gross n} with_tax\" -- with_tax"],
    );
    assert_holds(&read("src/post.sno"), &["flat with_tax = with_tax + 1"]);
}

#[test]
fn a_refusal_has_its_code_and_writes_nothing() {
    let fixture = shop();
    fixture.write(
        "twins.sno",
        "Point = Point Int\nhalf n = n / 2\nodd = half ) 1\nw r = r.width\n",
    );
    let mut client = fixture.mcp();
    let before = contents(fixture.root());
    for (name, new_name, code) in [
        ("twice", "total", "rename_clash"),
        ("with_tax", "prices", "rename_clash"),
        ("with_tax", "Gross", "bad_new_name"),
        ("with_tax", "true", "bad_new_name"),
        ("with_tax", "", "bad_new_name"),
        ("with_tax", "a\nb = 1", "bad_new_name"),
        ("map", "each", "not_renamable"),
        ("main", "start", "not_renamable"),
        ("width", "w2", "not_renamable"),
        ("half", "halve", "rename_incomplete"),
        ("Point", "Spot", "ambiguous_symbol"),
        ("n", "m", "ambiguous_symbol"),
        ("with_tx", "gross", "not_found"),
    ] {
        let error = apply(&mut client, name, new_name).error();
        assert_eq!(error["code"], code, "{name} to {new_name}: {error}");
    }
    assert_eq!(
        apply(&mut client, "twice", "twice").ok().structured["applied"],
        false
    );

    let last = fixture.root().join("tests/tax.sno");
    let mut permissions = fs::metadata(&last).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&last, permissions).unwrap();
    let refusal = apply(&mut client, "with_tax", "gross");
    assert_eq!(refusal.error()["code"], "io_error");
    assert_holds(
        &refusal.text,
        &["tests/tax.sno", "read-only", "No file was changed"],
    );
    assert_eq!(contents(fixture.root()), before);
}

#[test]
fn each_file_keeps_its_encoding_and_line_ends() {
    let files = |name: &str| {
        let text = |own: &str| format!("import \"a.sno\"\r\n{own} = length \"é😀\" + {name}\r\n");
        let units = |own: &str| Vec::from_iter(format!("\u{FEFF}{}", text(own)).encode_utf16());
        [
            ("a.sno", format!("{name} = 1").into_bytes()),
            (
                "big.sno",
                units("b").into_iter().flat_map(u16::to_be_bytes).collect(),
            ),
            (
                "little.sno",
                units("l").into_iter().flat_map(u16::to_le_bytes).collect(),
            ),
            ("marked.sno", format!("\u{FEFF}{}", text("m")).into_bytes()),
        ]
    };
    let fixture = Fixture::new();
    for (file, bytes) in files("one") {
        fixture.write(file, bytes);
    }
    let done = apply(&mut fixture.mcp(), "one", "unit_count")
        .ok()
        .structured;
    assert_eq!(places(&done["edits"])[1], "big.sno:2:19");
    for (file, bytes) in files("unit_count") {
        assert_eq!(
            fs::read(fixture.root().join(file)).unwrap(),
            bytes,
            "{file}"
        );
    }
}

#[test]
fn a_network_client_gets_the_edits_and_cannot_write_them() {
    let fixture = shop();
    let before = contents(fixture.root());
    let server = fixture.serve(&["--root", ".", "--tcp", "127.0.0.1:0"]);
    let mut client = Client::tcp(&server.address("tcp")).initialized();
    let refusal = apply(&mut client, "with_tax", "gross");
    assert_eq!(refusal.error()["code"], "permission_denied");
    assert_holds(&refusal.text, &["local clients only", "without `apply`"]);
    let arguments = json!({"name": "with_tax", "new_name": "gross"});
    assert_eq!(
        client.call("rename_symbol", arguments).ok().structured["total"],
        10
    );
    assert_eq!(contents(fixture.root()), before);
}

#[test]
fn renames_at_the_same_time_take_turns() {
    let fixture = shop();
    let printed = output(&mut fixture.mcp());
    let renames = [
        ("with_tax", "gross"),
        ("with_tax", "taxed"),
        ("twice", "doubly"),
        ("postage", "stamp"),
    ];
    let mut clients = renames.map(|_| fixture.mcp());
    for (client, (name, new_name)) in clients.iter_mut().zip(renames) {
        // The place is the function's under either new name, and never the parameter's.
        let mut arguments = json!({"name": name, "new_name": new_name, "apply": true});
        if name == "with_tax" {
            arguments["name"] = json!("src/money.sno:5:1");
        }
        client.start_call("rename_symbol", arguments);
    }
    let mut command = fixture.command("sno");
    sno_tests::commands::run(command.args(["rename", "total", "bill", "--apply"])).printed();
    for client in &mut clients {
        ToolResult::new(&client.receive()["result"]).ok();
    }
    let client = &mut clients[0];
    assert_eq!(output(client), printed);
    for (name, total) in [
        ("src/money.sno:5:1", 10),
        ("doubly", 2),
        ("stamp", 2),
        ("bill", 2),
    ] {
        assert_eq!(
            inspect(client, json!({"name": name})).structured["total"],
            total
        );
    }
}

#[test]
fn the_list_has_forty_tools_with_schemas_and_tells_which_one_writes() {
    let fixture = Fixture::new();
    fixture.write("libs/synesthetic-schemas/jsonschema/lamp.schema.json", "{}");
    let tools = fixture.mcp().result("tools/list", json!({}))["tools"].take();
    let tools = crate::list(&tools);
    assert_eq!(tools.len(), 40);
    let hints = |name: &str| &tools.iter().find(|it| it["name"] == name).unwrap()["annotations"];
    assert_eq!(hints("inspect_symbol")["readOnlyHint"], true);
    assert_eq!(hints("rename_symbol")["readOnlyHint"], false);
}
