//! The `dev` and `sounio` tools, through the shim and the daemon.

mod all_text;
mod budgets;
mod checkouts;
mod confinement;
mod declarations;
mod describing;
mod folders;
mod freshness;
mod recipes;
mod searching;
mod sounio;
mod sounio_compile;
mod sounio_process;
mod symbols;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use sno_tests::commands::{assert_holds, make_fifo};
use sno_tests::{Client, Fixture, ToolResult};

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("..")
        .canonicalize()
        .unwrap()
}

/// A debug build takes most of a call's usual time to parse this repository.
fn patient_fixture() -> Fixture {
    let fixture = Fixture::new();
    fixture.configure("[limits]\ntimeout_sec = 120\n");
    fixture
}

fn client_at(fixture: &Fixture, root: &Path) -> Client {
    Client::spawn(fixture.command("synoema-mcp").arg("--root").arg(root)).initialized()
}

fn stand_in() -> PathBuf {
    repository().join("tests/e2e/project_tools/souc.sh")
}

/// A shim whose Sounio compiler is the stand-in.
fn shim_with_souc(fixture: &Fixture) -> Command {
    let mut shim = fixture.command("synoema-mcp");
    shim.env("SOUC_BIN", stand_in());
    shim
}

fn client_with_souc(fixture: &Fixture) -> Client {
    Client::spawn(&mut shim_with_souc(fixture)).initialized()
}

#[track_caller]
fn about(client: &mut Client, tool: &str, file: &str) -> ToolResult {
    client.call(tool, json!({"file": file})).ok()
}

/// The places that a search gives, as `file:line`, the best first.
#[track_caller]
fn found(client: &mut Client, query: &str) -> Vec<String> {
    places(&client.call("search_code", json!({"query": query})).ok())
}

/// What `search_unified` gives for the project's own files.
#[track_caller]
fn unified(client: &mut Client, query: &str) -> Value {
    let arguments = json!({"query": query, "k": 50, "scopes": ["code", "sno", "docs"]});
    client.call("search_unified", arguments).ok().structured
}

/// The files in which `search_code` finds a word, by name. `search_unified` must agree.
#[track_caller]
fn files_in_both(client: &mut Client, word: &str) -> Vec<String> {
    let name = |value: &Value| value.as_str().unwrap().to_owned();
    let lines = client
        .call("search_code", json!({"query": word, "k": 50}))
        .ok();
    let files = list(&lines.structured["matches"]).iter();
    let files: BTreeSet<String> = files.map(|hit| name(&hit["file"])).collect();
    let chunks = unified(client, word);
    let hits = list(&chunks["hits"]).iter();
    let holders = hits.filter(|hit| name(&hit["text"]).to_lowercase().contains(word));
    let mut sources: BTreeSet<String> = holders.map(|hit| name(&hit["source"])).collect();
    sources.retain(|source| !source.starts_with("synoema://"));
    assert_eq!(files, sources, "{word}");
    files.into_iter().collect()
}

fn places(result: &ToolResult) -> Vec<String> {
    let place = |hit: &Value| format!("{}:{}", hit["file"].as_str().unwrap(), hit["line"]);
    list(&result.structured["matches"])
        .iter()
        .map(place)
        .collect()
}

#[track_caller]
fn list(value: &Value) -> &[Value] {
    value
        .as_array()
        .unwrap_or_else(|| panic!("{value} is no list"))
}
