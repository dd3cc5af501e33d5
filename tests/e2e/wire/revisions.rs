//! What each revision of MCP adds.

use serde_json::{Value, json};
use sno_tests::ToolResult;

use crate::transport::Endpoint;
use crate::{
    CAPABILITIES_KEY, STATELESS, VERSION_KEY, assert_refused, call, cases, request, stateless,
};

cases! {
    each_handshake_revision_has_its_own_features,
    another_version_is_offered_the_newest_handshake,
    only_one_revision_has_batches,
    stateless_requests_need_no_handshake,
    stateless_requests_need_their_meta,
    discovery_may_be_followed_by_a_handshake,
    a_session_id_carries_state_between_stateless_calls,
}

const WITH_HANDSHAKE: [&str; 4] = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"];

fn each_handshake_revision_has_its_own_features(endpoint: &Endpoint) {
    for revision in WITH_HANDSHAKE {
        let mut client = endpoint.connect();
        let greeting = client.initialize(revision);
        assert_eq!(greeting["protocolVersion"], revision);
        assert_eq!(greeting["serverInfo"]["name"], "synoema-mcp");
        assert_eq!(client.result("ping", json!({})), json!({}));

        let tool = &client.result("tools/list", json!({}))["tools"][0];
        let result = client.result("tools/call", call("get_state", json!({})));
        assert_eq!(tool.get("annotations").is_some(), revision >= "2025-03-26");
        for added in [
            tool.get("title"),
            tool.get("outputSchema"),
            result.get("structuredContent"),
        ] {
            assert_eq!(added.is_some(), revision >= "2025-06-18", "{revision}");
        }
        assert_eq!(result.get("resultType"), None);

        let without_code = client.request("tools/call", call("eval", json!({})));
        if revision >= "2025-11-25" {
            assert_eq!(
                ToolResult::new(&without_code["result"]).error()["code"],
                "bad_argument"
            );
        } else {
            assert_refused(&without_code, -32602);
        }
        assert_refused(
            &client.request("tools/call", call("unheard_of", json!({}))),
            -32602,
        );
        assert_refused(
            &client.request("resources/read", json!({"uri": "synoema://nothing"})),
            -32002,
        );
    }
}

fn another_version_is_offered_the_newest_handshake(endpoint: &Endpoint) {
    let mut client = endpoint.connect();
    for asked in ["1999-01-01", STATELESS] {
        assert_eq!(client.initialize(asked)["protocolVersion"], "2025-11-25");
    }
}

fn only_one_revision_has_batches(endpoint: &Endpoint) {
    let notification = json!({"jsonrpc": "2.0", "method": "notifications/unheard_of"});
    let batch = json!([
        request(1, "ping", json!({})),
        notification,
        request("b", "tools/call", call("get_state", json!({}))),
        7,
    ]);
    let mut client = endpoint.connect();
    for revision in WITH_HANDSHAKE {
        client.initialize(revision);
        client.send(&batch);
        let response = client.receive();
        if revision != "2025-03-26" {
            assert_refused(&response, -32600);
            continue;
        }
        let ids = response
            .as_array()
            .unwrap()
            .iter()
            .map(|item| item["id"].clone());
        assert_eq!(ids.collect::<Value>(), json!([1, "b", null]));
        assert_eq!(response[1]["result"]["isError"], false);
        assert_refused(&response[2], -32600);
        client.send(&json!([notification]));
        client.send(&json!([]));
        assert_refused(&client.receive(), -32600);
    }
    client.close_input();
    assert_eq!(client.receive_line(), None);
}

fn stateless_requests_need_no_handshake(endpoint: &Endpoint) {
    let mut client = endpoint.connect();
    for (method, params, is_cached) in [
        ("tools/call", call("get_state", json!({})), false),
        ("prompts/get", json!({"name": "synoema_codegen"}), false),
        ("server/discover", json!({}), true),
        ("tools/list", json!({}), true),
        ("resources/list", json!({}), true),
        ("resources/templates/list", json!({}), true),
        ("prompts/list", json!({}), true),
        (
            "resources/read",
            json!({"uri": "synoema://spec/llm_ref"}),
            true,
        ),
    ] {
        let result = client.result(method, stateless(params));
        assert_eq!(result["resultType"], "complete", "{method}");
        assert_eq!(result["ttlMs"].is_u64(), is_cached, "{method}");
        assert_eq!(result["cacheScope"].is_string(), is_cached, "{method}");
    }
    assert_refused(&client.request("ping", stateless(json!({}))), -32601);
    let missing = stateless(json!({"uri": "synoema://nothing"}));
    assert_refused(&client.request("resources/read", missing), -32602);
}

fn stateless_requests_need_their_meta(endpoint: &Endpoint) {
    let mut client = endpoint.connect();
    for meta in [
        json!({VERSION_KEY: STATELESS}),
        json!({CAPABILITIES_KEY: {}}),
    ] {
        assert_refused(
            &client.request("tools/list", json!({"_meta": meta})),
            -32602,
        );
    }
    let meta = json!({VERSION_KEY: "2099-01-01", CAPABILITIES_KEY: {}});
    let response = client.request("tools/list", json!({"_meta": meta}));
    assert_refused(&response, -32022);
    assert_eq!(response["error"]["data"]["requested"], "2099-01-01");
    assert_eq!(response["error"]["data"]["supported"][0], STATELESS);
}

fn discovery_may_be_followed_by_a_handshake(endpoint: &Endpoint) {
    let mut client = endpoint.connect();
    let found = client.result("server/discover", stateless(json!({})));
    assert_eq!(found["supportedVersions"].as_array().unwrap().len(), 5);
    client.initialize("2025-06-18");
    assert_eq!(
        client.call("get_state", json!({})).ok().structured["state"],
        "Create"
    );
}

fn a_session_id_carries_state_between_stateless_calls(endpoint: &Endpoint) {
    let mut client = endpoint.connect();
    let mut structured = |tool, arguments| {
        client.result("tools/call", stateless(call(tool, arguments)))["structuredContent"].take()
    };
    let id = structured("session_info", json!({}))["session_id"].take();
    structured("typecheck", json!({"code": "main = 1", "session_id": id}));
    assert_eq!(
        structured("get_state", json!({"session_id": id}))["state"],
        "Check"
    );
    assert_eq!(
        structured("get_state", json!({"session_id": "another"}))["state"],
        "Create"
    );
}
