//! Starting, reporting and stopping.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use rustix::process::Signal;
use serde_json::{Value, json};
use sno_tests::{Client, Fixture, Http, Latch, Server, eventually};

use crate::{assert_answers, assert_holds, assert_passed, finish, wait_until_gone};

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o777
}

fn wait_for_file(path: &Path) -> String {
    eventually("the ready file is there", || fs::read_to_string(path).ok())
}

#[track_caller]
fn assert_is_timestamp(text: &str) {
    let shape: String = text.replace(|c: char| c.is_ascii_digit(), "0");
    assert_eq!(shape, "0000-00-00T00:00:00.000Z");
}

#[test]
fn it_announces_each_listener_and_cleans_up_on_a_signal() {
    for signal in [Signal::TERM, Signal::INT] {
        let fixture = Fixture::new();
        fixture.configure("");
        let mut server = fixture.serve(&["--socket", "own.sock", "--tcp", "0", "--http", "0"]);
        let (ready, own) = (
            fixture.home().join("run/snod.ready"),
            fixture.root().join("own.sock"),
        );
        let words = wait_for_file(&ready);
        let (pid, time) = words.trim_end().split_once(' ').unwrap();
        assert_eq!(pid, server.pid().to_string());
        assert_is_timestamp(time);
        for socket in [&own, &fixture.socket()] {
            let line = server.wait_for_log(&format!(
                "mcp:ready mode=socket path={} timestamp=",
                socket.display()
            ));
            assert_is_timestamp(line.rsplit_once('=').unwrap().1);
            assert_eq!(mode(socket), 0o600);
        }
        for listener in ["tcp", "http"] {
            assert!(server.address(listener).starts_with("127.0.0.1:"));
        }
        assert_eq!(mode(fixture.home()), 0o700);

        server.signal(signal);
        assert!(server.wait().success());
        server.wait_for_log("mcp:shutdown");
        assert!(
            [ready, own, fixture.socket()]
                .iter()
                .all(|path| !path.exists())
        );
    }
}

#[test]
fn variables_choose_the_listener_of_either_program() {
    for program in ["snod", "synoema-mcp"] {
        let fixture = Fixture::new();
        let (ready, victim) = (
            fixture.root().join("ready"),
            fixture.write("victim", "kept"),
        );
        symlink(&victim, &ready).unwrap();
        let variables = [
            ("MCP_MODE", "TCP"),
            ("MCP_PORT", "0"),
            ("MCP_READY_FILE", "ready"),
        ];
        let mut server = Server::start(fixture.command(program).envs(variables));
        assert_eq!(
            Client::tcp(&server.address("tcp")).result("ping", json!({})),
            json!({})
        );
        eventually("the link is replaced", || {
            (!ready.is_symlink()).then_some(())
        });
        assert!(wait_for_file(&ready).starts_with(&format!("{} ", server.pid())));
        assert!(server.stop().success());
        assert!(!ready.exists());
        assert_eq!(fs::read_to_string(victim).unwrap(), "kept");
    }
}

#[test]
fn an_empty_ready_file_setting_turns_it_off() {
    let fixture = Fixture::new();
    let _server = Server::start(fixture.command("snod").env("MCP_READY_FILE", ""));
    assert_eq!(fixture.status()["running"], true);
    assert!(!fixture.home().join("run/snod.ready").exists());
}

/// Signals a server that is running one call, and lets that call end once the drain has begun.
fn drain_during_a_call(fixture: &Fixture, server: &Server, latch: &Latch) {
    fixture.wait_for_calls(1);
    let ready = fixture.root().join("ready");
    wait_for_file(&ready);
    server.signal(Signal::TERM);
    eventually("the ready file has gone", || {
        (!ready.exists()).then_some(())
    });
    latch.open();
}

/// A server, and a shut latch whose program is already compiled, so that the drain's limit is ample.
fn ready_to_drain(fixture: &Fixture, program: &str) -> (Server, Latch) {
    let variables = [
        ("MCP_ENDPOINT", "tcp"),
        ("MCP_PORT", "0"),
        ("SNOD_HTTP", "0"),
        ("MCP_READY_FILE", "ready"),
    ];
    let server = Server::start(
        fixture
            .command(program)
            .args(["--root", "."])
            .envs(variables),
    );
    let latch = Latch::shut(fixture);
    latch.open();
    Client::tcp(&server.address("tcp")).result("tools/call", latch.call());
    (server, Latch::shut(fixture))
}

#[test]
fn a_drain_finishes_the_calls_on_a_stream() {
    for program in ["snod", "synoema-mcp"] {
        let fixture = Fixture::new();
        let (mut server, latch) = ready_to_drain(&fixture, program);
        let mut client = Client::tcp(&server.address("tcp")).initialized();
        client.start("tools/call", latch.call());
        drain_during_a_call(&fixture, &server, &latch);
        assert_passed(&mut client);
        assert_eq!(client.receive_line(), None);
        assert!(server.wait().success());
    }
}

#[test]
fn a_drain_finishes_the_calls_over_http() {
    let fixture = Fixture::new();
    let (mut server, latch) = ready_to_drain(&fixture, "snod");
    let http = Http::new(&server.address("http"));
    let greeting = http.post(&json!({"jsonrpc": "2.0", "id": 0, "method": "initialize"}));
    let session = http.with("mcp-session-id", greeting.header("mcp-session-id"));
    let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": latch.call()});
    let reply = std::thread::spawn(move || session.post(&call));
    drain_during_a_call(&fixture, &server, &latch);
    assert_holds(&reply.join().unwrap().body, "passed");
    assert!(server.wait().success());
}

#[test]
fn a_drain_does_not_wait_for_ever() {
    let fixture = Fixture::new();
    let mut server = fixture.serve(&[]);
    let mut client = Client::unix(fixture.socket()).initialized();
    client.start("tools/call", Latch::shut(&fixture).call());
    fixture.wait_for_calls(1);
    assert!(server.stop().success());
    assert_eq!(client.receive_line(), None);
}

#[test]
fn a_bad_setting_exits_2_and_a_failed_bind_1() {
    let fixture = Fixture::new();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let taken = taken.local_addr().unwrap().port().to_string();
    let kept = fixture.write("not-a-socket", "kept");
    for program in ["snod", "synoema-mcp"] {
        for (endpoint, name, value, code, line) in [
            (
                "pigeon",
                "MCP_PORT",
                "0",
                2,
                "mcp:error reason=setup_failed detail=MCP_ENDPOINT",
            ),
            (
                "tcp",
                "MCP_PORT",
                "eighty",
                2,
                "mcp:error reason=setup_failed detail=MCP_PORT",
            ),
            (
                "stdio",
                "SNO_PROJECT_ROOT",
                "nowhere",
                2,
                "mcp:error reason=setup_failed detail=SNO_PROJECT_ROOT",
            ),
            (
                "tcp",
                "MCP_PORT",
                &taken,
                1,
                "another program listens there",
            ),
            (
                "socket",
                "MCP_SOCKET_PATH",
                "not-a-socket",
                1,
                "not a socket",
            ),
        ] {
            let variables = [
                ("MCP_ENDPOINT", endpoint),
                (name, value),
                ("MCP_READY_FILE", ""),
            ];
            let (found, printed) = finish(fixture.command(program).envs(variables));
            assert_eq!(found, code, "{printed}");
            assert_holds(&printed, line);
        }
    }
    assert_eq!(fs::read_to_string(kept).unwrap(), "kept");
    for arguments in [["serve", "--tcp", "99999"], ["serve", "--http", "abc"]] {
        let (_, printed) = finish(fixture.command("snod").args(arguments));
        assert_holds(&printed, "write PORT or HOST:PORT");
    }
}

#[test]
fn the_log_can_be_json_and_warns_of_an_unknown_key() {
    let fixture = Fixture::new();
    fixture.configure("[logging]\nformat = \"json\"\nlevle = \"all\"");
    let server = fixture.serve(&["--tcp", "0"]);
    let line = |text| serde_json::from_str::<Value>(&server.wait_for_log(text)).unwrap();
    assert_eq!(line("mcp:ready")["mode"], "tcp");
    assert_holds(
        line("mcp:warning")["detail"].as_str().unwrap(),
        "`logging.level`",
    );
}

#[test]
fn status_health_and_stop_tell_whether_it_runs() {
    let fixture = Fixture::new();
    let snod = |command| finish(fixture.command("snod").arg(command));
    assert_eq!(
        [snod("status").0, snod("health").0, snod("stop").0],
        [1, 1, 0]
    );
    assert_eq!(fixture.status()["running"], false);

    let mut server = fixture.serve(&[]);
    assert_eq!(fixture.status()["pid"], server.pid());
    assert_holds(&snod("status").1, &format!("process {}", server.pid()));
    assert_eq!([snod("health").0, snod("stop").0], [0, 0]);
    assert_eq!(fixture.daemon_pid(), None);
    assert!(server.wait().success());
}

#[test]
fn health_needs_an_answer_and_not_just_a_socket() {
    let fixture = Fixture::new();
    let mute = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("tcp://{}", mute.local_addr().unwrap());
    std::thread::spawn(move || drop(mute.accept()));
    assert_eq!(
        finish(
            fixture
                .command("snod")
                .args(["health", "--connect", &address])
        )
        .0,
        1
    );
}

#[test]
fn only_an_auto_started_daemon_without_clients_exits_when_idle() {
    let (fixture, supervised) = (Fixture::new(), Fixture::new());
    for fixture in [&fixture, &supervised] {
        fixture.configure("[server]\nidle_exit_sec = 1");
    }
    let server = supervised.serve(&[]);
    let mut client = fixture.mcp();
    let pid = fixture.daemon_pid();
    std::thread::sleep(std::time::Duration::from_millis(2500));
    assert_answers(&mut client);
    assert_eq!(fixture.daemon_pid(), pid);
    drop(client);
    wait_until_gone(&fixture);
    assert!(!fixture.socket().exists());
    assert_eq!(supervised.status()["pid"], server.pid());
}
