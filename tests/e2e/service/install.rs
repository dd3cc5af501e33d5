//! `sno mcp-install`, `install.sh` and completions.

use std::fs;
use std::path::PathBuf;

use sno_tests::{Client, Fixture, program};

use crate::support::*;

/// A folder of three small programs that answer as ours of this version would.
fn small_programs(fixture: &Fixture, version: &str) -> PathBuf {
    for name in PROGRAMS {
        fixture.script(
            &format!("{version}/{name}"),
            &format!("echo {name} {version}"),
        );
    }
    fixture.folder().join(version)
}

fn installed_versions(fixture: &Fixture) -> [String; 3] {
    PROGRAMS.map(|name| {
        let said = run(fixture
            .start(fixture.home().join("bin").join(name))
            .arg("--version"))
        .printed();
        said.trim().rsplit(' ').next().unwrap().to_owned()
    })
}

#[test]
fn the_installer_shows_an_exchange_and_leaves_programs_that_work() {
    let fixture = Fixture::with_home("my home");
    let mut installer = fixture.start(checkout("install.sh"));
    // A harness's variable must not turn the shim of the exchange into a listener.
    let said = run(installer
        .arg("--from")
        .arg(built())
        .env("MCP_ENDPOINT", "socket"))
    .printed();
    assert!(
        said.contains("  > {\"jsonrpc\"") && said.contains("385 : Int"),
        "{said}"
    );
    let bin = fixture.home().join("bin");
    assert!(
        said.contains(&format!("export PATH=\"{}:$PATH\"", bin.display())),
        "{said}"
    );
    assert_eq!(names_in(&bin), PROGRAMS);
    assert_eq!(mode(fixture.home()), 0o700);

    // Installing the same programs over running ones disturbs no client.
    let mut client = Client::spawn(&mut fixture.start(bin.join("synoema-mcp"))).initialized();
    let daemon = fixture.daemon_pid().unwrap();
    run(fixture.start(bin.join("sno")).arg("mcp-install")).succeeded();
    assert_eq!(fixture.daemon_pid(), Some(daemon));
    does_the_main_job(&mut client);
}

#[test]
fn the_installer_says_what_is_wrong() {
    let fixture = Fixture::new();
    let install = |arguments: &[&str]| run(fixture.start(checkout("install.sh")).args(arguments));
    install(&["--fast"]).says(2, "unknown argument: --fast");
    install(&["--from"]).says(2, "--from needs");
    install(&["--from", "."]).says(2, "holds no program called sno");
    assert!(install(&["--help"]).printed().contains("--with-rag"));

    fixture.script("quiet/sno", "echo \"$*\" >>calls");
    fixture.script(
        "sno/bin/synoema-mcp",
        "echo 'mcp:error no luck' >&2; exit 2",
    );
    install(&["--from", "../quiet"]).says(1, "< mcp:error no luck");
}

#[test]
fn with_rag_also_installs_a_model() {
    let fixture = Fixture::new();
    fixture.script("sno/bin/sno", "echo \"$*\" >>calls");
    fixture.script("sno/bin/synoema-mcp", "echo '385 : Int'");
    let arguments = ["--with-rag", "--from", "../sno/bin"];
    run(fixture.start(checkout("install.sh")).args(arguments)).succeeded();
    assert_eq!(
        read(fixture.root().join("calls")),
        "mcp-install\nrag install\n"
    );
}

#[test]
fn local_takes_a_folder_or_one_of_its_programs() {
    let fixture = Fixture::new();
    small_programs(&fixture, "1.0.0");
    small_programs(&fixture, "2.0.0");
    fixture
        .sno(&["mcp-install", "--local", "../1.0.0"])
        .succeeded();
    assert_eq!(installed_versions(&fixture), ["1.0.0"; 3]);
    fixture.write(
        fixture.home().join("bin/.sno-install/sno"),
        "from an interrupted install",
    );
    fixture
        .sno(&["mcp-install", "--local", "../2.0.0/synoema-mcp"])
        .succeeded();
    assert_eq!(installed_versions(&fixture), ["2.0.0"; 3]);
    assert_eq!(names_in(fixture.home().join("bin")), PROGRAMS);
}

#[test]
fn a_bad_source_leaves_the_installed_programs_alone() {
    let fixture = Fixture::new();
    small_programs(&fixture, "1.0.0");
    fixture
        .sno(&["mcp-install", "--local", "../1.0.0"])
        .succeeded();
    let newer = small_programs(&fixture, "2.0.0");
    let install = || fixture.sno(&["mcp-install", "--local", "../2.0.0"]);

    fixture.script("2.0.0/sno", "echo sno 3.0.0");
    install().says(1, "sno 3.0.0, snod 2.0.0");
    fs::write(newer.join("sno"), b"\x7fELF for another machine").unwrap();
    install().says(1, "sno does not run");
    fs::remove_file(newer.join("sno")).unwrap();
    install().says(2, "There is no sno in");

    assert_eq!(installed_versions(&fixture), ["1.0.0"; 3]);
    assert_eq!(names_in(fixture.home().join("bin")), PROGRAMS);
}

#[test]
fn new_programs_retire_an_auto_started_daemon_but_not_a_supervised_one() {
    let fixture = Fixture::new();
    small_programs(&fixture, "1.0.0");
    small_programs(&fixture, "2.0.0");
    drop(fixture.mcp());
    fixture
        .sno(&["mcp-install", "--local", "../1.0.0"])
        .succeeded();
    assert_eq!(fixture.daemon_pid(), None);

    let server = fixture.serve(&[]);
    let said = fixture
        .sno(&["mcp-install", "--local", "../2.0.0"])
        .printed();
    assert!(said.contains("Restart it"), "{said}");
    assert_eq!(fixture.daemon_pid(), Some(server.pid()));
}

/// Real cargo and our real scripts, on a checkout whose programs only print their version.
#[test]
fn from_source_builds_the_checkout_with_the_model_if_it_can_be_had() {
    let fixture = Fixture::new();
    fixture.write(
        "Cargo.toml",
        "[workspace]\nmembers = [\"cli\"]\nresolver = \"3\"\n",
    );
    let package = "name = \"sno\"\nversion = \"0.0.0\"\n";
    fixture.write(
        "cli/Cargo.toml",
        format!("[package]\n{package}edition = \"2024\"\n"),
    );
    fixture.write(
        "Cargo.lock",
        format!("version = 4\n\n[[package]]\n{package}"),
    );
    let main = r#"fn main() {
        let model = option_env!("SNO_BUNDLE_MODEL").map_or("plain", |_| "bundled");
        println!("{} {model}", env!("CARGO_BIN_NAME"));
    }"#;
    for name in PROGRAMS {
        fixture.write(format!("cli/src/bin/{name}.rs"), main);
    }
    fixture.script("project/cli/build.sh", &read(checkout("cli/build.sh")));
    let install = || {
        let mut sno = fixture.start(program("sno"));
        sno.envs(std::env::vars().filter(|(name, _)| name.starts_with("RUSTUP_")));
        let sno = sno.args(["mcp-install", "--from-source"]);
        run(sno.current_dir(fixture.root().join("cli/src")))
    };

    fixture.script("project/rag/fetch-model.sh", "exit 1");
    install().succeeded();
    assert_eq!(installed_versions(&fixture), ["plain"; 3]);
    fixture.script("project/rag/fetch-model.sh", "mkdir -p \"$1\"");
    install().succeeded();
    assert_eq!(installed_versions(&fixture), ["bundled"; 3]);
    fixture.write("cli/src/bin/snod.rs", "not Rust");
    install().says(1, "The build failed");

    let elsewhere = Fixture::new().sno(&["mcp-install", "--from-source"]);
    elsewhere.says(2, "not inside a checkout");
}

#[test]
fn bash_completes_commands_and_clients() {
    let fixture = Fixture::new();
    fixture.write("sno.bash", fixture.sno(&["completions", "bash"]).printed());
    let script = r#". ./sno.bash; COMP_WORDS=(sno "$@"); COMP_CWORD=$#
        _sno sno "${COMP_WORDS[$#]}" "${COMP_WORDS[$# - 1]}"; echo "${COMPREPLY[@]}""#;
    let complete = |words: &[&str]| {
        run(fixture
            .start("bash")
            .args(["-c", script, "bash"])
            .args(words))
        .printed()
    };
    assert_eq!(complete(&["mcp-"]), "mcp-install\n");
    assert_eq!(complete(&["setup", "cla"]), "claude claude-code\n");
    for shell in ["zsh", "fish"] {
        assert!(
            fixture
                .sno(&["completions", shell])
                .printed()
                .contains("mcp-install")
        );
    }
}

#[test]
fn the_scripts_pass_shellcheck() {
    let scripts = "install.sh cli/build.sh cli/release.sh docker/up.sh docker/snod-entrypoint \
        tests/run.sh tests/fuzz/run.sh tests/lint-python.sh tests/lint-editors.sh \
        tests/tools/install.sh editors/vscode/pack.sh";
    let fixture = Fixture::new();
    let mut shellcheck = fixture.start("shellcheck");
    shellcheck
        .current_dir(checkout(""))
        .arg("--external-sources");
    run(shellcheck.args(scripts.split_whitespace())).succeeded();
}
