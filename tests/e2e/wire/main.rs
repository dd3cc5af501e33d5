//! The protocol, as clients see it. One suite of cases runs on every transport.

mod clients;
mod framing;
mod http;
mod official;
mod revisions;
mod transport;

use serde_json::{Value, json};
use transport::{Endpoint, Transport};

const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";
const STATELESS: &str = "2026-07-28";

type Case = (&'static str, fn(&Endpoint));

macro_rules! cases {
    ($($name:ident),+ $(,)?) => {
        pub const CASES: &[crate::Case] = &[$((stringify!($name), $name)),+];
    };
}
use cases;

/// The cases of a group share one daemon, and the name of the one that failed is printed last.
fn run(transport: Transport, cases: &[Case]) {
    let endpoint = Endpoint::start(transport);
    for (name, case) in cases {
        println!("case {name}");
        case(&endpoint);
    }
}

macro_rules! on_every_transport {
    ($($module:ident $transport:ident,)+) => {$(
        mod $module {
            use crate::{Transport, run};

            #[test]
            fn framing() {
                run(Transport::$transport, crate::framing::CASES);
            }

            #[test]
            fn revisions() {
                run(Transport::$transport, crate::revisions::CASES);
            }

            #[test]
            fn client_needs() {
                run(Transport::$transport, crate::clients::CASES);
            }
        }
    )+};
}

on_every_transport! {
    over_stdio Stdio,
    over_socket Socket,
    over_tcp Tcp,
    over_http Http,
    over_shim Shim,
    over_shim_to_tcp ShimToTcp,
    over_socket_front SocketFront,
    over_tcp_front TcpFront,
}

fn request(id: impl Into<Value>, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id.into(), "method": method, "params": params})
}

/// `params`, with the `_meta` of MCP 2026-07-28.
fn stateless(mut params: Value) -> Value {
    params["_meta"][VERSION_KEY] = STATELESS.into();
    params["_meta"][CAPABILITIES_KEY] = json!({});
    params
}

fn call(tool: &str, arguments: Value) -> Value {
    json!({"name": tool, "arguments": arguments})
}

#[track_caller]
fn assert_refused(response: &Value, code: i32) {
    assert_eq!(response["error"]["code"], code, "{response}");
}
