//! References between files, drafts, and schemas made to stand alone.

use serde_json::{Value, json};
use sno_schemas::Lab;

use crate::{Project, SCHEMAS};

const DRAFT_4: &str = "http://json-schema.org/draft-04/schema#";
const DRAFT_7: &str = "http://json-schema.org/draft-07/schema#";

/// Checks that `s` tells `good` from `bad`, and that it does so inlined, with no folder at hand.
#[track_caller]
fn check(project: &Project, good: Value, bad: Value) -> Value {
    project.accepts(good.clone());
    let errors = project.errors(bad.clone());
    assert!(
        errors.first().is_some_and(|error| error.starts_with("/v")),
        "{errors:?}"
    );

    let plain = project.call(Lab::get_schema, json!({"name": "s"}));
    let mut inlined = project.call(
        Lab::get_schema,
        json!({"name": "s", "resolution": "inline"}),
    );
    let schema = inlined["schema"].take();
    assert!(
        plain["schema"]
            .get("$id")
            .is_none_or(|id| *id == schema["$id"])
    );
    let options = jsonschema::options()
        .offline()
        .should_validate_formats(false);
    let alone = options
        .build(&schema)
        .unwrap_or_else(|error| panic!("{error} in {schema:#}"));
    assert!(alone.is_valid(&json!({"v": good})), "{schema:#}");
    assert!(!alone.is_valid(&json!({"v": bad})), "{schema:#}");
    schema
}

#[test]
fn a_reference_finds_its_file_by_id_or_by_name() {
    for own_id in [
        None,
        Some("https://example.org/1/s.schema.json"),
        Some("urn:lab:s"),
        Some("s.json"),
    ] {
        for reference in [
            "urn:lab:part",
            "shared/my part.json",
            "./shared/my%20part.json#/$defs/number",
            "https://elsewhere.example/0.1/my%20part.json#/$defs/number",
        ] {
            let project = Project::new();
            let mut schema = json!({"properties": {"v": {"$ref": reference}}});
            if let Some(id) = own_id {
                schema["$id"] = id.into();
            }
            project.schema("s", schema);
            let number = json!({"$ref": "../leaf.schema.json"});
            let part = json!({"$id": "urn:lab:part", "$ref": "#/$defs/number", "$defs": {"number": number}});
            project.write(SCHEMAS, "shared/my part.json", part.to_string());
            project.schema("leaf", json!({"type": "number"}));
            check(&project, json!(1), json!("one"));
        }
    }
}

#[test]
fn an_id_counts_for_more_than_a_name() {
    let project = Project::with_value(json!({"$ref": "https://example.org/2/part.schema.json"}));
    project.schema(
        "part",
        json!({"$id": "https://example.org/1/part.schema.json", "const": 1}),
    );
    project.schema(
        "newer",
        json!({"$id": "https://example.org/2/part.schema.json", "const": 2}),
    );
    check(&project, json!(2), json!(1));
}

#[test]
fn a_copied_file_may_keep_the_id_of_its_original() {
    let project = Project::new();
    let id = "https://example.org/s.schema.json";
    project.schema(
        "s",
        json!({"$id": id, "properties": {"v": {"$ref": "copy.schema.json"}}}),
    );
    project.schema(
        "copy",
        json!({"$id": id, "$ref": "#/$defs/x", "$defs": {"x": {"const": 2}}}),
    );
    check(&project, json!(2), json!(1));
}

#[test]
fn files_that_refer_to_each_other_become_plain_pointers() {
    let project = Project::new();
    let data = json!({"const": {"$ref": "just data"}});
    let properties = json!({"v": {"$ref": "list.schema.json"}, "default": data});
    project.schema(
        "s",
        json!({"$id": "urn:s", "properties": properties, "$defs": {"list": {}}}),
    );
    project.schema("list", json!({"type": "array", "items": {"anyOf": [{"$ref": "#"}, {"$ref": "urn:s", "type": "object"}]}}));
    let items = json!({"anyOf": [{"$ref": "#/$defs/list_"}, {"$ref": "#", "type": "object"}]});
    assert_eq!(
        check(&project, json!([[{"v": []}]]), json!([{"v": 1}])),
        json!({
            "$id": "urn:s",
            "properties": {"v": {"$ref": "#/$defs/list_"}, "default": data},
            "$defs": {"list": {}, "list_": {"type": "array", "items": items}},
        })
    );
}

#[test]
fn anchors_inner_ids_and_unknown_keywords_can_be_referred_to() {
    for reference in [
        "part.schema.json#two",
        "urn:lab:inner",
        "part.schema.json#/parts/two",
    ] {
        let project = Project::with_value(json!({"$ref": reference}));
        let defs =
            json!({"a": {"$anchor": "two", "const": 2}, "b": {"$id": "urn:lab:inner", "const": 2}});
        let parts = json!({"two": {"$ref": "urn:lab:leaf"}});
        project.schema("part", json!({"$defs": defs, "parts": parts}));
        project.schema("leaf", json!({"$id": "urn:lab:leaf", "const": 2}));
        check(&project, json!(2), json!(1));
    }
}

#[test]
fn the_meta_schemas_are_known_without_a_network() {
    for meta_schema in [DRAFT_7, "https://json-schema.org/draft/2020-12/schema"] {
        let project = Project::with_value(json!({"$ref": meta_schema}));
        project.accepts(json!({"type": "string"}));
        assert!(project.errors(json!({"type": 5}))[0].starts_with("/v/type"));
    }
}

#[test]
fn a_schema_is_read_by_the_draft_that_it_declares() {
    let tuple = json!({"items": [{"type": "string"}], "additionalItems": false});
    let hidden_sibling = json!({"$ref": "#/definitions/any", "type": "null"});
    let unenforced = json!({"type": "string", "format": "email", "contentEncoding": "base64"});
    for (draft, value, good, bad) in [
        (
            DRAFT_4,
            json!({"maximum": 5, "exclusiveMaximum": true}),
            json!(4),
            json!(5),
        ),
        (DRAFT_7, tuple.clone(), json!(["a"]), json!(["a", "b"])),
        (
            DRAFT_7,
            json!({"dependencies": {"a": ["b"]}}),
            json!({"b": 1}),
            json!({"a": 1}),
        ),
        (
            DRAFT_7,
            json!({"allOf": [hidden_sibling], "minimum": 1}),
            json!(1),
            json!(0),
        ),
        (
            "https://json-schema.org/draft/2019-09/schema",
            tuple,
            json!(["a"]),
            json!([1]),
        ),
    ] {
        let project = Project::new();
        let schema =
            json!({"$schema": draft, "properties": {"v": value}, "definitions": {"any": {}}});
        project.schema("s", schema.clone());
        check(&project, good.clone(), bad.clone());

        project.schema("old", schema);
        project.schema("s", json!({"$ref": "old.schema.json"}));
        check(&project, good, bad);
    }
    for draft in [DRAFT_7, "https://example.org/my-own-meta-schema"] {
        let project = Project::new();
        project.schema(
            "s",
            json!({"$schema": draft, "properties": {"v": unenforced}}),
        );
        project.accepts(json!("?"));
        assert_eq!(project.errors(json!(1)).len(), 1);
    }
}

#[test]
fn an_old_schema_may_be_one_reference() {
    let project = Project::new();
    let pointing = |to: Value| json!({"$schema": DRAFT_7, "$ref": "#/definitions/it", "definitions": {"it": to}});
    project.schema("part", pointing(json!({"const": 2})));
    let properties = json!({"properties": {"v": {"$ref": "part.schema.json"}}});
    project.schema("s", pointing(properties.clone()));
    check(&project, json!(2), json!(1));
    project.schema("s", properties);
    check(&project, json!(2), json!(1));
}

#[test]
fn up_to_draft_7_a_reference_hides_the_id_beside_it() {
    let project = Project::new();
    let schema = |draft: &str| {
        json!({
            "$schema": draft,
            "$id": "https://example.org/inner/",
            "definitions": {
                "text": {"$id": "https://example.org/kind.json", "type": "string"},
                "number": {"$id": "kind.json", "type": "number"},
            },
            "properties": {"v": {"$id": "https://example.org/", "$ref": "kind.json"}},
        })
    };
    project.schema("s", schema("http://json-schema.org/draft-07/schema#"));
    project.accepts(json!(1));
    assert_eq!(project.errors(json!("a")).len(), 1);
    project.schema("s", schema("https://json-schema.org/draft/2020-12/schema"));
    project.accepts(json!("a"));
}

#[test]
fn a_meta_schema_in_the_folder_chooses_the_draft_and_the_vocabularies() {
    const META: &str = "https://example.org/meta";
    let project = Project::new();
    let value = json!({"minimum": 10, "items": [false]});
    project.schema("s", json!({"$schema": META, "properties": {"v": value}}));
    let draft_7 = "http://json-schema.org/draft-07/schema#";
    project.schema("meta", json!({"$schema": draft_7, "$id": META}));
    assert_eq!(project.errors(json!([1])).len(), 1);

    let value = json!({"minimum": 10, "items": false});
    project.schema("s", json!({"$schema": META, "properties": {"v": value}}));
    let standard = |name| format!("https://json-schema.org/draft/2020-12/vocab/{name}");
    let mut vocabularies = json!({standard("core"): true, standard("applicator"): true});
    project.schema("meta", json!({"$id": META, "$vocabulary": vocabularies}));
    project.accepts(json!(1));
    assert_eq!(project.errors(json!([1])).len(), 1);

    vocabularies["https://example.org/units"] = true.into();
    project.schema("meta", json!({"$id": META, "$vocabulary": vocabularies}));
    let cause = project.load_failure("s");
    assert!(cause.ends_with("https://example.org/units"), "{cause}");
}
