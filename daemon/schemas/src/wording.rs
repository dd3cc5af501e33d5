//! One short sentence for each kind of error. None repeats more than a few words of a value.

use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use serde_json::Value;

const VALUE_CHARS: usize = 40;
const PATTERN_CHARS: usize = 80;
const LIST_BYTES: usize = 120;

pub fn shorten(text: &str, chars: usize) -> String {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

pub fn quote(text: &str) -> String {
    let text = shorten(text, VALUE_CHARS);
    let text = text.replace('\n', "\\n").replace(char::is_control, " ");
    format!("'{text}'")
}

/// A value of the schema.
fn show(value: &Value) -> String {
    match value {
        Value::String(text) => quote(text),
        other => shorten(&other.to_string(), VALUE_CHARS),
    }
}

/// A value of the asset.
fn subject(instance: &Value) -> String {
    match instance {
        Value::Object(_) => "the object".into(),
        Value::Array(_) => "the array".into(),
        other => show(other),
    }
}

/// As many items as fit, and whether that is all of them.
fn list(items: impl ExactSizeIterator<Item = String>) -> (String, bool) {
    let (count, mut text) = (items.len(), String::new());
    for (index, item) in items.enumerate() {
        if index > 0 && text.len() + item.len() > LIST_BYTES {
            return (format!("{text} and {} more", count - index), false);
        }
        text += if index > 0 { ", " } else { "" };
        text += &item;
    }
    (text, true)
}

/// The candidate that is most like `text`.
pub fn nearest<'a>(text: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let comparable = |text: &str| shorten(text, 100).to_lowercase();
    let text = comparable(text);
    let unlikeness = |other: &str| -strsim::jaro_winkler(&text, &comparable(other));
    let scored = candidates.map(|candidate| (unlikeness(candidate), candidate));
    let best = scored.min_by(|a, b| a.0.total_cmp(&b.0));
    best.map(|(_, candidate)| candidate)
}

/// Says that `instance` has none of the types and values that these errors ask for.
pub fn none_of<'a>(kinds: impl Iterator<Item = &'a Kind>, instance: &Value) -> String {
    let (mut types, mut values) = (Vec::new(), Vec::<&Value>::new());
    for kind in kinds {
        match kind {
            Kind::Type {
                kind: TypeKind::Single(one),
            } => types.push(*one),
            Kind::Type {
                kind: TypeKind::Multiple(several),
            } => types.extend(several.iter()),
            Kind::Constant { expected_value } => values.push(expected_value),
            Kind::Enum { options } => values.extend(options.as_array().into_iter().flatten()),
            _ => {}
        }
    }
    let mut seen = std::collections::HashSet::new();
    values.retain(|value| seen.insert(*value));
    let mut types: Vec<String> = types.iter().map(|name| format!("'{name}'")).collect();
    types.sort_by_key(|name| (name == "'null'", name.clone()));
    types.dedup();

    let (listed, complete) = list(values.iter().map(|value| show(value)));
    let mut expected = Vec::from_iter(match values.len() {
        0 => None,
        1 => Some(format!("the expected {listed}")),
        _ => Some(format!("one of [{listed}]")),
    });
    if !types.is_empty() {
        expected.push(format!("of type {}", types.join(" or ")));
    }
    if expected.is_empty() {
        return format!("{} is not allowed here", subject(instance));
    }
    let mut sentence = format!("{} is not {}", subject(instance), expected.join(" or "));
    let words = values.iter().filter_map(|value| value.as_str());
    if let (false, Value::String(text)) = (complete, instance)
        && let Some(word) = nearest(text, words)
    {
        sentence += &format!("; the nearest is {}", quote(word));
    }
    sentence
}

pub fn describe(kind: &Kind, instance: &Value) -> String {
    let predicate = match kind {
        Kind::Type { .. } | Kind::Constant { .. } | Kind::Enum { .. } | Kind::FalseSchema => {
            return none_of([kind].into_iter(), instance);
        }
        Kind::Required { property } => return format!("{} is a required property", show(property)),
        Kind::AdditionalProperties { unexpected } => return extra("Additional", unexpected),
        Kind::UnevaluatedProperties { unexpected } => return extra("Unevaluated", unexpected),
        Kind::PropertyNames { error } => {
            return format!("property name {}", describe(error.kind(), error.instance()));
        }
        Kind::Minimum { limit } => format!("is less than the minimum of {}", show(limit)),
        Kind::Maximum { limit } => format!("is greater than the maximum of {}", show(limit)),
        Kind::ExclusiveMinimum { limit } => format!("is not greater than {}", show(limit)),
        Kind::ExclusiveMaximum { limit } => format!("is not less than {}", show(limit)),
        Kind::MultipleOf { multiple_of } => format!("is not a multiple of {}", show(multiple_of)),
        Kind::MinLength { limit } => format!("is too short: the minimum length is {limit}"),
        Kind::MaxLength { limit } => format!("is too long: the maximum length is {limit}"),
        Kind::MinItems { limit } => format!("has too few items: the minimum is {limit}"),
        Kind::MaxItems { limit } => format!("has too many items: the maximum is {limit}"),
        Kind::AdditionalItems { limit } => format!("has too many items: the maximum is {limit}"),
        Kind::MinProperties { limit } => format!("has too few properties: the minimum is {limit}"),
        Kind::MaxProperties { limit } => format!("has too many properties: the maximum is {limit}"),
        Kind::Contains => "has no item that matches 'contains'".into(),
        Kind::MinContains { limit } => format!("needs {limit} or more items that match 'contains'"),
        Kind::MaxContains { limit } => format!("may have at most {limit} matching 'contains'"),
        Kind::UniqueItems => "has items that are not unique".into(),
        Kind::UnevaluatedItems { unexpected } => {
            let items = unexpected.iter().map(|item| shorten(item, VALUE_CHARS));
            format!("has items that are not allowed: {}", list(items).0)
        }
        Kind::Pattern { pattern } => {
            format!("does not match '{}'", shorten(pattern, PATTERN_CHARS))
        }
        Kind::BacktrackLimitExceeded { .. } => {
            "cannot be checked: a pattern backtracks too much on it; simplify the pattern".into()
        }
        Kind::Not { schema } => {
            let schema = shorten(&schema.to_string(), PATTERN_CHARS);
            format!("must not match {schema}")
        }
        Kind::AnyOf { .. } | Kind::OneOfNotValid { .. } => "matches no alternative".into(),
        Kind::OneOfMultipleValid { context } => {
            let matching = (1..).zip(context).filter(|(_, errors)| errors.is_empty());
            let numbers: Vec<String> = matching.map(|(number, _)| format!("{number}")).collect();
            let (numbers, _) = list(numbers.into_iter());
            format!("matches alternatives {numbers} of 'oneOf', but must match exactly one")
        }
        Kind::Format { format } => format!("is not a valid {}", shorten(format, VALUE_CHARS)),
        other => format!("does not satisfy '{}'", other.keyword()),
    };
    format!("{} {predicate}", subject(instance))
}

fn extra(kind: &str, names: &[String]) -> String {
    let mut names: Vec<&String> = names.iter().collect();
    names.sort();
    let verb = if names.len() == 1 { "was" } else { "were" };
    let (names, _) = list(names.into_iter().map(|name| quote(name)));
    format!("{kind} properties are not allowed ({names} {verb} unexpected)")
}
