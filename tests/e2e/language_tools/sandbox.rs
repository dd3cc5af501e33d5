//! Programs read inside the root, and do nothing else until a setting allows it.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use sno_tests::{Client, Fixture};

use crate::{assert_holds, failure, run};

#[test]
fn each_refusal_names_its_setting_and_the_project_cannot_widen_it() {
    let fixture = Fixture::new();
    let everything = "[sandbox]\nallow = [\"write\", \"network\", \"process\"]";
    for file in ["config.toml", ".sno/config.toml", "sno.toml"] {
        fixture.write(file, everything);
    }
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let mut client = fixture.mcp();
    for (call, word) in [
        ("file_write \"made\" \"x\"", "\"write\""),
        ("fd_open_write \"made\"", "\"write\""),
        ("file_append \"made\" \"x\"", "\"write\""),
        ("fd_open_append \"made\"", "\"write\""),
        ("try (\\_ -> tcp_listen_on \"127.0.0.1\" 0)", "\"network\""),
        ("fd_popen \"touch made\"", "\"process\""),
        ("tcp_listen 0", "\"network\""),
        (&format!("tcp_connect \"127.0.0.1\" {port}"), "\"network\""),
    ] {
        let error = failure(&mut client, &format!("main = {call}"), "permission_denied");
        assert_holds(&error["message"], word);
    }
    assert!(!fixture.root().join("made").exists());
}

#[test]
fn files_are_read_from_the_root_and_the_environment_is_empty() {
    let fixture = Fixture::new();
    fixture.write("data/a.txt", "één\r\ntwo");
    let code = "main =\n  fd = fd_open \"data/a.txt\"\n  \
                [(fd_readline fd) (fd_readline fd) (fd_readline fd) (env \"HOME\") (env \"PATH\")]";
    assert_eq!(run(&mut fixture.mcp(), code).ok().text, "[één two   ]");
}

#[test]
fn a_closed_descriptor_stays_closed() {
    let fixture = Fixture::new();
    fixture.write("a", "x");
    let code = "main =\n  fd = fd_open \"a\"\n  fd_close fd\n  fd_open \"a\"\n  fd_readline fd";
    failure(&mut fixture.mcp(), code, "io_error");
}

#[test]
fn allowed_writes_stay_inside_the_root_and_within_their_limit() {
    let fixture = Fixture::new();
    fixture.configure("[sandbox]\nallow = [\"write\"]\n[limits]\nwritten_mib = 1");
    let outside = fixture.folder().join("escaped");
    std::os::unix::fs::symlink(&outside, fixture.root().join("dangling")).unwrap();
    let mut client = fixture.mcp();
    let code = "main = file_write \"note\" \"é\"; file_read \"note\"";
    assert_eq!(run(&mut client, code).ok().text, "é");
    for call in [
        "file_write \"../escaped\" \"x\"",
        "file_write \"dangling\" \"x\"",
        "file_append \"dangling\" \"x\"",
        "list_dir \"..\"",
        "file_exists \"dangling\"",
        "fd_popen \"true\"",
        "for_each (\\_ -> file_write \"big\" (show [1..100000])) [1 2]",
    ] {
        failure(&mut client, &format!("main = {call}"), "permission_denied");
    }
    assert!(!outside.exists());
}

#[test]
fn the_home_folder_is_closed_even_inside_the_root() {
    let fixture = Fixture::new();
    fixture.configure("[sandbox]\nallow = [\"write\"]");
    let mut shim = fixture.command("synoema-mcp");
    let mut client = Client::spawn(shim.arg("--root").arg(fixture.folder())).initialized();
    let settings = fixture.home().join("config.toml");
    for call in [
        format!("file_read {settings:?}"),
        format!("fd_open_write {settings:?}"),
    ] {
        let error = failure(&mut client, &format!("main = {call}"), "permission_denied");
        assert_holds(&error["message"], "SNO_HOME");
    }
}

#[test]
fn an_allowed_process_starts_in_the_root_and_inherits_no_variable() {
    let fixture = Fixture::new();
    fixture.configure("[sandbox]\nallow = [\"process\"]");
    fixture.write("here", "found");
    let code = r#"main = fd_readline (fd_popen "echo \$(cat here) \$SNO_HOME.")"#;
    assert_eq!(run(&mut fixture.mcp(), code).ok().text, "found .");
}

#[test]
fn an_allowed_listener_stays_on_loopback() {
    let fixture = Fixture::new();
    fixture.configure("[sandbox]\nallow = [\"network\"]");
    let code = "main = tcp_listen_on \"0.0.0.0\" 0";
    let error = failure(&mut fixture.mcp(), code, "permission_denied");
    assert_holds(&error["message"], "only on loopback");
}

#[test]
fn an_allowed_connection_carries_text_both_ways() {
    let fixture = Fixture::new();
    fixture.configure("[sandbox]\nallow = [\"network\"]");
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        let line = BufReader::new(&stream).lines().next().unwrap().unwrap();
        stream.write_all(line.to_uppercase().as_bytes()).unwrap();
    });
    let code = format!(
        "main =\n  fd = tcp_connect \"127.0.0.1\" {port}\n  fd_write fd \"hello\\n\"\n  fd_readline fd"
    );
    assert_eq!(run(&mut fixture.mcp(), &code).ok().text, "HELLO");
}
