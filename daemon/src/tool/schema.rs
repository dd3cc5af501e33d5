//! JSON Schemas plain enough for every MCP host.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

type Object = Map<String, Value>;

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Input,
    Output,
}

pub fn input<T: JsonSchema>() -> Value {
    generate::<T>(
        SchemaSettings::draft2020_12().for_deserialize(),
        Side::Input,
    )
    .into()
}

/// A failed call's result must fit too, so nothing at the top is required or forbidden.
pub fn output<T: JsonSchema>() -> Value {
    let mut schema = generate::<T>(SchemaSettings::draft2020_12().for_serialize(), Side::Output);
    schema.retain(|key, _| matches!(key.as_str(), "type" | "properties" | "$defs"));
    schema.into()
}

fn generate<T: JsonSchema>(settings: SchemaSettings, side: Side) -> Object {
    let settings = settings.with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = settings
        .into_generator()
        .into_root_schema_for::<T>()
        .to_value();
    simplify(&mut schema, side);
    let mut object = Object::from_iter([
        ("type".into(), json!("object")),
        ("properties".into(), json!({})),
    ]);
    if let Value::Object(generated) = schema {
        let wanted = |key: &str| !matches!(key, "type" | "description");
        object.extend(generated.into_iter().filter(|(key, _)| wanted(key)));
    }
    object
}

fn simplify(schema: &mut Value, side: Side) {
    if *schema == Value::Bool(true) {
        *schema = json!({});
    }
    let Value::Object(object) = schema else {
        return;
    };
    for child in children(object) {
        simplify(child, side);
    }
    if side == Side::Input {
        drop_null(object);
    }
    merge_constants(object);
    object.retain(|key, value| match key.as_str() {
        // Validators warn about formats such as `uint64`, and the rest only costs tokens.
        "format" | "title" => false,
        "default" => !value.is_null(),
        "minimum" => side == Side::Input,
        "additionalProperties" => *value != json!({}),
        _ => true,
    });
    if let Some(Value::String(description)) = object.get_mut("description") {
        *description = description.replace('\n', " ");
    }
    if object.get("type").is_some_and(|name| name == "array") {
        object.entry("items").or_insert(json!({}));
    }
}

fn children(object: &mut Object) -> Vec<&mut Value> {
    let mut children = Vec::new();
    for (key, value) in object {
        match (key.as_str(), value) {
            ("properties" | "$defs", Value::Object(schemas)) => {
                children.extend(schemas.values_mut())
            }
            ("anyOf" | "oneOf" | "prefixItems", Value::Array(schemas)) => children.extend(schemas),
            ("items" | "additionalProperties", schema) => children.push(schema),
            _ => {}
        }
    }
    children
}

/// An optional argument is simply not required: several hosts reject a list of types.
fn drop_null(object: &mut Object) {
    if let Some(Value::Array(values)) = object.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    if let Some(Value::Array(types)) = object.get_mut("type") {
        types.retain(|name| name != "null");
        if let [only] = types.as_slice() {
            let only = only.clone();
            object.insert("type".into(), only);
        }
    }
    if let Some(Value::Array(branches)) = object.get_mut("anyOf") {
        branches.retain(|branch| branch["type"] != "null");
        if let [Value::Object(only)] = branches.as_slice() {
            for (key, value) in only.clone() {
                object.entry(key).or_insert(value);
            }
            object.shift_remove("anyOf");
        }
    }
}

/// An enum whose variants have doc comments is generated as a `oneOf` of constants.
fn merge_constants(object: &mut Object) {
    let Some(Value::Array(branches)) = object.get("oneOf") else {
        return;
    };
    let words = |branch: &Value| match (&branch["const"], &branch["enum"]) {
        (word @ Value::String(_), _) => Some(vec![word.clone()]),
        (_, Value::Array(words)) => Some(words.clone()),
        _ => None,
    };
    if let Some(words) = branches.iter().map(words).collect::<Option<Vec<_>>>() {
        object.shift_remove("oneOf");
        object.insert("type".into(), json!("string"));
        object.insert("enum".into(), words.concat().into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(JsonSchema)]
    #[expect(dead_code, reason = "only its schema is used")]
    struct Sample {
        /// The first
        /// line.
        code: String,
        #[schemars(range(min = 1, max = 9))]
        count: Option<u64>,
        scope: Option<Scope>,
        anything: Value,
        rows: Option<Vec<Value>>,
    }

    #[derive(JsonSchema)]
    #[expect(dead_code, reason = "only its schema is used")]
    enum Scope {
        /// Documented.
        Code,
        Docs,
    }

    #[test]
    fn input_schemas_are_plain() {
        let properties = json!({
            "code": {"type": "string", "description": "The first line."},
            "count": {"type": "integer", "minimum": 1, "maximum": 9},
            "scope": {"type": "string", "enum": ["Docs", "Code"]},
            "anything": {},
            "rows": {"type": "array", "items": {}},
        });
        assert_eq!(
            input::<Sample>(),
            json!({"type": "object", "properties": properties, "required": ["code", "anything"]})
        );
    }

    #[test]
    fn output_schemas_require_nothing_and_keep_null() {
        let schema = output::<Sample>();
        assert_eq!(schema.get("required"), None);
        assert_eq!(
            schema["properties"]["count"]["type"],
            json!(["integer", "null"])
        );
    }
}
