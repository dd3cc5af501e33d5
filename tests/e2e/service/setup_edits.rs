//! `sno setup`: what becomes of a file that is already there.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use serde_json::json;
use sno_tests::Fixture;

use crate::setup::{CLIENTS, load};
use crate::support::*;

const ZED: &str = r#"// Zed settings
{
    /* "theme": "One Light", */
    "theme": "Ayu Dark", // nicer
    "ui_font_size": 16.50,
    "context_servers": {
        // Ours
        "other": { "command": "other // not a comment", "args": ["é"] },
    },
}
"#;

const CODEX: &str = r#"# Codex settings
model = "o3"   # nicer

[mcp_servers.other]   # Ours
command = 'other'

# The end
[history]
since = 2024-01-01T00:00:00Z
"#;

fn with_file(client: &str, contents: impl AsRef<[u8]>) -> (Fixture, PathBuf) {
    let fixture = Fixture::new();
    let (_, file, _) = CLIENTS
        .into_iter()
        .find(|(name, ..)| *name == client)
        .unwrap();
    let file = fixture.write(fixture.folder().join(file), contents);
    (fixture, file)
}

#[test]
fn comments_layout_and_other_servers_stay_and_removal_restores_the_file() {
    let as_on_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let plain = "{\n\t\"mcpServers\": {\n\t\t\"other\": {\"n\": 12345678901234567890123}\n\t}\n}";
    for (client, text) in [("zed", ZED), ("codex", CODEX), ("claude", plain)] {
        for before in [text.to_owned(), as_on_windows(text)] {
            let (fixture, file) = with_file(client, &before);
            fixture.sno(&["setup", client]).succeeded();
            let after = read(&file);
            assert!(after.contains("synoema-mcp"), "{after}");
            let mut kept = after.lines();
            for line in before.lines() {
                assert!(
                    kept.any(|kept| kept.starts_with(line)),
                    "lost `{line}`:\n{after}"
                );
            }
            assert_eq!(
                after.replace("\r\n", "").contains('\n'),
                !before.contains('\r')
            );
            assert_eq!(read(file.with_added_extension("bak")), before);

            fixture.sno(&["setup", client]).succeeded();
            assert_eq!(read(&file), after);
            fixture.sno(&["setup", client, "--remove"]).succeeded();
            assert_eq!(read(&file), before);
            assert_eq!(read(file.with_added_extension("bak")), before);
            assert_eq!(read(file.with_added_extension("bak.1")), after);
        }
    }
}

#[test]
fn what_the_user_added_to_the_entry_stays() {
    let entry = json!({"command": "/gone/synoema-mcp", "args": ["--root", "/old", "--tools", "dev"],
        "env": {"SOUC_BIN": "/opt/souc"}, "disabled": true, "autoApprove": ["eval"]});
    let (fixture, file) = with_file(
        "cline",
        json!({"mcpServers": {"synoema": entry}}).to_string(),
    );
    fixture.sno(&["setup", "cline", "--project"]).succeeded();
    let expected = json!({"type": "stdio", "command": built().join("synoema-mcp"),
        "args": ["--root", fixture.root(), "--tools", "dev"], "disabled": true, "timeout": 310,
        "env": {"SOUC_BIN": "/opt/souc", "SNO_HOME": fixture.home()}, "autoApprove": ["eval"]});
    assert_eq!(load(&file)["mcpServers"]["synoema"], expected);
}

#[test]
fn an_entry_for_another_server_is_taken_over_in_each_spelling_of_toml() {
    for before in [
        "[mcp_servers.synoema] # mine\ncommand = \"npx\" # mine\nargs = [\"-y\"]\n[mcp_servers.synoema.env]\nA = \"b\"\n",
        "mcp_servers = { synoema = { url = \"http://localhost\", env = { A = \"b\" } } } # mine\n",
        "[mcp_servers]\nsynoema.command = \"npx\" # mine\nsynoema.env.A = \"b\"\n",
    ] {
        let (fixture, file) = with_file("codex", before);
        fixture.sno(&["setup", "codex"]).succeeded();
        let expected = json!({"command": built().join("synoema-mcp"), "args": [],
            "env": {"A": "b", "SNO_HOME": fixture.home()}});
        assert_eq!(load(&file), json!({"mcp_servers": {"synoema": expected}}));
        assert_eq!(
            read(&file).matches("# mine").count(),
            before.matches("# mine").count()
        );
        fixture.sno(&["setup", "codex", "--remove"]).succeeded();
        assert!(!read(&file).contains("synoema"));
    }
}

#[test]
fn removal_keeps_the_comments_above_the_entry() {
    for (client, before) in [
        (
            "codex",
            "# [mcp_servers.spare]\n\n[mcp_servers.synoema]\ncommand = \"x\"\n",
        ),
        (
            "vscode",
            "{\"servers\": {\n  // \"spare\": {},\n  \"synoema\": {}\n}}",
        ),
    ] {
        let (fixture, file) = with_file(client, before);
        fixture.sno(&["setup", client, "--remove"]).succeeded();
        let after = read(file);
        assert!(
            after.contains("spare") && !after.contains("synoema"),
            "{after}"
        );
    }
}

#[test]
fn a_file_with_no_settings_yet_is_filled() {
    for before in [
        "",
        " \n",
        "// nothing yet",
        "{}",
        "{\"servers\": {\"synoema\": null}}",
    ] {
        let (fixture, file) = with_file("vscode", before);
        fixture.sno(&["setup", "vscode"]).succeeded();
        let after = read(file);
        assert!(after.contains("synoema-mcp"), "{after}");
        assert_eq!(after.contains("// nothing yet\n"), before.starts_with("//"));
    }
}

#[test]
fn a_file_that_cannot_be_understood_is_left_alone() {
    let deep = "[".repeat(100_000);
    let cases: [(&str, &[u8], &str); 10] = [
        ("cursor", b"{\n\"mcpServers\": {\n", "line"),
        ("cursor", b"{\"a\": 1\n \"b\": 2}", "line"),
        ("cursor", b"[]", "one object"),
        ("cursor", deep.as_bytes(), "nesting"),
        ("cursor", b"{\"mcpServers\": []}", "`mcpServers` must"),
        (
            "cursor",
            b"{\"mcpServers\": {}, \"mcpServers\": {}}",
            "twice",
        ),
        ("zed", b"{\"caf\xe9\": 1}", "not UTF-8"),
        ("zed", b"{\0}\0", "not UTF-8"),
        ("codex", b"\nkey = \"secret\n", "on line 2"),
        ("codex", b"[[mcp_servers]]\n", "`mcp_servers` must"),
    ];
    for (client, before, cause) in cases {
        let (fixture, file) = with_file(client, before);
        fixture.sno(&["setup", client]).says(1, cause);
        assert_eq!(fs::read(&file).unwrap(), before);
        assert_eq!(names_in(file.parent().unwrap()).len(), 1);
    }
}

#[test]
fn a_link_stays_a_link_and_a_private_file_stays_private() {
    let (fixture, file) = with_file("cursor", "{}");
    let real = fixture.user_home().join("dotfiles.json");
    fs::rename(&file, &real).unwrap();
    fs::set_permissions(&real, Permissions::from_mode(0o600)).unwrap();
    symlink("../dotfiles.json", &file).unwrap();
    fixture.sno(&["setup", "cursor"]).succeeded();
    assert!(file.is_symlink() && read(&real).contains("synoema-mcp"));
    assert_eq!(
        [mode(&real), mode(file.with_added_extension("bak"))],
        [0o600; 2]
    );
}

#[test]
fn comments_in_a_file_that_should_be_plain_json_get_a_warning() {
    let (fixture, _) = with_file("claude", "{ /* mine */ }");
    let ran = fixture.sno(&["setup", "claude"]);
    assert!(ran.stderr.contains("may refuse"), "{}", ran.stderr);
    ran.succeeded();
}
