use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use sno_schemas::Lab;

use crate::{Project, parse, text};

fn patch(base: &Value, new: &Value) -> Value {
    Project::new().call(Lab::diff_assets, json!({"base": base, "new": new}))["patch"].take()
}

#[test]
fn numbers_compare_by_their_exact_value() {
    let same = [
        ("1", "1.0"),
        ("100", "1e2"),
        ("0", "-0.0"),
        ("0.050", "5E-2"),
        ("1e400", "10e399"),
        (
            "[1, {\"a\": 2, \"b\": 3}]",
            "[1.0, {\"b\": 3, \"a\": 2.00}]",
        ),
    ];
    for (base, new) in same {
        assert_eq!(patch(&parse(base), &parse(new)), json!([]), "{base}");
    }
    let different = [
        ("true", "1"),
        ("[0]", "[false]"),
        ("1", "-1"),
        ("10", "1"),
        ("9007199254740992", "9007199254740993"),
        (
            "123456789012345678901234567890",
            "123456789012345678901234567891",
        ),
        ("0.1", "0.10000000000000000001"),
        ("1e+400", "1e+401"),
    ];
    for (base, new) in different {
        let expected = format!(r#"[{{"op":"replace","path":"","value":{new}}}]"#);
        assert_eq!(patch(&parse(base), &parse(new)).to_string(), expected);
    }
}

#[test]
fn operations_sort_by_their_escaped_path() {
    let base = json!({"a": {"b": 1}, "a-b": 1, "a/b": 1, "l": [1, 2], "~": 1});
    let new = json!({"a": {"b": 2}, "a-b": 2, "l": [1, 3], "": null, "~": 1});
    let expected = json!([
        {"op": "add", "path": "/", "value": null},
        {"op": "replace", "path": "/a-b", "value": 2},
        {"op": "replace", "path": "/a/b", "value": 2},
        {"op": "remove", "path": "/a~1b"},
        {"op": "replace", "path": "/l", "value": [1, 3]},
    ]);
    assert_eq!(patch(&base, &new), expected);
}

#[test]
fn no_key_is_special() {
    let new = json!([{"$serde_json::private::Number": "1"}, {"$serde_json::private::Number": "x"}]);
    assert_eq!(patch(&json!([1, 1]), &new)[0]["value"], new);
}

#[test]
fn a_missing_side_is_an_empty_object() {
    let result = Project::new().call(Lab::diff_assets, json!({"base": {"a": 1}}));
    assert_eq!(
        result,
        json!({"ok": true, "patch": [{"op": "remove", "path": "/a"}]})
    );
}

#[test]
fn a_patch_that_would_dwarf_its_input_is_refused() {
    let key = "k".repeat(100_000);
    let many: Value = (0..1000).map(|n| (n.to_string(), n)).collect();
    let given = json!({"base": {&key: {}}, "new": {&key: many}});
    assert_eq!(
        Project::new().call(Lab::diff_assets, given)["detail"],
        "patch_too_large"
    );
}

/// Few keys, so that two documents overlap, and one spelling of each number, so that `==` will do.
fn documents() -> impl Strategy<Value = Value> {
    let leaves = r#"[null, true, false, 0, 1, -2.5, 18446744073709551617, "", "1", "é"]"#;
    let leaf = prop::sample::select(parse(leaves).as_array().unwrap().clone());
    let object = |inner| {
        let keys = prop::sample::select(&["", "a", "a-b", "a/b", "~", "~1", "0", "-", "é"][..]);
        prop::collection::vec((keys, inner), 0..7).prop_map(Value::from_iter)
    };
    let tree = leaf.prop_recursive(3, 60, 6, move |inner| {
        prop_oneof![
            1 => prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            4 => object(inner),
        ]
    });
    prop_oneof![1 => tree.clone(), 9 => object(tree.boxed())]
}

proptest! {
    #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(6902), failure_persistence: None, ..Config::default() })]

    #[test]
    fn another_library_turns_base_into_new(base in documents(), new in documents()) {
        let operations = patch(&base, &new);
        let paths = operations.as_array().unwrap().iter().map(|each| text(&each["path"]));
        prop_assert!(paths.is_sorted_by(|a, b| a < b));
        prop_assert_eq!(operations == json!([]), base == new);
        let operations: json_patch::Patch = serde_json::from_str(&operations.to_string()).unwrap();
        let mut patched = base;
        json_patch::patch(&mut patched, &operations).unwrap();
        prop_assert_eq!(patched, new);
    }
}
