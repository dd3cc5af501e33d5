//! The roots that an MCP client offers: how they are read, refused and served.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sno_tests::{Client, Fixture, ToolResult, program};

use crate::{assert_holds, finish, root_of};

fn handshake(command: &mut std::process::Command) -> Client {
    let mut client = Client::spawn(command);
    let opening = json!({"protocolVersion": "2025-11-25", "capabilities": {"roots": {}}});
    client.result("initialize", opening);
    client.notify("notifications/initialized", json!({}));
    client
}

fn asked(client: &mut Client) -> Value {
    let mut request = client.receive();
    assert_eq!(request["method"], "roots/list");
    request["id"].take()
}

fn list(client: &mut Client, id: Value, addresses: Value) {
    let roots = addresses.as_array().unwrap().iter();
    let roots: Value = roots.map(|uri| json!({"uri": uri})).collect();
    client.send(&json!({"jsonrpc": "2.0", "id": id, "result": {"roots": roots}}));
}

fn offering(fixture: &Fixture, addresses: Value) -> Client {
    let mut client = handshake(&mut fixture.command("synoema-mcp"));
    let id = asked(&mut client);
    list(&mut client, id, addresses);
    client
}

fn change(client: &mut Client, addresses: Value) {
    client.notify("notifications/roots/list_changed", json!({}));
    let id = asked(client);
    list(client, id, addresses);
}

/// A folder beside the working directory, whose program prints the folder's name three times.
fn project(fixture: &Fixture, path: &str) -> PathBuf {
    let folder = fixture.folder().join(path);
    let name = folder.file_name().unwrap().to_str().unwrap();
    let library = format!("lantern = \"{name}\"\ntest \"lit\" = lantern != \"\"\n");
    let main = format!(
        "import \"lib.sno\"\nmain = print (\"{name} \" ++ lantern ++ file_read \"data.txt\")\n"
    );
    fixture.write(folder.join("lib.sno"), library);
    fixture.write(folder.join("main.sno"), main);
    fixture.write(folder.join("data.txt"), format!(" {name}"));
    folder
}

fn run(client: &mut Client, path: impl serde::Serialize) -> ToolResult {
    client.call("sno_run", json!({"source_path": path}))
}

#[track_caller]
fn assert_runs_in(client: &mut Client, path: impl serde::Serialize, name: &str) {
    let ran = run(client, path).ok();
    let expected = format!("{name} {name} {name}\n()\n");
    assert_eq!(ran.structured["stdout"], expected, "{}", ran.text);
}

/// The sorted values of one field in a reply's list.
fn column(reply: ToolResult, list: &str, field: &str) -> Vec<String> {
    let rows = reply.ok().structured[list].take();
    let values = rows.as_array().unwrap().iter();
    let mut values = Vec::from_iter(values.map(|row| row[field].as_str().unwrap().to_owned()));
    values.sort();
    values
}

fn notes(client: &mut Client) -> String {
    client.call("session_info", json!({})).structured["root_notes"].to_string()
}

#[test]
fn a_root_is_taken_however_it_is_spelt() {
    let fixture = Fixture::new();
    let folder = project(&fixture, "my app");
    let (plain, mut client) = (folder.to_str().unwrap(), offering(&fixture, json!([])));
    let (escaped, backward) = (plain.replace(' ', "%20"), plain.replace('/', "\\"));
    for address in [
        plain.to_owned(),
        format!("file:{escaped}/"),
        format!("file://wsl.localhost/Ubuntu{escaped}"),
        format!("vscode-remote://wsl%2Bubuntu{escaped}"),
        format!(r"\\wsl$\Ubuntu{backward}"),
    ] {
        change(&mut client, json!([address]));
        assert_eq!(root_of(&mut client), json!(folder), "{address}");
        change(&mut client, json!([]));
        assert_eq!(root_of(&mut client), json!(fixture.root()));
    }
}

#[test]
fn a_variable_beats_the_clients_roots() {
    let fixture = Fixture::new();
    let folder = project(&fixture, "app");
    let mut shim = fixture.command("synoema-mcp");
    let mut client = handshake(shim.env("CLAUDE_PROJECT_DIR", &folder));
    assert_eq!(root_of(&mut client), json!(folder));
}

#[test]
fn a_root_that_cannot_be_served_is_named_and_nothing_takes_its_place() {
    let fixture = Fixture::new();
    let app = project(&fixture, "app");
    project(&fixture, "project");
    let mut client = offering(&fixture, json!([]));
    for (address, cause) in [
        (json!("file://build/src"), "another machine"),
        (json!("vscode-vfs://github/a/b"), "the scheme"),
        (json!("src"), "neither an absolute path"),
        (json!(r"Q:\gone"), "/mnt/q/gone here, which does not exist"),
        (json!(app.join("lib.sno")), "is a file"),
        (json!(fixture.user_home()), "home folder"),
        (json!("/"), "home folder"),
    ] {
        change(&mut client, json!([address]));
        let error = run(&mut client, "main.sno").error();
        assert_eq!(error["code"], "no_project_root");
        let message = error["message"].as_str().unwrap();
        assert_holds(message, address.as_str().unwrap());
        assert_holds(message, cause);

        change(&mut client, json!([address, app]));
        assert_runs_in(&mut client, "main.sno", "app");
        assert_holds(&notes(&mut client), cause);
        let searched = client.call("search_code", json!({"query": "nowhere"}));
        assert_holds(&searched.ok().text, cause);
    }
    change(&mut client, json!([7]));
    let imported = client.call("run", json!({"code": "import \"lib.sno\"\nmain = 1"}));
    assert_holds(&imported.error()["root_notes"].to_string(), "uri");
    crate::assert_answers(&mut client);
}

#[test]
fn a_list_that_is_late_or_unusable_is_told_of() {
    let fixture = Fixture::new();
    let app = project(&fixture, "app");
    let mut client = handshake(&mut fixture.command("synoema-mcp"));
    let id = asked(&mut client);
    assert_eq!(root_of(&mut client), json!(fixture.root()));
    assert_holds(&notes(&mut client), "has not answered");
    list(&mut client, id, json!([app]));
    assert_eq!(notes(&mut client), "null");
    for (key, answer) in [
        ("error", json!({"code": -32601, "message": "No such"})),
        ("result", json!({"folders": "No such"})),
    ] {
        client.notify("notifications/roots/list_changed", json!({}));
        let id = asked(&mut client);
        client.send(&json!({"jsonrpc": "2.0", "id": id, key: answer}));
        assert_eq!(root_of(&mut client), json!(app));
        assert_holds(&notes(&mut client), "No such");
    }
}

#[test]
fn a_file_is_found_and_run_in_the_root_that_holds_it() {
    let fixture = Fixture::new();
    let [app, web, other] = ["app", "far/web", "other"].map(|it| project(&fixture, it));
    fixture.write(web.join("only.sno"), "import \"bad.sno\"\nmain = x");
    fixture.write(web.join("bad.sno"), "x = 1 + true");
    fixture.write(app.join("bad.sno"), "x = 1");
    let mut client = offering(&fixture, json!([app, web]));
    assert_runs_in(&mut client, "app/main.sno", "app");
    assert_runs_in(&mut client, "web/main.sno", "web");
    assert_runs_in(&mut client, web.join("main.sno"), "web");
    let twice = run(&mut client, "main.sno").error();
    assert_eq!(
        twice["llm_hint"],
        "Give one of: app/main.sno, web/main.sno."
    );
    let checked = client.call("sno_check", json!({"source_path": "only.sno"}));
    let origins = column(checked, "diagnostics", "source_origin");
    assert_eq!(origins, ["import:web/bad.sno"]);
    let summary = client.call("file_summary", json!({"file": "only.sno"}));
    assert_holds(&summary.ok().text, "web/only.sno");
    fixture.write(web.join("extra.sno"), "extra = file_read \"data.txt\"");
    let code = json!({"code": "import \"extra.sno\"\nmain = print extra"});
    assert_eq!(client.call("run", code).ok().structured["stdout"], " web\n");

    std::os::unix::fs::symlink(&other, web.join("link")).unwrap();
    fixture.write(web.join(".env"), "x = 1");
    for (path, code) in [
        (json!(other.join("main.sno")), "path_outside_root"),
        (json!("../other/main.sno"), "path_outside_root"),
        (json!("web/link/main.sno"), "path_outside_root"),
        (json!(".env"), "permission_denied"),
        (json!("absent.sno"), "not_found"),
    ] {
        assert_eq!(run(&mut client, &path).error()["code"], code, "{path}");
    }
    let peek = format!("main = file_read {:?}", app.join("data.txt"));
    fixture.write(web.join("peek.sno"), peek);
    assert_eq!(
        run(&mut client, "peek.sno").structured["status"],
        "runtime_error"
    );
    change(&mut client, json!([app]));
    let withdrawn = run(&mut client, web.join("main.sno")).error();
    assert_eq!(withdrawn["code"], "path_outside_root");
}

#[test]
fn the_project_tools_cover_every_root_once() {
    let fixture = Fixture::new();
    let folders = ["a/app", "b/app", "a/app/inner"].map(|it| project(&fixture, it));
    let [first, second, inner] = &folders;
    let again = format!("file://{}/", first.display());
    let mut client = offering(&fixture, json!([first, second, again, inner]));
    let names = ["a/app", "b/app", "inner"];
    let libraries = names.map(|name| format!("{name}/lib.sno"));
    let info = client.call("session_info", json!({}));
    assert_eq!(column(info, "roots", "name"), names);
    let found = client.call("search_code", json!({"query": "test lit"}));
    assert_eq!(column(found, "matches", "file"), libraries);
    let query = json!({"query": "lantern", "scopes": ["sno"], "k": 50});
    let mut sources = column(client.call("search_unified", query), "hits", "source");
    sources.retain(|source| source.ends_with("lib.sno"));
    sources.dedup();
    assert_eq!(sources, libraries);
    let overview = client.call("project_overview", json!({}));
    assert_eq!(column(overview, "crates", "name"), names);
    for (name, library) in names.iter().zip(&libraries) {
        let api = client.call("crate_info", json!({"crate_name": name}));
        assert!(column(api, "items", "file").contains(library));
        client.call("doc_query", json!({"file": library})).ok();
    }
    let twice = client.call("crate_info", json!({"crate_name": "app"}));
    assert_holds(&twice.error().to_string(), "several roots");
    for (pattern, total) in [
        (".", 3),
        ("a/app", 2),
        ("inner", 1),
        ("l*.sno", 3),
        ("b/app/*", 1),
    ] {
        let report = client.call("sno_test", json!({"test_pattern": pattern}));
        assert_eq!(report.ok().structured["passed"], total, "{pattern}");
    }
    assert_runs_in(&mut client, "inner/main.sno", "inner");
    fixture.write(
        inner.join("up.sno"),
        "import \"../lib.sno\"\nmain = print lantern",
    );
    assert_eq!(run(&mut client, "up.sno").structured["stdout"], "app\n()\n");
}

#[test]
fn a_declaration_in_a_later_root_outranks_mentions_in_the_first() {
    let fixture = Fixture::new();
    let [app, web] = ["app", "web"].map(|it| project(&fixture, it));
    fixture.write(app.join("use.py"), "print(Beacon())\nprint(Beacon)\n");
    fixture.write(web.join("shop/light.py"), "class Beacon:\n    pass\n");
    let mut client = offering(&fixture, json!([app, web]));
    let found = client.call("search_code", json!({"query": "Beacon"})).ok();
    assert_eq!(found.structured["matches"][0]["file"], "web/shop/light.py");
    let query = json!({"query": "Beacon", "scopes": ["code"]});
    let found = client.call("search_unified", query).ok();
    assert_eq!(found.structured["hits"][0]["source"], "web/shop/light.py");
    let api = client.call("crate_info", json!({"crate_name": "shop"}));
    assert_eq!(column(api, "items", "file"), ["web/shop/light.py"]);
}

#[test]
fn a_root_that_git_ignores_in_the_root_around_it_is_served_too() {
    let fixture = Fixture::new();
    let (app, inner) = (project(&fixture, "app"), fixture.folder().join("app/inner"));
    fixture.write(app.join(".gitignore"), "inner/\n");
    let user = fixture.write(
        inner.join("up.sno"),
        "import \"../lib.sno\"\nglow = lantern\n",
    );
    let mut client = offering(&fixture, json!([app, inner]));
    let found = client.call("search_code", json!({"query": "glow"}));
    assert_eq!(column(found, "matches", "file"), ["inner/up.sno"]);
    let found = client.call("inspect_symbol", json!({"name": "glow"}));
    assert_eq!(column(found, "references", "file"), ["inner/up.sno"]);
    let renaming = json!({"name": "lantern", "new_name": "lamp", "apply": true});
    client.call("rename_symbol", renaming).ok();
    assert_holds(&std::fs::read_to_string(user).unwrap(), "glow = lamp");
    let checked = client.call("sno_check", json!({"source_path": "."})).ok();
    assert_eq!(checked.structured["valid"], true, "{}", checked.text);
    assert_eq!(checked.structured["files"], 3);
    let tried = client.call("feedback_loop", json!({"source_path": "app/main.sno"}));
    assert_holds(&tried.ok().text, "app app app");
}

#[test]
fn roots_beyond_the_limit_are_named() {
    let fixture = Fixture::new();
    let folders = (1..=17).map(|number| project(&fixture, &format!("p{number}")));
    let mut client = offering(&fixture, json!(Vec::from_iter(folders)));
    assert_runs_in(&mut client, "p16/main.sno", "p16");
    assert_holds(&notes(&mut client), "p17` is beyond the limit of 16 roots");
}

#[test]
fn the_typescript_sdks_roots_are_served() {
    let fixture = Fixture::new();
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/e2e/daemon/roots.cjs");
    let mut node = fixture.other_command("node");
    node.envs(std::env::var_os("NODE_PATH").map(|path| ("NODE_PATH", path)));
    node.arg(script).arg(program("synoema-mcp"));
    node.args(["one", "two"].map(|name| project(&fixture, name)));
    let (status, printed) = finish(&mut node);
    assert_eq!(status, 0, "{printed}");
    assert_holds(&printed, "one one one\n()\ntwo two two\n");
}
