use std::fs;

use serde_json::Value;
use sno_tests::commands::{assert_holds, sno};
use sno_tests::{Answer, Fixture, ScriptedModel};

fn lines(fixture: &Fixture, file: &str) -> Vec<Value> {
    let text = fs::read_to_string(fixture.root().join(file)).unwrap();
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// A report's rows, with single spaces.
fn rows(printed: &str) -> Vec<String> {
    printed
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect()
}

#[test]
fn the_dataset_is_written_the_same_again_and_replaces_other_data_only_by_force() {
    let fixture = Fixture::new();
    let printed = sno(&fixture, &["dataset", "--count", "200"]).ok();
    assert_holds(
        &printed,
        &["Generated from templates", "Tokens", "validation"],
    );
    let sizes = ["train", "validation", "test"]
        .map(|split| lines(&fixture, &format!("dataset/{split}.jsonl")).len());
    assert_eq!(sizes.iter().sum::<usize>(), 200);
    assert_eq!(sno(&fixture, &["dataset", "--count", "200"]).ok(), printed);

    let before = lines(&fixture, "dataset/train.jsonl");
    assert_eq!(
        sno(&fixture, &["dataset", "--count", "200", "--seed", "2"]).status,
        2
    );
    assert_eq!(lines(&fixture, "dataset/train.jsonl"), before);
    sno(
        &fixture,
        &["dataset", "--count", "200", "--seed", "2", "--force"],
    )
    .ok();
    assert_ne!(lines(&fixture, "dataset/train.jsonl"), before);
}

#[test]
fn each_stage_is_counted_and_the_log_says_what_was_wrong() {
    let fixture = Fixture::new();
    sno(&fixture, &["dataset", "--count", "200"]).ok();
    let tests = lines(&fixture, "dataset/test.jsonl");
    let server = ScriptedModel::start([
        tests[0]["code"].as_str().unwrap(),
        "rule_other : Int -> Bool\nrule_other x = x > 123456",
        "rule_unsound : Int -> Bool\n  ensures result\nrule_unsound x = x > 1",
        "rule_ill_typed : Int -> Bool\nrule_ill_typed x = x + 1",
        "Sorry, I can't = = do that",
    ]);
    let flags = "rule eval --count 200 --split test --setup full --limit 5 --attempts 1 --log log.jsonl --url";
    let printed = sno(
        &fixture,
        &Vec::from_iter(flags.split(' ').chain([&*server.url])),
    )
    .ok();
    assert_eq!(
        rows(&printed)[1..],
        ["test full 5 80.0% 60.0% 40.0% 40.0% 20.0%"]
    );
    let faults = lines(&fixture, "log.jsonl")
        .into_iter()
        .map(|line| line["fault"].is_string());
    assert_eq!(Vec::from_iter(faults), [false, true, true, true, true]);
}

#[test]
fn the_setups_differ_as_named_and_retrieval_draws_on_the_training_split_only() {
    let fixture = Fixture::new();
    sno(&fixture, &["dataset", "--count", "200"]).ok();
    let training = lines(&fixture, "dataset/train.jsonl");
    let server = ScriptedModel::start(["rule_on : Int -> Bool\nrule_on x = x > 1"]);
    let flags = "rule eval --count 200 --split validation --limit 4 --jobs 2 --tuned --url";
    sno(
        &fixture,
        &Vec::from_iter(flags.split(' ').chain([&*server.url])),
    )
    .ok();

    let asked = server.asked();
    assert_eq!(asked.len(), 16);
    for (requests, (has_grammar, turns)) in
        asked
            .chunks(4)
            .zip([(true, 6), (false, 6), (true, 2), (false, 2)])
    {
        for request in requests {
            let messages = request.body["messages"].as_array().unwrap();
            assert_eq!(
                (request.body["grammar"].is_string(), messages.len()),
                (has_grammar, turns)
            );
            for shown in messages[1..turns - 1].iter().step_by(2) {
                assert!(
                    training
                        .iter()
                        .any(|entry| entry["prompt"] == shown["content"]),
                    "{shown}"
                );
            }
        }
    }
    let system = &asked[0].body["messages"][0]["content"];
    assert_holds(
        include_str!("../../../iot/train/conversations.py"),
        &[&format!("SYSTEM = {system}")],
    );
}

#[test]
fn the_mock_is_scored_with_its_refusals_and_a_failing_server_is_not_scored() {
    let fixture = Fixture::new();
    let printed = sno(&fixture, &["rule", "eval", "--mock", "--limit", "10"]).ok();
    assert_holds(
        &rows(&printed).join("\n"),
        &["not a model", "test neither 10", "free neither 10"],
    );

    let server = ScriptedModel::start([Answer::Http(400, "", "{}".to_owned())]);
    let ended = sno(&fixture, &["rule", "eval", "--url", &server.url]);
    assert!(
        ended.status != 0 && !ended.stdout.contains('%'),
        "{ended:?}"
    );
}
