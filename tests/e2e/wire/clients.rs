//! What real clients need beyond the letter of the protocol.

use serde_json::{Value, json};
use sno_tests::{Latch, ToolResult};

use crate::cases;
use crate::transport::Endpoint;

cases! {
    declarations_suit_every_host,
    text_and_structure_are_each_complete_and_fit_the_schema,
    arguments_may_arrive_as_strings,
    long_output_is_cut_and_says_how_much,
    other_requests_are_answered_while_a_call_runs,
    a_cancelled_call_stops_and_sends_nothing_more,
    progress_comes_before_the_result_and_only_if_asked_for,
}

/// Visits a schema and every schema inside it.
fn each_schema(schema: &Value, visit: &mut impl FnMut(&Value)) {
    visit(schema);
    let properties = schema["properties"]
        .as_object()
        .into_iter()
        .flat_map(|map| map.values());
    properties
        .chain(schema.get("items"))
        .for_each(|inner| each_schema(inner, visit));
}

fn declarations_suit_every_host(endpoint: &Endpoint) {
    let list = endpoint.mcp().result("tools/list", json!({}));
    for tool in list["tools"].as_array().unwrap() {
        let name = tool["name"].as_str().unwrap();
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
        assert!(name.len() <= 32 && name.chars().all(is_plain), "{name}");
        assert!(name.starts_with(|c: char| c.is_ascii_lowercase()), "{name}");
        assert!(
            (1..=2048).contains(&tool["description"].as_str().unwrap().len()),
            "{name}"
        );
        for side in ["inputSchema", "outputSchema"] {
            assert_eq!(tool[side]["type"], "object", "{name}");
            assert!(jsonschema::meta::is_valid(&tool[side]), "{name}");
        }
        each_schema(&tool["inputSchema"], &mut |schema| {
            assert!(schema.is_object(), "{name}: {schema}");
            for key in ["oneOf", "anyOf", "$ref"] {
                assert_eq!(schema.get(key), None, "{name}");
            }
            assert_eq!(
                schema["type"] == "array",
                schema.get("items").is_some(),
                "{name}"
            );
        });
    }
}

fn text_and_structure_are_each_complete_and_fit_the_schema(endpoint: &Endpoint) {
    let mut client = endpoint.mcp();
    let ran = client
        .call("run", json!({"code": "main = print \"hi\"; [1 2]"}))
        .ok();
    assert_eq!(ran.text, "hi\n[1 2]");
    assert_eq!(
        ran.structured,
        json!({"stdout": "hi\n", "value": "[1 2]", "type": "List Int"})
    );
    let failed = client.call("run", json!({"code": "main = print \"hi\"; 1 / 0"}));
    assert_eq!(failed.error(), failed.structured);

    // Whatever a tool makes of these arguments, success or failure, the result must fit.
    endpoint.fixture.write("broken.sno", "main = lenght [1]");
    let broken = json!({"code": "main = lenght [1]", "source_path": "broken.sno", "file": "broken.sno", "query": "list"});
    let list = client.result("tools/list", json!({}));
    for tool in list["tools"].as_array().unwrap() {
        let schema = jsonschema::validator_for(&tool["outputSchema"]).unwrap();
        for arguments in [json!({}), broken.clone()] {
            let result = client
                .call(tool["name"].as_str().unwrap(), arguments)
                .structured;
            assert!(schema.is_valid(&result), "{}: {result}", tool["name"]);
        }
    }
}

fn arguments_may_arrive_as_strings(endpoint: &Endpoint) {
    let mut client = endpoint.mcp();
    let arguments = json!({"code": "main = args", "args": "[\"a\", \"b\"]", "timeout_sec": "100", "stdin": null});
    assert_eq!(client.call("run", arguments.clone()).ok().text, "[a b]");
    assert_eq!(
        client.call("run", arguments.to_string().into()).ok().text,
        "[a b]"
    );
    assert_eq!(
        client.call("eval", json!({"code": "7"})).ok().text,
        "7 : Int"
    );
}

fn long_output_is_cut_and_says_how_much(endpoint: &Endpoint) {
    let code =
        "main = print (str_join \"\" (replicate 1000 (str_join \"\" (replicate 100 \"x\"))))";
    let ran = endpoint
        .mcp()
        .call("run", json!({"code": code, "timeout_sec": 300}))
        .ok();
    for text in [&ran.text, ran.structured["stdout"].as_str().unwrap()] {
        let number = text
            .split(|c: char| !c.is_ascii_digit())
            .find(|digits| !digits.is_empty());
        let left_out: usize = number.expect("a count of bytes").parse().unwrap();
        assert!(text.len() < 33 << 10);
        assert_eq!(left_out + text.matches('x').count(), 100_000);
    }
}

fn other_requests_are_answered_while_a_call_runs(endpoint: &Endpoint) {
    let latch = Latch::shut(&endpoint.fixture);
    let mut client = endpoint.mcp();
    let held = client.start("tools/call", latch.call());
    endpoint.wait_for_calls(&mut client, 1);
    assert_eq!(client.result("ping", json!({})), json!({}));
    assert_eq!(
        client.call("eval", json!({"code": "2 + 3"})).ok().text,
        "5 : Int"
    );
    latch.open();
    let response = client.receive();
    assert_eq!(response["id"], held);
    assert_eq!(ToolResult::new(&response["result"]).ok().text, "passed");
}

fn a_cancelled_call_stops_and_sends_nothing_more(endpoint: &Endpoint) {
    let latch = Latch::shut(&endpoint.fixture);
    let mut client = endpoint.mcp();
    let held = client.start("tools/call", latch.call());
    endpoint.wait_for_calls(&mut client, 1);
    client.notify("notifications/cancelled", json!({"requestId": held}));
    endpoint.wait_for_calls(&mut client, 0);
    client.close_input();
    assert_eq!(client.receive_line(), None);
}

fn progress_comes_before_the_result_and_only_if_asked_for(endpoint: &Endpoint) {
    let latch = Latch::shut(&endpoint.fixture);
    let mut client = endpoint.mcp();
    client.start("tools/call", latch.call());
    endpoint.wait_for_calls(&mut client, 1);
    let mut watched = latch.call();
    watched["_meta"] = json!({"progressToken": "watched"});
    let watched = client.start("tools/call", watched);
    let first = client.receive();
    assert_eq!(first["method"], "notifications/progress");
    latch.open();
    client.close_input();

    let rest = std::iter::from_fn(|| client.receive_line());
    let rest: Vec<Value> = rest
        .map(|line| serde_json::from_str(&line).unwrap())
        .collect();
    assert_eq!(
        rest.iter()
            .filter(|message| message.get("result").is_some())
            .count(),
        2
    );
    let mut is_answered = false;
    for message in [first].iter().chain(&rest) {
        is_answered |= message["id"] == watched;
        if message.get("method").is_some() {
            assert!(
                !is_answered && message["params"]["progressToken"] == "watched",
                "{message}"
            );
        }
    }
}
