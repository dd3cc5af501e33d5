//! Turning what a client sent into a tool's typed arguments.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use sno_transports::service::ToolInfo;

use super::ToolError;

/// How much of a wrong value an error repeats.
const SHOWN_CHARS: usize = 40;

pub fn parse<A: DeserializeOwned>(
    tool: &ToolInfo,
    mut given: Map<String, Value>,
) -> Result<A, ToolError> {
    let schema = &tool.input_schema;
    let refuse = |message| ToolError::off_schema(message, usage(tool));
    given.retain(|name, value| !is_absent(value, &schema["properties"][name]));
    for (name, value) in &mut given {
        let property = &schema["properties"][name];
        coerce(value, property);
        if !in_range(value, property) {
            return Err(refuse(mismatch(name, value, property)));
        }
    }
    let given = Value::Object(given);
    A::deserialize(&given).map_err(|error| {
        refuse(
            diagnose(&given, schema)
                .unwrap_or_else(|| format!("Bad arguments: {}", shorten(&error.to_string(), 200))),
        )
    })
}

/// Models fill an optional argument that they do not want with `null` or an empty string.
fn is_absent(value: &Value, schema: &Value) -> bool {
    let Some(declared) = schema["type"].as_str() else {
        return false;
    };
    let takes_any_text = declared == "string" && schema.get("enum").is_none();
    value.is_null() || (value == "" && !takes_any_text)
}

/// Converts a value that some host sent as a string, or as a number, to the declared type.
fn coerce(value: &mut Value, schema: &Value) {
    let Some(declared) = schema["type"].as_str() else {
        return;
    };
    if declared != "string"
        && let Value::String(text) = value
        && let Some(parsed) = parse_text(text, declared)
    {
        *value = parsed;
    }
    match (declared, &mut *value) {
        ("string", Value::Number(_) | Value::Bool(_)) => *value = value.to_string().into(),
        ("integer", Value::Number(number)) if number.is_f64() => {
            if let Some(whole) = number.as_f64().filter(|float| float.fract() == 0.0) {
                *value = (whole as i64).into();
            }
        }
        ("array", Value::Array(items)) => items
            .iter_mut()
            .for_each(|item| coerce(item, &schema["items"])),
        ("object", Value::Object(fields)) => {
            for (name, field) in fields {
                coerce(
                    field,
                    schema["properties"]
                        .get(name)
                        .unwrap_or(&schema["additionalProperties"]),
                );
            }
        }
        _ => {}
    }
}

fn parse_text(text: &str, declared: &str) -> Option<Value> {
    let parsed = match declared {
        "boolean" => serde_json::from_str(&text.to_ascii_lowercase()),
        _ => serde_json::from_str(text),
    };
    let declared = if declared == "integer" {
        "number"
    } else {
        declared
    };
    parsed.ok().filter(|parsed| has_type(parsed, declared))
}

fn has_type(value: &Value, declared: &str) -> bool {
    match declared {
        "string" => value.is_string(),
        "integer" => value.is_i64() || value.is_u64(),
        "number" => value.is_number(),
        "boolean" => value.is_boolean(),
        "array" => value.is_array(),
        "object" => value.is_object(),
        _ => true,
    }
}

fn in_range(value: &Value, schema: &Value) -> bool {
    value.as_f64().is_none_or(|number| {
        schema["minimum"]
            .as_f64()
            .is_none_or(|least| number >= least)
            && schema["maximum"].as_f64().is_none_or(|most| number <= most)
    })
}

fn fits(value: &Value, schema: &Value) -> bool {
    schema["type"]
        .as_str()
        .is_none_or(|declared| has_type(value, declared))
        && schema["enum"]
            .as_array()
            .is_none_or(|words| words.contains(value))
        && value
            .as_array()
            .is_none_or(|items| items.iter().all(|item| fits(item, &schema["items"])))
}

/// Names the argument that is wrong, which serde's own message does not.
fn diagnose(given: &Value, schema: &Value) -> Option<String> {
    schema["properties"]
        .as_object()?
        .iter()
        .find_map(|(name, property)| match given.get(name) {
            None => is_required(schema, name).then(|| format!("Missing argument `{name}`")),
            Some(value) => (!fits(value, property)).then(|| mismatch(name, value, property)),
        })
}

fn mismatch(name: &str, value: &Value, schema: &Value) -> String {
    let found = shorten(&value.to_string(), SHOWN_CHARS);
    format!(
        "Argument `{name}` is {found}, but it must be: {}",
        describe(schema)
    )
}

fn shorten(text: &str, chars: usize) -> String {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

pub fn is_required(schema: &Value, name: &str) -> bool {
    schema["required"]
        .as_array()
        .is_some_and(|names| names.iter().any(|required| required == name))
}

/// A schema in a few words, such as `integer from 1 to 300`.
pub fn describe(schema: &Value) -> String {
    if let Some(words) = schema["enum"].as_array() {
        return words
            .iter()
            .map(Value::to_string)
            .collect::<Vec<_>>()
            .join(" or ");
    }
    let name = match &schema["type"] {
        Value::Array(names) => names.first().and_then(Value::as_str),
        name => name.as_str(),
    };
    match (
        name.unwrap_or("any JSON"),
        schema.get("minimum"),
        schema.get("maximum"),
    ) {
        ("array", ..) => format!("array of {}", describe(&schema["items"])),
        (name, Some(least), Some(most)) => format!("{name} from {least} to {most}"),
        (name, Some(least), None) => format!("{name} from {least}"),
        (name, None, Some(most)) => format!("{name} up to {most}"),
        (name, None, None) => name.to_owned(),
    }
}

fn usage(tool: &ToolInfo) -> String {
    let schema = &tool.input_schema;
    let arguments: Vec<String> = schema["properties"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, property)| {
            let optional = if is_required(schema, name) {
                ""
            } else {
                "optional "
            };
            format!("`{name}` ({optional}{})", describe(property))
        })
        .collect();
    format!("Call {} with {}.", tool.name, arguments.join(", "))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use schemars::JsonSchema;
    use serde::Deserialize;
    use serde_json::json;

    use super::*;

    #[derive(Debug, Default, PartialEq, Deserialize, JsonSchema)]
    struct Sample {
        code: String,
        #[schemars(range(min = 1, max = 300))]
        seconds: Option<u64>,
        quiet: Option<bool>,
        #[serde(default)]
        args: Vec<String>,
        env: Option<BTreeMap<String, String>>,
    }

    fn parse_sample(given: Value) -> Result<Sample, String> {
        let tool = ToolInfo {
            name: "sample",
            title: "",
            description: "",
            input_schema: crate::tool::schema::input::<Sample>(),
            output_schema: Value::Null,
            read_only: true,
            open_world: false,
        };
        let given = given.as_object().unwrap().clone();
        parse(&tool, given).map_err(|error| error.report().message.clone())
    }

    #[test]
    fn strings_become_the_declared_type() {
        let given = json!({"code": "7", "seconds": "3.0", "quiet": "True", "args": "[\"a\", 2]", "env": "{\"N\": 1}"});
        let expected = Sample {
            code: "7".into(),
            seconds: Some(3),
            quiet: Some(true),
            args: vec!["a".into(), "2".into()],
            env: Some([("N".into(), "1".into())].into()),
        };
        assert_eq!(parse_sample(given), Ok(expected));
    }

    #[test]
    fn null_and_empty_count_as_absent() {
        let given = json!({"code": "", "seconds": "", "args": null, "unknown": 1});
        assert_eq!(parse_sample(given), Ok(Sample::default()));
    }

    #[test]
    fn an_error_names_the_argument() {
        for (given, message) in [
            (json!({}), "Missing argument `code`"),
            (
                json!({"code": "", "seconds": 301}),
                "Argument `seconds` is 301, but it must be: integer from 1 to 300",
            ),
            (
                json!({"code": "", "seconds": "soon"}),
                "Argument `seconds` is \"soon\", but it must be: integer from 1 to 300",
            ),
            (
                json!({"code": "", "args": [[]]}),
                "Argument `args` is [[]], but it must be: array of string",
            ),
        ] {
            assert_eq!(parse_sample(given), Err(message.to_owned()));
        }
    }
}
