//! Running `sno`, making packages, and serving a folder.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Output;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};

use serde_json::Value;
use sno_tests::Fixture;

pub trait Sno {
    fn output(&self, arguments: &str) -> Output;

    /// What a command that must succeed prints.
    #[track_caller]
    fn ok(&self, arguments: &str) -> String {
        let output = self.output(arguments);
        let stdout = String::from_utf8(output.stdout).unwrap();
        assert!(
            output.status.success(),
            "{stdout}{}",
            String::from_utf8_lossy(&output.stderr)
        );
        stdout
    }

    /// The errors of a command that must fail, the last of which must have this code.
    #[track_caller]
    fn refused(&self, arguments: &str, code: &str) -> String {
        let output = self.output(&format!("--errors json {arguments}"));
        let errors = String::from_utf8(output.stderr).unwrap();
        assert!(!output.status.success(), "{arguments} succeeded");
        let last: Value = serde_json::from_str(errors.lines().last().unwrap()).unwrap();
        assert_eq!(last["code"], code, "{errors}");
        errors
    }
}

impl Sno for Fixture {
    fn output(&self, arguments: &str) -> Output {
        self.command("sno")
            .args(arguments.split(' '))
            .output()
            .unwrap()
    }
}

/// Writes a package beside the project, and gives its relative path. `more` ends its manifest.
pub fn package(fixture: &Fixture, id: &str, more: &str, source: &str) -> String {
    let (name, version) = id.split_once('@').unwrap();
    let folder = format!("../{name}-{version}");
    let manifest = format!("[package]\nname = \"{name}\"\nversion = \"{version}\"\n{more}\n");
    fixture.write(format!("{folder}/sno.toml"), manifest);
    fixture.write(format!("{folder}/lib.sno"), source);
    folder
}

/// Everything in the store's folder, hidden entries included.
pub fn stored(fixture: &Fixture) -> Vec<String> {
    let entries = fs::read_dir(fixture.home().join("packages"))
        .into_iter()
        .flatten();
    let mut names: Vec<_> = entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

pub fn use_registry(fixture: &Fixture, location: &str) {
    fixture.configure(&format!("[packages]\nregistry = {location:?}\n"));
}

/// A static web server on loopback.
pub struct FolderServer {
    address: String,
    stopping: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl FolderServer {
    pub fn start(folder: PathBuf) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let stopping = Arc::new(AtomicBool::new(false));
        let flag = stopping.clone();
        let thread = thread::spawn(move || {
            let streams = listener
                .incoming()
                .take_while(|_| !flag.load(Ordering::SeqCst));
            streams.for_each(|stream| answer(&stream.unwrap(), &folder));
        });
        Self {
            address,
            stopping,
            thread: Some(thread),
        }
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }
}

fn answer(mut stream: &TcpStream, folder: &Path) {
    let lines = BufReader::new(stream).lines().map(Result::unwrap);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let path = head[0].split(' ').nth(1).unwrap();
    let (status, body) =
        fs::read(folder.join(&path[1..])).map_or((404, Vec::new()), |body| (200, body));
    let length = body.len();
    write!(
        stream,
        "HTTP/1.1 {status} -\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n"
    )
    .unwrap();
    stream.write_all(&body).unwrap();
}

impl Drop for FolderServer {
    fn drop(&mut self) {
        self.stopping.store(true, Ordering::SeqCst);
        let _ = TcpStream::connect(&self.address);
        let _ = self.thread.take().map(JoinHandle::join);
    }
}
