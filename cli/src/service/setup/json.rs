//! Editing JSON, with its comments and layout kept.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::{Value, json};

use super::document::Format;
use super::{ENTRY, Entry};

pub const FORMAT: Format = Format { parse, edit };

/// What editors accept, and no more: a missing comma is a mistake that the user should hear of.
const OPTIONS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

fn parse(text: &str) -> Result<Value, String> {
    let root = CstRootNode::parse(text, &OPTIONS).map_err(|error| error.to_string())?;
    if root.value().is_none() {
        return Ok(json!({}));
    }
    jsonc_parser::parse_to_serde_value(text, &OPTIONS).map_err(|error| error.to_string())
}

fn edit(text: &str, section: &str, old: &Value, new: Option<&Entry>) -> Option<String> {
    let root = CstRootNode::parse(text, &OPTIONS).ok()?;
    let servers = root
        .object_value_or_create()?
        .object_value_or_create(section)?;
    match new {
        Some(new) => update(&servers.object_value_or_set(ENTRY), old, new),
        None => servers.get(ENTRY)?.remove(),
    }
    Some(root.to_string())
}

fn update(object: &CstObject, old: &Value, new: &Entry) {
    for property in object.properties() {
        if !property
            .decoded_name()
            .is_some_and(|name| new.contains_key(&name))
        {
            property.remove();
        }
    }
    for (key, value) in new
        .iter()
        .filter(|(key, value)| old.get(key) != Some(value))
    {
        match (value, object.get(key)) {
            (Value::Object(inner), _) => update(&object.object_value_or_set(key), &old[key], inner),
            (_, Some(property)) => property.set_value(input(value)),
            (_, None) => drop(object.append(key, input(value))),
        }
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            let fields = fields
                .iter()
                .map(|(key, value)| (key.clone(), input(value)));
            CstInputValue::Object(fields.collect())
        }
    }
}
