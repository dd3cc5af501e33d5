//! The same methods as MCP tools.

use serde_json::{Value, json};
use sno_tests::Fixture;

use crate::{scene, stdio, valid};

#[test]
fn they_are_listed_only_with_a_schemas_folder() {
    let fixture = Fixture::new();
    let is_listed = || {
        fixture
            .mcp()
            .tool_names()
            .contains(&"validate_asset".to_owned())
    };
    assert!(!is_listed());
    fixture.write("libs/synesthetic-schemas/jsonschema/a.schema.json", "{}");
    assert!(is_listed());
}

#[test]
fn each_gives_the_plain_result_in_the_shape_that_it_declares() {
    let fixture = Fixture::new();
    let (mut plain, mut mcp) = (stdio(&fixture), stdio(&fixture).initialized());
    let list = mcp.result("tools/list", json!({}));
    for (name, arguments) in [
        ("list_schemas", json!({})),
        (
            "get_schema",
            json!({"name": "scene", "resolution": "inline"}),
        ),
        ("get_schema", json!({"name": "nope"})),
        ("list_examples", json!({"component": "scene"})),
        ("get_example", json!({"path": "lamp.json"})),
        ("get_example", json!({"path": "drafts/scene.typo.json"})),
        ("validate_asset", json!({"asset": scene()})),
        ("validate_asset", json!({"asset": [1]})),
        ("validate", json!({"asset": {"$schema": "lamp"}})),
        ("validate_many", json!({"assets": [scene(), 7]})),
        ("validate_many", json!({"assets": vec![0; 101]})),
        ("diff_assets", json!({"new": {"a": null}})),
        ("populate_backend", json!({"asset": scene()})),
    ] {
        let expected = plain.result(name, arguments.clone());
        let result = mcp.call(name, arguments);
        assert_eq!(result.structured, expected);
        assert_eq!(
            serde_json::from_str::<Value>(&result.text).unwrap(),
            expected
        );
        assert_eq!(expected["ok"], !result.is_error);

        let tools = list["tools"].as_array().unwrap();
        let shape = &tools.iter().find(|tool| tool["name"] == name).unwrap()["outputSchema"];
        jsonschema::validate(shape, &expected).unwrap_or_else(|error| panic!("{name}: {error}"));
        for key in expected.as_object().unwrap().keys() {
            assert!(
                shape["properties"].get(key).is_some(),
                "{name} does not declare {key}"
            );
        }
    }
}

#[test]
fn an_asset_may_arrive_as_a_string() {
    let fixture = Fixture::new();
    let mut client = stdio(&fixture).initialized();
    let result = client.call("validate_asset", json!({"asset": scene().to_string()}));
    assert_eq!(result.ok().structured, valid());
}

#[test]
fn numbers_keep_their_digits_in_both_dialects() {
    let fixture = Fixture::new();
    let mut client = stdio(&fixture);
    let digits = "[123456789012345678901234567890123456789012,0.10000000000000000001,1.50]";
    let given = json!({"new": {"n": serde_json::from_str::<Value>(digits).unwrap()}});
    let plain = client.result("diff_assets", given.clone());
    assert_eq!(plain["patch"][0]["value"].to_string(), digits);
    assert!(client.call("diff_assets", given).text.contains(digits));
}
