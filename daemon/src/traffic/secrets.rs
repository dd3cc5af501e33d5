//! Leaving secrets out of a logged exchange.

use serde_json::Value;

const HIDDEN: &str = "[redacted]";

/// A shorter value would match all over the place, so it is hidden only under its own key.
const SHORTEST_SECRET: usize = 6;

const SECRET_WORDS: [&str; 8] = [
    "token",
    "secret",
    "password",
    "passwd",
    "credential",
    "cookie",
    "authorization",
    "apikey",
];

/// Hides the `known` secrets, and whatever else the entry's `params` or `response` marks as one.
pub fn hide(entry: &mut Value, mut known: Vec<String>) {
    hide_by_key(&mut entry["params"], &mut known);
    // What a reply holds under such a key is mostly a schema or a type, and no secret to seek.
    hide_by_key(&mut entry["response"], &mut Vec::new());
    known.retain(|secret| secret.len() >= SHORTEST_SECRET);
    hide_by_value(entry, &known);
}

fn is_secret_key(key: &str) -> bool {
    let key = key.to_ascii_lowercase().replace('-', "_");
    key == "env"
        || key.ends_with("_key")
        || (key != "progresstoken" && SECRET_WORDS.iter().any(|word| key.contains(word)))
}

/// Hides what stands under a telling key, and adds it to `secrets`, since a reply may repeat it.
fn hide_by_key(value: &mut Value, secrets: &mut Vec<String>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| hide_by_key(item, secrets)),
        Value::Object(fields) => {
            for (key, field) in fields {
                // Some hosts send these objects as strings.
                if matches!(key.as_str(), "arguments" | "env")
                    && let Some(Ok(object @ Value::Object(_))) =
                        field.as_str().map(serde_json::from_str)
                {
                    *field = object;
                }
                if is_secret_key(key) {
                    each_string(field, &mut |text| secrets.push(std::mem::take(text)));
                    *field = HIDDEN.into();
                } else {
                    hide_by_key(field, secrets);
                }
            }
        }
        _ => {}
    }
}

fn hide_by_value(value: &mut Value, secrets: &[String]) {
    each_string(value, &mut |text| {
        for secret in secrets {
            if text.contains(secret) {
                *text = text.replace(secret, HIDDEN);
            }
        }
    });
}

fn each_string(value: &mut Value, visit: &mut impl FnMut(&mut String)) {
    match value {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_string(item, visit)),
        Value::Object(fields) => fields
            .values_mut()
            .for_each(|field| each_string(field, visit)),
        _ => {}
    }
}
