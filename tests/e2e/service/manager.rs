//! `sno service`, against scripts that stand where `systemctl` and `launchctl` would.

use serde_json::{Value, json};
use sno_tests::{Fixture, Server};

use crate::support::*;

/// Logs each call. A unit is active while a file of its name is in the project.
const SYSTEMCTL: &str = r#"echo "$*" >>calls
case $2 in
start) [ ! -e broken ] || { echo "Job failed" >&2; exit 1; }; touch "$3" "$4" ;;
stop | disable) rm -f snod.socket snod.service ;;
show) [ -e "$5" ] && echo active || echo inactive ;;
esac"#;

const LAUNCHCTL: &str = r#"echo "$*" >>calls
case $1:$2 in
bootstrap:*) touch loaded ;;
bootout:*) rm loaded ;;
print:*/local.snod) [ -e loaded ] && echo "state = running" ;;
esac"#;

/// The calls since the last look, less those that only ask.
fn orders(fixture: &Fixture) -> Vec<String> {
    let calls = read(fixture.root().join("calls"));
    fixture.write("calls", "");
    let orders = calls
        .lines()
        .filter(|call| !call.contains(" show ") && !call.starts_with("print"));
    orders.map(str::to_owned).collect()
}

#[test]
fn a_systemd_service_is_installed_started_and_removed() {
    let fixture = Fixture::new();
    fixture.script("scripts/systemctl", SYSTEMCTL);
    let service = |verb| fixture.sno(&["service", verb]);
    let units = fixture.user_home().join(".config/systemd/user");
    service("status").says(1, "not installed");

    for _twice in 0..2 {
        service("install").succeeded();
        assert_eq!(names_in(&units), ["snod.service", "snod.socket"]);
        let both = ["enable", "stop", "start"]
            .map(|verb| format!("--user {verb} snod.socket snod.service"));
        assert_eq!(
            orders(&fixture),
            [&["--user daemon-reload".to_owned()], &both[..]].concat()
        );
    }
    assert!(
        service("status")
            .printed()
            .contains("installed and running")
    );
    std::fs::remove_file(fixture.root().join("snod.service")).unwrap();
    assert!(
        service("status")
            .printed()
            .contains("starts with its first client")
    );
    std::fs::remove_file(fixture.root().join("snod.socket")).unwrap();
    service("status").says(1, "its state is inactive");

    service("uninstall").succeeded();
    let expected = [
        "--user disable --now snod.socket snod.service",
        "--user daemon-reload",
    ];
    assert_eq!(orders(&fixture), expected);
    assert!(names_in(&units).is_empty());
    assert!(service("uninstall").printed().contains("not installed"));
}

#[test]
fn a_failed_start_is_an_error_and_a_missing_manager_a_warning() {
    let fixture = Fixture::new();
    fixture.script("scripts/systemctl", SYSTEMCTL);
    fixture.write("broken", "");
    fixture
        .sno(&["service", "install"])
        .says(1, "journalctl --user -u snod.service");

    fixture.script(
        "scripts/systemctl",
        "echo 'Failed to connect to bus' >&2; exit 1",
    );
    let ran = fixture.sno(&["service", "install"]);
    assert!(ran.stderr.contains("nothing was started"), "{}", ran.stderr);
    ran.succeeded();
    fixture
        .sno(&["service", "status"])
        .says(1, "no service manager answers");
    fixture.sno(&["service", "uninstall"]).succeeded();
}

#[test]
fn a_dry_run_and_a_wrong_call_write_nothing() {
    let fixture = Fixture::with_home("it's");
    fixture.script("scripts/systemctl", SYSTEMCTL);
    let install = |flags: &[&str]| fixture.sno(&[&["service", "install"], flags].concat());
    assert!(install(&["--dry-run"]).printed().contains("+Type=notify"));
    install(&["--tcp", "example"]).says(2, "PORT or IP:PORT");
    install(&["--root", "nowhere"]).says(2, "a folder that exists");
    install(&["--system", "--manager", "launchd"]).says(2, "Leave out --system");
    std::fs::create_dir(fixture.folder().join("a\nUser=root")).unwrap();
    install(&["--root", "../a\nUser=root"]).says(2, "control character");
    fixture.link_programs();
    install(&[]).says(2, "a quote or a backslash");
    assert!(names_in(fixture.user_home()).is_empty() && names_in(fixture.root()).is_empty());
}

fn read_plist(fixture: &Fixture, path: &std::path::Path) -> Value {
    let script =
        "import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], 'rb'))))";
    serde_json::from_str(&run(fixture.start("python3").args(["-c", script]).arg(path)).printed())
        .unwrap()
}

/// Runs an agent's command as launchd would: from `/`, with its own variables and `HOME`.
fn launch(fixture: &Fixture, plist: &Value) -> Server {
    let words: Vec<String> = serde_json::from_value(plist["ProgramArguments"].clone()).unwrap();
    let mut command = fixture.start(&words[0]);
    command
        .args(&words[1..])
        .current_dir("/")
        .env_remove("SNO_HOME");
    for (name, value) in plist["EnvironmentVariables"]
        .as_object()
        .into_iter()
        .flatten()
    {
        command.env(name, value.as_str().unwrap());
    }
    let server = Server::start(&mut command);
    assert_eq!(fixture.daemon_pid(), Some(server.pid()));
    server
}

#[test]
fn the_plist_runs_as_it_stands() {
    let fixture = Fixture::with_home("user/.sno");
    fixture.link_programs();
    let plist = read_plist(&fixture, &checkout("systemd/local.snod.plist"));
    assert!(launch(&fixture, &plist).stop().success());
}

#[test]
fn a_launchd_agent_is_installed_started_and_removed() {
    let fixture = Fixture::with_home("R&D <1>");
    fixture.script("scripts/launchctl", LAUNCHCTL);
    let service =
        |words: &[&str]| fixture.sno(&[&["service"], words, &["--manager", "launchd"]].concat());
    let path = fixture
        .user_home()
        .join("Library/LaunchAgents/local.snod.plist");
    let domain = format!("gui/{}", rustix::process::getuid().as_raw());
    let [bootout, enable] = ["bootout", "enable"].map(|verb| format!("{verb} {domain}/local.snod"));
    let bootstrap = format!("bootstrap {domain} {}", path.display());

    service(&["install", "--tcp", "7000"]).succeeded();
    assert_eq!(orders(&fixture), [&*enable, &bootstrap]);
    let words = json!([built().join("snod"), "serve", "--tcp", "127.0.0.1:7000"]);
    assert_eq!(read_plist(&fixture, &path)["ProgramArguments"], words);
    service(&["install", "--root", "."]).succeeded();
    assert_eq!(orders(&fixture), [&*bootout, &enable, &bootstrap]);
    assert!(service(&["status"]).printed().contains("running"));

    let plist = read_plist(&fixture, &path);
    assert_eq!(plist["KeepAlive"], json!({"SuccessfulExit": false}));
    assert_eq!(
        plist["StandardErrorPath"],
        json!(fixture.home().join("run/snod.log"))
    );
    assert!(launch(&fixture, &plist).stop().success());

    service(&["uninstall"]).succeeded();
    assert_eq!(orders(&fixture), [bootout]);
    assert!(!path.exists());
}
