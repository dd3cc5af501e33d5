//! Who gets in, and how far.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::path::Path;

use serde_json::{Value, json};
use sno_tests::{Client, Fixture, Http, Server};

use crate::{assert_answers, assert_holds, kill_daemon, root_of};

const TOKEN: &str = "a-token-for-this-test";
pub const PROGRAMS: [&str; 2] = ["snod", "synoema-mcp"];

/// The daemon, or the shim's front, on a TCP port, and that port's address on loopback.
pub fn on_tcp(fixture: &Fixture, program: &str, variables: &[(&str, &str)]) -> (Server, String) {
    let mut command = fixture.command(program);
    command.envs([
        ("MCP_ENDPOINT", "tcp"),
        ("MCP_PORT", "0"),
        ("MCP_READY_FILE", ""),
    ]);
    let server = Server::start(command.envs(variables.iter().copied()));
    let address = server.address("tcp").replace("0.0.0.0", "127.0.0.1");
    (server, address)
}

#[track_caller]
pub fn assert_unauthorized(response: Value) {
    assert_eq!(response["error"]["code"], -32001, "{response}");
}

#[track_caller]
pub fn assert_restricted(address: &str) {
    let mut client = Client::tcp(address);
    assert_eq!(client.result("ping", json!({})), json!({}));
    assert_eq!(client.result("list_schemas", json!({}))["ok"], true);
    assert_eq!(
        client.result("populate_backend", json!({"asset": {}}))["reason"],
        "unauthorized"
    );
    for method in ["tools/call", "tools/list", "initialize", "resources/list"] {
        assert_unauthorized(client.request(method, json!({"name": "get_state"})));
    }
}

#[test]
fn with_a_token_set_tcp_clients_must_present_it() {
    for program in PROGRAMS {
        let fixture = Fixture::new();
        let (_server, address) = on_tcp(&fixture, program, &[("SNOD_TOKEN", TOKEN)]);
        let mut client = Client::tcp(&address);
        for wrong in ["", &TOKEN[1..]] {
            assert_unauthorized(
                client.request("tools/list", json!({"_meta": {"snod/token": wrong}})),
            );
        }
        client.result("ping", json!({"_meta": {"snod/token": TOKEN}}));
        assert_answers(&mut client);
        assert_restricted(&address);
        assert_answers(&mut fixture.mcp());
    }
}

#[test]
fn a_package_beside_the_root_is_lent_to_local_clients_alone() {
    for program in PROGRAMS {
        let fixture = Fixture::new();
        fixture.write("sno.toml", "dependencies.money.path = '../money'");
        let manifest = "package = { name = 'money', version = '1.0.0' }";
        fixture.write("../money/sno.toml", manifest);
        fixture.write("../money/lib.sno", "price = 3");
        let root = fixture.root().to_str().unwrap();
        let variables = [("SNOD_TOKEN", TOKEN), ("SNO_PROJECT_ROOT", root)];
        let (_server, address) = on_tcp(&fixture, program, &variables);
        let code = json!({"code": "import \"money\"\nmain = price"});
        assert_eq!(fixture.mcp().call("run", code.clone()).ok().text, "3");
        let mut client = Client::tcp(&address);
        client.result("ping", json!({"_meta": {"snod/token": TOKEN}}));
        let error = client.call("run", code).error();
        assert_eq!(error["code"], "permission_denied", "{error}");
    }
}

#[test]
fn a_front_keeps_each_clients_standing_when_the_daemon_restarts() {
    let fixture = Fixture::new();
    let (_front, address) = on_tcp(&fixture, "synoema-mcp", &[("SNOD_TOKEN", TOKEN)]);
    let (mut admitted, mut stranger) = (Client::tcp(&address), Client::tcp(&address));
    admitted.result("ping", json!({"_meta": {"snod/token": TOKEN}}));
    stranger.result("ping", json!({}));
    kill_daemon(&fixture);
    assert_answers(&mut admitted);
    assert_unauthorized(stranger.request("tools/list", json!({})));
}

#[test]
fn off_loopback_with_no_token_everyone_is_restricted() {
    for program in PROGRAMS {
        let fixture = Fixture::new();
        let (_server, address) = on_tcp(&fixture, program, &[("MCP_HOST", "0.0.0.0")]);
        assert_restricted(&address);
        assert_unauthorized(
            Client::tcp(&address).request("tools/list", json!({"_meta": {"snod/token": ""}})),
        );
    }
}

#[test]
fn a_setting_opens_the_back_end_method_and_nothing_else() {
    for program in PROGRAMS {
        let fixture = Fixture::new();
        let (_server, address) = on_tcp(
            &fixture,
            program,
            &[("SNOD_TOKEN", TOKEN), ("SNOD_OPEN_BACKEND", "1")],
        );
        let mut client = Client::tcp(&address);
        assert_eq!(
            client.result("populate_backend", json!({"asset": {}}))["detail"],
            "backend disabled"
        );
        assert_unauthorized(client.request("tools/list", json!({})));
    }
}

#[test]
fn a_shim_with_the_wrong_token_says_so() {
    let fixture = Fixture::new();
    let (_server, address) = on_tcp(&fixture, "snod", &[("SNOD_TOKEN", TOKEN)]);
    for token in ["", "wrong"] {
        let mut shim = fixture.command("synoema-mcp");
        shim.args(["--connect", &format!("tcp://{address}")])
            .env("SNOD_TOKEN", token);
        let refused = Client::spawn(&mut shim).request("initialize", json!({}));
        assert_holds(refused["error"]["message"].as_str().unwrap(), "SNOD_TOKEN");
    }
}

#[test]
fn http_needs_the_bearer_token_on_every_request_but_health_checks() {
    let fixture = Fixture::new();
    let server = Server::start(
        fixture
            .command("snod")
            .args(["--http", "0"])
            .env("SNOD_TOKEN", TOKEN),
    );
    let stranger = Http::new(&server.address("http"));
    let admitted = stranger.with("authorization", &format!("Bearer {TOKEN}"));
    let request = |method| json!({"jsonrpc": "2.0", "id": 1, "method": method});
    let greeting = admitted.post(&request("initialize"));
    let in_session = |http: &Http| http.with("mcp-session-id", greeting.header("mcp-session-id"));
    for (http, status) in [
        (&admitted, 200),
        (&stranger, 401),
        (&stranger.with("authorization", "Bearer x"), 401),
    ] {
        let guarded = [
            http.post(&request("initialize")),
            http.post(&request("populate_backend")),
            in_session(http).post(&request("tools/list")),
            http.get("/"),
            http.get("/metrics"),
        ];
        assert_eq!(guarded.map(|reply| reply.status), [status; 5]);
        let open = [
            http.get("/healthz"),
            http.get("/readyz"),
            http.post(&request("list_schemas")),
        ];
        assert_eq!(open.map(|reply| reply.status), [200; 3]);
    }
    assert_eq!(
        in_session(&stranger).send("DELETE", "/mcp", b"").status,
        401
    );
}

#[test]
fn a_network_client_has_the_daemons_root_and_no_control() {
    for program in PROGRAMS {
        let fixture = Fixture::new();
        let (_rootless, address) = on_tcp(&fixture, program, &[]);
        assert_eq!(root_of(&mut Client::tcp(&address)), Value::Null);

        let (_server, address) = on_tcp(&fixture, program, &[("SNO_PROJECT_ROOT", ".")]);
        let mut client = Client::tcp(&address);
        let hello = json!({"root": fixture.folder(), "root_was_asked": true});
        for method in ["snod/hello", "snod/status", "snod/stop"] {
            assert_unauthorized(client.request(method, hello.clone()));
        }
        client.result("initialize", json!({"capabilities": {"roots": {}}}));
        client.notify("notifications/initialized", json!({}));
        assert_eq!(root_of(&mut client), json!(fixture.root()));
    }
}

#[test]
fn a_tcp_connection_that_opens_with_http_is_closed() {
    for program in PROGRAMS {
        let fixture = Fixture::new();
        let (_server, address) = on_tcp(&fixture, program, &[]);
        let mut page = Client::tcp(&address);
        page.send_bytes("POST / HTTP/1.1\r\nHost: x\r\n\r\n{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"ping\"}\n");
        assert_eq!(page.receive_line(), None);
    }
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs root, to act as another user"]
fn another_user_gets_in_only_through_a_wider_mode_and_as_a_network_client() {
    use crate::users::{as_nobody, made_token};

    let connect_as_nobody =
        |socket: &Path| as_nobody(|| UnixStream::connect(socket)).map(Client::over);
    let open_up = |path: &Path| fs::set_permissions(path, Permissions::from_mode(0o777)).unwrap();
    let fixture = Fixture::new();
    open_up(fixture.folder());
    open_up(fixture.root());
    let socket = fixture.root().join("own.sock");
    let serve = |mode| {
        Server::start(
            fixture
                .command("snod")
                .args(["--socket", "own.sock"])
                .env("MCP_SOCKET_MODE", mode),
        )
    };

    let private = serve("0600");
    assert!(connect_as_nobody(&socket).is_err());
    open_up(&socket);
    assert_eq!(connect_as_nobody(&socket).unwrap().receive_line(), None);
    drop(private);

    let _shared = serve("0666");
    let mut front = fixture.command("synoema-mcp");
    front.envs([
        ("MCP_ENDPOINT", "socket"),
        ("MCP_SOCKET_PATH", "front.sock"),
        ("MCP_SOCKET_MODE", "0666"),
        ("MCP_READY_FILE", ""),
    ]);
    let _front = Server::start(&mut front);
    for socket in [socket, fixture.root().join("front.sock")] {
        let mut client = connect_as_nobody(&socket).unwrap();
        assert_unauthorized(client.request("tools/list", json!({})));
        client.result(
            "ping",
            json!({"_meta": {"snod/token": made_token(&fixture)}}),
        );
        assert_answers(&mut client);
        assert_unauthorized(client.request("snod/stop", json!({})));
        assert_answers(&mut Client::unix(socket));
    }
    assert!(connect_as_nobody(&fixture.socket()).is_err());
}
