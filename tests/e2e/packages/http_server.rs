//! The server of `sno-http`, against `curl` and clients that misbehave.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};
use std::process::Command;

use sno_tests::commands::assert_holds;
use sno_tests::{Fixture, PATIENCE};

use crate::support::{Listening, Sno};

/// The most requests and connections, and the milliseconds for each wait.
const GENEROUS: [&str; 3] = ["1000000", "1000", "600000"];
const LAST_HELLO: &str = "GET /hello HTTP/1.1\r\nConnection: close\r\n\r\n";

struct Server {
    process: Listening,
    address: String,
}

impl Server {
    fn start(fixture: &Fixture) -> Self {
        Self::within(fixture, GENEROUS)
    }

    fn within(fixture: &Fixture, limits: [&str; 3]) -> Self {
        Self::write(fixture);
        Self::of(
            fixture
                .command("sno")
                .args(["run", "server.sno"])
                .args(limits),
        )
    }

    fn as_executable(fixture: &Fixture) -> Self {
        Self::write(fixture);
        fixture.ok("build --native server.sno");
        Self::of(
            fixture
                .other_command(fixture.root().join("server"))
                .args(GENEROUS),
        )
    }

    fn write(fixture: &Fixture) {
        fixture.ok("pkg add sno-http");
        fixture.write("server.sno", include_str!("server.sno"));
    }

    fn of(command: &mut Command) -> Self {
        let process = Listening::start(command);
        let address = format!("127.0.0.1:{}", process.port);
        Self { process, address }
    }

    /// The body, and then the status and the content type.
    fn curl(&self, path: &str, options: &[&str]) -> String {
        let output = Command::new("curl")
            .args([
                "-q",
                "-sS",
                "--noproxy",
                "*",
                "-w",
                "|%{http_code} %{content_type}",
            ])
            .args(options)
            .arg(format!("http://{}{path}", self.address))
            .output()
            .expect("curl is installed");
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    fn send(&self, request: impl AsRef<[u8]>) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all(request.as_ref()).unwrap();
        stream
    }
}

/// All that the server says before it closes the connection.
fn rest_of(mut stream: TcpStream) -> String {
    let mut reply = String::new();
    stream.read_to_string(&mut reply).unwrap();
    reply
}

fn statuses(replies: &str) -> Vec<&str> {
    let starts = replies.split("HTTP/1.1 ").skip(1);
    starts.map(|reply| &reply[..3]).collect()
}

#[test]
fn the_server_answers_curl() {
    let fixture = Fixture::new();
    let server = Server::start(&fixture);
    assert_eq!(
        server.curl("/hello?name=Zo%C3%AB+B", &[]),
        "Hello, Zoë B!|200 text/plain; charset=utf-8"
    );
    assert!(server.curl("/absent", &[]).starts_with("Not found\n|404"));
    assert!(
        server
            .curl("/hello", &["--head"])
            .contains("content-length: 11\r\n")
    );

    let body = "línea\r\n".repeat(20_000) + "no final line break";
    let file = format!("@{}", fixture.write("body.txt", &body).display());
    for framing in [
        "Expect:",
        "Expect: 100-continue",
        "Transfer-Encoding: chunked",
    ] {
        let options = [
            "--data-binary",
            &file,
            "-H",
            "Content-Type: text/x-test",
            "-H",
            framing,
        ];
        assert!(
            server.curl("/echo", &options) == format!("{body}|201 text/x-test"),
            "{framing}"
        );
    }
}

#[test]
fn the_server_outlives_bad_clients() {
    let fixture = Fixture::new();
    let server = Server::start(&fixture);
    let get = |rest: &str| format!("GET /hello HTTP/1.1\r\n{rest}\r\n").into_bytes();
    let post = |rest: &[u8]| [b"POST /echo HTTP/1.1\r\n", rest].concat();
    let malformed = [
        b"hello\r\n".to_vec(),
        b"\x16\x03\x01\xFF\r\n".to_vec(),
        b"GET /%FF HTTP/1.1\r\n\r\n".to_vec(),
        vec![b'a'; 1 << 20],
        get("no colon\r\n"),
        get("Name : value\r\n"),
        get(&"a: b\r\n".repeat(101)),
        get(&format!("a: {}\r\n", "b".repeat(9000)).repeat(8)),
        post(b"Content-Length: many\r\n\r\n"),
        post(b"Content-Length: 99999999999\r\n\r\n"),
        post(b"Content-Length: 1\r\nContent-Length: 2\r\n\r\nab"),
        post(b"Content-Length: 5\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n"),
        post(b"Transfer-Encoding: chunked\r\n\r\n1\r\nab\r\n0\r\n\r\n"),
        post(b"Content-Length: 1\r\n\r\n\xE9"),
    ];
    for (position, request) in malformed.iter().enumerate() {
        let reply = rest_of(server.send(request));
        assert_eq!(statuses(&reply)[0], "400", "{position}: {reply}");
    }
    let cut = server.send(post(b"Content-Length: 10\r\n\r\nshort"));
    cut.shutdown(Shutdown::Write).unwrap();
    assert_holds(&rest_of(cut), &["400 Bad Request", "ends early"]);
    // This one hangs up without reading the reply.
    server.send(post(
        format!("Content-Length: 2000000\r\n\r\n{}", "a".repeat(2_000_000)).as_bytes(),
    ));
    assert!(server.curl("/hello", &[]).starts_with("Hello, you!"));
}

#[test]
fn connections_are_served_side_by_side_and_kept_alive() {
    let fixture = Fixture::new();
    for start in [Server::start, Server::as_executable] {
        let mut server = start(&fixture);
        let _idle: Vec<_> = (0..200).map(|_| server.send("")).collect();
        let mut slow = server.send("GET /hello HTTP/1.1\r\nConnec");
        let waiting = server.send("GET /wait HTTP/1.0\r\n\r\n");

        let chunks = b"POST /echo HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\n\xC3\r\n1\r\n\xA9\r\n0\r\n\r\n";
        let others = format!("GET /fail HTTP/1.1\r\n\r\nGET /open HTTP/1.1\r\n\r\n{LAST_HELLO}");
        let replies = rest_of(server.send([&chunks[..], others.as_bytes()].concat()));
        assert_eq!(statuses(&replies), ["201", "500", "200", "200"]);
        assert!(
            replies.contains("\r\n\r\né") && !replies.contains("secret"),
            "{replies}"
        );

        assert!(rest_of(waiting).ends_with("let through"));
        slow.write_all(b"tion: close\r\n\r\n").unwrap();
        assert!(rest_of(slow).ends_with("Hello, you!"));
        assert_eq!(
            server.process.stop(),
            "GET /fail failed: secret plan does not exist\n"
        );
    }
}

#[test]
fn an_idle_or_slow_client_is_dropped() {
    let fixture = Fixture::new();
    let server = Server::within(&fixture, ["1000000", "1000", "50"]);
    assert_eq!(rest_of(server.send("")), "");
    for start in [
        "GET / HT",
        "POST /echo HTTP/1.1\r\nContent-Length: 2\r\n\r\na",
    ] {
        assert_eq!(statuses(&rest_of(server.send(start))), ["408"]);
    }
}

#[test]
fn a_full_server_drops_its_longest_idle_connection() {
    let fixture = Fixture::new();
    let server = Server::within(&fixture, ["1000000", "2", "600000"]);
    let [oldest, _newer] = ["", "GET"].map(|start| server.send(start));
    assert_eq!(statuses(&rest_of(server.send(LAST_HELLO))), ["200"]);
    assert_eq!(rest_of(oldest), "");
}

#[test]
fn a_server_returns_after_its_last_request_whoever_is_still_connected() {
    let fixture = Fixture::new();
    let mut server = Server::within(&fixture, ["2", "1000", "600000"]);
    let _others = ["", "GET / HT"].map(|start| server.send(start));
    let replies = rest_of(server.send("GET /hello HTTP/1.1\r\n\r\n".repeat(2)));
    assert_eq!(statuses(&replies), ["200", "200"]);
    assert!(server.process.child.wait().unwrap().success());
}

#[test]
fn the_client_talks_to_the_server() {
    let fixture = Fixture::new();
    let server = Server::start(&fixture);
    let url = format!("http://{}", server.address);
    let program = format!(
        r#"import "sno-http"
main =
  greeted <- http_get "{url}/hello?name=Zoë"
  echoed <- http_post "{url}/echo" "text/x-test" "ça va"
  Ok "${{greeted.body}} ${{echoed.status}} ${{http_header "Content-Type" echoed}} ${{echoed.body}}"
"#
    );
    fixture.write("client.sno", program);
    assert_eq!(
        fixture.ok("run client.sno"),
        "Ok Hello, Zoë! 201 text/x-test ça va\n"
    );
}
