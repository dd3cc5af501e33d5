//! What only HTTP has: sessions, headers and status codes.

use std::io::Write;
use std::net::TcpStream;

use serde_json::{Value, json};
use sno_tests::{Fixture, Http, Latch, Server};

use crate::{STATELESS, assert_refused, call, request, stateless};

fn serve(fixture: &Fixture) -> (Server, Http) {
    let server = fixture.serve(&["--http", "0", "--root", "."]);
    let http = Http::new(&server.address("http"));
    (server, http)
}

fn ping() -> Value {
    request(1, "ping", json!({}))
}

fn begin_session(http: &Http) -> Http {
    let reply = http.post(&request(
        0,
        "initialize",
        json!({"protocolVersion": "2025-11-25"}),
    ));
    http.with("mcp-session-id", reply.header("mcp-session-id"))
}

#[test]
fn a_session_is_needed_until_it_is_deleted() {
    let fixture = Fixture::new();
    let (_server, http) = serve(&fixture);
    assert_eq!(http.post(&ping()).status, 400);
    assert_eq!(http.post(&json!([ping()])).status, 400);
    assert_eq!(
        http.with("mcp-session-id", "unheard-of")
            .post(&ping())
            .status,
        404
    );

    let session = begin_session(&http);
    let accepted = session.post(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
    assert_eq!((accepted.status, accepted.body.as_str()), (202, ""));
    let with_version = |version| session.with("mcp-protocol-version", version).post(&ping());
    assert_eq!(with_version("2025-11-25").json()["result"], json!({}));
    assert_eq!(with_version("1999-01-01").status, 400);
    assert_eq!(session.get("/mcp").status, 405);
    assert_eq!(session.send("POST", "/mcp", b"{").status, 400);
    assert_eq!(
        session
            .send("POST", "/mcp", &vec![b'1'; (1 << 20) + 1])
            .status,
        413
    );

    assert_eq!(session.send("DELETE", "/mcp", b"").status, 200);
    assert_eq!(session.post(&ping()).status, 404);
}

#[test]
fn a_foreign_host_or_origin_is_forbidden() {
    let fixture = Fixture::new();
    fixture.configure("[server]\nallowed_hosts = [\"snod.example\"]");
    let (_server, http) = serve(&fixture);
    for (header, value, status) in [
        ("origin", "https://elsewhere.example", 403),
        ("origin", "http://localhost.elsewhere.example", 403),
        ("origin", "null", 403),
        ("host", "elsewhere.example", 403),
        ("origin", "http://localhost:3000", 200),
        ("origin", "http://[::1]:3000", 200),
        ("origin", "https://snod.example", 200),
        ("host", "snod.example:80", 200),
    ] {
        let http = http.with(header, value);
        let statuses = [
            http.post(&request(0, "initialize", json!({}))).status,
            http.get("/").status,
        ];
        assert_eq!(statuses, [status; 2], "{header}: {value}");
    }
}

#[test]
fn stateless_headers_must_match_the_body() {
    let fixture = Fixture::new();
    let (_server, http) = serve(&fixture);
    let message = request(1, "tools/call", stateless(call("get_state", json!({}))));
    let bare = http.with("mcp-protocol-version", STATELESS);
    let right = bare
        .with("mcp-method", "tools/call")
        .with("mcp-name", "get_state");
    assert_eq!(right.post(&message).status, 200);
    assert_eq!(
        right
            .with("mcp-name", "=?base64?Z2V0X3N0YXRl?=")
            .post(&message)
            .status,
        200
    );
    for wrong in [
        bare.clone(),
        right.with("mcp-method", "tools/list"),
        right.with("mcp-name", "eval"),
        right.with("mcp-protocol-version", "2025-11-25"),
    ] {
        let reply = wrong.post(&message);
        assert_eq!(reply.status, 400);
        assert_refused(&reply.json(), -32020);
    }
    let unknown = request(2, "unheard/of", stateless(json!({})));
    assert_eq!(
        bare.with("mcp-method", "unheard/of").post(&unknown).status,
        404
    );
}

#[test]
fn closing_the_stream_cancels_the_call() {
    let fixture = Fixture::new();
    let (server, _) = serve(&fixture);
    let latch = Latch::shut(&fixture);
    for progress_token in [Value::Null, json!(1)] {
        let mut params = stateless(latch.call());
        params["_meta"]["progressToken"] = progress_token;
        let body = request(1, "tools/call", params).to_string();
        let head = format!(
            "POST /mcp HTTP/1.1\r\nhost: localhost\r\naccept: text/event-stream\r\nmcp-protocol-version: {STATELESS}\r\n\
             mcp-method: tools/call\r\nmcp-name: run\r\ncontent-length: {}\r\n\r\n",
            body.len()
        );
        let mut stream = TcpStream::connect(server.address("http")).unwrap();
        stream.write_all((head + &body).as_bytes()).unwrap();
        fixture.wait_for_calls(1);
        drop(stream);
        fixture.wait_for_calls(0);
    }
}
