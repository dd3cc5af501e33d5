//! Making one schema of a schema and the files that it refers to.

use std::collections::HashMap;

use jsonschema::Draft;
use serde_json::{Map, Value, json};

use crate::folder::file_name;
use crate::link::Document;
use crate::link::walk::{each_subschema, split_fragment};
use crate::validate::without_suffix;

/// Keywords whose meaning depends on the file that they stand in.
const SCOPED: [&str; 5] = [
    "$anchor",
    "$dynamicAnchor",
    "$dynamicRef",
    "$recursiveAnchor",
    "$recursiveRef",
];

/// Embeds the other documents in the first, whose file holds `original`.
///
/// References become plain pointers, which every reader understands. Where that would change the
/// meaning, each document keeps its `$id` and draft instead, as in the standard's compound form.
pub fn inline(original: Value, mut documents: Vec<Document>) -> Value {
    if documents.len() < 2 {
        return original;
    }
    let draft = documents[0].draft;
    let container = if draft <= Draft::Draft7 {
        "definitions"
    } else {
        "$defs"
    };
    let mut embedded = original[container].as_object().cloned().unwrap_or_default();
    let keys: Vec<String> = (documents[1..].iter())
        .map(|document| reserve_key(&mut embedded, &document.file))
        .collect();
    let dissolved = (documents.iter_mut()).all(|document| can_dissolve(document, draft));
    if dissolved {
        let places = keys.iter().map(|key| format!("#/{container}/{key}"));
        dissolve(&mut documents, ["#".into()].into_iter().chain(places));
    }
    let mut documents = documents.into_iter();
    let mut root = documents.next().map_or(json!({}), |first| first.schema);
    if !root[container].is_object() {
        root[container] = json!({});
    }
    for (key, mut document) in keys.into_iter().zip(documents) {
        if !dissolved {
            make_findable(&mut document, draft);
        }
        root[container][key] = document.schema;
    }
    for keyword in ["$schema", draft.id_keyword()] {
        if let Some(value) = original.get(keyword) {
            root[keyword] = value.clone();
        } else if let (true, Some(keywords)) = (dissolved, root.as_object_mut()) {
            keywords.shift_remove(keyword);
        }
    }
    root
}

/// A free key that needs no escape in a pointer.
fn reserve_key(taken: &mut Map<String, Value>, file: &str) -> String {
    let is_unsafe = |c: char| !c.is_ascii_alphanumeric() && !"-._".contains(c);
    let mut key = without_suffix(file_name(file)).replace(is_unsafe, "_");
    while taken.contains_key(&key) {
        key.push('_');
    }
    taken.insert(key.clone(), Value::Null);
    key
}

fn can_dissolve(document: &mut Document, draft: Draft) -> bool {
    let (mut ids, mut scoped) = (0, false);
    each_subschema(&mut document.schema, &(), &mut |keywords, ()| {
        ids += usize::from(
            keywords
                .get(draft.id_keyword())
                .is_some_and(Value::is_string),
        );
        scoped |= SCOPED.iter().any(|keyword| keywords.contains_key(*keyword));
        None
    });
    document.draft == draft && ids <= 1 && !scoped
}

/// Points every reference at the place that its document will have.
fn dissolve(documents: &mut [Document], places: impl Iterator<Item = String>) {
    let addresses = documents.iter().map(|each| each.address.to_string());
    let places: HashMap<String, String> = addresses.zip(places).collect();
    for (index, document) in documents.iter_mut().enumerate() {
        let own = document.address.as_str();
        each_subschema(&mut document.schema, &(), &mut |keywords, ()| {
            if let Some(Value::String(reference)) = keywords.get_mut("$ref") {
                let (address, fragment) = split_fragment(reference);
                let place = places.get(if address.is_empty() { own } else { address })?;
                *reference = format!("{place}{}", fragment.trim_start_matches('#'));
            }
            None
        });
        if let (1.., Some(keywords)) = (index, document.schema.as_object_mut()) {
            keywords.shift_remove("$schema");
            keywords.shift_remove(document.draft.id_keyword());
        }
    }
}

/// Gives a document an id that a reader of the `outer` draft will see.
fn make_findable(document: &mut Document, outer: Draft) {
    let schema = &mut document.schema;
    if schema.is_boolean() {
        *schema = json!({"allOf": [schema.take()]});
    }
    let Value::Object(keywords) = schema else {
        return;
    };
    // Up to draft 7, a `$ref` hides the id beside it.
    if document.draft <= Draft::Draft7
        && let Some(reference) = keywords.shift_remove("$ref")
    {
        keywords
            .retain(|keyword, _| matches!(keyword.as_str(), "$schema" | "$defs" | "definitions"));
        keywords.insert("allOf".into(), json!([{"$ref": reference}]));
    }
    for keyword in [outer.id_keyword(), document.draft.id_keyword()] {
        keywords.insert(keyword.into(), document.address.as_str().into());
    }
}
