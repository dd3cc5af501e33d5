//! What the errors say.

use serde_json::{Value, json};

use crate::{Project, parse};

#[track_caller]
fn check(schema: Value, value: Value, expected: &[&str]) {
    assert_eq!(Project::with_value(schema).errors(value), expected);
}

#[test]
fn missing_and_extra_properties_are_reported_at_the_parent() {
    let extra = "/v: Additional properties are not allowed ('y', 'z' were unexpected)";
    let value = json!({"z": 1, "y": 2});
    check(
        json!({"properties": {"a": true}, "required": ["b", "a"], "additionalProperties": false}),
        value.clone(),
        &[
            "/v: 'a' is a required property",
            "/v: 'b' is a required property",
            extra,
        ],
    );
    check(
        json!({"additionalProperties": false}),
        value.clone(),
        &[extra],
    );
    check(
        json!({"properties": {"y": true}, "unevaluatedProperties": false}),
        value.clone(),
        &["/v: Unevaluated properties are not allowed ('z' was unexpected)"],
    );
    check(
        json!({"propertyNames": {"pattern": "^y"}}),
        value,
        &["/v: property name 'z' does not match '^y'"],
    );
}

#[test]
fn paths_are_escaped_and_sort_as_text() {
    check(
        json!({"additionalProperties": {"items": {"type": "integer"}}}),
        json!({"a/~": [0, 1, null, 3, 4, 5, 6, 7, 8, 9, []]}),
        &[
            "/v/a~1~0/10: the array is not of type 'integer'",
            "/v/a~1~0/2: null is not of type 'integer'",
        ],
    );
}

#[test]
fn a_value_of_no_alternative_kind_gets_all_the_kinds() {
    check(
        json!({"anyOf": [{"type": "null"}, {"type": "object"}, {"type": "string"}]}),
        json!(5),
        &["/v: 5 is not of type 'object' or 'string' or 'null'"],
    );
    check(
        json!({"anyOf": [{"type": "string", "enum": ["a", "b"]}, {"const": 3}, {"type": "null"}]}),
        json!(true),
        &["/v: true is not one of ['a', 'b', 3] or of type 'null'"],
    );
    check(
        json!({"anyOf": [{"type": "null"}, {"type": "number", "minimum": 0}]}),
        json!(-1),
        &["/v: -1 is less than the minimum of 0"],
    );
}

#[test]
fn the_branch_with_the_right_tag_is_the_closest() {
    let shape = |kind: &str, sides: &[&str]| {
        let mut properties = json!({"kind": {"const": kind}});
        for side in sides {
            properties[side] = json!({"type": "number"});
        }
        json!({"type": "object", "properties": properties, "required": sides})
    };
    let shapes =
        json!({"oneOf": [{"type": "null"}, shape("circle", &["r"]), shape("box", &["h", "w"])]});
    check(
        shapes.clone(),
        json!({"kind": "box", "r": 1}),
        &["/v: 'h' is a required property; 'w' is a required property"],
    );
    check(
        shapes.clone(),
        json!({"kind": "box", "h": 1, "w": "wide"}),
        &["/v: /v/w: 'wide' is not of type 'number'"],
    );
    check(
        shapes,
        json!({"kind": "cirlce", "r": 1}),
        &["/v: /v/kind: 'cirlce' is not one of ['circle', 'box']"],
    );
}

#[test]
fn without_a_tag_the_branch_whose_shape_fits_is_the_closest() {
    let list = json!({"required": ["list"], "properties": {"list": {"items": {"type": "string"}}}});
    check(
        json!({"anyOf": [{"required": ["other"]}, list]}),
        json!({"list": [1, 2]}),
        &["/v: /v/list/0: 1 is not of type 'string'; /v/list/1: 2 is not of type 'string'"],
    );
    check(
        json!({"oneOf": [{"type": "number"}, {"type": "string"}, {"minimum": 0}]}),
        json!(1),
        &["/v: 1 matches alternatives 1, 3 of 'oneOf', but must match exactly one"],
    );
}

#[test]
fn no_message_repeats_a_large_value() {
    let long = "é".repeat(5000);
    let words: Vec<String> = (0..500).map(|n| format!("word_{n}")).collect();
    let object: Value = words
        .iter()
        .map(|word| (format!("{word}{long}"), 0))
        .take(20)
        .collect();
    for (schema, value) in [
        (json!({"type": "null"}), json!(long)),
        (json!({"type": "null"}), parse(&"9".repeat(5000))),
        (json!({"const": long}), json!(words)),
        (json!({"enum": words}), json!(long)),
        (json!({"not": {"enum": words}}), json!("word_1")),
        (json!({"maxItems": 1}), json!(words)),
        (json!({"unevaluatedItems": false}), json!([object])),
        (json!({"additionalProperties": false}), object.clone()),
        (
            json!({"anyOf": [{"additionalProperties": {"type": "null"}}, false]}),
            object,
        ),
    ] {
        let errors = Project::with_value(schema).errors(value);
        assert_eq!(errors.len(), 1);
        assert!(errors[0].chars().count() < 300, "{}", errors[0]);
    }
    let errors = Project::with_value(json!({"enum": words})).errors(json!("Word_321"));
    assert!(
        errors[0].ends_with("more]; the nearest is 'word_321'"),
        "{errors:?}"
    );
}

#[test]
fn numbers_keep_their_value() {
    for (schema, good, bad) in [
        (
            r#"{"maximum": 9007199254740992}"#,
            "9007199254740992",
            "9007199254740993",
        ),
        (
            r#"{"const": 18446744073709551617}"#,
            "18446744073709551617.0",
            "18446744073709551616",
        ),
        (r#"{"maximum": 0.1}"#, "0.10", "0.10000000000000000001"),
        (r#"{"multipleOf": 0.01}"#, "19.99", "19.995"),
        (
            r#"{"type": "integer"}"#,
            "1e400",
            "10000000000000000000000.5",
        ),
        (r#"{"minimum": 1}"#, "1e999999999", "1e-999999999"),
        (r#"{"enum": [1]}"#, "1.0", "true"),
    ] {
        let project = Project::with_value(parse(schema));
        project.accepts(parse(good));
        let errors = project.errors(parse(bad));
        assert!(
            errors[0].starts_with(&format!("/v: {bad} is ")),
            "{errors:?}"
        );
    }
    let unique = Project::with_value(json!({"uniqueItems": true}));
    unique.accepts(parse("[9007199254740992, 9007199254740993]"));
    assert_eq!(unique.errors(parse("[1, 1.0]")).len(), 1);
}
