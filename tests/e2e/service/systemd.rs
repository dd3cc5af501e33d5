//! The units, checked by systemd's own tools, and the daemon's side of activation.

use std::collections::BTreeSet;
use std::net::TcpListener;
use std::os::unix::net::UnixDatagram;
use std::path::Path;
use std::process::Command;

use serde_json::json;
use sno_tests::{Client, Fixture, PATIENCE, Server, eventually, program};

use crate::support::*;

fn analyze(fixture: &Fixture) -> Command {
    let mut command = fixture.start("systemd-analyze");
    command.env("XDG_RUNTIME_DIR", fixture.root());
    command
}

/// Verifies the two units of `folder`, and gives systemd's account of what it read in them.
#[track_caller]
fn verify(fixture: &Fixture, scope: &str, folder: &Path) -> String {
    let mut verify = analyze(fixture);
    verify.args([scope, "verify", "--recursive-errors=no"]);
    verify.args(["snod.socket", "snod.service"].map(|unit| folder.join(unit)));
    // An unknown key or a bad value is only a warning.
    let ran = run(&mut verify);
    assert!(!ran.stderr.contains("snod."), "{}", ran.stderr);
    ran.succeeded();
    run(verify.env("SYSTEMD_LOG_LEVEL", "debug")).printed()
}

#[track_caller]
fn values(unit: &Path, key: &str) -> Vec<String> {
    let text = read(unit);
    let found = text
        .lines()
        .filter_map(|line| line.strip_prefix(key)?.strip_prefix('='));
    found.map(str::to_owned).collect()
}

#[test]
fn the_user_units_are_valid_as_they_stand() {
    let fixture = Fixture::with_home("user/.sno");
    fixture.link_programs();
    let account = verify(&fixture, "--user", &checkout("systemd/user"));
    assert!(
        account.contains(&format!("ListenStream: {}", fixture.socket().display())),
        "{account}"
    );
}

#[test]
fn systemd_reads_awkward_paths_as_they_were_meant() {
    let fixture = Fixture::with_home("100% my $HOME");
    fixture.link_programs();
    let root = fixture.folder().join("Bob's \"%h\"");
    std::fs::create_dir(&root).unwrap();
    let flags = [
        "--no-start",
        "--tcp",
        "7001",
        "--root",
        root.to_str().unwrap(),
    ];
    fixture
        .sno(&[&["service", "install"], &flags[..]].concat())
        .succeeded();
    let account = verify(
        &fixture,
        "--user",
        &fixture.user_home().join(".config/systemd/user"),
    );
    let home = fixture.home().display();
    for expected in [
        format!("ListenStream: {home}/run/snod.sock\n"),
        "ListenStream: 127.0.0.1:7001\n".into(),
        format!("Environment: SNO_HOME={home}\n"),
        format!("EnvironmentFile: -{home}/snod.env\n"),
        format!(
            "serve --root \"{}/Bob's \\\"%h\\\"\"\n",
            fixture.folder().display()
        ),
    ] {
        assert!(account.contains(&expected), "no {expected} in:\n{account}");
    }
}

#[test]
fn the_system_units_are_valid_and_hardened() {
    let fixture = Fixture::new();
    fixture
        .sno(&["service", "install", "--system", "--destdir", "."])
        .succeeded();
    assert_eq!(names_in(fixture.root().join("usr/local/bin")), PROGRAMS);
    let units = fixture.root().join("etc/systemd/system");
    for unit in ["snod.socket", "snod.service"] {
        assert_eq!(
            read(units.join(unit)),
            read(checkout("systemd/system").join(unit))
        );
    }

    let service = units.join("snod.service");
    let staged = format!("ExecStart={}/", fixture.root().display());
    fixture.write(&service, read(&service).replace("ExecStart=/", &staged));
    verify(&fixture, "--system", &units);
    // At most 2.0 on systemd's scale of exposure, where a unit with no hardening gets 9.6.
    run(analyze(&fixture)
        .args(["security", "--offline=true", "--threshold=20"])
        .arg(service))
    .succeeded();
}

/// `systemd-socket-activate`, listening on `addresses`, and ready to start `snod serve`.
fn activator(fixture: &Fixture, addresses: &[&str], flags: &[&str]) -> Server {
    let mut command = fixture.start("systemd-socket-activate");
    command.args(
        addresses
            .iter()
            .map(|address| format!("--listen={address}")),
    );
    command.args(["--setenv=SNO_HOME"]).args(flags);
    let server = Server::spawn(command.arg(program("snod")).arg("serve"));
    server.wait_for_log(&format!(" as {}.", 2 + addresses.len()));
    server
}

#[test]
fn the_first_shim_activates_the_daemon_which_notifies_and_leaves_the_socket() {
    for home in ["sno".to_owned(), "long".repeat(35)] {
        let fixture = Fixture::with_home(&home);
        fixture
            .sno(&["service", "install", "--no-start"])
            .succeeded();
        let unit = fixture.user_home().join(".config/systemd/user/snod.socket");
        let socket = values(&unit, "ListenStream").remove(0);
        let notify = fixture.folder().join("notify");
        let manager = UnixDatagram::bind(&notify).unwrap();
        manager.set_read_timeout(Some(PATIENCE)).unwrap();
        let notification = || {
            let mut message = [0; 256];
            let length = manager.recv(&mut message).expect("a notification");
            String::from_utf8_lossy(&message[..length])
                .trim()
                .to_owned()
        };
        let variable = format!("--setenv=NOTIFY_SOCKET={}", notify.display());
        let mut server = activator(&fixture, &[&socket], &[&variable]);
        assert_eq!(fixture.daemon_pid(), None);

        let mut client = fixture.mcp();
        assert_eq!(notification(), "READY=1");
        assert_eq!(fixture.daemon_pid(), Some(server.pid()));
        does_the_main_job(&mut client);

        assert!(server.stop().success(), "{}", server.log());
        assert_eq!(notification(), "STOPPING=1");
        std::fs::remove_file(&socket).expect("an inherited socket stays");
        // A long home's socket has a folder of its own, outside the fixture.
        let _ = std::fs::remove_dir(Path::new(&socket).parent().unwrap());
    }
}

#[test]
fn a_new_service_takes_over_the_clients_of_an_auto_started_daemon() {
    let fixture = Fixture::new();
    let mut earlier = fixture.mcp();
    let server = activator(&fixture, &[fixture.socket().to_str().unwrap()], &[]);
    let _later = fixture.mcp();
    assert_eq!(fixture.daemon_pid(), Some(server.pid()));
    does_the_main_job(&mut earlier);
    assert_eq!(fixture.daemon_pid(), Some(server.pid()));
}

#[test]
fn inherited_ports_serve_json_rpc_and_http() {
    let fixture = Fixture::new();
    // systemd takes no port 0. No other test uses these hosts, so a port that is free stays so.
    let free = |host| {
        TcpListener::bind((host, 0))
            .unwrap()
            .local_addr()
            .unwrap()
            .to_string()
    };
    let [tcp, http] = ["127.0.0.2", "127.0.0.3"].map(free);
    let _server = activator(&fixture, &[&tcp, &http], &["--fdname=snod.socket:http"]);
    assert_eq!(Client::tcp(&tcp).result("ping", json!({})), json!({}));
    let mut curl = fixture.start("curl");
    run(curl
        .args(["--silent", "--fail"])
        .arg(format!("http://{http}/readyz")))
    .succeeded();
    run(fixture.command("snod").arg("health")).succeeded();
}

fn system_calls_of(fixture: &Fixture, group: &str) -> BTreeSet<String> {
    let listing = run(analyze(fixture).args(["syscall-filter", group])).printed();
    let members = listing.lines().skip(1).map(str::trim);
    let expand = |member: &str| match member.chars().next() {
        Some('@') => system_calls_of(fixture, member),
        _ => BTreeSet::from([member.to_owned()]),
    };
    members.flat_map(expand).collect()
}

/// No systemd runs in a test, so the filters are held against a trace of real work.
#[test]
fn the_units_allow_what_the_daemon_and_its_workers_do() {
    let fixture = Fixture::new();
    fixture.configure("[sandbox]\nallow = [\"network\", \"process\"]");
    let mut strace = fixture.start("strace");
    strace
        .args(["--follow-forks", "--output=../trace"])
        .arg(program("snod"));
    let mut server = Server::start(strace.args(["serve", "--tcp", "0", "--http", "0"]));
    let mut client = fixture.mcp();
    does_the_main_job(&mut client);
    let waits = "main =\n  listener = tcp_listen 0\n  \
                 tcp_shutdown (tcp_connect_within 60000 \"localhost\" (tcp_port listener))\n  \
                 fd_close (fd_popen \"true\")\n  (fd_lines (tcp_accept listener), list_dir \".\")";
    client
        .call("run", json!({"code": waits, "timeout_sec": 100}))
        .ok();
    fixture.write("main.sno", "main = 1\n");
    client
        .call("sno_run", json!({"source_path": "main.sno"}))
        .ok();
    run(fixture.command("snod").arg("stop")).succeeded();
    eventually("the daemon has gone", || {
        fixture.daemon_pid().is_none().then_some(())
    });
    server.wait();

    let trace = read(fixture.folder().join("trace"));
    let calls = trace
        .lines()
        .filter_map(|line| line.split_once(' ')?.1.trim().split_once('('));
    let calls: Vec<_> = calls.filter(|(name, _)| !name.contains(' ')).collect();
    let has = |wanted, text| {
        calls
            .iter()
            .any(|(name, rest)| *name == wanted && rest.contains(text))
    };
    assert!(
        has("execve", "\"worker\"") && has("mprotect", "PROT_EXEC"),
        "the JIT never ran"
    );
    for scope in ["user", "system"] {
        let unit = checkout(&format!("systemd/{scope}/snod.service"));
        assert!(values(&unit, "MemoryDenyWriteExecute").is_empty());
        let allowed = system_calls_of(&fixture, &values(&unit, "SystemCallFilter")[0]);
        let families = values(&unit, "RestrictAddressFamilies").remove(0);
        for (name, arguments) in &calls {
            assert!(allowed.contains(*name), "{name} is filtered out");
            let family = arguments.split(',').next().unwrap();
            assert!(
                *name != "socket" || families.contains(family),
                "{family} is filtered out"
            );
        }
    }
}
