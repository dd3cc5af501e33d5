//! The bundled packages: their own tests, and `sno-http` against `curl`.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command};

use sno_tests::{Fixture, eventually};

use crate::support::Sno;

#[test]
fn each_installs_without_a_warning_and_passes_its_own_tests() {
    let fixture = Fixture::new();
    for name in ["sno-csv", "sno-http", "sno-signal"] {
        let added = fixture.output(&format!("pkg add {name}"));
        assert_eq!(String::from_utf8_lossy(&added.stderr), "");
        let source = fixture
            .home()
            .join(format!("packages/{name}@1.0.0/lib.sno"));
        fixture.write("lib.sno", std::fs::read(source).unwrap());
        assert_eq!(
            String::from_utf8_lossy(&fixture.output("check lib.sno").stderr),
            ""
        );
        fixture.ok("test lib.sno");
    }
}

struct Server {
    child: Child,
    address: String,
}

impl Server {
    fn start(fixture: &Fixture) -> Self {
        fixture.ok("pkg add sno-http");
        fixture.write("server.sno", include_str!("server.sno"));
        let address = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap();
        let arguments = ["run", "server.sno", "--", &address.port().to_string()];
        let child = fixture.command("sno").args(arguments).spawn().unwrap();
        let mut server = Self {
            child,
            address: address.to_string(),
        };
        eventually("the server listens", || {
            assert_eq!(server.child.try_wait().unwrap(), None, "the server ended");
            TcpStream::connect(address).ok()
        });
        server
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

    fn send(&self, request: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        stream
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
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
    let malformed = [
        "hello\r\n",
        "GET / HTTP/1.1\r\nno colon\r\n",
        "POST /echo HTTP/1.1\r\nContent-Length: many\r\n\r\n",
        "POST /echo HTTP/1.1\r\nContent-Length: 99999999999\r\n\r\n",
    ];
    for request in malformed {
        let mut reply = String::new();
        server.send(request).read_to_string(&mut reply).unwrap();
        assert!(
            reply.starts_with("HTTP/1.1 400 "),
            "{request:?} got {reply:?}"
        );
    }
    // These hang up without reading the reply.
    server.send("POST /echo HTTP/1.1\r\nContent-Length: 10\r\n\r\nshort");
    server.send(&format!(
        "POST /echo HTTP/1.1\r\nContent-Length: 2000000\r\n\r\n{}",
        "a".repeat(2_000_000)
    ));
    assert!(server.curl("/hello", &[]).starts_with("Hello, you!"));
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
