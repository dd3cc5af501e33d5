//! Visiting the parts of a schema that may be schemas themselves.

use jsonschema::{Draft, Uri, uri};
use serde_json::{Map, Value};

pub type Keywords = Map<String, Value>;

/// Calls `visit` on each subschema, parents first. What it returns is passed to the children.
///
/// Unknown keywords are entered too, since a `$ref` can point into them.
pub fn each_subschema<Scope>(
    schema: &mut Value,
    scope: &Scope,
    visit: &mut impl FnMut(&mut Keywords, &Scope) -> Option<Scope>,
) {
    sno_budget::checkpoint();
    let keywords = match schema {
        Value::Object(keywords) => keywords,
        Value::Array(items) => {
            return (items.iter_mut()).for_each(|item| each_subschema(item, scope, visit));
        }
        _ => return,
    };
    let own = visit(keywords, scope);
    let scope = own.as_ref().unwrap_or(scope);
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("const" | "default" | "enum" | "example" | "examples", _) => {}
            (
                "$defs" | "definitions" | "dependencies" | "dependentSchemas" | "patternProperties"
                | "properties",
                Value::Object(named),
            ) => (named.values_mut()).for_each(|child| each_subschema(child, scope, visit)),
            (_, value) => each_subschema(value, scope, visit),
        }
    }
}

/// The address that a subschema gives itself. In older drafts an id can be a mere anchor.
pub fn own_id(keywords: &Keywords, draft: Draft, base: &Uri<String>) -> Option<Uri<String>> {
    let (id, _) = split_fragment(keywords.get(draft.id_keyword())?.as_str()?);
    if id.is_empty() {
        return None;
    }
    uri::resolve_against(&base.borrow(), id).ok()
}

/// A reference's address, and its fragment with the `#`.
pub fn split_fragment(reference: &str) -> (&str, &str) {
    reference.split_at(reference.find('#').unwrap_or(reference.len()))
}
