//! Lines, ids, the payload guard and the two dialects.

use serde_json::{Value, json};
use sno_tests::{Client, Latch, ToolResult};

use crate::transport::{Endpoint, Transport};
use crate::{assert_refused, call, cases, request};

cases! {
    marks_line_ends_and_blank_lines_are_fine,
    ids_keep_their_type,
    bad_lines_get_a_parse_error_and_the_connection_goes_on,
    a_line_of_one_mebibyte_passes_and_one_byte_more_does_not,
    an_oversized_mcp_request_is_refused_by_its_id,
    a_huge_line_is_never_buffered,
    notifications_and_responses_are_not_answered,
    a_malformed_mcp_request_is_invalid,
    plain_failures_travel_in_the_result,
    plain_requests_are_answered_in_order,
    accepted_requests_are_answered_after_the_input_ends,
    a_program_never_reads_or_writes_the_protocol,
}

const MIB: usize = 1 << 20;

fn too_large() -> Value {
    json!({"ok": false, "reason": "validation_failed", "errors": [{"path": "", "msg": "payload_too_large"}]})
}

/// `template`, with `PAD` stretched until the whole has `length` bytes.
fn padded(template: &str, length: usize) -> String {
    template.replace("PAD", &"x".repeat(length + "PAD".len() - template.len()))
}

#[track_caller]
fn assert_next_is_pong(client: &mut Client) {
    assert_eq!(client.result("ping", json!({})), json!({}));
}

fn marks_line_ends_and_blank_lines_are_fine(endpoint: &Endpoint) {
    let mut client = endpoint.connect();
    let [first, last] = [1, 2].map(|id| request(id, "unheard_of", json!({})));
    client.send_bytes(format!("\u{feff}{first}\r\n\r\n\n  \n{last}"));
    client.close_input();
    for id in [1, 2] {
        let response = client.receive();
        assert_eq!(
            (&response["id"], &response["result"]["reason"]),
            (&json!(id), &json!("unsupported"))
        );
    }
    assert_eq!(client.receive_line(), None);
}

fn ids_keep_their_type(endpoint: &Endpoint) {
    for mut client in [endpoint.connect(), endpoint.mcp()] {
        for id in [
            "0",
            "-7",
            "\"0\"",
            "\"\"",
            "\"é\"",
            "1.5",
            "123456789012345678901234567890",
        ] {
            client.send_bytes(format!(
                "{{\"jsonrpc\":\"2.0\",\"id\":{id},\"method\":\"x\"}}\n"
            ));
            let line = client.receive_line().unwrap();
            assert!(line.contains(&format!("\"id\":{id},")), "{line}");
        }
    }
}

fn bad_lines_get_a_parse_error_and_the_connection_goes_on(endpoint: &Endpoint) {
    let nested = |levels: usize| {
        let (open, close) = ("[".repeat(levels - 2), "]".repeat(levels - 2));
        format!(r#"{{"jsonrpc":"2.0","id":9,"method":"x","params":{{"a":{open}{close}}}}}"#)
    };
    let (too_deep, endless) = (nested(129), "[".repeat(MIB));
    let bad: [&[u8]; 6] = [
        b"{\"id\":1,",
        b"nonsense",
        b"{} {}",
        b"\"\xff\"",
        too_deep.as_bytes(),
        endless.as_bytes(),
    ];
    for (mut client, unknown_id) in [
        (endpoint.connect(), Some(&Value::Null)),
        (endpoint.mcp(), None),
    ] {
        for line in bad {
            client.send_bytes([line, b"\n"].concat());
            let response = client.receive();
            assert_refused(&response, -32700);
            assert_eq!(response.get("id"), unknown_id);
        }
        client.send_bytes(nested(128) + "\n");
        assert_eq!(client.receive()["id"], 9);
    }
}

fn a_line_of_one_mebibyte_passes_and_one_byte_more_does_not(endpoint: &Endpoint) {
    let template = r#"{"jsonrpc":"2.0","id":5,"method":"x","params":{"pad":"PAD"}}"#;
    let mut client = endpoint.connect();
    client.send_bytes(padded(template, MIB + 1) + "\n");
    assert_eq!(
        client.receive(),
        json!({"jsonrpc": "2.0", "id": null, "result": too_large()})
    );
    for line_end in ["\n", "\r\n"] {
        client.send_bytes(padded(template, MIB) + line_end);
        assert_eq!(client.receive()["id"], 5);
    }
}

fn an_oversized_mcp_request_is_refused_by_its_id(endpoint: &Endpoint) {
    let mut client = endpoint.mcp();
    for (template, id) in [
        (
            r#"{"jsonrpc":"2.0","id":0,"method":"ping","params":{"pad":"PAD"}}"#,
            Some(json!(0)),
        ),
        (
            r#"{"method":"ping","params":{"pad":"PAD"},"jsonrpc":"2.0","id":"z"}"#,
            Some(json!("z")),
        ),
        (r#"{"method":"ping","params":{"id":3,"pad":"PAD"}}"#, None),
    ] {
        client.send_bytes(padded(template, MIB + 1) + "\n");
        let response = client.receive();
        let error = json!({"code": -32600, "message": "payload_too_large", "data": too_large()});
        assert_eq!(
            (response.get("id"), &response["error"]),
            (id.as_ref(), &error)
        );
    }
    assert_next_is_pong(&mut client);
}

fn peak_mib(pid: i32) -> usize {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let kib = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    kib.unwrap()
        .trim_end_matches("kB")
        .trim()
        .parse::<usize>()
        .unwrap()
        / 1024
}

fn a_huge_line_is_never_buffered(endpoint: &Endpoint) {
    let mut client = endpoint.mcp();
    let processes = endpoint.processes(&mut client);
    let peak = || processes.iter().copied().map(peak_mib).sum::<usize>();
    let before = peak();
    client.send_bytes(r#"{"jsonrpc":"2.0","id":"huge","method":"ping","params":{"pad":""#);
    let piece = vec![b'x'; MIB];
    (0..200).for_each(|_| client.send_bytes(&piece));
    client.send_bytes("\"}}\n");
    let response = client.receive();
    assert_refused(&response, -32600);
    assert_eq!(response["id"], "huge");
    assert_next_is_pong(&mut client);
    // The allowance is for a daemon that is still warming up.
    assert!(peak() < before + 64, "{before} MiB became {}", peak());
}

fn notifications_and_responses_are_not_answered(endpoint: &Endpoint) {
    let mut client = endpoint.mcp();
    client.notify("notifications/unheard_of", json!({}));
    client.notify("notifications/cancelled", json!({"requestId": 999}));
    client.notify("notifications/cancelled", json!("malformed"));
    client.notify("tools/list", json!({}));
    client.send(&json!({"jsonrpc": "2.0", "id": 77, "result": null}));
    client.send(&json!({"jsonrpc": "2.0", "id": 78, "error": {"code": 1, "message": ""}}));
    assert_next_is_pong(&mut client);
    client.close_input();
    assert_eq!(client.receive_line(), None);
}

fn a_malformed_mcp_request_is_invalid(endpoint: &Endpoint) {
    let mut client = endpoint.mcp();
    for (message, code, id) in [
        (json!({"id": 1, "method": "ping"}), -32600, Some(json!(1))),
        (
            json!({"jsonrpc": "2.0", "id": 2, "method": 3}),
            -32600,
            Some(json!(2)),
        ),
        (request(Value::Null, "ping", json!({})), -32600, None),
        (json!(42), -32600, None),
        (
            request(3, "tools/call", json!("text")),
            -32602,
            Some(json!(3)),
        ),
        (request(4, "tools/call", json!({})), -32602, Some(json!(4))),
        (request(5, "unheard/of", json!({})), -32601, Some(json!(5))),
    ] {
        client.send(&message);
        let response = client.receive();
        assert_refused(&response, code);
        assert_eq!(response.get("id"), id.as_ref());
    }
}

fn plain_failures_travel_in_the_result(endpoint: &Endpoint) {
    let mut client = endpoint.connect();
    for (message, reason, path) in [
        (
            json!({"id": 1, "method": "x"}),
            "invalid_jsonrpc_version",
            json!("/jsonrpc"),
        ),
        (
            json!({"jsonrpc": "2.0", "id": 1}),
            "validation_failed",
            json!("/method"),
        ),
        (
            request(1, "x", json!([1])),
            "validation_failed",
            json!("/params"),
        ),
        (request(1, "x", json!([])), "unsupported", Value::Null),
        (
            json!({"jsonrpc": "2.0", "method": "x"}),
            "unsupported",
            Value::Null,
        ),
    ] {
        client.send(&message);
        let response = client.receive();
        assert_eq!(response.get("id"), Some(&message["id"]));
        assert_eq!(response["result"]["reason"], reason);
        assert_eq!(response["result"]["errors"][0]["path"], path);
    }
}

fn plain_requests_are_answered_in_order(endpoint: &Endpoint) {
    let mut client = endpoint.connect();
    if endpoint.transport == Transport::Http {
        // There, MCP's methods need a session or the stateless `_meta`.
        return assert_refused(&client.request("tools/list", json!({})), -32600);
    }
    let mut slow = call(
        "run",
        json!({"code": "main = sleep 200; 1", "timeout_sec": 300}),
    );
    slow["_meta"] = json!({"progressToken": 1});
    client.notify("notifications/initialized", json!({}));
    let ids = [
        client.start("tools/call", slow),
        client.start("ping", json!({})),
        client.start("tools/list", json!({})),
    ];
    let responses = ids.map(|_| client.receive());
    assert_eq!(
        responses.each_ref().map(|response| response["id"].as_u64()),
        ids.map(Some)
    );
    assert_eq!(ToolResult::new(&responses[0]["result"]).ok().text, "1");
    assert!(responses[2]["result"]["tools"].is_array());
}

fn accepted_requests_are_answered_after_the_input_ends(endpoint: &Endpoint) {
    let latch = Latch::shut(&endpoint.fixture);
    let mut client = endpoint.mcp();
    let held = client.start("tools/call", latch.call());
    endpoint.wait_for_calls(&mut client, 1);
    let quick = (0..100).map(|_| client.start_call("get_state", json!({})));
    let mut expected: Vec<u64> = quick.chain([held]).collect();
    client.close_input();
    let mut answered: Vec<u64> = Vec::new();
    for _ in 0..expected.len() {
        if answered.len() == 100 {
            latch.open();
        }
        let response = client.receive();
        ToolResult::new(&response["result"]).ok();
        answered.push(response["id"].as_u64().unwrap());
    }
    answered.sort();
    expected.sort();
    assert_eq!(answered, expected);
    assert_eq!(client.receive_line(), None);
}

fn a_program_never_reads_or_writes_the_protocol(endpoint: &Endpoint) {
    let mut client = endpoint.mcp();
    // With `sleep`, the program runs in a worker process.
    for pause in ["()", "sleep 1"] {
        let code = format!("main =\n  {pause}\n  print \"not a frame\"\n  \"<${{readline}}>\"");
        let ran = client.call("run", json!({"code": code, "timeout_sec": 300}));
        assert_eq!(ran.ok().text, "not a frame\n<>");
    }
    assert_next_is_pong(&mut client);
}
