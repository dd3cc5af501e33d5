use sno_author::{Library, Stage, Task};
use sno_config::{Llm, LlmBackend, Secret};
use sno_tests::{Answer, LlamaServer, ScriptedModel};

use crate::{answered, by_mock, local, run, task};

const PROMPT: &str = "close the inlet valve when the level is above 950 mm";
const GOOD: &str =
    "rule_close : Int -> Bool\n  ensures result == (level > 950)\nrule_close level = level > 950";
const OFF_BY_ONE: &str =
    "rule_close : Int -> Bool\n  ensures result == (level > 950)\nrule_close level = level >= 950";

#[test]
fn the_model_sees_similar_rules_and_the_grammar() {
    let server = ScriptedModel::start([GOOD]);
    let mut llm = local(&server.url);
    llm.rule_tuned = true;
    let outcome = run(&llm, &task(PROMPT, "stm32")).unwrap();
    assert!(!outcome.last().ignored_grammar);
    assert_eq!(outcome.rule.unwrap().verdicts, ["rule_close: proved"]);
    let body = &server.asked()[0].body;
    let turn = |at: usize| body["messages"][at]["content"].as_str().unwrap();
    assert_eq!((turn(0), turn(5)), ("Write a Synoema rule.", PROMPT));
    assert!(turn(4).starts_with("rule_inlet_valve"));
    assert!(body["grammar"].as_str().unwrap().contains("root ::= code"));
}

#[test]
fn a_vertical_decides_between_examples_that_are_as_near() {
    let library = Library::built_in();
    for vertical in library.verticals() {
        assert_eq!(
            library.similar("zzz", Some(vertical), 1)[0].vertical,
            vertical
        );
    }
    assert!(Library::new(Vec::new()).similar(PROMPT, None, 2).is_empty());
}

#[test]
fn the_guide_shows_a_rule_that_is_proved() {
    let example = include_str!("../../src/guide.txt")
        .split("\n\n")
        .nth(2)
        .unwrap();
    assert_eq!(
        answered("Heat.", example).rule.unwrap().verdicts,
        ["rule_heater: proved"]
    );
}

#[test]
fn prose_is_dropped_and_the_compiler_mends_what_it_can() {
    let reply = "Here it is:\n```haskell\nrule_close level = if level > 950 then True else False\n```\nEnjoy!";
    let outcome = answered(PROMPT, reply);
    assert_eq!(
        (outcome.attempts.len(), outcome.last().reached),
        (1, Stage::Compiled)
    );
    let report = outcome.report(&task(PROMPT, "stm32")).unwrap();
    assert!(
        report.contains("The compiler mended") && report.contains("did not keep to the grammar")
    );
}

#[test]
fn the_code_is_found_without_a_fence_and_after_a_fenced_name() {
    for reply in [
        format!("Here is the rule:\n\n{GOOD}\n\nIt closes above 950 mm.\n"),
        format!("Call it ```rule_close```:\n```sno\n{GOOD}\n```"),
    ] {
        assert_eq!(answered(PROMPT, &reply).last().code.trim_end(), GOOD);
    }
}

#[test]
fn a_counterexample_goes_to_the_model_for_repairs() {
    let (writer, repairer) = (
        ScriptedModel::start([OFF_BY_ONE]),
        ScriptedModel::start([GOOD]),
    );
    let llm = Llm {
        rule_tuned: true,
        repair_backend: Some(LlmBackend::Anthropic),
        repair_model: Some("mender".into()),
        anthropic_url: repairer.url.clone(),
        anthropic_api_key: Some(Secret::new("sk-test-key")),
        ..local(&writer.url)
    };
    let outcome = run(&llm, &task(PROMPT, "stm32")).unwrap();
    let reached: Vec<_> = outcome
        .attempts
        .iter()
        .map(|attempt| attempt.reached)
        .collect();
    assert_eq!(reached, [Stage::Checked, Stage::Compiled]);
    let asked = &repairer.asked()[0];
    assert!(
        asked.last_message().contains("level = 950"),
        "{}",
        asked.last_message()
    );
    assert_eq!(asked.body["model"], "mender");
    assert!(
        asked.body["system"]
            .as_str()
            .unwrap()
            .contains("There is no `if`")
    );
}

#[test]
fn each_stage_can_fail_and_the_attempts_are_bounded() {
    let cut = Answer::Cut("rule_close level = level > 95".to_owned());
    for (answer, reached, code) in [
        (cut, Stage::Nothing, "llm_reply_cut"),
        ("close level = level > 950".into(), Stage::Parsed, "no_rule"),
        (
            "rule_close level = level > zzzzzzzz".into(),
            Stage::Parsed,
            "unbound_variable",
        ),
        (
            "rule_close prev level = level > 950 && prev > 1".into(),
            Stage::Parsed,
            "type_mismatch",
        ),
        (
            "--- safe: maybe\nrule_close level = level > 950".into(),
            Stage::Parsed,
            "compile_error",
        ),
        (
            "rule_close level = 950 / level > 1".into(),
            Stage::Checked,
            "division_by_zero",
        ),
        (
            "rule_close level = level > 950.5".into(),
            Stage::Verified,
            "unsupported_target",
        ),
    ] {
        let server = ScriptedModel::start([answer]);
        let outcome = run(&local(&server.url), &task(PROMPT, "rp2040")).unwrap();
        assert!(outcome.rule.is_none() && server.asked().len() == 3);
        assert_eq!(
            (
                outcome.last().reached,
                outcome.last().errors[0].code.as_str()
            ),
            (reached, code)
        );
    }
}

#[test]
fn a_counterexample_names_the_inputs_of_the_rule_once() {
    let signature = "rule_close : Int -> Bool\n";
    let helper = "odd_one : Int -> Bool\n  requires level != 7\nodd_one level = level > 950\n";
    for (reply, ending) in [
        (
            format!("{signature}  ensures result\nrule_close level = level != 950"),
            ", with level = 950, result = false",
        ),
        (
            format!("{signature}rule_close level = 950 / level > 1"),
            ", for level = 0",
        ),
        (
            format!("{helper}{signature}rule_close level = level > 0 && odd_one (level - 1)"),
            ", with level = 7, for level = 8",
        ),
    ] {
        let outcome = answered(PROMPT, &reply);
        let message = &outcome.last().errors[0].message;
        assert!(message.ends_with(ending), "{message}");
    }
}

#[test]
fn a_linux_board_also_gets_an_object_file() {
    let object = |board| by_mock(PROMPT, board).unwrap().rule.unwrap().object;
    assert!(object("esp32").is_none());
    const AARCH64: u8 = 183;
    assert_eq!(object("rpi").unwrap().bytes[18], AARCH64);
}

#[test]
fn a_bad_task_reaches_no_model() {
    let server = ScriptedModel::start([GOOD]);
    let (long, vertical) = ("a ".repeat(3000), Some("space"));
    for task in [
        task(" ", "stm32"),
        task(&long, "stm32"),
        Task {
            vertical,
            ..task(PROMPT, "stm32")
        },
    ] {
        assert_eq!(
            run(&local(&server.url), &task).unwrap_err().code.as_str(),
            "bad_argument"
        );
    }
    assert!(server.asked().is_empty());
}

#[test]
fn llama_cpp_writes_under_the_grammar() {
    let server = LlamaServer::start();
    let llm = Llm {
        max_tokens: Some(8),
        rule_attempts: 1,
        rule_tuned: true,
        ..local(&server.url)
    };
    let outcome = run(&llm, &task(PROMPT, "stm32")).unwrap();
    assert!(outcome.last().reply.starts_with("rule_"), "{outcome:?}");
    assert_eq!(outcome.last().errors[0].code.as_str(), "llm_reply_cut");
}
