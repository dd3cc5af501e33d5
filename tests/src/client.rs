//! A small JSON-RPC client for a child's pipes, a Unix socket or TCP.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};

use serde_json::{Value, json};

use crate::{PATIENCE, eventually};

enum Peer {
    Child(Child),
    Unix(UnixStream),
    Tcp(TcpStream),
}

/// It speaks the plain dialect until [`Client::initialize`] is called.
pub struct Client {
    peer: Peer,
    input: Option<Box<dyn Write + Send>>,
    lines: Receiver<String>,
    next_id: u64,
}

impl Client {
    /// Starts `command` and talks over its standard input and output.
    pub fn spawn(command: &mut Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().expect("the program starts");
        let (input, output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
        Self::new(Peer::Child(child), input, output)
    }

    pub fn unix(path: impl AsRef<Path>) -> Self {
        Self::over(UnixStream::connect(path).expect("the socket accepts"))
    }

    pub fn over(stream: UnixStream) -> Self {
        let (input, output) = (stream.try_clone().unwrap(), stream.try_clone().unwrap());
        Self::new(Peer::Unix(stream), input, output)
    }

    pub fn tcp(address: &str) -> Self {
        let stream = TcpStream::connect(address).expect("the port accepts");
        stream.set_nodelay(true).unwrap();
        let (input, output) = (stream.try_clone().unwrap(), stream.try_clone().unwrap());
        Self::new(Peer::Tcp(stream), input, output)
    }

    fn new(
        peer: Peer,
        input: impl Write + Send + 'static,
        output: impl Read + Send + 'static,
    ) -> Self {
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            let mut lines = BufReader::new(output).lines().map_while(Result::ok);
            lines.try_for_each(|line| sender.send(line))
        });
        Self {
            peer,
            input: Some(Box::new(input)),
            lines,
            next_id: 1,
        }
    }

    /// Shakes hands at the newest revision that has a handshake.
    #[track_caller]
    pub fn initialized(mut self) -> Self {
        self.initialize("2025-11-25");
        self
    }

    #[track_caller]
    pub fn initialize(&mut self, revision: &str) -> Value {
        let client = json!({"name": "sno-tests", "version": "1"});
        let params = json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": client});
        let result = self.result("initialize", params);
        self.notify("notifications/initialized", json!({}));
        result
    }

    /// Sends exactly these bytes.
    #[track_caller]
    pub fn send_bytes(&mut self, bytes: impl AsRef<[u8]>) {
        let input = self.input.as_mut().expect("the input is open");
        input.write_all(bytes.as_ref()).expect("the server reads");
    }

    #[track_caller]
    pub fn send(&mut self, message: &Value) {
        self.send_bytes(format!("{message}\n"));
    }

    #[track_caller]
    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(&json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    /// Sends a request without waiting for its reply, and returns its id.
    #[track_caller]
    pub fn start(&mut self, method: &str, params: Value) -> u64 {
        let id = self.next_id;
        self.next_id += 1;
        self.send(&json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));
        id
    }

    /// Starts a tool call without waiting for its reply, and returns its id.
    #[track_caller]
    pub fn start_call(&mut self, tool: &str, arguments: Value) -> u64 {
        self.start("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    /// The next line, or `None` once the server has closed its side.
    #[track_caller]
    pub fn receive_line(&mut self) -> Option<String> {
        match self.lines.recv_timeout(PATIENCE) {
            Ok(line) => Some(line),
            Err(RecvTimeoutError::Disconnected) => None,
            Err(RecvTimeoutError::Timeout) => panic!("the server sent nothing"),
        }
    }

    #[track_caller]
    pub fn receive(&mut self) -> Value {
        let line = self
            .receive_line()
            .expect("the server closed the connection");
        serde_json::from_str(&line).unwrap_or_else(|error| panic!("{error} in: {line}"))
    }

    /// Sends a request and returns the whole response, which must be the next message.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.start(method, params);
        let response = self.receive();
        assert_eq!(response["id"], id, "not the reply to {method}: {response}");
        response
    }

    /// Sends a request and returns its `result`.
    #[track_caller]
    pub fn result(&mut self, method: &str, params: Value) -> Value {
        let mut response = self.request(method, params);
        assert!(
            response.get("result").is_some(),
            "{method} failed: {response}"
        );
        response["result"].take()
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> ToolResult {
        ToolResult::new(&self.result("tools/call", json!({"name": tool, "arguments": arguments})))
    }

    #[track_caller]
    pub fn tool_names(&mut self) -> Vec<String> {
        let list = self.result("tools/list", json!({}));
        let tools = list["tools"].as_array().expect("a list of tools");
        tools
            .iter()
            .map(|tool| tool["name"].as_str().unwrap().to_owned())
            .collect()
    }

    #[track_caller]
    pub fn read_resource(&mut self, uri: &str) -> String {
        let result = self.result("resources/read", json!({"uri": uri}));
        result["contents"][0]["text"]
            .as_str()
            .expect("a text resource")
            .to_owned()
    }

    /// Closes our side. Replies can still be received.
    pub fn close_input(&mut self) {
        self.input = None;
        self.shut_down(Shutdown::Write);
    }

    /// The process id of a spawned program.
    #[track_caller]
    pub fn pid(&mut self) -> i32 {
        self.child().id() as i32
    }

    /// Waits for a spawned program to exit.
    #[track_caller]
    pub fn wait(&mut self) -> ExitStatus {
        eventually("the program exits", || self.child().try_wait().unwrap())
    }

    #[track_caller]
    fn child(&mut self) -> &mut Child {
        match &mut self.peer {
            Peer::Child(child) => child,
            _ => panic!("this client did not start a program"),
        }
    }

    fn shut_down(&self, how: Shutdown) {
        let _ = match &self.peer {
            Peer::Child(_) => Ok(()),
            Peer::Unix(stream) => stream.shutdown(how),
            Peer::Tcp(stream) => stream.shutdown(how),
        };
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.shut_down(Shutdown::Both);
        if let Peer::Child(child) = &mut self.peer {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

/// The `result` of `tools/call`.
#[derive(Clone, Debug)]
pub struct ToolResult {
    /// The first text block.
    pub text: String,
    pub structured: Value,
    pub is_error: bool,
}

impl ToolResult {
    #[track_caller]
    pub fn new(result: &Value) -> Self {
        let text = result["content"][0]["text"].as_str();
        Self {
            text: text
                .unwrap_or_else(|| panic!("no text in {result}"))
                .to_owned(),
            structured: result["structuredContent"].clone(),
            is_error: result["isError"] == true,
        }
    }

    /// This result, which must be a success.
    #[track_caller]
    pub fn ok(self) -> Self {
        assert!(!self.is_error, "the call failed: {}", self.text);
        self
    }

    /// The error object of a call that must have failed.
    #[track_caller]
    pub fn error(&self) -> Value {
        assert!(self.is_error, "the call succeeded: {}", self.text);
        serde_json::from_str(&self.text).unwrap_or_else(|_| panic!("not JSON: {}", self.text))
    }
}
