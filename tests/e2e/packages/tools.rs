//! `search_packages` and `suggest_packages`, through the shim and the daemon.

use serde_json::json;
use sno_tests::Fixture;

use crate::support::{FolderServer, Sno, package, use_registry};

#[test]
fn a_suggestion_leads_to_a_program_that_runs() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    let code = "main = moving_average 2 [2.0 4.0]\n";
    let reply = client.call("suggest_packages", json!({"code": code})).ok();
    let found = &reply.structured["packages"][0];
    assert_eq!(found["provides"], json!(["moving_average"]));
    let [import, install] = ["import", "install"].map(|key| found[key].as_str().unwrap());
    assert!(reply.text.contains(import) && reply.text.contains(install));

    let program = json!({"code": format!("{import}\n{code}")});
    assert_eq!(
        client.call("run", program.clone()).error()["code"],
        "import_not_found"
    );
    fixture.ok(install.strip_prefix("sno ").unwrap());
    assert_eq!(client.call("run", program.clone()).ok().text, "[2.0 3.0]");
    fixture.ok("pkg remove sno-signal");
    assert_eq!(
        client.call("run", program).error()["code"],
        "import_not_found"
    );
}

#[test]
fn suggestions_follow_a_task_and_say_what_nothing_provides() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    let mut suggest = |arguments| client.call("suggest_packages", arguments);
    let by_task = suggest(json!({"task": "read a spreadsheet export"})).ok();
    assert_eq!(by_task.structured["packages"][0]["name"], "sno-csv");

    let own_definition = suggest(json!({"code": "debounce x = x\nmain = debounce origami"})).ok();
    assert_eq!(own_definition.structured["packages"], json!([]));
    assert!(own_definition.text.contains("No package exports: origami"));

    let despite_import =
        suggest(json!({"code": "import \"gone.sno\"\nmain = csv_parse \"a\""})).ok();
    assert_eq!(despite_import.structured["packages"][0]["name"], "sno-csv");
    assert_eq!(suggest(json!({})).error()["code"], "bad_argument");
}

#[test]
fn search_covers_the_installed_and_the_registry_and_says_when_it_cuts() {
    let fixture = Fixture::new();
    let tasks = "[package.use_cases]\ntasks = [\"convert furlongs\"]";
    fixture.ok(&format!(
        "pkg add {}",
        package(&fixture, "kelvin@1.0.0", tasks, "zero = 273\n")
    ));
    for number in 0..11 {
        let folder = package(&fixture, &format!("unit{number}@1.0.0"), tasks, "one = 1\n");
        fixture.ok(&format!("pkg pack {folder} --registry shelf"));
    }
    let server = FolderServer::start(fixture.root().join("shelf"));
    use_registry(&fixture, &server.url());

    let reply = fixture
        .mcp()
        .call("search_packages", json!({"query": "furlong"}))
        .ok();
    let packages = reply.structured["packages"].as_array().unwrap();
    assert_eq!(packages[0]["source"], "installed");
    assert_eq!(packages[1]["source"], "registry");
    assert!(packages.len() == 10 && reply.text.ends_with("Cut to the best 10 of 12 packages."));
}

#[test]
fn a_registry_that_is_away_costs_only_a_notice() {
    let fixture = Fixture::new();
    use_registry(&fixture, fixture.folder().join("absent").to_str().unwrap());
    let reply = fixture
        .mcp()
        .call("search_packages", json!({"query": "http"}))
        .ok();
    assert!(
        reply.text.starts_with("sno-http@") && reply.text.contains("The registry was left out")
    );
}
