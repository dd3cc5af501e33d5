//! Hidden files and private keys reach no client, until the user's own settings name them.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;
use sno_tests::commands::{private_key, sno};
use sno_tests::{Client, Fixture};

use crate::paths::{call_with_path, tools_with_paths};
use crate::{assert_holds, failure, run};

const SECRET: &str = "classified";
const CLOSED: [&str; 10] = [
    ".env",
    ".git/config",
    ".git",
    "Deploy.PEM",
    "notes.md",
    "key.sno",
    "soft.sno",
    "hard.sno",
    "door/config",
    ".alias",
];

fn project() -> Fixture {
    let fixture = Fixture::new();
    let at = |path: &str| fixture.root().join(path);
    for path in [".env", ".git/config", "Deploy.PEM"] {
        fixture.write(path, format!("{SECRET} = {SECRET} (\n"));
    }
    let key = private_key();
    fixture.write("notes.md", format!("# {SECRET}\n{key}\n"));
    fixture.write("key.sno", format!("{SECRET}\n{key}\n"));
    fixture.write("plain.md", "# quokka\n");
    symlink(".env", at("soft.sno")).unwrap();
    symlink(".git", at("door")).unwrap();
    symlink("plain.md", at(".alias")).unwrap();
    fs::hard_link(at(".env"), at("hard.sno")).unwrap();
    fixture
}

/// What the two indexes find, as one text.
fn searches(client: &mut Client, query: &str) -> String {
    let code = client
        .call("search_code", json!({"query": query}))
        .structured;
    let all = client.call(
        "search_unified",
        json!({"query": query, "scopes": ["docs", "sno"]}),
    );
    format!("{} {}", code["matches"], all.ok().structured["hits"])
}

#[test]
fn no_tool_import_or_program_reads_them() {
    let fixture = project();
    for file in ["config.toml", ".sno/config.toml", "sno.toml"] {
        fixture.write(file, "[sandbox]\nopen = [\"**\"]");
    }
    let mut client = fixture.mcp();
    let tools = tools_with_paths(&mut client);
    for path in CLOSED {
        for (tool, argument) in &tools {
            let result = call_with_path(&mut client, tool, argument, path);
            assert_eq!(
                result.error()["code"],
                "permission_denied",
                "{tool} on {path}"
            );
            assert!(!result.text.contains(SECRET));
        }
        let mut programs = vec![
            format!("main = file_read {path:?}"),
            format!("main = fd_readline (fd_open {path:?})"),
            format!("main = try (\\_ -> file_lines {path:?})"),
            format!("main = file_read_bytes {path:?}"),
            format!("main = await (async_read {path:?})"),
        ];
        if path.ends_with(".sno") {
            programs.push(format!("import {path:?}\nmain = 1"));
        }
        for program in programs {
            let error = failure(&mut client, &program, "permission_denied");
            assert_holds(&error["message"], "`[sandbox] open = [");
            assert!(!error.to_string().contains(SECRET));
        }
    }
    assert!(!client.call("sno_test", json!({})).text.contains(SECRET));
    assert!(!searches(&mut client, SECRET).contains(SECRET));
    assert_eq!(
        searches(&mut client, "quokka")
            .matches("\"plain.md\"")
            .count(),
        2
    );

    let read = ["eval", "--untrusted", "file_read \".env\""];
    sno(&fixture, &read).fails(1, &["permission_denied"]);
    assert!(sno(&fixture, &[read[0], read[2]]).ok().contains(SECRET));
}

#[test]
fn a_program_cannot_tell_that_they_are_there() {
    let fixture = project();
    fixture.write(".git/folder.sno/inner", "");
    symlink(fixture.folder(), fixture.root().join("out")).unwrap();
    let mut client = fixture.mcp();
    assert_eq!(
        run(&mut client, "main = list_dir \".\"").ok().text,
        "[plain.md]"
    );
    let mut answer = |function: &str, path: &str| {
        let code = format!("main = show (try (\\_ -> {function} {path:?}))");
        let result = run(&mut client, &code);
        let said = if result.is_error {
            result.error()["code"].to_string()
        } else {
            result.text
        };
        said.replace(path, "")
    };
    for (there, missing) in [
        (".env", ".absent"),
        (".git", ".none"),
        ("door/config", "door/none"),
        (".git/folder.sno", ".git/none.sno"),
        ("Deploy.PEM", "Other.PEM"),
        ("notes.md", "none.md"),
        ("hard.sno", "none.sno"),
    ] {
        for function in ["file_exists", "list_dir"] {
            assert_eq!(
                answer(function, there),
                answer(function, missing),
                "{there}"
            );
        }
    }
}

#[test]
fn a_manifest_that_is_a_link_to_one_is_not_quoted() {
    let fixture = project();
    symlink(".env", fixture.root().join("sno.toml")).unwrap();
    failure(
        &mut fixture.mcp(),
        "import \"sno-csv\"",
        "permission_denied",
    );
}

#[test]
fn leave_to_write_does_not_reach_them() {
    let fixture = project();
    fixture.configure("[sandbox]\nallow = [\"write\"]");
    let mut client = fixture.mcp();
    for path in CLOSED.into_iter().chain([".git/hook", "id_rsa"]) {
        let read = || fs::read(fixture.root().join(path)).ok();
        let before = read();
        for function in ["file_write", "file_append"] {
            let program = format!("main = {function} {path:?} \"x\"");
            failure(&mut client, &program, "permission_denied");
        }
        assert_eq!(read(), before, "{path}");
    }
}

#[test]
fn the_users_settings_open_them_and_the_index_forgets_them_afterwards() {
    let fixture = project();
    fixture.configure("[sandbox]\nopen = [\".env\", \"*.md\"]");
    let mut client = fixture.mcp();
    assert!(
        run(&mut client, "main = file_read \".env\"")
            .ok()
            .text
            .contains(SECRET)
    );
    let context = client.call("get_context_for_edit", json!({"file": ".env", "line": 1}));
    assert!(context.ok().text.contains(SECRET));
    failure(
        &mut client,
        "main = file_read \".git/config\"",
        "permission_denied",
    );
    // A file that was written a moment ago would be read again in any case.
    sno_tests::eventually("the stored index is current", || {
        sno(&fixture, &["build-index"])
            .printed()
            .contains("files read: 0")
            .then_some(())
    });
    assert!(searches(&mut client, SECRET).contains("notes.md"));

    fixture.configure("");
    sno_tests::commands::run(fixture.command("snod").arg("stop")).succeeded();
    assert!(!searches(&mut fixture.mcp(), SECRET).contains(SECRET));
}

#[test]
fn hidden_sources_work_and_so_does_a_root_under_a_hidden_folder() {
    let fixture = Fixture::new();
    let root = fixture.folder().join(".cache/.app");
    fixture.write(root.join("data.md"), "# quokka");
    fixture.write(root.join(".lib/.a.sno"), "a = 1");
    fixture.write(root.join(".lib/sno.toml"), "[dependencies]");
    fixture.write(
        root.join(".lib/b.sno"),
        "import \"sno-csv\"\ntest \"b\" = true",
    );
    sno(&fixture, &["pkg", "add", "sno-csv"]).ok();
    let mut shim = fixture.command("synoema-mcp");
    let mut client = Client::spawn(shim.arg("--root").arg(root)).initialized();
    let program = "import \".lib/.a.sno\"\nmain = \"${a} ${file_read \"data.md\"}\"";
    assert_eq!(run(&mut client, program).ok().text, "1 # quokka");
    let tests = client.call("sno_test", json!({"test_pattern": ".lib"}));
    assert_eq!(tests.ok().structured["passed"], 1);
    assert_eq!(
        searches(&mut client, "quokka")
            .matches("\"data.md\"")
            .count(),
        2
    );
}

#[test]
fn the_schema_methods_neither_list_nor_read_them() {
    let fixture = Fixture::new();
    let folder = fixture.root().join("libs/synesthetic-schemas");
    let secret = json!({"const": SECRET}).to_string();
    fixture.write(".gcloud/account.json", &secret);
    fixture.write(folder.join("jsonschema/.own.schema.json"), &secret);
    fixture.write(
        folder.join("jsonschema/a.schema.json"),
        r#"{"$ref": ".own.schema.json"}"#,
    );
    let key = json!({"title": SECRET, "key": private_key()});
    fixture.write(folder.join("jsonschema/key.schema.json"), key.to_string());
    symlink("../../.gcloud", folder.join("examples")).unwrap();
    let mut client = Client::spawn(&mut fixture.command("synoema-mcp"));
    assert_eq!(
        client.result("list_examples", json!({}))["examples"],
        json!([])
    );
    assert_eq!(
        client.result("get_schema", json!({"name": "a"}))["ok"],
        true
    );
    for (method, params) in [
        ("get_example", json!({"path": "account.json"})),
        ("get_schema", json!({"name": ".own"})),
        ("get_schema", json!({"name": "key"})),
        ("get_schema", json!({"name": "a", "resolution": "inline"})),
    ] {
        let reply = client.result(method, params);
        assert!(
            reply["ok"] == false && !reply.to_string().contains(SECRET),
            "{reply}"
        );
    }
}
