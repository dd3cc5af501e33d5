//! Schemas and assets that would take for ever, or all the memory, if nothing stopped them.

use serde_json::{Value, json};
use sno_schemas::Lab;

use crate::{Project, text};

#[test]
fn a_hundred_errors_are_whole_and_one_more_is_cut() {
    let project = Project::with_value(json!({"items": {"type": "string"}}));
    for (count, truncated) in [
        (100, Value::Null),
        (101, json!(true)),
        (400_000, json!(true)),
    ] {
        let result = project.validate(json!({"$schema": "s", "v": vec![0; count]}));
        assert_eq!(result["errors"].as_array().unwrap().len(), 100);
        assert_eq!(result["errors"][0]["path"], "/v/0");
        assert_eq!(result["truncated"], truncated);
    }
}

#[test]
fn stopping_early_invents_no_error() {
    let project = Project::new();
    let list = json!({"anyOf": [{"items": {"type": "string"}, "contains": {"const": "z"}}, false]});
    let last = json!({"required": ["here"]});
    project.schema(
        "s",
        json!({"properties": {"v": list, "w": last}, "required": ["w"]}),
    );
    let mut items = vec![json!(0); 200_000];
    items.push(json!("z"));
    let result = project.validate(json!({"$schema": "s", "v": items, "w": {"here": 1}}));
    let only = json!([{"path": "/v", "msg": "/v/0: 0 is not of type 'string'"}]);
    assert_eq!(
        (&result["errors"], &result["truncated"]),
        (&only, &json!(true))
    );
}

#[test]
fn a_reply_fits_the_line_that_clients_read() {
    let project = Project::with_value(json!({"additionalProperties": {"items": false}}));
    let asset =
        |key_bytes, items| json!({"$schema": "s", "v": {"k".repeat(key_bytes): vec![0; items]}});
    let batch = project.call(
        Lab::validate_many,
        json!({"assets": vec![asset(900, 100); 100]}),
    );
    assert!(batch.to_string().len() < 1 << 20);
    assert_eq!(batch["results"][99]["truncated"], true);

    let result = project.validate(asset(500_000, 100_000));
    assert_eq!(result["errors"][0]["path"], "/v");
    assert!(result.to_string().len() < 50_000);
}

#[test]
fn a_cycle_of_references_gets_an_answer() {
    let project = Project::new();
    project.schema("a", json!({"$ref": "b.schema.json"}));
    project.schema(
        "b",
        json!({"allOf": [{"$ref": "a.schema.json"}], "properties": {"v": {"type": "null"}}}),
    );
    project.schema("s", json!({"$ref": "#"}));
    project.accepts(json!(1));
    assert_eq!(project.errors_in("a", Value::Null), [""; 0]);
    assert_eq!(
        project.errors_in("a", json!(1)),
        ["/v: 1 is not of type 'null'"]
    );
}

#[test]
fn deeply_nested_alternatives_still_name_the_field() {
    let project = Project::new();
    let operator = |name| json!({"type": "object", "properties": {"of": {"$ref": "#/$defs/term"}, "op": {"const": name}}});
    let term = json!({"anyOf": [operator("a"), operator("b"), operator("c"), {"type": "number"}]});
    project.schema(
        "s",
        json!({"properties": {"v": {"$ref": "#/$defs/term"}}, "$defs": {"term": term}}),
    );
    let nested = |leaf| (0..40).fold(leaf, |inner, _| json!({"op": "c", "of": inner}));
    project.accepts(nested(json!(1)));
    let cause = format!(
        "/v{}: 'x' is not of type 'number' or 'object'",
        "/of".repeat(40)
    );
    assert_eq!(project.errors(nested(json!("x"))), [format!("/v: {cause}")]);
}

#[test]
fn a_pattern_without_look_around_never_backtracks() {
    let project = Project::with_value(json!({"pattern": "^(a+)+$"}));
    let errors = project.errors(json!("a".repeat(100_000) + "!"));
    assert!(errors[0].ends_with("does not match '^(a+)+$'"));
}

#[test]
fn a_pattern_that_backtracks_is_stopped() {
    let project = Project::with_value(json!({"items": {"pattern": r"^(a|aa)+\1(?<!b)$"}}));
    project.accepts(json!(["aaaa"]));
    let slow = |n| "a".repeat(60) + &format!("!{n}");
    let errors = project.errors(json!(["aa", slow(0)]));
    assert!(
        errors[0].starts_with("/v/1: 'aaa") && errors[0].contains("backtracks"),
        "{errors:?}"
    );

    // Each of these strings costs tens of milliseconds, which would add up to minutes.
    let many: Vec<String> = (0..10_000).map(slow).collect();
    let result = project.validate(json!({"$schema": "s", "v": many}));
    assert!(
        text(&result["errors"][0]["msg"]).contains("backtracks"),
        "{result}"
    );
}

#[test]
fn alternatives_that_double_at_each_step_are_stopped() {
    let project = Project::new();
    for keyword in ["anyOf", "allOf"] {
        let step = |n: u32| json!({"$ref": format!("#/$defs/{n}")});
        let level = |n: u32| (n.to_string(), json!({keyword: [step(n + 1), step(n + 1)]}));
        let mut levels: Value = (0..60).map(level).collect();
        levels["60"] = json!({"type": "null"});
        project.schema("s", json!({"properties": {"v": step(0)}, "$defs": levels}));
        project.accepts(Value::Null);
        let errors = project.errors(json!(1));
        let is_clear = errors[0].contains("too_slow") || errors[0].contains("'null'");
        assert!(is_clear, "{errors:?}");
    }
}

#[test]
fn integers_that_are_the_same_float_are_told_apart_quickly() {
    let project = Project::with_value(json!({"uniqueItems": true}));
    let mut ids: Vec<u128> = (0..10_000).map(|n| 10u128.pow(30) + n).collect();
    project.accepts(json!(ids));
    ids.push(ids[7]);
    assert_eq!(
        project.errors(json!(ids)),
        ["/v: the array has items that are not unique"]
    );
}
