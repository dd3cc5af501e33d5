//! The odd places and pipes that IDEs and shells provide.

use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Stdio;

use serde_json::{Value, json};
use sno_tests::{Client, Fixture, program};

use crate::{assert_answers, assert_holds, finish, root_of};

#[test]
fn a_long_home_gets_one_short_socket_whatever_the_temporary_folders_are() {
    let fixture = Fixture::with_home(&"h".repeat(150));
    let mut shim = fixture.command("synoema-mcp");
    shim.env("TMPDIR", fixture.folder())
        .env("XDG_RUNTIME_DIR", fixture.folder());
    assert_answers(&mut Client::spawn(&mut shim).initialized());
    let status = fixture.status();
    assert_eq!(status["pid"], json!(fixture.daemon_pid()));
    assert_eq!(finish(fixture.command("snod").arg("stop")).0, 0);
    let socket = status["listeners"][0]
        .as_str()
        .unwrap()
        .trim_start_matches("socket ");
    std::fs::remove_dir(socket.strip_suffix("/snod.sock").unwrap()).unwrap();
}

#[test]
fn from_the_top_or_the_home_folder_with_only_home_and_path_there_is_no_root() {
    let fixture = Fixture::with_home("user/.sno");
    for start in ["/".into(), fixture.user_home()] {
        let mut shim = fixture.command("synoema-mcp");
        let mut client =
            Client::spawn(shim.env_remove("SNO_HOME").current_dir(start)).initialized();
        assert_answers(&mut client);
        assert_eq!(root_of(&mut client), Value::Null);
        let error = client
            .call("sno_check", json!({"source_path": "a.sno"}))
            .error();
        assert_eq!(error["code"], "no_project_root");
        assert_holds(error["llm_hint"].as_str().unwrap(), "--root");
    }
    assert!(fixture.socket().exists());
}

#[test]
fn pipelines_end_with_their_input() {
    let fixture = Fixture::new();
    let ping = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;
    for (script, name, printed) in [
        ("\"$0\" eval 1 | cat", "sno", "1 : Int\n"),
        ("\"$0\" </dev/null 2>/dev/null | cat", "synoema-mcp", ""),
        ("\"$0\" <&- 2>/dev/null | cat", "synoema-mcp", ""),
        // `cat` ends only when nothing holds its pipe, so the new daemon must not.
        (
            "printf %s \"$1\" | \"$0\" 2>&1 | grep -c result | cat",
            "synoema-mcp",
            "1\n",
        ),
    ] {
        assert_eq!(fixture.daemon_pid(), None);
        let mut shell = fixture.other_command("sh");
        shell.args(["-c", script]).arg(program(name)).arg(ping);
        assert_eq!(finish(&mut shell), (0, printed.into()), "{script}");
    }
}

#[test]
fn non_blocking_standard_streams_work() {
    let fixture = Fixture::new();
    for (name, flags) in [("synoema-mcp", &[][..]), ("snod", &["--stdio"])] {
        let (ours, theirs) = UnixStream::pair().unwrap();
        theirs.set_nonblocking(true).unwrap();
        let stream = || Stdio::from(OwnedFd::from(theirs.try_clone().unwrap()));
        let mut child = fixture
            .command(name)
            .args(flags)
            .stdin(stream())
            .stdout(stream())
            .spawn()
            .unwrap();
        drop(theirs);
        let mut client = Client::over(ours).initialized();
        assert_answers(&mut client);
        client.close_input();
        assert!(child.wait().unwrap().success());
    }
}
