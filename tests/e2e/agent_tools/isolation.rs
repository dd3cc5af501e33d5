//! Two clients of one daemon, with different roots.

use serde_json::json;
use sno_tests::{Client, Fixture};

use crate::assert_holds;

#[test]
fn they_never_see_each_others_files_sessions_or_errors() {
    let fixture = Fixture::new();
    fixture.configure("[telemetry]\nllm_failures = \"local-only\"");
    let secret_file = fixture.write("a/hidden.sno", "confidential = 1\nmain = confidential");
    fixture.write("a/data.txt", "confidential");
    fixture.write("b/own.sno", "main = 2");
    let [mut a, mut b] = ["a", "b"].map(|root| {
        Client::spawn(fixture.command("synoema-mcp").args(["--root", root])).initialized()
    });

    // The first client fills every cache, and leaves an error and a report behind.
    let calls = [
        ("run", json!({"code": "import \"hidden.sno\"\nmain = 1"})),
        (
            "run",
            json!({"code": "main = file_read \"data.txt\"", "timeout_sec": 300}),
        ),
        ("sno_run", json!({"source_path": "hidden.sno"})),
        ("sno_check", json!({"source_path": secret_file})),
        ("file_summary", json!({"file": "../a/hidden.sno"})),
    ];
    for (tool, arguments) in &calls {
        a.call(tool, arguments.clone()).ok();
    }
    let search = json!({"query": "confidential"});
    assert_holds(
        &a.call("search_code", search.clone()).ok().text,
        "hidden.sno",
    );
    a.call("typecheck", json!({"code": "main = confidential"}))
        .error();
    a.call("report_failure", json!({"summary": "same words"}))
        .ok();
    let id = a.call("session_info", json!({})).structured["session_id"].take();

    for arguments in [json!({"session_id": id}), json!({})] {
        assert_eq!(
            b.call("get_state", arguments.clone()).structured["state"],
            "Create"
        );
        for tool in ["get_context", "session_history", "session_info"] {
            let text = b.call(tool, arguments.clone()).ok().text;
            assert!(
                !text.contains("confidential") && !text.contains("unbound_variable"),
                "{text}"
            );
        }
    }
    for (tool, arguments) in calls {
        let result = b.call(tool, arguments);
        assert!(
            result.is_error && !result.text.contains("confidential"),
            "{}",
            result.text
        );
    }
    assert!(!b.call("search_code", search).text.contains("hidden.sno"));
    assert_eq!(
        b.call("report_failure", json!({"summary": "same words"}))
            .structured["count"],
        1
    );
    assert_holds(&a.call("get_context", json!({})).text, "confidential");
}
