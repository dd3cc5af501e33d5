//! A server that answers one request.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use sno_web::Timeouts;

pub const TIMEOUTS: Timeouts = Timeouts::Total(Duration::from_secs(60));

/// `headers` are whole lines.
pub fn response(status: u16, headers: &str, body: &[u8]) -> Vec<u8> {
    let length = body.len();
    let head = format!("HTTP/1.1 {status} X\r\nContent-Length: {length}\r\n{headers}\r\n");
    [head.as_bytes(), body].concat()
}

/// Gives the request, in small letters.
pub fn answer(mut stream: impl Read + Write, response: &[u8]) -> io::Result<String> {
    let mut reader = BufReader::new(&mut stream);
    let mut request = String::new();
    while reader.read_line(&mut request)? > "\r\n".len() {}
    request.make_ascii_lowercase();
    let length = request
        .lines()
        .find_map(|line| line.strip_prefix("content-length: "));
    let length = length.map_or(0, |length| length.parse().unwrap());
    reader.take(length).read_to_string(&mut request)?;
    stream.write_all(response)?;
    stream.flush()?;
    Ok(request)
}

/// Gives its URL, and the thread that gives the request.
pub fn serve(response: Vec<u8>) -> (String, JoinHandle<String>) {
    serve_on("127.0.0.1", response)
}

pub fn serve_on(host: &str, response: Vec<u8>) -> (String, JoinHandle<String>) {
    let listener = TcpListener::bind((host, 0)).unwrap();
    let url = format!("http://{host}:{}/", listener.local_addr().unwrap().port());
    let serving = move || answer(listener.accept().unwrap().0, &response).unwrap();
    (url, thread::spawn(serving))
}
