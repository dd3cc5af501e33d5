//! Bytes into frames, and frames into the replies of one connection.

use std::sync::Arc;

use serde_json::value::RawValue;
use serde_json::{Map, Value, json};
use sno_transports::access::Standing;
use sno_transports::connection::{Connection, Step};
use sno_transports::control::Control;
use sno_transports::framing::{Frame, Framer, MAX_FRAME_BYTES};
use sno_transports::service::*;

/// The first of these stands for a megabyte, which no fuzzer would write.
const PADDING: &[u8] = b"<MEGABYTE>";

pub fn framing(bytes: &[u8]) -> bool {
    let padding = bytes.windows(PADDING.len()).position(|at| at == PADDING);
    let (input, chunk) = match padding {
        Some(at) => {
            let filler = vec![b'x'; MAX_FRAME_BYTES - 64];
            let input = [&bytes[..at], &filler, &bytes[at + PADDING.len()..]].concat();
            (input, 4096 + bytes.len())
        }
        None => (bytes.to_vec(), 1 + bytes.len() % 7),
    };
    let whole = frames(&input, input.len() + 1);
    assert!(
        whole == frames(&input, chunk),
        "frames depend on how bytes arrive"
    );

    let standing = [Standing::Local, Standing::Restricted][bytes.len() % 4 / 3];
    let gate = json!({"token": "secret", "loopback": false, "open_backend": false});
    let gate = Arc::new(serde_json::from_value(gate).unwrap());
    let service: Arc<dyn Service> = Arc::new(Echo);
    let connection = Connection::open(&service, Transport::Socket, standing, gate);
    let mut has_result = false;
    for frame in whole {
        let line = match connection.receive(frame) {
            Step::Nothing => None,
            Step::Ask(line) => Some(line),
            Step::Send(response) => Some(response.line),
            Step::Run(job) => job.run(&|_| {}).map(|response| response.line),
        };
        if let Some(line) = line {
            let end = line.iter().position(|byte| *byte == b'\n');
            assert_eq!(end, Some(line.len() - 1), "a reply is not one line");
            let reply: Box<RawValue> = serde_json::from_slice(&line).unwrap();
            has_result |= reply.get().contains("\"result\"");
        }
    }
    has_result
}

fn frames(input: &[u8], chunk: usize) -> Vec<Frame> {
    let mut framer = Framer::default();
    input.chunks(chunk).for_each(|bytes| framer.push(bytes));
    framer.end_line();
    std::iter::from_fn(|| framer.pop()).collect()
}

/// Has one tool, which gives its arguments back.
struct Echo;

impl Service for Echo {
    fn open(self: Arc<Self>, _: Transport, _: bool) -> Box<dyn Handler> {
        Box::new(Echo)
    }
}

impl Handler for Echo {
    fn instructions(&self) -> &'static str {
        ""
    }

    fn tools(&self) -> Vec<&ToolInfo> {
        Vec::new()
    }

    fn call_tool(&self, name: &str, arguments: Map<String, Value>, _: Watch) -> Option<ToolReply> {
        (name == "echo").then(|| ToolReply {
            outcome: [
                ToolStatus::BadArguments,
                ToolStatus::Success,
                ToolStatus::Failure,
            ][arguments.len() % 3],
            text: name.to_owned(),
            structured: arguments.into(),
            omits_echo: false,
        })
    }

    fn resources(&self) -> Vec<Resource> {
        vec![Resource::markdown("echo://{text}", "echo", "")]
    }

    fn read_resource(&self, uri: &str) -> Option<ResourceText> {
        uri.strip_prefix("echo://").map(ResourceText::plain)
    }

    fn prompts(&self) -> Vec<Prompt> {
        Vec::new()
    }

    fn plain(&self, method: &str, _: Option<&RawValue>, _: Watch) -> Value {
        json!({ "method": method })
    }

    fn plain_access(&self, method: &str) -> PlainAccess {
        [
            PlainAccess::ReadOnly,
            PlainAccess::Backend,
            PlainAccess::Unknown,
        ][method.len() % 3]
    }

    fn control(&self, _: Control) -> Result<Value, String> {
        Ok(json!({}))
    }

    fn wants_roots(&self) -> bool {
        false
    }

    fn set_roots(&self, _: RootsAnswer) {}

    fn observe(&self, _: &Exchange) {}
}
