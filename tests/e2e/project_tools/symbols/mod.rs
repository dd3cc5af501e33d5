//! `inspect_symbol` and `rename_symbol`, and the commands that do the same.

mod commands;
mod inspecting;
mod midway;
mod renaming;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sno_tests::{Client, Fixture, ToolResult};

use crate::list;

const MONEY: &str = "type Cents = Int

--- Adds a fifth.
--- example: with_tax 100 == 120
with_tax : Cents -> Cents
  requires amount >= 0
with_tax amount = amount + amount / 5
";

/// Six files, with eight calls of `with_tax`, and three other things that are spelt the same.
fn shop() -> Fixture {
    let fixture = Fixture::new();
    fixture.write("src/money.sno", MONEY);
    fixture.write(
        "src/cart.sno",
        "import \"money.sno\"\ntotal prices = sum (map with_tax prices)\ntwice n = with_tax (with_tax n)\n",
    );
    fixture.write(
        "src/report.sno",
        "import \"money.sno\" as Money\nline n = \"é ${Money.with_tax n} with_tax\" -- with_tax\n",
    );
    fixture.write(
        "src/post.sno",
        "import \"money.sno\"\npostage = with_tax 5\nflat with_tax = with_tax + 1\n",
    );
    fixture.write(
        "tests/tax.sno",
        "import \"../src/money.sno\"\ntest \"nothing\" = with_tax 0 == 0\n",
    );
    fixture.write(
        "main.sno",
        "import \"src/cart.sno\"\nimport \"src/report.sno\"\nimport \"src/post.sno\"\n\
         main = print (line 10); [(total [10 20]) (twice 25) (flat postage) (with_tax 50)]\n",
    );
    fixture
}

#[track_caller]
fn inspect(client: &mut Client, arguments: Value) -> ToolResult {
    client.call("inspect_symbol", arguments).ok()
}

/// As in `main.sno:3:8`.
fn place(at: &Value) -> String {
    format!(
        "{}:{}:{}",
        at["file"].as_str().unwrap(),
        at["line"],
        at["col"]
    )
}

fn places(entries: &Value) -> Vec<String> {
    list(entries).iter().map(place).collect()
}

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = walkdir::WalkDir::new(folder)
        .into_iter()
        .map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file());
    files
        .map(|file| (file.path().to_owned(), fs::read(file.path()).unwrap()))
        .collect()
}

/// A client that offers these folders as its roots.
fn offering(fixture: &Fixture, roots: &[&Path]) -> Client {
    let mut client = Client::spawn(&mut fixture.command("synoema-mcp"));
    let opening = json!({"protocolVersion": "2025-11-25", "capabilities": {"roots": {}}});
    client.result("initialize", opening);
    client.notify("notifications/initialized", json!({}));
    let id = client.receive()["id"].take();
    let roots: Value = roots.iter().map(|root| json!({"uri": root})).collect();
    client.send(&json!({"jsonrpc": "2.0", "id": id, "result": {"roots": roots}}));
    client
}

/// The package `units`, and beside it a project that depends on its folder.
fn package_and_user(fixture: &Fixture) -> [PathBuf; 2] {
    let [units, app] = ["units", "app"].map(|name| fixture.root().join(name));
    fixture.write(
        units.join("sno.toml"),
        "[package]\nname = \"units\"\nversion = \"1.0.0\"\n",
    );
    fixture.write(units.join("lib.sno"), "kilo n = n * 1000\n");
    fixture.write(
        app.join("sno.toml"),
        "[dependencies]\nunits = { path = \"../units\" }\n",
    );
    fixture.write(app.join("main.sno"), "import \"units\"\nmain = kilo 2\n");
    [units, app]
}
