//! A blocking client of the daemon, for the shim and the command line.

use std::fmt;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use serde::Serialize;
use serde_json::{Value, json};
use sno_platform::socket::{PeerUser, Socket};

use crate::message::{self, TOKEN_KEY};

/// How long a daemon may take to accept, or to answer a request that needs no work.
const PATIENCE: Duration = Duration::from_secs(10);

/// Where a daemon listens.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Address {
    Unix(PathBuf),
    Tcp(String),
}

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let has_port = |address: &&str| {
            address
                .rsplit_once(':')
                .is_some_and(|(_, port)| port.parse::<u16>().is_ok())
        };
        let tcp = text
            .strip_prefix("tcp://")
            .map(|rest| rest.trim_end_matches('/'))
            .filter(has_port);
        let unix = text
            .strip_prefix("unix://")
            .or(text.strip_prefix("unix:"))
            .filter(|path| !path.is_empty());
        match (tcp, unix) {
            (Some(address), _) => Ok(Self::Tcp(address.to_owned())),
            (_, Some(path)) => Ok(Self::Unix(path.into())),
            _ => Err("write tcp://HOST:PORT or unix:PATH"),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unix(path) => write!(f, "unix:{}", path.display()),
            Self::Tcp(address) => write!(f, "tcp://{address}"),
        }
    }
}

pub struct Client {
    socket: BufReader<Socket>,
    is_local: bool,
}

impl Client {
    pub fn connect(address: &Address) -> io::Result<Self> {
        let connected = match address {
            Address::Tcp(address) => connect_tcp(address).map(Socket::from),
            Address::Unix(path) => Socket::connect_local(path),
        };
        let socket = connected.map_err(|error| {
            io::Error::new(
                error.kind(),
                format!("cannot connect to {address}: {error}"),
            )
        })?;
        let is_local = matches!(address, Address::Unix(_)) && socket.peer_user() == PeerUser::Same;
        socket.set_read_timeout(Some(PATIENCE))?;
        Ok(Self {
            socket: BufReader::new(socket),
            is_local,
        })
    }

    /// Whether the daemon is on this machine and runs as this user.
    pub fn is_local(&self) -> bool {
        self.is_local
    }

    /// How long to wait for each answer.
    pub fn set_patience(&self, patience: Duration) -> io::Result<()> {
        self.socket.get_ref().set_read_timeout(Some(patience))
    }

    /// Whether the daemon is on a loopback port, and not known to be another user's. That can be
    /// known only once it has answered.
    pub(crate) fn may_be_own(&self) -> bool {
        let socket = self.socket.get_ref();
        let Some(stream) = socket.as_tcp() else {
            return false;
        };
        let address = stream.peer_addr();
        address.is_ok_and(|address| address.ip().to_canonical().is_loopback())
            && socket.peer_user() != PeerUser::Other
    }

    /// Sends a request and waits for its `result`. A JSON-RPC error has the kind `InvalidData`.
    pub fn request(&mut self, method: &str, params: &impl Serialize) -> io::Result<Value> {
        self.exchange(&message::request(&json!(0), method, params))
    }

    /// A round trip that also presents the token, if there is one.
    pub fn ping(&mut self, token: Option<&str>) -> io::Result<()> {
        let params = token.map_or(json!({}), |token| json!({"_meta": {TOKEN_KEY: token}}));
        self.request("ping", &params).map(drop)
    }

    pub(crate) fn exchange(&mut self, line: &[u8]) -> io::Result<Value> {
        // A daemon that turns the connection away says why before it closes, so read regardless.
        let sent = self.send(line);
        let mut reply = String::new();
        match self.socket.read_line(&mut reply) {
            Ok(1..) => {}
            Ok(0) => {
                return sent.and(Err(io::Error::new(
                    io::ErrorKind::UnexpectedEof,
                    "the daemon closed the connection",
                )));
            }
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                let text = format!("the daemon did not answer within {} s", PATIENCE.as_secs());
                return Err(io::Error::new(io::ErrorKind::TimedOut, text));
            }
            Err(error) => return Err(error),
        }
        let mut reply: Value = serde_json::from_str(&reply).unwrap_or_default();
        reply.get_mut("result").map(Value::take).ok_or_else(|| {
            let text = reply["error"]["message"]
                .as_str()
                .unwrap_or("the reply is not JSON-RPC");
            io::Error::new(io::ErrorKind::InvalidData, text)
        })
    }

    pub(crate) fn send(&mut self, line: &[u8]) -> io::Result<()> {
        self.socket.get_ref().write_all(line)
    }

    pub(crate) fn wait_until_closed(&mut self) {
        let _ = io::copy(&mut self.socket, &mut io::sink());
    }

    /// The socket, with no time limit on reading.
    pub fn into_socket(self) -> io::Result<BufReader<Socket>> {
        self.socket.get_ref().set_read_timeout(None)?;
        Ok(self.socket)
    }
}

fn connect_tcp(address: &str) -> io::Result<TcpStream> {
    let mut last_error = io::ErrorKind::AddrNotAvailable.into();
    for candidate in address.to_socket_addrs()? {
        match TcpStream::connect_timeout(&candidate, PATIENCE) {
            Ok(stream) => return stream.set_nodelay(true).map(|()| stream),
            Err(error) => last_error = error,
        }
    }
    Err(last_error)
}
