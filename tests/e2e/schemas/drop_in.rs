//! A harness of the Python server, with only the starting command changed.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Stdio;

use serde_json::{Value, json};
use sno_tests::{Client, Fixture, Server};

use crate::{example, program, read_json, scene, stdio, valid};

/// What the harness does: a connection for each call.
fn check_harness(connect: impl Fn() -> Client) {
    assert_eq!(
        connect().result("validate", json!({"asset": scene()})),
        valid()
    );
    let schema = read_json(&example("jsonschema/scene.schema.json"));
    assert_eq!(
        connect().result("get_schema", json!({"name": "scene", "version": "ignored"})),
        json!({"ok": true, "schema": schema, "version": "1.0.0"})
    );
}

#[test]
fn over_tcp_even_without_the_token() {
    let fixture = Fixture::new();
    let server = Server::start(
        program(&fixture, "snod")
            .envs([
                ("MCP_ENDPOINT", "tcp"),
                ("MCP_PORT", "0"),
                ("SNOD_TOKEN", "secret"),
            ])
            .env("MCP_READY_FILE", fixture.folder().join("ready")),
    );
    let address = server.address("tcp");
    check_harness(|| Client::tcp(&address));
    server.wait_for_log("mcp:warning reason=deprecated_alias method=validate");
    let posted = Client::tcp(&address).result("populate_backend", json!({"asset": scene()}));
    assert_eq!(posted["reason"], "unauthorized");
}

#[test]
fn over_a_unix_socket_with_the_default_folders() {
    let fixture = Fixture::new();
    for name in ["scene", "lamp", "panel"] {
        let file = format!("jsonschema/{name}.schema.json");
        let schema = std::fs::read(example(&file)).unwrap();
        fixture.write(format!("libs/synesthetic-schemas/{file}"), schema);
    }
    let socket = fixture.folder().join("mcp.sock");
    let server = Server::start(
        (fixture.command("snod").env("MCP_ENDPOINT", "socket"))
            .env("MCP_SOCKET_PATH", &socket)
            .env("MCP_READY_FILE", fixture.folder().join("ready")),
    );
    server.wait_for_log(&format!("mcp:ready mode=socket path={}", socket.display()));
    check_harness(|| Client::unix(&socket));
}

#[test]
fn over_stdio_with_one_line_and_a_closed_pipe() {
    let fixture = Fixture::new();
    let mut shim = (program(&fixture, "synoema-mcp").stdin(Stdio::piped()))
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let request =
        json!({"jsonrpc": "2.0", "id": "a", "method": "validate", "params": {"asset": scene()}});
    writeln!(shim.stdin.take().unwrap(), "{request}").unwrap();
    let output = shim.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(0));
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(
        log.contains("mcp:warning reason=deprecated_alias method=validate"),
        "{log}"
    );
    let reply: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        reply,
        json!({"jsonrpc": "2.0", "id": "a", "result": valid()})
    );
    check_harness(|| stdio(&fixture));
}

#[test]
fn over_http() {
    let fixture = Fixture::new();
    let server = Server::start(program(&fixture, "snod").args(["serve", "--http", "127.0.0.1:0"]));
    let address = server.address("http");
    let body = json!({"jsonrpc": "2.0", "id": 1, "method": "validate_asset", "params": {"asset": scene()}});
    let body = body.to_string();
    let mut stream = TcpStream::connect(&address).unwrap();
    let headers = format!("Host: {address}\r\nContent-Type: application/json\r\nConnection: close");
    let length = body.len();
    write!(
        stream,
        "POST /mcp HTTP/1.1\r\n{headers}\r\nContent-Length: {length}\r\n\r\n{body}"
    )
    .unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    assert!(
        response.contains(r#""result":{"ok":true,"errors":[]}"#),
        "{response}"
    );
}

#[test]
fn two_shims_on_one_daemon_keep_their_own_folders() {
    let fixture = Fixture::new();
    fixture.write("mine/scene.schema.json", r#"{"required": ["mine"]}"#);
    let mut first = stdio(&fixture);
    assert_eq!(
        first.result("validate_asset", json!({"asset": scene()})),
        valid()
    );
    let variables = [("SYN_SCHEMAS_DIR", "mine"), ("MCP_MAX_BATCH", "1")];
    let mut second = Client::spawn(fixture.command("synoema-mcp").envs(variables));
    let result = second.result("validate_asset", json!({"asset": scene()}));
    assert_eq!(result["errors"][0]["msg"], "'mine' is a required property");
    let list = second.result("list_schemas", Value::Null);
    assert_eq!(list["schemas"][0]["path"], "mine/scene.schema.json");

    let batch = json!({"assets": [scene(), scene()]});
    assert_eq!(second.result("validate_many", batch.clone())["limit"], 1);
    assert_eq!(first.result("validate_many", batch)["ok"], true);
}

#[test]
fn a_bad_request_is_answered_inside_the_result() {
    let fixture = Fixture::new();
    let mut client = stdio(&fixture);
    for (line, reason, path) in [
        (
            r#"{"method":"list_schemas"}"#,
            "invalid_jsonrpc_version",
            json!("/jsonrpc"),
        ),
        (
            r#"{"jsonrpc":"2.0","method":5}"#,
            "validation_failed",
            json!("/method"),
        ),
        (
            r#"{"jsonrpc":"2.0","method":"validate","params":[1]}"#,
            "validation_failed",
            json!("/params"),
        ),
        (
            r#"{"jsonrpc":"2.0","method":"validate","params":[]}"#,
            "validation_failed",
            json!("/"),
        ),
        (
            r#"{"jsonrpc":"2.0","method":"validate","params":{"asset":"\ud800"}}"#,
            "validation_failed",
            json!("/params"),
        ),
        (
            r#"{"jsonrpc":"2.0","method":"nope"}"#,
            "unsupported",
            Value::Null,
        ),
    ] {
        client.send_bytes(format!("{line}\n"));
        let reply = client.receive();
        assert_eq!(reply.get("id"), Some(&Value::Null));
        assert_eq!(reply["result"]["reason"], reason, "{line}");
        assert_eq!(reply["result"]["errors"][0]["path"], path, "{line}");
    }
}
