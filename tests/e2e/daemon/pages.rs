//! The status page and the metrics.

use serde_json::json;
use sno_tests::{Client, Fixture, Http};

use crate::{assert_answers, assert_holds};

#[test]
fn they_show_counts_and_codes_and_no_clients_code() {
    let fixture = Fixture::new();
    let server = fixture.serve(&["--http", "0"]);
    let http = Http::new(&server.address("http"));
    let project = fixture.folder().join("<b>bold & co");
    std::fs::create_dir(&project).unwrap();
    let mut client = Client::spawn(fixture.command("synoema-mcp").current_dir(project));
    assert_answers(&mut client);
    assert_answers(&mut client);
    client.call("eval", json!({"code": "confidential"})).error();

    let (page, metrics) = (http.get("/"), http.get("/metrics").body);
    assert_holds(page.header("content-security-policy"), "default-src 'none'");
    for part in [
        "&lt;b&gt;bold &amp; co",
        "unbound_variable",
        "checked programs",
        "33.3%",
        "<td>eval</td>",
    ] {
        assert_holds(&page.body, part);
    }
    for absent in [
        "confidential",
        "<b>",
        "<script",
        "://",
        &format!("{}/&lt;", fixture.folder().display()),
    ] {
        assert!(
            !page.body.contains(absent) && !metrics.contains(absent),
            "{absent}"
        );
    }
    for line in [
        "snod_calls_total{tool=\"eval\"} 3\n",
        "snod_call_errors_total{tool=\"eval\"} 1\n",
        "snod_call_duration_seconds_bucket{tool=\"eval\",le=\"+Inf\"} 3\n",
        "snod_cache_hits_total{cache=\"checked programs\"} 1\n",
        "snod_clients{transport=\"socket\",local=\"true\"} 1\n",
    ] {
        assert_holds(&metrics, line);
    }
    assert_eq!(http.get("/nothing").status, 404);
}
