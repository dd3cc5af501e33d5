//! `sno setup`: each client's file and entry.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sno_tests::{Client, Fixture, program};

use crate::support::*;

const CLINE: &str = "user/.cline/data/settings/cline_mcp_settings.json";

/// Each client, its file in the fixture, and the key of its servers.
pub const CLIENTS: [(&str, &str, &str); 7] = [
    (
        "claude",
        "user/.config/Claude/claude_desktop_config.json",
        "mcpServers",
    ),
    ("claude-code", "project/.mcp.json", "mcpServers"),
    ("cursor", "user/.cursor/mcp.json", "mcpServers"),
    ("cline", CLINE, "mcpServers"),
    ("zed", "user/.config/zed/settings.json", "context_servers"),
    ("vscode", "project/.vscode/mcp.json", "servers"),
    ("codex", "user/.codex/config.toml", "mcp_servers"),
];

/// A file without comments, as data.
#[track_caller]
pub fn load(path: &Path) -> Value {
    match path.extension().unwrap().to_str() {
        Some("toml") => toml::from_str(&read(path)).unwrap(),
        _ => serde_json::from_str(&read(path)).unwrap(),
    }
}

fn cursor_entry(fixture: &Fixture) -> Value {
    load(&fixture.user_home().join(".cursor/mcp.json"))["mcpServers"]["synoema"].clone()
}

#[test]
fn each_client_gets_an_entry_that_reaches_the_daemon() {
    let fixture = Fixture::with_home("a \"home\" of mine");
    let shim = fixture.link_programs().join("synoema-mcp");
    for (client, file, section) in CLIENTS {
        fixture.sno(&["setup", client]).succeeded();
        let mut expected =
            json!({"command": shim, "args": [], "env": {"SNO_HOME": fixture.home()}});
        if matches!(client, "cline" | "vscode") {
            expected["type"] = json!("stdio");
        }
        if client == "cline" {
            (expected["disabled"], expected["timeout"]) = (json!(false), json!(310));
        }
        let file = fixture.folder().join(file);
        assert_eq!(load(&file), json!({section: {"synoema": expected}}));

        let first = read(&file);
        assert!(
            fixture
                .sno(&["setup", client])
                .printed()
                .contains("up to date")
        );
        assert_eq!(read(&file), first);
        assert!(!file.with_added_extension("bak").exists());
    }

    // As a client would start it: from `/`, with little but what the entry says.
    let entry = cursor_entry(&fixture);
    let mut command = fixture.start(entry["command"].as_str().unwrap());
    command.env("SNO_HOME", entry["env"]["SNO_HOME"].as_str().unwrap());
    does_the_main_job(&mut Client::spawn(command.current_dir("/")).initialized());
}

#[test]
fn the_shim_is_the_one_beside_sno_until_one_is_installed() {
    let fixture = Fixture::with_home("user/.sno");
    fixture.sno(&["setup", "cursor"]).succeeded();
    let expected = json!({"command": built().join("synoema-mcp"), "args": [], "env": {}});
    assert_eq!(cursor_entry(&fixture), expected);

    fixture
        .sno(&["setup", "cursor", "--binary", "--dry-run"])
        .succeeded();
    assert!(!fixture.home().exists());
    fixture.sno(&["setup", "cursor", "--binary"]).succeeded();
    assert_eq!(
        cursor_entry(&fixture)["command"],
        json!(fixture.home().join("bin/synoema-mcp"))
    );
    assert_eq!(names_in(fixture.home().join("bin")), PROGRAMS);
}

#[test]
fn project_picks_the_projects_file_and_pins_the_root() {
    let fixture = Fixture::new();
    let pinned = json!(["--root", fixture.root()]);
    for (client, file, section, arguments) in [
        ("cursor", "project/.cursor/mcp.json", "mcpServers", &pinned),
        (
            "zed",
            "project/.zed/settings.json",
            "context_servers",
            &pinned,
        ),
        (
            "codex",
            "project/.codex/config.toml",
            "mcp_servers",
            &pinned,
        ),
        ("cline", CLINE, "mcpServers", &pinned),
        ("claude-code", "project/.mcp.json", "mcpServers", &json!([])),
    ] {
        for _twice in 0..2 {
            fixture.sno(&["setup", client, "--project"]).succeeded();
            assert_eq!(
                &load(&fixture.folder().join(file))[section]["synoema"]["args"],
                arguments
            );
        }
    }
    assert_eq!(names_in(fixture.user_home()), [".cline"]);

    let mut at_home = fixture.start(program("sno"));
    at_home
        .args(["setup", "vscode"])
        .current_dir(fixture.user_home());
    run(&mut at_home).says(2, "too wide to be a project");
}

#[test]
fn cline_is_set_up_wherever_it_is_installed() {
    let fixture = Fixture::new();
    let extension = ".config/Code/User/globalStorage/saoudrizwan.claude-dev";
    let extension = fixture.user_home().join(extension);
    fs::create_dir_all(&extension).unwrap();
    let files: [PathBuf; 2] = [
        extension.join("settings/cline_mcp_settings.json"),
        fixture.folder().join(CLINE),
    ];
    let registered = || {
        let has_entry = |file: &PathBuf| file.exists() && read(file).contains("\"synoema\"");
        files.each_ref().map(has_entry)
    };
    fixture.sno(&["setup", "cline"]).succeeded();
    assert_eq!(registered(), [true, false]);
    fixture.write(&files[1], "{}");
    fixture.sno(&["setup", "cline"]).succeeded();
    assert_eq!(registered(), [true, true]);

    // One file that cannot be read keeps the other as it is, too.
    let good = read(&files[0]);
    fixture.write(&files[0], "{");
    fixture
        .sno(&["setup", "cline", "--remove"])
        .says(1, "Nothing was changed");
    assert_eq!(registered(), [false, true]);
    fixture.write(&files[0], good);
    fixture.sno(&["setup", "cline", "--remove"]).succeeded();
    assert_eq!(registered(), [false, false]);
}

#[test]
fn moved_settings_are_found() {
    let fixture = Fixture::new();
    for (client, variable, file) in [
        ("zed", "XDG_CONFIG_HOME", "zed/settings.json"),
        ("codex", "CODEX_HOME", "config.toml"),
    ] {
        let mut sno = fixture.start(program("sno"));
        run(sno.args(["setup", client]).env(variable, fixture.root())).succeeded();
        assert!(read(fixture.root().join(file)).contains("synoema-mcp"));
    }
    let claude = fixture
        .user_home()
        .join("Library/Application Support/Claude");
    fs::create_dir_all(&claude).unwrap();
    fixture.sno(&["setup", "claude"]).succeeded();
    assert_eq!(names_in(claude), ["claude_desktop_config.json"]);
    assert_eq!(names_in(fixture.user_home()), ["Library"]);
}

#[test]
fn a_dry_run_and_a_needless_removal_write_nothing() {
    let fixture = Fixture::new();
    for (client, ..) in CLIENTS {
        let diff = fixture.sno(&["setup", client, "--dry-run"]).printed();
        assert!(
            diff.lines()
                .any(|line| line.starts_with('+') && line.contains("synoema-mcp"))
        );
        assert!(
            fixture
                .sno(&["setup", client, "--remove"])
                .printed()
                .contains("no synoema entry")
        );
    }
    assert!(names_in(fixture.user_home()).is_empty() && names_in(fixture.root()).is_empty());
    fixture
        .sno(&["setup", "emacs"])
        .says(2, "claude-code, cursor, cline, zed, vscode, codex");
}
