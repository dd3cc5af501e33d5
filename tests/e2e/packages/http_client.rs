//! The client of `sno-http`: its errors, and HTTPS with certificates that are made for this run.

use serde_json::json;
use sno_tests::commands::{assert_holds, run};
use sno_tests::{Fixture, Server};

use crate::support::{Listening, Sno};

#[test]
fn a_refusal_a_silence_and_a_bad_answer_are_each_an_err() {
    let fixture = Fixture::new();
    fixture.ok("pkg add sno-http");
    fixture.write(
        "main.sno",
        r#"import "sno-http"
reply listener bytes =
  client = tcp_accept listener
  fd_write_bytes client bytes
  tcp_shutdown client

main = scope {
  listener = tcp_listen_on "127.0.0.1" 0
  url = "http://127.0.0.1:${tcp_port listener}/"
  latin = bytes_append (to_utf8 "HTTP/1.1 200 OK\r\n\r\n") (bytes_from_list [233])
  spawn (for_each (reply listener) [(to_utf8 "hello\n") (to_utf8 "HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\ncut") latin latin])
  for_each (\_ -> print (http_get url)) [1..3]
  print (map_ok (\answer -> answer.body) (http_get_bytes url))
  print (str_ends_with (show (http_request_within 30 "GET" url map_empty "")) "timed out")
  fd_close listener
  str_contains (show (http_get url)) "Connection refused"
}"#,
    );
    let expected = "Err the server did not answer in HTTP/1\nErr The body ends early\n\
                    Err The body is not text: invalid UTF-8 at byte 0\nOk (Bytes [233])\ntrue\ntrue\n";
    assert_eq!(fixture.ok("run main.sno"), expected);
}

/// Leaves `authority.pem`, which vouches for the server, and `stranger.pem`, which does not.
fn https_server(fixture: &Fixture) -> Listening {
    let leaf = "-CA authority.pem -CAkey authority.key -addext basicConstraints=CA:FALSE \
                -addext subjectAltName=IP:127.0.0.1";
    for (name, options) in [("authority", ""), ("stranger", ""), ("server", leaf)] {
        let key = format!("-newkey rsa:2048 -nodes -keyout {name}.key");
        let line = format!("req -x509 {key} -subj /CN={name} -out {name}.pem {options}");
        run(fixture
            .other_command("openssl")
            .args(line.split_whitespace()))
        .succeeded();
    }
    let script = fixture.write("tls_server.py", include_str!("tls_server.py"));
    let mut python = fixture.other_command("python3");
    Listening::start(python.arg(script).args(["server.pem", "server.key"]))
}

/// macOS asks its keychain, and ignores `SSL_CERT_FILE`.
#[test]
#[cfg(target_os = "linux")]
fn https_needs_a_trusted_server_and_leave_and_holds_up_no_other_task() {
    let fixture = Fixture::new();
    fixture.ok("pkg add sno-http");
    let server = https_server(&fixture);
    let code = r#"import "sno-http"
async fn fetch url = map_ok (\answer -> answer.body) (http_get url)
main =
  base = "https://${head args}"
  met <- sequence_results (map await (map (\_ -> fetch "${base}/meet") [1..3]))
  text = str_repeat 300000 "ça va "
  echoed <- http_post base "text/plain" text
  Ok (met, echoed.status, echoed.body == text)"#;
    let fetched = "Ok ([é /meet é /meet é /meet], 201, true)";
    fixture.write("main.sno", code);
    let address = format!("127.0.0.1:{}", server.port);
    let fetch = |trusted: &str, address: &str| {
        let mut sno = fixture.command("sno");
        sno.env("SSL_CERT_FILE", trusted);
        run(sno.args(["run", "main.sno", address])).stdout
    };
    assert_eq!(fetch("authority.pem", &address).trim_end(), fetched);
    let misnamed = format!("localhost:{}", server.port);
    for refused in [
        fetch("stranger.pem", &address),
        fetch("authority.pem", &misnamed),
    ] {
        assert_holds(
            &refused,
            &["Err Cannot connect to", "invalid peer certificate"],
        );
    }

    fixture.ok("build --native main.sno");
    let ended = run(fixture
        .other_command(fixture.root().join("main"))
        .arg(&address));
    assert_holds(
        &ended.stdout,
        &["Err Cannot connect to", "an executable has no TLS"],
    );

    let untrusted = ["run", "--untrusted", "--timeout=100", "main.sno", &address];
    run(fixture.command("sno").args(untrusted)).fails(1, &["permission_denied", "\"network\""]);

    fixture.configure("[sandbox]\nallow = [\"network\"]");
    let mut snod = fixture.command("snod");
    snod.env("SSL_CERT_FILE", fixture.root().join("authority.pem"));
    let _daemon = Server::start(snod.args(["serve", "--tcp", "0"]));
    let call = json!({"code": code, "args": [address], "timeout_sec": 100});
    assert_eq!(fixture.mcp().call("run", call).ok().text, fetched);
}
