//! What the tests of search share.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use serde_json::{Value, json};
pub use sno_tests::commands::names_in;
use sno_tests::{Client, Fixture};

/// Runs `models.py`.
pub fn python(arguments: &[&str]) -> String {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/e2e/search/models.py");
    succeed(Command::new("python3").arg(script).args(arguments))
}

/// The folder of `minilm`, or of a static model derived from it: `static`, or the small `half`,
/// `bytes` and `mapped`.
pub fn model(name: &str) -> String {
    static FOLDER: OnceLock<String> = OnceLock::new();
    let folder = FOLDER.get_or_init(|| {
        let lasting = std::env::var("SNO_TEST_TOOLS");
        let folder = lasting.unwrap_or(env!("CARGO_TARGET_TMPDIR").into()) + "/embedders";
        python(&["make", &folder]);
        folder
    });
    format!("{folder}/{name}")
}

#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{command:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
pub fn sno(fixture: &Fixture, arguments: &[&str]) -> String {
    succeed(fixture.command("sno").args(arguments))
}

/// The code of the error that a command must fail with.
#[track_caller]
pub fn refusal(command: &mut Command) -> String {
    let output = command.args(["--errors", "json"]).output().unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    assert!(
        matches!(output.status.code(), Some(1 | 2)),
        "{command:?}: {errors}"
    );
    let error: Value = serde_json::from_str(errors.lines().last().unwrap()).unwrap();
    error["code"].as_str().unwrap().to_owned()
}

pub fn with_model(name: &str) -> Fixture {
    let fixture = Fixture::new();
    sno(&fixture, &["rag", "install", "--model", &model(name)]);
    fixture
}

pub fn status(fixture: &Fixture) -> Value {
    serde_json::from_str(&sno(fixture, &["rag", "status", "--json"])).unwrap()
}

#[track_caller]
pub fn search(client: &mut Client, scope: &str, query: &str) -> Value {
    let arguments = json!({"query": query, "scopes": [scope], "k": 50});
    client.call("search_unified", arguments).ok().structured
}

pub fn hits(found: &Value) -> &[Value] {
    found["hits"].as_array().unwrap()
}

pub fn sources(found: &Value) -> Vec<&str> {
    hits(found)
        .iter()
        .map(|hit| hit["source"].as_str().unwrap())
        .collect()
}

/// The files of the project whose declarations hold a word, by name.
#[track_caller]
pub fn files_with(client: &mut Client, word: &str) -> Vec<String> {
    let found = search(client, "sno", word);
    let holding = hits(&found)
        .iter()
        .filter(|hit| hit["text"].as_str().unwrap().contains(word));
    let mut files: Vec<String> = holding
        .map(|hit| hit["source"].as_str().unwrap().into())
        .collect();
    files.sort();
    files
}

/// Asserts that a lexical daemon answers as an index built from nothing does, scores included.
#[track_caller]
pub fn assert_as_if_new(fixture: &Fixture, client: &mut Client, query: &str) {
    let kept = search(client, "sno", query);
    let mut command = fixture.command("sno");
    let home = tempfile::tempdir().unwrap();
    command.env("SNO_HOME", home.path());
    let new = succeed(command.args([
        "rag", "search", "--json", "--scope", "sno", "-k", "50", query,
    ]));
    assert_eq!(kept, serde_json::from_str::<Value>(&new).unwrap());
}

/// The database of the only project that has been indexed.
pub fn index_file(fixture: &Fixture) -> PathBuf {
    let mut folders = fs::read_dir(fixture.home().join("rag-index")).unwrap();
    folders.next().unwrap().unwrap().path().join("index.sqlite")
}

/// Serves HTTP on loopback, and gives the address. `answer` gets the method and the path.
pub fn serve(answer: impl Fn(&str, &str, &mut TcpStream) + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let request: Vec<&str> = head[0].split(' ').collect();
            answer(request[0], request[1], &mut stream);
        }
    });
    address
}

/// Answers with a file, or with 404.
pub fn send_file(method: &str, file: &Path, stream: &mut TcpStream) {
    let (status, body) = fs::read(file).map_or((404, Vec::new()), |body| (200, body));
    let head = format!(
        "HTTP/1.1 {status} -\r\nConnection: close\r\nContent-Length: {}\r\n\r\n",
        body.len()
    );
    let body = if method == "HEAD" { &[][..] } else { &body };
    stream.write_all(&[head.as_bytes(), body].concat()).ok();
}
