//! The compose file, read by Compose itself, and the image's command, run outside a container.

use std::collections::BTreeMap;
use std::process::Command;

use serde_json::{Value, json};
use sno_tests::{Client, Fixture, Server, eventually};

use crate::support::*;

type Variables<'a> = &'a [(&'a str, &'a str)];

/// What Compose makes of a copy of our files in the project, whose `.env` the test decides.
fn compose(fixture: &Fixture, variables: Variables) -> Value {
    for file in ["compose.yaml", "docker/compose.yaml"] {
        fixture.write(file, read(checkout(file)));
    }
    let mut command = fixture.start("docker-compose");
    command.args(["--profile", "test", "config", "--format", "json"]);
    let ran = run(command.envs(variables.iter().copied()));
    assert_eq!(ran.stderr, "");
    // Compose prints a literal `$` doubled, as it must be written.
    serde_json::from_str(&ran.printed().replace("$$", "$")).unwrap()
}

/// What follows each such instruction in the last stage of the Dockerfile.
fn instructions(name: &str) -> Vec<String> {
    let text = read(checkout("docker/Dockerfile"));
    let lines = text.split_once(" AS serve\n").unwrap().1.lines();
    let found = lines.filter_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
    found.map(str::to_owned).collect()
}

fn exec_form(name: &str) -> Vec<String> {
    let line = instructions(name).remove(0);
    serde_json::from_str(&line[line.find('[').unwrap()..]).unwrap()
}

/// The `serve` service, with the container's folders mapped into a fixture.
struct Container {
    fixture: Fixture,
    service: Value,
    environment: BTreeMap<String, String>,
}

impl Container {
    fn new(variables: Variables) -> Self {
        let fixture = Fixture::with_home("state/1000");
        let service = compose(&fixture, variables)["services"]["serve"].take();
        let pair = |line: &String| line.split_once('=').map(|(a, b)| (a.into(), b.into()));
        let mut environment: BTreeMap<_, _> = instructions("ENV").iter().filter_map(pair).collect();
        let own = serde_json::from_value::<BTreeMap<_, _>>(service["environment"].clone());
        environment.extend(own.unwrap());
        // A test listens on loopback only. With a token, the same clients get in.
        environment.extend(
            [("MCP_HOST", "127.0.0.1"), ("MCP_PORT", "0")].map(|(a, b)| (a.into(), b.into())),
        );
        fixture.script(
            "scripts/snod-entrypoint",
            &read(checkout("docker/snod-entrypoint")),
        );
        std::os::unix::fs::symlink(built().join("snod"), fixture.folder().join("scripts/snod"))
            .unwrap();
        Self {
            fixture,
            service,
            environment,
        }
    }

    fn outside(&self, text: &str) -> String {
        let mounts = [
            ("/var/lib/snod", "state"),
            ("/project", "project"),
            ("/tmp", "tmp"),
        ];
        let mapped = mounts.into_iter().find_map(|(inside, outside)| {
            let rest = text.strip_prefix(inside)?;
            Some(format!(
                "{}{rest}",
                self.fixture.folder().join(outside).display()
            ))
        });
        mapped.unwrap_or(text.into())
    }

    fn exec(&self, words: &[String]) -> Command {
        let mut command = self.fixture.start(&words[0]);
        command.args(words[1..].iter().map(|word| self.outside(word)));
        command.envs(
            self.environment
                .iter()
                .map(|(name, value)| (name, self.outside(value))),
        );
        command.current_dir(self.outside(&instructions("WORKDIR")[0]));
        command
    }

    fn is_healthy(&self) -> bool {
        let test: Vec<String> =
            serde_json::from_value(self.service["healthcheck"]["test"].clone()).unwrap();
        assert_eq!(test[1..], exec_form("HEALTHCHECK"));
        run(&mut self.exec(&test[1..])).status == 0
    }

    fn up(&self) -> Server {
        let server =
            Server::start(&mut self.exec(&[exec_form("ENTRYPOINT"), exec_form("CMD")].concat()));
        eventually("it is healthy", || self.is_healthy().then_some(()));
        server
    }

    fn connect(&self, server: &Server, token: &str) -> Client {
        let mut shim = self.fixture.command("synoema-mcp");
        shim.arg(format!("--connect=tcp://{}", server.address("tcp")));
        Client::spawn(shim.env("SNOD_TOKEN", token)).initialized()
    }
}

#[test]
fn compose_needs_no_set_up() {
    let fixture = Fixture::new();
    let services = compose(&fixture, &[])["services"].take();
    let serve = &services["serve"];
    let port = &serve["ports"][0];
    assert_eq!(
        json!([port["host_ip"], port["published"], port["target"]]),
        json!(["127.0.0.1", "7000", 7000])
    );
    assert_eq!(serve["environment"]["MCP_HOST"], "0.0.0.0");
    let mounts = serve["volumes"].as_array().unwrap().iter();
    let mounts: Value = mounts
        .map(|it| json!([it["source"], it["target"]]))
        .collect();
    assert_eq!(
        mounts,
        json!([[fixture.root(), "/project"], ["state", "/var/lib/snod"]])
    );
    assert_eq!(json!(instructions("USER")), json!([serve["user"]]));
    for name in ["serve", "test"] {
        let build = &services[name]["build"];
        assert_eq!(build["context"], json!(fixture.root()));
        let stages = read(checkout(build["dockerfile"].as_str().unwrap()));
        assert!(stages.contains(&format!(" AS {}\n", build["target"].as_str().unwrap())));
    }
}

#[test]
fn compose_passes_on_every_variable_of_the_lab() {
    let declared = sno_config::reference_page();
    let words = declared.split(|letter: char| !letter.is_ascii_uppercase() && letter != '_');
    let is_the_labs =
        |word: &&str| word.len() > 4 && (word.starts_with("SYN_") || word.starts_with("MCP_"));
    let names: Vec<_> = words
        .filter(is_the_labs)
        .filter(|name| *name != "MCP_MODE")
        .collect();
    assert!(names.contains(&"SYN_BACKEND_URL"));

    let fixture = Fixture::new();
    let from_shell = compose(
        &fixture,
        &names.iter().map(|name| (*name, "7123")).collect::<Vec<_>>(),
    );
    fixture.write(
        ".env",
        names
            .iter()
            .map(|name| format!("{name}=7123\n"))
            .collect::<String>(),
    );
    for config in [from_shell, compose(&fixture, &[])] {
        let serve = &config["services"]["serve"];
        for name in &names {
            assert_eq!(serve["environment"][name], "7123", "{name}");
        }
        assert_eq!(serve["ports"][0]["target"], 7123);
    }
}

#[test]
fn the_image_makes_a_token_and_serves_its_holder_every_tool() {
    let container = Container::new(&[]);
    assert!(!container.is_healthy());
    let mut server = container.up();
    let file = container.fixture.home().join("token");
    server.wait_for_log(&format!("mcp:token path={}", file.display()));
    let token = read(&file);
    assert_eq!((token.len(), mode(&file)), (64, 0o600));
    assert!(!server.log().contains(&token));

    let mut client = container.connect(&server, &token);
    assert_eq!(client.tool_names(), container.fixture.mcp().tool_names());
    does_the_main_job(&mut client);
    container.fixture.write("main.sno", "main = 6 * 7\n");
    assert!(
        client
            .call("sno_run", json!({"source_path": "main.sno"}))
            .ok()
            .text
            .contains("42")
    );
    let call = json!({"name": "eval", "arguments": {"code": "1"}});
    let refusal = Client::tcp(&server.address("tcp")).request("tools/call", call);
    assert!(refusal.to_string().contains("unauthorized"), "{refusal}");

    // The ready file outlives a killed daemon, and must not be taken for health.
    drop(client);
    server.signal(rustix::process::Signal::KILL);
    server.wait();
    assert!(container.fixture.folder().join("tmp/mcp.ready").exists() && !container.is_healthy());
    let mut server = container.up();
    assert_eq!(read(&file), token);
    assert!(server.stop().success());
}

#[test]
fn the_image_takes_a_given_token() {
    let container = Container::new(&[("SNOD_TOKEN", "open sesame")]);
    let server = container.up();
    let mut client = container.connect(&server, "open sesame");
    client.call("eval", json!({"code": "1"})).ok();
    assert!(!container.fixture.home().join("token").exists());
}

#[test]
fn up_waits_for_health_and_shows_the_log_of_a_failure() {
    let fixture = Fixture::new();
    let up = |folder| run(fixture.start(checkout("docker/up.sh")).arg(folder));
    let docker = |status| {
        let script = format!(
            r#"case $2 in
up) echo "$* for $SNO_PROJECT_ROOT"; exit {status} ;;
logs) echo "mcp:error reason=setup_failed" ;;
ps) echo "7000/tcp, 127.0.0.1:7123->7123/tcp" ;;
esac"#
        );
        fixture.script("scripts/docker", &script);
    };
    docker(0);
    let said = up(".").printed();
    assert!(
        said.contains(&format!(
            "--detach --wait serve for {}\n",
            fixture.root().display()
        )),
        "{said}"
    );
    assert!(said.contains("--connect tcp://127.0.0.1:7123\n"), "{said}");
    up("nowhere").says(2, "nowhere is no folder");
    docker(1);
    up(".").says(1, "setup_failed");
}
