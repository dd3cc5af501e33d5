//! The shim: starting the daemon, outliving it, and what it tells it.

use std::fs;
use std::net::TcpListener;
use std::path::Path;

use serde_json::{Value, json};
use sno_tests::{Client, Fixture, Latch};

use crate::{assert_answers, assert_holds, finish, kill_daemon, root_of};

#[test]
fn it_fails_the_call_in_flight_and_goes_on_after_kill_9() {
    let fixture = Fixture::new();
    let mut client = Client::spawn(fixture.command("synoema-mcp").args(["--tools", "session"]));
    client.initialize("2024-11-05");
    let held = client.start("tools/call", Latch::shut(&fixture).call());
    fixture.wait_for_calls(1);
    kill_daemon(&fixture);
    let failed = client.receive();
    assert_eq!(
        (&failed["id"], &failed["error"]["code"]),
        (&json!(held), &json!(-32000))
    );

    // The revision and the settings hold again, and the call was not repeated.
    assert_eq!(
        client.call("get_state", json!({})).ok().structured,
        Value::Null
    );
    assert_eq!(client.tool_names().len(), 4);
    assert_eq!(fixture.status()["running_calls"], 0);

    kill_daemon(&fixture);
    assert_answers(&mut client);
    client.close_input();
    assert_eq!(client.receive_line(), None);
    assert!(client.wait().success());
}

#[test]
fn its_daemon_is_detached_and_inherits_next_to_nothing() {
    let fixture = Fixture::new();
    let shim = fixture.command("synoema-mcp");
    let inherited = fixture.write("inherited", "");
    let mut shell = fixture.other_command("sh");
    shell
        .args(["-c", "exec \"$0\" --health 7<inherited"])
        .arg(shim.get_program());
    let (code, printed) = finish(shell.envs([("OPENAI_API_KEY", "private"), ("LC_ALL", "C")]));
    assert_eq!(code, 0);
    assert_holds(&printed, "\"status\":\"ok\"");

    let pid = fixture.daemon_pid().unwrap();
    let process = Path::new("/proc").join(pid.to_string());
    let variables = fs::read_to_string(process.join("environ")).unwrap();
    let mut names: Vec<&str> = variables
        .split('\0')
        .filter_map(|pair| Some(pair.split_once('=')?.0))
        .collect();
    names.sort();
    assert_eq!(names, ["HOME", "LC_ALL", "PATH", "SNO_HOME"]);
    let mut open = fs::read_dir(process.join("fd")).unwrap().flatten();
    assert!(open.all(|entry| entry.path().read_link().ok().as_ref() != Some(&inherited)));
    assert_eq!(process.join("cwd").read_link().unwrap(), Path::new("/"));
    let session = |pid| rustix::process::getsid(pid).unwrap();
    assert_ne!(session(rustix::process::Pid::from_raw(pid)), session(None));
}

#[test]
fn a_failed_start_reaches_the_client_and_the_next_call_tries_again() {
    let fixture = Fixture::new();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    fixture.configure(&format!(
        "[server]\nhttp = \"{}\"",
        taken.local_addr().unwrap()
    ));
    assert_eq!(finish(fixture.command("synoema-mcp").arg("--health")).0, 1);
    let mut client = Client::spawn(&mut fixture.command("synoema-mcp"));
    let refused = client.request("initialize", json!({}));
    assert_holds(
        refused["error"]["message"].as_str().unwrap(),
        "another program listens there",
    );
    fixture.configure("");
    assert_answers(&mut client);
}

#[test]
fn its_settings_hold_for_its_connection_only() {
    let fixture = Fixture::new();
    let mut narrow = Client::spawn(fixture.command("synoema-mcp").args(["--tools", "language"]));
    assert_eq!(
        narrow.tool_names(),
        ["eval", "typecheck", "run", "feedback_loop"]
    );
    assert!(fixture.mcp().tool_names().contains(&"get_state".into()));
    let (code, printed) = finish(fixture.command("synoema-mcp").args(["--tools", "langauge"]));
    assert_eq!(code, 2);
    assert_holds(&printed, "`language`");
}

#[test]
fn flags_choose_stdio_and_another_daemon() {
    let (fixture, elsewhere) = (Fixture::new(), Fixture::new());
    let server = elsewhere.serve(&[]);
    let mut shim = fixture.command("synoema-mcp");
    let address = format!("unix:{}", elsewhere.socket().display());
    shim.env("MCP_ENDPOINT", "tcp")
        .args(["--transport", "stdio", "--connect", &address]);
    let mut client = Client::spawn(&mut shim);
    assert_eq!(client.result("snod/status", json!({}))["pid"], server.pid());
    assert_eq!(root_of(&mut client), json!(fixture.root()));

    drop(server);
    assert_holds(
        &client.request("ping", json!({})).to_string(),
        "cannot connect to unix:",
    );
    assert_eq!(fixture.daemon_pid(), None);
    assert_holds(&finish(shim.arg("--version")).1, env!("CARGO_PKG_VERSION"));
}

#[test]
fn a_wrong_group_is_blamed_on_the_flag_that_named_it() {
    let fixture = Fixture::new();
    let (status, said) =
        crate::finish(fixture.command("synoema-mcp").args(["--tools", "langauge"]));
    assert!(
        status == 2 && said.contains("--tools is \"langauge\""),
        "{said}"
    );
}
