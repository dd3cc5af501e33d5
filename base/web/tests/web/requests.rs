use std::io::Write;
use std::net::TcpListener;
use std::time::{Duration, SystemTime};

use flate2::{Compression, write::GzEncoder};
use sno_web::retry::Advice;
use sno_web::{Error, Request, Response, Timeouts};

use crate::server::{TIMEOUTS, answer, response, serve, serve_on};

pub fn all() -> Vec<libtest_mimic::Trial> {
    crate::trials![
        a_download_follows_a_redirect_without_its_token,
        a_post_follows_no_redirect,
        a_body_is_bounded_after_decompression,
        failures_are_told_apart,
        loopback_skips_the_proxy_only_when_asked,
        retries_heed_the_server,
        labels_hold_no_secrets,
    ]
}

fn fetch(response: Vec<u8>) -> Response {
    let (url, _) = serve(response);
    Request::download(&url, TIMEOUTS).send().unwrap()
}

fn a_download_follows_a_redirect_without_its_token() {
    let (store, at_store) = serve(response(200, "", b"abc"));
    let (hub, at_hub) = serve(response(302, &format!("Location: {store}\r\n"), b""));
    let request = Request::download(&hub, TIMEOUTS).bearer_token(Some("secret"));
    let body = request.send().unwrap().read_all(3).unwrap();
    assert_eq!(
        sno_web::sha256(&body),
        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    );
    let (at_hub, at_store) = (at_hub.join().unwrap(), at_store.join().unwrap());
    assert!(at_hub.contains("authorization: bearer secret"), "{at_hub}");
    assert!(!at_store.contains("secret"), "{at_store}");
    assert!(at_store.contains("accept-encoding: identity"), "{at_store}");
}

fn a_post_follows_no_redirect() {
    let (url, seen) = serve(response(307, "Location: /elsewhere\r\n", b""));
    let request = Request::post_json(&url, "{}", TIMEOUTS).header("User-Agent", "ours");
    assert_eq!(request.send().unwrap().status(), 307);
    let seen = seen.join().unwrap();
    assert!(seen.ends_with("\r\n\r\n{}"), "{seen}");
    assert!(seen.contains("content-type: application/json"), "{seen}");
    assert!(seen.contains("user-agent: ours"), "{seen}");
    for header in ["user-agent:", "accept:"] {
        assert_eq!(seen.matches(header).count(), 1, "{seen}");
    }
}

fn a_body_is_bounded_after_decompression() {
    let mut zeros = GzEncoder::new(Vec::new(), Compression::fast());
    zeros.write_all(&[0; 100_000]).unwrap();
    let packed = response(200, "Content-Encoding: gzip\r\n", &zeros.finish().unwrap());
    let whole = fetch(packed.clone()).read_all(100_000).unwrap();
    assert_eq!(whole.len(), 100_000);
    let refused = fetch(packed).read_all(99_999);
    assert!(matches!(refused, Err(Error::TooLarge(99_999))));
}

fn failures_are_told_apart() {
    let missing = fetch(response(404, "", b"")).error_for_status();
    assert!(matches!(missing, Err(Error::Status(404))));

    let mut cut = response(200, "", b"abcdef");
    cut.truncate(cut.len() - 2);
    let mut arrived = Vec::new();
    let error = fetch(cut).read_prefix(100, &mut arrived).unwrap_err();
    assert!(error.is_disconnect(), "{error}");
    assert_eq!(arrived, b"abcd");

    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", silent.local_addr().unwrap());
    let brief = Timeouts::Total(Duration::from_millis(100));
    let unanswered = Request::download(&url, brief).send();
    assert!(matches!(unanswered, Err(Error::Timeout(_))));

    let unsent = Request::download("http://a b/", TIMEOUTS).send();
    assert!(matches!(unsent, Err(Error::Invalid(_))));
}

fn loopback_skips_the_proxy_only_when_asked() {
    let (url, _) = serve_on("localhost", response(200, "", b"direct"));
    let proxy = std::thread::spawn(|| {
        let (stream, _) = crate::PROXY.get().unwrap().accept().unwrap();
        answer(stream, &response(403, "", b"")).unwrap()
    });
    let proxied = Request::download(&url, TIMEOUTS).send();
    assert!(proxied.and_then(Response::error_for_status).is_err());
    assert!(proxy.join().unwrap().contains("localhost:"));

    let direct = Request::download(&url, TIMEOUTS).no_proxy_for_loopback();
    assert_eq!(direct.send().unwrap().read_all(9).unwrap(), b"direct");
}

fn retries_heed_the_server() {
    let advice = |status, headers: &str| Advice::of(&fetch(response(status, headers, b"")));
    let seven = advice(429, "Retry-After: 7\r\n");
    assert_eq!(seven.delay(1), Some(Duration::from_secs(7)));
    assert_eq!(seven.delay(2), None);
    assert_eq!(advice(503, "Retry-After: 121\r\n").delay(0), None);
    assert_eq!(advice(400, "Retry-After: 1\r\n").delay(0), None);
    assert_eq!(advice(500, "X-Should-Retry: false\r\n").delay(0), None);

    let date = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(100));
    let until_date = advice(503, &format!("Retry-After: {date}\r\n")).delay(0);
    assert!((50..=100).contains(&until_date.unwrap().as_secs()));
    let backoff = advice(503, "Retry-After: -1\r\n").delay(1);
    assert!((750..=1000).contains(&backoff.unwrap().as_millis()));
}

fn labels_hold_no_secrets() {
    let label = sno_web::url_label("https://me:secret@localhost/a@1.tar.gz?token=secret");
    assert_eq!(label, "https://localhost/a@1.tar.gz");
}
