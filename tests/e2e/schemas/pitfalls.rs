//! Cases that a schema server easily gets wrong.

use serde_json::{Value, json};
use sno_tests::Fixture;

use crate::{scene, stdio, valid};

fn ask(method: &str, params: Value) -> Value {
    let fixture = Fixture::new();
    stdio(&fixture).result(method, params)
}

#[test]
fn one_wrong_enum_value_deep_inside_is_named() {
    let mut asset = scene();
    asset["panel"]["controls"][0]["input"]["curve"] = json!("banana");
    let message =
        "/panel/controls/0/input/curve: 'banana' is not one of ['linear', 'square', 'smooth']";
    assert_eq!(
        ask("validate_asset", json!({"asset": asset}))["errors"],
        json!([{"path": "/panel", "msg": message}])
    );
}

#[test]
fn twenty_thousand_bad_items_get_a_small_reply() {
    let mut asset = scene();
    asset["lamps"] = json!(vec![10; 20_000]);
    asset["panel"]["controls"] = asset["lamps"].clone();
    let result = ask("validate_asset", json!({"asset": asset}));
    assert_eq!(result["errors"].as_array().unwrap().len(), 100);
    assert_eq!(result["truncated"], true);
    assert!(result.to_string().len() < 8000);
}

#[test]
fn accented_text_counts_by_its_bytes() {
    let mut asset = scene();
    asset["notes"] = json!("é".repeat(200_000));
    assert_eq!(ask("validate_asset", json!({"asset": asset})), valid());
}

#[test]
fn true_changed_to_one_is_a_difference() {
    assert_eq!(
        ask(
            "diff_assets",
            json!({"base": {"on": true}, "new": {"on": 1}})
        ),
        json!({"ok": true, "patch": [{"op": "replace", "path": "/on", "value": 1}]})
    );
}

#[test]
fn a_listed_path_is_accepted() {
    let fixture = Fixture::new();
    let mut client = stdio(&fixture);
    let list = client.result("list_examples", json!({}));
    let outcomes: Vec<Value> = (list["examples"].as_array().unwrap().iter())
        .map(|entry| client.result("get_example", json!({"path": entry["path"]})))
        .map(|result| json!([result["schema"], result["errors"][0]["path"]]))
        .collect();
    assert_eq!(
        json!(outcomes),
        json!([["lamp", null], [null, "/lamps/0/level"], ["scene", null]])
    );
}
