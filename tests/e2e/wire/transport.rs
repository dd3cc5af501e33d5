//! Every way to reach a daemon, behind one kind of client.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::sync::Mutex;

use serde_json::{Value, json};
use sno_tests::{Client, Fixture, Http, Server, eventually};

use crate::VERSION_KEY;

const TOKEN: &str = "a-token-for-this-test";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transport {
    /// `snod serve --stdio`
    Stdio,
    Socket,
    Tcp,
    Http,
    /// The shim on stdio, with the daemon that it starts.
    Shim,
    /// The shim with `--connect` and a token.
    ShimToTcp,
    SocketFront,
    TcpFront,
}

pub struct Endpoint {
    pub transport: Transport,
    server: Option<Server>,
    pub fixture: Fixture,
}

impl Endpoint {
    pub fn start(transport: Transport) -> Self {
        let fixture = Fixture::new();
        let mut daemon = fixture.command("snod");
        daemon.args(["serve", "--root", "."]);
        let mut front = fixture.command("synoema-mcp");
        front.args(["--root", "."]).env("MCP_READY_FILE", "");
        let command = match transport {
            Transport::Stdio | Transport::Shim => None,
            Transport::Socket => Some(daemon.args(["--socket", "own.sock"])),
            Transport::Tcp => Some(daemon.args(["--tcp", "0"])),
            Transport::Http => Some(daemon.args(["--http", "0"])),
            Transport::ShimToTcp => Some(daemon.args(["--tcp", "0"]).env("SNOD_TOKEN", TOKEN)),
            Transport::SocketFront => {
                Some(front.envs([("MCP_ENDPOINT", "socket"), ("MCP_SOCKET_PATH", "own.sock")]))
            }
            Transport::TcpFront => Some(front.envs([("MCP_ENDPOINT", "tcp"), ("MCP_PORT", "0")])),
        };
        Self {
            transport,
            server: command.map(Server::start),
            fixture,
        }
    }

    /// A new connection, which has yet to choose its dialect.
    pub fn connect(&self) -> Client {
        let address = |mode| self.server.as_ref().unwrap().address(mode);
        let mut shim = self.fixture.command("synoema-mcp");
        match self.transport {
            Transport::Stdio => {
                Client::spawn(self.fixture.command("snod").args(["serve", "--stdio"]))
            }
            Transport::Socket | Transport::SocketFront => {
                Client::unix(self.fixture.root().join("own.sock"))
            }
            Transport::Tcp | Transport::TcpFront => Client::tcp(&address("tcp")),
            Transport::Http => bridge_to(Http::new(&address("http"))),
            Transport::Shim => Client::spawn(&mut shim),
            Transport::ShimToTcp => {
                let daemon = format!("tcp://{}", address("tcp"));
                Client::spawn(shim.args(["--connect", &daemon]).env("SNOD_TOKEN", TOKEN))
            }
        }
    }

    pub fn mcp(&self) -> Client {
        self.connect().initialized()
    }

    /// Waits until the daemon behind `client` is running exactly this many calls.
    pub fn wait_for_calls(&self, client: &mut Client, count: u64) {
        if self.transport != Transport::Stdio {
            return self.fixture.wait_for_calls(count);
        }
        eventually("the number of running calls is right", || {
            (client.result("snod/status", json!({}))["running_calls"] == count).then_some(())
        });
    }

    /// Our processes through which the bytes of `client` pass.
    pub fn processes(&self, client: &mut Client) -> Vec<i32> {
        let is_spawned = matches!(
            self.transport,
            Transport::Stdio | Transport::Shim | Transport::ShimToTcp
        );
        let own = [
            is_spawned.then(|| client.pid()),
            self.server.as_ref().map(Server::pid),
            self.fixture.daemon_pid(),
        ];
        own.into_iter().flatten().collect()
    }
}

/// Posts each line as it is, with the headers that an MCP client would add, and gives back each
/// reply and event as a line.
fn bridge_to(http: Http) -> Client {
    let (near, far) = UnixStream::pair().unwrap();
    std::thread::spawn(move || {
        let (session, replies) = (&Mutex::new(http), &Mutex::new(&far));
        let lines = BufReader::new(&far).split(b'\n').map_while(Result::ok);
        std::thread::scope(|scope| {
            for line in lines.filter(|line| !line.trim_ascii().is_empty()) {
                let message: Value = serde_json::from_slice(&line).unwrap_or_default();
                let may_take_long = message["method"] == "tools/call";
                let exchange = scope.spawn(move || post(session, &line, &message, replies));
                if !may_take_long {
                    exchange.join().unwrap();
                }
            }
        });
    });
    Client::over(near)
}

fn post(session: &Mutex<Http>, line: &[u8], message: &Value, replies: &Mutex<&UnixStream>) {
    let mut http = session.lock().unwrap().clone();
    let params = &message["params"];
    if let Some(version) = params["_meta"][VERSION_KEY].as_str() {
        let name = params["name"].as_str().or(params["uri"].as_str());
        http = http
            .with("mcp-protocol-version", version)
            .with("mcp-method", message["method"].as_str().unwrap());
        http = name.map_or(http.clone(), |name| http.with("mcp-name", name));
    }
    let Ok(response) = http.open("POST", "/mcp", line) else {
        return;
    };
    if let Some(id) = response.headers().get("mcp-session-id") {
        *session.lock().unwrap() = http.with("mcp-session-id", id.to_str().unwrap());
    }
    let body = BufReader::new(response.into_body().into_reader());
    for line in body.lines().map_while(Result::ok) {
        if !line.is_empty() && !line.starts_with("event:") {
            let _ = writeln!(
                replies.lock().unwrap(),
                "{}",
                line.trim_start_matches("data: ")
            );
        }
    }
}
