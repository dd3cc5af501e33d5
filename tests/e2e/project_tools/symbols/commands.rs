use std::fs;

use serde_json::{Value, json};
use sno_tests::Fixture;
use sno_tests::commands::{Ended, assert_holds, run, sno, sno_json};

use super::{contents, inspect, package_and_user, places, shop};

fn sno_in(fixture: &Fixture, folder: &str, arguments: &[&str]) -> Ended {
    let mut command = fixture.command("sno");
    run(command
        .current_dir(fixture.root().join(folder))
        .args(arguments))
}

fn parsed(ended: Ended) -> Value {
    serde_json::from_str(&ended.ok()).unwrap()
}

#[test]
fn the_commands_say_what_the_tools_say() {
    let fixture = shop();
    let mut client = fixture.mcp();
    let found = inspect(&mut client, json!({"name": "with_tax"}));
    assert_eq!(sno(&fixture, &["inspect", "with_tax"]).ok(), found.text);
    let by_place = sno(&fixture, &["inspect", "src/cart.sno:2:25", "--json"]);
    assert_eq!(parsed(by_place), found.structured);

    let planned = client.call(
        "rename_symbol",
        json!({"name": "twice", "new_name": "again"}),
    );
    let by_file = ["rename", "twice", "again", "--file", "main.sno", "--json"];
    assert_eq!(parsed(sno(&fixture, &by_file)), planned.structured);

    assert_eq!(
        sno_json(&fixture, &["inspect", "nowhere"]).report(2)["code"],
        "not_found"
    );
    let clash = sno_json(&fixture, &["rename", "twice", "total", "--apply"]);
    assert_eq!(clash.report(1)["code"], "rename_clash");
}

#[test]
fn a_rename_shows_its_diff_and_writes_only_when_asked() {
    let fixture = shop();
    let (before, printed) = (
        contents(fixture.root()),
        sno(&fixture, &["run", "main.sno"]).ok(),
    );
    let shown = sno(&fixture, &["rename", "with_tax", "gross"]).succeeded();
    assert_holds(
        &shown.stdout,
        &[
            "+++ src/post.sno\n",
            "-postage = with_tax 5\n+postage = gross 5\n",
        ],
    );
    assert_holds(&shown.stderr, &["10 edits in 6 files", "without --apply"]);
    assert_eq!(contents(fixture.root()), before);

    // Nothing marks the top of this project, and its importers lie above and beside `src`.
    let done = sno_in(
        &fixture,
        "src",
        &["rename", "money.sno:5:1", "gross", "--apply"],
    );
    assert_holds(
        &done.stdout,
        &[
            "+++ ../main.sno\n",
            "+++ ../tests/tax.sno\n",
            "+++ cart.sno\n",
        ],
    );
    assert_holds(&done.stderr, &["Renamed the function"]);
    assert_eq!(sno(&fixture, &["run", "main.sno"]).ok(), printed);
    assert_holds(&sno(&fixture, &["test"]).ok(), &["2 passed, 0 failed"]);

    // So does the definition of a name that `tests` only imports.
    let back = sno_in(
        &fixture,
        "tests",
        &["rename", "gross", "with_tax", "--apply"],
    );
    assert_holds(&back.succeeded().stderr, &["10 edits in 6 files"]);
    assert_eq!(contents(fixture.root()), before);
}

#[test]
fn the_project_grows_to_hold_those_who_depend_on_it() {
    let fixture = Fixture::new();
    fs::create_dir(fixture.root().join(".git")).unwrap();
    let [_, app] = package_and_user(&fixture);
    fixture.write("other/sno.toml", "");
    fixture.write("other/deep/a.sno", "kilo = 1\n");
    fixture.write("other/b.sno", "import \"deep/a.sno\"\nmain = kilo\n");
    let found = |folder, more: &[&str]| {
        let arguments = [&["inspect", "--json", "kilo"], more].concat();
        places(&parsed(sno_in(&fixture, folder, &arguments))["references"])
    };
    assert_eq!(found("other/deep", &[]), ["../b.sno:2:8", "a.sno:1:1"]);
    let both = ["../app/main.sno:2:8", "lib.sno:1:1"];
    assert_eq!(found("units", &["--file", "lib.sno"]), both);
    assert_eq!(found("units", &["--root", "."]), both[1..]);

    fixture.write(".gitignore", "scratch\n");
    fixture.write("scratch/a.sno", "kilo = 2\n");
    assert_eq!(found("scratch", &[]), ["a.sno:1:1"]);

    fixture.write(app.join("main.sno"), "main = 1\n");
    let unused = parsed(sno_in(&fixture, "app", &["inspect", "kilo", "--json"]));
    assert_eq!(unused["import"], "units");
}
