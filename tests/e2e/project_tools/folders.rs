//! `sno_check` and `sno check` on a folder, and `feedback_loop` on a file.

use std::fs;

use serde_json::{Value, json};
use sno_tests::commands::{assert_holds, private_key, sno, sno_json};
use sno_tests::{Client, Fixture};

use crate::list;

#[track_caller]
fn check(client: &mut Client, path: &str) -> Value {
    client
        .call("sno_check", json!({"source_path": path}))
        .ok()
        .structured
}

/// Each as its file and its code.
fn findings(diagnostics: &[Value]) -> Vec<String> {
    let word = |value: &Value| value.as_str().unwrap().to_owned();
    diagnostics
        .iter()
        .map(|it| word(&it["file"]) + " " + &word(&it["code"]))
        .collect()
}

#[test]
fn each_error_comes_once_however_many_files_import_it() {
    let fixture = Fixture::new();
    fixture.write("lib/z.sno", "size = lenght [1]\nhalf 0 = 0\n");
    for name in ["a", "b", "c"] {
        fixture.write(
            format!("src/{name}.sno"),
            "import \"../lib/z.sno\"\nmain = size\n",
        );
    }
    fixture.write("src/own.sno", "main = not 1\n");
    fixture.write("good/a.sno", "main = 1\n");
    fixture.write(".gitignore", "draft.sno\n");
    fixture.write("good/draft.sno", "main = (\n");
    fixture.write("good/node_modules/a.sno", "main = (\n");
    let mut client = fixture.mcp();
    let mut all = check(&mut client, ".");
    let expected = ["lib/z.sno unbound_variable", "src/own.sno type_mismatch"];
    assert_eq!(findings(list(&all["diagnostics"]))[..2], expected);
    assert_eq!(all["diagnostics"][0]["fixes"][0]["replacement"], "length");
    assert_eq!([&all["files"], &all["checked"], &all["errors"]], [6, 6, 2]);
    assert_eq!(all["valid"], false);
    for part in ["src", "src/", "src/*.sno"] {
        let part = check(&mut client, part);
        assert_eq!([&part["files"], &part["errors"]], [4, 2]);
        assert_eq!(part["diagnostics"][1]["file"], "lib/z.sno");
    }
    assert_eq!(check(&mut client, "good")["valid"], true);
    assert_eq!(check(&mut client, "good/node_modules")["valid"], false);

    let errors = sno_json(&fixture, &["check", "src", "lib", "lib/z.sno"]).errors(1);
    let errors = Vec::from_iter(errors.into_iter().filter(|it| it["severity"] == "error"));
    assert_eq!(findings(&errors), [expected[1], expected[0]]);
    sno(&fixture, &["check", "."]).fails(
        1,
        &["size = lenght [1]", "Files checked: 6 of 6. Errors: 2."],
    );
    let mut printed: Value =
        serde_json::from_str(&sno(&fixture, &["check", "--json", "."]).stdout).unwrap();
    (printed["duration_ms"], all["duration_ms"]) = (json!(0), json!(0));
    assert_eq!(printed, all);
}

#[test]
fn a_folder_is_valid_only_if_its_files_were_checked() {
    let fixture = Fixture::new();
    fixture.write("marked/good.sno", "main = 1\n");
    fixture.write(
        "marked/fails.sno",
        "--@ error-pattern: unbound_variable\nmain = nowhere\n",
    );
    fixture.write("marked/later/a.sno", "--@ ignore\nmain = (\n");
    fixture.write("wrong/checks.sno", "--@ compile-fail\nmain = 1\n");
    fixture.write(
        "wrong/other.sno",
        "--@ error-pattern: type_mismatch\nmain = nowhere\n",
    );
    fixture.write("closed/good.sno", "main = 1\n");
    fixture.write("closed/key.sno", private_key());
    fixture.write("empty/a.txt", "");
    let mut client = fixture.mcp();
    let marked = check(&mut client, "marked");
    assert_eq!(
        [&marked["files"], &marked["checked"], &marked["skipped"]],
        [3, 2, 1]
    );
    assert_eq!(marked["valid"], true);
    assert_eq!(
        sno(&fixture, &["check", "marked"]).ok(),
        "marked/good.sno: main : Int\n"
    );
    assert_eq!(check(&mut client, "marked/fails.sno")["valid"], false);
    assert_eq!(
        sno(&fixture, &["check", "marked/fails.sno", "marked/good.sno"]).status,
        1
    );

    let wrong = check(&mut client, "wrong");
    let expected = [
        "wrong/checks.sno test_failed",
        "wrong/other.sno test_failed",
    ];
    assert_eq!(findings(list(&wrong["diagnostics"])), expected);
    let closed = check(&mut client, "closed");
    assert_eq!(
        findings(list(&closed["diagnostics"])),
        ["closed/key.sno permission_denied"]
    );
    assert!(closed["valid"] == false && closed["checked"] == 1);
    assert_eq!(check(&mut client, "marked/later")["valid"], false);
    sno(&fixture, &["check", "marked/later"]).fails(1, &["No file was checked"]);
    for (folder, code) in [
        ("empty", "not_found"),
        ("no*.sno", "not_found"),
        ("..", "path_outside_root"),
    ] {
        let refusal = client.call("sno_check", json!({"source_path": folder}));
        assert_eq!(refusal.error()["code"], code);
    }
}

#[test]
fn many_errors_are_cut_and_counted() {
    let fixture = Fixture::new();
    for n in 0..80 {
        fixture.write(format!("f{n:02}.sno"), "a = not 1\nb = not 2\n");
    }
    let result = fixture
        .mcp()
        .call("sno_check", json!({"source_path": "."}))
        .ok();
    let listed = list(&result.structured["diagnostics"]).len();
    assert_eq!(result.structured["errors"], 160);
    assert_holds(
        &result.text,
        &[&format!("The list is cut: {} more are in f", 160 - listed)],
    );
    assert!(result.text.len() < 20_000);
}

#[test]
fn feedback_loop_reads_a_file_and_leaves_it_as_it_is() {
    let fixture = Fixture::new();
    let text = "import \"lib.sno\"\nmain = lenght items\ntest \"two\" = length items == 2\n";
    let path = fixture.write("src/main.sno", text);
    fixture.write("src/lib.sno", "items = [4 5]\n");
    let mut client = fixture.mcp();
    let mut feedback = |arguments| client.call("feedback_loop", arguments);
    let mended = feedback(json!({"source_path": "src/main.sno", "expected": "2"})).ok();
    assert_eq!(
        mended.structured["final_code"],
        text.replace("lenght", "length")
    );
    assert_holds(
        &mended.text,
        &["src/main.sno is not changed", "1 of 1 passed"],
    );
    let wrong = feedback(json!({"source_path": "src/main.sno", "expected": "3"})).error();
    assert!(wrong["outcome"] == "wrong_output" && wrong["unsaved"].is_string());
    assert_eq!(fs::read_to_string(path).unwrap(), text);

    let code = "import \"lib.sno\"\nmain = sum items";
    feedback(json!({"source_path": "src/new.sno", "code": code, "expected": "9"})).ok();
    let wide = "\u{FEFF}main = length \"né\"\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes);
    fixture.write("wide.sno", Vec::from_iter(wide));
    feedback(json!({"source_path": "wide.sno", "expected": "2"})).ok();
    fixture.write("latin.sno", b"main = \"n\xE9\"\n");
    assert_eq!(
        feedback(json!({"source_path": "latin.sno"})).error()["outcome"],
        "compile_error"
    );
    for (arguments, code) in [
        (json!({"source_path": "absent.sno"}), "not_found"),
        (
            json!({"source_path": "../a.sno", "code": code}),
            "path_outside_root",
        ),
        (json!({}), "bad_argument"),
    ] {
        assert_eq!(feedback(arguments).error()["code"], code);
    }
}

#[test]
fn a_doctest_that_does_not_check_draws_a_warning() {
    let fixture = Fixture::new();
    fixture.write("stale.sno", "--- example: twice 1 == 2\ndouble n = n * 2\n");
    fixture.write(
        "user.sno",
        "import \"stale.sno\"\n--- > four\n--- 4\nfour = double 2\n",
    );
    let mut client = fixture.mcp();
    for path in [".", "stale.sno"] {
        let checked = check(&mut client, path);
        let [warning] = list(&checked["diagnostics"]) else {
            panic!("{checked}");
        };
        assert_eq!(checked["valid"], true);
        assert_eq!(
            [&warning["severity"], &warning["code"]],
            ["warning", "unbound_variable"]
        );
    }
    assert_eq!(check(&mut client, "user.sno")["diagnostics"], json!([]));
    let mut command = fixture.command("sno");
    let ended = command.args(["check", "stale.sno"]).output().unwrap();
    assert!(ended.status.success());
    let printed = String::from_utf8(ended.stderr).unwrap();
    assert_holds(&printed, &["warning[unbound_variable]", "in a doctest"]);
    let empty = client.call("sno_check", json!({"source_path": ""}));
    assert_holds(&empty.text, &["`.` is the whole project"]);
}
