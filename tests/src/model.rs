//! Model servers on loopback: one that follows a script, and a real `llama-server`.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::eventually;

/// One answer of a [`ScriptedModel`].
#[derive(Clone)]
pub enum Answer {
    /// A whole reply, in the shape of the API that was called.
    Text(String),
    /// A reply that ran out of tokens.
    Cut(String),
    /// A status, header lines that each end in CRLF, and a body.
    Http(u16, &'static str, String),
    /// Half of a body, and then the end of the connection.
    Broken,
    /// Nothing, for as long as the client waits.
    Silence,
}

impl From<&str> for Answer {
    fn from(text: &str) -> Answer {
        Answer::Text(text.to_owned())
    }
}

#[derive(Clone, Debug)]
pub struct Asked {
    pub path: String,
    /// By names in lower case.
    pub headers: BTreeMap<String, String>,
    pub body: Value,
}

impl Asked {
    pub fn last_message(&self) -> &str {
        let last = self.body["messages"].as_array().and_then(|all| all.last());
        last.unwrap()["content"].as_str().unwrap()
    }
}

/// Gives its answers in order, and the last one from then on.
pub struct ScriptedModel {
    pub url: String,
    asked: Arc<Mutex<Vec<Asked>>>,
}

impl ScriptedModel {
    pub fn start(script: impl IntoIterator<Item = impl Into<Answer>>) -> ScriptedModel {
        let script: Vec<Answer> = script.into_iter().map(Into::into).collect();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let asked = Arc::<Mutex<Vec<Asked>>>::default();
        let record = asked.clone();
        thread::spawn(move || {
            for (turn, stream) in listener.incoming().flatten().enumerate() {
                let Some(request) = read_request(&stream) else {
                    continue;
                };
                let is_anthropic = request.path.ends_with("/messages");
                record.lock().unwrap().push(request);
                let answer = script[turn.min(script.len() - 1)].clone();
                thread::spawn(move || respond(stream, answer, is_anthropic));
            }
        });
        ScriptedModel { url, asked }
    }

    pub fn asked(&self) -> Vec<Asked> {
        self.asked.lock().unwrap().clone()
    }
}

fn read_request(stream: &TcpStream) -> Option<Asked> {
    let mut reader = BufReader::new(stream);
    let mut lines = reader.by_ref().lines().map_while(Result::ok);
    let path = lines.next()?.split(' ').nth(1)?.to_owned();
    let header = |line: String| {
        let (name, value) = line.split_once(": ")?;
        Some((name.to_lowercase(), value.to_owned()))
    };
    let headers: BTreeMap<_, _> = lines.map_while(header).collect();
    let length = headers.get("content-length")?.parse().ok()?;
    let body = serde_json::from_reader(reader.take(length)).ok()?;
    Some(Asked {
        path,
        headers,
        body,
    })
}

fn respond(mut stream: TcpStream, answer: Answer, is_anthropic: bool) {
    let reply = |text: &str, reasons: [&str; 2]| {
        let body = match is_anthropic {
            true => json!({"type": "message", "role": "assistant", "stop_reason": reasons[0],
                "content": [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": text}]}),
            false => json!({"choices": [{"finish_reason": reasons[1],
                "message": {"role": "assistant", "content": text}}]}),
        };
        body.to_string()
    };
    let (status, headers, body, missing) = match answer {
        Answer::Text(text) => (200, "", reply(&text, ["end_turn", "stop"]), 0),
        Answer::Cut(text) => (200, "", reply(&text, ["max_tokens", "length"]), 0),
        Answer::Http(status, headers, body) => (status, headers, body, 0),
        Answer::Broken => (200, "", "{\"id\":".to_owned(), 100),
        Answer::Silence => return drop(stream.read(&mut [0])),
    };
    let length = body.len() + missing;
    let head = format!("HTTP/1.1 {status} Scripted\r\nConnection: close\r\n{headers}");
    let _ = write!(stream, "{head}Content-Length: {length}\r\n\r\n{body}");
}

/// llama.cpp with SmolLM2-135M-Instruct, untuned.
pub struct LlamaServer {
    pub url: String,
    child: Child,
    log: NamedTempFile,
}

impl LlamaServer {
    pub fn start() -> LlamaServer {
        let log = NamedTempFile::new().unwrap();
        let child = Command::new("llama-server")
            .arg("--model")
            .arg(small_model())
            .args("--host 127.0.0.1 --port 0 --threads 1 --parallel 1".split(' '))
            .args("--ctx-size 4096 --no-warmup --fit off".split(' '))
            .stdout(log.as_file().try_clone().unwrap())
            .stderr(log.as_file().try_clone().unwrap())
            .spawn()
            .expect("llama-server is on PATH: source tests/tools.sh");
        let url = String::new();
        let mut server = LlamaServer { url, child, log };
        server.url = eventually("llama-server listens", || {
            let log = server.log();
            assert!(server.child.try_wait().unwrap().is_none(), "{log}");
            let (url, _) = log.split_once("listening on ")?.1.split_once('\n')?;
            url.split_whitespace().next().map(str::to_owned)
        });
        server
    }

    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.log.path()).unwrap()).into_owned()
    }
}

impl Drop for LlamaServer {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Converts the model once, and keeps it with the other tools.
fn small_model() -> PathBuf {
    let tools = std::env::var_os("SNO_TEST_TOOLS").expect("source tests/tools.sh");
    let folder = Path::new(&tools).join("models");
    fs::create_dir_all(&folder).unwrap();
    let lock = File::create(folder.join("gguf.lock")).unwrap();
    lock.lock().unwrap();
    let model = folder.join("SmolLM2-135M-Instruct-q8_0.gguf");
    if !model.is_file() {
        let output = Command::new("python3")
            .arg(concat!(
                env!("CARGO_MANIFEST_DIR"),
                "/../iot/train/to_gguf.py"
            ))
            .args(["--type", "q8_0", "HuggingFaceTB/SmolLM2-135M-Instruct"])
            .arg(&model)
            .output()
            .unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{errors}");
    }
    model
}
