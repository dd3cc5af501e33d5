//! Every entry of the catalogue does what it says, and is served everywhere.

use serde_json::Value;
use sno_repair::catalogue;
use sno_syntax::Code;
use sno_tests::Fixture;
use sno_tests::commands::{assert_holds, sno, sno_json};

/// What is wrong with an entry, if anything.
fn fault(code: Code) -> Option<String> {
    let example = catalogue::example(code)?;
    let fixture = Fixture::new();
    // Small limits are reached sooner.
    fixture.configure("[limits]\nmemory_mib = 64\nstack_mib = 16\ntimeout_sec = 100\n");
    if let Some((name, text)) = example.beside {
        fixture.write(name, text);
    }
    let arguments: Vec<&str> = example.command.split(' ').chain(["main.sno"]).collect();
    let [failing, mended] = [example.failing, example.mended].map(|program| {
        fixture.write("main.sno", program);
        sno_json(&fixture, &arguments)
    });
    let errors: Vec<Value> = failing
        .stderr
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let names_all = |error: &Value| {
        example
            .hint_names
            .iter()
            .all(|name| error["llm_hint"].as_str().unwrap().contains(name))
    };
    // The check foresees a failed match, and a run shows that warning too.
    let is_right = matches!(&errors[..], [error, more @ ..]
        if error["code"] == code.as_str()
            && names_all(error)
            && more.len() == usize::from(code == Code::NoMatch));
    let is_mended = mended.status == 0 && !mended.stderr.contains("\"code\"");
    (!is_right || !is_mended || example.hint_names.is_empty())
        .then(|| format!("{}:\n{}{}", code, failing.stderr, mended.stderr))
}

#[test]
fn each_failing_program_gives_its_code_and_hint_and_each_mended_one_passes() {
    let faults: String = Code::ALL.iter().copied().filter_map(fault).collect();
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn the_command_and_the_resource_give_the_same_entry() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    let list = sno(&fixture, &["explain"]).ok();
    for code in Code::ALL {
        let text = sno(&fixture, &["explain", code.as_str()]).ok();
        assert!(
            text.starts_with(&format!("# `{code}`\n")) && list.contains(code.as_str()),
            "{text}"
        );
        assert_eq!(
            client.read_resource(&format!("synoema://errors/{code}")),
            text
        );
    }
    assert_holds(
        &client.read_resource("synoema://errors/E042"),
        &["has no entry"],
    );
}

#[test]
fn a_code_may_be_typed_loosely_and_an_unknown_one_is_a_wrong_call() {
    let fixture = Fixture::new();
    assert_holds(
        &sno(&fixture, &["explain", "Type-Mismatch"]).ok(),
        &["`type_mismatch`", "Mended"],
    );
    let errors = sno_json(&fixture, &["explain", "type_mismach"]).errors(2);
    assert_holds(
        errors[0]["llm_hint"].as_str().unwrap(),
        &["sno explain type_mismatch"],
    );
}
