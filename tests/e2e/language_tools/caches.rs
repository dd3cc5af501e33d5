//! Caches are shared, and never give a stale or a stranger's answer.

use serde_json::{Value, json};
use sno_tests::{Client, Fixture};

use crate::{HEAVY, failure, run};

fn hits(client: &mut Client) -> Value {
    client.call("session_info", json!({})).ok().structured["cache_hits"].take()
}

#[test]
fn one_clients_check_serves_another() {
    let fixture = Fixture::new();
    let (mut first, mut second) = (fixture.mcp(), fixture.mcp());
    for client in [&mut first, &mut second] {
        client.call("typecheck", json!({"code": "main = 1"})).ok();
    }
    assert_eq!((hits(&mut first), hits(&mut second)), (json!(0), json!(1)));
}

#[test]
fn an_edit_anywhere_among_the_imports_is_seen() {
    let fixture = Fixture::new();
    fixture.write("lib/near.sno", "import \"far.sno\"\nnear = far + 1");
    let mut client = fixture.mcp();
    for (nothing, base) in [("0", 1), ("busy () - 3000000", 5)] {
        let code = format!("import \"lib/near.sno\"\n{HEAVY}main = near + {nothing}");
        failure(&mut client, &code, "import_not_found");
        for far in [base, base + 1, base] {
            fixture.write("lib/far.sno", format!("far = {far}"));
            assert_eq!(run(&mut client, &code).ok().text, (far + 1).to_string());
        }
        let far = fixture.write("lib/far.sno", "far = nowhere");
        let error = failure(&mut client, &code, "unbound_variable");
        assert_eq!(error["source_origin"], "import:lib/far.sno");
        std::fs::remove_file(far).unwrap();
    }
}

#[test]
fn projects_with_the_same_text_get_their_own_files() {
    let fixture = Fixture::new();
    fixture.write("a/secret.sno", "secret = \"of a\"");
    fixture.write("b/secret.sno", "secret = \"of b\"");
    fixture.write("c/other.sno", "");
    let connect =
        |root| Client::spawn(fixture.command("synoema-mcp").args(["--root", root])).initialized();
    let [mut a, mut b, mut c] = ["a", "b", "c"].map(connect);
    let imports = "import \"secret.sno\"\nmain = secret";
    let reads = "main = file_read \"secret.sno\"";
    for _ in 0..2 {
        for code in [imports, reads] {
            assert!(run(&mut a, code).ok().text.contains("of a"));
            assert!(run(&mut b, code).ok().text.contains("of b"));
        }
        failure(&mut c, imports, "import_not_found");
        failure(&mut c, reads, "io_error");
        failure(&mut c, "import \"../a/secret.sno\"", "permission_denied");
    }
}

#[test]
fn a_short_program_with_large_types_counts_as_large() {
    let fixture = Fixture::new();
    fixture.configure("[limits]\ncache_mib = 4");
    let mut client = fixture.mcp();
    let doubling: String = (0..12)
        .map(|n| format!("a{} u = (a{n} u, a{n} u)\n", n + 1))
        .collect();
    for number in 0..8 {
        let code = format!("a0 u = []\n{doubling}main = {number}");
        client.call("typecheck", json!({"code": code})).ok();
    }
    let cache = &fixture.status()["caches"][0];
    assert!(
        (1..=4).contains(&cache["entries"].as_u64().unwrap()),
        "{cache}"
    );
}
