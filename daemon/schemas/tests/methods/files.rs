//! Files as people save them.

use serde_json::{Value, json};
use sno_schemas::Lab;

use crate::{EXAMPLES, Project, SCHEMAS, text};

fn saved_forms(clean: &str) -> Vec<Vec<u8>> {
    let windows = clean.replace('\n', "\r\n");
    let forms = [clean.to_owned(), format!("\u{feff}{windows}"), windows];
    let encodings = |text: &String| {
        let (units, points) = (text.encode_utf16(), text.chars().map(u32::from));
        [
            text.clone().into_bytes(),
            units.clone().flat_map(u16::to_le_bytes).collect(),
            units.flat_map(u16::to_be_bytes).collect(),
            points.clone().flat_map(u32::to_le_bytes).collect(),
            points.flat_map(u32::to_be_bytes).collect(),
        ]
    };
    forms.iter().flat_map(encodings).collect()
}

#[test]
fn every_encoding_gives_the_clean_result() {
    let schema = "{\n\"version\": \"é\",\n\"properties\": {\"v\": {\"const\": \"café 🎵\"}}\n}\n";
    let asset = "{\n\"$schema\": \"s\",\n\"v\": \"café 🎵\"\n}\n";
    for (schema, asset) in saved_forms(schema).iter().zip(saved_forms(asset)) {
        let project = Project::new();
        project.write(SCHEMAS, "s.schema.json", schema);
        project.write(EXAMPLES, "a.json", asset);
        let example = json!({"$schema": "s", "v": "café 🎵"});
        assert_eq!(
            project.call(Lab::get_example, json!({"path": "a.json"})),
            json!({"ok": true, "example": example, "schema": "s", "validated": true})
        );
        assert_eq!(project.errors(json!("cafe")).len(), 1);
        let list = project.call(Lab::list_schemas, json!({}));
        assert_eq!(list["schemas"][0]["version"], "é");
    }
}

#[test]
fn a_file_that_is_not_json_gets_the_place_and_the_cause() {
    let cases: &[(&[u8], u64, u64, &str)] = &[
        (b"{\n  // why\n  \"a\": 1}", 2, 3, "comments"),
        (b"/* head */ {}", 1, 1, "comments"),
        (b"{\"a\": 1 # why\n}", 1, 9, "comments"),
        (b"{}\r\n// end", 2, 1, "comments"),
        ("{\"é\": [1, 2,\r\n]}".as_bytes(), 1, 12, "trailing comma"),
        (b"{\"a\": 1,\n\n}", 1, 8, "trailing comma"),
        (b"{'a': 1}", 1, 2, "double quotes"),
        ("{“a”: 1}".as_bytes(), 1, 2, "straight double quotes"),
        (b"{a: 1}", 1, 2, "key needs double quotes"),
        (b"{\"a\": NaN}", 1, 7, "NaN"),
        (b"{\"a\": -Infinity}", 1, 8, "Infinity"),
        (b"{\"a\": True}", 1, 7, "lower case"),
        ("{\u{a0}}".as_bytes(), 1, 2, "no-break space"),
        (b"{\"a\": \"x\ny\"}", 1, 9, "line break"),
        (b"{\"a\": \"C:\\dir\"}", 1, 11, "backslash"),
        (b"[\"C:\\users\"]", 1, 10, "backslash"),
        (b"[\"\\u1\", 23]", 1, 8, "backslash"),
        (b"[\"\\ud800 //\"]", 1, 9, "surrogate pair"),
        (b"[\"a,\\\"{\", x]", 1, 11, "expected value"),
        (b"{\"a\": 1,, \"b\": 2}", 1, 9, "follows no value"),
        (b"{\"a\": [1], b: 1}", 1, 12, "key needs double quotes"),
        (b"{\n\"a\": \"caf\xe9\"}", 2, 10, "save it as UTF-8"),
        (b"\xff\xfe{\0}", 1, 2, "save it as UTF-8"),
        (b"{\"a\": [1\n", 1, 9, "ends early"),
        (b"{}\n{}", 2, 1, "holds one"),
        (b" \n", 1, 1, "empty"),
        (&[b'['; 500], 1, 128, "nests"),
    ];
    let project = Project::new();
    for (bytes, line, column, cause) in cases {
        let result = json!(project.lab().validate_file("a.json", Ok(*bytes)));
        let place = json!([result["reason"], result["line"], result["column"]]);
        assert_eq!(place, json!(["parse_error", line, column]), "{result}");
        assert!(
            text(&result["errors"][0]["msg"]).contains(cause),
            "{result}"
        );
    }
}

#[test]
fn a_broken_schema_is_named_and_the_others_go_on() {
    let project = Project::with_value(json!({"type": "string"}));
    project.write(SCHEMAS, "broken.schema.json", "{\n\"type\": \"object\",\n}");
    project.schema("user", json!({"$ref": "broken.schema.json"}));
    let cause = "broken.schema.json is not JSON at line 2, column 17: \
        JSON allows no trailing comma; remove it";
    assert_eq!(project.load_failure("broken"), cause);
    assert_eq!(project.load_failure("user"), cause);
    let fetched = project.call(Lab::get_schema, json!({"name": "broken"}));
    assert!(text(&fetched["errors"][0]["msg"]).ends_with(cause));
    project.accepts(json!("fine"));
    let list = project.call(Lab::list_schemas, json!({}));
    assert_eq!(list["schemas"].as_array().map(Vec::len), Some(3));
}

#[test]
fn json_that_is_no_schema_is_explained() {
    let project = Project::new();
    project.schema("user", json!({"$ref": "s.schema.json"}));
    let cases: [(Value, &str); 7] = [
        (json!({"type": "strin"}), "/type: 'strin' is not one of"),
        (
            json!({"required": "a"}),
            "/required: 'a' is not of type 'array'",
        ),
        (json!([1]), "s.schema.json is not a valid schema"),
        (json!({"pattern": "("}), "regex"),
        (json!({"$ref": "#/$defs/gone"}), "/$defs/gone"),
        (
            json!({"$ref": "gone.json"}),
            "s.schema.json refers to 'gone.json'",
        ),
        (
            json!({"$schema": "http://json-schema.org/draft-03/schema#"}),
            "unknown draft",
        ),
    ];
    for (schema, cause) in cases {
        project.schema("s", schema);
        for name in ["s", "user"] {
            let found = project.load_failure(name);
            assert!(found.contains(cause), "{name}: {found}");
        }
    }
}

#[test]
fn an_endless_file_is_not_read_to_its_end() {
    let result = json!(
        Project::new()
            .lab()
            .validate_file("a", Ok(std::io::repeat(b' ')))
    );
    assert_eq!(result["reason"], "io_error");
    assert_eq!(
        result["errors"][0]["msg"],
        "a cannot be read: it is larger than 16 MiB"
    );
}
