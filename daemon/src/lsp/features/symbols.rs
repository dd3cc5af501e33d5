//! A file's outline, and the search among a workspace's declarations.

use std::collections::HashSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sno_ide::{Kind, OutlineItem};

use super::{AboutDocument, Context, Location, locations};
use crate::lsp::protocol::message::{Answer, Message, answer};
use crate::lsp::protocol::positions::{Lines, Range};

/// From each project.
const MAX_MATCHES: usize = 256;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Nested {
    name: String,
    kind: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<String>,
    range: Range,
    selection_range: Range,
    children: Vec<Nested>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Flat {
    name: String,
    kind: u8,
    location: Location,
    #[serde(skip_serializing_if = "Option::is_none")]
    container_name: Option<String>,
}

pub fn of_document(context: &mut Context, message: &Message) -> Answer {
    let uri = message.params::<AboutDocument>()?.text_document.uri;
    let file = context.open(&uri)?;
    let outline = nested(file.snapshot.outline(file.id), &file.lines());
    if file.capabilities.takes_nested_symbols {
        return answer(&outline);
    }
    let mut flat = Vec::new();
    flatten(outline, None, &uri.into(), &mut flat);
    answer(&flat)
}

fn nested(items: Vec<OutlineItem>, lines: &Lines) -> Vec<Nested> {
    let convert = |item: OutlineItem| Nested {
        name: item.name,
        kind: symbol_kind(item.kind),
        detail: item.ty,
        range: lines.range(item.extent),
        selection_range: lines.range(item.span),
        children: nested(item.children, lines),
    };
    items.into_iter().map(convert).collect()
}

fn flatten(items: Vec<Nested>, container: Option<&str>, uri: &Arc<str>, flat: &mut Vec<Flat>) {
    for item in items {
        flat.push(Flat {
            name: item.name.clone(),
            kind: item.kind,
            location: Location {
                uri: uri.clone(),
                range: item.range,
            },
            container_name: container.map(str::to_owned),
        });
        flatten(item.children, Some(&item.name), uri, flat);
    }
}

pub fn of_workspace(context: &mut Context, message: &Message) -> Answer {
    #[derive(Deserialize)]
    struct Params {
        query: String,
    }
    let Params { query } = message.params()?;
    let (mut matches, mut seen) = (Vec::new(), HashSet::new());
    for scope in context.files.scopes() {
        let snapshot = context.projects.snapshot(&scope, context.files);
        matches.extend(snapshot.search_symbols(&query, MAX_MATCHES));
    }
    matches.retain(|it| seen.insert((it.place.document.address.clone(), it.place.span.start)));
    let places = matches.iter().map(|it| (&it.place.document, it.place.span));
    let places = locations(context.files, &Vec::from_iter(places))?;
    let found = matches.into_iter().zip(places).map(|(it, location)| Flat {
        name: it.name,
        kind: symbol_kind(it.kind),
        location,
        container_name: it.container,
    });
    answer(&Vec::from_iter(found))
}

/// The protocol's `SymbolKind`. These are all of its first version, which every client knows.
fn symbol_kind(kind: Kind) -> u8 {
    match kind {
        Kind::File => 1,
        Kind::Module => 2,
        Kind::Impl => 3,
        Kind::Alias | Kind::TypeVariable => 5,
        Kind::Method => 6,
        Kind::Field => 8,
        Kind::Constructor => 9,
        Kind::DataType => 10,
        Kind::Trait => 11,
        Kind::Function | Kind::LocalFunction | Kind::BuiltIn | Kind::Test => 12,
        Kind::Parameter | Kind::Local => 13,
        Kind::Value => 14,
    }
}
