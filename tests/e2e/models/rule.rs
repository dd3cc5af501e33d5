use std::fs;

use serde_json::json;
use sno_tests::commands::{Ended, WAYS_TO_SAVE, assert_holds, sno, sno_json};
use sno_tests::{Answer, Client, Fixture, ScriptedModel, eventually};

use crate::{KEY, all_text};

const PROMPT: &str = "close the inlet valve when the level is above 950 mm";
const GOOD: &str = "rule_close : Int -> Bool\nrule_close level = level > 950";
const UNSOUND: &str = "rule_close : Int -> Bool\n  ensures result\nrule_close level = level > 950";

fn rule(fixture: &Fixture, flags: &[&str]) -> Ended {
    sno(
        fixture,
        &[&["rule", "--prompt", PROMPT, "-o", "out"], flags].concat(),
    )
}

#[test]
fn the_mock_writes_a_rule_that_the_other_commands_take() {
    let fixture = Fixture::new();
    let printed = rule(
        &fixture,
        &["--mock", "--vertical", "industrial", "--target", "stm32"],
    )
    .ok();
    let read = |name: &str| fs::read(fixture.root().join(name)).unwrap();
    let report = String::from_utf8(read("out/close_inlet_valve.report.md")).unwrap();
    assert!(printed.starts_with(&report));
    assert_holds(
        &report,
        &[
            "not a model",
            "proved",
            "| 950   | false  |",
            "| 951   | true   |",
        ],
    );
    sno(&fixture, &["verify", "out/close_inlet_valve.sno"]).ok();
    sno(
        &fixture,
        &["wasm", "out/close_inlet_valve.sno", "-o", "again.wasm"],
    )
    .ok();
    assert_eq!(read("again.wasm"), read("out/close_inlet_valve.wasm"));
}

#[test]
fn an_edited_rule_is_replaced_only_by_force() {
    let fixture = Fixture::new();
    for _ in 0..2 {
        rule(&fixture, &["--mock", "--target", "rpi"]).ok();
    }
    assert!(fixture.root().join("out/close_inlet_valve.h").is_file());
    let path = fixture.root().join("out/close_inlet_valve.sno");
    let edited = fs::read_to_string(&path).unwrap() + "-- mine\n";
    fs::write(&path, &edited).unwrap();
    assert_eq!(rule(&fixture, &["--mock"]).status, 2);
    assert_eq!(fs::read_to_string(&path).unwrap(), edited);
    rule(&fixture, &["--mock", "--force"]).ok();
    assert_ne!(fs::read_to_string(&path).unwrap(), edited);
    assert!(!path.with_extension("o").exists() && !path.with_extension("h").exists());
}

#[test]
fn nothing_is_written_when_one_file_cannot_be() {
    let fixture = Fixture::new();
    fixture.write("out/close_inlet_valve.wasm/mine", "");
    assert_eq!(rule(&fixture, &["--mock", "--force"]).status, 2);
    assert_eq!(fs::read_dir(fixture.root().join("out")).unwrap().count(), 1);
}

#[test]
fn a_failure_writes_nothing_and_gives_the_last_errors() {
    let (fixture, server) = (Fixture::new(), ScriptedModel::start([UNSOUND]));
    let flags = [
        "--url",
        &server.url,
        "--attempts",
        "2",
        "--model",
        "a",
        "--repair-model",
        "b",
    ];
    let ended = rule(&fixture, &flags);
    assert_eq!((ended.status, &*ended.stdout), (1, ""));
    assert_holds(
        &ended.stderr,
        &[
            "contract_violation",
            "ensures result",
            "No rule was written",
        ],
    );
    assert!(!fixture.root().join("out").exists());
    let asked = server.asked();
    assert_eq!(
        Vec::from_iter(asked.iter().map(|asked| &asked.body["model"])),
        ["a", "b"]
    );
}

#[test]
fn what_is_missing_is_named() {
    let fixture = Fixture::new();
    // Even a wrong outcome must reach no server but this one.
    let server = ScriptedModel::start([GOOD]);
    fixture.configure(&format!("[llm]\nanthropic_url = \"{}\"", server.url));
    for (flags, status, code) in [
        (&["--backend", "anthropic"][..], 1, "llm_key_missing"),
        (&[], 1, "llm_not_set_up"),
        (&["--mock"], 1, "prompt_not_understood"),
        (&["--mock", "--vertical", "space"], 2, "bad_argument"),
        (&["--url", "ftp://x"], 2, "bad_setting"),
    ] {
        let ended = sno_json(
            &fixture,
            &[&["rule", "--prompt", "be nice"], flags].concat(),
        );
        assert_eq!(ended.errors(status)[0]["code"], code);
    }
}

#[test]
fn the_users_own_examples_are_read_however_they_were_saved() {
    let (fixture, server) = (Fixture::new(), ScriptedModel::start([GOOD]));
    let line = json!({"prompt": "shut the valve", "code": "rule_mine x = x > 1", "kind": "other"});
    let flags = [
        "--url",
        &server.url,
        "--examples",
        "mine.jsonl",
        "--no-grammar",
    ];
    for save in WAYS_TO_SAVE {
        fixture.write("mine.jsonl", save(&format!("{line}\n\n")));
        rule(&fixture, &flags).ok();
        let body = server.asked().pop().unwrap().body;
        assert_eq!(body["messages"][2]["content"], line["code"]);
        assert_eq!(body.get("grammar"), None);
    }
    fixture.write("mine.jsonl", format!("{line}\n{{\"prompt\": \"x\"}}\n"));
    assert_holds(
        &rule(&fixture, &flags).stderr,
        &["mine.jsonl:2", "missing field `code`"],
    );
}

#[test]
fn the_grammars_are_printed_and_served() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    for name in ["rules", "full"] {
        let printed = sno(&fixture, &["grammar", name]).ok();
        assert_holds(&printed, &["\nroot ::= "]);
        assert_eq!(
            client.read_resource(&format!("synoema://grammar/{name}")),
            printed
        );
    }
    assert_eq!(sno(&fixture, &["grammar", "other"]).status, 2);
}

#[test]
fn the_tool_uses_its_own_connections_model_and_logs_no_key() {
    let echo = Answer::Http(
        401,
        "",
        json!({"error": {"message": format!("Bad key {KEY}")}}).to_string(),
    );
    let server = ScriptedModel::start([GOOD.into(), echo, UNSOUND.into()]);
    let fixture = Fixture::new();
    fixture.configure("[logging]\nenabled = true\nlevel = \"all\"\nfilter = \"trace\"");
    let mut without = fixture.mcp();
    let variables = [
        ("ANTHROPIC_API_KEY", KEY),
        ("ANTHROPIC_BASE_URL", &server.url),
    ];
    let mut with = Client::spawn(fixture.command("synoema-mcp").envs(variables)).initialized();
    let arguments = json!({"prompt": PROMPT, "target": "rp2040", "vertical": "industrial"});

    let written = with
        .call("generate_rule", arguments.clone())
        .ok()
        .structured;
    assert_eq!(
        (&written["rule"], &written["target"]),
        (&json!("rule_close"), &json!("rp2040"))
    );
    assert_eq!(written["decisions"][2]["inputs"], json!({"level": "951"}));
    assert!(written["base64"].as_str().unwrap().starts_with("AGFzbQ"));
    assert_eq!(
        with.call("generate_rule", arguments.clone()).error()["code"],
        "llm_key_refused"
    );
    let failure = with.call("generate_rule", arguments.clone()).error();
    assert_eq!(
        (&failure["code"], &failure["attempts"]),
        (&json!("contract_violation"), &json!(3))
    );
    assert_holds(
        &without.call("generate_rule", arguments).ok().text,
        &["not a model"],
    );

    let logs = eventually("the refusal is logged", || {
        Some(all_text(fixture.home())).filter(|text| text.contains("llm_key_refused"))
    });
    // A dump of the bytes would break the key across lines.
    assert!(
        !logs.contains(&KEY[..6]) && !logs.contains(&KEY[8..14]) && !logs.contains("ureq_proto")
    );
}

#[test]
fn a_call_that_waits_for_a_model_can_be_cancelled() {
    let (fixture, server) = (Fixture::new(), ScriptedModel::start([Answer::Silence]));
    fixture.configure(&format!("[llm.rule]\nurl = \"{}\"", server.url));
    let mut client = fixture.mcp();
    let id = client.start_call("generate_rule", json!({"prompt": PROMPT}));
    eventually("the model is asked", || server.asked().pop());
    client.notify("notifications/cancelled", json!({"requestId": id}));
    fixture.wait_for_calls(0);
}
