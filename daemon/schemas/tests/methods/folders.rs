use std::fs;
use std::os::unix::fs::symlink;
use std::time::Duration;

use serde_json::{Value, json};
use sno_config::GivenPath;
use sno_schemas::Lab;

use crate::{EXAMPLES, Project, SCHEMAS, fail};

const ASSET: &str = r#"{"$schema": "s"}"#;

#[test]
fn without_folders_nothing_is_found() {
    let project = Project::new();
    let not_found = json!({"ok": false, "reason": "not_found"});
    assert_eq!(
        project.call(Lab::list_schemas, json!({})),
        json!({"ok": true, "schemas": []})
    );
    assert_eq!(
        project.call(Lab::list_examples, json!({})),
        json!({"ok": true, "examples": []})
    );
    assert_eq!(
        project.call(Lab::get_schema, json!({"name": "s"})),
        not_found
    );
    assert_eq!(
        project.call(Lab::get_example, json!({"path": "a.json"})),
        not_found
    );
    assert!(project.load_failure("s").contains("SYN_SCHEMAS_DIR"));
}

#[test]
fn lists_sort_by_code_point_and_filter_by_component() {
    let project = Project::new();
    project.schema("a-b", json!({"version": 2}));
    project.schema("a", json!({"version": "1.0"}));
    project.schema("Z", json!(true));
    project.write(SCHEMAS, "other.json", "{}");
    let entry = |name: &str, version: &str| json!({"name": name, "version": version, "path": format!("{SCHEMAS}/{name}.schema.json")});
    assert_eq!(
        project.call(Lab::list_schemas, json!({}))["schemas"],
        json!([entry("Z", ""), entry("a", "1.0"), entry("a-b", "2")])
    );

    for file in [
        "tone.json",
        "deep/er/tone.soft.json",
        "z/Tone.json",
        "notes.txt",
    ] {
        project.write(EXAMPLES, file, ASSET);
    }
    let entry =
        |name: &str, file: &str| json!({"component": name, "path": format!("{EXAMPLES}/{file}")});
    let all = [
        entry("Tone", "z/Tone.json"),
        entry("tone", "deep/er/tone.soft.json"),
        entry("tone", "tone.json"),
    ];
    let listed = |filter| project.call(Lab::list_examples, json!({"component": filter}));
    for filter in [Value::Null, json!(""), json!("*"), json!("all")] {
        assert_eq!(listed(filter)["examples"], json!(all));
    }
    assert_eq!(listed(json!("tone"))["examples"], json!(all[1..]));
}

#[test]
fn every_listed_path_is_accepted_however_the_folder_was_given() {
    let mut project = Project::with_value(json!(true));
    for file in ["a.json", "samples/a.json", "sub folder/é.json"] {
        let asset = json!({"$schema": "s", "v": file});
        project.write("samples", file, asset.to_string());
    }
    let absolute = project.root.path().join("samples");
    for given in [
        "samples",
        "./samples/",
        "../up/samples",
        ".",
        absolute.to_str().unwrap(),
    ] {
        project.settings.examples_dir = Some(GivenPath {
            given: given.into(),
            absolute: absolute.clone(),
        });
        let list = project.call(Lab::list_examples, json!({}));
        assert_eq!(list["examples"].as_array().unwrap().len(), 3);
        for entry in list["examples"].as_array().unwrap() {
            let found = project.call(Lab::get_example, json!({"path": entry["path"]}));
            let file = crate::text(&found["example"]["v"]);
            assert_eq!(
                entry["path"],
                format!("{}/{file}", given.trim_end_matches('/'))
            );
        }
    }
    let path = &project.call(Lab::list_schemas, json!({}))["schemas"][0]["path"];
    assert_eq!(
        project.call(Lab::get_schema, json!({"name": path}))["ok"],
        true
    );
}

#[test]
fn paths_and_links_that_leave_the_folder_are_refused() {
    let project = Project::with_value(json!(true));
    let outside = project.write("", "outside.schema.json", ASSET);
    let inside = project.write(EXAMPLES, "a.json", ASSET);
    symlink(&inside, inside.with_file_name("alias.json")).unwrap();
    for folder in [SCHEMAS, EXAMPLES] {
        symlink(
            &outside,
            project.root.path().join(folder).join("link.schema.json"),
        )
        .unwrap();
    }
    let climbing = "../../../outside.schema.json";
    let listed_then_climbing = format!("{EXAMPLES}/../../../../../../x.json");
    for path in [
        " ",
        climbing,
        outside.to_str().unwrap(),
        "link.schema.json",
        &listed_then_climbing,
    ] {
        let example = project.call(Lab::get_example, json!({"path": path}));
        assert_eq!(example, fail("/path", "invalid_path"), "{path}");
        let schema = project.call(Lab::get_schema, json!({"name": path}));
        assert_eq!(schema, fail("/name", "invalid_path"), "{path}");
    }
    assert!(
        project
            .load_failure("link")
            .contains("leads out of the schemas folder")
    );
    project.schema("user", json!({"$ref": climbing}));
    assert!(
        project
            .load_failure("user")
            .contains("neither the $id nor the name")
    );

    let list = project.call(Lab::list_examples, json!({}));
    assert_eq!(list["examples"].as_array().unwrap().len(), 2);
    let alias = project.call(Lab::get_example, json!({"path": "x/../alias.json"}));
    assert_eq!(alias["ok"], true);
}

#[test]
fn an_edit_shows_in_the_next_call() {
    // With a pause the schema is cached, and without one the edits fall within one tick of the clock.
    for pause in [Duration::ZERO, Duration::from_millis(80)] {
        let project = Project::with_value(json!({"$ref": "urn:lab:part"}));
        let part = |n: u32| json!({"$id": "urn:lab:part", "const": n}).to_string();
        let settled = |value| {
            std::thread::sleep(pause);
            project.errors(value)
        };
        assert!(settled(json!(0))[0].contains("schema_load_failed"));
        for n in 0..5 {
            project.write(SCHEMAS, "parts/one.json", part(n));
            project.accepts(json!(n));
            assert_eq!(settled(json!(n + 1)).len(), 1);
        }
        let schemas = project.root.path().join(SCHEMAS);
        fs::rename(schemas.join("parts"), schemas.join("moved")).unwrap();
        assert_eq!(settled(json!(4)), [""; 0]);
        fs::remove_file(schemas.join("s.schema.json")).unwrap();
        assert!(
            project
                .load_failure("s")
                .starts_with("there is no schema 's'")
        );
    }
}

#[test]
fn the_marker_is_checked_in_order() {
    let project = Project::new();
    let closed = json!({"additionalProperties": false, "maxProperties": 0, "const": {}});
    project.schema("synesthetic-asset", closed);
    let required = fail("/$schema", "top-level $schema is required");
    let outside = fail("/$schema", "schema_outside_configured_root");
    let legacy = |keys| {
        fail(
            "/$schema",
            &format!("legacy schema keys not allowed: {keys}"),
        )
    };
    for (asset, expected) in [
        (json!([]), fail("/", "asset must be an object")),
        (json!({"schema": "s"}), required.clone()),
        (json!({"$schema": 5}), required),
        (json!({"$schema": "a/../s", "schema": 1}), outside.clone()),
        (json!({"$schema": "/s"}), outside),
        (json!({"$schema": "nope", "schema": null}), legacy("schema")),
        (
            json!({"$schema": "s", "schema": 1, "$schemaRef": 1}),
            legacy("$schemaRef,schema"),
        ),
    ] {
        assert_eq!(project.validate(asset), expected);
    }
    for marker in [
        "synesthetic-asset",
        "jsonschema/synesthetic-asset.json#/a/b",
        "https://example.org/9.9/nested-synesthetic-asset.schema.json",
    ] {
        let result = project.validate(json!({"$schema": marker}));
        assert_eq!(result, json!({"ok": true, "errors": []}));
    }
    project.schema("tone", json!({}));
    assert_eq!(
        project.load_failure("tones"),
        "there is no schema 'tones'; the nearest is 'tone'"
    );
}

#[test]
fn a_batch_keeps_its_order_and_its_limit() {
    let mut project = Project::with_value(json!({"type": "null"}));
    project.settings.max_batch = 2;
    let many = |assets| project.call(Lab::validate_many, json!({"assets": assets}));
    assert_eq!(
        many(json!([7, {"$schema": "s"}])),
        json!({"ok": false, "results": [fail("/", "asset must be an object"), {"ok": true}]})
    );
    assert_eq!(many(json!([])), json!({"ok": true, "results": []}));
    assert_eq!(many(json!({})), fail("/assets", "assets must be an array"));
    assert_eq!(
        many(json!([1, 2, 3])),
        json!({"ok": false, "reason": "unsupported", "detail": "batch_too_large", "limit": 2})
    );
}
