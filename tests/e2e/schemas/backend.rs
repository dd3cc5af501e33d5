//! `populate_backend` against an HTTP server on loopback.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, channel};

use rustix::net::{AddressFamily, SocketType};
use serde_json::{Value, json};
use sno_tests::{Client, Fixture};

use crate::{program, scene, text};

struct Backend {
    url: String,
    /// The head and the body of each request, sent before it is answered.
    requests: Receiver<(String, String)>,
}

fn serve(answer: impl Fn(&mut TcpStream) -> io::Result<()> + Send + 'static) -> Backend {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let (sender, requests) = channel();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let _ = sender.send(read_request(&stream));
            let _ = answer(&mut stream);
        }
    });
    Backend { url, requests }
}

fn read_request(stream: &TcpStream) -> (String, String) {
    let (mut reader, mut head, mut body) = (BufReader::new(stream), String::new(), String::new());
    while reader.read_line(&mut head).unwrap() > 2 {}
    let head = head.to_lowercase();
    let length = head
        .lines()
        .find_map(|line| line.strip_prefix("content-length: "));
    let length = length.map_or(0, |length| length.parse().unwrap());
    reader.take(length).read_to_string(&mut body).unwrap();
    (head, body)
}

fn answering(status: u16, body: &'static str) -> Backend {
    let head = format!("HTTP/1.1 {status} X\r\nLocation: /elsewhere\r\nConnection: close");
    serve(move |stream| {
        write!(
            stream,
            "{head}\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        )
    })
}

fn populate_with(variables: &[(&str, &str)], params: Value) -> Value {
    let fixture = Fixture::new();
    let mut shim = program(&fixture, "synoema-mcp");
    Client::spawn(shim.envs(variables.iter().copied())).result("populate_backend", params)
}

/// Posts a valid asset, which must arrive exactly once.
fn populate(backend: &Backend) -> Value {
    let result = populate_with(
        &[("SYN_BACKEND_URL", &backend.url)],
        json!({"asset": scene()}),
    );
    assert_eq!(backend.requests.try_iter().count(), 1, "{result}");
    result
}

#[test]
fn the_asset_is_posted_as_it_came() {
    let backend = answering(201, r#"{"id": 12345678901234567890123}"#);
    let mut asset = scene();
    asset["lamps"][0]["level"] = serde_json::from_str("0.10000000000000000001").unwrap();
    let result = populate_with(
        &[("SYN_BACKEND_URL", &backend.url)],
        json!({"asset": asset}),
    );
    let id = "12345678901234567890123";
    assert_eq!(
        result,
        json!({"ok": true, "asset_id": id, "backend_url": backend.url})
    );
    let (head, body) = backend.requests.try_recv().unwrap();
    assert!(
        head.starts_with("post /synesthetic-assets/ http/1.1"),
        "{head}"
    );
    assert!(head.contains("content-type: application/json"), "{head}");
    assert_eq!(body, asset.to_string());
}

#[test]
fn the_path_can_be_set_and_a_password_is_not_repeated() {
    let backend = answering(200, r#"{"id": "a1"}"#);
    let url = backend.url.replace("//", "//lab:secret@") + "/api/";
    let variables = [
        ("SYN_BACKEND_URL", url.as_str()),
        ("SYN_BACKEND_ASSETS_PATH", "scenes"),
    ];
    let result = populate_with(&variables, json!({"asset": scene()}));
    let shown = format!("{}/api/", backend.url);
    assert_eq!(
        result,
        json!({"ok": true, "asset_id": "a1", "backend_url": shown})
    );
    let (head, _) = backend.requests.try_recv().unwrap();
    assert!(
        head.starts_with("post /api/scenes ") && head.contains("authorization: basic"),
        "{head}"
    );
}

#[test]
fn an_invalid_asset_is_posted_only_when_asked() {
    let backend = answering(200, "{}");
    let variables = [("SYN_BACKEND_URL", backend.url.as_str())];
    let refused = populate_with(&variables, json!({"asset": {"$schema": "lamp"}}));
    assert_eq!(refused["reason"], "validation_failed");
    assert!(backend.requests.try_recv().is_err());
    let posted = populate_with(&variables, json!({"asset": {}, "validate_first": false}));
    assert_eq!(posted["ok"], true);
    assert_eq!(backend.requests.try_recv().unwrap().1, "{}");
}

#[test]
fn a_success_without_an_id_gives_an_empty_one() {
    for (status, body) in [
        (200, "<p>Stored</p>"),
        (200, "[7]"),
        (201, r#"{"id": null}"#),
        (204, ""),
    ] {
        let result = populate(&answering(status, body));
        assert_eq!(
            (&result["ok"], &result["asset_id"]),
            (&json!(true), &json!("")),
            "{body}"
        );
    }
}

#[test]
fn another_status_is_reported_and_neither_followed_nor_retried() {
    for (status, body) in [
        (307, "moved"),
        (422, r#"{"detail": "name taken"}"#),
        (500, "<h1>Oops</h1>"),
    ] {
        assert_eq!(
            populate(&answering(status, body)),
            json!({"ok": false, "reason": "backend_error", "status": status, "detail": body})
        );
    }
}

#[test]
fn an_endless_body_is_cut() {
    let endless = |status: u16| {
        serve(move |stream| {
            write!(stream, "HTTP/1.1 {status} X\r\nConnection: close\r\n\r\n")?;
            io::copy(&mut io::repeat(b'x'), stream).map(drop)
        })
    };
    assert_eq!(populate(&endless(200))["asset_id"], "");
    let failed = populate(&endless(502));
    assert_eq!(failed["status"], 502);
    assert_eq!(failed["detail"], "x".repeat(500) + "...");
}

fn check_hang(sent_first: &'static str) -> Value {
    let result = populate(&serve(move |stream| {
        stream.write_all(sent_first.as_bytes())?;
        stream.read(&mut [0]).map(drop)
    }));
    assert_eq!(
        (&result["reason"], &result["status"]),
        (&json!("backend_error"), &json!(503))
    );
    assert!(text(&result["detail"]).contains("within 5 s"), "{result}");
    result
}

#[test]
fn a_hang_ends_at_the_time_limit() {
    check_hang("");
}

#[test]
fn so_does_a_hang_in_the_body() {
    let result = check_hang("HTTP/1.1 201 X\r\nContent-Length: 99\r\n\r\n{");
    assert!(text(&result["detail"]).contains("may be stored"));
}

#[test]
fn a_refused_connection_and_a_bad_address_are_503() {
    // Bound and not listening, so that the port refuses and no other test can take it.
    let socket = rustix::net::socket(AddressFamily::INET, SocketType::STREAM, None).unwrap();
    let any_port: std::net::SocketAddr = "127.0.0.1:0".parse().unwrap();
    rustix::net::bind(&socket, &any_port).unwrap();
    let closed = TcpListener::from(socket);
    let url = format!("http://{}", closed.local_addr().unwrap());
    for (url, cause) in [(url.as_str(), "refused"), ("not a url", "SYN_BACKEND_URL")] {
        let result = populate_with(&[("SYN_BACKEND_URL", url)], json!({"asset": scene()}));
        assert_eq!(result["status"], 503);
        assert!(text(&result["detail"]).contains(cause), "{result}");
    }
}
