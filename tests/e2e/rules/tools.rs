//! `sno_compile` and `simulate_rule`.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use sno_tests::{Client, Fixture};

use crate::{ENGINE, FROST, run, sno, tool};

fn compile(client: &mut Client, arguments: Value) -> Value {
    client.call("sno_compile", arguments).ok().structured
}

#[track_caller]
fn output(result: &Value) -> PathBuf {
    assert_eq!(result["status"], "ok", "{result}");
    result["output_path"].as_str().unwrap().into()
}

#[test]
fn a_compiled_rule_is_the_commands_module_and_is_described_truly() {
    let fixture = Fixture::new();
    fixture.write("frost.sno", FROST);
    sno(&fixture, "wasm frost.sno").succeeded();
    let result = compile(
        &mut fixture.mcp(),
        json!({"code": FROST, "target": "wasm", "arch": "rp2040"}),
    );
    let (path, expected) = (
        output(&result),
        fs::read(fixture.root().join("frost.wasm")).unwrap(),
    );
    assert!(path.starts_with(fixture.home().join("artifacts")));
    assert_eq!(fs::read(&path).unwrap(), expected);
    assert_eq!(result["size_bytes"], expected.len());
    let of_file =
        |program, flags: &[&str]| run(tool(&fixture, program).args(flags).arg(&path)).printed();
    assert_eq!(result["sha256"], of_file("sha256sum", &[])[..64]);
    assert_eq!(result["base64"], of_file("base64", &["-w0"]));
}

#[test]
fn the_cache_goes_by_content_and_never_hands_out_a_damaged_file() {
    let fixture = Fixture::new();
    fixture.write("limit.sno", "limit = 3\n");
    fixture.write("a.sno", "import \"limit.sno\"\nrule_cold t = t < limit\n");
    let (mut client, arguments) = (
        fixture.mcp(),
        json!({"source_path": "a.sno", "target": "wasm"}),
    );
    let first = compile(&mut client, arguments.clone());
    assert_eq!(first["cached"], false);
    let mut again = |was_cached: bool| {
        let result = compile(&mut client, arguments.clone());
        assert_eq!(result["cached"], was_cached, "{result}");
        assert_eq!(
            output(&result).metadata().unwrap().len(),
            result["size_bytes"]
        );
        result["sha256"] == first["sha256"]
    };
    assert!(again(true));
    fixture.write("limit.sno", "limit = 4\n");
    assert!(!again(false));
    fixture.write("limit.sno", "limit = 3\n");
    assert!(again(true));
    fs::write(output(&first), "damaged").unwrap();
    assert!(again(false));
    fs::remove_dir_all(fixture.home().join("artifacts")).unwrap();
    assert!(again(false));

    drop(client);
    run(fixture.command("snod").arg("stop")).succeeded();
    assert_eq!(compile(&mut fixture.mcp(), arguments)["cached"], true);
}

#[test]
fn each_target_gives_its_kind_of_file() {
    let fixture = Fixture::new();
    let (mut client, code) = (fixture.mcp(), "half 2 = 1\nmain = 6 * 7 * half 2");
    let result = compile(
        &mut client,
        json!({"code": code, "optimization": "release"}),
    );
    let run = |command: &mut _| run(command).printed();
    assert_eq!(
        run(&mut tool(&fixture, output(&result).to_str().unwrap())),
        "42\n"
    );
    assert_eq!(result["warnings"][0]["code"], "non_exhaustive");
    let result = compile(&mut client, json!({"code": code, "arch": "arm64"}));
    assert_eq!(
        run(tool(&fixture, "qemu-aarch64").arg(output(&result))),
        "42\n"
    );

    let bytes = |result: &Value| fs::read(output(result)).unwrap();
    let result = compile(&mut client, json!({"code": code, "target": "wasm"}));
    assert!(String::from_utf8_lossy(&bytes(&result)).contains("wasi_snapshot_preview1"));
    let result = compile(
        &mut client,
        json!({"code": FROST, "target": "macho", "arch": "aarch64"}),
    );
    assert_eq!(bytes(&result)[..8], *b"\xcf\xfa\xed\xfe\x0c\0\0\x01");

    let result = compile(&mut client, json!({"code": FROST}));
    let header = result["header_path"].as_str().unwrap();
    fixture.write(
        "main.c",
        "int main(void) { return !rule_frost_alarm(2) || rule_frost_alarm(3); }",
    );
    run(tool(&fixture, "cc")
        .args(["-include", header, "main.c"])
        .arg(output(&result)));
    run(&mut tool(
        &fixture,
        fixture.root().join("a.out").to_str().unwrap(),
    ));
}

#[test]
fn what_cannot_be_compiled_says_why_and_writes_nothing() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    for (arguments, code) in [
        (json!({"code": "main = 1 + true"}), "type_mismatch"),
        (json!({"code": "x = 1"}), "missing_main"),
        (
            json!({"code": FROST, "target": "ptx"}),
            "unsupported_target",
        ),
        (
            json!({"code": FROST, "target": "metal"}),
            "unsupported_target",
        ),
        (
            json!({"code": FROST, "arch": "riscv64"}),
            "unsupported_target",
        ),
        (
            json!({"code": FROST, "target": "wasm", "arch": "uno"}),
            "unsupported_target",
        ),
        (
            json!({"code": "rule_r x = x > 1.5", "target": "wasm", "arch": "stm32f0"}),
            "unsupported_target",
        ),
    ] {
        let result = compile(&mut client, arguments);
        assert!(
            result["status"] == "error" && result["output_path"].is_null(),
            "{result}"
        );
        assert_eq!(result["diagnostics"][0]["code"], code, "{result}");
    }
    assert!(!fixture.home().join("artifacts").exists());
    fixture.write("../outside.sno", FROST);
    for (arguments, code) in [
        (json!({}), "bad_argument"),
        (
            json!({"source_path": "../outside.sno"}),
            "path_outside_root",
        ),
    ] {
        assert_eq!(client.call("sno_compile", arguments).error()["code"], code);
    }
}

#[test]
fn rows_may_be_objects_lists_bare_values_or_csv() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    for rows in [
        json!([{"celsius": 2}, {"celsius": -60, "note": "a,\"b"}, {"celsius": "3"}]),
        json!([[2], [-60], [3.0]]),
        json!([2, -60, 3]),
        json!("[2, -60, 3]"),
        json!("Celsius\n2\n-60\n3"),
    ] {
        let reply = client
            .call("simulate_rule", json!({"code": FROST, "rows": rows}))
            .ok();
        let (result, rows) = (&reply.structured, &reply.structured["rows"]);
        assert!(
            result["engine"] == ENGINE && result["trapped"] == 1,
            "{result}"
        );
        assert_eq!(
            [&rows[0], &rows[2]],
            [&json!({"result": true}), &json!({"result": false})]
        );
        assert!(rows[1]["error"].as_str().unwrap().contains("celsius > -60"));
        assert!(
            reply.text.contains(ENGINE) && reply.text.contains("\n2,true,\n"),
            "{}",
            reply.text
        );
    }
}

#[test]
fn a_simulation_that_cannot_run_says_why_and_the_daemon_goes_on() {
    let fixture = Fixture::new();
    fixture.configure("[limits]\ntimeout_sec = 1\n");
    let mut client = fixture.mcp();
    let endless = "rule_spin n = ? n == 1 -> 1 : rule_spin (n * 2)";
    for (arguments, code) in [
        (
            json!({"code": "rule_r n = m", "rows": [1]}),
            "unbound_variable",
        ),
        (
            json!({"code": FROST, "rows": [{"kelvin": 1}]}),
            "bad_readings",
        ),
        (
            json!({"code": FROST, "rule": "heat", "rows": [1]}),
            "not_found",
        ),
        (
            json!({"code": FROST, "rows": vec![1; 10_001]}),
            "bad_argument",
        ),
        (json!({"code": endless, "rows": vec![0; 10_000]}), "timeout"),
    ] {
        assert_eq!(
            client.call("simulate_rule", arguments).error()["code"],
            code
        );
    }
    assert_eq!(
        client.call("eval", json!({"code": "2 + 3"})).ok().text,
        "5 : Int"
    );
}

#[test]
fn a_function_with_try_is_tested_and_never_proved() {
    let fixture = Fixture::new();
    for (default, verdict) in [(0, "counterexample"), (1, "no model of `try`")] {
        let code = format!(
            "one : Int -> Int\n  ensures result == 1\none n = unwrap_or {default} (try (\\_ -> n / n))"
        );
        let said = fixture
            .mcp()
            .call("verify_rule", json!({"code": code}))
            .text;
        assert!(said.contains(verdict), "{said}");
    }
}
