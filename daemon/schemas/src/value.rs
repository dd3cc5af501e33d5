//! JSON values taken exactly: no digit is lost, and no key is special.

use std::collections::BTreeMap;

use jsonschema::json::{Array, JsonTextNode, Node, Object};
use serde_json::Value;

/// The text as a tree. `serde_json`'s own parser would take one reserved key for a number.
pub fn tree(node: JsonTextNode) -> Value {
    sno_budget::checkpoint();
    if let Some(object) = node.as_object() {
        object
            .members()
            .map(|(key, member)| (key, tree(member)))
            .collect()
    } else if let Some(array) = node.as_array() {
        array.elements().map(tree).collect()
    } else {
        node.to_value().into_owned()
    }
}

/// A value in one form for all its spellings, to be compared or hashed.
#[derive(PartialEq, Eq, Hash)]
pub enum Canonical<'a> {
    /// Its sign, its significant digits, and their power of ten.
    Number(bool, String, i128),
    Array(Vec<Self>),
    Object(BTreeMap<&'a str, Self>),
    Other(&'a Value),
}

impl<'a> Canonical<'a> {
    pub fn of(value: &'a Value) -> Self {
        match value {
            Value::Number(number) => Self::number(number.as_str()).unwrap_or(Self::Other(value)),
            Value::Array(items) => Self::Array(items.iter().map(Self::of).collect()),
            Value::Object(members) => {
                let members = members.iter().map(|(key, value)| (&**key, Self::of(value)));
                Self::Object(members.collect())
            }
            _ => Self::Other(value),
        }
    }

    fn number(literal: &str) -> Option<Self> {
        let (mantissa, exponent) = literal.split_once(['e', 'E']).unwrap_or((literal, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = format!("{whole}{fraction}");
        let digits = digits.trim_start_matches(['-', '0']);
        let significant = digits.trim_end_matches('0');
        if significant.is_empty() {
            return Some(Self::Number(false, String::new(), 0));
        }
        let shift = (digits.len() - significant.len()) as i128 - fraction.len() as i128;
        let power = exponent.parse::<i128>().ok()?.checked_add(shift)?;
        Some(Self::Number(
            whole.starts_with('-'),
            significant.to_owned(),
            power,
        ))
    }
}
