//! Help while typing: the names that fit, and the signature of the call around the cursor.

use serde::Serialize;
use serde_json::{Value, json};
use sno_ide::{CompletionKind, Kind, SignatureParameter};

use super::Context;
use super::edits::TextEdit;
use crate::lsp::protocol::markup::Content;
use crate::lsp::protocol::message::{Answer, Message, answer, no_result};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct List {
    is_incomplete: bool,
    items: Vec<Item>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Item {
    label: String,
    kind: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    documentation: Option<Content>,
    sort_text: String,
    text_edit: TextEdit,
}

pub fn completions(context: &mut Context, message: &Message) -> Answer {
    const BY_CHARACTER: u8 = 2;
    let params: Value = message.params()?;
    let (file, offset) = context.open_at(message)?;
    let found = if params["context"]["triggerKind"] == BY_CHARACTER {
        file.snapshot.completions_after_sign(file.id, offset)
    } else {
        file.snapshot.completions(file.id, offset)
    };
    let range = file.lines().range(found.span);
    let documented = |doc: String| {
        let mut content = Content::new(file.capabilities.completion_markup);
        content.prose(&doc);
        content
    };
    let items = found.items.into_iter().enumerate().map(|(rank, it)| Item {
        text_edit: TextEdit {
            range,
            new_text: it.name.clone(),
        },
        label: it.name,
        kind: item_kind(it.kind),
        detail: it.ty,
        documentation: it.doc.map(documented),
        sort_text: format!("{rank:04}"),
    });
    answer(&List {
        is_incomplete: found.is_cut,
        items: items.collect(),
    })
}

/// The protocol's `CompletionItemKind`. These are all of its first version, which every client knows.
fn item_kind(kind: CompletionKind) -> u8 {
    let CompletionKind::Name(kind) = kind else {
        return 14;
    };
    match kind {
        Kind::Method => 2,
        Kind::Function | Kind::LocalFunction | Kind::BuiltIn | Kind::Test => 3,
        Kind::Constructor => 4,
        Kind::Field => 5,
        Kind::Value | Kind::Parameter | Kind::Local => 6,
        Kind::Alias | Kind::TypeVariable | Kind::Impl => 7,
        Kind::Trait => 8,
        Kind::Module => 9,
        Kind::DataType => 13,
        Kind::File => 17,
    }
}

pub fn signature(context: &mut Context, message: &Message) -> Answer {
    let (file, offset) = context.open_at(message)?;
    let Some(found) = file.snapshot.signature_at(file.id, offset) else {
        return no_result();
    };
    let (label, capabilities) = (&found.label, file.capabilities);
    let parameter = |SignatureParameter { range, .. }: &SignatureParameter| {
        if !capabilities.takes_label_offsets {
            return json!({"label": label[range.clone()]});
        }
        let column = |end: usize| capabilities.encoding.width(&label[..end]);
        json!({"label": [column(range.start), column(range.end)]})
    };
    let parameters: Value = found.parameters.iter().map(parameter).collect();
    let mut signature = json!({"label": label, "parameters": parameters});
    if found.doc.is_some() || !found.contract.is_empty() {
        let mut content = Content::new(capabilities.signature_markup);
        if !found.contract.is_empty() {
            content.code(&found.contract.join("\n"));
        }
        found.doc.iter().for_each(|doc| content.prose(doc));
        signature["documentation"] = json!(content);
    }
    // Left out, it would mean the first.
    let active = found.active.unwrap_or(found.parameters.len());
    answer(&json!({"signatures": [signature], "activeSignature": 0, "activeParameter": active}))
}
