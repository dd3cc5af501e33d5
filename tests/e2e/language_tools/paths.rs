//! Nothing that takes a path reads outside the root, blocks on a special file or loads a huge one.

use std::os::unix::fs::symlink;
use std::os::unix::net::UnixListener;

use serde_json::json;
use sno_tests::commands::make_fifo;
use sno_tests::{Client, Fixture};

use crate::{assert_holds, failure, run};

const SECRET: &str = "classified";

/// Makes each kind of path that must be refused, and gives it with the code of its refusal.
fn traps(fixture: &Fixture) -> Vec<(String, &'static str)> {
    let inside = |name: &str| fixture.root().join(name);
    let outside = fixture.folder().join("outside.sno");
    std::fs::write(&outside, format!("{SECRET} = 1\nmain = {SECRET}")).unwrap();
    symlink(&outside, inside("link.sno")).unwrap();
    symlink(fixture.folder(), inside("door")).unwrap();
    symlink("/dev/zero", inside("device.sno")).unwrap();
    make_fifo(&inside("fifo.sno"));
    UnixListener::bind(inside("s.sno")).unwrap();
    let huge = std::fs::File::create(inside("huge.sno")).unwrap();
    huge.set_len(1 << 30).unwrap();
    let named = [
        ("../outside.sno", "path_outside_root"),
        ("../absent.sno", "path_outside_root"),
        (outside.to_str().unwrap(), "path_outside_root"),
        ("link.sno", "path_outside_root"),
        ("door/outside.sno", "path_outside_root"),
        ("device.sno", "path_outside_root"),
        ("fifo.sno", "not_a_file"),
        ("s.sno", "not_a_file"),
        ("huge.sno", "file_too_large"),
    ];
    named.map(|(path, code)| (path.to_owned(), code)).into()
}

/// Every listed tool with an argument that names a file, so that a new one cannot be forgotten.
pub fn tools_with_paths(client: &mut Client) -> Vec<(String, &'static str)> {
    let listed = client.result("tools/list", json!({}));
    let tools = listed["tools"].as_array().unwrap().iter();
    let with_path = tools.filter_map(|tool| {
        let properties = &tool["inputSchema"]["properties"];
        let mut names = ["source_path", "test_pattern", "file", "path"].into_iter();
        let argument = names.find(|name| properties.get(name).is_some())?;
        Some((tool["name"].as_str()?.to_owned(), argument))
    });
    with_path.collect()
}

pub fn call_with_path(
    client: &mut Client,
    tool: &str,
    argument: &str,
    path: &str,
) -> sno_tests::ToolResult {
    let mut arguments = match tool {
        "get_context_for_edit" => json!({"line": 1}),
        "rename_symbol" => json!({"line": 1, "new_name": "other"}),
        "recipe" => json!({"task": "fix_from_error", "line": 1}),
        _ => json!({}),
    };
    arguments[argument] = path.into();
    client.call(tool, arguments)
}

#[test]
fn every_tool_that_takes_a_path_refuses_them() {
    let fixture = Fixture::new();
    let traps = traps(&fixture);
    let mut client = fixture.mcp();
    let tools = tools_with_paths(&mut client);
    assert!(tools.len() >= 3, "{tools:?}");
    for (tool, argument) in &tools {
        for (path, code) in &traps {
            let result = call_with_path(&mut client, tool, argument, path);
            assert_eq!(result.error()["code"], *code, "{tool} on {path}");
            assert!(!result.text.contains(SECRET));
        }
    }
}

#[test]
fn import_and_file_read_refuse_them() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    for (path, code) in traps(&fixture) {
        let mut programs = vec![
            format!("import {path:?}\nmain = 1"),
            format!("main = file_read {path:?}"),
        ];
        if code != "file_too_large" {
            programs.push(format!("main = fd_open {path:?}"));
        }
        for program in programs {
            failure(&mut client, &program, "permission_denied");
        }
    }
}

#[test]
fn a_search_for_tests_passes_them_by() {
    let fixture = Fixture::new();
    traps(&fixture);
    std::fs::rename(
        fixture.root().join("fifo.sno"),
        fixture.root().join(".gitignore"),
    )
    .unwrap();
    fixture.write("a.sno", "test \"fine\" = true");
    let report = fixture.mcp().call("sno_test", json!({})).ok().structured;
    assert_eq!(
        (&report["total"], &report["passed"]),
        (&json!(2), &json!(1))
    );
    assert_holds(&report["failures"][0]["stderr"], "file_too_large");
}

#[test]
fn without_a_root_only_code_works() {
    let fixture = Fixture::new();
    std::fs::write(fixture.user_home().join("a.sno"), "main = 1").unwrap();
    let mut shim = fixture.command("synoema-mcp");
    let mut client = Client::spawn(shim.current_dir(fixture.user_home())).initialized();
    assert_eq!(run(&mut client, "main = 1").ok().text, "1");
    for program in ["import \"a.sno\"", "main = file_read \"a.sno\""] {
        let error = failure(&mut client, program, "permission_denied");
        assert_holds(&error["message"], "no project root");
    }
    for (tool, argument) in tools_with_paths(&mut client) {
        let result = call_with_path(&mut client, &tool, argument, "a.sno");
        assert_eq!(result.error()["code"], "no_project_root", "{tool}");
    }
}

#[test]
fn a_home_inside_the_root_is_closed_but_for_its_packages() {
    let fixture = Fixture::with_home("project/home");
    let text = format!("main = {SECRET}\ntest \"{SECRET}\" = false");
    fixture.write("home/a.sno", text);
    symlink("home/a.sno", fixture.root().join("link.sno")).unwrap();
    let mut client = fixture.mcp();
    for path in ["home/a.sno", "link.sno"] {
        for (tool, argument) in tools_with_paths(&mut client) {
            let reply = call_with_path(&mut client, &tool, argument, path);
            assert!(
                reply.is_error && !reply.text.contains(SECRET),
                "{tool}: {}",
                reply.text
            );
        }
        failure(
            &mut client,
            &format!("import \"{path}\""),
            "permission_denied",
        );
    }
    assert_eq!(client.call("sno_test", json!({})).structured["total"], 0);
    sno_tests::commands::sno(&fixture, &["pkg", "add", "sno-csv"]).ok();
    run(&mut client, "import \"sno-csv\"\nmain = 1").ok();
}

#[test]
fn a_file_can_be_named_by_its_uri_and_tests_by_a_glob() {
    let fixture = Fixture::new();
    fixture.write("é b/one_test.sno", "test \"one\" = true");
    fixture.write("other.sno", "test \"other\" = true");
    let mut client = fixture.mcp();
    let mut check = |path: &str| client.call("sno_check", json!({"source_path": path}));
    let uri = check("é b/one_test.sno").structured["diagnostic_envelope"]["uri"].take();
    assert_eq!(check(uri.as_str().unwrap()).ok().structured["valid"], true);
    let outside = format!("file://{}/a.sno", fixture.folder().display());
    assert_eq!(check(&outside).error()["code"], "path_outside_root");
    for (glob, total) in [("*.sno", 2), ("**/*_test.sno", 1), ("*.txt", 0)] {
        let report = client.call("sno_test", json!({"test_pattern": glob}));
        assert_eq!(report.structured["total"], total, "{glob}");
    }
}
